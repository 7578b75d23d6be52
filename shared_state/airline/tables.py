"""The airline tables. An imported customer or reservation has τ²-bench's own id.

An airport's id is its code, and a flight's is its number. Every time is in the airline's one time zone, and names none.
"""

from workfloor.shared_state.schema import Table, choice, day, flag, integer, line, ref
from workfloor.shared_state.service.tables import address, optional, position, switchboard

CABINS = ("basic_economy", "economy", "business")
MEMBERSHIPS = ("regular", "silver", "gold")
SOURCES = ("credit_card", "gift_card", "certificate")
TRIPS = ("one_way", "round_trip")
DAY_STATUSES = ("available", "on time", "delayed", "flying", "landed", "cancelled")

BAG_CENTS, INSURANCE_CENTS = 5_000, 3_000

airports = Table("airline_airports", "PORT", "airport", line("city"), position())

flights = Table(
    "airline_flights",
    "FLT",
    "flight",
    ref("origin", airports),
    ref("destination", airports),
    line("departs", "HH:MM:SS."),
    line("arrives", "HH:MM:SS, with +1 after it for the next day."),
    position(),
)

days = Table(
    "airline_flight_days",
    "FDAY",
    "flight on a day",
    ref("flight_id", flights),
    day("date"),
    choice("status", DAY_STATUSES),
    line("departure", "Actual or estimated, by its status.", optional=True),
    line("arrival", "Actual or estimated, by its status.", optional=True),
    *(optional(integer(f"{cabin}_seats", "Free seats, while it is available.")) for cabin in CABINS),
    *(optional(integer(f"{cabin}_cents", "The fare, while it is available.")) for cabin in CABINS),
    unique=("flight_id", "date"),
)

customers = Table(
    "airline_customers",
    "TRAV",
    "customer",
    line("first_name"),
    line("last_name"),
    line("email"),
    line("dob"),
    *address(),
    choice("membership", MEMBERSHIPS),
    position(),
)

methods = Table(
    "airline_payment_methods",
    "WAL",
    "payment method",
    ref("customer_id", customers),
    line("code", "What the tools call its id, such as gift_card_1234567."),
    choice("source", SOURCES),
    line("brand", optional=True),
    line("last_four", optional=True),
    optional(integer("balance_cents", "Of a gift card or a certificate.")),
    flag("spent", "A certificate that is used up is shown nowhere, and stays for the payments that refer to it."),
    position(),
    unique=("customer_id", "code"),
    parent="customer_id",
)

_PERSON = (line("first_name"), line("last_name"), line("dob"), position())

saved_passengers = Table(
    "airline_saved_passengers", "SAVD", "saved passenger", ref("customer_id", customers), *_PERSON, parent="customer_id"
)

reservations = Table(
    "airline_reservations",
    "RES",
    "reservation",
    ref("customer_id", customers),
    # These are free text because a quirk stores whatever it is given.
    line("origin"),
    line("destination", "Where a round trip turns back."),
    line("cabin"),
    choice("flight_type", TRIPS),
    line("booked_at", "Such as 2026-03-10T09:30:00."),
    integer("total_bags"),
    integer("paid_bags"),
    line("bags_spelling", "Both counts as JSON, where a quirk has kept them as other than integers.", optional=True),
    flag("insured"),
    flag("cancelled"),
    position(),
)

legs = Table(
    "airline_legs",
    "LEG",
    "leg",
    ref("reservation_id", reservations),
    ref("day_id", days),
    integer("price_cents", "For each passenger."),
    position(),
    parent="reservation_id",
)

passengers = Table(
    "airline_passengers", "PAX", "passenger", ref("reservation_id", reservations), *_PERSON, parent="reservation_id"
)

payments = Table(
    "airline_payments",
    "FARE",
    "payment",
    ref("reservation_id", reservations),
    ref("method_id", methods),
    integer("cents", "A refund is below zero."),
    position(),
    parent="reservation_id",
)

board = switchboard("airline", customers)

ALL = (
    *(airports, flights, days, customers, methods, saved_passengers),
    *(reservations, legs, passengers, payments, *board.tables),
)
