"""Seeds the leave that people have taken and booked."""

from contextlib import suppress

from workfloor.scenarios.hr.world.builder import Builder
from workfloor.scenarios.hr.world.leave import NoRoom
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import is_at_work
from workfloor.shared_state.hr.queries import is_eligible
from workfloor.shared_state.hr.vocabulary import SICK_NOTE
from workfloor.shared_state.schema import Row

_REQUESTS = 580
_KINDS = {"annual": 70, "sick": 18, "study": 4, "compassionate": 3, "unpaid": 3, "parental": 2}
_DAYS = {"annual": (1, 2, 3, 4, 5, 5, 5, 8, 10), "sick": (1, 1, 1, 2, 2, 3, 4, 6), "parental": (10, 15, 20)}


def seed_leave(build: Builder, people: list[Row]) -> None:
    present = [each for each in people if each["active"] and each["manager_id"]]
    for person in present:
        if not is_at_work(build.state, person):
            kind = "annual" if person["employment"] == "employee" else "sick"
            starts_on = build.spell(person, build.day(-7, -6), 3)[build.rng.randint(0, 2)]
            build.leave(person, kind, min(starts_on, build.state.today), ends_on=person["away_until"])
    last_year = f"{build.year - 1}-01-01"
    veterans = [each for each in present if each["employment"] == "employee" and each["started_on"] < last_year]
    for person in build.rng.sample(veterans, 24):
        _carry_over(build, person)
    for _ in range(_REQUESTS):
        with suppress(NoRoom):
            _book(build, build.rng.choice(present), build.weighted(_KINDS))


def _carry_over(build: Builder, person: Row) -> None:
    left = build.rng.randint(1, build.policy.carry_over_days + 2)
    old, days = build.balance(person, year=build.year - 1, available=left), min(left, build.policy.carry_over_days)
    at = build.between(f"{build.year}-01-05T09:00:00Z", f"{build.year}-01-23T16:00:00Z")
    build.adjustment(old, -days, "carry_over", created_at=at)
    build.adjustment(build.balance(person), days, "carry_over", created_at=clock.shift(at, minutes=1))


def _book(build: Builder, person: Row, kind: str) -> None:
    """One request, unless the person is not eligible for it or has not the days."""
    offer, days = build.leave_type(kind), build.rng.choice(_DAYS.get(kind, (1, 2, 3)))
    ahead = offer["needs_approval"] and build.chance(0.3)
    soonest = build.policy.leave_notice_days + 2
    starts_on = build.free_spell(person, days, *((soonest, 65) if ahead else (-180, -3)))[0]
    if not is_eligible(person, offer, clock.shift_day(min(starts_on, build.state.today), -50)):
        return
    if offer["has_balance"] and build.balance(person, kind, int(starts_on[:4]))["available_days"] < days:
        return
    if not offer["needs_approval"]:
        by_hr = kind == "sick" and (days > build.policy.self_certified_days or build.chance(0.15))
        if by_hr:
            _record(build, person, starts_on, days)
        else:
            build.leave(person, kind, starts_on, days)
        return
    state = build.weighted({"approved": 17, "pending": 8 if ahead else 0, "cancelled": 1, "rejected": 1})
    leave = build.leave(person, kind, starts_on, days, state)
    if state == "cancelled":
        build.note(leave, author=person, text=build.say("leave_cancelled"))


def _record(build: Builder, person: Row, starts_on: str, days: int) -> None:
    """Sick leave as HR records it."""
    clerk_id = build.clerk(other_than=person["id"])["id"]
    leave = build.leave(person, "sick", starts_on, days, created_by_id=clerk_id)
    stamps = {"created_by_id": clerk_id, "created_at": leave["created_at"]}
    body = build.say("off_sick", name=person["name"], first=starts_on, last=leave["ends_on"])
    build.notification(leave, person["manager_id"], subject=f"Absence of {person['name']}", body=body, **stamps)
    if days > build.policy.self_certified_days:
        build.document(person, SICK_NOTE, **stamps)
