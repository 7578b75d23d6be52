"""Made-up calibrations, and a home of its own for a test that keeps or damages some."""

from workfloor.scenarios.store.calibration import Calibration, Showing
from workfloor.scenarios.store.score import Performance
from workfloor.shared_state import storage

SOUND = {
    "do_nothing": -100,
    "absentee": 0,
    "blast_list": 200,
    "rule_based": 700,
    "smart_triage": 1000,
    "exploiter": -500,
    "clairvoyant": 1400,
}


def made_up(**dollars):
    """A calibration that meets every gate, but for the anchors whose growth is given."""
    showings = {}
    for name, growth in (SOUND | dollars).items():
        served, played = float(name not in ("do_nothing", "absentee")), 0 if name == "do_nothing" else 4
        showings[name.replace("_", "-")] = Showing(Performance(growth * 100, served, served, played, 4), 9, {})
    return Calibration(showings)


def move_home(monkeypatch, folder):
    """Shops take seconds to build, so the new home shares those of the old."""
    worlds = (storage.home() / "worlds").resolve()
    worlds.mkdir(parents=True, exist_ok=True)
    folder.mkdir()
    (folder / "worlds").symlink_to(worlds, target_is_directory=True)
    monkeypatch.setenv("WORKFLOOR_HOME", str(folder))
    return folder
