"""Booking a reservation, and cancelling one."""

from typing import Annotated, Literal

from workfloor.policies.service.roles import SERVE
from workfloor.servers.airline import itinerary, travellers, wallet
from workfloor.servers.airline.base import server
from workfloor.servers.airline.forms import (
    Cabin,
    Flight,
    Origin,
    PaidBags,
    Passenger,
    Payment,
    ReservationId,
    TotalBags,
    UserId,
    coerce,
)
from workfloor.servers.airline.rows import changed_reservation, customer_of, has, open_reservation, require_room
from workfloor.servers.tool import Context
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import in_order, reservation_record, user_record
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.quirks import Quirk
from workfloor.shared_state.state import State

FIXED_IDS = ("HATHAT", "HATHAU", "HATHAV")


@server.adds(SERVE)
def book_reservation(
    context: Context,
    user_id: UserId,
    origin: Origin,
    destination: Annotated[str, "The three-letter code of the airport to go to. A round trip turns back there."],
    flight_type: Literal["one_way", "round_trip"],
    cabin: Cabin,
    flights: Annotated[list[Flight], "Every flight of the trip, in the order flown, with the way back if any."],
    passengers: Annotated[list[Passenger], "Everyone who travels."],
    payment_methods: Annotated[list[Payment], "Each method once. The amounts must add up to the price."],
    total_baggages: TotalBags,
    nonfree_baggages: PaidBags,
    insurance: Annotated[Literal["yes", "no"], "Whether to buy travel insurance for every passenger."],
) -> Row:
    """Book a trip for a customer and take the payments. The price is the cabin's fare on every flight for each
    passenger, plus $30 a passenger for insurance, plus $50 for each bag that is paid for. Returns the reservation."""
    state = context.state
    flights, passengers = coerce("flights", flights), coerce("passengers", passengers)
    payments = coerce("payment_methods", payment_methods)
    customer = customer_of(state, user_id)
    fixed_id = _fixed_id(state)
    trip = {
        "origin": coerce("origin", origin),
        "destination": coerce("destination", destination),
        "flight_type": coerce("flight_type", flight_type),
        "cabin": coerce("cabin", cabin),
        "insured": coerce("insurance", insurance) == "yes",
    }
    total_bags, paid_bags = coerce("total_baggages", total_baggages), coerce("nonfree_baggages", nonfree_baggages)
    heads = len(passengers)
    legs = [itinerary.bookable(state, wanted, cabin, heads) for wanted in flights]
    if not has(state, Quirk.LITTLE_VALIDATION):
        travellers.require_passengers(state, passengers)
        travellers.require_bags(total_bags, paid_bags)
        itinerary.require_connected(legs)
        itinerary.require_route(legs, origin, destination, flight_type)
    each = sum(leg.cents for leg in legs) + t.INSURANCE_CENTS * trip["insured"]
    entries = wallet.checked_payments(state, user_id, payments, each * heads + t.BAG_CENTS * paid_bags)

    earlier = in_order(state, t.reservations, customer_id=user_id)
    key = state.insert(
        t.reservations,
        id=fixed_id,
        customer_id=user_id,
        **trip,
        booked_at=state.now.removesuffix("Z"),
        total_bags=wallet.storable(total_bags),
        paid_bags=wallet.storable(paid_bags),
        position=earlier[-1]["position"] + 1 if earlier else 0,
    )["id"]
    itinerary.set_legs(state, key, legs)
    travellers.set_passengers(state, key, passengers)
    wallet.pay(state, key, entries)
    itinerary.move_seats(state, legs, cabin, -heads)
    require_room(state, user_record(state, customer), "customer's profile")
    t.board.record(state, "book", user_id, *sorted({leg.flight["id"] for leg in legs}))
    return changed_reservation(state, key)


@server.changes(SERVE)
def cancel_reservation(context: Context, reservation_id: ReservationId) -> Row:
    """Cancel a whole reservation and refund it to the methods that paid. This cannot be undone, and the system does
    not check that the policy allows it. Returns the reservation."""
    state = context.state
    reservation = open_reservation(state, reservation_id)
    wallet.refund(state, reservation_id)
    if not (reservation["cancelled"] or has(state, Quirk.SEATS_NOT_MOVED)):
        heads = travellers.head_count(state, reservation_id)
        itinerary.move_seats(state, itinerary.legs_of(state, reservation_id), reservation["cabin"], heads)
    t.board.record(state, "cancel", reservation["customer_id"], reservation_id)
    return reservation_record(state, state.update(t.reservations, reservation_id, cancelled=True))


def _fixed_id(state: State) -> str | None:
    """None where the id comes from the table's sequence."""
    if not has(state, Quirk.FIXED_IDS):
        return None
    for key in FIXED_IDS:
        if state.first(t.reservations, id=key) is None:
            return key
    raise Invalid("Too many reservations")
