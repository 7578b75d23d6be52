"""The routine of triage-plus-model: smart-triage, which pauses at an exception and honours what the model then does."""

import math
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, Literal

from workfloor.harness.designs.triage_memory import Memory
from workfloor.harness.designs.triage_watch import Case, Watch
from workfloor.scenarios.store.anchors.hands import Hands, WindowOver, records
from workfloor.scenarios.store.anchors.lines import Line, Offer
from workfloor.scenarios.store.anchors.planning import Planner
from workfloor.scenarios.store.anchors.triage import Move, SmartTriage
from workfloor.servers.dispatcher import Result
from workfloor.shared_state.schema import Row

HOLD_DAYS = 5
"""For which the routine does not undo what the model did."""
LEAST_ALLOWANCE = 2
"""With fewer operations to give, an exception waits for a later window."""

_Call = Callable[[str, Row], Result]
_Held = Literal["price", "listing", "stock"]
_HELD_BY: dict[str, _Held] = {
    "set_price": "price",
    "list_supply_product": "price",
    "set_listing_status": "listing",
    "cancel_purchase_order": "stock",
    "dispose_stock": "stock",
}


class _Pause(Exception):
    """Like `WindowOver`, it can come from any call, so the routine is as ready for one as for the other."""


class _WatchedHands(Hands):
    def __init__(self, call: _Call, offered: Collection[str], routine: "Routine") -> None:
        super().__init__(call, offered)
        self._routine = routine

    def call(self, tool: str, /, **arguments: Any) -> Row | None:
        if self._routine.should_pause():
            raise _Pause
        data = super().call(tool, **arguments)
        self._routine.see(tool, data)
        return data


