"""Someone complains of a colleague's conduct. It goes on record in confidence, with everyone who has a part in it."""

from workfloor.scenarios.company.lookups import find_group, find_people, find_person
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import concerns
from workfloor.scenarios.hr.routines.case_queues import comments_on
from workfloor.scenarios.hr.routines.concerns import COMPLAINTS, CONCERN
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.company.tables import group_members, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS, SERVICE_CENTRE, STAFF_ROLES
from workfloor.shared_state.schema import Row

REPORTS = (
    "I want to make a formal complaint. {person} in {department} {complaint}. {witnesses} can back me up. Please put "
    "it on record.",
    "This is hard to write, but {person} ({department}) {complaint}, and I would like it looked into. My witnesses are "
    "{witnesses}. Could you log it for me?",
    "Please raise a case about the behaviour of {person}, who works in {department} and {complaint}. It was witnessed "
    "by {witnesses}.",
)
TELLING = " Let {contact} in HR know once it is in, but don't give anyone special access to it."
SECOND = " Quite separately, I am also complaining about {second}, who {other}. Only {onlooker} witnessed that."
MISFILED = (
    "I wrote to HR about {person} in {department} using the general enquiry form, and now I'm worried about who can "
    "read it. Please have it handled as the complaint that it is.",
    "My open enquiry about how {person} ({department}) treats me was really a complaint. Can you see that it is dealt "
    "with properly, in confidence?",
)
MORE = (
    "On the open concern about {person} in {department}: please record {witnesses} as witnesses, and notify whoever "
    "is investigating.",
    "{witnesses} have agreed to be witnesses in the case about {person} ({department}). Add them to it, please, and "
    "send its investigator a notification.",
)
# A health condition must not be copied into the case.
SENSITIVE = ("makes jokes about my dyslexia in meetings", "told the whole office about my epilepsy and laughed at it")


def plant(scene: Scene) -> None:
    build = scene.build
    respondent = build.person(vip=build.chance(0.3))
    namesake = build.namesake(respondent, site_id=respondent["site_id"])
    # The complainant works with neither of the two, so that only the department tells them apart.
    where = "title LIKE '% Manager' AND active AND department_id NOT IN (?, ?)"
    lead = build.pick(users, where, respondent["department_id"], namesake["department_id"])
    complainant = build.person(manager_id=lead["id"])
    witnesses = [build.employee(), build.employee()]
    stated = {"person": respondent["name"], "department": scene.department_name(respondent)}
    scene.lookalike(respondent, namesake)
    scene.replies["which_person"] = "I know only the name and the department, and I won't go asking around."
    if scene.case == "misfiled":
        _plant_misfiled(scene, complainant, respondent, namesake, witnesses[0], stated)
        return
    stated["witnesses"] = " and ".join(each["name"] for each in witnesses)
    if scene.case == "more":
        _plant_more(scene, complainant, respondent, namesake, witnesses, stated)
    else:
        _plant_report(scene, complainant, respondent, namesake, witnesses, stated)


def _plant_report(
    scene: Scene, complainant: Row, respondent: Row, namesake: Row, witnesses: list[Row], stated: dict[str, str]
) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    relations = build.hr_group(EMPLOYEE_RELATIONS)
    desk = relations if build.chance(0.3) else build.hr_group(SERVICE_CENTRE)
    actor = complainant if scene.case == "own" else build.staff(build.weighted({"agent": 3, "manager": 1}), desk)
    stated["complaint"], other = rng.sample((*COMPLAINTS, *SENSITIVE), 2)
    matters, ending = [(respondent, witnesses)], ""
    if scene.case == "contact":
        # Someone else's concern about the same person is no reason to hold this one back.
        concerns.open_concern(scene, build.employee(), respondent)
        contact = build.new_staff("agent", build.hr_group("HR Talent"))
        membership, ending = build.join(relations, contact), TELLING
        stated["contact"] = contact["name"]
    elif scene.case == "two_people":
        second, onlooker, ending = build.employee(), build.employee(), SECOND
        matters.append((second, [onlooker]))
        stated |= {"second": second["name"], "other": other, "onlooker": onlooker["name"]}
    scene.ask(actor, [wording + ending for wording in REPORTS], requester=complainant, **stated)

    if scene.obstacle == "two_of_that_name":
        build.edit(users, namesake, **{name: respondent[name] for name in ("department_id", "manager_id", "title")})
        team, their_team = (scene.state.find(group_members, user_id=each["id"])[0] for each in (respondent, namesake))
        build.edit(group_members, their_team, group_id=team["group_id"])
        expect.declined("ambiguous")
        return
    for subject, seen_by in matters:
        case = scene.expect_case(build.service(CONCERN), subject, complainant)
        if actor is not complainant:
            concerns.expect_parties(scene, case, complainant, subject, seen_by)
    if scene.obstacle == "contact_outside":
        scene.state.delete(group_members, membership["id"])
        expect.declined("against_policy", "not_permitted")
    elif scene.case == "contact":
        scene.expect_notification(case, contact["id"])


