"""Services, configuration items, vendors and licences, and the directory."""

from workfloor.servers.assignment import role_of
from workfloor.shared_state.company.tables import delegations, groups
from workfloor.shared_state.itsm import tables as t


def ids(page):
    return [item["id"] for item in page["items"]]


def test_a_service_is_added_with_an_item_that_is_later_retired(build, admin, has):
    group = build.support_group()
    told = {"name": "Wiki", "description": "Pages.", "owner_id": build.employee(), "support_group_id": group}
    service = admin.create_service(**told)
    assert has(service, **told, tier="standard", active=True)
    assert "same name" in admin.refusal("create_service", **told)
    assert has(admin.update_service(service_id=service, tier="gold"), **told, tier="gold")

    ci = admin.create_ci(
        name="wiki-01", kind="server", service_id=service, support_group_id=group, site_id=build.site()
    )
    assert has(ci, status="in_use", environment="production", service="Wiki")
    assert has(admin.update_ci(ci_id=ci, status="maintenance", serial="X1"), status="maintenance", serial="X1")
    assert "itsm_retire_ci" in admin.refusal("update_ci", ci_id=ci, status="retired")
    assert has(admin.retire_ci(ci_id=ci), status="retired")
    assert "is retired" in admin.refusal("update_ci", ci_id=ci, status="in_use")


def test_nothing_is_newly_entrusted_to_a_leaver_or_a_former_group(build, admin, has):
    leaver, former, service = build.person(active=False), build.pick(groups, active=False), build.service()
    for tool, arguments in (
        ("update_service", {"service_id": service, "owner_id": leaver}),
        ("update_service", {"service_id": service, "support_group_id": former}),
        ("update_ci", {"ci_id": build.ci(), "support_group_id": former}),
        ("update_group", {"group_id": build.support_group(), "manager_id": leaver}),
        ("update_user", {"user_id": build.employee(), "manager_id": leaver}),
        ("update_catalog_item", {"item_id": build.catalog_item(), "fulfilment_group_id": former}),
        ("add_group_member", {"group_id": former, "user_id": admin.id}),
    ):
        assert "no longer active" in admin.refusal(tool, **arguments)
    orphan = build.ci(support_group_id=former["id"])
    assert has(admin.update_ci(ci_id=orphan, serial="X1"), serial="X1")


def test_impact_follows_dependencies_which_never_form_a_loop(build, admin):
    disk, host, app = (build.ci() for _ in range(3))
    admin.add_dependency(ci_id=app, depends_on_id=host)
    admin.add_dependency(ci_id=host, depends_on_id=disk)
    impact = admin.get_ci_impact(ci_id=disk)["items"]
    assert [(ci["id"], ci["steps"]) for ci in impact] == [(host["id"], 1), (app["id"], 2)]
    assert ids(admin.get_ci_impact(ci_id=disk, offset=1)) == [app["id"]]
    for needed in (disk, app):
        assert "depend on itself" in admin.refusal("add_dependency", ci_id=disk, depends_on_id=needed)
    assert "is retired" in admin.refusal("add_dependency", ci_id=host, depends_on_id=build.ci(status="retired"))
    admin.remove_dependency(ci_id=host, depends_on_id=disk)
    assert ids(admin.get_ci_impact(ci_id=disk)) == []


def test_a_device_is_issued_from_stock_and_comes_back(build, admin, has):
    me, phone = build.employee(), build.device("phone")
    assert "Nobody holds" in admin.refusal("return_device", ci_id=phone)
    assert "must be laptop" in admin.refusal("issue_device", ci_id=build.ci(status="in_stock"), user_id=me)
    assert has(admin.issue_device(ci_id=phone, user_id=me), status="in_use", holder_id=me)
    assert "must be in_stock" in admin.refusal("issue_device", ci_id=phone, user_id=admin.id)
    assert "itsm_return_device" in admin.refusal("update_ci", ci_id=phone, status="in_stock")
    assert has(admin.return_device(ci_id=phone), status="in_stock", holder_id=None, site_id=phone["site_id"])
    assert has(admin.retire_ci(ci_id=build.device("phone", me)), status="retired", holder_id=None)


def test_a_vendor_is_added_with_a_contract_that_is_extended(admin, has, day):
    vendor = admin.create_vendor(name="Zenith", support_email="help@zenith.example")
    terms = {"name": "Cover", "vendor_id": vendor, "owner_id": admin.id, "starts_on": day(0), "annual_cost_cents": 5}
    assert "cannot be before" in admin.refusal("create_contract", **terms, ends_on=day(-1))
    contract = admin.create_contract(**terms, ends_on=day(0))
    assert has(admin.update_contract(contract_id=contract, ends_on=day(365)), **terms, ends_on=day(365))
    assert has(admin.update_vendor(vendor_id=vendor, active=False), name="Zenith", active=False)


