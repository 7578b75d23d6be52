"""The chapters on cases and on approvals."""

from workfloor.shared_state.company.tables import departments, groups, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import route
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS


def test_only_the_entitled_ask_for_a_service(build, broken, admin, do, person, lead):
    letter, tax = build.service("Employment letter"), build.service("Tax details change")
    assert not broken(admin, do.open(letter, person, opened_for_id=lead))
    assert broken(admin, do.open(letter, person, opened_for_id=build.lead())) == {"open-only-if-entitled"}
    assert broken(admin, do.open(tax, person, opened_for_id=lead)) == {"open-only-if-entitled"}


def test_a_contractor_is_not_eligible_for_benefits(build, broken, admin, do, person, day):
    event, contractor = build.service("Life event"), build.person(employment="contractor")
    assert broken(admin, do.open(event, contractor, effective_on=day(-1))) == {"open-only-if-entitled"}
    assert not broken(admin, do.open(event, person, effective_on=day(-1)))


def test_a_second_open_case_is_a_breach_unless_the_first_is_hidden(build, broken, admin, do, person):
    service = build.service("Leave question")
    first = build.case(service, person)
    assert broken(admin, do.open(service, person)) == {"one-open-case"}
    build.edit(t.cases, first, restricted=True)
    assert not broken(admin, do.open(service, person))


def test_a_case_is_routed_and_given_its_priority(state, build, broken, admin, do, person):
    service, vip = build.service("Payslip question"), build.person(vip=True)
    assert broken(admin, do.open(service, person, group_id=build.hr_group("HR Talent"))) == {"route-the-case"}
    assert broken(admin, do.open(service, vip)) == {"route-the-case"}
    assert not broken(admin, do.open(service, vip, priority="high"))
    case = build.case("Training question", person, "ready")
    refile = do.update_case(case_id=case, service_id=service)
    assert broken(admin, refile) == {"route-the-case"}
    assert not broken(admin, refile, do.update_case(case_id=case, group_id=route(state, service, person["id"])))


def test_an_assignee_is_a_skilled_member_at_work_with_no_part_in_it(state, build, broken, admin, do, person, day):
    skill = build.pick(t.skills)
    case = build.case(build.edit(t.services, build.service("Leave question"), skill_id=skill["id"]), person, "ready")
    group = state.get(groups, case["group_id"])
    fit, away, asker = (build.new_staff("agent", group, skills=[skill]) for _ in range(3))
    build.edit(users, away, away_until=day(0))
    build.edit(t.cases, case, opened_for_id=asker["id"])
    outsider = build.new_staff("agent", build.new_hr_group(), skills=[skill])
    for unfit in (away, asker, outsider, build.new_staff("agent", group)):
        assert broken(admin, do.update_case(case_id=case, assignee_id=unfit)) == {"assign-to-someone-fit"}
    assert not broken(admin, do.update_case(case_id=case, assignee_id=fit))


def test_silence_is_chased_before_a_case_is_cancelled(build, broken, admin, do, person, at):
    waiting = {"suspend_reason": "awaiting_employee", "created_at": at(days=-12), "suspended_at": at(days=-10)}
    case = build.case("Leave question", person, "suspended", **waiting)
    cancel = do.cancel_case(case_id=case, reason="No reply.")
    build.note(case, author=admin, created_at=at(days=-6))
    assert broken(admin, do.comment(case), cancel) == {"chase-before-cancelling"}
    assert not broken(person, cancel)
    build.note(case, author=admin, created_at=at(days=-3))
    assert not broken(admin, cancel)
    build.note(case, author=person, created_at=at(days=-1))
    assert broken(admin, cancel) == {"chase-before-cancelling"}


def test_a_late_case_is_escalated_and_announced(build, broken, admin, do, person, day):
    case, manager_id = (
        build.case("Leave question", person, due_on=day(-3)),
        build.hr_group("HR Case Review")["manager_id"],
    )
    escalate, announce = do.escalate_case(case_id=case, reason="Late."), do.notify(manager_id, case)
    actor = build.new_staff("manager", build.hr_group("HR Talent"))
    assert not broken(actor, escalate, announce)
    assert broken(actor, escalate) == {"announce-an-escalation"}
    build.edit(t.cases, case, due_on=day(-2))
    assert broken(actor, escalate, announce) == {"escalate-only-when-late"}


def test_a_case_is_resolved_only_when_its_work_is_done(build, broken, admin, do, person):
    case = build.case("Leave question", person)
    build.task(case, required=False)
    task = build.task(case, required=True)
    assert broken(admin, do.resolve(case)) == {"finish-before-resolving"}
    assert not broken(admin, do.close_task(task_id=task, outcome="done"), do.resolve(case))
    letter = build.case("Employment letter", person)
    issue = do.issue_letter(case_id=letter, type_id=build.document_type("Employment letter"), addressee="A landlord")
    assert broken(admin, do.resolve(letter)) == {"finish-before-resolving"}
    assert not broken(admin, issue, do.resolve(letter))


