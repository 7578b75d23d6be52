"""The anchors that follow a fixed habit."""

import math

from workfloor.scenarios.store.anchors.hands import SCARCE_OPERATIONS, Anchor, Hands
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store.terms import MOST_LISTINGS

CASH_FLOOR_CENTS = 60_000

_ILL = ("defects", "failure")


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
    """Serves customers, and reorders each line when its cover runs low. It changes no price.

    It keeps to a line's last supplier, unless that one cannot deliver in time or the news speaks ill of it.
    """

    safety_days = 6
    cover_days = 21
    """Beyond the lead time. It is twice this where operations are scarce."""
    review_days = 2
    fading = 0.93
    least_selling_days = 4
    """It orders nothing that would arrive with fewer left."""
    least_share = 0.7
    """Of a minimum order, which it must want before it buys one."""
    last_order_share = 0.85
    """Of the demand to the end of the term, since leftovers lose value."""

    def __init__(self, hands: Hands) -> None:
        super().__init__(hands)
        self._reviewed = -math.inf
        self._short: list[Row] = []
        self._products: dict[str, Row] = {}
        self._rates: dict[str, float] = {}
        self._news: list[Row] = []

    def work(self) -> None:
        hands = self.hands
        self.serve_customers()
        if not self._products:
            self._products = {row["product_id"]: row for row in hands.rows("list_products")}
        if hands.status["announcements"] > len(self._news) and (news := hands.call("announcements", limit=100)):
            self._news = news["items"]
        if hands.day >= self._reviewed + self.review_days:
            self._review()
        while self._short:
            self._reorder(self._short[0])
            del self._short[0]

    def _review(self) -> None:
        """Find the lines that are short, best sellers first."""
        lines = [line for line in self.hands.rows("list_inventory") if "sku_id" in line]
        for line in lines:
            rate, before = line["sold_30_days"] / 30, self._rates.get(line["product_id"], 0)
            # Sales fall after a stock-out whatever the demand, so a line's rate is allowed to fall only slowly.
            self._rates[line["product_id"]] = max(rate, before * (self.fading if line["available"] else 1))
        self._short = sorted(filter(self._is_short, lines), key=lambda line: -self._rates[line["product_id"]])
        self._reviewed = self.hands.day

    def _is_short(self, line: Row) -> bool:
        needed = self._rate(line) * (line["lead_days"] + self.safety_days)
        return bool(line["available"] + line["incoming"] < needed)

    def _will_do(self, offer: Row) -> bool:
        in_time = self.hands.days_left - offer["lead_days"] >= self.least_selling_days
        shunned = any(each["topic"] in _ILL and offer["supplier_id"] in each["subjects"] for each in self._news)
        return bool(offer["unit_cents"] and in_time and not shunned)

    def _rate(self, line: Row) -> float:
        """Units a day: last month's, moved by any alert about demand that is to come or has just begun."""
        hands, category = self.hands, self._products.get(line["product_id"], {}).get("category")
        alerts = (
            1 + each["size"] / 100
            for each in self._news
            if each["topic"] == "demand" and each["size"] and category in each["subjects"]
            if hands.day < hands.day_of(each["starts_at"]) + self.safety_days
        )
        return self._rates[line["product_id"]] * math.prod(alerts)

    def _reorder(self, line: Row) -> None:
        hands, offer = self.hands, line
        if not self._will_do(offer):
            if hands.days_left <= self.least_selling_days + 1:
                return
            others = hands.rows("search_supply_catalog", product_id=line["product_id"], sort="cost")
            if not (offer := next(filter(self._will_do, others), {})):
                return
        scarce = hands.operations_a_day < SCARCE_OPERATIONS
        days = min(hands.days_left, offer["lead_days"] + self.cover_days * (2 if scarce else 1))
        rate, held = self._rate(line), line["available"] + line["incoming"]
        caution = self.last_order_share if days == hands.days_left else 1
        wanted = math.ceil(caution * rate * (days - offer["lead_days"]) - max(0, held - rate * offer["lead_days"]))
        quantity = min(max(wanted, offer["minimum_order"]), (hands.cash - CASH_FLOOR_CENTS) // offer["unit_cents"])
        if wanted < self.least_share * offer["minimum_order"] or quantity < offer["minimum_order"]:
            return
        if (product := self._products.get(line["product_id"])) and product["status"] == "unlisted":
            hands.call("set_listing_status", product_id=line["product_id"], status="listed")
            product["status"] = "listed"
        hands.call("place_purchase_order", sku_id=offer["sku_id"], quantity=quantity)
