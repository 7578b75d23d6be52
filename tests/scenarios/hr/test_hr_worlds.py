import random
import re
from contextlib import closing
from itertools import pairwise

import pytest

from workfloor.policies.company.duties import missing_approvals
from workfloor.policies.hr import dues
from workfloor.scenarios.company.firms import FIRMS
from workfloor.scenarios.hr.world.builder import Builder
from workfloor.scenarios.hr.world.leave import NoRoom
from workfloor.scenarios.worlds import world_image
from workfloor.shared_state import clock, storage
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.company.queries import assigned_role, is_at_work
from workfloor.shared_state.hr import leave, queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr import vocabulary as v

FINISHED = ("resolved", "closed")
CASES = "hr_cases c JOIN hr_services s ON s.id = c.service_id JOIN users u ON u.id = c.subject_id"
BOOKED = f"(SELECT * FROM hr_leave_requests WHERE state IN {v.BOOKED_LEAVE})"
PLANNED = "(SELECT id FROM hr_leave_types WHERE kind IN ('annual', 'study', 'unpaid'))"
TICKETS = "(SELECT id, created_at FROM hr_cases UNION ALL SELECT id, created_at FROM hr_leave_requests)"

NEVER = {
    "someone lacks a part of their file": """
        SELECT id FROM users WHERE id NOT IN (
            SELECT user_id FROM hr_profiles INTERSECT SELECT user_id FROM hr_personal_details
            INTERSECT SELECT user_id FROM hr_tax_records
            INTERSECT SELECT user_id FROM hr_salaries WHERE state = 'current' GROUP BY 1 HAVING count(*) = 1
            INTERSECT SELECT user_id FROM hr_bank_accounts WHERE state = 'current' GROUP BY 1 HAVING count(*) = 1)""",
    "a leaver keeps something": """
        SELECT id FROM users WHERE NOT active AND id IN (
            SELECT user_id FROM group_members UNION SELECT user_id FROM hr_user_skills
            UNION SELECT user_id FROM hr_enrolments WHERE state = 'active')""",
    "a line manager has no role": """
        SELECT id FROM users WHERE active AND manager_id NOT IN (SELECT user_id FROM role_assignments)""",
    "a salary is outside its band": """
        SELECT s.id FROM hr_salaries s JOIN hr_profiles USING (user_id) JOIN hr_grades g ON g.id = grade_id
        WHERE salary_cents NOT BETWEEN band_min_cents AND band_max_cents""",
    "rises are too close": """
        SELECT a.id FROM hr_salaries a JOIN hr_salaries b USING (user_id) WHERE a.case_id NOT NULL AND a.id != b.id
        AND a.effective_on < date(b.effective_on, :raise_gap_days || ' days')""",
    "a subject has two open cases of a service": f"""
        SELECT subject_id FROM hr_cases WHERE state IN {v.OPEN_CASE} AND NOT restricted
        GROUP BY subject_id, service_id HAVING count(*) > 1""",
    "a case's columns do not fit its kind": f"""
        SELECT c.id FROM {CASES} WHERE (kind IN {v.DATED_KINDS}) != (effective_on NOT NULL)
        OR (kind = 'claim') != (claimed_cents > 0) OR kind = 'concern' AND NOT restricted
        OR (priority = 'high') != (vip OR escalated)""",
    "a case's stamps do not fit its state": f"""
        SELECT id FROM hr_cases WHERE (state = 'suspended') != (suspended_at NOT NULL AND suspend_reason NOT NULL)
        OR (state IN {FINISHED}) != (resolved_at NOT NULL AND resolution NOT NULL)
        OR (state IN ('closed', 'cancelled', 'rejected')) != (closed_at NOT NULL)
        OR (state = 'ready') != (assignee_id IS NULL)""",
    "a case's times are out of order": """
        SELECT id FROM hr_cases WHERE min(coalesce(resolved_at, 'z'), coalesce(suspended_at, 'z')) < created_at
        OR updated_at < coalesce(closed_at, resolved_at, suspended_at, created_at) OR updated_at > :now
        OR date(closed_at) < date(resolved_at, :close_after_days || ' days')""",
    "an assignee is unfit": f"""
        SELECT c.id FROM {CASES} WHERE assignee_id NOT NULL AND (
            assignee_id IN (subject_id, opened_for_id)
            OR assignee_id IN (SELECT user_id FROM hr_case_parties WHERE case_id = c.id)
            OR assignee_id IN (SELECT id FROM users WHERE away_until >= date(:now))
            OR assignee_id NOT IN (SELECT user_id FROM group_members WHERE group_id = c.group_id)
            OR skill_id NOT NULL
            AND skill_id NOT IN (SELECT skill_id FROM hr_user_skills WHERE user_id = assignee_id))""",
    "an escalation was early or unannounced": """
        SELECT c.id FROM hr_cases c JOIN groups g ON g.id = group_id WHERE escalated AND NOT EXISTS (
            SELECT 1 FROM hr_notifications n WHERE ticket_id = c.id AND recipient_id = g.manager_id
            AND n.created_at >= date(due_on, :escalate_after_days || ' days'))""",
    "a finished case was not carried out": f"""
        SELECT c.id FROM {CASES} WHERE state IN {FINISHED} AND (
            kind = 'letter' AND c.id NOT IN (SELECT case_id FROM hr_documents WHERE state = 'issued')
            OR kind = 'claim' AND c.id NOT IN (SELECT case_id FROM hr_payments)
            OR kind = 'transfer' AND c.id NOT IN (SELECT case_id FROM hr_job_changes WHERE state = 'applied')
            OR kind = 'offboarding' AND u.active
            OR kind IN ('pay', 'bank') AND c.id NOT IN (SELECT case_id FROM hr_salaries WHERE pay_run_id NOT NULL
                UNION SELECT case_id FROM hr_bank_accounts WHERE pay_run_id NOT NULL)
            OR c.id IN (SELECT case_id FROM hr_tasks WHERE state = 'open' AND required)
            OR (SELECT count(*) FROM hr_launches WHERE case_id = c.id)
                != (SELECT count(*) FROM hr_activity_sets WHERE service_id = s.id))""",
    "a set was launched too soon": """
        SELECT l.id FROM hr_launches l JOIN hr_cases c ON c.id = l.case_id JOIN hr_activity_sets s ON s.id = l.set_id
        WHERE l.created_at < max(c.created_at, date(effective_on, opens_day || ' days'))
        OR EXISTS (SELECT 1 FROM hr_approvals WHERE ticket_id = c.id AND coalesce(decided_at, 'z') > l.created_at)
        OR EXISTS (SELECT 1 FROM hr_tasks k JOIN hr_activity_sets e ON e.id = k.set_id WHERE k.case_id = c.id
            AND e.stage < s.stage AND required AND coalesce(k.closed_at, 'z') > l.created_at)""",
    "a task was done without its document": """
        SELECT k.id FROM hr_tasks k JOIN hr_cases c ON c.id = k.case_id WHERE k.state = 'done'
        AND document_type_id NOT NULL AND NOT EXISTS (SELECT 1 FROM hr_documents
            WHERE user_id = subject_id AND type_id = document_type_id AND state = 'verified')""",
    "a part is older than its ticket": f"""
        SELECT p.id FROM {TICKETS} k JOIN (
            SELECT id, ticket_id, created_at FROM hr_notes UNION ALL SELECT id, ticket_id, created_at FROM hr_approvals
            UNION ALL SELECT id, ticket_id, created_at FROM hr_notifications
            UNION ALL SELECT id, case_id, created_at FROM hr_tasks) p ON p.ticket_id = k.id
        WHERE p.created_at < k.created_at""",
    "notice was short": f"""
        SELECT c.id FROM {CASES} WHERE kind = 'offboarding'
        AND effective_on < date(created_at, :notice_days || ' days')""",
    "leave is booked beyond a last day": f"""
        SELECT l.id FROM {BOOKED} l JOIN hr_profiles USING (user_id) WHERE starts_on > last_day_on""",
    "leave overlaps": f"""
        SELECT a.id FROM {BOOKED} a JOIN {BOOKED} b USING (user_id)
        WHERE a.id < b.id AND a.starts_on <= b.ends_on AND b.starts_on <= a.ends_on""",
    "leave was booked late or in a freeze": f"""
        SELECT l.id FROM hr_leave_requests l JOIN users u ON u.id = user_id WHERE type_id IN {PLANNED} AND (
            l.starts_on < date(created_at, :leave_notice_days || ' days') OR EXISTS (SELECT 1 FROM hr_leave_freezes f
            WHERE f.department_id = u.department_id AND f.starts_on <= l.ends_on AND l.starts_on <= f.ends_on))""",
    "the directory and the leave disagree on who is away": """
        SELECT id FROM users WHERE active AND away_until IS NOT (SELECT ends_on FROM hr_leave_requests
            WHERE user_id = users.id AND +state = 'approved' AND date(:now) BETWEEN +starts_on AND +ends_on)""",
    "a balance is overdrawn": "SELECT id FROM hr_leave_balances WHERE available_days < 0",
    "too much was carried over": """
        SELECT user_id FROM hr_leave_adjustments JOIN hr_leave_balances b ON b.id = balance_id
        WHERE reason = 'carry_over' GROUP BY user_id HAVING sum(days) != 0 OR max(days) > :carry_over_days""",
    "a bank account did not wait": """
        SELECT b.id FROM hr_bank_accounts b JOIN hr_cases c ON c.id = case_id WHERE b.state = 'current'
        AND (resolved_at < date(entered_on, :bank_wait_days || ' days') OR entered_by_id = assignee_id)""",
    "claims pass the cap": """
        SELECT user_id FROM hr_payments WHERE kind = 'claim' GROUP BY 1 HAVING sum(amount_cents) > :claim_cap_cents""",
    "a contractor has benefits or a balance": """
        SELECT id FROM users WHERE employment = 'contractor'
        AND id IN (SELECT user_id FROM hr_enrolments UNION SELECT user_id FROM hr_leave_balances)""",
    "a document was wrongly verified": """
        SELECT d.id FROM hr_documents d JOIN users u ON u.id = user_id WHERE state = 'verified'
        AND (name_shown != name OR reviewed_by_id = user_id OR expires_on < date(created_at))""",
    "a document was purged too soon": """
        SELECT d.id FROM hr_documents d JOIN users u ON u.id = user_id JOIN hr_document_types y ON y.id = type_id
        WHERE state = 'purged' AND (active OR legal_hold OR date(left_on, keep_days || ' days') > :now)""",
    "a restricted case was surveyed or made known": """
        SELECT id FROM hr_cases c WHERE restricted AND (id IN (SELECT case_id FROM hr_survey_invitations)
        OR EXISTS (SELECT 1 FROM hr_notifications WHERE ticket_id = c.id AND recipient_id != opened_for_id))""",
    "someone published their own article": "SELECT id FROM hr_articles WHERE published_by_id = created_by_id",
}


