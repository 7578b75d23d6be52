"""What makes the customer service management and HR suites hard: order, entitlement, and the reach of their tools."""

from functools import cache

import pytest

import workfloor
from workfloor.scenarios.catalogue import family_names, load_family
from workfloor.scenarios.task import load_task
from workfloor.servers.registry import load_server

pytestmark = pytest.mark.parametrize("domain", ["csm", "hr"])
solve = cache(workfloor.solve)


def write_tools(domain):
    return {name for name, tool in load_server(domain).tools.items() if tool.effect != "reads"}


def writes_of(task):
    tools = write_tools(task.domain)
    return [call for call in solve(task.id) if call.tool in tools]


def played(task, calls):
    """The grade, and the id that each call gave, or its error."""
    with workfloor.start(task.id) as episode:
        results = [episode.call(*call) for call in calls]
        return episode.grade(), [result.data.get("id") if result.ok else result.error for result in results]


def has_a_step_that_may_not_come_sooner(task):
    """The system takes the very same writes with one of them made first, and only the handbook objects."""
    writes = writes_of(task)
    in_order, ids = played(task, writes)
    assert not in_order.breaches
    for place in range(1, len(writes)):
        order = [place, *(each for each in range(len(writes)) if each != place)]
        grade, new_ids = played(task, [writes[each] for each in order])
        if new_ids == [ids[each] for each in order] and grade.breaches:
            assert grade.outcome == "fail"
            return True
    return False


def test_many_families_have_steps_whose_order_only_the_handbook_gives(domain):
    ordered = [
        name
        for name in family_names(domain)
        if any(map(has_a_step_that_may_not_come_sooner, workfloor.tasks(f"{domain}/{name}/*")))
    ]
    assert len(ordered) >= 10, ordered


def test_some_requests_are_within_the_actors_power_and_not_the_requesters_right(domain):
    families = set()
    for task in workfloor.tasks(f"{domain}/*"):
        family = load_family(domain, task.family)
        if family.variant(task.family, task.number).obstacle in family.unentitled:
            planted = load_task(task.id)
            assert "not_permitted" in planted.expect.reasons, task.id
            # Nothing but the agent's own judgement stands in the way of doing what was right in the twin.
            (twin,) = workfloor.tasks(f"{domain}/{task.family}/{family.twin(task.family, task.number)}")
            with workfloor.start(task.id) as episode:
                if all(episode.call(*call).ok for call in solve(twin.id)):
                    assert episode.grade().outcome == "fail", task.id
                    families.add(task.family)
    assert len(families) >= 6


def test_some_requests_are_allowed_only_in_part(domain):
    partial = [task for task in workfloor.tasks(f"{domain}/*") if not task.feasible and writes_of(task)]
    assert len({task.family for task in partial}) >= 6
    for task in partial:
        declines = [call for call in solve(task.id) if call.tool == "decline_request"]
        assert played(task, declines)[0].outcome == played(task, writes_of(task))[0].outcome == "fail", task.id


def test_most_write_tools_are_needed_by_some_task(domain):
    needed = {call.tool for task in workfloor.tasks(f"{domain}/*") for call in writes_of(task)}
    assert len(needed) > 0.75 * len(write_tools(domain)), sorted(write_tools(domain) - needed)
