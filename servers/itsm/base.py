"""The server that the modules of this package add their tools to."""

from workfloor.policies.itsm.policy import POLICY
from workfloor.servers.company.work import check_assignment as check_assignment
from workfloor.servers.records import NEWEST_FIRST as NEWEST_FIRST
from workfloor.servers.tool import Server
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.itsm import tables

# Enough to work incidents from logging to closing.
_CORE = (
    "list_users",
    "get_user",
    "list_groups",
    "get_group",
    "list_group_members",
    "list_user_groups",
    "list_services",
    "get_service",
    "list_cis",
    "get_ci",
    "get_ci_impact",
    "get_on_call",
    "list_incidents",
    "get_incident",
    "create_incident",
    "update_incident",
    "hold_incident",
    "resume_incident",
    "resolve_incident",
    "reopen_incident",
    "close_incident",
    "cancel_incident",
    "list_sla_definitions",
    "list_slas",
    "start_sla",
    "cancel_sla",
    "pause_sla",
    "resume_sla",
    "list_notes",
    "add_comment",
    "add_work_note",
    "send_notification",
    "list_tasks",
    "close_task",
    "list_problems",
)

server = Server(
    "itsm", (*company.ALL, *tables.ALL), POLICY, prefix="itsm_", core=tuple(f"itsm_{name}" for name in _CORE)
)
