"""The customers' people, and those who ask to be one."""

from typing import Annotated, Literal

from workfloor.policies.csm.roles import BROWSE, KEEP_CONTACTS
from workfloor.servers.arguments import Edits
from workfloor.servers.csm.base import server
from workfloor.servers.records import Records, advance, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row

_DETAILS = ("name", "title", "email", "phone", "is_admin", "is_primary")
_OTHER_PRIMARY = "Making one primary leaves any other primary contact as they are."

(
    Records(
        server,
        t.contacts,
        "contact",
        "contacts",
        BROWSE,
        filters=("account_id", "is_admin", "is_primary", "active"),
        validate=lambda context, contact: require_active(context, t.contacts, contact["id"]),
        active=("account_id",),
    )
    .offer_list("Find the people of customers and partners, including those who have left. Several may share a name.")
    .offer_get()
    .offer_create(KEEP_CONTACTS, f"Add a contact to an account. {_OTHER_PRIMARY}", "account_id", *_DETAILS)
    .offer_update(KEEP_CONTACTS, f"Edit an active contact. {_OTHER_PRIMARY}", *_DETAILS)
)
Records(server, t.registrations, "registration", "registrations", BROWSE, ("account_id", "state")).offer_list(
    "List the people who have asked on the portal to be contacts of an account, oldest first."
)


@server.changes(KEEP_CONTACTS)
def deactivate_contact(context: Context, contact_id: Annotated[str, Edits(t.contacts)]) -> Row:
    """Mark, for good, a contact as having left their account. They can no longer be edited. Their cases, their assets
    and what they watch stay as they are, and nobody else becomes primary."""
    require_active(context, t.contacts, contact_id)
    if contact_id == context.actor:
        raise Invalid("You cannot deactivate yourself. Ask another admin contact.")
    context.state.update(t.contacts, contact_id, active=False)
    return context.view.get(t.contacts, contact_id)


@server.changes(KEEP_CONTACTS)
def decide_registration(
    context: Context,
    registration_id: Annotated[str, Edits(t.registrations)],
    decision: Literal["approved", "rejected"],
) -> Row:
    """Decide, for good, a pending registration. Approving it adds a contact who is neither admin nor primary, and
    gives their id as contact_id."""
    state = context.state
    registration = advance(
        context, t.registrations, registration_id, "be decided", ("pending",), state=decision, decided_at=state.now
    )
    if decision == "rejected":
        return registration
    require_active(context, t.accounts, registration["account_id"])
    if known := state.first(t.contacts, account_id=registration["account_id"], email=registration["email"]):
        raise Invalid(f"The contact {known['id']} has that email already, so this registration cannot be approved.")
    with state.automatically():
        details = {name: registration[name] for name in ("account_id", "name", "title", "email")}
        contact = state.insert(t.contacts, **details)
    return registration | {"contact_id": contact["id"]}
