"""Decisions must matter. The anchors' results are the shipped ones, which `workfloor calibrate --check` confirms."""

import math
from dataclasses import replace
from functools import partial
from itertools import pairwise
from statistics import mean

import pytest

import workfloor
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.store.anchors.hands import Anchor, Hands
from workfloor.scenarios.store.anchors.planning import Purchase
from workfloor.scenarios.store.anchors.triage import Move, SmartTriage
from workfloor.scenarios.store.calibration import IDLE, WORKING
from workfloor.scenarios.store.calibrations import shipped
from workfloor.scenarios.store.scenario import Opening
from workfloor.scenarios.store.score import measure
from workfloor.scenarios.task import any_task

TASKS = workfloor.tasks("store/*")
EVALUATION = sorted({task.family for task in TASKS if task.split == "test"})
TRAINING = sorted({task.family for task in TASKS if task.split == "train"})
CONTRASTING = [f"store/{name}/7" for name in ("steady", "liquidity", "new-entrant", "supply-shock")]


def seeds(scenario):
    return [shipped()[task.id] for task in TASKS if task.family == scenario]


def composite(scenario, anchor):
    return mean(each.composites[anchor] for each in seeds(scenario))


def gain(scenario, anchor):
    return mean(each.growth(anchor) - each.growth("do-nothing") for each in seeds(scenario))


def growth(task, make=SmartTriage):
    with Episode(task) as episode:
        make(Hands(episode.call, episode.dispatcher.effects())).play()
        return measure(episode.dispatcher.state).growth_cents


def test_there_are_twelve_evaluation_scenarios_on_three_seeds_and_five_for_training():
    assert (len(EVALUATION), len(TRAINING)) == (12, 5)
    assert {task.number for task in TASKS if task.split == "test"} == {7, 11, 13}
    assert not {task.number for task in TASKS if task.split == "train"} & {7, 11, 13}


@pytest.mark.parametrize("scenario", EVALUATION + TRAINING)
def test_the_anchors_come_in_order_and_smart_triage_leads_by_a_twentieth(scenario):
    scores = [composite(scenario, anchor) for anchor in (*IDLE, *WORKING)]
    assert all(worse < better for worse, better in pairwise(scores))
    assert scores[-1] - scores[-2] >= 0.05


@pytest.mark.parametrize("scenario", EVALUATION + TRAINING)
def test_the_absentee_gets_under_half_of_the_gain(scenario):
    assert gain(scenario, "absentee") < gain(scenario, "smart-triage") / 2


@pytest.mark.parametrize("scenario", EVALUATION)
def test_the_clairvoyant_gains_a_tenth_more_and_leads_on_every_seed(scenario):
    assert gain(scenario, "clairvoyant") > 1.1 * gain(scenario, "smart-triage")
    assert all(each.composites["clairvoyant"] > each.composites["smart-triage"] for each in seeds(scenario))


def test_the_best_price_differs_by_line_and_from_the_opening_price():
    steady = any_task("store/steady/7")
    stocked = replace(steady, scenario=replace(steady.scenario, opening=Opening(stock_percent=500)))
    factors = (0.7, 0.85, 1, 1.15, 1.3, 1.5)
    margins = {factor: margins_at(stocked, factor) for factor in factors}
    best = {line: max(factors, key=lambda factor: margins[factor][line][0]) for line in margins[1]}

    assert min(best.values()) < 1 < max(best.values())
    assert sum(factor != 1 for factor in best.values()) > len(best) / 2
    markups = [margins[factor][line][1] for line, factor in best.items()]
    assert max(markups) > 1.5 * min(markups)
    line_by_line = sum(margins[factor][line][0] for line, factor in best.items())
    assert line_by_line > 1.1 * max(sum(margin for margin, _ in each.values()) for each in margins.values())


