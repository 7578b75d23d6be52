"""Incidents, their SLAs, what hangs on tickets, and problems."""

import pytest

from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.slas import live_slas

FAULT = {"summary": "Down", "description": "It is down.", "category": "software", "impact": "high", "urgency": "high"}


def stages(state, incident):
    return [sla["stage"] for sla in state.find(t.incident_slas, incident_id=incident["id"])]


def comments(state, ticket):
    return [note["text"] for note in state.find(t.notes, ticket_id=ticket["id"], kind="comment")]


def test_an_incident_goes_from_logged_to_closed(build, state, clerk, admin, has, at):
    me, ci = build.employee(), build.ci(service=build.service("gold"))
    caller = clerk(me)
    incident = caller.create_incident(**FAULT, caller_id=me, service_id=ci["service_id"])
    assert has(incident, state="new", priority="critical", group="Service Desk", site_id=me["site_id"])
    assert has(live_slas(state, incident["id"])[0], stage="running", due_at=at(hours=2))
    this = {"incident_id": incident}

    assert has(admin.update_incident(**this, ci_id=ci, assignee_id=admin.id), state="in_progress", ci_id=ci)
    assert has(admin.declare_major_incident(**this), major=True)
    assert has(admin.hold_incident(**this, reason="awaiting_caller"), state="on_hold", hold_reason="awaiting_caller")
    assert stages(state, incident) == ["running"]
    assert has(admin.resume_incident(**this), state="in_progress", hold_reason=None)
    resolved = admin.resolve_incident(**this, code="workaround", notes="Restarted.")
    assert has(resolved, state="resolved", resolution_code="workaround", resolved_at=state.now)

    reopened = caller.reopen_incident(**this, reason="It is back.")
    assert has(reopened, state="in_progress", reopen_count=1, resolution_code=None, resolved_at=None)
    assert (stages(state, incident), comments(state, incident)) == (["completed", "running"], ["Reopened: It is back."])
    admin.resolve_incident(**this, code="fixed", notes="Patched.")
    assert has(admin.close_incident(**this), state="closed", closed_at=state.now, resolution_notes="Patched.")
    assert "must be resolved" in caller.refusal("reopen_incident", **this, reason="Again.")


def test_cancelling_an_incident_stops_its_sla_and_says_why(build, state, admin, has):
    incident = build.incident(hold_reason="awaiting_caller")
    assert has(admin.cancel_incident(incident_id=incident, reason="A slip."), state="cancelled", hold_reason=None)
    assert (stages(state, incident), comments(state, incident)[-1]) == (["cancelled"], "Cancelled: A slip.")


@pytest.mark.parametrize(
    ("tool", "arguments", "from_state"),
    [
        ("hold_incident", {"reason": "awaiting_caller"}, "resolved"),
        ("resume_incident", {}, "in_progress"),
        ("resolve_incident", {"code": "fixed", "notes": "Done."}, "closed"),
        ("reopen_incident", {"reason": "Back."}, "new"),
        ("close_incident", {}, "in_progress"),
        ("cancel_incident", {"reason": "A slip."}, "resolved"),
        ("declare_major_incident", {}, "cancelled"),
        ("update_incident", {"summary": "Other"}, "resolved"),
    ],
)
def test_an_incident_takes_no_step_from_the_wrong_state(build, admin, tool, arguments, from_state):
    assert f"is {from_state}" in admin.refusal(tool, incident_id=build.incident(state=from_state), **arguments)


def test_an_incident_is_logged_on_a_service_that_fits_for_someone_who_is_here(build, admin):
    ci, service = build.ci(service=(own := build.service())), build.service(other_than=own)
    fault = FAULT | {"caller_id": build.employee()}
    assert "Give ci_id" in admin.refusal("create_incident", **fault)
    assert "is a part of" in admin.refusal("create_incident", **fault, ci_id=ci, service_id=service)
    leaver = build.person(active=False)
    assert "no longer active" in admin.refusal("create_incident", **FAULT, ci_id=ci, caller_id=leaver)
    assert "no longer active" in admin.refusal("create_incident", **fault, ci_id=ci, assignee_id=leaver)
    admin.update_service(service_id=own, active=False)
    assert "no longer active" in admin.refusal("update_incident", incident_id=build.incident(service=service), ci_id=ci)


