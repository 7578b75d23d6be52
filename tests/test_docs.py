import re
from pathlib import Path

import pytest

import workfloor
from workfloor.scenarios.catalogue import family_names, load_family
from workfloor.servers.registry import load_server

ROOT = Path(__file__).parent.parent


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_readmes_python_example_passes_its_task(capsys):
    (example,) = re.findall(r"```python\n(.*?)```", read("README.md"), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out.endswith("\npass\n")


def test_the_readme_gives_the_present_counts():
    tools, tasks, families = len(load_server("itsm").tools), len(workfloor.tasks("itsm/*")), len(family_names("itsm"))
    assert f"{tools} tools, four companies, and {tasks} pinned tasks in {families} families" in read("README.md")


def test_the_manual_lists_every_family_with_its_split():
    listed = dict(re.findall(r"^\| `(\w+)`[^|]*\| (train|test) \|", read("docs/itsm.md"), re.MULTILINE))
    assert listed == {name: load_family("itsm", name).split for name in family_names("itsm")}


@pytest.mark.parametrize("family", re.findall(r"`(\w+)` \(core\)", read("docs/itsm.md")))
def test_the_core_tools_are_enough_for_the_families_that_the_manual_marks(family):
    for task in workfloor.tasks(f"itsm/{family}/*"):
        with workfloor.start(task.id, tools="core") as episode:
            assert all(episode.call(*call).ok for call in workfloor.solve(task.id))
            assert episode.grade().outcome == "pass"
