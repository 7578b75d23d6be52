"""The documents that people supply, and the letters that HR issues."""

from typing import Annotated, Literal

from workfloor.policies.hr.roles import BROWSE, GOVERN, SELF_SERVICE, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.hr.base import Case, open_case, server
from workfloor.servers.records import NEWEST_FIRST, Records, advance, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

Document = Annotated[str, Edits(t.documents)]
DocumentType = Annotated[str, t.documents["type_id"]]

_KEPT = tuple(each for each in t.documents["state"].choices if each != "purged")

Records(
    server,
    t.documents,
    "document",
    "documents",
    BROWSE,
    filters=("user_id", "type_id", "state", "case_id", "expires_on", "legal_hold"),
    order=NEWEST_FIRST,
).offer_list("Find people's documents and letters, newest first. Only a letter belongs to a case.")


@server.adds(WORK_CASES)
def request_document(
    context: Context,
    user_id: Annotated[str, t.documents["user_id"]],
    type_id: DocumentType,
    due_on: Annotated[str, t.documents["due_on"]],
) -> Row:
    """Ask a person for a document of a type that employees supply. It cannot be taken back. Their earlier documents
    are not touched, and no notification is sent."""
    state = context.state
    require_active(context, users, user_id)
    _require_source(context, type_id, "employee")
    for held in state.find(t.documents, user_id=user_id):
        if held["type_id"] == type_id and held["state"] in ("requested", "submitted"):
            raise Invalid(f"{held['id']} is of that type, and is {held['state']} already. Use that one.")
    document = state.insert(
        t.documents, user_id=user_id, type_id=type_id, state="requested", due_on=due_on, created_by_id=context.actor
    )
    return context.view.get(t.documents, document["id"])


@server.changes(SELF_SERVICE)
def submit_document(
    context: Context,
    document_id: Document,
    file_name: Annotated[str, t.documents["file_name"]],
    expires_on: Annotated[str | None, t.documents["expires_on"]] = None,
) -> Row:
    """Hand in a document that has been requested, for HR to review. Give expires_on if its type expires. No task is
    closed."""
    state, document = context.state, context.state.get(t.documents, document_id)
    require_state(document, "be submitted", "requested")
    document_type = state.get(t.document_types, document["type_id"])
    if document_type["expires"] and not expires_on:
        raise Invalid(f"A document of the type {document_type['name']} expires. Give expires_on.")
    if expires_on and not document_type["expires"]:
        raise Invalid(f"A document of the type {document_type['name']} does not expire. Leave expires_on out.")
    state.update(t.documents, document_id, state="submitted", file_name=file_name, expires_on=expires_on)
    with state.automatically():
        state.update(t.documents, document_id, name_shown=state.get(users, document["user_id"])["name"])
    return context.view.get(t.documents, document_id)


@server.changes(WORK_CASES)
def review_document(context: Context, document_id: Document, decision: Literal["verified", "rejected"]) -> Row:
    """Verify or reject a submitted document, for good. No task is closed, and a rejected one is not requested again."""
    reviewed = {"state": decision, "reviewed_by_id": context.actor}
    return advance(context, t.documents, document_id, "be reviewed", ("submitted",), **reviewed)


@server.adds(WORK_CASES)
def issue_letter(
    context: Context,
    case_id: Case,
    type_id: DocumentType,
    addressee: Annotated[str, t.documents["addressee"]],
    shows_pay: Annotated[
        bool, t.documents["shows_pay"], "Whether it states the salary. Payroll fills that in."
    ] = False,
) -> Row:
    """Issue a letter about the subject of an open letter case, and put it among their documents. It cannot be taken
    back. The case is not resolved."""
    subject = context.state.get(users, open_case(context, case_id, "get a letter", "letter")["subject_id"])
    _require_source(context, type_id, "hr")
    letter = context.state.insert(
        t.documents,
        user_id=subject["id"],
        type_id=type_id,
        state="issued",
        name_shown=subject["name"],
        case_id=case_id,
        addressee=addressee,
        shows_pay=shows_pay,
        created_by_id=context.actor,
    )
    return context.view.get(t.documents, letter["id"])


@server.changes(GOVERN)
def set_legal_hold(context: Context, document_id: Document, held: Annotated[bool, "False lifts the hold."]) -> Row:
    """Put one document under a legal hold, or lift its hold. A purged document cannot be held."""
    return advance(context, t.documents, document_id, "have its hold changed", _KEPT, legal_hold=held)


@server.changes(GOVERN)
def purge_document(context: Context, document_id: Document) -> Row:
    """Destroy a document for good. Its record stays, without the file, the name shown and the addressee."""
    advance(context, t.documents, document_id, "be purged", _KEPT, state="purged")
    with context.state.automatically():
        context.state.update(t.documents, document_id, file_name=None, name_shown=None, addressee=None)
    return context.view.get(t.documents, document_id)


def _require_source(context: Context, type_id: str, source: str) -> None:
    actual = context.state.get(t.document_types, type_id)["source"]
    if actual != source:
        raise Invalid(f"The source of {type_id} is {actual}. Choose a type whose source is {source}.")
