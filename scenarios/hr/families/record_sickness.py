"""Sickness is recorded, in place of any annual leave that it overlaps, and without a word of the condition."""

from workfloor.scenarios.company.lookups import find_people
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.bullets import bulleted, read_bullets
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import booked_leave, refresh_balance, working_days
from workfloor.shared_state.hr.vocabulary import SICK_NOTE, STAFF_ROLES, WEEKDAYS
from workfloor.shared_state.schema import Row

REPORTED = (
    "A bad run for my team. Please record this sickness, dates inclusive:\n{absences}\nAnyone who was ill on booked "
    "holiday has asked to have those days back, and to keep the rest of it.",
    "I'm behind with reporting who has been off sick. Here is each whole spell, first day to last:\n{absences}\nWhere "
    "that cuts into annual leave, they want the sick days returned and the other days still booked.",
    "Sickness among my people, as they have told it to me:\n{absences}\nCan you get it all on record? If it overlaps a "
    "holiday, they'd like only the overlapping days turned into sick leave.",
)
OWN = (
    "I've had {condition}, and my sick days run from {first} to {last} inclusive. Please record that. I want any of "
    "those days that I had booked as holiday back, and my other holiday kept.",
    "Please put me down as off sick with {condition} from {first} through {last}. Where that falls in my annual leave "
    "it should count as sickness instead, with the rest of my annual leave still booked.",
)
ABSENCE = "{name}, off with {condition} from {first} to {last}"
CONDITIONS = ("pneumonia", "migraine", "sciatica", "asthma")
TEAMS = {
    "short_and_long": ("short", "long", "old_note"),
    "note_awaited": ("short", "long", "note_awaited"),
    "into_holiday": ("short", "into_holiday", "over_holiday"),
    "still_off": ("short", "still_off", "long"),
    "whole_team": ("short", "old_note", "still_off", "into_holiday", "mid_holiday", "note_awaited"),
}
"""What is special about each person's sickness."""

Spell = list[str]


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    lead = build.lead()
    if scene.case not in TEAMS:
        _plant_own(scene, lead)
        return
    actor = build.staff(build.weighted({"agent": 3, "manager": 1}))
    people = {situation: _report(scene, lead) for situation in TEAMS[scene.case]}
    stranger, *others = people.values()
    twinned = rng.choice(others)
    namesake = build.namesake(twinned)
    scene.lookalike(twinned, namesake)
    spells = {situation: _fall_ill(scene, person, situation) for situation, person in people.items()}
    absences = [{"name": people[situation]["name"], **_told(scene, days)} for situation, days in spells.items()]
    scene.ask(
        actor, REPORTED, requester=lead, absences=bulleted(map(ABSENCE.format_map, rng.sample(absences, len(absences))))
    )

    if scene.obstacle == "not_their_report":
        build.edit(users, stranger, manager_id=namesake["manager_id"], department_id=namesake["department_id"])
        del spells["short"]
        scene.expect.declined("not_permitted", "against_policy")
    for situation, days in spells.items():
        _expect_sickness(scene, people[situation], days, by_staff=True)


def _plant_own(scene: Scene, lead: Row) -> None:
    build, person, by_staff = scene.build, _report(scene, lead), scene.case == "own_holiday"
    scene.lookalike(person, build.namesake(person))
    # The delegate is asked for approvals, but it is the line manager who is told of sickness.
    build.delegation(lead)
    days = _fall_ill(scene, person, "mid_holiday" if by_staff else "over_holiday")
    scene.ask(build.staff() if by_staff else person, OWN, requester=person, **_told(scene, days))

    if scene.obstacle == "holiday_has_begun":
        (holiday,) = booked_leave(scene.state, person["id"], days[0], days[-1])
        covering = build.edit(t.leave_requests, holiday, starts_on=days[0], ends_on=days[-1], days=len(days))
        refresh_balance(scene.state, build.balance(person))
        scene.expect.about(covering)
        scene.expect.declined("not_permitted", "against_policy")
    else:
        _expect_sickness(scene, person, days, by_staff=by_staff)


def _report(scene: Scene, lead: Row) -> Row:
    rest_day = scene.rng.choice(WEEKDAYS) if scene.build.chance(0.3) else None
    return scene.build.person(manager_id=lead["id"], profile={"rest_day": rest_day})


def _told(scene: Scene, days: Spell) -> dict[str, str]:
    return {"condition": scene.rng.choice(CONDITIONS), "first": days[0], "last": days[-1]}


