"""Rules for a case, from opening to the survey."""

from workfloor.policies.company import checks
from workfloor.policies.company.duties import notified
from workfloor.policies.hr.common import HrCase, by_staff, have_passed, kind_of, matter_of, sees_all_pay
from workfloor.policies.hr.values import HrValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS, OPEN_CASE
from workfloor.shared_state.schema import Row

chapter = Chapter[HrValues](
    "Cases",
    "Staff are agents, managers and admins. A person's country is their site's, and they are away up to and including "
    "away_until. Days are calendar days unless called working days. A case is opened for whoever asked for it. It is "
    "open until resolved, rejected or cancelled. Staff, the person it was opened for, and whoever else could have "
    "opened it may ask for more on it.\n\n"
    "Do not open, assign, reword or resolve a case unless the request or a rule calls for it. You may always leave a "
    "few comments or work notes on a case or leave that you work on, and notify the requester, its assignee or "
    "approvers, or whom it is for. Notify nobody else unless told to. You need never notify yourself.",
)


@chapter.rule(
    t.cases,
    "A case is opened only if its service's asked_by allows the person asking (line_manager is the subject's own; "
    "either is they or the subject), and the subject meets its terms of eligibility today.",
)
def open_only_if_entitled(case: HrCase, change: Change) -> str | None:
    matter = change.row
    if not change.created:
        return None
    service, subject = queries.service_of(case.state, matter), case.state.get(users, matter["subject_id"])
    if not queries.may_ask(service, subject, matter["opened_for_id"]):
        return f"{matter['opened_for_id']} may not ask for {service['name']} for {subject['id']}."
    if not queries.is_eligible(subject, service, case.state.today):
        return f"{subject['id']} is not eligible for {service['name']}."
    return None


@chapter.rule(t.cases, "If the subject has an open case of that service, concerns apart, comment on it instead.")
def one_open_case(case: HrCase, change: Change) -> str | None:
    matter = change.row
    if not change.created or matter["restricted"]:
        return None
    others = [
        other
        for other in queries.open_cases(case.state, subject_id=matter["subject_id"])
        if other["id"] != change.id and other["service_id"] == matter["service_id"] and not other["restricted"]
        if by_staff(case) or other["opened_for_id"] == case.actor
    ]
    return f"{ids(others)} is open already." if others else None


@chapter.follow_up(
    t.cases,
    "A case that you open, move, restrict or give another service belongs to the group of the first active routing "
    "rule, from rank 1 up, that fits its centre, service and subject's country; if restricted, to "
    f"{EMPLOYEE_RELATIONS}; if escalated, where that put it. "
    "Open a VIP subject's case at high priority, and any other at normal.",
)
def route_the_case(case: HrCase, change: Change) -> str | None:
    matter = change.row
    if matter["escalated"] or matter["state"] == "cancelled":
        return None
    if change.created and (matter["priority"] == "high") != bool(case.state.get(users, matter["subject_id"])["vip"]):
        return f"{change.id} has {matter['priority']} priority."
    if change.changed("service_id", "group_id", "restricted"):
        service = queries.service_of(case.state, matter)
        due = queries.route(case.state, service, matter["subject_id"], restricted=matter["restricted"])
        if matter["group_id"] != due:
            return f"{change.id} belongs to {due}."
    return None


@chapter.rule(
    t.cases,
    "An assignee is a member of the case's group who is not away, has the service's skill, and is not its subject, "
    "the person it was opened for or an involved party.",
)
def assign_to_someone_fit(case: HrCase, change: Change) -> str | None:
    matter, assignee_id = change.row, change.row["assignee_id"]
    if not (assignee_id and change.changed("assignee_id", "group_id", "service_id")):
        return None
    if not queries.has_skill(case.state, assignee_id, queries.service_of(case.state, matter)["skill_id"]):
        return f"{assignee_id} lacks the skill."
    is_party = case.state.first(t.case_parties, case_id=change.id, user_id=assignee_id)
    if is_party or assignee_id in (matter["subject_id"], matter["opened_for_id"]):
        return f"{assignee_id} has a part in {change.id}."
    return checks.assign_to_someone_at_work(case, change)


@chapter.rule(
    t.cases,
    "Staff cancel a case that is awaiting_employee only after {chasers} unanswered chasers: staff comments later than "
    "the suspension's own and before today. If the person has answered, resume it first, even to cancel it.",
)
def chase_before_cancelling(case: HrCase, change: Change) -> str | None:
    gave_up = change.became("state", "cancelled") and change.was("suspend_reason") == "awaiting_employee"
    asker_id = change.row["opened_for_id"]
    if not (gave_up and by_staff(case)) or asker_id == case.actor:
        return None
    comments = case.state.find(t.notes, ticket_id=change.id, kind="comment")
    since = [each for each in comments if each["created_at"] > change.was("suspended_at")]
    if any(each["created_by_id"] == asker_id for each in since):
        return f"{asker_id} has answered."
    earlier = (each for each in since if each["created_at"] < case.state.today)
    chasers = sum(queries.is_staff(case.state, each["created_by_id"]) for each in earlier)
    return f"{change.id} has had {chasers}." if chasers < case.policy.chasers else None


