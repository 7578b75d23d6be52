"""Accounts, and their contacts, assets and contracts."""

from workfloor.servers.paging import RESULT_BYTES, render
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import tables as t


def ids(rows):
    return [row["id"] for row in rows]


def test_accounts_form_a_hierarchy_without_loops(build, admin, account, has):
    middle = build.account(account)
    details = {"name": "Quillon Annexe", "domain": "quillon.example", "site_id": account["site_id"]}
    low = admin.create_account(**details, parent_id=middle)
    assert has(admin.get_account(account_id=low), kind="customer", parent=middle["name"], credit_hold=False)
    assert ids(admin.list_accounts(parent_id=middle)["items"]) == [low["id"]]
    for start, above, below in ((account, [], [middle, low]), (middle, [account], [low]), (low, [middle, account], [])):
        found = admin.get_account_hierarchy(account_id=start)
        assert (ids(found["ancestors"]), ids(found["subsidiaries"])) == (ids(above), ids(below))
    for parent in (account, low):
        assert "loop" in admin.refusal("update_account", account_id=account, parent_id=parent)
    assert "no longer active" in admin.refusal("update_account", account_id=low, parent_id=build.account(active=False))
    assert has(admin.update_account(account_id=middle, credit_hold=True, clear=["parent_id"]), parent_id=None)
    assert has(admin.get_account(account_id=low), credit_hold=False)


def test_a_large_hierarchy_comes_in_pages(state, admin, account):
    alike = {"domain": "d" * 160, "site_id": account["site_id"], "parent_id": account["id"]}
    below = [state.insert(t.accounts, name=f"{number:0160}", **alike) for number in range(40)]
    found, offset = [], 0
    while offset is not None:
        page = admin.get_account_hierarchy(account_id=account, offset=offset)
        assert len(render(page)[1]) < RESULT_BYTES + 100
        found, offset = found + page["subsidiaries"], page["next_offset"]
    assert ids(found) == ids(below)


def test_a_responsibility_has_one_holder(build, state, admin, account, has):
    subsidiary, duty = build.account(account), {"responsibility": "account_manager"}
    assert admin.list_team_members(account_id=subsidiary)["items"] == []
    for each in (account, subsidiary):
        member = admin.set_team_member(account_id=each, **duty, user_id=admin.id)
        assert has(member, user_id=admin.id)
        assert admin.list_team_members(account_id=each, **duty)["items"] == [member]
    gone, closed = state.first(users, active=False), build.account(account, active=False)
    assert "no longer active" in admin.refusal("set_team_member", account_id=account, **duty, user_id=gone)
    assert "no longer active" in admin.refusal("set_team_member", account_id=closed, **duty, user_id=admin.id)


def test_partnerships_and_handling_notes_run_out(build, admin, account, day):
    partner, today = build.account(kind="partner"), {"starts_on": day(0), "ends_on": day(0)}
    build.partnership(account, partner, starts_on=day(-30), ends_on=day(-1))
    made = admin.create_partnership(account_id=account, partner_id=partner, **today)
    assert admin.list_partnerships(account_id=account, current=True)["items"] == [made]
    assert "kind partner" in admin.refusal("create_partnership", account_id=partner, partner_id=account, **today)
    assert "own partner" in admin.refusal("create_partnership", account_id=partner, partner_id=partner, **today)

    build.handling_note(account, expires_on=day(-1))
    note = admin.create_handling_note(account_id=account, text="Ring first.", expires_on=day(0))
    assert admin.list_handling_notes(account_id=account, current=True)["items"] == [note]
    assert "in the past" in admin.refusal("create_handling_note", account_id=account, text="Hi.", expires_on=day(-1))


