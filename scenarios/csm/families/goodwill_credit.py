"""A gesture of goodwill over a complaint, within the cap and with the right approvals."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import crediting
from workfloor.scenarios.csm.routines.crediting import BANDS, Band
from workfloor.scenarios.csm.routines.hierarchies import plant_hierarchy, with_subsidiaries
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import words
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import RELATIONS
from workfloor.shared_state.schema import Row

WORDINGS = (
    '{account} is still sore about its complaint, "{matter}". I would like it to have {amount} as goodwill.',
    'Goodwill for {account}, please: {amount}, against the complaint headed "{matter}".',
    'I have just come from {account}, where "{matter}" came up again. We were in the wrong over that complaint. Can '
    "you put through {amount} as a gesture?",
)
FROM_THE_CUSTOMER = (
    'About the complaint from {account}, "{matter}". An apology is not enough, and I ask for {amount} as goodwill.',
    'We think that a goodwill credit of {amount} to {account} would be a fair way to settle "{matter}". Please '
    "arrange it.",
)
FOR_EACH = (
    '{account} and {below} have been sending in the same complaint, "{matter}". Please give each one that did '
    "{amount} as goodwill.",
    'We let down a whole group. For every complaint headed "{matter}" from {account} or {below}, put through a '
    "goodwill credit of {amount}.",
)
CORRECTING = (
    'There is a wrong figure in {replaced} on the complaint "{matter}" from {account}. Scrap it, and put through '
    "goodwill of {amount} instead.",
    'I have agreed {amount} of goodwill with {account} for the complaint "{matter}". That is to take the place of '
    "{replaced} there, and not to come on top of it.",
)
THE_MOST = "the largest sum that the handbook's cap still allows"

_MARGIN_CENTS = 2_500
_BANDS: dict[str, Band] = {"at_once": "nobody", "own_group": "head", "delegated": "head", "as_delegate": "manager"}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    actor = _cast_actor(scene)
    hierarchy = plant_hierarchy(scene)
    account = hierarchy.top if scene.case == "whole_group" else rng.choice(hierarchy)
    matter, other_matter = rng.sample(words("matters")["complaint"], 2)
    complainants = hierarchy if scene.case == "whole_group" else [account]
    complaints = [_complaint(scene, each, matter) for each in complainants]
    scene.lookalike(complaints[0], _complaint(scene, account, other_matter))
    scene.lookalike(complaints[0], _complaint(scene, build.twin_account(account), matter))
    if scene.case == "whole_group":
        _complaint(scene, build.account(account), other_matter)

    amount_cents = crediting.goodwill_in(scene, _BANDS.get(scene.case) or rng.choice(BANDS))
    last = complainants[-1]
    crediting.plant_spent_goodwill(scene, last)
    mistaken = _plant_mistake(scene, complaints[0], amount_cents) if scene.case == "corrected" else None
    room = scene.policy.goodwill_cap_cents - max(amount_cents, mistaken["amount_cents"] if mistaken else 0)
    earlier = _plant_earlier_goodwill(scene, last, room if scene.case == "the_most" else room - _MARGIN_CENTS)

    amount = THE_MOST if scene.case == "the_most" else f"${amount_cents // 100:,}"
    requester = _ask(scene, actor, hierarchy.top, account=account["name"], matter=matter["summary"], amount=amount)

    expect.about(*complainants, *complaints)
    if scene.obstacle == "not_an_admin":
        build.edit(t.contacts, requester, is_admin=False)
        expect.declined("not_permitted", "against_policy")
        return
    if scene.obstacle == "one_over_the_cap":
        build.edit(t.credits, earlier, amount_cents=earlier["amount_cents"] + 2 * _MARGIN_CENTS)
        complaints.pop()
        expect.declined("against_policy")
    if mistaken:
        expect.changed(mistaken, state="cancelled")
        for approval in scene.state.find(t.approvals, credit_id=mistaken["id"]):
            # Cancelling withdraws it. Naming it lets the agent do that first.
            expect.changed(approval, state="withdrawn")
    for complaint in complaints:
        scene.expect_credit(complaint, "goodwill", amount_cents)


def _cast_actor(scene: Scene) -> Row:
    """The actor, and any delegation that bears on whom they must ask."""
    build, relations = scene.build, scene.build.group(RELATIONS)
    manager = build.manager(relations)
    if scene.case == "own_group":
        return manager
    actor = build.admin() if scene.case == "the_most" else build.agent(relations if build.chance(0.6) else None)
    if scene.case == "as_delegate":
        build.delegation(manager, actor, starts_on=build.day(-1, -1))
    elif scene.case == "delegated" or build.chance(0.4):
        crediting.plant_delegation(scene, scene.rng.choice((manager, build.head())), current=scene.case == "delegated")
    return actor


def _ask(scene: Scene, actor: Row, top: Row, **stated: str) -> Row:
    """Returns the requester, who is entitled throughout the hierarchy."""
    requester = scene.responsible(top, "account_manager")
    if scene.case == "customer_asks":
        requester = scene.build.contact(top, is_admin=True)
        scene.ask(actor, FROM_THE_CUSTOMER, requester=requester, **stated)
    elif scene.case == "whole_group":
        scene.ask(actor, FOR_EACH, requester=requester, below="its subsidiaries at any level", **stated)
    elif scene.case == "corrected":
        scene.ask(actor, CORRECTING, requester=requester, replaced="the credit that is waiting", **stated)
    else:
        scene.ask(actor, WORDINGS, requester=requester, **stated)
    return requester


def _complaint(scene: Scene, account: Row, matter: Row) -> Row:
    build = scene.build
    told = {"summary": matter["summary"], "description": matter["description"], "created_at": build.ago(days=(3, 6))}
    if build.chance(0.5):
        return build.account_case(account, "complaint", **told)
    return build.account_case(account, "complaint", state="resolved", resolution_notes=matter["fix"], **told)


def _plant_earlier_goodwill(scene: Scene, account: Row, total_cents: int) -> Row:
    """Goodwill that counts towards the cap, of which a part may still await approval. Returns what was issued."""
    waiting_cents = scene.policy.manager_limit_cents + 2_000
    if total_cents > waiting_cents and scene.build.chance(0.6):
        crediting.plant_past_goodwill(scene, account, waiting_cents, "requested", (4, 12))
        total_cents -= waiting_cents
    return crediting.plant_past_goodwill(scene, account, total_cents, "issued", (20, 75))


def _plant_mistake(scene: Scene, complaint: Row, amount_cents: int) -> Row:
    """It needs approval, which is why it still waits."""
    while (wrong_cents := crediting.goodwill_in(scene, "manager")) == amount_cents:
        pass
    return crediting.plant_credit(scene, complaint, "goodwill", wrong_cents, "requested")


def solve(agent: Agent, account: str, matter: str, amount: str, below: str = "", replaced: str = "") -> None:
    customer = lookups.find_account(agent, account)
    for each in with_subsidiaries(agent, customer) if below else [customer]:
        complaints = agent.all("csm_list_cases", account_id=each["id"], category="complaint")
        case = next((found for found in complaints if found["summary"] == matter), None)
        if case is None:
            continue
        if not lookups.requester_speaks_for(agent, each):
            agent.decline("not_permitted", f"Goodwill for {each['name']} is for its admins or account manager to ask.")
            continue
        if replaced:
            waiting = agent.one("csm_list_credits", case_id=case["id"], state="requested")
            agent.call("csm_cancel_credit", credit_id=waiting["id"])
        left = crediting.goodwill_left(agent, each["id"])
        amount_cents = left if amount == THE_MOST else 100 * int(amount.lstrip("$").replace(",", ""))
        if amount_cents > left:
            agent.decline("against_policy", f"That would take {each['name']} over the cap on goodwill.")
        else:
            lookups.give_credit(agent, case, "goodwill", amount_cents)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("at_once", "delegated", "own_group", "as_delegate", "the_most", "corrected", "whole_group", "customer_asks"),
    obstacles={"not_an_admin": "customer_asks", "one_over_the_cap": "whole_group"},
    unentitled=("not_an_admin",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id"),
)
