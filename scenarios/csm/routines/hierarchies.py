"""Accounts with subsidiaries, for requests that reach across them."""

from typing import NamedTuple

from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.scene import Scene
from workfloor.shared_state.schema import Row


class Hierarchy(NamedTuple):
    """Three accounts, each the parent of the next."""

    top: Row
    middle: Row
    bottom: Row


def plant_hierarchy(scene: Scene) -> Hierarchy:
    top = scene.build.account()
    middle = scene.build.account(top)
    return Hierarchy(top, middle, scene.build.account(middle))


def with_subsidiaries(agent: Agent, account: Row) -> list[Row]:
    """The account, then those below it, nearest first."""
    return [account, *agent.call("csm_get_account_hierarchy", account_id=account["id"])["subsidiaries"]]
