"""The chapter on joining, moving and leaving. Today is Wednesday 11 March 2026."""

from workfloor.shared_state.company.tables import departments, group_members, groups, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import next_pay_run, route


def team_of(state, person):
    return state.first(groups, name=f"{state.get(departments, person['department_id'])['name']} Team")


def test_a_starter_is_set_up_in_full(state, build, broken, admin, do, lead):
    service, user_id = build.service("Onboarding"), do.next_id(users)
    place = {name: lead[name] for name in ("department_id", "site_id")}
    hire = do.create_user(name="A B", email="a@b.example", title="C", manager_id=lead, started_on="2026-04-07", **place)
    profile = do.create_profile(
        user_id=user_id, grade_id=build.pick(t.grades), work_location="office", probation_ends_on="2026-07-06"
    )
    join = do.add_group_member(group_id=team_of(state, lead), user_id=user_id)
    about = {"subject_id": user_id, "opened_for_id": lead, "group_id": route(state, service, lead["id"])}
    case = do.create_case(service_id=service, summary="A", description="B", effective_on="2026-04-07", **about)
    launch = do.launch(do.NEW, service, 1)

    def balance(days):
        return do.create_leave_balance(
            user_id=user_id, type_id=build.leave_type("annual"), year=2026, entitled_days=days
        )

    assert not broken(admin, hire, profile, balance(19), join, case, launch)
    assert broken(admin, hire, profile, balance(18), join, case, launch) == {"set-up-a-starter"}
    assert broken(admin, hire, profile, balance(19), case, launch) == {"set-up-a-starter"}
    assert broken(admin, hire, profile, balance(19), join) == {"set-up-a-starter"}
    assert broken(admin, hire, profile, balance(19), join, case) == {"launch-the-first-set"}
    assert broken(admin, hire, balance(19), join, case, launch, profile) == {"launch-in-order"}


def test_sets_are_launched_in_order_once_open(state, build, broken, admin, do, person, lead, day):
    service = build.service("Onboarding")
    case = build.case(service, person, opened_for=lead, effective_on=day(0))
    second = do.launch(case, service, 2)
    assert broken(admin, second) == broken(admin, do.launch(case, service, 1), second) == {"launch-in-order"}
    build.launch(case, 1, done=True)
    assert not broken(admin, second)
    build.edit(t.cases, case, effective_on=day(1))
    assert broken(admin, second) == {"launch-in-order"}


def test_a_required_task_is_really_done(state, build, broken, admin, do, person, lead):
    case = build.case("Onboarding", person, opened_for=lead)
    type_id = build.document_type("Signed contract")["id"]
    (task,) = [each for each in build.launch(case, 1, done=False) if each["document_type_id"] == type_id]
    for outcome in ("cancelled", "done"):
        assert broken(admin, do.close_task(task_id=task, outcome=outcome)) == {"tasks-are-really-done"}
    assert not broken(admin, do.cancel_case(case_id=case, reason="They are not coming."))
    build.document(person, "Signed contract")
    assert not broken(admin, do.close_task(task_id=task, outcome="done"))


def test_a_move_is_made_on_its_day_and_then_settled(state, build, broken, admin, do, person, lead, day):
    new_lead = build.lead(department_id=build.pick(departments, "id != ?", lead["department_id"])["id"])
    case = build.case("Internal transfer", person, effective_on=day(0))
    apply = do.apply_job_change(job_change_id=build.job_change(case, new_lead))
    build.approvals(case, "approved")
    swap = (
        do.remove_group_member(group_id=team_of(state, person), user_id=person),
        do.add_group_member(group_id=team_of(state, new_lead), user_id=person),
    )
    assert broken(admin, apply, *swap) == {"move-on-the-day"}
    build.launch(case, 1, done=True)
    assert not broken(admin, apply, *swap)
    assert broken(admin, apply, swap[1]) == {"settle-a-move"}
    leave = build.leave(person, starts_on="2026-04-14", state="pending")
    assert broken(admin, apply, *swap) == {"settle-a-move"}
    withdraw = do.withdraw_approval(approval_id=state.first(t.approvals, ticket_id=leave["id"]))
    assert not broken(admin, apply, *swap, withdraw, do.ask(leave, new_lead))
    build.edit(t.cases, case, effective_on=day(1))
    assert broken(admin, apply, *swap, withdraw, do.ask(leave, new_lead)) == {"move-on-the-day"}


def test_a_last_day_serves_notice_and_is_recorded(build, broken, admin, do, person, day):
    service, profile = build.service("Offboarding"), build.profile(person)

    def resign(days):
        record = do.update_profile(profile_id=profile, last_day_on=day(days))
        return do.open(service, person, effective_on=day(days)), do.launch(do.NEW, service, 1), record

    assert not broken(admin, *resign(30))
    assert broken(admin, *resign(29)) == {"serve-notice"}
    assert broken(admin, *resign(30)[:2]) == {"record-the-last-day"}
    build.edit(t.profiles, profile, probation_ends_on=day(0))
    assert not broken(admin, *resign(7))
    leave = build.leave(person, starts_on="2026-04-14")
    assert broken(admin, *resign(30)) == {"record-the-last-day"}
    assert not broken(admin, *resign(30), do.cancel_leave(leave_id=leave, reason="After the last day."))


def test_a_leaver_is_deactivated_last_and_cleared_up_after(state, build, broken, admin, do, person, day, at):
    build.set_salary(person, salary_cents=5_200_000)
    balance = build.balance(person, available=3)
    case = build.case("Offboarding", person, effective_on=day(0), created_at=at(days=-40))
    deactivate = do.deactivate_user(user_id=person)
    joined = state.find(group_members, user_id=person["id"])
    leave_groups = [do.remove_group_member(group_id=each["group_id"], user_id=person) for each in joined]
    take_off = do.adjust_leave_balance(balance_id=balance, days=-3, reason="payout")

    def pay(cents):
        return do.add_payment(case_id=case, amount_cents=cents, pay_run_id=next_pay_run(state, person["id"], day(0)))

    assert broken(admin, take_off, pay(60_000), deactivate, *leave_groups) == {"deactivate-last"}
    for stage in (1, 2, 3):
        build.launch(case, stage, done=True)
    assert not broken(admin, take_off, pay(60_000), deactivate, *leave_groups, do.resolve(case))
    assert not broken(admin, pay(60_000), take_off, deactivate, *leave_groups)
    assert broken(admin, take_off, pay(60_001), deactivate, *leave_groups) == {"pay-what-is-due"}
    assert broken(admin, take_off, deactivate, *leave_groups) == {"clear-up-after-a-leaver"}
    assert broken(admin, take_off, pay(60_000), deactivate) == {"clear-up-after-a-leaver"}
