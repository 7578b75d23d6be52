"""What a run is made of: a record of each episode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from workfloor.harness.attempts import STORED, Attempt
from workfloor.harness.settings import Settings

__all__ = ["Attempt", "Record", "Run", "Settings"]


@dataclass(frozen=True)
class Record:
    """One episode, as it ended. A run of format 1 has the defaults for all that follows `attempt`."""

    task: str
    trial: int
    domain: str
    family: str
    feasible: bool
    content_version: str
    outcome: str
    """The grade's, or `error` where the agent had no fair attempt."""
    score: float | None
    declined: bool
    reason: str | None
    """The first reason why it did not pass."""
    explanation: str
    grade: dict[str, Any]
    calls: Sequence[dict[str, Any]]
    seconds: float
    attempt: Attempt
    request: str | None = None
    reference_calls: int | None = None
    """The task's length."""
    statuses: Mapping[str, int] = field(default_factory=dict)
    """How many calls ended with each status of the call log."""
    failure_kinds: Sequence[str] = ()
    """Of a `fail`: each of `failures.KINDS` that applies, the likeliest cause first."""
    baselines: Mapping[str, float] = field(default_factory=dict)
    """What `do-nothing` and `always-decline` score on this task. 1 is a pass."""
    tries: int = 1
    """Every try but the last ended in `error`."""
    retried_cost_usd: float | None = None
    """What those earlier tries cost, beyond what this one took up from them."""
    trajectory: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    """In ATIF. It is stored in a file of its own, and is not read back with the record."""
    side_usage: Mapping[str, Any] = field(default_factory=dict)
    """The `usage` and `cost_usd` of the `customer` and the `judge`, over every try. Neither is in the agent's."""

    @property
    def imported_data(self) -> str:
        """The digest of the data that an imported task was graded on. Empty for any other task."""
        return str(self.grade.get("imported_data") or "") if isinstance(self.grade, dict) else ""

    @property
    def side_cost_usd(self) -> float:
        """As far as it is known."""
        return float(sum(each["cost_usd"] or 0 for each in self.side_usage.values()))

    @property
    def spent_usd(self) -> float | None:
        """The cost of every try, as far as it is known."""
        known = [cost for cost in (self.attempt.cost_usd, self.retried_cost_usd) if cost is not None]
        return sum(known) if known else None

    def as_json(self) -> dict[str, Any]:
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        del own["attempt"], own["trajectory"]
        return {**own, **self.attempt.as_json()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Raises TypeError if it is not what `as_json` gives, now or in an earlier format."""
        own = {name: value for name, value in stored.items() if name not in STORED}
        own["failure_kinds"] = tuple(own.get("failure_kinds", ()))
        return cls(**own, attempt=Attempt.from_json(stored))


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: Settings
    content_version: str
    planned: int
    """How many episodes it has when it is complete."""
    records: Sequence[Record]

    @property
    def spent_usd(self) -> float:
        """What counts against a limit on the run's money."""
        return sum(
            self.charge(each.attempt) + (each.retried_cost_usd or 0) + each.side_cost_usd for each in self.records
        )

    def charge(self, attempt: Attempt) -> float:
        """One try's cost, or as much of it as is known."""
        return self.settings.tariff.known_cost(attempt.usage) if attempt.cost_usd is None else attempt.cost_usd
