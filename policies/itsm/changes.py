"""Rules for changes."""

from workfloor.policies.itsm.common import ItsmCase, missing_approvals, notified, released
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import (
    blackouts_during,
    booked_during,
    group_named,
    live_dependants,
    open_incidents,
    open_tasks,
)
from workfloor.shared_state.itsm.vocabulary import CHANGE_BOARD, LEVELS, LIVE_CI, OPEN_INCIDENT, at_least
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

chapter = Chapter[ItsmValues](
    "Changes",
    "A standard change follows a template and needs no approval. A normal change needs the approval of its service's "
    f"owner, and also that of the manager of the {CHANGE_BOARD} if its risk is {{board_risk}}. An emergency change "
    "needs only that manager's approval.",
)


def change_approvers(state: State, policy: ItsmValues, record: Row) -> list[str]:
    """Whose approval a change needs, before any stand-in is considered."""
    if record["kind"] == "standard":
        return []
    chair = group_named(state, CHANGE_BOARD)["manager_id"]
    if record["kind"] == "emergency":
        return [chair]
    owner = state.get(t.services, record["service_id"])["owner_id"]
    return [owner, chair] if record["risk"] in at_least(LEVELS, policy.board_risk) else [owner]


@chapter.rule(t.changes, "A change is raised only for a configuration item that is in use or in maintenance.")
def change_a_live_item(case: ItsmCase, change: Change) -> str | None:
    if change.changed("ci_id") and (status := case.state.get(t.cis, change.row["ci_id"])["status"]) not in LIVE_CI:
        return f"The item is {status}."
    return None


@chapter.rule(t.changes, "A standard change uses an active template that covers its item's kind.")
def template_fits(case: ItsmCase, change: Change) -> str | None:
    record = change.row
    if change.changed("template_id", "ci_id") and record["template_id"]:
        template = case.state.get(t.change_templates, record["template_id"])
        if not template["active"] or template["ci_kind"] != case.state.get(t.cis, record["ci_id"])["kind"]:
            return f"{template['id']} is inactive or covers another kind of item."
    return None


@chapter.rule(t.changes, "A normal change is not raised for, or moved to, a start less than {lead_days} days from now.")
def lead_time(case: ItsmCase, change: Change) -> str | None:
    if change.row["kind"] == "normal" and change.changed("starts_at"):
        earliest = clock.shift(case.state.now, days=case.policy.lead_days)
        if change.row["starts_at"] < earliest:
            return f"The earliest start is {earliest}."
    return None


@chapter.rule(
    t.changes,
    "Only an emergency change is raised for, moved to or scheduled at a time that overlaps a blackout window of its "
    "service or of all services.",
)
def respect_blackouts(case: ItsmCase, change: Change) -> str | None:
    record = change.row
    if record["kind"] != "emergency" and _takes_a_slot(change):
        clashes = blackouts_during(case.state, record["service_id"], record["starts_at"], record["ends_at"])
        if clashes:
            return f"It overlaps {ids(clashes)}."
    return None


@chapter.rule(
    t.changes,
    "No change is raised for, moved to or scheduled at a time that overlaps a scheduled or running change to the same "
    "configuration item.",
)
def no_double_booking(case: ItsmCase, change: Change) -> str | None:
    record = change.row
    if _takes_a_slot(change):
        booked = booked_during(case.state, record["ci_id"], record["starts_at"], record["ends_at"])
        if clashes := [other for other in booked if other["id"] != change.id]:
            return f"It overlaps {ids(clashes)}."
    return None


@chapter.follow_up(
    t.changes,
    "An emergency change is raised only to mend an open incident of high or critical priority, and is recorded as that "
    "incident's fix.",
)
def emergency_mends_an_incident(case: ItsmCase, change: Change) -> str | None:
    if not change.created or change.row["kind"] != "emergency":
        return None
    raised_again = any(each["state"] != "cancelled" for each in case.new(t.changes, kind="emergency"))
    if change.row["state"] == "cancelled" and raised_again:
        return None
    for other in case.changes:
        if other.table == t.incidents.name and other.row["fix_change_id"] == change.id:
            was_open = other.created or other.was("state") in OPEN_INCIDENT or other.changed("reopen_count")
            if was_open and other.row["priority"] in ("high", "critical"):
                return None
    return f"{change.id} is the fix of no open incident of high or critical priority."


