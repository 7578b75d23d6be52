"""A person's HR profile, personal details, emergency contacts and dependants."""

from typing import Annotated

from workfloor.policies.hr.roles import BROWSE, SELF_SERVICE, WORK_CASES
from workfloor.servers.hr.base import require_access, server
from workfloor.servers.records import Records, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row, Table

_TERMS = ("grade_id", "work_location", "rest_day", "probation_ends_on")

(
    Records(
        server,
        t.profiles,
        "profile",
        "profiles",
        BROWSE,
        filters=("user_id", "grade_id", "work_location", "probation_ends_on", "last_day_on"),
        active=("user_id",),
    )
    .offer_list("Find HR profiles: a person's grade, work location, rest day, end of probation and last day.")
    .offer_create(WORK_CASES, "Give a person their one HR profile. No balance or case is made.", "user_id", *_TERMS)
    .offer_update(
        WORK_CASES,
        "Edit an HR profile. Balances, booked leave and cases are not touched, and a last day deactivates nobody.",
        *(*_TERMS, "last_day_on"),
    )
)
(
    Records(server, t.personal_details, "personal_details", "personal_details", BROWSE, ("user_id",), key="details_id")
    .offer_list("List home addresses, personal email addresses and dates of birth.")
    .offer_update(SELF_SERVICE, "Change a person's home address or personal email.", "home_address", "personal_email")
)
(
    Records(
        server, t.emergency_contacts, "emergency_contact", "emergency_contacts", BROWSE, ("user_id",), key="contact_id"
    )
    .offer_list("List emergency contacts.")
    .offer_delete(SELF_SERVICE, "Remove an emergency contact.", verb="remove")
)
(
    Records(server, t.dependants, "dependant", "dependants", BROWSE, ("user_id",))
    .offer_list("List people's partners and children.")
    .offer_delete(SELF_SERVICE, "Remove a dependant. Benefit cover is not touched.", verb="remove")
)


@server.adds(SELF_SERVICE)
def add_emergency_contact(
    context: Context,
    user_id: Annotated[str, t.emergency_contacts["user_id"], "Whose contact it is."],
    name: Annotated[str, t.emergency_contacts["name"]],
    phone: Annotated[str, t.emergency_contacts["phone"]],
) -> Row:
    """Add an emergency contact, beside any others. To change one, remove it and add it again."""
    return _add(context, t.emergency_contacts, user_id, name=name, phone=phone)


@server.adds(SELF_SERVICE)
def add_dependant(
    context: Context,
    user_id: Annotated[str, t.dependants["user_id"], "Whose dependant it is."],
    name: Annotated[str, t.dependants["name"]],
    relation: Annotated[str, t.dependants["relation"]],
) -> Row:
    """Add a partner or a child. Benefit cover is not touched."""
    return _add(context, t.dependants, user_id, name=name, relation=relation)


def _add(context: Context, table: Table, user_id: str, **values: str) -> Row:
    require_access(context, table, user_id)
    require_active(context, users, user_id)
    return context.view.get(table, context.state.insert(table, user_id=user_id, **values)["id"])
