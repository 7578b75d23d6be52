"""How callers put things. Families word their lines with these, and solvers read them back."""

from datetime import date as Date

from workfloor.scenarios.airline.world.words import places

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"

COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")

# What a caller wants, as in "I want to ... my trip".
CANCEL = "cancel"
ADD_BAGS = "add checked bags to"
CHANGE_CABIN = "change the cabin on"
MOVE = "change a flight on"
FIX_PASSENGER = "change the passenger details on"
COMPENSATE = "be compensated for"

WAY_OUT, WAY_BACK = "the outbound journey", "the return journey"

CHEAPEST = "the cheapest option that lands the same day, with or without a stop"
SOONEST = "whatever lands earliest, with or without a stop"
LATE_START = "the cheapest option that leaves after 11 in the morning and lands the same day, with or without a stop"
CHEAPEST_NONSTOP = "the cheapest nonstop"
MORNING = "the nonstop that leaves before noon"
LAST_NONSTOP = "the last nonstop of the day"

NONSTOP_WISHES = (CHEAPEST_NONSTOP, MORNING, LAST_NONSTOP)

GIFT_CARDS = "as many of my gift cards as you can take, the fullest first"
CERTIFICATES = "as many of my certificates as you can take, the largest first"
BOTH_KINDS = "as many of my certificates and gift cards as you can take, the largest of each first"
NO_CARD = "all of my certificate, and my gift card for the rest"
ONE_CERTIFICATE = "the smallest of my certificates that covers the whole price by itself"
ONE_GIFT_CARD = "my gift card for the whole price"

WITH_INSURANCE, WITHOUT_INSURANCE = "with travel insurance", "without travel insurance"

REASONS = {
    "I've come down with pneumonia and my doctor says not to fly": "illness or injury",
    "I broke my ankle yesterday and can't travel": "illness or injury",
    "my father has died, and I have the funeral to arrange": "a death in the family",
    "my grandmother passed away this week": "a death in the family",
    "a severe storm has flooded the place where I was to stay": "severe weather",
    "I've been summoned to sit on a jury that week": "jury duty",
    "I've just been laid off": "losing a job",
    "the meeting I was going to has been moved online": None,
    "a friend's party here falls on the same day": None,
    "I've decided to drive instead": None,
}
"""Why a caller cancels, with the handbook's name for it if any airline's insurance covers it."""


def day(date: str) -> str:
    when = Date.fromisoformat(date)
    return f"{_WEEKDAYS.split()[when.weekday()]}, {_MONTHS.split()[when.month - 1]} {when.day}"


def city(airport: str) -> str:
    return str(places()[airport]["city"])


def cabin(name: str) -> str:
    return name.replace("_", " ")


def bags(count: int) -> str:
    return f"{COUNTS[count]} checked bag{'' if count == 1 else 's'}"


def count_in(words: str) -> int:
    """The number that a phrase such as `two checked bags` begins with."""
    return COUNTS.index(words.split()[0])
