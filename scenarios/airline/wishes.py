"""Finding a day on which a caller's wish for a flight has exactly one answer."""

from collections.abc import Sequence
from typing import NamedTuple

from workfloor.scenarios.airline import speech
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.airline.world import timetable
from workfloor.scenarios.airline.world.timetable import Journey, fare, has_room, lands, leaves
from workfloor.shared_state import clock


class Choice(NamedTuple):
    wish: str
    journey: Journey
    runner_up: Journey

    @property
    def date(self) -> str:
        return str(self.journey[0]["date"])


def days_from(scene: Scene, date: str, *offsets: int) -> list[str]:
    """These days, shuffled."""
    return [clock.shift_day(date, offset) for offset in scene.rng.sample(offsets, len(offsets))]


def choose(
    scene: Scene, route: tuple[str, str], dates: Sequence[str], wishes: Sequence[str], cabin: str, heads: int
) -> Choice | None:
    """The first of the wishes that one of the dates settles."""
    found = (settle(scene, route, date, wish, cabin, heads) for wish in wishes for date in dates)
    return next(filter(None, found), None)


def settle(scene: Scene, route: tuple[str, str], date: str, wish: str, cabin: str, heads: int) -> Choice | None:
    """None if there is a tie, or too little to choose from."""
    options = timetable.journeys(scene.state, *route, date)
    if wish in speech.NONSTOP_WISHES:
        options = [journey for journey in options if len(journey) == 1]
    if wish == speech.LATE_START:
        options = [journey for journey in options if leaves(journey[0]).hour >= 11]
    on_sale = [journey for journey in options if has_room(journey, heads, [cabin])]
    # "The last nonstop" could be read in two ways if the last one in the timetable were full.
    if len(on_sale) < 2 or (wish in (speech.MORNING, speech.LAST_NONSTOP) and on_sale != options):
        return None
    best, second, *_ = sorted(on_sale, key=lambda journey: _rank(journey, wish, cabin))
    return Choice(wish, best, second) if _rank(best, wish, cabin) != _rank(second, wish, cabin) else None


def mark(scene: Scene, choice: Choice) -> None:
    """Name the runner-up as a look-alike."""
    scene.mistakable(choice.journey[0], choice.runner_up[0])


def _rank(journey: Journey, wish: str, cabin: str) -> int:
    if wish in (speech.SOONEST, speech.MORNING, speech.LAST_NONSTOP):
        time = lands(journey[-1]) if wish == speech.SOONEST else leaves(journey[0])
        return (60 * time.hour + time.minute) * (-1 if wish == speech.LAST_NONSTOP else 1)
    return fare(journey, cabin)
