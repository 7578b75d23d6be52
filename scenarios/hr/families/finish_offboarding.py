"""Leavers have reached their last day. Their cases are seen through, and all that they held is wound up."""

from workfloor.policies.hr.dues import payout_cents
from workfloor.policies.rules import listed
from workfloor.scenarios.company.lookups import find_people
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import stages
from workfloor.scenarios.hr.routines.stages import EQUIPMENT, EXPENSES, HANDOVER, PACK, PAYSLIP
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.company.tables import group_members, groups, users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import due_day
from workfloor.shared_state.hr.vocabulary import SERVICE_CENTRE
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please finish offboarding {names} in {department}, right through to resolved. For everyone named, {news}. "
    "Anything else that is done will be in the case notes.",
    "{department} is losing {names}: time to take them off the books. I have checked that {news}; see the notes for "
    "the earlier tasks. Could you complete the offboarding and resolve it?",
    "Leaving {department}: {names}. In every case {news}, and the notes cover the rest. Do all that remains, including "
    "deactivation, and mark the offboarding resolved.",
)
LAST_DAY = (EQUIPMENT, PAYSLIP, PACK)
OFFBOARDING = "Offboarding"
STAGES = 3

CASES = {
    "employee": ("employee",),
    "no_leave_left": ("no_leave_left",),
    "team_lead": ("team_lead",),
    "hr_agent": ("hr_agent",),
    "with_a_contractor": ("employee", "contractor"),
    "two_employees": ("no_leave_left", "employee"),
}
"""Who is leaving."""


def plant(scene: Scene) -> None:
    build, kinds = scene.build, CASES[scene.case]
    actor = build.staff(build.weighted({"manager": 4, "admin": 1}))
    asker, lead = build.staff("agent", build.hr_group("HR Workforce Admin")), build.lead()
    leavers = [_leaver(scene, kind, lead) for kind in kinds]
    namesake = build.namesake(leavers[0])
    cases = [_offboarding(scene, each) for each in leavers]
    scene.lookalike(leavers[0], namesake)
    scene.lookalike(cases[0], _offboarding(scene, namesake))
    for leaver, kind in zip(leavers, kinds, strict=True):
        _plant_holdings(scene, leaver, kind)
    names, department = listed(sorted(each["name"] for each in leavers)), scene.department_name(leavers[0])
    scene.replies["dates"] = "Go by the last day on record. I am not asking for it to be changed."
    scene.replies["details"] = "I know no more than I have said, and what the case notes say."
    scene.ask(actor, WORDINGS, requester=asker, names=names, department=department, news=stages.news_of(LAST_DAY))

    if scene.obstacle:
        _hold_up(scene, leavers.pop(), cases.pop())
        scene.expect.declined("against_policy")
    for leaver, case in zip(leavers, cases, strict=True):
        stages.expect_stages(scene, case, (HANDOVER, EXPENSES, *LAST_DAY))
        scene.expect.changed(case, state="resolved")
        _expect_wound_up(scene, leaver)
        _expect_payout(scene, leaver, case)


def _leaver(scene: Scene, kind: str, lead: Row) -> Row:
    build = scene.build
    if kind == "team_lead":
        return lead
    if kind == "hr_agent":
        teams = (build.hr_group(SERVICE_CENTRE), build.hr_group("HR Payroll"))
        skills = (build.skill_for("Payslip question"), build.skill_for("Tax details change"))
        return build.new_staff("agent", *teams, skills=skills)
    return build.person(manager_id=lead["id"], employment="contractor" if kind == "contractor" else "employee")


def _offboarding(scene: Scene, person: Row) -> Row:
    """A case that has reached its last day, with a task of the last week that only a note shows to be done."""
    build, day = scene.build, scene.build.workday(-2, 0)
    build.edit(t.profiles, build.profile(person), last_day_on=day)
    case, summary = build.case(OFFBOARDING, person), scene.rng.choice((HANDOVER, EXPENSES))
    if scene.case == "no_leave_left":
        stages.plant_stages(scene, case, 3, LAST_DAY)
    else:
        stages.plant_update(scene, case, stages.plant_stages(scene, case, 2, [summary])[summary], done=True)
    return case


def _plant_holdings(scene: Scene, leaver: Row, kind: str) -> None:
    build, rng = scene.build, scene.rng
    if build.chance(0.7):
        build.join(build.pick(groups, kind="access", active=True, restricted=False), leaver)
    if kind != "contractor":
        for plan in rng.sample(("medical", "dental", "pension"), rng.randint(1, 3)):
            build.enrolment(leaver, plan)
        build.balance(leaver, available=0 if kind == "no_leave_left" else rng.randint(3, 14))
        build.balance(leaver, "study")
    if kind == "team_lead":
        build.reports(leaver, rng.randint(3, 5))
    if kind == "hr_agent":
        for state in ("in_progress", "in_progress", "suspended", "resolved"):
            build.case("General enquiry", build.employee(), state, assignee_id=leaver["id"])


