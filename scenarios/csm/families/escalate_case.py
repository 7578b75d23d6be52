"""Cases are escalated for the first reason that holds, and those with none are left alone."""

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import asking, grounds
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import CASE_GROUNDS, FRONT_LINE
from workfloor.shared_state.schema import Row

NAMED = (
    "{account} are fed up with how the case on their {product} at {location} is going. Please escalate it.",
    "Can you escalate the open case for the {product} that {account} has at {location}? I've just had an earful.",
    "For escalation today, please: {account}, {location}, the case on the {product}.",
)
UNPLACED = (
    "Someone from {account} caught me at the trade show, cross about a case on a {product} of theirs. Please escalate "
    "that one case.",
    "I promised {account} that we'd escalate one particular case, about a {product}. Would you see to it?",
    "There's a {product} case that {account} complained to me about this morning. Escalate it for me, just that one.",
)
FROM_A_CUSTOMER = (
    "The case on our {product} at {location} has dragged on long enough. I want it escalated.",
    "Hello. We are getting nowhere with the open case for the {product} at {location}. Could you escalate it, please?",
    "Who do I have to talk to about the {product} at {location}? Please put that case through as an escalation.",
)
FOR_AN_ACCOUNT = (
    "I'm seeing {account} next week and want no surprises. Go through their open cases and escalate whichever have "
    "grounds for it. Cases only, not the account.",
    "Please review what is open for {account}. Any case that qualifies for escalation should be escalated, and the "
    "rest left as they are. I'll think about the account as a whole later.",
    "Which of the open cases of {account} meet the bar for escalation? No need to tell me, just escalate those cases "
    "and stop there.",
)
FOR_A_COLLEAGUE = (
    "{colleague} has been swamped, and I fear that things have slipped. Of the open cases assigned to them, escalate "
    "each one that has grounds. They keep the cases.",
    "Please audit the open cases assigned to {colleague}, and escalate those that qualify. Don't reassign anything.",
    "Could you look over what {colleague} has open? Where a case of theirs is due an escalation, raise it.",
)


def plant(scene: Scene) -> None:
    if scene.case == "account_sweep":
        _plant_account_sweep(scene)
    elif scene.case == "colleague_sweep":
        _plant_colleague_sweep(scene)
    else:
        _plant_one(scene)


