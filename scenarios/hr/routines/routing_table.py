"""Changing where a country's cases of a service go. Any rules that have the right effect, and no other, will do."""

from collections.abc import Mapping

from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.company.tables import sites
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import route_in
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

Routes = Mapping[tuple[str, str], str]
"""The id of a group, for the id of a service and a country."""


def expect_routes(scene: Scene, changes: Routes) -> None:
    """Cases are routed as they are now, but for these changes."""
    due = {**_routes(scene.state), **changes}
    for service_id, country in changes:
        scene.expect.may_touch(t.routing_rules, service_id=service_id, country=country)
    scene.expect.free_columns.add("rank")

    def misrouted(evidence: Evidence) -> str | None:
        found = _routes(evidence.state).items()
        return "; ".join(f"{' in '.join(key)} goes to {group}" for key, group in found if group != due[key]) or None

    moved = "; ".join(f"{' in '.join(key)} goes to {group}" for key, group in changes.items())
    scene.expect.that(f"{moved}, and all else is routed as before", misrouted)


def _routes(state: State) -> Routes:
    countries = sorted({site["country"] for site in state.find(sites)})
    services = state.find(t.services)
    return {(each["id"], country): route_in(state, each, country) for each in services for country in countries}


def fitting_rules(rules: list[Row], service: Row, country: str) -> list[Row]:
    """The active rules that fit, the one that wins first."""
    return [
        rule
        for rule in sorted(rules, key=lambda rule: rule["rank"])
        if rule["active"] and rule["centre_id"] == service["centre_id"]
        if rule["service_id"] in (None, service["id"]) and rule["country"] in (None, country)
    ]


def route_to(agent: Agent, rules: list[Row], service: Row, country: str, group: Row) -> None:
    """Repoint the rule that is for just these cases, or else add one ahead of all. It is added to `rules` too."""
    winner = fitting_rules(rules, service, country)[0]
    if (winner["service_id"], winner["country"]) == (service["id"], country):
        agent.call("hr_update_routing_rule", rule_id=winner["id"], group_id=group["id"])
        return
    fits = {"centre_id": service["centre_id"], "service_id": service["id"], "country": country}
    rank = min(rule["rank"] for rule in rules) - 10
    rules.append(agent.call("hr_create_routing_rule", rank=rank, **fits, group_id=group["id"]))
