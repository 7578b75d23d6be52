import random
from collections import Counter
from contextlib import closing
from datetime import date

import pytest

from workfloor.policies.company.duties import missing_approvals
from workfloor.policies.csm.credits import credit_approvers
from workfloor.scenarios.company.firms import FIRMS
from workfloor.scenarios.csm.world.builder import Builder
from workfloor.scenarios.csm.world.faults import KEYWORDS, words
from workfloor.scenarios.worlds import world_image
from workfloor.shared_state import clock, storage
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.company.queries import assigned_role, business_hours, is_at_work, is_member
from workfloor.shared_state.csm import queries, slas
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm import vocabulary as v

OPEN = "('new', 'in_progress', 'awaiting_info')"
CASE_PARTS = " UNION ALL ".join(
    f"SELECT id, case_id, created_at, closed_at FROM {table.name}" for table in (t.tasks, t.returns, t.visits)
)

NEVER = {
    "an asset has two open cases": f"""
        SELECT asset_id FROM csm_cases WHERE state IN {OPEN} AND asset_id NOT NULL GROUP BY 1 HAVING count(*) > 1""",
    "two cases on an asset overlap": """
        SELECT a.id FROM csm_cases a JOIN csm_cases b USING (asset_id) WHERE a.id < b.id
        AND b.created_at < coalesce(a.resolved_at, a.closed_at, '9')""",
    "a case does not fit its asset": f"""
        SELECT c.id FROM csm_cases c JOIN csm_assets a ON a.id = asset_id
        WHERE c.account_id != a.account_id OR c.product_id != a.product_id OR created_at < installed_on
        OR status = 'retired' AND state IN {OPEN}""",
    "a case's dates do not fit its state": """
        SELECT id FROM csm_cases WHERE (state IN ('resolved', 'closed')) != (resolved_at NOT NULL)
        OR (resolved_at NOT NULL) != (resolution_code NOT NULL)
        OR (state IN ('closed', 'cancelled')) != (closed_at NOT NULL) OR (state = 'new') != (assignee_id IS NULL)""",
    "a case's times are out of order": """
        SELECT id FROM csm_cases WHERE responded_at < created_at OR resolved_at < coalesce(responded_at, created_at)
        OR closed_at < resolved_at OR updated_at < coalesce(closed_at, resolved_at, responded_at, created_at)""",
    "a response is not the first staff comment": """
        SELECT id FROM csm_cases c WHERE responded_at IS NOT (SELECT min(created_at) FROM csm_notes
        WHERE case_id = c.id AND +kind = 'comment' AND created_by_id LIKE 'USR%')""",
    "a note falls outside its case": """
        SELECT n.id FROM csm_notes n JOIN csm_cases c ON c.id = case_id
        WHERE n.created_at NOT BETWEEN c.created_at AND c.updated_at OR n.created_at > c.closed_at""",
    "a part falls outside its case": f"""
        SELECT p.id FROM ({CASE_PARTS}) p JOIN csm_cases c ON c.id = case_id WHERE p.created_at < c.created_at
        OR p.closed_at < p.created_at OR coalesce(p.closed_at, '9') > c.resolved_at""",
    "an SLA's times are out of order": """
        SELECT s.id FROM csm_case_slas s JOIN csm_cases c ON c.id = case_id WHERE started_at < created_at
        OR due_at <= started_at OR paused_at < started_at OR stopped_at < started_at""",
    "someone who has left keeps something": f"""
        SELECT id FROM csm_contacts WHERE NOT active AND id IN (
            SELECT contact_id FROM csm_cases WHERE state IN {OPEN} UNION SELECT contact_id FROM csm_watchers
            UNION SELECT contact_id FROM csm_assets)""",
    "an account has not exactly one primary admin": """
        SELECT account_id FROM csm_contacts GROUP BY 1
        HAVING sum(is_primary) != 1 OR sum(is_primary AND is_admin AND active) != 1""",
    "a contact is outside the domain": """
        SELECT c.id FROM csm_contacts c JOIN csm_accounts a ON a.id = account_id WHERE email NOT LIKE '%@' || domain""",
    "an approved registration made no contact": """
        SELECT id FROM csm_registrations WHERE (state = 'approved') != (email IN (SELECT email FROM csm_contacts))""",
    "a top account lacks a team": """
        SELECT id FROM csm_accounts a WHERE parent_id IS NULL
        AND (SELECT count(*) FROM csm_team_members WHERE account_id = a.id) != 3""",
    "an asset is at another account's location": """
        SELECT a.id FROM csm_assets a JOIN csm_locations l ON l.id = location_id WHERE l.account_id != a.account_id""",
    "an asset is in repair with no return": """
        SELECT id FROM csm_assets
        WHERE (status = 'in_repair') != (id IN (SELECT asset_id FROM csm_returns WHERE state = 'received'))""",
    "a retired asset is still listed": """
        SELECT l.id FROM csm_covered_assets l JOIN csm_assets a ON a.id = asset_id
        JOIN csm_contracts c ON c.id = contract_id WHERE status = 'retired' AND state != 'ended'""",
    "a replacement is not like for like": """
        SELECT r.id FROM csm_returns r JOIN csm_assets old ON old.id = asset_id
        LEFT JOIN csm_assets new ON new.id = replacement_id WHERE kind = 'replacement' AND state = 'completed'
        AND (old.status != 'retired' OR new.product_id IS NOT old.product_id
        OR new.location_id != old.location_id OR new.contact_id IS NOT old.contact_id)""",
    "an account on hold is charged": """
        SELECT c.id FROM csm_cases c JOIN csm_accounts a ON a.id = account_id WHERE credit_hold AND (billable
        OR c.id IN (SELECT case_id FROM csm_returns WHERE chargeable UNION SELECT case_id FROM csm_visits
        WHERE chargeable))""",
    "a child does not fit its parent": """
        SELECT c.id FROM csm_cases c JOIN csm_cases p ON p.id = c.parent_id WHERE p.major_state != 'accepted'
        OR p.priority != 'critical' OR c.product_id != p.product_id OR c.id < p.id OR c.resolved_at > p.resolved_at""",
    "an escalated case is below high, or was closed first": """
        SELECT e.id FROM csm_escalations e JOIN csm_cases c ON c.id = record_id JOIN groups g ON g.id = group_id
        WHERE priority NOT IN ('high', 'critical') OR owner_id != manager_id OR e.created_at > resolved_at
        OR e.closed_at < resolved_at OR c.closed_at < coalesce(e.closed_at, '9')""",
    "a case was answered with no article": """
        SELECT id FROM csm_cases c WHERE resolution_code = 'answered' AND NOT EXISTS (
            SELECT 1 FROM csm_article_links l JOIN csm_articles a ON a.id = article_id JOIN csm_notes n USING (case_id)
            WHERE case_id = c.id AND a.product_id = c.product_id AND audience = 'customers' AND instr(text, a.id)
            AND published_at < n.created_at)""",
    "an article was published by its writer": "SELECT id FROM csm_articles WHERE published_by_id = created_by_id",
    "a replaced article is still published": """
        SELECT new.id FROM csm_articles new JOIN csm_articles old ON old.id = new.replaces_id
        WHERE new.state = 'published' AND old.state != 'retired' OR new.created_at < old.created_at""",
}


