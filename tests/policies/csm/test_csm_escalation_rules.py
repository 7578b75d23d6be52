"""The chapters on escalations, major cases and credits."""

import pytest

from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.csm import tables as t


@pytest.fixture
def manager_of(state):
    return lambda case: state.get(groups, case["group_id"])["manager_id"]


@pytest.fixture
def escalate(manager_of, do):
    def steps(case, reason, owner=None):
        owner = owner or manager_of(case)
        return do.escalate_case(case_id=case, reason=reason, justification="Slow.", owner_id=owner), do.notify(
            owner, case
        )

    return steps


@pytest.fixture
def outbreak(build):
    """Critical cases of three accounts on one product."""
    product, fault = build.new_product(), build.fault()
    return [build.case(build.asset(build.account(), product), fault=fault, priority="critical") for _ in range(3)]


@pytest.fixture
def late_case(build, account, asset):
    """Its SLA credit is $100, which needs no approval."""
    build.entitlement(build.contract(account, monthly_fee_cents=100_000), "gold")
    return build.case(asset, state="resolved", late=True)


@pytest.fixture
def credit(do):
    return lambda case, kind, cents: do.create_credit(case_id=case, kind=kind, amount_cents=cents, reason="Sorry.")


def test_a_case_is_escalated_on_its_first_ground(build, broken, admin, account, escalate, do, at):
    build.cover(account, "gold")
    late, reopened, idle, sound = (
        build.case(build.asset(account), priority="high", **values)
        for values in ({"late": True, "reopen_count": 2}, {"reopen_count": 2}, {"created_at": at(days=-12)}, {})
    )
    assert broken(admin, *escalate(late, "reopened")) == {"escalate-on-grounds"}
    assert broken(admin, *escalate(sound, "inactivity")) == {"escalate-on-grounds"}
    assert broken(admin, *escalate(late, "sla_breach", build.agent())) == {"escalate-on-grounds"}
    assert not broken(admin, *escalate(late, "sla_breach"), *escalate(reopened, "reopened"))
    assert not broken(admin, do.comment(idle), *escalate(idle, "inactivity"))


def test_an_account_is_escalated_after_its_cases(build, broken, admin, account, support_manager, do):
    def steps(owner):
        return do.escalate_account(account_id=account, justification="At risk.", owner_id=owner), do.notify(
            owner, account
        )

    build.escalation(build.case(build.asset(account)))
    assert broken(admin, *steps(support_manager)) == {"escalate-cases-first"}
    build.escalation(build.case(build.asset(account)))
    assert broken(admin, *steps(build.agent())) == {"escalate-cases-first"}
    assert not broken(admin, *steps(support_manager))


def test_an_escalated_case_is_raised_and_its_owner_told(build, broken, admin, asset, support_manager, escalate, do):
    case = build.case(asset, reopen_count=2)
    opened, told = escalate(case, "reopened")
    raised = (do.update_case(case_id=case, priority="high"), do.notify(support_manager, case))
    assert broken(admin, opened, told) == {"escalation-duties"}
    assert not broken(admin, opened, told, *raised)
    build.edit(t.cases, case, priority="high")
    assert broken(admin, opened) == {"escalation-duties"}


def test_escalations_are_closed_from_the_bottom_up(build, broken, admin, account, asset, do):
    case = build.case(asset)
    lower, upper = (
        do.close_escalation(escalation_id=build.escalation(each), notes="Over.") for each in (case, account)
    )
    assert broken(admin, lower, do.resolve(case)) == {"close-escalations-last"}
    assert broken(admin, do.resolve(case), upper, lower) == {"close-escalations-last"}
    assert not broken(admin, do.resolve(case), lower, upper)


def test_a_major_case_affects_many_accounts(broken, admin, outbreak, manager_of, do):
    first = outbreak[0]
    propose = (do.propose_major_case(case_id=first), do.notify(manager_of(first), first))
    accept = do.decide_major_case(case_id=first, decision="accepted")
    assert broken(admin, do.resolve(outbreak[1]), *propose) == {"major-needs-many-accounts"}
    assert broken(admin, *propose, do.resolve(outbreak[1]), accept) == {"major-needs-many-accounts"}
    assert not broken(admin, *propose, accept)


