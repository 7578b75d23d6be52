"""Restricted cases change hands. Nobody gets a case in which they have a part, and not everyone may ask."""

from workfloor.scenarios.company.lookups import find_people, find_person
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import concerns
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS
from workfloor.shared_state.schema import Row

CASELOAD = (
    "{old} is coming off investigations. Hand their open concerns to {new}, or to {spare} where {new} can't have one, "
    "along with the open tasks that {old} has on each. Notify the new investigator of each case.",
    "Please move every open concern that is assigned to {old}. {new} is my first choice and {spare} the fallback. Open "
    "tasks of {old} go with their case, and whoever takes a case should get a notification about it.",
    "{old} has too much on. Can {new} take over their open concerns, with their unfinished tasks on them? Any that "
    "{new} mustn't handle goes to {spare}. Send the taker a notification on each.",
)
REVIEWER = (
    "{new} replaces {old} as our outside reviewer. On each open concern where {old} is a reader, take {old} off, let "
    "{new} in and notify {new}.",
    "Please end the access that {old} has to our open concerns. {new} is to read those same cases from now on, and "
    "should get a notification about each.",
)
ONE = (
    "Please hand the concern raised by {complainant} in {department} over to {new}, with the present investigator's "
    "open tasks, and notify {new}.",
    "I want {new} to take over the open concern from {complainant} ({department}). The unfinished tasks of whoever has "
    "it now should move too. Send {new} a notification.",
)
ONE_CASE = ("for_a_reader", "for_a_colleague")


def plant(scene: Scene) -> None:
    build = scene.build
    relations = build.hr_group(EMPLOYEE_RELATIONS)
    actor = build.new_staff(build.weighted({"agent": 3, "manager": 1}), relations)
    if scene.case == "reviewer":
        _plant_reviewer(scene, actor, scene.user(relations["manager_id"]))
        return
    old, new, spare = (
        build.new_staff("agent", relations, skills=[build.skill_for(concerns.CONCERN)]) for _ in range(3)
    )
    scene.lookalike(new, build.namesake(new))
    if scene.case in ONE_CASE:
        _plant_one(scene, actor, old, new, spare)
    else:
        _plant_caseload(scene, actor, old, new, spare)


def _investigation(
    scene: Scene, investigator: Row, complainant: Row | None = None, respondent: Row | None = None
) -> Row:
    """An open concern. Its investigator may have tasks on it, done or not, and its group may have one."""
    build = scene.build
    people = complainant or build.employee(), respondent or build.employee()
    case = concerns.open_concern(scene, *people, assignee_id=investigator["id"])
    summaries = ("Interview the complainant", "Interview the respondent", "Gather the relevant messages")
    for summary, state in zip(summaries, ("done", "open", "open"), strict=True):
        if build.chance(0.7):
            assignee_id = investigator["id"] if build.chance(0.8) else None
            build.task(case, state, summary=summary, group_id=case["group_id"], assignee_id=assignee_id)
    return case


def _plant_caseload(scene: Scene, actor: Row, old: Row, new: Row, spare: Row) -> None:
    build, rng = scene.build, scene.rng
    free = [_investigation(scene, old) for _ in range(rng.randint(3, 4) if scene.case == "conflicts" else 3)]
    build.party(free[0], spare, "witness")
    barred = [_investigation(scene, old)]
    build.party(barred[0], new, "witness")
    if scene.case == "conflicts":
        barred.append(_investigation(scene, old, *rng.sample((new, build.employee()), 2)))
    concerns.open_concern(scene, build.employee(), build.employee(), "resolved", assignee_id=old["id"])
    scene.lookalike(free[0], _investigation(scene, spare))
    lead = scene.user(scene.group(free[0]["group_id"])["manager_id"])
    scene.ask(actor, CASELOAD, requester=lead, old=old["name"], new=new["name"], spare=spare["name"])

    for case in (*free, *barred):
        _expect_handed_over(scene, case, new if case in free else spare)


def _plant_one(scene: Scene, actor: Row, old: Row, new: Row, colleague: Row) -> None:
    build = scene.build
    complainant = build.person()
    case = _investigation(scene, old, complainant)
    scene.lookalike(case, _investigation(scene, old, build.namesake(complainant)))
    requester = colleague
    if scene.case == "for_a_reader":
        requester = build.new_staff("manager", build.hr_group("HR Talent"))
        access = build.reader(case, requester)
    stated = {"complainant": complainant["name"], "department": scene.department_name(complainant)}
    scene.ask(actor, ONE, requester=requester, new=new["name"], **stated)

    if scene.obstacle is None:
        _expect_handed_over(scene, case, new)
        return
    if scene.obstacle == "not_a_reader":
        scene.state.delete(t.case_readers, access["id"])
    else:
        words = case["description"].replace(scene.user(case["subject_id"])["name"], requester["name"])
        build.edit(t.cases, case, subject_id=requester["id"], description=words)
        party = scene.state.find(t.case_parties, case_id=case["id"], part="respondent")[0]
        build.edit(t.case_parties, party, user_id=requester["id"])
    scene.expect.about(case)
    scene.expect.declined("not_permitted", "against_policy")


