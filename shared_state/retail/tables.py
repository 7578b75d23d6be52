"""The retail tables. An imported customer, product, item or order has τ²-bench's own id."""

from workfloor.shared_state.schema import Table, choice, flag, integer, line, ref
from workfloor.shared_state.service.tables import address, optional, position, switchboard

PENDING, MODIFIED, PROCESSED, DELIVERED = "pending", "pending (item modified)", "processed", "delivered"
CANCELLED, EXCHANGING, RETURNING = "cancelled", "exchange requested", "return requested"
STATUSES = (PENDING, MODIFIED, PROCESSED, DELIVERED, CANCELLED, EXCHANGING, RETURNING)
CANCEL_REASONS = ("no longer needed", "ordered by mistake")
SOURCES = ("credit_card", "gift_card", "paypal")

customers = Table(
    "retail_customers",
    "CUST",
    "customer",
    line("first_name"),
    line("last_name"),
    line("email"),
    line("email_key", "The address in lower case.", indexed=True),
    *address(),
    position(),
)

methods = Table(
    "retail_payment_methods",
    "PAY",
    "payment method",
    ref("customer_id", customers),
    line("code", "What the tools call its id, such as gift_card_1234567."),
    choice("source", SOURCES),
    line("brand", optional=True),
    line("last_four", optional=True),
    optional(integer("balance_cents", "Of a gift card.")),
    position(),
    unique=("customer_id", "code"),
    parent="customer_id",
)

products = Table("retail_products", "PROD", "product", line("name"), position())

items = Table(
    "retail_items", "ITEM", "item", ref("product_id", products), flag("available"), integer("price_cents"), position()
)

options = Table(
    "retail_item_options",
    "OPT",
    "option",
    ref("item_id", items),
    line("name"),
    line("value"),
    position(),
    unique=("item_id", "name"),
    parent="item_id",
)

orders = Table(
    "retail_orders",
    "ORDR",
    "order",
    ref("customer_id", customers),
    *address(),
    choice("status", STATUSES),
    ref("method_id", methods, "What pays for it: the original method, until the payment is moved."),
    choice("cancel_reason", CANCEL_REASONS, optional=True),
    ref("settled_by_id", methods, "What pays or is repaid for changed, exchanged or returned items.", optional=True),
    optional(integer("difference_cents", "What an exchange costs. It may be below zero.")),
    line("difference_spelling", "That cost as JSON, where a quirk leaves it other than its cents.", optional=True),
    position(),
)

lines = Table(
    "retail_order_lines",
    "LINE",
    "order line",
    ref("order_id", orders),
    ref("item_id", items, "A line is one unit."),
    integer("price_cents"),
    ref("options_of_id", items, "Whose options it shows, if not its own item's. Only a quirk sets it.", optional=True),
    flag("returned"),
    ref("exchanged_for_id", items, optional=True),
    position(),
    parent="order_id",
)

parcels = Table(
    "retail_parcels", "PARC", "parcel", ref("order_id", orders), line("tracking"), position(), parent="order_id"
)

parcel_items = Table(
    "retail_parcel_items",
    "PCKD",
    "packed item",
    ref("parcel_id", parcels),
    ref("item_id", items),
    position(),
    parent="parcel_id",
)

transactions = Table(
    "retail_transactions",
    "TXN",
    "transaction",
    ref("order_id", orders),
    choice("kind", ("payment", "refund")),
    integer("cents"),
    line("spelling", "The amount as JSON, where a quirk leaves it other than its cents.", optional=True),
    ref("method_id", methods),
    position(),
    parent="order_id",
)

board = switchboard("retail", customers)

ALL = (customers, methods, products, items, options, orders, lines, parcels, parcel_items, transactions, *board.tables)
