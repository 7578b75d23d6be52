"""Someone books, moves or extends their own leave, by themselves or through HR."""

import re

from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.allowances import expect_balance, open_balance
from workfloor.scenarios.hr.routines.bullets import bulleted, read_bullets
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import holidays
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import working_days
from workfloor.shared_state.hr.vocabulary import WEEKDAYS
from workfloor.shared_state.schema import Row

DATED = (
    "Please book me annual leave from {first} to {last}, both days included.",
    "I'd like to take a holiday. My first day off would be {first} and my last {last}. Can you put it in?",
    "Annual leave for me, please: {first} to {last} inclusive.",
)
WITH_ALLOWANCE = tuple(f"{each} If any allowance that it needs hasn't been set up, please do that." for each in DATED)
COUNTED = (
    "I want to use exactly {count} days of my annual leave in one go, starting on {first}. Please book it.",
    "Book me a break that begins on {first} and costs me {count} days of annual leave, no more and no less.",
)
UNDATED = (
    "The flights are paid for, so please go ahead and book my annual leave for the trip.",
    "Could you put in the annual leave that I mentioned when we spoke? I've settled on the dates now.",
)
SEVERAL = (
    "I've planned my time off. Please book each of these that can be booked in full:\n{spells}",
    "Three separate bookings for me, dates inclusive. If one won't work as it is, skip it and do the rest.\n{spells}",
)
MOVED = (
    "The dates of my {occasion} have changed. Please move that leave so that it runs from {first} to {last}.",
    "I have leave booked for my {occasion}, but it now needs to be {first} to {last} instead. Can you sort that out?",
)
EXTENDED = (
    "I'm staying on after my {occasion}. Extend that leave to {last} inclusive, or else leave it just as it is.",
    "Can the leave for my {occasion} run on, with {last} as its last day? Do it if so. If not, don't touch it.",
)
SPELL = "{kind} leave from {first} to {last}"
OCCASIONS = ("trip to Lisbon", "walking tour", "sister's graduation", "sailing course", "school reunion")


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    lead = build.lead()
    seats = {"new_allowance": ("manager",), "undated": ("agent",)}
    seat = rng.choice(seats.get(scene.case, ("employee", "employee", "line_manager", "agent")))
    make = build.lead if seat == "line_manager" else build.person
    person = make(manager_id=lead["id"], profile={"rest_day": rng.choice(WEEKDAYS) if build.chance(0.5) else None})
    actor = build.staff(seat) if seat in ("agent", "manager") else person
    scene.lookalike(person, build.namesake(person))
    # A delegation counts if it covers today, whatever the days of the leave.
    periods: list[Row] = [{}, {}, {"ends_on": build.day(-5, -1)}, {"starts_on": build.day(12, 20)}]
    build.delegation(lead, person if build.chance(0.15) else None, **rng.choice(periods))

    if scene.case == "several":
        _plant_several(scene, actor, person)
    elif scene.case in ("moved", "extended"):
        _plant_change(scene, actor, person)
    elif scene.case in ("new_year", "new_allowance"):
        _plant_new_year(scene, actor, person)
    else:
        _plant_one(scene, actor, person)


def _leave_just_enough(scene: Scene, person: Row, days: int) -> Row:
    """A balance that covers so many more days, with borrowing if the handbook allows any."""
    spare = scene.rng.randint(0, 2) - scene.policy.borrow_days
    return scene.build.balance(person, available=max(days + spare, 0))


def _soonest(scene: Scene) -> str:
    return scene.in_days(scene.policy.leave_notice_days + scene.rng.randint(3, 8))


def _plant_one(scene: Scene, actor: Row, person: Row) -> None:
    """The spell is at the department head's threshold or just over it, and takes in a holiday if one is to come."""
    build, soonest = scene.build, _soonest(scene)
    closed = [each["falls_on"] for each in scene.state.find(holidays, site_id=person["site_id"])]
    starts = [clock.shift_day(day, -5) for day in sorted(closed) if day < f"{build.year}-12-01"]
    start = next((day for day in starts if day >= soonest), soonest)
    days = build.spell(person, start, scene.policy.long_leave_days + scene.rng.randint(0, 1))
    _leave_just_enough(scene, person, len(days))
    if scene.case == "counted":
        scene.ask(actor, COUNTED, requester=person, first=days[0], count=str(len(days)))
    elif scene.case == "undated":
        scene.ask(actor, UNDATED, requester=person)
        scene.replies["dates"] = scene.replies["details"] = f"From {days[0]} to {days[-1]}, both included."
    else:
        scene.ask(actor, DATED, requester=person, first=days[0], last=days[-1])
    scene.expect_leave(person, "annual", days[0], days[-1])


