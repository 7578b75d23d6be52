"""The chapters on people, cases, cover and knowledge."""

from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.slas import definition_for, live_sla
from workfloor.shared_state.csm.vocabulary import BILLING_DESK, FIELD_SUPPORT, FRONT_LINE


def test_a_case_goes_to_a_member_of_its_group(build, broken, admin, asset, do):
    case = build.case(asset)
    member = build.new_agent(build.support_group(build.state.get(t.products, asset["product_id"])))
    assert broken(admin, do.update_case(case_id=case, assignee_id=build.agent())) == {"assign-to-someone-at-work"}
    assert not broken(admin, do.update_case(case_id=case, assignee_id=member))


def test_only_those_who_act_for_an_account_hear_of_its_cases(build, broken, admin, log, do, day):
    parent, partner, former = build.account(), build.account(kind="partner"), build.account(kind="partner")
    account = build.account(parent)
    build.partnership(account, partner)
    build.partnership(account, former, starts_on=day(-90), ends_on=day(-1))
    asset, case = build.asset(account), build.case(build.asset(account))
    for outsider in (build.contact(parent), build.primary(former)):
        call = build.interaction(outsider, admin, "Any news?")
        assert broken(admin, log(asset, contact_id=outsider)) == {"keep-accounts-apart"}
        assert broken(admin, do.add_watcher(case_id=case, contact_id=outsider)) == {"keep-accounts-apart"}
        assert broken(admin, do.notify(outsider, case)) == {"keep-accounts-apart"}
        assert broken(admin, do.notify(outsider, account)) == {"keep-accounts-apart"}
        assert broken(admin, do.close_interaction(interaction_id=call, case_id=case)) == {"keep-accounts-apart"}
        assert not broken(admin, do.close_interaction(interaction_id=call))
    for insider in (build.contact(account), build.primary(parent), build.contact(partner)):
        assert not broken(admin, log(asset, contact_id=insider), do.notify(insider, case))


def test_work_is_handed_over_before_leaving_a_group(build, broken, admin, account, asset, do):
    technician, other = (build.technician(account["site_id"]) for _ in range(2))
    visit = build.visit(build.case(asset), technician)
    leave = do.remove_group_member(group_id=build.group(FIELD_SUPPORT), user_id=technician)
    hand_over = do.update_visit(visit_id=visit, technician_id=other)
    assert broken(admin, leave, hand_over) == {"hand-over-before-leaving"}
    assert not broken(admin, hand_over, leave)


def test_a_role_is_taken_away_last(build, broken, admin, account, do):
    desk = build.group(BILLING_DESK)
    person = build.team_member(account, "billing_specialist", build.new_agent(desk))
    leave = do.remove_group_member(group_id=desk, user_id=person)
    replace = do.set_team_member(account_id=account, responsibility="billing_specialist", user_id=admin)
    demote = do.set_role(user_id=person, role="customer")
    assert broken(admin, leave, demote) == {"role-goes-last"}
    assert broken(admin, replace, demote) == {"role-goes-last"}
    assert not broken(admin, leave, replace, demote)


def test_an_asset_has_one_open_case(build, broken, admin, asset, log):
    build.case(asset, state="resolved")
    assert not broken(admin, log(asset))
    build.case(asset)
    assert broken(admin, log(asset)) == {"one-open-case"}


def test_a_case_is_reopened_in_time(build, broken, admin, account, do, at):
    old, recent = (
        build.case(build.asset(account), state="resolved", created_at=at(days=-20), resolved_at=at(days=-days))
        for days in (15, 13)
    )
    assert broken(admin, do.reopen_case(case_id=old, reason="It is back.")) == {"reopen-in-time"}
    assert not broken(admin, do.reopen_case(case_id=recent, reason="It is back."))


def test_staff_rate_a_key_account_high(build, broken, admin, account, asset, support_manager, log, do):
    build.edit(t.accounts, account, key_account=True)
    assert broken(admin, log(asset)) == {"key-account-priority"}
    assert not broken(admin, log(asset, priority="high"), do.notify(support_manager, do.NEW))
    assert not broken(build.primary(account), log(asset, billable=None, group_id=None))