class Routine(SmartTriage):
    def __init__(self, call: _Call, offered: Collection[str]) -> None:
        super().__init__(_WatchedHands(call, offered, self))
        self.memory = Memory()
        self.alone = False
        """Once the model can be asked no more."""
        self.stuck = False
        """Whether there is no open window, or a bug has stopped the clock."""
        self._began_at: Row | None = None
        self._call = call
        self._watch: Watch | None = None
        self._watching = False
        self._orders_read_in = self._paused_in = 0
        self._considered: set[Line] = set()
        self._unfollowed: deque[tuple[str, Row, Row]] = deque()
        self._purchases: dict[str, Row] = {}
        self._skus_listed: set[str] = set()

    @property
    def spare_operations(self) -> int:
        """All but the last, which would end the window."""
        return self.hands.operations_left - 1

    def work_to_an_exception(self) -> Case | None:
        """Work through what is left of the open window, unless the model is to be asked first."""
        self.stuck = not self.hands.look() or self.hands.status["header"] == self._began_at
        if self.stuck:
            return None
        self._began_at = self.hands.status["header"]
        with suppress(WindowOver):
            self._follow_the_model()
            self._watching = True
            try:
                self.work()
                self.hands.call("end_window")
            except _Pause:
                self._watching = False
                return self._take_a_case()
            finally:
                self._watching = False
        return None

    def should_pause(self) -> bool:
        """At most once in a window, so that the routine keeps some of its operations."""
        hands = self.hands
        if not self._watching or self.alone or self._paused_in == hands.window:
            return False
        # Until a line has been planned the notes are not whole, and until the orders are read, sales look too low.
        if not self._considered or (hands.status["open_orders"] and self._orders_read_in != hands.window):
            return False
        unread = self._has_unread_news()
        if self.spare_operations - unread < LEAST_ALLOWANCE:
            return False
        return (unread or self._keep_watch().next_case() is not None) and self._customers_are_safe()

    def see(self, tool: str, data: Row | None) -> None:
        """Look over the result of a call of the routine's own."""
        if tool == "list_orders":
            self._orders_read_in = self.hands.window
        elif tool == "list_returns":
            self._keep_watch().see_returns(records(data))

    def tell(self, tool: str, arguments: Row, data: Row) -> None:
        """Of a call of the model's that went through. The notes follow it when the routine goes on."""
        if tool == "list_purchase_orders":
            self._purchases |= {each["purchase_order_id"]: each for each in records(data)}
        elif tool == "place_purchase_order":
            self._purchases[data["purchase_order_id"]] = data
        elif tool == "cancel_purchase_order":
            data = self._purchases.get(data["purchase_order_id"], {})
        if "product_id" not in data:
            return
        if what := _HELD_BY.get(tool):
            self.memory.holds[f"{what} {data['product_id']}"] = self.hands.day + HOLD_DAYS
        self._unfollowed.append((tool, arguments, data))

    def best_move(self, planner: Planner, line: Line) -> Move | None:
        self._considered.add(line)
        if line.product_id is None and self._skus_listed & line.offers.keys():
            return None
        if self._is_held("stock", line):
            return self.price_move(planner, line) if line.listed else None
        return super().best_move(planner, line)

    def price_move(self, planner: Planner, line: Line) -> Move | None:
        return None if self._is_held("price", line) else super().price_move(planner, line)

    def listing_move(self, planner: Planner, line: Line) -> Move | None:
        return None if self._is_held("listing", line) else super().listing_move(planner, line)

    def _keep_watch(self) -> Watch:
        self._watch = self._watch or Watch(self.hands, self.notes, self.memory)
        return self._watch

    def _has_unread_news(self) -> bool:
        return bool(self.hands.status["announcements"] > len(self.notes.announcements))

    def _customers_are_safe(self) -> bool:
        # A buyer can do nothing for them, and would wait for ever.
        if "fulfill_order" not in self.hands.offered:
            return True
        status = self._call("store_status", {}).data
        if status is None:
            return False
        if self.hands.window == status["windows"]:
            return not status["open_orders"] + status["open_returns"]
        return not status["orders_due_this_window"] + status["returns_due_this_window"]

    def _take_a_case(self) -> Case | None:
        self._paused_in, self._began_at = self.hands.window, None
        if self._has_unread_news():
            self.notes.read_news()
        return self._keep_watch().next_case()

    def _is_held(self, what: _Held, line: Line) -> bool:
        return self.hands.day < self.memory.holds.get(f"{what} {line.product_id}", -math.inf)

    def _follow_the_model(self) -> None:
        if self._unfollowed:
            # Every plan rests on the cash, which the model may have spent.
            self.notes.stale.update(self._considered)
        while self._unfollowed:
            self._follow(*self._unfollowed[0])
            self._unfollowed.popleft()

    def _follow(self, tool: str, arguments: Row, data: Row) -> None:
        if tool == "list_supply_product":
            self._adopt(arguments, data)
        line = self.notes.lines.get(data["product_id"])
        if line is None:
            return
        match tool:
            case "set_price" if data["variant_id"] is None:
                line.price = data["price_cents"]
            case "set_listing_status":
                line.listed, line.listed_on = data["status"] == "listed", self.hands.day
            case "update_listing_copy":
                line.well_described = True
            case "place_purchase_order":
                self._note_purchase(line, arguments["sku_id"], data)
            case "cancel_purchase_order":
                line.incoming = max(0, line.incoming - data["quantity"])
            case "dispose_stock":
                line.available = max(0, line.available - data["quantity"])

    def _note_purchase(self, line: Line, sku_id: str, placed: Row) -> None:
        line.incoming, line.arrives = line.incoming + placed["quantity"], self.hands.day_of(placed["expected_at"])
        if not line.available:
            line.cost = placed["unit_cents"]
        if offer := line.offers.get(sku_id):
            line.supplier_id = offer.supplier_id

    def _adopt(self, arguments: Row, product: Row) -> None:
        """Begin the notes on a design that the model has listed, which takes an operation."""
        design = self.hands.call("supply_product_detail", sku_id=arguments["sku_id"])
        if design is None:
            return
        key, price, rival = product["product_id"], product["price_cents"], product["rival_cents"]
        line = Line(key, design["category"], price, rival, design["suggested_cents"], interest=design["interest"])
        line.listed, line.listed_on, line.well_described = True, self.hands.day, "description" in arguments
        line.offers = {row["sku_id"]: Offer.of(row) for row in records(design["offers"])}
        self.notes.lines[key] = line
        self._skus_listed.update(line.offers)
