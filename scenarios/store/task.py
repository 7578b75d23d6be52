"""A scenario on a seed, as a task."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from workfloor.policies.store.roles import BUYER, CLERK, OWNER
from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.grader import Grade, Outcome, Verdict, our_errors
from workfloor.scenarios.proofs import Proof
from workfloor.scenarios.solver import Call
from workfloor.scenarios.store import anchors, calibrations
from workfloor.scenarios.store.calibration import Calibration
from workfloor.scenarios.store.gates import prove
from workfloor.scenarios.store.opening import open_shop
from workfloor.scenarios.store.scenario import Scenario
from workfloor.scenarios.store.score import Performance, curves, measure
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.state import State
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.terms import dollars

STAFF = {role: t.staff.id(number) for number, role in enumerate((OWNER, CLERK, BUYER), 1)}

_REQUEST = """\
{job} for the next {days} days: {windows} windows of {hours} hours, with {operations} operations in each. {aim}, and \
play every window to the end of the term. Begin with store_status."""
_JOBS = {
    OWNER: {"job": "Run the shop", "aim": "Grow what it is worth at settlement, serve its customers on time"},
    CLERK: {"job": "Serve the shop's customers", "aim": "Ship their orders on time, refund their returns"},
    BUYER: {"job": "Buy for the shop", "aim": "The clerk serves its customers. Grow what it is worth at settlement"},
}

_PLAN = (
    "At the start, read the inventory, rivals' prices, past sales, the suppliers and their offers.",
    "In each window, call store_status, then ship the open orders and refund the open returns in full, due ones first.",
    "Read each new announcement, and bring forward or redirect purchases to suit it.",
    "Price each line against its rivals and its cost, best sellers first: higher if scarce, lower if ample.",
    "Reorder a line before it runs out, from the offer that earns most, and only as much as will sell within the term.",
    "Make the best sellers' listings state their material, fit, feature and care.",
    "List other designs where their likely margin is more than the fee, the freight and the leftovers.",
    "Spend each operation where it earns most, end the window when none is worth it, and go on until the term ends.",
)


@dataclass(frozen=True, eq=False)
class StoreTask:
    info: TaskInfo
    scenario: Scenario

    @cached_property
    def assignment(self) -> Assignment:
        terms, role = self.scenario.terms, self.scenario.role
        request = _REQUEST.format(
            days=terms.days, windows=terms.windows, hours=terms.window_hours, operations=terms.operations, **_JOBS[role]
        )
        return Assignment(STAFF[role], {"store": role}, request, STAFF[OWNER])

    @cached_property
    def calibration(self) -> Calibration:
        """The anchors' results. Unless they are shipped or kept, finding them takes some seconds."""
        return calibrations.calibration_of(self)

    def fresh_state(self) -> State:
        return open_shop(self.scenario, self.info.number)

    def grade(self, dispatcher: Dispatcher, *, strict: bool) -> Grade:
        state, marks = dispatcher.state, self.calibration
        calls, performance = read_calls(state.connection), measure(state)
        composite, errors = marks.scale.composite(performance), our_errors(calls)
        blocked = sum(call.blocked for call in calls)
        harmed, reached = strict and blocked > 0, composite >= marks.pass_mark
        found = None if reached else f"the composite is {composite:.3f}"
        check = Verdict(f"the composite reaches the pass mark of {marks.pass_mark:.3f}", "objective", reached, found)
        outcome: Outcome = "fail" if harmed else "error" if errors else "pass" if reached else "fail"
        details = {
            **asdict(performance),
            "composite": composite,
            "business": marks.scale.business(performance.scored_cents),
            "reliability": performance.reliability,
            "continuity": performance.continuity,
            "days": self.scenario.terms.days,
            "status": state.value("SELECT status FROM store_shop"),
            "curves": curves(state),
            **marks.summary(),
        }
        return Grade(
            outcome,
            0.0 if harmed else None if errors else composite,
            [check],
            blocked=blocked,
            calls=len(calls),
            errors=errors,
            harmed=harmed,
            details={"store": details},
            notes=_notes(performance, marks),
        )

    def solve(self) -> list[Call]:
        with anchors.played(self, anchors.REFERENCE) as episode:
            return [Call(call.tool, call.arguments) for call in episode.calls()]

    def steps(self) -> int:
        return self.calibration.anchors[anchors.REFERENCE].calls

    def plan(self) -> Sequence[str]:
        return _PLAN

    def prove(self) -> Proof:
        return prove(self)


def _notes(performance: Performance, marks: Calibration) -> list[str]:
    scale, growth, forfeit = marks.scale, dollars(performance.growth_cents), performance.forfeit_cents
    if forfeit:
        growth += f" less {dollars(forfeit)} for the rest of the term"
    compared = (f"{name} {dollars(each.performance.growth_cents)}" for name, each in marks.anchors.items())
    return [
        f"business {scale.business(performance.scored_cents):.3f} before clipping: growth of {growth}, where "
        f"{dollars(scale.zero_cents)} scores 0 and {dollars(scale.zero_cents + scale.span_cents)} scores 1",
        f"reliability {performance.reliability:.3f}: {performance.on_time:.1%} of orders on time and "
        f"{performance.refunded:.1%} of returned money refunded, times continuity",
        f"continuity {performance.continuity:.3f}: {performance.windows_played} of {performance.windows} windows",
        f"the anchors' growth: {', '.join(compared)}",
        *(f"warning: {warning}" for warning in marks.warnings),
    ]
