import io
import json
import sqlite3
import sys
from contextlib import closing

import pytest

import workfloor
from workfloor.scenarios.plans import with_plan
from workfloor.servers import dispatcher

ON_A_FOLDER = [("tools",), ("call", "get_assignment"), ("grade",), ("replay",), ("serve",)]


def on(folder, command, *rest):
    return (command, "--episode", folder) if command == "serve" else (command, folder, *rest, "--json")


def edit(folder, sql):
    with closing(sqlite3.connect(folder / "state.db", isolation_level=None)) as connection:
        connection.execute(sql)


@pytest.fixture
def solved(cli, task, folder):
    for call in workfloor.solve(task.id):
        cli("call", folder, call.tool, json.dumps(call.arguments))
    return folder


def test_start_gives_the_agent_its_prompt_and_one_server_and_never_the_tasks_id(cli, task, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli("start", task.id, "here", "--json")
    server = {
        "command": sys.executable,
        "args": ["-P", "-m", "workfloor", "serve", "--episode", str(tmp_path / "here")],
    }
    with workfloor.start(task.id) as episode:
        given = {"system_prompt": episode.system_prompt, "request": episode.request}
        assert outcome.json == given | {"mcpServers": {"workfloor": server}}
        assert cli("tools", "here", "--json").json == episode.tools()
    assert f"{task.domain}/{task.family}" not in outcome.out
    assert given["request"] in cli("start", task.id, "there").out
    assert "get_assignment" in cli("tools", "there").out


def test_start_fixes_the_tool_set_and_the_budget(cli, task, folder, tmp_path):
    cli("start", task.id, tmp_path / "small", "--tools", "core", "--max-calls", 0)
    assert len(cli("tools", tmp_path / "small", "--json").json) < len(cli("tools", folder, "--json").json)
    assert "spent" in cli("call", tmp_path / "small", "itsm_list_incidents", "--json").json["error"]


def test_a_plan_changes_only_the_request_that_is_printed(cli, refusal, task, tmp_path):
    plain = cli("start", task.id, tmp_path / "plain", "--json").json
    planned = cli("start", task.id, tmp_path / "planned", "--plan", "oracle", "--json").json
    assert planned["request"] == with_plan(plain["request"], task.id) != plain["request"]
    assert planned["system_prompt"] == plain["system_prompt"]
    assert cli("call", tmp_path / "planned", "get_assignment", "--json").json["data"]["request"] == plain["request"]
    assert "Choose from: oracle" in refusal("start", task.id, tmp_path / "new", "--plan", "mine")
    assert not (tmp_path / "new").exists()


def test_start_never_overwrites(refusal, task, tmp_path):
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    for taken in (tmp_path, tmp_path / "notes.txt"):
        assert "holds something" in refusal("start", task.id, taken, "--json")
    assert [(each.name, each.read_text(encoding="utf-8")) for each in tmp_path.iterdir()] == [("notes.txt", "mine")]


@pytest.mark.parametrize(("option", "value", "nearest"), [("--rules", "enforc", "enforce"), ("--tools", "cor", "core")])
def test_a_refused_start_names_the_choices_and_leaves_no_folder(refusal, task, tmp_path, option, value, nearest):
    assert f"{value!r}. Choose from: {nearest}" in refusal("start", task.id, tmp_path / "new", option, value)
    assert not (tmp_path / "new").exists()


def test_doing_nothing_fails_with_status_1(cli, folder):
    outcome = cli("grade", folder, "--json")
    assert (outcome.status, outcome.json["outcome"], outcome.json["score"]) == (1, "fail", 0)


def test_the_references_calls_from_a_shell_pass_and_replay_and_grading_changes_nothing(cli, solved):
    before = (solved / "state.db").read_bytes()
    outcome = cli("grade", solved, "--json")
    assert (outcome.status, outcome.json["outcome"], outcome.json["score"]) == (0, "pass", 1)
    assert all(check["name"] in cli("grade", solved).out for check in outcome.json["checks"][:2])
    replay = cli("replay", solved, "--json")
    assert (replay.status, replay.json["identical"]) == (0, True)
    assert (solved / "state.db").read_bytes() == before


def test_a_blocked_attempt_fails_only_a_strict_grade(cli, tmp_path):
    for task in workfloor.tasks("itsm/*"):
        with workfloor.start(task.id) as episode:
            if episode.dispatcher.assignment.roles["itsm"] != "admin":
                break
    cli("start", task.id, tmp_path)
    assert "may not use" in cli("call", tmp_path, "itsm_set_role", "--json").json["error"]
    for call in workfloor.solve(task.id):
        cli("call", tmp_path, call.tool, json.dumps(call.arguments))
    assert (cli("grade", tmp_path).status, cli("grade", tmp_path, "--strict").status) == (0, 1)


def test_a_call_gives_data_or_an_error(cli, folder):
    done = cli("call", folder, "submit_answer", '{"answer": "42"}', "--json")
    assert (done.status, done.json) == (0, {"ok": True, "data": {"recorded": True}, "error": None})


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("get_asignment", "{}", ["'get_asignment'", "get_assignment"]),
        ("read_handbook", '{"pgae": 1}', ["'pgae'", "page"]),
        ("read_handbook", "[1]", ["JSON object"]),
        ("submit_answer", json.dumps({"answer": "x" * 40_000}), ["32768"]),
    ],
    ids=["tool", "argument", "form", "size"],
)
def test_a_failed_call_exits_1_says_why_and_changes_nothing(cli, folder, tool, arguments, words):
    outcome = cli("call", folder, tool, arguments, "--json")
    assert (outcome.status, outcome.json["ok"], outcome.json["data"]) == (1, False, None)
    assert all(word in outcome.json["error"] for word in words)
    assert cli("grade", folder, "--json").json["changes"] == []
    assert cli("replay", folder).status == 0


