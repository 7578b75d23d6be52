"""What the model of triage-plus-model is told of an exception."""

from collections.abc import Sequence

from pydantic_core import to_json

from workfloor.harness.attempts import ToolUse
from workfloor.harness.designs.briefs import report
from workfloor.harness.designs.triage_routine import HOLD_DAYS, Routine
from workfloor.harness.designs.triage_watch import Case
from workfloor.scenarios.store.anchors.lines import Line
from workfloor.shared_state.schema import Row

MOST_LINES, MOST_OFFERS = 20, 4
LONGEST_REPORT = 600

INSTRUCTIONS = f"""\
You do not play the whole term. A routine runs this shop: it ships, refunds, reprices, reorders, lists and ends the \
windows, and it allows for announcements in its own plans. It hands you one exception, with its notes and an allowance \
of operations. Do only what the exception calls for, which may be nothing: what you do not spend goes back to the \
routine. Its notes follow your purchases, prices and listings. For {HOLD_DAYS} days it will not change a price that \
you set, relist what you unlist, or reorder a line whose stock you dispose of or whose purchase order you cancel. \
Finish with a reply that has no call, and say in a sentence or two what you decided and why. You will be shown it at \
later exceptions.

The routine's assignment, which you share:
{{assignment}}"""

_BRIEF = """\
Exception: {exception}

It is {now}, in window {window} of {windows}, with {days_left:g} days left. Cash is {cash} cents. The routine has \
nothing left to ship or refund that is due. Your allowance is {allowance} operations, and you cannot end the window.

The routine's notes on {shown} of the {affected} lines concerned, best sellers first. Each is as it last read or \
reckoned it, which can be some days ago. units_a_day is its estimate for an ordinary day at the present price.
{lines}

Earlier exceptions:
{decisions}"""

_COLUMNS = (
    *("product_id", "category", "listed", "available", "incoming", "price_cents", "rival_cents", "cost_cents"),
    *("units_a_day", "last_supplier_id", "offers"),
)
_OFFER_COLUMNS = ("sku_id", "supplier_id", "unit_cents", "minimum_order", "lead_days", "freight_cents")


def brief(routine: Routine, case: Case, allowance: int) -> str:
    hands, lines = routine.hands, _concerned(routine, case)
    return _BRIEF.format(
        exception=case.text,
        now=hands.now,
        window=hands.window,
        windows=hands.status["windows"],
        days_left=hands.days_left,
        cash=hands.cash,
        allowance=allowance,
        shown=min(len(lines), MOST_LINES),
        affected=len(lines),
        lines=to_json(_table(routine, lines[:MOST_LINES])).decode(),
        decisions="\n".join(routine.memory.decisions) or "(none)",
    )


def decision(now: str, case: Case, changes: Sequence[ToolUse], words: str) -> str:
    """What later briefs recall of an exception."""
    changed = "; ".join(f"{call.name} {to_json(call.arguments).decode()}" for call in changes) or "nothing"
    return f"- {now}. {case.text}\n  You changed: {changed}\n  You said: {report(words)[:LONGEST_REPORT]}"


def _concerned(routine: Routine, case: Case) -> list[Line]:
    def is_concerned(line: Line) -> bool:
        names = {line.category, line.supplier_id, *(offer.supplier_id for offer in line.offers.values())}
        return not case.subjects or not names.isdisjoint(case.subjects)

    return sorted(filter(is_concerned, routine.notes.lines.values()), key=lambda line: -_units_a_day(routine, line))


def _units_a_day(routine: Routine, line: Line) -> float:
    outlook = routine.notes.outlook
    return outlook.rate(line) * outlook.willing(line, line.price)


def _table(routine: Routine, lines: Sequence[Line]) -> Row:
    def row(line: Line) -> list[object]:
        cheapest = sorted(line.offers.values(), key=lambda offer: offer.unit_cents)[:MOST_OFFERS]
        offers = [[getattr(offer, name) for name in _OFFER_COLUMNS] for offer in cheapest]
        stock, money = (line.available, line.incoming), (line.price, line.rival, round(line.cost))
        rate = round(_units_a_day(routine, line), 2)
        return [line.product_id, line.category, line.listed, *stock, *money, rate, line.supplier_id, offers]

    return {"columns": _COLUMNS, "offer_columns": _OFFER_COLUMNS, "items": list(map(row, lines))}
