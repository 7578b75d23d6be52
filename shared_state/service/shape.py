"""Checking parsed JSON against a declared shape, with an error that names the place.

ORDER = record(id=TEXT, status=one_of("open", "shut"), prices=list_of(DOLLARS), note=may_lack(nullable(TEXT)))
check(parsed, map_of(ORDER), "orders")      # InputError: orders["A1"].prices[0]: expected a number with a point

Nothing is converted: 5 is not 5.0, and true is not 1.
"""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from workfloor.shared_state.errors import InputError

MOST = 10**12
"""The size of a whole number or of an amount in dollars. Sums of them are still exact, and fit in a column."""

Shape = Callable[[object], None]
"""Raises `_Misfit` for a value of another shape."""

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class _Misfit(Exception):
    def __init__(self, problem: str) -> None:
        self.problem, self.place = problem, ""

    def within(self, step: str) -> "_Misfit":
        self.place = step + self.place
        return self


def check(value: object, shape: Shape, place: str = "") -> None:
    """Raises InputError if the value has another shape. `place` is what the message calls the value itself."""
    try:
        shape(value)
    except _Misfit as misfit:
        where = (place + misfit.place).removeprefix(".") or "the top level"
        raise InputError(f"{where}: {misfit.problem}") from None


def at(place: str, key: str | int) -> str:
    """The place of a map's or a list's member, for a message of one's own: `users["ann"]`, `flights[0]`."""
    return f"{place}[{json.dumps(key[:80] if isinstance(key, str) else key)}]"


def cents(dollars: float) -> int:
    """Raises ValueError unless the amount is whole cents, so that dividing by 100 gives it back."""
    if not _is_whole_cents(dollars):
        raise ValueError(f"{dollars!r} is not an amount in whole cents.")
    return round(dollars * 100)


def _is_whole_cents(dollars: float) -> bool:
    if not abs(dollars) <= MOST:
        return False
    back = round(dollars * 100) / 100
    return back == dollars and math.copysign(1, back) == math.copysign(1, dollars)


def such_that(test: Callable[[object], object], expected: str) -> Shape:
    """Any value that passes the test. `expected` completes the words "expected ..."."""

    def fit(value: object) -> None:
        if not test(value):
            raise _Misfit(f"expected {expected}")

    return fit


def all_of(*shapes: Shape) -> Shape:
    def fit(value: object) -> None:
        for shape in shapes:
            shape(value)

    return fit


def _text(value: object) -> None:
    if type(value) is not str:
        raise _Misfit("expected text")
    if not value.isprintable() and _NOT_TEXT.search(value):
        raise _Misfit("expected text, with no NUL and no half of a surrogate pair")


def _whole(value: object) -> None:
    if type(value) is not int:
        raise _Misfit("expected a whole number")
    if abs(value) > MOST:
        raise _Misfit(f"expected a whole number no larger than {MOST}")


def _dollars(value: object) -> None:
    if type(value) is not float:
        raise _Misfit("expected a number with a point, such as 12.0")
    if not _is_whole_cents(value):
        raise _Misfit("expected an amount in whole cents")


TEXT: Shape = _text
WHOLE: Shape = _whole
DOLLARS: Shape = _dollars
"""A float that `cents` takes."""
FLAG = such_that(lambda value: type(value) is bool, "true or false")
NULL = such_that(lambda value: value is None, "null")
ANYTHING = all_of()


def one_of(*choices: str) -> Shape:
    return such_that(lambda value: value in choices, f"one of {', '.join(map(json.dumps, choices))}")


def matching(pattern: str, expected: str) -> Shape:
    matches = re.compile(pattern).fullmatch
    return such_that(lambda value: type(value) is str and matches(value), expected)


def nullable(shape: Shape) -> Shape:
    return lambda value: None if value is None else shape(value)


def list_of(shape: Shape) -> Shape:
    def fit(value: object) -> None:
        if type(value) is not list:
            raise _Misfit("expected a list")
        for index, member in enumerate(value):
            try:
                shape(member)
            except _Misfit as misfit:
                raise misfit.within(at("", index)) from None

    return fit


def map_of(shape: Shape, keys: Shape = TEXT) -> Shape:
    """An object with any keys."""

    def fit(value: object) -> None:
        if type(value) is not dict:
            raise _Misfit("expected an object")
        for key, member in value.items():
            try:
                keys(key)
                shape(member)
            except _Misfit as misfit:
                raise misfit.within(at("", key)) from None

    return fit


@dataclass(frozen=True)
class _MayLack:
    shape: Shape

    def __call__(self, value: object) -> None:
        self.shape(value)


def may_lack(shape: Shape) -> Shape:
    """Marks a field that a record need not have."""
    return _MayLack(shape)


def record(*, others: bool = False, **fields: Shape) -> Shape:
    """An object with these fields. With `others`, any more that it has are ignored."""
    required = {name for name, shape in fields.items() if not isinstance(shape, _MayLack)}

    def fit(value: object) -> None:
        if type(value) is not dict:
            raise _Misfit("expected an object")
        if not required <= value.keys():
            raise _Misfit("is missing").within(f".{next(name for name in fields if name in required - value.keys())}")
        for name, member in value.items():
            try:
                if name in fields:
                    fields[name](member)
                elif not others:
                    raise _Misfit("is not a field that belongs here")
            except _Misfit as misfit:
                raise misfit.within(f".{json.dumps(name[:80])[1:-1]}") from None

    return fit


def tagged(tag: str, kinds: Mapping[str, Shape]) -> Shape:
    """An object whose field `tag` tells which shape it has. Each of those shapes has that field too."""
    has_tag = record(others=True, **{tag: one_of(*kinds)})

    def fit(value: object) -> None:
        kind = value.get(tag) if type(value) is dict else None
        (kinds[kind] if type(kind) is str and kind in kinds else has_tag)(value)

    return fit
