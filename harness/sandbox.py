"""A company to talk to."""

from collections.abc import Sequence
from contextlib import closing, suppress

from workfloor.harness.sandbox_base import BaseSandbox, Place, Visit, numbered
from workfloor.harness.sandbox_people import choose_among
from workfloor.harness.sandbox_requests import suggest
from workfloor.scenarios.company.firms import FIRMS
from workfloor.servers.assignment import role_of
from workfloor.servers.registry import COMPANY_SERVERS, load_server
from workfloor.shared_state import storage
from workfloor.shared_state.changes import Change, net, read_changes
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import InputError, unknown
from workfloor.shared_state.state import State

__all__ = ["Sandbox", "Visit", "numbered"]


class Sandbox(BaseSandbox):
    """It begins with the service desk, and gains each other server when that is first asked for.

    Raises InputError if there is no such company. By default it is the first.
    """

    people = users

    def __init__(self, company: str | None = None) -> None:
        self.company = next(iter(FIRMS)) if company is None else company
        if self.company not in FIRMS:
            raise InputError(unknown("company", self.company, FIRMS))
        super().__init__(self.company, f"--company {self.company}")
        self._kept: Sequence[str] = ()

    def changes(self, state: State) -> list[Change]:
        return net(read_changes(state.connection))

    def names(self, state: State) -> dict[str, str]:
        outsiders = (load_server(server).outsiders for server in state.meta("policy") if server in COMPANY_SERVERS)
        return {row["id"]: row["name"] for table in (users, *filter(None, outsiders)) for row in state.find(table)}

    def reset(self) -> None:
        # A server that is running goes on needing its tables.
        with (
            suppress(InputError),
            storage.reporting_damage(self.path),
            closing((state := storage.open_file(self.path)).connection),
        ):
            self._kept = [server for server in state.meta("policy") if server in COMPANY_SERVERS]
        super().reset()

    def _opening(self) -> State:
        # Only the first start needs the code that builds worlds.
        from workfloor.scenarios.worlds import world_image

        state = storage.in_memory(world_image(self.company))
        self._add(state, self._kept)
        return state

    def _place(self, state: State, servers: Sequence[str], role: str | None, person: str | None) -> Place:
        # A client's setting that names no server must not grow past the number of tools that the client takes.
        asked = servers or COMPANY_SERVERS[:1]
        self._add(state, asked)
        home, actor = choose_among(state, asked, role, person)
        if not users.owns(actor["id"]) and (others := [server for server in asked if server != home]):
            raise InputError(f"{actor['name']} is a customer, and cannot use {others[0]}. Serve {home} by itself.")
        roles = {server: role_of(state, actor["id"], server) for server in asked}
        return Place(actor["id"], roles, suggest(state, actor["id"], roles[home], home))

    def _add(self, state: State, servers: Sequence[str]) -> None:
        for server in [each for each in servers if each not in state.meta("policy")]:
            from workfloor.scenarios.company.grafting import graft
            from workfloor.scenarios.worlds import world_image

            load_server(server)
            image = world_image(f"{server}/{self.company}")
            try:
                graft(state, server, image)
            except InputError as error:
                raise InputError(f"{error} {self.reset_advice}") from None
