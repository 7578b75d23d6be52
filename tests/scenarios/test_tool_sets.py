import json
import os
import subprocess
import sys
from contextlib import closing

import pytest

import workfloor
from workfloor.harness.settings import Settings
from workfloor.scenarios.catalogue import DOMAINS, family_names, load_domain, load_family
from workfloor.scenarios.replay import grade_folder, replay_folder
from workfloor.scenarios.solver import play
from workfloor.scenarios.stored import open_episode
from workfloor.servers import seat
from workfloor.servers.registry import DESK, load_server
from workfloor.shared_state.errors import DamagedStateError

TASK = "itsm/widen_impact/0"
FAMILIES = [(domain, family) for domain in DOMAINS for family in family_names(domain)]


def names(task_id, tools):
    with workfloor.start(task_id, tools=tools) as episode:
        return [tool["name"] for tool in episode.tools()]


def saved(folder, tools):
    with workfloor.start(TASK, tools=tools) as episode:
        episode.save(folder)
    return folder


def edit_assignment(folder, edit):
    state = open_episode(folder).state
    with closing(state.connection), state.connection:
        header = state.meta("episode")
        edit(header["assignment"])
        state.set_meta("episode", header)


@pytest.mark.parametrize(("domain", "name"), FAMILIES)
def test_the_reference_and_each_other_route_pass_every_pinned_task_with_the_needed_tools(domain, name):
    family = load_family(domain, name)
    for task in workfloor.tasks(f"{domain}/{name}/*"):
        for solver in (family.solve, *family.routes):
            with workfloor.start(task.id, tools="needed") as episode:
                play(episode, solver)
                assert episode.grade(strict=True).outcome == "pass", task.id
                assert len(episode.tools()) <= 35


def test_an_infeasible_task_has_the_very_tools_of_its_twin():
    infeasible = [task for task in workfloor.tasks() if not task.feasible]
    assert infeasible
    for task in infeasible:
        twin = f"{task.domain}/{task.family}/{load_family(task.domain, task.family).twin(task.family, task.number)}"
        for tools in ("needed", "needed+7"):
            assert names(task.id, tools) == names(twin, tools), task.id


def test_the_needed_tools_hold_the_desk_and_the_reads_that_the_handbook_calls_for():
    task = next(task for task in workfloor.tasks("itsm/chase_callers/*") if task.feasible)
    called = {call.tool for call in workfloor.solve(task.id)}
    assert "itsm_resolve_incident" in called
    assert "itsm_list_tasks" not in called
    assert {*load_server(DESK).tools, *called, "itsm_list_tasks"} <= set(names(task.id, "needed"))


@pytest.mark.parametrize("domain", ["retail", "airline"])
def test_the_needed_tools_do_not_tell_whether_a_transfer_is_due(domain):
    tasks, transfer = workfloor.tasks(f"{domain}/*")[::5], "transfer_to_human_agents"
    assert {transfer in (call.tool for call in workfloor.solve(task.id)) for task in tasks} == {True, False}
    assert all(transfer in names(task.id, "needed") for task in tasks)


@pytest.mark.parametrize("name", DOMAINS)
def test_a_precaution_is_a_read_that_exists(name):
    domain = load_domain(name)
    tools = {name: tool for server in domain.servers for name, tool in load_server(server).tools.items()}
    assert domain.precautions.keys() <= tools.keys()
    assert {tools[read].effect for reads in domain.precautions.values() for read in reads} == {"reads"}


@pytest.mark.parametrize("task_id", [TASK, "itsm/self_service/0", "itsm/offboard/123456789"])
def test_further_tools_are_nested_in_the_servers_order_and_end_at_all_that_the_role_may_use(task_id):
    everything, smaller = names(task_id, "all"), names(task_id, "needed")
    needed = len(smaller)
    for extra in (0, 1, 5, 30, 10**20):
        larger = names(task_id, f"needed+{extra}")
        assert len(larger) == min(needed + extra, len(everything))
        assert set(smaller) <= set(larger)
        assert larger == [name for name in everything if name in larger]
        smaller = larger
    assert smaller == everything


def test_another_process_offers_the_same_tools(tmp_path):
    command = [sys.executable, "-P", "-m", "workfloor"]
    options = {"env": os.environ | {"PYTHONHASHSEED": "12"}, "check": True, "capture_output": True}
    subprocess.run([*command, "start", TASK, tmp_path, "--tools", "needed+9"], **options)
    listed = json.loads(subprocess.run([*command, "tools", tmp_path, "--json"], **options).stdout)
    assert [tool["name"] for tool in listed] == names(TASK, "needed+9")


def test_a_tool_outside_the_set_is_unknown_and_one_outside_the_role_is_still_forbidden():
    with workfloor.start(TASK, tools="needed") as episode:
        episode.call("itsm_list_holidays")
        episode.call("itsm_set_role")
        assert [call.status for call in episode.calls()] == ["invalid", "forbidden"]


def test_an_episode_on_disk_keeps_its_tools_and_is_replayed_and_graded(tmp_path):
    dispatcher = open_episode(saved(tmp_path, "needed+3"))
    with closing(dispatcher.state.connection):
        assert [tool["name"] for tool in dispatcher.tools()] == names(TASK, "needed+3")
        assert not dispatcher.call("itsm_no_such_tool").ok
        assert all(dispatcher.call(*call).ok for call in workfloor.solve(TASK))
    assert replay_folder(tmp_path).identical
    assert grade_folder(tmp_path).outcome == "pass"


def test_a_tool_added_to_the_file_is_tampering(tmp_path):
    edit_assignment(saved(tmp_path, "needed"), lambda stored: stored["tool_names"].append("itsm_list_holidays"))
    assert not replay_folder(tmp_path).identical


@pytest.mark.parametrize("stored_names", [None, 7, [["itsm_get_user"]]])
def test_a_file_whose_tools_cannot_be_read_is_damaged(tmp_path, stored_names):
    edit_assignment(saved(tmp_path, "needed"), lambda stored: stored.update(tool_names=stored_names))
    with pytest.raises(DamagedStateError):
        open_episode(tmp_path)


def test_a_file_that_names_no_tools_still_opens(tmp_path):
    edit_assignment(saved(tmp_path, "core"), lambda stored: stored.pop("tool_names"))
    dispatcher = open_episode(tmp_path)
    with closing(dispatcher.state.connection):
        assert [tool["name"] for tool in dispatcher.tools()] == names(TASK, "core")


def test_no_seat_is_kept_for_a_list_of_tools():
    names(TASK, "all")
    kept = seat._seat.cache_info().currsize
    for extra in range(20):
        names(TASK, f"needed+{extra}")
    assert seat._seat.cache_info().currsize == kept


@pytest.mark.parametrize("tools", ["needed+", "needed+N", "needed+-1", "needed+01", "needed+3\n", "core+3", "", None])
def test_a_name_that_is_no_tool_set_is_refused(tools):
    with pytest.raises(workfloor.InputError, match=r"Unknown tool set .* needed\+10"):
        workfloor.start(TASK, tools=tools)
    with pytest.raises(workfloor.InputError, match="Unknown tool set"):
        Settings("smoke", "reference", tools=tools)
