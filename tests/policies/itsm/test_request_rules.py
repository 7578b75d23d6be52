"""The chapters on requests and approvals, and on configuration items, devices and licences."""

import pytest

from workfloor.shared_state.company.tables import departments, groups, users
from workfloor.shared_state.itsm import tables as t


@pytest.fixture(autouse=True)
def _no_delegations(state):
    state.connection.execute("DELETE FROM delegations")


@pytest.fixture
def priced(build):
    """Makes a catalogue item at a price in cents."""
    return lambda cents: build.software(build.licence(), price_cents=cents)


@pytest.fixture
def order(do):
    def steps(person, items, *approvers):
        asks = (do.request_approval(ticket_id=do.NEW, approver_id=each) for each in approvers)
        return do.create_request(requested_for_id=person, item_ids=items, justification="For work."), *asks

    return steps


def test_an_employee_orders_for_themselves_or_a_direct_report(build, broken, admin, order, priced):
    boss, items = build.person(), [priced(100)]
    report = build.person(manager_id=boss["id"])
    indirect = build.person(manager_id=report["id"])
    assert broken(boss, *order(indirect, items)) == {"order-for-your-own-people"}
    assert not broken(boss, *order(report, items))
    assert not broken(boss, *order(boss, items))
    assert not broken(admin, *order(indirect, items))


def test_a_request_goes_to_the_approvers_that_its_total_needs(build, state, broken, order, priced):
    me = build.person()
    manager, head = me["manager_id"], state.get(departments, me["department_id"])["head_id"]
    assert not broken(me, *order(me, [priced(25_000)]))
    assert broken(me, *order(me, [priced(25_000), priced(1)])) == {"send-request-for-approval"}
    assert not broken(me, *order(me, [priced(200_000)], manager))
    assert broken(me, *order(me, [priced(200_001)], manager)) == {"send-request-for-approval"}
    assert not broken(me, *order(me, [priced(200_001)], manager, head))


def test_a_delegate_is_asked_unless_the_request_is_for_them(build, state, broken, order, priced):
    me, items = build.person(), [priced(30_000)]
    peer = build.person(manager_id=me["manager_id"])
    build.delegation(state.get(users, me["manager_id"]), peer)
    assert broken(me, *order(me, items, me["manager_id"])) == {"send-request-for-approval"}
    assert not broken(me, *order(me, items, peer))
    assert not broken(peer, *order(peer, items, me["manager_id"]))


def test_free_access_that_is_added_to_a_request_still_needs_its_approval(build, broken, do, priced):
    me, group = build.person(), build.pick(groups, kind="access", restricted=True, active=True)
    request = build.request(me, [priced(100)])
    add = do.add_request_item(request_id=request, item_id=build.catalog_item(access_group_id=group["id"]))
    assert broken(me, add) == {"send-request-for-approval"}
    assert not broken(me, add, do.request_approval(ticket_id=request, approver_id=group["manager_id"]))


def test_nobody_approves_what_is_their_own(build, broken, admin, do):
    def approve(ticket):
        return do.decide_approval(approval_id=build.approval(ticket, admin), decision="approved")

    own_change = build.change(state="awaiting_approval", approvals=False, created_by_id=admin["id"])
    assert broken(admin, approve(own_change)) == {"no-self-approval"}
    assert broken(admin, approve(build.request(admin, approvals="none"))) == {"no-self-approval"}
    assert not broken(admin, approve(build.request(approvals="none", created_by_id=admin["id"])))


def test_a_request_is_fulfilled_only_once_it_is_approved(build, state, broken, admin, do, priced):
    def fulfil(cents, approvals):
        request = build.request(build.person(), [priced(cents)], approvals)
        return do.fulfil_request_item(request_item_id=state.first(t.request_items, request_id=request["id"]))

    assert broken(admin, fulfil(30_000, "pending")) == {"fulfil-when-approved"}
    assert broken(admin, fulfil(30_000, "none")) == {"fulfil-when-approved"}
    assert not broken(admin, fulfil(30_000, "approved"))
    assert not broken(admin, fulfil(25_000, "none"))


def test_an_item_is_retired_only_when_nothing_holds_it(build, broken, admin, do):
    faulty, planned, needed, free = (build.ci() for _ in range(4))
    build.incident(faulty)
    build.change(planned, state="draft")
    build.depends(build.ci(status="maintenance"), needed)
    for ci in (faulty, planned, needed):
        assert broken(admin, do.retire_ci(ci_id=ci)) == {"retire-only-what-is-free"}
    build.incident(free, state="resolved")
    build.change(free, state="closed")
    build.depends(build.ci(status="retired"), free)
    assert not broken(admin, do.retire_ci(ci_id=free))


def test_a_retired_item_depends_on_nothing(build, broken, admin, do):
    build.depends(ci := build.ci(), needed := build.ci())
    assert broken(admin, do.retire_ci(ci_id=ci)) == {"unhook-retired-items"}
    assert not broken(admin, do.retire_ci(ci_id=ci), do.remove_dependency(ci_id=ci, depends_on_id=needed))


def test_a_device_comes_from_the_persons_own_site(build, broken, admin, do):
    person = build.person()
    near = build.device("phone", site_id=person["site_id"])
    far = build.device("phone", site_id=build.site(other_than=person["site_id"])["id"])
    assert broken(admin, do.issue_device(ci_id=far, user_id=person)) == {"issue-from-local-stock"}
    assert not broken(admin, do.issue_device(ci_id=near, user_id=person))


def test_a_second_laptop_is_fine_once_the_first_is_back(build, state, broken, admin, do):
    person = build.person()
    issue = do.issue_device(ci_id=build.device("laptop", site_id=person["site_id"]), user_id=person)
    assert broken(admin, issue) == {"laptop-limit"}
    assert not broken(admin, issue, do.return_device(ci_id=state.first(t.cis, holder_id=person["id"])))


def test_a_seat_is_released_when_idle_or_its_holder_has_left(build, broken, admin, do, at, day):
    def release(user, **seat):
        build.seat(licence := build.licence(), user, **seat)
        return do.release_seat(licence_id=licence, user_id=user)

    person = build.employee()
    assert broken(admin, release(person, last_used_on=day(-90))) == {"release-only-idle-seats"}
    assert not broken(admin, release(person, last_used_on=day(-91)))
    assert broken(admin, release(person, last_used_on=None, created_at=at(days=-90))) == {"release-only-idle-seats"}
    assert not broken(admin, release(person, last_used_on=None, created_at=at(days=-91)))
    assert not broken(admin, release(build.person(active=False), last_used_on=day(-1)))
    slip = {"licence_id": build.licence(), "user_id": person}
    assert not broken(admin, do.allocate_seat(**slip), do.release_seat(**slip))
