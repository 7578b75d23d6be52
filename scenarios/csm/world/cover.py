"""Makes products and assets, and the contracts that cover them."""

from datetime import date, timedelta
from functools import cached_property
from typing import Any

from workfloor.scenarios.csm.world.accounts import AccountBuilder
from workfloor.scenarios.csm.world.faults import KEYWORDS, Fault, words
from workfloor.scenarios.csm.world.people import support_group_name
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import TIERS
from workfloor.shared_state.schema import Row

_HOURS = {"bronze": {"8x5": 5, "12x6": 1}, "silver": {"8x5": 2, "12x6": 4}, "gold": {"12x6": 3, "24x7": 3}}


def _years_on(day: str, years: int) -> str:
    """The same day of another year. A leap day becomes the first of March."""
    start = date.fromisoformat(day)
    return (date(start.year + years, start.month, 1) + timedelta(days=start.day - 1)).isoformat()


class CoverBuilder(AccountBuilder):
    @cached_property
    def _new_products(self) -> set[str]:
        return set()

    def product(self, other_than: Row | str | None = None, **equal: Any) -> Row:
        """An active product of the history, which has stock, cases and articles.

        Given `other_than`, a product or its id, it is one that another group supports.
        """
        other = self.state.get(t.products, other_than) if isinstance(other_than, str) else other_than
        group_id = other and other["support_group_id"]
        keys = self.keys(t.products, "support_group_id IS NOT ?", group_id, **{"active": True} | equal)
        return self.state.get(t.products, self.rng.choice([key for key in keys if key not in self._new_products]))

    def new_product(self, like: Row | None = None, **values: Any) -> Row:
        """A product with no assets, cases or articles, which no picker or maker draws.

        Its first word is no other product's, unless it is another model `like` one, in all but its number.
        """
        names = [each["name"] for each in self.state.find(t.products)]
        if like:
            brand, _, kind = like["name"].split(" ", 2)
            drawn = {name: like[name] for name in ("description", "support_group_id", "warranty_days")}
        else:
            brands = {name.split()[0] for name in names}
            brand = self.rng.choice([each for each in words("names")["brands"] if each not in brands])
            kind, drawn = self._kind_of_product(values.get("support_group_id"), names)
        models = [f"{brand} {number} {kind}" for number in range(100, 1000, 50)]
        drawn["name"] = self.rng.choice([name for name in models if name not in names])
        drawn["cost_cents"] = self.rng.randint(20_000, 900_000)
        product = self.add(t.products, **drawn | values)
        self._new_products.add(product["id"])
        return product

    def fault(self, other_than: Fault | str | None = None, keyword: str | None = None) -> Fault:
        """A fault in freshly drawn words. `other_than` is a fault or its keyword."""
        barred = other_than.keyword if isinstance(other_than, Fault) else other_than
        keyword = keyword or self.rng.choice([each for each in KEYWORDS if each != barred])
        plan = words("faults")[keyword]
        summary, description = self.rng.choice(plan["summaries"]), self.rng.choice(plan["descriptions"])
        return Fault(keyword, plan["phrase"], summary, description, plan["fix"])

    def asset(
        self,
        account: Row,
        product: Row | None = None,
        location: Row | None = None,
        *,
        in_warranty: bool = False,
        **values: Any,
    ) -> Row:
        """An asset in use, by default at the account's first location, with no contact.

        Its warranty ran out over two months ago. One `in_warranty` was installed over half a year ago, and has at
        least a month left. Given `installed_on`, the warranty runs from then.
        """
        product = product or self.product()
        days = product["warranty_days"]
        installed_on = values.get("installed_on") or (
            self.day(min(30 - days, -200), -200) if in_warranty else self.day(-days - 900, -max(days, 365) - 61)
        )
        drawn = {
            "status": "in_use",
            "account_id": account["id"],
            "location_id": (location or self.first_location(account))["id"],
            "installed_on": installed_on,
            "warranty_ends_on": clock.shift_day(installed_on, days),
        }
        return self.stock(product, **drawn | values)

    def stock(self, product: Row, **values: Any) -> Row:
        """An asset in our own stock."""
        letters = product["name"][:3].upper()
        while self.state.first(t.assets, serial=(serial := f"{letters}-{self.rng.randint(100_000, 999_999)}")):
            pass
        return self.add(t.assets, **{"serial": serial, "product_id": product["id"], "status": "in_stock"} | values)

    def contract(self, account: Row, **values: Any) -> Row:
        """An active contract for a year, with no entitlements, and a fee in whole hundreds of dollars.

        It began at least 120 days ago and has at least 60 to run, but an `ended` one ran out 10 to 200 days ago. Either
        date, if given, sets the other.
        """
        if "starts_on" in values:
            starts_on = values["starts_on"]
        elif "ends_on" in values or values.get("state") == "ended":
            starts_on = _years_on(clock.shift_day(values.get("ends_on") or self.day(-200, -10), 1), -1)
        else:
            starts_on = self.day(-300, -120)
        names = [f"{account['name']} {title} {starts_on[:4]}" for title in words("names")["contracts"]]
        taken = [each["name"] for each in self.state.find(t.contracts, account_id=account["id"])]
        drawn = {
            "name": self.rng.choice([name for name in names if name not in taken] or names),
            "account_id": account["id"],
            "state": "active",
            "starts_on": starts_on,
            "ends_on": clock.shift_day(_years_on(starts_on, 1), -1),
            "monthly_fee_cents": self.rng.randint(6, 90) * 10_000,
        }
        return self.add(t.contracts, **drawn | values)

    def entitlement(self, contract: Row, tier: str | None = None, **values: Any) -> Row:
        """An active entitlement for every product, with no cap. The tier and the hours are drawn."""
        tier = tier or self.rng.choice(TIERS)
        name = f"{tier.title()} {self.rng.choice(words('names')['entitlements'])}"
        if values.get("product_id"):
            name += f" for {self.state.get(t.products, values['product_id'])['name']}"
        drawn = {"contract_id": contract["id"], "name": name, "tier": tier, "hours": self.weighted(_HOURS[tier])}
        return self.add(t.entitlements, **drawn | values)

    def cover(self, account: Row, tier: str | None = None, **values: Any) -> Row:
        """A new contract with one entitlement, which is returned. A column that only contracts have goes to it."""
        terms = {name: values.pop(name) for name in list(values) if name not in t.entitlements.names}
        return self.entitlement(self.contract(account, **terms), tier, **values)

    def list_asset(self, contract: Row, asset: Row) -> Row:
        return self.add(t.covered_assets, contract_id=contract["id"], asset_id=asset["id"])

    def _kind_of_product(self, group_id: str | None, sold: list[str]) -> tuple[str, Row]:
        ranges = {support_group_name(name): kinds for name, kinds in self.trade["ranges"].items()}
        group = self.state.get(groups, group_id) if group_id else self.group(self.rng.choice(list(ranges)))
        kinds = ranges.get(group["name"]) or self.rng.choice(list(ranges.values()))
        unsold = [kind for kind in kinds if not any(name.endswith(kind) for name in sold)]
        kind = self.rng.choice(unsold or list(kinds))
        warranty_days = self.rng.choice((365, 540, 730))
        return kind, {"description": kinds[kind], "support_group_id": group["id"], "warranty_days": warranty_days}
