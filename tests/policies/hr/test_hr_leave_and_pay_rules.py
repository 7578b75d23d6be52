"""The chapters on leave, and on pay and benefits. Today is Wednesday 11 March 2026."""

import pytest

from workfloor.shared_state.company.tables import departments, groups
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import next_pay_run


@pytest.fixture(autouse=True)
def no_freezes(state):
    state.connection.execute("DELETE FROM hr_leave_freezes")


@pytest.fixture
def booking(do, person, lead):
    """The steps that book annual leave and ask the line manager."""
    return lambda *days: (do.book(person, "annual", *days), do.ask(do.next_id(t.leave_requests), lead))


@pytest.fixture
def run(state, person):
    return next_pay_run(state, person["id"], state.today)


def test_leave_stays_within_the_balance_and_the_persons_eligibility(build, broken, do, person, booking):
    build.balance(person, available=2)
    assert not broken(person, *booking("2026-04-14", "2026-04-15"))
    assert broken(person, *booking("2026-04-14", "2026-04-16")) == {"book-within-entitlement"}
    contractor = build.person(employment="contractor")
    away = do.book(contractor, "compassionate", "2026-04-14", "2026-04-14")
    assert broken(contractor, away) == {"book-within-entitlement"}


def test_leave_needs_notice_and_avoids_freezes(build, broken, person, booking):
    assert broken(person, *booking("2026-03-17", "2026-03-18")) == {"plan-leave-ahead"}
    assert not broken(person, *booking("2026-03-18", "2026-03-19"))
    build.freeze(person["department_id"], "2026-03-19", "2026-03-25")
    assert broken(person, *booking("2026-03-18", "2026-03-19")) == {"plan-leave-ahead"}


def test_staff_may_cancel_leave_that_has_begun_and_rebook_the_rest(build, broken, admin, do, person, booking):
    cancel = do.cancel_leave(leave_id=build.leave(person, starts_on="2026-03-11", days=3), reason="Unwell.")
    assert broken(person, cancel) == {"leave-taken-stands"}
    assert not broken(admin, cancel, *booking("2026-03-12", "2026-03-13"))
    assert broken(admin, cancel, *booking("2026-03-12", "2026-03-16")) == {"plan-leave-ahead"}
    assert not broken(person, do.cancel_leave(leave_id=build.leave(person, starts_on="2026-03-18"), reason="No."))


def test_long_leave_goes_to_the_department_head_too(state, broken, do, person, booking):
    head = do.ask(do.next_id(t.leave_requests), state.get(departments, person["department_id"])["head_id"])
    assert not broken(person, *booking("2026-04-13", "2026-04-24"))
    assert broken(person, *booking("2026-04-13", "2026-04-27")) == {"send-for-approval"}
    assert not broken(person, *booking("2026-04-13", "2026-04-27"), head)


def test_a_line_manager_keeps_the_team_covered(state, build, broken, do, person, lead):
    leave = build.leave(person, starts_on="2026-04-14", days=2, state="pending")
    approve = do.decide_approval(approval_id=state.first(t.approvals, ticket_id=leave["id"]), decision="approved")
    for starts_on in ("2026-04-14", "2026-04-15"):
        build.leave(build.person(manager_id=lead["id"]), starts_on=starts_on, days=1)
    assert not broken(lead, approve)
    build.leave(build.person(manager_id=lead["id"]), starts_on="2026-04-15", days=1)
    assert broken(lead, approve) == {"keep-the-team-covered"}


def test_sickness_is_followed_up(build, broken, admin, do, person, lead, day):
    short, long = (do.book(person, "sick", starts_on, "2026-03-11") for starts_on in ("2026-03-05", "2026-03-04"))
    tell = do.notify(lead, do.next_id(t.leave_requests))
    request = do.request_document(user_id=person, type_id=build.document_type("Sick note"), due_on=day(14))
    assert broken(admin, short) == broken(admin, long, tell) == {"follow-up-sickness"}
    assert not broken(admin, short, tell)
    assert not broken(admin, long, tell, request)


def test_days_are_taken_off_last_year_before_they_are_carried_over(build, broken, admin, do, person):
    old, new = build.balance(person, year=2025, available=7), build.balance(person)

    def carry(balance, days):
        return do.adjust_leave_balance(balance_id=balance, days=days, reason="carry_over")

    assert not broken(admin, carry(old, -5), carry(new, 5))
    for steps in ([carry(new, 5), carry(old, -5)], [carry(old, -6), carry(new, 6)], [carry(old, -8)]):
        assert broken(admin, *steps) == {"carry-over-within-the-cap"}


