"""What is done about a case: tasks, interactions, escalations, returns, visits, credits and articles."""

import pytest

from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import tables as t


@pytest.fixture
def gone(state):
    return state.first(users, active=False)


@pytest.fixture
def resolved(build, account):
    return build.case(build.asset(account), state="resolved")


@pytest.fixture
def complaint(build, account):
    return build.account_case(account, "complaint")


def test_a_task_is_raised_assigned_and_closed(admin, case, resolved, gone, has):
    work = {"summary": "Order a fuse", "group_id": case["group_id"]}
    task = admin.create_task(case_id=case, **work)
    assert admin.list_tasks(case_id=case, state="open")["items"] == [task]
    assert "no longer active" in admin.refusal("update_task", task_id=task, assignee_id=gone)
    assert has(admin.update_task(task_id=task, assignee_id=admin.id), assignee_id=admin.id)
    assert has(admin.close_task(task_id=task, outcome="done", notes="Ordered."), state="done", close_notes="Ordered.")
    assert "is done" in admin.refusal("update_task", task_id=task, summary="Other")
    assert "is resolved" in admin.refusal("create_task", case_id=resolved, **work)
    assert "no longer active" in admin.refusal("create_task", case_id=case, **work, assignee_id=gone)


def test_an_interaction_is_closed_by_its_own_agent(build, clerk, admin, account, case, has, at):
    contact, said = build.contact(account), {"channel": "phone", "text": "It is dead."}
    call = admin.create_interaction(contact_id=contact, **said)
    earlier = build.interaction(contact, build.admin(), "Hello?", created_at=at(hours=-1))
    assert has(call, state="open", assignee_id=admin.id)
    assert [each["id"] for each in admin.list_interactions(contact_id=contact)["items"]] == [earlier["id"], call["id"]]
    assert "their own interactions" in clerk(build.agent()).refusal("close_interaction", interaction_id=call)
    assert has(admin.close_interaction(interaction_id=call, case_id=case), state="closed", case_id=case)
    assert has(admin.close_interaction(interaction_id=earlier), state="closed", case_id=None)
    leaver = build.contact(account, active=False)
    assert "no longer active" in admin.refusal("create_interaction", contact_id=leaver, **said)


def test_a_record_has_one_open_escalation_at_a_time(build, state, admin, account, case, resolved, gone, has):
    why = {"justification": "It is stuck.", "owner_id": admin.id}
    escalation = admin.escalate_case(case_id=case, reason="inactivity", **why)
    assert admin.list_escalations(record_id=case, state="open")["items"] == [escalation]
    assert state.get(t.cases, case["id"]) == case
    assert "escalated already" in admin.refusal("escalate_case", case_id=case, reason="reopened", **why)
    assert has(admin.close_escalation(escalation_id=escalation, notes="Moving."), state="closed", close_notes="Moving.")
    assert "account_at_risk" in admin.refusal("escalate_case", case_id=case, reason="account_at_risk", **why)
    assert has(admin.escalate_case(case_id=case, reason="reopened", **why), state="open")
    assert "is resolved" in admin.refusal("escalate_case", case_id=resolved, reason="reopened", **why)

    assert "no longer active" in admin.refusal("escalate_account", account_id=account, **why | {"owner_id": gone})
    assert "no longer active" in admin.refusal("escalate_account", account_id=build.account(active=False), **why)
    assert has(admin.escalate_account(account_id=account, **why), reason="account_at_risk", record_id=account)
    assert "escalated already" in admin.refusal("escalate_account", account_id=account, **why)


def test_a_major_case_is_proposed_and_decided(build, admin, account, case, resolved, complaint, has):
    assert "no proposal" in admin.refusal("decide_major_case", case_id=case, decision="accepted")
    for decision in ("rejected", "accepted"):
        assert has(admin.propose_major_case(case_id=case), major_state="proposed")
        decided = admin.decide_major_case(case_id=case, decision=decision)
        assert has(decided, major_state=decision, priority=case["priority"])
    child = build.case(build.asset(account), parent_id=case["id"])
    for target, words in ((case, "already"), (child, "is a child"), (complaint, "technical"), (resolved, "resolved")):
        assert words in admin.refusal("propose_major_case", case_id=target)
    assert "is resolved" in admin.refusal("decide_major_case", case_id=resolved, decision="accepted")


