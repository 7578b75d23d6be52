"""Rules for returns, visits and assets."""

from datetime import date

from workfloor.policies.csm.common import Hearing, commented
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.queries import business_hours, group_named, is_member
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import lineage, open_cases, reaches, repairs_done, tier_of, under_warranty
from workfloor.shared_state.csm.vocabulary import FIELD_SUPPORT
from workfloor.shared_state.schema import Row

chapter = Chapter[CsmValues]("Returns, visits and assets")


@chapter.rule(
    t.returns,
    "A return is a replacement if the asset has had {repairs_before_replacement} or more completed repairs, or was "
    "installed in the last {new_asset_days} days. Otherwise it is a repair.",
)
def repair_or_replace(hearing: Hearing, change: Change) -> str | None:
    if not change.created:
        return None
    state, policy = hearing.state, hearing.policy
    asset = state.get(t.assets, change.row["asset_id"])
    is_new = asset["installed_on"] >= clock.shift_day(state.today, -policy.new_asset_days)
    due = "replacement" if is_new or repairs_done(state, asset["id"]) >= policy.repairs_before_replacement else "repair"
    return f"{asset['id']} is due a {due}." if change.row["kind"] != due else None


@chapter.rule(
    (t.returns, t.visits),
    "A return or visit is chargeable unless the asset is under warranty today or the case's tier is "
    "{free_service_tier}.",
)
def charge_what_is_not_covered(hearing: Hearing, change: Change) -> str | None:
    if not change.changed("chargeable"):
        return None
    state = hearing.state
    case = state.get(t.cases, change.row["case_id"])
    warranted = case["asset_id"] and under_warranty(state.get(t.assets, case["asset_id"]), state.today)
    free = bool(warranted or hearing.policy.serves_free(tier_of(state, case)))
    return f"It should be {'free' if free else 'chargeable'}." if change.row["chargeable"] == free else None


@chapter.rule(
    t.returns,
    "A replacement is installed from stock at the old asset's location, with its contact. It is the same product or, "
    "if that is discontinued, its successor.",
)
def replace_like_for_like(hearing: Hearing, change: Change) -> str | None:
    if not change.changed("replacement_id"):
        return None
    old, new = (hearing.state.get(t.assets, change.row[name]) for name in ("asset_id", "replacement_id"))
    product = hearing.state.get(t.products, old["product_id"])
    if new["product_id"] != product["id" if product["active"] else "successor_id"]:
        return f"{new['id']} is not the product that is due."
    if (new["location_id"], new["contact_id"]) != (old["location_id"], old["contact_id"]):
        return f"{new['id']} does not have the location and contact of {old['id']}."
    return None


@chapter.follow_up(
    t.returns,
    "On completing a replacement, resolve the case, retire the old asset, and list the new one on each contract, not "
    "ended, that listed the old.",
)
def finish_the_replacement(hearing: Hearing, change: Change) -> str | None:
    state, old_id, new_id = hearing.state, change.row["asset_id"], change.row["replacement_id"]
    if not change.changed("replacement_id"):
        return None
    if state.get(t.assets, old_id)["status"] != "retired":
        return f"{old_id} was not retired."
    removed = [each.row for each in hearing.changes if each.table == t.covered_assets.name and each.deleted]
    for listing in (*removed, *state.find(t.covered_assets, asset_id=old_id)):
        contract = state.get(t.contracts, listing["contract_id"])
        due = listing["asset_id"] == old_id and contract["state"] != "ended"
        if due and not state.first(t.covered_assets, contract_id=contract["id"], asset_id=new_id):
            return f"{contract['id']} does not list {new_id}."
    return None


@chapter.rule(
    t.assets,
    "An asset is retired or transferred only when it has no open case, and is transferred only between accounts that "
    "have the same topmost account.",
)
def move_only_idle_assets(hearing: Hearing, change: Change) -> str | None:
    state, transferred = hearing.state, _is_transfer(change)
    if (transferred or change.became("status", "retired")) and (cases := open_cases(state, asset_id=change.id)):
        return f"{change.id} has {ids(cases)} open."
    if transferred and lineage(state, change.was("account_id"))[-1] != lineage(state, change.row["account_id"])[-1]:
        return f"{change.row['account_id']} is not related to {change.was('account_id')}."
    return None


@chapter.follow_up(
    t.assets,
    "Take a retired asset off every contract that has not ended, and a transferred one off those of them that do not "
    "cover its new account.",
)
def unlist_what_has_gone(hearing: Hearing, change: Change) -> str | None:
    state, retired = hearing.state, change.became("status", "retired")
    if not (retired or _is_transfer(change)):
        return None
    for listing in state.find(t.covered_assets, asset_id=change.id):
        contract = state.get(t.contracts, listing["contract_id"])
        if contract["state"] != "ended" and (retired or not reaches(state, contract, change.row["account_id"])):
            return f"{contract['id']} still lists {change.id}."
    return None


@chapter.rule(
    t.visits,
    f"A visit's technician is in {FIELD_SUPPORT}, based at the account's site, and not away that day. A technician's "
    "limit of booked visits a day is {visits_per_day}.",
)
def send_a_free_technician(hearing: Hearing, change: Change) -> str | None:
    if not change.changed("technician_id", "visit_on"):
        return None
    state, day = hearing.state, change.row["visit_on"]
    technician = state.get(users, change.row["technician_id"])
    is_local = technician["site_id"] == _site_id(hearing, change.row)
    if not (is_local and is_member(state, technician["id"], group_named(state, FIELD_SUPPORT)["id"])):
        return f"{technician['id']} is not a technician at the account's site."
    if (technician["away_until"] or "") >= day:
        return f"{technician['id']} is away until {technician['away_until']}."
    booked = state.find(t.visits, technician_id=technician["id"], visit_on=day, state="booked")
    return f"{technician['id']} is fully booked on {day}." if len(booked) > hearing.policy.visits_per_day else None


@chapter.rule(
    t.visits,
    "A visit is set for a weekday that is no holiday at that site, {visit_notice_days} or more calendar days after "
    "today. For a critical case, one day is enough.",
)
def give_notice_of_a_visit(hearing: Hearing, change: Change) -> str | None:
    if not change.changed("visit_on"):
        return None
    state, day = hearing.state, change.row["visit_on"]
    if date.fromisoformat(day).weekday() > 4 or day in business_hours(state, _site_id(hearing, change.row)).holidays:
        return f"The site is closed on {day}."
    is_critical = state.get(t.cases, change.row["case_id"])["priority"] == "critical"
    earliest = clock.shift_day(state.today, 1 if is_critical else hearing.policy.visit_notice_days)
    return f"The visit cannot be before {earliest}." if day < earliest else None


@chapter.follow_up(t.visits, "On setting a visit's day, give it in a comment on the case, as YYYY-MM-DD.")
def tell_them_the_day(hearing: Hearing, change: Change) -> str | None:
    visit = change.row
    is_due = change.changed("visit_on") and visit["state"] == "booked"
    if is_due and not commented(hearing, visit["case_id"], containing=visit["visit_on"]):
        return f"No comment on {visit['case_id']} gives {visit['visit_on']}."
    return None


def _is_transfer(change: Change) -> bool:
    return bool(change.was("account_id") and change.changed("account_id"))


def _site_id(hearing: Hearing, visit: Row) -> str:
    return str(hearing.state.get(t.accounts, hearing.state.get(t.cases, visit["case_id"])["account_id"])["site_id"])
