"""A task's scale and pass mark, which come from what the anchors achieve on it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

from workfloor.scenarios.store import anchors
from workfloor.scenarios.store.score import BEST_ANCHOR_BUSINESS, Performance, Scale, curves, measure
from workfloor.shared_state.calls import read_calls

if TYPE_CHECKING:
    from workfloor.scenarios.store.task import StoreTask

IDLE = ("do-nothing", "absentee")
WORKING = ("blast-list", "rule-based", "smart-triage")

LEAST_GAP = 0.15
"""Between the best anchor's composite and blast-list's."""
CLOSE = 0.02
"""Where the two best anchors are nearer than this, luck can decide who passes."""
LEAST_SPAN_CENTS = 5_000
"""For each window. So that where work does not pay, a few dollars of luck do not fill the scale."""
CURVE_POINTS = 16


@dataclass(frozen=True)
class Showing:
    """How one anchor did."""

    performance: Performance
    calls: int
    curves: dict[str, list[float]]


@dataclass(frozen=True)
class Calibration:
    anchors: Mapping[str, Showing]

    @cached_property
    def scale(self) -> Scale:
        """do-nothing's growth is 0 before its forfeit, so losing money never scores."""
        zero = max(self.growth(name) for name in IDLE)
        best = max(self.growth(name) for name in WORKING[1:])
        least = LEAST_SPAN_CENTS * self.anchors[anchors.REFERENCE].performance.windows
        return Scale(zero, max(least, round((best - zero) / BEST_ANCHOR_BUSINESS)))

    @cached_property
    def composites(self) -> dict[str, float]:
        return {name: self.scale.composite(each.performance) for name, each in self.anchors.items()}

    @property
    def pass_mark(self) -> float:
        """Midway between the two best honest anchors."""
        return round(sum(self._best_two) / 2, 6)

    @property
    def gap(self) -> float:
        return self._best_two[1] - self.composites["blast-list"]

    def gates(self) -> dict[str, str | None]:
        """The gates that one task can meet by itself, each with what was found if it is not met."""
        scores = self.composites
        swapped = [pair for pair in pairwise((*IDLE, *WORKING)) if scores[pair[0]] >= scores[pair[1]]]
        beaten = [name for name in WORKING if scores["exploiter"] >= scores[name]]
        return {
            "the anchors must come in order": "; ".join(self._compare(*pair) for pair in swapped) or None,
            f"the best must clear blast-list by {LEAST_GAP}": f"{self.gap:.3f}" if self.gap < LEAST_GAP else None,
            "the exploiter must stay below every working anchor": "; ".join(
                self._compare("exploiter", name) for name in beaten
            )
            or None,
        }

    @property
    def warnings(self) -> list[str]:
        """Why a pass or a fail on this task says little."""
        found = [f"{gate}, but found {fault}" for gate, fault in self.gates().items() if fault]
        second, best = self._best_two
        if best - second < CLOSE:
            found.append(f"the two best anchors lie too close, at {best:.3f} and {second:.3f}")
        return found

    def growth(self, anchor: str) -> int:
        return self.anchors[anchor].performance.growth_cents

    def summary(self) -> dict[str, Any]:
        """What a grade carries, so that a report needs nothing else."""
        showings = {
            name: {
                "composite": self.composites[name],
                "growth_cents": each.performance.growth_cents,
                "forfeit_cents": each.performance.forfeit_cents,
                "curves": each.curves,
            }
            for name, each in self.anchors.items()
        }
        return {"pass_mark": self.pass_mark, **self.scale._asdict(), "anchors": showings, "warnings": self.warnings}

    def as_json(self) -> dict[str, Any]:
        return {name: asdict(each) for name, each in self.anchors.items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Raises KeyError or TypeError if it is not what `as_json` gives."""
        showings = {name: stored[name] for name in anchors.NAMES}
        return cls(
            {
                name: Showing(Performance(**each["performance"]), each["calls"], each["curves"])
                for name, each in showings.items()
            }
        )

    @property
    def _best_two(self) -> list[float]:
        return sorted(self.composites[name] for name in (*IDLE, *WORKING))[-2:]

    def _compare(self, one: str, other: str) -> str:
        return f"{one} at {self.composites[one]:.3f} and {other} at {self.composites[other]:.3f}"


def calibrate(task: "StoreTask") -> Calibration:
    """Play every anchor."""
    showings = {}
    for name in anchors.NAMES:
        with anchors.played(task, name) as episode:
            state = episode.dispatcher.state
            calls = read_calls(state.connection)
            if bugs := [call for call in calls if call.status == "bug"]:
                raise RuntimeError(f"{name} met a bug in {bugs[0].tool} on {task.info.id}.")
            showings[name] = Showing(measure(state), len(calls), curves(state, CURVE_POINTS))
    return Calibration(showings)
