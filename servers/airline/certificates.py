"""Sending a customer a travel certificate."""

from collections.abc import Sequence
from itertools import count
from typing import Annotated

from workfloor.policies.service.roles import SERVE
from workfloor.servers.airline.base import server
from workfloor.servers.airline.forms import UserId, coerce
from workfloor.servers.airline.rows import customer_of, has, position_after, require_room
from workfloor.servers.tool import Context
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import dollars, in_order, user_record
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service import shape
from workfloor.shared_state.service.quirks import Quirk
from workfloor.shared_state.state import State

FIXED_CODES = ("certificate_3221322", "certificate_3221323", "certificate_3221324")


@server.adds(SERVE)
def send_certificate(context: Context, user_id: UserId, amount: Annotated[int, "In whole dollars."]) -> str:
    """Give a customer a travel certificate, which can pay for a later booking. This cannot be undone, and the system
    does not check that the policy allows it."""
    state = context.state
    customer = customer_of(state, user_id)
    methods = in_order(state, t.methods, customer_id=user_id)
    code = _fixed_code(methods) if has(state, Quirk.FIXED_IDS) else _next_code(state, methods)
    cents = _cents(state, amount)
    if spent := next((method for method in methods if method["code"] == code), None):
        position = position_after(methods, spent["id"])
        state.update(t.methods, spent["id"], balance_cents=cents, spent=False, position=position)
    else:
        position = position_after(methods)
        state.insert(
            t.methods, customer_id=user_id, code=code, source="certificate", balance_cents=cents, position=position
        )
    require_room(state, user_record(state, customer), "customer's profile")
    t.board.record(state, "certificate", user_id, str(dollars(cents)))
    return f"Certificate {code} added to user {user_id} with amount {amount}."


def _fixed_code(methods: Sequence[Row]) -> str:
    held = {method["code"] for method in methods if not method["spent"]}
    for code in FIXED_CODES:
        if code not in held:
            return code
    raise Invalid("Too many certificates")


def _next_code(state: State, methods: Sequence[Row]) -> str:
    """It has the digits of the new row's id, unless the customer has that code already."""
    taken = {method["code"] for method in methods}
    last = state.value("SELECT last FROM _sequences WHERE name = ?", t.methods.name)
    return next(code for number in count(last + 1) if (code := f"certificate_{number:07d}") not in taken)


def _cents(state: State, amount: object) -> int:
    try:
        cents = shape.cents(coerce("amount", amount) or 0)
    except ValueError:
        raise Invalid(f"amount must be in whole cents, and no larger than {shape.MOST}.") from None
    if (cents <= 0 or cents % 100) and not has(state, Quirk.LITTLE_VALIDATION):
        raise Invalid("amount must be a whole number of dollars, above zero.")
    return cents
