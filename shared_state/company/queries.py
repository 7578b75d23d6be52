"""Questions about the directory that any domain may ask."""

from workfloor.shared_state.company.tables import (
    delegations,
    group_members,
    groups,
    holidays,
    role_assignments,
    sites,
    users,
)
from workfloor.shared_state.hours import BusinessHours
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State


def group_named(state: State, name: str) -> Row:
    return state.find(groups, name=name)[0]


def is_member(state: State, user_id: str, group_id: str) -> bool:
    return state.first(group_members, group_id=group_id, user_id=user_id) is not None


def is_at_work(state: State, user: Row) -> bool:
    """Whether the person has neither left nor is away today."""
    return bool(user["active"]) and (user["away_until"] is None or user["away_until"] < state.today)


def assigned_role(state: State, user_id: str, server: str) -> str | None:
    assignment = state.first(role_assignments, user_id=user_id, server=server)
    return assignment["role"] if assignment else None


def delegate_of(state: State, user_id: str, day: str) -> str | None:
    """Who decides this person's approvals on that day, if they have handed them over."""
    covering = [
        each for each in state.find(delegations, user_id=user_id) if each["starts_on"] <= day <= each["ends_on"]
    ]
    return covering[0]["delegate_id"] if covering else None


def approver_for(state: State, due: str, interested: str, day: str) -> str:
    """Who is asked on that day for an approval due from one person, on a matter in which another has an interest."""
    if due == interested:
        due = state.get(users, due)["manager_id"] or due
    delegate = delegate_of(state, due, day)
    return delegate if delegate and delegate != interested else due


def business_hours(state: State, site_id: str) -> BusinessHours:
    site = state.get(sites, site_id)
    closed = frozenset(holiday["falls_on"] for holiday in state.find(holidays, site_id=site_id))
    return BusinessHours(site["time_zone"], site["opens_hour"], site["closes_hour"], closed)
