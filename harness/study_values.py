"""The keys of a study, and their values, each read as the type that its setting has."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, get_args, get_type_hints

from workfloor.harness.agents import kind_of
from workfloor.harness.runner import Pace
from workfloor.harness.settings import Settings
from workfloor.harness.study_yaml import Item
from workfloor.scenarios.catalogue import tasks
from workfloor.shared_state.errors import InputError, unknown

REQUIRED = ("pattern", "agent")

_TYPES = {name: (get_args(hint) or [hint])[0] for name, hint in get_type_hints(Settings).items()}
_SYNONYMS = {"tasks": "pattern", "agents": "agent", "models": "model"}
_OF_THE_COMMAND = {"out", *(each.name for each in fields(Pace))}

_DEFAULT = ("default", "null", "~")
_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")
# No leading zero, which is what a list makes of `1,000`.
_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9_]{0,17})(?<!_)")
_DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def key_of(name: str) -> str:
    """What a study calls a setting."""
    return "tasks" if name == "pattern" else name.replace("_", "-")


def read_mapping(mapping: Item, also: Sequence[str] = ()) -> dict[str, Item]:
    """What is under each key, by the name of its setting. The keys in `also` are taken too."""
    found: dict[str, Item] = {}
    lines: dict[str, int] = {}
    for place, item in mapping.pairs():
        key = place.key or ""
        name = _SYNONYMS.get(key, key.replace("-", "_"))
        if name in _OF_THE_COMMAND:
            raise place.error(f"This is an option of the command, not a setting. Give it as --{key_of(name)}.")
        if name not in _TYPES and name not in also:
            raise place.error(unknown("key", key, [*map(key_of, _TYPES), *also]))
        if name in found:
            raise place.error(f"It is already given on line {lines[name]}. For several values, write one list.")
        found[name], lines[name] = item, place.line
    return found


def read_values(name: str, item: Item) -> list[Any]:
    """The values that a setting is to take, in order and without repeats."""
    return list(dict.fromkeys(read_value(name, each) for each in item.each()))


def read_value(name: str, item: Item) -> Any:
    text = item.text()
    with item.place.blamed():
        return _checked(name, text, item.is_quoted)


@lru_cache(maxsize=1024)
def _checked(name: str, text: str, quoted: bool) -> Any:
    value = _typed(name, text, quoted)
    replace(Settings("*", "reference"), **{name: value}).require_no_secret()
    if name == "agent":
        kind_of(value)
    elif name == "pattern":
        tasks(value)
    return value


def _typed(name: str, text: str, quoted: bool) -> Any:
    word, kind = text.lower(), _TYPES[name]
    if not text or (word in _DEFAULT and not quoted and name in REQUIRED):
        raise InputError("It needs a value." + ("" if name in REQUIRED else " Write `default` to leave it unset."))
    if (word in _DEFAULT and not quoted) or (name == "plan" and word in (*_NO, "none")):
        return getattr(Settings, name)
    if kind is bool:
        if word not in _YES + _NO:
            raise InputError(f"It must be true or false, not {text[:80]!r}.")
        return word in _YES
    if kind is int:
        if not _WHOLE.fullmatch(text) or "__" in text:
            raise InputError(f"It must be `default` or a whole number in plain digits, such as 0, not {text[:80]!r}.")
        return int(text)
    if kind is float:
        if not _DECIMAL.fullmatch(text):
            raise InputError(f"It must be `default` or a number such as 0.5, with no unit or comma, not {text[:80]!r}.")
        return float(text)
    if not quoted:
        _require_clear(name, text)
    if not text.replace("\n", "").isprintable() or ("\n" in text and name != "command"):
        raise InputError(f"{text[:80]!r} has a character that cannot be seen. Type it again, on one line.")
    return text


def _require_clear(name: str, text: str) -> None:
    """Refuse bare text that would be taken as it stands, but was probably meant as something else."""
    if name == "price" and _DECIMAL.fullmatch(text):
        raise InputError('A price is IN,OUT. In a list it needs quotes, as in ["3,15", "1,5"].')
    if name not in ("model", "planner_model", "user_model", "judge_model"):
        return
    if text.lower() in (*_YES, *_NO, "none"):
        raise InputError(f"Write `default` to leave it unset, or '{text}' in quotes if that is the model's name.")
    if re.search(r"[,\s]|^[“‘]", text):  # noqa: RUF001
        raise InputError(f"Write several as a list, [one, two], or put {text[:80]!r} in straight quotes if it is one.")
