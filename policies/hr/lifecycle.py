"""Rules for joining, moving and leaving."""

from workfloor.policies.hr.approvals import lacking
from workfloor.policies.hr.common import HrCase, by_staff, have_passed, kind_of, matter_of
from workfloor.policies.hr.dues import earliest_last_day, entitlement
from workfloor.policies.hr.values import HrValues
from workfloor.policies.rules import Chapter, ids, listed
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.queries import is_member
from workfloor.shared_state.company.tables import departments, group_members, groups, users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import booked_leave, leave_type
from workfloor.shared_state.hr.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row

chapter = Chapter[HrValues](
    "Joining, moving and leaving",
    "Such a case's effective_on is the first day, the day of the move or the last day. Optional tasks may stay open. "
    "Staff or a person's line manager may ask for a change to their profile.",
)


def _is_in_team(case: HrCase, user_id: str, department_id: str) -> bool:
    team = case.state.first(groups, name=f"{case.state.get(departments, department_id)['name']} Team")
    return team is not None and is_member(case.state, user_id, team["id"])


def _annual_balance(case: HrCase, user_id: str, day: str) -> Row | None:
    annual = leave_type(case.state, "annual")
    return case.state.first(t.leave_balances, user_id=user_id, type_id=annual["id"], year=int(day[:4]))


def _required_tasks(case: HrCase, matter: Row) -> list[Row]:
    return [task for task in queries.open_tasks(case.state, matter["id"]) if task["required"]]


@chapter.follow_up(
    users,
    "A new user is in their line manager's department and its Team group, and gets a profile (probation ends "
    "{probation_days} days after started_on), that year's annual leave balance if due, and an onboarding case.",
)
def set_up_a_starter(case: HrCase, change: Change) -> str | None:
    user = change.row
    if not change.created:
        return None
    profile = queries.profile_of(case.state, change.id)
    if not profile or profile["probation_ends_on"] != clock.shift_day(user["started_on"], case.policy.probation_days):
        return f"{change.id} has no profile, or the wrong end of probation."
    due = entitlement(case.policy, user["started_on"], int(user["started_on"][:4]), four_days=bool(profile["rest_day"]))
    balance = _annual_balance(case, change.id, user["started_on"])
    matters = queries.open_cases(case.state, subject_id=change.id)
    manager = case.state.get(users, user["manager_id"] or change.id)
    has = {
        "their line manager's department": user["department_id"] == manager["department_id"],
        f"a balance of {due} days": user["employment"] != "employee" or (balance and balance["entitled_days"] == due),
        "a place in the Team group": _is_in_team(case, change.id, user["department_id"]),
        "an onboarding case": any(kind_of(case, each) == "onboarding" for each in matters),
    }
    missing = [what for what, held in has.items() if not held]
    return f"{change.id} lacks {listed(missing)}." if missing else None


@chapter.follow_up(t.cases, "Staff who open an onboarding or offboarding case launch its first activity set, if open.")
def launch_the_first_set(case: HrCase, change: Change) -> str | None:
    matter = change.row
    if not (change.created and by_staff(case) and matter["state"] in OPEN_CASE):
        return None
    if kind_of(case, matter) not in ("onboarding", "offboarding") or case.state.first(t.launches, case_id=change.id):
        return None
    first = queries.sets_of(case.state, matter["service_id"])[0]
    return f"{first['id']} was not launched." if have_passed(case, first["opens_day"], matter["effective_on"]) else None


@chapter.rule(
    t.launches,
    "Activity sets are launched in order, each once it opens and the earlier sets' required tasks are done. A "
    "starter's profile comes first.",
)
def launch_in_order(case: HrCase, change: Change) -> str | None:
    matter, this = matter_of(case, change.row), case.state.get(t.activity_sets, change.row["set_id"])
    if not have_passed(case, this["opens_day"], matter["effective_on"]):
        return f"{this['id']} opens on {clock.shift_day(matter['effective_on'], this['opens_day'])}."
    if not queries.profile_of(case.state, matter["subject_id"]):
        return f"{matter['subject_id']} has no profile."
    earlier = [each for each in queries.sets_to_launch(case.state, matter) if each["stage"] < this["stage"]]
    earlier += [task for task in _required_tasks(case, matter) if task["set_id"] not in (None, this["id"])]
    return f"{ids(earlier)} must come first." if earlier else None


@chapter.rule(
    t.tasks,
    "Close a task only if the request or the records show that it is done. An activity set's required task is never "
    "cancelled. One that collects a document is done only once the subject has it verified and unexpired.",
)
def tasks_are_really_done(case: HrCase, change: Change) -> str | None:
    task = change.row
    if change.became("state", "cancelled") and task["required"] and task["set_id"] and not change.automatic:
        return f"{change.id} is required."
    if not (change.became("state", "done") and task["document_type_id"]):
        return None
    subject_id = matter_of(case, task)["subject_id"]
    can_tell = by_staff(case) or subject_id == case.actor
    if can_tell and queries.valid_document(case.state, subject_id, task["document_type_id"]):
        return None
    return f"You have no valid document for {change.id}."


