"""Questions that the service desk's rules and tools both ask."""

from workfloor.shared_state.company.queries import group_named as group_named
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import BOOKED_CHANGE, LIVE_CI, OPEN_INCIDENT
from workfloor.shared_state.schema import Row, table_of
from workfloor.shared_state.state import State


def ticket(state: State, ticket_id: str) -> Row:
    return state.get(table_of(ticket_id), ticket_id)


def open_incidents(state: State, **equal: str) -> list[Row]:
    return [incident for incident in state.find(t.incidents, **equal) if incident["state"] in OPEN_INCIDENT]


def open_tasks(state: State, ticket_id: str) -> list[Row]:
    return [task for task in state.find(t.tasks, ticket_id=ticket_id) if task["state"] == "open"]


def on_call(state: State, group_id: str, at: str) -> Row | None:
    """The group's shift that covers the moment."""
    shifts = state.query(
        "SELECT * FROM itsm_on_call_shifts WHERE group_id = ? AND starts_at <= ? AND ends_at > ? ORDER BY +id",
        *(group_id, at, at),
    )
    return shifts[0] if shifts else None


def live_dependants(state: State, ci_id: str) -> list[Row]:
    """The items in use or in maintenance that depend directly on this one."""
    dependants = (state.get(t.cis, link["ci_id"]) for link in state.find(t.ci_dependencies, depends_on_id=ci_id))
    return [ci for ci in dependants if ci["status"] in LIVE_CI]


def all_dependants(state: State, ci_id: str) -> dict[str, int]:
    """The id of every item that depends on this one, with the number of steps between them."""
    steps = {ci_id: 0}
    queue = [ci_id]
    for needed in queue:
        for link in state.find(t.ci_dependencies, depends_on_id=needed):
            if link["ci_id"] not in steps:
                steps[link["ci_id"]] = steps[needed] + 1
                queue.append(link["ci_id"])
    del steps[ci_id]
    return steps


def blackouts_during(state: State, service_id: str, starts_at: str, ends_at: str) -> list[Row]:
    return state.query(
        "SELECT * FROM itsm_blackouts WHERE (service_id IS NULL OR service_id = ?) AND starts_at < ? AND ends_at > ? "
        "ORDER BY id",
        *(service_id, ends_at, starts_at),
    )


def booked_during(state: State, ci_id: str, starts_at: str, ends_at: str) -> list[Row]:
    """The scheduled or running changes to this item that overlap the period."""
    return [
        change
        for change in state.find(t.changes, ci_id=ci_id)
        if change["state"] in BOOKED_CHANGE and change["starts_at"] < ends_at and change["ends_at"] > starts_at
    ]


def seats_used(state: State, licence_id: str) -> int:
    return int(state.value("SELECT count(*) FROM itsm_licence_seats WHERE licence_id = ?", licence_id))
