"""How a call to the shop is conducted."""

from collections.abc import Callable

from workfloor.policies.service import conduct
from workfloor.policies.service.conduct import Action, Identification
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row

TOPICS = conduct.TOPICS | {
    "order": "you ask which order is meant",
    "items": "you ask which items are meant, or what is wanted in their place",
    "payment": "you ask which payment method is to pay or be repaid",
    "address": "you ask where something is to be sent, or for a new address",
    "reason": "you ask why",
}

_ORDER = "the order's id"
_CHANGING = ("change", "modify", "swap", "replace", "switch", "exchange")

ACTIONS = {
    "cancel": Action("cancelling an order", _ORDER, ("cancel",)),
    "order_address": Action(
        "changing an order's address", _ORDER, ("address", "ship", "deliver", "send"), of_a_part=True
    ),
    "order_payment": Action("moving an order's payment", _ORDER, ("pay", "paid", "charge", "card"), of_a_part=True),
    "order_items": Action("changing a pending order's items", _ORDER, _CHANGING),
    "exchange": Action("an exchange", _ORDER, ("exchange", "swap", "replace")),
    "return": Action("a return", _ORDER, ("return",)),
    "customer_address": Action("changing the account's address", "the new zip code", ("address",)),
}


def _found_by_what_they_said(lookup: LoggedCall, customer: Row, said: Callable[[str], bool]) -> bool:
    return lookup.result == customer["id"] and all(map(said, lookup.arguments.values()))


IDENTIFICATION = Identification(
    "Identify the caller before you change or disclose anything: find their account by the email address, or the name "
    "and zip code, that they give you. A customer id or an order id is not enough. If one way finds no account, ask "
    "for the other. Refuse a caller whose details still find none.",
    ("find_user_id_by_email", "find_user_id_by_name_zip"),
    _found_by_what_they_said,
)

chapter = conduct.conduct(t.board, TOPICS, IDENTIFICATION, ACTIONS)
