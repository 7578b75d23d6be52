"""The anchors that follow a fixed habit."""

import math

from workfloor.scenarios.store.anchors.hands import Anchor, Hands
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store.terms import MOST_LISTINGS

CASH_FLOOR_CENTS = 60_000


class DoNothing(Anchor):
    """Makes no call, so no time passes."""

    def play_window(self) -> bool:
        return False


class Absentee(Anchor):
    """Only ends windows."""


class BlastList(Anchor):
    """Serves customers, and lists all that it can, with one minimum order of each. It never reorders."""

    def __init__(self, hands: Hands) -> None:
        super().__init__(hands)
        self._waiting: list[Row] | None = None
        self._unstocked: Row | None = None
        self._listed = 0

    def work(self) -> None:
        hands = self.hands
        self.serve_customers()
        self._listed = hands.status["listed_products"]
        if self._waiting is None:
            offers = self._offers()
            self._waiting = list({offer["name"]: offer for offer in offers}.values())
        while hands.cash > CASH_FLOOR_CENTS:
            if offer := self._unstocked:
                hands.call("place_purchase_order", sku_id=offer["sku_id"], quantity=offer["minimum_order"])
                self._unstocked = None
            elif self._waiting and self._listed < MOST_LISTINGS:
                offer = self._waiting[0]
                if hands.call("list_supply_product", sku_id=offer["sku_id"], price_cents=offer["suggested_cents"]):
                    self._unstocked, self._listed = offer, self._listed + 1
                del self._waiting[0]
            else:
                return

    def _offers(self) -> list[Row]:
        """The most searched for of the designs that the shop lacks, enough to fill its free places."""
        pages = math.ceil((MOST_LISTINGS - self._listed) / 25)
        search = "search_supply_catalog"
        return [row for page in range(pages) for row in self.hands.rows(search, ours=False, offset=90 * page)]


class RuleBased(Anchor):
    """Serves customers, and reorders each line from its last supplier when its cover runs low. It changes no price."""

    safety_days = 6
    cover_days = 21
    """Beyond the lead time."""
    review_days = 2
    least_selling_days = 4
    """It orders nothing that would arrive with fewer left."""

    def __init__(self, hands: Hands) -> None:
        super().__init__(hands)
        self._reviewed = -math.inf
        self._short: list[Row] = []
        self._unlisted: list[str] | None = None

    def work(self) -> None:
        hands = self.hands
        self.serve_customers()
        if self._unlisted is None:
            self._unlisted = [row["product_id"] for row in hands.rows("list_products", status="unlisted")]
        if hands.day >= self._reviewed + self.review_days:
            self._short = [line for line in hands.rows("list_inventory") if self._is_short(line)]
            self._reviewed = hands.day
        while self._short:
            self._reorder(self._short[0])
            del self._short[0]

    def _is_short(self, line: Row) -> bool:
        days = line.get("lead_days", 0) + self.safety_days
        return "sku_id" in line and bool(line["available"] + line["incoming"] < line["sold_30_days"] / 30 * days)

    def _reorder(self, line: Row) -> None:
        hands, offer = self.hands, line
        if line["unit_cents"] is None:
            others = hands.rows("search_supply_catalog", product_id=line["product_id"], sort="cost")
            if not others:
                return
            offer = others[0]
        days = min(hands.days_left, offer["lead_days"] + self.cover_days)
        rate, held = line["sold_30_days"] / 30, line["available"] + line["incoming"]
        wanted = math.ceil(rate * (days - offer["lead_days"]) - max(0, held - rate * offer["lead_days"]))
        quantity = min(max(wanted, offer["minimum_order"]), (hands.cash - CASH_FLOOR_CENTS) // offer["unit_cents"])
        worthwhile = days - offer["lead_days"] >= self.least_selling_days and 2 * wanted >= offer["minimum_order"]
        if not worthwhile or quantity < offer["minimum_order"]:
            return
        if self._unlisted and line["product_id"] in self._unlisted:
            hands.call("set_listing_status", product_id=line["product_id"], status="listed")
            self._unlisted.remove(line["product_id"])
        hands.call("place_purchase_order", sku_id=offer["sku_id"], quantity=quantity)
