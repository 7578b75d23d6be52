"""What HR holds on a person: profile, family, benefits, pay, bank, tax and health."""

import pytest

from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import next_pay_run

ACCOUNT = {"bank_name": "Harbour Mutual", "account_number": "GB29 4410 7731 0952"}


@pytest.fixture
def run(state, person):
    return next_pay_run(state, person["id"], state.today)


def states(page):
    return [row["state"] for row in page["items"]]


def test_a_new_user_gets_one_profile(build, admin, lead, day, has):
    place = {"department_id": lead["department_id"], "site_id": lead["site_id"], "manager_id": lead}
    user = admin.create_user(name="Ida Voss", email="ida@example.com", title="Clerk", started_on=day(9), **place)
    assert admin.update_user(user_id=user, title="Senior Clerk")["title"] == "Senior Clerk"
    terms = {"user_id": user, "grade_id": build.pick(t.grades), "work_location": "hybrid", "probation_ends_on": day(99)}
    profile = admin.create_profile(**terms)
    assert has(profile, **terms, last_day_on=None)
    assert "Another HR profile" in admin.refusal("create_profile", **terms)
    assert admin.update_profile(profile_id=profile, last_day_on=day(40))["last_day_on"] == day(40)
    assert admin.update_profile(profile_id=profile, clear=["last_day_on"])["last_day_on"] is None
    assert has(admin.deactivate_user(user_id=user), active=False, left_on=day(0))


def test_an_employee_keeps_their_own_details(clerk, lead, person):
    employee = clerk(person)
    (details,) = employee.list_personal_details()["items"]
    assert employee.update_personal_details(details_id=details, home_address="2 Quay")["home_address"] == "2 Quay"
    assert "There is no" in clerk(lead).refusal("update_personal_details", details_id=details, home_address="3 Quay")
    contact = employee.add_emergency_contact(user_id=person, name="Ada Voss", phone="555 0101")
    child = employee.add_dependant(user_id=person, name="Bo Voss", relation="child")
    assert employee.list_dependants()["items"] == [child]
    assert employee.remove_emergency_contact(contact_id=contact) == {"removed": contact["id"]}
    assert employee.remove_dependant(dependant_id=child) == {"removed": child["id"]}
    assert employee.list_dependants()["total"] == employee.list_emergency_contacts(user_id=person)["total"] == 0


def test_adding_to_a_colleagues_file_tells_nothing_of_what_is_in_it(build, clerk, lead, person):
    for tool, values in (
        ("add_dependant", {"name": "Bo Voss", "relation": "child"}),
        ("add_emergency_contact", {"name": "Ada Voss", "phone": "555 0101"}),
        ("enrol_in_benefit", {"plan_id": build.plan(person, "dental"), "cover": "single"}),
    ):
        before = clerk(lead).refusal(tool, user_id=person, **values)
        getattr(clerk(person), tool)(user_id=person, **values)
        assert clerk(lead).refusal(tool, user_id=person, **values) == before
        assert "no access" in before


def test_nothing_is_added_to_a_leavers_file(build, admin):
    gone = build.person(active=False)
    assert "no longer active" in admin.refusal("add_dependant", user_id=gone, name="Bo Voss", relation="child")
    plan = build.plan(gone, "dental")
    assert "no longer active" in admin.refusal("enrol_in_benefit", user_id=gone, plan_id=plan, cover="single")


def test_a_person_is_in_one_plan_of_a_kind(build, state, clerk, person, has):
    narrow, wide = (build.plan(person, "medical", covers_dependants=each) for each in (False, True))
    employee, family = clerk(person), {"user_id": person, "cover": "family"}
    assert "does not cover dependants" in employee.refusal("enrol_in_benefit", plan_id=narrow, **family)
    retired = state.first(t.benefit_plans, active=False)
    assert "no longer active" in employee.refusal("enrol_in_benefit", plan_id=retired, **family)
    first = employee.enrol_in_benefit(user_id=person, plan_id=narrow, cover="single")
    assert "End it first" in employee.refusal("enrol_in_benefit", plan_id=wide, **family)
    assert has(employee.end_enrolment(enrolment_id=first), state="ended", ended_on=state.today)
    assert has(employee.enrol_in_benefit(plan_id=wide, **family), state="active", started_on=state.today)