@pytest.fixture(params=FIRMS)
def state(request):
    world = storage.in_memory(world_image(f"csm/{request.param}"))
    with closing(world.connection):
        yield world


@pytest.fixture
def build(state):
    return Builder(state, random.Random(7))


@pytest.fixture(params=["history", "planted"])
def worked(request, build):
    """A world as it was seeded, and one in which every maker has been used as well."""
    if request.param == "planted":
        plant_everything(build)
    return build


def plant_everything(build):
    top = build.account()
    account, twin = build.account(top), build.twin_account(top, key_account=True)
    build.team_member(account, "support_manager")
    build.partnership(account, build.account(kind="partner"))
    build.handling_note(account, expires_on=build.day(-9, -2))
    build.registration(account)
    build.contact(account, is_primary=True)
    build.cover(top, covers_subsidiaries=True)
    build.stock(build.new_product())
    for stage in t.cases["state"].choices:
        build.case(build.asset(account), state=stage)
        build.case(build.asset(twin, in_warranty=True), state=stage)
        build.account_case(account, "complaint", state=stage)
    build.portal_case(build.asset(twin), impact="critical")
    case = build.case(build.asset(account, location=build.location(account)), responded=False)
    build.comment(case, build.new_agent(build.group(v.FRONT_LINE)))
    build.work_note(case, build.agent())
    build.task(case)
    build.watcher(case, build.contact(account))
    build.interaction(build.primary(account), build.agent(), "Is there any news?")
    build.escalation(build.case(build.asset(account), priority="high", late=True))
    for technician in (None, None, None, build.technician(account["site_id"])):
        build.visit(build.case(build.asset(account)), technician)
    build.rma(build.case(build.asset(twin)), state="received")
    listed = build.cover(twin, "gold", listed_assets_only=True, monthly_cap=2)
    build.use_up(listed, 2)
    worn = build.asset(account)
    for _ in range(build.policy.repairs_before_replacement):
        build.past_repair(worn)
    build.list_asset(build.contract(account, listed_assets_only=True), worn)
    build.rma(build.case(worn, state="resolved", resolution_code="replaced"), "replacement", state="completed")
    credit = build.credit(build.account_case(top, "complaint"), "goodwill", build.policy.head_limit_cents + 100)
    for approver_id in credit_approvers(build.state, build.policy, credit):
        build.approval(credit, approver_id)
    product = build.state.get(t.products, case["product_id"])
    build.article_link(case, build.article(product, replaces_id=build.article(product, state="retired")["id"]))
    build.survey(build.case(build.asset(account), state="closed"), 4)


