"""People, groups, places, delegations and the on-call rota."""

from typing import Annotated, Literal

from workfloor.policies.itsm.roles import ADMINISTER, BROWSE, MANAGE_GROUPS, READ_IT, SELF_SERVICE
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.company import directory
from workfloor.servers.itsm.base import server
from workfloor.servers.records import Records, Switch
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import (
    groups,
    users,
)
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import on_call
from workfloor.shared_state.schema import Row, moment

directory.offer_users(server, BROWSE, ADMINISTER)
directory.offer_groups(server, BROWSE, ADMINISTER)
directory.offer_membership(server, MANAGE_GROUPS)
directory.offer_places(server, BROWSE)
directory.offer_roles(
    server, READ_IT, "List who has the agent, manager or admin role. Everyone else has the employee role."
)
directory.offer_delegations(server, BROWSE, SELF_SERVICE)
(
    Records(
        server,
        t.on_call_shifts,
        "on_call_shift",
        "on_call_shifts",
        READ_IT,
        filters=("group_id", "user_id", "starts_at"),
        switches={"ended": Switch("t.ends_at <= :now", "Whether it is over.")},
        order="t.starts_at, t.id",
        key="shift_id",
        validate=directory.check_member,
    )
    .offer_list("List on-call shifts, earliest first.")
    .offer_create(MANAGE_GROUPS, "Add an on-call shift.", "group_id", "user_id", "starts_at", "ends_at")
    .offer_update(MANAGE_GROUPS, "Give a shift to someone else, or move it.", "user_id", "starts_at", "ends_at")
)


list_group_members = server.reads(READ_IT)(directory.list_group_members)
list_user_groups = server.reads(READ_IT)(directory.list_user_groups)


@server.reads(READ_IT)
def get_on_call(
    context: Context,
    group_id: Annotated[str, reads(groups)],
    at: Annotated[str | None, moment("at", "Now, if left out.")] = None,
) -> Row:
    """Get the shift of the person who is on call for a group."""
    shift = on_call(context.state, group_id, at or context.state.now)
    if shift is None:
        raise Invalid(f"Nobody is on call for {group_id} at that time.")
    return context.view.get(t.on_call_shifts, shift["id"])


@server.changes(ADMINISTER)
def deactivate_user(context: Context, user_id: Annotated[str, Edits(users)]) -> Row:
    """Mark a person as having left today. Their groups, seats, devices and work stay as they are."""
    return directory.deactivate(context, user_id)


@server.changes(ADMINISTER)
def set_role(
    context: Context, user_id: Annotated[str, Edits(users)], role: Literal["employee", "agent", "manager", "admin"]
) -> Row:
    """Give a person a role on the service desk, in place of the one they have."""
    return directory.give_role(context, server.name, user_id, role, least="employee")
