"""Tasks, activity sets, job changes and documents."""

import json

from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import sets_of


def test_a_task_needs_an_owner_who_can_then_close_it(build, admin, clerk, lead, person, day, has):
    case = build.case("General enquiry", person)
    task = {"case_id": case, "summary": "Order a chair"}
    assert "needs a group or an assignee" in admin.refusal("create_task", **task)
    assert "no longer active" in admin.refusal("create_task", **task, assignee_id=build.person(active=False))
    made = admin.create_task(**task, assignee_id=lead)
    assert has(made, state="open", required=True, group_id=None)
    assert admin.update_task(task_id=made, due_on=day(4))["due_on"] == day(4)
    assert "needs a group or an assignee" in admin.refusal("update_task", task_id=made, clear=["assignee_id"])
    assert "may not" in clerk(person).refusal("close_task", task_id=made, outcome="done")
    assert has(clerk(lead).close_task(task_id=made, outcome="done", notes="Sent."), state="done", close_notes="Sent.")
    assert "is done" in admin.refusal("update_task", task_id=made, summary="Order two")
    admin.resolve_case(case_id=case, resolution="Done.")
    assert "is resolved" in admin.refusal("create_task", **task, assignee_id=lead)


def test_launching_a_set_makes_a_task_of_each_activity_that_fits(build, state, admin, lead, has):
    starter = build.person(manager_id=lead["id"], profile={"work_location": "remote"})
    case = build.case("Onboarding", starter, opened_for=lead)
    first = sets_of(state, case["service_id"])[0]
    for place in ("remote", "office"):
        admin.create_activity(set_id=first, summary=place, owner="line_manager", due_day=-2, work_location=place)
    launch = admin.launch_activity_set(case_id=case, set_id=first)
    tasks = {task["summary"]: task for task in admin.list_tasks(case_id=case)["items"]}
    assert [task["summary"] for task in launch["tasks"]] == list(tasks)
    assert has(tasks["remote"], assignee_id=lead, set_id=first, due_on=clock.shift_day(case["effective_on"], -2))
    assert "office" not in tasks
    assert "launched" in admin.refusal("launch_activity_set", case_id=case, set_id=first)
    foreign = sets_of(state, build.service("Offboarding")["id"])[0]
    assert "is not a set of" in admin.refusal("launch_activity_set", case_id=case, set_id=foreign)


def test_a_launch_of_many_tasks_still_fits_in_a_result(build, state, admin, person):
    case = build.case("Offboarding", person)
    first = sets_of(state, case["service_id"])[0]
    for _ in range(50):
        build.add(t.activities, set_id=first["id"], summary="é" * 160, owner="subject", due_day=0)
    launch = admin.launch_activity_set(case_id=case, set_id=first)
    assert len(launch["tasks"]) < launch["task_count"] == admin.list_tasks(case_id=case)["total"]
    assert len(json.dumps(launch, ensure_ascii=False, separators=(",", ":")).encode()) < 10_000


def test_a_job_change_alters_the_person_only_when_it_is_applied(build, state, admin, clerk, lead, person, has):
    case, new = build.case("Internal transfer", person, opened_for=lead), build.lead()
    site = build.site(other_than=person["site_id"])
    change = clerk(lead).plan_job_change(case_id=case, manager_id=new, site_id=site)
    job = {"title": person["title"], "manager_id": new, "department_id": new["department_id"], "site_id": site}
    assert has(change, **job, from_manager_id=lead, state="planned")
    assert state.get(users, person["id"])["manager_id"] == lead["id"]
    assert change["id"] in admin.refusal("plan_job_change", case_id=case, manager_id=new)
    assert admin.apply_job_change(job_change_id=change)["state"] == "applied"
    assert has(admin.get_user(user_id=person), **job)
    assert "is applied" in admin.refusal("apply_job_change", job_change_id=change)


