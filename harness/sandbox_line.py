"""A customer service line to call. Whoever talks to the agent is the customer."""

import importlib
from collections.abc import Sequence

from workfloor.harness.sandbox_base import BaseSandbox, Place, Visit
from workfloor.harness.sandbox_callers import suggest
from workfloor.servers.assignment import handbook_of
from workfloor.servers.registry import load_server
from workfloor.shared_state import storage
from workfloor.shared_state.changes import Change, net, read_changes
from workfloor.shared_state.errors import InputError, unknown
from workfloor.shared_state.state import State

_PROMPT = """\
You answer the customer service line of {company}, through the tools that you are given. The person you are talking \
to is the caller. You do not yet know who they are.

It is now {now}. Go by this time and ignore any other date that you are shown. Take every time in the records to be in \
this same time zone.

- {directly}
- Do what the caller asks, where the handbook allows it. Change nothing else: most changes cannot be undone.
- If something that the caller wants cannot or must not be done, tell them why, and do the rest.

{handbook}"""

_DIRECTLY = (
    "Wherever the handbook speaks of a message or its topic, say it to the caller in your own reply and wait for their "
    "answer: message_requester reaches nobody here, and submit_answer and decline_request are not needed."
)


class LineSandbox(BaseSandbox):
    """Raises InputError if the server has no such company. By default it is the first."""

    caution = f"The person you are talking to is the caller. {_DIRECTLY} "

    def __init__(self, server: str, company: str | None = None) -> None:
        self.server, staff = server, load_server(server).people
        if staff is None:
            raise ValueError(f"The {server} server has no staff of its own.")
        self.people = staff
        self.companies = list(importlib.import_module(f"workfloor.scenarios.{server}.worlds").NAMES)
        self.company = self.companies[0] if company is None else company
        if self.company not in self.companies:
            raise InputError(unknown(f"{server} company", self.company, self.companies))
        super().__init__(f"{server}-{self.company}", f"--server {server} --company {self.company}")

    def changes(self, state: State) -> list[Change]:
        return net(read_changes(state.connection))

    def system_prompt(self, visit: Visit) -> str:
        """A task's prompt would have the agent talk to a scripted caller."""
        state, handbook = visit.dispatcher.state, visit.dispatcher.briefing.handbook
        return _PROMPT.format(company=state.company, now=state.now, directly=_DIRECTLY, handbook=handbook)

    def _opening(self) -> State:
        # Only the first start needs the code that builds worlds.
        from workfloor.scenarios.worlds import world_image

        return storage.in_memory(world_image(f"{self.server}/{self.company}"))

    def _place(self, state: State, servers: Sequence[str], role: str | None, person: str | None) -> Place:
        roles = list(handbook_of(self.server, state.policy).roles)
        if role not in (None, *roles):
            raise InputError(unknown("role", str(role), roles))
        if person is not None:
            raise InputError(
                f"--as cannot be given with {self.server}, which has one agent. You are the customer: tell the agent "
                "who you are."
            )
        return Place(state.find(self.people)[0]["id"], {self.server: roles[0]}, suggest(state, self.server))
