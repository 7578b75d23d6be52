"""A birth, a marriage or a separation changes someone's dependants, and their cover follows within the window."""

import re
from typing import Any, NamedTuple

from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import SERVICE_CENTRE
from workfloor.shared_state.schema import Row

BIRTH = (
    "Happy news: our baby, {child}, was born on {day}! Please put the little one on my medical and dental cover, "
    "even if that means a different plan.",
    "We adopted {child} on {day}. I'd like our child on record and covered by both my medical and my dental. Move me "
    "to another plan only if mine won't do.",
)
MARRIAGE = (
    "I married {partner} on {day}. Could my medical and dental cover take in the two of us? Change plan if you must.",
    "{partner} and I had our wedding on {day}, so please add my spouse as a dependant and extend my medical and dental "
    "to them, on whichever plans allow it.",
)
SEPARATION = (
    "{former} and I separated on {day}. Please take them off my records wherever they appear. I'm staying in the plans "
    "I have. My emergency contact is now {contact}, on {phone}.",
    "Sadly my marriage ended on {day}, and {former} should no longer be my dependant or the person you call. Ring "
    "{contact} ({phone}) in an emergency. I don't want to leave or switch any plan.",
)
QUEUE = (
    "I've fallen behind on the life events assigned to me. Could you do what each open one asks, and resolve it?",
    "Please work my open life event cases through to resolution. Each says what has happened and what is wanted.",
)
STORIES = {
    "child": "Our baby, {}, has arrived. Please add our child as my dependant, and to my medical and dental cover.",
    "partner": "I have married {}. Please add my spouse as my dependant, and to my medical and dental cover.",
    "former": "I have separated from {}, who is no longer my dependant. I would like to stay in my present plans.",
}
ANY_PLAN = "Change my plan if mine will not do."
SERVICE = "Life event"


class Event(NamedTuple):
    person: Row
    part: str
    """`child`, `partner` or `former`."""
    name: str


def plant(scene: Scene) -> None:
    build = scene.build
    if scene.case == "queue":
        _plant_queue(scene)
        return
    part = {"marriage": "partner", "separation": "former", "separation_with_child": "former"}.get(scene.case, "child")
    event = _household(scene, build.person(vip=build.chance(0.15)), part, scene.case)
    person, day = event.person, _recent_day(scene)
    scene.lookalike(person, _household(scene, build.namesake(person), part, scene.case).person)
    actor = person if build.chance(0.45) else build.staff("agent", build.hr_group(SERVICE_CENTRE))
    earlier = None
    if scene.case == "reported_already":
        plot = {"summary": "A new child", "description": "We have a new child. I will send the name soon."}
        earlier = build.case(SERVICE, person, "ready", plot=plot, effective_on=day)
    if part == "former":
        contact, phone = build.relative_name(person), build.phone(person)
        scene.ask(actor, SEPARATION, requester=person, day=day, former=event.name, contact=contact, phone=phone)
        scene.expect.absent(t.emergency_contacts, user_id=person["id"], name=event.name)
        scene.expect.changed(
            scene.expect.created(t.emergency_contacts, user_id=person["id"], name=contact), phone=phone
        )
    else:
        scene.ask(actor, BIRTH if part == "child" else MARRIAGE, requester=person, day=day, **{part: event.name})

    if scene.obstacle == "plan_withdrawn":
        build.edit(t.benefit_plans, build.plan(person, covers_dependants=True), active=False)
        scene.expect.declined("unavailable")
    if earlier:
        scene.expect.about(earlier)
    else:
        scene.expect_case(build.service(SERVICE), person, person, effective_on=day)
    _expect_dependant(scene, event)
    _expect_cover(scene, event)


def _plant_queue(scene: Scene) -> None:
    build, rewards = scene.build, scene.build.hr_group("HR Rewards")
    actor = build.staff("agent", rewards)
    owner = build.new_staff("agent", rewards, skills=[build.skill_for(SERVICE)])
    events = [_household(scene, build.person(), part, "queue") for part in STORIES]
    cases = [_reported(scene, event, assignee_id=owner["id"]) for event in events]
    namesake = _household(scene, build.namesake(events[0].person), "child", "queue")
    scene.lookalike(cases[0], _reported(scene, namesake))
    scene.lookalike(events[0].person, namesake.person)
    late = scene.rng.choice(cases[:2])
    scene.ask(actor, QUEUE, requester=owner)

    for event, case in zip(events, cases, strict=True):
        _expect_dependant(scene, event)
        if scene.obstacle == "window_missed" and case is late:
            build.edit(t.cases, case, effective_on=scene.in_days(-scene.policy.life_event_days - 3))
            scene.expect.declined("against_policy")
            # With only a part of it done, the case may be resolved or be left for its assignee.
            scene.expect.may_change(case, "state", "suspend_reason")
        else:
            _expect_cover(scene, event)
            scene.expect.changed(case, state="resolved")


def _recent_day(scene: Scene) -> str:
    window = scene.policy.life_event_days
    return scene.in_days(-scene.rng.choice((window, window - 1, scene.rng.randint(5, window))))


