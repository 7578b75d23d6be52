"""Job changes that have fallen due are applied, and the movers' groups, benefits and pending leave follow them."""

from typing import NamedTuple

from workfloor.policies.rules import listed
from workfloor.scenarios.company.lookups import approvers, find_person
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import stages
from workfloor.scenarios.hr.routines.stages import COST_CENTRE, COVER, HANDOVER_NOTES, TERMS, TRAINING
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.company.queries import approver_for, group_named
from workfloor.shared_state.company.tables import departments, group_members, sites
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import due_day
from workfloor.shared_state.schema import Row

BY_NAME = (
    "I can't apply job changes myself. Would you put through the transfers of {names}, from {lead}'s team? Close the "
    "tasks that the notes show to be done, start the next stage, and resolve any case that is then complete. For "
    "{mover}, {news}.",
    "Please make the moves of {names} (from under {lead}) official, and take both cases as far as they can go: "
    "finished tasks closed, next set launched, resolved if nothing is left. Besides what the notes say, for {mover} "
    "{news}.",
)
BY_TEAM = (
    "Several people are transferring out of {lead}'s team. Apply each move that can be applied today, and leave the "
    "other cases untouched. For those that go through, close what the notes show to be done, launch what is next and "
    "resolve if complete. For {mover}, {news}.",
    "Could you go through the open transfers of {lead}'s reports? Wherever the job change can take effect now, once "
    "finished tasks are ticked off, carry it out and move the case on, to resolved if it gets there. The rest can "
    "wait. Read the notes, and add this: for {mover}, {news}.",
)
TRANSFER = "Internal transfer"
STAGES = 2


class Plan(NamedTuple):
    abroad: bool = False
    same_department: bool = False
    leave: str | None = None
    """A `short` or a `long` request is pending."""
    told: tuple[str, ...] = ()
    noted: tuple[str, ...] = ()
    held_by: str | None = None
    """Its `day`, an `approval` or a `task` is still to come."""


CASES = {
    "two_named": (Plan(abroad=True, told=(COST_CENTRE, TRAINING)), Plan(leave="short", noted=(HANDOVER_NOTES,))),
    "next_door": (Plan(same_department=True, leave="long", told=(TERMS,)), Plan(abroad=True)),
    "one_is_due": (Plan(leave="long", told=(COVER, COST_CENTRE)), Plan(held_by="day"), Plan(held_by="approval")),
    "team_splits": (
        Plan(abroad=True, leave="long", told=(COST_CENTRE, TRAINING)),
        Plan(leave="short", noted=(COVER,)),
        Plan(held_by="day"),
        Plan(held_by="task"),
    ),
}
"""The request gives news of the first mover of each."""


class Mover(NamedTuple):
    person: Row
    case: Row
    change: Row
    plan: Plan


def plant(scene: Scene) -> None:
    build, plans = scene.build, CASES[scene.case]
    actor = build.staff(build.weighted({"manager": 3, "admin": 1}))
    asker, lead = build.staff("agent", build.hr_group("HR Talent")), build.lead()
    movers = [_mover(scene, build.person(manager_id=lead["id"]), plan) for plan in plans]
    first = movers[0]
    namesake = _mover(scene, build.namesake(first.person), first.plan._replace(leave=None, same_department=False))
    scene.lookalike(first.person, namesake.person)
    scene.lookalike(first.change, namesake.change)
    stated = {"lead": lead["name"], "mover": first.person["name"], "news": stages.news_of(first.plan.told)}
    if len(movers) == 2:
        names = listed(sorted(each.person["name"] for each in movers))
        scene.ask(actor, BY_NAME, requester=asker, names=names, **stated)
    else:
        scene.ask(actor, BY_TEAM, requester=asker, **stated)
    scene.replies["dates"] = "Go by the day on each case. I am not asking for any to be changed."

    if scene.obstacle == "not_yet_due":
        case, day = movers.pop().case, scene.in_days(7)
        due_on = due_day(scene.state, build.service(TRANSFER), case["subject_id"], case["created_at"][:10], day)
        scene.expect.about(build.edit(t.cases, case, effective_on=day, due_on=due_on))
        scene.expect.declined("against_policy")
    for mover in movers:
        if mover.plan.held_by:
            scene.expect.about(mover.case)
        else:
            _expect_move(scene, mover)


