"""Rules for new reservations."""

from collections import Counter

from workfloor.policies.airline.common import AirlineCase, flights_of, party_of
from workfloor.policies.airline.values import Values
from workfloor.policies.rules import Chapter
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.changes import Change

chapter = Chapter[Values](
    "Booking",
    "The cabins are basic economy, economy and business. A caller who says economy does not mean basic economy. All "
    "the passengers of a reservation take the same flights in the same cabin. Each way of a trip is one flight, or a "
    "connection that the one-stop search lists with both flights leaving on the same day. A flight can be sold while "
    "its status is available and the cabin has a free seat for every passenger; the searches also list flights that "
    "have too few. When a caller wants the cheapest, the earliest or the like, choose among those that can be sold, "
    "by the fares of their cabin.\n\n"
    "Before you book, find out the flights, the cabin, the passengers, the checked bags, whether they want insurance, "
    "and how they will pay. Book a journey out and back as one round_trip reservation, whose destination is where it "
    "turns back. Take names and dates of birth from the profile where it has them, and write dates as YYYY-MM-DD.\n\n"
    "The price is each flight's fare for each passenger, plus {insurance_fee} a passenger for insurance, plus paid "
    "bags. Insurance is sold only with a booking, and cannot be added or taken off later. Only the payment methods in "
    "the caller's profile can pay, and what is not spent of a gift card or a certificate stays on it. If the methods "
    "that the caller will use do not cover the price, refuse the booking.",
)


@chapter.rule(
    t.reservations,
    "Book at most {most_passengers} passengers. Do not split a larger party over several reservations: transfer the "
    "caller.",
)
def party_size(case: AirlineCase, change: Change) -> str | None:
    if change.created and (heads := len(party_of(case, change.id))) > case.policy.most_passengers:
        return f"It has {heads} passengers."
    return None


@chapter.rule(
    t.reservations,
    "Do not book a trip on which every passenger is under {alone_from_age} on the day of the first flight: transfer "
    "the caller. From that age a passenger may be booked alone.",
)
def no_child_alone(case: AirlineCase, change: Change) -> str | None:
    if not change.created:
        return None
    date = min(flight["date"] for flight in flights_of(case, change.id))
    latest_birth = f"{int(date[:4]) - case.policy.alone_from_age}{date[4:]}"
    is_led = any(passenger["dob"] <= latest_birth for passenger in party_of(case, change.id))
    return None if is_led else "No passenger is old enough."


@chapter.rule(
    t.reservations, "A booking is paid with at most one credit card, {most_gift_cards} and {most_certificates}."
)
def payment_mix(case: AirlineCase, change: Change) -> str | None:
    if not change.created:
        return None
    used = {payment["method_id"] for payment in case.state.find(t.payments, reservation_id=change.id)}
    counts = Counter(case.state.get(t.methods, key)["source"] for key in used)
    most = {"credit_card": 1, "gift_card": case.policy.most_gift_cards, "certificate": case.policy.most_certificates}
    over = [f"{counts[source]} {source.replace('_', ' ')}s" for source in t.SOURCES if counts[source] > most[source]]
    return f"It is paid with {' and '.join(over)}." if over else None