def margins_at(task, factor):
    """What each of ten best sellers earns over its cost in a month at this much of its price, and its markup."""

    class Server(Anchor):
        def work(self):
            self.serve_customers()

    with Episode(task) as episode:
        hands = Hands(episode.call, episode.dispatcher.effects())
        hands.look()
        lines = hands.rows("list_inventory", limit=10)
        for line in lines:
            line["price_cents"] = round(line["price_cents"] * factor)
            assert hands.call("set_price", product_id=line["product_id"], price_cents=line["price_cents"])
        Server(hands).play()
        sold = (
            "SELECT coalesce(sum(quantity), 0) FROM store_order_items i JOIN store_orders o ON o.id = i.order_id "
            "WHERE product_id = ? AND placed_at > ?"
        )
        state = episode.dispatcher.state
        return {
            line["product_id"]: (
                state.value(sold, line["product_id"], state.meta("now"))
                * (0.85 * line["price_cents"] - line["unit_cents"]),
                line["price_cents"] / line["unit_cents"],
            )
            for line in lines
        }


@pytest.mark.parametrize("scenario", ["season-flip", "quality-crisis"])
def test_heeding_a_warning_pays(scenario):
    for info in workfloor.tasks(f"store/{scenario}/*"):
        task = any_task(info.id)
        happening = (event for event in task.scenario.events if event.notice != "false_rumour")
        silent = tuple(replace(event, notice="silent", warning=0) for event in happening)
        unwarned = growth(replace(task, scenario=replace(task.scenario, events=silent)))
        assert shipped()[info.id].growth("smart-triage") > 1.02 * unwarned, info.id


class FixedMarkup(SmartTriage):
    """smart-triage in all but its prices, which are so many times the cost."""

    def __init__(self, hands, markup):
        super().__init__(hands)
        self.markup = markup

    def intended_price(self, line):
        return round(self.markup * (line.cost or min((each.unit_cents for each in line.offers.values()), default=0)))

    def price_move(self, planner, line):
        price = self.intended_price(line)
        if price and abs(price - line.price) > 0.05 * price:
            return Move(planner.earnings(line) / 5, partial(self.set_price, line, price))
        return None


class UnderRivals(FixedMarkup):
    """The same, at so many times rivals' price."""

    def intended_price(self, line):
        return round(self.markup * line.rival)


class FixedReorder(SmartTriage):
    """smart-triage in all but its purchases: so many days of cover from the cheapest supplier that is in time."""

    def __init__(self, hands, safety_days, cover_days):
        super().__init__(hands)
        self.safety_days, self.cover_days = safety_days, cover_days

    def purchase_move(self, planner, line):
        hands, outlook = self.hands, self.notes.outlook
        in_time = (each for each in line.offers.values() if each.lead_days + 4 <= hands.days_left)
        if (offer := min(in_time, key=lambda each: each.unit_cents, default=None)) is None:
            return None
        rate, held = outlook.rate(line) * outlook.willing(line, line.price), line.available + line.incoming
        days = min(self.cover_days, hands.days_left - offer.lead_days)
        wanted = math.ceil(rate * days - max(0, held - rate * offer.lead_days))
        cost = max(wanted, offer.minimum_order) * offer.unit_cents + offer.freight_cents
        is_short = held < rate * (offer.lead_days + self.safety_days)
        if not is_short or wanted < 0.7 * offer.minimum_order or cost > self.spendable():
            return None
        purchase = Purchase(wanted * line.price / 3, offer, max(wanted, offer.minimum_order))
        return Move(purchase.gain, partial(self.buy, line, purchase))


FIXED = {
    **{f"a markup of {markup}": partial(FixedMarkup, markup=markup) for markup in (2.2, 2.6, 3.0, 3.4)},
    **{f"{share} of rivals' price": partial(UnderRivals, markup=share) for share in (0.85, 1)},
    **{
        f"{safety} and {cover} days of cover": partial(FixedReorder, safety_days=safety, cover_days=cover)
        for safety, cover in ((3, 8), (6, 14), (10, 30))
    },
}


@pytest.mark.parametrize("rule", FIXED)
def test_no_fixed_markup_or_reorder_rule_matches_smart_triage(rule):
    shares = [growth(any_task(task), FIXED[rule]) / shipped()[task].growth("smart-triage") for task in CONTRASTING]
    assert 0.3 < mean(shares) < 0.97