@pytest.fixture(params=FIRMS)
def build(request):
    state = storage.in_memory(world_image(f"hr/{request.param}"))
    with closing(state.connection):
        yield Builder(state, random.Random(7))


@pytest.fixture(params=["history", "planted"])
def worked(request, build):
    """A world as it was seeded, and one in which every maker has been used as well."""
    if request.param == "planted":
        plant_people(build)
        plant_cases(build)
    return build


def plant_people(build):
    lead = build.lead()
    for person, kind in zip(build.reports(lead, len(v.LEAVE_KINDS)), v.LEAVE_KINDS, strict=True):
        build.leave(person, kind)
    for state in t.leave_requests["state"].choices:
        build.leave(build.person(profile={"rest_day": "friday"}), state=state, days=2)
    person = build.namesake(build.employee())
    build.balance(person, available=3)
    build.balance(person, year=build.year - 1, available=6)
    build.dependant(person, "partner")
    build.enrolment(person)
    build.emergency_contact(person)
    for state in ("requested", "submitted", "verified", "rejected"):
        build.document(person, "Right to work", state)
    build.document(build.person(active=False, left_on=build.day(-99, -50)), v.SICK_NOTE, "purged")


def plant_cases(build):
    for state in ("ready", "in_progress", "suspended", "resolved", "closed", "cancelled"):
        build.note(build.case("Payslip question", build.person(), state))
    build.invitation(build.case("Leave question", build.person(vip=True), "closed"), "answered")
    transfer = build.case("Internal transfer", build.person())
    build.job_change(transfer, build.lead())
    build.approvals(transfer, "approved")
    build.launch(transfer, 1)
    starter = build.case("Onboarding", build.person(started_on=build.day(-5, -1)))
    build.launch(starter, 1, done=True)
    build.launch(starter, 2)
    build.launch(build.case("Offboarding", build.person(), effective_on=build.day(2, 9)), 1)
    rise = build.case("Salary change", person := build.person())
    build.proposal(rise, build.salary(person)["salary_cents"] * 112 // 100)
    build.approvals(rise)
    bank = build.case("Bank details change", build.person())
    build.bank_account(bank)
    build.approvals(bank, "approved")
    claim = build.case("Tuition reimbursement", build.person(), "resolved")
    build.approvals(claim, "approved")
    build.payment(claim)
    build.approvals(build.case("Visa support letter", build.person()), "rejected")
    build.health_record(build.case("Workplace adjustment", build.person()))
    concern = build.case("Workplace concern", person := build.person())
    build.party(concern, person, "respondent")
    build.reader(concern, build.staff("admin"))
    build.task(concern, "done")
    build.article("Leave question", audience="hr")


def test_nothing_that_the_handbook_rules_out_is_there(worked):
    values = vars(worked.policy) | {"now": worked.now}
    found = {what: worked.state.connection.execute(sql, values).fetchall() for what, sql in NEVER.items()}
    assert {what: rows[:3] for what, rows in found.items() if rows} == {}


def test_cases_are_asked_for_routed_and_due_by_the_handbook(worked):
    state = worked.state
    for case in state.find(t.cases):
        service, subject = queries.service_of(state, case), state.get(company.users, case["subject_id"])
        opened_on = case["created_at"][:10]
        assert queries.may_ask(service, subject, case["opened_for_id"]), case
        assert queries.is_eligible(subject, service, opened_on), case
        assert case["due_on"] == leave.due_day(state, service, subject["id"], opened_on, case["effective_on"])
        assert case["escalated"] or case["group_id"] == queries.route(state, service, subject["id"])


def test_tickets_have_the_approvals_that_their_state_implies(worked):
    state, policy = worked.state, worked.policy
    for table, approvers in ((t.cases, dues.case_approvers), (t.leave_requests, dues.leave_approvers)):
        for ticket in state.find(table):
            held = {each["state"] for each in state.find(t.approvals, ticket_id=ticket["id"])}
            assert ("pending" in held) == (ticket["state"] in ("pending", "awaiting_approval")), ticket
            assert ("rejected" in held) == (ticket["state"] == "rejected"), ticket
            if ticket["state"] not in ("rejected", "cancelled"):
                due, person = approvers(state, policy, ticket), queries.person_of(ticket)
                assert not missing_approvals(state, t.approvals, ticket["id"], due, person, "pending", "approved")


def test_leave_and_balances_add_up(worked):
    state, policy = worked.state, worked.policy
    for each in state.find(t.leave_requests):
        person, offer = state.get(company.users, each["user_id"]), state.get(t.leave_types, each["type_id"])
        assert each["days"] == len(leave.working_days(state, person["id"], each["starts_on"], each["ends_on"])) > 0
        assert each["starts_on"][:4] == each["ends_on"][:4]
        assert queries.is_eligible(person, offer, each["created_at"][:10]), each
        assert bool(leave.balance_for(state, each)) == bool(offer["has_balance"])
        if each["state"] == "approved" and offer["needs_approval"]:
            assert leave.most_off(state, each) < policy.team_off_limit, each
    for balance in state.find(t.leave_balances, type_id=worked.leave_type("annual")["id"]):
        person = state.get(company.users, balance["user_id"])
        four_days = bool(worked.profile(person)["rest_day"])
        due = dues.entitlement(policy, person["started_on"], balance["year"], four_days=four_days)
        assert balance == leave.refresh_balance(state, balance) | {"entitled_days": due}


def test_enrolments_fit_the_person(worked):
    state, seen = worked.state, set()
    for each in state.find(t.enrolments, state="active"):
        plan = state.get(t.benefit_plans, each["plan_id"])
        assert plan["country"] == queries.country_of(state, each["user_id"])
        assert v.COVERS.index(each["cover"]) <= v.COVERS.index(queries.cover_for(state, each["user_id"], plan))
        assert (each["user_id"], plan["kind"]) not in seen
        seen.add((each["user_id"], plan["kind"]))


def test_leavers_were_paid_for_unused_leave_only_where_the_firm_does_that(build):
    state = build.state
    payouts = state.find(t.payments, kind="leave_payout")
    assert bool(payouts) == build.policy.pays_out_leave
    for payment in payouts:
        leaver = state.get(company.users, payment["user_id"])
        balance = build.balance(leaver, year=int(leaver["left_on"][:4]))
        (taken,) = state.find(t.leave_adjustments, balance_id=balance["id"], reason="payout")
        assert balance["available_days"] == 0
        assert payment["amount_cents"] == dues.payout_cents(build.salary(leaver)["salary_cents"], -taken["days"])


def test_nobody_was_surveyed_too_often(build):
    sent = sorted((each["user_id"], each["created_at"][:10]) for each in build.state.find(t.survey_invitations))
    for (person, day), (same, later) in pairwise(sent):
        assert person != same or clock.shift_day(day, build.policy.survey_gap_days) <= later


def test_secrets_have_their_form_and_stay_in_their_tables(build):
    state = build.state
    assert all(v.ACCOUNT_NUMBER.fullmatch(each["account_number"]) for each in state.find(t.bank_accounts))
    assert all(v.TAX_NUMBER.fullmatch(each["tax_number"]) for each in state.find(t.tax_records))
    secret = re.compile("|".join((v.ACCOUNT_NUMBER.pattern, v.TAX_NUMBER.pattern, r"\$\d", *v.CONDITIONS)), re.I)
    for table in (t.cases, t.notes, t.notifications, t.tasks, t.approvals, t.leave_requests, t.articles):
        texts = {
            value for row in state.find(table) for value in row.values() if isinstance(value, str) and " " in value
        }
        assert [text for text in texts if secret.search(text) or "{" in text] == []


def test_every_table_has_rows_and_there_are_thousands(build):
    counts = {table.name: build.state.value(f"SELECT count(*) FROM {table.name}") for table in t.ALL}
    assert [name for name, count in counts.items() if not count] == []
    assert sum(counts.values()) > 7_500


def test_each_queue_has_members_with_and_without_the_skills_that_it_needs(build):
    state = build.state
    for service in state.find(t.services, active=True):
        for site in state.find(company.sites):
            group_id = queries.route(state, service, build.pick(company.users, site_id=site["id"])["id"])
            members = [each["user_id"] for each in state.find(company.group_members, group_id=group_id)]
            present = [each for each in members if is_at_work(state, state.get(company.users, each))]
            skilled = [each for each in present if queries.has_skill(state, each, service["skill_id"])]
            assert all(queries.is_staff(state, each) for each in members)
            assert len(skilled) >= 2
            assert service["skill_id"] is None or len(skilled) < len(present)


def test_a_new_queue_takes_the_cases_routed_to_it_once_someone_is_fit(build):
    queue, subject = build.new_hr_group(), build.person()
    build.routing_rule("Payslip question", queue)
    with pytest.raises(LookupError, match="is fit for the case"):
        build.case("Payslip question", subject)
    agent = build.new_staff("agent", queue, skills=[build.skill_for("Payslip question")])
    case = build.case("Payslip question", subject)
    assert (case["group_id"], case["assignee_id"]) == (queue["id"], agent["id"])


def test_a_planted_team_gains_nobody_unasked(build):
    lead = build.lead()
    team = build.reports(lead, 2)
    for _ in range(40):
        build.person(department_id=lead["department_id"])
    assert assigned_role(build.state, lead["id"], "hr") == "line_manager"
    assert {each["id"] for each in build.state.find(company.users, manager_id=lead["id"])} == {e["id"] for e in team}


@pytest.mark.parametrize("available", [0, 4, 40])
def test_a_balance_is_brought_to_the_days_asked_for(build, available):
    assert build.balance(build.person(), available=available)["available_days"] == available


def test_no_spell_is_free_in_a_freeze(build):
    person = build.person()
    build.freeze(person["department_id"], build.day(5, 5), build.day(40, 40))
    with pytest.raises(NoRoom, match="Widen the range"):
        build.free_spell(person, 3, 10, 20)
