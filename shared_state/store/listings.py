"""Products: a design's variants, and how well a listing's words sell it."""

import re
from collections import Counter
from typing import NamedTuple

from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop

FACTS = {
    "material": ("cotton", "linen", "wool", "cashmere", "denim", "leather", "canvas", "nylon", "polyester", "silk"),
    "fit": ("slim", "relaxed", "oversized", "tailored", "cropped", "athletic"),
    "feature": ("waterproof", "breathable", "reversible", "insulated", "quick-drying", "recycled", "handmade"),
    "care": ("machine-washable", "hand-wash", "dry-clean", "wipe-clean"),
}
"""What a listing can say of a design. Each design has one of each kind."""

MOST_WORDS = 80
MOST_REPEATS = 2
BARE_COPY, FOR_A_FACT, FOR_A_FLAW, WORST_COPY = 840, 40, 60, 600
"""Appeal in thousandths. Four true facts and no flaw make 1,000."""

_SAYS = {
    word: re.compile(rf"(?<![a-z]){word.replace('-', '[^a-z]?')}(?![a-z])") for kind in FACTS.values() for word in kind
}
_SHORTEST_KEYWORD = 5


class Copy(NamedTuple):
    appeal: int
    false_claims: int


def judge_copy(design: Row, title: str, description: str) -> Copy:
    """True facts help, once each. A false one, a repeated word and great length each do harm."""
    text = f"{title} {description}".casefold()
    said = {word for word, pattern in _SAYS.items() if pattern.search(text)}
    true = {design[kind] for kind in FACTS}
    words = re.findall(r"[^\W_]+", description.casefold())
    keywords = Counter(word for word in words if len(word) >= _SHORTEST_KEYWORD or word in _SAYS)
    flaws = len(said - true) + sum(count > MOST_REPEATS for count in keywords.values()) + (len(words) > MOST_WORDS)
    return Copy(max(WORST_COPY, BARE_COPY + FOR_A_FACT * len(said & true) - FOR_A_FLAW * flaws), len(said - true))


def copy_columns(design: Row, title: str, description: str) -> Row:
    """A product's columns for these words."""
    copy = judge_copy(design, title, description)
    return {
        "title": title,
        "description": description,
        "hidden_copy_permille": copy.appeal,
        "hidden_false_claims": copy.false_claims,
    }


def create(shop: Shop, design: Row, sku_id: str, price_cents: int, rival_cents: int, copy: Row) -> Row:
    """List a design for the first time, with a variant for each colour and size, and no stock."""
    product = shop.state.insert(
        t.products,
        design_id=design["id"],
        sku_id=sku_id,
        listed_at=shop.now,
        price_cents=price_cents,
        rival_cents=rival_cents,
        **copy,
    )
    colours, sizes = design["colours"].split(","), design["sizes"].split(",")
    middle = (len(sizes) - 1) / 2
    weights = {
        (colour, size): 1 / (1 + rank) / (1 + (place - middle) ** 2)
        for rank, colour in enumerate(colours)
        for place, size in enumerate(sizes)
    }
    whole = sum(weights.values())
    for (colour, size), weight in weights.items():
        share = max(1, round(1000 * weight / whole))
        shop.state.insert(
            t.variants,
            product_id=product["id"],
            colour=colour,
            size=size,
            share_permille=share,
            price_cents=price_cents,
        )
    return product


def set_price(shop: Shop, product_id: str, cents: int, variant_id: str | None = None) -> None:
    """Price one variant, or all of a product's."""
    shop.execute(
        "UPDATE store_variants SET price_cents = ?1 WHERE product_id = ?2 AND id = coalesce(?3, id)",
        (cents, product_id, variant_id),
    )
    shop.execute(
        "UPDATE store_products SET price_cents = (SELECT min(price_cents) FROM store_variants WHERE product_id = ?1) "
        "WHERE id = ?1",
        (product_id,),
    )
