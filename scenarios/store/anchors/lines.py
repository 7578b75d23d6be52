"""What an operator has noted about each line, and about each offer of it."""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Self

from workfloor.shared_state.schema import Row


class Offer(NamedTuple):
    sku_id: str
    supplier_id: str
    unit_cents: int
    minimum_order: int
    lead_days: int
    freight_cents: int

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls._make(row[name] for name in cls._fields)


@dataclass(eq=False)
class Line:
    """A product, or a design that might become one."""

    product_id: str | None
    category: str
    price: int
    rival: int
    suggested: int
    listed: bool = False
    listed_on: float = -100
    interest: int = 100
    offers: dict[str, Offer] = field(default_factory=dict)
    supplier_id: str | None = None
    """Whom it was last bought from."""
    available: int = 0
    incoming: int = 0
    arrives: float = 0
    """The day on which the incoming units are expected."""
    cost: float = 0
    """Of a unit in stock."""
    sold: float = 0
    exposure: float = 0
    """What it would have sold at a rate of one. Both fade with time."""
    facts: str | None = None
    """What its description should say, once that has been looked up."""
    well_described: bool = False
    """True once nothing more can be done for its listing."""
    planned_on: float = -100
    number: int = field(default_factory=count().__next__)
    """Puts a set of lines in the order in which they were first noted."""
