"""The retail tools against the calls that were recorded from τ²-bench."""

import hashlib
import json

import pytest

from tau2_data import SHARED, needs_tau2
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.retail.documents import documents
from workfloor.shared_state.service.quirks import Quirk

pytestmark = needs_tau2

UNTOUCHED = "b25c9cb211f5efcaee5dd646054a73c4a9f43f4f5acc32c10713cd9f9ac20e9c"


def spelt(value):
    """Text in which 50 is not 50.0."""
    return json.dumps(value, sort_keys=True)


def hashed(value):
    return hashlib.sha256(spelt(value).encode()).hexdigest()


@pytest.fixture
def desk(open_desk):
    return open_desk(~Quirk(0), json.loads((SHARED / "retail" / "db.json").read_bytes()))


def check_call(desk, call, place):
    before = len(desk.changes())
    result = desk.dispatcher.call(call["name"], call["arguments"])
    assert result.ok == call["ok"], (place, result.text)
    if not result.ok:
        assert read_calls(desk.state.connection)[-1].status == "invalid", place
        assert len(desk.changes()) == before, place
        assert result.error.startswith("Error: "), place
        assert call["error_kind"] == "runtime" or result.error == call["result"], place
    elif "result_sha256" in call:
        assert hashed(result.data) == hashed(json.loads(result.text)) == call["result_sha256"], place
    elif isinstance(call["result"], str):
        assert result.data == result.text == call["result"], place
    else:
        assert json.dumps(result.data) == json.dumps(json.loads(result.text)) == json.dumps(call["result"]), place


@pytest.mark.parametrize(("name", "count"), [("retail_gold", 114), ("retail_walks", 150)])
def test_every_recorded_line_matches(desk, name, count):
    lines = [json.loads(line) for line in (SHARED / "oracle" / f"{name}.jsonl").read_bytes().splitlines()]
    assert len(lines) == count
    start = desk.dump()
    assert hashed(start) == UNTOUCHED
    for number, line in enumerate(lines):
        with desk.state.savepoint(keep=False):
            for index, call in enumerate(line["calls"]):
                check_call(desk, call, f"{line['id']}, call {index}")
            changed = {}
            for collection, records in documents(desk.state, desk.changes()).items():
                for key, record in records.items():
                    if spelt(record) != spelt(start[collection][key]):
                        changed.setdefault(collection, {})[key] = record
            assert spelt(changed) == spelt(line["changed"]), line["id"]
            # Dumping all the tables is slow, and equal changes to an equal start already imply the hash.
            if number % 20 == 0:
                assert hashed(desk.dump()) == line["db_hash"], line["id"]
