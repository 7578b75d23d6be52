import random

import pytest

from workfloor.shared_state import clock
from workfloor.shared_state.hours import BusinessHours

LONDON = BusinessHours("Europe/London", 9, 17, frozenset({"2026-04-03", "2026-04-06"}))


@pytest.mark.parametrize(
    ("start", "minutes", "due"),
    [
        ("2026-03-10T10:00:00Z", 120, "2026-03-10T12:00:00Z"),
        ("2026-03-10T16:00:00Z", 60, "2026-03-10T17:00:00Z"),
        ("2026-03-10T16:00:00Z", 61, "2026-03-11T09:01:00Z"),
        ("2026-03-14T12:00:00Z", 30, "2026-03-16T09:30:00Z"),
        pytest.param("2026-03-27T16:00:00Z", 120, "2026-03-30T09:00:00Z", id="clocks go forward"),
        pytest.param("2026-04-02T15:00:00Z", 120, "2026-04-07T09:00:00Z", id="two holidays"),
    ],
)
def test_time_passes_only_in_business_hours(start, minutes, due):
    assert LONDON.add(start, minutes) == due


def test_between_undoes_add():
    rng = random.Random(1)
    for _ in range(200):
        start, minutes = clock.shift("2026-03-01T00:00:00Z", minutes=rng.randrange(80_000)), rng.randrange(1, 9000)
        assert LONDON.between(start, LONDON.add(start, minutes)) == minutes
