"""A scenario as a file. Money there is dollars, under its name without `_cents`."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, get_args

from workfloor.policies.store.roles import BUYER, CLERK, OWNER
from workfloor.scenarios import yaml_tree
from workfloor.scenarios.family import Split
from workfloor.scenarios.store import file_values as values
from workfloor.scenarios.store import limits
from workfloor.scenarios.store.file_events import read_events
from workfloor.scenarios.store.file_values import Place
from workfloor.scenarios.store.limits import Range
from workfloor.scenarios.store.scenario import Event, Opening, Scenario
from workfloor.scenarios.yaml_tree import Item
from workfloor.shared_state.store.terms import Terms

_WORDS: dict[str, Callable[[Item], str]] = {
    "about": values.sentence,
    "split": lambda item: values.choice(item, "split", get_args(Split)),
    "starts": values.start_date,
    "role": lambda item: values.choice(item, "role", (OWNER, CLERK, BUYER)),
}
_SECTIONS = {"terms": limits.TERMS, "opening": limits.OPENING}
_KEYS = (*_WORDS, *limits.LENGTH, *_SECTIONS, "events")
_OPTIONAL = ("listings", "rating")
_MISPLACED = {
    "name": "A scenario is named after its file. Take this out.",
    "seed": "The seed is part of the task's id, as in store/PATH.yaml/7. Take this out.",
    **dict.fromkeys(_KEYS, "It belongs at the top of the file, with no indent."),
    **{key: f"It belongs under `{name}:`, indented." for name, keys in _SECTIONS.items() for key in keys},
    **{
        f"{key}_cents": f"Money is written in dollars, as `{key}` under `{name}:`."
        for name, keys in _SECTIONS.items()
        for key, allowed in keys.items()
        if allowed.unit == limits.DOLLARS
    },
}


def read_scenario(name: str, file: Path, content: bytes | None = None) -> Scenario:
    """Read the file, or the content that came from it. Raises InputError, which names the line and the key."""
    root = yaml_tree.read_root(file, Place) if content is None else yaml_tree.parse_root(file, content, Place)
    given = values.mapping(Item(root, Place(file, root.start_mark.line + 1)), _KEYS, _MISPLACED)
    words: dict[str, Any] = {key: read(given[key]) for key, read in _WORDS.items() if key in given}
    terms = Terms(**_numbers(given, limits.LENGTH), **_section(given, "terms"))
    _require_windows(terms, given)
    events = read_events(given["events"], terms.days) if "events" in given else ()
    return Scenario(name, **words, terms=terms, opening=Opening(**_section(given, "opening")), events=events)


def as_document(scenario: Scenario) -> dict[str, Any]:
    """What a file would hold that left no term to its default."""
    terms = asdict(scenario.terms)
    return {
        **{key: getattr(scenario, key) for key in _WORDS},
        **_written(terms, limits.LENGTH),
        "terms": _written(terms, limits.TERMS),
        "opening": _written(asdict(scenario.opening), limits.OPENING),
        "events": [_written_event(event) for event in scenario.events],
    }


def as_text(scenario: Scenario) -> str:
    """A file that reads as this scenario. It is JSON, which is YAML too, and which no library's version can reword."""
    return json.dumps(as_document(scenario), ensure_ascii=False, indent=2) + "\n"


def _section(given: Mapping[str, Item], name: str) -> dict[str, Any]:
    if name not in given or values.is_blank(given[name]):
        return {}
    return _numbers(values.mapping(given[name], _SECTIONS[name], _MISPLACED), _SECTIONS[name])


def _numbers(given: Mapping[str, Item], ranges: Mapping[str, Range]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, item in given.items():
        if key not in ranges or (key in _OPTIONAL and values.is_null(item)):
            continue
        if ranges[key].unit == limits.DOLLARS:
            found[f"{key}_cents"] = values.hundredths(item, ranges[key])
        elif ranges[key].unit == limits.STARS:
            found[key] = values.hundredths(item, ranges[key]) / 100
        else:
            found[key] = values.whole(item, ranges[key])
    return found


def _require_windows(terms: Terms, given: Mapping[str, Item]) -> None:
    if 24 % terms.window_hours:
        raise given["window_hours"].place.error("It must divide 24. Choose from: 1, 2, 3, 4, 6, 8, 12, 24.")
    if terms.windows > limits.MOST_WINDOWS:
        raise given["window_hours"].place.error(
            f"That makes {terms.windows:,} windows, and a term may have {limits.MOST_WINDOWS:,}. "
            "Raise it, or lower `days`."
        )


def _written(record: Mapping[str, Any], ranges: Mapping[str, Range]) -> dict[str, Any]:
    return {
        key: record[f"{key}_cents"] / 100 if allowed.unit == limits.DOLLARS else record[key]
        for key, allowed in ranges.items()
    }


def _written_event(event: Event) -> dict[str, Any]:
    changed = {
        each.name: getattr(event, each.name) for each in fields(Event) if getattr(event, each.name) != each.default
    }
    return {key: list(value) if isinstance(value, tuple) else value for key, value in changed.items()}
