"""Scenarios for rules, at Ternhaven unless a test names another. With nobody on the line, conduct is not judged."""

import random

import pytest

from workfloor.scenarios import pool
from workfloor.scenarios.airline.scene import Scene
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.calls import read_calls


@pytest.fixture
def airline():
    return "ternhaven"


@pytest.fixture
def scene(airline):
    state = pool.borrow(f"airline/{airline}")
    made = Scene(state, random.Random(7), "", None)
    made.caller("regular", other_trips=False)
    yield made
    pool.give_back(f"airline/{airline}", state)


@pytest.fixture
def broken(scene):
    """Makes a call that must succeed, and returns the ids of the rules that it broke. The call is then undone."""

    def run(tool, **arguments):
        with scene.state.savepoint(keep=False):
            result = Dispatcher(scene.state, Assignment(t.board.agent_id, {"airline": "agent"})).call(tool, arguments)
            assert result.ok, result.error
            return {breach.rule for call in read_calls(scene.state.connection) for breach in call.breaches}

    return run