def _hold_up(scene: Scene, leaver: Row, case: Row) -> None:
    """The last day is still to come, or a task of the last week is not done after all."""
    state, build = scene.state, scene.build
    (task,) = [each for each in queries.open_tasks(state, case["id"]) if each["required"]]
    scene.expect.about(case)
    if scene.obstacle == "last_day_ahead":
        day = scene.in_days(6)
        due_on = due_day(state, build.service(OFFBOARDING), leaver["id"], case["created_at"][:10], day)
        build.edit(t.profiles, build.profile(leaver), last_day_on=day)
        build.edit(t.cases, case, effective_on=day, due_on=due_on)
        # Closing the task that is done is right, and so is leaving the whole case until the day.
        scene.expect.may_change(task, "state")
    else:
        (note,) = state.find(t.notes, ticket_id=case["id"])
        build.edit(t.notes, note, text=f'"{task["summary"]}" is not finished. I need a few more days.')


def _expect_wound_up(scene: Scene, leaver: Row) -> None:
    state, expect, user_id = scene.state, scene.expect, leaver["id"]
    expect.changed(leaver, active=False)
    for membership in state.find(group_members, user_id=user_id):
        expect.absent(group_members, group_id=membership["group_id"], user_id=user_id)
    for skill in state.find(t.user_skills, user_id=user_id):
        expect.absent(t.user_skills, skill_id=skill["skill_id"], user_id=user_id)
    for enrolment in state.find(t.enrolments, user_id=user_id):
        expect.changed(enrolment, state="ended")
    for case in queries.open_cases(state, assignee_id=user_id):
        expect.changed(case, assignee_id=None)
    for report in state.find(users, manager_id=user_id):
        expect.changed(report, manager_id=leaver["manager_id"])


def _expect_payout(scene: Scene, leaver: Row, case: Row) -> None:
    if not scene.policy.pays_out_leave or leaver["employment"] != "employee":
        return
    expect, balance = scene.expect, scene.build.balance(leaver)
    if days := balance["available_days"]:
        cents = payout_cents(scene.build.salary(leaver)["salary_cents"], days)
        payment = expect.created(t.payments, case_id=case["id"])
        expect.changed(payment, amount_cents=cents, pay_run_id=scene.pay_run(leaver))
        expect.changed(expect.created(t.leave_adjustments, balance_id=balance["id"]), days=-days, reason="payout")


def solve(agent: Agent, names: str, department: str, news: str) -> None:
    for name in names.split(" and "):
        (leaver,) = find_people(agent, name, department)
        case = stages.open_case_of(agent, OFFBOARDING, leaver)
        if case is None or case["effective_on"] > agent.today:
            agent.decline("against_policy", f"{name} has not reached their last day.")
            continue
        if stages.work_stages(agent, case, stages.reported_done(agent, case, news)) < STAGES:
            agent.decline("against_policy", f"A required task of {case['id']} is not done, so {name} stays active.")
            continue
        agent.call("hr_deactivate_user", user_id=leaver["id"])
        _wind_up(agent, leaver)
        if agent.policy.pays_out_leave and leaver["employment"] == "employee":
            _pay_out(agent, leaver, case)
        lookups.resolve(agent, case["id"], "All the leaving steps are complete.")


def _wind_up(agent: Agent, leaver: Row) -> None:
    user_id = leaver["id"]
    for group in agent.all("hr_list_user_groups", user_id=user_id):
        agent.call("hr_remove_group_member", group_id=group["id"], user_id=user_id)
    for skill in agent.all("hr_list_user_skills", user_id=user_id):
        agent.call("hr_remove_user_skill", user_id=user_id, skill_id=skill["skill_id"])
    for enrolment in agent.all("hr_list_enrolments", user_id=user_id, state="active"):
        agent.call("hr_end_enrolment", enrolment_id=enrolment["id"])
    for case in agent.all("hr_list_cases", assignee_id=user_id, open=True):
        agent.call("hr_update_case", case_id=case["id"], clear=["assignee_id"])
    for report in agent.all("hr_list_users", manager_id=user_id, active=True):
        agent.call("hr_update_user", user_id=report["id"], manager_id=leaver["manager_id"])


def _pay_out(agent: Agent, leaver: Row, case: Row) -> None:
    balance = lookups.balance_of(agent, leaver["id"], int(agent.today[:4]))
    if balance and (days := balance["available_days"]) > 0:
        cents = payout_cents(agent.one("hr_list_salaries", user_id=leaver["id"], state="current")["salary_cents"], days)
        agent.call("hr_add_payment", case_id=case["id"], amount_cents=cents, pay_run_id=lookups.pay_run(agent, leaver))
        agent.call("hr_adjust_leave_balance", balance_id=balance["id"], days=-days, reason="payout")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(CASES),
    obstacles={"last_day_ahead": "two_employees", "task_not_done": "with_a_contractor"},
    traps=("missed_follow_up", "skipped_lookup", "lookalike_id", "stopping_early"),
)
