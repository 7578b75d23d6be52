"""The tools that only read. The line's one role sees every row, so they read the state itself."""

import json
from typing import Annotated

from workfloor.policies.service.roles import LOOK_UP
from workfloor.servers.arguments import reads
from workfloor.servers.retail.base import server
from workfloor.servers.retail.finding import CustomerId, OrderId, customer_named, named, order_named
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.forms import customer_form, in_order, item_form, order_form, product_form
from workfloor.shared_state.schema import Row


@server.reads(LOOK_UP)
def find_user_id_by_email(context: Context, email: Annotated[str, "The whole address, in any case."]) -> str:
    """Find the id of the customer who has this email address."""
    if isinstance(email, str) and (found := in_order(context.state, t.customers, email_key=email.lower())):
        return str(found[0]["id"])
    raise Invalid("User not found")


@server.reads(LOOK_UP)
def find_user_id_by_name_zip(
    context: Context, first_name: str, last_name: str, zip: Annotated[str, "The zip code of the account's address."]
) -> str:
    """Find a customer's id from their name, in any case, and zip code. Use it when no email address finds them."""
    if all(isinstance(each, str) for each in (first_name, last_name, zip)):
        name = first_name.lower(), last_name.lower()
        for customer in in_order(context.state, t.customers, zip=zip):
            if (customer["first_name"].lower(), customer["last_name"].lower()) == name:
                return str(customer["id"])
    raise Invalid("User not found")


@server.reads(LOOK_UP)
def get_user_details(context: Context, user_id: CustomerId) -> Row:
    """Get a customer's name, address, email, payment methods with any gift card's balance, and their orders' ids."""
    return customer_form(context.state, customer_named(context.state, user_id))


@server.reads(LOOK_UP)
def get_order_details(context: Context, order_id: OrderId) -> Row:
    """Get an order's owner, address, items, status, tracking numbers and payments. Each unit is listed on its own."""
    return order_form(context.state, order_named(context.state, order_id))


@server.reads(LOOK_UP)
def get_product_details(
    context: Context, product_id: Annotated[str, reads(t.products, "A product's id, which is not an item's id.")]
) -> Row:
    """Get a product with all its variants. Each is an item, with its own id, options, price and availability."""
    return product_form(context.state, named(context.state, t.products, product_id, "Product not found"))


@server.reads(LOOK_UP)
def get_item_details(
    context: Context, item_id: Annotated[str, reads(t.items, "An item's id, which is not a product's id.")]
) -> Row:
    """Get the options, present price and availability of one item, which is a variant of a product."""
    return item_form(context.state, named(context.state, t.items, item_id, "Item not found"))


@server.reads(LOOK_UP)
def list_all_product_types(context: Context) -> str:
    """List the name and id of every product that the shop sells."""
    return json.dumps({each["name"]: each["id"] for each in in_order(context.state, t.products)}, sort_keys=True)