def test_a_repair_takes_the_asset_out_of_use_and_back(state, admin, customer, asset, case, has, automatic):
    rma = admin.create_return(case_id=case, kind="repair", chargeable=True)
    assert has(rma, state="authorised", asset_id=asset, chargeable=True)
    assert "Finish it first" in admin.refusal("create_return", case_id=case, kind="repair", chargeable=True)
    assert "must be received" in admin.refusal("complete_return", return_id=rma)
    assert automatic(admin.receive_return, return_id=rma) == {"assets"}
    assert has(admin.get_asset(asset_id=asset), status="in_repair")
    assert "must be authorised" in admin.refusal("cancel_return", return_id=rma)
    assert "is a repair" in admin.refusal("complete_return", return_id=rma, replacement_id=asset)
    assert automatic(admin.complete_return, return_id=rma) == {"assets"}
    assert has(admin.get_asset(asset_id=asset), status="in_use")
    assert has(customer.list_returns(case_id=case)["items"][0], state="completed", closed_at=state.now)


def test_a_replacement_must_be_in_use_at_the_account(build, admin, account, asset, case, has):
    rma, new = build.rma(case, "replacement", state="received"), build.asset(account)
    for wrong in (None, asset):
        assert "another asset" in admin.refusal("complete_return", return_id=rma, replacement_id=wrong)
    for wrong in (build.stock(build.product()), build.asset(build.account()), build.asset(account, status="retired")):
        assert "not in use at" in admin.refusal("complete_return", return_id=rma, replacement_id=wrong)
    assert has(admin.complete_return(return_id=rma, replacement_id=new), state="completed", replacement_id=new)
    assert has(admin.get_asset(asset_id=asset), status="in_repair")
    assert "must be in_use" in admin.refusal("create_return", case_id=case, kind="repair", chargeable=False)


def test_a_return_does_not_bring_a_retired_asset_back(build, admin, account, case, has):
    awaited, arrived = build.rma(case), build.rma(build.case(build.asset(account)), state="received")
    for rma in (awaited, arrived):
        admin.retire_asset(asset_id=rma["asset_id"])
    assert "is retired" in admin.refusal("receive_return", return_id=awaited)
    assert has(admin.cancel_return(return_id=awaited), state="cancelled")
    admin.complete_return(return_id=arrived)
    assert has(admin.get_asset(asset_id=arrived["asset_id"]), status="retired")


def test_a_visit_is_booked_moved_and_made(build, admin, customer, account, case, gone, has, day):
    booking = {"case_id": case, "technician_id": build.technician(account["site_id"]), "chargeable": False}
    assert "in the past" in admin.refusal("book_visit", **booking, visit_on=day(-1))
    assert "no longer active" in admin.refusal("book_visit", **booking | {"technician_id": gone}, visit_on=day(1))
    visit = admin.book_visit(**booking, visit_on=day(2))
    assert customer.list_visits(visit_from=day(2), visit_before=day(3))["items"] == [visit]
    assert "cannot be done yet" in admin.refusal("close_visit", visit_id=visit, outcome="done")
    assert "in the past" in admin.refusal("update_visit", visit_id=visit, visit_on=day(-1))
    assert "no longer active" in admin.refusal("update_visit", visit_id=visit, technician_id=gone)
    assert has(admin.update_visit(visit_id=visit, visit_on=day(0), chargeable=True), visit_on=day(0), chargeable=True)
    assert has(admin.close_visit(visit_id=visit, outcome="done", notes="Mended."), state="done", close_notes="Mended.")
    assert "must be booked" in admin.refusal("update_visit", visit_id=visit, visit_on=day(1))
    later = admin.book_visit(**booking, visit_on=day(5))
    assert has(admin.close_visit(visit_id=later, outcome="cancelled"), state="cancelled")


