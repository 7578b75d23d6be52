import os
import random
import tempfile

import pytest


def pytest_configure(config):
    """Keep the tests out of the user's own data folder. Workers inherit the variable, so worlds are built once."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        home = tempfile.TemporaryDirectory(prefix="workfloor-tests-")
        config.add_cleanup(home.cleanup)
        os.environ["WORKFLOOR_HOME"] = os.environ.get("WORKFLOOR_TEST_HOME") or home.name


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skips((yield))


def _refuse_skips(report):
    if report.skipped and os.environ.get("WORKFLOOR_TEST_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"No test may skip here: {report.longrepr}"
    return report


@pytest.fixture
def state():
    """A company's world, in a transaction that is rolled back afterwards."""
    from workfloor.scenarios import pool
    from workfloor.scenarios.company.firms import FIRMS

    firm = next(iter(FIRMS))
    borrowed = pool.borrow(firm)
    yield borrowed
    pool.give_back(firm, borrowed)


@pytest.fixture
def build(state):
    from workfloor.scenarios.itsm.world.builder import Builder

    return Builder(state, random.Random(7))


@pytest.fixture
def acting_as(state):
    """Makes a dispatcher on `state` for a person, with the role that they have."""
    from workfloor.servers.assignment import Assignment, role_of
    from workfloor.servers.dispatcher import Dispatcher

    def make(person, **settings):
        roles = {"itsm": role_of(state, person["id"], "itsm")}
        return Dispatcher(state, Assignment(person["id"], roles, **settings))

    return make
