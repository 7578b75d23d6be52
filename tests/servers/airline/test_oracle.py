"""The calls that were recorded from τ²-bench itself."""

import hashlib
import json
from contextlib import closing

import pytest

from tau2_data import SHARED, needs_tau2
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state import storage
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.documents import documents, dump
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.changes import last_change, read_changes
from workfloor.shared_state.service.quirks import NO_QUIRKS

pytestmark = needs_tau2


def spell(value):
    """As text, in which 50 is not 50.0."""
    return json.dumps(value, sort_keys=True)


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def join(spelt):
    return "{" + ", ".join(f"{json.dumps(key)}: {spelt[key]}" for key in sorted(spelt)) + "}"


@pytest.fixture(scope="module")
def published():
    return json.loads((SHARED / "airline" / "db.json").read_bytes())


@pytest.fixture(scope="module")
def airline(build, published):
    state = storage.in_memory(build(published, ~NO_QUIRKS))
    with closing(state.connection):
        yield state


def replay(state, line):
    dispatcher = Dispatcher(state, Assignment(t.board.agent_id, {"airline": "agent"}))
    for index, call in enumerate(line["calls"]):
        where, before = (line["id"], index), last_change(state.connection)
        result = dispatcher.call(call["name"], call["arguments"])
        assert result.ok == call["ok"], where
        if not result.ok:
            assert read_calls(state.connection)[-1].status == "invalid", where
            assert last_change(state.connection) == before, where
            assert call["error_kind"] == "runtime" or result.error == call["result"], where
        elif "result_sha256" in call:
            assert digest(spell(result.data)) == call["result_sha256"], where
        else:
            assert spell(result.data) == spell(call["result"]), where


def test_the_tables_give_back_the_published_database(airline, published):
    reservations = {key: each | {"status": None} for key, each in published["reservations"].items()}
    assert digest(spell(dump(airline))) == digest(spell(published | {"reservations": reservations}))


@pytest.mark.parametrize(("name", "count"), [("gold", 50), ("walks", 150)])
def test_every_recorded_line_matches(airline, name, count):
    lines = [json.loads(text) for text in (SHARED / "oracle" / f"airline_{name}.jsonl").read_bytes().splitlines()]
    assert len(lines) == count
    start = {name: {key: spell(each) for key, each in records.items()} for name, records in dump(airline).items()}
    for index, line in enumerate(lines):
        with airline.savepoint(keep=False):
            replay(airline, line)
            touched = documents(airline, read_changes(airline.connection))
            changed = {
                name: {key: each for key, each in records.items() if spell(each) != start[name].get(key)}
                for name, records in touched.items()
            }
            assert spell({name: each for name, each in changed.items() if each}) == spell(line["changed"]), line["id"]
            # Reading every table is slow, so most lines are hashed from the start and the records that they touch.
            if index % 25 == 20:
                whole = spell(dump(airline))
            else:
                ends = {name: {key: spell(each) for key, each in touched.get(name, {}).items()} for name in start}
                whole = join({name: join(start[name] | ends[name]) for name in start})
            assert digest(whole) == line["db_hash"], line["id"]


def test_no_call_scans_a_large_table(airline):
    lines = [json.loads(text) for text in (SHARED / "oracle" / "airline_walks.jsonl").read_bytes().splitlines()]
    statements = set()
    airline.connection.set_trace_callback(statements.add)
    try:
        for line in lines[:40]:
            with airline.savepoint(keep=False):
                replay(airline, line)
                documents(airline, read_changes(airline.connection))
    finally:
        airline.connection.set_trace_callback(None)
    reads = [sql for sql in statements if "airline_" in sql and sql.split()[0] in ("SELECT", "UPDATE", "DELETE")]
    steps = {row["detail"] for sql in reads for row in airline.query(f"EXPLAIN QUERY PLAN {sql}")}
    assert {step for step in steps if step.startswith("SCAN")} <= {f"SCAN {t.airports.name}"}
    assert any(t.days.name in step for step in steps)
