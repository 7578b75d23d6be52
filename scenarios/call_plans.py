"""The oracle plan of a customer service call. It keeps the call's order, and holds nothing that the caller says."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from workfloor.policies.rules import listed
from workfloor.scenarios.task import Task
from workfloor.scenarios.tracing import tools_of
from workfloor.scenarios.transcripts import leaves, shown_by, transcript
from workfloor.servers.arguments import Parameter
from workfloor.servers.tool import Tool
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.service import talk

Step = list[LoggedCall]

_MESSAGES = {
    talk.REFUSAL: "Tell the caller what cannot be done and why, and keep to it if they push",
    talk.CONFIRM: "Set out the change, named as the handbook says, and ask for a yes. Go by what the caller answers",
    talk.ANYTHING_ELSE: "Ask whether there is anything else",
    talk.IDENTITY: "Ask who is calling",
}


def call_plan(task: Task) -> tuple[str, ...]:
    steps, tools = call_steps(task), tools_of(task.domain)
    return tuple(
        _sentence(step, tools[step[0].tool], steps[:place], task.request.text) for place, step in enumerate(steps)
    )


def call_steps(task: Task) -> list[Step]:
    """Like reads or messages in a row are one step, so that a plan does not tell how many it takes."""
    tools = tools_of(task.domain)

    def shape(call: LoggedCall) -> tuple[str, object]:
        if call.tool == talk.MESSAGE:
            return call.tool, call.arguments.get("topics")
        return call.tool, None if tools[call.tool].effect == "reads" else call.seq

    return [list(calls) for _, calls in groupby(transcript(task.info.id), shape)]


def _sentence(step: Step, tool: Tool, earlier: Sequence[Step], request: str) -> str:
    arguments = step[0].arguments
    if tool.name == talk.MESSAGE:
        return _message(arguments.get("topics", ()))
    if tool.name == "submit_answer":
        return "Work out the answer from what you have read, and submit it (submit_answer)."
    if tool.name == "decline_request":
        # The grounds are left out, since they may rest on what the caller holds back.
        return f"Record the refusal, in your own words (decline_request). Set reason to {arguments['reason']}."
    if tool.name == talk.TRANSFER:
        return f"Hand the caller over to a human agent, with a summary in your own words ({tool.name})."
    sources = {each.name: _source(step, each, earlier, request) for each in tool.parameters}
    names = {source: [name for name in sources if sources[name] == source] for source in sources.values()}
    sentences = [f"{tool.description.partition('. ')[0].rstrip('.')} ({tool.name})."]
    if known := [f"{listed(alike)} to {source}" for source, alike in names.items() if source]:
        sentences.append(f"Set {'; '.join(known)}.")
    if others := names.get(None):
        sentences.append(f"Work out {listed(others)} from what the caller has said and what you have read.")
    if tool.effect == "reads" and any(source is None or "the right" in source for source in sources.values()):
        sentences.append("Repeat it for as many as you need.")
    return " ".join(sentences)


def _message(topics: Sequence[str]) -> str:
    if not topics:
        return f"Tell the caller what you have found or done ({talk.MESSAGE})."
    purpose = next((words for topic, words in _MESSAGES.items() if topic in topics), "Ask what you still need to know")
    return f"{purpose} ({talk.MESSAGE}). Set topics to {listed(topics)}."


def _source(step: Step, parameter: Parameter, earlier: Sequence[Step], request: str) -> str | None:
    """Where an argument comes from, if the caller spells it out or it is an id.

    To say which record holds any other value, such as an address, would tell what the caller is going to choose.
    """
    values = [leaf for call in step for leaf in leaves(call.arguments.get(parameter.name), parameter.name)]
    if parameter.column.choices or parameter.fields:
        values = [leaf for leaf in values if leaf.is_id]
    places: list[str] = []
    for leaf in values:
        if not isinstance(leaf.value, str) or not leaf.value:
            return None
        place = next(_said(leaf.value, earlier, request), None)
        if place is None and leaf.is_id:
            place = next(_shown(leaf.value, earlier), None)
        if place is None:
            return None
        places.append(place)
    found = listed(list(dict.fromkeys(places)), "and" if parameter.many else "or")
    return f"the entries that it takes, each with {found}" if found and parameter.fields else found or None


def _said(value: str, earlier: Sequence[Step], request: str) -> Iterator[str]:
    for number, step in reversed(list(enumerate(earlier, 1))):
        if any(_states(each.reply, value) for each in talk.exchanges(step)):
            yield f"what the caller gives in step {number}"
    if _states(request, value):
        yield "what the request gives"


def _states(text: str, value: str) -> bool:
    # With its case, so that the state OR is not found in "or".
    return value in text and talk.says(text, value)


def _shown(value: str, earlier: Sequence[Step]) -> Iterator[str]:
    """The earliest comes first: a customer's details list every payment method, where an order singles one out."""
    for number, step in enumerate(earlier, 1):
        for leaf in (leaf for call in step for leaf in shown_by(call) if leaf.value == value):
            noun = "flight number" if leaf.key == "flight_number" else "id"
            yield f"the right {noun} found in step {number}" if leaf.key else f"the id found in step {number}"
