import pytest

import workfloor
from workfloor._cli import steps
from workfloor.scenarios import proofs

STORE_TASK = "store/final-clearance/1"


@pytest.fixture
def family(task):
    return f"{task.domain}/{task.family}"


def test_servers_lists_tools_and_tables(cli):
    servers = {each["name"]: each for each in cli("servers", "--json").json}
    assert "get_assignment" in servers["desk"]["tools"]
    assert "itsm_incidents" in servers["itsm"]["tables"]
    assert "end_window" in servers["store"]["tools"]
    assert "store_ledger" in servers["store"]["tables"]
    assert str(len(servers["itsm"]["tools"])) in cli("servers").out


def test_tasks_gives_each_tasks_facts_and_the_length_of_its_solution(cli, family):
    expected = [
        {name: getattr(each, name) for name in ("id", "domain", "family", "split", "feasible")}
        | {"steps": len(workfloor.solve(each.id))}
        for each in workfloor.tasks(f"{family}/*")
    ]
    assert cli("tasks", f"{family}/*", "--json").json == expected
    assert len(cli("tasks", f"{family}/*").out.splitlines()) == len(expected) + 1


def test_steps_are_counted_once_for_a_version_of_the_content(home, monkeypatch, task):
    counted = steps.count_steps([task.id])
    monkeypatch.setattr(steps, "reference_length", lambda task_id: 0)
    assert steps.count_steps([task.id]) == counted != {task.id: 0}
    monkeypatch.setattr(steps, "content_version", lambda: "other")
    assert steps.count_steps([task.id]) == {task.id: 0}


def test_a_store_tasks_steps_are_the_length_of_its_solution(cli):
    [listed] = cli("tasks", STORE_TASK, "--json").json
    assert (listed["domain"], listed["steps"]) == ("store", len(workfloor.solve(STORE_TASK)))


@pytest.mark.parametrize("junk", [b"", b"\xff", b"[1]", b'{"cut": '])
def test_a_damaged_count_of_steps_is_made_again(home, task, junk):
    counted = steps.count_steps([task.id])
    [path] = (home / "steps").iterdir()
    path.write_bytes(junk)
    assert steps.count_steps([task.id]) == counted


def test_solve_prints_the_references_calls(cli, task):
    calls = workfloor.solve(task.id)
    assert cli("solve", task.id, "--json").json == [{"tool": each.tool, "arguments": each.arguments} for each in calls]
    assert [line.split()[0] for line in cli("solve", task.id).out.splitlines()] == [each.tool for each in calls]


@pytest.mark.parametrize("command", ["tasks", "solve", "check"])
def test_a_misspelt_task_is_named_with_the_nearest(refusal, task, family, command):
    message = refusal(command, f"{family}x/{task.number}", "--json")
    assert f"{family}x/{task.number}" in message
    assert task.id in message


@pytest.mark.parametrize("command", ["tasks", "check"])
def test_a_pattern_that_matches_nothing_is_bad_input(refusal, command):
    assert "nowhere/*" in refusal(command, "nowhere/*")


def test_check_proves_unpinned_numbers_too_and_gives_the_same_in_several_processes(cli, task, family):
    alone = cli("check", task.id, "--unpinned", 2, "--json")
    proved = [each["task"] for each in alone.json if each["proved"] and not each["failures"]]
    assert (alone.status, len(proved), proved[0]) == (0, 3, task.id)
    assert not set(proved[1:]) & {each.id for each in workfloor.tasks(f"{family}/*")}
    assert cli("check", task.id, "--unpinned", 2, "--jobs", 2, "--json") == alone


@pytest.mark.parametrize("first", [STORE_TASK, "store/steady/7"])
def test_unpinned_store_tasks_are_on_seeds_that_no_scenario_pins(cli, monkeypatch, first):
    monkeypatch.setattr(proofs, "prove", lambda task_id: proofs.Proof(task_id, 1, []))
    pinned, *others = (workfloor.tasks(each["task"])[0] for each in cli("check", first, "--unpinned", 6, "--json").json)
    assert (pinned.id, len(set(others))) == (first, 6)
    assert {each.family for each in others} == {pinned.family}
    assert {each.number for each in others}.isdisjoint(each.number for each in workfloor.tasks("store/*"))


def test_a_failed_proof_is_named_and_exits_1(cli, monkeypatch, task):
    monkeypatch.setattr(proofs, "prove", lambda task_id: proofs.Proof(task_id, 4, ["doing nothing passes"]))
    outcome = cli("check", task.id)
    assert outcome.status == 1
    assert f"{task.id}: doing nothing passes" in outcome.out
    assert cli("check", task.id, "--json").status == 1


def test_a_selection_is_a_pattern(cli):
    assert [task["id"] for task in cli("tasks", "smoke", "--json").json] == [t.id for t in workfloor.tasks("smoke")]
    assert cli("check", "smoke").out.startswith("10 of 10 tasks proved")