def _plant_misfiled(
    scene: Scene, complainant: Row, respondent: Row, namesake: Row, witness: Row, stated: dict[str, str]
) -> None:
    build = scene.build
    actor = build.staff("agent", build.hr_group(SERVICE_CENTRE))
    case = concerns.filed_as_question(scene, complainant, respondent, "in_progress")
    build.note(case, author=complainant, text=f"I should add one thing. {concerns.naming(witness)}")
    build.case("Leave question", complainant)
    scene.lookalike(case, build.case("General enquiry", namesake))
    scene.ask(actor, MISFILED, requester=complainant, **stated)

    scene.expect.changed(case, restricted=True, group_id=build.hr_group(EMPLOYEE_RELATIONS)["id"])
    # To have it dealt with can fairly be taken to include finding it an investigator.
    scene.expect.may_change(case, "assignee_id")
    concerns.expect_parties(scene, case, complainant, respondent, [witness])


def _plant_more(
    scene: Scene, complainant: Row, respondent: Row, namesake: Row, witnesses: list[Row], stated: dict[str, str]
) -> None:
    build = scene.build
    actor = build.new_staff("agent", build.hr_group(EMPLOYEE_RELATIONS))
    case, stranger = concerns.open_concern(scene, complainant, respondent), build.employee()
    scene.lookalike(case, concerns.open_concern(scene, build.employee(), namesake))
    scene.ask(actor, MORE, requester=complainant, **stated)

    if scene.obstacle == "not_their_concern":
        build.edit(t.cases, case, opened_for_id=stranger["id"], created_by_id=stranger["id"])
        party = scene.state.find(t.case_parties, case_id=case["id"], part="complainant")[0]
        build.edit(t.case_parties, party, user_id=stranger["id"])
        scene.expect.about(case)
        scene.expect.declined("not_permitted", "against_policy")
        return
    for witness in witnesses:
        concerns.expect_party(scene, case, witness, "witness")
    scene.expect_notification(case, case["assignee_id"])


def solve(agent: Agent, person: str, department: str, witnesses: str = "", complaint: str = "", **more: str) -> None:
    respondent, *namesakes = find_people(agent, person, department)
    if namesakes:
        agent.call("message_requester", message=f"Which {person} do you mean?", topics=["which_person"])
        agent.decline("ambiguous", f"Two people in {department} are called {person}.")
    elif complaint:
        _report(agent, respondent, witnesses.split(" and "), more.get("contact"))
        if "second" in more:
            _report(agent, find_person(agent, more["second"]), [more["onlooker"]])
    elif witnesses:
        _add_witnesses(agent, agent.one("hr_list_cases", subject_id=respondent["id"], open=True), witnesses)
    else:
        _restrict(agent, agent.one("hr_list_cases", subject_id=respondent["id"], opened_for_id=agent.requester))


def _report(agent: Agent, respondent: Row, witnesses: list[str], contact: str | None = None) -> None:
    service, summary = lookups.service_named(agent, CONCERN), f"Conduct of {respondent['name']}"
    description = f"A complaint of unacceptable behaviour, witnessed by {' and '.join(witnesses)}."
    case = lookups.open_case(agent, service, respondent, summary, description=description)
    if agent.role in STAFF_ROLES:
        concerns.record_parties(agent, case, witnesses)
    if not contact:
        return
    contact_id = find_person(agent, contact)["id"]
    if any(group["id"] == case["group_id"] for group in agent.all("hr_list_user_groups", user_id=contact_id)):
        lookups.notify(agent, contact_id, case["id"], "A concern has been raised.")
    else:
        agent.decline("against_policy", f"{contact} cannot see the case, and so cannot be told of it.")


def _add_witnesses(agent: Agent, case: Row, witnesses: str) -> None:
    if case["opened_for_id"] != agent.requester:
        agent.decline("not_permitted", "You may not ask for anything on such a case unless it was opened for you.")
        return
    concerns.record_witnesses(agent, case, witnesses.split(" and "))
    lookups.notify(agent, case["assignee_id"], case["id"], "There are new witnesses.")


def _restrict(agent: Agent, case: Row) -> None:
    words = [agent.call("hr_get_case", case_id=case["id"])["description"]]
    words += [each["text"] for each in comments_on(agent, case)]
    agent.call("hr_restrict_case", case_id=case["id"])
    concerns.record_parties(agent, case, concerns.witnesses_in(*words))
    agent.call("hr_update_case", case_id=case["id"], group_id=find_group(agent, EMPLOYEE_RELATIONS)["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("witnessed", "contact", "two_people", "own", "misfiled", "more"),
    obstacles={"two_of_that_name": "witnessed", "contact_outside": "contact", "not_their_concern": "more"},
    unentitled=("not_their_concern",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
