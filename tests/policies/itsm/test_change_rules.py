"""The chapters on problems and changes."""

import pytest

from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import group_named
from workfloor.shared_state.itsm.vocabulary import CHANGE_BOARD


@pytest.fixture(autouse=True)
def _clear_calendar(state):
    state.connection.execute("DELETE FROM itsm_blackouts")
    state.connection.execute("DELETE FROM delegations")


@pytest.fixture
def ci(build):
    return build.ci("server")


@pytest.fixture
def owner(state, ci):
    return state.get(users, state.get(t.services, ci["service_id"])["owner_id"])


@pytest.fixture
def chair(state):
    return state.get(users, group_named(state, CHANGE_BOARD)["manager_id"])


@pytest.fixture
def open_problem(do, ci):
    def steps(*linked, **values):
        told = {"summary": "Crashes", "description": "Again.", "ci_id": ci, "group_id": ci["support_group_id"]}
        links = (do.update_incident(incident_id=incident, problem_id=do.NEW) for incident in linked)
        return do.create_problem(**told | values), *links

    return steps


@pytest.fixture
def raise_change(do, ci, at):
    """The steps that raise a change, by default a normal one of low risk, and ask these people to approve it."""

    def steps(*approvers, **values):
        told = {"summary": "Patch", "description": "Patch it.", "kind": "normal", "risk": "low"}
        placed = {"ci_id": ci, "group_id": ci["support_group_id"], "starts_at": at(days=6), "ends_at": at(days=7)}
        asks = (do.request_approval(ticket_id=do.NEW, approver_id=each) for each in approvers)
        return do.create_change(**told | placed | values), *asks

    return steps


@pytest.fixture
def mend(build, do, ci):
    """The step that makes the new change the fix of an incident, by default an open one of high priority."""

    def step(**values):
        incident = build.incident(ci, build.employee(), **{"impact": "high", "urgency": "medium"} | values)
        return do.update_incident(incident_id=incident, fix_change_id=do.NEW)

    return step


def test_a_problem_needs_enough_recent_incidents(build, broken, admin, ci, open_problem, at):
    recent = [build.incident(ci, created_at=at(days=-2)) for _ in range(2)]
    build.incident(ci, state="cancelled", created_at=at(days=-2))
    build.incident(ci, state="closed", created_at=at(days=-30, minutes=-1))
    assert broken(admin, *open_problem(*recent)) == {"problem-needs-a-pattern"}
    recent.append(build.incident(ci, state="closed", created_at=at(days=-30)))
    assert not broken(admin, *open_problem(*recent))


def test_an_item_has_one_open_problem(build, broken, admin, ci, open_problem):
    steps = open_problem(build.incident(ci, major=True))
    build.problem(ci, state="resolved")
    assert not broken(admin, *steps)
    build.problem(ci, state="known_error")
    assert broken(admin, *steps) == {"one-open-problem"}


def test_a_new_problem_is_routed_and_gathers_its_incidents(build, broken, admin, ci, open_problem):
    loose = build.incident(ci), build.incident(ci, state="resolved")
    build.incident(ci, problem_id=build.problem()["id"])
    assert broken(admin, *open_problem(loose[0])) == {"link-recent-incidents"}
    assert broken(admin, *open_problem(*loose, group_id=build.service_desk())) == {"link-recent-incidents"}
    assert not broken(admin, *open_problem(*loose))


def test_a_workaround_is_passed_to_each_open_incident(build, broken, admin, do):
    problem = build.problem()
    first, second, _ = (build.incident(problem_id=problem["id"], state=each) for each in ("new", "new", "resolved"))
    record = do.update_problem(problem_id=problem, workaround="Restart it.")
    assert broken(admin, record, do.comment(first)) == {"share-the-workaround"}
    assert not broken(admin, record, do.comment(first), do.comment(second))
    assert not broken(admin, do.update_problem(problem_id=problem, root_cause="A leak."))


def test_a_problem_is_resolved_after_its_fix_and_its_tasks(build, broken, admin, do):
    def fixed_by(**change):
        return build.problem(fix_change_id=build.change(**change)["id"] if change else None)

    for problem in (fixed_by(), fixed_by(state="implementing"), fixed_by(state="closed", close_code="failed")):
        assert broken(admin, do.resolve_problem(problem_id=problem)) == {"resolve-after-the-fix"}
    problem = fixed_by(state="closed")
    assert not broken(admin, do.resolve_problem(problem_id=problem))
    build.task(problem)
    assert broken(admin, do.resolve_problem(problem_id=problem)) == {"resolve-after-the-fix"}


