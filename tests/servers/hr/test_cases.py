"""Cases from opening to closing, with their messages, articles and surveys."""

import pytest

from workfloor.shared_state.changes import last_change, read_changes
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import due_day
from workfloor.shared_state.hr.queries import route

WORDS = {"summary": "A question", "description": "Please help."}


@pytest.fixture
def case(build, person):
    return build.case("General enquiry", person, effective_on=None)


def texts(reader, ticket, kind):
    return [note["text"] for note in reader.list_notes(ticket_id=ticket, kind=kind)["items"]]


def test_an_employees_case_is_routed_and_rated_by_the_system(build, state, clerk, has):
    vip, service = build.person(vip=True), build.service("Payslip question")
    case = clerk(vip).create_case(service_id=service, subject_id=vip, **WORDS)
    assert has(case, state="ready", priority="high", opened_for_id=vip, group_id=route(state, service, vip["id"]))
    assert case["group"] != "HR Service Centre"
    assert case["due_on"] == due_day(state, service, vip["id"], state.today)
    assert "may not give priority" in clerk(vip).refusal(
        "create_case", service_id=service, subject_id=vip, priority="high", **WORDS
    )


def test_a_case_that_staff_open_is_neither_routed_nor_rated(build, agent, has):
    vip = build.person(vip=True)
    asked = {"service_id": build.service("Payslip question"), "subject_id": vip, "opened_for_id": vip, **WORDS}
    assert has(agent.create_case(**asked), group="HR Service Centre", priority="normal", state="ready")
    given = {"group_id": build.hr_group("HR Payroll"), "assignee_id": agent.id, "priority": "high"}
    assert has(agent.create_case(**asked, **given), **given, state="in_progress")


@pytest.mark.parametrize(
    ("service", "details", "complaint"),
    [
        ("Offboarding", {}, "needs effective_on"),
        ("General enquiry", {"effective_on": "2026-06-01"}, "has no effective_on"),
        ("Tuition reimbursement", {}, "needs claimed_cents"),
        ("General enquiry", {"claimed_cents": 5}, "has no claimed_cents"),
    ],
)
def test_a_case_has_just_the_details_of_its_kind(build, agent, person, service, details, complaint):
    asked = {"service_id": build.service(service), "subject_id": person, **details, **WORDS}
    assert complaint in agent.refusal("create_case", **asked)


def test_a_case_names_nothing_that_is_inactive(build, state, agent, person):
    gone, asked = build.person(active=False), {"service_id": build.service("General enquiry"), "subject_id": person}
    retired = {"service_id": state.first(t.services, active=False), "group_id": build.new_hr_group(active=False)}
    for name, row in {**retired, **dict.fromkeys(("subject_id", "opened_for_id", "assignee_id"), gone)}.items():
        assert f"{row['id']} is no longer active" in agent.refusal("create_case", **asked | {name: row}, **WORDS)


def test_the_state_follows_the_assignee_and_a_new_group_drops_them(build, agent, case, has):
    payroll, talent = build.hr_group("HR Payroll"), build.hr_group("HR Talent")
    assert has(agent.update_case(case_id=case, group_id=payroll), assignee_id=None, state="ready")
    assert has(agent.update_case(case_id=case, assignee_id=agent.id), state="in_progress")
    kept = agent.update_case(case_id=case, group_id=talent, assignee_id=agent.id)
    assert has(kept, group_id=talent, assignee_id=agent.id, state="in_progress")
    assert has(agent.update_case(case_id=case, clear=["assignee_id"]), assignee_id=None, state="ready")


def test_a_new_service_or_effective_day_moves_the_due_day(build, state, admin, person, case, day, has):
    service = build.edit(t.services, build.service("Payslip question"), target_days=30)
    due_on = due_day(state, service, person["id"], case["created_at"][:10])
    assert has(admin.update_case(case_id=case, service_id=service), due_on=due_on, group_id=case["group_id"])
    raise_case = build.case("Salary change", person)
    proposal = build.proposal(raise_case, 9_000_000)
    assert admin.update_case(case_id=raise_case, effective_on=day(200))["due_on"] > day(200)
    assert state.get(t.salaries, proposal["id"])["effective_on"] == day(200)


def test_an_edit_that_makes_no_sense_is_refused(build, agent, person, case, day):
    retired = build.edit(t.services, build.service("Leave question"), active=False)
    for values, complaint in (
        ({}, "at least one field"),
        ({"assignee_id": agent.id, "clear": ["assignee_id"]}, "both set and cleared"),
        ({"service_id": build.service("Employment letter")}, "one question to another"),
        ({"service_id": retired}, "no longer active"),
        ({"assignee_id": build.person(active=False)}, "no longer active"),
        ({"effective_on": day(3)}, "has no effective_on"),
        ({"case_id": build.case("Payslip question", person, "closed"), "summary": "Late"}, "is closed"),
    ):
        assert complaint in agent.refusal("update_case", **{"case_id": case} | values)


def test_a_case_is_suspended_resumed_resolved_reopened_and_closed(state, agent, admin, clerk, person, case, has):
    suspended = agent.suspend_case(case_id=case, reason="awaiting_employee", comment="Which month?")
    assert has(suspended, state="suspended", suspend_reason="awaiting_employee", suspended_at=state.now)
    assert "is suspended" in agent.refusal("resolve_case", case_id=case, resolution="Done.")
    assert has(agent.resume_case(case_id=case), state="in_progress", suspend_reason=None, suspended_at=None)
    assert has(agent.resolve_case(case_id=case, resolution="Done."), state="resolved", resolved_at=state.now)
    reopened = clerk(person).reopen_case(case_id=case, reason="Not so.")
    assert has(reopened, state="in_progress", reopen_count=1, resolution=None, resolved_at=None)
    assert texts(clerk(person), case, "comment") == ["Which month?", "Reopened: Not so."]
    assert "must be resolved" in admin.refusal("close_case", case_id=case)
    agent.resolve_case(case_id=case, resolution="Done now.")
    assert has(admin.close_case(case_id=case), state="closed", closed_at=state.now)


