"""The scenarios that come with Workfloor."""

from functools import cache
from pathlib import Path

import yaml

from workfloor.scenarios.store.scenario import Event, Opening, Scenario
from workfloor.shared_state.store.terms import Terms

FOLDER = Path(__file__).with_name("scenarios")


@cache
def built_in() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.glob("*.yaml")))


@cache
def find_scenario(name: str) -> Scenario | None:
    """None if there is no such scenario."""
    if name not in built_in():
        return None
    given = yaml.safe_load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"))
    money = {"cash", "overhead", "listing_fee", "late_fee", "storage"}

    def cents(values: dict[str, float]) -> dict[str, object]:
        return {f"{k}_cents" if k in money else k: round(v * 100) if k in money else v for k, v in values.items()}

    length = {key: given.pop(key) for key in ("days", "window_hours", "operations") if key in given}
    events = tuple(
        Event(**{k: tuple(v) if isinstance(v, list) else v for k, v in each.items()})
        for each in given.pop("events", ())
    )
    terms, opening = Terms(**length, **cents(given.pop("terms", {}))), Opening(**cents(given.pop("opening", {})))
    return Scenario(name, **{**given, "starts": str(given["starts"])}, terms=terms, opening=opening, events=events)
