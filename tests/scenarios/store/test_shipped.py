import json

import workfloor
from workfloor.scenarios.store import calibrations, gates, shelf

MEND = "Run `workfloor calibrate --ship`."


def test_the_shipped_calibrations_were_made_by_this_store():
    assert json.loads(calibrations.SHIPPED.read_bytes())["version"] == calibrations.store_version(), MEND


def test_every_pinned_task_and_no_other_has_a_shipped_calibration():
    assert set(calibrations.shipped()) == {task.id for task in workfloor.tasks("store/*")}, MEND


def test_the_shipped_calibrations_meet_the_four_gates():
    shipped = calibrations.shipped()
    assert shipped, MEND
    for family in shelf.families():
        seeds = {task.id: shipped[task.id] for task in workfloor.tasks(f"store/{family}/*")}
        for task_id, own in seeds.items():
            assert list(gates.faults(own, list(seeds.values())).values()) == [None] * 4, task_id
