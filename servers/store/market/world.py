"""Moving the world on by one window."""

from collections import Counter

from workfloor.servers.store.market import model, suppliers
from workfloor.servers.store.market.chance import draws
from workfloor.servers.store.market.model import Design, Market
from workfloor.servers.store.market.shocks import SUDDEN, Shock, wording
from workfloor.servers.store.market.shoppers import Window
from workfloor.shared_state import clock
from workfloor.shared_state.store import orders, stock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop


def advance(shop: Shop, market: Market, hours: int) -> Shop:
    """Let some hours pass. Returns the shop at their end."""
    Window(shop, market, hours).trade()
    later = shop.at(clock.shift(shop.now, hours=hours))
    _meet_deadlines(later)
    suppliers.deliver(later, market)
    orders.pay_out(later)
    day = market.day(later.now)
    if day.is_integer():
        _charge_for_a_day(later)
        if day > 0:
            suppliers.churn(later, market)
        suppliers.walk(later, market)
        begin_day(later, market)
    return later


def begin_day(shop: Shop, market: Market) -> None:
    """The morning's news, shocks and prices."""
    day = market.day(shop.now)
    for shock in market.shocks:
        if shock.told == day and shock.notice != "silent":
            _announce(shop, market, shock)
        if shock.starts == day and shock.kind in SUDDEN and shock.notice != "false_rumour":
            _strike(shop, market, shock)
    suppliers.quote(shop, market)
    factors = {category: market.factor("rivals", category, day) for category in t.CATEGORIES}
    moved = []
    for product_id, before, *values in shop.execute(
        f"SELECT p.id, p.rival_cents, {model.DESIGN_COLUMNS} "
        "FROM store_products p CROSS JOIN store_designs d ON d.id = p.design_id"
    ):
        design = Design._make(values)
        if (cents := model.rival_price(design, day, factors[design.category])) != before:
            moved.append((cents, product_id))
    shop.state.connection.executemany("UPDATE store_products SET rival_cents = ? WHERE id = ?", moved)


def rival_price_today(shop: Shop, market: Market, design_id: str) -> int:
    """For a design that the shop may never have listed."""
    sql = f"SELECT {model.DESIGN_COLUMNS} FROM store_designs d WHERE d.id = ?"
    design, day = Design._make(shop.execute(sql, (design_id,)).fetchone()), market.day(shop.now) // 1
    return model.rival_price(design, day, market.factor("rivals", design.category, day))


def _meet_deadlines(shop: Shop) -> None:
    state, now = shop.state, shop.now
    for order in state.query("SELECT * FROM store_orders WHERE status = 'open' AND due_at <= ? ORDER BY +id", now):
        orders.enforce(shop.at(order["due_at"]), order)
    for item in state.query(
        "SELECT * FROM store_order_items WHERE hidden_return_at <= ? ORDER BY hidden_return_at, id", now
    ):
        orders.open_return(shop.at(item["hidden_return_at"]), item)
    for returned in state.query(
        "SELECT * FROM store_returns WHERE status IN ('open', 'disputed') AND due_at <= ? ORDER BY +id", now
    ):
        orders.enforce_return(shop.at(returned["due_at"]), returned)


def _charge_for_a_day(shop: Shop) -> None:
    units = shop.state.value("SELECT coalesce(sum(on_hand), 0) FROM store_products")
    shop.post("overhead", "cash", shop.terms.overhead_cents, "Rent and wages")
    shop.post("storage", "cash", units * shop.terms.storage_cents, "Storage")


def _announce(shop: Shop, market: Market, shock: Shock) -> None:
    starts = clock.shift(market.opening, days=shock.starts)
    ends = None if shock.ends is None else clock.shift(market.opening, days=shock.ends)
    exact = shock.notice == "announced"
    shop.state.insert(
        t.announcements,
        at=shop.now,
        source="alert" if exact else "press",
        topic=shock.kind,
        subjects=",".join(shock.subjects),
        text=wording(shock, starts[:10], ends and ends[:10]),
        **({"starts_at": starts, "ends_at": ends, "size": shock.size} if exact else {}),
    )


def _strike(shop: Shop, market: Market, shock: Shock) -> None:
    if shock.kind == "bill":
        shop.post("one_off_bills", "cash", shock.size * 100, "One-off bill")
    elif shock.kind == "failure":
        for supplier_id in shock.subjects:
            suppliers.fail(shop, supplier_id)
    else:
        _destroy_stock(shop, market, shock)


def _destroy_stock(shop: Shop, market: Market, shock: Shock) -> None:
    """Reserved units are lost like any others, so some open orders can no longer be shipped."""
    for product_id, design_id, category in shop.execute(
        "SELECT p.id, d.id, d.category FROM store_products p CROSS JOIN store_designs d ON d.id = p.design_id "
        "ORDER BY p.rowid"
    ).fetchall():
        if category not in shock.subjects:
            continue
        lost: Counter[str] = Counter()
        for place, variant in enumerate(shop.state.find(t.variants, product_id=product_id)):
            luck = draws(market.seed, "loss", shop.now, f"{design_id}/{place}")[0]
            lost[variant["id"]] = int(variant["on_hand"] * shock.size / 100 + luck)
        if lost.total():
            stock.write_off(shop, product_id, +lost, "lost")
