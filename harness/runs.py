"""What a run is made of: its settings, and a record of each episode."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from workfloor.servers.assignment import RULE_MODES, TOOL_SETS
from workfloor.shared_state.errors import InputError, unknown

SPLITS = ("train", "test")

Stop = Literal["finished", "turns", "time", "context", "error"]


@dataclass(frozen=True)
class Settings:
    """All that can change a run's grades. A run resumes only under the same."""

    pattern: str
    agent: str
    model: str | None = None
    trials: int = 1
    rules: str = "audit"
    tools: str = "all"
    strict: bool = False
    split: str | None = None
    max_calls: int | None = None
    timeout: float = 900
    base_url: str | None = None

    def __post_init__(self) -> None:
        if self.rules not in RULE_MODES:
            raise InputError(unknown("rules mode", self.rules, RULE_MODES))
        if self.tools not in TOOL_SETS:
            raise InputError(unknown("tool set", self.tools, TOOL_SETS))
        if self.split is not None and self.split not in SPLITS:
            raise InputError(unknown("split", self.split, SPLITS))
        if not 1 <= self.trials <= 1000:
            raise InputError(f"--trials must be from 1 to 1000, not {self.trials}.")
        if self.max_calls is not None and self.max_calls < 0:
            raise InputError(f"--max-calls must be 0 or more, not {self.max_calls}.")
        if not 0 < self.timeout < math.inf:
            raise InputError(f"--timeout must be a number of seconds above 0, not {self.timeout:g}.")
        if self.base_url is not None:
            _check_url(self.base_url)


@dataclass(frozen=True)
class Attempt:
    """An agent's own account of an episode. What it does not know is None."""

    stop: Stop = "finished"
    """Why it ended: by itself; out of turns, time or context; or by a fault that is not the agent's."""
    answer: str | None = None
    error: str | None = None
    harness_version: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    """With those read from and written to the provider's cache."""
    output_tokens: int | None = None
    cost_usd: float | None = None


@dataclass(frozen=True)
class Record:
    """One episode, as it ended."""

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

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        attempt = fields.pop("attempt")
        return {**fields, **attempt}


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: Settings
    content_version: str
    planned: int
    """How many episodes it has when it is complete."""
    records: Sequence[Record]


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("--base-url must be an http or https address, such as http://127.0.0.1:4000.")
    if "@" in parts.netloc or parts.query:
        raise InputError("--base-url is stored with the run, so it may hold no login or query. Put keys in variables.")
