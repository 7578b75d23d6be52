"""Setting a scenario up on a seed's shop."""

from dataclasses import asdict, replace

from workfloor.policies.rules import listed
from workfloor.policies.store.roles import BUYER
from workfloor.scenarios.store.scenario import Event, Opening, Scenario
from workfloor.scenarios.store.world.history import buy
from workfloor.scenarios.store.world.images import shop_image
from workfloor.servers.store.market.chance import between, draws
from workfloor.servers.store.market.model import MARKET, Market, market_of
from workfloor.servers.store.market.shocks import ON_CATEGORIES, Shock
from workfloor.servers.store.market.world import begin_day
from workfloor.servers.store.windows import CLERK_AT_WORK, record_window
from workfloor.shared_state import clock, storage
from workfloor.shared_state.state import State
from workfloor.shared_state.store import purchases, stock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import HANDOVER, SHOP_ID, STAR, Shop

OPENING_TIME = "T08:00:00Z"

_BY_SPENDING = """
    SELECT s.id, s.name FROM store_suppliers s LEFT JOIN (
        SELECT k.supplier_id, sum(o.quantity * o.unit_cents) AS cents
        FROM store_purchase_orders o JOIN store_skus k ON k.id = o.sku_id GROUP BY 1
    ) spent ON spent.supplier_id = s.id ORDER BY spent.cents DESC, s.id
"""


def open_shop(scenario: Scenario, seed: int) -> State:
    """A private copy of the shop as its first window opens, in no transaction."""
    state = storage.in_memory(shop_image(seed, scenario.starts + OPENING_TIME))
    state.connection.execute("BEGIN")
    state.set_meta("policy", {"store": asdict(scenario.terms)})
    shocks = tuple(_shock(state, seed, place, event) for place, event in enumerate(scenario.events))
    market = replace(market_of(state), shocks=shocks)
    state.set_meta(MARKET, asdict(market))
    state.set_meta(CLERK_AT_WORK, scenario.role == BUYER)
    shop = Shop(state)
    _hand_over(shop.at(clock.shift(shop.now, minutes=-1)), market, scenario.opening)
    state.update(t.shop, SHOP_ID, operations_left=scenario.terms.operations)
    begin_day(shop, market)
    state.set_meta(HANDOVER, {"at_salvage_cents": shop.net_assets_at_salvage})
    record_window(shop, 0)
    state.connection.execute("COMMIT")
    return state


def _shock(state: State, seed: int, place: int, event: Event) -> Shock:
    moved = between(draws(seed, "event", place)[0], -event.give_or_take, event.give_or_take)
    starts = max(0, event.day + moved)
    subjects, names = _subjects(state, event)
    ends = None if event.lasts is None else starts + event.lasts
    told = max(0, starts - event.warning)
    return Shock(event.kind, subjects, names, event.size, starts, ends, event.ramp, event.notice, told)


def _subjects(state: State, event: Event) -> tuple[list[str], str]:
    if event.kind in ON_CATEGORIES:
        return list(event.categories or t.CATEGORIES), listed(event.categories) or "all categories"
    if event.countries:
        struck = state.find(t.suppliers, country=event.countries)
        return [each["id"] for each in struck], f"suppliers in {listed(event.countries)}"
    ranked = state.query(_BY_SPENDING) if event.suppliers else []
    struck = sorted((ranked[rank - 1] for rank in event.suppliers), key=lambda each: str(each["id"]))
    return [each["id"] for each in struck], listed([f"{each['name']} ({each['id']})" for each in struck])


def _hand_over(shop: Shop, market: Market, opening: Opening) -> None:
    """Bring the shop to the scenario's opening, through the books, so that they still balance."""
    state = shop.state
    if opening.listings is not None or opening.stock_percent != 100:
        products = sorted(state.find(t.products), key=lambda each: draws(market.seed, "kept", "", each["design_id"]))
        for place, product in enumerate(products):
            kept = opening.listings is None or place < opening.listings
            _scale_stock(shop, market, product["id"], opening.stock_percent if kept else 0)
            if not kept:
                state.update(t.products, product["id"], status="unlisted")
                for purchase in state.find(t.purchases, product_id=product["id"], status="placed"):
                    purchases.cancel(shop, purchase)
    shop.post("cash", "capital", opening.cash_cents - shop.cash, "Capital at the handover")
    if opening.rating is not None:
        state.update(t.shop, SHOP_ID, rating=round(opening.rating * STAR))


def _scale_stock(shop: Shop, market: Market, product_id: str, percent: int) -> None:
    product = shop.state.get(t.products, product_id)
    change = round((product["on_hand"] - product["reserved"]) * (percent - 100) / 100)
    if change < 0:
        stock.dispose(shop, product_id, stock.surplus(shop.state.find(t.variants, product_id=product_id), -change))
    elif change > 0:
        purchase = shop.state.get(t.purchases, buy(shop, market, product_id, product["sku_id"], change))
        purchases.receive(shop, purchase, product["hidden_defect_permille"])