@pytest.mark.parametrize("text", ["", "{", "{'page': 1}", '{"page": NaN}', "[" * 100_000], ids=lambda text: text[:12])
def test_json_that_does_not_parse_is_bad_input_and_no_call(cli, refusal, folder, text):
    assert "not JSON" in refusal("call", folder, "read_handbook", text, "--json")
    assert cli("grade", folder, "--json").json["calls"] == 0


def test_arguments_can_come_on_standard_input_up_to_a_size(cli, refusal, folder, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"page": 1}')))
    assert cli("call", folder, "read_handbook", "-", "--json").json["data"]["page"] == 1
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b" " * 2**25)))
    assert "too large" in refusal("call", folder, "read_handbook", "-")


def test_what_a_user_wrote_is_neither_markup_nor_a_terminal_command(cli, refusal, folder):
    assert "[/red]" in refusal("tasks", "[/red]")
    out = cli("call", folder, "get_assignment", json.dumps({"[bold]\x1b[2J": 1})).out
    assert "[bold]" in out
    assert "\x1b" not in out


def test_a_call_that_meets_our_bug_exits_3_and_so_does_the_grade(cli, folder, monkeypatch):
    monkeypatch.setattr(dispatcher, "render", lambda data: 1 / 0)
    call = cli("call", folder, "get_assignment", "--json")
    assert (call.status, call.json["ok"]) == (3, False)
    grade = cli("grade", folder, "--json")
    assert (grade.status, grade.json["outcome"], grade.json["score"]) == (3, "error", None)


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE sites SET country = 'Atlantis'",
        "DELETE FROM _calls WHERE seq = 1",
        "UPDATE _calls SET result = '{}'",
        "CREATE TABLE extra (id)",
    ],
)
def test_state_changed_other_than_through_the_tools_fails(cli, solved, tampering):
    edit(solved, tampering)
    grade, replay = cli("grade", solved, "--json"), cli("replay", solved, "--json")
    assert (grade.status, grade.json["outcome"], grade.json["score"]) == (1, "fail", 0)
    assert (replay.status, replay.json["identical"]) == (1, False)
    assert "differs" in cli("replay", solved).out


def test_a_named_tool_is_shown_with_its_arguments(cli, refusal, folder):
    assert "  reason (not_permitted|against_policy|" in cli("tools", folder, "decline_request").out
    assert [tool["name"] for tool in cli("tools", folder, "submit_answer", "--json").json] == ["submit_answer"]
    assert "Nearest: submit_answer" in refusal("tools", folder, "submit_anser")


@pytest.mark.parametrize("command", ON_A_FOLDER, ids=lambda command: command[0])
def test_a_folder_with_no_episode_says_how_to_make_one(refusal, tmp_path, command):
    assert "workfloor start" in refusal(*on(tmp_path, *command))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "spoil",
    [lambda whole: b"", lambda whole: b"not a database " * 100, lambda whole: whole[: len(whole) // 2]],
    ids=["empty", "foreign", "truncated"],
)
def test_a_damaged_state_is_reported_as_such(refusal, folder, spoil):
    path = folder / "state.db"
    path.write_bytes(spoil(path.read_bytes()))
    for command in ON_A_FOLDER:
        assert f"{path} is damaged" in refusal(*on(folder, *command))


def test_a_newer_state_is_reported_as_such(refusal, folder):
    edit(folder, "PRAGMA user_version = 99")
    for command in ON_A_FOLDER:
        assert "newer" in refusal(*on(folder, *command))
