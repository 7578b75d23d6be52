"""Reports: the books, sales, the terms, the news and rivals' prices."""

from dataclasses import asdict
from typing import Annotated, Literal

from workfloor.policies.store.policy import CHAPTERS, words
from workfloor.policies.store.roles import BROWSE, BUY, KEEP_BOOKS
from workfloor.servers.paging import Page
from workfloor.servers.store.base import (
    MOST_ROWS,
    PRODUCTS_WITH_SALES,
    SOLD,
    AnyProduct,
    Category,
    Limit,
    Offset,
    grid,
    server,
)
from workfloor.servers.tool import Context
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row, choice, day, integer
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop
from workfloor.shared_state.store.terms import MOST_LISTINGS

Days = Annotated[int, integer("days", "How far back to look.", minimum=1, maximum=2_000)]
Grouping = Literal["product", "category", "supplier", "day", "week", "month", "category_month", "hour"]

_MONTH = "substr(o.placed_at, 1, 7)"
_GROUPS: dict[str, dict[str, str]] = {
    "product": {"product_id": "p.id"},
    "category": {"category": "d.category"},
    "supplier": {"supplier_id": "(SELECT supplier_id FROM store_skus WHERE id = p.sku_id)"},
    "day": {"day": "substr(o.placed_at, 1, 10)"},
    "week": {"monday": "date(o.placed_at, '-6 days', 'weekday 1')"},
    "month": {"month": _MONTH},
    "category_month": {"month": _MONTH, "category": "d.category"},
    "hour": {"hour": "substr(o.placed_at, 12, 2)"},
}
_SALES = """store_orders o CROSS JOIN store_order_items i ON i.order_id = o.id
    CROSS JOIN store_products p ON p.id = i.product_id CROSS JOIN store_designs d ON d.id = p.design_id
    LEFT JOIN store_returns r ON r.item_id = i.id"""
_FIGURES = {
    "orders": "count(DISTINCT o.id)",
    "units": "sum(i.quantity)",
    "revenue_cents": "sum(i.quantity * i.price_cents)",
    "average_price_cents": "sum(i.quantity * i.price_cents) / sum(i.quantity)",
    "returned_units": "sum(iif(r.id IS NULL, 0, i.quantity))",
    "defective_units": "sum(iif(r.reason = 'defective', i.quantity, 0))",
}
_MOVED = """
    SELECT account, sum(cents) FROM (
        SELECT debit AS account, cents FROM store_ledger WHERE {period}
        UNION ALL SELECT credit, -cents FROM store_ledger WHERE {period}
    ) GROUP BY account
"""


@server.reads(KEEP_BOOKS)
def finance_summary(context: Context, days: Days | None = None) -> Row:
    """Get the assets now, what the goods would fetch at settlement, the payouts to come, and income and expenses in
    the term so far, or over the last days. Days before the term hold the former owner's trade and the handover."""
    shop = Shop(context.state)
    since = clock.shift(shop.now, days=-days) if days else None
    # One window's last entries and the next one's first share a time, so only their numbers tell them apart.
    window = context.state.first(t.windows, ended_at=since) if since else context.state.first(t.windows, number=0)
    period, start = ("rowid > ?1", window["last_entry"]) if window else ("at > ?1", since)
    moved = dict(shop.execute(_MOVED.format(period=period), (start,)))
    income = {name: -moved.get(name, 0) for name in t.INCOME}
    expenses = {name: moved.get(name, 0) for name in t.EXPENSES}
    assets = {name: shop.balance(name) for name in t.ASSETS}
    payouts = shop.execute(
        "SELECT substr(payout_at, 1, 10), sum(payout_cents) FROM store_orders WHERE payout_at > '' GROUP BY 1"
    )
    return {
        "assets_cents": assets,
        "goods_at_salvage_cents": shop.goods_at_salvage,
        "payouts_due_cents": dict(payouts),
        "days": days,
        "income_cents": income,
        "expenses_cents": expenses,
        "profit_cents": sum(income.values()) - sum(expenses.values()),
    }