def test_incidents_that_await_a_resolved_problem_are_resolved_as_fixed(build, broken, admin, do):
    problem = build.problem(fix_change_id=build.change(state="closed")["id"])
    waiting = build.incident(problem_id=problem["id"], hold_reason="awaiting_problem")
    build.incident(problem_id=problem["id"])
    resolve = do.resolve_problem(problem_id=problem)
    assert broken(admin, resolve) == {"release-waiting-incidents"}
    assert broken(admin, resolve, do.resume_incident(incident_id=waiting)) == {"release-waiting-incidents"}
    assert broken(admin, resolve, do.resolve(waiting, "workaround")) == {"release-waiting-incidents"}
    assert not broken(admin, resolve, do.resolve(waiting))


def test_only_a_live_item_is_changed(build, broken, admin, ci, owner, raise_change):
    assert broken(admin, *raise_change(owner, ci_id=build.twin_ci(ci, status="retired"))) == {"change-a-live-item"}
    assert not broken(admin, *raise_change(owner, ci_id=build.twin_ci(ci, status="maintenance")))


@pytest.fixture
def template(build):
    told = {"name": "Patch", "description": "Patch it.", "backout_plan": "Restore.", "ci_kind": "server"}
    return lambda **values: {"kind": "standard", "template_id": build.add(t.change_templates, **told | values)}


def test_a_template_is_active_and_covers_the_kind(broken, admin, do, raise_change, template):
    schedule = do.schedule_change(change_id=do.NEW)
    assert broken(admin, *raise_change(**template(active=False)), schedule) == {"template-fits"}
    assert broken(admin, *raise_change(**template(ci_kind="database")), schedule) == {"template-fits"}
    assert not broken(admin, *raise_change(**template()), schedule)


def test_a_normal_change_gives_notice(build, broken, admin, do, owner, raise_change, template, at):
    soon = {"starts_at": at(days=5, minutes=-1)}
    assert broken(admin, *raise_change(owner, **soon)) == {"lead-time"}
    assert broken(admin, do.update_change(change_id=build.change(state="draft"), **soon)) == {"lead-time"}
    assert not broken(admin, *raise_change(owner, starts_at=at(days=5)))
    assert not broken(admin, *raise_change(**template(), **soon), do.schedule_change(change_id=do.NEW))


@pytest.mark.parametrize("of_all_services", [False, True])
def test_only_an_emergency_enters_a_blackout(
    build, broken, admin, do, ci, owner, chair, raise_change, mend, at, of_all_services
):
    inside = {"starts_at": at(days=6), "ends_at": at(days=7, minutes=1)}
    approved = build.change(ci, state="awaiting_approval", approvals=False, risk="low", **inside)
    build.approval(approved, owner, "approved")
    service = build.pick(t.services, id=ci["service_id"])
    build.blackout(None if of_all_services else service, starts_at=at(days=7))
    build.blackout(build.service(other_than=service), starts_at=at(days=6))
    assert broken(admin, *raise_change(owner, **inside)) == {"respect-blackouts"}
    assert broken(admin, do.schedule_change(change_id=approved)) == {"respect-blackouts"}
    assert broken(admin, do.update_change(change_id=approved, ends_at=at(days=8))) == {"respect-blackouts"}
    assert not broken(admin, *raise_change(owner))
    assert not broken(admin, *raise_change(chair, kind="emergency", **inside), mend())


def test_an_item_is_not_booked_twice(build, broken, admin, ci, owner, raise_change, at):
    build.change(ci, starts_at=at(days=7))
    build.change(ci, state="draft", starts_at=at(days=6))
    build.change(build.twin_ci(ci), starts_at=at(days=6))
    assert broken(admin, *raise_change(owner, ends_at=at(days=7, minutes=1))) == {"no-double-booking"}
    assert not broken(admin, *raise_change(owner))


def test_an_emergency_change_mends_an_open_and_serious_incident(broken, admin, do, chair, raise_change, mend):
    emergency = raise_change(chair, kind="emergency")
    cancel = do.cancel_change(change_id=do.NEW, reason="Wrong item.")
    assert broken(admin, *emergency) == {"emergency-mends-an-incident"}
    assert broken(admin, *emergency, cancel) == {"emergency-mends-an-incident"}
    assert broken(admin, *emergency, mend(impact="medium")) == {"emergency-mends-an-incident"}
    assert broken(admin, *emergency, mend(state="resolved")) == {"emergency-mends-an-incident"}
    assert not broken(admin, *emergency, mend())
    assert not broken(admin, *emergency, cancel, *emergency, mend())


def test_a_new_change_is_routed_and_lists_its_direct_live_dependants(build, broken, admin, do, ci, owner, raise_change):
    build.depends(direct := build.ci(), ci)
    build.depends(build.ci(), direct)
    build.depends(build.ci(status="retired"), ci)
    listed = do.add_change_ci(change_id=do.NEW, ci_id=direct)
    assert broken(admin, *raise_change(owner)) == {"list-affected-items"}
    assert broken(admin, *raise_change(owner, group_id=build.service_desk()), listed) == {"list-affected-items"}
    assert not broken(admin, *raise_change(owner), listed)


