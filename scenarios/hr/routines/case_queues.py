"""A queue of cases that is a task's own, so that the world's history adds nothing to the work."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workfloor.scenarios.company.lookups import find_group, find_person
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state.company.queries import is_at_work
from workfloor.shared_state.company.tables import group_members
from workfloor.shared_state.hr import queries
from workfloor.shared_state.schema import Row

QUESTIONS = ("General enquiry", "Payslip question", "Benefits question", "Leave question")
ELSEWHERE = "Training question"
"""A service that no such queue takes."""


class Queue(NamedTuple):
    group: Row
    lead: Row
    advisers: list[Row]


def new_queue(scene: Scene, services: Sequence[str] = QUESTIONS) -> Queue:
    """A new group to which these services are routed, with two advisers who have their skills."""
    build = scene.build
    group = build.new_hr_group()
    for service in services:
        build.routing_rule(service, group)
    skills = [build.skill_for(service) for service in services]
    advisers = [build.new_staff("agent", group, skills=skills) for _ in range(2)]
    return Queue(group, scene.user(group["manager_id"]), advisers)


def fit_ids(scene: Scene, group_id: str, service: Row, *barred: Row) -> list[str]:
    """The members of a group who may be given a case of this service, leaving out those who have a part in it."""
    state = scene.state
    members = (scene.user(each["user_id"]) for each in state.find(group_members, group_id=group_id))
    return [
        member["id"]
        for member in members
        if is_at_work(state, member) and queries.has_skill(state, member["id"], service["skill_id"])
        if all(member["id"] != each["id"] for each in barred)
    ]


def anyone_fit(scene: Scene, group_id: str, service: Row, *barred: Row) -> OneOf:
    return OneOf(*fit_ids(scene, group_id, service, *barred))


def cases_in(agent: Agent, queue: str = "", adviser: str = "", **filters: Any) -> list[Row]:
    """The cases of the group or of the assignee that a request names."""
    if queue:
        return agent.all("hr_list_cases", group_id=find_group(agent, queue)["id"], **filters)
    return agent.all("hr_list_cases", assignee_id=find_person(agent, adviser)["id"], **filters)


def comments_on(agent: Agent, case: Row, since: str = "") -> list[Row]:
    comments = agent.all("hr_list_notes", ticket_id=case["id"], kind="comment")
    return [each for each in comments if each["created_at"] > since]
