"""Changes, their approvals and their calendar."""

import pytest

from workfloor.shared_state.itsm import tables as t


@pytest.fixture
def plan(build, at):
    ci = build.ci("server")
    told = {"summary": "Patch", "description": "Patch it.", "ci_id": ci, "group_id": ci["support_group_id"]}
    return told | {"starts_at": at(days=6), "ends_at": at(days=7)}


def states(state, table, change):
    return [row["state"] for row in state.find(table, ticket_id=change["id"])]


def test_a_change_goes_from_draft_to_closed(build, state, clerk, admin, has, plan, at):
    change, person = admin.create_change(**plan, kind="normal", risk="low"), build.employee()
    assert has(change, **plan, state="draft", service_id=plan["ci_id"]["service_id"])
    this = {"change_id": change}
    assert has(admin.update_change(**this, risk="high", backout_plan="Restore."), risk="high", backout_plan="Restore.")

    approval = admin.request_approval(ticket_id=change, approver_id=person)
    assert "asked already" in admin.refusal("request_approval", ticket_id=change, approver_id=person)
    assert "addressed to you" in admin.refusal("decide_approval", approval_id=approval, decision="approved")
    decided = clerk(person).decide_approval(approval_id=approval, decision="approved", comment="Fine.")
    assert has(decided, state="approved", comment="Fine.", decided_at=state.now)
    assert has(clerk(person).get_change(**this), state="awaiting_approval")

    assert "must be scheduled" in admin.refusal("start_change", **this)
    assert has(admin.schedule_change(**this), state="scheduled")
    assert has(admin.update_change(**this, starts_at=state.now), state="scheduled", starts_at=state.now)
    assert "risk changed" in admin.refusal("update_change", **this, risk="low")
    assert has(admin.start_change(**this), state="implementing")
    assert "be moved" in admin.refusal("update_change", **this, ends_at=at(days=9))
    assert "be cancelled" in admin.refusal("cancel_change", **this, reason="Too late.")
    closed = admin.close_change(**this, code="failed", notes="Backed out.")
    assert has(closed, state="closed", close_code="failed", close_notes="Backed out.", closed_at=state.now)
    assert "is closed" in admin.refusal("update_change", **this, summary="Other")


def test_a_standard_change_follows_its_template_and_stays_low_in_risk(admin, has, plan):
    template = admin.create_change_template(
        name="Patch", description="Monthly.", backout_plan="Undo.", ci_kind="server"
    )
    assert has(admin.update_change_template(template_id=template, backout_plan="Restore."), name="Patch", active=True)
    standard = plan | {"kind": "standard", "template_id": template}
    change = admin.create_change(**standard)
    assert has(change, risk="low", backout_plan="Restore.")
    assert "is low" in admin.refusal("create_change", **standard, risk="high")
    assert "is low" in admin.refusal("update_change", change_id=change, risk="high")
    assert "needs template_id" in admin.refusal("create_change", **plan, kind="standard")
    assert "no other kind" in admin.refusal("create_change", **standard | {"kind": "normal"})
    assert "needs a risk" in admin.refusal("create_change", **plan, kind="emergency")


def test_a_change_is_planned_for_a_period_that_is_not_over(admin, plan, at):
    normal = plan | {"kind": "normal", "risk": "low"}
    assert "must be after" in admin.refusal("create_change", **normal | {"ends_at": plan["starts_at"]})
    assert "is over" in admin.refusal("create_change", **normal | {"starts_at": at(days=-1), "ends_at": at()})


def test_one_rejection_ends_a_change_with_its_approvals_and_tasks(build, state, admin, has):
    change = build.change(state="awaiting_approval", approvals=False)
    mine = build.approval(change, {"id": admin.id})
    build.approval(change, build.employee())
    build.task(change)
    admin.decide_approval(approval_id=mine, decision="rejected")
    assert has(state.get(t.changes, change["id"]), state="rejected", closed_at=state.now)
    assert (states(state, t.approvals, change), states(state, t.tasks, change)) == (
        ["rejected", "withdrawn"],
        ["cancelled"],
    )
    assert "must be pending" in admin.refusal("decide_approval", approval_id=mine, decision="approved")


@pytest.mark.parametrize("stage", ["implementing", "closed"])
def test_a_change_that_has_been_carried_out_cannot_be_rejected(build, admin, stage):
    stray = build.approval(build.change(state=stage, approvals=False), {"id": admin.id})
    assert f"is {stage}" in admin.refusal("decide_approval", approval_id=stray, decision="rejected")


def test_a_withdrawn_approval_can_be_asked_for_again(build, admin, has):
    ask = {"ticket_id": build.change(state="draft"), "approver_id": build.employee()}
    assert has(admin.withdraw_approval(approval_id=admin.request_approval(**ask)), state="withdrawn")
    assert has(admin.request_approval(**ask), **ask, state="pending")
    assert "no longer active" in admin.refusal("request_approval", **ask | {"approver_id": build.person(active=False)})


def test_cancelling_a_change_withdraws_its_approvals_and_cancels_its_tasks(build, state, admin, has):
    change = build.change(state="awaiting_approval")
    build.task(change)
    assert has(admin.cancel_change(change_id=change, reason="Not needed."), state="cancelled")
    assert {*states(state, t.approvals, change), *states(state, t.tasks, change)} == {"withdrawn", "cancelled"}


def test_an_affected_item_is_added_to_a_change_and_taken_off(build, state, admin, has):
    link = {"change_id": build.change()["id"], "ci_id": build.ci()["id"]}
    assert has(admin.add_change_ci(**link), **link)
    admin.remove_change_ci(**link)
    assert not state.find(t.change_cis, **link)


def test_conflicts_are_the_blackouts_and_booked_changes_that_overlap(build, admin, at):
    ci = build.ci(service=(service := build.service()))
    period = {"starts_at": at(days=200), "ends_at": at(days=201)}

    def conflicts(**moved):
        found = admin.find_change_conflicts(ci_id=ci, **period | moved)
        return {each["id"] for each in found["blackouts"] + found["changes"]}

    everywhere = admin.create_blackout(name="Audit", **period)
    here = admin.create_blackout(name="Launch", service_id=service, **period)
    admin.create_blackout(name="Elsewhere", service_id=build.service(other_than=service), **period)
    booked = build.change(ci, **period)
    build.change(ci, state="draft", **period)
    assert conflicts() == {everywhere["id"], here["id"], booked["id"]}
    assert conflicts(starts_at=at(days=201), ends_at=at(days=202)) == set()
    admin.update_blackout(blackout_id=here, starts_at=at(days=201), ends_at=at(days=202))
    admin.delete_blackout(blackout_id=everywhere)
    assert conflicts() == {booked["id"]}
    assert "must be after" in admin.refusal("update_blackout", blackout_id=here, ends_at=at(days=200))


def test_a_maintenance_window_is_set_aside_in_utc_and_removed(build, state, admin, has):
    times = {"starts_at": "2027-01-09T22:00:00+02:00", "ends_at": "2027-01-09T23:00:00Z"}
    window = admin.create_maintenance_window(service_id=build.service(), **times)
    assert has(window, starts_at="2027-01-09T20:00:00Z")
    assert admin.delete_maintenance_window(window_id=window) == {"removed": window["id"]}
    assert not state.find(t.maintenance_windows, id=window["id"])