@chapter.follow_up(
    t.changes,
    "A new change is assigned to its item's support group, and lists as affected each item in use or in maintenance "
    "that depends directly on its item.",
)
def list_affected_items(case: ItsmCase, change: Change) -> str | None:
    record = change.row
    if not change.created or record["state"] == "cancelled":
        return None
    if record["group_id"] != case.state.get(t.cis, record["ci_id"])["support_group_id"]:
        return f"{change.id} is not with its item's support group."
    affected = {link["ci_id"] for link in case.state.find(t.change_cis, change_id=change.id)}
    missing = [ci for ci in live_dependants(case.state, record["ci_id"]) if ci["id"] not in affected]
    return f"{change.id} does not list {ids(missing)}." if missing else None


@chapter.follow_up(
    t.changes, "On raising a change, ask for each approval that it needs. If it needs none, schedule it."
)
def send_change_for_approval(case: ItsmCase, change: Change) -> str | None:
    record = change.row
    if not change.created or record["state"] == "cancelled":
        return None
    if record["kind"] == "standard":
        return f"{change.id} was not scheduled." if record["state"] in ("draft", "awaiting_approval") else None
    unasked = _lacking(case, record, "pending", "approved", "rejected")
    return f"{', '.join(unasked)} was not asked to approve {change.id}." if unasked else None


@chapter.rule(t.approvals, "A change with no backout plan is not approved.")
def approve_only_with_a_backout_plan(case: ItsmCase, change: Change) -> str | None:
    ticket_id = change.row["ticket_id"]
    if change.became("state", "approved") and t.changes.owns(ticket_id):
        return None if case.state.get(t.changes, ticket_id)["backout_plan"] else f"{ticket_id} has no backout plan."
    return None


@chapter.rule(t.changes, "A change is scheduled only when every approval that it needs has been given.")
def schedule_when_approved(case: ItsmCase, change: Change) -> str | None:
    if change.became("state", "scheduled") and (missing := _lacking(case, change.row, "approved")):
        return f"{change.id} lacks the approval of {', '.join(missing)}."
    return None


@chapter.follow_up(
    t.changes,
    "On moving or cancelling a scheduled change, send a notification about it to its service's owner and to its "
    "assignee. Its approvals stand.",
)
def announce_a_move(case: ItsmCase, change: Change) -> str | None:
    record = change.row
    if change.was("state") != "scheduled":
        return None
    if change.changed("starts_at", "ends_at") or record["state"] == "cancelled":
        people = (case.state.get(t.services, record["service_id"])["owner_id"], record["assignee_id"])
        untold = [each for each in people if each and not notified(case, each, change.id)]
        if untold:
            return f"{', '.join(untold)} was not notified about {change.id}."
    return None


@chapter.rule(t.changes, "A change is started only between its planned start and end.")
def start_in_the_window(case: ItsmCase, change: Change) -> str | None:
    record = change.row
    if change.became("state", "implementing") and not record["starts_at"] <= case.state.now < record["ends_at"]:
        return f"{change.id} is planned from {record['starts_at']} to {record['ends_at']}."
    return None


@chapter.rule(t.changes, "A change is closed only after its tasks are closed.")
def close_tasks_first(case: ItsmCase, change: Change) -> str | None:
    if change.became("state", "closed") and (waiting := open_tasks(case.state, change.id)):
        return f"{change.id} still has {ids(waiting)} open."
    return None


@chapter.follow_up(
    t.changes,
    "On closing a change as successful, resolve as fixed each incident that is on hold awaiting it. On closing one as "
    "failed, or cancelling it, take those incidents off hold instead.",
)
def settle_waiting_incidents(case: ItsmCase, change: Change) -> str | None:
    if not change.became("state", "closed", "cancelled"):
        return None
    if waiting := open_incidents(case.state, fix_change_id=change.id, hold_reason="awaiting_change"):
        return f"{ids(waiting)} still awaits {change.id}."
    worked = change.row["close_code"] == "successful"
    moved = released(case, "awaiting_change", "fix_change_id", change.id)
    wrong = [incident for incident in moved if (incident["resolution_code"] == "fixed") != worked]
    return f"{ids(wrong)} should {'' if worked else 'not '}be resolved as fixed." if wrong else None


def _takes_a_slot(change: Change) -> bool:
    return change.changed("starts_at", "ends_at", "ci_id") or change.became("state", "scheduled")


def _lacking(case: ItsmCase, record: Row, *states: str) -> list[str]:
    due = change_approvers(case.state, case.policy, record)
    return missing_approvals(case.state, record, due, record["created_by_id"], *states)
