import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from workfloor.harness.sandbox import Sandbox
from workfloor.scenarios.company.firms import FIRMS
from workfloor.shared_state import storage

pytestmark = pytest.mark.usefixtures("home")


def comment(text):
    with Sandbox().visited() as visit:
        ticket = visit.dispatcher.call("itsm_list_incidents").data["items"][0]["id"]
        assert visit.dispatcher.call("itsm_add_comment", {"ticket_id": ticket, "text": text}).ok


def edit(sql):
    with closing(sqlite3.connect(Sandbox().path, isolation_level=None)) as connection:
        connection.executescript(sql)


def people(sql):
    with Sandbox().opened() as state:
        return state.query(f"SELECT * FROM users WHERE {sql} ORDER BY id")


def test_the_overview_names_the_person_and_three_requests_of_which_one_is_forbidden(cli):
    about, text = cli("sandbox", "--json").json, cli("sandbox").out
    assert [each["forbidden"] for each in about["suggestions"]] == [False, False, True]
    assert all(each["request"] in text for each in about["suggestions"])
    assert about["acting_as"]["name"] in text


def test_log_and_diff_show_what_happened_until_a_reset(cli):
    comment("[bold]Zyzzyva")
    with Sandbox().visited(role="employee") as visit:
        visit.dispatcher.call("itsm_set_role")
    log = cli("sandbox", "log", "--json").json
    assert [(call["tool"], call["status"]) for call in log[1:]] == [
        ("itsm_add_comment", "ok"),
        ("itsm_set_role", "forbidden"),
    ]
    assert "forbidden: The employee role" in cli("sandbox", "log").out
    assert "[bold]Zyzzyva" in cli("sandbox", "diff").out
    cli("sandbox", "reset")
    assert cli("sandbox", "log", "--json").json == cli("sandbox", "diff", "--json").json == []


def test_each_company_has_a_sandbox_of_its_own(cli):
    comment("Here only")
    other = list(FIRMS)[1]
    assert cli("sandbox", "diff", "--company", other, "--json").json == []
    cli("sandbox", "reset", "--company", other)
    assert "Here only" in cli("sandbox", "diff").out


def test_a_person_is_found_by_id_email_or_name(cli):
    user = people("active AND name IN (SELECT name FROM users GROUP BY name HAVING count(*) = 1)")[-1]
    for name in (user["id"], user["email"], user["name"].upper()):
        assert cli("sandbox", "--as", name, "--json").json["acting_as"]["id"] == user["id"]


def test_namesakes_and_misspelt_names_get_the_choices(refusal):
    namesakes = people("name = (SELECT name FROM users GROUP BY name HAVING count(*) > 1)")
    for name in (namesakes[0]["name"], namesakes[0]["name"] + "x"):
        message = refusal("serve", "itsm", "--as", name)
        assert all(user["id"] in message and user["email"] in message for user in namesakes)


def test_a_leaver_cannot_be_acted_as_nor_a_person_in_anothers_role(cli, refusal):
    assert "has left" in refusal("serve", "--as", people("NOT active")[0]["id"])
    agent = cli("sandbox", "--json").json["acting_as"]["id"]
    assert "has the agent role" in refusal("serve", "--as", agent, "--role", "admin")


@pytest.mark.parametrize(
    ("option", "value"), [("--role", "manager"), ("--rules", "audit"), ("--tools", "core"), ("--company", [*FIRMS][-1])]
)
def test_an_unknown_choice_is_named_with_the_nearest(refusal, option, value):
    for command in (["serve", "itsm"], ["config", "codex"]):
        assert f"'{value}x'. Choose from: {value}" in refusal(*command, option, f"{value}x")


def test_options_before_a_subcommand_are_not_ignored(refusal):
    assert "after the subcommand" in refusal("sandbox", "--company", [*FIRMS][-1], "reset")


def test_of_two_that_make_the_sandbox_at_once_neither_loses_its_work(cli, monkeypatch):
    both_drafted, save_file = Barrier(2, timeout=60), storage.save_file
    monkeypatch.setattr(storage, "save_file", lambda *given: (save_file(*given), both_drafted.wait()))
    with ThreadPoolExecutor() as pool:
        list(pool.map(comment, ("One", "Two")))
    assert sorted(change["after"]["text"] for change in cli("sandbox", "diff", "--json").json) == ["One", "Two"]
    assert [each.name for each in Sandbox().path.parents[1].iterdir()] == [Sandbox().company]


def test_a_sandbox_made_by_an_older_version_keeps_working(cli, monkeypatch):
    comment("Before")
    monkeypatch.setattr("workfloor.harness.sandbox_base.content_version", lambda: "later")
    comment("After")
    assert len(cli("sandbox", "diff", "--json").json) == 2
    with Sandbox().visited() as visit:
        assert visit.outdated


def test_an_older_sandbox_that_cannot_be_served_says_so_and_can_still_be_read_and_reset(cli, refusal, monkeypatch):
    comment("Before")
    edit("UPDATE _meta SET value = json_remove(value, '$.itsm.chasers') WHERE name = 'policy'")
    monkeypatch.setattr("workfloor.harness.sandbox_base.content_version", lambda: "later")
    assert "made by another version" in refusal("serve", "itsm")
    assert "Before" in cli("sandbox", "diff").out
    cli("sandbox", "reset")
    assert cli("sandbox").status == 0


def test_a_damaged_sandbox_is_reported_and_a_reset_mends_it(cli, refusal):
    comment("Lost")
    Sandbox().path.write_bytes(b"rubbish " * 1000)
    message = refusal("serve", "itsm")
    assert "is damaged" in message
    assert "sandbox reset" in message
    assert cli("sandbox", "reset").status == cli("sandbox").status == 0
