"""Booking a trip."""

from datetime import date

from workfloor.scenarios.airline import speech
from workfloor.scenarios.airline.reference import searching
from workfloor.scenarios.airline.reference.clerk import Clerk, Refusal, Transfer, numbers
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row


def book(clerk: Clerk) -> None:
    clerk.ask("flights", "cabin", "passengers")
    heard, policy = clerk.heard, clerk.policy
    party, cabin = clerk.people(heard["party"]), heard["cabin"].replace(" ", "_")
    heads, leaving = len(party), clerk.date(heard["leaving"])
    if heads > policy.most_passengers:
        raise Transfer(f"The caller wants to book a party of {heads}.")
    if all(_age(person["dob"], leaving) < policy.alone_from_age for person in party):
        raise Transfer("The caller wants to book a child to fly alone.")
    origin, destination = clerk.airport(heard["origin"]), clerk.airport(heard["to"])
    offers = searching.find(clerk, (origin, destination), leaving, heard["wish"], cabin, heads)
    if "returning" in heard:
        returning = clerk.date(heard["returning"])
        offers += searching.find(clerk, (destination, origin), returning, heard["return_wish"], cabin, heads)

    clerk.ask("bags", "insurance", "payment")
    bags, insured = speech.count_in(heard["bags"]), heard["insurance"] == speech.WITH_INSURANCE
    paid_bags = max(0, bags - clerk.free_bags(cabin, heads))
    price = (
        heads * searching.fare(offers, cabin) + (heads * insured * t.INSURANCE_CENTS + paid_bags * t.BAG_CENTS) // 100
    )
    payments = _payments(clerk, price)
    flights = ", ".join(offer["flight_number"] for offer in offers)
    clerk.confirm(f"I will book {flights} in {heard['cabin']}, with {heard['bags']}, for ${price}.")
    clerk.agent.call(
        "book_reservation",
        user_id=clerk.profile["user_id"],
        origin=origin,
        destination=destination,
        flight_type="round_trip" if "returning" in heard else "one_way",
        cabin=cabin,
        flights=numbers(offers),
        passengers=party,
        payment_methods=payments,
        total_baggages=bags,
        nonfree_baggages=paid_bags,
        insurance="yes" if insured else "no",
    )


def _payments(clerk: Clerk, price: int) -> list[Row]:
    methods = _prepaid(clerk, price)
    if "digits" in clerk.heard:
        methods.append({"id": clerk.card(), "amount": price})
    payments = []
    for method in methods:
        if amount := min(price, int(method["amount"])):
            payments.append({"payment_id": method["id"], "amount": amount})
            price -= amount
    if price:
        raise Refusal("unavailable", f"Those payment methods fall ${price} short, so I cannot book it.")
    return payments


def _prepaid(clerk: Clerk, price: int) -> list[Row]:
    """The gift cards and certificates to spend, in turn."""
    if "funds" not in clerk.heard:
        return []
    clerk.reread_profile()
    gift_cards = clerk.methods("gift_card")[: clerk.policy.most_gift_cards]
    certificates = clerk.methods("certificate")
    largest = certificates[: clerk.policy.most_certificates]
    return {
        speech.GIFT_CARDS: gift_cards,
        speech.ONE_GIFT_CARD: gift_cards,
        speech.CERTIFICATES: largest,
        speech.BOTH_KINDS: largest + gift_cards,
        speech.NO_CARD: largest + gift_cards,
        speech.ONE_CERTIFICATE: [each for each in certificates if each["amount"] >= price][-1:],
    }[clerk.heard["funds"]]


def _age(born: str, on: str) -> int:
    birth, day = date.fromisoformat(born), date.fromisoformat(on)
    return day.year - birth.year - ((day.month, day.day) < (birth.month, birth.day))
