"""Seeded random calls, drawn from each tool's parameters, by every role."""

import random

import pytest

from workfloor.servers.itsm import server
from workfloor.shared_state import clock
from workfloor.shared_state.changes import last_change, net, read_changes
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import TABLES

CALLS = 1500
ODD_TEXT = (
    *("", " ", "\0", "\ud800", "\x01\x7f", "a\nb\tc", '"', "'; --", "%_\\", "{name} {0}", ":me ?", "*", "^-+()"),
    *("AND OR NOT NEAR(", "summary: x", "\u0301", "\u202eabc", "漢字 ½ ²", "🙂", "ß İ", "KB0000000"),
)
ODD_TIMES = (
    *("2000-01-01T00:00:00+14:00", "2099-12-31T23:59:59-12:00", "9999-12-31T23:59:59Z", "2026-03-11T10:40:00.5Z"),
    *("2026-03-11T10:40", "2000-01-01", "2099-12-31", "2026-02-30", "20260311", "2026-W11-3"),
)
WRONG_TYPES = (None, True, -1, 2**63, 1.5, [], [[]], {}, "x" * 3000)


class Caller:
    """Draws arguments that are mostly sound, and favours the ids that results have shown, so that calls go deep."""

    def __init__(self, state, actor, rng):
        self.state, self.rng = state, rng
        self.ids = {
            table.name: [row["id"] for row in state.query(f"SELECT id FROM {table.name} ORDER BY id")][-80:] or ["?"]
            for table in server.tables
        }
        self.actor, self.seen = actor, []

    def arguments(self, tool, offered):
        self.hours = self.rng.randint(-200, 400)
        chosen = [each for each in tool.parameters if self.rng.random() < (0.99 if each.required else 0.25)]
        return {each.name: self.argument(each) for each in chosen if each.name in offered or self.rng.random() < 0.1}

    def argument(self, parameter):
        if self.rng.random() < 0.02:
            return self.rng.choice(WRONG_TYPES)
        if parameter.many:
            return [self.value(parameter.column) for _ in range(self.rng.choice((0, 1, 1, 2, 20)))]
        return self.value(parameter.column)

    def value(self, column):
        rng, odd = self.rng, self.rng.random() < 0.08
        if column.targets:
            table = TABLES[rng.choice(list(self.ids) if odd else column.targets)]
            if table.owns(self.actor) and rng.random() < 0.3:
                return self.actor
            seen = [key for key in self.seen if table.owns(key)][-5:]
            return rng.choice(seen if seen and rng.random() < 0.6 else self.ids[table.name])
        if column.choices:
            return rng.choice(column.choices)
        if column.kind == "flag":
            return rng.random() < 0.7
        if column.kind == "integer":
            return column.maximum + 1 if odd else rng.choice((column.minimum, 1, 3, column.maximum))
        if column.kind in ("moment", "day"):
            self.hours += rng.randint(0, 60)
            moment = clock.shift(self.state.now, hours=self.hours)
            return rng.choice(ODD_TIMES) if odd else moment[: 10 if column.kind == "day" else None]
        longest = f"{rng.random()} and so on ".ljust(column.maximum, "x")[: column.maximum]
        return rng.choice((rng.choice(ODD_TEXT), f"{rng.choice(ODD_TEXT)} {rng.random()}", "the", longest))

    def learn(self, data):
        self.seen += [row["id"] for row in (data, *data.get("items", ())[:2]) if "id" in row]


@pytest.mark.parametrize("rules", ["audit", "enforce"])
@pytest.mark.parametrize("role", ["employee", "agent", "manager", "admin"])
def test_no_call_finds_a_bug_or_leaves_the_state_unsound(build, state, acting_as, role, rules):
    person = (
        build.employee() if role == "employee" else build.staff(role, build.service_desk() if role == "agent" else None)
    )
    dispatcher, rng, connection = acting_as(person, rules=rules), random.Random(f"{role} {rules}"), state.connection
    offered = {tool["name"]: tool["inputSchema"]["properties"] for tool in dispatcher.tools()}
    tools = [tool for tool in server.tools.values() if tool.name in offered]
    caller, start, written = Caller(state, person["id"], rng), last_change(connection), set()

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
    for change in changes:
        if change.after and (ticket_id := change.after.get("ticket_id")):
            assert any(state.find(table, id=ticket_id) for table in t.TICKETS)
    assert all(breach.detail for breach in dispatcher.judge(changes, follow_ups=True))
