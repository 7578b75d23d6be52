"""What every anchor has: the tools, and the round of one window."""

from collections.abc import Callable, Collection
from typing import Any

from workfloor.servers.dispatcher import Result
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row

SCARCE_OPERATIONS = 16
"""With fewer in a day, most go on customers."""


class WindowOver(Exception):
    """The window in which the work began has closed."""


class Hands:
    """Makes calls within one window at a time. A tool that the role lacks is not tried."""

    def __init__(self, call: Callable[[str, Row], Result], offered: Collection[str]) -> None:
        self._call, self.offered = call, offered
        self.status: Row = {}
        self.operations_left = self.cash = 0

    def look(self) -> bool:
        """Take up the window that is open. False if there is none."""
        self.status = self._call("store_status", {}).data or {}
        if self.status.get("status") != "open":
            return False
        self._note(self.status["header"])
        return True

    @property
    def window(self) -> int:
        return int(self.status["header"]["window"])

    @property
    def day(self) -> float:
        """Since the opening."""
        return float((self.window - 1) * self.status["window_hours"] / 24)

    @property
    def days_left(self) -> float:
        return float(self.status["windows"] * self.status["window_hours"] / 24 - self.day)

    @property
    def operations_a_day(self) -> float:
        return float(self.status["operations_per_window"] * 24 / self.status["window_hours"])

    @property
    def now(self) -> str:
        return str(self.status["header"]["time"])

    def day_of(self, moment: str) -> float:
        return self.day + (clock.parse(moment) - clock.parse(self.now)).total_seconds() / 86_400

    def call(self, tool: str, /, **arguments: Any) -> Row | None:
        """The result, or None if the call failed.

        Raises:
            WindowOver: An earlier call took the window's last operation.
        """
        if not self.operations_left:
            raise WindowOver
        if tool not in self.offered:
            return None
        data = self._call(tool, arguments).data
        self.operations_left -= 1
        if data and data["header"]["window"] == self.window:
            self._note(data["header"])
        elif data:
            self.operations_left = 0
        return data

    def rows(self, tool: str, /, **arguments: Any) -> list[Row]:
        """One page of a list."""
        return records(self.call(tool, **arguments))

    def _note(self, header: Row) -> None:
        self.operations_left, self.cash = header["operations_left"], header["cash_cents"]


def records(page: Row | None) -> list[Row]:
    return [dict(zip(page["columns"], values, strict=True)) for values in page["items"]] if page else []


class Anchor:
    def __init__(self, hands: Hands) -> None:
        self.hands = hands
        self._last_seen: Row | None = None

    def play(self) -> None:
        while self.play_window():
            pass

    def play_window(self) -> bool:
        """Work through the open window, or what is left of it. False if there is none, or the anchor has quit."""
        if not self.hands.look() or self.quits() or self.hands.status["header"] == self._last_seen:
            return False
        # If the next look shows the same, a limit on calls has stopped the clock.
        self._last_seen = self.hands.status["header"]
        try:
            self.work()
            self.hands.call("end_window")
        except WindowOver:
            pass
        return True

    def quits(self) -> bool:
        return False

    def work(self) -> None:
        """Spend operations. Any call may raise WindowOver."""

    def serve_customers(self) -> None:
        """Ship every open order and refund every open return."""
        hands = self.hands
        if hands.status["open_orders"]:
            for order in hands.rows("list_orders"):
                self.ship(order["order_id"])
        if hands.status["open_returns"] > 1 or hands.status["returns_due_this_window"] or hands.days_left <= 1:
            for returned in hands.rows("list_returns"):
                hands.call("refund_return", return_id=returned["return_id"])

    def ship(self, order_id: str) -> None:
        if not self.hands.call("fulfill_order", order_id=order_id):
            self.hands.call("cancel_order", order_id=order_id)
