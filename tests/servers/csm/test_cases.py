"""Cases from logging to closing, with their SLAs and their messages."""

import pytest

from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import comments
from workfloor.shared_state.csm.slas import definition_for, finished_late, live_sla
from workfloor.shared_state.csm.vocabulary import FRONT_LINE


@pytest.fixture
def fault(build, account, asset):
    words = {"summary": "Dead", "description": "It does not start.", "category": "technical"}
    return {**words, "account_id": account, "contact_id": build.primary(account), "asset_id": asset}


def stages(state, case, kind):
    return [sla["stage"] for sla in state.find(t.case_slas, case_id=case["id"], kind=kind)]


def last_comment(state, case):
    return comments(state, case["id"])[-1]["text"]


def test_a_case_goes_from_logged_to_closed(build, state, admin, customer, account, asset, fault, has, at):
    cover = build.cover(account, "gold", hours="24x7")
    case = admin.create_case(**fault, entitlement_id=cover, priority="high", channel="chat")
    assert has(case, state="new", group=FRONT_LINE, channel="chat", product_id=asset["product_id"], billable=False)
    for kind in ("response", "resolution"):
        due_at = at(minutes=definition_for(state, case, kind)["minutes"])
        assert has(live_sla(state, case["id"], kind), stage="running", due_at=due_at)
    this = {"case_id": case}

    assert has(admin.update_case(**this, assignee_id=admin.id), state="in_progress")
    assert has(admin.request_information(**this, question="When?"), state="awaiting_info", responded_at=state.now)
    assert (stages(state, case, "response"), stages(state, case, "resolution")) == (["completed"], ["running"])
    assert last_comment(state, case) == "When?"
    assert has(admin.resume_case(**this), state="in_progress")
    resolved = admin.resolve_case(**this, resolution_code="fixed", resolution_notes="New fuse.")
    assert has(resolved, state="resolved", resolution_code="fixed", resolved_at=state.now)

    reopened = customer.reopen_case(**this, reason="It is back.")
    assert has(reopened, state="in_progress", reopen_count=1, resolution_notes=None, resolved_at=None)
    assert (stages(state, case, "response"), stages(state, case, "resolution")[-1]) == (["completed"], "running")
    assert last_comment(state, case) == "Reopened: It is back."
    admin.resolve_case(**this, resolution_code="fixed", resolution_notes="New board.")
    assert has(admin.close_case(**this), state="closed", closed_at=state.now)
    assert "must be resolved" in admin.refusal("reopen_case", **this, reason="Again.")


def test_a_portal_case_waits_with_the_front_line(build, state, customer, account, fault, has):
    build.cover(account)
    case = customer.create_case(**fault)
    assert has(case, state="new", channel="portal", priority="moderate", created_by_id=customer.id)
    assert has(state.get(t.cases, case["id"]), entitlement_id=None, group_id=build.group(FRONT_LINE))
    assert not state.find(t.case_slas, case_id=case["id"])


def test_logging_leaves_policy_to_the_handbook(build, admin, fault, has):
    stranger = build.account()
    unusable = build.cover(stranger, active=False)
    given = fault | {"contact_id": build.primary(stranger), "entitlement_id": unusable, "assignee_id": admin.id}
    assert has(admin.create_case(**given), entitlement_id=unusable, state="in_progress")


def test_a_case_that_makes_no_sense_is_not_logged(build, state, admin, account, fault):
    gone = state.first(users, active=False)
    for wrong, words in (
        ({"asset_id": None}, "needs an asset"),
        ({"category": "billing"}, "has no asset"),
        ({"category": "billing", "asset_id": None, "entitlement_id": build.cover(account)}, "has no entitlement"),
        ({"asset_id": build.asset(build.account())}, "not an asset of"),
        ({"asset_id": build.asset(account, status="retired")}, "is retired"),
        ({"contact_id": build.contact(account, active=False)}, "no longer active"),
        ({"account_id": build.account(active=False)}, "no longer active"),
        ({"assignee_id": gone}, "no longer active"),
    ):
        assert words in admin.refusal("create_case", **fault | wrong)


