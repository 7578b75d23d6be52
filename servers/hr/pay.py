"""The secret records: salaries, payments, bank accounts, tax and health. No error here repeats a figure."""

import re
from typing import Annotated

from workfloor.policies.hr.roles import BROWSE, GOVERN, MANAGE_PAY, PROPOSE_PAY, SELF_SERVICE, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.hr.base import Case, open_case, require_access, server
from workfloor.servers.hr.consequences import drop_proposals
from workfloor.servers.records import NEWEST_FIRST, Records, advance
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import current_salary, service_of
from workfloor.shared_state.hr.vocabulary import ACCOUNT_NUMBER, TAX_NUMBER
from workfloor.shared_state.schema import Row, Table

_PAYMENT_KINDS = {"claim": "claim", "offboarding": "leave_payout"}


def _check_tax_number(_: Context, record: Row) -> None:
    if not (record["tax_number"].isascii() and TAX_NUMBER.fullmatch(record["tax_number"])):
        raise Invalid("tax_number must be three groups of three digits, joined by hyphens, then a capital letter.")


Records(
    server, t.salaries, "salary", "salaries", BROWSE, ("user_id", "state", "case_id"), order=NEWEST_FIRST
).offer_list("List the yearly salaries that you can see, in US cents, newest first. The one being paid is current.")
Records(
    server, t.payments, "payment", "payments", BROWSE, ("user_id", "kind", "case_id", "created_at"), order=NEWEST_FIRST
).offer_list("List the payments for claims and unused leave that you can see, in US cents, newest first.")
Records(
    server,
    t.bank_accounts,
    "bank_account",
    "bank_accounts",
    BROWSE,
    ("user_id", "state", "case_id"),
    order=NEWEST_FIRST,
).offer_list("List the bank accounts that you can see, newest first. The one being paid into is current.")
(
    Records(server, t.tax_records, "tax_record", "tax_records", BROWSE, ("user_id",), validate=_check_tax_number)
    .offer_list("List the tax numbers and filing statuses that you can see.")
    .offer_update(
        WORK_CASES, "Change a person's tax details at once. No case is touched.", "tax_number", "filing_status"
    )
)
Records(
    server,
    t.health_records,
    "health_record",
    "health_records",
    BROWSE,
    filters=("user_id", "case_id", "review_on"),
    order=NEWEST_FIRST,
).offer_list("List the health conditions and workplace adjustments that you can see, newest first.")


@server.changes(PROPOSE_PAY)
def propose_salary(
    context: Context,
    case_id: Case,
    salary_cents: Annotated[int, t.salaries["salary_cents"], "For a year, in US cents."],
) -> Row:
    """Propose a salary for the subject of an open pay case, from the case's effective day. It takes the place of an
    earlier proposal, until someone has approved the case. No approval is asked for or withdrawn."""
    case = _make_way(context, t.salaries, case_id, "pay")
    current = current_salary(context.state, case["subject_id"])
    salary = context.state.insert(
        t.salaries,
        user_id=case["subject_id"],
        salary_cents=salary_cents,
        previous_cents=current["salary_cents"] if current else 0,
        effective_on=case["effective_on"],
        case_id=case_id,
    )
    return context.view.get(t.salaries, salary["id"])


@server.changes(MANAGE_PAY)
def apply_salary(
    context: Context,
    salary_id: Annotated[str, Edits(t.salaries)],
    pay_run_id: Annotated[str, t.salaries["pay_run_id"]],
) -> Row:
    """Make a proposed salary the current one, for good. The old one becomes past. The case is not resolved."""
    return _make_current(context, t.salaries, salary_id, "be applied", "proposed", pay_run_id)


