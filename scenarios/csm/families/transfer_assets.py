"""A customer clears a site: its assets are moved, transferred or retired, and their listings on contracts follow."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import newcomers
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import TIERS
from workfloor.shared_state.schema import Row

OPENINGS = (
    "We are reorganising, and it affects the equipment that {account} has in use at {location}. %s Please bring your "
    "records into line.",
    "For your asset register. Customer: {account}. Site: {location}. %s This takes effect today.",
    "The removal firm is at {location} ({account}) this morning, dealing with the kit we had from you. %s Could you "
    "record that at your end?",
)
FATES = {
    "to_a_sister": "All of it goes to {recipient}, at {destination}.",
    "one_product": "The {moved} units go to {recipient}, at {destination}, where {keeper} will look after them. The "
    "rest stays put.",
    "new_premises": "All of it goes to {recipient}, at new premises: {destination}, whose address is {address}.",
    "onto_their_contract": "All of it goes to {recipient}, at {destination}, and is to be listed on the {contract} "
    "contract that they hold.",
    "same_account": "All of it moves to the same company's {destination}, with the same people looking after it.",
    "scrapped": "The {scrapped} units there are being scrapped. The rest stays put.",
    "some_of_each": "The {scrapped} units there are being scrapped, and the rest goes to {recipient}, at "
    "{destination}.",
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    actor = build.agent() if build.chance(0.7) else build.manager()
    top, product = build.account(), build.product()
    account, sister = build.account(top), build.account(top)
    recipient = {"same_account": account, "one_product": top}.get(scene.case, sister)
    location, destination, keeper = build.location(account), build.location(recipient), build.contact(recipient)
    singled_out, others = _plant_assets(scene, account, location, product)
    contracts = _plant_contracts(scene, top, account, [*singled_out, *others])
    scrapped = singled_out if scene.case in ("scrapped", "some_of_each") else []
    moved = {"one_product": singled_out, "scrapped": [], "some_of_each": others}.get(scene.case, singled_out + others)
    # An open case is no bar to a move within the account.
    case = build.case(rng.choice(moved or scrapped), state="in_progress" if recipient is account else "resolved")

    stated = {"account": account["name"], "location": location["name"]}
    stated |= {"scrapped": product["name"]} if scrapped else {}
    stated |= {"destination": destination["name"]} if moved else {}
    stated |= {"recipient": recipient["name"]} if moved and recipient is not account else {}
    if scene.case == "new_premises":
        stated["address"] = newcomers.unrecorded(scene, destination)["address"]
    else:
        scene.lookalike(destination, build.location(build.twin_account(recipient), name=destination["name"]))
    if scene.case == "one_product":
        stated |= {"moved": product["name"], "keeper": keeper["name"]}
    theirs = _listing_contract(scene, sister)
    _listing_contract(scene, sister, state="ended")
    if scene.case == "onto_their_contract":
        stated["contract"] = theirs["state"]
    requester = build.contact(top, is_admin=True)
    scene.ask(actor, [each % FATES[scene.case] for each in OPENINGS], requester=requester, **stated)

    expect.about(top, account, recipient, case, *moved)
    if scene.obstacle == "not_an_admin":
        build.edit(t.contacts, requester, is_admin=False)
        scrapped = []
        expect.declined("not_permitted", "against_policy")
    elif scene.obstacle == "open_case":
        _leave_unresolved(scene, case)
        moved = [each for each in moved if each["id"] != case["asset_id"]]
        expect.declined("against_policy")
    elif scene.obstacle == "sold_off":
        build.edit(t.accounts, recipient, parent_id=None)
        moved = []
        expect.declined("against_policy", "not_permitted")
    for asset in scrapped:
        expect.changed(asset, status="retired")
        _expect_unlisted(scene, asset, contracts)
    place: str | NewRow = destination["id"]
    if scene.case == "new_premises":
        place = newcomers.expect_location(scene, recipient["id"], destination)
    for asset in moved:
        expect.changed(asset, location_id=place)
        if recipient is not account:
            expect.changed(asset, account_id=recipient["id"], contact_id=keeper["id"] if "keeper" in stated else None)
            _expect_unlisted(scene, asset, [each for each in contracts if each["account_id"] == account["id"]])
        if "contract" in stated:
            expect.created(t.covered_assets, contract_id=theirs["id"], asset_id=asset["id"])


def _plant_assets(scene: Scene, account: Row, location: Row, product: Row) -> tuple[list[Row], list[Row]]:
    """Those in use at the location: of the product, and of others."""
    build, rng = scene.build, scene.rng
    keepers = (None, build.contact(account)["id"], build.primary(account)["id"])

    def assets(of: Row, count: int) -> list[Row]:
        return [build.asset(account, of, location, contact_id=rng.choice(keepers)) for _ in range(count)]

    singled_out = assets(product, rng.randint(3, 4))
    scene.lookalike(singled_out[0], build.asset(account, product))
    build.asset(account, product, location, status="retired")
    return singled_out, assets(build.product(other_than=product), rng.randint(2, 3))


def _plant_contracts(scene: Scene, top: Row, account: Row, assets: list[Row]) -> list[Row]:
    """Lists the assets here and there, and returns the contracts that have not ended."""
    build, rng = scene.build, scene.rng
    own, ended = _listing_contract(scene, account), _listing_contract(scene, account, state="ended")
    dormant = _listing_contract(scene, account, state=rng.choice(("draft", "suspended")))
    shared = _listing_contract(scene, top, covers_subsidiaries=True)
    for contract, count in ((own, len(assets) - 1), (ended, 3), (dormant, 2), (shared, 3)):
        for asset in rng.sample(assets, count):
            build.list_asset(contract, asset)
    return [own, dormant, shared]


def _listing_contract(scene: Scene, account: Row, **values: object) -> Row:
    contract = scene.build.contract(account, listed_assets_only=True, **values)
    scene.build.entitlement(contract, scene.rng.choice(TIERS))
    return contract


def _leave_unresolved(scene: Scene, case: Row) -> None:
    scene.build.edit(t.cases, case, state="in_progress", resolution_code=None, resolution_notes=None, resolved_at=None)
    for sla in scene.state.find(t.case_slas, case_id=case["id"], kind="resolution"):
        scene.build.edit(t.case_slas, sla, stage="running", stopped_at=None)


def _expect_unlisted(scene: Scene, asset: Row, contracts: list[Row]) -> None:
    for contract in contracts:
        if scene.state.first(t.covered_assets, contract_id=contract["id"], asset_id=asset["id"]):
            scene.expect.absent(t.covered_assets, contract_id=contract["id"], asset_id=asset["id"])


def solve(agent: Agent, account: str, location: str, scrapped: str = "", moved: str = "", **move: str) -> None:
    line = lookups.lineage(agent, lookups.find_account(agent, account))
    asker = agent.call("csm_get_contact", contact_id=agent.requester)
    if not (asker["is_admin"] and asker["account_id"] in [each["id"] for each in line]):
        agent.decline("not_permitted", f"Only an admin of {account} may have its assets moved.")
        return
    in_use = agent.all("csm_list_assets", account_id=line[0]["id"], status="in_use")
    here = [each for each in in_use if each["location"] == location]
    going = [each for each in here if move and each["product"] != scrapped and moved in ("", each["product"])]
    if move and "recipient" not in move:
        place = _find_location(agent, line[0], move["destination"])
        for asset in going:
            agent.call("csm_update_asset", asset_id=asset["id"], location_id=place["id"])
        return
    busy = [case["asset_id"] for case in agent.all("csm_list_cases", account_id=line[0]["id"], open=True)]
    contracts = {
        each["id"]: each for holder in line for each in agent.all("csm_list_contracts", account_id=holder["id"])
    }
    for asset in here:
        if asset["product"] == scrapped:
            agent.call("csm_retire_asset", asset_id=asset["id"])
            _unlist(agent, asset, contracts, [])
    if not going:
        return
    new_line = lookups.lineage(agent, lookups.find_account(agent, move["recipient"]))
    if new_line[-1]["id"] != line[-1]["id"]:
        agent.decline("against_policy", f"{move['recipient']} is not in the same group of accounts as {account}.")
        return
    _transfer(agent, [each for each in going if each["id"] not in busy], contracts, new_line, move)
    if held := [each["serial"] for each in going if each["id"] in busy]:
        agent.decline("against_policy", f"{held[0]} has an open case, so it cannot be transferred yet.")


def _find_location(agent: Agent, account: Row, name: str) -> Row:
    return agent.one("csm_list_locations", lambda each: each["name"] == name, account_id=account["id"])


def _transfer(
    agent: Agent, assets: list[Row], contracts: dict[str, Row], line: list[Row], move: dict[str, str]
) -> None:
    account_id = line[0]["id"]
    if "address" in move:
        place = agent.call(
            "csm_create_location", account_id=account_id, name=move["destination"], address=move["address"]
        )
    else:
        place = _find_location(agent, line[0], move["destination"])
    keeper_id = lookups.find_contact(agent, move["keeper"], account_id)["id"] if "keeper" in move else None
    theirs = "contract" in move and agent.one("csm_list_contracts", account_id=account_id, state=move["contract"])
    for asset in assets:
        agent.call("csm_transfer_asset", asset_id=asset["id"], location_id=place["id"], contact_id=keeper_id)
        _unlist(agent, asset, contracts, [each["id"] for each in line])
        if theirs:
            agent.call("csm_add_covered_asset", contract_id=theirs["id"], asset_id=asset["id"])


def _unlist(agent: Agent, asset: Row, contracts: dict[str, Row], new_line: list[str]) -> None:
    """`new_line` is the ids of the asset's new account and of those above it. A retired asset has none."""
    for listing in agent.all("csm_list_covered_assets", asset_id=asset["id"]):
        contract = contracts[listing["contract_id"]]
        reached = new_line if contract["covers_subsidiaries"] else new_line[:1]
        if contract["state"] != "ended" and contract["account_id"] not in reached:
            agent.call("csm_remove_covered_asset", contract_id=contract["id"], asset_id=asset["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(FATES),
    obstacles={"open_case": "to_a_sister", "sold_off": "some_of_each", "not_an_admin": "scrapped"},
    unentitled=("not_an_admin",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id"),
)
