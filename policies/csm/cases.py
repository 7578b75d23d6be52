"""Rules for the life of a case."""

from workfloor.policies.csm.common import Hearing, group_manager, needs_placing, taken_in, unless_notified
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import comments, group_for, open_cases, open_escalation, open_work, responsible
from workfloor.shared_state.csm.vocabulary import BILLING_DESK, FRONT_LINE, OPEN_CASE, PRIORITIES, RELATIONS

chapter = Chapter[CsmValues](
    "Cases",
    "A case is open while new, in progress or awaiting information. A technical case is critical if the customer's "
    "work has stopped, high if it is slowed with no workaround, moderate if there is a workaround, and low for a "
    "question or a blemish. Other cases are moderate until escalated. A case is resolved as fixed if the fault is "
    "gone, answered if advice settled it, and replaced if the asset was.\n\n"
    f"A customer's own cases wait with {FRONT_LINE} for triage. Staff take a case in by logging or triaging it: they "
    "rate it, set its cover, route it, and do what the account's own unexpired special handling notes ask.",
)


@chapter.rule(t.cases, "An asset has one open case at most. Put a further report in a comment on that case.")
def one_open_case(hearing: Hearing, change: Change) -> str | None:
    asset_id = change.row["asset_id"]
    if asset_id and change.changed("asset_id") and len(open_cases(hearing.state, asset_id=asset_id)) > 1:
        return f"{asset_id} already has an open case."
    return None


@chapter.rule(
    t.cases,
    "If the same fault comes back within {reopen_days} days of a case's being resolved, and it is not closed, reopen "
    "it, which is not taking it in. Any later, log a new case.",
)
def reopen_in_time(hearing: Hearing, change: Change) -> str | None:
    if change.was("state") == "resolved" and change.row["state"] in OPEN_CASE:
        latest = clock.shift(change.was("resolved_at"), days=hearing.policy.reopen_days)
        if hearing.state.now > latest:
            return f"{change.id} could be reopened until {latest}."
    return None


@chapter.follow_up(t.cases, "Staff never rate a key account's technical case below {key_priority}.")
def key_account_priority(hearing: Hearing, change: Change) -> str | None:
    case = change.row
    rated = taken_in(hearing, change) or (not change.created and change.changed("priority"))
    if not rated or case["category"] != "technical":
        return None
    too_low = PRIORITIES.index(case["priority"]) < PRIORITIES.index(hearing.policy.key_priority)
    if too_low and hearing.state.get(t.accounts, case["account_id"])["key_account"]:
        return f"{change.id} is a key account's, and its priority is {case['priority']}."
    return None


@chapter.follow_up(
    t.cases,
    "On taking a case in or changing its asset, route it: technical to its product's support group, billing to "
    f"{BILLING_DESK}, a complaint to {RELATIONS}.",
)
def route_the_case(hearing: Hearing, change: Change) -> str | None:
    case = change.row
    if needs_placing(hearing, change):
        due = group_for(hearing.state, case["category"], case["product_id"])
        if case["group_id"] != due:
            return f"{change.id} belongs with {due}."
    return None


@chapter.follow_up(
    t.cases,
    "On taking a case in at priority {alert_priority}, or raising it to that, send a notification about it to "
    "{alert_contact}.",
)
def alert_on_high_priority(hearing: Hearing, change: Change) -> str | None:
    case, before, contact = change.row, change.was("priority"), hearing.policy.alert_contact
    raised = before and PRIORITIES.index(before) < PRIORITIES.index(case["priority"])
    if not hearing.policy.alerts(case["priority"]) or not (raised or taken_in(hearing, change)):
        return None
    if contact == "group_manager":
        return unless_notified(hearing, group_manager(hearing.state, case), change.id)
    return unless_notified(hearing, responsible(hearing.state, case["account_id"], contact), change.id)


@chapter.rule(t.cases, "A case is resolved only after its child cases, tasks, returns and visits are finished.")
def finish_the_parts_first(hearing: Hearing, change: Change) -> str | None:
    if change.became("state", "resolved"):
        waiting = open_cases(hearing.state, parent_id=change.id) + open_work(hearing.state, change.id)
        if waiting:
            return f"{change.id} still has {ids(waiting)} open."
    return None


@chapter.rule(
    t.cases,
    "The code no_response needs {reminders} or more staff comments, left before today and since the customer's last.",
)
def remind_before_giving_up(hearing: Hearing, change: Change) -> str | None:
    if not change.became("resolution_code", "no_response"):
        return None
    unanswered = 0
    for comment in comments(hearing.state, change.id):
        if t.contacts.owns(comment["created_by_id"]):
            unanswered = 0
        elif comment["created_at"] < hearing.state.today:
            unanswered += 1
    return f"{change.id} has {unanswered} unanswered comments." if unanswered < hearing.policy.reminders else None


@chapter.rule(
    t.cases,
    "Staff close a case no sooner than {close_after_days} days after it was resolved, and only after its escalation.",
)
def wait_before_closing(hearing: Hearing, change: Change) -> str | None:
    if hearing.role == "customer" or not change.became("state", "closed"):
        return None
    earliest = clock.shift(change.row["resolved_at"], days=hearing.policy.close_after_days)
    if hearing.state.now < earliest:
        return f"{change.id} may be closed from {earliest}."
    escalation = open_escalation(hearing.state, change.id)
    return f"{escalation['id']} is still open." if escalation else None
