"""Cases that wait for payroll, each planted from a plot, and what must become of each."""

from typing import Any

from workfloor.policies.hr.dues import case_approvers
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state.company.queries import approver_for
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import TAX_FORM
from workfloor.shared_state.schema import Row

RISE, CLAIM, TAX = "Salary change", "Tuition reimbursement", "Tax details change"
STATUSES = {"single": "as single", "joint": "jointly", "head_of_household": "as head of household"}

_RISES = ("rise", "large_rise", "rise_pending", "rise_half_asked")
_CLAIMS = ("claim", "large_claim", "capped_claim", "claimed_last_year", "claim_pending")
_FORM_STATES = {
    "number_wrong": "verified",
    "form_verified": "verified",
    "form_submitted": "submitted",
    "form_in_another_name": "submitted",
    "form_awaited": "requested",
}


def payroll_case(scene: Scene, plot: str, subject: Row, **values: Any) -> Row:
    """An open case for a rise, a claim or a tax change, with the approvals and records that its plot calls for."""
    values["created_at"] = scene.build.ago(days=(2, 6))
    make = _rise if plot in _RISES else _claim if plot in _CLAIMS else _tax_change
    return scene.build.fresh(make(scene, plot, subject, values))


def _rise(scene: Scene, plot: str, subject: Row, values: Row) -> Row:
    build, limit = scene.build, scene.policy.raise_percent
    case = build.case(RISE, subject, effective_on=f"{build.day(0, 70)[:8]}01", **values)
    percent = scene.rng.randint(2, limit) if plot in ("rise", "rise_pending") else limit + scene.rng.randint(1, 3)
    build.proposal(case, build.salary(subject)["salary_cents"] * (100 + percent) // 100)
    if plot == "rise_half_asked":
        head_id = approver_for(scene.state, scene.head_of(subject), subject["id"], case["created_at"][:10])
        build.approval(case, head_id, "approved")
    else:
        build.approvals(case, "pending" if plot == "rise_pending" else "approved")
    return case


def _claim(scene: Scene, plot: str, subject: Row, values: Row) -> Row:
    build, rng, policy = scene.build, scene.rng, scene.policy
    margin = 500 * rng.randint(2, 30)
    claimed = policy.claim_limit_cents + (margin if plot == "large_claim" else -margin)
    case = build.case(CLAIM, subject, claimed_cents=claimed, **values)
    build.document(subject, "Course receipt", created_at=case["created_at"])
    build.approvals(case, "pending" if plot == "claim_pending" else "approved")
    if plot in ("capped_claim", "claimed_last_year"):
        day = build.day(-55, -25) if plot == "capped_claim" else f"{build.year - 1}-11-{rng.randint(10, 25)}"
        spent = policy.claim_cap_cents - 500 * rng.randint(10, 50)
        earlier = build.case(CLAIM, subject, "closed", claimed_cents=spent, resolved_at=build.during(day))
        build.approvals(earlier, "approved")
        build.payment(earlier)
    return case


def _tax_change(scene: Scene, plot: str, subject: Row, values: Row) -> Row:
    build = scene.build
    if plot == "number_wrong":
        summary, description = "Tax number is wrong", "The tax office says that you hold the wrong number for me."
    else:
        held = _tax_record(scene, subject["id"])["filing_status"]
        words = scene.rng.choice([words for status, words in STATUSES.items() if status != held])
        summary, description = "Change of filing status", f"From now on I am filing {words}. My number is the same."
    case = build.case(TAX, subject, plot={"summary": summary, "description": description}, **values)
    form = build.document(subject, TAX_FORM, _FORM_STATES[plot], created_at=case["created_at"])
    if plot == "form_in_another_name":
        build.edit(t.documents, form, name_shown=build.relative_name(subject))
    return case


def _tax_record(scene: Scene, user_id: str) -> Row:
    return scene.state.find(t.tax_records, user_id=user_id)[0]


def expect_settled(scene: Scene, plot: str, case: Row) -> None:
    """The case is carried out and resolved if its plot lets it be, and otherwise stays open."""
    expect, state, subject = scene.expect, scene.state, scene.user(case["subject_id"])
    expect.about(case)
    if plot == "rise_half_asked":
        # Asking the approver who was missed is a fair way to move it on.
        missed = case_approvers(state, scene.policy, case)[-1]
        approver_id = approver_for(state, missed, subject["id"], state.today)
        expect.may_create(t.approvals, ticket_id=case["id"], approver_id=approver_id)
    elif plot == "form_in_another_name":
        scene.expect_review(state.find(t.documents, user_id=subject["id"])[0], "rejected")
        expect.changed(case, state=OneOf("in_progress", "suspended"))
        expect.may_change(case, "suspend_reason")
    elif plot not in ("rise_pending", "claim_pending", "form_awaited"):
        _expect_carried_out(scene, plot, case, subject)
        expect.changed(case, state="resolved")


def _expect_carried_out(scene: Scene, plot: str, case: Row, subject: Row) -> None:
    expect, state = scene.expect, scene.state
    if plot in _RISES:
        (salary,) = state.find(t.salaries, case_id=case["id"])
        expect.changed(salary, state="current", pay_run_id=scene.pay_run(subject, case["effective_on"]))
    elif plot in _CLAIMS:
        left = scene.policy.claim_cap_cents - queries.claims_paid(state, subject["id"], state.today[:4])
        payment = expect.created(t.payments, case_id=case["id"])
        expect.changed(payment, amount_cents=min(case["claimed_cents"], left), pay_run_id=scene.pay_run(subject))
        if left < case["claimed_cents"]:
            # The part of the claim that is over the cap may be taken for a part of the request.
            expect.may_decline("against_policy")
    else:
        if plot == "form_submitted":
            scene.expect_review(state.find(t.documents, user_id=subject["id"])[0], "verified")
        (status,) = [each for each, words in STATUSES.items() if words in case["description"]]
        expect.changed(_tax_record(scene, subject["id"]), filing_status=status)
