"""Seeds what cases rest on: staff, products, SLA definitions, accounts, assets and contracts."""

from itertools import product as combinations
from typing import Any

from workfloor.scenarios.company.builder import AT_WORK, SETTLED_DAYS
from workfloor.scenarios.csm.world.accounts import TEAM_GROUPS
from workfloor.scenarios.csm.world.builder import Builder
from workfloor.scenarios.csm.world.people import support_group_name
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import departments, sites, users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm import vocabulary as v
from workfloor.shared_state.schema import Row

_ENGINEERING = "Product Development"
_FREE = f"""
    {AT_WORK} AND started_on <= ? AND employment = 'employee' AND NOT vip
    AND id NOT IN (SELECT user_id FROM role_assignments WHERE server = 'csm')
    AND id NOT IN (SELECT user_id FROM delegations)
    AND name NOT IN (SELECT name FROM users GROUP BY name HAVING count(*) > 1)
"""


def seed_staff(build: Builder) -> None:
    build.grant(build.head(), "manager")
    service = (v.DEPARTMENT, _ENGINEERING, "Operations")
    _team(build, v.FRONT_LINE, "Answers customers, and logs and triages their cases.", service, 9)
    _team(build, v.BILLING_DESK, "Works billing cases.", (v.DEPARTMENT, "Finance"), 6)
    _team(build, v.RELATIONS, "Works complaints.", (v.DEPARTMENT, "Marketing"), 6)
    for name, kinds in build.trade["ranges"].items():
        purpose = f"Works technical cases on these products: {', '.join(kinds).lower()}."
        _team(build, support_group_name(name), purpose, (_ENGINEERING, v.DEPARTMENT, "Operations"), 7)
    _team(build, TEAM_GROUPS["account_manager"], "Our account managers. It works no cases.", ("Sales",), 9)
    purpose = "Our support managers. It works no cases."
    _team(build, TEAM_GROUPS["support_manager"], purpose, (v.DEPARTMENT, "Sales", "Operations"), 4, "manager")
    field = _team(build, v.FIELD_SUPPORT, "The technicians who visit customers.", ("Operations", _ENGINEERING), 0)
    for site in build.state.find(sites):
        for _ in range(2):
            build.join(field, _recruit(build, ("Operations", _ENGINEERING, "Procurement"), "agent", site_id=site["id"]))
    for _ in range(2):
        _recruit(build, service, "admin")


def _team(build: Builder, name: str, purpose: str, sources: tuple[str, ...], size: int, role: str = "agent") -> Row:
    manager = _recruit(build, sources, "manager", lead=True)
    # Whoever would approve their own credit asks their line manager, who must be able to decide it.
    build.grant(build.state.get(users, manager["manager_id"]), "manager")
    return build.team(name, purpose, manager, [_recruit(build, sources, role) for _ in range(size)])


def _recruit(build: Builder, sources: tuple[str, ...], role: str, *, lead: bool = False, **equal: Any) -> Row:
    """Give the role to a settled, uniquely named person from the first of these departments that has one."""
    today = build.state.today
    for name in sources:
        department_id = build.pick(departments, name=name)["id"]
        where, settled = f"{_FREE} AND (title LIKE '% Manager') = ?", clock.shift_day(today, -SETTLED_DAYS)
        if keys := build.keys(users, where, today, settled, lead, department_id=department_id, **equal):
            person = build.state.get(users, build.rng.choice(keys))
            build.grant(person, role)
            return person
    raise LookupError(f"Nobody is left in {sources} to be given the role {role}.")


def seed_products(build: Builder) -> None:
    """Two active models for each group, and two discontinued products, of which one has a successor."""
    groups = [build.group(support_group_name(name)) for name in build.trade["ranges"]]
    first, second, third = (build.new_product(support_group_id=group["id"]) for group in groups)
    active = [first, second, third, build.new_product(like=first), build.new_product(like=second)]
    active.append(build.new_product(support_group_id=third["support_group_id"]))
    build.new_product(like=third, active=False, successor_id=third["id"])
    build.new_product(active=False)
    for product in active:
        for _ in range(build.rng.randint(7, 11)):
            build.stock(product)


