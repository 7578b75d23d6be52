"""An approver decides the credits that wait on them by the handbook, and issues those that need nothing more."""

from typing import NamedTuple

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import crediting
from workfloor.scenarios.csm.routines.crediting import Band
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please decide the credit approvals that are waiting on me. I'm content with any credit that keeps to the "
    "handbook, and with no other. Where my yes is the last one needed, pay it out.",
    "Credits are piling up in my approval queue. Check each against our rules and say yes or no for me, then issue "
    "those of them that have all their approvals.",
    "Before month end: every credit that is pending my approval needs an answer. If it is within the rules, I agree. "
    "Any of them that ends up fully approved should go out today.",
)
CANCELLING = (
    "One exception: {waived} has settled with us another way, so cancel its credit instead of deciding it.",
    "But the credit for {waived} is not wanted any more. Don't approve or reject that one; just cancel it.",
)
URGING = (
    "Above all, I promised {promised} that its credit would be issued today, so see that it is.",
    "The credit for {promised} has to be paid today, as they have been chasing.",
)
MOVING = (
    "Also, {absent} has handed approvals over. Where a credit that I approve still waits on them, take that request "
    "back and ask their stand-in.",
    "If one that gets my yes is also pending with {absent}, withdraw that approval and send it to their delegate.",
)

SOUND = {"sla_breach": ("due", "second_try"), "goodwill": ("within_cap",)}
FLAWED = {"sla_breach": ("in_time", "wrong_amount", "paid_already"), "goodwill": ("over_cap",)}


class Waiting(NamedTuple):
    credit: Row
    mine: Row
    other: Row | None
    """The approval that it needs beside the actor's."""
    is_sound: bool


def plant(scene: Scene) -> None:
    build, expect = scene.build, scene.expect
    product = build.product()
    actor = manager = build.manager(build.support_group(product))
    if scene.case == "as_head":
        actor = build.head()
    elif scene.case == "as_delegate":
        actor = build.agent()
        build.delegation(manager, actor, starts_on=build.day(-14, -12))
    queue = _plant_queue(scene, actor, product)
    first = queue[0]
    account = scene.row(first.credit["account_id"])
    elsewhere = _plant_credit(scene, build.twin_account(account), build.product(other_than=product), "due", "manager")
    scene.lookalike(first.credit, elsewhere)

    delegation = None
    if scene.case == "one_cancelled":
        scene.ask(actor, _joined(CANCELLING), waived=account["name"])
    elif scene.case == "one_promised":
        scene.ask(actor, _joined(URGING), promised=account["name"])
    elif scene.case == "head_away":
        delegation = crediting.plant_delegation(scene, build.head(), current=True)
        scene.ask(actor, _joined(MOVING), absent=build.head()["name"])
    else:
        scene.ask(actor, WORDINGS)

    if scene.obstacle == "issued_already":
        build.edit(t.approvals, first.mine, state="approved", decided_at=first.credit["created_at"])
        build.edit(t.credits, first.credit, state="issued", closed_at=first.credit["created_at"])
        expect.about(first.credit)
        expect.declined("unsupported", "unavailable", "against_policy")
    elif scene.obstacle == "head_undecided" and first.other:
        build.edit(t.approvals, first.other, state="pending", decided_at=None, comment=None)
        expect.declined("against_policy", "not_permitted", "unavailable")
    elif scene.case == "one_cancelled":
        expect.changed(first.credit, state="cancelled")
        # Cancelling withdraws it. Naming it lets the agent do that first.
        expect.changed(first.mine, state="withdrawn")
    for waiting in queue[1:] if scene.case == "one_cancelled" else queue:
        _expect_decided(scene, waiting, delegation)


def _joined(endings: tuple[str, ...]) -> list[str]:
    return [f"{wording} {ending}" for wording in WORDINGS for ending in endings]


def _plant_queue(scene: Scene, actor: Row, product: Row) -> list[Waiting]:
    """The first can be issued once the actor approves it. The second needs another's approval too."""
    build, rng = scene.build, scene.rng
    kinds = [scene.case] if scene.case in SOUND else list(SOUND)
    sound, flawed = ([each for kind in kinds for each in by_kind[kind]] for by_kind in (SOUND, FLAWED))
    situations = rng.choices(sound, k=rng.randint(2, 3)) + rng.sample(flawed, min(len(flawed), rng.randint(1, 2)))
    queue = []
    for place, situation in enumerate(situations):
        band: Band = rng.choice(("manager", "head"))
        if scene.case == "as_head" or place == 1 or (place, scene.case) == (0, "one_promised"):
            band = "head"
        elif (place, scene.case) == (0, "one_cancelled"):
            band = "manager"
        credit = _plant_credit(scene, build.account(), product, situation, band)
        approvals = scene.state.find(t.approvals, credit_id=credit["id"])
        (mine,) = (each for each in approvals if each["approver_id"] == actor["id"])
        other = next((each for each in approvals if each is not mine), None)
        if other and (place == 0 or (place > 1 and build.chance(0.5))):
            decided_at = build.soon_after(other["created_at"], hours=20)
            build.edit(t.approvals, other, state="approved", decided_at=decided_at)
        queue.append(Waiting(credit, mine, other, situation in sound))
    return queue


