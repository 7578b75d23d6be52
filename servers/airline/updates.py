"""Changing a reservation's flights, bags or passengers."""

import json
from typing import Annotated, Any

from workfloor.policies.service.roles import SERVE
from workfloor.servers.airline import itinerary, travellers, wallet
from workfloor.servers.airline.base import server
from workfloor.servers.airline.forms import (
    Cabin,
    Flight,
    PaidBags,
    Passenger,
    PaymentId,
    ReservationId,
    TotalBags,
    coerce,
)
from workfloor.servers.airline.rows import changed_reservation, has, open_reservation
from workfloor.servers.tool import Context
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import bag_counts
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.quirks import Quirk
from workfloor.shared_state.service.shape import MOST


@server.changes(SERVE)
def update_reservation_flights(
    context: Context,
    reservation_id: ReservationId,
    cabin: Annotated[Cabin, "The cabin for every flight, whether or not it changes."],
    flights: Annotated[list[Flight], "The whole new trip in the order flown, with the flights that stay the same."],
    payment_id: PaymentId,
) -> Row:
    """Change a reservation's flights, its cabin, or both. A flight that stays, in the same cabin, keeps its fare; any
    other costs today's. The difference for all the passengers is charged or refunded to the payment method, which is
    needed even if there is none. The system does not check that the policy allows it. Returns the reservation."""
    state = context.state
    flights = coerce("flights", flights)
    reservation = open_reservation(state, reservation_id)
    old, heads = itinerary.legs_of(state, reservation_id), travellers.head_count(state, reservation_id)
    keepable = old if cabin == reservation["cabin"] else []
    kept = [leg for leg in keepable if any(map(leg.is_for, flights))]
    is_checked = not has(state, Quirk.LITTLE_VALIDATION)
    if is_checked:
        itinerary.require_departed_kept(old, kept)
    new = [
        next((leg for leg in kept if leg.is_for(wanted)), None) or itinerary.bookable(state, wanted, cabin, heads)
        for wanted in flights
    ]
    if is_checked:
        itinerary.require_connected(new, booked=old)
    difference = sum(leg.cents for leg in new) - sum(leg.cents for leg in old)
    wallet.settle(state, reservation, payment_id, difference * heads)
    if not isinstance(cabin, str):
        raise Invalid("cabin must be a string.")

    itinerary.set_legs(state, reservation_id, new)
    state.update(t.reservations, reservation_id, cabin=cabin)
    if not (reservation["cancelled"] or has(state, Quirk.SEATS_NOT_MOVED)):
        itinerary.move_seats(state, [leg for leg in old if leg not in kept], reservation["cabin"], heads)
        itinerary.move_seats(state, [leg for leg in new if leg not in kept], cabin, -heads)
    t.board.record(state, "flights", reservation["customer_id"], reservation_id)
    return changed_reservation(state, reservation_id)


@server.changes(SERVE)
def update_reservation_baggages(
    context: Context,
    reservation_id: ReservationId,
    total_baggages: TotalBags,
    nonfree_baggages: PaidBags,
    payment_id: PaymentId,
) -> Row:
    """Set a reservation's checked bags. Give the new totals, not the number to add. Each paid bag more than before is
    charged at $50 to the payment method, which is needed even if nothing is due. Fewer bags bring no refund. Returns
    the reservation."""
    state = context.state
    reservation = open_reservation(state, reservation_id)
    total, paid = total_baggages, nonfree_baggages
    if not has(state, Quirk.LITTLE_VALIDATION):
        total, paid = coerce("total_baggages", total), coerce("nonfree_baggages", paid)
        travellers.require_bags(total, paid)
    wallet.settle(state, reservation, payment_id, _bag_charge(bag_counts(reservation)[1], paid))
    is_plain = _is_plain(total) and _is_plain(paid)
    state.update(
        t.reservations,
        reservation_id,
        total_bags=total if _is_plain(total) else 0,
        paid_bags=int(paid),
        bags_spelling=None if is_plain else json.dumps([total, paid]),
    )
    t.board.record(state, "bags", reservation["customer_id"], reservation_id)
    return changed_reservation(state, reservation_id)


@server.changes(SERVE)
def update_reservation_passengers(
    context: Context,
    reservation_id: ReservationId,
    passengers: Annotated[list[Passenger], "Everyone who travels, with those who stay the same."],
) -> Row:
    """Replace a reservation's passengers, or correct their details. Their number cannot change. Returns the
    reservation."""
    state = context.state
    passengers = coerce("passengers", passengers)
    reservation = open_reservation(state, reservation_id)
    if len(passengers) != travellers.head_count(state, reservation_id):
        raise Invalid("Number of passengers does not match")
    if not has(state, Quirk.LITTLE_VALIDATION):
        travellers.require_passengers(state, passengers)
    travellers.set_passengers(state, reservation_id, passengers)
    t.board.record(state, "passengers", reservation["customer_id"], reservation_id)
    return changed_reservation(state, reservation_id)


def _bag_charge(before: float, after: Any) -> float:
    """In cents. It is worked out in dollars, where a count with a fraction can still come to a whole number."""
    if not isinstance(after, int | float) or abs(after) > MOST:
        raise Invalid(f"nonfree_baggages must be a number, and no larger than {MOST}.")
    return t.BAG_CENTS // 100 * max(0, after - before) * 100


def _is_plain(count: object) -> bool:
    return type(count) is int and abs(count) <= MOST
