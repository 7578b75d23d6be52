"""Working through several cases at a sitting: planting them, finding them, and not reading the same thing twice."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import KEYWORDS, Fault
from workfloor.shared_state.csm.queries import open_cases
from workfloor.shared_state.schema import Row

UNCHANGED_BY_CASEWORK = (
    *("csm_get_account", "csm_get_account_hierarchy", "csm_list_team_members", "csm_list_handling_notes"),
    *("csm_get_contact", "csm_list_contacts", "csm_list_users", "csm_list_assets", "csm_get_product"),
    *("csm_list_contracts", "csm_list_entitlements", "csm_get_entitlement", "csm_list_covered_assets"),
    *("csm_list_sla_definitions", "csm_get_group", "csm_list_groups", "csm_list_user_groups"),
)


def rare_fault(scene: Scene, product: Row) -> Fault:
    """One that the product has least often open, so that it suggests no major case."""
    seen = [lookups.symptom_in(case["summary"]) for case in open_cases(scene.state, product_id=product["id"])]
    fewest = min(map(seen.count, KEYWORDS))
    return scene.build.fault(keyword=scene.rng.choice([each for each in KEYWORDS if seen.count(each) == fewest]))


def asset_and_twin(scene: Scene, account: Row, product: Row, *, in_warranty: bool = False) -> tuple[Row, Row]:
    """Two units of one product, each at a new location."""
    build = scene.build
    asset, twin = (build.asset(account, product, build.location(account), in_warranty=in_warranty) for _ in range(2))
    return asset, twin


def whereabouts(scene: Scene, asset: Row) -> dict[str, str]:
    """The names by which a request picks out an asset: its `account`, `product` and `location`."""
    return {name: scene.row(asset[f"{name}_id"])["name"] for name in ("account", "product", "location")}


def open_case_at(agent: Agent, account_id: str, product: str, location: str) -> Row:
    """The open case on the account's asset of that product at that location, as a line of a list."""
    asset = lookups.asset_at(agent, account_id, product, location)
    return agent.one("csm_list_cases", asset_id=asset["id"], open=True)
