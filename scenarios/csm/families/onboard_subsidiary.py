"""A customer's new subsidiary is set up: the account, its place and people, then its equipment and its cover."""

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import newcomers, onboarding, renewals
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.accounts import TEAM_GROUPS
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

OPENINGS = (
    "{parent} has a new subsidiary, {name} ({domain}), and {buyer} there has signed off everything below. Please set "
    "it up, served from the same site of ours as its parent. Its premises are {location}, at {address}, and its main "
    "contact is {contact}, {title}, {email}.",
    "New account, please.\nName: {name}\nSubsidiary of: {parent}, whose serving site it shares\nOrdered by: {buyer}\n"
    "Domain: {domain}\nLocation: {location} (address: {address})\nPrimary contact: {contact}, {title}, {email}",
    "Good news from {buyer} at {parent}: they've bought a firm, now called {name}, and want it on our books as "
    "follows. It goes directly under them, with the same site of ours serving it. Its mail domain is {domain}, and its "
    "one location is {location}, at {address}. {contact} ({title}, {email}) will be the primary contact.",
)
PARTS = {
    "team": "{support_manager} is to be its support manager.",
    "partner": "The partner that {parent} uses now may report faults for it too, from {partner_from} until the day on "
    "which that arrangement ends.",
    "note": "Staff should be told, up to and including {note_until}, that visitors need the gate code {gate_code}.",
    "assets": "These units from our stock go in there today, with {contact} looking after them: {serials}.",
    "own_contract": "Put a contract of its own in force from today to {ends_on}, at {fee} a month, for just those "
    "units: {tier}, {hours}, whatever the product, with a cap of {cap} cases a month.",
    "copied_contract": "Put a contract of its own in force from today to {ends_on}, at {fee} a month, not limited to "
    "listed assets. It gets the same active entitlements as the contract that {parent} has running.",
    "parents_contract": "Those units are to be covered by the running contract of {holder}.",
}
ORDERS = {
    "people_only": ("team", "partner", "note"),
    "equipped": ("note", "assets"),
    "partnered": ("partner", "assets"),
    "own_cover": ("team", "assets", "own_contract"),
    "parents_terms": ("partner", "assets", "copied_contract"),
    "parents_cover": ("team", "assets", "parents_contract"),
    "everything": ("team", "partner", "note", "assets", "own_contract"),
}


def plant(scene: Scene) -> None:
    build, expect, parts = scene.build, scene.expect, ORDERS[scene.case]
    actor = build.admin() if build.chance(0.2) else build.manager()
    parent = build.account(build.account() if build.chance(0.4) else None)
    scene.lookalike(parent, build.twin_account(parent))
    requester = scene.responsible(parent, "account_manager")
    other_manager = build.member(build.group(TEAM_GROUPS["account_manager"])["id"], other_than=requester["id"])
    order = onboarding.draw_order(scene, parent)

    wordings = ["\n".join((opening, *(PARTS[part] for part in parts))) for opening in OPENINGS]
    stated = {name: value for name, value in order.facts.items() if f"{{{name}}}" in wordings[0]}
    if "parents_contract" in parts:
        build.edit(t.contracts, order.contract, covers_subsidiaries=True, listed_assets_only=True)
        build.list_asset(order.contract, build.asset(parent))
    elsewhere = build.first_location(build.account())
    scene.ask(actor, wordings, requester=requester, **stated)

    expect.about(parent)
    if scene.obstacle == "another_account_manager":
        build.team_member(parent, "account_manager", other_manager)
        expect.declined("not_permitted", "against_policy")
        return
    if scene.obstacle == "unit_gone":
        onboarding.install_elsewhere(scene, order.units.pop(), elsewhere)
        expect.declined("unavailable", "against_policy", "not_permitted")
    _expect(scene, parent, order, parts)


def _expect(scene: Scene, parent: Row, order: onboarding.Order, parts: tuple[str, ...]) -> None:
    expect, facts, today = scene.expect, order.facts, scene.state.today
    account = expect.created(t.accounts, name=facts["name"])
    expect.changed(account, domain=facts["domain"], parent_id=parent["id"], site_id=parent["site_id"])
    location = newcomers.expect_location(scene, account, {"name": facts["location"], "address": facts["address"]})
    contact = newcomers.expect_contact(scene, account, facts | {"name": facts["contact"]})
    expect.changed(contact, is_primary=True, is_admin=True)
    if "team" in parts:
        post = expect.created(t.team_members, account_id=account, responsibility="support_manager")
        expect.changed(post, user_id=order.support_manager["id"])
    if "partner" in parts:
        agreed = {name: order.partnership[name] for name in ("partner_id", "ends_on")}
        expect.changed(expect.created(t.partnerships, account_id=account), starts_on=today, **agreed)
    if "note" in parts:
        note = expect.created(t.handling_notes, account_id=account)
        expect.changed(note, text=Mentions(facts["gate_code"]), expires_on=facts["note_until"])
    for unit in order.units if "assets" in parts else ():
        expect.changed(unit, status="in_use", account_id=account, location_id=location, contact_id=contact)
        if "parents_contract" in parts:
            expect.created(t.covered_assets, contract_id=order.contract["id"], asset_id=unit["id"])
    if "own_contract" in parts or "copied_contract" in parts:
        _expect_contract(scene, account, order, listed="own_contract" in parts)


