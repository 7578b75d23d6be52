"""A scenario: the platform's terms, how the shop opens, and what will happen to it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING

from workfloor.policies.store.roles import OWNER
from workfloor.shared_state.store.terms import Terms

if TYPE_CHECKING:
    from workfloor.servers.store.market.shocks import Notice

DIGEST_LENGTH = 12


@dataclass(frozen=True)
class Event:
    """A shock, before a seed has chosen its suppliers and its exact day. Days count from 0, the opening."""

    kind: str
    day: int
    size: int = 0
    """Days for a delay, dollars for a bill, nothing for a failure, and otherwise per cent."""
    lasts: int | None = None
    """Days. None is for good."""
    ramp: int = 0
    """The days that it takes to reach its size."""
    give_or_take: int = 0
    """The seed moves it by up to this many days."""
    notice: "Notice" = "silent"
    warning: int = 0
    """How many days ahead the alert or the rumour comes."""
    categories: tuple[str, ...] = ()
    """For demand, rivals and stock_loss. None given is all."""
    suppliers: tuple[int, ...] = ()
    """For the kinds that strike suppliers: by rank in what the shop buys, where 1 is the largest."""
    countries: tuple[str, ...] = ()
    """In place of `suppliers`: all of those in these countries."""


@dataclass(frozen=True)
class Opening:
    cash_cents: int = 1_400_000
    stock_percent: int = 100
    """Of what the history left."""
    listings: int | None = None
    """How many lines stay listed. The others are unlisted, and their stock is gone. None is all."""
    rating: float | None = None
    """None is what the history left."""


@dataclass(frozen=True)
class Scenario:
    name: str
    about: str = ""
    split: str = "train"
    starts: str = "2026-03-02"
    role: str = OWNER
    terms: Terms = field(default_factory=Terms)
    opening: Opening = field(default_factory=Opening)
    events: tuple[Event, ...] = ()

    @property
    def digest(self) -> str:
        """A hash of all but its name."""
        content = json.dumps(asdict(replace(self, name="")), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:DIGEST_LENGTH]