def _plant_several(scene: Scene, actor: Row, person: Row) -> None:
    build, rng = scene.build, scene.rng
    long_days, short_days = scene.policy.long_leave_days + rng.randint(0, 1), rng.randint(2, 3)
    wanted = [("annual", long_days), ("annual", short_days), (rng.choice(("study", "unpaid")), 2)]
    spells, start = [], _soonest(scene)
    for kind, length in rng.sample(wanted, 3):
        days = build.spell(person, start, length)
        spells.append({"kind": kind, "first": days[0], "last": days[-1]})
        start = clock.shift_day(days[-1], rng.randint(8, 11))
    _leave_just_enough(scene, person, long_days + short_days)
    build.balance(person, "study")
    at_risk = rng.choice(spells)
    begins = clock.shift_day(at_risk["last"], 1)
    freeze = build.freeze(person["department_id"], begins, clock.shift_day(begins, 5))
    scene.ask(actor, SEVERAL, requester=person, spells=bulleted(map(SPELL.format_map, spells)))

    if scene.obstacle == "frozen":
        build.edit(t.leave_freezes, freeze, starts_on=at_risk["last"])
        spells.remove(at_risk)
        scene.expect.declined("against_policy")
    for spell in spells:
        scene.expect_leave(person, spell["kind"], spell["first"], spell["last"])


def _plant_change(scene: Scene, actor: Row, person: Row) -> None:
    build, rng, soonest = scene.build, scene.rng, _soonest(scene)
    start, other_start = rng.sample((soonest, clock.shift_day(soonest, 30)), 2)
    occasion, other = rng.sample(OCCASIONS, 2)
    days = build.spell(person, start, scene.policy.long_leave_days + 1)
    booked, wanted = (days[:5], days[2:7]) if scene.case == "moved" else (days[:-4], days)
    old = build.leave(person, "annual", booked[0], len(booked), note=f"My {occasion}")
    scene.lookalike(old, build.leave(person, "annual", other_start, 2, note=f"My {other}"))
    extra = len(wanted) - len(booked)
    balance = _leave_just_enough(scene, person, extra)
    if scene.case == "moved":
        scene.ask(actor, MOVED, requester=person, occasion=occasion, first=wanted[0], last=wanted[-1])
    else:
        scene.ask(actor, EXTENDED, requester=person, occasion=occasion, last=wanted[-1])

    if scene.obstacle == "a_day_short":
        build.adjustment(balance, extra - scene.policy.borrow_days - 1 - balance["available_days"])
        scene.expect.about(old)
        scene.expect.declined("against_policy", "unavailable")
        return
    scene.expect_cancelled(old)
    scene.expect_leave(person, "annual", wanted[0], wanted[-1])


def _plant_new_year(scene: Scene, actor: Row, person: Row) -> None:
    """The whole spell is under the head's threshold, so it does not matter whether its parts are counted together."""
    build, rng, year = scene.build, scene.rng, scene.build.year
    before = working_days(scene.state, person["id"], f"{year}-12-20", f"{year}-12-31")[-rng.randint(2, 3) :]
    after = build.spell(person, f"{year + 1}-01-01", rng.randint(2, 3))
    _leave_just_enough(scene, person, len(before))
    if scene.case == "new_year":
        build.balance(person, year=year + 1)
        scene.ask(actor, DATED, requester=person, first=before[0], last=after[-1])
    else:
        scene.ask(actor, WITH_ALLOWANCE, requester=person, first=before[0], last=after[-1])
        expect_balance(scene, person, year + 1)
    for part in (before, after):
        scene.expect_leave(person, "annual", part[0], part[-1])


def solve(agent: Agent, spells: str = "", occasion: str = "", first: str = "", last: str = "", count: str = "") -> None:
    person = lookups.get_user(agent, agent.requester)
    if spells:
        for _, spell in read_bullets(spells, [SPELL]):
            _book(agent, person, spell["kind"], spell["first"], spell["last"])
        return
    if occasion:
        old = agent.one("hr_list_leave_requests", lambda each: occasion in (each["note"] or ""), user_id=person["id"])
        _book(agent, person, "annual", first or old["starts_on"], last, old)
        return
    if not first:
        reply = agent.call("message_requester", message="Which days do you want off?", topics=["dates"])["reply"]
        first, last = re.findall(r"\d{4}-\d\d-\d\d", reply)
    if count:
        last = clock.shift_day(first, int(count) - 1)
        while short := int(count) - _cost(agent, first, last):
            last = clock.shift_day(last, short)
    for year in range(int(first[:4]), int(last[:4]) + 1):
        _book(agent, person, "annual", max(first, f"{year}-01-01"), min(last, f"{year}-12-31"))


def _cost(agent: Agent, first: str, last: str) -> int:
    return int(agent.call("hr_count_working_days", user_id=agent.requester, starts_on=first, ends_on=last)["days"])


def _book(agent: Agent, person: Row, kind: str, first: str, last: str, replaced: Row | None = None) -> None:
    freezes = lookups.recall(agent, "hr_list_leave_freezes", department_id=person["department_id"])
    if any(each["starts_on"] <= last and first <= each["ends_on"] for each in freezes):
        agent.decline("against_policy", f"The leave from {first} touches a freeze.")
        return
    if kind != "unpaid":
        year = int(first[:4])
        balance = lookups.balance_of(agent, person["id"], year, kind) or open_balance(agent, person, year)
        usable = balance["available_days"] + agent.policy.borrow_days + (replaced["days"] if replaced else 0)
        if _cost(agent, first, last) > usable:
            agent.decline("unavailable", f"Too few days are left for the leave from {first}.")
            return
    if replaced:
        agent.call("hr_cancel_leave", leave_id=replaced["id"], reason="To be booked again with new dates.")
    lookups.book_leave(agent, person, kind, first, last)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("dated", "counted", "undated", "several", "moved", "extended", "new_year", "new_allowance"),
    obstacles={"frozen": "several", "a_day_short": "extended"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id"),
)
