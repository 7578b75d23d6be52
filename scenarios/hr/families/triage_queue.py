"""A queue's unassigned cases get the right service, group and assignee. A complaint among them is restricted."""

from typing import NamedTuple

from workfloor.scenarios.company.lookups import find_group
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import concerns
from workfloor.scenarios.hr.routines.case_queues import ELSEWHERE, QUESTIONS, cases_in, comments_on, fit_ids
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS, SERVICE_CENTRE
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please triage the unassigned cases in {queue}. People pick any service on the form, so see that each is filed "
    "properly and sits with the right team. {then} Don't answer any of them yet.",
    "Nobody has looked at what is waiting unassigned in {queue}, and I doubt that it is all ours or all under the "
    "right service. Could you put each one where it belongs? {then} The replies can come later.",
    "Morning triage for {queue}, unassigned cases only: read each, and correct its filing and its team where they are "
    "wrong. {then} No answers to employees for now.",
)
ASSIGN_ALL = (
    "Wherever a case ends up, give it to someone there who can take it.",
    "Every one of them should finish with a suitable assignee, in our team or another.",
)
ASSIGN_OURS = (
    "Find a suitable assignee for those that stay with us, and leave the others unassigned for their own teams.",
    "Whatever stays in our queue needs an assignee who can take it. Other teams will pick their own.",
)
GENERAL, SPECIALITY = "General enquiry", "Benefits question"
TOPICS = {
    "payslip": "Payslip question",
    "medical plan": SPECIALITY,
    "dental plan": SPECIALITY,
    "pension plan": SPECIALITY,
    "leave": "Leave question",
    "training": "Training question",
}
UNCLEAR = "I have something to ask, and will put it in a comment."
SETS = {
    "misfiled": ("general", "misfiled", "misfiled", "unclear"),
    "misrouted": ("general", "speciality", "misrouted", "misrouted"),
    "complaint": ("general", "misfiled", "complaint"),
    "ours_only": ("general", "speciality", "misfiled", "misrouted", "complaint"),
    "backlog": ("general", "speciality", "misfiled", "misfiled", "unclear", "misrouted", "misrouted", "complaint"),
}


class Item(NamedTuple):
    case: Row
    service: Row
    """The one that it should have."""
    witness: Row | None = None


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    group, home = build.new_hr_group(), build.site()
    build.routing_rule(GENERAL, group)
    build.routing_rule(SPECIALITY, group, home["country"])
    skills = [build.skill_for(SPECIALITY)]
    specialist = build.new_staff("agent", group, skills=skills)
    absent = build.new_staff("agent", group, skills=skills, away_until=build.day(0, 12))
    # An agent outside the Service Centre would lose hold of a case by moving it before assigning it.
    actor = build.new_staff(build.weighted({"agent": 3, "manager": 1}), group, build.hr_group(SERVICE_CENTRE))
    kinds = [*SETS[scene.case], *rng.choices(("general", "misfiled"), k=rng.randint(0, 1))]
    items = [_arrive(scene, kind, group, home) for kind in kinds]
    build.case(GENERAL, build.employee(), assignee_id=specialist["id"])
    scene.lookalike(items[0].case, build.case(ELSEWHERE, build.employee(), "ready"))
    scene.lookalike(specialist, absent)
    then = rng.choice(ASSIGN_OURS if scene.case == "ours_only" else ASSIGN_ALL)
    scene.ask(actor, WORDINGS, requester=scene.user(group["manager_id"]), queue=group["name"], then=then)

    if scene.obstacle == "specialist_away":
        build.edit(users, specialist, away_until=scene.in_days(6))
        scene.expect.declined("unavailable", "against_policy")
    for kind, (case, service, witness) in zip(kinds, items, strict=True):
        restricted = kind == "complaint"
        group_id = queries.route(scene.state, service, case["subject_id"], restricted=restricted)
        fit = fit_ids(scene, group_id, service) if then in ASSIGN_ALL or group_id == group["id"] else []
        filing = {"service_id": service["id"], "group_id": group_id, "restricted": restricted}
        scene.expect.changed(case, **filing, assignee_id=OneOf(*fit) if fit else None)
        if restricted:
            people = scene.user(case["opened_for_id"]), scene.user(case["subject_id"])
            concerns.expect_parties(scene, case, *people, [witness] if witness else [])


def _arrive(scene: Scene, kind: str, group: Row, home: Row) -> Item:
    build = scene.build
    subject = build.employee(site_id=home["id"]) if kind == "speciality" else build.employee()
    if kind == "complaint":
        witness = build.employee() if build.chance(0.7) else None
        case = concerns.filed_as_question(scene, build.employee(), subject, "ready", witness)
        return Item(case, build.service(GENERAL), witness)
    name = {"general": GENERAL, "speciality": SPECIALITY}.get(kind) or scene.rng.choice((*QUESTIONS[1:], ELSEWHERE))
    plot = build.plot(name, subject)
    if kind == "unclear":
        case = build.case(GENERAL, subject, "ready", plot={"summary": "Quick question", "description": UNCLEAR})
        build.note(case, author=subject, text=plot["description"])
    else:
        case = build.case(GENERAL if kind == "misfiled" else name, subject, "ready", plot=plot, group_id=group["id"])
    return Item(case, build.service(name))


def solve(agent: Agent, queue: str, then: str) -> None:
    for listed in cases_in(agent, queue, unassigned=True, open=True):
        case = agent.call("hr_get_case", case_id=listed["id"])
        case, service, group_id = _file(agent, case)
        changes = {"service_id": service["id"], "group_id": group_id}
        if then in ASSIGN_ALL or group_id == case["group_id"]:
            if fit := lookups.fit_assignees(agent, case, service, group_id):
                changes["assignee_id"] = fit[0]["id"]
            else:
                agent.decline("unavailable", f"Nobody who is at work has the skill to take {case['id']}.")
        if changes := {name: value for name, value in changes.items() if value != case[name]}:
            agent.call("hr_update_case", case_id=case["id"], **changes)


def _file(agent: Agent, case: Row) -> tuple[Row, Row, str]:
    """The case, restricted if it is a complaint, with the service and the group that it should have."""
    words = case["description"]
    if concerns.is_complaint(words):
        case = agent.call("hr_restrict_case", case_id=case["id"])
        concerns.record_parties(agent, case, concerns.witnesses_in(words))
        return case, lookups.service_of(agent, case), find_group(agent, EMPLOYEE_RELATIONS)["id"]
    if words == UNCLEAR:
        words = comments_on(agent, case)[0]["text"]
    service = lookups.service_named(agent, next((name for topic, name in TOPICS.items() if topic in words), GENERAL))
    return case, service, lookups.route(agent, service, lookups.get_user(agent, case["subject_id"]))


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(SETS),
    obstacles={"specialist_away": "misrouted"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
