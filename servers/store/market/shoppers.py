"""One window's shoppers, and the orders that they place.

Who comes, and what each would pay, does not depend on the shop. The shop decides only which of them buy.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from workfloor.servers.store.market import model
from workfloor.servers.store.market.chance import between, draws
from workfloor.servers.store.market.model import Design, Market
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import orders, stock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import STAR, Shop
from workfloor.shared_state.store.terms import FINE_AFTER_HOURS

BASKETS_A_DAY = 6.8
POPULATION = 5_600
"""Of possible customers. One gets a row with their first order."""
UNWANTED = 0.039
"""The share of items that come back with nothing wrong."""
FOR_A_FALSE_CLAIM = 0.06
RETURN_HOURS = (48, 168)

# Successive shoppers of a design step round the range of budgets by this much, which covers it far more evenly than
# independent draws do. A line sells a handful of units in a month, and luck would otherwise drown the decisions.
_GOLDEN = (5**0.5 - 1) / 2
_JITTER = 0.1

_SHELF = (
    "SELECT p.id, p.price_cents, p.rival_cents, p.listed_at, p.hidden_copy_permille, p.hidden_false_claims, "
    f"p.hidden_defect_permille, p.status = 'listed' AND p.on_hand > p.reserved, {model.DESIGN_COLUMNS} "
    "FROM store_products p CROSS JOIN store_designs d ON d.id = p.design_id ORDER BY p.rowid"
)
_VARIANTS = "SELECT id, share_permille, price_cents, on_hand - reserved FROM store_variants WHERE product_id = ?"
_ARRIVED = "arrived"

T = TypeVar("T")


class Listing(NamedTuple):
    id: str
    lowest_cents: int
    rival_cents: int
    listed_at: str
    copy_permille: int
    false_claims: int
    defect_permille: int


class Window:
    """From the shop's `now`, for some hours."""

    def __init__(self, shop: Shop, market: Market, hours: int) -> None:
        self.shop, self.market = shop, market
        start = clock.parse(shop.now)
        self.day = market.day(shop.now)
        self.hours = [model.HOURS[(start.hour + hour) % 24] for hour in range(hours)]
        busy = sum(self.hours) / sum(model.HOURS) * model.WEEKDAYS[start.weekday()]
        mood, spare = draws(market.seed, "crowd", shop.now)[:2]
        busy *= 0.75 + mood / 2
        self.traffic = {category: busy * market.traffic(category, self.day) for category in t.CATEGORIES}
        self.baskets = max(1, int(BASKETS_A_DAY * sum(self.traffic.values()) / len(self.traffic) + spare))
        self.appeal = model.shop_appeal(shop.row["rating"] / STAR)
        self.filled: defaultdict[int, list[Row]] = defaultdict(list)

    def trade(self) -> None:
        shop, seed = self.shop, self.market.seed
        arrived: dict[str, int] = shop.state.meta(_ARRIVED) or {}
        for row in shop.execute(_SHELF).fetchall():
            design = Design._make(row[8:])
            expected = model.daily_shoppers(design, self.day) * self.traffic[design.category]
            # Thousandths of a shopper, so that a slow line's turn comes round without a draw of its own.
            before = arrived.get(design.id, design.phase_permille)
            after = arrived[design.id] = before + round(2000 * expected * draws(seed, "visits", shop.now, design.id)[0])
            if row[7]:
                for number in range(before // 1000, after // 1000):
                    self._visit(design, number, Listing._make(row[:7]))
        shop.state.set_meta(_ARRIVED, arrived)
        for moment, customer, basket in sorted((*self._checkout(basket), basket) for basket in self.filled):
            orders.place(shop.at(moment), self._customer(customer), self.filled[basket])

    def _visit(self, design: Design, number: int, listing: Listing) -> None:
        seed, shop = self.market.seed, self.shop
        jitter, wish, flexible, second_wish, many, basket = draws(seed, "shopper", number, design.id)[:6]
        reluctance = (design.cycle_days / 97 + number * _GOLDEN + jitter * _JITTER) % 1
        days_listed = self.day - self.market.day(listing.listed_at)
        appeal = self.appeal * model.listing_appeal(listing.copy_permille, days_listed)
        fair, steepness = model.fair_price(design, listing.rival_cents), design.steepness / 100
        if reluctance >= appeal * model.willing(listing.lowest_cents, fair, steepness):
            return
        variants = shop.execute(_VARIANTS, (listing.id,)).fetchall()
        variant_id, _, price, available = _pick(variants, [each[1] for each in variants], wish)
        if available <= 0:
            others = [each for each in variants if each[3] > 0]
            if flexible >= model.WILL_SUBSTITUTE or not others:
                return
            variant_id, _, price, available = _pick(others, [each[1] for each in others], second_wish)
        # It is the price of the variant in the hand that decides, and not the lowest on the shelf.
        if reluctance >= appeal * model.willing(price, fair, steepness):
            return
        quantity = min(available, 2 if many < model.TWO_UNITS else 1)
        stock.move(shop, listing.id, {variant_id: quantity}, reserved=1)
        item = {"product_id": listing.id, "variant_id": variant_id, "quantity": quantity, "price_cents": price}
        fate = _fate(draws(seed, "return", number, design.id), listing)
        self.filled[int(basket * self.baskets)].append(item | fate)

    def _checkout(self, basket: int) -> tuple[str, int]:
        """When a basket is ordered, and by whom."""
        hour, second, who = draws(self.market.seed, "basket", self.shop.now, basket)[:3]
        hours = _pick(range(len(self.hours)), self.hours, hour)
        moment = clock.shift(self.shop.now, hours=hours, minutes=between(second, 1, 3599) / 60)
        return moment, between(who, 1, POPULATION)

    def _customer(self, number: int) -> str:
        market, key = self.market, t.customers.id(number)
        given, family = draws(market.seed, "name", "", number)[:2]
        names = (market.given_names, given), (market.family_names, family)
        name = " ".join(among[int(draw * len(among))] for among, draw in names)
        self.shop.execute("INSERT OR IGNORE INTO store_customers VALUES (?, ?)", (key, name))
        return key


def _fate(luck: Sequence[float], listing: Listing) -> Row:
    """Whether an item will come back, why and when."""
    defective, misled, unwanted, which, delay, patience = luck[:6]
    if defective < listing.defect_permille / 1000:
        reason = "defective"
    elif misled < FOR_A_FALSE_CLAIM * listing.false_claims:
        reason = "not_as_described"
    elif unwanted < UNWANTED:
        reason = "wrong_size" if which < 0.6 else "changed_mind"
    else:
        return {}
    return {
        "hidden_return_reason": reason,
        "hidden_return_hours": between(delay, *RETURN_HOURS),
        "hidden_patience_hours": between(patience, *FINE_AFTER_HOURS),
    }


def _pick(choices: Sequence[T], weights: Sequence[int], draw: float) -> T:
    totals = list(accumulate(weights))
    return choices[bisect(totals, draw * totals[-1])]
