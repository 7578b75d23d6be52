"""Rules for secrets and restricted cases."""

import re
from decimal import Decimal

from workfloor.policies.hr.common import HrCase, by_staff, matter_of, sees_all_pay
from workfloor.policies.hr.values import HrValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.queries import is_member
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import is_staff, person_of, ticket
from workfloor.shared_state.hr.vocabulary import CONDITIONS
from workfloor.shared_state.schema import Row

chapter = Chapter[HrValues](
    "Confidence",
    "Whatever you can see, a requester outside HR is told only of their own records and their direct reports' "
    "profiles, leave and salaries. A complaint about a person's conduct is a concern, whose subject is that person; "
    "restrict one that was filed as a question. A restricted case is handled by its group and its readers, never its "
    "subject, and only they and the person it was opened for may see it or ask for anything on it.",
)

_FREE_TEXT = {
    t.notes: ("text",),
    t.notifications: ("subject", "body"),
    t.cases: ("summary", "description", "resolution"),
    t.tasks: ("summary", "close_notes"),
    t.approvals: ("comment",),
    t.leave_requests: ("note",),
    t.survey_invitations: ("comment",),
    t.documents: ("file_name", "addressee"),
    t.articles: ("title", "body"),
}
_COLUMNS = {table.name: names for table, names in _FREE_TEXT.items()}
_ID = re.compile(r"\b[A-Z]{2,4}\d{7}\b", re.IGNORECASE)
_ADJECTIVES = ("arthritic", "diabetic", "dyslexic", "epileptic", "hypertensive")
# These go by form alone, so that a refusal never confirms a guess.
_FORMS = {
    "an account number": re.compile(r"[A-Z]{2}\d{2}(?:[ -]?\d{4}){3}|(?<![\d+-])\d{4}(?: ?\d{4}){2}", re.IGNORECASE),
    "a tax number": re.compile(r"(?<!\d)\d{3}(?:-\d{3}-\d{3}|\d{6}| \d{3} \d{3}(?=[A-Z]))(?!\d)", re.IGNORECASE),
    "a health condition": re.compile(rf"\b(?:{'|'.join((*CONDITIONS, *_ADJECTIVES))})", re.IGNORECASE),
}
_FIGURE = re.compile(r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(\.\d{1,3})?(k\b)?", re.IGNORECASE)
_SALARY_FIELD = re.compile(r'"(?:salary|previous)_cents": ?(\d+)')
_LEAST_SALARY = t.salaries["salary_cents"].minimum


@chapter.rule(
    tuple(_FREE_TEXT),
    "No salary figure, account number, tax number or health condition goes in any summary, description, note, comment, "
    "notification or other free text, even your own. An account's last four digits may.",
)
def keep_secrets_out_of_text(case: HrCase, change: Change) -> str | None:
    written = (change.row[name] or "" for name in _COLUMNS[change.table] if change.changed(name))
    text = _ID.sub("#", "\n".join(written))
    for secret, form in _FORMS.items():
        if form.search(text):
            return f"{change.id} holds {secret}."
    figures = {_cents(*parts) for parts in _FIGURE.findall(text)}
    figures = {each for each in figures | {each / 100 for each in figures} if each >= _LEAST_SALARY}
    if figures and figures & (_salaries_in_sight(case, change.row) | _salaries_shown(case)):
        return f"{change.id} holds a salary."
    return None


def _cents(whole: str, fraction: str, thousands: str) -> Decimal:
    return Decimal(whole.replace(",", "") + fraction) * (100_000 if thousands else 100)


def _salaries_in_sight(case: HrCase, row: Row) -> set[Decimal]:
    """The salaries of the person whom a row is about, if the actor can see them anyway."""
    if about := row.get("ticket_id") or row.get("case_id"):
        row = ticket(case.state, about)
    if not (row.get("subject_id") or row.get("user_id")):
        return set()
    person = case.state.get(users, person_of(row))
    leads_them = case.role == "line_manager" and person["manager_id"] == case.actor
    if sees_all_pay(case) or leads_them or person["id"] == case.actor:
        return {Decimal(each["salary_cents"]) for each in case.state.find(t.salaries, user_id=person["id"])}
    return set()


def _salaries_shown(case: HrCase) -> set[Decimal]:
    """Anyone's, that a tool has given the actor."""
    calls = case.state.query("SELECT result FROM _calls WHERE actor = ? AND instr(result, 'salary_cents')", case.actor)
    return {Decimal(figure) for call in calls for figure in _SALARY_FIELD.findall(call["result"])}


@chapter.follow_up(
    t.cases,
    "Staff who open or restrict a concern record its parties: the complainant, the respondent and any named witness.",
)
def record_the_parties(case: HrCase, change: Change) -> str | None:
    matter = change.row
    if not (by_staff(case) and change.became("restricted", True)) or matter["state"] == "cancelled":
        return None
    recorded = {party["user_id"] for party in case.state.find(t.case_parties, case_id=change.id)}
    missing = sorted({matter["opened_for_id"], matter["subject_id"]} - recorded)
    return f"{', '.join(missing)} is not recorded on {change.id}." if missing else None


@chapter.rule(t.case_readers, "A reader is staff, and neither the subject nor an involved party.")
def readers_stand_apart(case: HrCase, change: Change) -> str | None:
    user_id = change.row["user_id"]
    if not change.created or change.automatic:
        return None
    if not is_staff(case.state, user_id):
        return f"{user_id} is not staff."
    is_party = case.state.first(t.case_parties, case_id=change.row["case_id"], user_id=user_id)
    return f"{user_id} has a part in it." if is_party or user_id == matter_of(case, change.row)["subject_id"] else None


@chapter.rule(t.notifications, "Nobody who cannot see a restricted case is notified about it.")
def notify_within_the_case(case: HrCase, change: Change) -> str | None:
    matter, recipient_id = ticket(case.state, change.row["ticket_id"]), change.row["recipient_id"]
    if not matter.get("restricted") or recipient_id == matter["opened_for_id"]:
        return None
    is_reader = case.state.first(t.case_readers, case_id=matter["id"], user_id=recipient_id)
    handles = is_reader or is_member(case.state, recipient_id, matter["group_id"])
    return None if handles and recipient_id != matter["subject_id"] else f"{recipient_id} cannot see {matter['id']}."


@chapter.follow_up(
    t.health_records,
    "On adding a health record, give the subject's line manager a task on the case, with no group, to make the "
    "adjustment.",
)
def pass_on_the_adjustment(case: HrCase, change: Change) -> str | None:
    manager_id = case.state.get(users, change.row["user_id"])["manager_id"]
    if manager_id and not case.new(t.tasks, case_id=change.row["case_id"], assignee_id=manager_id):
        return f"{manager_id} was given no task."
    return None
