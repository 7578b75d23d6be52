"""Moments as the state holds them: UTC text, such as `2026-03-10T09:30:00Z`, which sorts in time order."""

from datetime import UTC, date, datetime, timedelta
from functools import cache
from importlib import resources
from zoneinfo import ZoneInfo


def parse(moment: str) -> datetime:
    return datetime.fromisoformat(moment)


def write(when: datetime) -> str:
    return when.astimezone(UTC).isoformat(timespec="seconds")[:-6] + "Z"


def shift(moment: str, *, days: float = 0, hours: float = 0, minutes: float = 0) -> str:
    return write(parse(moment) + timedelta(days=days, hours=hours, minutes=minutes))


def shift_day(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days=days)).isoformat()


@cache
def zone(name: str) -> ZoneInfo:
    """A time zone from the `tzdata` package, since the machine's own rules differ from one system to the next."""
    with resources.files("tzdata.zoneinfo").joinpath(name).open("rb") as file:
        return ZoneInfo.from_file(file, key=name)
