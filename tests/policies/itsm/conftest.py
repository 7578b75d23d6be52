"""Scenarios for rules. The company is Alderwick, whose values are in `scenarios/company/firms.py`."""

import pytest

from workfloor.shared_state import clock
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.changes import last_change, net, read_changes


class Steps:
    """`do.add_comment(ticket_id=do.NEW, text="Hi")` is a step for `broken`. A row stands for its id."""

    NEW = object()
    """The id that the latest `create_incident`, `create_problem`, `create_change` or `create_request` returned."""

    def __getattr__(self, tool):
        return lambda **arguments: (tool, arguments)

    def comment(self, ticket, text="Here is where things stand."):
        return self.add_comment(ticket_id=ticket, text=text)

    def notify(self, recipient, ticket):
        return self.send_notification(recipient_id=recipient, ticket_id=ticket, subject="News", body="Please look.")

    def resolve(self, incident, code="fixed"):
        return self.resolve_incident(incident_id=incident, code=code, notes="Done.")


@pytest.fixture
def do():
    return Steps()


@pytest.fixture
def broken(state, acting_as):
    """Makes calls that must all succeed, and returns the ids of the rules broken. The calls are then undone."""

    def run(person, *steps):
        connection, dispatcher, new = state.connection, acting_as(person), None

        def plain(value):
            if isinstance(value, list):
                return [plain(each) for each in value]
            return new if value is Steps.NEW else value["id"] if isinstance(value, dict) else value

        start = last_change(connection)
        connection.execute("SAVEPOINT scenario")
        for tool, arguments in steps:
            result = dispatcher.call(
                f"itsm_{tool}", {name: plain(value) for name, value in arguments.items() if value is not None}
            )
            assert result.ok, f"{tool}: {result.error}"
            if tool in ("create_incident", "create_problem", "create_change", "create_request"):
                new = result.data["id"]
        breaches = [breach for call in read_calls(connection) for breach in call.breaches]
        breaches += dispatcher.judge(net(read_changes(connection, after=start)), follow_ups=True)
        connection.execute("ROLLBACK TO scenario")
        connection.execute("RELEASE scenario")
        return {breach.rule for breach in breaches}

    return run


@pytest.fixture
def admin(build):
    """Someone whom no role stops, so that only the rules are on trial."""
    return build.staff("admin")


@pytest.fixture
def at(state):
    """`at(days=-2)` is two days ago."""
    return lambda **span: clock.shift(state.now, **span)


@pytest.fixture
def day(state):
    """`day(-2)` is the day before yesterday."""
    return lambda days: clock.shift_day(state.today, days)
