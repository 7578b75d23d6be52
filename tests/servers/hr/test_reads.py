"""Every plain list, get and count, against the same question put to the whole table in Python."""

import operator
import re
from collections import Counter

import pytest

from workfloor.servers.hr import server
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import TABLES

SWITCHES = {
    "open": lambda state, row: row["state"] in ("ready", "in_progress", "awaiting_approval", "suspended"),
    "unassigned": lambda state, row: row["assignee_id"] is None,
    "booked": lambda state, row: row["state"] in ("pending", "approved"),
    "current": lambda state, row: row["starts_on"] <= state.today <= row["ends_on"],
}
ORDERS = {
    company.holidays: ("falls_on", "id"),
    t.routing_rules: ("rank",),
    t.activity_sets: ("service_id", "stage"),
    t.pay_runs: ("pays_on", "id"),
    t.leave_requests: ("starts_on", "id"),
    t.leave_freezes: ("starts_on", "id"),
}


def offered_by(method):
    return [name[3:] for name, tool in server.tools.items() if f".{method}." in tool.function.__qualname__]


@pytest.fixture
def auditor(build, state, admin):
    """An admin who reads every restricted case, and so sees every row."""
    for case in state.find(t.cases, restricted=True):
        build.add(t.case_readers, case_id=case["id"], user_id=admin.id)
    return admin


def trials(state, tool, table, rows):
    """For each filter of a tool, a value that some row has, and the rows that should then be found."""
    yield {}, rows
    for parameter in server.tools[f"hr_{tool}"].parameters:
        name, column = parameter.name, parameter.column.name
        if name in SWITCHES:
            for wanted in (True, False):
                yield {name: wanted}, [row for row in rows if SWITCHES[name](state, row) == wanted]
        elif column in table.columns:
            having = [row for row in rows if row[column] is not None]
            value = having[len(having) // 2][column]
            test = operator.eq if name == column else operator.ge if name.endswith("_from") else operator.lt
            given = bool(value) if parameter.column.kind == "flag" else value
            yield {name: given}, [row for row in having if test(row[column], value)]


@pytest.mark.parametrize("tool", offered_by("offer_list"))
def test_a_list_finds_the_rows_that_match_in_the_order_that_it_states(state, auditor, tool):
    plural = tool.removeprefix("list_")
    table = TABLES.get(f"hr_{plural}") or TABLES.get(plural) or company.role_assignments
    rows = sorted(state.find(table), key=operator.itemgetter(*ORDERS.get(table, ("id",))))
    if "newest first" in server.tools[f"hr_{tool}"].description:
        rows.reverse()
    assert rows
    for arguments, expected in trials(state, tool, table, rows):
        page = getattr(auditor, tool)(**arguments, limit=5)
        assert page["total"] == len(expected), arguments
        assert [item["id"] for item in page["items"]] == [row["id"] for row in expected[:5]], arguments


@pytest.mark.parametrize("tool", offered_by("offer_get"))
def test_a_get_gives_every_column(build, auditor, tool):
    (key,) = server.tools[f"hr_{tool}"].parameters
    row = build.pick(TABLES[key.column.targets[0]])
    assert getattr(auditor, tool)(**{key.name: row}).items() >= row.items()


@pytest.mark.parametrize("field", ["state", "service_id", "group_id"])
def test_cases_are_counted_by_a_field(state, auditor, field):
    for arguments, expected in trials(state, "count_cases", t.cases, state.find(t.cases)):
        counts = auditor.count_cases(group_by=field, **arguments)["items"]
        assert {each[field]: each["count"] for each in counts} == Counter(row[field] for row in expected), arguments


def test_a_case_is_found_by_the_words_of_its_description(build, agent, person):
    case = build.case("General enquiry", person, description="Where do I park a velocipede?")
    assert [each["id"] for each in agent.list_cases(query="Velocip park")["items"]] == [case["id"]]


def test_a_teams_leave_is_listed_to_its_manager_and_not_to_a_colleague(build, admin, clerk, lead, person):
    leave = build.leave(person)
    build.leave(lead)
    for reader in (admin, clerk(lead)):
        assert [each["id"] for each in reader.list_leave_requests(manager_id=lead)["items"]] == [leave["id"]]
        assert {each["user_id"] for each in reader.list_leave_balances(manager_id=lead)["items"]} == {person["id"]}
    assert clerk(build.person(manager_id=lead["id"])).list_leave_requests(manager_id=lead)["total"] == 0


def test_the_core_and_the_descriptions_name_only_tools_that_exist():
    named = {name for tool in server.tools.values() for name in re.findall(r"\bhr_\w+", tool.description)}
    assert named | set(server.core) <= set(server.tools)
    assert len(server.core) <= 35
