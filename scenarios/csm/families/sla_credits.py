"""An account is credited for the cases that were resolved late, and for no others."""

from collections.abc import Sequence
from functools import cache, partial

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import crediting
from workfloor.scenarios.csm.routines.crediting import BANDS, Band
from workfloor.scenarios.csm.routines.hierarchies import with_subsidiaries
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "I have a service review with {account} next week. For the cases {whose} that we resolved on or after {since}, "
    "please put through any SLA credits that are still owed.",
    "{account} says that we have been slow. Go through the cases {whose} with a resolution date of {since} or later, "
    "and start off whichever SLA credits are due and have not been given.",
    "SLA credit run, please.\nCustomer: {account}\nCovering: cases {whose}, resolved from {since} onwards\n"
    "Only what we still owe.",
)
FROM_THE_CUSTOMER = (
    "I am writing about {account}. Please give us whatever SLA credits are still owed on the cases {whose} that you "
    "resolved on or after {since}.",
    "Our finance team thinks that {account} is due money for missed SLAs. Could you check the cases {whose} resolved "
    "from {since} onwards, and put through any such credit that we are owed and have not had?",
)
CLAIMS = (
    "{account} is claiming SLA credits on {claimed}. Please put them through.",
    "I've had a letter from {account}, which wants to be credited for late resolution of {claimed}. Can you see to it?",
    "Raise the SLA credits for {claimed}, would you? The customer is {account}.",
)
ALONE, TOGETHER = "of that account alone", "of that account and its subsidiaries"

PERIOD_DAYS = 45
_WITHIN, _BEFORE = (4, PERIOD_DAYS - 5), (PERIOD_DAYS + 4, PERIOD_DAYS + 15)


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    product = build.product()
    special = build.product(other_than=product)
    approver = build.manager(build.support_group(product))
    actor = _actor(scene, approver)
    top = build.account()
    subsidiary = build.account(top)
    _plant_contracts(scene, top, special)
    account, other = (subsidiary, top) if scene.case in ("parents_contract", "customer_asks") else (top, subsidiary)

    owed = [_late(scene, account, each) for each in (product, special, product)[: rng.randint(2, 3)]]
    sound = _plant_cases_owed_nothing(scene, account, product)
    if scene.case == "second_try" or build.chance(0.3):
        _plant_miscalculation(scene, owed[0])
    beside = [_late(scene, other, product)]
    if scene.case == "whole_group":
        owed += [*beside, _late(scene, build.account(subsidiary), special)]
    else:
        scene.lookalike(owed[0], *beside)
    twin = build.twin_account(account)
    build.cover(twin, starts_on=build.day(-300, -200))
    scene.lookalike(owed[0], _late(scene, twin, product))
    if scene.case == "delegated" or build.chance(0.3):
        delegator = rng.choice((approver, build.head())) if scene.case != "own_group" else build.head()
        crediting.plant_delegation(scene, delegator, current=scene.case == "delegated")

    requester = build.contact(top, is_admin=True) if scene.case == "customer_asks" else actor
    if scene.case == "claimed":
        *most, last = sorted(case["id"] for case in owed)
        scene.ask(actor, CLAIMS, account=account["name"], claimed=f"{', '.join(most)} and {last}")
    else:
        scene.ask(
            actor,
            WORDINGS if requester is actor else FROM_THE_CUSTOMER,
            requester=requester,
            account=account["name"],
            whose=TOGETHER if scene.case == "whole_group" else ALONE,
            since=clock.shift_day(scene.state.today, -PERIOD_DAYS),
        )
        expect.about(*sound)

    expect.about(account, *owed)
    if scene.obstacle == "not_an_admin":
        build.edit(t.contacts, requester, is_admin=False)
        expect.declined("not_permitted", "against_policy")
        return
    if scene.obstacle == "one_in_time":
        (sla,) = scene.state.find(t.case_slas, case_id=owed.pop()["id"], kind="resolution")
        build.edit(t.case_slas, sla, due_at=clock.shift(sla["stopped_at"], minutes=95))
        expect.declined("against_policy")
    for case in owed:
        scene.expect_credit(case, "sla_breach", crediting.sla_credit(scene, case))