def test_an_admin_contact_keeps_the_contacts(build, clerk, customer, account, has):
    details = {"account_id": account, "name": "Ada Quill", "title": "Buyer", "email": f"ada@{account['domain']}"}
    assert "admin contact" in clerk(build.contact(account)).refusal("create_contact", **details)
    contact = customer.create_contact(**details)
    assert has(customer.update_contact(contact_id=contact, is_primary=True), is_primary=True, is_admin=False)
    assert ids(customer.list_contacts(is_primary=True)["items"]) == [customer.id, contact["id"]]
    assert "yourself" in customer.refusal("deactivate_contact", contact_id=customer.id)
    left = customer.deactivate_contact(contact_id=contact)
    assert has(left, active=False, is_primary=True)
    assert customer.get_contact(contact_id=contact) == left
    assert "no longer active" in customer.refusal("update_contact", contact_id=contact, title="Gone")
    assert "no longer active" in customer.refusal("deactivate_contact", contact_id=contact)


def test_approving_a_registration_adds_a_contact(build, state, admin, customer, account, has, automatic):
    first = build.registration(account)
    twin, other = build.registration(account, email=first["email"]), build.registration(account)
    oldest_first = sorted([first, twin, other], key=lambda each: each["created_at"])
    assert ids(customer.list_registrations(state="pending")["items"]) == ids(oldest_first)
    approved = customer.decide_registration(registration_id=first, decision="approved")
    contact = customer.get_contact(contact_id=approved["contact_id"])
    assert has(contact, name=first["name"], email=first["email"], is_admin=False, active=True)
    assert contact["id"] in customer.refusal("decide_registration", registration_id=twin, decision="approved")
    assert "contact_id" not in customer.decide_registration(registration_id=twin, decision="rejected")
    assert "must be pending" in customer.refusal("decide_registration", registration_id=twin, decision="approved")
    assert automatic(admin.decide_registration, registration_id=other, decision="approved") == {"contacts"}
    late = build.registration(state.update(t.accounts, account["id"], active=False))
    assert "no longer active" in admin.refusal("decide_registration", registration_id=late, decision="approved")


def test_a_product_is_discontinued_for_a_successor(build, admin, customer, has):
    old, new = build.new_product(), build.new_product()
    assert "loop" in admin.refusal("update_product", product_id=old, successor_id=old)
    assert has(admin.update_product(product_id=old, successor_id=new, active=False), successor=new["name"])
    assert old["id"] in ids(customer.list_products(active=False)["items"])
    assert has(admin.get_product(product_id=old), cost_cents=old["cost_cents"])
    assert "cost_cents" not in customer.get_product(product_id=old)
    assert "no longer active" in admin.refusal("update_product", product_id=new, successor_id=old)


def test_an_asset_goes_from_stock_to_retirement(build, admin, account, has, day):
    product, other, keeper = build.product(), build.account(), build.contact(account)
    this, abroad = {"asset_id": build.stock(product)}, build.location(other)
    annexe = admin.create_location(account_id=account, name="Annexe", address="1 Quay Road")
    assert admin.list_locations(account_id=account, query="annexe")["items"] == [annexe]
    assert "is in_stock" in admin.refusal("update_asset", **this, location_id=annexe)
    assert "not a contact of" in admin.refusal("install_asset", **this, location_id=abroad, contact_id=keeper)
    closed = build.location(build.account(active=False))
    assert "no longer active" in admin.refusal("install_asset", **this, location_id=closed)
    installed = admin.install_asset(**this, location_id=annexe, contact_id=keeper)
    assert has(installed, status="in_use", account_id=account, warranty_ends_on=day(product["warranty_days"]))
    assert admin.list_assets(contact_id=keeper)["items"] == [installed]
    assert "must be in_stock" in admin.refusal("install_asset", **this, location_id=annexe)

    nearby = build.location(account)
    assert has(admin.update_asset(**this, location_id=nearby), location_id=nearby, contact_id=keeper)
    for wrong, words in (
        ({"location_id": abroad}, "Transfer the asset"),
        ({"clear": ["location_id"]}, "must have a location"),
        ({"contact_id": build.primary(other)}, "not a contact of"),
        ({"contact_id": build.contact(account, active=False)}, "no longer active"),
    ):
        assert words in admin.refusal("update_asset", **this, **wrong)

    assert "own account" in admin.refusal("transfer_asset", **this, location_id=annexe)
    moved = admin.transfer_asset(**this, location_id=abroad)
    assert has(moved, account_id=other, contact_id=None, warranty_ends_on=installed["warranty_ends_on"])
    assert admin.retire_asset(**this) == moved | {"status": "retired"}
    assert "is retired" in admin.refusal("retire_asset", **this)
    assert "is retired" in admin.refusal("transfer_asset", **this, location_id=annexe)


