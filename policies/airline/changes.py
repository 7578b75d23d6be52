"""Rules for changing a reservation's flights, cabin and passengers."""

from workfloor.policies.airline.common import AirlineCase, as_it_was, membership_of, parts_changed
from workfloor.policies.airline.values import Values
from workfloor.policies.rules import Chapter
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import Row

chapter = Chapter[Values](
    "Changing a reservation",
    "There is no fee for a change. A flight that stays, in the same cabin, keeps the price that was paid for it, and "
    "any other costs today's fare. The difference for all the passengers is charged or refunded to one credit card or "
    "gift card in the profile, which the caller chooses. Bags are paid for in the same way.\n\n"
    "A flight has departed once its status is flying or landed. It cannot be changed, but the later flights of its "
    "trip can. A change of flights keeps the trip's origin, its destination, and whether it is a round trip.\n\n"
    "Any reservation, in basic economy too, can move to another cabin while all its flights are available with seats "
    "in that cabin. It moves whole: refuse a change of cabin for only some of the flights or passengers. The number of "
    "passengers never changes: refuse to add or remove one.",
)


@chapter.rule(
    t.legs,
    "Do not change the flights of a reservation that is in basic economy and stays in it{flexible_members}. A caller "
    "who asks to move up to another cabin can change flights then.",
)
def basic_fares_are_fixed(case: AirlineCase, change: Change) -> str | None:
    old, new = parts_changed(case, t.legs, change)
    key = change.row["reservation_id"]
    before, after = as_it_was(case, key), case.state.get(t.reservations, key)
    if before is None or {leg["day_id"] for leg in old} == {leg["day_id"] for leg in new}:
        return None
    is_fixed = before["cabin"] == after["cabin"] == "basic_economy"
    if is_fixed and membership_of(case, after) not in case.policy.flexible_members:
        return f"{key} is in basic economy."
    return None


@chapter.rule(
    t.passengers,
    "In any cabin, a passenger's name can be corrected, or their date of birth. To change both is to give the seat to "
    "another person, which is allowed only in {transferable_cabins}.",
)
def seats_stay_with_their_holders(case: AirlineCase, change: Change) -> str | None:
    old, new = parts_changed(case, t.passengers, change)
    reservation = as_it_was(case, change.row["reservation_id"])
    if reservation is None or reservation["cabin"] in case.policy.transferable_cabins:
        return None
    strangers = [each for each in new if not any(_is_same_person(each, other) for other in old)]
    return f"{_name(strangers[0])} was not on {reservation['id']}." if strangers else None


def _is_same_person(one: Row, other: Row) -> bool:
    return bool(one["dob"] == other["dob"]) or _name(one).casefold() == _name(other).casefold()


def _name(passenger: Row) -> str:
    return f"{passenger['first_name']} {passenger['last_name']}"
