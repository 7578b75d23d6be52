"""People give notice, change their last day or decide to stay. Their case, profile and later leave follow."""

from typing import NamedTuple

from workfloor.policies.hr.dues import earliest_last_day
from workfloor.scenarios.company.lookups import find_people
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import stages
from workfloor.scenarios.hr.routines.bullets import bulleted, read_bullets
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import booked_leave
from workfloor.shared_state.hr.vocabulary import SERVICE_CENTRE
from workfloor.shared_state.schema import Row

FOR_THE_TEAM = (
    "It has been quite a week in my team. Please put this on record, with whatever follows from it:\n{notices}",
    "Leaver news about my people, for you to process today.\n{notices}",
    "After talking to each of them this morning:\n{notices}\nThey are all in my team. Could you do HR's side of it?",
)
FOR_MYSELF = (
    "I am resigning, as of today. Please process my notice, with the earliest last day that the rules allow, even if "
    "it falls on a weekend or a holiday.",
    "With some sadness I'm handing in my notice. Can you record it? Make my last day the first date permitted, "
    "whether or not it is a working day.",
)
RESIGNS = "{name} has resigned, and leaves on {day}."
RESIGNS_SOONEST = "{name} gave notice today. The last day is to be the earliest date allowed, working day or not."
MOVES = "{name}, who is working out their notice, will now finish on {day}."
STAYS = "{name} has withdrawn their resignation, and is staying with us."
OFFBOARDING = "Offboarding"


class Item(NamedTuple):
    template: str
    on_probation: bool = False


CASES = {
    "own_notice": (Item(RESIGNS_SOONEST),),
    "as_soon_as_allowed": (Item(RESIGNS_SOONEST), Item(RESIGNS_SOONEST, on_probation=True)),
    "named_days": (Item(RESIGNS), Item(RESIGNS, on_probation=True)),
    "second_thoughts": (Item(MOVES), Item(STAYS)),
    "one_stays_one_goes": (Item(STAYS), Item(RESIGNS)),
    "busy_week": (Item(MOVES), Item(RESIGNS), Item(STAYS), Item(RESIGNS_SOONEST, on_probation=True)),
}


class Notice(NamedTuple):
    person: Row
    template: str
    day: str
    case: Row | None


def plant(scene: Scene) -> None:
    build, rng, items = scene.build, scene.rng, CASES[scene.case]
    actor = build.staff("agent", build.hr_group(SERVICE_CENTRE)) if build.chance(0.75) else build.staff("manager")
    lead = build.lead()
    notices = [_notice(scene, build.person(manager_id=lead["id"], **_terms(scene, item)), item) for item in items]
    first, last = notices[0], notices[-1]
    namesake = _notice(scene, build.namesake(first.person), items[0])
    scene.lookalike(first.person, namesake.person)
    if first.case and namesake.case:
        scene.lookalike(first.case, namesake.case)
    asker = first.person if scene.case == "own_notice" else lead
    scene.replies["dates"] = "The dates are as I gave them. I can't agree to any other."
    if asker is lead:
        lines = [each.template.format(name=each.person["name"], day=each.day) for each in notices]
        scene.ask(actor, FOR_THE_TEAM, requester=asker, notices=bulleted(rng.sample(lines, len(lines))))
    else:
        scene.ask(actor, FOR_MYSELF, requester=asker)

    if scene.obstacle == "short_notice":
        ended = scene.in_days(-6)
        build.edit(users, last.person, started_on=clock.shift_day(ended, -scene.policy.probation_days))
        build.edit(t.profiles, build.profile(last.person), probation_ends_on=ended)
        scene.expect.declined("against_policy")
    elif scene.obstacle == "not_their_report" and last.case:
        build.edit(users, last.person, manager_id=lead["manager_id"])
        for task in scene.state.find(t.tasks, case_id=last.case["id"], assignee_id=lead["id"]):
            build.edit(t.tasks, task, assignee_id=lead["manager_id"])
        scene.expect.about(last.case)
        scene.expect.declined("not_permitted", "against_policy")
    for notice in notices[:-1] if scene.obstacle else notices:
        _expect_notice(scene, notice, asker)


def _terms(scene: Scene, item: Item) -> Row:
    if item.on_probation:
        return {"started_on": scene.build.workday(-50, -32)}
    return {"vip": scene.build.chance(0.15)}


