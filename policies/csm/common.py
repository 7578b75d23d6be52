"""What the chapters of the customer service handbook share."""

from workfloor.policies.company import duties
from workfloor.policies.csm.values import CsmValues
from workfloor.policies.rules import Case
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.queries import group_named
from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

Hearing = Case[CsmValues]
"""What a check may consult. A case, in these chapters, is always a customer's."""


def unless_notified(hearing: Hearing, person_id: str | None, record_id: str) -> str | None:
    if person_id and not duties.notified(hearing, t.notifications, person_id, record_id):
        return f"{person_id} was not notified about {record_id}."
    return None


def commented(hearing: Hearing, case_id: str, containing: str = "") -> bool:
    return duties.commented(hearing, t.notes, case_id, containing)


def group_manager(state: State, case: Row) -> str:
    return str(state.get(groups, case["group_id"])["manager_id"])


def taken_in(hearing: Hearing, change: Change) -> bool:
    """Whether staff logged the case, or triaged it, and did not cancel it."""
    if hearing.role == "customer" or change.row["state"] == "cancelled":
        return False
    if change.created:
        return True
    waited = change.was("group_id") == group_named(hearing.state, FRONT_LINE)["id"]
    return waited and change.changed("group_id", "entitlement_id", "billable")


def needs_placing(hearing: Hearing, change: Change) -> bool:
    """Whether the case's cover and group have to be chosen: it was taken in, or staff changed what it is about."""
    by_staff = hearing.role != "customer" and change.row["state"] != "cancelled"
    return taken_in(hearing, change) or (by_staff and change.changed("asset_id", "category"))
