from contextlib import ExitStack

import pytest

from shops import Keeper


@pytest.fixture
def opens():
    """Opens shops, with the settings of `short_task`, and closes them afterwards."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Keeper(**settings))


@pytest.fixture
def shop(opens):
    return opens()


@pytest.fixture(scope="module")
def lived_in():
    """A shop with records of every status, in an open window. Tests that share it only read."""
    with Keeper(days=30) as shop:
        first, second, third = shop.best_sellers(3)
        shop.buy(first)
        shop.do("cancel_purchase_order", purchase_order_id=shop.buy(second)["id"])
        shop.do("set_listing_status", product_id=third["product_id"], status="unlisted")
        shop.do("cancel_order", order_id=shop.rows("list_orders")[0]["order_id"])
        shop.play(12, Keeper.ship_all)
        while len(returns := shop.rows("list_returns")) < 2:
            shop.play(1, Keeper.ship_all)
        shop.do("refund_return", return_id=returns[0]["return_id"], amount_cents=1)
        shop.buy(shop.best_sellers(1)[0])
        yield shop