def _plant_one(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    product, account = build.product(), grounds.covered_account(scene)
    group = build.support_group(product)
    actor = build.manager(group) if build.chance(0.2) else build.agent(rng.choice((group, None)))
    ground = scene.case if scene.case in CASE_GROUNDS else rng.choice(CASE_GROUNDS)
    contact, admin = build.contact(account), build.contact(account, is_admin=True)
    asset, twin = (build.asset(account, product, build.location(account)) for _ in range(2))
    case = grounds.plant_case(scene, ground, asset, contact)
    other = grounds.plant_case(scene, rng.choice(CASE_GROUNDS), twin, contact)
    scene.lookalike(case, other)

    location = scene.row(asset["location_id"])["name"]
    if scene.case == "customer_asks":
        scene.ask(actor, FROM_A_CUSTOMER, requester=admin, product=product["name"], location=location)
    else:
        requester = scene.responsible(account, "account_manager")
        stated = {"account": account["name"], "product": product["name"]}
        if scene.case == "which":
            scene.ask(actor, UNPLACED, requester=requester, **stated)
            scene.replies["which_record"] = f"They said that it is the one at {location}. I can find out no more."
        else:
            scene.ask(actor, NAMED, requester=requester, location=location, **stated)

    expect.about(case)
    if scene.obstacle == "no_grounds":
        build.comment(case, build.worker(case), created_at=build.ago(days=(1.3, scene.policy.escalate_idle_days - 0.5)))
        expect.declined("against_policy")
    elif scene.obstacle == "not_their_case":
        build.edit(t.contacts, admin, is_admin=False)
        expect.declined("not_permitted")
    elif scene.obstacle == "two_fit":
        build.edit(t.assets, twin, location_id=asset["location_id"])
        expect.about(other)
        expect.declined("ambiguous")
    else:
        scene.expect_escalated(case, ground)


def _plant_account_sweep(scene: Scene) -> None:
    build = scene.build
    account = grounds.covered_account(scene)
    scene.lookalike(account, twin := build.twin_account(account))
    build.cover(twin)
    actor = scene.rng.choice((build.agent, build.admin, lambda: build.manager(build.group(FRONT_LINE))))()
    queue = {
        situation: grounds.plant_case(scene, situation, build.asset(account, None, build.location(account)))
        for situation in _situations(scene)
    }
    escalated = grounds.plant_escalated(scene, build.asset(account))
    stranger = grounds.plant_case(scene, scene.rng.choice(CASE_GROUNDS), build.asset(twin))
    scene.ask(actor, FOR_AN_ACCOUNT, requester=scene.responsible(account, "account_manager"), account=account["name"])
    scene.expect.about(account, escalated)
    _expect_sweep(scene, queue, stranger)


def _plant_colleague_sweep(scene: Scene) -> None:
    build = scene.build
    product = build.product()
    group = build.support_group(product)
    lead, colleague, actor = build.manager(group), build.new_agent(group), build.agent(group)

    def plant_for(situation: str, assignee: Row) -> Row:
        asset = build.asset(grounds.covered_account(scene), product)
        return grounds.plant_case(scene, situation, asset, assignee_id=assignee["id"])

    queue = {situation: plant_for(situation, colleague) for situation in _situations(scene)}
    stranger = plant_for(scene.rng.choice(CASE_GROUNDS), build.member(group["id"]))
    scene.ask(actor, FOR_A_COLLEAGUE, requester=lead, colleague=colleague["name"])
    _expect_sweep(scene, queue, stranger)


def _situations(scene: Scene) -> list[str]:
    rng = scene.rng
    return [*rng.sample(CASE_GROUNDS, rng.choice((2, 3, 3))), *rng.sample(grounds.NEAR_MISSES, 2)]


def _expect_sweep(scene: Scene, queue: dict[str, Row], stranger: Row) -> None:
    """The queue holds a case for each situation. The stranger has grounds, and is no part of the request."""
    due = [case for situation, case in queue.items() if situation in CASE_GROUNDS]
    *_, near_miss = queue.values()
    scene.lookalike(due[0], stranger)
    scene.lookalike(due[1], near_miss)
    scene.expect.about(*queue.values())
    for situation, case in queue.items():
        if situation in CASE_GROUNDS:
            scene.expect_escalated(case, situation)


def solve(
    agent: Agent,
    account: str | None = None,
    product: str | None = None,
    location: str | None = None,
    colleague: str | None = None,
) -> None:
    if colleague:
        assignee_id = find_person(agent, colleague)["id"]
        grounds.escalate_those_due(agent, agent.all("csm_list_cases", assignee_id=assignee_id, open=True))
        return
    account_id = asking.account_id_for(agent, account)
    if not product:
        grounds.escalate_those_due(agent, agent.all("csm_list_cases", account_id=account_id, open=True))
        return
    location = location or _ask_where(agent, account_id, product)
    if not location:
        agent.decline("ambiguous", f"Two open cases on a {product} fit all that is known.")
        return
    case = asking.case_at(agent, account_id, product, location, open=True)
    if not asking.may_have_changed(agent, case):
        agent.decline("not_permitted", f"{case['id']} is a colleague's case. They or an admin contact must ask.")
    elif ground := lookups.ground_for_escalating(agent, case):
        lookups.escalate(agent, case, ground)
    else:
        agent.decline("against_policy", f"{case['id']} has none of the grounds for escalation.")


def _ask_where(agent: Agent, account_id: str, product: str) -> str | None:
    """The location of the asset that the requester means, if their reply singles one out."""
    assets = [each for each in agent.all("csm_list_assets", account_id=account_id) if each["product"] == product]
    reply = agent.call("message_requester", message=f"Which {product} is it?", topics=["which_record"])["reply"]
    fitting = [each["location"] for each in assets if each["location"] in reply]
    return str(fitting[0]) if len(fitting) == 1 else None


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=(*CASE_GROUNDS, "which", "customer_asks", "account_sweep", "colleague_sweep"),
    obstacles={"no_grounds": "inactivity", "not_their_case": "customer_asks", "two_fit": "which"},
    unentitled=("not_their_case",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
