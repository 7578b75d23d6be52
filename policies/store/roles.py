"""Who may do what in the store."""

from workfloor.policies.roles import EVERY_ROW, Permission, Role
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.terms import Terms

OWNER, CLERK, BUYER = "owner", "clerk", "buyer"

BROWSE = Permission("see the shop's status, products, stock, terms and announcements; end a window")
SERVE = Permission("read, ship and cancel orders; read and refund returns")
BUY = Permission("see costs, sales reports and rivals' prices; search suppliers; place and cancel purchase orders")
TRADE = Permission("set prices; list and unlist products; write listings; dispose of stock")
KEEP_BOOKS = Permission("read the accounts and the ledger")


def roles(terms: Terms) -> list[Role]:
    shelves = (t.products, t.variants)
    selling, buying = (t.orders, t.returns), (t.suppliers, t.designs, t.skus, t.purchases)
    return [
        Role(CLERK, (BROWSE, SERVE), dict.fromkeys((*shelves, *selling), EVERY_ROW)),
        Role(BUYER, (BROWSE, BUY), dict.fromkeys((*shelves, *buying), EVERY_ROW)),
        Role(OWNER, (BROWSE, SERVE, BUY, TRADE, KEEP_BOOKS), dict.fromkeys((*shelves, *selling, *buying), EVERY_ROW)),
    ]