@chapter.rule(
    t.cases, "Only a ready or in_progress case {escalate_after_days} or more days past its due_on is escalated."
)
def escalate_only_when_late(case: HrCase, change: Change) -> str | None:
    if change.created or not change.became("escalated", True):
        return None
    if change.was("state") not in ("ready", "in_progress"):
        return f"{change.id} is {change.was('state')}."
    due_on = change.row["due_on"]
    return None if have_passed(case, case.policy.escalate_after_days, due_on) else f"{change.id} is due on {due_on}."


@chapter.follow_up(t.cases, "On escalating a case, notify the manager of its new group.")
def announce_an_escalation(case: HrCase, change: Change) -> str | None:
    if change.created or not change.became("escalated", True):
        return None
    manager_id = case.state.get(groups, change.row["group_id"])["manager_id"]
    return None if notified(case, t.notifications, manager_id, change.id) else f"{manager_id} was not notified."


@chapter.rule(
    t.cases,
    "A case is resolved only after its required tasks are done, all its activity sets are launched, and its letter, "
    "bank account, salary, claim, job change or deactivation is carried out.",
)
def finish_before_resolving(case: HrCase, change: Change) -> str | None:
    if not change.became("state", "resolved"):
        return None
    required = [task for task in queries.open_tasks(case.state, change.id) if task["required"]]
    if waiting := [*required, *queries.sets_to_launch(case.state, change.row)]:
        return f"{change.id} still has {ids(waiting)}."
    return None if _is_carried_out(case, change.row) else f"What {change.id} asks for has not been carried out."


def _is_carried_out(case: HrCase, matter: Row) -> bool:
    kind = kind_of(case, matter)
    if kind == "offboarding":
        return not case.state.get(users, matter["subject_id"])["active"]
    if kind == "claim":
        return not sees_all_pay(case) or case.state.first(t.payments, case_id=matter["id"]) is not None
    outcomes = {
        "letter": (t.documents, ("issued",)),
        "bank": (t.bank_accounts, ("current", "past")),
        "transfer": (t.job_changes, ("applied",)),
        **({"pay": (t.salaries, ("current", "past"))} if sees_all_pay(case) else {}),
    }
    if kind not in outcomes:
        return True
    table, states = outcomes[kind]
    return any(each["state"] in states for each in case.state.find(table, case_id=matter["id"]))


@chapter.rule(
    t.cases,
    "A question that is raised again, under the same service, reopens its resolved case up to {reopen_days} days "
    "after the day of resolving; later, or once closed, it gets a new one. A case is closed no sooner than "
    "{close_after_days} days after that day, and is reopened instead if the person has since said that it is not "
    "settled.",
)
def reopen_and_close_in_time(case: HrCase, change: Change) -> str | None:
    if change.was("state") != "resolved":
        return None
    resolved_at, policy = change.was("resolved_at"), case.policy
    too_late = change.became("state", *OPEN_CASE) and have_passed(case, policy.reopen_days + 1, resolved_at)
    too_soon = change.became("state", "closed") and not have_passed(case, policy.close_after_days, resolved_at)
    return f"{change.id} was resolved on {resolved_at[:10]}." if too_late or too_soon else None


@chapter.follow_up(t.cases, "On closing a case, send its service's survey, if it has one and one may be sent.")
def survey_on_closing(case: HrCase, change: Change) -> str | None:
    matter = change.row
    if not change.became("state", "closed") or case.state.first(t.survey_invitations, case_id=change.id):
        return None
    survey_id = queries.service_of(case.state, matter)["survey_id"]
    can_be_sent = (
        survey_id
        and case.state.get(t.surveys, survey_id)["active"]
        and case.state.get(users, matter["opened_for_id"])["active"]
    )
    return f"No survey was sent for {change.id}." if can_be_sent and not _bar_to_survey(case, matter) else None


@chapter.rule(
    t.survey_invitations,
    "No survey is sent on a restricted case, or fewer than {survey_gap_days} days after the person's last.",
)
def survey_sparingly(case: HrCase, change: Change) -> str | None:
    return _bar_to_survey(case, matter_of(case, change.row)) if change.created else None


def _bar_to_survey(case: HrCase, matter: Row) -> str | None:
    if matter["restricted"]:
        return f"{matter['id']} is restricted."
    recent = [
        each
        for each in case.state.find(t.survey_invitations, user_id=matter["opened_for_id"])
        if each["case_id"] != matter["id"] and not matter_of(case, each)["restricted"]
        if not have_passed(case, case.policy.survey_gap_days, each["created_at"])
    ]
    return f"{matter['opened_for_id']} was sent {ids(recent)}." if recent else None
