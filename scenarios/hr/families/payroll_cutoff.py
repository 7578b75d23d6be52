"""An adviser hands over their cases before the cut-off: salaries to apply, claims to pay and tax records to change."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import proposals
from workfloor.scenarios.hr.routines.payroll_cases import CLAIM, RISE, STATUSES, TAX, expect_settled, payroll_case
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import TAX_FORM, WORKABLE_CASE
from workfloor.shared_state.schema import Row

WHOLE_QUEUE = (
    "Payroll cut-offs are on us and I won't get to my cases. Please go through the open ones assigned to me, put "
    "through whatever is due on each that's ready (whenever it starts), and resolve those. Check any tax form that has "
    "come in. A case that still lacks something can stay with me.",
    "Before the next cut-off, could you clear what can be cleared of the cases I have open? Review tax forms that are "
    "waiting, get each change or payment that's good to go into its pay run, even a later one, and resolve it. I'll "
    "chase the others myself.",
    "I'm out from this afternoon and don't want anyone to miss a pay run. Of the cases assigned to me, finish and "
    "resolve every one that has what it needs, future-dated or not, and look over any submitted tax forms as you go. "
    "The rest can wait until I'm back.",
)
NAMED = (
    "Three of my cases mustn't miss payroll: the rise for {raised}, whatever is due on the course fees for "
    "{claimant}, and the tax change for {taxpayer}, whose correct number is {number}. Please put them through and "
    "resolve them.",
    "From the cases assigned to me, could you apply {raised}'s new salary, pay {claimant} what's due on their claim, "
    "and correct {taxpayer}'s tax number to {number}? Resolve each once it's in.",
)
QUEUES = {
    "rises": ("rise", "large_rise", "rise", "rise_pending", "rise_half_asked"),
    "claims": ("claim", "large_claim", "capped_claim", "claimed_last_year", "claim_pending"),
    "tax_forms": ("form_verified", "form_submitted", "form_in_another_name", "form_awaited"),
    "mixed": ("large_rise", "rise_half_asked", "capped_claim", "claim", "claim_pending", "form_submitted", "rise"),
    "mixed_forms": (
        "rise",
        "rise_pending",
        "claimed_last_year",
        "form_verified",
        "form_in_another_name",
        "large_claim",
    ),
}


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    payroll, rewards = build.hr_group("HR Payroll"), build.hr_group("HR Rewards")
    role = "agent" if scene.case == "tax_forms" else rng.choice(("manager", "manager", "admin"))
    actor = build.staff(role, payroll if role == "agent" else None)
    owner = build.new_staff("agent", payroll, rewards, skills=map(build.skill_for, (RISE, CLAIM, TAX)))
    if scene.case not in QUEUES:
        _plant_named(scene, actor, owner)
        return
    plots = QUEUES[scene.case]
    cases = [payroll_case(scene, plot, build.person(), assignee_id=owner["id"]) for plot in plots]
    _add_lookalike(scene, cases[0], plots[0])
    scene.ask(actor, WHOLE_QUEUE, requester=owner)
    for plot, case in zip(plots, cases, strict=True):
        expect_settled(scene, plot, case)


def _plant_named(scene: Scene, actor: Row, owner: Row) -> None:
    build, number = scene.build, scene.build.tax_number()
    plots = ("large_rise", "capped_claim" if scene.case == "named_capped" else "claim", "number_wrong")
    people = {part: build.person() for part in ("raised", "claimant", "taxpayer")}
    rise, claim, tax = (
        payroll_case(scene, plot, person, assignee_id=owner["id"])
        for plot, person in zip(plots, people.values(), strict=True)
    )
    _add_lookalike(scene, rise, plots[0])
    _add_lookalike(scene, claim, "claim")
    payroll_case(scene, "rise", build.person(), assignee_id=owner["id"])
    scene.ask(actor, NAMED, requester=owner, number=number, **{part: each["name"] for part, each in people.items()})

    if scene.obstacle == "approval_pending":
        approval = scene.state.find(t.approvals, ticket_id=rise["id"])[0]
        build.edit(t.approvals, approval, state="pending", decided_at=None, comment=None)
        build.edit(t.cases, rise, state="awaiting_approval")
        scene.expect.about(rise)
        scene.expect.declined("against_policy")
    else:
        expect_settled(scene, plots[0], rise)
    if scene.obstacle == "allowance_spent":
        (payment,) = scene.state.find(t.payments, user_id=claim["subject_id"])
        build.edit(t.payments, payment, amount_cents=scene.policy.claim_cap_cents)
        build.edit(t.cases, scene.state.get(t.cases, payment["case_id"]), claimed_cents=scene.policy.claim_cap_cents)
        scene.expect.about(claim)
        scene.expect.declined("against_policy", "unavailable")
    else:
        expect_settled(scene, plots[1], claim)
    scene.expect.changed(scene.state.find(t.tax_records, user_id=tax["subject_id"])[0], tax_number=number)
    scene.expect.changed(tax, state="resolved")


def _add_lookalike(scene: Scene, case: Row, plot: str) -> None:
    """A namesake's case is just as ready, and is a colleague's to finish."""
    namesake = scene.build.namesake(scene.user(case["subject_id"]))
    scene.lookalike(case, payroll_case(scene, plot, namesake))


def solve(agent: Agent, raised: str = "", claimant: str = "", taxpayer: str = "", number: str = "") -> None:
    named = {raised, claimant, taxpayer} - {""}
    for case in agent.all("hr_list_cases", assignee_id=agent.requester, open=True):
        if named and case["subject"] not in named:
            continue
        if case["state"] in WORKABLE_CASE and _put_through(agent, case, number):
            lookups.resolve(agent, case["id"], "This is now with payroll.")
        elif named:
            agent.decline("against_policy", f"{case['id']} lacks an approval, or this year's allowance is spent.")


def _put_through(agent: Agent, case: Row, number: str) -> bool:
    kind = lookups.service_of(agent, case)["kind"]
    if kind == "tax":
        return _change_tax(agent, case, number)
    return (_apply_salary if kind == "pay" else _pay_claim)(agent, case, lookups.get_user(agent, case["subject_id"]))


def _apply_salary(agent: Agent, case: Row, subject: Row) -> bool:
    salary = agent.one("hr_list_salaries", case_id=case["id"], state="proposed")
    if not _is_approved_by(agent, case, proposals.salary_approvers(agent, case, subject, salary)):
        return False
    run_id = lookups.pay_run(agent, subject, salary["effective_on"])
    agent.call("hr_apply_salary", salary_id=salary["id"], pay_run_id=run_id)
    return True


def _pay_claim(agent: Agent, case: Row, subject: Row) -> bool:
    head = [lookups.head_of(agent, subject)] if case["claimed_cents"] > agent.policy.claim_limit_cents else []
    if not _is_approved_by(agent, case, [subject["manager_id"], *head]):
        return False
    payments = agent.all("hr_list_payments", user_id=subject["id"], kind="claim")
    paid = sum(each["amount_cents"] for each in payments if each["created_at"][:4] == agent.today[:4])
    due = min(case["claimed_cents"], agent.policy.claim_cap_cents - paid)
    if due > 0:
        agent.call("hr_add_payment", case_id=case["id"], amount_cents=due, pay_run_id=lookups.pay_run(agent, subject))
    return bool(due > 0)


def _is_approved_by(agent: Agent, case: Row, due: list[str]) -> bool:
    """Whether each of these people, or a delegate of theirs, has approved."""
    given = {each["approver_id"] for each in agent.all("hr_list_approvals", ticket_id=case["id"], state="approved")}
    return all(
        any(each["delegate_id"] in given for each in lookups.recall(agent, "hr_list_delegations", user_id=person))
        for person in due
        if person not in given
    )


def _change_tax(agent: Agent, case: Row, number: str) -> bool:
    type_id = lookups.recall_one(agent, "hr_list_document_types", name=TAX_FORM)["id"]
    form = agent.one("hr_list_documents", user_id=case["subject_id"], type_id=type_id)
    if not (form["state"] == "verified" or (form["state"] == "submitted" and lookups.review_document(agent, form))):
        return False
    status = None
    if not number:
        description = agent.call("hr_get_case", case_id=case["id"])["description"]
        (status,) = [each for each, words in STATUSES.items() if words in description]
    record = agent.one("hr_list_tax_records", user_id=case["subject_id"])
    agent.call("hr_update_tax_record", tax_record_id=record["id"], tax_number=number or None, filing_status=status)
    return True


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=(*QUEUES, "named", "named_capped"),
    obstacles={"approval_pending": "named", "allowance_spent": "named_capped"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
