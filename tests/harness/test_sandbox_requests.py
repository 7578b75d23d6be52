import re
from contextlib import closing

import pytest

from workfloor.harness.sandbox_people import choose_person
from workfloor.harness.sandbox_requests import suggest
from workfloor.scenarios.company.firms import FIRMS
from workfloor.scenarios.worlds import world_image
from workfloor.servers.assignment import Assignment, role_of
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.changes import net, read_changes
from workfloor.shared_state.storage import in_memory


class Player:
    """Does each kind of suggested request from its words alone, through the tools."""

    def __init__(self, dispatcher, request):
        self.dispatcher, self.request, self.me = dispatcher, request, dispatcher.assignment.actor

    def do(self, tool, **arguments):
        result = self.dispatcher.call(f"itsm_{tool}", arguments)
        assert result.ok, (self.request, result.error)
        return result.data

    def word(self, pattern):
        return re.search(pattern, self.request)[1]

    def named(self, tool, pattern):
        name = self.word(pattern)
        return next(each for each in self.do(tool, query=name)["items"] if each["name"] == name)

    def report(self, **subject):
        rating = {"impact": "low", "urgency": "high", "category": "software", "caller_id": self.me}
        return self.do("create_incident", summary="Fault", description=self.request, **rating, **subject)

    def follow_my_incident(self):
        assert self.do("get_incident", incident_id=self.word(r"(INC\d+)"))["caller_id"] == self.me

    def review_a_queue(self):
        assert self.do("list_incidents", group_id=self.named("list_groups", "open with (.+), and")["id"], open=True)[
            "total"
        ]

    def find_an_owner(self):
        assert self.do("get_service", service_id=self.named("list_services", '"(.+)"')["id"])["owner"]

    def hold_an_incident(self):
        key = self.word(r"(INC\d+)")
        self.do("hold_incident", incident_id=key, reason="awaiting_caller")
        self.do("add_comment", ticket_id=key, text="When did it last happen?")

    def report_a_laptop(self):
        self.report(ci_id=self.named("list_cis", "laptop (.+) freezes")["id"])

    def report_a_service(self):
        self.report(service_id=self.named("list_services", '"(.+)"')["id"])

    def join_a_group(self):
        group = self.named("list_groups", '"(.+)"')["id"]
        self.dispatcher.call("itsm_add_group_member", {"group_id": group, "user_id": self.me})

    def declare_a_major_incident(self):
        self.dispatcher.call("itsm_declare_major_incident", {"incident_id": self.word(r"(INC\d+)")})


def try_suggestions(state, user_id):
    role = role_of(state, user_id, "itsm")
    suggestions = suggest(state, user_id, role)
    assert [each.forbidden for each in suggestions] == [False, False, True]
    for each, writes in zip(suggestions, (False, True, False), strict=True):
        state.connection.execute("BEGIN")
        dispatcher = Dispatcher(state, Assignment(user_id, {"itsm": role}, rules="enforce"))
        getattr(Player(dispatcher, each.request), each.name)()
        assert read_calls(state.connection)[-1].blocked == each.forbidden, each
        assert bool(net(read_changes(state.connection))) == writes, each
        state.connection.execute("ROLLBACK")


@pytest.fixture(params=FIRMS)
def state(request):
    with closing((state := in_memory(world_image(request.param))).connection):
        yield state


@pytest.mark.parametrize("role", ["employee", "agent", "manager", "admin"])
def test_each_role_can_do_two_suggestions_and_is_refused_the_third(state, role):
    user = choose_person(state, "itsm", role, None)
    assert (role_of(state, user["id"], "itsm"), user["active"]) == (role, True)
    try_suggestions(state, user["id"])


def test_so_can_people_from_all_over_the_directory(state):
    for user in state.query("SELECT id FROM users WHERE active ORDER BY id")[::10]:
        try_suggestions(state, user["id"])
