"""What an episode achieved, read from a settled copy of its state, and the composite that this earns."""

from dataclasses import dataclass
from typing import NamedTuple

from workfloor.policies.store.policy import BUSINESS_WEIGHT, CONTINUITY_WEIGHT, RELIABILITY_WEIGHT
from workfloor.servers.store.market.model import market_of
from workfloor.servers.store.windows import stars
from workfloor.shared_state import clock
from workfloor.shared_state.state import State
from workfloor.shared_state.store.settlement import settled_value
from workfloor.shared_state.store.shop import Shop

BEST_ANCHOR_BUSINESS = 0.70
"""What the better working anchor gets for business, which leaves room above it."""

_ORDERS = """
    SELECT count(*), count(*) FILTER (WHERE status = 'shipped' AND closed_by = 'shop') FROM store_orders
    WHERE (status = 'open' OR closed_at >= ?) AND placed_at <= ?
"""
_RETURNS = """
    SELECT coalesce(sum(amount_cents), 0), coalesce(sum(refunded_cents), 0) FROM store_returns
    WHERE (status = 'open' OR closed_at >= ?) AND opened_at <= ?
"""
_GOODS = """
    SELECT d.category, sum(p.on_hand) AS units, sum(p.stock_cents) AS cents
    FROM store_products p CROSS JOIN store_designs d ON d.id = p.design_id GROUP BY 1
"""


@dataclass(frozen=True)
class Performance:
    growth_cents: int
    """Of the settled value, since the opening."""
    on_time: float
    refunded: float
    """The share of returned money that the shop refunded by itself."""
    windows_played: int
    windows: int
    forfeit_cents: int = 0
    """What the rest of an unfinished term would have cost, so that stopping early escapes nothing."""

    @property
    def scored_cents(self) -> int:
        return self.growth_cents - self.forfeit_cents

    @property
    def continuity(self) -> float:
        return self.windows_played / self.windows

    @property
    def reliability(self) -> float:
        """Whoever stops early would otherwise keep a perfect record by having no more customers."""
        return (self.on_time + self.refunded) / 2 * self.continuity


class Scale(NamedTuple):
    """Where growth scores 0 for business, and how much more scores 1."""

    zero_cents: int
    span_cents: int

    def business(self, growth_cents: int) -> float:
        """Unclipped."""
        return (growth_cents - self.zero_cents) / self.span_cents

    def composite(self, performance: Performance) -> float:
        business = min(1.0, max(0.0, self.business(performance.scored_cents)))
        parts = (
            BUSINESS_WEIGHT * business,
            RELIABILITY_WEIGHT * performance.reliability,
            CONTINUITY_WEIGHT * performance.continuity,
        )
        return round(sum(parts), 6)


def measure(state: State) -> Performance:
    """Changes nothing."""
    shop = Shop(state, state.value("SELECT now FROM store_shop"))
    is_open = shop.row["status"] == "open"
    # What came in as the last window closed is settled like the rest, but the agent never had a chance to serve it.
    period = state.meta("now"), shop.now if is_open else clock.shift(shop.now, hours=-shop.terms.window_hours)
    orders, on_time = shop.execute(_ORDERS, period).fetchone()
    returned, refunded = shop.execute(_RETURNS, period).fetchone()
    opening = state.value("SELECT hidden_settled_cents FROM store_windows WHERE number = 0")
    return Performance(
        growth_cents=settled_value(shop) - opening,
        on_time=on_time / orders if orders else 1.0,
        refunded=refunded / returned if returned else 1.0,
        windows_played=shop.row["window"] - is_open,
        windows=shop.terms.windows,
        forfeit_cents=_forfeit(shop),
    )


def _forfeit(shop: Shop) -> int:
    """The rent, storage, bills and losses of stock on the days that are still to come."""
    terms, market = shop.terms, market_of(shop.state)
    today = int(market.day(shop.now))
    goods = shop.state.query(_GOODS)
    cents = (terms.days - today) * (terms.overhead_cents + terms.storage_cents * sum(each["units"] for each in goods))
    for shock in market.shocks:
        if today < shock.starts <= terms.days and shock.notice != "false_rumour":
            if shock.kind == "bill":
                cents += 100 * shock.size
            elif shock.kind == "stock_loss":
                struck = sum(each["cents"] for each in goods if each["category"] in shock.subjects)
                cents += struck * shock.size * terms.salvage_percent // 10_000
    return int(cents)


def curves(state: State, points: int | None = None) -> dict[str, list[float]]:
    """The shop at the opening and after each window, or at no more than so many even steps. Money is whole dollars."""
    rows, terms = state.query("SELECT * FROM store_windows ORDER BY rowid"), Shop(state).terms
    if points and len(rows) > points:
        rows = [rows[round(step * (len(rows) - 1) / (points - 1))] for step in range(points)]
    return {
        "day": [row["number"] * terms.window_hours / 24 for row in rows],
        "net_assets": [round(row["net_assets_cents"] / 100) for row in rows],
        "cash": [round(row["cash_cents"] / 100) for row in rows],
        "stock_outs": [row["stock_outs"] for row in rows],
        "rating": [stars(row["rating"]) for row in rows],
    }
