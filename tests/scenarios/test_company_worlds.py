"""What holds of every company domain's worlds, and lets several share one directory."""

import hashlib
import importlib
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from dataclasses import fields

import pytest

from workfloor.scenarios.company.firms import FIRMS
from workfloor.scenarios.company.grafting import ADDED_TO_THE_DIRECTORY, ID_BLOCKS, graft
from workfloor.scenarios.worlds import world_image
from workfloor.servers.registry import load_server
from workfloor.shared_state import storage
from workfloor.shared_state.company import tables as company
from workfloor.shared_state.errors import InputError

pytestmark = pytest.mark.parametrize("domain", ["csm", "hr"])


@pytest.fixture
def opened():
    with ExitStack() as stack:

        def open_world(key):
            state = storage.in_memory(world_image(key))
            stack.enter_context(closing(state.connection))
            return state

        yield open_world


def own_tables(domain):
    return [table for table in load_server(domain).tables if table not in company.ALL]


def test_a_domain_has_the_promised_tools_and_tables(domain):
    server = load_server(domain)
    assert len(server.tools) >= 89
    assert len(own_tables(domain)) >= {"csm": 20, "hr": 26}[domain]
    assert 0 < len(server.core) <= 35
    assert set(server.core) <= server.tools.keys()


def test_firms_differ_in_every_policy_value(domain):
    values = importlib.import_module(f"workfloor.scenarios.{domain}.world.companies").VALUES.values()
    for field in fields(next(iter(values))):
        assert len({repr(getattr(each, field.name)) for each in values}) > 1, field.name


@pytest.mark.parametrize("firm", FIRMS)
def test_a_history_is_large_and_fills_every_table(domain, firm, opened):
    state = opened(f"{domain}/{firm}")
    counts = {table.name: len(state.find(table)) for table in own_tables(domain)}
    assert [name for name, count in counts.items() if not count] == []
    assert sum(counts.values()) > 4000


@pytest.mark.parametrize("firm", FIRMS)
def test_a_history_only_adds_to_the_directory_and_a_graft_copies_all_of_it(domain, firm, opened):
    own, joined = opened(f"{domain}/{firm}"), opened(firm)
    for name in ("csm", "hr", domain):
        load_server(name)
        graft(joined, name, world_image(f"{name}/{firm}"))
    for table in load_server(domain).tables:
        if table in ADDED_TO_THE_DIRECTORY:
            there = {row["id"]: row for row in joined.find(table)}
            assert all(there.get(row["id"]) == row for row in own.find(table)), table
        else:
            assert joined.find(table) == own.find(table), table
    assert joined.query("PRAGMA foreign_key_check") == joined.query("SELECT * FROM _changes") == []
    assert set(joined.meta("policy")) == {"itsm", "csm", "hr"}


def test_a_graft_that_clashes_changes_nothing(domain, opened):
    load_server(domain)
    own, joined, before = opened(f"{domain}/alderwick"), opened("alderwick"), opened("alderwick")
    group = own.find(company.groups)[-1]
    assert group["id"] > company.groups.id(ID_BLOCKS[domain])
    for state in (joined, before):
        state.insert(company.groups, **group | {"id": None})
    with pytest.raises(InputError, match=r"groups\.name"):
        graft(joined, domain, world_image(f"{domain}/alderwick"))
    assert storage.differences(joined, before) == []


def test_a_world_is_the_same_in_another_process(domain, tmp_path):
    script = (
        "import hashlib; from workfloor.scenarios.worlds import world_image;"
        f"print(hashlib.sha256(world_image('{domain}/dunmarrow')).hexdigest())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "4242", "WORKFLOOR_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.strip() == hashlib.sha256(world_image(f"{domain}/dunmarrow")).hexdigest()
