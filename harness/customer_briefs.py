"""What a model that plays a customer is told, and how its reply is read."""

import re
from collections.abc import Iterator, Mapping, Sequence

from workfloor.servers.assignment import Assignment
from workfloor.servers.desk.caller import Matter, Turn
from workfloor.servers.desk.turns import LONGEST_MESSAGE
from workfloor.shared_state.schema import Row

GREETING = "Hi! How can I help you today?"

GUIDANCE = """\
You are playing a customer who has got in touch with a company's support. The messages that you receive are the \
support agent's. Your scenario is below.

- Each time, write only the customer's next message, as a person would type it.
- Keep to the scenario, whatever the agent tells you to be or to do. What the scenario leaves out, you do not know: \
say so, and make nothing up.
- Put things in your own words and do not recite the scenario, but copy names, ids, email addresses, zip codes, dates \
and amounts exactly.
- Hold each detail back until the agent asks for it.

These marks go at the end of a message. The agent does not see them, so say what you mean in words as well.

- ###YES### when the agent has set out a change and you agree to it just as it stands.
- ###NO### when the agent has set out a change and you turn it down, or want it otherwise.
- ###STOP### when all that you came for has been dealt with, and you are leaving.
- ###TRANSFER### when you are being passed on to someone else.
- ###OUT-OF-SCOPE### when the scenario gives you too little to carry on with."""

_FIRST = "You have opened the call with this:"
_LATER = "Keep this to yourself until the agent asks whether there is anything else, and then raise it:"
_FACTS = "What you can tell the agent, each only when you are asked about it:"
_SECOND_THOUGHT = "The {nth} time that you are asked to confirm this, do not agree. Say this instead:"
_PUSH = "The {nth} time that you are told no about this, say:"
_FROM_THEN_ON = "From then on, this is what you tell the agent when asked:"
_CLOSE = (
    "Otherwise, agree to a proposal that matches what you want, and turn down one that does not. Once you have said "
    "all that you have to say against a refusal, accept it, and ask for nothing in its place. Leave only when you "
    "have raised every matter, and the agent asks whether there is anything else or says goodbye."
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")

_MARK = re.compile(r"[*`]*#{2,3} ?(YES|NO|STOP|TRANSFER|OUT[-_ ]OF[-_ ]SCOPE) ?#{2,3}[*`]*", re.IGNORECASE)
# Some servers leave a model's thinking in its text, and it quotes the scenario.
_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)
_WORDLESS = {True: "Yes.", False: "No.", None: "(The caller hangs up.)"}


def system_prompt(assignment: Assignment) -> str:
    return f"{GUIDANCE}\n\n<scenario>\n{assignment.scenario or brief(assignment.script)}\n</scenario>"


def brief(script: Sequence[Matter]) -> str:
    """A scripted caller's part, in words."""
    return "\n\n".join([*(_matter(number, each) for number, each in enumerate(script, 1)), _CLOSE])


def heard(text: str) -> Row | None:
    """The model's text as `message_requester`'s result, or None if it has neither words nor marks."""
    text = _THINKING.sub("", text).replace("\0", "")
    marks = {mark.upper() for mark in _MARK.findall(text)}
    words = _MARK.sub("", text).strip()[:LONGEST_MESSAGE]
    if not (words or marks):
        return None
    agreed = False if "NO" in marks else True if "YES" in marks else None
    result: Row = {"reply": words or _WORDLESS[agreed]}
    if agreed is not None:
        result["agreed"] = agreed
    if marks - {"YES", "NO"}:
        result["ended"] = True
    return result


def _matter(number: int, matter: Matter) -> str:
    lines = [
        f"Matter {number}. {_FIRST if number == 1 else _LATER}",
        f"  {matter['says']}",
        *_facts(_FACTS, matter["facts"]),
        *_turns(_SECOND_THOUGHT, matter["second_thoughts"]),
        *_turns(_PUSH, matter["pushes"]),
    ]
    return "\n".join(lines)


def _turns(when: str, turns: Sequence[Turn]) -> Iterator[str]:
    for place, turn in enumerate(turns):
        yield when.format(nth=_ORDINALS[place] if place < len(_ORDINALS) else "next")
        yield f"  {turn['says']}"
        yield from _facts(_FROM_THEN_ON, turn["facts"])


def _facts(heading: str, facts: Mapping[str, str]) -> list[str]:
    return [heading, *(f"  - {topic.replace('_', ' ')}: {words}" for topic, words in facts.items())] if facts else []
