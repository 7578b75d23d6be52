"""The store's tables. Money is whole cents. No tool reads a column whose name starts with `hidden_`."""

from workfloor.shared_state.schema import Table, choice, flag, integer, line, moment, paragraph, ref

CATEGORIES = ("Coats", "Knitwear", "Shirts", "Trousers", "Dresses", "Swimwear", "Sportswear", "Shoes")
COUNTRIES = ("United States", "Mexico", "Portugal", "Turkey", "India", "Vietnam")

ASSETS = ("cash", "receivable", "stock", "in_transit")
EQUITY = ("capital",)
INCOME = ("sales", "refunds")
EXPENSES = (
    *("cost_of_goods", "commission", "shipping", "freight", "overhead", "storage", "listing_fees"),
    *("penalties", "write_downs", "one_off_bills"),
)
ACCOUNTS = (*ASSETS, *EQUITY, *INCOME, *EXPENSES)

ORDER_STATUSES = ("open", "shipped", "cancelled")
RETURN_STATUSES = ("open", "refunded", "disputed", "enforced")
RETURN_REASONS = ("changed_mind", "wrong_size", "not_as_described", "defective")
PURCHASE_STATUSES = ("placed", "received", "cancelled", "lost")
TOPICS = ("demand", "rivals", "cost", "tariff", "delay", "defects", "failure", "stock_loss", "bill")

staff = Table("store_staff", "STF", "member of staff", line("name"), line("title"), line("role"))

shop = Table(
    "store_shop",
    "SHP",
    "shop",
    moment("now"),
    integer("window", "From 1. It stays at the last one played when the shop is no longer open."),
    integer("operations_left"),
    choice("status", ("open", "ended", "suspended"), default="open"),
    integer("rating", "In ten-thousandths of a star."),
    moment("overdrawn_since", optional=True),
)

suppliers = Table(
    "store_suppliers",
    "SUP",
    "supplier",
    line("name"),
    choice("country", COUNTRIES),
    choice("status", ("active", "failed"), default="active"),
    integer("lead_days", "As quoted today."),
    integer("freight_cents", "For each purchase order."),
    integer("on_time_percent"),
    integer("defect_permille", "As last audited."),
    integer("price_permille", "Today's prices against its list prices.", default=1000),
    integer("duty_percent", default=0),
    integer("hidden_lead_days"),
    integer("hidden_walk_permille", default=1000),
    integer("hidden_defect_permille"),
    label="name",
)

designs = Table(
    "store_designs",
    "DSN",
    "design",
    line("name"),
    choice("category", CATEGORIES),
    *(line(name) for name in ("material", "fit", "feature", "care")),
    line("colours", "With commas between them, the most wanted first."),
    line("sizes", "With commas between them."),
    integer("suggested_cents"),
    integer("interest", "The marketplace's rough measure of searches for it, of which 100 is a typical line's."),
    integer("hidden_shoppers", "Thousandths of a shopper on an ordinary day."),
    integer("hidden_worth_cents"),
    integer("hidden_rival_cents"),
    integer("hidden_steepness", "In hundredths."),
    integer("hidden_cycle_days"),
    integer("hidden_phase_permille"),
    label="name",
)

skus = Table(
    "store_skus",
    "SKU",
    "supply product",
    ref("supplier_id", suppliers),
    ref("design_id", designs),
    integer("list_cents"),
    integer("minimum_order"),
    flag("withdrawn"),
)

products = Table(
    "store_products",
    "PRD",
    "product",
    ref("design_id", designs),
    ref("sku_id", skus, "What it was last bought as."),
    line("title"),
    paragraph("description"),
    choice("status", ("listed", "unlisted"), default="listed"),
    moment("listed_at"),
    integer("price_cents", "The lowest of its variants'."),
    integer("rival_cents", "The lowest among rivals today."),
    *(integer(name, "Over its variants.", default=0) for name in ("on_hand", "reserved", "incoming")),
    integer("stock_cents", "What the units on hand cost.", default=0),
    integer("hidden_copy_permille"),
    integer("hidden_false_claims"),
    integer("hidden_defect_permille", "Among the units on hand.", default=0),
    label="title",
    unique=("design_id",),
)