def _notice(scene: Scene, person: Row, item: Item) -> Notice:
    build, policy, case = scene.build, scene.policy, None
    if item.template == RESIGNS_SOONEST:
        day = earliest_last_day(policy, build.profile(person), scene.state.today)
    elif item.on_probation:
        day = build.workday(policy.probation_notice_days + 1, policy.notice_days - 2)
    elif item.template == MOVES:
        # Too soon for a notice that is given today, but this one counts from when its case was opened.
        day = build.workday(policy.notice_days - 5, policy.notice_days - 1)
    else:
        day = build.workday(policy.notice_days + 1, policy.notice_days + 10)
    if item.template != STAYS:
        _book_leave_around(scene, person, day, item)
    if item.template in (MOVES, STAYS):
        agreed = build.workday(policy.notice_days + 39, policy.notice_days + 44) if item.template == MOVES else day
        case = build.case(OFFBOARDING, person, effective_on=agreed, created_at=build.ago(days=(7, 14)))
        build.edit(t.profiles, build.profile(person), last_day_on=agreed)
        stages.plant_stages(scene, case, 1, [stages.HANDOVER_PLAN])
    return Notice(person, item.template, day, case)


def _book_leave_around(scene: Scene, person: Row, last_day: str, item: Item) -> None:
    """Leave that starts after the last day, and leave that does not, which may run past it all the same."""
    build, ahead = scene.build, scene.build.days_until(last_day)
    if not item.on_probation:
        build.leave(person, starts_on=build.workday(ahead - 3, ahead - 1), days=scene.rng.randint(1, 4))
    for state in scene.rng.sample(("approved", "pending"), 1 if item.on_probation else 2):
        soonest = max(ahead + 1, scene.policy.leave_notice_days + 1)
        build.leave(person, starts_on=build.free_spell(person, 2, soonest, soonest + 35)[0], days=2, state=state)


def _expect_notice(scene: Scene, notice: Notice, asker: Row) -> None:
    expect, (person, template, day, case) = scene.expect, notice
    expect.changed(scene.build.profile(person), last_day_on=None if template == STAYS else day)
    if case and template == STAYS:
        scene.expect_cancelled(case)
        return
    if case:
        expect.changed(case, effective_on=day)
        for task in queries.open_tasks(scene.state, case["id"]):
            expect.may_change(task, "due_on")
    else:
        service = scene.build.service(OFFBOARDING)
        scene.expect_launch(scene.expect_case(service, person, asker, effective_on=day), service, 1)
    for leave in booked_leave(scene.state, person["id"], day):
        if leave["starts_on"] > day:
            scene.expect_cancelled(leave)
        else:
            expect.about(leave)


def solve(agent: Agent, notices: str = "") -> None:
    if not notices:
        _record(agent, lookups.get_user(agent, agent.requester), RESIGNS_SOONEST, None)
    for template, notice in read_bullets(notices, (RESIGNS, RESIGNS_SOONEST, MOVES, STAYS)):
        if theirs := [each for each in find_people(agent, notice["name"]) if each["manager_id"] == agent.requester]:
            _record(agent, theirs[0], template, notice.get("day"))
        else:
            agent.decline("not_permitted", f"Only {notice['name']} or their own line manager may ask for that.")


def _record(agent: Agent, person: Row, template: str, day: str | None) -> None:
    profile, case = lookups.profile_of(agent, person["id"]), stages.open_case_of(agent, OFFBOARDING, person)
    if case and template == STAYS:
        agent.call("hr_cancel_case", case_id=case["id"], reason="The resignation has been withdrawn.")
        agent.call("hr_update_profile", profile_id=profile["id"], clear=["last_day_on"])
        return
    earliest = earliest_last_day(agent.policy, profile, case["created_at"][:10] if case else agent.today)
    day = day or earliest
    if day < earliest:
        agent.decline("against_policy", f"The earliest last day for {person['name']} is {earliest}.")
        return
    if case:
        agent.call("hr_update_case", case_id=case["id"], effective_on=day)
    else:
        service = lookups.service_named(agent, OFFBOARDING)
        case = lookups.open_case(agent, service, person, f"Resignation of {person['name']}", effective_on=day)
        lookups.launch(agent, case, 1)
    agent.call("hr_update_profile", profile_id=profile["id"], last_day_on=day)
    for leave in agent.all("hr_list_leave_requests", user_id=person["id"], booked=True):
        if leave["starts_on"] > day:
            agent.call("hr_cancel_leave", leave_id=leave["id"], reason="It starts after the last day.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(CASES),
    obstacles={"short_notice": "named_days", "not_their_report": "second_thoughts"},
    unentitled=("not_their_report",),
    traps=("missed_follow_up", "skipped_lookup", "lookalike_id", "stopping_early"),
)
