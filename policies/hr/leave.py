"""Rules for leave and its balances."""

from workfloor.policies.company.duties import notified
from workfloor.policies.hr.common import HrCase, by_staff
from workfloor.policies.hr.values import HrValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import balance_for, freezes_during, most_off
from workfloor.shared_state.hr.queries import is_eligible, ticket
from workfloor.shared_state.hr.vocabulary import SICK_NOTE
from workfloor.shared_state.schema import Row

chapter = Chapter[HrValues](
    "Leave",
    "People ask for their own leave; a line manager may also report sickness. One spell is one request, split only at "
    "the new year. Employees, not contractors, get {annual_days} days of annual leave a year: by twelfths in the year "
    "of starting, counting that month; four fifths with a rest day; rounded up at the end.",
)


def _kind(case: HrCase, leave: Row) -> str:
    return str(case.state.get(t.leave_types, leave["type_id"])["kind"])


@chapter.rule(
    t.leave_requests,
    "Leave is booked only for someone eligible today, and takes no balance below {least_balance} available days.",
)
def book_within_entitlement(case: HrCase, change: Change) -> str | None:
    leave = change.row
    if not change.created:
        return None
    offer = case.state.get(t.leave_types, leave["type_id"])
    if not is_eligible(case.state.get(users, leave["user_id"]), offer, case.state.today):
        return f"{leave['user_id']} is not eligible for {offer['name']}."
    balance = balance_for(case.state, leave)
    if balance and balance["available_days"] < -case.policy.borrow_days:
        return f"{balance['id']} would have {balance['available_days']} days."
    return None


@chapter.rule(
    t.leave_requests,
    "Annual, study and unpaid leave starts at least {leave_notice_days} days ahead and touches no freeze of the "
    "person's department, unless staff are rebooking part of a spell that they cancelled.",
)
def plan_leave_ahead(case: HrCase, change: Change) -> str | None:
    leave = change.row
    if not change.created or _kind(case, leave) not in ("annual", "study", "unpaid") or _is_rebooked(case, leave):
        return None
    if leave["starts_on"] < clock.shift_day(case.state.today, case.policy.leave_notice_days):
        return f"{change.id} starts on {leave['starts_on']}."
    freezes = freezes_during(case.state, leave["user_id"], leave["starts_on"], leave["ends_on"])
    return f"{change.id} touches {ids(freezes)}." if freezes else None


def _is_rebooked(case: HrCase, leave: Row) -> bool:
    return by_staff(case) and any(
        old["state"] == "cancelled" and old["starts_on"] <= leave["starts_on"] and leave["ends_on"] <= old["ends_on"]
        for old in case.state.find(t.leave_requests, user_id=leave["user_id"], type_id=leave["type_id"])
    )


@chapter.rule(t.leave_requests, "Only staff cancel leave on or after its first day.")
def leave_taken_stands(case: HrCase, change: Change) -> str | None:
    if change.became("state", "cancelled") and not by_staff(case) and change.row["starts_on"] <= case.state.today:
        return f"{change.id} started on {change.row['starts_on']}."
    return None


@chapter.rule(
    t.approvals,
    "A line manager does not approve a report's leave if, on one of its working days, more than {team_off_limit} of "
    "their reports would then have approved leave of any type.",
)
def keep_the_team_covered(case: HrCase, change: Change) -> str | None:
    if not (change.became("state", "approved") and t.leave_requests.owns(change.row["ticket_id"])):
        return None
    leave = ticket(case.state, change.row["ticket_id"])
    leads_them = case.role != "employee" and case.state.get(users, leave["user_id"])["manager_id"] == case.actor
    if leads_them and (others := most_off(case.state, leave)) >= case.policy.team_off_limit:
        return f"{others} others are off during {leave['id']}."
    return None


@chapter.follow_up(
    t.leave_requests,
    "Staff who record sick leave notify the person's line manager, and for over {self_certified_days} working days "
    f"request a {SICK_NOTE}, unless one is requested or submitted already.",
)
def follow_up_sickness(case: HrCase, change: Change) -> str | None:
    leave = change.row
    if not (change.created and by_staff(case) and leave["state"] == "approved" and _kind(case, leave) == "sick"):
        return None
    manager_id = case.state.get(users, leave["user_id"])["manager_id"]
    if manager_id and not notified(case, t.notifications, manager_id, change.id):
        return f"{manager_id} was not notified of {change.id}."
    type_id = case.state.find(t.document_types, name=SICK_NOTE)[0]["id"]
    notes = case.state.find(t.documents, user_id=leave["user_id"], type_id=type_id)
    awaited = any(each["state"] in ("requested", "submitted") for each in notes)
    return None if awaited or leave["days"] <= case.policy.self_certified_days else f"{change.id} needs a {SICK_NOTE}."


@chapter.rule(
    t.leave_adjustments,
    "At most {carry_over_days} unused days of annual leave in all are carried into a year: first take them off last "
    "year's balance, then add them to this year's, both as carry_over. No adjustment takes a balance below 0.",
)
def carry_over_within_the_cap(case: HrCase, change: Change) -> str | None:
    adjustment = change.row
    balance = case.state.get(t.leave_balances, adjustment["balance_id"])
    if adjustment["days"] < 0:
        return (
            f"{balance['id']} would have {balance['available_days']} days." if balance["available_days"] < 0 else None
        )
    if adjustment["reason"] != "carry_over":
        return None
    last_years = case.state.first(
        t.leave_balances, user_id=balance["user_id"], type_id=balance["type_id"], year=balance["year"] - 1
    )
    added = sum(days for days in _carried(case, balance) if days > 0)
    taken = -sum(days for days in _carried(case, last_years) if days < 0) if last_years else 0
    if added > min(taken, case.policy.carry_over_days):
        return f"{added} days are carried into {balance['id']}, and {taken} were taken off last year's."
    return None


def _carried(case: HrCase, balance: Row) -> list[int]:
    return [
        each["days"] for each in case.state.find(t.leave_adjustments, balance_id=balance["id"], reason="carry_over")
    ]
