"""Rules for contacts, credit holds and contracts."""

from collections import Counter
from datetime import date, timedelta

from workfloor.policies.csm.common import Hearing, unless_notified
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import open_cases, primary_contact
from workfloor.shared_state.csm.vocabulary import INSTALLED, OPEN_CASE
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

chapter = Chapter[CsmValues]("Contacts, accounts and contracts")


@chapter.rule(
    t.contacts,
    "A contact's email is in exactly their account's domain. Reject a registration whose email is not, or is a "
    "contact's already.",
)
def email_in_the_domain(hearing: Hearing, change: Change) -> str | None:
    if change.changed("email"):
        domain = hearing.state.get(t.accounts, change.row["account_id"])["domain"]
        if change.row["email"].rpartition("@")[2].lower() != domain.lower():
            return f"The account's domain is {domain}."
    return None


@chapter.follow_up(t.contacts, "An account has exactly one active primary contact, who is an admin contact.")
def one_primary_contact(hearing: Hearing, change: Change) -> str | None:
    if change.changed("is_primary", "is_admin", "active"):
        found = hearing.state.find(t.contacts, account_id=change.row["account_id"], is_primary=True, active=True)
        if len(found) != 1:
            return f"The account has {len(found)} primary contacts."
        if not found[0]["is_admin"]:
            return f"{found[0]['id']} is not an admin contact."
    return None


@chapter.rule(
    t.contacts,
    "A contact is deactivated only after they have been taken off open cases as a watcher, and their open cases and "
    "installed assets have gone to another contact: the primary one, unless you are told who.",
)
def hand_over_before_deactivating(hearing: Hearing, change: Change) -> str | None:
    if change.created or not change.became("active", False):
        return None
    state = hearing.state
    watched = (state.get(t.cases, each["case_id"]) for each in state.find(t.watchers, contact_id=change.id))
    kept = [
        *open_cases(state, contact_id=change.id),
        *(case for case in watched if case["state"] in OPEN_CASE),
        *state.find(t.assets, contact_id=change.id, status=INSTALLED),
    ]
    if hearing.role == "customer":
        # What a partner's contact does for other accounts is hidden from the partner's own admins.
        kept = [each for each in kept if each["account_id"] == change.row["account_id"]]
    return f"{change.id} still has {ids(kept)}." if kept else None


@chapter.follow_up(
    t.accounts,
    "On putting an account on credit hold, cancel its chargeable booked visits and chargeable authorised returns, and "
    "notify its primary contact about the account. A hold does not pass to subsidiaries.",
)
def credit_hold_duties(hearing: Hearing, change: Change) -> str | None:
    if not change.became("credit_hold", True):
        return None
    state = hearing.state
    ahead = [
        each
        for case in state.find(t.cases, account_id=change.id)
        for table, stage in ((t.visits, "booked"), (t.returns, "authorised"))
        for each in state.find(table, case_id=case["id"], state=stage, chargeable=True)
    ]
    if ahead:
        return f"{ids(ahead)} was not cancelled."
    contact = primary_contact(state, change.id)
    return unless_notified(hearing, contact["id"] if contact else None, change.id)


@chapter.rule(t.contracts, "A contract is activated only if it has an entitlement and its account is not on hold.")
def activate_sound_contracts(hearing: Hearing, change: Change) -> str | None:
    if not change.became("state", "active"):
        return None
    if hearing.state.get(t.accounts, change.row["account_id"])["credit_hold"]:
        return f"{change.row['account_id']} is on credit hold."
    return None if _entitlements(hearing.state, change.id) else f"{change.id} has no entitlement."


@chapter.rule(
    t.contracts,
    "To renew a contract, draft one that renews it, and activate that once complete. It runs for one year from the day "
    "after the old one ends, costs {renewal_uplift_percent}% more, and has the same two cover flags, active "
    "entitlements and listed assets, less entitlements for discontinued products and retired assets.",
)
def renew_on_the_same_terms(hearing: Hearing, change: Change) -> str | None:
    state, new = hearing.state, change.row
    if not (new["renews_id"] and change.was("state") == "draft" and new["state"] == "active"):
        return None
    old = state.get(t.contracts, new["renews_id"])
    starts_on = clock.shift_day(old["ends_on"], 1)
    due = {
        "starts_on": starts_on,
        "ends_on": _year_from(starts_on),
        "monthly_fee_cents": old["monthly_fee_cents"] * (100 + hearing.policy.renewal_uplift_percent) // 100,
        "covers_subsidiaries": bool(old["covers_subsidiaries"]),
        "listed_assets_only": bool(old["listed_assets_only"]),
    }
    if wrong := [f"{name} should be {value}" for name, value in due.items() if new[name] != value]:
        return f"In {change.id}, {', '.join(wrong)}."
    lasting = [each for each in _entitlements(state, old["id"]) if _is_still_sold(state, each["product_id"])]
    if Counter(map(_terms, lasting)) != Counter(map(_terms, _entitlements(state, change.id))):
        return f"The entitlements of {change.id} are not those that carry over."
    kept = {key for key in _listed(state, old["id"]) if state.get(t.assets, key)["status"] != "retired"}
    return f"The assets of {change.id} are not those that carry over." if kept != _listed(state, change.id) else None


def _year_from(day: str) -> str:
    """The last day of the year that starts then. Counting from the month's first day allows for 29 February."""
    start = date.fromisoformat(day)
    return (date(min(start.year + 1, date.max.year), start.month, 1) + timedelta(days=start.day - 2)).isoformat()


def _entitlements(state: State, contract_id: str) -> list[Row]:
    return state.find(t.entitlements, contract_id=contract_id, active=True)


def _is_still_sold(state: State, product_id: str | None) -> bool:
    return product_id is None or bool(state.get(t.products, product_id)["active"])


def _terms(entitlement: Row) -> tuple[object, ...]:
    return tuple(entitlement[name] for name in ("tier", "hours", "product_id", "monthly_cap"))


def _listed(state: State, contract_id: str) -> set[str]:
    return {listing["asset_id"] for listing in state.find(t.covered_assets, contract_id=contract_id)}