def seed_sla_definitions(build: Builder) -> None:
    policy = build.policy
    for kind, priority, tier in combinations(v.SLA_KINDS, v.PRIORITIES, v.TIERS):
        response = kind == "response"
        gold = policy.gold_response_minutes[priority] if response else policy.gold_resolution_hours[priority] * 60
        minutes = gold * (len(v.TIERS) - v.TIERS.index(tier))
        name, pauses = f"{tier.title()} {priority} {kind}", not response and priority in policy.pausing_priorities
        terms = {"kind": kind, "priority": priority, "tier": tier, "pauses": pauses}
        build.add(t.sla_definitions, name=name, minutes=minutes, **terms)
        if build.chance(0.3):
            year = int(build.state.today[:4]) - 2
            build.add(t.sla_definitions, name=f"{name} {year}", minutes=minutes * 3 // 2, active=False, **terms)


def seed_accounts(build: Builder) -> None:
    partners = [build.account(kind="partner") for _ in range(8)]
    tops = [build.account(key_account=number % 6 == 0) for number in range(46)]
    customers = [*tops, *(build.twin_account(each) for each in tops[-5:])]
    for top in tops[:14]:
        for _ in range(build.rng.randint(1, 2)):
            customers.append(child := build.account(top, key_account=top["key_account"]))
            if build.chance(0.2):
                build.team_member(child, build.rng.choice(v.RESPONSIBILITIES))
            if build.chance(0.4):
                customers.append(build.account(child))
    for account in (*partners, *customers):
        _people_and_places(build, account)
    for account in customers:
        _assets(build, account)
        _contracts(build, account)
    for account in build.rng.sample(customers, 24):
        ends_on = build.day(-150, -10) if build.chance(0.25) else build.day(30, 400)
        build.partnership(account, build.rng.choice(partners), ends_on=ends_on)
    for account in build.rng.sample(customers, 26):
        build.handling_note(account, expires_on=build.day(-90, -5) if build.chance(0.3) else build.day(10, 200))
    for account in tops[20:25]:
        build.edit(t.accounts, account, credit_hold=True)
        build.notification(account, build.primary(account)["id"], "hold", build.head()["id"], build.ago(days=(10, 60)))
    for account in tops[20:23]:
        for contract in build.state.find(t.contracts, account_id=account["id"], state="active"):
            if contract["ends_on"] >= build.state.today:
                build.edit(t.contracts, contract, state="suspended")
    for _ in range(3):
        former = build.account(active=False, revenue_cents=0)
        build.cover(former, state="ended", ends_on=build.day(-340, -200))
        build.asset(former, status="retired")


def _people_and_places(build: Builder, account: Row) -> None:
    for _ in range(build.weighted({0: 4, 1: 4, 2: 2})):
        build.location(account)
    for _ in range(build.rng.randint(1, 4)):
        contact = build.contact(account, is_admin=build.chance(0.15))
        if build.chance(0.15):
            particulars = {name: contact[name] for name in ("name", "title", "email")}
            build.registration(account, state="approved", created_at=build.ago(days=(184, 198)), **particulars)
    if build.chance(0.4):
        build.contact(account, active=False)
    if build.chance(0.15):
        build.contact(account, name=build.pick(t.contacts, "account_id != ?", account["id"])["name"])
    if build.chance(0.12):
        build.registration(account, outside=True, state="rejected")
    if build.chance(0.12):
        build.registration(account, outside=build.chance(0.3))


def _assets(build: Builder, account: Row) -> None:
    state = build.state
    locations = state.find(t.locations, account_id=account["id"])
    keepers = build.keys(t.contacts, account_id=account["id"], active=True)
    products = build.rng.sample(state.find(t.products), 4)
    for _ in range(build.rng.randint(4, 11)):
        product = build.rng.choice(products)
        values: Row = {"contact_id": build.rng.choice(keepers) if build.chance(0.5) else None}
        if build.chance(0.05):
            values = {"status": "retired"}
        elif product["active"] and build.chance(0.45):
            values["installed_on"] = build.day(-700, -5)
        build.asset(account, product, build.rng.choice(locations), **values)


def _contracts(build: Builder, account: Row) -> None:
    """Every contract is left active, even if it has run out, so that the history's cases can be worked under it."""
    if build.chance(0.45 if account["parent_id"] else 0.06):
        return
    state = build.state
    assets = state.find(t.assets, account_id=account["id"], status="in_use")
    listed = build.chance(0.2)
    flags = {
        "covers_subsidiaries": bool(state.first(t.accounts, parent_id=account["id"])) and build.chance(0.8),
        "listed_assets_only": listed,
    }
    contract = build.contract(account, starts_on=build.day(-600, -190), **flags)
    tier = build.weighted({"bronze": 3, "silver": 4, "gold": 6 if account["key_account"] else 2})
    build.entitlement(contract, tier, monthly_cap=build.rng.choice((0, 0, 0, 2, 3, 5, 10)))
    current = [asset for asset in assets if state.get(t.products, asset["product_id"])["active"]]
    if current and tier != "gold" and build.chance(0.7):
        better = v.TIERS[v.TIERS.index(tier) + 1]
        product_id = build.rng.choice(current)["product_id"]
        build.entitlement(contract, better, product_id=product_id, monthly_cap=build.rng.choice((0, 1, 2, 4)))
    if build.chance(0.2):
        build.entitlement(contract, active=False)
    for asset in assets if listed else ():
        if asset["installed_on"] <= contract["ends_on"] and build.chance(0.75):
            build.list_asset(contract, asset)
    if contract["ends_on"] < state.today and build.chance(0.9):
        _renew(build, contract, "active")
    elif state.today <= contract["ends_on"] < clock.shift_day(state.today, 75):
        _renew(build, contract, "draft")


def _renew(build: Builder, old: Row, stage: str) -> None:
    starts_on = clock.shift_day(old["ends_on"], 1)
    renewal = build.contract(
        build.state.get(t.accounts, old["account_id"]),
        name=f"{old['name'][:-4]}{starts_on[:4]}",
        state=stage,
        starts_on=starts_on,
        monthly_fee_cents=old["monthly_fee_cents"] * (100 + build.policy.renewal_uplift_percent) // 100,
        covers_subsidiaries=old["covers_subsidiaries"],
        listed_assets_only=old["listed_assets_only"],
        renews_id=old["id"],
    )
    for entitlement in build.state.find(t.entitlements, contract_id=old["id"], active=True):
        terms = {name: entitlement[name] for name in ("name", "tier", "hours", "product_id", "monthly_cap")}
        build.entitlement(renewal, **terms)
    for listing in build.state.find(t.covered_assets, contract_id=old["id"]):
        build.list_asset(renewal, build.state.get(t.assets, listing["asset_id"]))
