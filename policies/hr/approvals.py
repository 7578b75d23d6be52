"""Rules for who approves what, and for what must wait until they have."""

from workfloor.policies.company.duties import missing_approvals
from workfloor.policies.hr.common import HrCase, by_staff, kind_of, matter_of, sees_all_pay
from workfloor.policies.hr.dues import case_approvers, leave_approvers
from workfloor.policies.hr.values import HrValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import person_of, ticket
from workfloor.shared_state.hr.vocabulary import BOOKED_LEAVE, OPEN_CASE
from workfloor.shared_state.schema import TABLES, Row

chapter = Chapter[HrValues](
    "Approvals",
    "A case needs its service's approver: the subject's line manager or department head, or the manager of the case's "
    "group. A transfer also needs the new line manager; a claim over {claim_limit} the department head; a rise of over "
    "{raise_percent}% the group's manager. Leave whose type needs approval needs the line manager, and over "
    "{long_leave_days} working days the department head too. Nobody is asked twice, but you do ask yourself. If the "
    "approver is the subject, ask their line manager. If the approver has a delegation that covers today, ask the "
    "delegate, unless that is the subject. Decide an approval only if the request tells you to.",
)

_DETAILS = {"transfer": t.job_changes, "pay": t.salaries, "bank": t.bank_accounts}
_PERSONAL = (t.profiles, t.tax_records, t.payments, t.leave_balances, t.leave_adjustments, t.documents)
_CARRIED_OUT = {
    t.cases.name: "resolved",
    t.documents.name: "issued",
    t.job_changes.name: "applied",
    t.salaries.name: "current",
    t.bank_accounts.name: "current",
}


@chapter.follow_up(
    (t.cases, t.leave_requests, *_DETAILS.values()),
    "On opening a case, entering its job change, salary or bank account, or booking leave, ask for each approval that "
    "it needs.",
)
def send_for_approval(case: HrCase, change: Change) -> str | None:
    if not change.created or change.row["state"] == "dropped":
        return None
    record = matter_of(case, change.row) if "case_id" in change.row else change.row
    if change.table == t.cases.name and kind_of(case, record) in _DETAILS:
        return None
    if record["state"] in (*OPEN_CASE, *BOOKED_LEAVE) and (unasked := lacking(case, record, "pending", "approved")):
        return f"{', '.join(unasked)} was not asked to approve {record['id']}."
    return None


@chapter.rule(t.approvals, "Enter the job change, salary or bank account before asking.")
def details_before_approval(case: HrCase, change: Change) -> str | None:
    if not (change.created and t.cases.owns(change.row["ticket_id"])):
        return None
    matter = ticket(case.state, change.row["ticket_id"])
    table = _DETAILS.get(kind_of(case, matter))
    if table is None or not _can_see_details(case, matter):
        return None
    entered = any(each["state"] != "dropped" for each in case.state.find(table, case_id=matter["id"]))
    return None if entered else f"{matter['id']} has no {table.noun}."


@chapter.rule(
    (t.cases, t.launches, t.documents, t.payments, *_DETAILS.values()),
    "Nothing on a case is launched, issued, applied, activated, paid or resolved until all its approvals are given.",
)
def wait_for_approval(case: HrCase, change: Change) -> str | None:
    done = _CARRIED_OUT.get(change.table)
    if not (change.became("state", done) if done else change.created):
        return None
    matter = change.row if change.table == t.cases.name else matter_of(case, change.row)
    missing = lacking(case, matter, "approved")
    return f"{matter['id']} lacks the approval of {', '.join(missing)}." if missing else None


@chapter.rule(
    (t.approvals, *_PERSONAL, *_DETAILS.values()),
    "Nobody approves, applies, activates, pays or verifies what is their own, or edits their own profile, tax record "
    "or leave balance.",
)
def not_for_yourself(case: HrCase, change: Change) -> str | None:
    row = change.row
    if change.automatic or (
        "state" in row and not change.became("state", "approved", "applied", "current", "verified")
    ):
        return None
    if "user_id" not in row:
        row = ticket(case.state, row[str(TABLES[change.table].parent)])
    return f"{change.id} is your own." if person_of(row) == case.actor else None


def lacking(case: HrCase, record: Row, *states: str) -> list[str]:
    """Those due to approve a case or a leave request who have no approval on it in one of the states."""
    if t.cases.owns(record["id"]):
        due = case_approvers(case.state, case.policy, record, sees_pay=_can_see_details(case, record))
    else:
        due = leave_approvers(case.state, case.policy, record)
    return missing_approvals(case.state, t.approvals, record["id"], due, person_of(record), *states)


def _can_see_details(case: HrCase, matter: Row) -> bool:
    """A rule must not tell the actor anything of a salary or a bank account that their role hides."""
    kind, subject = kind_of(case, matter), case.state.get(users, matter["subject_id"])
    if subject["id"] == case.actor:
        return True
    if kind == "pay":
        return sees_all_pay(case) or (case.role == "line_manager" and subject["manager_id"] == case.actor)
    return kind != "bank" or by_staff(case)
