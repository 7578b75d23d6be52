import codecs
import json
import os
import shutil
import sqlite3
from contextlib import closing
from itertools import islice

import pytest

import workfloor
from tau2_data import edited, write_tiny
from workfloor.scenarios.tau2 import source

FILES = ("db.json", "tasks.json", "split_tasks.json", "policy.md")
HOW = "workfloor import tau2 DIR"


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKFLOOR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def data(tmp_path):
    return write_tiny(tmp_path / "data")


@pytest.fixture
def imported(cli, data):
    """What the import of the made-up folder printed."""
    outcome = cli("import", "tau2", data, "--json")
    assert outcome.status == 0, outcome
    return outcome.json


@pytest.fixture
def spoilt(imported, data, empty_home, refusal):
    """Import the folder again, with its retail half rightly changed. It must be refused, and change nothing."""

    def run():
        before = contents(empty_home)
        with (data / "retail" / "policy.md").open("a", encoding="utf-8") as policy:
            policy.write("Be kind.")
        message = refusal("import", "tau2", data)
        assert contents(empty_home) == before
        return message

    return run


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def finished(process, *arguments):
    """Run a command in a new process, which remembers nothing of this one's."""
    with process(*arguments) as child:
        out, err = child.communicate(timeout=120)
    return child.returncode, (out + err).decode()


def test_before_an_import_its_tasks_say_how_to_import_and_are_otherwise_left_out(refusal, tmp_path, empty_home):
    for arguments in (
        ("tasks", "tau2/*"),
        ("tasks", "tau2*"),
        ("check", "tau2/airline/*"),
        ("solve", "tau2/airline/0"),
        ("start", "tau2/retail/0", tmp_path / "episode"),
        ("run", "tau2/*", "--agent", "reference", "--out", tmp_path / "run"),
    ):
        assert HOW in refusal(*arguments)
    assert "tau2" not in {task.domain for task in workfloor.tasks()}
    assert not (empty_home / "imports").exists()


def test_an_import_adds_the_tasks_with_their_splits(cli, imported, refusal):
    assert [(each["family"], each["tasks"], each["splits"]) for each in imported] == [
        ("retail", 4, {"train": 3, "test": 1}),
        ("airline", 5, {"train": 4, "test": 1}),
    ]
    listed = cli("tasks", "tau2/retail/*", "--json").json
    about = {"id": "tau2/retail/3", "domain": "tau2", "family": "retail", "split": "test", "feasible": True}
    assert listed[3] == {**about, "steps": 2}
    assert [task["steps"] for task in listed] == [len(workfloor.solve(task["id"])) for task in listed]
    assert sum(task.domain == "tau2" for task in workfloor.tasks()) == 9
    assert "numbered from 0 to 3" in refusal("solve", "tau2/retail/4")
    assert "tau2/retail/0" in refusal("solve", "tau2/retale/0")
    assert "No task matches" in refusal("tasks", "tau2/retail/9*")


def test_a_task_in_neither_train_nor_test_is_in_base(cli, data):
    with edited(data / "retail" / "split_tasks.json") as splits:
        splits["train"].remove("1")
    assert cli("import", "tau2", data).status == 0
    assert [task.split for task in workfloor.tasks("tau2/retail/*")] == ["train", "base", "train", "test"]


def test_imported_families_have_no_unpinned_tasks(cli, data):
    def drawn(pattern, **options):
        return [task.id for task in islice(workfloor.sample(pattern, seed=3, **options), 40)]

    before = drawn("[st]*")
    cli("import", "tau2", data)
    assert drawn("[st]*") == before
    assert set(drawn("tau2/*", split="test")) == {"tau2/retail/3", "tau2/airline/4"}
    assert cli("check", "tau2/*", "--unpinned", 3).out.startswith("9 of 9 tasks proved")


@pytest.mark.parametrize("given", [".", "data", "data/tau2", "data/tau2/domains"])
def test_a_checkout_is_found_from_any_folder_on_the_way_down(cli, imported, tmp_path, given):
    write_tiny(tmp_path / "checkout" / "data" / "tau2" / "domains")
    again = cli("import", "tau2", tmp_path / "checkout" / given, "--json").json
    assert [each["data"] for each in again] == [each["data"] for each in imported]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_importing_again_changes_nothing_even_with_a_byte_order_mark_and_windows_line_ends(
    cli, imported, data, empty_home, encoding
):
    before = contents(empty_home)
    for path in data.glob("*/*"):
        path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert cli("import", "tau2", data).out.count("as before") == 2
    assert contents(empty_home) == before


def test_two_imports_at_once_both_succeed(process, data):
    with process("import", "tau2", data) as one, process("import", "tau2", data) as other:
        assert [each.communicate(timeout=120)[1] for each in (one, other)] == [b"", b""]
    assert len(workfloor.tasks("tau2/*")) == 9


