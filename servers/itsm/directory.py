"""People, groups, places, delegations and the on-call rota."""

from typing import Annotated, Literal

from workfloor.policies.itsm.roles import ADMINISTER, BROWSE, MANAGE_GROUPS, READ_IT, SELF_SERVICE
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.itsm.base import server
from workfloor.servers.paging import PAGE_ROWS
from workfloor.servers.records import Limit, Offset, Records, Switch, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import (
    delegations,
    departments,
    group_members,
    groups,
    holidays,
    role_assignments,
    sites,
    users,
)
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import on_call
from workfloor.shared_state.schema import Row, moment

_PERSON = ("id", "name", "title", "department_id", "site_id", "manager_id", "employment", "active", "vip", "away_until")
_PROFILE = ("name", "email", "title", "department_id", "site_id", "manager_id", "employment", "vip", "work_phone")


def _check_manager(context: Context, user: Row) -> None:
    above = user["manager_id"]
    while above:
        if above == user["id"]:
            raise Invalid("That manager reports to this person, which would make a loop.")
        above = context.state.get(users, above)["manager_id"]


def _check_member(context: Context, row: Row) -> None:
    require_active(context, users, row["user_id"])
    require_active(context, groups, row["group_id"])


def _check_delegation(context: Context, delegation: Row) -> None:
    require_active(context, users, delegation["delegate_id"])
    if delegation["delegate_id"] == delegation["user_id"]:
        raise Invalid("A person cannot be their own delegate.")
    for other in context.state.find(delegations, user_id=delegation["user_id"]):
        overlaps = other["starts_on"] <= delegation["ends_on"] and delegation["starts_on"] <= other["ends_on"]
        if overlaps and other["id"] != delegation["id"]:
            raise Invalid(f"{other['id']} already covers some of those days.")


(
    Records(
        server,
        users,
        "user",
        "users",
        BROWSE,
        filters=("department_id", "site_id", "manager_id", "employment", "active", "vip"),
        brief=_PERSON,
        validate=_check_manager,
        active=("manager_id",),
    )
    .offer_list("Find people, including those who have left. Several may share a name.")
    .offer_get()
    .offer_create(ADMINISTER, "Add a person to the directory, with the employee role.", *_PROFILE, "started_on")
    .offer_update(ADMINISTER, "Edit a person's details.", *_PROFILE, "home_phone", "away_until")
)
(
    Records(server, groups, "group", "groups", BROWSE, filters=("kind", "manager_id", "active"), active=("manager_id",))
    .offer_list("Find groups, with their managers.")
    .offer_get()
    .offer_create(ADMINISTER, "Add a group.", "name", "kind", "description", "manager_id", "restricted")
    .offer_update(ADMINISTER, "Edit a group.", "description", "manager_id", "restricted", "active")
)
(
    Records(server, group_members, "group_member", "group_members", READ_IT, validate=_check_member)
    .offer_create(MANAGE_GROUPS, "Add a person to a group.", "group_id", "user_id", verb="add")
    .offer_remove(MANAGE_GROUPS, "Take a person out of a group. Their work is not reassigned.")
)
Records(server, sites, "site", "sites", BROWSE).offer_list("List the sites, with time zones and business hours.")
Records(server, departments, "department", "departments", BROWSE).offer_list("List the departments, with their heads.")
Records(
    server, holidays, "holiday", "holidays", BROWSE, filters=("site_id", "falls_on"), order="t.falls_on, t.id"
).offer_list("List the days on which sites are closed.")
Records(server, role_assignments, "role", "roles", READ_IT, filters=("user_id", "role")).offer_list(
    "List who has the agent, manager or admin role. Everyone else has the employee role."
)
(
    Records(
        server,
        delegations,
        "delegation",
        "delegations",
        BROWSE,
        filters=("user_id", "delegate_id"),
        switches={"current": Switch(":today BETWEEN t.starts_on AND t.ends_on", "Whether it covers today.")},
        validate=_check_delegation,
    )
    .offer_list("List who has handed their approvals to whom, and for which days.")
    .offer_create(
        SELF_SERVICE,
        "Have a delegate asked for a person's approvals on some days. Approvals already asked for are not moved.",
        *("user_id", "delegate_id", "starts_on", "ends_on"),
    )
    .offer_delete(SELF_SERVICE, "Remove a delegation.")
)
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
        validate=_check_member,
    )
    .offer_list("List on-call shifts, earliest first.")
    .offer_create(MANAGE_GROUPS, "Add an on-call shift.", "group_id", "user_id", "starts_at", "ends_at")
    .offer_update(MANAGE_GROUPS, "Give a shift to someone else, or move it.", "user_id", "starts_at", "ends_at")
)


@server.reads(READ_IT)
def list_group_members(
    context: Context, group_id: Annotated[str, reads(groups)], limit: Limit = PAGE_ROWS, offset: Offset = 0
) -> Row:
    """List the people in a group, and whether each is away."""
    member = "t.id IN (SELECT user_id FROM group_members WHERE group_id = :group_id)"
    return context.view.page(users, [member], {"group_id": group_id}, columns=_PERSON, limit=limit, offset=offset)


@server.reads(READ_IT)
def list_user_groups(
    context: Context, user_id: Annotated[str, reads(users)], limit: Limit = PAGE_ROWS, offset: Offset = 0
) -> Row:
    """List the groups that a person is in."""
    joined = "t.id IN (SELECT group_id FROM group_members WHERE user_id = :user_id)"
    return context.view.page(groups, [joined], {"user_id": user_id}, limit=limit, offset=offset)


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
    require_active(context, users, user_id)
    if user_id == context.actor:
        raise Invalid("You cannot deactivate yourself.")
    context.state.update(users, user_id, active=False, left_on=context.state.today)
    return context.view.get(users, user_id)


@server.changes(ADMINISTER)
def set_role(
    context: Context, user_id: Annotated[str, Edits(users)], role: Literal["employee", "agent", "manager", "admin"]
) -> Row:
    """Give a person a role on the service desk, in place of the one they have."""
    held = context.state.first(role_assignments, user_id=user_id, server=server.name)
    if role == "employee":
        if held:
            context.state.delete(role_assignments, held["id"])
    else:
        require_active(context, users, user_id)
        if held:
            context.state.update(role_assignments, held["id"], role=role)
        else:
            context.state.insert(role_assignments, user_id=user_id, server=server.name, role=role)
    return {"user_id": user_id, "role": role}