def _household(scene: Scene, person: Row, part: str, situation: str) -> Event:
    """A person's dependants and cover as they were before the event."""
    build, medical = scene.build, _medical_plan(scene, person, part, situation)
    name = build.relative_name(person)
    if part == "former":
        build.dependant(person, "partner", name=name)
        if situation != "queue":
            build.emergency_contact(person, name=name)
    elif situation == "reported_already":
        build.dependant(person, "partner")
    # The dental cover dates from before any child, and was never widened.
    build.enrolment(person, "dental")
    if situation in ("second_child", "separation_with_child"):
        build.dependant(person, "child")
    build.enrolment(person, plan_id=medical["id"])
    build.enrolment(person, "pension")
    return Event(person, part, name if part == "former" else build.relative_name(person))


def _medical_plan(scene: Scene, person: Row, part: str, situation: str) -> Row:
    is_wide = part == "former" or situation in ("second_child", "reported_already")
    is_wide = is_wide or (situation != "first_child" and scene.build.chance(0.4))
    return scene.build.plan(person, covers_dependants=is_wide)


def _reported(scene: Scene, event: Event, **values: Any) -> Row:
    story = STORIES[event.part].format(event.name)
    plot = {"summary": "Change in my family", "description": story if event.part == "former" else f"{story} {ANY_PLAN}"}
    return scene.build.case(SERVICE, event.person, plot=plot, effective_on=_recent_day(scene), **values)


def _expect_dependant(scene: Scene, event: Event) -> None:
    if event.part == "former":
        scene.expect.absent(t.dependants, user_id=event.person["id"], name=event.name)
    else:
        dependant = scene.expect.created(t.dependants, user_id=event.person["id"], name=event.name)
        scene.expect.changed(dependant, relation=event.part)


def _expect_cover(scene: Scene, event: Event) -> None:
    state = scene.state
    for held in state.find(t.enrolments, user_id=event.person["id"], state="active"):
        plan = state.get(t.benefit_plans, held["plan_id"])
        cover = _new_cover(event.part, held["cover"])
        offered = state.find(t.benefit_plans, kind=plan["kind"], country=plan["country"], covers_dependants=True)
        fitting = [each for each in offered if each["active"]]
        if fitting and cover != held["cover"]:
            scene.expect.changed(held, state="ended")
            enrolment = scene.expect.created(t.enrolments, user_id=event.person["id"], plan_id=fitting[0]["id"])
            scene.expect.changed(enrolment, cover=cover)


def _new_cover(part: str, cover: str) -> str:
    if part == "former":
        return "single" if cover == "couple" else cover
    return "family" if part == "child" else "couple"


def solve(agent: Agent, day: str = "", contact: str = "", phone: str = "", **named: str) -> None:
    service = lookups.service_named(agent, SERVICE)
    if not day:
        for case in agent.all("hr_list_cases", assignee_id=agent.requester, service_id=service["id"], open=True):
            _work_case(agent, agent.call("hr_get_case", case_id=case["id"]))
        return
    ((part, name),) = named.items()
    person = lookups.get_user(agent, agent.requester)
    if not agent.all("hr_list_cases", subject_id=person["id"], service_id=service["id"], open=True):
        lookups.open_case(agent, service, person, "Change in the family", effective_on=day)
    _change_dependant(agent, Event(person, part, name))
    _change_cover(agent, Event(person, part, name))
    if contact:
        old = agent.one("hr_list_emergency_contacts", lambda each: each["name"] == name, user_id=person["id"])
        agent.call("hr_remove_emergency_contact", contact_id=old["id"])
        agent.call("hr_add_emergency_contact", user_id=person["id"], name=contact, phone=phone)


def _work_case(agent: Agent, case: Row) -> None:
    told = {part: re.match(story.format("(.+)"), case["description"]) for part, story in STORIES.items()}
    person = lookups.get_user(agent, case["subject_id"])
    (event,) = [Event(person, part, match[1]) for part, match in told.items() if match]
    _change_dependant(agent, event)
    if lookups.have_passed(agent, agent.policy.life_event_days + 1, case["effective_on"]):
        agent.decline("against_policy", f"The event on {case['id']} is too long ago for the cover to change.")
        return
    _change_cover(agent, event)
    lookups.resolve(agent, case["id"], "Your dependants and cover are up to date.")


def _change_dependant(agent: Agent, event: Event) -> None:
    if event.part == "former":
        former = agent.one("hr_list_dependants", lambda each: each["name"] == event.name, user_id=event.person["id"])
        agent.call("hr_remove_dependant", dependant_id=former["id"])
    else:
        agent.call("hr_add_dependant", user_id=event.person["id"], name=event.name, relation=event.part)


def _change_cover(agent: Agent, event: Event) -> None:
    plans = lookups.recall(agent, "hr_list_benefit_plans", country=lookups.country_of(agent, event.person))
    for held in agent.all("hr_list_enrolments", user_id=event.person["id"], state="active"):
        (kind,) = [each["kind"] for each in plans if each["id"] == held["plan_id"]]
        cover = _new_cover(event.part, held["cover"])
        if kind == "pension" or cover == held["cover"]:
            continue
        fitting = [each for each in plans if each["kind"] == kind and each["active"] and each["covers_dependants"]]
        if not fitting:
            agent.decline("unavailable", f"No {kind} plan that covers dependants is open in this country.")
            continue
        agent.call("hr_end_enrolment", enrolment_id=held["id"])
        agent.call("hr_enrol_in_benefit", user_id=event.person["id"], plan_id=fitting[0]["id"], cover=cover)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=(
        *("first_child", "second_child", "reported_already", "marriage"),
        *("separation", "separation_with_child", "queue"),
    ),
    obstacles={"plan_withdrawn": "first_child", "window_missed": "queue"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
