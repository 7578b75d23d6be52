"""The sums behind smart-triage: what a price or a purchase order is worth, on an outlook. Money is cents."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from workfloor.scenarios.store.anchors.lines import Line, Offer
from workfloor.scenarios.store.anchors.outlook import Outlook, share_willing
from workfloor.shared_state.schema import Row

PRICE_STEPS = (0.62, 0.7, 0.77, 0.83, 0.89, 0.95, 1.01, 1.08, 1.16, 1.25, 1.36, 1.5)
"""Against the price that half of the shoppers accept."""
QUANTITY_STEPS = (0.75, 0.9, 1.1)
RETURNED = 0.05
POSTAGE_CENTS = 200
"""A unit's share."""
DEFECT_HARM = 2.0
"""A defect costs its refund, and as much again through the rating."""
KEEPS_VALUE = 0.88
"""Of a unit that is left over while there is still time to sell it."""
LATENESS_DAYS = 0.5
SAFETY_DAYS = 4
HEADS_UP_DAYS = 2.5
"""How long before a supplier's terms worsen it stocks up."""
RUMOURED_FAILURE = 0.5
NEW_LISTING = 0.85


class Repricing(NamedTuple):
    gain: float
    price: int


class Purchase(NamedTuple):
    gain: float
    offer: Offer
    quantity: int


@dataclass(frozen=True)
class Planner:
    outlook: Outlook
    terms: Row
    day: float
    cover_days: float
    """How far ahead it buys."""

    def repricing(self, line: Line) -> Repricing:
        """The best price, and what it gains over the present one."""
        outlook, (fair, steepness) = self.outlook, self.outlook.curve(line)
        end, offer = self._end(), self._usual_offer(line)
        refilled = min(end, line.arrives if line.incoming else self.day + offer.lead_days if offer else end)
        refilled = max(refilled, self.day)
        before, after = outlook.shoppers(line, self.day, refilled), outlook.shoppers(line, refilled, end)
        leftover = (line.cost or (offer.unit_cents if offer else 0)) * self._kept(end)
        wasted = offer.unit_cents * (1 - self._kept(end)) if offer else 0

        def worth(price: float) -> float:
            share, net = share_willing(price, fair, steepness), self.net(price)
            early = expected_sales(before * share, line.available)
            late = expected_sales(after * share, line.available + line.incoming - early)
            more = 0.0
            if offer:
                unmet = after * share - late
                spare = max(0, offer.minimum_order - unmet) * wasted
                more = max(0, unmet * (net - offer.unit_cents) - offer.freight_cents - spare)
            return (early + late) * (net - leftover) + more

        best, price = max((worth(fair * step), fair * step) for step in PRICE_STEPS)
        return Repricing(best - worth(line.price), round(price))

    def purchase(self, line: Line, price: int, budget: float) -> Purchase | None:
        """The purchase order that gains most, among those that should not wait."""
        share = self.outlook.willing(line, price) * (1 if line.listed else NEW_LISTING)
        urgent = [offer for offer in line.offers.values() if self._is_time(line, offer, share)]
        if not urgent:
            return None
        options = (self._from_offer(line, offer, price, share, budget) for offer in line.offers.values())
        best = max((each for each in options if each), default=None)
        return best if best and best.gain > 0 and best.offer in urgent else None

    def earnings(self, line: Line) -> float:
        """Roughly what the line will earn from now on."""
        end, offer = self._end(), self._usual_offer(line)
        demand = self.outlook.shoppers(line, self.day, end) * self.outlook.willing(line, line.price)
        from_stock = expected_sales(demand, line.available + line.incoming)
        bought = max(0, self.net(line.price) - offer.unit_cents) * (demand - from_stock) if offer else 0
        return from_stock * (self.net(line.price) - line.cost * self._kept(end)) + bought

    def net(self, price: float) -> float:
        """What a sale brings in."""
        kept = 1 - self.terms["commission_percent"] / 100 - RETURNED
        return float(price * kept - POSTAGE_CENTS - self.terms["shipping_unit_cents"] / 2)

    def _from_offer(self, line: Line, offer: Offer, price: int, share: float, budget: float) -> Purchase | None:
        outlook, end = self.outlook, self._end()
        arrives = self.day + offer.lead_days + LATENESS_DAYS
        affordable = int((budget - offer.freight_cents) // offer.unit_cents)
        if arrives >= end or affordable < offer.minimum_order:
            return None
        held = line.available + line.incoming
        held_then = held - expected_sales(outlook.shoppers(line, self.day, arrives) * share, held)
        demand = outlook.shoppers(line, arrives, end) * share
        anyway = expected_sales(demand, held_then)
        leftover = offer.unit_cents * self._kept(end)
        net = self.net(price) - price * DEFECT_HARM * outlook.defects(offer.supplier_id, arrives)
        survives = self._survival(line, offer, arrives)

        def option(step: float) -> Purchase:
            quantity = min(affordable, max(offer.minimum_order, round(demand * step - held_then)))
            sold = expected_sales(demand, held_then + quantity * survives) - anyway
            income = sold * (net - leftover) + quantity * survives * leftover
            return Purchase(income - quantity * offer.unit_cents - offer.freight_cents, offer, quantity)

        return max(map(option, QUANTITY_STEPS))

    def _is_time(self, line: Line, offer: Offer, share: float) -> bool:
        """Whether stock would run low before a later order could arrive, or the offer is about to get worse."""
        for topic in ("cost", "tariff", "delay"):
            for news in self.outlook.about(topic, offer.supplier_id):
                if news.size > 0 and 0 < news.starts - self.day <= HEADS_UP_DAYS:
                    return True
        until = min(self.outlook.days, self.day + offer.lead_days + SAFETY_DAYS)
        needed = self.outlook.shoppers(line, self.day, until) * share
        return line.available + line.incoming < needed + math.sqrt(needed)

    def _survival(self, line: Line, offer: Offer, arrives: float) -> float:
        """The share of an order that will reach the shelf and stay there."""
        share = 1.0
        for news in self.outlook.about("failure", offer.supplier_id):
            if news.starts <= arrives + 1 and self.day < news.ends:
                share *= 0 if news.certain else 1 - RUMOURED_FAILURE
        for news in self.outlook.about("stock_loss", line.category):
            if arrives - LATENESS_DAYS <= news.starts:
                share *= 1 - news.size / 100
        return share

    def _usual_offer(self, line: Line) -> Offer | None:
        """The cheapest that leaves time to sell what it brings."""
        days = self._end() - self.day
        offers = (each for each in line.offers.values() if each.lead_days < days / 2 + 1)
        return min(offers, key=lambda each: each.unit_cents, default=None)

    def _end(self) -> float:
        return min(self.outlook.days, self.day + self.cover_days)

    def _kept(self, end: float) -> float:
        """The share of its cost that a unit is worth if it is left at that day."""
        salvage: float = self.terms["salvage_percent"] / 100
        return salvage + max(0, KEEPS_VALUE - salvage) * min(1, (self.outlook.days - end) / 20)


def expected_sales(demand: float, stock: float) -> float:
    """The lesser of the two, allowing for demand being uncertain. The corner is rounded by its standard deviation."""
    variance = 0.6 * demand + (0.2 * demand) ** 2
    return max(0.0, (demand + stock - math.sqrt((demand - stock) ** 2 + 0.64 * variance)) / 2)
