"""What differs from one shop's handbook to the next. An imported world has the defaults, and no rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from workfloor.policies.rules import listed


@dataclass(frozen=True)
class Values:
    refunds_to_gift_cards: bool = True
    """Money may go back to a gift card, as well as to the method that paid."""
    final_sale: list[str] = field(default_factory=list)
    """The names of the products that cannot be returned or exchanged."""
    unserved: Mapping[str, str] = field(default_factory=dict)
    """The places that the shop does not ship to, each by its postal code."""
    return_limit_cents: int = 50_000
    """A human agent takes over a return that is worth more."""
    faults_go_to_humans: bool = False
    """A human agent takes over when an item arrived damaged or does not work."""

    def words(self) -> dict[str, str]:
        faults = "is also a reason to transfer" if self.faults_go_to_humans else "is returned or exchanged as any other"
        cards = " or to one of the customer's gift cards" if self.refunds_to_gift_cards else ""
        return {
            "refunds_go": f"to the method that pays for the order{cards}",
            "final_sale": listed(self.final_sale) or "none",
            "unserved": listed([f"{name} ({code})" for code, name in self.unserved.items()], "or") or "other countries",
            "return_limit": f"${self.return_limit_cents / 100:,.2f}",
            "a_faulty_item": faults,
        }