def test_a_salary_is_proposed_revised_and_applied(build, admin, clerk, lead, person, run, has):
    case, old = build.case("Salary change", person, opened_for=lead), build.salary(person)["salary_cents"]
    first = clerk(lead).propose_salary(case_id=case, salary_cents=old + 100)
    second = clerk(lead).propose_salary(case_id=case, salary_cents=old + 200)
    assert has(second, state="proposed", previous_cents=old, effective_on=case["effective_on"], user_id=person)
    assert "is dropped" in admin.refusal("apply_salary", salary_id=first, pay_run_id=run)
    build.approval(case, lead["manager_id"], "approved")
    assert "has been approved" in clerk(lead).refusal("propose_salary", case_id=case, salary_cents=old + 300)
    assert has(admin.apply_salary(salary_id=second, pay_run_id=run), state="current", pay_run_id=run)
    assert states(admin.list_salaries(user_id=person)) == ["current", "dropped", "past"]


def test_a_line_manager_cannot_learn_a_strangers_salary_by_proposing_one(build, clerk, lead, person):
    case = build.case("Salary change", build.person(manager_id=build.lead()["id"]), opened_for=lead)
    assert "no access" in clerk(lead).refusal("propose_salary", case_id=case, salary_cents=5_000_000)
    question = build.case("General enquiry", person, opened_for=lead)
    assert "must be pay" in clerk(lead).refusal("propose_salary", case_id=question, salary_cents=5_000_000)


@pytest.mark.parametrize(("service", "kind"), [("Tuition reimbursement", "claim"), ("Offboarding", "leave_payout")])
def test_a_case_is_paid_once(build, admin, agent, person, run, has, service, kind):
    case, money = build.case(service, person), {"amount_cents": 12_345, "pay_run_id": run}
    payment = admin.add_payment(case_id=case, **money)
    assert has(payment, **money, kind=kind, user_id=person)
    assert payment["id"] in admin.refusal("add_payment", case_id=case, **money)
    assert agent.list_payments(case_id=case)["total"] == 0
    question = build.case("General enquiry", person)
    assert "claim or offboarding" in admin.refusal("add_payment", case_id=question, **money)


def test_a_bank_account_is_entered_corrected_and_activated(build, state, agent, clerk, lead, person, run, has):
    case = build.case("Bank details change", person)
    clerk(person).add_bank_account(case_id=case, **ACCOUNT | {"account_number": "GB11 1111 1111 1111"})
    account = agent.add_bank_account(case_id=case, **ACCOUNT | {"account_number": "gb29-44107731 0952"})
    assert has(account, **ACCOUNT, state="pending", entered_by_id=agent.id, entered_on=state.today)
    build.approval(case, lead["id"], "approved")
    assert "has been approved" in agent.refusal("add_bank_account", case_id=case, **ACCOUNT)
    assert has(agent.activate_bank_account(bank_account_id=account, pay_run_id=run), state="current", pay_run_id=run)
    assert states(clerk(person).list_bank_accounts()) == ["current", "dropped", "past"]


@pytest.mark.parametrize("number", ["GB29 4410 7731 095", "1129 4410 7731 0952", "GB29 4410 7731 095\u0662", "-"])
def test_a_malformed_account_number_is_refused_without_being_repeated(build, agent, person, number):
    case = build.case("Bank details change", person)
    error = agent.refusal("add_bank_account", case_id=case, **ACCOUNT | {"account_number": number})
    assert "fourteen digits" in error
    assert number not in error


def test_only_hr_enters_an_account_for_someone_else(build, clerk, lead, person):
    case = build.case("Bank details change", person, opened_for=lead)
    assert "no access" in clerk(lead).refusal("add_bank_account", case_id=case, **ACCOUNT)


def test_a_tax_number_keeps_its_form(agent, person, has):
    (record,) = agent.list_tax_records(user_id=person)["items"]
    details = {"tax_number": "123-456-789Z", "filing_status": "joint"}
    assert has(agent.update_tax_record(tax_record_id=record, **details), **details)
    assert "three groups" in agent.refusal("update_tax_record", tax_record_id=record, tax_number="123456789Z")


def test_a_health_record_is_seen_by_its_subject_and_not_by_agents(build, admin, agent, clerk, lead, person, day):
    facts = {"condition": "sciatica", "adjustment": "A standing desk", "review_on": day(180)}
    record = admin.add_health_record(case_id=build.case("Workplace adjustment", person, opened_for=lead), **facts)
    assert clerk(person).list_health_records()["items"] == [record]
    assert agent.list_health_records(user_id=person)["total"] == clerk(lead).list_health_records()["total"] == 0
    assert "must be health" in admin.refusal("add_health_record", case_id=build.case("Leave question", person), **facts)
