import pytest

from workfloor.shared_state.changes import last_change


@pytest.fixture
def domain():
    return "csm"


@pytest.fixture
def admin(build, clerk):
    return clerk(build.admin())


@pytest.fixture
def account(build):
    return build.account()


@pytest.fixture
def asset(build, account):
    return build.asset(account)


@pytest.fixture
def customer(build, clerk, account):
    """The account's primary contact, who is an admin."""
    return clerk(build.primary(account))


@pytest.fixture
def case(build, account, asset):
    """In progress under gold cover round the clock, with both of its SLAs running."""
    build.cover(account, "gold", hours="24x7")
    return build.case(asset, responded=False)


@pytest.fixture
def automatic(state):
    """`automatic(call, **arguments)` makes the call, and gives the tables that the system changed by itself."""

    def run(call, **arguments):
        start = last_change(state.connection)
        call(**arguments)
        rows = state.query("SELECT table_name FROM _changes WHERE seq > ? AND automatic", start)
        return {row["table_name"].removeprefix("csm_") for row in rows}

    return run
