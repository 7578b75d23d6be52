"""The server that the modules of this package add their tools to, and the checks that several of them make."""

from typing import Annotated

from workfloor.policies.csm.policy import POLICY
from workfloor.servers.arguments import Edits
from workfloor.servers.records import require_state
from workfloor.servers.tool import Context, Server
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row, table_of

Case = Annotated[str, Edits(t.cases)]

# Enough to log a case, find its cover and work it until it is resolved.
_CORE = (
    *("list_users", "list_groups", "list_user_groups"),
    *("list_accounts", "get_account_hierarchy", "list_team_members", "list_partnerships", "list_handling_notes"),
    *("list_contacts", "list_products", "list_assets"),
    *("list_contracts", "list_entitlements", "get_entitlement_usage", "list_covered_assets"),
    *("list_cases", "get_case", "create_case", "update_case"),
    *("request_information", "resume_case", "resolve_case", "reopen_case"),
    *("list_notes", "add_comment", "add_work_note", "send_notification", "add_watcher", "list_tasks"),
    *("list_sla_definitions", "list_slas", "start_sla", "cancel_sla", "pause_sla", "resume_sla"),
)

server = Server(
    "csm",
    (*company.ALL, *t.ALL),
    POLICY,
    prefix="csm_",
    core=tuple(f"csm_{name}" for name in _CORE),
    outsiders=t.contacts,
)


def is_customer(context: Context) -> bool:
    return context.view.role.name == "customer"


def open_case(context: Context, case_id: str, doing: str) -> Row:
    """Raises Invalid if the case is no longer open."""
    case = context.state.get(t.cases, case_id)
    require_state(case, doing, *OPEN_CASE)
    return case


def open_technical_case(context: Context, case_id: str, doing: str) -> Row:
    """Raises Invalid if the case is no longer open, or is not about an asset."""
    case = open_case(context, case_id, doing)
    require_state(case, doing, "technical", column="category")
    return case


def require_no_loop(context: Context, row: Row, column: str) -> None:
    """Raises Invalid if the column, followed from one record to the next, leads back to this one."""
    table, key = table_of(row["id"]), row[column]
    while key:
        if key == row["id"]:
            raise Invalid(f"That {column} leads back to {row['id']}, which would make a loop. Choose another.")
        key = context.state.get(table, key)[column]