def test_editing_an_incident_derives_its_priority_service_site_and_assignee(build, state, admin, has):
    incident = build.incident(impact="low", urgency="low")
    this, slas = {"incident_id": incident}, live_slas(state, incident["id"])
    assert has(admin.update_incident(**this, urgency="high"), priority="moderate")
    assert live_slas(state, incident["id"]) == slas
    printer = build.ci("printer")
    assert has(admin.update_incident(**this, ci_id=printer), service_id=printer["service_id"])
    caller = build.employee(site_id=build.site(other_than=incident["site_id"])["id"])
    assert has(admin.update_incident(**this, caller_id=caller), site_id=caller["site_id"])
    shared, strange = build.service_desk(), build.pick(groups, kind="board")
    admin.update_incident(**this, assignee_id=(agent := build.staff(group=shared)))
    assert has(admin.update_incident(**this, group_id=shared), assignee_id=agent)
    assert has(admin.update_incident(**this, group_id=strange), assignee_id=None)
    assert has(admin.update_incident(**this, clear=["ci_id"]), ci_id=None, service_id=printer["service_id"])
    assert "both set and cleared" in admin.refusal("update_incident", **this, ci_id=printer, clear=["ci_id"])
    assert "at least one field" in admin.refusal("update_incident", **this)


def test_a_closed_incident_can_still_be_linked_to_a_problem(build, admin, has):
    incident, problem = build.incident(state="closed"), build.problem()
    assert has(admin.update_incident(incident_id=incident, problem_id=problem), state="closed", problem_id=problem)


def test_incidents_nest_one_level_deep(build, admin, has):
    parent, child, other = (build.incident() for _ in range(3))
    assert has(admin.update_incident(incident_id=child, parent_id=parent), parent_id=parent)
    assert "own parent" in admin.refusal("update_incident", incident_id=other, parent_id=other)
    assert "itself a child" in admin.refusal("update_incident", incident_id=other, parent_id=child)
    assert "has children" in admin.refusal("update_incident", incident_id=parent, parent_id=other)


def test_an_agent_edits_only_the_incidents_of_their_groups(build, clerk, has):
    incident = build.incident(created_by_id=build.employee()["id"])
    group, edit = build.support_group(incident), {"incident_id": incident, "summary": "Other"}
    assert "may not" in clerk(build.staff(outside=group)).refusal("update_incident", **edit)
    assert has(clerk(build.staff(group=group)).update_incident(**edit), summary="Other")


def test_a_resumed_sla_gets_back_the_time_that_it_had_left(build, state, admin, has, at):
    incident = build.incident(service=build.service("gold"), impact="high", urgency="high", created_at=at(hours=-1))
    sla = live_slas(state, incident["id"])[0]
    assert has(admin.pause_sla(sla_id=sla), stage="paused", paused_at=state.now, due_at=at(hours=1))
    assert "must be running" in admin.refusal("pause_sla", sla_id=sla)
    state.update(t.incident_slas, sla["id"], paused_at=at(minutes=-30))
    assert has(admin.resume_sla(sla_id=sla), stage="running", paused_at=None, due_at=at(minutes=90))
    assert "must be paused" in admin.refusal("resume_sla", sla_id=sla)


def test_an_sla_is_replaced_by_one_from_a_new_definition(build, state, admin, has, at):
    slot = {"priority": "low", "tier": "gold"}
    old, new = build.pick(t.sla_definitions, **slot, active=True), {"name": "Quick", "minutes": 45, "hours": "always"}
    assert "Deactivate it first" in admin.refusal("create_sla_definition", **slot, **new)
    assert has(admin.update_sla_definition(definition_id=old, active=False), active=False)
    definition, incident = admin.create_sla_definition(**slot, **new), build.incident()
    assert "Cancel it first" in admin.refusal("start_sla", incident_id=incident, definition_id=definition)
    assert has(admin.cancel_sla(sla_id=live_slas(state, incident["id"])[0]), stage="cancelled", stopped_at=state.now)
    assert "no longer active" in admin.refusal("start_sla", incident_id=incident, definition_id=old)
    assert has(admin.start_sla(incident_id=incident, definition_id=definition), stage="running", due_at=at(minutes=45))


def test_an_outage_lies_in_the_past_and_ends_after_it_starts(build, state, admin, has, at):
    incident = build.incident()
    of = {"incident_id": incident, "service_id": incident["service_id"]}
    assert "future" in admin.refusal("create_outage", **of, starts_at=at(minutes=1))
    outage = admin.create_outage(**of, starts_at=at(hours=-2))
    assert has(outage, **of, ends_at=None)
    assert "must be after" in admin.refusal("update_outage", outage_id=outage, ends_at=at(hours=-3))
    assert has(admin.update_outage(outage_id=outage, ends_at=state.now), ends_at=state.now)


