"""People, groups, places, roles and delegations."""

from typing import Annotated, Literal

from workfloor.policies.hr.roles import ADMINISTER, BROWSE, MANAGE_PEOPLE, READ_HR, SELF_SERVICE
from workfloor.servers.arguments import Edits
from workfloor.servers.company import directory
from workfloor.servers.hr.base import server
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.schema import Row

directory.offer_users(server, BROWSE, MANAGE_PEOPLE)
directory.offer_groups(server, BROWSE)
directory.offer_membership(server, MANAGE_PEOPLE)
directory.offer_places(server, BROWSE)
directory.offer_roles(
    server, READ_HR, "List who has the line_manager, agent, manager or admin role. Everyone else has the employee role."
)
directory.offer_delegations(server, BROWSE, SELF_SERVICE)

list_group_members = server.reads(READ_HR)(directory.list_group_members)
list_user_groups = server.reads(READ_HR)(directory.list_user_groups)


@server.changes(MANAGE_PEOPLE)
def deactivate_user(context: Context, user_id: Annotated[str, Edits(users)]) -> Row:
    """Mark a person as having left today. Their groups, skills, benefits, leave, reports and cases stay as they are."""
    return directory.deactivate(context, user_id)


@server.changes(ADMINISTER)
def set_role(
    context: Context,
    user_id: Annotated[str, Edits(users)],
    role: Literal["employee", "line_manager", "agent", "manager", "admin"],
) -> Row:
    """Give a person a role in the HR system, in place of the one they have. Their groups are not touched."""
    return directory.give_role(context, server.name, user_id, role, least="employee")