def test_only_an_admin_contact_names_someone_else(build, clerk, customer, account, fault, has):
    colleague = clerk(build.contact(account))
    assert "Only an admin" in colleague.refusal("create_case", **fault)
    case = customer.create_case(**fault | {"contact_id": colleague.id})
    assert "Only an admin" in colleague.refusal("update_case", case_id=case, contact_id=customer.id)
    assert has(customer.update_case(case_id=case, contact_id=customer.id), contact_id=customer.id)


def test_the_product_follows_the_asset_and_nothing_else_does(build, state, admin, account, asset, case, has):
    other = build.asset(account, build.product(other_than=state.get(t.products, asset["product_id"])))
    slas = state.find(t.case_slas, case_id=case["id"])
    edited = admin.update_case(case_id=case, asset_id=other, priority="critical")
    assert has(edited, product_id=other["product_id"], entitlement_id=case["entitlement_id"], group_id=case["group_id"])
    assert has(admin.update_case(case_id=case, group_id=build.group(FRONT_LINE)), assignee_id=case["assignee_id"])
    assert state.find(t.case_slas, case_id=case["id"]) == slas


def test_a_case_that_stops_being_technical_loses_its_entitlement(state, admin, customer, case, has):
    assert "has no asset" in customer.refusal("update_case", case_id=case, category="billing")
    customer.update_case(case_id=case, category="billing", clear=["asset_id"])
    assert has(state.get(t.cases, case["id"]), entitlement_id=None, product_id=None)
    assert "has no entitlement" in admin.refusal("update_case", case_id=case, entitlement_id=case["entitlement_id"])


def test_an_edit_that_makes_no_sense_is_refused(build, state, admin, account, case):
    child = build.case(build.asset(account), parent_id=case["id"])
    closed_group = state.update(groups, build.group(FRONT_LINE)["id"], active=False)
    for wrong, words in (
        ({"parent_id": case}, "loop"),
        ({"parent_id": child}, "loop"),
        ({"clear": ["asset_id"]}, "needs an asset"),
        ({"contact_id": build.contact(account, active=False)}, "no longer active"),
        ({"group_id": closed_group}, "no longer active"),
    ):
        assert words in admin.refusal("update_case", case_id=case, **wrong)


@pytest.mark.parametrize(
    ("found", "tool", "arguments"),
    [
        ("resolved", "update_case", {"summary": "Other"}),
        ("resolved", "cancel_case", {"reason": "A slip."}),
        ("resolved", "resolve_case", {"resolution_code": "fixed", "resolution_notes": "Done."}),
        ("awaiting_info", "request_information", {"question": "When?"}),
        ("in_progress", "resume_case", {}),
        ("in_progress", "close_case", {}),
    ],
)
def test_a_step_needs_its_state(build, admin, asset, found, tool, arguments):
    assert f"is {found}. It must be" in admin.refusal(tool, case_id=build.case(asset, state=found), **arguments)


def test_cancelling_a_case_calls_off_what_has_not_begun(build, state, customer, case, automatic):
    parts = {t.tasks: build.task(case), t.visits: build.visit(case), t.returns: build.rma(case)}
    done = build.task(case, state="done")
    changed = automatic(customer.cancel_case, case_id=case, reason="We sold it.")
    assert changed == {"notes", "case_slas", "tasks", "visits", "returns"}
    assert {state.get(table, part["id"])["state"] for table, part in {**parts, t.cases: case}.items()} == {"cancelled"}
    assert state.get(t.tasks, done["id"]) == done
    assert stages(state, case, "response") == stages(state, case, "resolution") == ["cancelled"]
    assert last_comment(state, case) == "Cancelled: We sold it."


def test_a_customer_accepts_a_solution_and_rates_it_once(build, state, admin, customer, account, case, has):
    assert "must be resolved" in customer.refusal("accept_solution", case_id=case)
    assert "must be resolved or closed" in customer.refusal("submit_survey", case_id=case, score=1)
    solved = build.case(build.asset(account), state="resolved")
    assert has(customer.accept_solution(case_id=solved), state="closed", closed_at=state.now)
    survey = customer.submit_survey(case_id=solved, score=4, comment="Quick.")
    assert has(survey, score=4, created_by_id=customer.id)
    assert "answered already" in customer.refusal("submit_survey", case_id=solved, score=5)
    assert admin.list_surveys(case_id=solved)["items"] == [survey]


