"""Contracts, their entitlements, and the assets that they list."""

from typing import Annotated

from workfloor.policies.csm.roles import BROWSE, KEEP_ACCOUNTS, KEEP_ASSETS, READ_ALL
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.csm.base import require_no_loop, server
from workfloor.servers.records import Records, advance, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import cases_used
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row

Contract = Annotated[str, Edits(t.contracts)]

_UNENDED = ("draft", "active", "suspended")
_TERMS = ("starts_on", "ends_on", "monthly_fee_cents", "covers_subsidiaries", "listed_assets_only", "renews_id")


def _check_contract(context: Context, contract: Row) -> None:
    require_state(contract, "be edited", *_UNENDED)
    require_no_loop(context, contract, "renews_id")
    old_id = contract["renews_id"]
    if old_id and context.state.get(t.contracts, old_id)["account_id"] != contract["account_id"]:
        raise Invalid(f"{old_id} is another account's contract. A contract can renew only one of its own account.")


def _check_new_entitlement(context: Context, entitlement: Row) -> None:
    require_state(context.state.get(t.contracts, entitlement["contract_id"]), "get an entitlement", *_UNENDED)


def _check_listing(context: Context, listing: Row) -> None:
    contract = context.state.get(t.contracts, listing["contract_id"])
    require_state(contract, "list an asset", *_UNENDED)
    if not contract["listed_assets_only"]:
        raise Invalid(f"{contract['id']} is not limited to listed assets, so it keeps no list and needs none.")
    if context.state.get(t.assets, listing["asset_id"])["status"] == "in_stock":
        raise Invalid(f"{listing['asset_id']} is in our stock. Install it first.")


(
    Records(
        server,
        t.contracts,
        "contract",
        "contracts",
        BROWSE,
        filters=("account_id", "state", "ends_on", "renews_id"),
        validate=_check_contract,
        active=("account_id",),
    )
    .offer_list("Find service contracts. One that covers subsidiaries is listed only under the account that holds it.")
    .offer_get("Its entitlements have a list tool of their own.")
    .offer_create(
        KEEP_ACCOUNTS,
        "Draft a contract. It has no entitlement and lists no asset, even if it renews one that does.",
        *("name", "account_id", *_TERMS),
    )
    .offer_update(KEEP_ACCOUNTS, "Edit a contract that has not been ended.", "name", *_TERMS)
)
(
    Records(
        server, t.entitlements, "entitlement", "entitlements", BROWSE, ("contract_id", "tier", "product_id", "active")
    )
    .offer_list("List the service that contracts promise. An entitlement's `active` says nothing of its contract.")
    .offer_get()
    .offer_create(
        KEEP_ACCOUNTS,
        "Add an entitlement to a contract that has not been ended.",
        *("contract_id", "name", "tier", "hours", "product_id", "monthly_cap"),
        then=_check_new_entitlement,
    )
    .offer_update(
        KEEP_ACCOUNTS,
        "Edit an entitlement, or switch it on or off. Its cases and their SLAs are not touched.",
        *("name", "tier", "hours", "monthly_cap", "active"),
    )
)
(
    Records(
        server,
        t.covered_assets,
        "covered_asset",
        "covered_assets",
        READ_ALL,
        filters=("contract_id", "asset_id"),
        validate=_check_listing,
    )
    .offer_list("List which assets are listed on which contracts. Only a contract limited to listed assets needs them.")
    .offer_create(
        KEEP_ASSETS,
        "List an asset on a contract that is limited to listed assets and has not been ended.",
        *("contract_id", "asset_id"),
        verb="add",
    )
    .offer_remove(KEEP_ASSETS, "Take an asset off a contract's list. Its cases keep their entitlements.")
)


@server.reads(READ_ALL)
def get_entitlement_usage(context: Context, entitlement_id: Annotated[str, reads(t.entitlements)]) -> Row:
    """Count the cases on an entitlement that were logged this calendar month and are not cancelled. A monthly_cap of 0
    means no cap."""
    today = context.state.today
    return {
        "entitlement_id": entitlement_id,
        "month": today[:7],
        "used": cases_used(context.state, entitlement_id, today),
        "monthly_cap": context.view.get(t.entitlements, entitlement_id)["monthly_cap"],
    }


@server.changes(KEEP_ACCOUNTS)
def activate_contract(context: Context, contract_id: Contract) -> Row:
    """Put a draft or suspended contract in force for the days that it covers. One that it renews is not touched."""
    return advance(context, t.contracts, contract_id, "be activated", ("draft", "suspended"), state="active")


@server.changes(KEEP_ACCOUNTS)
def suspend_contract(context: Context, contract_id: Contract) -> Row:
    """Stop an active contract's cover until it is activated again. Cases keep their entitlements and SLAs."""
    return advance(context, t.contracts, contract_id, "be suspended", ("active",), state="suspended")


@server.changes(KEEP_ACCOUNTS)
def end_contract(context: Context, contract_id: Contract) -> Row:
    """End a contract now and for good. Its dates and listings stay, and cases keep their entitlements and SLAs."""
    return advance(context, t.contracts, contract_id, "be ended", _UNENDED, state="ended")
