import pytest

from stored_runs import workfloor_in
from tau2_data import imported, write_tiny
from workfloor.scenarios.tau2.importing import import_folder

RUN = ("run", "tau2/retail/*", "--agent", "reference", "--out")


@pytest.fixture
def data(tmp_path):
    write_tiny(tmp_path / "data")
    with imported(tmp_path / "data", tmp_path / "home"):
        yield tmp_path / "data"


def test_a_run_goes_on_only_with_the_data_that_it_began_with(tmp_path, data):
    policy = data / "retail" / "policy.md"
    first = policy.read_bytes()
    assert workfloor_in(tmp_path, *RUN, "old").returncode == 0
    policy.write_bytes(first + b"Be brief.")
    import_folder(data)

    for command in ((*RUN, "old"), ("regrade", "old")):
        refused = workfloor_in(tmp_path, *command)
        assert (refused.returncode, "other imported retail data" in " ".join(refused.stderr.split())) == (2, True)
    assert workfloor_in(tmp_path, *RUN, "new").returncode == 0
    assert "different imported data" in " ".join(workfloor_in(tmp_path, "report", "old", "new").stdout.split())

    policy.write_bytes(first)
    import_folder(data)
    assert workfloor_in(tmp_path, "regrade", "old").returncode == 0
