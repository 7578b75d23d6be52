"""The suppliers, what they offer, and the lines that the shop has chosen."""

import math
import random
from statistics import NormalDist
from typing import Any

from workfloor.scenarios.company.planter import read_words
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import listings
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop

LINES, DESIGNS = 111, 1_600
OFFERS = (2, 3, 3, 4, 4, 4, 3, 3)
"""How many suppliers offer a design."""
TYPICAL_SHOPPERS = 0.42
"""A day, for one of the shop's lines on average."""
OWN_SPREAD = 1.0
OTHER_LEVEL, OTHER_SPREAD = 0.3, 0.65
"""The shop has kept what sells, so most other designs have fewer shoppers than its lines."""
COST_SHARE = 0.36


def words() -> dict[str, Any]:
    return read_words(__file__, "words")


class Catalogue:
    def __init__(self, shop: Shop, rng: random.Random) -> None:
        self.shop, self.state, self.rng = shop, shop.state, rng
        self.suppliers: list[Row] = []
        self.usual: list[Row] = []
        self._levels: dict[str, float] = {}
        self._names: set[str] = set()

    def seed(self) -> None:
        self._add_suppliers()
        # Even steps through the distribution, so that every seed has much the same spread of hits and duds.
        own = [_lognormal((place + 0.5) / LINES, OWN_SPREAD) for place in range(LINES)]
        self.rng.shuffle(own)
        lines = dict(zip(self.rng.sample(range(DESIGNS), LINES), own, strict=True))
        categories = {
            number: t.CATEGORIES[rank % 8] for rank, number in enumerate(sorted(lines, key=lines.__getitem__))
        }
        for number in range(DESIGNS):
            if number in lines:
                design = self._add_design(categories[number], lines[number])
                self._list(design, self._add_offers(design, self.rng.choice(self.usual)))
            else:
                popularity = OTHER_LEVEL * _lognormal(self.rng.uniform(0.001, 0.999), OTHER_SPREAD)
                design = self._add_design(self.rng.choice(t.CATEGORIES), popularity)
                self._add_offers(design, self.rng.choice(self.suppliers))

    def _add_suppliers(self) -> None:
        rng = self.rng
        places = [(name, rank) for name, each in words()["countries"].items() for rank in range(each["suppliers"])]
        rng.shuffle(places)
        # Even steps again, or the rate of returns would swing from seed to seed.
        count = sum(each["usual"] for each in words()["countries"].values())
        usual_care = rng.sample([(place + 0.5) / count for place in range(count)], count)
        for maker, (name, rank) in zip(words()["makers"], places, strict=True):
            country = words()["countries"][name]
            care = usual_care.pop() if rank < country["usual"] else rng.random()
            lead_days = rng.randint(*country["lead_days"])
            defects = round(5 + 36 * (1 - care) ** 2)
            supplier = self.state.insert(
                t.suppliers,
                name=f"{maker} {rng.choice(words()['trades'])}",
                country=name,
                lead_days=lead_days,
                freight_cents=100 * rng.randint(*country["freight"]),
                on_time_percent=round(70 + 18 * care + 10 * rng.random()),
                defect_permille=round(defects * rng.uniform(0.7, 1.3)),
                hidden_lead_days=lead_days,
                hidden_defect_permille=defects,
            )
            self._levels[supplier["id"]] = country["price"] * (0.94 + 0.12 * care)
            self.suppliers.append(supplier)
            if rank < country["usual"]:
                self.usual.append(supplier)

    def _add_design(self, category: str, popularity: float) -> Row:
        rng, kind = self.rng, words()["categories"][category]
        name = ""
        while not name or name in self._names:
            material = rng.choice(kind["materials"])
            name = f"{rng.choice(words()['collections'])} {material} {rng.choice(kind['nouns'])}"
        self._names.add(name)
        suggested = kind["price"] * self._noise(0.2)
        worth = suggested * self._noise(0.16)
        return self.state.insert(
            t.designs,
            name=name,
            category=category,
            material=material,
            fit=rng.choice(listings.FACTS["fit"]),
            feature=rng.choice(kind["features"]),
            care="wipe-clean" if material == "leather" else rng.choice(listings.FACTS["care"][:3]),
            colours=",".join(rng.sample(words()["colours"], rng.choice((4, 5, 5, 6, 6, 6)))),
            sizes=",".join(kind["sizes"]),
            suggested_cents=round(suggested) * 100,
            interest=max(1, round(100 * popularity * self._noise(0.4))),
            hidden_shoppers=round(1000 * TYPICAL_SHOPPERS * popularity),
            hidden_worth_cents=round(100 * worth),
            hidden_rival_cents=round(100 * worth * self._noise(0.15)),
            hidden_steepness=round(100 * max(2.2, kind["steepness"] * self._noise(0.25))),
            hidden_cycle_days=rng.randint(200, 600),
            hidden_phase_permille=rng.randrange(1000),
        )

    def _add_offers(self, design: Row, first: Row) -> str:
        """Returns the first supplier's SKU."""
        rng = self.rng
        others = rng.sample([each for each in self.suppliers if each is not first], rng.choice(OFFERS) - 1)
        cost = design["suggested_cents"] * COST_SHARE * self._noise(0.13)
        skus = {
            supplier["id"]: self.state.insert(
                t.skus,
                supplier_id=supplier["id"],
                design_id=design["id"],
                list_cents=round(cost * self._levels[supplier["id"]] * self._noise(0.06)),
                minimum_order=rng.randint(*words()["countries"][supplier["country"]]["minimum_order"]),
            )
            for supplier in sorted((first, *others), key=lambda each: str(each["id"]))
        }
        return str(skus[first["id"]]["id"])

    def _list(self, design: Row, sku_id: str) -> None:
        """The last owner priced by feel, and did not always finish a description."""
        told = [kind for kind in ("fit", "feature", "care") if self.rng.random() < 0.4]
        description = " ".join((f"{design['name']}.", *(f"{kind.capitalize()}: {design[kind]}." for kind in told)))
        price = round(design["suggested_cents"] * self._noise(0.17) / 100) * 100 - 1
        copy = listings.copy_columns(design, design["name"], description)
        listings.create(self.shop, design, sku_id, price, design["hidden_rival_cents"], copy)

    def _noise(self, spread: float) -> float:
        return math.exp(NormalDist(0, spread).inv_cdf(self.rng.uniform(0.01, 0.99)))


def _lognormal(quantile: float, spread: float) -> float:
    """With a mean of 1."""
    return math.exp(NormalDist(-(spread**2) / 2, spread).inv_cdf(quantile))