@chapter.rule(
    t.job_changes,
    "A job change is applied only on or after its day, and once the first set's required tasks are done.",
)
def move_on_the_day(case: HrCase, change: Change) -> str | None:
    if not change.became("state", "applied"):
        return None
    matter = matter_of(case, change.row)
    if matter["effective_on"] > case.state.today:
        return f"{matter['id']} takes effect on {matter['effective_on']}."
    first = queries.sets_of(case.state, matter["service_id"])[0]
    waiting = [each for each in queries.sets_to_launch(case.state, matter) if each == first]
    waiting += [task for task in _required_tasks(case, matter) if task["set_id"] == first["id"]]
    return f"{ids(waiting)} must come first." if waiting else None


@chapter.follow_up(
    users,
    "After a job change, move the person to their new department's Team group, end enrolments in another country's "
    "plans, and on their pending leave withdraw the approvals no longer due and ask for those now due, by its "
    "recorded days.",
)
def settle_a_move(case: HrCase, change: Change) -> str | None:
    if change.created or not change.automatic or not change.changed("manager_id", "department_id", "site_id"):
        return None
    state, old, new = case.state, change.was("department_id"), change.row["department_id"]
    if old != new and (_is_in_team(case, change.id, old) or not _is_in_team(case, change.id, new)):
        return f"{change.id} is in the wrong Team group."
    country = queries.country_of(state, change.id)
    enrolments = state.find(t.enrolments, user_id=change.id, state="active")
    left = [each for each in enrolments if state.get(t.benefit_plans, each["plan_id"])["country"] != country]
    pending = (each for each in state.find(t.leave_requests, user_id=change.id) if each["state"] == "pending")
    left += [leave for leave in pending if lacking(case, leave, "pending", "approved")]
    return f"{ids(left)} is still as it was." if left else None


@chapter.rule(
    t.cases,
    "A last day is at least {notice_days} days after the day on which the offboarding case was opened, or "
    "{probation_notice_days} if the subject was then on probation.",
)
def serve_notice(case: HrCase, change: Change) -> str | None:
    matter = change.row
    if not change.changed("effective_on") or kind_of(case, matter) != "offboarding":
        return None
    subject = case.state.get(users, matter["subject_id"])
    leads_them = case.role == "line_manager" and subject["manager_id"] == case.actor
    profile = queries.profile_of(case.state, subject["id"])
    if not (profile and (by_staff(case) or leads_them or subject["id"] == case.actor)):
        return None
    earliest = earliest_last_day(case.policy, profile, matter["created_at"][:10])
    return f"The earliest last day is {earliest}." if matter["effective_on"] < earliest else None


@chapter.follow_up(
    t.cases,
    "Staff who set or move a last day put it on the profile, and cancel booked leave that starts after it. On "
    "cancelling the case they clear it.",
)
def record_the_last_day(case: HrCase, change: Change) -> str | None:
    matter = change.row
    cancelled = change.became("state", "cancelled")
    if not (by_staff(case) and (cancelled or change.changed("effective_on"))) or kind_of(case, matter) != "offboarding":
        return None
    subject_id = matter["subject_id"]
    live = [
        each for each in queries.open_cases(case.state, subject_id=subject_id) if kind_of(case, each) == "offboarding"
    ]
    last_day = live[0]["effective_on"] if live else None if cancelled else matter["effective_on"]
    profile = queries.profile_of(case.state, subject_id)
    if profile and profile["last_day_on"] != last_day:
        return f"{profile['id']} has {profile['last_day_on'] or 'no last day'}."
    later = [each for each in booked_leave(case.state, subject_id, last_day or "9999") if each["starts_on"] > last_day]
    return f"{ids(later)} is still booked." if later else None


@chapter.rule(
    users,
    "A user is deactivated only on or after the last day of their open offboarding case, once all its sets are "
    "launched and its required tasks are done.",
)
def deactivate_last(case: HrCase, change: Change) -> str | None:
    if change.created or not change.became("active", False):
        return None
    matters = (each for each in queries.open_cases(case.state, subject_id=change.id))
    matter = next((each for each in matters if kind_of(case, each) == "offboarding"), None)
    if matter is None or matter["effective_on"] > case.state.today:
        return f"{change.id} has not reached a last day."
    waiting = [*queries.sets_to_launch(case.state, matter), *_required_tasks(case, matter)]
    return f"{ids(waiting)} must come first." if waiting else None


@chapter.follow_up(
    users,
    "On deactivating a user, remove their groups and skills, end their enrolments, unassign their open cases, and give "
    "their reports to their line manager. This year's available annual leave is {unused_leave}.",
)
def clear_up_after_a_leaver(case: HrCase, change: Change) -> str | None:
    if change.created or not change.became("active", False):
        return None
    state = case.state
    left = [
        *state.find(group_members, user_id=change.id),
        *state.find(t.user_skills, user_id=change.id),
        *state.find(t.enrolments, user_id=change.id, state="active"),
        *queries.open_cases(state, assignee_id=change.id, restricted=False),
        *state.find(users, manager_id=change.id, active=True),
    ]
    if case.policy.pays_out_leave and (balance := _annual_balance(case, change.id, state.today)):
        taken_off = state.first(t.leave_adjustments, balance_id=balance["id"], reason="payout")
        paid = state.first(t.payments, user_id=change.id, kind="leave_payout")
        if balance["available_days"] > 0 or (taken_off and not paid):
            left.append(balance)
    return f"{change.id} still has {ids(left)}." if left else None
