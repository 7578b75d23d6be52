"""Accounts, with their hierarchy, teams, partners, handling notes and locations."""

from typing import Annotated

from workfloor.policies.csm.roles import BROWSE, KEEP_ACCOUNTS, KEEP_ASSETS, READ_ALL
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.csm.base import require_no_loop, server
from workfloor.servers.paging import Page, render
from workfloor.servers.records import Offset, Records, Switch, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import lineage, subsidiaries
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row


def _check_partnership(context: Context, partnership: Row) -> None:
    partner = context.state.get(t.accounts, partnership["partner_id"])
    if partner["kind"] != "partner":
        raise Invalid(f"{partner['id']} is a customer account. partner_id must be an account of the kind partner.")
    if partner["id"] == partnership["account_id"]:
        raise Invalid("An account cannot be its own partner.")


def _check_expiry(context: Context, note: Row) -> None:
    if note["expires_on"] < context.state.today:
        raise Invalid(f"expires_on cannot be in the past. Today is {context.state.today}.")


(
    Records(
        server,
        t.accounts,
        "account",
        "accounts",
        BROWSE,
        filters=("kind", "parent_id", "site_id", "key_account", "credit_hold", "active"),
        validate=lambda context, account: require_no_loop(context, account, "parent_id"),
        active=("parent_id",),
    )
    .offer_list("Find customers and partners, including those no longer active. Unrelated ones may have like names.")
    .offer_get("Its contacts, locations, assets and contracts have list tools of their own.")
    .offer_create(
        KEEP_ACCOUNTS,
        "Add an account. It starts with no contact, location, team or contract.",
        *("name", "kind", "domain", "parent_id", "site_id", "key_account"),
    )
    .offer_update(
        KEEP_ACCOUNTS,
        "Edit an account, move it under another, or set or lift its credit hold. Its subsidiaries, contracts, cases, "
        "returns and visits are not touched, and nobody is told.",
        *("name", "domain", "parent_id", "site_id", "key_account", "credit_hold", "active"),
    )
)
Records(
    server, t.team_members, "team_member", "team_members", READ_ALL, ("account_id", "responsibility", "user_id")
).offer_list("List who on our side looks after which accounts. What an account inherits is listed under its parents.")
(
    Records(
        server,
        t.partnerships,
        "partnership",
        "partnerships",
        READ_ALL,
        filters=("account_id", "partner_id"),
        switches={"current": Switch(":today BETWEEN t.starts_on AND t.ends_on", "Whether it covers today.")},
        validate=_check_partnership,
        active=("account_id", "partner_id"),
    )
    .offer_list("List which partners may report faults for which customers, and for which days.")
    .offer_create(
        KEEP_ACCOUNTS,
        "Record that a partner may report faults for a customer.",
        *("account_id", "partner_id", "starts_on", "ends_on"),
    )
)
(
    Records(
        server,
        t.handling_notes,
        "handling_note",
        "handling_notes",
        READ_ALL,
        filters=("account_id",),
        switches={"current": Switch("t.expires_on >= :today", "Whether it has yet to expire.")},
        validate=_check_expiry,
        active=("account_id",),
    )
    .offer_list("Read the special handling notes of accounts, including those that have expired.")
    .offer_create(
        KEEP_ACCOUNTS,
        "Leave staff a note on how to handle an account. It cannot be edited or taken back.",
        *("account_id", "text", "expires_on"),
    )
)
(
    Records(server, t.locations, "location", "locations", BROWSE, filters=("account_id",), active=("account_id",))
    .offer_list("Find the places where customers keep their assets.")
    .offer_create(KEEP_ASSETS, "Add a location to an account.", "account_id", "name", "address")
)


@server.reads(READ_ALL)
def get_account_hierarchy(context: Context, account_id: Annotated[str, reads(t.accounts)], offset: Offset = 0) -> Row:
    """Get the accounts above one, its parent first, and those below it at any depth, nearest first."""
    above = lineage(context.state, account_id)[1:]
    related = context.view.among(t.accounts, [*above, *subsidiaries(context.state, account_id)])
    page, _ = render(Page(related[offset:], len(related), offset))
    return {
        "ancestors": [account for account in page["items"] if account["id"] in above],
        "subsidiaries": [account for account in page["items"] if account["id"] not in above],
        "next_offset": page["next_offset"],
    }


@server.changes(KEEP_ACCOUNTS)
def set_team_member(
    context: Context,
    account_id: Annotated[str, Edits(t.accounts)],
    responsibility: Annotated[str, t.team_members["responsibility"]],
    user_id: Annotated[str, t.team_members["user_id"]],
) -> Row:
    """Give one of our people a responsibility for an account, in place of whoever has it there. Nobody is told."""
    state = context.state
    require_active(context, users, user_id)
    if member := state.first(t.team_members, account_id=account_id, responsibility=responsibility):
        state.update(t.team_members, member["id"], user_id=user_id)
    else:
        require_active(context, t.accounts, account_id)
        member = state.insert(t.team_members, account_id=account_id, responsibility=responsibility, user_id=user_id)
    return context.view.get(t.team_members, member["id"])
