"""What differs from one company's handbook to the next. An imported world has the defaults, and no rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from workfloor.shared_state.airline.tables import CABINS


def _usual_free_bags() -> dict[str, Sequence[int]]:
    return {"regular": (0, 1, 2), "silver": (1, 1, 2), "gold": (1, 2, 3)}


@dataclass(frozen=True)
class Values:
    free_bags: Mapping[str, Sequence[int]] = field(default_factory=_usual_free_bags)
    """For each membership, a passenger's free bags in each cabin, from the lowest."""
    most_bags: int = 4
    """For each passenger."""
    most_passengers: int = 4
    alone_from_age: int = 15
    most_gift_cards: int = 2
    most_certificates: int = 1
    grace_hours: int = 24
    """For this long after it is booked, any reservation can be cancelled."""
    refundable_cabins: Sequence[str] = ("business",)
    insured_reasons: Sequence[str] = ("illness or injury", "a death in the family")
    flexible_members: Sequence[str] = ()
    """They may change flights even in basic economy."""
    transferable_cabins: Sequence[str] = ("economy", "business")
    """In these a seat may be given to another person."""
    compensated_members: Sequence[str] = ("silver", "gold")
    compensated_cabins: Sequence[str] = ("business",)
    cancellation_dollars: int = 120
    delay_dollars: int = 40

    def allowance(self, membership: str, cabin: str, passengers: int) -> int:
        """The free bags of a whole reservation."""
        return self.free_bags[membership][CABINS.index(cabin)] * passengers
