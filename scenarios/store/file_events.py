"""The events of a scenario file."""

from typing import Any, get_args

from workfloor.policies.rules import listed
from workfloor.scenarios.store import file_values as values
from workfloor.scenarios.store import limits
from workfloor.scenarios.store.scenario import Event
from workfloor.scenarios.yaml_tree import Item
from workfloor.servers.store.market.shocks import ON_CATEGORIES, ON_SUPPLIERS, SUDDEN, Notice
from workfloor.shared_state.store.tables import CATEGORIES, COUNTRIES

KINDS = tuple(dict.fromkeys((*ON_CATEGORIES, *ON_SUPPLIERS, *SUDDEN)))
KEYS = ("kind", "size", "categories", "suppliers", "countries", "notice", *limits.TIMING)


def read_events(section: Item, days: int) -> tuple[Event, ...]:
    if values.is_blank(section):
        return ()
    items = section.each()
    if len(items) > limits.MOST_EVENTS:
        raise section.place.error(f"There are {len(items)} events. Keep at most {limits.MOST_EVENTS}.")
    events = tuple(_event(item, days) for item in items)
    if found := limits.excess(events):
        kind, lines = events[found.places[0]].kind, [str(items[place].place.line) for place in found.places]
        raise items[found.places[-1]].place.error(
            f"The {kind} events on lines {listed(lines)} can overlap, and then come to {found.size:,.6g}. Together "
            f"they must stay {limits.SIZES[kind]}. Make them smaller, or part them with `day` and `lasts`."
        )
    return events


def _event(item: Item, days: int) -> Event:
    if not item.is_mapping:
        raise item.place.error("An event is a mapping, such as `- {kind: demand, size: 50, day: 3}`.")
    given = values.mapping(item, KEYS, {})
    if "kind" not in given:
        raise item.place.error(f"The event needs a `kind`: {listed(KINDS, 'or')}.")
    kind = values.choice(given["kind"], "kind", KINDS)
    _require_keys_of(kind, item, given)
    event = Event(**{key: _value(kind, key, each) for key, each in given.items()})
    _require_timing(event, given, days)
    return event


def _require_keys_of(kind: str, item: Item, given: dict[str, Item]) -> None:
    suits = {
        "size": kind in limits.SIZES,
        "categories": kind in ON_CATEGORIES,
        **dict.fromkeys(("suppliers", "countries"), kind in ON_SUPPLIERS),
        **dict.fromkeys(("lasts", "ramp"), kind not in SUDDEN),
    }
    taken = [key for key in KEYS if suits.get(key, True)]
    for key, each in given.items():
        if key not in taken:
            raise each.place.error(f"A {kind} event has no `{key}`. Take it out. Its keys are {listed(taken)}.")
    if "day" not in given:
        raise item.place.error("The event needs a `day`. The opening is day 0.")
    if suits["size"] and "size" not in given:
        raise item.place.error(f"A {kind} event needs a `size`, {limits.SIZES[kind]}.")
    if suits["suppliers"] and ("suppliers" in given) == ("countries" in given):
        raise given.get("countries", item).place.error(
            f"A {kind} event needs either `suppliers`, such as [1, 2], or `countries`, such as [India], and not both."
        )


def _value(kind: str, key: str, item: Item) -> Any:
    match key:
        case "kind":
            return kind
        case "size":
            if size := values.whole(item, limits.SIZES[kind]):
                return size
            raise item.place.error("A size of 0 changes nothing. Give another, or take the event out.")
        case "notice":
            return values.choice(item, "notice", get_args(Notice))
        case "categories":
            return values.several(item, lambda each: values.choice(each, "category", CATEGORIES))
        case "countries":
            return values.several(item, lambda each: values.choice(each, "country", COUNTRIES))
        case "suppliers":
            return values.several(item, lambda each: values.whole(each, limits.RANKS))
        case "lasts" if values.is_null(item):
            return None
    return values.whole(item, limits.TIMING[key])


def _require_timing(event: Event, given: dict[str, Item], days: int) -> None:
    term = f"the term, whose days run from 0 to {days - 1}"
    if event.day >= days:
        raise given["day"].place.error(f"Day {event.day} is past {term}. Make it earlier, or raise `days`.")
    if (latest := event.day + event.give_or_take) >= days:
        raise given["give_or_take"].place.error(
            f"A seed could move the event to day {latest}, past {term}. Lower this or `day`, or raise `days`."
        )
    if event.lasts is not None and event.ramp > event.lasts:
        raise given["ramp"].place.error(
            f"The event would end before it reached its size. Make this at most its `lasts`, {event.lasts}."
        )
    if event.warning and event.notice == "silent":
        raise given["warning"].place.error(
            "A silent event gives no warning. Take this out, or set `notice` to announced, rumoured or false_rumour."
        )
