import pytest

from workfloor.shared_state import clock
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.changes import last_change


class Clerk:
    """`clerk.get_incident(incident_id=row)` makes a call that must succeed. A row stands for its id."""

    def __init__(self, dispatcher):
        self.dispatcher, self.id = dispatcher, dispatcher.assignment.actor

    def __getattr__(self, tool):
        def call(**arguments):
            result = self._call(tool, arguments)
            assert result.ok, f"{tool}: {result.error}"
            return result.data

        return call

    def refusal(self, tool, /, **arguments):
        """The error of a call that must be invalid or forbidden, and change nothing."""
        connection = self.dispatcher.state.connection
        before = last_change(connection)
        result = self._call(tool, arguments)
        assert read_calls(connection)[-1].status in ("invalid", "forbidden"), result.text
        assert last_change(connection) == before
        return result.error

    def _call(self, tool, arguments):
        return self.dispatcher.call(f"itsm_{tool}", {name: _plain(value) for name, value in arguments.items()})


def _plain(value):
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value["id"] if isinstance(value, dict) else value


@pytest.fixture
def clerk(acting_as):
    """Makes a `Clerk` for a person. Rules are only audited, so they stop nothing."""
    return lambda person: Clerk(acting_as(person))


@pytest.fixture
def admin(build, clerk):
    return clerk(build.staff("admin"))


@pytest.fixture
def has():
    """`has(row, state="new")` is true if the row has these values, and fails with the difference if not."""

    def check(row, **values):
        assert {name: row[name] for name in values} == {name: _plain(value) for name, value in values.items()}
        return True

    return check


@pytest.fixture
def at(state):
    """`at(days=-2)` is two days ago."""
    return lambda **span: clock.shift(state.now, **span)


@pytest.fixture
def day(state):
    """`day(-2)` is the day before yesterday."""
    return lambda days: clock.shift_day(state.today, days)