@server.reads(KEEP_BOOKS)
def ledger_entries(
    context: Context,
    account: Annotated[str | None, choice("account", t.ACCOUNTS)] = None,
    reference: Annotated[str | None, "The id of an order, a return, a purchase order, a product or a SKU."] = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Row:
    """List the ledger, newest first. Each entry debits one account and credits another with the same amount."""
    columns = {name: name for name in ("at", "debit", "credit", "cents", "memo", "reference")}
    filters = {":value IN (debit, credit)": account, "reference = :value": reference}
    return grid(context, columns, "store_ledger", filters, "at DESC, rowid DESC", limit, offset)


@server.reads(BUY)
def sales_report(
    context: Context,
    group_by: Annotated[Grouping, "A product's supplier is the one that it was last bought from."] = "product",
    days: Days = 30,
    until: Annotated[str | None, day("until", "The last day to count. Left out, up to now.")] = None,
    product_id: AnyProduct = None,
    category: Category = None,
    limit: Limit = MOST_ROWS,
    offset: Offset = 0,
) -> Row:
    """Sum the orders placed in a period, leaving out cancelled ones, with how many of their units have come back so
    far. The records start 18 months before the term. Groups in time come newest first, and others by revenue. A
    group with no sales has no row."""
    end = f"{clock.shift_day(until, 1)}T00:00:00Z" if until else context.state.now
    keys = _GROUPS[group_by]
    filters = {
        "o.placed_at >= :value": clock.shift(end, days=-days),
        "o.placed_at < :value": end,
        "+o.status != 'cancelled'": True,
        "p.id = :value": product_id,
        "d.category = :value": category,
    }
    order = "revenue_cents DESC, 1" if group_by in ("product", "category", "supplier") else "1 DESC, 2"
    return grid(context, keys | _FIGURES, _SALES, filters, order, limit, offset, group=", ".join(keys.values()))


@server.reads(BROWSE)
def platform_terms(context: Context) -> Row:
    """Get the platform's fees, deadlines and rules, and how the shop is scored. The handbook has the same words."""
    terms = Shop(context.state).terms
    filled = words(terms)
    return {
        "figures": asdict(terms) | {"most_listings": MOST_LISTINGS},
        "rules": {chapter.title.lower(): chapter.terms.format_map(filled) for chapter in CHAPTERS},
    }


@server.reads(BROWSE)
def announcements(context: Context, limit: Limit = 20, offset: Offset = 0) -> Row:
    """Read the platform's alerts and the trade press, newest first. Subjects are categories or suppliers' ids.
    store_status counts them, so you can tell when there is a new one."""
    rows = context.state.find(t.announcements)[::-1]
    for row in rows:
        row["subjects"] = [each for each in row["subjects"].split(",") if each]
        row["size"] = row["size"] or None
    return Page(rows[offset : offset + limit], len(rows), offset)


@server.reads(BUY)
def competitor_watch(
    context: Context,
    category: Category = None,
    product_id: AnyProduct = None,
    sort: Literal["sales", "id"] = "sales",
    limit: Limit = MOST_ROWS,
    offset: Offset = 0,
) -> Row:
    """Compare the shop's prices with the lowest that rivals ask today, best sellers first."""
    columns = {
        "product_id": "p.id",
        "category": "d.category",
        "status": "p.status",
        "price_cents": "p.price_cents",
        "rival_cents": "p.rival_cents",
        "suggested_cents": "d.suggested_cents",
        "sold_30_days": SOLD,
    }
    filters = {"d.category = :value": category, "p.id = :value": product_id}
    order = f"{SOLD} DESC, p.id" if sort == "sales" else "p.id"
    return grid(context, columns, PRODUCTS_WITH_SALES, filters, order, limit, offset)
