"""The catalogue, and requests for what it offers."""

from typing import Annotated

from workfloor.policies.itsm.roles import ADMINISTER, BROWSE, FULFIL, PLAN, READ_IT, SELF_SERVICE
from workfloor.servers.arguments import MOST_ITEMS, Edits, reads
from workfloor.servers.itsm.approvals import wind_up
from workfloor.servers.itsm.base import NEWEST_FIRST, server
from workfloor.servers.itsm.estate import give_seat, hand_over
from workfloor.servers.itsm.tickets import Reason, note_automatically
from workfloor.servers.records import Records, advance, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.queries import is_member
from workfloor.shared_state.company.tables import group_members, groups, sites, users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

Request = Annotated[str, Edits(t.requests)]

_SOURCE = {"device": "model", "software": "licence_id", "access": "access_group_id"}
_LINE = ("id", "item_id", "price_cents", "state", "group_id", "ci_id")


def _check_source(context: Context, item: Row) -> None:
    for kind, column in _SOURCE.items():
        if (item["kind"] == kind) != (item[column] is not None):
            raise Invalid(f"An item of kind {kind} needs {column}, and no other kind takes it.")


def _open_stock(context: Context, item: Row) -> None:
    if item["kind"] == "accessory":
        with context.state.automatically():
            for site in context.state.find(sites):
                context.state.insert(t.stock, item_id=item["id"], site_id=site["id"], quantity=0)


_ITEM = ("name", "description", "price_cents", "fulfilment_group_id")
(
    Records(
        server,
        t.catalog_items,
        "catalog_item",
        "catalog_items",
        BROWSE,
        filters=("kind", "active"),
        key="item_id",
        validate=_check_source,
        active=("fulfilment_group_id", "access_group_id"),
    )
    .offer_list("Find what can be ordered, and what no longer can. Prices are in cents.")
    .offer_get()
    .offer_create(
        ADMINISTER,
        "Add an item to the catalogue. An accessory starts with a stock level of 0 at each site.",
        *(*_ITEM, "kind", *_SOURCE.values()),
        then=_open_stock,
    )
    .offer_update(
        ADMINISTER, "Edit or withdraw a catalogue item. Requests already made keep their prices.", *_ITEM, "active"
    )
)
(
    Records(server, t.stock, "stock", "stock", READ_IT, filters=("item_id", "site_id"))
    .offer_list("List how many of each accessory each site has. Devices in stock are found with itsm_list_cis.")
    .offer_update(PLAN, "Correct a stock level after a count or a delivery.", "quantity")
)
Records(
    server,
    t.requests,
    "request",
    "requests",
    BROWSE,
    filters=("requested_for_id", "created_by_id", "state", "created_at"),
    order=NEWEST_FIRST,
).offer_list("Find catalogue requests, newest first.")
Records(
    server,
    t.request_items,
    "request_item",
    "request_items",
    BROWSE,
    filters=("request_id", "item_id", "state", "group_id"),
    order=NEWEST_FIRST,
).offer_list("Find requested items, such as those that a group has yet to fulfil, newest first.")


@server.reads(BROWSE)
def get_request(context: Context, request_id: Annotated[str, reads(t.requests)]) -> Row:
    """Get one request with its requested items. Its approvals have a list tool of their own."""
    lines = [line["id"] for line in context.state.find(t.request_items, request_id=request_id)]
    return context.view.get(t.requests, request_id) | {"items": context.view.among(t.request_items, lines, _LINE)}


@server.adds(SELF_SERVICE)
def create_request(
    context: Context,
    requested_for_id: Annotated[str, t.requests["requested_for_id"]],
    item_ids: Annotated[list[str], reads(t.catalog_items, "One entry for each unit.")],
    justification: Annotated[str, t.requests["justification"]],
) -> Row:
    """Order catalogue items for one person. Nobody is asked to approve the request yet."""
    require_active(context, users, requested_for_id)
    request = context.state.insert(
        t.requests,
        requested_for_id=requested_for_id,
        justification=justification,
        total_cents=0,
        created_by_id=context.actor,
    )
    for item_id in item_ids:
        _add_line(context, request["id"], item_id)
    return get_request(context, request["id"])


