"""The catalogue: what the shop lists, at what price and in what words."""

from typing import Annotated, Literal

from workfloor.policies.store.roles import BROWSE, TRADE
from workfloor.servers.arguments import reads
from workfloor.servers.store.base import (
    AVAILABLE,
    MOST_ROWS,
    PRODUCTS_WITH_SALES,
    SOLD,
    AnyVariant,
    Category,
    Limit,
    ListingStatus,
    Offset,
    ProductId,
    grid,
    holds_words,
    pick,
    server,
    variants_of,
    with_costs,
)
from workfloor.servers.store.market.model import market_of
from workfloor.servers.store.market.world import rival_price_today
from workfloor.servers.store.sourcing import available_quote
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row, integer, line, paragraph
from workfloor.shared_state.store import listings
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop
from workfloor.shared_state.store.terms import (
    HIGHEST_PRICE_PERCENT,
    LOWEST_PRICE_PERCENT,
    MOST_LISTINGS,
    dollars,
    percent_up,
)

Price = Annotated[int, integer("price_cents", "In whole cents: 4999 is $49.99.", minimum=1, maximum=10**7)]
Title = Annotated[str | None, line("title")]
Description = Annotated[str | None, paragraph("description")]

_ORDERS = {"sales": f"{SOLD} DESC, p.id", "price": "p.price_cents DESC, p.id", "id": "p.id"}
_VARIANT_COLUMNS = ("id", "colour", "size", "share_permille", "price_cents", "on_hand", "reserved", "incoming")


@server.reads(BROWSE)
def list_products(
    context: Context,
    status: ListingStatus | None = None,
    category: Category = None,
    query: Annotated[str | None, "Words that the title must hold."] = None,
    sort: Annotated[Literal["sales", "price", "id"], "price puts the dearest first."] = "sales",
    limit: Limit = MOST_ROWS,
    offset: Offset = 0,
) -> Row:
    """List the shop's products, best sellers first, with their lowest price, the units available and the units sold
    in the last 30 days."""
    columns = {
        "product_id": "p.id",
        "title": "p.title",
        "category": "d.category",
        "status": "p.status",
        "price_cents": "p.price_cents",
        "available": AVAILABLE,
        "sold_30_days": SOLD,
    }
    filters = {"p.status = :value": status, "d.category = :value": category, **holds_words("p.title", query)}
    return grid(context, columns, PRODUCTS_WITH_SALES, filters, _ORDERS[sort], limit, offset)


@server.reads(BROWSE)
def get_product(context: Context, product_id: ProductId) -> Row:
    """Get a product's listing, its true material, fit, feature and care, and each variant's price and stock. A
    variant's share is how many shoppers in a thousand want that colour and size."""
    product = context.state.get(t.products, product_id)
    design = context.state.get(t.designs, product["design_id"])
    return {
        "product_id": product_id,
        **pick(product, "title", "description", "status", "listed_at", "price_cents"),
        **pick(design, "category", *listings.FACTS, "suggested_cents"),
        **pick(product, "on_hand", "reserved", "incoming"),
        **with_costs(context, pick(product, "stock_cents", "sku_id", "rival_cents")),
        "variants": {
            "columns": list(_VARIANT_COLUMNS),
            "items": [[each[name] for name in _VARIANT_COLUMNS] for each in variants_of(context, product_id)],
        },
    }


@server.changes(TRADE)
def set_price(context: Context, product_id: ProductId, price_cents: Price, variant_id: AnyVariant = None) -> Row:
    """Set the price of every variant of a product, or of one. Orders already placed keep their price."""
    product = context.state.get(t.products, product_id)
    if variant_id:
        variants_of(context, product_id, variant_id)
    _require_sane(price_cents, context.state.get(t.designs, product["design_id"]))
    listings.set_price(Shop(context.state), product_id, price_cents, variant_id)
    return {"product_id": product_id, "variant_id": variant_id, "price_cents": price_cents}


@server.changes(TRADE)
def set_listing_status(context: Context, product_id: ProductId, status: ListingStatus) -> Row:
    """Take a product off sale, or put it back. Its stock and its open orders stay. Relisting costs the listing fee."""
    shop, product = Shop(context.state), context.state.get(t.products, product_id)
    if product["status"] == status:
        raise Invalid(f"{product_id} is {status} already.")
    fee = _pay_for_listing(shop, product_id) if status == "listed" else 0
    listed_at = shop.now if status == "listed" else product["listed_at"]
    context.state.update(t.products, product_id, status=status, listed_at=listed_at)
    return {"product_id": product_id, "status": status, "fee_cents": fee}


@server.changes(TRADE)
def update_listing_copy(
    context: Context, product_id: ProductId, title: Title = None, description: Description = None
) -> Row:
    """Rewrite a product's title, its description or both."""
    if title is None and description is None:
        raise Invalid("Give a title, a description or both.")
    product = context.state.get(t.products, product_id)
    design = context.state.get(t.designs, product["design_id"])
    copy = listings.copy_columns(design, title or product["title"], description or product["description"])
    context.state.update(t.products, product_id, **copy)
    return {"product_id": product_id, **pick(copy, "title", "description")}


@server.adds(TRADE)
def list_supply_product(
    context: Context,
    sku_id: Annotated[str, reads(t.skus)],
    price_cents: Price,
    title: Title = None,
    description: Description = None,
) -> Row:
    """List a supplier's design as a new product, for the listing fee. It has no stock until a purchase order arrives.
    Left out, the title and the description are the design's name."""
    shop, state = Shop(context.state), context.state
    design = state.get(t.designs, available_quote(shop, sku_id)["design_id"])
    if had := state.first(t.products, design_id=design["id"]):
        mend = "Relist it with set_listing_status." if had["status"] == "unlisted" else "It is listed."
        raise Invalid(f"The shop has this design already, as {had['id']}. {mend}")
    _require_sane(price_cents, design)
    fee = _pay_for_listing(shop, sku_id)
    copy = listings.copy_columns(design, title or design["name"], description or f"{design['name']}.")
    rival = rival_price_today(shop, market_of(state), design["id"])
    product = listings.create(shop, design, sku_id, price_cents, rival, copy)
    return {
        "product_id": product["id"],
        **pick(product, "title", "price_cents", "rival_cents"),
        **pick(design, *listings.FACTS),
        "fee_cents": fee,
    }


def _require_sane(price_cents: int, design: Row) -> None:
    suggested = design["suggested_cents"]
    lowest, highest = percent_up(suggested, LOWEST_PRICE_PERCENT), suggested * HIGHEST_PRICE_PERCENT // 100
    if not lowest <= price_cents <= highest:
        raise Invalid(
            f"The platform refuses {dollars(price_cents)} for a product whose suggested price is {dollars(suggested)}. "
            f"price_cents must be from {lowest} to {highest}."
        )


def _pay_for_listing(shop: Shop, reference: str) -> int:
    if shop.state.value("SELECT count(*) FROM store_products WHERE status = 'listed'") >= MOST_LISTINGS:
        raise Invalid(f"The shop has {MOST_LISTINGS} listings, which is the most allowed. Unlist a product first.")
    fee = shop.terms.listing_fee_cents
    shop.require_cash(fee, "A listing")
    shop.post("listing_fees", "cash", fee, "Listing fee", reference)
    return fee
