"""What the handbook's values make due: approvals, days of leave and sums of money."""

from workfloor.policies.hr.values import HrValues
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import departments, groups, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import service_of
from workfloor.shared_state.hr.vocabulary import PAID_DAYS
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State


def case_approvers(state: State, policy: HrValues, case: Row, *, sees_pay: bool = True) -> list[str]:
    """Whose approval a case needs, before any stand-in is considered."""
    subject, move = state.get(users, case["subject_id"]), state.first(t.job_changes, case_id=case["id"])
    people = {
        "line_manager": move["from_manager_id"] if move else subject["manager_id"],
        "department_head": state.get(departments, subject["department_id"])["head_id"],
        "group_manager": state.get(groups, case["group_id"])["manager_id"],
    }
    due = [people.get(service_of(state, case)["approver"])]
    if move:
        due.append(move["manager_id"])
    if case["claimed_cents"] > policy.claim_limit_cents:
        due.append(people["department_head"])
    if sees_pay and any(_is_large(policy, each) for each in state.find(t.salaries, case_id=case["id"])):
        due.append(people["group_manager"])
    return [each for each in dict.fromkeys(due) if each]


def _is_large(policy: HrValues, salary: Row) -> bool:
    is_over = salary["salary_cents"] * 100 > salary["previous_cents"] * (100 + policy.raise_percent)
    return bool(is_over and salary["state"] != "dropped")


def leave_approvers(state: State, policy: HrValues, leave: Row) -> list[str]:
    """Whose approval a leave request needs, before any stand-in is considered."""
    if not state.get(t.leave_types, leave["type_id"])["needs_approval"]:
        return []
    person = state.get(users, leave["user_id"])
    due = [person["manager_id"]]
    if leave["days"] > policy.long_leave_days:
        due.append(state.get(departments, person["department_id"])["head_id"])
    return [each for each in dict.fromkeys(due) if each]


def entitlement(policy: HrValues, started_on: str, year: int, *, four_days: bool) -> int:
    """A year's days of annual leave. The month in which someone starts counts in full."""
    months = 13 - int(started_on[5:7]) if int(started_on[:4]) == year else 12
    return -(-policy.annual_days * months * (4 if four_days else 5) // 60)


def earliest_last_day(policy: HrValues, profile: Row, given_on: str) -> str:
    on_probation = given_on <= profile["probation_ends_on"]
    return clock.shift_day(given_on, policy.probation_notice_days if on_probation else policy.notice_days)


def payout_cents(salary_cents: int, days: int) -> int:
    return (2 * salary_cents * days + PAID_DAYS) // (2 * PAID_DAYS)
