"""A solver's knowledge during one call, and the look-ups that every routine makes."""

import re
from collections.abc import Mapping

from workfloor.policies.airline.values import Values
from workfloor.policies.reasons import Reason
from workfloor.scenarios.airline import speech
from workfloor.scenarios.service import phone
from workfloor.scenarios.solver import Agent
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row

_QUESTIONS = {
    "identity": "May I have your user id and zip code?",
    "reservation": "Which reservation do you mean?",
    "flights": "Which flights would you like?",
    "cabin": "Which cabin would you like?",
    "passengers": "Who is travelling?",
    "bags": "How many checked bags?",
    "insurance": "Would you like travel insurance?",
    "payment": "How would you like to pay?",
    "reason": "May I ask why?",
}
_GUEST = re.compile(r"(?P<first_name>\S+) (?P<last_name>.+) \(born (?P<dob>.+)\)")


class Refusal(Exception):
    def __init__(self, reason: Reason, explanation: str) -> None:
        super().__init__(explanation)
        self.reason: Reason = reason


class Transfer(Exception):
    """The matter is for a human agent."""


class SecondThought(Exception):
    """The caller did not say yes."""


class Clerk:
    def __init__(self, agent: Agent[Values], opening: Mapping[str, str]) -> None:
        self.agent, self.policy = agent, agent.policy
        self.heard = dict(opening)
        """What the caller has stated about the matter in hand."""
        self.profile: Row = {}
        self._airports: dict[str, str] = {}
        self._read: dict[str, Row] = {}

    def ask(self, *topics: str) -> None:
        self.heard |= phone.ask(self.agent, " ".join(_QUESTIONS[topic] for topic in topics), *topics)

    def confirm(self, proposal: str) -> None:
        if (instead := phone.propose(self.agent, proposal)) is not None:
            self.heard |= instead
            raise SecondThought

    def identify(self) -> None:
        if self.profile:
            return
        self.ask("identity")
        profile = self.agent.call("get_user_details", user_id=self.heard["user_id"])
        if profile["address"]["zip"] != self.heard["zip"]:
            raise Refusal("not_permitted", "That zip code does not match the profile, so I cannot help with it.")
        self.profile = profile

    def reread_profile(self) -> None:
        self.profile = self.agent.call("get_user_details", user_id=self.profile["user_id"])

    def change(self, tool: str, reservation: Row, **arguments: object) -> None:
        key = reservation["reservation_id"]
        self._read[key] = self.agent.call(tool, reservation_id=key, **arguments)

    def reservations(self) -> list[Row]:
        """The caller's, but for those that are cancelled."""
        return [each for each in map(self._details, self.profile["reservations"]) if not each["status"]]

    def upcoming(self) -> list[Row]:
        return [each for each in self.reservations() if start_of(each) > self.agent.today]

    def reservation(self) -> Row:
        """The one that the caller means."""
        if key := self.heard.get("reservation_id"):
            if key not in self.profile["reservations"]:
                raise Refusal("not_permitted", "That reservation is not yours, so I cannot discuss or change it.")
            return self._details(key)
        self.ask("reservation")
        meant = self.airport(self.heard["city"]), self.date(self.heard["date"])
        (found,) = [each for each in self.reservations() if (each["destination"], start_of(each)) == meant]
        return found

    def statuses(self, reservation: Row) -> set[str]:
        return {self.agent.value("get_flight_status", **flight) for flight in numbers(reservation["flights"])}

    def airport(self, city: str) -> str:
        if not self._airports:
            self._airports = {each["city"]: each["iata"] for each in self.agent.value("list_all_airports")}
        return self._airports[city]

    def date(self, spoken: str) -> str:
        near = (clock.shift_day(self.agent.today, offset) for offset in range(-15, 45))
        return next(date for date in near if speech.day(date) == spoken)

    def methods(self, source: str) -> list[Row]:
        """From the largest balance."""
        found = [each for each in self.profile["payment_methods"].values() if each["source"] == source]
        return sorted(found, key=lambda method: -method.get("amount", 0))

    def card(self) -> str:
        """The id of the credit card that the caller named."""
        named = self.heard["brand"].lower(), self.heard["digits"]
        (key,) = [each["id"] for each in self.methods("credit_card") if (each["brand"], each["last_four"]) == named]
        return str(key)

    def people(self, spoken: str) -> list[Row]:
        known = {each["first_name"]: each for each in self.profile["saved_passengers"]}
        known["me"] = self.profile["name"] | {"dob": self.profile["dob"]}
        names = re.split(", | and ", spoken)
        return [guest.groupdict() if (guest := _GUEST.fullmatch(name)) else known[name] for name in names]

    def free_bags(self, cabin: str, heads: int) -> int:
        return self.policy.allowance(self.profile["membership"], cabin, heads)

    def _details(self, key: str) -> Row:
        if key not in self._read:
            self._read[key] = self.agent.call("get_reservation_details", reservation_id=key)
        return self._read[key]


def start_of(reservation: Row) -> str:
    return str(reservation["flights"][0]["date"])


def numbers(flights: list[Row]) -> list[Row]:
    """Flights as the tools take them."""
    return [{"flight_number": flight["flight_number"], "date": flight["date"]} for flight in flights]