def _mover(scene: Scene, person: Row, plan: Plan) -> Mover:
    build, home = scene.build, person["department_id"]
    elsewhere = "name NOT IN ('Human Resources', 'Information Technology', 'Executive Office') AND id != ?"
    manager = build.lead(department_id=home if plan.same_department else build.pick(departments, elsewhere, home)["id"])
    abroad = build.pick(sites, "country != ?", queries.country_of(scene.state, person["id"]))
    day = build.workday(2, 12) if plan.held_by == "day" else build.workday(-4, 0)
    case = build.case(TRANSFER, person, effective_on=day)
    change = build.job_change(case, manager, site_id=abroad["id"] if plan.abroad else person["site_id"])
    build.approvals(case, "pending" if plan.held_by == "approval" else "approved")
    if plan.held_by != "approval":
        delayed = (HANDOVER_NOTES,) if plan.held_by == "task" else ()
        tasks = stages.plant_stages(scene, case, 1, (*plan.told, *plan.noted, *delayed))
        for summary in (*plan.noted, *delayed):
            stages.plant_update(scene, case, tasks[summary], done=not delayed)
    for kind in scene.rng.sample(("medical", "dental", "pension"), 2):
        build.enrolment(person, kind)
    if plan.leave:
        days = scene.policy.long_leave_days + 1 if plan.leave == "long" else 3
        build.leave(person, days=days, state="pending")
        build.leave(person, days=1)
        if build.chance(0.5):
            build.delegation(manager)
    return Mover(person, case, change, plan)


def _expect_move(scene: Scene, mover: Mover) -> None:
    state, expect, (person, case, change, plan) = scene.state, scene.expect, mover
    expect.changed(change, state="applied")
    if stages.expect_stages(scene, case, (*plan.told, *plan.noted)) == STAGES:
        expect.changed(case, state="resolved")
    if not plan.same_department:
        old, new = (group_named(state, f"{scene.department_name(each)} Team")["id"] for each in (person, change))
        expect.absent(group_members, group_id=old, user_id=person["id"])
        expect.created(group_members, group_id=new, user_id=person["id"])
    if plan.abroad:
        for enrolment in state.find(t.enrolments, user_id=person["id"]):
            expect.changed(enrolment, state="ended")
    for leave in state.find(t.leave_requests, user_id=person["id"], state="pending"):
        due = [change["manager_id"], *([scene.head_of(change)] if plan.leave == "long" else [])]
        asked = {approver_for(state, each, person["id"], state.today) for each in due}
        for approval in state.find(t.approvals, ticket_id=leave["id"]):
            if approval["approver_id"] not in asked:
                expect.changed(approval, state="withdrawn")
            asked.discard(approval["approver_id"])
        for approver_id in sorted(asked):
            expect.created(t.approvals, ticket_id=leave["id"], approver_id=approver_id)


def solve(agent: Agent, lead: str, mover: str, news: str, names: str = "") -> None:
    for person in agent.all("hr_list_users", manager_id=find_person(agent, lead)["id"], active=True):
        case = stages.open_case_of(agent, TRANSFER, person)
        if case is None or not lookups.is_approved(agent, case["id"]):
            continue
        if case["effective_on"] > agent.today:
            if person["name"] in names:
                agent.decline("against_policy", f"{person['name']} does not move until {case['effective_on']}.")
            continue
        is_done = stages.reported_done(agent, case, news if person["name"] == mover else "")
        if complete := stages.work_stages(agent, case, is_done):
            _apply(agent, person, case)
        if complete == STAGES:
            lookups.resolve(agent, case["id"], "The move is complete.")


def _apply(agent: Agent, person: Row, case: Row) -> None:
    change = agent.one("hr_list_job_changes", case_id=case["id"])
    agent.call("hr_apply_job_change", job_change_id=change["id"])
    if change["department_id"] != person["department_id"]:
        old, new = (lookups.team_of(agent, each["department"]) for each in (person, change))
        agent.call("hr_remove_group_member", group_id=old["id"], user_id=person["id"])
        agent.call("hr_add_group_member", group_id=new["id"], user_id=person["id"])
    if lookups.country_of(agent, change) != lookups.country_of(agent, person):
        for enrolment in agent.all("hr_list_enrolments", user_id=person["id"], state="active"):
            agent.call("hr_end_enrolment", enrolment_id=enrolment["id"])
    for leave in agent.all("hr_list_leave_requests", user_id=person["id"], state="pending"):
        head = [lookups.head_of(agent, change)] if leave["days"] > agent.policy.long_leave_days else []
        due = list(approvers(agent, [change["manager_id"], *head], person["id"]))
        for approval in agent.all("hr_list_approvals", ticket_id=leave["id"], state="pending"):
            if approval["approver_id"] in due:
                due.remove(approval["approver_id"])
            else:
                agent.call("hr_withdraw_approval", approval_id=approval["id"])
        for approver_id in due:
            agent.call("hr_request_approval", ticket_id=leave["id"], approver_id=approver_id)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(CASES),
    obstacles={"not_yet_due": "next_door"},
    traps=("missed_follow_up", "skipped_lookup", "lookalike_id", "stopping_early"),
)
