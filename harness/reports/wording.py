"""Figures as a reader sees them. What is not known is a dash, and never a zero."""

import math
import re

from workfloor.harness.failures import KINDS
from workfloor.harness.reports.scores import Figures

UNKNOWN = "-"

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def percent(share: float | None, places: int = 1) -> str:
    """Only all is 100% and only none is 0%, however close a share comes."""
    if share is None:
        return UNKNOWN
    step = 10.0**-places
    return f"{100 * share if share in (0, 1) else min(max(100 * share, step), 100 - step):.{places}f}%"


def rate(estimate: Figures | None, places: int = 1) -> str:
    return percent(estimate["value"], places) if estimate else UNKNOWN


def rate_range(estimate: Figures | None) -> str:
    return f"{100 * estimate['low']:.0f}-{100 * estimate['high']:.0f}" if estimate else ""


def score(estimate: Figures | None) -> str:
    return f"{estimate['value']:.3f}" if estimate else UNKNOWN


def score_range(estimate: Figures | None) -> str:
    return f"{estimate['low']:.2f}-{estimate['high']:.2f}" if estimate and estimate["low"] is not None else ""


def points(share: float, measure: str = "pass_at_1") -> str:
    """A lead in the composite is in its own units."""
    return f"{share:+.3f}" if measure == "composite" else f"{100 * share:+.1f}"


def points_range(difference: Figures, measure: str = "pass_at_1") -> str:
    return f"{points(difference['low'], measure)} to {points(difference['high'], measure)}"


def p_value(chance: float) -> str:
    return "<0.001" if chance < 0.001 else f"{chance:.3f}"


def dollars(amount: float | None) -> str:
    """To the cent, and below a dollar to three figures."""
    if amount is None:
        return UNKNOWN
    if not 0 < amount < 1:
        return f"${amount:,.2f}"
    whole, _, fraction = f"{amount:.{2 - math.floor(math.log10(amount))}f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def quantity(number: float | None) -> str:
    if number is None:
        return UNKNOWN
    for unit, size in (("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if number >= 10 * size:
            return f"{number / size:,.0f}{unit}"
    return f"{number:,.0f}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def kind(name: str) -> str:
    return KINDS.get(name, name)


def cut(text: str, most: int) -> str:
    """At most so many characters, with its lines kept."""
    ending = " [cut]"
    return text if len(text) <= most else text[: most - len(ending)] + ending


def printable(text: str) -> str:
    """Without the characters that XML forbids and that other files are better without."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)
