"""Scenarios for rules. The company is Alderwick, whose values are in `scenarios/hr/world/companies.py`."""

import pytest

from clerks import Steps
from workfloor.shared_state.hr.leave import leave_type
from workfloor.shared_state.hr.queries import route, sets_of


class HrSteps(Steps):
    def __init__(self, state):
        self.state = state

    def next_id(self, table):
        """The id that the table's next row will get."""
        return table.id(self.state.value("SELECT last + 1 FROM _sequences WHERE name = ?", table.name))

    def comment(self, ticket, text="Here is where things stand."):
        return self.add_comment(ticket_id=ticket, text=text)

    def notify(self, recipient, ticket):
        return self.send_notification(recipient_id=recipient, ticket_id=ticket, subject="News", body="Please look.")

    def resolve(self, case, resolution="Done."):
        return self.resolve_case(case_id=case, resolution=resolution)

    def ask(self, ticket, approver):
        return self.request_approval(ticket_id=ticket, approver_id=approver)

    def open(self, service, subject, **values):
        """As staff would, for the subject."""
        routed = {"opened_for_id": subject, "group_id": route(self.state, service, subject["id"])}
        return self.create_case(service_id=service, subject_id=subject, summary="A", description="B", **routed | values)

    def launch(self, case, service, stage):
        return self.launch_activity_set(case_id=case, set_id=sets_of(self.state, service["id"])[stage - 1])

    def book(self, person, kind, starts_on, ends_on):
        type_id = leave_type(self.state, kind)
        return self.request_leave(user_id=person, type_id=type_id, starts_on=starts_on, ends_on=ends_on)


@pytest.fixture
def domain():
    return "hr"


@pytest.fixture
def do(state):
    return HrSteps(state)


@pytest.fixture
def admin(build):
    """Someone whom no role stops, so that only the rules are on trial."""
    return build.staff("admin")


@pytest.fixture
def lead(build):
    return build.lead()


@pytest.fixture
def person(build, lead, day):
    """A long-serving report of `lead`, with no history."""
    return build.person(manager_id=lead["id"], started_on=day(-900))