def test_a_case_is_routed_when_it_is_taken_in(build, broken, admin, account, asset, log, do):
    assert broken(admin, log(asset, group_id=build.group(FRONT_LINE))) == {"route-the-case"}
    assert not broken(admin, log(asset))
    billing = {"category": "billing", "asset_id": None, "billable": None}
    assert broken(admin, log(asset, **billing)) == {"route-the-case"}
    assert not broken(admin, log(asset, **billing, group_id=build.group(BILLING_DESK)))
    waiting = build.portal_case(asset)
    assert broken(admin, do.update_case(case_id=waiting, billable=True)) == {"route-the-case"}


def test_a_high_priority_is_announced(build, broken, admin, account, asset, support_manager, log, do):
    assert broken(admin, log(asset, priority="high")) == {"alert-on-high-priority"}
    assert not broken(admin, log(asset, priority="high"), do.notify(support_manager, do.NEW))
    case = build.case(build.asset(account), priority="high")
    assert broken(admin, do.update_case(case_id=case, priority="critical")) == {"alert-on-high-priority"}
    assert not broken(admin, do.update_case(case_id=case, priority="low"))


def test_the_parts_of_a_case_are_finished_first(build, broken, admin, asset, do):
    case = build.case(asset)
    steps = (
        do.close_task(task_id=build.task(case), outcome="done"),
        do.cancel_return(return_id=build.rma(case)),
        do.close_visit(visit_id=build.visit(case), outcome="cancelled"),
    )
    for late in steps:
        early = [step for step in steps if step is not late]
        assert broken(admin, *early, do.resolve(case)) == {"finish-the-parts-first"}
    assert not broken(admin, *steps, do.resolve(case))


def test_a_silent_customer_is_reminded_first(build, broken, admin, account, asset, do, at):
    case = build.case(asset, created_at=at(days=-20))
    build.comment(case, build.primary(account), created_at=at(days=-9))
    for days in (6, 4):
        build.comment(case, admin, created_at=at(days=-days))
    assert broken(admin, do.comment(case), do.resolve(case, "no_response")) == {"remind-before-giving-up"}
    build.comment(case, admin, created_at=at(days=-2))
    assert not broken(admin, do.resolve(case, "no_response"))


def test_staff_wait_before_closing(build, broken, admin, account, do, at):
    due, early = (
        build.case(build.asset(account), state="resolved", created_at=at(days=-20), resolved_at=at(days=-days))
        for days in (8, 6)
    )
    assert broken(admin, do.close_case(case_id=early)) == {"wait-before-closing"}
    assert not broken(build.primary(account), do.accept_solution(case_id=early))
    calm = do.close_escalation(escalation_id=build.escalation(due), notes="Over.")
    assert broken(admin, do.close_case(case_id=due), calm) == {"wait-before-closing"}
    assert not broken(admin, calm, do.close_case(case_id=due))


def test_the_best_usable_entitlement_is_chosen(build, broken, admin, log):
    parent = build.account()
    account = build.account(parent)
    asset, own = build.asset(account), build.cover(account, "bronze")
    inherited = build.entitlement(build.contract(parent, covers_subsidiaries=True), "gold", monthly_cap=2)
    build.use_up(inherited, 1)
    assert broken(admin, log(asset, entitlement_id=own, billable=False)) == {"choose-the-cover"}
    assert broken(admin, log(asset, entitlement_id=inherited)) == {"choose-the-cover"}
    assert not broken(admin, log(asset, entitlement_id=inherited, billable=False))
    build.use_up(inherited, 1)
    assert broken(admin, log(asset, entitlement_id=inherited, billable=False)) == {"choose-the-cover"}
    assert not broken(admin, log(asset, entitlement_id=own, billable=False))


def test_an_uncovered_case_is_billable_out_of_warranty(build, broken, admin, account, asset, log):
    assert broken(admin, log(asset, billable=False)) == {"choose-the-cover"}
    assert not broken(admin, log(build.asset(account, in_warranty=True), billable=False))


