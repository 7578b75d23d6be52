"""What the chapters of the HR handbook share."""

from workfloor.policies.hr.values import HrValues
from workfloor.policies.rules import Case
from workfloor.shared_state import clock
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import service_of
from workfloor.shared_state.hr.vocabulary import STAFF_ROLES
from workfloor.shared_state.schema import Row

HrCase = Case[HrValues]
"""What a check may consult. An HR case, as the handbook means it, is called a matter in the checks."""


def by_staff(case: HrCase) -> bool:
    return case.role in STAFF_ROLES


def sees_all_pay(case: HrCase) -> bool:
    return case.role in ("manager", "admin")


def kind_of(case: HrCase, matter: Row) -> str:
    return str(service_of(case.state, matter)["kind"])


def matter_of(case: HrCase, part: Row) -> Row:
    return case.state.get(t.cases, part["case_id"])


def have_passed(case: HrCase, days: int, since: str) -> bool:
    """Whether today is at least so many days after a day, or after the day of a moment."""
    return clock.shift_day(since[:10], days) <= case.state.today
