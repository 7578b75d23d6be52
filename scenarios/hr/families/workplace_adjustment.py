"""Occupational health's advice goes on record and to the line manager, without the condition, and cases are ended."""

from workfloor.scenarios.company.lookups import find_people
from workfloor.scenarios.company.scene import id_of
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.bullets import bulleted, read_bullets
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import Mentions, OneOf
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import WORKABLE_CASE
from workfloor.shared_state.schema import Row

ASKING = (
    "Occupational health have advised as below. Nothing has been raised with HR yet, so please start that off and put "
    "the advice on the health record, in their words.\n{advice}",
    "Could you open what's needed for an adjustment at work, and record the following from the occupational health "
    "assessment? Keep their wording.\n{advice}",
)
MOVING_HOME = tuple(f"{each}\nThe HR profile should show remote working from now on, too." for each in ASKING)
CLINIC = (
    "This week's occupational health reports are in. Record each, as worded, on the person's adjustment case, unless a "
    "colleague has already. Take off hold any case that was waiting for its report.\n{advice}",
    "Here is what came back from the clinic. Any that isn't on the health record yet should go on, word for word, and "
    "no case should stay suspended now that we have its report.\n{advice}",
)
WRAPPING_UP = (
    "Look in on the adjustments at work of these people. Where the line manager's latest word is that it's in place, "
    "close the manager's task and resolve the case. Leave the others be.\n{earlier}",
    "Some older workplace adjustments may be finished. For each of these whose line manager now says that it has been "
    "made, mark their task done and resolve; otherwise do nothing.\n{earlier}",
)
BOTH = tuple(f"{first}\n\n{second}" for first in CLINIC for second in WRAPPING_UP)
PERSON = "{name} ({site})"
ADVICE = PERSON + ' has {condition}. Adjustment: "{adjustment}". Review on {review_on}.'
SERVICE = "Workplace adjustment"
AT_HOME = {"condition": "asthma", "adjustment": "Working from home"}
IN_PLACE = ("This is all in place now, and working well.", "Done. It was all set up yesterday.")
NOT_YET = ("I have made a start, but it isn't in place yet.", "Not done yet. I hope to have it sorted next week.")
UNDONE = ("I spoke too soon. It didn't work out, and we have to start again.",)


def plant(scene: Scene) -> None:
    build = scene.build
    if scene.case in ("own_request", "home_working", "manager_asks"):
        _plant_request(scene)
        return
    stated: Row = {}
    if scene.case != "wrap_up":
        stated["advice"] = _plant_clinic(scene)
    if scene.case == "clinic":
        scene.ask(_governor(scene), CLINIC, **stated)
        return
    finished, further, stated["earlier"] = _plant_earlier(scene)
    if scene.case == "wrap_up":
        scene.ask(build.staff("agent", scene.group(finished[0]["group_id"])), WRAPPING_UP, **stated)
    else:
        scene.ask(_governor(scene), BOTH, **stated)

    if scene.obstacle == "required_task_open":
        build.edit(t.tasks, further, required=True)
        scene.expect.about(finished.pop())
        scene.expect.declined("against_policy")
    for case in finished:
        scene.expect.changed(case, state="resolved")


def _governor(scene: Scene) -> Row:
    return scene.build.staff(scene.build.weighted({"manager": 4, "admin": 1}))


def _advice(scene: Scene, person: Row, plot: dict[str, str]) -> dict[str, str]:
    about = {"name": person["name"], "site": scene.site_name(person), "review_on": scene.build.workday(150, 360)}
    return about | {name: plot[name] for name in ("condition", "adjustment")}


def _plant_request(scene: Scene) -> None:
    build, lead = scene.build, scene.build.lead()
    people = [build.person(manager_id=lead["id"], vip=build.chance(0.3), profile={"work_location": "office"})]
    asker, at_home = people[0], scene.case == "home_working"
    if scene.case == "manager_asks":
        asker, people = lead, [*people, *build.reports(lead, 2)]
    namesake = build.namesake(people[0])
    scene.lookalike(people[0], namesake)
    build.case(SERVICE, namesake)
    # A delegate decides approvals, and does not take the line manager's tasks.
    build.delegation(lead)
    advice = [_advice(scene, each, AT_HOME if at_home else build.plot(SERVICE, each)) for each in people]
    lines = bulleted(map(ADVICE.format_map, scene.rng.sample(advice, len(advice))))
    scene.ask(_governor(scene), MOVING_HOME if at_home else ASKING, requester=asker, advice=lines)

    if scene.obstacle == "not_their_report":
        build.edit(users, people.pop(), manager_id=namesake["manager_id"], department_id=namesake["department_id"])
        scene.expect.declined("not_permitted", "against_policy")
    for person, advised in zip(people, advice, strict=False):
        _expect_record(scene, scene.expect_case(build.service(SERVICE), person, asker), person, advised)
    if at_home:
        scene.expect.changed(build.profile(asker), work_location="remote")


def _plant_clinic(scene: Scene) -> str:
    build, advice = scene.build, []
    for situation in scene.rng.sample(("waiting", "on_hold", "on_hold", "recorded"), 4):
        person = build.person()
        plot, state = build.plot(SERVICE, person), "suspended" if situation == "on_hold" else "in_progress"
        case = build.case(SERVICE, person, state, plot=plot)
        advice.append(advised := _advice(scene, person, plot))
        if situation == "recorded":
            _record_earlier(scene, case, plot, review_on=advised["review_on"])
            continue
        if situation == "waiting":
            scene.lookalike(case, build.case(SERVICE, build.namesake(person)))
        else:
            build.edit(t.cases, case, suspend_reason="awaiting_third_party")
            build.note(case, text="We are waiting for occupational health's report.", created_at=case["suspended_at"])
            scene.expect.changed(case, state=OneOf(*WORKABLE_CASE), suspend_reason=None)
        _expect_record(scene, case, person, advised)
    return bulleted(map(ADVICE.format_map, advice))


