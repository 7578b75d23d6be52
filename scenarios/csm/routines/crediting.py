"""Credits: amounts that need given approvals, the records of earlier ones, and what the handbook allows."""

from typing import Any, Literal

from workfloor.policies.csm.credits import credit_approvers
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.accounts import TEAM_GROUPS
from workfloor.scenarios.csm.world.courses import ending
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import approver_for
from workfloor.shared_state.csm.vocabulary import GOODWILL_DAYS, LIVE_CREDIT
from workfloor.shared_state.schema import Row

Band = Literal["nobody", "manager", "head"]
"""The most senior person who has to approve an amount."""
BANDS: tuple[Band, ...] = ("nobody", "manager", "head")

_GOODWILL_STEP = 500
_FEE_STEP = 10_000


def goodwill_in(scene: Scene, band: Band) -> int:
    """An amount in the band, which leaves over a fifth of the cap."""
    above, most = _bounds(scene, band)
    return scene.rng.randint(above // _GOODWILL_STEP + 1, most // _GOODWILL_STEP) * _GOODWILL_STEP


def fee_in(scene: Scene, band: Band) -> int:
    """A monthly fee whose SLA credit is in the band."""
    above, most = (cents * 100 // scene.policy.sla_credit_percent // _FEE_STEP for cents in _bounds(scene, band))
    return scene.rng.randint(above + 1, most) * _FEE_STEP


def sla_credit(scene: Scene, case: Row) -> int:
    contract = scene.row(scene.row(case["entitlement_id"])["contract_id"])
    return int(contract["monthly_fee_cents"] * scene.policy.sla_credit_percent // 100)


def plant_finished_case(scene: Scene, account: Row, product: Row, days: tuple[int, int], *, late: bool) -> Row:
    """A technical case on a new asset, resolved so many days ago."""
    build = scene.build
    impact = scene.rng.choice(("moderate", "high"))
    return build.case(build.asset(account, product), late=late, impact=impact, **ending(build, build.ago(days=days)))


def plant_credit(scene: Scene, case: Row, kind: str, amount_cents: int, state: str, **values: Any) -> Row:
    """A credit with the approvals that it needs, and the notice of one that was issued."""
    build = scene.build
    credit = build.credit(case, kind, amount_cents, state=state, **values)
    due = credit_approvers(scene.state, scene.policy, credit)
    asked = [approver_for(scene.state, each, credit["created_by_id"], credit["created_at"][:10]) for each in due]
    outcome = {"requested": "pending", "issued": "approved", "cancelled": "withdrawn", "rejected": "rejected"}[state]
    for approver_id in dict.fromkeys(asked):
        build.approval(credit, approver_id, state=outcome)
        outcome = "withdrawn" if outcome == "rejected" else outcome
    if state == "issued":
        primary = build.primary(scene.row(case["account_id"]))
        build.notification(case, primary["id"], "credit", credit["created_by_id"], credit["closed_at"])
    return credit


def plant_past_goodwill(scene: Scene, account: Row, amount_cents: int, state: str, days: tuple[int, int]) -> Row:
    """Goodwill on a billing case that was resolved so many days ago."""
    build = scene.build
    case = build.account_case(account, "billing", **ending(build, build.ago(days=days)))
    return plant_credit(scene, case, "goodwill", amount_cents, state)


def plant_spent_goodwill(scene: Scene, account: Row) -> None:
    """Goodwill that would use up most of the cap, if it were not too old to count, or had not come to nothing."""
    amount_cents = scene.policy.goodwill_cap_cents * scene.rng.choice((80, 90)) // 100
    state = scene.rng.choice(("issued", "rejected", "cancelled"))
    days = (GOODWILL_DAYS + 25, GOODWILL_DAYS + 60) if state == "issued" else (25, 70)
    plant_past_goodwill(scene, account, amount_cents, state, days)


def plant_delegation(scene: Scene, approver: Row, *, current: bool) -> Row:
    """Hand the approver's approvals to a support manager, from yesterday or for days other than today."""
    build = scene.build
    delegate = build.staff("manager", build.group(TEAM_GROUPS["support_manager"]))
    if current:
        return build.delegation(approver, delegate, starts_on=build.day(-1, -1))
    return build.delegation(approver, delegate, starts_on=build.day(2, 9))


def was_late(agent: Agent, case_id: str) -> bool:
    slas = agent.all("csm_list_slas", case_id=case_id, kind="resolution", stage="completed")
    return any(sla["stopped_at"] > sla["due_at"] for sla in slas)


def sla_credit_under(agent: Agent, entitlement_id: str) -> int:
    contract_id = agent.call("csm_get_entitlement", entitlement_id=entitlement_id)["contract_id"]
    fee = agent.call("csm_get_contract", contract_id=contract_id)["monthly_fee_cents"]
    return int(fee * agent.policy.sla_credit_percent // 100)


def live_sla_credits(agent: Agent, case_id: str) -> list[Row]:
    found = agent.all("csm_list_credits", case_id=case_id, kind="sla_breach")
    return [credit for credit in found if credit["state"] in LIVE_CREDIT]


def goodwill_left(agent: Agent, account_id: str) -> int:
    """In cents. It is below zero if a credit that is waiting would break the cap."""
    since = clock.shift(agent.now, days=-GOODWILL_DAYS)
    found = agent.all("csm_list_credits", account_id=account_id, kind="goodwill")
    counted = (each for each in found if each["state"] in LIVE_CREDIT and each["created_at"] >= since)
    return int(agent.policy.goodwill_cap_cents - sum(each["amount_cents"] for each in counted))


def _bounds(scene: Scene, band: Band) -> tuple[int, int]:
    """An amount in the band is above the first, and at most the second."""
    policy = scene.policy
    return {
        "nobody": (policy.manager_limit_cents // 3, policy.manager_limit_cents),
        "manager": (policy.manager_limit_cents, policy.head_limit_cents),
        "head": (policy.head_limit_cents, policy.goodwill_cap_cents * 3 // 4),
    }[band]
