import pytest

import workfloor
from tau2_data import SHARED, imported, write_tiny


@pytest.fixture
def tiny(tmp_path):
    """The made-up folder, imported. Import it again after changing it."""
    with imported(write_tiny(tmp_path / "data"), tmp_path / "home"):
        yield tmp_path / "data"


@pytest.fixture(scope="session")
def real_home(tmp_path_factory):
    with imported(SHARED, tmp_path_factory.mktemp("tau2")) as home:
        return home


@pytest.fixture
def real(real_home, monkeypatch):
    """τ²-bench's own data, imported."""
    monkeypatch.setenv("WORKFLOOR_HOME", str(real_home))


@pytest.fixture
def graded():
    def play(task_id, calls, strict=False):
        with workfloor.start(task_id) as episode:
            for call in calls:
                episode.call(*call)
            return episode.grade(strict)

    return play