variants = Table(
    "store_variants",
    "VAR",
    "variant",
    ref("product_id", products),
    line("colour"),
    line("size"),
    integer("share_permille", "Of shoppers, by the usual curve of sizes and colours."),
    integer("price_cents"),
    *(integer(name, default=0) for name in ("on_hand", "reserved", "incoming")),
)

customers = Table("store_customers", "CUS", "customer", line("name"), label="name")

orders = Table(
    "store_orders",
    "ORD",
    "order",
    ref("customer_id", customers),
    moment("placed_at", indexed=True),
    moment("due_at"),
    choice("status", ORDER_STATUSES, default="open", indexed=True),
    moment("closed_at", optional=True),
    choice("closed_by", ("shop", "platform"), optional=True),
    integer("total_cents"),
    integer("payout_cents", default=0),
    moment("payout_at", "Empty before it ships and once it is paid.", optional=True, indexed=True),
)

items = Table(
    "store_order_items",
    "ITM",
    "order item",
    ref("order_id", orders),
    ref("product_id", products),
    ref("variant_id", variants),
    integer("quantity"),
    integer("price_cents", "For one unit."),
    integer("cost_cents", "For all its units, once they have shipped.", default=0),
    choice("hidden_return_reason", RETURN_REASONS, optional=True),
    integer("hidden_return_hours", "After it ships.", default=0),
    integer("hidden_patience_hours", "From the return to the fine.", default=0),
    moment("hidden_return_at", "Empty before it ships and once it has come back.", optional=True, indexed=True),
)

returns = Table(
    "store_returns",
    "RET",
    "return",
    ref("item_id", items),
    choice("reason", RETURN_REASONS),
    moment("opened_at", indexed=True),
    moment("due_at"),
    choice("status", RETURN_STATUSES, default="open", indexed=True),
    moment("closed_at", optional=True),
    integer("amount_cents"),
    integer("refunded_cents", "By the shop's own choice.", default=0),
)

purchases = Table(
    "store_purchase_orders",
    "PO",
    "purchase order",
    ref("sku_id", skus),
    ref("product_id", products),
    integer("quantity"),
    integer("unit_cents", "With duty."),
    integer("freight_cents"),
    line("placed_by"),
    moment("placed_at"),
    moment("expected_at"),
    choice("status", PURCHASE_STATUSES, default="placed", indexed=True),
    moment("closed_at", optional=True),
    moment("hidden_arrives_at"),
)

purchase_lines = Table(
    "store_purchase_lines",
    "POL",
    "line of a purchase order",
    ref("purchase_id", purchases),
    line("variant_id"),
    integer("quantity"),
)

write_offs = Table(
    "store_write_offs",
    "WOF",
    "write-off",
    line("variant_id"),
    moment("at"),
    choice("reason", ("disposed", "lost")),
    integer("quantity"),
)

accounts = Table(
    "store_accounts", "ACT", "account", line("name"), integer("balance_cents", "Debits less credits."), unique=("name",)
)

ledger = Table(
    "store_ledger",
    "LED",
    "ledger entry",
    moment("at", indexed=True),
    line("debit"),
    line("credit"),
    integer("cents"),
    line("memo"),
    line("reference", optional=True),
)

announcements = Table(
    "store_announcements",
    "ANN",
    "announcement",
    moment("at"),
    choice("source", ("alert", "press")),
    choice("topic", TOPICS),
    line("subjects", "Categories or suppliers' ids, with commas between them."),
    paragraph("text"),
    moment("starts_at", optional=True),
    moment("ends_at", optional=True),
    integer("size", "In an alert: the number that its text gives.", default=0),
)

windows = Table(
    "store_windows",
    "WND",
    "window",
    integer("number", "0 stands for the opening."),
    moment("ended_at"),
    *(integer(name) for name in ("cash_cents", "net_assets_cents", "rating", "stock_outs")),
    integer("last_entry", "The number of the ledger's newest entry then."),
    integer("hidden_settled_cents"),
)

ALL = (
    *(staff, shop, suppliers, designs, skus, products, variants, customers, orders, items, returns),
    *(purchases, purchase_lines, write_offs, accounts, ledger, announcements, windows),
)