def test_escalating_moves_a_case_along_its_path_once(build, state, admin, person, case, has):
    start = last_change(state.connection)
    escalated = admin.escalate_case(case_id=case, reason="Late.")
    assert has(escalated, escalated=True, group="HR Case Review", assignee_id=None, priority="high", state="ready")
    by_hand = [each for each in read_changes(state.connection, after=start) if not each.automatic]
    assert [set(each.columns()) - {"updated_at"} for each in by_hand] == [{"escalated"}]
    assert texts(admin, case, "work_note") == ["Escalated: Late."]
    assert "escalated already" in admin.refusal("escalate_case", case_id=case, reason="Later.")
    stuck = build.case("Leave question", person, group_id=escalated["group_id"])
    assert "no escalation path" in admin.refusal("escalate_case", case_id=stuck, reason="Late.")


def test_cancelling_winds_up_all_that_waits_on_a_case(build, state, admin, lead, person, has):
    kinds = ("Internal transfer", "Salary change", "Bank details change")
    move, pay, bank = (build.case(name, person, "suspended") for name in kinds)
    parts = {
        t.job_changes: (build.job_change(move, build.lead()), "dropped"),
        t.salaries: (build.proposal(pay, 9_000_000), "dropped"),
        t.bank_accounts: (build.bank_account(bank), "dropped"),
        t.approvals: (build.approval(move, lead["id"]), "withdrawn"),
        t.tasks: (build.task(move), "cancelled"),
    }
    for case in (move, pay, bank):
        cancelled = admin.cancel_case(case_id=case, reason="Not needed.")
        assert has(cancelled, state="cancelled", suspend_reason=None, closed_at=state.now)
    for table, (row, expected) in parts.items():
        assert state.get(table, row["id"])["state"] == expected
    assert texts(admin, pay, "comment") == ["Cancelled: Not needed."]


def test_an_employee_reads_comments_and_their_notifications_but_no_work_note(build, agent, clerk, person, case):
    employee, message = clerk(person), {"ticket_id": case, "subject": "News", "body": "See the case."}
    employee.add_comment(ticket_id=case, text="Any news?")
    assert agent.add_work_note(ticket_id=case, text="Ask Payroll.")["kind"] == "work_note"
    sent = agent.send_notification(recipient_id=person, **message)
    assert [note["text"] for note in employee.list_notes(ticket_id=case)["items"]] == ["Any news?"]
    assert employee.list_notifications()["items"] == [sent]
    assert "no longer active" in agent.refusal("send_notification", recipient_id=build.person(active=False), **message)


def test_an_article_is_written_published_linked_and_retired(build, agent, admin, clerk, person, case, has):
    text = {"title": "Bicycles", "body": "Ask first.", "audience": "everyone", "service_id": case["service_id"]}
    assert "Atlantis" in agent.refusal("create_article", **text, country="Atlantis")
    article = agent.create_article(**text)
    assert has(agent.update_article(article_id=article, body="Ask HR."), body="Ask HR.", state="draft")
    assert agent.submit_article(article_id=article)["state"] == "in_review"
    assert "There is no article" in clerk(person).refusal("get_article", article_id=article)
    assert has(admin.publish_article(article_id=article), state="published", published_by_id=admin.id)
    assert clerk(person).get_article(article_id=article)["body"] == "Ask HR."
    assert "draft a replacement" in agent.refusal("update_article", article_id=article, body="No.")
    link = agent.add_article_link(case_id=case, article_id=article)
    assert agent.remove_article_link(case_id=case, article_id=article) == {"removed": link["id"]}
    closed = build.case("Leave question", person, "closed")
    assert "is closed" in agent.refusal("add_article_link", case_id=closed, article_id=article)
    assert admin.retire_article(article_id=article)["state"] == "retired"


def test_a_survey_is_sent_once_and_answered_once_by_its_recipient(build, state, agent, clerk, lead, person, case, has):
    survey, other = state.find(t.surveys, active=True)[:2]
    assert "resolved or closed" in agent.refusal("send_survey", case_id=case, survey_id=survey)
    done = build.case("Leave question", person, "closed", opened_for=lead)
    retired = build.edit(t.surveys, other, active=False)
    assert "no longer active" in agent.refusal("send_survey", case_id=done, survey_id=retired)
    invitation = agent.send_survey(case_id=done, survey_id=survey)
    assert has(invitation, user_id=lead, state="sent")
    assert invitation["id"] in agent.refusal("send_survey", case_id=done, survey_id=survey)
    assert "may not" in agent.refusal("answer_survey", invitation_id=invitation, score=5)
    assert has(clerk(lead).answer_survey(invitation_id=invitation, score=4), state="answered", score=4)
    assert "is answered" in clerk(lead).refusal("answer_survey", invitation_id=invitation, score=1)
    leavers = build.case("Leave question", person, "closed", opened_for=build.person(active=False))
    assert "no longer active" in agent.refusal("send_survey", case_id=leavers, survey_id=survey)
