"""Restricted cases: who may read them, and who is involved in them."""

from typing import Annotated

from workfloor.policies.hr.roles import READ_HR, WORK_CASES
from workfloor.servers.hr.base import Case, open_case, server
from workfloor.servers.hr.consequences import add_reader
from workfloor.servers.records import Records, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row, Table

(
    Records(server, t.case_readers, "case_reader", "case_readers", READ_HR, ("case_id", "user_id"))
    .offer_list("List who has been let into restricted cases, besides the members of each one's group.")
    .offer_remove(WORK_CASES, "Take a reader off a restricted case. A member of its group still sees it.")
)
Records(server, t.case_parties, "case_party", "case_parties", READ_HR, ("case_id", "user_id")).offer_list(
    "List the complainants, respondents and witnesses of restricted cases."
)


@server.changes(WORK_CASES)
def restrict_case(context: Context, case_id: Case) -> Row:
    """Restrict, for good, an open case of a question service. It is then seen only by the person it was opened for and
    by staff, other than its subject, who are in its group or are its readers. You become a reader. Its service, group
    and assignee are not touched."""
    if context.state.get(t.cases, case_id)["restricted"]:
        raise Invalid(f"{case_id} is restricted already.")
    if open_case(context, case_id, "be restricted", "question")["subject_id"] == context.actor:
        raise Invalid("You cannot restrict a case that is about you. A colleague must do it.")
    context.state.update(t.cases, case_id, restricted=True)
    add_reader(context, case_id)
    return context.view.get(t.cases, case_id)


@server.adds(WORK_CASES)
def add_case_reader(context: Context, case_id: Case, user_id: Annotated[str, t.case_readers["user_id"]]) -> Row:
    """Let someone in HR who is outside its group read and work an open restricted case. They are not told."""
    require_active(context, users, user_id)
    return _add(context, t.case_readers, case_id, user_id=user_id)


@server.adds(WORK_CASES)
def add_case_party(
    context: Context,
    case_id: Case,
    user_id: Annotated[str, t.case_parties["user_id"]],
    part: Annotated[str, t.case_parties["part"]],
) -> Row:
    """Record, for good, a person's part in an open restricted case. They are not told, and their access to the case
    does not change."""
    return _add(context, t.case_parties, case_id, user_id=user_id, part=part)


def _add(context: Context, table: Table, case_id: str, **values: str) -> Row:
    if not open_case(context, case_id, f"get another {table.noun}")["restricted"]:
        raise Invalid(f"{case_id} is not restricted. Only a restricted case has readers and involved parties.")
    return context.view.get(table, context.state.insert(table, case_id=case_id, **values)["id"])