def test_nothing_is_charged_to_an_account_on_hold(build, broken, admin, account, asset, log, do):
    case = build.case(build.asset(account))
    build.edit(t.accounts, account, credit_hold=True)
    assert broken(admin, log(asset)) == {"nothing-charged-on-hold"}
    assert broken(admin, do.create_return(case_id=case, kind="repair", chargeable=True)) == {"nothing-charged-on-hold"}
    assert not broken(admin, log(build.asset(account, in_warranty=True), billable=False))


def test_slas_follow_the_priority(state, build, broken, admin, account, asset, new_sla, do):
    build.cover(account, "silver")
    case = build.case(asset, state="new")
    lower, resolution = do.update_case(case_id=case, priority="low"), new_sla(case, priority="low")
    assert broken(admin, lower, *resolution) == {"keep-the-right-slas"}
    assert not broken(admin, lower, *resolution, *new_sla(case, "response", priority="low"))
    assert not broken(admin, lower, *resolution, do.comment(case))
    assert broken(admin, do.cancel_sla(sla_id=live_sla(state, case["id"], "resolution"))) == {"keep-the-right-slas"}


def test_an_sla_pauses_only_if_its_definition_does(state, build, broken, admin, account, do):
    build.cover(account, "silver")
    for priority in ("moderate", "critical"):
        case = build.case(build.asset(account), priority=priority)
        ask = do.request_information(case_id=case, question="Which version is it?")
        pause = do.pause_sla(sla_id=live_sla(state, case["id"], "resolution"))
        right, wrong = ((ask, pause), (ask,)) if priority == "moderate" else ((ask,), (ask, pause))
        assert definition_for(state, case, "resolution")["pauses"] == (priority == "moderate")
        assert broken(admin, *wrong) == {"pause-while-waiting"}
        assert not broken(admin, *right)


def test_only_a_published_article_on_the_product_is_linked(state, build, broken, admin, asset, do):
    case, product = build.case(asset), state.get(t.products, asset["product_id"])
    for article in (build.article(product, state="retired"), build.article(build.product(other_than=product))):
        assert broken(admin, do.add_article_link(case_id=case, article_id=article)) == {"link-fitting-articles"}
    assert not broken(admin, do.add_article_link(case_id=case, article_id=build.article(product)))


def test_an_answer_comes_from_an_article(state, build, broken, admin, asset, do):
    case, article = build.case(asset), build.article(state.get(t.products, asset["product_id"]))
    link, tell = do.add_article_link(case_id=case, article_id=article), do.comment(case, f"See {article['id']}.")
    assert broken(admin, link, do.resolve(case, "answered")) == {"answer-from-an-article"}
    assert broken(admin, tell, do.resolve(case, "answered")) == {"answer-from-an-article"}
    assert not broken(admin, link, tell, do.resolve(case, "answered"))


def test_an_internal_article_is_not_named_to_customers(build, broken, admin, account, asset, support_manager, do):
    case, contact = build.case(asset), build.primary(account)
    text = f"See {build.article(build.product(), audience='internal')['id'].lower()}."
    for step in (do.comment(case, text), do.notify(contact, case, text), do.resolve(case, notes=text)):
        assert broken(admin, step) == {"keep-internal-articles-internal"}
    assert not broken(admin, do.add_work_note(case_id=case, text=text), do.notify(support_manager, case, text))
    assert not broken(contact, do.comment(case, text))


def test_an_article_is_published_by_someone_else(build, broken, admin, do):
    publish = do.publish_article(
        article_id=build.article(build.product(), state="in_review", created_by_id=admin["id"])
    )
    assert broken(admin, publish) == {"second-pair-of-eyes"}
    assert not broken(build.manager(), publish)


def test_a_replaced_article_is_retired(build, broken, admin, do):
    product = build.product()
    old = build.article(product)
    publish = do.publish_article(article_id=build.article(product, state="in_review", replaces_id=old["id"]))
    assert broken(admin, publish) == {"retire-the-replaced-article"}
    assert not broken(admin, publish, do.retire_article(article_id=old))