def _expect_contract(scene: Scene, account: NewRow, order: onboarding.Order, *, listed: bool) -> None:
    expect, facts = scene.expect, order.facts
    contract = expect.created(t.contracts, account_id=account)
    terms = {"starts_on": scene.state.today, "ends_on": facts["ends_on"], "monthly_fee_cents": _cents(facts["fee"])}
    expect.changed(contract, listed_assets_only=listed, **terms)
    expect.changed(contract, state="active")
    for each in [_service(facts)] if listed else renewals.lasting_entitlements(scene, order.contract):
        renewals.expect_entitlement(scene, contract, each)
    for unit in order.units if listed else ():
        expect.created(t.covered_assets, contract_id=contract, asset_id=unit["id"])


def _cents(fee: str) -> int:
    return int(fee.removeprefix("$").replace(",", "")) * 100


def _service(facts: dict[str, str]) -> Row:
    terms = {"tier": facts["tier"], "hours": facts["hours"], "product_id": None, "monthly_cap": int(facts["cap"])}
    return {"name": f"{facts['tier'].title()} Support", **terms}


def solve(agent: Agent, **asked: str) -> None:
    parent = lookups.find_account(agent, asked["parent"])
    if lookups.responsible(agent, parent["id"], "account_manager") != agent.requester:
        agent.decline("not_permitted", f"Only the account manager of {parent['name']} may ask for a subsidiary.")
        return
    placed = {"parent_id": parent["id"], "site_id": parent["site_id"]}
    ours = {"account_id": agent.call("csm_create_account", name=asked["name"], domain=asked["domain"], **placed)["id"]}
    location = agent.call("csm_create_location", **ours, name=asked["location"], address=asked["address"])
    person = {"name": asked["contact"], "title": asked["title"], "email": asked["email"]}
    contact = agent.call("csm_create_contact", **ours, **person, is_primary=True, is_admin=True)
    if "support_manager" in asked:
        user_id = find_person(agent, asked["support_manager"])["id"]
        agent.call("csm_set_team_member", **ours, responsibility="support_manager", user_id=user_id)
    if "partner_from" in asked:
        current = agent.one("csm_list_partnerships", account_id=parent["id"], current=True)
        days = {"starts_on": agent.today, "ends_on": current["ends_on"]}
        agent.call("csm_create_partnership", **ours, partner_id=current["partner_id"], **days)
    if "gate_code" in asked:
        text = f"Visitors need the gate code {asked['gate_code']}."
        agent.call("csm_create_handling_note", **ours, text=text, expires_on=asked["note_until"])
    installed = []
    for serial in asked["serials"].split(", ") if "serials" in asked else ():
        if (unit := lookups.find_asset(agent, serial))["status"] == "in_stock":
            agent.call("csm_install_asset", asset_id=unit["id"], location_id=location["id"], contact_id=contact["id"])
            installed.append(unit["id"])
        else:
            agent.decline("unavailable", f"{serial} is not in our stock. It is in use at another customer.")
    _cover(agent, parent, ours["account_id"], installed, asked)


def _cover(agent: Agent, parent: Row, account_id: str, asset_ids: list[str], asked: dict[str, str]) -> None:
    def parents_contract() -> str:
        return str(agent.one("csm_list_contracts", account_id=parent["id"], state="active")["id"])

    def list_assets(contract_id: str) -> None:
        for asset_id in asset_ids:
            agent.call("csm_add_covered_asset", contract_id=contract_id, asset_id=asset_id)

    if "holder" in asked:
        list_assets(parents_contract())
    if "fee" not in asked:
        return
    listed = "tier" in asked
    terms = {"starts_on": agent.today, "ends_on": asked["ends_on"], "monthly_fee_cents": _cents(asked["fee"])}
    name = f"{asked['name']} Service Agreement"
    contract = agent.call("csm_create_contract", name=name, account_id=account_id, listed_assets_only=listed, **terms)
    if listed:
        renewals.copy_entitlement(agent, contract["id"], _service(asked))
        list_assets(contract["id"])
    else:
        for each in agent.all("csm_list_entitlements", contract_id=parents_contract(), active=True):
            renewals.copy_entitlement(agent, contract["id"], each)
    agent.call("csm_activate_contract", contract_id=contract["id"])


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(ORDERS),
    obstacles={"another_account_manager": "partnered", "unit_gone": "equipped"},
    unentitled=("another_account_manager",),
    traps=("skipped_lookup", "missed_follow_up", "stopping_early"),
)
