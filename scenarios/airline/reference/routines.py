"""Dealing with a reservation. A routine raises if the caller thinks again, or must be refused or transferred."""

from datetime import datetime, timedelta

from workfloor.scenarios.airline import speech
from workfloor.scenarios.airline.reference import searching
from workfloor.scenarios.airline.reference.clerk import Clerk, Refusal, Transfer, numbers
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row


def cancel(clerk: Clerk) -> None:
    reservation = clerk.reservation()
    clerk.ask("reason")
    if not may_cancel(clerk, reservation):
        raise Refusal("against_policy", f"{reservation['reservation_id']} meets none of the grounds for cancelling.")
    cancel_all(clerk, [reservation])


def may_cancel(clerk: Clerk, reservation: Row) -> bool:
    policy, statuses = clerk.policy, clerk.statuses(reservation)
    if statuses & {"flying", "landed"}:
        raise Transfer(f"The caller wants to cancel {reservation['reservation_id']}, which is under way.")
    age = datetime.fromisoformat(clerk.agent.now) - datetime.fromisoformat(reservation["created_at"])
    is_covered = speech.REASONS.get(clerk.heard.get("why", "")) in policy.insured_reasons
    return (
        age <= timedelta(hours=policy.grace_hours)
        or reservation["cabin"] in policy.refundable_cabins
        or "cancelled" in statuses
        or (reservation["insurance"] == "yes" and is_covered)
    )


def cancel_all(clerk: Clerk, reservations: list[Row]) -> None:
    clerk.confirm(f"I will cancel and refund {', '.join(each['reservation_id'] for each in reservations)}.")
    for reservation in reservations:
        clerk.change("cancel_reservation", reservation)


def add_bags(clerk: Clerk) -> None:
    reservation = clerk.reservation()
    clerk.ask("bags", "payment")
    heads, was_paid = len(reservation["passengers"]), reservation["nonfree_baggages"]
    total = reservation["total_baggages"] + speech.count_in(clerk.heard["more_bags"])
    if total > clerk.policy.most_bags * heads:
        raise Refusal("against_policy", f"That would make {total} bags, which is over the limit.")
    paid = max(was_paid, total - clerk.free_bags(reservation["cabin"], heads))
    fee = (paid - was_paid) * t.BAG_CENTS // 100
    gift_cards = [each["id"] for each in clerk.methods("gift_card") if each["amount"] >= fee]
    method = gift_cards[-1] if "first_choice" in clerk.heard and gift_cards else clerk.card()
    clerk.confirm(f"{reservation['reservation_id']} will have {total} checked bags, for ${fee} on {method}.")
    clerk.change(
        "update_reservation_baggages", reservation, total_baggages=total, nonfree_baggages=paid, payment_id=method
    )


def change_cabin(clerk: Clerk) -> None:
    reservation = clerk.reservation()
    clerk.ask("cabin", "payment")
    heard = clerk.heard
    if heard.get("part") in (speech.WAY_OUT, speech.WAY_BACK):
        raise Refusal("against_policy", "The cabin cannot be changed for only a part of a reservation.")
    cabin, offers = heard["cabin"].replace(" ", "_"), searching.offers_for(clerk, reservation["flights"])
    if "budget" in heard and searching.cabin_difference(reservation, offers, cabin) > int(heard["budget"]):
        cabin = heard["otherwise"]
    if min(offer["available_seats"][cabin] for offer in offers) < len(reservation["passengers"]):
        raise Refusal("unavailable", f"One of the flights has too few seats in {speech.cabin(cabin)}.")
    difference = searching.cabin_difference(reservation, offers, cabin)
    clerk.confirm(f"The cabin of {reservation['reservation_id']} will be {cabin}. The difference is ${difference}.")
    flights = numbers(reservation["flights"])
    clerk.change("update_reservation_flights", reservation, cabin=cabin, flights=flights, payment_id=clerk.card())


def move(clerk: Clerk) -> None:
    reservation = clerk.reservation()
    clerk.ask("flights", "cabin", "payment")
    heard, legs = clerk.heard, reservation["flights"]
    cabin = heard["cabin"].replace(" ", "_") if "cabin" in heard else reservation["cabin"]
    if cabin == "basic_economy" and clerk.profile["membership"] not in clerk.policy.flexible_members:
        raise Refusal("against_policy", "The flights of a basic economy reservation cannot be changed.")
    turn = 1 + [leg["destination"] for leg in legs].index(reservation["destination"])
    is_out = heard["way"] == speech.WAY_OUT
    old = legs[:turn] if is_out else legs[turn:]
    route, date = (old[0]["origin"], old[-1]["destination"]), clerk.date(heard["new_date"])
    new = searching.find(clerk, route, date, heard["wish"], cabin, len(reservation["passengers"]))
    flights = numbers(new + legs[turn:] if is_out else legs[:turn] + new)
    spelt = ", ".join("{flight_number} on {date}".format_map(flight) for flight in flights)
    clerk.confirm(f"The flights of {reservation['reservation_id']} will be {spelt}, in {speech.cabin(cabin)}.")
    clerk.change("update_reservation_flights", reservation, cabin=cabin, flights=flights, payment_id=clerk.card())


def fix_passenger(clerk: Clerk) -> None:
    reservation = clerk.reservation()
    clerk.ask("passengers")
    heard, party = clerk.heard, reservation["passengers"]
    (old,) = [each for each in party if each["first_name"] == heard["passenger"]]
    new = old | {"last_name": heard.get("surname", old["last_name"]), "dob": heard.get("born", old["dob"])}
    if "stand_in" in heard:
        if reservation["cabin"] not in clerk.policy.transferable_cabins:
            raise Refusal("against_policy", "In this cabin a seat cannot be given to another person.")
        (new,) = clerk.people(heard["stand_in"])
    if new == old:
        raise Refusal("against_policy", "A passenger cannot be taken off a reservation.")
    spelt = "{first_name} {last_name}, born {dob}".format_map(new)
    clerk.confirm(f"On {reservation['reservation_id']}, the passenger {old['first_name']} will become {spelt}.")
    party = [new if each is old else each for each in party]
    clerk.change("update_reservation_passengers", reservation, passengers=party)


def compensate(clerk: Clerk) -> None:
    reservation, policy = clerk.reservation(), clerk.policy
    statuses = clerk.statuses(reservation)
    if not statuses & {"cancelled", "delayed"}:
        raise Refusal("against_policy", "No flight of that trip is delayed or cancelled, so nothing is due.")
    is_valued = clerk.profile["membership"] in policy.compensated_members
    if not (is_valued or reservation["insurance"] == "yes" or reservation["cabin"] in policy.compensated_cabins):
        raise Refusal("against_policy", "That reservation does not qualify for compensation.")
    rate = policy.cancellation_dollars if "cancelled" in statuses else policy.delay_dollars
    amount = rate * len(reservation["passengers"])
    clerk.confirm(f"I will send you a certificate for ${amount}.")
    clerk.agent.value("send_certificate", user_id=clerk.profile["user_id"], amount=amount)


BY_WANT = {
    speech.CANCEL: cancel,
    speech.ADD_BAGS: add_bags,
    speech.CHANGE_CABIN: change_cabin,
    speech.MOVE: move,
    speech.FIX_PASSENGER: fix_passenger,
    speech.COMPENSATE: compensate,
}