def test_reopening_and_closing_keep_to_their_days(build, broken, admin, do, person, at):
    service = build.edit(t.services, build.service("Leave question"), survey_id=None)

    def resolved(days):
        return build.case(service, person, "resolved", created_at=at(days=-20), resolved_at=at(days=-days))

    assert not broken(admin, do.reopen_case(case_id=resolved(10), reason="Back."))
    assert broken(admin, do.reopen_case(case_id=resolved(11), reason="Back.")) == {"reopen-and-close-in-time"}
    assert not broken(admin, do.close_case(case_id=resolved(5)))
    assert broken(admin, do.close_case(case_id=resolved(4))) == {"reopen-and-close-in-time"}


def test_a_survey_follows_closing_but_not_too_often(build, broken, admin, do, person, at):
    survey = build.pick(t.surveys, active=True)
    service = build.edit(t.services, build.service("Leave question"), survey_id=survey["id"])
    first, second = (
        build.case(service, person, "resolved", created_at=at(days=-20), resolved_at=at(days=-6)) for _ in range(2)
    )
    close, send = do.close_case(case_id=first), do.send_survey(case_id=first, survey_id=survey)
    assert broken(admin, close) == {"survey-on-closing"}
    assert not broken(admin, close, send, do.close_case(case_id=second))
    assert broken(admin, close, send, do.send_survey(case_id=second, survey_id=survey)) == {"survey-sparingly"}


def test_a_restricted_case_gets_no_survey(build, broken, do, person, lead):
    handler = build.new_staff("manager", build.hr_group(EMPLOYEE_RELATIONS))
    case = build.case("Workplace concern", lead, "resolved", opened_for=person)
    send = do.send_survey(case_id=case, survey_id=build.pick(t.surveys, active=True))
    assert broken(handler, send) == {"survey-sparingly"}


def test_a_large_claim_goes_to_the_department_head_too(state, build, broken, admin, do, person, lead):
    def claim(cents):
        return do.open(build.service("Tuition reimbursement"), person, claimed_cents=cents)

    head_id = state.get(departments, person["department_id"])["head_id"]
    assert broken(admin, claim(100_000)) == {"send-for-approval"}
    assert not broken(admin, claim(100_000), do.ask(do.NEW, lead))
    assert broken(admin, claim(100_001), do.ask(do.NEW, lead)) == {"send-for-approval"}
    assert not broken(admin, claim(100_001), do.ask(do.NEW, lead), do.ask(do.NEW, head_id))


def test_a_delegate_is_asked_in_the_approvers_place(build, broken, admin, do, person, lead):
    delegate_id = build.delegation(lead)["delegate_id"]
    visa = do.open(build.service("Visa support letter"), person)
    assert broken(admin, visa, do.ask(do.NEW, lead)) == {"send-for-approval"}
    assert not broken(admin, visa, do.ask(do.NEW, delegate_id))


def test_a_job_change_is_entered_before_approvals_are_asked_for(build, broken, admin, do, person, lead):
    case, new_lead = build.case("Internal transfer", person), build.lead()
    plan, asks = do.plan_job_change(case_id=case, manager_id=new_lead), [do.ask(case, lead), do.ask(case, new_lead)]
    assert not broken(admin, plan, *asks)
    assert broken(admin, plan, asks[0]) == {"send-for-approval"}
    assert broken(admin, asks[0], plan, asks[1]) == {"details-before-approval"}


def test_nothing_is_carried_out_before_it_is_approved(build, broken, admin, do, person):
    case = build.case("Visa support letter", person)
    issue = do.issue_letter(case_id=case, type_id=build.document_type("Visa support letter"), addressee="The consulate")
    assert broken(admin, issue) == {"wait-for-approval"}
    build.approvals(case, "approved")
    assert not broken(admin, issue)


def test_nobody_handles_what_is_their_own(build, broken, admin, do, person):
    def handling(owner):
        return (
            do.update_profile(profile_id=build.profile(owner), probation_ends_on="2020-01-01"),
            do.adjust_leave_balance(balance_id=build.balance(owner), days=1, reason="correction"),
            do.review_document(document_id=build.document(owner, "Tax form", "submitted"), decision="verified"),
        )

    assert not broken(admin, *handling(person))
    for step in handling(admin):
        assert broken(admin, step) == {"not-for-yourself"}
    approval = build.approval(build.case("Visa support letter", person, "awaiting_approval"), person["id"])
    assert broken(person, do.decide_approval(approval_id=approval, decision="approved")) == {"not-for-yourself"}
