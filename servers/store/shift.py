"""The shift: where things stand, and ending a window."""

from workfloor.policies.store.roles import BROWSE
from workfloor.servers.store.base import server, with_costs
from workfloor.servers.store.windows import stock_outs
from workfloor.servers.tool import Context
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store.shop import HANDOVER, Shop


@server.reads(BROWSE)
def store_status(context: Context) -> Row:
    """See what is waiting and how much of the term is left. This alone costs no operation. What is due this window
    is taken over by the platform, for a fee, if the window ends first. In the last window, all that is open is due.
    Net assets at salvage are the settled value, but for what is open and the returns still to come."""
    state, shop = context.state, Shop(context.state)
    terms, row = shop.terms, shop.row
    due = clock.shift(shop.now, hours=terms.window_hours), row["window"] == terms.windows
    waiting = "SELECT count(*), count(*) FILTER (WHERE due_at <= ? OR ?) FROM {} WHERE status = 'open'"
    orders, orders_due = shop.execute(waiting.format("store_orders"), due).fetchone()
    returns, returns_due = shop.execute(waiting.format("store_returns"), due).fetchone()
    if row["status"] != "open":
        orders_due = returns_due = 0
    worth = {
        "net_assets_at_salvage_cents": shop.net_assets_at_salvage,
        "opened_at_salvage_cents": state.meta(HANDOVER)["at_salvage_cents"],
    }
    return {
        "status": row["status"],
        "windows": terms.windows,
        "window_hours": terms.window_hours,
        "operations_per_window": terms.operations,
        "term_ends_at": clock.shift(state.meta("now"), days=terms.days),
        "open_orders": orders,
        "orders_due_this_window": orders_due,
        "open_returns": returns,
        "returns_due_this_window": returns_due,
        "listed_products": state.value("SELECT count(*) FROM store_products WHERE status = 'listed'"),
        "listed_out_of_stock": stock_outs(state),
        "open_purchase_orders": state.value("SELECT count(*) FROM store_purchase_orders WHERE status = 'placed'"),
        "announcements": state.value("SELECT count(*) FROM store_announcements"),
        "overdrawn_since": row["overdrawn_since"],
        **with_costs(context, worth),
    }


@server.changes(BROWSE)
def end_window(context: Context) -> Row:
    """Give up the operations left in this window and let its hours pass. The header then shows the next window. Do
    not call it after a window's last operation, which has ended that window already."""
    shop = Shop(context.state)
    shop.execute("UPDATE store_shop SET operations_left = 0")
    return {"ended_window": shop.row["window"]}
