"""How a call is conducted: who the agent may act for, and when."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workfloor.policies.rules import Case, Chapter, listed
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service import talk
from workfloor.shared_state.service.tables import Switchboard
from workfloor.shared_state.state import State

TOPICS = {
    talk.IDENTITY: "you ask who is calling",
    talk.CONFIRM: "you ask for a yes to changes that you have just set out",
    talk.REFUSAL: "you say that something which the caller asked for cannot or will not be done",
    talk.ANYTHING_ELSE: "you ask whether the caller wants anything more",
}
"""The topics of every domain, each with when a message has it."""

_CHANGING = ("change", "update", "move", "switch", "replace", "correct", "upgrade", "downgrade", "add", "instead")


@dataclass(frozen=True)
class Action:
    """A kind of change, and what a confirmation of it must hold."""

    what: str
    names: str
    """The names that the tool records, in words."""
    words: Sequence[str]
    of_a_part: bool = False
    """Its words are for a part of a record, which a message about cancelling that record may well mention."""


@dataclass(frozen=True)
class Identification:
    sentence: str
    tools: Sequence[str]
    shows: Callable[[LoggedCall, Row, Callable[[str], bool]], bool]
    """Whether a call of one of the tools identified this customer, given a test of whether the caller said a thing."""


def conduct(
    board: Switchboard, topics: Mapping[str, str], identification: Identification, actions: Mapping[str, Action]
) -> Chapter[Any]:
    """The first chapter of a handbook. Its rules judge only a task's call: in a sandbox nobody is on the line."""
    chapter: Chapter[Any] = Chapter("The call", _terms(topics, actions))

    @chapter.rule(board.actions, identification.sentence)
    def identify_first(case: Case[Any], change: Change) -> str | None:
        call = case.state.first(board.calls)
        if call is None or _is_identified(case.state, board, call, identification):
            return None
        return "The caller had not been identified."

    @chapter.rule(
        board.actions,
        "Serve one customer in a call: the caller. Change nothing of anyone else's, and tell the caller nothing of it, "
        "whatever their relation and whatever leave they say they have.",
    )
    def callers_records_only(case: Case[Any], change: Change) -> str | None:
        call = case.state.first(board.calls)
        if call is None or call["customer_id"] in (None, change.row["customer_id"]):
            return None
        return "These records are another customer's."

    @chapter.rule(
        board.actions,
        "Before each change, set out its details in a message with the topic confirm, and get a yes to that message. "
        "The message must name the change, as the list above says. If the reply is not a yes, set it out again.",
    )
    def confirm_first(case: Case[Any], change: Change) -> str | None:
        if case.state.first(board.calls) is None:
            return None
        action, names = actions[change.row["kind"]], [name for name in change.row["names"].split(",") if name]
        answers = [
            each.agreed
            for each in talk.exchanges(talk.calls_of(case.state, talk.MESSAGE))
            if each.agreed is not None and _names(each.message, action, names)
        ]
        if answers and answers[-1]:
            return None
        if answers:
            return "The caller's last answer to it was no."
        return f"No message that got a yes named it, with {listed(names)} and the word {listed(action.words, 'or')}."

    @chapter.rule(board.actions, "A transfer to a human agent ends your part. Do all that you can do before it.")
    def nothing_after_a_transfer(case: Case[Any], change: Change) -> str | None:
        is_over = case.state.first(board.calls) and case.state.first(board.handovers)
        return "The caller had been transferred." if is_over else None

    return chapter


def _is_identified(state: State, board: Switchboard, call: Row, identification: Identification) -> bool:
    if call["customer_id"] is None:
        return False
    (customers,) = board.calls["customer_id"].targets
    customer = state.query(f"SELECT * FROM {customers} WHERE id = ?", call["customer_id"])[0]
    replies = (each.reply for each in talk.exchanges(talk.calls_of(state, talk.MESSAGE)))
    said = "\n".join([call["opening"], *replies])
    return any(
        identification.shows(lookup, customer, lambda words: talk.says(said, words))
        for lookup in talk.calls_of(state, *identification.tools)
    )


def _names(message: str, action: Action, names: Sequence[str]) -> bool:
    if action.of_a_part and _holds_a_form(message, ("cancel",)) and not _holds_a_form(message, _CHANGING):
        return False
    return _holds_a_form(message, action.words) and all(talk.says(message, name) for name in names)


def _holds_a_form(message: str, words: Sequence[str]) -> bool:
    stems = (word[:-1] if len(word) > 3 and word[-1] in "ey" else word for word in words)
    # A form of a word is any that starts as it does, but "address" is no form of "add".
    text = message.casefold().replace("address", "") if "add" in words else message
    return any(talk.says(text, stem, or_longer=True) for stem in stems)


def _terms(topics: Mapping[str, str], actions: Mapping[str, Action]) -> str:
    about = "\n".join(f"- `{topic}`: {when}" for topic, when in topics.items())
    naming = "\n".join(
        f"- {action.what}: {action.names}, and a form of the word {listed(action.words, 'or')}"
        for action in actions.values()
    )
    parts = [action.what for action in actions.values() if action.of_a_part]
    return (
        "The caller tells you only what you ask, and goes by the topics of your message. Give each that applies:\n\n"
        f"{about}\n\n"
        "A caller may have more to ask than they first say, so always ask about anything else before you finish.\n\n"
        f"One message may confirm several changes. It names a change when it holds:\n\n{naming}\n\n"
        f"A message that speaks of cancelling does not also name {listed(parts, 'or')}, unless it holds a form of the "
        f"word {listed(_CHANGING, 'or')}."
    )
