"""Events that disturb the market, and what the shop is told of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Notice = Literal["announced", "rumoured", "silent", "false_rumour"]

ON_CATEGORIES = ("demand", "rivals", "stock_loss")
ON_SUPPLIERS = ("cost", "tariff", "delay", "defects", "failure")
SUDDEN = ("failure", "stock_loss", "bill")
"""These happen once. The others last."""


@dataclass(frozen=True)
class Shock:
    """Days count from the opening, which is 0."""

    kind: str
    subjects: Sequence[str]
    """Categories, or suppliers' ids."""
    names: str
    """The subjects, as a sentence names them."""
    size: int
    """Days for a delay, dollars for a bill, and otherwise per cent."""
    starts: int
    ends: int | None
    ramp: int
    """The days that it takes to reach its size."""
    notice: Notice
    told: int

    def strength(self, day: float) -> float:
        """How much of its size is in force, from 0 to 1."""
        if self.notice == "false_rumour" or day < self.starts or (self.ends is not None and day >= self.ends):
            return 0.0
        return min(1.0, (day - self.starts) / self.ramp) if self.ramp else 1.0


_ALERTS = {
    "demand": "The marketplace expects {size}% {more} shoppers for {names} {period}.",
    "rivals": "Rival shops have published prices {size}% {higher} for {names} {period}.",
    "cost": "Prices at {names} will be {size}% {higher} {period}.",
    "tariff": "A duty of {size}% will be added to goods ordered from {names} {period}.",
    "delay": "Orders placed with {names} will take {size} more days {period}.",
    "defects": "Inspectors expect {size}% of the goods delivered by {names} to be defective {period}.",
    "failure": "{names} will cease trading on {starts}. What has not been delivered by then is lost.",
    "stock_loss": "Flooding at the warehouse will destroy about {size}% of the stock of {names} on {starts}.",
    "bill": "A one-off bill of ${size:,} will be taken from the shop's cash on {starts}.",
}
_RUMOURS = {
    "demand": "Trade watchers think that interest in {names} may soon {rise}.",
    "rivals": "There is talk that rivals' prices for {names} may soon {rise}.",
    "cost": "Prices at {names} may soon {rise}, say people in the trade.",
    "tariff": "Officials are said to be weighing a duty on goods from {names}.",
    "delay": "Forwarders speak of hold-ups ahead on the routes used by {names}.",
    "defects": "Buyers are grumbling about workmanship at {names}.",
    "failure": "Creditors are said to be uneasy about {names}.",
    "stock_loss": "The warehouse that holds {names} is said to be at risk of flooding.",
    "bill": "Sellers on the marketplace may soon face an unexpected bill.",
}


def wording(shock: Shock, starts: str, ends: str | None) -> str:
    """An alert gives dates and a size. A rumour gives neither, and reads the same whether or not it is true."""
    up = shock.size > 0
    period = f"from {starts}" + (f" until {ends}" if ends else "")
    return (_ALERTS if shock.notice == "announced" else _RUMOURS)[shock.kind].format(
        names=shock.names,
        size=abs(shock.size),
        starts=starts,
        period=f"{period}, building up over {shock.ramp} days" if shock.ramp else period,
        more="more" if up else "fewer",
        higher="higher" if up else "lower",
        rise="rise" if up else "fall",
    )
