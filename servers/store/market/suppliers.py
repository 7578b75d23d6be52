"""What suppliers do by themselves: reprice, deliver late or badly, withdraw goods and fail."""

from workfloor.servers.store.market.chance import between, draws
from workfloor.servers.store.market.model import Market
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import purchases
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop

WALK_BOUNDS, WALK_STEP = (880, 1150), 12
"""In thousandths of the list price. The step is a day's largest."""
ON_TERMS = ("cost", "tariff", "delay")
DAYS_LATE = (1, 5)
WITHDRAWALS_A_DAY = 2
FAILURES_A_DAY = 1 / 150
"""Among all suppliers, besides those that a scenario brings."""


def days_late(market: Market, offer: Row, now: str) -> int:
    """How late goods ordered now will be."""
    chance, length = draws(market.seed, "lateness", now, offer["id"])[:2]
    return 0 if chance * 100 < offer["on_time_percent"] else between(length, *DAYS_LATE)


def deliver(shop: Shop, market: Market) -> None:
    for purchase in shop.state.query(
        "SELECT o.*, s.id AS supplier_id, s.hidden_defect_permille FROM store_purchase_orders o "
        "CROSS JOIN store_skus k ON k.id = o.sku_id CROSS JOIN store_suppliers s ON s.id = k.supplier_id "
        "WHERE o.status = 'placed' AND o.hidden_arrives_at <= ? ORDER BY o.hidden_arrives_at, o.id",
        shop.now,
    ):
        arrival = purchase["hidden_arrives_at"]
        shocked = round(10 * market.added("defects", purchase["supplier_id"], market.day(arrival)))
        purchases.receive(shop, purchase, min(1000, max(purchase["hidden_defect_permille"], shocked)))


def walk(shop: Shop, market: Market) -> None:
    """Each morning, every supplier's prices take a step."""
    steps = [
        (between(draws(market.seed, "walk", shop.now, key)[0], -WALK_STEP, WALK_STEP), *WALK_BOUNDS, key)
        for (key,) in shop.execute("SELECT id FROM store_suppliers")
    ]
    shop.state.connection.executemany(
        "UPDATE store_suppliers SET hidden_walk_permille = min(?3, max(?2, hidden_walk_permille + ?1)) WHERE id = ?4",
        steps,
    )


def quote(shop: Shop, market: Market) -> None:
    """Set each supplier's terms for the day, from its walk and the shocks in force."""
    day = market.day(shop.now)
    shop.execute(
        "UPDATE store_suppliers "
        "SET price_permille = hidden_walk_permille, duty_percent = 0, lead_days = hidden_lead_days"
    )
    for key in sorted({key for shock in market.shocks if shock.kind in ON_TERMS for key in shock.subjects}):
        shop.execute(
            "UPDATE store_suppliers SET price_permille = max(1, price_permille * ? / 1000), duty_percent = ?, "
            "lead_days = lead_days + ? WHERE id = ?",
            (
                round(1000 * market.factor("cost", key, day)),
                round(market.added("tariff", key, day)),
                round(market.added("delay", key, day)),
                key,
            ),
        )


def churn(shop: Shop, market: Market) -> None:
    """Each morning a few SKUs go, and now and then a supplier. It does not matter whether the shop buys from them."""
    failure, which, *withdrawn = draws(market.seed, "churn", shop.now)
    skus, suppliers = (shop.state.value(f"SELECT max(rowid) FROM {table.name}") for table in (t.skus, t.suppliers))
    for draw in withdrawn[:WITHDRAWALS_A_DAY]:
        shop.execute("UPDATE store_skus SET withdrawn = 1 WHERE id = ?", (t.skus.id(between(draw, 1, skus)),))
    if failure < FAILURES_A_DAY:
        fail(shop, t.suppliers.id(between(which, 1, suppliers)))


def fail(shop: Shop, supplier_id: str) -> None:
    """However little warning there was, the shop is told once it has happened."""
    supplier = shop.state.get(t.suppliers, supplier_id)
    if supplier["status"] == "failed":
        return
    shop.state.update(t.suppliers, supplier_id, status="failed")
    lost = shop.state.query(
        "SELECT o.* FROM store_purchase_orders o CROSS JOIN store_skus k ON k.id = o.sku_id "
        "WHERE o.status = 'placed' AND k.supplier_id = ? ORDER BY o.id",
        supplier_id,
    )
    for purchase in lost:
        purchases.lose(shop, purchase)
    text = f"{supplier['name']} ({supplier_id}) has ceased trading. Purchase orders lost with it: {len(lost)}."
    about = {"source": "alert", "topic": "failure", "subjects": supplier_id}
    shop.state.insert(t.announcements, at=shop.now, starts_at=shop.now, text=text, **about)
