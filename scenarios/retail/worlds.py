"""The shops as SQLite images."""

from workfloor.scenarios.retail.world.history import build_shop
from workfloor.scenarios.retail.world.shops import SHOPS
from workfloor.scenarios.service.worlds import kept_world
from workfloor.shared_state.errors import InputError, unknown

NAMES = tuple(SHOPS)


def image(name: str) -> bytes:
    """Raises InputError if there is no such shop, or the home folder cannot be written."""
    if name not in SHOPS:
        raise InputError(unknown("shop", name, NAMES))
    return kept_world("retail", name, lambda: build_shop(SHOPS[name]))
