"""The notes that outlast a compaction. Their tool is the agent's own, and never reaches the episode."""

from dataclasses import dataclass, replace

from workfloor.harness.attempts import ToolUse
from workfloor.harness.models.model import Json

WRITE_NOTES = "write_notes"
LONGEST_NOTES = 6000

NOTES_TOOL: Json = {
    "name": WRITE_NOTES,
    "description": (
        "Replace your notes. Older messages are dropped as the work goes on, and the notes are kept. "
        "It is free, and you may call it whatever your role."
    ),
    "inputSchema": {
        "type": "object",
        "properties": {
            "notes": {"type": "string", "description": f"All of them, in up to {LONGEST_NOTES} characters."}
        },
        "required": ["notes"],
        "additionalProperties": False,
    },
}

SAVED = "Saved."
TOO_LONG = f"Only the first {LONGEST_NOTES} characters were saved. Write the notes again, shorter, if the rest matters."
NOT_TEXT = 'Nothing was saved. Give the notes as text: {"notes": "..."}.'


@dataclass
class Notebook:
    text: str = ""

    def write(self, call: ToolUse) -> ToolUse:
        notes = notes_in(call)
        if notes is None:
            return replace(call, result=NOT_TEXT, failed=True)
        self.text = notes[:LONGEST_NOTES]
        return replace(call, result=SAVED if self.text == notes else TOO_LONG)


def notes_in(call: ToolUse) -> str | None:
    """What a call writes in the notebook, if anything."""
    if call.name != WRITE_NOTES or isinstance(call.arguments, str):
        return None
    notes = call.arguments.get("notes")
    return notes if isinstance(notes, str) else None
