import random

import pytest

from workfloor.scenarios import pool
from workfloor.scenarios.retail.scene import Scene
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.retail import tables as t


class Shop(Scene):
    """A customer in a shop, with nobody on the line, so that only the rules on orders are on trial."""

    def broken(self, tool, **arguments):
        """Make a call that must succeed, and return the ids of the rules that it broke. A row stands for its id."""

        def plain(value):
            if isinstance(value, list):
                return [plain(each) for each in value]
            return value.get("code", value["id"]) if isinstance(value, dict) else value

        dispatcher = Dispatcher(self.state, Assignment(t.board.agent_id, {"retail": "agent"}))
        result = dispatcher.call(tool, {name: plain(value) for name, value in arguments.items()})
        assert result.ok, result.error
        return {breach.rule for breach in read_calls(self.state.connection)[-1].breaches}


@pytest.fixture
def open_shop():
    borrowed = []

    def make(name):
        borrowed.append((f"retail/{name}", pool.borrow(f"retail/{name}")))
        return Shop(borrowed[-1][1], random.Random(7), "", None)

    yield make
    for key, state in borrowed:
        pool.give_back(key, state)


@pytest.fixture
def shop(open_shop):
    return open_shop("fernhollow")
