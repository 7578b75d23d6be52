import pytest


@pytest.fixture
def domain():
    return "hr"


@pytest.fixture
def admin(build, clerk):
    """An admin who is in no group, and so sees no restricted case."""
    return clerk(build.new_staff("admin"))


@pytest.fixture
def agent(build, clerk):
    return clerk(build.new_staff("agent", build.hr_group("HR Service Centre")))


@pytest.fixture
def lead(build):
    return build.lead()


@pytest.fixture
def person(build, lead):
    """A direct report of `lead`."""
    return build.person(manager_id=lead["id"])