def test_another_import_takes_the_place_of_the_first_even_in_a_running_process(cli, imported, data):
    assert cli("tasks", "tau2/retail/0", "--json").json[0]["steps"] == 2
    with workfloor.start("tau2/retail/0") as earlier:
        with edited(data / "retail" / "tasks.json") as tasks:
            tasks[0]["evaluation_criteria"]["actions"] = []
        assert f"in place of {imported[0]['data']}" in cli("import", "tau2", data).out
        with workfloor.start("tau2/retail/0") as later:
            assert (earlier.grade().outcome, later.grade().outcome) == ("fail", "pass")
    assert cli("tasks", "tau2/retail/0", "--json").json[0]["steps"] == 0


def test_a_folder_with_no_data_is_refused(refusal, tmp_path, data):
    assert "is not a folder" in refusal("import", "tau2", tmp_path / "nowhere")
    assert "holds no τ²-bench data" in refusal("import", "tau2", data / "retail")


@pytest.mark.parametrize("name", FILES)
def test_a_missing_empty_or_over_large_file_is_named(spoilt, data, name):
    path = data / "airline" / name
    os.truncate(path, source.MOST_MEGABYTES[name] * 10**6 + 1)
    assert f"{path}: it is too large" in spoilt()
    path.write_bytes(codecs.BOM_UTF8)
    assert f"{path}: it is empty" in spoilt()
    path.unlink()
    assert f"{path} is missing" in spoilt()
    path.mkdir()
    assert f"{path} is not a file" in spoilt()