def test_only_a_staff_comment_is_a_response(state, admin, customer, case, has, automatic):
    customer.add_comment(case_id=case, text="Any news?")
    assert has(admin.add_work_note(case_id=case, text="Looks bad."), kind="work_note")
    sent = admin.send_notification(recipient_id=customer.id, record_id=case, subject="Hello", body="We are on it.")
    assert customer.list_notifications(record_id=case)["items"] == [sent]
    assert (admin.get_case(case_id=case)["responded_at"], stages(state, case, "response")) == (None, ["running"])

    assert automatic(admin.add_comment, case_id=case, text="Soon.") == {"cases", "case_slas"}
    assert (admin.get_case(case_id=case)["responded_at"], stages(state, case, "response")) == (state.now, ["completed"])
    assert [note["text"] for note in customer.list_notes(case_id=case)["items"]] == ["Any news?", "Soon."]


def test_a_later_comment_keeps_the_first_response(build, admin, asset, has):
    case = build.case(asset)
    admin.add_comment(case_id=case, text="Still on it.")
    assert has(admin.get_case(case_id=case), responded_at=case["responded_at"])


def test_watchers_come_and_go(build, customer, account, case):
    pair = {"case_id": case, "contact_id": build.contact(account)}
    watcher = customer.add_watcher(**pair)
    assert customer.list_watchers(case_id=case)["items"] == [watcher]
    assert customer.remove_watcher(**pair) == {"removed": watcher["id"]}
    leaver = build.contact(account, active=False)
    assert "no longer active" in customer.refusal("add_watcher", case_id=case, contact_id=leaver)


def test_an_sla_is_replaced_paused_and_resumed(state, admin, case, has, at):
    old = live_sla(state, case["id"], "resolution")
    (critical,) = admin.list_sla_definitions(kind="resolution", priority="critical", tier="gold", active=True)["items"]
    assert "Cancel it first" in admin.refusal("start_sla", case_id=case, definition_id=critical)
    assert has(admin.cancel_sla(sla_id=old), stage="cancelled", stopped_at=state.now)
    sla = admin.start_sla(case_id=case, definition_id=critical)
    assert has(sla, kind="resolution", hours="24x7", due_at=at(minutes=critical["minutes"]))

    assert has(admin.pause_sla(sla_id=sla), stage="paused", paused_at=state.now)
    state.update(t.case_slas, sla["id"], paused_at=at(hours=-5), due_at=at(hours=-3))
    assert admin.list_slas(case_id=case, overdue=True)["items"] == []
    assert has(admin.resume_sla(sla_id=sla), stage="running", paused_at=None, due_at=at(hours=2))
    state.update(t.case_slas, sla["id"], due_at=at(hours=-1))
    assert [each["id"] for each in admin.list_slas(case_id=case, overdue=True)["items"]] == [sla["id"]]
    for tool in ("cancel_sla", "pause_sla", "resume_sla"):
        assert "is cancelled" in admin.refusal(tool, sla_id=old)


def test_an_sla_that_could_not_run_is_not_started(build, state, admin, account, case):
    response, answered = definition_for(state, case, "response"), build.case(build.asset(account))
    for target, definition, words in (
        (answered, response, "was responded to"),
        (build.case(build.asset(build.account())), response, "has no entitlement"),
        (build.case(build.asset(account), state="resolved"), response, "is resolved"),
        (case, state.first(t.sla_definitions, active=False), "no longer active"),
    ):
        assert words in admin.refusal("start_sla", case_id=target, definition_id=definition)


@pytest.mark.parametrize(("due_hours", "late"), [(-3, False), (-6, True)])
def test_time_spent_paused_does_not_make_a_case_late(state, admin, case, at, automatic, due_hours, late):
    sla = live_sla(state, case["id"], "resolution")
    state.update(t.case_slas, sla["id"], stage="paused", paused_at=at(hours=-5), due_at=at(hours=due_hours))
    changed = automatic(admin.resolve_case, case_id=case, resolution_code="fixed", resolution_notes="Done.")
    assert (changed, stages(state, case, "resolution")) == ({"case_slas"}, ["completed"])
    assert finished_late(state, case["id"]) is late
