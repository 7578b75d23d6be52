"""Services, configuration items, devices, vendors and licences."""

from typing import Annotated

from workfloor.policies.itsm.roles import ADMINISTER, BROWSE, FULFIL, KEEP_CIS, PLAN, READ_IT
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.itsm.base import server
from workfloor.servers.paging import PAGE_ROWS, Page
from workfloor.servers.records import Limit, Offset, Records, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import all_dependants, seats_used
from workfloor.shared_state.itsm.vocabulary import DEVICE_KINDS, LIVE_CI
from workfloor.shared_state.schema import Row

Ci = Annotated[str, Edits(t.cis)]

_CI_BRIEF = ("id", "name", "kind", "status", "environment", "model", "service_id", "support_group_id", "site_id")
_CI_DETAILS = (
    *("name", "environment", "model", "serial", "description", "service_id", "support_group_id", "site_id"),
    *("contract_id", "warranty_ends_on", "cost_cents"),
)


def _check_status(context: Context, before: Row, after: Row) -> None:
    if before["status"] == after["status"]:
        return
    require_state(before, "have its status changed", *LIVE_CI, "in_stock", column="status")
    if after["status"] == "retired":
        raise Invalid("Use itsm_retire_ci to retire an item.")
    if after["status"] == "in_stock" and after["holder_id"]:
        raise Invalid(f"{after['holder_id']} holds it. Use itsm_return_device to take it back into stock.")


def _check_dependency(context: Context, link: Row) -> None:
    if context.state.get(t.cis, link["depends_on_id"])["status"] == "retired":
        raise Invalid(f"{link['depends_on_id']} is retired, so nothing can be made to depend on it.")
    if link["ci_id"] == link["depends_on_id"] or link["depends_on_id"] in all_dependants(context.state, link["ci_id"]):
        raise Invalid("That would make an item depend on itself.")


def _check_seats(context: Context, licence: Row) -> None:
    if (used := seats_used(context.state, licence["id"])) > licence["seats"]:
        raise Invalid(f"{used} seats are allocated. Release some first.")


_SERVICE = ("name", "description", "tier", "owner_id", "support_group_id")
(
    Records(
        server,
        t.services,
        "service",
        "services",
        BROWSE,
        filters=("tier", "owner_id", "support_group_id", "active"),
        active=("owner_id", "support_group_id"),
    )
    .offer_list("Find IT services, with their tiers, owners and support groups.")
    .offer_get()
    .offer_create(ADMINISTER, "Add a service.", *_SERVICE)
    .offer_update(ADMINISTER, "Edit a service.", *_SERVICE, "active")
)
(
    Records(
        server,
        t.cis,
        "ci",
        "cis",
        BROWSE,
        filters=(
            "kind",
            "status",
            "environment",
            "service_id",
            "support_group_id",
            "site_id",
            "holder_id",
            "contract_id",
        ),
        brief=(*_CI_BRIEF, "holder_id"),
        active=("service_id", "support_group_id"),
    )
    .offer_list("Find configuration items (CIs): applications, hosts, network gear, printers and people's devices.")
    .offer_get()
    .offer_create(KEEP_CIS, "Add a configuration item.", "kind", "status", *_CI_DETAILS)
    .offer_update(KEEP_CIS, "Edit a configuration item.", "status", *_CI_DETAILS, then=_check_status)
)
(
    Records(
        server,
        t.ci_dependencies,
        "dependency",
        "dependencies",
        READ_IT,
        filters=("ci_id", "depends_on_id"),
        validate=_check_dependency,
    )
    .offer_list("List direct dependencies: what an item needs (ci_id), or what needs it (depends_on_id).")
    .offer_create(KEEP_CIS, "Record that one item depends on another.", "ci_id", "depends_on_id", verb="add")
    .offer_remove(KEEP_CIS, "Record that one item no longer depends on another.")
)
(
    Records(server, t.vendors, "vendor", "vendors", READ_IT, filters=("active",))
    .offer_list("Find vendors.")
    .offer_create(PLAN, "Add a vendor.", "name", "support_email")
    .offer_update(PLAN, "Edit a vendor.", "name", "support_email", "active")
)
_CONTRACT = ("name", "owner_id", "starts_on", "ends_on", "annual_cost_cents")
(
    Records(server, t.contracts, "contract", "contracts", READ_IT, filters=("vendor_id", "owner_id", "ends_on"))
    .offer_list("Find vendors' support contracts, including expired ones.")
    .offer_get()
    .offer_create(PLAN, "Add a support contract.", "vendor_id", *_CONTRACT)
    .offer_update(PLAN, "Edit or extend a support contract.", *_CONTRACT)
)
_LICENCE = ("name", "owner_id", "seats", "expires_on", "seat_cost_cents")
(
    Records(server, t.licences, "licence", "licences", READ_IT, filters=("vendor_id",), validate=_check_seats)
    .offer_list("Find software licences.")
    .offer_create(PLAN, "Add a software licence.", "vendor_id", *_LICENCE)
    .offer_update(PLAN, "Edit a licence, after a renewal or a purchase of seats.", *_LICENCE)
)
(
    Records(server, t.licence_seats, "seat", "seats", READ_IT, filters=("licence_id", "user_id", "last_used_on"))
    .offer_list("List who holds licence seats and when each was last used. A seat never used has no such date.")
    .offer_remove(FULFIL, "Take a licence seat away from a person.", verb="release")
)


