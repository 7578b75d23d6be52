"""smart-triage: it puts a worth on everything that it could do, and spends each operation on the best."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from typing import NamedTuple

from workfloor.scenarios.store.anchors.hands import SCARCE_OPERATIONS, Anchor, Hands
from workfloor.scenarios.store.anchors.lines import Line
from workfloor.scenarios.store.anchors.notebook import Notebook
from workfloor.scenarios.store.anchors.outlook import Outlook
from workfloor.scenarios.store.anchors.planning import Planner, Purchase
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row

# What things are worth, in cents. A missed deadline costs a fee, some of the rating and some reliability.
DUE, NOT_YET_DUE, WORTH_DOING = 40_000, 3_000, 250
BETTER_COPY = 0.08
REPLAN_DAYS = 4
COVER_DAYS, LONG_COVER_DAYS, SHORT_COVER_DAYS = 34, 60, 16
RESERVE_DAYS = 2
"""Of rent, wages and postage, which it keeps in cash."""
TIGHT_CASH_CENTS = 250_000

_FACTS = ("material", "fit", "feature", "care")


class Move(NamedTuple):
    worth: float
    """For each operation that it takes."""
    make: Callable[[], object]


def description_of(design: Row) -> str:
    return " ".join(f"{kind.capitalize()}: {design[kind]}." for kind in _FACTS)


class SmartTriage(Anchor):
    notes: Notebook

    def __init__(self, hands: Hands) -> None:
        super().__init__(hands)
        self._begun = False
        self._plans: dict[Line, Move] = {}
        self._chores: list[Move] = []
        self._listed = 0

    def work(self) -> None:
        hands = self.hands
        if not self._begun:
            self.notes, self._begun = self.notebook(), True
        self.notes.begin_window()
        self._listed = hands.status["listed_products"]
        self._chores = list(self._customers())
        every_line = (*self.notes.lines.values(), *self.notes.prospects.values())
        self.notes.stale.update(line for line in every_line if line.planned_on <= hands.day - REPLAN_DAYS)
        while hands.operations_left:
            best = max(self._moves(), key=lambda move: move.worth, default=None)
            if best is None or best.worth < WORTH_DOING:
                return
            best.make()
            if best in self._chores:
                self._chores.remove(best)

    def notebook(self) -> Notebook:
        hands = self.hands
        opening = date.fromisoformat(clock.shift(hands.now, days=-hands.day)[:10])
        return Notebook(hands, Outlook(opening, round(hands.day + hands.days_left)))

    def _moves(self) -> Iterator[Move]:
        notes = self.notes
        yield from self._chores
        # Planning is the costly part of choosing, and it is best done once the orders have been seen.
        if any(chore.worth > DUE for chore in self._chores):
            return
        yield from (Move(*each) for each in notes.readings())
        if not notes.ready or not notes.terms:
            return
        if notes.stale:
            planner = self.planner()
            for line in sorted(notes.stale, key=lambda each: each.number):
                line.planned_on = self.hands.day
                self._plans.pop(line, None)
                if (move := self.best_move(planner, line)) and move.worth >= WORTH_DOING:
                    self._plans[line] = move
            notes.stale.clear()
        yield from self._plans.values()

    def planner(self) -> Planner:
        """It buys further ahead when operations are scarce, and less far when cash is."""
        hands = self.hands
        scarce = hands.operations_a_day < SCARCE_OPERATIONS
        cover = SHORT_COVER_DAYS if self.spendable() < TIGHT_CASH_CENTS else LONG_COVER_DAYS if scarce else COVER_DAYS
        return Planner(self.notes.outlook, self.notes.terms, hands.day, cover)

    def best_move(self, planner: Planner, line: Line) -> Move | None:
        if not line.listed:
            return self.listing_move(planner, line)
        moves = [self.price_move(planner, line), self.purchase_move(planner, line), self.copy_move(planner, line)]
        return max((move for move in moves if move), key=lambda move: move.worth, default=None)

    def price_move(self, planner: Planner, line: Line) -> Move | None:
        if not line.available + line.incoming:
            return None
        gain, price = planner.repricing(line)
        return Move(gain, partial(self.set_price, line, price)) if abs(price - line.price) > 0.05 * price else None

    def purchase_move(self, planner: Planner, line: Line) -> Move | None:
        purchase = planner.purchase(line, self.intended_price(line), self.spendable())
        return purchase and Move(self._by_cash(purchase), partial(self.buy, line, purchase))

    def copy_move(self, planner: Planner, line: Line) -> Move | None:
        if line.well_described:
            return None
        if line.facts:
            return Move(BETTER_COPY * planner.earnings(line), partial(self._describe, line))
        return Move(BETTER_COPY * planner.earnings(line) / 2, partial(self._look_up, line))

    def listing_move(self, planner: Planner, line: Line) -> Move | None:
        price = self.intended_price(line)
        fee = self.notes.terms["listing_fee_cents"]
        purchase = planner.purchase(line, price, self.spendable() - fee)
        gain = (self._by_cash(purchase) if purchase else 0) - fee + (planner.earnings(line) if line.available else 0)
        if gain <= 0:
            return None
        if self._listed < self.notes.terms["most_listings"]:
            return Move(gain / 2, partial(self._list, line, price, purchase))
        return Move(gain / 4, partial(self._make_room, line, gain))

    def set_price(self, line: Line, price: int) -> None:
        self.notes.stale.add(line)
        self.hands.call("set_price", product_id=line.product_id, price_cents=price)
        line.price = price

    def buy(self, line: Line, purchase: Purchase) -> None:
        offer, quantity = purchase.offer, purchase.quantity
        self.notes.stale.add(line)
        if quantity * offer.unit_cents + offer.freight_cents > self.spendable():
            return
        placed = self.hands.call("place_purchase_order", sku_id=offer.sku_id, quantity=quantity)
        if not placed:
            line.offers.pop(offer.sku_id, None)
            return
        line.arrives = self.hands.day_of(placed["expected_at"])
        line.incoming, line.supplier_id = line.incoming + quantity, offer.supplier_id
        line.cost = line.cost if line.available else placed["unit_cents"]
        if placed["unit_cents"] > 1.12 * offer.unit_cents or line.arrives > self.hands.day + offer.lead_days + 1:
            self.notes.offers.read_on = self.hands.day - 15

    def _customers(self) -> Iterator[Move]:
        status = self.hands.status
        if status["open_orders"]:
            yield Move(2 * DUE, self._see_orders)
        if status["open_returns"]:
            pressing = status["returns_due_this_window"] or self._is_last_window()
            yield Move(DUE if pressing else NOT_YET_DUE * status["open_returns"] / 3, self._see_returns)

    def _see_orders(self) -> None:
        orders = self.hands.rows("list_orders")
        self.notes.note_orders(orders)
        self._chores += (Move(self._urgency(each), partial(self.ship, each["order_id"])) for each in orders)

    def _see_returns(self) -> None:
        for returned in self.hands.rows("list_returns"):
            self._chores.append(Move(self._urgency(returned), partial(self._refund, returned)))

    def _refund(self, returned: Row) -> None:
        self.hands.call("refund_return", return_id=returned["return_id"])
        if line := self.notes.lines.get(returned["product_id"]):
            if returned["reason"] == "defective":
                self.notes.outlook.see_defect(line, returned["quantity"])
            else:
                line.available += returned["quantity"]

    def _urgency(self, waiting: Row) -> float:
        hands = self.hands
        if self._is_last_window() or waiting["due_at"] <= clock.shift(hands.now, hours=hands.status["window_hours"]):
            return DUE
        # What is put off takes an operation from the next window, which may have a rush of its own.
        crowded = len(self._chores) + hands.status["open_orders"] > hands.status["operations_per_window"] / 2
        return NOT_YET_DUE * (4 if crowded else 1)

    def _is_last_window(self) -> bool:
        return bool(self.hands.window == self.hands.status["windows"])

    def _look_up(self, line: Line) -> None:
        product = self.hands.call("get_product", product_id=line.product_id)
        self._note_facts(line, product)
        if product:
            words = f"{product['title']} {product['description']}"
            line.well_described = all(product[kind] in words for kind in _FACTS)

    def _note_facts(self, line: Line, product: Row | None) -> None:
        line.facts = description_of(product) if product else None
        line.well_described = product is None
        self.notes.stale.add(line)

    def _describe(self, line: Line) -> None:
        self.hands.call("update_listing_copy", product_id=line.product_id, description=line.facts)
        line.well_described = True
        self.notes.stale.add(line)

    def _list(self, line: Line, price: int, purchase: Purchase | None) -> None:
        hands, notes = self.hands, self.notes
        notes.stale.add(line)
        if self._listed >= notes.terms["most_listings"]:
            return
        if line.product_id:
            done = hands.call("set_listing_status", product_id=line.product_id, status="listed")
        else:
            sku_id = purchase.offer.sku_id if purchase else None
            described = {"description": line.facts} if line.facts else {}
            done = hands.call("list_supply_product", sku_id=sku_id, price_cents=price, **described)
            notes.prospects = {name: each for name, each in notes.prospects.items() if each is not line}
            if done:
                line.product_id, line.price, line.rival = done["product_id"], price, done["rival_cents"]
                notes.lines[done["product_id"]] = line
                self._note_facts(line, done)
                line.well_described = bool(described)
        if done:
            line.listed, line.listed_on, self._listed = True, hands.day, self._listed + 1
        else:
            line.offers, line.available = {}, 0

    def _make_room(self, line: Line, gain: float) -> None:
        """Unlist the line that earns least, if the newcomer would earn more."""
        notes, planner = self.notes, self.planner()
        if self._listed >= notes.terms["most_listings"]:
            settled = (each for each in notes.lines.values() if each.listed and each.listed_on < self.hands.day - 20)
            worst = min(settled, key=planner.earnings, default=None)
            if worst is None or gain < 1.5 * planner.earnings(worst) + 2 * WORTH_DOING:
                del self._plans[line]
                return
            if not self.hands.call("set_listing_status", product_id=worst.product_id, status="unlisted"):
                del self._plans[line]
                return
            worst.listed, self._listed = False, self._listed - 1
            notes.stale.add(worst)
        notes.stale.add(line)

    def intended_price(self, line: Line) -> int:
        """The best price for units bought at today's cost."""
        fair, steepness = self.notes.outlook.curve(line)
        cost = min((offer.unit_cents for offer in line.offers.values()), default=0) * 1.1
        return round(max(0.66 * fair + 0.3 * cost + 0.95 * fair / steepness, 1.5 * cost))

    def spendable(self) -> float:
        hands, terms = self.hands, self.notes.terms
        reserve = RESERVE_DAYS * (terms["overhead_cents"] + 7 * terms["shipping_cents"])
        bills = (each for each in self.notes.outlook.news if each.topic == "bill" and 0 < each.starts - hands.day <= 5)
        return float(hands.cash - reserve - sum(100 * each.size for each in bills))

    def _by_cash(self, purchase: Purchase) -> float:
        """When cash is short, what matters is the gain for each dollar."""
        if self.spendable() >= TIGHT_CASH_CENTS:
            return purchase.gain
        return purchase.gain - 0.25 * purchase.quantity * purchase.offer.unit_cents
