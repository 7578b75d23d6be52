"""What tasks.json and split_tasks.json say of each task. A feature that is not carried is refused, never ignored."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from workfloor.shared_state.errors import InputError
from workfloor.shared_state.service.shape import (
    ANYTHING,
    TEXT,
    all_of,
    at,
    check,
    list_of,
    map_of,
    matching,
    may_lack,
    nullable,
    one_of,
    record,
    such_that,
)

DB, COMMUNICATE, NL_ASSERTION = "DB", "COMMUNICATE", "NL_ASSERTION"

_HEADINGS = {
    "reason_for_call": "Reason for call",
    "known_info": "Known info",
    "unknown_info": "Unknown info",
    "task_instructions": "Task instructions",
}
_SPLITS = ("train", "test", "base")


@dataclass(frozen=True)
class Definition:
    number: int
    scenario: str
    """What the customer is told."""
    gold: Sequence[tuple[str, dict[str, Any]]]
    """The calls that reach the right state, each as a tool and its arguments. Some may fail."""
    communicate: Sequence[str]
    assertions: Sequence[str]
    basis: frozenset[str]
    """The checks that count."""


def _is_json(value: object) -> bool:
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return False
    return True


def _instructions(value: object) -> None:
    (TEXT if isinstance(value, str) else _STRUCTURED)(value)


_ID = matching(r"0|[1-9][0-9]{0,8}", 'a whole number in quotes, such as "7"')
_IGNORED = may_lack(ANYTHING)
_UNUSED = may_lack(such_that(lambda value: value in (None, []), "null, since Workfloor does not carry this feature"))
_MAYBE_TEXT, _MAYBE_TEXTS = may_lack(nullable(TEXT)), may_lack(nullable(list_of(TEXT)))
_STRUCTURED = record(
    domain=TEXT, reason_for_call=TEXT, known_info=_MAYBE_TEXT, unknown_info=_MAYBE_TEXT, task_instructions=TEXT
)
_ACTION = record(
    name=TEXT,
    arguments=map_of(such_that(_is_json, "a value with no NaN, Infinity or half of a surrogate pair")),
    requestor=may_lack(one_of("assistant")),
    action_id=_IGNORED,
    info=_IGNORED,
    compare_args=_IGNORED,
)
_CRITERIA = record(
    actions=list_of(_ACTION),
    communicate_info=_MAYBE_TEXTS,
    nl_assertions=_MAYBE_TEXTS,
    reward_basis=may_lack(all_of(list_of(one_of(DB, COMMUNICATE, NL_ASSERTION)), such_that(bool, "at least one"))),
    env_assertions=_UNUSED,
)
_TASK = record(
    id=_ID,
    user_scenario=record(persona=_MAYBE_TEXT, instructions=_instructions),
    evaluation_criteria=_CRITERIA,
    initial_state=_UNUSED,
    user_tools=_UNUSED,
    required_documents=_UNUSED,
    description=_IGNORED,
    ticket=_IGNORED,
    issues=_IGNORED,
    annotations=_IGNORED,
)


def read_tasks(parsed: Any) -> dict[int, Definition]:
    """The tasks by number, in the file's order. Raises InputError naming the place."""
    check(parsed, all_of(list_of(_TASK), such_that(bool, "at least one task")))
    found: dict[int, Definition] = {}
    for index, task in enumerate(parsed):
        number, criteria = int(task["id"]), task["evaluation_criteria"]
        if number in found:
            raise InputError(f"[{index}].id: an earlier task has the id {number} too")
        found[number] = Definition(
            number,
            "\n".join(_scenario(task["user_scenario"])),
            [(action["name"], action["arguments"]) for action in criteria["actions"]],
            criteria.get("communicate_info") or (),
            criteria.get("nl_assertions") or (),
            frozenset(criteria.get("reward_basis", (DB, COMMUNICATE))),
        )
    return found


def check_gold(tasks: Mapping[int, Definition], parameters: Mapping[str, Sequence[str]]) -> None:
    """Raises InputError, naming the place, if a gold call was written for other tools than these."""
    # Such a call would fail, failed gold calls are ignored, and so the task would quietly want another state.
    for index, task in enumerate(tasks.values()):
        for step, (tool, arguments) in enumerate(task.gold):
            place = f"[{index}].evaluation_criteria.actions[{step}]"
            if tool not in parameters:
                raise InputError(f"{place}.name: this domain has no tool {json.dumps(tool[:80])}")
            check(arguments, record(others=False, **dict.fromkeys(parameters[tool], ANYTHING)), f"{place}.arguments")


def read_splits(parsed: Any, tasks: Mapping[int, Definition]) -> dict[int, str]:
    """Each task's split: `train`, `test`, or `base` for one that is in neither. Raises InputError naming the place."""
    check(parsed, all_of(record(others=True, train=ANYTHING, test=ANYTHING), map_of(list_of(_ID))))
    found: dict[int, str] = {}
    for split in _SPLITS:
        for index, number in enumerate(map(int, parsed.get(split, ()))):
            if number not in tasks:
                raise InputError(f"{at(split, index)}: tasks.json has no task {number}")
            if found.setdefault(number, split) == "train" and split == "test":
                raise InputError(f"{at(split, index)}: task {number} is in train too")
    if lacking := [number for number in tasks if number not in found]:
        raise InputError(f"task {lacking[0]} of tasks.json is in none of {', '.join(_SPLITS)}")
    return {number: found[number] for number in tasks}


def _scenario(given: Mapping[str, Any]) -> Iterator[str]:
    if given.get("persona") is not None:
        yield _under("Persona", given["persona"])
    instructions = given["instructions"]
    if not isinstance(instructions, str):
        known = [name for name in _HEADINGS if instructions.get(name) is not None]
        parts = (_under(_HEADINGS[name], instructions[name]) for name in known)
        instructions = "\n".join((f"Domain: {instructions['domain']}", *parts))
    yield _under("Instructions", instructions)


def _under(heading: str, text: str) -> str:
    return f"{heading}:\n" + indent(text, "\t")
