"""The shop's past, which is played on the same market and back end as its future."""

import math
import random

from workfloor.servers.store.market import model, suppliers
from workfloor.servers.store.market.model import Design, Market
from workfloor.servers.store.market.world import advance
from workfloor.shared_state.store import listings, orders, purchases, stock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop

HISTORY_DAYS = 547
FOUNDING_CENTS = 3_000_000
KEPT_CASH_CENTS = 1_400_000
FORMER_OWNER = "the former owner"

UNITS_A_SHOPPER = 0.42
SAFETY_DAYS, COVER_DAYS = 4, 12
TRIAL_DAYS, TRIALS = 21, 8
"""Every so many days, the owner tried another price on so many lines."""

_LINES = (
    f"SELECT p.id, p.sku_id, p.on_hand - p.reserved + p.incoming, s.lead_days, {model.DESIGN_COLUMNS} "
    "FROM store_products p CROSS JOIN store_designs d ON d.id = p.design_id CROSS JOIN store_skus k ON k.id = p.sku_id "
    "CROSS JOIN store_suppliers s ON s.id = k.supplier_id ORDER BY p.rowid"
)


def play_history(shop: Shop, market: Market, rng: random.Random) -> None:
    """From the shop's founding to the opening. The last day's orders and returns are left open."""
    shop.post("cash", "capital", FOUNDING_CENTS, "Capital paid in")
    prices = dict(shop.execute("SELECT id, price_cents FROM store_products ORDER BY rowid"))
    on_trial: list[str] = []
    for days_left in range(HISTORY_DAYS, 0, -1):
        for order in shop.state.find(t.orders, status="open"):
            orders.ship(shop, order, "shop")
        if days_left % 2 == 0:
            for returned in shop.state.find(t.returns, status="open"):
                orders.refund(shop, returned, returned["amount_cents"])
        if days_left % 3 == 1:
            _restock(shop, market)
        if days_left % TRIAL_DAYS == 0:
            for product_id in on_trial:
                listings.set_price(shop, product_id, prices[product_id])
            on_trial = rng.sample(list(prices), TRIALS) if days_left > TRIAL_DAYS else []
            for product_id in on_trial:
                listings.set_price(shop, product_id, round(prices[product_id] * rng.choice((0.8, 1.2))))
            shop.post("capital", "cash", max(0, shop.cash - KEPT_CASH_CENTS), "Owner's drawings")
        shop = advance(shop, market, 24)


def buy(shop: Shop, market: Market, product_id: str, sku_id: str, wanted: int) -> str:
    """Order at least this many units. Returns the purchase order's id."""
    offer = purchases.quote(shop, sku_id)
    units = stock.spread(shop.state.find(t.variants, product_id=product_id), max(wanted, offer["minimum_order"]))
    late = suppliers.days_late(market, offer, shop.now)
    return str(purchases.place(shop, offer, product_id, units, FORMER_OWNER, late)["id"])


def _restock(shop: Shop, market: Market) -> None:
    day = market.day(shop.now)
    traffic = {category: market.traffic(category, day + 10) for category in t.CATEGORIES}
    for product_id, sku_id, held, lead_days, *values in shop.execute(_LINES).fetchall():
        design = Design._make(values)
        rate = model.daily_shoppers(design, day) * traffic[design.category] * UNITS_A_SHOPPER
        if held < rate * (lead_days + SAFETY_DAYS):
            buy(shop, market, product_id, sku_id, math.ceil(rate * (lead_days + COVER_DAYS) - held))
