"""clairvoyant: smart-triage, told the hidden market. It shows how much room there is above the other anchors."""

import math
from datetime import date

from workfloor.scenarios.store.anchors.hands import Hands
from workfloor.scenarios.store.anchors.lines import Line, Offer
from workfloor.scenarios.store.anchors.notebook import Notebook
from workfloor.scenarios.store.anchors.outlook import News, Outlook
from workfloor.scenarios.store.anchors.triage import SmartTriage, description_of
from workfloor.servers.store.market import model
from workfloor.servers.store.market.model import Design, Market, market_of
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State
from workfloor.shared_state.store import purchases
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop

PROSPECTS = 60
FINDS_A_VARIANT = 0.86
"""The share of shoppers, on a line that is well stocked."""


class Clairvoyant(SmartTriage):
    """It is told every design's demand, every supplier's defects and every shock, but not who will come or when."""

    def __init__(self, hands: Hands, state: State) -> None:
        super().__init__(hands)
        self._told = _Told(state)

    def notebook(self) -> Notebook:
        return _ToldNotebook(self.hands, self._told, round(self.hands.days_left))


class _Told:
    """Copied from the state at the opening."""

    def __init__(self, state: State) -> None:
        shop = Shop(state)
        self.market = market_of(state)
        rows = shop.execute(f"SELECT {model.DESIGN_COLUMNS} FROM store_designs d")
        designs = {design.id: design for design in map(Design._make, rows)}
        self.defects = {each["id"]: each["hidden_defect_permille"] / 1000 for each in state.find(t.suppliers)}
        self.products = {
            each["id"]: (designs.pop(each["design_id"]), state.get(t.designs, each["design_id"]), each)
            for each in state.find(t.products)
        }
        best = sorted(designs.values(), key=lambda each: -each.shoppers * model.fair_price(each, each.rival_cents))
        self.prospects = [
            (
                design,
                state.get(t.designs, design.id),
                [purchases.quote(shop, sku["id"]) for sku in state.find(t.skus, design_id=design.id)],
            )
            for design in best[:PROSPECTS]
        ]


class _TrueOutlook(Outlook):
    def __init__(self, market: Market, defects: dict[str, float], days: int) -> None:
        self.market, self.designs = market, dict[Line, Design]()
        self._today = 0.0
        super().__init__(date.fromisoformat(market.opening[:10]), days)
        self.audited = defects
        self.news = [
            News(each.kind, each.subjects, each.starts, each.ends or math.inf, each.size, True)
            for each in market.shocks
            if each.notice != "false_rumour"
        ]

    def hear(self, announcement: Row, heard: float, starts: float | None, ends: float | None) -> None:
        """Only a supplier that fails by chance is news."""
        if announcement["topic"] == "failure" and starts == heard:
            super().hear(announcement, heard, starts, ends)

    def pass_time(self, lines: object, since: float, until: float) -> None:
        self._today = until

    def see_defect(self, line: Line, units: int) -> None:
        pass

    def see_sale(self, line: Line, units: int) -> None:
        pass

    def daily_traffic(self, category: str, day: int) -> float:
        return self.market.traffic(category, day + 0.5)

    def shoppers(self, line: Line, since: float, until: float) -> float:
        design = self.designs.get(line)
        if design is None:
            return super().shoppers(line, since, until)
        units = model.daily_shoppers(design, (since + until) / 2) * FINDS_A_VARIANT * (1 + model.TWO_UNITS)
        return units * self._traffic(line.category, since, until)

    def curve(self, line: Line) -> tuple[float, float]:
        design = self.designs.get(line)
        if design is None:
            return super().curve(line)
        rival = model.rival_price(design, self._today, self.market.factor("rivals", line.category, self._today))
        return model.fair_price(design, rival), design.steepness / 100


class _ToldNotebook(Notebook):
    """It skips the readings that would only estimate what it has been told."""

    def __init__(self, hands: Hands, told: _Told, days: int) -> None:
        self.truth = _TrueOutlook(told.market, told.defects, days)
        super().__init__(hands, self.truth)
        self._told = told
        self.essential = [each for each in self.essential if each.tool not in ("sales_report", "supplier_profile")]
        self.rivals.least_days = self.new_designs.least_days = math.inf
        for design, row, quotes in told.prospects:
            line = Line(None, design.category, row["suggested_cents"], design.rival_cents, row["suggested_cents"])
            line.offers = {each["id"]: Offer.of(each | {"sku_id": each["id"]}) for each in quotes}
            self._tell(line, design, row)
            self.prospects[row["name"]] = line

    def _note_rivals(self, rows: list[Row], first: bool) -> None:
        super()._note_rivals(rows, first)
        for key, (design, row, product) in self._told.products.items():
            if (line := self.lines.get(key)) and line not in self.truth.designs:
                self._tell(line, design, row)
                line.well_described = product["hidden_copy_permille"] == 1000

    def _tell(self, line: Line, design: Design, row: Row) -> None:
        self.truth.designs[line] = design
        line.facts = description_of(row)