def triaged(build):
    waiting = build.group(v.FRONT_LINE)["id"]
    return [case for case in build.state.find(t.cases) if case["group_id"] != waiting]


def test_a_world_is_large_and_fills_every_table(state):
    counts = [state.value(f"SELECT count(*) FROM {table.name}") for table in t.ALL]
    assert min(counts) > 0
    assert sum(counts) > 6000
    assert {case["state"] for case in state.find(t.cases)} == set(t.cases["state"].choices)
    assert {case["resolution_code"] for case in state.find(t.cases)} == {None, *v.RESOLUTION_CODES}


def test_nothing_that_the_handbook_rules_out_is_there(worked):
    assert {name: rows for name, sql in NEVER.items() if (rows := worked.state.query(sql))} == {}


def test_only_due_times_lie_in_the_future(worked):
    for table in t.ALL:
        for name, column in table.columns.items():
            if column.kind == "moment" and name != "due_at":
                assert (worked.state.value(f"SELECT max({name}) FROM {table.name}") or "") <= worked.now, column


def test_the_history_leaves_room_for_what_tasks_plant(build):
    state = build.state
    assert not state.find(t.interactions, state="open")
    assert not state.find(t.approvals, state="pending")
    assert {case["state"] for case in state.find(t.cases, major_state=("proposed", "accepted"))} == {"closed"}
    assert max(visit["visit_on"] for visit in state.find(t.visits)) <= clock.shift_day(state.today, 3)
    faults = Counter(
        (case["product_id"], keyword)
        for case in queries.open_cases(state)
        for keyword in KEYWORDS
        if keyword in case["summary"].lower()
    )
    assert max(faults.values()) <= 2
    for product in state.find(t.products):
        in_stock = len(state.find(t.assets, product_id=product["id"], status="in_stock"))
        assert in_stock >= 6 if product["active"] else in_stock == 0


def test_groups_are_staffed_and_nobody_is_in_two(build):
    state = build.state
    names = (v.FRONT_LINE, v.BILLING_DESK, v.RELATIONS, v.FIELD_SUPPORT)
    group_ids = {build.group(name)["id"] for name in names} | {p["support_group_id"] for p in state.find(t.products)}
    members = state.find(company.group_members, group_id=tuple(group_ids))
    assert len({each["user_id"] for each in members}) == len(members)
    for group_id in sorted(group_ids):
        group = state.get(company.groups, group_id)
        assert len({build.agent(group)["name"] for _ in range(5)}) == 5
        manager = build.manager(group)
        assert {assigned_role(state, manager[name], "csm") for name in ("id", "manager_id")} == {"manager"}
    technicians = state.find(company.group_members, group_id=build.group(v.FIELD_SUPPORT)["id"])
    based = Counter(state.get(company.users, each["user_id"])["site_id"] for each in technicians)
    assert all(based[site["id"]] >= 2 for site in state.find(company.sites))
    assert all(assigned_role(state, each["user_id"], "csm") for each in state.find(t.team_members))
    assert assigned_role(state, build.head()["id"], "csm") == "manager"
    assert build.admin() != build.admin()


