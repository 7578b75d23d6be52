"""The arguments that name records, and the records that they name.

In an imported world an argument may be any JSON value, so nothing here takes its type on trust.
"""

from typing import Annotated

from workfloor.servers.arguments import reads
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.state import State

OrderId = Annotated[str, reads(t.orders, "The order's id, spelt as in the customer's details, with any leading #.")]
CustomerId = Annotated[str, reads(t.customers, "The customer's id.")]


def named(state: State, table: Table, key: object, missing: str) -> Row:
    # SQLite would take the number 123 for the id "123".
    row = state.first(table, id=key) if isinstance(key, str) else None
    if row is None:
        raise Invalid(missing)
    return row


def customer_named(state: State, user_id: object) -> Row:
    return named(state, t.customers, user_id, "User not found")


def order_named(state: State, order_id: object) -> Row:
    return named(state, t.orders, order_id, "Order not found")


def pending_order_named(state: State, order_id: object) -> Row:
    """An order that is pending, whether or not its items have been changed."""
    order = order_named(state, order_id)
    if order["status"] not in (t.PENDING, t.MODIFIED):
        raise Invalid("Non-pending order cannot be modified")
    return order


def method_named(state: State, order: Row, code: object) -> Row:
    """A payment method of the order's owner."""
    method = state.first(t.methods, customer_id=order["customer_id"], code=code) if isinstance(code, str) else None
    if method is None:
        raise Invalid("Payment method not found")
    return method
