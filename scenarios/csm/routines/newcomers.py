"""People and places that a request names before they are on record."""

from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row, table_of


def unrecorded(scene: Scene, row: Row) -> Row:
    """Take back a row that the builder has just drawn, and keep its values for the request."""
    scene.state.delete(table_of(row["id"]), row["id"])
    return row


def expect_contact(scene: Scene, account_id: str | NewRow, person: Row) -> NewRow:
    contact = scene.expect.created(t.contacts, account_id=account_id, email=person["email"])
    scene.expect.changed(contact, name=Mentions(person["name"]), title=Mentions(person["title"]))
    return contact


def expect_location(scene: Scene, account_id: str | NewRow, place: Row) -> NewRow:
    location = scene.expect.created(t.locations, account_id=account_id)
    scene.expect.changed(location, name=Mentions(place["name"]), address=Mentions(*place["address"].split(", ")))
    return location