def test_a_major_case_is_announced_and_critical(build, broken, admin, outbreak, do):
    assert broken(admin, do.propose_major_case(case_id=outbreak[0])) == {"major-case-duties"}
    case = build.edit(t.cases, outbreak[0], major_state="proposed", priority="high")
    assert broken(admin, do.decide_major_case(case_id=case, decision="accepted")) == {"major-case-duties"}
    assert not broken(admin, do.decide_major_case(case_id=case, decision="rejected"))


def test_a_parent_is_an_accepted_major_case_on_the_product(build, broken, admin, asset, outbreak, do):
    def link(child):
        return do.update_case(case_id=child, parent_id=outbreak[0]), do.comment(child)

    assert broken(admin, *link(outbreak[1])) == {"parent-is-a-major-case"}
    build.edit(t.cases, outbreak[0], major_state="accepted")
    assert broken(admin, *link(build.case(asset))) == {"parent-is-a-major-case"}
    assert not broken(admin, *link(outbreak[1]))


def test_the_customer_of_a_child_is_told(build, broken, admin, outbreak, do):
    link = do.update_case(case_id=outbreak[1], parent_id=build.edit(t.cases, outbreak[0], major_state="accepted"))
    assert broken(admin, link) == {"tell-each-customer"}
    assert not broken(admin, link, do.comment(outbreak[1]))


def test_a_late_case_gets_one_credit_of_the_set_amount(build, broken, admin, account, late_case, credit):
    on_time = build.case(build.asset(account), state="resolved")
    assert broken(admin, credit(on_time, "sla_breach", 10_000)) == {"credit-only-late-cases"}
    assert broken(admin, credit(late_case, "sla_breach", 10_001)) == {"credit-only-late-cases"}
    build.credit(late_case, "sla_breach", 10_000, state="rejected")
    assert not broken(admin, credit(late_case, "sla_breach", 10_000))
    build.credit(late_case, "sla_breach", 10_000)
    assert broken(admin, credit(late_case, "sla_breach", 10_000)) == {"credit-only-late-cases"}


def test_an_approver_rejects_an_unsound_credit(build, broken, admin, late_case, do):
    approval = build.approval(build.credit(late_case, "sla_breach", 30_000), admin["id"])
    assert broken(admin, do.decide_approval(approval_id=approval, decision="approved")) == {"credit-only-late-cases"}
    assert not broken(admin, do.decide_approval(approval_id=approval, decision="rejected"))


def test_goodwill_stays_under_the_cap(build, broken, admin, account, credit, at):
    case = build.account_case(account, "complaint", created_at=at(days=-100))
    build.credit(case, "goodwill", 50_000, state="issued", created_at=at(days=-91))
    build.credit(case, "goodwill", 140_000, state="issued", created_at=at(days=-89))
    assert broken(admin, credit(case, "goodwill", 10_001)) == {"keep-goodwill-under-the-cap"}
    assert not broken(admin, credit(case, "goodwill", 10_000))


def test_a_credit_is_issued_once_approved(build, broken, admin, account, late_case, manager_of, do):
    large = build.credit(late_case, "goodwill", 75_001)
    issue = (do.issue_credit(credit_id=large), do.notify(build.primary(account), late_case))
    build.approval(large, manager_of(late_case), state="approved")
    assert broken(admin, *issue) == {"issue-when-approved"}
    build.approval(large, build.head()["id"], state="approved")
    assert not broken(admin, *issue)


def test_the_approver_or_their_delegate_is_asked(build, broken, admin, late_case, manager_of, credit, next_id, do):
    def ask(approver):
        return do.request_approval(credit_id=next_id(t.credits), approver_id=approver)

    create, manager = credit(late_case, "goodwill", 20_001), manager_of(late_case)
    assert broken(admin, create) == {"ask-for-approvals"}
    assert not broken(admin, create, ask(manager))
    delegate = build.delegation({"id": manager})["delegate_id"]
    assert broken(admin, create, ask(manager)) == {"ask-for-approvals"}
    assert not broken(admin, create, ask(delegate))


def test_the_primary_contact_hears_of_a_credit(build, broken, admin, account, late_case, do):
    issue = do.issue_credit(credit_id=build.credit(late_case, "goodwill", 5_000))
    assert broken(admin, issue, do.notify(build.contact(account), late_case)) == {"announce-the-credit"}
    assert not broken(admin, issue, do.notify(build.primary(account), late_case))
