"""Our own people, with their groups, places, roles and delegations."""

from typing import Annotated, Literal

from workfloor.policies.csm.roles import ADMINISTER, MANAGE_GROUPS, READ_ALL
from workfloor.servers.arguments import Edits
from workfloor.servers.company import directory
from workfloor.servers.csm.base import server
from workfloor.servers.records import Records
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.schema import Row

directory.offer_users(server, READ_ALL)
Records(
    server, users, "user", "users", READ_ALL, validate=directory.check_manager, active=("manager_id",)
).offer_update(
    ADMINISTER,
    "Edit the details of one of our own people. Their work is not reassigned.",
    *("title", "site_id", "manager_id", "work_phone", "away_until"),
)
directory.offer_groups(server, READ_ALL, ADMINISTER)
directory.offer_membership(server, MANAGE_GROUPS)
directory.offer_places(server, READ_ALL)
directory.offer_roles(server, READ_ALL, "List who has the agent, manager or admin role in customer service.")
directory.offer_delegations(server, READ_ALL)
list_group_members = server.reads(READ_ALL)(directory.list_group_members)
list_user_groups = server.reads(READ_ALL)(directory.list_user_groups)


@server.changes(ADMINISTER)
def set_role(
    context: Context,
    user_id: Annotated[str, Edits(users)],
    role: Annotated[
        Literal["customer", "agent", "manager", "admin"], "To take a role away, give customer, which has no account."
    ],
) -> Row:
    """Give one of our own people a role in customer service, in place of the one they have. Their groups and their
    work stay as they are."""
    return directory.give_role(context, server.name, user_id, role, least="customer")
