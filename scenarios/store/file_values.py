"""The keys and values of a scenario file, each read as the type that it must have."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import TypeVar

from workfloor.scenarios import yaml_tree
from workfloor.scenarios.store import limits
from workfloor.scenarios.store.limits import Range
from workfloor.scenarios.yaml_tree import Item
from workfloor.shared_state.errors import unknown

# No leading zero, which is what a list makes of `1,000`, and which YAML would read as octal.
_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17}|[1-9][0-9]{0,2}(_[0-9]{3}){1,5})(\.[0-9]{1,2})?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_NULL = ("null", "Null", "NULL", "~")
_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"

T = TypeVar("T")


@dataclass(frozen=True)
class Place(yaml_tree.Place):
    noun = "scenario"
    example = "key: value"
    if_empty = "`workfloor scenarios steady` prints a scenario to start from."


def mapping(item: Item, keys: Collection[str], misplaced: Mapping[str, str]) -> dict[str, Item]:
    """What is under each key. `misplaced` has the advice for keys that belong elsewhere."""
    found: dict[str, Item] = {}
    lines: dict[str, int] = {}
    for place, value in item.pairs():
        key = place.key or ""
        if key not in keys:
            raise place.error(misplaced.get(key) or unknown("key", key, keys) + _slip(key))
        if key in found:
            raise place.error(f"It is already given on line {lines[key]}. Keep one of the two.")
        found[key], lines[key] = value, place.line
    return found


def is_null(item: Item) -> bool:
    return item.node.value in _NULL and not item.is_quoted


def is_blank(item: Item) -> bool:
    """Whether a section holds nothing, as when its lines are commented out."""
    return not item.node.value or is_null(item)


def whole(item: Item, allowed: Range) -> int:
    number = _number(item, allowed, "a whole number")
    if number % 1:
        raise item.place.error(f"It must be a whole number {allowed}, not {number}.")
    return int(number)


def hundredths(item: Item, allowed: Range) -> int:
    """A number with up to two decimals, times 100."""
    return int(_number(item, allowed, "a number with up to two decimals,") * 100)


def choice(item: Item, noun: str, choices: Collection[str]) -> str:
    if (text := item.text()) not in choices:
        several = " Write several as a list: [one, two]." if "," in text else ""
        raise item.place.error(unknown(noun, text, choices) + several)
    return text


def several(item: Item, read: Callable[[Item], T]) -> tuple[T, ...]:
    """A list, or one value alone."""
    found: list[T] = []
    for each in item.each():
        if (value := read(each)) in found:
            raise each.place.error(f"{value} is in the list twice. Keep one.")
        found.append(value)
    return tuple(found)


def start_date(item: Item) -> str:
    text, first, last = item.text(), limits.EARLIEST_START, limits.LATEST_START
    try:
        day = date.fromisoformat(text) if _DATE.fullmatch(text) else None
    except ValueError:
        day = None
    if day is None or not first <= day <= last:
        raise item.place.error(f"It must be a date from {first} to {last}, written YYYY-MM-DD, not {text[:80]!r}.")
    return text


def sentence(item: Item) -> str:
    text = " ".join(item.text().split())
    if len(text) > limits.LONGEST_ABOUT:
        raise item.place.error(f"It has {len(text):,} characters. Cut it to {limits.LONGEST_ABOUT}.")
    if hidden := [each for each in text if not each.isprintable() and each not in _JOINERS]:
        raise item.place.error(f"It has a character that cannot be seen, {hidden[0]!a}. Take it out.")
    return text


def _number(item: Item, allowed: Range, form: str) -> Decimal:
    text = item.text()
    if not _NUMBER.fullmatch(text):
        given = repr(text[:80]) if text else "empty"
        raise item.place.error(f"It must be {form} {allowed}, not {given}. Write plain digits, with no unit or comma.")
    if not allowed.holds(float(text)):
        raise item.place.error(f"It must be {allowed}, not {text}.")
    return Decimal(text)


def _slip(key: str) -> str:
    """Between braces, YAML makes a key of whatever follows a comma."""
    if key.isdigit():
        return " Write a number with no comma, and several as a list: [1, 2]."
    return " A colon needs a space after it." if ":" in key else ""
