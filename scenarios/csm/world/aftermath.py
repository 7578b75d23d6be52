"""Seeds what gathers around the history's cases: talk, tasks, escalations, credits and surveys."""

from workfloor.policies.csm.credits import credit_approvers
from workfloor.scenarios.csm.world.builder import Builder
from workfloor.scenarios.csm.world.faults import KEYWORDS
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import approver_for
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import queries, slas
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE, OPEN_CASE
from workfloor.shared_state.schema import Row


def seed(build: Builder) -> None:
    for case in build.state.find(t.cases):
        if case["channel"] != "portal" and build.chance(0.45):
            _first_contact(build, case)
        if case["state"] not in ("new", "cancelled"):
            _work(build, case)
        if case["resolved_at"]:
            _afterwards(build, case)
    front_line_id = build.group(FRONT_LINE)["id"]
    for key in build.rng.sample(build.keys(t.contacts, active=True), 25):
        contact, at = build.state.get(t.contacts, key), build.ago(days=(1, 180))
        build.interaction(contact, build.member(front_line_id), build.say("enquiry"), state="closed", created_at=at)


def _facts(build: Builder, case: Row) -> Row:
    product, asset = build.state.get(t.products, case["product_id"]), build.state.get(t.assets, case["asset_id"])
    return {"product": product["name"], "serial": asset["serial"]}


def _first_contact(build: Builder, case: Row) -> None:
    text = case["description"]
    if case["asset_id"]:
        fault = build.fault(keyword=next(each for each in KEYWORDS if each in case["summary"].lower()))
        text = build.say("reported", phrase=fault.phrase, **_facts(build, case))
    build.interaction(
        build.state.get(t.contacts, case["contact_id"]),
        build.state.get(users, case["created_by_id"]),
        text,
        channel=case["channel"],
        state="closed",
        case_id=case["id"],
        created_at=clock.shift(case["created_at"], minutes=-build.rng.randint(3, 50)),
        closed_at=case["created_at"],
    )


def _work(build: Builder, case: Row) -> None:
    worker, contact = build.worker(case), build.state.get(t.contacts, case["contact_id"])
    first, second, third = sorted(build.between(case["responded_at"], build.ended(case)) for _ in range(3))
    if build.chance(0.55):
        text = build.say("diagnosis", **_facts(build, case)) if case["asset_id"] and build.chance(0.7) else None
        build.work_note(case, worker, text, created_at=first)
    silent = case["state"] == "awaiting_info" or case["resolution_code"] == "no_response"
    if not silent and build.chance(0.3):
        build.comment(case, worker, created_at=second)
        if build.chance(0.6):
            build.comment(case, contact, created_at=third)
    if build.chance(0.2):
        unfinished = case["state"] in OPEN_CASE and build.chance(0.8)
        build.task(case, state="open" if unfinished else build.weighted({"done": 9, "cancelled": 1}))
    if build.chance(0.1):
        colleagues = build.state.find(t.contacts, account_id=case["account_id"], active=True)
        build.watcher(case, build.rng.choice([each for each in colleagues if each["id"] != contact["id"]]))


def _afterwards(build: Builder, case: Row) -> None:
    late = slas.finished_late(build.state, case["id"])
    reported_by_own = build.state.get(t.contacts, case["contact_id"])["account_id"] == case["account_id"]
    if reported_by_own and case["resolution_code"] != "no_response" and build.chance(0.35):
        build.survey(case, build.weighted({1: 2, 2: 3, 3: 3, 4: 1} if late else {2: 1, 3: 2, 4: 7, 5: 9}))
    if case["state"] != "closed":
        return
    if late and case["priority"] in ("high", "critical") and build.chance(0.5):
        build.escalation(case, state="closed")
    if late and build.chance(0.5):
        contract_id = build.state.get(t.entitlements, case["entitlement_id"])["contract_id"]
        fee = build.state.get(t.contracts, contract_id)["monthly_fee_cents"]
        _credit(build, case, "sla_breach", fee * build.policy.sla_credit_percent // 100, "issued")
    elif case["category"] == "complaint" and not build.state.first(
        t.credits, account_id=case["account_id"], kind="goodwill"
    ):
        amount = build.rng.randint(1, build.policy.goodwill_cap_cents // 4_000) * 2_500
        refusable = amount > build.policy.manager_limit_cents
        _credit(
            build, case, "goodwill", amount, build.weighted({"issued": 6, "cancelled": 1, "rejected": 2 * refusable})
        )


def _credit(build: Builder, case: Row, kind: str, amount: int, outcome: str) -> None:
    state, credit = build.state, build.credit(case, kind, amount, state=outcome)
    day = credit["created_at"][:10]
    due = [
        approver_for(state, key, credit["created_by_id"], day) for key in credit_approvers(state, build.policy, credit)
    ]
    for number, approver_id in enumerate(dict.fromkeys(due)):
        if outcome == "rejected" and number == 0:
            build.approval(credit, approver_id, state="rejected", decided_at=credit["closed_at"])
        else:
            build.approval(credit, approver_id, state="approved" if outcome == "issued" else "withdrawn")
    if outcome == "issued" and (primary := queries.primary_contact(state, case["account_id"])):
        build.notification(case, primary["id"], "credit", credit["created_by_id"], credit["closed_at"])