@server.reads(READ_IT)
def get_licence(context: Context, licence_id: Annotated[str, reads(t.licences)]) -> Row:
    """Get one licence in full, with how many of its seats are free."""
    licence = context.view.get(t.licences, licence_id)
    return licence | {"seats_free": licence["seats"] - seats_used(context.state, licence_id)}


@server.adds(FULFIL)
def allocate_seat(
    context: Context, licence_id: Annotated[str, Edits(t.licences)], user_id: Annotated[str, reads(users)]
) -> Row:
    """Give a person a free seat of a licence. For a seat that was ordered, fulfil the requested item instead."""
    return context.view.get(t.licence_seats, give_seat(context, licence_id, user_id)["id"])


@server.reads(READ_IT)
def get_ci_impact(
    context: Context, ci_id: Annotated[str, reads(t.cis)], limit: Limit = PAGE_ROWS, offset: Offset = 0
) -> Row:
    """List every item that depends on this one, in any status, nearest first. `steps` is 1 for a direct dependant."""
    steps = all_dependants(context.state, ci_id)
    dependants = [ci | {"steps": steps[ci["id"]]} for ci in context.view.among(t.cis, list(steps), _CI_BRIEF)]
    return Page(dependants[offset : offset + limit], len(dependants), offset)


@server.changes(KEEP_CIS)
def retire_ci(context: Context, ci_id: Ci) -> Row:
    """Take a configuration item out of service for good. A retired device is no longer held by anyone."""
    require_state(context.state.get(t.cis, ci_id), "be retired", *LIVE_CI, "in_stock", column="status")
    context.state.update(t.cis, ci_id, status="retired", holder_id=None)
    return context.view.get(t.cis, ci_id)


@server.changes(FULFIL)
def issue_device(context: Context, ci_id: Ci, user_id: Annotated[str, reads(users)]) -> Row:
    """Hand a laptop, phone or monitor from stock to a person. For one that was ordered, fulfil the requested item
    instead."""
    hand_over(context, ci_id, user_id)
    return context.view.get(t.cis, ci_id)


@server.changes(FULFIL)
def return_device(context: Context, ci_id: Ci) -> Row:
    """Take a device back from its holder into stock, at the site where it is."""
    if not context.state.get(t.cis, ci_id)["holder_id"]:
        raise Invalid(f"Nobody holds {ci_id}.")
    context.state.update(t.cis, ci_id, status="in_stock", holder_id=None)
    return context.view.get(t.cis, ci_id)


def hand_over(context: Context, ci_id: str, user_id: str) -> None:
    device = context.state.get(t.cis, ci_id)
    require_state(device, "be issued", *DEVICE_KINDS, column="kind")
    require_state(device, "be issued", "in_stock", column="status")
    require_active(context, users, user_id)
    context.state.update(t.cis, ci_id, status="in_use", holder_id=user_id)


def give_seat(context: Context, licence_id: str, user_id: str) -> Row:
    licence = context.state.get(t.licences, licence_id)
    require_active(context, users, user_id)
    if context.state.first(t.licence_seats, licence_id=licence_id, user_id=user_id):
        raise Invalid(f"{user_id} already has a seat of {licence_id}.")
    if licence["expires_on"] < context.state.today:
        raise Invalid(f"{licence_id} expired on {licence['expires_on']}.")
    if seats_used(context.state, licence_id) >= licence["seats"]:
        raise Invalid(f"All {licence['seats']} seats of {licence_id} are allocated.")
    return context.state.insert(t.licence_seats, licence_id=licence_id, user_id=user_id)
