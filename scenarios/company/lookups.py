"""How reference solvers use the tools that the company servers have alike."""

from collections.abc import Iterator, Sequence
from typing import Any

from workfloor.scenarios.solver import Agent
from workfloor.shared_state.schema import Row


def find_people(agent: Agent[Any], name: str, department: str | None = None) -> list[Row]:
    """Everyone of exactly this name who has not left."""
    found = agent.all(f"{agent.server}_list_users", query=name, active=True)
    return [user for user in found if user["name"] == name and department in (None, user["department"])]


def find_person(agent: Agent[Any], name: str, department: str | None = None) -> Row:
    (person,) = find_people(agent, name, department)
    return person


def find_group(agent: Agent[Any], name: str) -> Row:
    return agent.one(f"{agent.server}_list_groups", lambda group: group["name"] == name, query=name)


def my_group_ids(agent: Agent[Any]) -> set[str]:
    return {group["id"] for group in agent.all(f"{agent.server}_list_user_groups", user_id=agent.me)}


def is_at_work(agent: Agent[Any], user: Row) -> bool:
    return bool(user["active"]) and (user["away_until"] or "") < agent.today


def approvers(agent: Agent[Any], due: Sequence[str], interested: str) -> Iterator[str]:
    """Each person who is due to approve, or whoever stands in for them, once."""
    found = set()
    for approver in dict.fromkeys(due):
        if approver == interested:
            approver = agent.call(f"{agent.server}_get_user", user_id=approver)["manager_id"]
        delegations = agent.all(f"{agent.server}_list_delegations", user_id=approver, current=True)
        if delegations and delegations[0]["delegate_id"] != interested:
            approver = delegations[0]["delegate_id"]
        if approver not in found:
            found.add(approver)
            yield approver