def test_work_is_assigned_to_members_who_are_at_work(worked):
    state = worked.state
    for table in (t.cases, t.tasks):
        for work in state.query(f"SELECT DISTINCT assignee_id, group_id FROM {table.name} WHERE assignee_id NOT NULL"):
            assert is_member(state, work["assignee_id"], work["group_id"])
            assert is_at_work(state, state.get(company.users, work["assignee_id"]))


def test_cases_are_reported_rated_routed_and_ended_by_the_handbook(worked):
    state, policy = worked.state, worked.policy
    for case in triaged(worked):
        contact = state.get(t.contacts, case["contact_id"])
        assert queries.may_report_for(state, contact, case["account_id"], case["created_at"][:10])
        assert case["group_id"] == queries.group_for(state, case["category"], case["product_id"])
        if case["asset_id"] and state.get(t.accounts, case["account_id"])["key_account"]:
            assert v.PRIORITIES.index(case["priority"]) >= v.PRIORITIES.index(policy.key_priority)
        if policy.alerts(case["priority"]):
            assert state.first(t.notifications, record_id=case["id"], created_at=case["created_at"])
        if case["resolution_code"] == "no_response":
            comments = queries.comments(state, case["id"])
            assert all(company.users.owns(each["created_by_id"]) for each in comments)
            assert sum(each["created_at"] < case["resolved_at"][:10] for each in comments) >= policy.reminders


def test_each_case_has_the_cover_that_was_best_when_it_was_logged(build):
    state, cases = build.state, triaged(build)
    state.connection.execute("UPDATE csm_contracts SET state = 'active' WHERE state = 'ended'")
    state.connection.execute("UPDATE csm_cases SET entitlement_id = NULL")
    for case in (each for each in cases if each["asset_id"]):
        asset, day = state.get(t.assets, case["asset_id"]), case["created_at"][:10]
        best = [each["id"] for each in build.policy.preferred(queries.usable_entitlements(state, asset, day))]
        assert case["entitlement_id"] in (best or [None])
        assert case["billable"] == (not best and not queries.under_warranty(asset, day))
        state.update(t.cases, case["id"], entitlement_id=case["entitlement_id"])


def test_slas_follow_their_cases(worked):
    state = worked.state
    for case in state.find(t.cases):
        clocks = state.find(t.case_slas, case_id=case["id"])
        assert len(clocks) == (2 + case["reopen_count"] if case["entitlement_id"] else 0)
        live = {sla["kind"] for sla in clocks if sla["stage"] in v.LIVE_SLA}
        if clocks and case["state"] in v.OPEN_CASE:
            assert live == ({"resolution"} if case["responded_at"] else set(v.SLA_KINDS))
        else:
            assert not live
        for sla in clocks:
            definition = slas.definition_for(state, case, sla["kind"])
            assert sla["definition_id"] == definition["id"]
            assert (sla["stage"] == "paused") == bool(definition["pauses"] and case["state"] == "awaiting_info")
            if case["resolution_code"] != "no_response":
                assert sla["due_at"] == slas.new_sla(state, case, definition, sla["started_at"])["due_at"]


def test_returns_and_visits_are_by_the_handbook(worked):
    state, policy, repairs = worked.state, worked.policy, Counter()
    for rma in state.find(t.returns):
        installed_on = state.get(t.assets, rma["asset_id"])["installed_on"]
        is_new = installed_on >= clock.shift_day(rma["created_at"][:10], -policy.new_asset_days)
        worn_out = repairs[rma["asset_id"]] >= policy.repairs_before_replacement
        assert rma["kind"] == ("replacement" if is_new or worn_out else "repair")
        repairs[rma["asset_id"]] += 1
    for visit in state.find(t.visits):
        case, day = state.get(t.cases, visit["case_id"]), visit["visit_on"]
        site_id = state.get(t.accounts, case["account_id"])["site_id"]
        assert state.get(company.users, visit["technician_id"])["site_id"] == site_id
        assert date.fromisoformat(day).weekday() < 5
        assert day not in business_hours(state, site_id).holidays
        assert day >= clock.shift_day(visit["created_at"][:10], policy.visit_notice_days)
        assert len(state.find(t.visits, technician_id=visit["technician_id"], visit_on=day)) <= policy.visits_per_day
    for part in (*state.find(t.returns), *state.find(t.visits)):
        case = state.get(t.cases, part["case_id"])
        warranted = queries.under_warranty(state.get(t.assets, case["asset_id"]), part["created_at"][:10])
        assert part["chargeable"] != (warranted or policy.serves_free(queries.tier_of(state, case)))