@server.adds(MANAGE_PAY)
def add_payment(
    context: Context,
    case_id: Case,
    amount_cents: Annotated[int, t.payments["amount_cents"], "In US cents."],
    pay_run_id: Annotated[str, t.payments["pay_run_id"]],
) -> Row:
    """Pay the subject of an open case, once and for good: a claim, or on an offboarding case their unused leave. No
    balance is adjusted, and the case is not resolved."""
    state, case = context.state, open_case(context, case_id, "get a payment", *_PAYMENT_KINDS)
    if paid := state.first(t.payments, case_id=case_id):
        raise Invalid(f"{case_id} has been paid already, by {paid['id']}.")
    payment = state.insert(
        t.payments,
        user_id=case["subject_id"],
        case_id=case_id,
        kind=_PAYMENT_KINDS[service_of(state, case)["kind"]],
        amount_cents=amount_cents,
        pay_run_id=pay_run_id,
        created_by_id=context.actor,
    )
    return context.view.get(t.payments, payment["id"])


@server.changes(SELF_SERVICE)
def add_bank_account(
    context: Context,
    case_id: Case,
    bank_name: Annotated[str, t.bank_accounts["bank_name"]],
    account_number: Annotated[str, t.bank_accounts["account_number"]],
) -> Row:
    """Enter a new account for the subject of an open bank case. It is pending until it is activated. It takes the
    place of the case's earlier pending account, until someone has approved the case. No approval is asked for or
    withdrawn."""
    case = _make_way(context, t.bank_accounts, case_id, "bank")
    number = " ".join(re.findall(".{1,4}", re.sub(r"[\s-]", "", account_number).upper()))
    if not (account_number.isascii() and ACCOUNT_NUMBER.fullmatch(number)):
        raise Invalid("account_number must be two letters and then fourteen digits. Check it with its owner.")
    account = context.state.insert(
        t.bank_accounts,
        user_id=case["subject_id"],
        bank_name=bank_name,
        account_number=number,
        case_id=case_id,
        entered_by_id=context.actor,
        entered_on=context.state.today,
    )
    return context.view.get(t.bank_accounts, account["id"])


@server.changes(WORK_CASES)
def activate_bank_account(
    context: Context,
    bank_account_id: Annotated[str, Edits(t.bank_accounts)],
    pay_run_id: Annotated[str, t.bank_accounts["pay_run_id"]],
) -> Row:
    """Make a pending account the one that its owner is paid into, for good. The old one becomes past. Nobody is told,
    and the case is not resolved."""
    return _make_current(context, t.bank_accounts, bank_account_id, "be activated", "pending", pay_run_id)


@server.adds(GOVERN)
def add_health_record(
    context: Context,
    case_id: Case,
    condition: Annotated[str, t.health_records["condition"]],
    adjustment: Annotated[str, t.health_records["adjustment"]],
    review_on: Annotated[str, t.health_records["review_on"]],
) -> Row:
    """Record, for good, a condition and an adjustment for the subject of an open health case. Only they, HR managers
    and admins see it. Their profile is not touched, and nobody is told."""
    record = context.state.insert(
        t.health_records,
        user_id=open_case(context, case_id, "get a health record", "health")["subject_id"],
        case_id=case_id,
        condition=condition,
        adjustment=adjustment,
        review_on=review_on,
        created_by_id=context.actor,
    )
    return context.view.get(t.health_records, record["id"])


def _make_way(context: Context, table: Table, case_id: str, kind: str) -> Row:
    """The case, once it is known to take a new proposal and its earlier one has been dropped."""
    state = context.state
    require_access(context, table, state.get(t.cases, case_id)["subject_id"])
    case = open_case(context, case_id, f"get a {table.noun}", kind)
    if any(each["state"] == "approved" for each in state.find(t.approvals, ticket_id=case_id)):
        raise Invalid(f"{case_id} has been approved as it stands. For different details, cancel it and open another.")
    drop_proposals(state, table, case_id)
    return case


def _make_current(context: Context, table: Table, key: str, doing: str, waiting: str, pay_run_id: str) -> Row:
    state = context.state
    row = advance(context, table, key, doing, (waiting,), state="current", pay_run_id=pay_run_id)
    with state.automatically():
        for other in state.find(table, user_id=row["user_id"]):
            if other["state"] == "current" and other["id"] != key:
                state.update(table, other["id"], state="past")
    return row
