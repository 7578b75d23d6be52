"""A trip that a caller wants to book."""

from collections.abc import Sequence
from dataclasses import dataclass

from workfloor.scenarios.airline import lines, speech, wishes
from workfloor.scenarios.airline.lines import Facts
from workfloor.scenarios.airline.outcomes import Payments
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.airline.wishes import Choice
from workfloor.scenarios.airline.world.builder import Person
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row


@dataclass
class Booking:
    scene: Scene
    out: Choice
    back: Choice | None
    cabin: str
    party: Sequence[Person]
    bags: int
    insured: bool

    @property
    def route(self) -> tuple[str, str]:
        return self.scene.home, self.out.journey[-1]["destination"]

    @property
    def city(self) -> str:
        return speech.city(self.route[1])

    @property
    def dollars(self) -> int:
        flights = [*self.out.journey, *(self.back.journey if self.back else ())]
        return self.scene.price(flights, self.cabin, len(self.party), bags=self.bags, insured=self.insured) // 100

    def facts(self) -> Facts:
        scene, about = self.scene, f"the new trip to {self.city}"
        return {
            "flights": self._flights(),
            "reservation": scene.line(f"I had no reservation for {about} before this call."),
            "cabin": self.cabin_line(),
            "passengers": scene.line(
                f"The booking to {self.city} is for {{party}}, and nobody else.",
                f"Travelling on {about}: {{party}}. That's all.",
                party=lines.named(scene, self.party),
            ),
            "bags": scene.line(
                f"Altogether there will be {{bags}} on {about}.",
                f"Put down {{bags}} for {about}, counting everyone.",
                bags=speech.bags(self.bags),
            ),
            "insurance": scene.line(
                f"I'd like {about} {{insurance}}.",
                f"Book {about} {{insurance}}, please.",
                insurance=speech.WITH_INSURANCE if self.insured else speech.WITHOUT_INSURANCE,
            ),
            "payment": lines.pays(scene, about),
            "reason": scene.line("The new trip is for a wedding.", "The new trip is to see old friends."),
        }

    def cabin_line(self) -> str:
        return self.scene.line(
            f"Make it {{cabin}} to {self.city}.",
            f"For {self.city} I want the {{cabin}} cabin.",
            cabin=speech.cabin(self.cabin),
        )

    def expect(self, paying: Row | Payments | None = None) -> None:
        scene = self.scene
        back = self.back.journey if self.back else ()
        terms: Row = {"cabin": self.cabin, "party": self.party, "bags": self.bags, "insured": self.insured}
        scene.expect_booking(self.out.journey, back, **terms, paying=paying or scene.cards[0])
        wishes.mark(scene, self.out)
        if paying is None:
            scene.mistakable(*scene.cards)

    def _flights(self) -> str:
        stated = {
            "origin": speech.city(self.scene.home),
            "to": self.city,
            "leaving": speech.day(self.out.date),
            "wish": self.out.wish,
        }
        if self.back is None:
            return self.scene.line(
                "It's one way, from {origin} to {to} on {leaving}. I want {wish}.",
                "From {origin} to {to} on {leaving}, with no return. Give me {wish}.",
                **stated,
            )
        return self.scene.line(
            "It's a round trip from {origin} to {to}. Going out on {leaving}, I want {wish}. Coming back on "
            "{returning}, I want {return_wish}.",
            "From {origin} to {to} and back. Out on {leaving}: {wish}. Home on {returning}: {return_wish}.",
            **stated,
            returning=speech.day(self.back.date),
            return_wish=self.back.wish,
        )


def plan(
    scene: Scene,
    wish: str,
    *,
    return_wish: str | None = None,
    cabin: str | None = None,
    party: Sequence[Person] | None = None,
) -> Booking:
    rng = scene.rng
    cabin, party = cabin or rng.choice(t.CABINS), party or scene.party()
    heads, nonstop = len(party), bool({wish, return_wish} & set(speech.NONSTOP_WISHES))
    while True:
        to = scene.destination(nonstop=nonstop)
        dates = wishes.days_from(scene, scene.state.today, *range(3, 19))
        out, back = wishes.choose(scene, (scene.home, to), dates, [wish], cabin, heads), None
        if out and return_wish:
            dates = wishes.days_from(scene, out.date, *range(2, 11))
            back = wishes.choose(scene, (to, scene.home), dates, [return_wish], cabin, heads)
        if out and (back or not return_wish):
            return Booking(scene, out, back, cabin, party, rng.randint(0, min(2 * heads + 1, 7)), rng.random() < 0.4)
