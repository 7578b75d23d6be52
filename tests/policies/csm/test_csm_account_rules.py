"""The chapters on returns, visits, assets, contacts and contracts."""

import pytest

from workfloor.shared_state.company.tables import holidays
from workfloor.shared_state.csm import tables as t


@pytest.fixture
def book(do):
    def steps(case, technician, day):
        visit = do.book_visit(case_id=case, technician_id=technician, visit_on=day, chargeable=True)
        return visit, do.comment(case, f"We will call on {day}.")

    return steps


@pytest.fixture
def swap(state, build, asset, do):
    """The steps that replace the asset, which has come back, with one from stock."""
    case = build.case(asset)
    rma = build.rma(case, "replacement", state="received")

    def steps(new, location=None):
        return (
            do.install_asset(
                asset_id=new, location_id=location or asset["location_id"], contact_id=asset["contact_id"]
            ),
            do.complete_return(return_id=rma, replacement_id=new),
            do.resolve(case, "replaced"),
            do.retire_asset(asset_id=asset),
        )

    return steps


def test_a_new_or_much_repaired_asset_is_replaced(build, broken, admin, account, asset, do, day):
    def send_back(case, kind):
        return do.create_return(case_id=case, kind=kind, chargeable=True)

    for _ in range(2):
        build.past_repair(asset)
    case, on_new = build.case(asset), build.case(build.asset(account, installed_on=day(-30), warranty_ends_on=day(-1)))
    assert broken(admin, send_back(case, "replacement")) == {"repair-or-replace"}
    assert broken(admin, send_back(on_new, "repair")) == {"repair-or-replace"}
    build.past_repair(asset)
    assert not broken(admin, send_back(case, "replacement"), send_back(on_new, "replacement"))


@pytest.mark.parametrize(
    ("tier", "in_warranty", "chargeable"), [("silver", False, True), ("silver", True, False), ("gold", False, False)]
)
def test_what_is_not_covered_is_charged_for(build, broken, admin, account, do, tier, in_warranty, chargeable):
    build.cover(account, tier)
    repair = {"case_id": build.case(build.asset(account, in_warranty=in_warranty)), "kind": "repair"}
    assert broken(admin, do.create_return(**repair, chargeable=not chargeable)) == {"charge-what-is-not-covered"}
    assert not broken(admin, do.create_return(**repair, chargeable=chargeable))


def test_a_replacement_is_like_for_like(state, build, broken, admin, account, asset, swap):
    product = state.get(t.products, asset["product_id"])
    same, other = build.stock(product), build.stock(build.product(other_than=product))
    assert broken(admin, *swap(other)) == {"replace-like-for-like"}
    assert broken(admin, *swap(same, build.location(account))) == {"replace-like-for-like"}
    assert not broken(admin, *swap(same))
    build.edit(t.products, product, active=False, successor_id=other["product_id"])
    assert not broken(admin, *swap(other))


def test_a_replacement_takes_over_the_listings(state, build, broken, admin, account, asset, swap, do):
    new = build.stock(state.get(t.products, asset["product_id"]))
    assert broken(admin, *swap(new)[:-1]) == {"finish-the-replacement"}
    contract = build.contract(account, listed_assets_only=True)
    build.list_asset(contract, asset)
    steps = (*swap(new), do.remove_covered_asset(contract_id=contract, asset_id=asset))
    assert broken(admin, *steps) == {"finish-the-replacement"}
    assert not broken(admin, *steps, do.add_covered_asset(contract_id=contract, asset_id=new))


def test_an_asset_moves_when_idle_and_within_the_family(build, broken, admin, account, asset, do):
    related, unrelated = (
        do.transfer_asset(asset_id=asset, location_id=build.location(each))
        for each in (build.account(account), build.account())
    )
    assert broken(admin, unrelated) == {"move-only-idle-assets"}
    assert not broken(admin, related)
    build.case(asset)
    assert broken(admin, related) == {"move-only-idle-assets"}
    assert broken(admin, do.retire_asset(asset_id=asset)) == {"move-only-idle-assets"}


def test_an_asset_leaves_the_contracts_that_no_longer_cover_it(build, broken, admin, account, asset, do):
    own, wide = (build.contract(account, listed_assets_only=True, covers_subsidiaries=each) for each in (False, True))
    for contract in (own, wide):
        build.list_asset(contract, asset)
    transfer = do.transfer_asset(asset_id=asset, location_id=build.location(build.account(account)))
    unlist = do.remove_covered_asset(contract_id=own, asset_id=asset)
    assert broken(admin, transfer) == {"unlist-what-has-gone"}
    assert broken(admin, do.retire_asset(asset_id=asset), unlist) == {"unlist-what-has-gone"}
    assert not broken(admin, transfer, unlist)


def test_a_visit_goes_to_a_free_local_technician(build, broken, admin, account, asset, book, day):
    case, site_id = build.case(asset), account["site_id"]
    busy = build.technician(site_id)
    build.visit(build.case(build.asset(account)), busy, visit_on=day(5))
    away, far = build.technician(site_id, away_until=day(5)), build.technician(build.site(other_than=site_id)["id"])
    for wrong in (busy, away, far, build.person(site_id=site_id)):
        assert broken(admin, *book(case, wrong, day(5))) == {"send-a-free-technician"}
    assert not broken(admin, *book(case, busy, day(6)), *book(case, away, day(6)))


