"""The store's proofs: the four gates of calibration."""

from collections.abc import Sequence
from statistics import mean, stdev
from typing import TYPE_CHECKING

from workfloor.scenarios.proofs import Proof
from workfloor.scenarios.store.calibration import Calibration, calibrate

if TYPE_CHECKING:
    from workfloor.scenarios.store.task import StoreTask

NOISE_GATE = "the gap must exceed twice its spread between seeds"


def noise_fault(seeds: Sequence[Calibration]) -> str | None:
    """What is wrong, by the gate that takes two or more seeds of one scenario."""
    gaps = [each.gap for each in seeds]
    return None if mean(gaps) > 2 * stdev(gaps) else f"a gap of {mean(gaps):.3f} and a spread of {stdev(gaps):.3f}"


def faults(own: Calibration, seeds: Sequence[Calibration]) -> dict[str, str | None]:
    """The four gates, each with what was found if it is not met. `seeds` includes the task's own."""
    return own.gates() | {NOISE_GATE: noise_fault(seeds)}


def prove(task: "StoreTask") -> Proof:
    """Play the anchors afresh. The noise is judged with the scenario's pinned seeds, as they are calibrated."""
    from workfloor.scenarios.store.calibrations import at_hand, made_and_kept, siblings

    fresh = calibrate(task)
    claims = faults(fresh, [fresh, *(at_hand(each) or made_and_kept(each) for each in siblings(task))]) | {
        "its calibration must be what the anchors now achieve": None if fresh == task.calibration else "it is stale",
    }
    failures = [f"{claim}: {fault}" for claim, fault in claims.items() if fault]
    return Proof(task.info.id, len(claims) - len(failures), failures)
