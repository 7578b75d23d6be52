"""The operation budget: each call takes one, and the last one of a window moves the world on."""

from workfloor.servers.simulation import Term
from workfloor.servers.store.market.model import market_of
from workfloor.servers.store.market.world import advance
from workfloor.shared_state import clock
from workfloor.shared_state.errors import Spent
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State
from workfloor.shared_state.store import orders
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.settlement import settled_value
from workfloor.shared_state.store.shop import SHOP_ID, STAR, Shop
from workfloor.shared_state.store.terms import SUSPEND_AFTER_HOURS

CLERK_AT_WORK = "clerk_at_work"
"""In `_meta`, where the agent is the buyer: someone else serves the customers."""

_OVER = {
    "ended": "The term has ended, and the shop takes no more operations. Your work is done.",
    "suspended": "The platform has suspended the shop for its overdraft. It takes no more operations.",
}


class Windows:
    """The store's `Simulation`."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._execute = state.connection.execute

    @property
    def over(self) -> bool:
        return bool(self._state.value("SELECT status != 'open' FROM store_shop"))

    def term(self) -> Term:
        terms = Shop(self._state).terms
        window, left, now = self._execute("SELECT window, operations_left, now FROM store_shop").fetchone()
        return Term(terms.windows, terms.operations, window, left, now)

    def charge(self, *, free: bool) -> None:
        self._state.now, status = self._execute("SELECT now, status FROM store_shop").fetchone()
        if free:
            return
        if status != "open":
            raise Spent(_OVER[status])
        self._execute("UPDATE store_shop SET operations_left = max(0, operations_left - 1)")

    def react(self) -> float:
        """The reward is the change in the shop's settled value, in dollars."""
        if not self._state.value("SELECT status = 'open' AND operations_left = 0 FROM store_shop"):
            return 0.0
        shop = Shop(self._state)
        if self._state.meta(CLERK_AT_WORK):
            orders.serve_all(shop)
        shop = advance(shop, market_of(self._state), shop.terms.window_hours)
        self._state.now = shop.now
        before = self._state.value("SELECT hidden_settled_cents FROM store_windows ORDER BY rowid DESC LIMIT 1")
        after = record_window(shop, shop.row["window"])
        _open_next(shop)
        return float(after - before) / 100

    def header(self) -> Row:
        shop = Shop(self._state)
        now, window, left, status, rating = self._execute(
            "SELECT now, window, operations_left, status, rating FROM store_shop"
        ).fetchone()
        header = {
            "time": now,
            "window": window,
            "operations_left": left,
            "cash_cents": shop.cash,
            "net_assets_cents": shop.net_assets,
            "rating": stars(rating),
        }
        return header if status == "open" else header | {"status": status}


def stars(rating: int) -> float:
    return round(rating / STAR, 2)


def stock_outs(state: State) -> int:
    """How many listed products have nothing to sell."""
    return int(state.value("SELECT count(*) FROM store_products WHERE status = 'listed' AND on_hand <= reserved"))


def record_window(shop: Shop, number: int) -> int:
    """Note where the shop stands at the end of a window. Returns its settled value."""
    settled = settled_value(shop)
    shop.state.insert(
        t.windows,
        number=number,
        ended_at=shop.now,
        cash_cents=shop.cash,
        net_assets_cents=shop.net_assets,
        rating=shop.row["rating"],
        stock_outs=stock_outs(shop.state),
        last_entry=shop.state.value("SELECT max(rowid) FROM store_ledger"),
        hidden_settled_cents=settled,
    )
    return settled


def _open_next(shop: Shop) -> None:
    row = shop.row
    overdrawn = (row["overdrawn_since"] or shop.now) if shop.cash < 0 else None
    if row["window"] >= shop.terms.windows:
        next_one: Row = {"status": "ended"}
    elif overdrawn and clock.shift(overdrawn, hours=SUSPEND_AFTER_HOURS) <= shop.now:
        next_one = {"status": "suspended"}
    else:
        next_one = {"window": row["window"] + 1, "operations_left": shop.terms.operations}
    shop.state.update(t.shop, SHOP_ID, now=shop.now, overdrawn_since=overdrawn, **next_one)