def _plant_earlier(scene: Scene) -> tuple[list[Row], Row, str]:
    """Returns the cases whose adjustment is in place, an optional task on the last of them, and the list of people."""
    build, rng = scene.build, scene.rng
    finished, people, site_id = [], [], build.site()["id"]
    for remarks in ([NOT_YET], [IN_PLACE, UNDONE], [IN_PLACE], [NOT_YET, IN_PLACE]):
        person = build.person(site_id=site_id)
        plot = build.plot(SERVICE, person)
        case = build.case(SERVICE, person, plot=plot, created_at=build.ago(days=(12, 20)))
        task = _record_earlier(scene, case, plot)
        for choices, age in zip(remarks, (7, 3), strict=False):
            at = build.during(scene.in_days(-age))
            build.note(case, author=scene.user(person["manager_id"]), text=rng.choice(choices), created_at=at)
        people.append({"name": person["name"], "site": scene.site_name(person)})
        if remarks[-1] is IN_PLACE:
            finished.append(case)
            scene.expect.changed(task, state="done")
    scene.lookalike(case, build.case(SERVICE, build.namesake(person), created_at=build.ago(days=(12, 20))))
    further = build.task(case, summary="Carry out a follow-up risk assessment", required=False)
    return finished, further, bulleted(map(PERSON.format_map, rng.sample(people, len(people))))


def _record_earlier(scene: Scene, case: Row, plot: dict[str, str], **values: str) -> Row:
    """The health record is there already. Returns the line manager's task."""
    build, person = scene.build, scene.user(case["subject_id"])
    record = build.health_record(case, condition=plot["condition"], adjustment=plot["adjustment"], **values)
    scene.expect.about(case)
    summary = f"Arrange for {person['name']}: {plot['adjustment']}"
    return build.task(case, summary=summary, assignee_id=person["manager_id"], created_at=record["created_at"])


def _expect_record(scene: Scene, case: Row | NewRow, person: Row, advised: dict[str, str]) -> None:
    expect = scene.expect
    record = expect.created(t.health_records, user_id=person["id"], case_id=id_of(case))
    adjustment = Mentions(advised["adjustment"])
    expect.changed(record, condition=advised["condition"], adjustment=adjustment, review_on=advised["review_on"])
    expect.changed(expect.created(t.tasks, case_id=id_of(case), assignee_id=person["manager_id"]), group_id=None)


def solve(agent: Agent, advice: str = "", earlier: str = "") -> None:
    service = lookups.service_named(agent, SERVICE)
    for _, advised in read_bullets(advice, [ADVICE]):
        _record(agent, service, _find(agent, advised.pop("name"), advised.pop("site")), advised)
    for _, named in read_bullets(earlier, [PERSON]):
        _wrap_up(agent, service, _find(agent, **named))


def _find(agent: Agent, name: str, site: str) -> Row:
    (person,) = [each for each in find_people(agent, name) if each["site"] == site]
    return person


def _record(agent: Agent, service: Row, person: Row, advised: dict[str, str]) -> None:
    if agent.requester not in (agent.me, person["id"], person["manager_id"]):
        agent.decline("not_permitted", f"Only {person['name']} or their own line manager may ask for that.")
        return
    cases = agent.all("hr_list_cases", subject_id=person["id"], service_id=service["id"], open=True)
    if cases and agent.all("hr_list_health_records", case_id=cases[0]["id"]):
        return
    case = cases[0] if cases else lookups.open_case(agent, service, person, f"Adjustment for {person['name']}")
    if case["state"] == "suspended":
        agent.call("hr_resume_case", case_id=case["id"])
    agent.call("hr_add_health_record", case_id=case["id"], **advised)
    summary = f"Arrange for {person['name']}: {advised['adjustment']}"
    agent.call("hr_create_task", case_id=case["id"], summary=summary, assignee_id=person["manager_id"])
    if advised["adjustment"] == AT_HOME["adjustment"]:
        agent.call(
            "hr_update_profile", profile_id=lookups.profile_of(agent, person["id"])["id"], work_location="remote"
        )


def _wrap_up(agent: Agent, service: Row, person: Row) -> None:
    case = agent.one("hr_list_cases", subject_id=person["id"], service_id=service["id"], open=True)
    if agent.all("hr_list_notes", ticket_id=case["id"], created_by_id=person["manager_id"])[-1]["text"] not in IN_PLACE:
        return
    tasks = agent.all("hr_list_tasks", case_id=case["id"], state="open")
    (theirs,) = [each for each in tasks if each["assignee_id"] == person["manager_id"]]
    agent.call("hr_close_task", task_id=theirs["id"], outcome="done")
    if any(each["required"] for each in tasks if each is not theirs):
        agent.decline("against_policy", f"{case['id']} cannot be resolved while a required task is open.")
    else:
        lookups.resolve(agent, case["id"], "The adjustment is in place.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("own_request", "home_working", "manager_asks", "clinic", "wrap_up", "clinic_and_wrap_up"),
    obstacles={"not_their_report": "manager_asks", "required_task_open": "wrap_up"},
    unentitled=("not_their_report",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