def _plant_reviewer(scene: Scene, actor: Row, lead: Row) -> None:
    build, expect = scene.build, scene.expect
    old, new = (build.new_staff("manager", build.hr_group(name)) for name in ("HR Talent", "HR Rewards"))
    other, *cases = (
        concerns.open_concern(scene, build.employee(), build.employee()) for _ in range(scene.rng.randint(4, 5))
    )
    finished = concerns.open_concern(scene, build.employee(), build.employee(), "resolved")
    for case in (*cases, finished):
        build.reader(case, old)
    witnessed = build.party(cases[0], build.employee(), "witness")
    scene.lookalike(cases[1], other)
    scene.lookalike(new, build.namesake(new))
    scene.ask(actor, REVIEWER, requester=lead, old=old["name"], new=new["name"])

    if scene.obstacle == "reviewer_is_a_witness":
        build.edit(t.case_parties, witnessed, user_id=new["id"])
        expect.declined("against_policy")
    for case in cases:
        expect.absent(t.case_readers, case_id=case["id"], user_id=old["id"])
        if not (scene.obstacle and case is cases[0]):
            expect.created(t.case_readers, case_id=case["id"], user_id=new["id"])
            scene.expect_notification(case, new["id"])


def _expect_handed_over(scene: Scene, case: Row, taker: Row) -> None:
    scene.expect.changed(case, assignee_id=taker["id"])
    for task in scene.state.find(t.tasks, case_id=case["id"], state="open", assignee_id=case["assignee_id"]):
        scene.expect.changed(task, assignee_id=taker["id"])
    scene.expect_notification(case, taker["id"])


def solve(agent: Agent, new: str, old: str = "", spare: str = "", complainant: str = "", department: str = "") -> None:
    (taker,) = [each for each in find_people(agent, new) if each["department"] == "Human Resources"]
    if complainant:
        raised_by = find_person(agent, complainant, department)
        case = agent.one("hr_list_cases", opened_for_id=raised_by["id"], restricted=True, open=True)
        if _may_ask(agent, case):
            _hand_over(agent, case, [taker])
        else:
            agent.decline("not_permitted", "Only those who handle a restricted case, or raised it, may ask for that.")
    elif spare:
        choices = [taker, find_person(agent, spare)]
        for case in agent.all("hr_list_cases", assignee_id=find_person(agent, old)["id"], restricted=True, open=True):
            _hand_over(agent, case, choices)
    else:
        _replace_reader(agent, find_person(agent, old), taker)


def _may_ask(agent: Agent, case: Row) -> bool:
    if case["subject_id"] == agent.requester:
        return False
    members = lookups.recall(agent, "hr_list_group_members", group_id=case["group_id"])
    is_member = any(each["id"] == agent.requester for each in members)
    return is_member or bool(agent.all("hr_list_case_readers", case_id=case["id"], user_id=agent.requester))


def _hand_over(agent: Agent, case: Row, choices: list[Row]) -> None:
    fit = {each["id"] for each in lookups.fit_assignees(agent, case, lookups.service_of(agent, case), case["group_id"])}
    taker_id = next(each["id"] for each in choices if each["id"] in fit)
    agent.call("hr_update_case", case_id=case["id"], assignee_id=taker_id)
    for task in agent.all("hr_list_tasks", case_id=case["id"], state="open", assignee_id=case["assignee_id"]):
        agent.call("hr_update_task", task_id=task["id"], assignee_id=taker_id)
    lookups.notify(agent, taker_id, case["id"], "This investigation is now yours.")


def _replace_reader(agent: Agent, old: Row, new: Row) -> None:
    read = {each["case_id"] for each in agent.all("hr_list_case_readers", user_id=old["id"])}
    involved = {each["case_id"] for each in agent.all("hr_list_case_parties", user_id=new["id"])}
    for case in agent.all("hr_list_cases", restricted=True, open=True):
        if case["id"] not in read:
            continue
        agent.call("hr_remove_case_reader", case_id=case["id"], user_id=old["id"])
        if case["id"] in involved:
            agent.decline("against_policy", f"{new['name']} has a part in {case['id']}, and cannot be its reader.")
        else:
            agent.call("hr_add_case_reader", case_id=case["id"], user_id=new["id"])
            lookups.notify(agent, new["id"], case["id"], "You can now read this case.")


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("caseload", "conflicts", "reviewer", *ONE_CASE),
    obstacles={"reviewer_is_a_witness": "reviewer", "not_a_reader": "for_a_reader", "the_subject": "for_a_colleague"},
    unentitled=("not_a_reader", "the_subject"),
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
