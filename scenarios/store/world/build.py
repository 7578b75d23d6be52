"""Seeding a shop from nothing. Only a process that finds no world on disk imports this, and SQLAlchemy with it."""

import random
from contextlib import closing
from dataclasses import asdict

from workfloor.policies.store.roles import BUYER, CLERK, OWNER
from workfloor.scenarios.company import planter
from workfloor.scenarios.store.world.catalogue import Catalogue, words
from workfloor.scenarios.store.world.history import HISTORY_DAYS, play_history
from workfloor.servers.store.market.model import MARKET, Market, market_of
from workfloor.shared_state import clock, ddl, storage
from workfloor.shared_state.state import State
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import SHOP_ID, Shop
from workfloor.shared_state.store.terms import Terms

_TITLES = {OWNER: "Owner", CLERK: "Fulfilment Clerk", BUYER: "Buyer"}
_FIRST_RATING = 46_000


def build_image(seed: int, opening: str) -> bytes:
    """The shop at the moment of its opening, before any scenario. Its changes are not logged, since none is judged."""
    state = storage.in_memory()
    with closing(state.connection) as connection:
        connection.execute("BEGIN")
        ddl.create_tables(connection, t.ALL)
        state.start_sequences(dict.fromkeys(t.ALL, 0))
        rng, founded = random.Random(f"store/{seed}"), clock.shift(opening, days=-HISTORY_DAYS)
        _found(state, rng, seed, opening)
        shop = Shop(state, founded)
        Catalogue(shop, rng).seed()
        play_history(shop, market_of(state), rng)
        state.update(t.shop, SHOP_ID, now=opening)
        connection.execute("COMMIT")
        return connection.serialize()


def _found(state: State, rng: random.Random, seed: int, opening: str) -> None:
    names = planter.read_words(planter.__file__, "names")
    state.set_meta("now", opening)
    state.set_meta("company", rng.choice(words()["shops"]))
    state.set_meta("policy", {"store": asdict(Terms())})
    state.set_meta(MARKET, asdict(Market(seed, opening, (), names["given"], names["family"])))
    state.insert(t.shop, now=opening, window=1, operations_left=0, rating=_FIRST_RATING)
    for role, title in _TITLES.items():
        state.insert(
            t.staff, name=f"{rng.choice(names['given'])} {rng.choice(names['family'])}", title=title, role=role
        )
    for account in t.ACCOUNTS:
        state.insert(t.accounts, name=account, balance_cents=0)
