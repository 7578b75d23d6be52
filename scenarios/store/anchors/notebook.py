"""What smart-triage reads, and how it keeps its notes true between readings."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from workfloor.scenarios.store.anchors.hands import Hands, records
from workfloor.scenarios.store.anchors.lines import Line, Offer
from workfloor.scenarios.store.anchors.outlook import HISTORY_DAYS, Outlook
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row

FIRST_READING = 9_000
"""What a reading is worth, in cents, when nothing can be planned without it."""


@dataclass
class Reading:
    """A list that goes out of date. It is read a page at a time."""

    tool: str
    arguments: Row
    note: Callable[[list[Row], bool], None]
    """Takes a page, and whether it is the first."""
    cents_a_day: float
    """What each day of being out of date costs."""
    least_days: float
    read_on: float = -math.inf
    offset: int = 0


class Notebook:
    def __init__(self, hands: Hands, outlook: Outlook) -> None:
        self.hands, self.outlook = hands, outlook
        self.terms: Row = {}
        self.lines: dict[str, Line] = {}
        self.prospects: dict[str, Line] = {}
        """Designs that the shop lacks, by name."""
        self.stale: set[Line] = set()
        """The lines of which something has changed since they were planned."""
        self.announcements: list[Row] = []
        self._orders_seen: set[str] = set()
        self._day = 0.0
        last_month = clock.shift_day(f"{hands.now[:7]}-01", -1)
        search, once = "search_supply_catalog", math.inf
        # A list can be read over two windows, so its order must not change between them.
        self.rivals = Reading("competitor_watch", {"sort": "id"}, self._note_rivals, 900, 3)
        self.stock = Reading("list_inventory", {"sort": "id"}, self._note_stock, 700, 3)
        self.offers = Reading(search, {"ours": True}, self._note_offers, 350, 8)
        seasons = {"group_by": "category_month", "days": 365, "until": last_month}
        history = {"days": HISTORY_DAYS, "until": clock.shift_day(hands.now[:10], -1)}
        self.essential = [
            Reading("platform_terms", {}, self._note_terms, 0, once),
            self.rivals,
            Reading("sales_report", seasons, lambda rows, _: outlook.learn_seasons(rows), 0, once),
            Reading("sales_report", history, self._note_history, 0, once),
            self.stock,
            self.offers,
            Reading("supplier_profile", {}, self._note_suppliers, 0, once),
        ]
        self.new_designs = Reading(search, {"ours": False, "sort": "margin"}, self._note_prospects, 150, 20)

    @property
    def ready(self) -> bool:
        return all(each.read_on > -math.inf for each in self.essential)

    def readings(self) -> Iterator[tuple[float, Callable[[], None]]]:
        """What could be read now, each with what it is worth."""
        if not self.ready:
            yield FIRST_READING, partial(self.read, next(each for each in self.essential if each.read_on == -math.inf))
            return
        if self.hands.status["announcements"] > len(self.announcements):
            yield FIRST_READING, self.read_news
        for reading in (self.rivals, self.stock, self.offers, self.new_designs):
            age = min(30, self._day - reading.read_on)
            if age >= reading.least_days and self.hands.days_left > 1:
                yield age * reading.cents_a_day, partial(self.read, reading)

    def read(self, reading: Reading) -> None:
        paging = {"offset": reading.offset} if reading.offset else {}
        page = self.hands.call(reading.tool, **reading.arguments, **paging)
        if page:
            reading.note(records(page) if "columns" in page else [page], not reading.offset)
        one_is_enough = reading is self.new_designs and reading.offset > 0
        reading.offset = 0 if one_is_enough or not page else page.get("next_offset") or 0
        if not reading.offset:
            reading.read_on = self._day

    def read_news(self) -> None:
        hands = self.hands
        page = hands.call("announcements", limit=min(100, hands.status["announcements"] - len(self.announcements)))
        new = page["items"][::-1] if page else []
        for each in new:
            starts, ends = (each[name] and hands.day_of(each[name]) for name in ("starts_at", "ends_at"))
            self.outlook.hear(each, hands.day_of(each["at"]), starts, ends)
        self.announcements += new
        hands.status["announcements"] = len(self.announcements)
        self.stale.update(self.lines.values())
        self._act_on_news(-math.inf)

    def begin_window(self) -> None:
        since, self._day = self._day, self.hands.day
        # A role that cannot see orders would count the time on sale and none of the sales.
        self.outlook.pass_time(self.lines.values() if "list_orders" in self.hands.offered else (), since, self._day)
        for line in self.lines.values():
            if line.incoming and line.arrives <= self._day:
                line.available, line.incoming = line.available + line.incoming, 0
        self._act_on_news(since)

    def note_orders(self, orders: list[Row]) -> None:
        for order in orders:
            if order["order_id"] in self._orders_seen or self.hands.window == 1:
                continue
            for product_id, units in order["units"].items():
                if line := self.lines.get(product_id):
                    line.available = max(0, line.available - units)
                    self.outlook.see_sale(line, units)
                    self.stale.add(line)
        self._orders_seen = {order["order_id"] for order in orders}

    def forget_supplier(self, supplier_id: str) -> None:
        for line in (*self.lines.values(), *self.prospects.values()):
            line.offers = {key: each for key, each in line.offers.items() if each.supplier_id != supplier_id}

    def _act_on_news(self, since: float) -> None:
        """What has begun or ended since then has put a reading out of date."""
        outdated = {"rivals": self.rivals, "stock_loss": self.stock, "failure": self.stock}
        outdated |= dict.fromkeys(("cost", "tariff", "delay"), self.offers)
        for news in self.outlook.news:
            turns = [day for day in (news.starts, news.ends) if since < day <= self._day]
            reading = outdated.get(news.topic)
            if turns and news.certain and reading and self.ready and reading.read_on < max(turns):
                reading.read_on = self._day - 15
                if news.topic == "failure":
                    for supplier_id in news.subjects:
                        self.forget_supplier(supplier_id)

    def _note_terms(self, pages: list[Row], first: bool) -> None:
        self.terms = pages[0]["figures"]

    def _note_rivals(self, rows: list[Row], first: bool) -> None:
        for row in rows:
            key, price, rival = row["product_id"], row["price_cents"], row["rival_cents"]
            line = self.lines.get(key) or Line(key, row["category"], price, rival, row["suggested_cents"])
            if key not in self.lines or abs(line.rival - rival) > 0.03 * rival:
                self.stale.add(line)
            line.price, line.rival, line.listed = price, rival, row["status"] == "listed"
            self.lines[key] = line

    def _note_history(self, rows: list[Row], first: bool) -> None:
        if first:
            for line in self.lines.values():
                self.outlook.learn_history(line, 0, line.price)
        for row in rows:
            self.outlook.learn_history(self.lines[row["product_id"]], row["units"], row["average_price_cents"])

    def _note_stock(self, rows: list[Row], first: bool) -> None:
        for row in rows:
            if (line := self.lines.get(row["product_id"])) is None:
                continue
            if (line.available, line.incoming) != (row["available"], row["incoming"]):
                line.available, line.incoming = row["available"], row["incoming"]
                self.stale.add(line)
            if line.incoming and line.arrives <= self._day:
                line.arrives = self._day + (2 if self._day > 1 else row["lead_days"] / 2)
            if on_hand := row["available"] + row["reserved"]:
                line.cost = row["stock_cents"] / on_hand
            line.supplier_id = row["supplier_id"]
            if row["unit_cents"] is None:
                line.offers.pop(row["sku_id"], None)
            elif offer := line.offers.get(row["sku_id"]):
                line.offers[offer.sku_id] = offer._replace(unit_cents=row["unit_cents"], lead_days=row["lead_days"])

    def _note_offers(self, rows: list[Row], first: bool) -> None:
        for row in rows:
            if line := self.lines.get(row["product_id"]):
                line.offers[row["sku_id"]], line.interest = Offer.of(row), row["interest"]

    def _note_suppliers(self, rows: list[Row], first: bool) -> None:
        self.outlook.audited = {row["supplier_id"]: row["defect_permille"] / 1000 for row in rows}

    def _note_prospects(self, rows: list[Row], first: bool) -> None:
        for row in rows:
            price = row["suggested_cents"]
            unseen = Line(None, row["category"], price, price, price, interest=row["interest"])
            line = self.prospects.setdefault(row["name"], unseen)
            line.offers[row["sku_id"]] = Offer.of(row)
            self.stale.add(line)
