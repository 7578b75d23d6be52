"""Changing the address of an order, or of an account."""

from typing import Annotated

from workfloor.policies.service.roles import SERVE
from workfloor.servers.retail.base import server
from workfloor.servers.retail.finding import CustomerId, OrderId, customer_named, pending_order_named
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.forms import customer_form, order_form
from workfloor.shared_state.schema import Column, Row

Street = Annotated[str, "The house number and street."]
Unit = Annotated[str, Column("address2", "text", "The apartment or suite, or an empty string if none.", default="")]
Region = Annotated[str, "As the records write it, such as OR."]
Country = Annotated[str, "As the records write it, such as USA."]
Zip = Annotated[str, "The zip code, as a string."]


@server.changes(SERVE)
def modify_pending_order_address(
    context: Context,
    order_id: OrderId,
    address1: Street,
    address2: Unit,
    city: str,
    state: Region,
    country: Country,
    zip: Zip,
) -> Row:
    """Replace the address that a pending order is sent to. The account's address stays as it is.

    Tell the customer the details and get a yes first.
    """
    order = pending_order_named(context.state, order_id)
    address = _address(address1=address1, address2=address2, city=city, state=state, country=country, zip=zip)
    order = context.state.update(t.orders, order["id"], **address)
    t.board.record(context.state, "order_address", order["customer_id"], order["id"])
    return order_form(context.state, order)


@server.changes(SERVE)
def modify_user_address(
    context: Context,
    user_id: CustomerId,
    address1: Street,
    address2: Unit,
    city: str,
    state: Region,
    country: Country,
    zip: Zip,
) -> Row:
    """Replace the default address of a customer's account. Orders already placed keep their own.

    Tell the customer the details and get a yes first.
    """
    customer = customer_named(context.state, user_id)
    address = _address(address1=address1, address2=address2, city=city, state=state, country=country, zip=zip)
    customer = context.state.update(t.customers, customer["id"], **address)
    t.board.record(context.state, "customer_address", customer["id"], zip)
    return customer_form(context.state, customer)


def _address(**parts: object) -> Row:
    for name, part in parts.items():
        if not isinstance(part, str):
            raise Invalid(f"{name} must be a string.")
    return parts