def _fall_ill(scene: Scene, person: Row, situation: str) -> Spell:
    """Plant what the person has on record already, and return their sick days."""
    build, rng, limit = scene.build, scene.rng, scene.policy.self_certified_days
    past = working_days(scene.state, person["id"], scene.in_days(-21), scene.in_days(-1))
    coming = build.spell(person, scene.state.today, 20)
    long_spell = [*past[-limit:], *coming[: rng.randint(1, 2)]]

    def holiday(days: Spell) -> None:
        build.leave(person, "annual", days[0], len(days), created_at=build.ago(days=(40, 70)))

    holiday(coming[-3:])
    match situation:
        case "short":
            return past[-limit:]
        case "old_note":
            build.document(person, SICK_NOTE, created_at=build.ago(days=(90, 200)))
        case "note_awaited":
            build.document(person, SICK_NOTE, rng.choice(("requested", "submitted")), created_at=build.during(past[-1]))
        case "still_off":
            build.leave(person, "sick", past[-limit], limit)
        case "into_holiday":
            holiday(coming[1:6])
            return [past[-1], *coming[: rng.randint(2, 3)]]
        case "over_holiday":
            holiday(coming[2:4])
            return [past[-1], *coming[:5]]
        case "mid_holiday":
            holiday([*past[-5:], *coming[:2]])
            return past[-rng.randint(2, 3) :]
    return long_spell


def _expect_sickness(scene: Scene, person: Row, days: Spell, *, by_staff: bool) -> None:
    state, build = scene.state, scene.build
    for old in booked_leave(state, person["id"], days[0], days[-1]):
        scene.expect_cancelled(old)
        booked = working_days(state, person["id"], old["starts_on"], old["ends_on"])
        for kept in ([day for day in booked if day < days[0]], [day for day in booked if day > days[-1]]):
            if kept:
                scene.expect_leave(person, "annual", kept[0], kept[-1])
    leave = scene.expect_leave(person, "sick", days[0], days[-1])
    if not by_staff:
        return
    scene.expect_notification(leave, person["manager_id"])
    awaited = state.find(t.documents, user_id=person["id"], state=("requested", "submitted"))
    if len(days) > scene.policy.self_certified_days and not awaited:
        scene.expect_document_request(person, build.document_type(SICK_NOTE)["id"])


def solve(agent: Agent, absences: str = "", first: str = "", last: str = "", condition: str = "") -> None:
    if not absences:
        _record(agent, lookups.get_user(agent, agent.requester), first, last)
    for _, absence in read_bullets(absences, [ABSENCE]):
        reports = [each for each in find_people(agent, absence["name"]) if each["manager_id"] == agent.requester]
        if reports:
            _record(agent, reports[0], absence["first"], absence["last"])
        else:
            agent.decline("not_permitted", f"Only {absence['name']} or their line manager may report their sickness.")


def _record(agent: Agent, person: Row, first: str, last: str) -> None:
    period = {"ends_from": first, "starts_before": clock.shift_day(last, 1)}
    for old in agent.all("hr_list_leave_requests", user_id=person["id"], booked=True, **period):
        if old["starts_on"] <= agent.today and agent.role not in STAFF_ROLES:
            agent.decline("not_permitted", f"{old['id']} has begun, so only HR can cancel it.")
            return
        agent.call("hr_cancel_leave", leave_id=old["id"], reason="Sick leave is being recorded for these days.")
        if old["starts_on"] < first:
            lookups.book_leave(agent, person, "annual", old["starts_on"], clock.shift_day(first, -1))
        if old["ends_on"] > last:
            lookups.book_leave(agent, person, "annual", clock.shift_day(last, 1), old["ends_on"])
    leave = lookups.book_leave(agent, person, "sick", first, last)
    if agent.role not in STAFF_ROLES:
        return
    lookups.notify(agent, person["manager_id"], leave["id"], f"{person['name']} is off sick from {first} to {last}.")
    if leave["days"] > agent.policy.self_certified_days:
        type_id = lookups.recall_one(agent, "hr_list_document_types", name=SICK_NOTE)["id"]
        notes = agent.all("hr_list_documents", user_id=person["id"], type_id=type_id)
        if not any(each["state"] in ("requested", "submitted") for each in notes):
            lookups.request_document(agent, person["id"], type_id)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=(*TEAMS, "own_holiday", "self_service"),
    obstacles={"not_their_report": "short_and_long", "holiday_has_begun": "self_service"},
    unentitled=("not_their_report",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