def test_remedies_need_an_open_technical_case(admin, resolved, complaint, day):
    for case, words in ((resolved, "is resolved"), (complaint, "must be technical")):
        given = {"case_id": case, "chargeable": False}
        assert words in admin.refusal("create_return", **given, kind="repair")
        assert words in admin.refusal("book_visit", **given, technician_id=admin.id, visit_on=day(1))


def test_a_credit_is_approved_and_then_issued(build, state, clerk, admin, account, resolved, has):
    manager = clerk(build.manager())
    credit = admin.create_credit(case_id=resolved, kind="goodwill", amount_cents=5000, reason="Sorry.")
    assert has(credit, state="requested", account_id=account)
    approval = admin.request_approval(credit_id=credit, approver_id=manager.id)
    assert manager.list_approvals(approver_id=manager.id, state="pending")["items"] == [approval]
    assert "addressed to you" in admin.refusal("decide_approval", approval_id=approval, decision="approved")
    assert has(manager.decide_approval(approval_id=approval, decision="approved", comment="Fair."), state="approved")
    assert admin.get_credit(credit_id=credit) == credit

    overtaken = admin.request_approval(credit_id=credit, approver_id=admin.id)
    issued = admin.issue_credit(credit_id=credit)
    assert has(issued, state="issued", closed_at=state.now)
    assert admin.list_credits(account_id=account)["items"] == [issued]
    assert "is issued" in admin.refusal("decide_approval", approval_id=overtaken, decision="rejected")
    assert has(admin.withdraw_approval(approval_id=overtaken), state="withdrawn")
    assert "is issued" in admin.refusal("request_approval", credit_id=credit, approver_id=admin.id)
    assert "is issued" in admin.refusal("cancel_credit", credit_id=credit)


def test_a_credit_that_will_not_go_ahead_loses_its_pending_approvals(build, state, admin, case, has, automatic):
    rejected, cancelled = (build.credit(case, "goodwill", 5000) for _ in range(2))
    mine = build.approval(rejected, admin.id)
    others = [build.approval(credit, build.manager()["id"]) for credit in (rejected, cancelled)]
    assert automatic(admin.decide_approval, approval_id=mine, decision="rejected") == {"credits", "approvals"}
    assert has(admin.get_credit(credit_id=rejected), state="rejected", closed_at=state.now)
    assert has(admin.cancel_credit(credit_id=cancelled), state="cancelled")
    assert [state.get(t.approvals, each["id"])["state"] for each in others] == ["withdrawn", "withdrawn"]
    admin.cancel_case(case_id=case, reason="A slip.")
    assert "is cancelled" in admin.refusal("create_credit", case_id=case, kind="goodwill", amount_cents=1, reason="No.")


def test_customers_read_an_article_only_while_it_is_published(build, admin, customer, case, has):
    product = build.new_product()
    article = admin.create_article(title="Fuses", body="Check it.", audience="customers", product_id=product)
    this = {"article_id": article}
    assert has(admin.update_article(**this, body="Change it."), body="Change it.", state="draft")
    assert has(admin.submit_article(**this), state="in_review")
    assert customer.list_articles(product_id=product)["total"] == 0
    assert has(admin.publish_article(**this), state="published", published_by_id=admin.id)
    assert has(customer.get_article(**this), body="Change it.")
    assert has(customer.list_articles(product_id=product, query="fuse")["items"][0], id=article)
    assert "draft a replacement" in admin.refusal("update_article", **this, body="Other.")

    link = admin.add_article_link(case_id=case, **this)
    assert has(admin.retire_article(**this), state="retired")
    assert admin.list_article_links(case_id=case)["items"] == [link]
    assert admin.remove_article_link(case_id=case, **this) == {"removed": link["id"]}
    assert "no article" in customer.refusal("get_article", **this)
