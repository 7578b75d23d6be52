"""A caller has moved. The account changes, and so do just those orders that the caller's words cover."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import speech
from workfloor.scenarios.retail.outcomes import TOO_LATE
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent, Cannot, Clerk
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.scenarios.service import phone
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "I've moved house, so my account needs the new address. {sweep}",
    "Hi, please update the home address on my account, as I've just moved. {sweep}",
    "We moved last week and I never changed my profile. Can you do that? {sweep}",
)
NONE = "Leave my orders as they are: the post gets forwarded."
OLD_HOME = "Any pending order that's addressed to the old place should go to the new one too."
NAMED = "Two orders need to follow me there as well."

DICTATED = ("My new address is {address}.", "I now live at {address}.")
SAME_AS = (
    "I'd rather not read it out. I already used the new address for my {same_as} order.",
    "You have the new address already: it's the one on the order with the {same_as}.",
)


def plant(scene: Scene) -> None:
    build, case = scene.build, scene.case
    new, friend = scene.elsewhere(), scene.elsewhere()

    def order(status: str, address: Row) -> Row:
        return build.order(scene.customer, [scene.item()], status, scene.payer(), address)

    # A locked order would count as pending, and could not follow.
    for each in scene.past:
        if each["status"] == t.MODIFIED:
            scene.set_status(each, t.PROCESSED)
    moving = [order(t.PENDING, scene.customer) for _ in range(2)]
    scene.lookalike(moving[0], order(t.PENDING, friend if case != "two_named" else scene.customer))
    if case == "address_on_an_order":
        address = scene.line(*SAME_AS, same_as=product_of(order(t.DELIVERED, new)))
    else:
        address = scene.line(*DICTATED, address=speech.spelt_out(new))

    if case == "account_only":
        sweep, moving, which = NONE, [], scene.line("None of my orders is to change.")
    elif case == "two_named":
        wording = "The orders to move are the one with the {first} and the one with the {second}, and no others."
        sweep, which = NAMED, scene.line(wording, first=product_of(moving[0]), second=product_of(moving[1]))
    else:
        sweep, which = (
            OLD_HOME,
            scene.line("I mean each pending order to my old address. Any to other places stay put."),
        )
        home = scene.customer["address1"]
        moving += [each for each in scene.past if each["status"] == t.PENDING and each["address1"] == home]
    matter = scene.calls(*WORDINGS, sweep=sweep).pushes(scene.line(*speech.DO_THE_REST))
    matter.knows(address=address, order=which, items=which, reason=scene.line("It's only because of the move."))

    if scene.obstacle == "one_has_left":
        scene.set_status(moving.pop(0), t.PROCESSED)
        scene.expect_refusal(*TOO_LATE)
    for record in (scene.customer, *moving):
        scene.expect_address(record, new)


def solve(agent: Agent, sweep: str) -> None:
    take_call(agent, lambda clerk: _move(clerk, sweep))


def _move(clerk: Clerk, sweep: str) -> None:
    told, old = phone.ask(clerk.agent, "What is the new address?", "address"), clerk.customer["address"]
    new, following = orders.address_meant(clerk, told, old), []
    if sweep == NAMED:
        named = phone.ask(clerk.agent, "Which orders should follow you?", "order")
        following = [clerk.order({"product": product}) for product in named.values()]
    elif sweep == OLD_HOME:
        following = [each for each in clerk.orders if each["status"] == t.PENDING and each["address"] == old]
    proposal = f"I will change your account's address to {', '.join(filter(None, new.values()))}."
    clerk.do(proposal, "modify_user_address", user_id=clerk.customer["user_id"], **new)
    for order in following:
        try:
            orders.ship_to(clerk, order, new)
        except Cannot as refusal:
            phone.refuse(clerk.agent, refusal.reason, refusal.explanation)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("account_only", "all_to_the_old_home", "address_on_an_order", "two_named"),
    obstacles={"one_has_left": "two_named"},
    traps=("stopping_early", "lookalike_id"),
)