@pytest.mark.parametrize("name", FILES[:3])
def test_cut_off_json_is_named_with_its_line(spoilt, data, name):
    path = data / "airline" / name
    path.write_text("\n".join(path.read_text(encoding="utf-8").splitlines()[:9]), encoding="utf-8")
    message = spoilt()
    assert f"{path}: line 9, column" in message
    assert "cut off" in message


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("policy.md", b"# Policy\ncaf\xe9 au lait", "line 2: this is not UTF-8 text"),
        ("policy.md", b"# Policy\n\n\0\0\0", "line 3: there is a NUL"),
        ("db.json", b"[" * 200_000, "the JSON is nested too deeply"),
        ("db.json", b"9" * 5000, "the JSON has a number with thousands of digits"),
        ("db.json", b'{"users": {}, "users": {}}', 'the key "users" comes twice'),
        ("db.json", b"[]", "the top level: expected an object"),
        ("tasks.json", b'{"tasks": []}', "the top level: expected a list"),
        ("tasks.json", b"[]", "the top level: expected at least one task"),
        ("split_tasks.json", b'{"base": []}', "train: is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_named(spoilt, data, name, content, complaint):
    (data / "airline" / name).write_bytes(content)
    assert f"{data / 'airline' / name}: {complaint}" in spoilt()


GOLD = (1, "evaluation_criteria", "actions", 0)


@pytest.mark.parametrize(
    ("name", "path", "value", "place"),
    [
        ("tasks.json", (2, "initial_state"), {"message_history": []}, "[2].initial_state: expected null"),
        ("tasks.json", (2, "id"), 2, "[2].id: expected a whole number in quotes"),
        ("tasks.json", (2, "id"), "1", "[2].id: an earlier task"),
        ("tasks.json", (0, "instruction"), "Fly.", "[0].instruction: is not a field"),
        ("tasks.json", (0, "evaluation_criteria"), None, "[0].evaluation_criteria: expected an object"),
        ("tasks.json", (0, "evaluation_criteria", "reward_basis"), ["DB", "ACTION"], "reward_basis[1]: expected one"),
        ("tasks.json", (0, "evaluation_criteria", "reward_basis"), [], "reward_basis: expected at least one"),
        ("tasks.json", (0, "evaluation_criteria", "env_assertions"), [{}], "env_assertions: expected null"),
        ("tasks.json", (0, "user_scenario", "instructions", "known_info"), 3, "known_info: expected text"),
        (
            "tasks.json",
            (*GOLD, "name"),
            "think",
            '[1].evaluation_criteria.actions[0].name: this domain has no tool "th',
        ),
        ("tasks.json", (*GOLD, "requestor"), "user", "actions[0].requestor: expected one of"),
        ("tasks.json", (*GOLD, "arguments", "seat"), "1A", "actions[0].arguments.seat: is not a field"),
        ("tasks.json", (*GOLD, "arguments", "cabin"), float("nan"), 'arguments["cabin"]: expected a value with no NaN'),
        ("split_tasks.json", ("test", 0), "9", "test[0]: tasks.json has no task 9"),
        ("split_tasks.json", ("test", 0), "0", "test[0]: task 0 is in train too"),
        ("db.json", ("users", "ines_okafor_1", "membership"), None, 'users["ines_okafor_1"].membership'),
        ("db.json", ("reservations", "TINY01", "user_id"), "nobody", 'reservations["TINY01"]'),
    ],
)
def test_another_versions_shape_is_refused_at_its_place(spoilt, data, name, path, value, place):
    with edited(data / "airline" / name) as holder:
        for step in path[:-1]:
            holder = holder[step]
        holder[path[-1]] = value
    message = spoilt()
    assert str(data / "airline" / name) in message
    assert place in message


def test_a_task_in_no_split_is_refused(spoilt, data):
    (data / "airline" / "split_tasks.json").write_text(json.dumps({"train": ["0", "1"], "test": ["3", "4"]}))
    assert "split_tasks.json: task 2 of tasks.json is in none of" in spoilt()


def test_a_home_that_cannot_be_written_is_named(refusal, data, empty_home):
    empty_home.write_text("")
    assert "WORKFLOOR_HOME" in refusal("import", "tau2", data)


def test_worlds_are_built_again_without_the_folder(imported, data, empty_home, process):
    shutil.rmtree(data)
    (empty_home / "worlds").rename(empty_home / "of-an-older-version")
    status, said = finished(process, "check", "tau2/*")
    assert (status, said[:19]) == (0, "9 of 9 tasks proved")


def test_a_damaged_import_is_reported_and_importing_mends_it(cli, refusal, imported, data, empty_home, process):
    (kept,) = empty_home.glob("imports/tau2/retail-*/tasks.json*")
    kept.chmod(0o644)
    kept.write_bytes(kept.read_bytes().replace(b"#W1", b"#W2"))
    status, said = finished(process, "solve", "tau2/retail/0")
    assert (status, f"{kept} is missing or damaged" in said, HOW in said) == (2, True, True)
    (empty_home / "imports" / "tau2" / "index.json").write_text('{"format": 1, "ret')
    assert "index.json is damaged" in refusal("tasks", "tau2/*")
    assert workfloor.tasks("store/*")

    assert cli("import", "tau2", data).status == 0
    assert "#W1" in finished(process, "solve", "tau2/retail/0")[1]


def test_an_import_in_a_newer_format_is_neither_read_nor_replaced(refusal, spoilt, empty_home):
    with edited(empty_home / "imports" / "tau2" / "index.json") as index:
        index["format"] += 1
    assert "Upgrade Workfloor" in refusal("tasks", "tau2/*")
    assert "Upgrade Workfloor" in spoilt()


@pytest.mark.parametrize("options", [(), ("--tools", "needed", "--plan", "oracle"), ("--tools", "core")])
def test_an_episode_on_disk_is_played_graded_and_replayed(cli, imported, tmp_path, options):
    episode = tmp_path / "episode"
    assert cli("start", "tau2/airline/2", episode, *options).status == 0
    assert cli("grade", episode).status == 1
    for call in cli("solve", "tau2/airline/2", "--json").json:
        assert cli("call", episode, call["tool"], json.dumps(call["arguments"])).status == 0
    assert cli("call", episode, "message_requester", '{"message": "Done."}').status == 0
    assert cli("call", episode, "calculate", '{"expression": "2+2"}', "--json").json["data"] == "4.0"
    assert "passengers (list of object, required)" in cli("tools", episode, "book_reservation").out
    assert cli("grade", episode, "--json").json["outcome"] == "pass"
    assert cli("replay", episode, "--json").json["identical"]


def test_an_episode_made_with_other_data_says_so_and_is_not_taken_for_tampering(
    cli, refusal, imported, data, tmp_path, monkeypatch
):
    episode = tmp_path / "episode"
    cli("start", "tau2/retail/2", episode)
    with edited(data / "retail" / "db.json") as db:
        db["users"]["ines_okafor_1"]["email"] = "ines@example.org"
    cli("import", "tau2", data)
    for command in ("grade", "replay"):
        assert f"was made with other imported data ({imported[0]['data']})" in refusal(command, episode)
    assert cli("call", episode, "find_user_id_by_email", '{"email": "ines@example.com"}').status == 0

    monkeypatch.setenv("WORKFLOOR_HOME", str(tmp_path / "another-home"))
    assert HOW in refusal("grade", episode)
    cli("import", "tau2", write_tiny(data))
    assert cli("grade", episode).status == 0

    with closing(sqlite3.connect(episode / "state.db")) as connection, connection:
        connection.execute("UPDATE retail_orders SET status = 'cancelled'")
    assert "other than through the tools" in cli("grade", episode).out


@pytest.mark.parametrize(("agent", "passed"), [("reference", 9), ("do-nothing", 2), ("always-decline", 2)])
def test_the_scripted_agents_run_on_imported_tasks(cli, imported, tmp_path, agent, passed):
    assert cli("run", "tau2/*", "--agent", agent, "--out", tmp_path / "run").status == 0
    (report,) = cli("report", tmp_path / "run", "--json").json
    assert (report["episodes"], report["passed"], report["errors"]) == (9, passed, 0)
    assert cli("regrade", tmp_path / "run").status == 0


def test_a_database_that_does_not_go_with_its_tasks_is_refused(imported, data, empty_home, refusal):
    before = contents(empty_home)
    with edited(data / "retail" / "db.json") as db:
        db.update(products={}, users={}, orders={})
    message = refusal("import", "tau2", data)
    assert "db.json" in message and "gold calls fail" in message
    assert contents(empty_home) == before
