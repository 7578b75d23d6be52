"""What a record says of a term in the store. It may be another version's, so whatever is missing or odd is unknown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from workfloor.harness.runs import Record

REFERENCE, CLAIRVOYANT = "smart-triage", "clairvoyant"
ANCHORS = ("do-nothing", "exploiter", "absentee", "blast-list", "rule-based", REFERENCE, CLAIRVOYANT)
CURVES = ("net_assets", "cash", "stock_outs", "rating")

LEAST_GAIN_USD = 100
"""A share of a smaller gain than this would be mostly noise."""

_ENDINGS = {"ended": "finished", "suspended": "suspended", "open": "unfinished"}
_LARGEST = 1e12

Curve = list[tuple[float, float]]
"""Days since the opening, each with its value."""


@dataclass(frozen=True)
class Showing:
    """How an agent or an anchor did."""

    composite: float | None
    growth_usd: float | None
    """Less any forfeit, as it is scored."""
    share: float | None
    """Of clairvoyant's gain over the growth that scores zero. It can be under 0 or over 1."""
    curves: Mapping[str, Curve]


@dataclass(frozen=True)
class Term:
    own: Showing
    forfeit_usd: float | None
    """What the rest of a term that was cut short would have cost."""
    days: float | None
    """The whole term's, even where the agent stopped early."""
    anchors: Mapping[str, Showing]
    pass_mark: float | None
    zero_usd: float | None
    business_unclipped: float | None
    reliability: float | None
    continuity: float | None
    ending: str | None
    """`finished`, `suspended` or `unfinished`."""
    windows_played: float | None
    windows: float | None
    warnings: list[str]

    @property
    def business(self) -> float | None:
        return None if self.business_unclipped is None else min(max(self.business_unclipped, 0.0), 1.0)

    @property
    def cut_short(self) -> bool:
        return self.ending in ("suspended", "unfinished")

    def anchor(self, name: str) -> Showing:
        return self.anchors.get(name, Showing(None, None, None, {}))


def in_store(record: Record) -> bool:
    return record.domain == "store"


def all_in_store(records: Iterable[Record]) -> bool:
    """False if there are none."""
    return {in_store(record) for record in records} == {True}


def term_of(record: Record) -> Term:
    """All is unknown outside the store, and after an error, where the agent had no fair attempt."""
    graded = in_store(record) and record.outcome != "error"
    stored = _mapping(_mapping(record.grade).get("store")) if graded else {}
    anchors = {name: _mapping(each) for name, each in _mapping(stored.get("anchors")).items() if name in ANCHORS}
    zero, best = _dollars(stored.get("zero_cents")), _dollars(anchors.get(CLAIRVOYANT, {}).get("growth_cents"))
    days = _number(stored.get("days"))
    return Term(
        # The record's score is the composite, except that it is 0 where `strict` failed the episode.
        own=_showing({**stored, "composite": record.score} if graded else {}, zero, best),
        forfeit_usd=_dollars(stored.get("forfeit_cents")),
        days=days if days and days >= 1 else None,
        anchors={name: _showing(anchors[name], zero, best) for name in ANCHORS if name in anchors},
        pass_mark=_fraction(stored.get("pass_mark")),
        zero_usd=zero,
        business_unclipped=_number(stored.get("business")),
        reliability=_fraction(stored.get("reliability")),
        continuity=_fraction(stored.get("continuity")),
        ending=_ENDINGS.get(str(stored.get("status"))),
        windows_played=_number(stored.get("windows_played")),
        windows=_number(stored.get("windows")),
        warnings=[each for each in _list(stored.get("warnings")) if isinstance(each, str)],
    )


def _showing(stored: Mapping[str, Any], zero: float | None, best: float | None) -> Showing:
    growth, share = _dollars(stored.get("growth_cents")), None
    if growth is not None:
        growth -= _dollars(stored.get("forfeit_cents")) or 0
    if growth is not None and zero is not None and best is not None and best - zero >= LEAST_GAIN_USD:
        share = (growth - zero) / (best - zero)
    return Showing(_fraction(stored.get("composite")), growth, share, _curves(_mapping(stored.get("curves"))))


def _curves(stored: Mapping[str, Any]) -> dict[str, Curve]:
    days = _numbers(stored.get("day"))
    if not days or days[0] < 0 or days != sorted(days):
        return {}
    series = {name: _numbers(stored.get(name)) for name in CURVES}
    return {name: list(zip(days, each, strict=True)) for name, each in series.items() if len(each) == len(days)}


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _numbers(value: object) -> list[float]:
    """None of them, if any is odd."""
    values = _list(value)
    return values if all(type(each) in (int, float) and abs(each) < _LARGEST for each in values) else []


def _number(value: object) -> float | None:
    return next(iter(_numbers([value])), None)


def _fraction(value: object) -> float | None:
    number = _number(value)
    return number if number is not None and 0 <= number <= 1 else None


def _dollars(cents: object) -> float | None:
    number = _number(cents)
    return None if number is None else number / 100