def _actor(scene: Scene, approver: Row) -> Row:
    if scene.case == "own_group":
        return approver
    return scene.build.admin() if scene.case == "parents_contract" else scene.build.agent()


def _plant_contracts(scene: Scene, holder: Row, special: Row) -> None:
    """One for every product, its dearer renewal, and one for a single product, whose credit needs other approvals."""
    build = scene.build
    bands: Sequence[Band] = scene.rng.sample(BANDS, 2)
    if scene.case in ("delegated", "own_group"):
        bands = ("head", scene.rng.choice(BANDS[:2]))
    general, single = (
        build.contract(
            holder,
            starts_on=build.day(-330, -200),
            monthly_fee_cents=crediting.fee_in(scene, band),
            covers_subsidiaries=True,
        )
        for band in bands
    )
    tier = build.entitlement(general, scene.rng.choice(("bronze", "silver")))["tier"]
    build.entitlement(single, "gold", product_id=special["id"])
    build.cover(
        holder,
        tier,
        state="draft",
        starts_on=clock.shift_day(general["ends_on"], 1),
        monthly_fee_cents=general["monthly_fee_cents"] * (100 + scene.policy.renewal_uplift_percent) // 100,
        covers_subsidiaries=True,
        renews_id=general["id"],
    )


def _late(scene: Scene, account: Row, product: Row) -> Row:
    return crediting.plant_finished_case(scene, account, product, _WITHIN, late=True)


def _plant_cases_owed_nothing(scene: Scene, account: Row, product: Row) -> list[Row]:
    """Returns those that were resolved within the period."""
    build = scene.build
    in_time = crediting.plant_finished_case(scene, account, product, _WITHIN, late=False)
    if build.chance(0.6):
        (response,) = scene.state.find(t.case_slas, case_id=in_time["id"], kind="response")
        scene.state.delete(t.case_slas, response["id"])
        build.sla(in_time, "response", in_time["created_at"], late=True)
    paid = _late(scene, account, product)
    crediting.plant_credit(scene, paid, "sla_breach", crediting.sla_credit(scene, paid), "issued")
    crediting.plant_finished_case(scene, account, product, _BEFORE, late=True)
    if build.chance(0.5):
        build.case(build.asset(account, product), late=True, impact="high")
    return [in_time, paid]


def _plant_miscalculation(scene: Scene, case: Row) -> None:
    credit = crediting.plant_credit(scene, case, "sla_breach", 2 * crediting.sla_credit(scene, case), "cancelled")
    text = "I cancelled the credit, as I had the amount wrong."
    scene.build.work_note(case, scene.build.worker(case), text, created_at=credit["closed_at"])


def solve(agent: Agent, account: str, whose: str = ALONE, since: str = "", claimed: str = "") -> None:
    if claimed:
        case_ids = claimed.replace(" and", ",").split(", ")
    else:
        customer = lookups.find_account(agent, account)
        if t.contacts.owns(agent.requester) and not lookups.requester_is_admin_of(agent, customer):
            agent.decline("not_permitted", f"Only an admin may ask about {account} from another account.")
            return
        accounts = with_subsidiaries(agent, customer) if whose == TOGETHER else [customer]
        found = [case for each in accounts for case in agent.all("csm_list_cases", account_id=each["id"])]
        case_ids = [case["id"] for case in found if (case["resolved_at"] or "") >= since]
    amount_under = cache(partial(crediting.sla_credit_under, agent))
    for case_id in case_ids:
        if crediting.was_late(agent, case_id) and not crediting.live_sla_credits(agent, case_id):
            case = lookups.get_case(agent, case_id)
            lookups.give_credit(agent, case, "sla_breach", amount_under(case["entitlement_id"]))
        elif claimed:
            agent.decline("against_policy", f"{case_id} is not due a credit.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("parents_contract", "whole_group", "delegated", "own_group", "second_try", "customer_asks", "claimed"),
    obstacles={"not_an_admin": "customer_asks", "one_in_time": "claimed"},
    unentitled=("not_an_admin",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
