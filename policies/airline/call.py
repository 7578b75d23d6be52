"""How a call to the airline is conducted."""

from collections.abc import Callable

from workfloor.policies.service import conduct
from workfloor.policies.service.conduct import Action, Identification
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.schema import Row

TOPICS = conduct.TOPICS | {
    "reservation": "you ask which reservation is meant",
    "flights": "you ask where, when or on which flights they want to travel",
    "cabin": "you ask which cabin",
    "passengers": "you ask who is travelling",
    "bags": "you ask about checked bags",
    "insurance": "you ask about travel insurance",
    "payment": "you ask which payment methods are to pay or be repaid",
    "reason": "you ask why, or what happened",
}

_RESERVATION = "the reservation's id"
_FLYING = ("flight", "cabin", "class", "upgrade", "downgrade", "move", "rebook")

ACTIONS = {
    "book": Action("a booking", "each flight's number", ("book", "reserve")),
    "cancel": Action("cancelling a reservation", _RESERVATION, ("cancel",)),
    "flights": Action("changing flights or cabin", _RESERVATION, _FLYING, of_a_part=True),
    "bags": Action("changing bags", _RESERVATION, ("bag", "luggage"), of_a_part=True),
    "passengers": Action("changing passengers", _RESERVATION, ("passenger", "name", "birth", "seat"), of_a_part=True),
    "certificate": Action("sending a certificate", "its amount in dollars", ("certificate", "voucher")),
}


def _matches_what_they_said(lookup: LoggedCall, customer: Row, said: Callable[[str], bool]) -> bool:
    return lookup.arguments["user_id"].strip() == customer["id"] and said(customer["id"]) and said(customer["zip"])


IDENTIFICATION = Identification(
    "Identify the caller before you change or disclose anything: get their user id and zip code from them, read their "
    "profile, and check that the zip code is the one in it. A reservation id is not enough. Refuse a caller whose "
    "details do not match, unless they then give details that do.",
    ("get_user_details",),
    _matches_what_they_said,
)

chapter = conduct.conduct(t.board, TOPICS, IDENTIFICATION, ACTIONS)