def test_a_visit_is_on_a_working_day_with_notice(build, broken, admin, account, asset, book, day):
    case, technician = build.case(asset), build.technician(account["site_id"])
    build.add(holidays, site_id=account["site_id"], falls_on=day(5), name="Founders' Day")
    for too_soon_or_closed in (2, 3, 5):
        assert broken(admin, *book(case, technician, day(too_soon_or_closed))) == {"give-notice-of-a-visit"}
    assert not broken(admin, *book(case, technician, day(6)))
    assert not broken(admin, *book(build.case(build.asset(account), priority="critical"), technician, day(1)))


def test_the_customer_is_told_the_day(build, broken, admin, account, asset, book, do, day):
    case = build.case(asset)
    visit, tell = book(case, build.technician(account["site_id"]), day(5))
    assert broken(admin, visit, do.comment(case)) == {"tell-them-the-day"}
    assert not broken(admin, visit, tell)


def test_a_contact_has_an_address_at_the_account(build, broken, admin, account, do):
    stranger = build.registration(account, email=f"kim@mail.{account['domain']}")
    assert broken(admin, do.decide_registration(registration_id=stranger, decision="approved")) == {
        "email-in-the-domain"
    }
    assert not broken(admin, do.decide_registration(registration_id=build.registration(account), decision="approved"))


def test_an_account_has_one_primary_who_is_an_admin(build, broken, admin, account, do):
    heir, step_down = build.contact(account), do.update_contact(contact_id=build.primary(account), is_primary=False)
    step_up = do.update_contact(contact_id=heir, is_primary=True, is_admin=True)
    for steps in ((step_up,), (step_down,), (step_down, do.update_contact(contact_id=heir, is_primary=True))):
        assert broken(admin, *steps) == {"one-primary-contact"}
    assert not broken(admin, step_up, step_down)


def test_a_contact_hands_over_before_going(build, broken, admin, account, do):
    leaver, heir = build.contact(account), build.primary(account)
    asset, watched = build.asset(account, contact_id=leaver["id"]), build.case(build.asset(account))
    build.watcher(watched, leaver)
    steps = (
        do.update_case(case_id=build.case(asset, leaver), contact_id=heir),
        do.update_asset(asset_id=asset, contact_id=heir),
        do.remove_watcher(case_id=watched, contact_id=leaver),
    )
    leave = do.deactivate_contact(contact_id=leaver)
    for late in steps:
        assert broken(admin, *(step for step in steps if step is not late), leave) == {"hand-over-before-deactivating"}
    assert not broken(admin, *steps, leave)


def test_a_partners_admin_learns_nothing_of_a_customers_cases(build, broken, account, asset, do):
    partner = build.account(kind="partner")
    build.partnership(account, partner)
    engineer = build.contact(partner)
    build.case(asset, engineer)
    assert not broken(build.primary(partner), do.deactivate_contact(contact_id=engineer))


def test_a_credit_hold_stops_chargeable_work(build, broken, admin, account, asset, do):
    case = build.case(asset)
    build.visit(case, chargeable=False)
    hold, tell = do.update_account(account_id=account, credit_hold=True), do.notify(build.primary(account), account)
    cancel = do.cancel_return(return_id=build.rma(case, chargeable=True))
    assert broken(admin, hold, tell) == {"credit-hold-duties"}
    assert broken(admin, hold, cancel) == {"credit-hold-duties"}
    assert not broken(admin, hold, tell, cancel)


def test_only_a_sound_contract_is_activated(build, broken, admin, account, do):
    draft = build.contract(account, state="draft")
    activate = do.activate_contract(contract_id=draft)
    assert broken(admin, activate) == {"activate-sound-contracts"}
    build.entitlement(draft)
    assert not broken(admin, activate)
    build.edit(t.accounts, account, credit_hold=True)
    assert broken(admin, activate) == {"activate-sound-contracts"}


def test_a_renewal_carries_the_terms_over(build, broken, admin, account, asset, do):
    old = build.contract(account, ends_on="2026-05-31", monthly_fee_cents=100_000, listed_assets_only=True)
    build.entitlement(old, "silver", hours="12x6")
    build.entitlement(old, "gold", product_id=build.new_product(active=False)["id"])
    build.list_asset(old, asset)
    build.list_asset(old, build.asset(account, status="retired"))
    terms = {
        "starts_on": "2026-06-01",
        "ends_on": "2027-05-31",
        "monthly_fee_cents": 104_000,
        "listed_assets_only": True,
    }

    def renew(hours="12x6", listed=(asset,), **values):
        return (
            do.create_contract(name="Renewal", account_id=account, renews_id=old, **terms | values),
            do.create_entitlement(contract_id=do.NEW, name="Support", tier="silver", hours=hours),
            *(do.add_covered_asset(contract_id=do.NEW, asset_id=each) for each in listed),
            do.activate_contract(contract_id=do.NEW),
        )

    for wrong in ({"ends_on": "2027-06-01"}, {"monthly_fee_cents": 100_000}, {"hours": "8x5"}, {"listed": ()}):
        assert broken(admin, *renew(**wrong)) == {"renew-on-the-same-terms"}
    assert not broken(admin, *renew())
