"""Seeded random calls, drawn from each tool's parameters, by every role."""

import random

import pytest
from company_roles import ROLES

import workfloor
from random_calls import Caller
from workfloor.harness.sandbox_people import choose_person
from workfloor.scenarios.catalogue import family_names
from workfloor.servers.registry import load_server
from workfloor.shared_state.changes import last_change, net, read_changes

CALLS = 1500


@pytest.mark.parametrize("rules", ["audit", "enforce"])
@pytest.mark.parametrize(("domain", "role"), [(domain, role) for domain in ROLES for role in ROLES[domain]])
def test_no_call_finds_a_bug_or_leaves_the_state_unsound(domain, state, acting_as, role, rules):
    server, person = load_server(domain), choose_person(state, domain, role, None)
    dispatcher, rng, connection = acting_as(person, rules=rules), random.Random(f"{role} {rules}"), state.connection
    offered = {tool["name"]: tool["inputSchema"]["properties"] for tool in dispatcher.tools()}
    tools = [tool for tool in server.tools.values() if tool.name in offered]
    caller, start, written = Caller(server, state, person["id"], rng), last_change(connection), set()

    for _ in range(CALLS):
        tool = rng.choice(tools if rng.random() < 0.97 else list(server.tools.values()))
        arguments, before = caller.arguments(tool, offered.get(tool.name, ())), last_change(connection)
        result = dispatcher.call(tool.name, arguments)
        call = tool.name, arguments
        assert state.value("SELECT status FROM _calls ORDER BY seq DESC LIMIT 1") != "bug", call
        assert len(result.text.encode()) <= 10_000, call
        if last_change(connection) != before:
            assert result.ok, call
            assert tool.effect != "reads", call
            written.add(tool.name)
        if result.ok:
            caller.learn(result.data)

    assert len(written) > len([tool for tool in tools if tool.effect != "reads"]) / 3
    assert state.query("PRAGMA foreign_key_check") == []
    changes = net(read_changes(connection, after=start))
    assert all(breach.detail for breach in dispatcher.judge(changes, follow_ups=True))


@pytest.mark.parametrize("family", [f"{domain}/{name}" for domain in ROLES for name in family_names(domain)])
def test_a_task_can_be_graded_whatever_is_done_to_its_records(family):
    """The reference's calls, some left out, among random writes that favour the records which they have shown."""
    for task in workfloor.tasks(f"{family}/*"):
        server, rng, calls = load_server(task.domain), random.Random(task.id), workfloor.solve(task.id)
        with workfloor.start(task.id) as episode:
            offered = {tool["name"]: tool["inputSchema"]["properties"] for tool in episode.tools()}
            writes = [tool for tool in server.tools.values() if tool.name in offered and tool.effect != "reads"]
            writes += [tool for tool in writes if any(call.tool == tool.name for call in calls)] * 10
            caller = Caller(server, episode.dispatcher.state, episode.dispatcher.assignment.actor, rng)
            for call in calls:
                if rng.random() < 0.8 and (result := episode.call(*call)).ok:
                    caller.learn(result.data)
                for tool in rng.sample(writes, 2):
                    episode.call(tool.name, caller.arguments(tool, offered[tool.name]))
            assert [call.tool for call in episode.calls() if call.status == "bug"] == [], task.id
            grade = episode.grade()
            assert not grade.errors, task.id
