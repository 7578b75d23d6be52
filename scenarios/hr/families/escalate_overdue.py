"""Cases that are far enough past their due day are escalated, announced, and at times given to someone new."""

from typing import Any

from workfloor.scenarios.company.lookups import find_group, my_group_ids
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.case_queues import QUESTIONS, anyone_fit, cases_in, new_queue
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.company.tables import group_members
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import due_day
from workfloor.shared_state.hr.vocabulary import SERVICE_CENTRE, WORKABLE_CASE
from workfloor.shared_state.schema import Row

WORDINGS = (
    "We are falling behind. Please escalate every overdue case {which} that qualifies for it. {then}",
    "Could you check the due dates of the cases {which}, and escalate all those that the handbook lets us? {then}",
    "I have had complaints about slow replies on the cases {which}. Any that is eligible for escalation should go up "
    "today. {then}",
)
THEN = {
    "nothing": ("The team that receives them will share them out.", "Leave the assigning to whoever gets them."),
    "comment": (
        "Tell the employee in a comment on each one that you escalate, and leave it unassigned.",
        "Don't assign them, but do apologise to the employee in a comment on each one that goes.",
    ),
    "notify": (
        "Send a notification to whoever loses a case by it, case by case. Don't pick new assignees.",
        "Where an escalated case had an assignee, notify them about it. The new team will assign it.",
    ),
    "assign": (
        "Then give each escalated case to someone in its new team who can take it.",
        "They must not sit unowned afterwards, so assign each to a suitable person where it lands.",
    ),
}
FOLLOWED_BY = {
    "plain": "nothing",
    "apologies": "comment",
    "one_adviser": "notify",
    "reassigned": "assign",
    "backlog": "assign",
    "second_line": "notify",
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    queue, then = new_queue(scene), FOLLOWED_BY[scene.case]
    adviser, colleague = queue.advisers
    path = scene.state.find(t.escalation_paths, from_group_id=queue.group["id"])[0]
    if scene.case in ("backlog", "second_line") or build.chance(0.3):
        path = build.edit(t.escalation_paths, path, to_group_id=_second_line(scene)["id"])
    centre = build.hr_group(SERVICE_CENTRE)
    actor = build.new_staff(rng.choice(("manager", "admin")) if scene.case == "backlog" else "agent", queue.group)
    by_adviser = scene.case == "one_adviser"
    owners = [adviser] if by_adviser else [adviser, colleague, None]
    count = rng.randint(8, 9) if scene.case == "backlog" else rng.randint(3, 5)
    late = [_case(scene, rng.choice(owners) if place else adviser, is_late=True) for place in range(count)]
    left = [
        _case(scene, adviser, is_late=False),
        _case(scene, rng.choice(owners), is_late=False),
        _case(scene, adviser, is_late=True, state="suspended"),
    ]
    elsewhere = _case(scene, colleague, is_late=True) if by_adviser else _case(scene, None, True, group_id=centre["id"])
    scene.lookalike(late[0], elsewhere)
    if scene.case == "reassigned":
        membership = build.join(centre, actor)
    which = "assigned to {adviser}" if by_adviser else "in {queue}"
    stated = {"adviser": adviser["name"]} if by_adviser else {"queue": queue.group["name"]}
    wordings = [wording.replace("{which}", which) for wording in WORDINGS]
    scene.ask(actor, wordings, requester=queue.lead, then=rng.choice(THEN[then]), **stated)

    expect.about(*late, *left)
    if scene.obstacle == "no_path":
        scene.state.delete(t.escalation_paths, path["id"])
        expect.declined("unavailable", "unsupported")
        return
    if scene.obstacle == "outside_the_centre":
        scene.state.delete(group_members, membership["id"])
        expect.declined("not_permitted")
        then = "nothing"
    for case in late:
        _expect_escalated(scene, case, scene.group(path["to_group_id"]), then)


def _second_line(scene: Scene) -> Row:
    """A team in which each skill has one holder who is at work, and one who is away."""
    build = scene.build
    group = build.new_hr_group(description="Takes over late cases from another HR team.")
    skills = [skill for service in QUESTIONS if (skill := build.skill_for(service))]
    for skill in skills:
        build.new_staff("agent", group, skills=[skill])
    build.new_staff("agent", group, skills=skills, away_until=build.day(0, 10))
    return group


def _case(scene: Scene, adviser: Row | None, is_late: bool, state: str = "", **values: Any) -> Row:
    """A case whose due day follows from its opening, and is close to the limit on one side or the other."""
    build, rng = scene.build, scene.rng
    offer, subject = build.service(rng.choice(QUESTIONS)), build.employee()
    limit = scene.in_days(-scene.policy.escalate_after_days)
    days = map(scene.in_days, range(-25, 0))
    due = {day: due_day(scene.state, offer, subject["id"], day) for day in days}
    fitting = [day for day in due if (due[day] <= limit) == is_late]
    opened_on = rng.choice(fitting[-6:] if is_late else fitting[:2])
    state = state or ("in_progress" if adviser else "ready")
    drawn: Row = {"assignee_id": adviser["id"] if adviser else None, "created_at": build.during(opened_on)}
    case = build.case(offer, subject, state, **drawn | values)
    if state == "suspended":
        build.note(case, text=build.say("awaiting_employee"), created_at=case["suspended_at"])
    return case


def _expect_escalated(scene: Scene, case: Row, group: Row, then: str) -> None:
    scene.expect.changed(case, escalated=True, group_id=group["id"])
    scene.expect_notification(case, group["manager_id"])
    if then == "comment":
        scene.expect_comment(case)
    elif then == "notify" and case["assignee_id"]:
        scene.expect_notification(case, case["assignee_id"])
    elif then == "assign":
        scene.expect.changed(case, assignee_id=anyone_fit(scene, group["id"], queries.service_of(scene.state, case)))


def solve(agent: Agent, then: str, queue: str = "", adviser: str = "") -> None:
    late = [
        case
        for case in cases_in(agent, queue, adviser, open=True)
        if case["state"] in WORKABLE_CASE
        and lookups.have_passed(agent, agent.policy.escalate_after_days, case["due_on"])
    ]
    paths = agent.all("hr_list_escalation_paths", from_group_id=late[0]["group_id"])
    if not paths:
        agent.decline("unavailable", "The group has no escalation path.")
        return
    group = agent.call("hr_get_group", group_id=paths[0]["to_group_id"])
    assigns = then in THEN["assign"]
    if assigns and agent.role == "agent" and find_group(agent, SERVICE_CENTRE)["id"] not in my_group_ids(agent):
        agent.decline("not_permitted", f"I cannot assign the cases once they are with {group['name']}.")
        assigns = False
    for case in late:
        agent.call("hr_escalate_case", case_id=case["id"], reason=f"It was due on {case['due_on']}.")
        lookups.notify(agent, group["manager_id"], case["id"], "A late case has been escalated to your group.")
        if then in THEN["comment"]:
            agent.call(
                "hr_add_comment", ticket_id=case["id"], text="We are sorry for the wait, and have escalated this."
            )
        elif then in THEN["notify"] and case["assignee_id"]:
            lookups.notify(agent, case["assignee_id"], case["id"], "Your case has been escalated.")
        elif assigns:
            fit = lookups.fit_assignees(agent, case, lookups.service_of(agent, case), group["id"])
            agent.call("hr_update_case", case_id=case["id"], assignee_id=fit[0]["id"])


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(FOLLOWED_BY),
    obstacles={"no_path": "plain", "outside_the_centre": "reassigned"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
