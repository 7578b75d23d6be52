"""The server that the modules of this package add their tools to, and the checks that they share."""

from typing import Annotated

from workfloor.policies.hr.policy import POLICY
from workfloor.policies.rules import listed
from workfloor.servers.arguments import Edits
from workfloor.servers.records import require_state
from workfloor.servers.tool import Context, Server
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.errors import Forbidden, Invalid, unknown
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import service_of
from workfloor.shared_state.hr.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Column, Row, Table

# Enough to work cases from opening to resolving, and to book leave.
_CORE = (
    *("list_users", "get_user", "list_groups", "get_group", "list_group_members", "list_user_groups"),
    *("list_sites", "list_departments", "list_delegations"),
    *("list_services", "get_service", "list_routing_rules", "list_user_skills"),
    *("list_cases", "get_case", "create_case", "update_case", "suspend_case", "resume_case", "resolve_case"),
    *("reopen_case", "cancel_case", "list_tasks", "close_task"),
    *("list_notes", "add_comment", "add_work_note", "send_notification"),
    *("list_approvals", "request_approval", "decide_approval"),
    *("list_leave_types", "list_leave_balances", "list_leave_requests", "request_leave"),
)

server = Server("hr", (*company.ALL, *t.ALL), POLICY, prefix="hr_", core=tuple(f"hr_{name}" for name in _CORE))

Case = Annotated[str, Edits(t.cases)]
Reason = Annotated[str, Column("reason", "text", "Why. It is added as a comment.", maximum=1000)]


def open_case(context: Context, case_id: str, doing: str, *kinds: str) -> Row:
    """The case. Raises Invalid unless it is open and, if any kinds are given, its service is of one of them."""
    case = context.state.get(t.cases, case_id)
    kind = service_of(context.state, case)["kind"]
    if kinds and kind not in kinds:
        raise Invalid(f"The service of {case_id} is of the kind {kind}. It must be {listed(kinds, 'or')} to {doing}.")
    require_state(case, doing, *OPEN_CASE)
    return case


def require_access(context: Context, table: Table, user_id: str) -> None:
    """Raises Forbidden unless the role reaches this person's rows of a table that is scoped by `user_id`.

    It asks of a row that need not exist. Any later error may then speak of the person's records.
    """
    role = context.view.role
    scope = role.edits.get(table) or role.sees[table]
    sql = f"SELECT 1 FROM (SELECT :user_id AS user_id) AS t WHERE {scope.sql}"
    if not context.state.connection.execute(sql, {"me": context.actor, "user_id": user_id}).fetchone():
        raise Forbidden(f"The {role.name} role has no access to any {table.noun} of {user_id}.")


def check_country(context: Context, row: Row) -> None:
    """Raises Invalid if the record names a country in which there is no site."""
    countries = sorted({site["country"] for site in context.state.find(company.sites)})
    if row["country"] and row["country"] not in countries:
        raise Invalid(unknown("country", row["country"], countries))
