"""What a caller says when asked. Each line names what it is about, since a call may have several matters."""

from collections.abc import Sequence

from workfloor.policies.rules import listed
from workfloor.scenarios.retail import phrases
from workfloor.scenarios.retail.outcomes import Swaps
from workfloor.scenarios.retail.scene import Scene, differing, product_of
from workfloor.shared_state.schema import Row

WHICH_ORDER = {
    "variant": (
        "It's the order with the {variant} {product}.",
        "The {product} in the order I mean is the {variant} one.",
    ),
    "companion": (
        "The {product} order I mean also has the {companion} in it.",
        "I don't have the number, but that order has both the {product} and the {companion}.",
    ),
    "city": (
        "I mean the {product} order that has the {city} address on it.",
        "No idea of the number. It's the {product} order with the address in {city}.",
    ),
    "method": ("It's the {product} order that went on {paid}.", "The {product} order I mean was charged to {paid}."),
}
WHY = ("About the {product} order: {why}.", "Well, with the {product} order, {why}.")
RETURNING = (
    "I'm sending back {returning}, nothing else.",
    "Just {returning}, please. That's all that goes back.",
)
WISH = (
    "For the {thing}, I'd like the {wish} version instead, otherwise the same.",
    "Please make the {thing} the {wish} version, and keep its other options as they are.",
    "I want the same {thing} in every other way, but the {wish} kind.",
)
SETTLING = (
    "For the {product} order, any money either way should be settled with {method}.",
    "If the {product} order ends up costing more or less, use {method} for the difference.",
)
REFUNDING = ("Put the refund for the {product} order on {method}.", "For the {product} order, please refund {method}.")
PAYING = ("I'd like the whole {product} order on {method}.", "Charge the {product} order to {method} instead.")
SENDING = ("The {product} order should go to {address}.", "Please send the {product} order to {address}.")
LEAVE_IT = (
    "If it really can't be done, leave that as it is. I don't want anything else in its place.",
    "That's a pity. If so, don't do anything in its place.",
)
DO_THE_REST = (
    "If part of it can't be done, leave that part as it is and go ahead with the rest.",
    "Then skip whatever isn't possible, but do the rest as I asked.",
)


def which_order(scene: Scene, order: Row) -> str:
    mark, first = order["mark"], order["lines"][0]["item"]
    if mark == "variant":
        clue = {"variant": scene.rng.choice(differing(first, order["twin"]["lines"][0]["item"]))}
    elif mark == "companion":
        names = [line["item"]["name"] for line in order["lines"] if line["item"]["name"] != first["name"]]
        clue = {"companion": scene.rng.choice(names).lower()}
    elif mark == "city":
        clue = {"city": order["city"]}
    else:
        clue = {"paid": method_name(scene, scene.method_of(order))}
    return scene.line(*WHICH_ORDER[mark], product=product_of(order), **clue)


def why(scene: Scene, order: Row, reasons: Sequence[str]) -> str:
    return scene.line(*WHY, product=product_of(order), why=scene.rng.choice(reasons))


def thing(order: Row, line: Row) -> str:
    """A line's product, with an option before it if the order has the product in another version too."""
    item = line["item"]
    others = [each["item"] for each in order["lines"] if each["item"]["name"] == item["name"] and each["item"] != item]
    return " ".join([*(differing(item, other)[0] for other in others), item["name"].lower()])


def returning(scene: Scene, order: Row, lines: Sequence[Row]) -> str:
    return scene.line(*RETURNING, returning=listed([f"the {thing(order, line)}" for line in lines]))


def returning_all(scene: Scene, order: Row) -> str:
    wordings = ("Everything in the {whole} order is to go back.", "I'm returning the whole {whole} order.")
    return scene.line(*wordings, whole=product_of(order))


def wishes(scene: Scene, order: Row, swaps: Swaps) -> str:
    return " ".join(
        scene.line(*WISH, thing=thing(order, line), wish=", ".join(differing(item, line["item"])))
        for line, item in swaps
    )


def method_name(scene: Scene, method: Row) -> str:
    if method["source"] != "credit_card":
        return "my gift card" if method["source"] == "gift_card" else "my PayPal account"
    brand, digits = method["brand"].capitalize(), method["last_four"]
    names = [f"my {brand} ending in {digits}", f"the card that ends in {digits}"]
    is_only_one = sum(each["brand"] == method["brand"] for each in scene.cards) == 1
    return scene.rng.choice([*names, f"my {brand}"] if is_only_one else names)


def payment(scene: Scene, wordings: Sequence[str], order: Row, method: Row) -> str:
    is_as_paid = method["id"] == order["method_id"] and scene.rng.random() < 0.6
    name = scene.rng.choice(phrases.AS_PAID) if is_as_paid else method_name(scene, method)
    return scene.line(*wordings, product=product_of(order), method=name)


def spelt_out(address: Row) -> str:
    parts = (address["address1"], address["address2"], address["city"], f"{address['state']} {address['zip']}")
    return ", ".join(filter(None, parts))


def sending(scene: Scene, order: Row, address: Row) -> str:
    """The address may be the caller's own record."""
    where = scene.rng.choice(phrases.ACCOUNT_ADDRESS) if address is scene.customer else spelt_out(address)
    return scene.line(*SENDING, product=product_of(order), address=where)
