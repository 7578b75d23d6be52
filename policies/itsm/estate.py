"""Rules for configuration items, devices and licences."""

from workfloor.policies.itsm.common import ItsmCase
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import live_dependants, open_incidents
from workfloor.shared_state.itsm.vocabulary import OPEN_CHANGE

chapter = Chapter[ItsmValues](
    "Configuration items, devices and licences",
    "IT staff may issue a device or allocate a seat with no catalogue request when they are asked to.",
)


@chapter.rule(
    t.cis,
    "A configuration item is retired only when it has no open incident, no change that is still to be made or is "
    "running, and no item in use or in maintenance that depends on it.",
)
def retire_only_what_is_free(case: ItsmCase, change: Change) -> str | None:
    if change.became("status", "retired"):
        planned = [each for each in case.state.find(t.changes, ci_id=change.id) if each["state"] in OPEN_CHANGE]
        holding = open_incidents(case.state, ci_id=change.id) + planned + live_dependants(case.state, change.id)
        if holding:
            return f"{change.id} is held by {ids(holding)}."
    return None


@chapter.follow_up(t.cis, "On retiring a configuration item, remove its dependencies on other items.")
def unhook_retired_items(case: ItsmCase, change: Change) -> str | None:
    if change.became("status", "retired") and (links := case.state.find(t.ci_dependencies, ci_id=change.id)):
        return f"{change.id} still has {ids(links)}."
    return None


@chapter.rule(t.cis, "A device is issued only from the stock of the person's own site.")
def issue_from_local_stock(case: ItsmCase, change: Change) -> str | None:
    device = change.row
    if change.changed("holder_id") and device["holder_id"]:
        site_id = case.state.get(users, device["holder_id"])["site_id"]
        if device["site_id"] != site_id:
            return f"{change.id} is at another site."
    return None


@chapter.follow_up(t.cis, "Nobody is left holding more laptops than the limit, which is {laptop_limit}.")
def laptop_limit(case: ItsmCase, change: Change) -> str | None:
    device = change.row
    if change.changed("holder_id") and device["holder_id"] and device["kind"] == "laptop":
        held = [each for each in case.state.find(t.cis, holder_id=device["holder_id"]) if each["kind"] == "laptop"]
        if len(held) > case.policy.laptop_limit:
            return f"{device['holder_id']} holds {ids(held)}."
    return None


@chapter.rule(
    t.licence_seats,
    "A licence seat is released only after its holder has been deactivated, or when it has not been used for more "
    "than {idle_seat_days} days. A seat that was never used counts from the day it was allocated.",
)
def release_only_idle_seats(case: ItsmCase, change: Change) -> str | None:
    seat = change.row
    if not change.deleted or seat["created_at"] == case.state.now:
        return None
    last_used = seat["last_used_on"] or seat["created_at"][:10]
    idle = last_used < clock.shift_day(case.state.today, -case.policy.idle_seat_days)
    if not idle and case.state.get(users, seat["user_id"])["active"]:
        return f"The seat of {seat['user_id']} was in use on {last_used}."
    return None
