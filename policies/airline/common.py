"""What several chapters ask of a reservation."""

from workfloor.policies.airline.values import Values
from workfloor.policies.rules import Case
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import Row, Table

AirlineCase = Case[Values]


def flights_of(case: AirlineCase, reservation_id: str) -> list[Row]:
    """Each flight's row for its day."""
    return [case.state.get(t.days, leg["day_id"]) for leg in case.state.find(t.legs, reservation_id=reservation_id)]


def has_status(case: AirlineCase, reservation_id: str, *statuses: str) -> bool:
    return any(flight["status"] in statuses for flight in flights_of(case, reservation_id))


def party_of(case: AirlineCase, reservation_id: str) -> list[Row]:
    return case.state.find(t.passengers, reservation_id=reservation_id)


def membership_of(case: AirlineCase, reservation: Row) -> str:
    return str(case.state.get(t.customers, reservation["customer_id"])["membership"])


def as_it_was(case: AirlineCase, reservation_id: str) -> Row | None:
    """The reservation before this call, or None if the call booked it."""
    edits = [change for change in case.changes if change.id == reservation_id]
    return edits[0].before if edits else case.state.get(t.reservations, reservation_id)


def parts_changed(case: AirlineCase, table: Table, change: Change) -> tuple[list[Row], list[Row]]:
    """The old and the new versions of the parts that a call changed. Only the first such change gets them."""
    changes = [each for each in case.changes if each.table == table.name]
    if change is not changes[0]:
        return [], []
    return [each.before for each in changes if each.before], [each.after for each in changes if each.after]
