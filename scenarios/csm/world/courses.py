"""The courses that a technical case of the history can take, from its report to its end."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from workfloor.scenarios.csm.world.builder import Builder, Fault
from workfloor.shared_state import clock
from workfloor.shared_state.csm import queries, slas
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row


def ending(build: Builder, resolved_at: str) -> Row:
    """The state and dates of a case whose work ends then, which may be in the future."""
    if resolved_at >= build.now:
        return {"state": "in_progress"}
    waited = clock.shift(resolved_at, days=build.policy.close_after_days + 4) < build.now
    return {"state": "closed" if waited else "resolved", "resolved_at": resolved_at}


@dataclass(frozen=True)
class Report:
    """A fault that a customer reported."""

    build: Builder
    asset: Row
    contact: Row
    fault: Fault
    at: str

    def log(self, **values: Any) -> Row:
        drawn: Row = {"created_at": self.at, "late": None}
        return self.build.case(self.asset, self.contact, self.fault, **drawn | values)

    def lasting(self, days: tuple[float, float], code: str = "fixed", **values: Any) -> Row:
        """Log a case that is resolved after so many days, or is still open if they have not passed."""
        resolved_at = self.build.between(*(clock.shift(self.at, days=each) for each in days))
        end = ending(self.build, resolved_at)
        return self.log(**end | ({"resolution_code": code} if "resolved_at" in end else {}) | values)

    def impact(self) -> str:
        return self.build.weighted({"low": 3, "moderate": 11, "high": 5, "critical": 1})


Course = Callable[[Report], Row]


def fixed(report: Report) -> Row:
    impact = report.impact()
    allowed = report.build.policy.gold_resolution_hours[impact] / 24
    slow = report.build.chance(0.15)
    return report.lasting((allowed * 3, allowed * 9) if slow else (0.05, allowed * 1.5), impact=impact)


def answered(report: Report) -> Row:
    build = report.build
    where = "instr(lower(title), ?) AND published_at < ? AND audience = 'customers' AND state = 'published'"
    keys = build.keys(t.articles, where, report.fault.keyword, report.at, product_id=report.asset["product_id"])
    if not keys:
        return fixed(report)
    case = report.lasting((0.1, 1.5), "answered", impact="low")
    if case["resolved_at"]:
        build.article_link(case, build.state.get(t.articles, keys[0]))
        text = build.say_on(case, "article_sent", id=keys[0])
        build.comment(case, build.worker(case), text, created_at=case["resolved_at"])
    return case


def withdrawn(report: Report) -> Row:
    return report.log(state="cancelled")


def unanswered(report: Report) -> Row:
    """We ask, remind the customer every other day, and give up."""
    build = report.build
    days = 2 * build.policy.reminders + 2
    if clock.shift(report.at, days=days + 2) >= build.now:
        return awaiting(report)
    case = report.lasting((days, days + 1), "no_response")
    build.edit(t.notes, queries.comments(build.state, case["id"])[0], text=build.say_on(case, "question"))
    _remind(build, case)
    for sla in build.state.find(t.case_slas, case_id=case["id"], kind="resolution"):
        if build.state.get(t.sla_definitions, sla["definition_id"])["pauses"]:
            paused = sla | {"paused_at": case["responded_at"]}
            build.edit(t.case_slas, sla, due_at=slas.due_after_pause(build.state, paused, case["resolved_at"]))
    return case


def awaiting(report: Report) -> Row:
    case = report.log(state="awaiting_info", impact=report.impact())
    _remind(report.build, case)
    return case


def _remind(build: Builder, case: Row) -> None:
    for number in range(1, build.policy.reminders + 1):
        at = clock.shift(case["responded_at"], days=2 * number, minutes=build.rng.randint(-90, 90))
        if at < build.ended(case):
            build.comment(case, build.worker(case), build.say_on(case, "reminder"), created_at=at)


def reopened(report: Report) -> Row:
    build = report.build
    first_resolved_at = build.between(clock.shift(report.at, hours=12), clock.shift(report.at, hours=30))
    reopened_at = build.between(clock.shift(report.at, days=2), clock.shift(report.at, days=4))
    if reopened_at >= build.now:
        return fixed(report)
    case = report.lasting((4.2, 6), reopen_count=1)
    build.comment(case, report.contact, build.say("came_back"), created_at=reopened_at)
    for sla in build.state.find(t.case_slas, case_id=case["id"], kind="resolution"):
        build.edit(t.case_slas, sla, stage="completed", stopped_at=first_resolved_at)
    build.sla(case, "resolution", reopened_at)
    return case


def returned(report: Report) -> Row:
    """The asset goes to the workshop, to be repaired or replaced as the handbook says."""
    build, asset = report.build, report.asset
    state, policy = build.state, build.policy
    age = build.minutes_between(f"{asset['installed_on']}T00:00:00Z", report.at) // (24 * 60)
    replace = (
        queries.repairs_done(state, asset["id"]) >= policy.repairs_before_replacement or age <= policy.new_asset_days
    )
    # On its last days as a new asset, the answer would turn on the hour at which the return is raised.
    borderline = policy.new_asset_days - 2 <= age <= policy.new_asset_days
    stuck = not state.get(t.products, asset["product_id"])["active"] or state.first(
        t.covered_assets, asset_id=asset["id"]
    )
    if borderline or (replace and stuck):
        return fixed(report)
    case = report.lasting((3, 8), "replaced" if replace else "fixed")
    kind = "replacement" if replace else "repair"
    if case["resolved_at"]:
        rma = build.rma(case, kind, state="completed", closed_at=case["resolved_at"])
    else:
        arrived = clock.shift(report.at, days=3) < build.now
        rma = build.rma(case, kind, state="received" if arrived else "authorised")
    build.comment(case, build.worker(case), build.say("return_authorised", id=rma["id"]), created_at=rma["created_at"])
    return case


def visited(report: Report) -> Row:
    build = report.build
    days = build.policy.visit_notice_days + 5
    case = report.lasting((days, days + 1))
    visit = build.visit(case, state="done" if case["resolved_at"] else "booked")
    # The diaries of the days after these are left for what a task plants.
    if visit["visit_on"] > clock.shift_day(build.state.today, 3):
        build.state.delete(t.visits, visit["id"])
    else:
        text = build.say("visit_booked", day=visit["visit_on"])
        build.comment(case, build.worker(case), text, created_at=visit["created_at"])
    return case


def in_hand(report: Report) -> Row:
    return report.log(impact=report.impact())


def unassigned(report: Report) -> Row:
    return report.log(state="new", impact=report.impact())


def untriaged(report: Report) -> Row:
    if report.contact["account_id"] != report.asset["account_id"]:
        return unassigned(report)
    return report.build.portal_case(
        report.asset, report.contact, report.fault, impact=report.impact(), created_at=report.at
    )


def overdue(report: Report) -> Row:
    """An urgent case that has been open for too long, and is escalated if it has an SLA."""
    case = report.log(impact="high")
    if case["state"] in OPEN_CASE and any(
        slas.is_overdue(sla, report.build.now) for sla in report.build.state.find(t.case_slas, case_id=case["id"])
    ):
        report.build.escalation(case)
    return case
