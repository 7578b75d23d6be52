import pytest


@pytest.fixture
def admin(build, clerk):
    return clerk(build.staff("admin"))