@server.adds(SELF_SERVICE)
def add_request_item(context: Context, request_id: Request, item_id: Annotated[str, reads(t.catalog_items)]) -> Row:
    """Add one unit of a catalogue item to an open request that nobody has approved yet."""
    require_state(context.state.get(t.requests, request_id), "be added to", "open")
    if any(each["state"] == "approved" for each in context.state.find(t.approvals, ticket_id=request_id)):
        raise Invalid(f"{request_id} has been approved as it stands. Make a new request.")
    if len(context.state.find(t.request_items, request_id=request_id)) >= MOST_ITEMS:
        raise Invalid(f"A request takes {MOST_ITEMS} items at most. Make a new request.")
    _add_line(context, request_id, item_id)
    return get_request(context, request_id)


@server.changes(SELF_SERVICE)
def cancel_request_item(context: Context, request_item_id: Annotated[str, Edits(t.request_items)]) -> Row:
    """Drop one open item from a request. With its last open item, the request ends by itself."""
    state = context.state
    line = advance(
        context, t.request_items, request_item_id, "be cancelled", ("open",), state="cancelled", closed_at=state.now
    )
    _settle(state, line["request_id"])
    return get_request(context, line["request_id"])


@server.changes(SELF_SERVICE)
def cancel_request(context: Context, request_id: Request, reason: Reason) -> Row:
    """Cancel an open request for good. Its open items, open tasks and pending approvals go with it."""
    advance(context, t.requests, request_id, "be cancelled", ("open",), state="cancelled", closed_at=context.state.now)
    wind_up(context.state, request_id)
    note_automatically(context, request_id, f"Cancelled: {reason}")
    return get_request(context, request_id)


@server.changes(FULFIL)
def fulfil_request_item(
    context: Context,
    request_item_id: Annotated[str, Edits(t.request_items)],
    ci_id: Annotated[
        str | None, reads(t.cis, "For a device only: the one in stock, of that model, to hand over.")
    ] = None,
) -> Row:
    """Deliver one requested item, for good. This itself issues the device, takes the accessory from the stock of the
    person's site, allocates the licence seat or grants the access. With its last open item, the request ends by
    itself."""
    state = context.state
    done = {"state": "fulfilled", "ci_id": ci_id, "closed_at": state.now}
    line = advance(context, t.request_items, request_item_id, "be fulfilled", ("open",), **done)
    item = state.get(t.catalog_items, line["item_id"])
    person = state.get(users, state.get(t.requests, line["request_id"])["requested_for_id"])
    require_active(context, users, person["id"])
    if (item["kind"] == "device") != (ci_id is not None):
        raise Invalid(f"Give ci_id for a device, and for nothing else. This item's kind is {item['kind']}.")
    with state.automatically():
        _deliver(context, item, person, ci_id)
    _settle(state, line["request_id"])
    return get_request(context, line["request_id"])


def _add_line(context: Context, request_id: str, item_id: str) -> None:
    require_active(context, t.catalog_items, item_id)
    item = context.state.get(t.catalog_items, item_id)
    context.state.insert(
        t.request_items,
        request_id=request_id,
        item_id=item_id,
        price_cents=item["price_cents"],
        group_id=item["fulfilment_group_id"],
    )
    _settle(context.state, request_id)


def _deliver(context: Context, item: Row, person: Row, ci_id: str | None) -> None:
    state = context.state
    if ci_id:
        if state.get(t.cis, ci_id)["model"] != item["model"]:
            raise Invalid(f"{ci_id} is not a {item['model']}.")
        hand_over(context, ci_id, person["id"])
    elif item["licence_id"]:
        give_seat(context, item["licence_id"], person["id"])
    elif item["access_group_id"]:
        require_active(context, groups, item["access_group_id"])
        if not is_member(state, person["id"], item["access_group_id"]):
            state.insert(group_members, group_id=item["access_group_id"], user_id=person["id"])
    else:
        level = state.first(t.stock, item_id=item["id"], site_id=person["site_id"])
        if level is None or level["quantity"] == 0:
            raise Invalid(f"{item['name']} is out of stock at {person['site_id']}.")
        state.update(t.stock, level["id"], quantity=level["quantity"] - 1)


def _settle(state: State, request_id: str) -> None:
    """Bring a request's total and state into line with its items."""
    lines = state.find(t.request_items, request_id=request_id)
    kept = [line for line in lines if line["state"] != "cancelled"]
    values: Row = {"total_cents": sum(line["price_cents"] for line in kept)}
    if all(line["state"] == "fulfilled" for line in kept):
        values |= {"state": "fulfilled" if kept else "cancelled", "closed_at": state.now}
        wind_up(state, request_id)
    with state.automatically():
        state.update(t.requests, request_id, **values)
