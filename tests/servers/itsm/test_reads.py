"""Every plain get, list and count tool, against the same question answered in Python from the whole table."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from workfloor.servers.itsm import server
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import TABLES, table_of

OPEN = {"new", "in_progress", "on_hold", "investigating", "known_error"}
OPEN |= {"draft", "awaiting_approval", "scheduled", "implementing"}
PAGING = ("limit", "offset", "group_by")


def declared(method):
    """The tools that one method of `Records` has offered."""
    return [name[5:] for name, tool in server.tools.items() if f".{method}." in tool.function.__qualname__]


GETS, LISTS, COUNTS = declared("offer_get"), declared("offer_list"), declared("offer_count")


def overdue(state, sla):
    return sla["stage"] == "running" and sla["due_at"] < state.now


def ended(state, row):
    return row["ends_at"] is not None and row["ends_at"] <= state.now


def breached(state, row):
    slas = state.find(t.incident_slas, incident_id=row["id"]) if t.incidents.owns(row["id"]) else [row]
    return any(overdue(state, sla) for sla in slas)


SWITCHES = {
    "open": lambda state, row: row["state"] in OPEN,
    "unassigned": lambda state, row: row["assignee_id"] is None,
    "current": lambda state, row: row["starts_on"] <= state.today <= row["ends_on"],
    "ended": ended,
    "breached": breached,
}


def words(text):
    return re.findall(r"[^\W_]+", text.lower())


def questions(state, tool, table, rows):
    """For no filter and then for each one: arguments that some row meets, and the rows that do."""
    yield {}, rows
    for parameter in server.tools[f"itsm_{tool}"].parameters:
        name, column = parameter.name, parameter.column.name
        if name in SWITCHES:
            for wanted in (True, False):
                yield {name: wanted}, [row for row in rows if SWITCHES[name](state, row) == wanted]
        elif name == "query":
            texts = [words(" ".join(row[each] or "" for each in table.search)) for row in rows]
            stems = [word[:4] for word in (texts[len(rows) // 2][0], texts[len(rows) // 2][-1])]
            found = [all(any(word.startswith(stem) for word in text) for stem in stems) for text in texts]
            yield {name: " ".join(stems).upper()}, [row for row, hit in zip(rows, found, strict=True) if hit]
        elif name not in PAGING:
            having = [row for row in rows if row[column] is not None]
            value = having[len(having) // 2][column]
            if name == column:
                given = bool(value) if parameter.column.kind == "flag" else value
                yield {name: given}, [row for row in having if row[column] == value]
            else:
                yield {name: value}, [row for row in having if (row[column] >= value) == name.endswith("_from")]


@pytest.fixture
def rare_rows(build):
    """Gives a value to each filter that a seeded company may have none for."""
    build.article(replaces=build.article())
    incident = build.incident(caused_by_change_id=build.change()["id"], hold_reason="awaiting_change")
    build.add(t.incident_cis, incident_id=incident["id"], ci_id=build.ci()["id"])


@pytest.mark.parametrize("tool", LISTS)
def test_each_filter_of_a_list_finds_just_the_rows_that_match(state, admin, rare_rows, tool):
    table = table_of(getattr(admin, tool)()["items"][0]["id"])
    description = server.tools[f"itsm_{tool}"].description
    rows = state.find(table)
    if "earliest first" in description or tool == "list_holidays":
        rows.sort(key=lambda row: row.get("starts_at") or row["falls_on"])
    elif "newest first" in description or "most recently" in description:
        rows.reverse()
    for arguments, expected in questions(state, tool, table, rows):
        page = getattr(admin, tool)(**arguments, limit=7)
        assert page["total"] == len(expected), arguments
        assert [item["id"] for item in page["items"]] == [row["id"] for row in expected[:7]], arguments
        for item, row in zip(page["items"], expected, strict=False):
            assert all(value == row[name] for name, value in item.items() if name in row)


@pytest.mark.parametrize("tool", COUNTS)
def test_a_count_agrees_with_the_rows_for_each_field_and_filter(state, admin, rare_rows, tool):
    table = TABLES[tool.replace("count", "itsm")]
    rows, fields = state.find(table), server.tools[f"itsm_{tool}"].parameters[0].column.choices
    asked = [(field, {}, rows) for field in fields] + [("state", *each) for each in questions(state, tool, table, rows)]
    for field, arguments, expected in asked:
        counts, offset = [], 0
        while offset is not None:
            page = getattr(admin, tool)(group_by=field, offset=offset, **arguments)
            counts, offset = counts + [(item[field], item["count"]) for item in page["items"]], page["next_offset"]
        assert dict(counts) == Counter(row[field] for row in expected), (field, arguments)
        assert counts == sorted(counts, key=lambda pair: -pair[1])


@pytest.mark.parametrize("tool", GETS)
def test_a_get_gives_the_whole_row_with_the_names_of_what_it_refers_to(build, state, admin, tool):
    (key,) = server.tools[f"itsm_{tool}"].parameters
    table = TABLES[key.column.targets[0]]
    row = build.pick(table)
    for name, value in list(row.items()):
        if table[name].targets and (target := TABLES[table[name].targets[0]]).label:
            row[name.removesuffix("_id")] = value and state.get(target, value)[target.label]
    assert getattr(admin, tool)(**{key.name: row}) == row
    assert "There is no" in admin.refusal(tool, **{key.name: table.id(0)})


def test_pages_cover_a_list_once_even_when_they_are_cut_to_fit(state, admin):
    seen, offset = [], 0
    while offset is not None:
        page = admin.list_changes(limit=100, offset=offset)
        assert len(page["items"]) < 100
        seen, offset = seen + [item["id"] for item in page["items"]], page["next_offset"]
    assert seen == [row["id"] for row in reversed(state.find(t.changes))]
    assert admin.list_changes(offset=10**6) == {"items": [], "total": len(seen), "next_offset": None}


def test_every_tool_is_called_by_some_test():
    called = {*GETS, *LISTS, *COUNTS}
    for path in Path(__file__).parent.glob("test_*.py"):
        calls = [node.func for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)]
        called |= {function.attr for function in calls if isinstance(function, ast.Attribute)}
    assert [name for name in server.tools if name[5:] not in called] == []


def test_a_description_names_only_tools_that_exist():
    named = {name for tool in server.tools.values() for name in re.findall(r"itsm_\w+", tool.description)}
    assert named | set(server.core) <= set(server.tools)
    assert len(server.core) <= 35