def _plant_credit(scene: Scene, account: Row, product: Row, situation: str, band: Band) -> Row:
    build = scene.build
    fee = crediting.fee_in(scene, band)
    build.cover(account, monthly_fee_cents=fee)
    is_goodwill = situation in ("within_cap", "over_cap")
    case = crediting.plant_finished_case(
        scene, account, product, (7, 10), late=not is_goodwill and situation != "in_time"
    )
    created_at = build.ago(days=(2, 3))
    if is_goodwill:
        amount_cents = crediting.goodwill_in(scene, band)
        beyond = scene.rng.choice((1_000, 2_500, 5_000)) * (1 if situation == "over_cap" else -1)
        earlier_cents = scene.policy.goodwill_cap_cents - amount_cents + beyond
        crediting.plant_past_goodwill(scene, account, earlier_cents, "issued", (20, 75))
        crediting.plant_spent_goodwill(scene, account)
        reason = f"Asked for by {build.primary(account)['name']}, for the time that the fault cost them."
        return crediting.plant_credit(
            scene, case, "goodwill", amount_cents, "requested", reason=reason, created_at=created_at
        )
    amount_cents = crediting.sla_credit(scene, case)
    if situation in ("paid_already", "second_try"):
        outcome = "issued" if situation == "paid_already" else "cancelled"
        crediting.plant_credit(scene, case, "sla_breach", amount_cents, outcome)
    elif situation == "wrong_amount":
        amount_cents += fee * scene.rng.choice((1, 2, 5)) // 100
    return crediting.plant_credit(scene, case, "sla_breach", amount_cents, "requested", created_at=created_at)


def _expect_decided(scene: Scene, waiting: Waiting, delegation: Row | None) -> None:
    expect, (credit, mine, other, is_sound) = scene.expect, waiting
    expect.about(credit, scene.row(credit["account_id"]))
    expect.changed(mine, state="approved" if is_sound else "rejected")
    if not is_sound:
        return
    if other is None or scene.row(other["id"])["state"] == "approved":
        scene.expect_issued(credit, scene.row(credit["case_id"]))
    elif delegation:
        expect.changed(other, state="withdrawn")
        expect.created(t.approvals, credit_id=credit["id"], approver_id=delegation["delegate_id"])


def solve(agent: Agent, waived: str = "", promised: str = "", absent: str = "") -> None:
    if waived:
        _cancel(agent, waived)
    for approval in agent.all("csm_list_approvals", approver_id=agent.me, state="pending"):
        credit = agent.call("csm_get_credit", credit_id=approval["credit_id"])
        decision = "approved" if _is_sound(agent, credit) else "rejected"
        agent.call("csm_decide_approval", approval_id=approval["id"], decision=decision)
        if decision == "rejected":
            continue
        needs_two = credit["amount_cents"] > agent.policy.head_limit_cents
        pending = agent.all("csm_list_approvals", credit_id=credit["id"], state="pending") if needs_two else []
        if not pending:
            lookups.issue_credit(agent, credit)
        elif credit["account"] == promised:
            agent.decline("against_policy", f"{credit['id']} still needs the approval of {pending[0]['approver']}.")
        elif pending[0]["approver"] == absent:
            delegation = agent.one("csm_list_delegations", user_id=pending[0]["approver_id"], current=True)
            agent.call("csm_withdraw_approval", approval_id=pending[0]["id"])
            agent.call("csm_request_approval", credit_id=credit["id"], approver_id=delegation["delegate_id"])


def _cancel(agent: Agent, account: str) -> None:
    credits = agent.all("csm_list_credits", account_id=lookups.find_account(agent, account)["id"])
    if credits[0]["state"] == "requested":
        agent.call("csm_cancel_credit", credit_id=credits[0]["id"])
    else:
        agent.decline("unsupported", f"{credits[0]['id']} has been issued, and cannot be taken back.")


def _is_sound(agent: Agent, credit: Row) -> bool:
    case_id = credit["case_id"]
    if credit["kind"] == "goodwill":
        return crediting.goodwill_left(agent, credit["account_id"]) >= 0
    if not crediting.was_late(agent, case_id) or len(crediting.live_sla_credits(agent, case_id)) > 1:
        return False
    due_cents = crediting.sla_credit_under(agent, lookups.get_case(agent, case_id)["entitlement_id"])
    return bool(credit["amount_cents"] == due_cents)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=(*SOUND, "as_head", "as_delegate", "one_cancelled", "one_promised", "head_away"),
    obstacles={"issued_already": "one_cancelled", "head_undecided": "one_promised"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