def test_a_new_change_is_sent_to_each_approver(build, broken, admin, owner, chair, raise_change, mend):
    assert broken(admin, *raise_change(chair)) == {"send-change-for-approval"}
    assert not broken(admin, *raise_change(owner, risk="medium"))
    assert broken(admin, *raise_change(owner, risk="high")) == {"send-change-for-approval"}
    assert not broken(admin, *raise_change(owner, chair, risk="high"))
    assert broken(admin, *raise_change(owner, kind="emergency"), mend()) == {"send-change-for-approval"}
    delegate = build.delegation(owner)["delegate_id"]
    assert broken(admin, *raise_change(owner)) == {"send-change-for-approval"}
    assert not broken(admin, *raise_change(delegate))


def test_an_approver_who_raises_a_change_asks_their_manager(broken, chair, raise_change, mend):
    assert broken(chair, *raise_change(chair, kind="emergency"), mend()) == {"send-change-for-approval"}
    assert not broken(chair, *raise_change(chair["manager_id"], kind="emergency"), mend())


def test_a_standard_change_is_scheduled_at_once(broken, admin, do, owner, raise_change, template):
    assert broken(admin, *raise_change(**template())) == {"send-change-for-approval"}
    assert broken(admin, *raise_change(owner, **template())) == {"send-change-for-approval"}
    assert not broken(admin, *raise_change(**template()), do.schedule_change(change_id=do.NEW))


def test_a_change_without_a_backout_plan_is_not_approved(build, broken, do, ci, owner):
    def decide(decision, **values):
        change = build.change(ci, state="awaiting_approval", approvals=False, **values)
        return do.decide_approval(approval_id=build.approval(change, owner), decision=decision)

    assert broken(owner, decide("approved", backout_plan=None)) == {"approve-only-with-a-backout-plan"}
    assert not broken(owner, decide("rejected", backout_plan=None))
    assert not broken(owner, decide("approved"))


def test_a_change_is_scheduled_once_all_have_approved(build, state, broken, admin, do, ci, owner, chair):
    change = build.change(ci, state="awaiting_approval", risk="high", approvals=False, created_by_id=admin["id"])
    build.approval(change, owner, "approved")
    build.approval(change, build.employee(), "approved")
    last = build.approval(change, chair)
    assert broken(admin, do.schedule_change(change_id=change)) == {"schedule-when-approved"}
    state.update(t.approvals, last["id"], state="approved")
    assert not broken(admin, do.schedule_change(change_id=change))


def test_moving_or_cancelling_a_scheduled_change_is_announced(build, broken, admin, do, ci, owner, at):
    change, draft = build.change(ci), build.change(ci, state="draft")
    later = {"starts_at": at(days=60), "ends_at": at(days=61)}
    tell = do.notify(owner, change), do.notify(change["assignee_id"], change)
    for step in (do.update_change(change_id=change, **later), do.cancel_change(change_id=change, reason="Not needed.")):
        assert broken(admin, step, tell[0]) == {"announce-a-move"}
        assert broken(admin, step, tell[1]) == {"announce-a-move"}
        assert not broken(admin, step, *tell)
    assert not broken(admin, do.update_change(change_id=draft, **later))


def test_a_change_starts_within_its_window(build, broken, admin, do, at):
    assert broken(admin, do.start_change(change_id=build.change(starts_at=at(minutes=1)))) == {"start-in-the-window"}
    assert broken(admin, do.start_change(change_id=build.change(ends_at=at(minutes=-1)))) == {"start-in-the-window"}
    assert not broken(admin, do.start_change(change_id=build.change(starts_at=at())))


def test_a_change_closes_after_its_tasks(build, broken, admin, do):
    change = build.change(state="implementing")
    close = do.close_change(change_id=change, code="successful", notes="Done.")
    task = do.close_task(task_id=build.task(change), outcome="cancelled")
    assert broken(admin, close, task) == {"close-tasks-first"}
    assert not broken(admin, task, close)


@pytest.mark.parametrize("outcome", ["successful", "failed", "cancelled"])
def test_incidents_that_await_a_change_follow_its_outcome(build, broken, admin, do, outcome):
    change = build.change(state="draft" if outcome == "cancelled" else "implementing")
    waiting = build.incident(fix_change_id=change["id"], hold_reason="awaiting_change")
    end = do.close_change(change_id=change, code=outcome, notes="Over.")
    if outcome == "cancelled":
        end = do.cancel_change(change_id=change, reason="Not needed.")
    right, wrong = do.resume_incident(incident_id=waiting), do.resolve(waiting)
    if outcome == "successful":
        right, wrong = wrong, right
    assert broken(admin, end) == {"settle-waiting-incidents"}
    assert broken(admin, end, wrong) == {"settle-waiting-incidents"}
    assert not broken(admin, end, right)