def test_an_affected_item_is_listed_once_and_can_be_taken_off(build, state, admin, has):
    link = {"incident_id": build.incident()["id"], "ci_id": build.ci()["id"]}
    assert has(admin.add_incident_ci(**link), **link)
    assert "Another" in admin.refusal("add_incident_ci", **link)
    admin.remove_incident_ci(**link)
    assert not state.find(t.incident_cis, **link)
    assert "There is no" in admin.refusal("remove_incident_ci", **link)


def test_an_incident_template_is_added_and_withdrawn(build, admin, has):
    told = {"name": "Outage", "description": "When it is down.", "category": "network", "impact": "high"}
    template = admin.create_incident_template(**told, urgency="low", service_id=build.service())
    assert has(template, **told, active=True)
    assert has(admin.update_incident_template(template_id=template, active=False), **told, active=False)


def test_a_watcher_reads_an_incident_and_its_comments_but_no_work_note(build, clerk, admin, has):
    incident, me = build.incident(notes=False), build.employee()
    this, watcher = {"ticket_id": incident}, clerk(me)
    assert has(admin.add_work_note(**this, text="Inside."), kind="work_note", created_by_id=admin.id)
    assert has(admin.add_watcher(**this, user_id=me), user_id=me)
    assert has(watcher.add_comment(**this, text="Me too."), kind="comment", created_by_id=me)
    assert [note["text"] for note in watcher.list_notes(**this)["items"]] == ["Me too."]
    assert "may not" in watcher.refusal("cancel_incident", incident_id=incident, reason="Not mine.")
    admin.remove_watcher(**this, user_id=me)
    assert "There is no" in watcher.refusal("get_incident", incident_id=incident)


def test_a_notification_reaches_one_person_who_has_not_left(build, clerk, admin):
    me, message = build.person(), {"ticket_id": build.incident(), "subject": "News", "body": "It is mended."}
    sent = admin.send_notification(recipient_id=me, **message)
    assert [(each["id"], each["body"]) for each in clerk(me).list_notifications()["items"]] == [
        (sent["id"], "It is mended.")
    ]
    assert "no longer active" in admin.refusal("send_notification", recipient_id=build.person(active=False), **message)


@pytest.mark.parametrize("kind", ["incident", "problem", "change", "request"])
def test_a_task_is_added_to_any_open_ticket_then_assigned_and_closed(build, state, admin, has, kind):
    work = {"summary": "Check the logs", "group_id": build.service_desk()}
    task = admin.create_task(ticket_id=getattr(build, kind)(), **work)
    assert has(task, **work, state="open")
    assert has(admin.update_task(task_id=task, assignee_id=admin.id), assignee_id=admin.id)
    closed = admin.close_task(task_id=task, outcome="done", notes="Clean.")
    assert has(closed, state="done", close_notes="Clean.", closed_at=state.now)
    assert "is done" in admin.refusal("update_task", task_id=task, summary="Other")
    assert "is cancelled" in admin.refusal("create_task", ticket_id=getattr(build, kind)(state="cancelled"), **work)


def test_a_problem_becomes_a_known_error_and_is_resolved(build, state, admin, has):
    ci = build.ci()
    problem = admin.create_problem(summary="Crashes", description="Often.", ci_id=ci, group_id=ci["support_group_id"])
    assert has(problem, state="investigating", service_id=ci["service_id"])
    this, incident = {"problem_id": problem}, build.incident(ci, problem_id=problem["id"])
    assert has(admin.update_problem(**this, root_cause="A leak."), state="investigating")
    assert has(admin.update_problem(**this, workaround="Restart it."), state="known_error")
    assert has(admin.update_problem(**this, clear=["root_cause"]), state="investigating")
    assert has(admin.resolve_problem(**this), state="resolved", resolved_at=state.now)
    assert state.get(t.incidents, incident["id"]) == incident
    assert "is resolved" in admin.refusal("update_problem", **this, root_cause="Another leak.")


def test_a_cancelled_problem_says_why_and_stays_cancelled(build, state, admin, has):
    problem = build.problem()
    assert has(admin.cancel_problem(problem_id=problem, reason="A slip."), state="cancelled")
    assert comments(state, problem) == ["Cancelled: A slip."]
    assert "is cancelled" in admin.refusal("resolve_problem", problem_id=problem)
