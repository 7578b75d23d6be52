"""A company to talk to."""

from collections.abc import Sequence

from workfloor.harness.sandbox_base import BaseSandbox, Place, Visit, numbered
from workfloor.harness.sandbox_people import choose_person
from workfloor.harness.sandbox_requests import suggest
from workfloor.scenarios.company.firms import FIRMS
from workfloor.servers.assignment import role_of
from workfloor.shared_state import storage
from workfloor.shared_state.changes import Change, net, read_changes
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import InputError, VersionError, unknown
from workfloor.shared_state.state import State

__all__ = ["Sandbox", "Visit", "numbered"]


class Sandbox(BaseSandbox):
    """Raises InputError if there is no such company. By default it is the first."""

    people = users

    def __init__(self, company: str | None = None) -> None:
        self.company = next(iter(FIRMS)) if company is None else company
        if self.company not in FIRMS:
            raise InputError(unknown("company", self.company, FIRMS))
        super().__init__(self.company, f"--company {self.company}")

    def changes(self, state: State) -> list[Change]:
        return net(read_changes(state.connection))

    def _opening(self) -> State:
        # Only the first start needs the code that builds worlds.
        from workfloor.scenarios.worlds import world_image

        return storage.in_memory(world_image(self.company))

    def _place(self, state: State, servers: Sequence[str], role: str | None, person: str | None) -> Place:
        held = list(state.meta("policy"))
        asked = servers or held
        if missing := [server for server in asked if server not in held]:
            raise VersionError(f"The sandbox was made before there was {missing[0]}. {self.reset_advice}")
        actor = choose_person(state, asked[0], role, person)["id"]
        roles = {server: role_of(state, actor, server) for server in asked}
        return Place(actor, roles, suggest(state, actor, roles["itsm"]) if "itsm" in roles else [])
