"""A parser for Python's arithmetic on numbers, bounded in length, depth and size. It runs no code."""

import math
import operator
import re
from collections.abc import Callable
from typing import Any

from workfloor.shared_state.errors import Invalid

MOST_CHARACTERS = 2_000
MOST_DEPTH = 100
MOST_BITS = 8_192
"""Of a whole number on the way to the answer."""

Number = int | float

_ALLOWED = re.compile(r"[0-9+\-*/(). ]*")
_TOKEN = re.compile(r"[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+|\*\*|//|[^ ]")
_NUMBER = re.compile(r"[0-9]+\.[0-9]*|\.[0-9]+|0+|[1-9][0-9]*")
_SUMS = {"+": operator.add, "-": operator.sub}
_PRODUCTS = {"*": operator.mul, "/": operator.truediv, "//": operator.floordiv}
_TOO_LARGE = "A number in the expression is too large."


def evaluate(expression: str) -> float:
    """Raises Invalid if the text is not arithmetic, is past a limit, or has no real value."""
    if not _ALLOWED.fullmatch(expression):
        raise Invalid("Invalid characters in expression")
    if len(expression) > MOST_CHARACTERS:
        raise Invalid(f"The expression is over {MOST_CHARACTERS} characters long.")
    try:
        return float(_Parser(_TOKEN.findall(expression)).whole())
    except ZeroDivisionError:
        raise Invalid("The expression divides by zero.") from None
    except OverflowError:
        raise Invalid(_TOO_LARGE) from None


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = ["", *reversed(tokens)]
        """Still to be read, the next one last. The empty one is the end."""
        self._depth = 0

    def whole(self) -> Number:
        value = self._sum()
        self._expect("")
        return value

    def _sum(self) -> Number:
        return self._chain(_SUMS, self._product)

    def _product(self) -> Number:
        return self._chain(_PRODUCTS, self._signed)

    def _chain(self, operators: dict[str, Callable[[Any, Any], Any]], operand: Callable[[], Number]) -> Number:
        value = operand()
        while self._tokens[-1] in operators:
            value = _bounded(operators[self._tokens.pop()](value, operand()))
        return value

    def _signed(self) -> Number:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise Invalid(f"The expression is nested more than {MOST_DEPTH} deep.")
        if self._tokens[-1] in _SUMS:
            value = -self._signed() if self._tokens.pop() == "-" else self._signed()
        else:
            value = self._power()
        self._depth -= 1
        return value

    def _power(self) -> Number:
        base = self._atom()
        if self._tokens[-1] != "**":
            return base
        self._tokens.pop()
        exponent = self._signed()
        if isinstance(base, int) and abs(base) > 1 and exponent * math.log2(abs(base)) > MOST_BITS:
            raise Invalid(_TOO_LARGE)
        return _bounded(base**exponent)

    def _atom(self) -> Number:
        token = self._tokens.pop()
        if token == "(":
            value = self._sum()
            self._expect(")")
            return value
        if not _NUMBER.fullmatch(token):
            raise _unexpected(token)
        return float(token) if "." in token else int(token)

    def _expect(self, wanted: str) -> None:
        if (token := self._tokens.pop()) != wanted:
            raise _unexpected(token)


def _bounded(value: Number | complex) -> Number:
    if isinstance(value, complex):
        raise Invalid("The expression has no real value.")
    if isinstance(value, int) and value.bit_length() > MOST_BITS:
        raise Invalid(_TOO_LARGE)
    return value


def _unexpected(token: str) -> Invalid:
    return Invalid(f"The expression cannot have {token[:20]!r} there." if token else "The expression ends too soon.")
