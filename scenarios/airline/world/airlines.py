"""The three airlines. Each flies in its own region, and gives the handbook its own values."""

from dataclasses import dataclass

from workfloor.policies.airline.values import Values


@dataclass(frozen=True)
class Airline:
    name: str
    code: str
    """What its flight numbers begin with."""
    region: str
    """A list in `words.toml`."""
    now: str
    values: Values


AIRLINES = {
    "ternhaven": Airline("Ternhaven Airways", "TV", "east", "2026-04-14T13:20:00", Values()),
    "sagewind": Airline(
        "Sagewind Air",
        "SG",
        "west",
        "2026-09-17T14:05:00",
        Values(
            free_bags={"regular": (0, 0, 1), "silver": (0, 1, 2), "gold": (1, 2, 2)},
            most_bags=3,
            most_passengers=5,
            alone_from_age=12,
            most_gift_cards=3,
            grace_hours=48,
            insured_reasons=("illness or injury", "severe weather", "jury duty"),
            flexible_members=("gold",),
            transferable_cabins=("business",),
            compensated_members=("gold",),
            compensated_cabins=("economy", "business"),
            cancellation_dollars=90,
            delay_dollars=35,
        ),
    ),
    "meadowlark": Airline(
        "Meadowlark Lines",
        "MW",
        "central",
        "2026-06-22T12:40:00",
        Values(
            free_bags={"regular": (1, 1, 2), "silver": (1, 2, 3), "gold": (2, 3, 4)},
            most_bags=5,
            most_passengers=6,
            alone_from_age=17,
            most_gift_cards=1,
            most_certificates=2,
            grace_hours=12,
            refundable_cabins=("economy", "business"),
            insured_reasons=("a death in the family", "severe weather", "losing a job"),
            flexible_members=("silver", "gold"),
            compensated_members=("gold",),
            cancellation_dollars=150,
            delay_dollars=60,
        ),
    ),
}