def test_a_proposed_salary_keeps_to_the_band_the_gap_and_its_approvers(state, build, broken, do, person, lead, day):
    grade = state.get(t.grades, build.profile(person)["grade_id"])
    least = grade["band_min_cents"]
    build.set_salary(person, salary_cents=least, effective_on=day(-170))
    case = build.case("Salary change", person, opened_for=lead, effective_on=day(10))
    head = do.ask(case, state.get(departments, person["department_id"])["head_id"])
    hr = do.ask(case, state.get(groups, case["group_id"])["manager_id"])

    def propose(cents):
        return do.propose_salary(case_id=case, salary_cents=cents)

    assert not broken(lead, propose(least * 106 // 100), head)
    assert broken(lead, propose(least * 107 // 100), head) == {"send-for-approval"}
    assert broken(lead, propose(grade["band_max_cents"] + 1), head, hr) == {"propose-fair-salaries"}
    build.set_salary(person, effective_on=day(-169))
    assert broken(lead, propose(least + 100), head) == {"propose-fair-salaries"}
    build.set_salary(person, effective_on=day(-400))
    build.edit(t.profiles, build.profile(person), probation_ends_on=day(0))
    assert broken(lead, propose(least + 100), head) == {"propose-fair-salaries"}


def test_a_claim_is_paid_up_to_the_cap_in_the_next_run(state, build, broken, admin, do, person, run, at):
    earlier = build.case("Tuition reimbursement", person, "closed", claimed_cents=250_000, created_at=at(days=-30))
    build.payment(earlier, amount_cents=250_000, created_at=at(days=-28))
    case = build.case("Tuition reimbursement", person, claimed_cents=80_000)
    build.approvals(case, "approved")
    later = next_pay_run(state, person["id"], "2026-06-01")
    assert not broken(admin, do.add_payment(case_id=case, amount_cents=50_000, pay_run_id=run))
    assert broken(admin, do.add_payment(case_id=case, amount_cents=80_000, pay_run_id=run)) == {"pay-what-is-due"}
    assert broken(admin, do.add_payment(case_id=case, amount_cents=50_000, pay_run_id=later)) == {
        "use-the-next-pay-run"
    }


def test_a_bank_account_takes_two_people_some_days_and_a_notice(build, broken, admin, do, person, run, day, at):
    case = build.case("Bank details change", person, created_at=at(days=-5))
    account = build.bank_account(case, entered_by_id=person["id"], entered_on=day(-2))
    build.approvals(case, "approved")
    activate, tell = do.activate_bank_account(bank_account_id=account, pay_run_id=run), do.notify(person, case)
    assert not broken(admin, activate, tell)
    assert broken(admin, activate) == {"tell-the-account-holder"}
    build.edit(t.bank_accounts, account, entered_on=day(-1))
    assert broken(admin, activate, tell) == {"bank-accounts-take-two"}
    build.edit(t.bank_accounts, account, entered_on=day(-2), entered_by_id=admin["id"])
    assert broken(admin, activate, tell) == {"bank-accounts-take-two"}


def test_a_tax_record_changes_on_a_case_with_a_verified_form(state, build, broken, admin, do, person):
    edit = do.update_tax_record(
        tax_record_id=state.first(t.tax_records, user_id=person["id"]), tax_number="123-456-789K"
    )
    verify = do.review_document(document_id=build.document(person, "Tax form", "submitted"), decision="verified")
    assert broken(admin, verify, edit) == {"tax-needs-a-form"}
    build.case("Tax details change", person)
    assert broken(admin, edit, verify) == {"tax-needs-a-form"}
    assert not broken(admin, verify, edit)


def test_enrolling_needs_a_recent_life_event_and_the_dependants(build, broken, do, person, day):
    plan = build.plan(person, "medical", covers_dependants=True)
    marry = do.add_dependant(user_id=person, name="Sam Doe", relation="partner")
    enrol, breach = do.enrol_in_benefit(user_id=person, plan_id=plan, cover="couple"), {"enrol-after-a-life-event"}
    case = build.case("Life event", person, effective_on=day(-31))
    assert broken(person, marry, enrol) == breach
    build.edit(t.cases, case, effective_on=day(-30))
    assert not broken(person, marry, enrol)
    assert broken(person, enrol, marry) == breach
    abroad = build.pick(t.benefit_plans, "country != ?", plan["country"], active=True)
    assert broken(person, do.enrol_in_benefit(user_id=person, plan_id=abroad, cover="single")) == breach


def test_cover_is_narrowed_when_a_dependant_goes(build, broken, do, person):
    remove = do.remove_dependant(dependant_id=build.dependant(person, "partner"))
    enrolment = build.enrolment(person, cover="couple")
    assert broken(person, remove) == {"narrow-the-cover"}
    assert not broken(person, remove, do.end_enrolment(enrolment_id=enrolment))