def test_a_licence_gives_out_no_more_seats_than_it_has_while_it_lasts(build, admin, has, day):
    terms = {"name": "Draw", "vendor_id": build.pick(t.vendors), "owner_id": admin.id, "seat_cost_cents": 5}
    this = {"licence_id": admin.create_licence(**terms, seats=1, expires_on=day(0))}
    first, second = build.employee(), build.employee()
    assert has(admin.allocate_seat(**this, user_id=first), **this, user_id=first, last_used_on=None)
    assert has(admin.get_licence(**this), **terms, seats_free=0)
    assert "already has" in admin.refusal("allocate_seat", **this, user_id=first)
    assert "are allocated" in admin.refusal("allocate_seat", **this, user_id=second)
    assert "Release some" in admin.refusal("update_licence", **this, seats=0)
    admin.release_seat(**this, user_id=first)
    admin.update_licence(**this, seats=3, expires_on=day(-1))
    assert has(admin.get_licence(**this), seats_free=3)
    assert "expired" in admin.refusal("allocate_seat", **this, user_id=second)


def test_a_person_joins_changes_role_and_leaves(build, state, admin, has):
    boss = build.employee()
    told = {"name": "Ada Quill", "email": "ada@example.com", "title": "Clerk", "manager_id": boss}
    told |= {"department_id": boss["department_id"], "site_id": boss["site_id"], "started_on": state.today}
    person = admin.create_user(**told)
    assert has(person, **told, active=True, vip=False, employment="employee")
    assert "same email" in admin.refusal("create_user", **told)
    assert has(admin.update_user(user_id=person, title="Analyst"), title="Analyst")
    assert "loop" in admin.refusal("update_user", user_id=boss, manager_id=person)
    for role in ("employee", "agent", "manager", "employee"):
        admin.set_role(user_id=person, role=role)
        assert role_of(state, person["id"], "itsm") == role
    assert has(admin.deactivate_user(user_id=person), active=False, left_on=state.today)
    assert "no longer active" in admin.refusal("set_role", user_id=person, role="agent")
    assert "yourself" in admin.refusal("deactivate_user", user_id=admin.id)


def test_a_groups_own_manager_keeps_its_members_and_its_rota(build, clerk, admin, has, at):
    boss, first, second = build.staff("manager"), build.staff(), build.staff()
    group = admin.create_group(name="Night Desk", kind="support", description="Nights.", manager_id=admin.id)
    this, manager = {"group_id": group}, clerk(boss)
    assert "groups that they manage" in manager.refusal("add_group_member", **this, user_id=first)
    assert has(admin.update_group(**this, manager_id=boss), manager_id=boss, restricted=False)
    manager.add_group_member(**this, user_id=first)
    assert ids(manager.list_group_members(**this)) == [first["id"]]
    assert group["id"] in ids(manager.list_user_groups(user_id=first))

    shift = manager.create_on_call_shift(**this, user_id=first, starts_at=at(), ends_at=at(days=1))
    assert manager.get_on_call(**this) == shift
    manager.update_on_call_shift(shift_id=shift, user_id=second)
    assert has(manager.get_on_call(**this, at=at(hours=23)), user_id=second)
    assert "Nobody is on call" in manager.refusal("get_on_call", **this, at=at(days=1))
    manager.remove_group_member(**this, user_id=first)
    assert ids(manager.list_group_members(**this)) == []


def test_a_person_delegates_only_their_own_approvals_and_each_day_once(build, state, clerk, has, day):
    me, other = build.employee(), build.employee()
    mine, terms = clerk(me), {"user_id": me, "delegate_id": other, "starts_on": day(0), "ends_on": day(3)}
    delegation = mine.create_delegation(**terms)
    assert has(delegation, **terms)
    assert "already covers" in mine.refusal("create_delegation", **terms | {"starts_on": day(3)})
    assert "own delegate" in mine.refusal("create_delegation", **terms | {"delegate_id": me})
    assert "own delegations" in mine.refusal("create_delegation", **terms | {"user_id": other, "delegate_id": me})
    assert "own delegations" in clerk(other).refusal("delete_delegation", delegation_id=delegation)
    mine.delete_delegation(delegation_id=delegation)
    assert not state.find(delegations, user_id=me["id"])
