"""Questions about accounts, cover and cases that tools, rules and worlds all ask."""

from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import group_named
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import (
    BILLING_DESK,
    GOODWILL_DAYS,
    LIVE_CREDIT,
    OPEN_CASE,
    OPEN_RETURN,
    RELATIONS,
)
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State


def lineage(state: State, account_id: str) -> list[str]:
    """The account's id, then its parent's, and so on to the top."""
    line = [account_id]
    while (parent_id := state.get(t.accounts, line[-1])["parent_id"]) and parent_id not in line:
        line.append(parent_id)
    return line


def subsidiaries(state: State, account_id: str) -> list[str]:
    """The ids of the accounts below this one, nearest first."""
    found = [account_id]
    for parent_id in found:
        found += [each["id"] for each in state.find(t.accounts, parent_id=parent_id) if each["id"] not in found]
    return found[1:]


def responsible(state: State, account_id: str, responsibility: str) -> str | None:
    """Who has a responsibility for the account: its own team's member, or else the nearest parent's."""
    for key in lineage(state, account_id):
        if member := state.first(t.team_members, account_id=key, responsibility=responsibility):
            return str(member["user_id"])
    return None


def primary_contact(state: State, account_id: str) -> Row | None:
    return state.first(t.contacts, account_id=account_id, is_primary=True, active=True)


def may_report_for(state: State, contact: Row, account_id: str, day: str) -> bool:
    """Whether the contact is the account's own, an admin of an account above it, or a current partner's."""
    if contact["account_id"] == account_id:
        return True
    if contact["is_admin"] and contact["account_id"] in lineage(state, account_id):
        return True
    agreed = state.find(t.partnerships, account_id=account_id, partner_id=contact["account_id"])
    return any(each["starts_on"] <= day <= each["ends_on"] for each in agreed)


def reaches(state: State, contract: Row, account_id: str) -> bool:
    """Whether the contract is the account's own, or that of an account above it which covers subsidiaries."""
    if contract["covers_subsidiaries"]:
        return contract["account_id"] in lineage(state, account_id)
    return bool(contract["account_id"] == account_id)


def cases_used(state: State, entitlement_id: str, day: str, but_for: str | None = None) -> int:
    """How many cases on the entitlement were logged in that day's month, and not cancelled."""
    sql = (
        "SELECT count(*) FROM csm_cases WHERE entitlement_id = ? AND substr(created_at, 1, 7) = ? "
        "AND +state != 'cancelled' AND id IS NOT ?"
    )
    return int(state.value(sql, entitlement_id, day[:7], but_for))


def usable_entitlements(state: State, asset: Row, day: str, but_for: str | None = None) -> list[Row]:
    """Those that cover an installed asset that day and are under their caps, the case `but_for` not being counted.

    Each comes with `steps`, the number of accounts between the asset's and the contract's.
    """
    usable = []
    for steps, account_id in enumerate(lineage(state, asset["account_id"])):
        for contract in state.find(t.contracts, account_id=account_id):
            if contract["state"] != "active" or not contract["starts_on"] <= day <= contract["ends_on"]:
                continue
            if steps and not contract["covers_subsidiaries"]:
                continue
            if contract["listed_assets_only"] and not _is_listed(state, contract, asset):
                continue
            usable += [
                each | {"steps": steps}
                for each in state.find(t.entitlements, contract_id=contract["id"], active=True)
                if each["product_id"] in (None, asset["product_id"])
                and (not each["monthly_cap"] or cases_used(state, each["id"], day, but_for) < each["monthly_cap"])
            ]
    return usable


def under_warranty(asset: Row, day: str) -> bool:
    return bool(asset["warranty_ends_on"] and day <= asset["warranty_ends_on"])


def tier_of(state: State, case: Row) -> str | None:
    return state.get(t.entitlements, case["entitlement_id"])["tier"] if case["entitlement_id"] else None


def group_for(state: State, category: str, product_id: str | None) -> str:
    """The id of the group that works such a case."""
    if product_id:
        return str(state.get(t.products, product_id)["support_group_id"])
    return str(group_named(state, BILLING_DESK if category == "billing" else RELATIONS)["id"])


def open_cases(state: State, **equal: str) -> list[Row]:
    return [case for case in state.find(t.cases, **equal) if case["state"] in OPEN_CASE]


def open_escalation(state: State, record_id: str) -> Row | None:
    return next((each for each in state.find(t.escalations, record_id=record_id) if each["state"] == "open"), None)


def open_work(state: State, case_id: str) -> list[Row]:
    """The case's open tasks, unfinished returns and booked visits."""
    unfinished = ((t.tasks, ("open",)), (t.returns, OPEN_RETURN), (t.visits, ("booked",)))
    return [row for table, states in unfinished for row in state.find(table, case_id=case_id) if row["state"] in states]


def comments(state: State, case_id: str) -> list[Row]:
    """Oldest first."""
    found = (note for note in state.find(t.notes, case_id=case_id) if note["kind"] == "comment")
    return sorted(found, key=lambda note: note["created_at"])


def repairs_done(state: State, asset_id: str) -> int:
    return sum(
        each["kind"] == "repair" and each["state"] == "completed" for each in state.find(t.returns, asset_id=asset_id)
    )


def recent_goodwill(state: State, account_id: str, at: str) -> int:
    """The cents of goodwill, requested or issued, that the account has had in the period which ends then."""
    since = clock.shift(at, days=-GOODWILL_DAYS)
    return sum(
        credit["amount_cents"]
        for credit in state.find(t.credits, account_id=account_id)
        if credit["kind"] == "goodwill" and credit["state"] in LIVE_CREDIT and since <= credit["created_at"] <= at
    )


def _is_listed(state: State, contract: Row, asset: Row) -> bool:
    return state.first(t.covered_assets, contract_id=contract["id"], asset_id=asset["id"]) is not None
