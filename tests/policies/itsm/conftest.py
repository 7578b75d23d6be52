"""Scenarios for rules. The company is Alderwick, whose values are in `scenarios/company/firms.py`."""

import pytest

from clerks import Steps


class DeskSteps(Steps):
    def comment(self, ticket, text="Here is where things stand."):
        return self.add_comment(ticket_id=ticket, text=text)

    def notify(self, recipient, ticket):
        return self.send_notification(recipient_id=recipient, ticket_id=ticket, subject="News", body="Please look.")

    def resolve(self, incident, code="fixed"):
        return self.resolve_incident(incident_id=incident, code=code, notes="Done.")


@pytest.fixture
def do():
    return DeskSteps()


@pytest.fixture
def admin(build):
    """Someone whom no role stops, so that only the rules are on trial."""
    return build.staff("admin")