def test_an_impossible_move_is_neither_planned_nor_applied(build, state, admin, lead, person):
    case, new = build.case("Internal transfer", lead), build.lead()
    assert "loop" in admin.refusal("plan_job_change", case_id=case, manager_id=person)
    assert "no longer active" in admin.refusal("plan_job_change", case_id=case, manager_id=build.person(active=False))
    question = build.case("General enquiry", lead)
    assert "must be transfer" in admin.refusal("plan_job_change", case_id=question, manager_id=new)
    change = admin.plan_job_change(case_id=case, manager_id=new)
    state.update(users, new["id"], manager_id=lead["id"])
    assert "loop" in admin.refusal("apply_job_change", job_change_id=change)
    admin.deactivate_user(user_id=new)
    assert "no longer active" in admin.refusal("apply_job_change", job_change_id=change)
    admin.resolve_case(case_id=case, resolution="Given up.")
    assert "is resolved" in admin.refusal("apply_job_change", job_change_id=change)
    unmanaged = build.case("Internal transfer", person)
    state.update(users, person["id"], manager_id=None)
    assert "no line manager" in admin.refusal("plan_job_change", case_id=unmanaged, manager_id=lead)


def test_a_document_is_requested_submitted_and_reviewed(build, agent, clerk, lead, person, day, has):
    wanted = {"user_id": person, "type_id": build.document_type("Right to work"), "due_on": day(7)}
    document, employee = agent.request_document(**wanted), clerk(person)
    assert document["id"] in agent.refusal("request_document", **wanted)
    assert "must be submitted" in agent.refusal("review_document", document_id=document, decision="verified")
    file = {"document_id": document, "file_name": "passport.pdf"}
    assert "There is no document" in clerk(lead).refusal("submit_document", **file, expires_on=day(400))
    assert "Give expires_on" in employee.refusal("submit_document", **file)
    submitted = employee.submit_document(**file, expires_on=day(400))
    assert has(submitted, state="submitted", name_shown=person["name"], expires_on=day(400))
    assert "must be requested" in employee.refusal("submit_document", **file, expires_on=day(500))
    assert has(agent.review_document(document_id=document, decision="rejected"), reviewed_by_id=agent.id)
    assert agent.request_document(**wanted)["state"] == "requested"


def test_a_document_must_suit_its_type(build, agent, person, day):
    letter, form = build.document_type("Employment letter"), build.document_type("Tax form")
    assert "source is employee" in agent.refusal("request_document", user_id=person, type_id=letter, due_on=day(7))
    gone = build.person(active=False)
    assert "no longer active" in agent.refusal("request_document", user_id=gone, type_id=form, due_on=day(7))
    document = agent.request_document(user_id=person, type_id=form, due_on=day(7))
    assert "not expire" in agent.refusal("submit_document", document_id=document, file_name="a.pdf", expires_on=day(9))
    case = build.case("Employment letter", person)
    assert "source is hr" in agent.refusal("issue_letter", case_id=case, type_id=form, addressee="A bank")


def test_a_letter_is_issued_held_and_purged(build, agent, admin, person, has):
    asked = {"type_id": build.document_type("Employment letter"), "addressee": "A bank", "shows_pay": True}
    assert "must be letter" in agent.refusal("issue_letter", case_id=build.case("General enquiry", person), **asked)
    case = build.case("Employment letter", person)
    letter = agent.issue_letter(case_id=case, **asked)
    assert has(letter, **asked, state="issued", user_id=person, case_id=case)
    assert admin.set_legal_hold(document_id=letter, held=True)["legal_hold"] is True
    assert admin.set_legal_hold(document_id=letter, held=False)["legal_hold"] is False
    assert has(admin.purge_document(document_id=letter), state="purged", addressee=None, name_shown=None)
    assert "is purged" in admin.refusal("purge_document", document_id=letter)
    assert "is purged" in admin.refusal("set_legal_hold", document_id=letter, held=True)
