"""Rules for salaries, payments, bank and tax records, and benefits."""

from workfloor.policies.company.duties import notified
from workfloor.policies.hr.common import HrCase, have_passed, kind_of, matter_of
from workfloor.policies.hr.dues import payout_cents
from workfloor.policies.hr.values import HrValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import leave_type
from workfloor.shared_state.hr.vocabulary import TAX_FORM
from workfloor.shared_state.schema import Row

chapter = Chapter[HrValues]("Pay and benefits")


@chapter.rule(
    t.salaries,
    "A proposed salary is within the grade's band, and takes effect at least {raise_gap_days} days after the current "
    "one did. None is proposed for someone who is on probation or has a last day.",
)
def propose_fair_salaries(case: HrCase, change: Change) -> str | None:
    salary, user_id = change.row, change.row["user_id"]
    profile = queries.profile_of(case.state, user_id)
    if not (change.created and profile):
        return None
    if profile["last_day_on"] or profile["probation_ends_on"] >= case.state.today:
        return f"{user_id} is on probation or leaving."
    grade = case.state.get(t.grades, profile["grade_id"])
    if not grade["band_min_cents"] <= salary["salary_cents"] <= grade["band_max_cents"]:
        return f"{change.id} is outside the band of {grade['name']}."
    current = queries.current_salary(case.state, user_id)
    if current and salary["effective_on"] < clock.shift_day(current["effective_on"], case.policy.raise_gap_days):
        return f"{current['id']} took effect on {current['effective_on']}."
    return None


@chapter.rule(
    (t.salaries, t.bank_accounts, t.payments),
    "Use the first pay run of the person's country whose cutoff_on is today or later and, for a salary, that pays on "
    "or after the day it takes effect.",
)
def use_the_next_pay_run(case: HrCase, change: Change) -> str | None:
    row = change.row
    if not change.changed("pay_run_id"):
        return None
    run = queries.next_pay_run(case.state, row["user_id"], case.state.today, row.get("effective_on", ""))
    return f"The run for {change.id} is {run['id']}." if run and run["id"] != row["pay_run_id"] else None


@chapter.rule(
    t.payments,
    "A claim is paid in full, or as far as keeps that calendar year's claim payments to the person within "
    "{claim_cap}. A leaver is paid only what is due for unused leave.",
)
def pay_what_is_due(case: HrCase, change: Change) -> str | None:
    payment = change.row
    due = _claim_due(case, payment) if payment["kind"] == "claim" else _payout_due(case, payment["user_id"])
    return None if payment["amount_cents"] == due else f"{max(due, 0)} cents are due on {payment['case_id']}."


def _claim_due(case: HrCase, payment: Row) -> int:
    before = queries.claims_paid(case.state, payment["user_id"], case.state.today[:4]) - payment["amount_cents"]
    return int(min(matter_of(case, payment)["claimed_cents"], case.policy.claim_cap_cents - before))


def _payout_due(case: HrCase, user_id: str) -> int:
    state = case.state
    annual, salary = leave_type(state, "annual"), queries.current_salary(state, user_id)
    balance = state.first(t.leave_balances, user_id=user_id, type_id=annual["id"], year=int(state.today[:4]))
    if not (case.policy.pays_out_leave and balance and salary):
        return 0
    taken_off = sum(each["days"] for each in state.find(t.leave_adjustments, balance_id=balance["id"], reason="payout"))
    return payout_cents(salary["salary_cents"], balance["available_days"] - taken_off)


@chapter.rule(
    t.bank_accounts,
    "A bank account is activated {bank_wait_days} or more days after it was entered, and not by whoever entered it.",
)
def bank_accounts_take_two(case: HrCase, change: Change) -> str | None:
    account = change.row
    if not change.became("state", "current"):
        return None
    if account["entered_by_id"] == case.actor:
        return f"You entered {change.id}."
    waited = have_passed(case, case.policy.bank_wait_days, account["entered_on"])
    return None if waited else f"{change.id} was entered on {account['entered_on']}."


@chapter.follow_up(t.bank_accounts, "On activating one, notify its owner.")
def tell_the_account_holder(case: HrCase, change: Change) -> str | None:
    account = change.row
    if change.became("state", "current") and not notified(
        case, t.notifications, account["user_id"], account["case_id"]
    ):
        return f"{account['user_id']} was not notified."
    return None


@chapter.rule(t.tax_records, f"A tax record changes only on an open tax case, once a {TAX_FORM} is verified.")
def tax_needs_a_form(case: HrCase, change: Change) -> str | None:
    user_id = change.row["user_id"]
    if not _open_of_kind(case, user_id, "tax"):
        return f"{user_id} has no open tax case."
    type_id = case.state.find(t.document_types, name=TAX_FORM)[0]["id"]
    return None if queries.valid_document(case.state, user_id, type_id) else f"{user_id} has no verified {TAX_FORM}."


@chapter.rule(
    t.enrolments,
    "Enrolling needs an open benefits case whose effective_on, the day of the life event, is at most "
    "{life_event_days} days past, and a plan of the person's country. Couple cover needs a partner recorded first, "
    "and family cover a child. Dependants may be recorded at any time.",
)
def enrol_after_a_life_event(case: HrCase, change: Change) -> str | None:
    enrolment, user_id = change.row, change.row["user_id"]
    if not change.created:
        return None
    events = [each["effective_on"] for each in _open_of_kind(case, user_id, "benefits")]
    if not any(
        have_passed(case, 0, day) and not have_passed(case, case.policy.life_event_days + 1, day) for day in events
    ):
        return f"{user_id} has no open case for a recent life event."
    if case.state.get(t.benefit_plans, enrolment["plan_id"])["country"] != queries.country_of(case.state, user_id):
        return f"{enrolment['plan_id']} is another country's."
    return None if _is_backed(case, enrolment) else f"{user_id} has no dependant for {enrolment['cover']} cover."


@chapter.follow_up(t.dependants, "On removing a dependant, replace any cover that no longer has one.")
def narrow_the_cover(case: HrCase, change: Change) -> str | None:
    enrolments = case.state.find(t.enrolments, user_id=change.row["user_id"], state="active") if change.deleted else []
    too_wide = [each for each in enrolments if not _is_backed(case, each)]
    return f"{ids(too_wide)} covers too many." if too_wide else None


def _is_backed(case: HrCase, enrolment: Row) -> bool:
    needed = {"couple": "partner", "family": "child"}.get(enrolment["cover"])
    return needed is None or case.state.first(t.dependants, user_id=enrolment["user_id"], relation=needed) is not None


def _open_of_kind(case: HrCase, user_id: str, kind: str) -> list[Row]:
    return [each for each in queries.open_cases(case.state, subject_id=user_id) if kind_of(case, each) == kind]
