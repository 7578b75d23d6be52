"""Working days, leave and balances."""

from collections.abc import Iterator
from datetime import date
from itertools import islice, takewhile

from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import holidays, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import profile_of
from workfloor.shared_state.hr.vocabulary import BOOKED_LEAVE, WEEKDAYS
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State


def working_days(state: State, user_id: str, starts_on: str, ends_on: str) -> list[str]:
    """The days of a period that a person would work: not weekends, their site's holidays or their rest day."""
    profile = profile_of(state, user_id)
    days = _open_days(state, user_id, starts_on, profile["rest_day"] if profile else None)
    return list(takewhile(lambda day: day <= ends_on, days))


def due_day(state: State, service: Row, subject_id: str, opened_on: str, effective_on: str | None = None) -> str:
    """When a case is due. It counts from the effective day if that is later, on the calendar of the subject's site."""
    first = clock.shift_day(max(opened_on, effective_on or ""), 1)
    return next(islice(_open_days(state, subject_id, first, None), service["target_days"] - 1, None))


def _open_days(state: State, user_id: str, day: str, rest_day: str | None) -> Iterator[str]:
    closed = {each["falls_on"] for each in state.find(holidays, site_id=state.get(users, user_id)["site_id"])}
    while True:
        weekday = date.fromisoformat(day).weekday()
        if weekday < len(WEEKDAYS) and WEEKDAYS[weekday] != rest_day and day not in closed:
            yield day
        day = clock.shift_day(day, 1)


def leave_type(state: State, kind: str) -> Row:
    return state.find(t.leave_types, kind=kind)[0]


def booked_leave(state: State, user_id: str, starts_on: str, ends_on: str = "9999") -> list[Row]:
    """A person's pending and approved leave that touches a period."""
    return [
        leave
        for leave in state.find(t.leave_requests, user_id=user_id)
        if leave["state"] in BOOKED_LEAVE and leave["starts_on"] <= ends_on and leave["ends_on"] >= starts_on
    ]


def balance_for(state: State, leave: Row) -> Row | None:
    """The balance that a leave request draws on."""
    year = int(leave["starts_on"][:4])
    return state.first(t.leave_balances, user_id=leave["user_id"], type_id=leave["type_id"], year=year)


def refresh_balance(state: State, balance: Row) -> Row:
    """Bring a balance's totals up to date with its adjustments and its leave."""
    year = balance["year"]
    booked = booked_leave(state, balance["user_id"], f"{year}-01-01", f"{year}-12-31")
    drawn = [leave for leave in booked if leave["type_id"] == balance["type_id"]]
    pending, approved = (sum(leave["days"] for leave in drawn if leave["state"] == each) for each in BOOKED_LEAVE)
    adjusted = sum(each["days"] for each in state.find(t.leave_adjustments, balance_id=balance["id"]))
    return state.update(
        t.leave_balances,
        balance["id"],
        adjusted_days=adjusted,
        approved_days=approved,
        pending_days=pending,
        available_days=balance["entitled_days"] + adjusted - approved - pending,
    )


def freezes_during(state: State, user_id: str, starts_on: str, ends_on: str) -> list[Row]:
    freezes = state.find(t.leave_freezes, department_id=state.get(users, user_id)["department_id"])
    return [each for each in freezes if each["starts_on"] <= ends_on and each["ends_on"] >= starts_on]


def most_off(state: State, leave: Row) -> int:
    """The most of a person's teammates who have approved leave on any one working day of their request."""
    others = state.query(
        "SELECT starts_on, ends_on FROM hr_leave_requests WHERE +state = 'approved' AND user_id != ?1 AND user_id IN "
        "(SELECT id FROM users WHERE +active AND manager_id = (SELECT manager_id FROM users WHERE id = ?1))",
        leave["user_id"],
    )
    days = working_days(state, leave["user_id"], leave["starts_on"], leave["ends_on"])
    return max((sum(each["starts_on"] <= day <= each["ends_on"] for each in others) for day in days), default=0)
