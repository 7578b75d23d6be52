"""What the scenes of the company's domains have alike."""

from typing import ClassVar

from workfloor.scenarios import family
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.company.parts import part_of
from workfloor.shared_state.company.tables import departments, groups, sites, users
from workfloor.shared_state.schema import Row, Table


class CompanyScene(family.Scene):
    NOTES: ClassVar[Table]
    NOTIFICATIONS: ClassVar[Table]

    def user(self, user_id: str) -> Row:
        return self.state.get(users, user_id)

    def group(self, group_id: str) -> Row:
        return self.state.get(groups, group_id)

    def department_name(self, person: Row) -> str:
        return str(self.state.get(departments, person["department_id"])["name"])

    def site_name(self, record: Row) -> str:
        return str(self.state.get(sites, record["site_id"])["name"])

    def expect_comment(self, ticket: Row | NewRow, *facts: str) -> None:
        """A new comment on the ticket. Name facts only if the request or the handbook says that it must hold them."""
        self.expect_note(ticket, "comment", *facts)

    def expect_note(self, ticket: Row | NewRow, kind: str, *facts: str) -> None:
        text = {"text": Mentions(*facts)} if facts else {}
        self.expect.created(self.NOTES, **part_of(self.NOTES, id_of(ticket)), kind=kind, **text)

    def expect_notification(self, ticket: Row | NewRow, recipient_id: str) -> None:
        """Call it after `ask`: nobody has to notify themselves."""
        if self.request is None or recipient_id != self.request.actor:
            about = part_of(self.NOTIFICATIONS, id_of(ticket))
            self.expect.created(self.NOTIFICATIONS, **about, recipient_id=recipient_id)


def id_of(record: Row | NewRow) -> str | NewRow:
    """What stands for a record in an expectation."""
    return record if isinstance(record, NewRow) else str(record["id"])
