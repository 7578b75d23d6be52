"""Rules for escalations and major cases."""

from workfloor.policies.csm.common import Hearing, commented, group_manager, unless_notified
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import comments, open_cases, open_escalation, responsible
from workfloor.shared_state.csm.slas import is_overdue
from workfloor.shared_state.csm.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row

chapter = Chapter[CsmValues](
    "Escalations and major cases",
    "Propose a major case only when asked. It is the oldest open case of a fault that many customers have in one "
    "product. Once one is accepted, every other open case of that fault is made its child, and no second is proposed.",
)


@chapter.rule(
    t.escalations,
    "A case is escalated, to its group's manager as owner, only for the first of these that holds: sla_breach, a "
    "running SLA is overdue; reopened, {escalate_reopens} or more times; inactivity, it is not awaiting information "
    "and has gone {escalate_idle_days} days with no staff comment.",
)
def escalate_on_grounds(hearing: Hearing, change: Change) -> str | None:
    escalation = change.row
    if not (change.created and t.cases.owns(escalation["record_id"])):
        return None
    case = hearing.state.get(t.cases, escalation["record_id"])
    if (ground := _first_ground(hearing, case)) != escalation["reason"]:
        return f"The first ground that holds for {case['id']} is {ground or 'none'}."
    return _unless_owned_by(escalation, group_manager(hearing.state, case))


@chapter.rule(
    t.escalations,
    "An account is escalated, to its support manager as owner, only once {account_escalations} or more of its own "
    "open cases are.",
)
def escalate_cases_first(hearing: Hearing, change: Change) -> str | None:
    state, account_id = hearing.state, change.row["record_id"]
    if not (change.created and t.accounts.owns(account_id)):
        return None
    escalated = sum(bool(open_escalation(state, case["id"])) for case in open_cases(state, account_id=account_id))
    if escalated < hearing.policy.account_escalations:
        return f"{account_id} has {escalated} escalated open cases."
    return _unless_owned_by(change.row, responsible(state, account_id, "support_manager"))


@chapter.follow_up(
    t.escalations, "On escalating, notify the owner about that case or account, and raise a case below high to high."
)
def escalation_duties(hearing: Hearing, change: Change) -> str | None:
    record_id = change.row["record_id"]
    if not change.created:
        return None
    if t.cases.owns(record_id) and hearing.state.get(t.cases, record_id)["priority"] not in ("high", "critical"):
        return f"{record_id} is still below high."
    return unless_notified(hearing, change.row["owner_id"], record_id)


@chapter.rule(
    t.escalations,
    "A case's escalation is closed only once the case is not open; an account's, only after those of all its cases.",
)
def close_escalations_last(hearing: Hearing, change: Change) -> str | None:
    state, record_id = hearing.state, change.row["record_id"]
    if not change.became("state", "closed"):
        return None
    if t.cases.owns(record_id):
        return f"{record_id} is open." if state.get(t.cases, record_id)["state"] in OPEN_CASE else None
    escalated = [case for case in state.find(t.cases, account_id=record_id) if open_escalation(state, case["id"])]
    return f"{ids(escalated)} is still escalated." if escalated else None


@chapter.rule(
    t.cases,
    "A case is proposed or accepted as major only while {major_accounts} or more accounts have that fault open.",
)
def major_needs_many_accounts(hearing: Hearing, change: Change) -> str | None:
    if change.changed("major_state") and change.row["major_state"] in ("proposed", "accepted"):
        affected = {case["account_id"] for case in open_cases(hearing.state, product_id=change.row["product_id"])}
        if len(affected) < hearing.policy.major_accounts:
            return f"Only {len(affected)} accounts have open cases on that product."
    return None


@chapter.follow_up(t.cases, "On proposing a major case, notify its group's manager. On accepting it, make it critical.")
def major_case_duties(hearing: Hearing, change: Change) -> str | None:
    if change.became("major_state", "proposed"):
        return unless_notified(hearing, group_manager(hearing.state, change.row), change.id)
    if change.became("major_state", "accepted") and change.row["priority"] != "critical":
        return f"{change.id} is not critical."
    return None


@chapter.rule(t.cases, "A case's parent is an open major case on the same product that has been accepted.")
def parent_is_a_major_case(hearing: Hearing, change: Change) -> str | None:
    if not (change.changed("parent_id") and change.row["parent_id"]):
        return None
    parent = hearing.state.get(t.cases, change.row["parent_id"])
    if parent["major_state"] != "accepted" or parent["state"] not in OPEN_CASE:
        return f"{parent['id']} is not an open, accepted major case."
    return f"{parent['id']} is on another product." if parent["product_id"] != change.row["product_id"] else None


@chapter.follow_up(t.cases, "On making a case a child, tell its customer in a comment that the fault is known.")
def tell_each_customer(hearing: Hearing, change: Change) -> str | None:
    if change.changed("parent_id") and change.row["parent_id"] and not commented(hearing, change.id):
        return f"{change.id} got no comment."
    return None


def _first_ground(hearing: Hearing, case: Row) -> str | None:
    state, policy = hearing.state, hearing.policy
    if any(is_overdue(sla, state.now) for sla in state.find(t.case_slas, case_id=case["id"])):
        return "sla_breach"
    if case["reopen_count"] >= policy.escalate_reopens:
        return "reopened"
    # A word to the customer on the way to escalating does not take the ground away.
    heard = [
        comment["created_at"]
        for comment in comments(state, case["id"])
        if comment["created_at"] < state.now and not t.contacts.owns(comment["created_by_id"])
    ]
    idle = max([case["created_at"], *heard]) <= clock.shift(state.now, days=-policy.escalate_idle_days)
    return "inactivity" if idle and case["state"] != "awaiting_info" else None


def _unless_owned_by(escalation: Row, owner_id: str | None) -> str | None:
    return f"The owner should be {owner_id}." if owner_id and escalation["owner_id"] != owner_id else None
