"""Short store episodes for tests."""

import hashlib
from collections import Counter

from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.store.scenario import Opening, Scenario
from workfloor.scenarios.store.score import measure
from workfloor.scenarios.store.task import StoreTask
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop
from workfloor.shared_state.store.terms import Terms

AMPLE_OPERATIONS = 5_000


def short_task(*, role="owner", events=(), opening=None, **terms):
    """Three days, with so many operations that only end_window moves the world, unless the terms say otherwise."""
    terms = Terms(**{"days": 3, "operations": AMPLE_OPERATIONS} | terms)
    settings = {"role": role, "terms": terms, "opening": opening or Opening(), "events": tuple(events)}
    # Each has a name of its own, so that none is graded on another's calibration.
    name = f"trial-{hashlib.sha256(repr(settings).encode()).hexdigest()[:12]}"
    return StoreTask(TaskInfo(f"store/{name}/7", "store", name, 7, "train", True), Scenario(name, **settings))


def records(page):
    return [dict(zip(page["columns"], item, strict=True)) for item in page["items"]]


class Keeper(Episode):
    """An episode of `short_task`, with the steps that tests share."""

    def __init__(self, *, max_calls=None, **settings):
        super().__init__(short_task(**settings), max_calls=max_calls)
        self.state, self.terms = self.dispatcher.state, self.task.scenario.terms

    def do(self, tool, **arguments):
        result = self.call(tool, arguments)
        assert result.ok, result.error
        return result.data

    def refused(self, tool, **arguments):
        """The error of a call that must fail, and not by a bug of ours."""
        result = self.call(tool, arguments)
        assert not result.ok, result.text
        assert self.state.value("SELECT status FROM _calls ORDER BY seq DESC LIMIT 1") != "bug"
        return result.error

    def rows(self, tool, **arguments):
        """Every page of a list."""
        page = self.do(tool, **arguments)
        found = records(page)
        while page["next_offset"] is not None:
            page = self.do(tool, **arguments, offset=page["next_offset"])
            found += records(page)
        assert page["total"] == len(found)
        return found

    def ship_all(self):
        for order in self.state.find(t.orders, status="open"):
            if self.do("get_order", order_id=order["id"])["can_ship"]:
                self.do("fulfill_order", order_id=order["id"])

    def refund_all(self):
        for returned in self.state.find(t.returns, status="open"):
            self.do("refund_return", return_id=returned["id"])

    def serve(self):
        self.ship_all()
        self.refund_all()

    def play(self, windows=None, work=None):
        """End so many windows, or all that are left, with some work in each."""
        for _ in range(self.terms.windows if windows is None else windows):
            if not self.done:
                if work:
                    work(self)
                self.do("end_window")

    def wait_for(self, table, work=None, **equal):
        """The first row with these values, ending windows until there is one."""
        while not (row := self.state.first(table, **equal)):
            assert not self.done, f"The term ended with no such {table.noun}."
            self.play(1, work)
        return row

    def best_sellers(self, count):
        """The inventory's rows for lines that are in stock and can be reordered."""
        lines = records(self.do("list_inventory", status="listed"))
        return [line for line in lines if line["available"] >= 3 and line["unit_cents"]][:count]

    def buy(self, line, **arguments):
        """Returns the purchase order's row."""
        arguments = {"sku_id": line["sku_id"], "quantity": line["minimum_order"]} | arguments
        return self.state.get(t.purchases, self.do("place_purchase_order", **arguments)["purchase_order_id"])

    def new_offers(self, count):
        """An offer for each of some designs that the shop has never had."""
        offers = records(self.do("search_supply_catalog", ours=False))
        return list({offer["name"]: offer for offer in offers}.values())[:count]

    def entries(self, reference):
        """The ledger's entries about a record, as (debit, credit, cents)."""
        return [(row["debit"], row["credit"], row["cents"]) for row in self.state.find(t.ledger, reference=reference)]

    @property
    def row(self):
        return Shop(self.state).row

    @property
    def cash(self):
        return Shop(self.state).cash

    @property
    def performance(self):
        return measure(self.state)


def contents(state):
    """All that the shop holds but the call log and the operations left, by table."""
    names = [table.name for table in t.ALL if table is not t.shop]
    found = {name: state.connection.execute(f"SELECT * FROM {name}").fetchall() for name in names}
    found["_meta"] = sorted(state.connection.execute("SELECT * FROM _meta"))
    found["_sequences"] = sorted(state.connection.execute("SELECT * FROM _sequences"))
    return found | {t.shop.name: Shop(state).row | {"operations_left": None}}


def differences(one, other):
    """The names of the tables in which two `contents` differ."""
    return [name for name in one if one[name] != other[name]]


def sums(pairs):
    """The total for each key, leaving out those of nought."""
    totals = Counter()
    for key, amount in pairs:
        totals[key] += amount
    return {key: total for key, total in totals.items() if total}
