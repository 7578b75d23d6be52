"""Rules for checked bags."""

from workfloor.policies.airline.common import AirlineCase, membership_of, party_of
from workfloor.policies.airline.values import Values
from workfloor.policies.rules import Chapter
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.changes import Change

chapter = Chapter[Values](
    "Checked bags",
    "Each passenger has free bags by the reservation's cabin and by the membership in the profile of the customer who "
    "booked, whatever the caller believes that to be. The passengers of a reservation pool them.\n\n"
    "{free_bags}\n\n"
    "Every other bag is a paid bag, which the tools call nonfree. It costs {bag_fee} for the whole trip. A change of "
    "cabin leaves the bags already booked as they are, so when a caller wants both, change the cabin first and count "
    "the free bags by the new one.",
)


@chapter.rule(
    t.reservations, "Charge for just the bags beyond the free ones. A bag that was paid for stays a paid bag."
)
def charge_for_extra_bags(case: AirlineCase, change: Change) -> str | None:
    if not change.changed("total_bags", "paid_bags"):
        return None
    row = change.row
    free = case.policy.allowance(membership_of(case, row), row["cabin"], len(party_of(case, change.id)))
    due = max(change.was("paid_bags") or 0, row["total_bags"] - free)
    return None if row["paid_bags"] == due else f"It has {row['paid_bags']} paid bags, which is not the number due."


@chapter.rule(
    t.reservations, "A reservation holds at most {most_bags} bags a passenger. Refuse a request that would go over."
)
def bag_limit(case: AirlineCase, change: Change) -> str | None:
    total = change.row["total_bags"]
    if change.changed("total_bags") and total > case.policy.most_bags * len(party_of(case, change.id)):
        return f"It has {total} bags."
    return None


@chapter.rule(t.reservations, "Bags can be added to a reservation, and never taken off.")
def bags_stay(case: AirlineCase, change: Change) -> str | None:
    return "It has fewer bags than before." if change.row["total_bags"] < (change.was("total_bags") or 0) else None