def test_a_contract_goes_from_draft_to_ended(build, admin, customer, account, has, day):
    old, terms = build.contract(account), {"starts_on": day(1), "ends_on": day(365), "monthly_fee_cents": 10_000}
    contract = admin.create_contract(name="Care", account_id=account, **terms, renews_id=old)
    this, service = {"contract_id": contract}, {"name": "Gold care", "tier": "gold", "hours": "8x5"}
    entitlement = admin.create_entitlement(**this, **service, product_id=build.new_product(active=False))
    assert has(admin.update_entitlement(entitlement_id=entitlement, monthly_cap=3), monthly_cap=3, active=True)
    assert has(admin.update_contract(**this, monthly_fee_cents=11_000), monthly_fee_cents=11_000, state="draft")
    assert ids(customer.list_contracts()["items"]) == [old["id"]]
    assert customer.list_entitlements()["total"] == 0
    for wrong, words in (
        ({"renews_id": contract}, "loop"),
        ({"renews_id": build.contract(build.account())}, "another account's"),
        ({"ends_on": day(0)}, "cannot be before"),
    ):
        assert words in admin.refusal("update_contract", **this, **wrong)
    assert "must be active" in admin.refusal("suspend_contract", **this)

    active = admin.activate_contract(**this)
    assert has(active, state="active")
    assert (customer.get_contract(**this), customer.get_contract(contract_id=old)["state"]) == (active, "active")
    assert customer.list_entitlements(**this)["items"] == [customer.get_entitlement(entitlement_id=entitlement)]
    assert has(admin.suspend_contract(**this), state="suspended")
    assert admin.activate_contract(**this) == active
    assert admin.end_contract(**this) == active | {"state": "ended"}
    for tool, more in (("activate_contract", {}), ("update_contract", terms), ("create_entitlement", service)):
        assert "is ended" in admin.refusal(tool, **this, **more)


def test_only_a_contract_for_listed_assets_lists_them(build, admin, account, asset):
    contract = build.contract(account, listed_assets_only=True)
    listing = admin.add_covered_asset(contract_id=contract, asset_id=asset)
    admin.retire_asset(asset_id=asset)
    assert admin.list_covered_assets(asset_id=asset)["items"] == [listing]
    assert admin.remove_covered_asset(contract_id=contract, asset_id=asset) == {"removed": listing["id"]}
    for target, unit, words in (
        (build.contract(account), asset, "keeps no list"),
        (build.contract(account, listed_assets_only=True, state="ended"), asset, "is ended"),
        (contract, build.stock(build.product()), "Install it first"),
    ):
        assert words in admin.refusal("add_covered_asset", contract_id=target, asset_id=unit)


def test_usage_counts_this_months_cases_that_stand(build, state, admin, account, at):
    cover = build.cover(account, monthly_cap=5)
    cancelled, old, *_ = build.use_up(cover, 4)
    state.update(t.cases, cancelled["id"], state="cancelled")
    state.update(t.cases, old["id"], created_at=at(days=-32))
    usage = admin.get_entitlement_usage(entitlement_id=cover)
    assert usage == {"entitlement_id": cover["id"], "month": state.today[:7], "used": 2, "monthly_cap": 5}
