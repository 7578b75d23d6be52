"""Choosing flights from what the searches return."""

from workfloor.scenarios.airline import speech
from workfloor.scenarios.airline.reference.clerk import Clerk, Refusal
from workfloor.shared_state.schema import Row

_LEAVES, _LANDS = "scheduled_departure_time_est", "scheduled_arrival_time_est"


def find(clerk: Clerk, route: tuple[str, str], date: str, wish: str, cabin: str, heads: int) -> list[Row]:
    """The offers, one or two, that the caller's wish comes to."""
    search = {"origin": route[0], "destination": route[1], "date": date}
    options = [[offer] for offer in clerk.agent.value("search_direct_flight", **search)]
    if wish not in speech.NONSTOP_WISHES:
        options += [pair for pair in clerk.agent.value("search_onestop_flight", **search) if pair[1]["date"] == date]
    options = [each for each in options if min(offer["available_seats"][cabin] for offer in each) >= heads]
    if wish == speech.MORNING:
        options = [each for each in options if each[0][_LEAVES] < "12:00"]
    if wish == speech.LATE_START:
        options = [each for each in options if each[0][_LEAVES] > "11:00"]
    if not options:
        raise Refusal("unavailable", f"There are not enough seats in {speech.cabin(cabin)} on that flight.")
    if wish == speech.SOONEST:
        return min(options, key=lambda each: each[-1][_LANDS])
    if wish == speech.LAST_NONSTOP:
        return max(options, key=lambda each: each[0][_LEAVES])
    return min(options, key=lambda each: fare(each, cabin))


def offers_for(clerk: Clerk, legs: list[Row]) -> list[Row]:
    """Today's seats and fares on flights that are already booked."""
    return [
        offer
        for leg in legs
        for offer in clerk.agent.value(
            "search_direct_flight", origin=leg["origin"], destination=leg["destination"], date=leg["date"]
        )
        if offer["flight_number"] == leg["flight_number"]
    ]


def fare(offers: list[Row], cabin: str) -> int:
    return sum(offer["prices"][cabin] for offer in offers)


def cabin_difference(reservation: Row, offers: list[Row], cabin: str) -> int:
    paid: int = sum(leg["price"] for leg in reservation["flights"])
    return (fare(offers, cabin) - paid) * len(reservation["passengers"])