def test_credits_are_earned_and_approved(worked):
    state, policy = worked.state, worked.policy
    for credit in state.find(t.credits, state=v.LIVE_CREDIT):
        case = state.get(t.cases, credit["case_id"])
        if credit["kind"] == "goodwill":
            assert queries.recent_goodwill(state, case["account_id"], credit["created_at"]) <= policy.goodwill_cap_cents
        else:
            contract = state.get(t.contracts, state.get(t.entitlements, case["entitlement_id"])["contract_id"])
            assert slas.finished_late(state, case["id"])
            assert credit["amount_cents"] * 100 == contract["monthly_fee_cents"] * policy.sla_credit_percent
        due, stage = credit_approvers(state, policy, credit), "approved" if credit["closed_at"] else "pending"
        assert not missing_approvals(state, t.approvals, credit["id"], due, credit["created_by_id"], stage)


def test_an_escalated_account_has_enough_escalated_cases(build):
    (escalation,) = build.state.find(t.escalations, reason="account_at_risk")
    cases = queries.open_cases(build.state, account_id=escalation["record_id"])
    escalated = [each for case in cases if (each := queries.open_escalation(build.state, case["id"]))]
    assert sum(each["created_at"] <= escalation["created_at"] for each in escalated) >= build.policy.account_escalations


def test_renewals_carry_on_from_their_contracts(build):
    state = build.state
    renewals = [each for each in state.find(t.contracts) if each["renews_id"]]
    assert {each["state"] for each in renewals} >= {"draft", "active"}
    for new in renewals:
        old = state.get(t.contracts, new["renews_id"])
        assert new["starts_on"] == clock.shift_day(old["ends_on"], 1)
        assert new["monthly_fee_cents"] * 100 == old["monthly_fee_cents"] * (100 + build.policy.renewal_uplift_percent)
        tiers = [
            Counter(e["tier"] for e in state.find(t.entitlements, contract_id=c["id"], active=True)) for c in (old, new)
        ]
        assert tiers[0] == tiers[1]


@pytest.mark.parametrize("late", [True, False])
def test_a_case_is_late_exactly_when_it_is_asked_to_be(build, late):
    state = build.state
    for tier in v.TIERS:
        account = build.account()
        build.cover(account, tier)
        for priority in v.PRIORITIES:
            for dates in ({}, {"created_at": build.ago(days=(1, 40))}):
                values = {"priority": priority, "late": late, **dates}
                case = build.case(build.asset(account), responded=False, **values)
                overdue = [
                    s["kind"] for s in state.find(t.case_slas, case_id=case["id"]) if slas.is_overdue(s, state.now)
                ]
                assert overdue == (["resolution"] if late else [])
                case = build.case(build.asset(account), state="resolved", **values)
                assert slas.finished_late(state, case["id"]) == late


def test_using_up_an_entitlement_fills_this_months_cap(build):
    account = build.account()
    capped = build.cover(account, monthly_cap=3)
    build.use_up(capped, 2)
    assert build.case(build.asset(account))["entitlement_id"] == capped["id"]
    uncovered = build.case(build.asset(account))
    assert (uncovered["entitlement_id"], uncovered["billable"]) == (None, True)


def test_fresh_accounts_and_products_share_no_first_word_and_lie_among_the_history(build):
    state = build.state
    for table, make in ((t.accounts, build.account), (t.products, build.new_product)):
        history = state.find(table)
        planted = [make() for _ in range(12)]
        stems = Counter(each["name"].split()[0] for each in state.find(table))
        assert {stems[each["name"].split()[0]] for each in planted} == {1}
        assert any(history[0]["id"] < each["id"] < history[-1]["id"] for each in planted)
    assert not {build.product()["id"] for _ in range(30)} & {each["id"] for each in planted}


def test_a_keyword_is_in_all_of_its_own_fault_and_in_nothing_else_that_a_report_holds():
    for keyword, plan in words("faults").items():
        for text in (plan["phrase"], *plan["summaries"], *plan["descriptions"]):
            assert [each for each in KEYWORDS if each in text.lower()] == [keyword]
    impacts = [words("prose")[f"impact_{priority}"] for priority in v.PRIORITIES]
    others = repr([words("trades"), words("names"), impacts]).lower()
    assert [each for each in KEYWORDS if each in others] == []
