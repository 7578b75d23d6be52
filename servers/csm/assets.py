"""Products, and the units of them that are in our stock or installed at customers."""

from typing import Annotated

from workfloor.policies.csm.roles import ADMINISTER, BROWSE, KEEP_ASSETS
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.csm.base import require_no_loop, server
from workfloor.servers.records import Records, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import INSTALLED
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row

Asset = Annotated[str, Edits(t.assets)]
Location = Annotated[str, reads(t.locations, "Where it goes. This decides its account.")]
Keeper = Annotated[str | None, t.assets["contact_id"]]


def _after_edit(context: Context, before: Row, after: Row) -> None:
    require_state(before, "be edited", *INSTALLED, column="status")
    if after["location_id"] is None:
        raise Invalid("An installed asset must have a location. Give location_id instead of clearing it.")
    if context.state.get(t.locations, after["location_id"])["account_id"] != after["account_id"]:
        raise Invalid(f"{after['location_id']} is not a location of {after['account_id']}. Transfer the asset instead.")
    if after["contact_id"] != before["contact_id"]:
        _check_keeper(context, after["contact_id"], after["account_id"])


def _check_keeper(context: Context, contact_id: str | None, account_id: str) -> None:
    require_active(context, t.contacts, contact_id)
    if contact_id and context.state.get(t.contacts, contact_id)["account_id"] != account_id:
        raise Invalid(f"{contact_id} is not a contact of {account_id}. Choose one who is.")


def _placed(context: Context, location_id: str, contact_id: str | None) -> Row:
    """The values of an asset that goes to this location."""
    account_id = context.state.get(t.locations, location_id)["account_id"]
    require_active(context, t.accounts, account_id)
    _check_keeper(context, contact_id, account_id)
    return {"account_id": account_id, "location_id": location_id, "contact_id": contact_id}


(
    Records(
        server,
        t.products,
        "product",
        "products",
        BROWSE,
        filters=("support_group_id", "active"),
        validate=lambda context, product: require_no_loop(context, product, "successor_id"),
        active=("support_group_id", "successor_id"),
    )
    .offer_list("Find our products, including those that are discontinued.")
    .offer_get()
    .offer_update(
        ADMINISTER,
        "Edit or discontinue a product. Its assets, entitlements and cases are not touched.",
        *("description", "support_group_id", "successor_id", "active"),
    )
)
(
    Records(
        server,
        t.assets,
        "asset",
        "assets",
        BROWSE,
        filters=("product_id", "status", "account_id", "location_id", "contact_id"),
    )
    .offer_list("Find units of our products, with their locations and warranties. Retired ones are included.")
    .offer_get()
    .offer_update(
        KEEP_ASSETS,
        "Move an installed asset within its own account, or give it to another of that account's contacts.",
        *("location_id", "contact_id"),
        then=_after_edit,
    )
)


@server.changes(KEEP_ASSETS)
def install_asset(context: Context, asset_id: Asset, location_id: Location, contact_id: Keeper = None) -> Row:
    """Put an asset from our stock into use at a customer. Its warranty starts today. It is listed on no contract."""
    state = context.state
    asset = state.get(t.assets, asset_id)
    require_state(asset, "be installed", "in_stock", column="status")
    warranty_days = state.get(t.products, asset["product_id"])["warranty_days"]
    state.update(
        t.assets,
        asset_id,
        status="in_use",
        installed_on=state.today,
        warranty_ends_on=clock.shift_day(state.today, warranty_days),
        **_placed(context, location_id, contact_id),
    )
    return context.view.get(t.assets, asset_id)


@server.changes(KEEP_ASSETS)
def transfer_asset(context: Context, asset_id: Asset, location_id: Location, contact_id: Keeper = None) -> Row:
    """Give an asset that is in use to another account. It has no contact there unless one is given. Its warranty, its
    cases and its listings on contracts are not touched."""
    asset = context.state.get(t.assets, asset_id)
    require_state(asset, "be transferred", "in_use", column="status")
    placed = _placed(context, location_id, contact_id)
    if placed["account_id"] == asset["account_id"]:
        raise Invalid(f"{location_id} is a location of the asset's own account. Update the asset instead.")
    context.state.update(t.assets, asset_id, **placed)
    return context.view.get(t.assets, asset_id)


@server.changes(KEEP_ASSETS)
def retire_asset(context: Context, asset_id: Asset) -> Row:
    """Take an asset out of service for good. Its cases and its listings on contracts are not touched."""
    require_state(context.state.get(t.assets, asset_id), "be retired", "in_stock", *INSTALLED, column="status")
    context.state.update(t.assets, asset_id, status="retired")
    return context.view.get(t.assets, asset_id)
