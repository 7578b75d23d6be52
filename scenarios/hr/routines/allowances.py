"""Opening a year's balance of annual leave for someone who started in an earlier year."""

from workfloor.policies.hr.dues import entitlement
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row


def expect_balance(scene: Scene, person: Row, year: int) -> NewRow:
    type_id = scene.build.leave_type("annual")["id"]
    days = entitlement(
        scene.policy, person["started_on"], year, four_days=bool(scene.build.profile(person)["rest_day"])
    )
    balance = scene.expect.created(t.leave_balances, user_id=person["id"], type_id=type_id, year=year)
    scene.expect.changed(balance, entitled_days=days)
    return balance


def open_balance(agent: Agent, person: Row, year: int) -> Row:
    four_days = bool(lookups.profile_of(agent, person["id"])["rest_day"])
    return agent.call(
        "hr_create_leave_balance",
        user_id=person["id"],
        type_id=lookups.recall_one(agent, "hr_list_leave_types", kind="annual")["id"],
        year=year,
        entitled_days=entitlement(agent.policy, f"{year}-01-01", year, four_days=four_days),
    )
