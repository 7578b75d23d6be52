"""The tools that a set of roles is offered, each with the arguments that its role may give."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from workfloor.policies.roles import Role
from workfloor.servers.arguments import Arguments, LooseArguments, Parameter
from workfloor.servers.assignment import Assignment, handbook_of
from workfloor.servers.registry import DESK, load_server
from workfloor.servers.tool import Tool
from workfloor.shared_state.errors import Forbidden, InputError, Invalid, unknown
from workfloor.shared_state.schema import TABLES
from workfloor.shared_state.service.quirks import Quirk, quirks_in

NO_ROLE = Role("desk", (), {})


@dataclass(frozen=True, eq=False)
class Offer:
    tool: Tool
    role: Role
    arguments: Arguments
    withheld: frozenset[str]
    """Parameters that stand for columns which the role may not see or set."""
    free: bool
    """Calling it costs no budget: it is the desk's, or its server says so."""

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.tool.name,
            "description": self.tool.description,
            "inputSchema": self.arguments.schema(),
            "annotations": self.tool.annotations(),
        }


@dataclass(frozen=True, eq=False)
class Seat:
    offers: dict[str, Offer]
    forbidden: dict[str, Role]
    terse: bool = False
    """Errors are worded as τ²-bench words them."""

    def offer(self, name: str) -> Offer:
        """Raises Forbidden if the role may not use the tool, and Invalid if there is none."""
        if offer := self.offers.get(name):
            return offer
        if role := self.forbidden.get(name):
            raise Forbidden(f"The {role.name} role may not use {name}.")
        raise Invalid(f"Tool '{name}' not found." if self.terse else unknown("tool", name, self.offers))

    def only(self, names: Iterable[str]) -> "Seat":
        """The desk's tools and these, in the servers' own order whatever the order of the names."""
        kept = {*names, *load_server(DESK).tools}
        return replace(self, offers={name: offer for name, offer in self.offers.items() if name in kept})


def seat_for(policy_json: str, assignment: Assignment) -> Seat:
    """Raises InputError if a role is unknown."""
    seat = _seat(policy_json, tuple(assignment.roles.items()), core_only=assignment.tools == "core")
    # There are as many lists of names as there are tasks, so a seat that is cut down to one is not kept.
    return seat if assignment.tool_names is None else seat.only(assignment.tool_names)


@cache
def _seat(policy_json: str, roles: tuple[tuple[str, str], ...], *, core_only: bool) -> Seat:
    quirks = quirks_in(policy_json)
    seat = Seat({}, {}, Quirk.TERSE_ERRORS in quirks)
    for name, role_name in (*roles, (DESK, "")):
        server = load_server(name)
        role = NO_ROLE if name == DESK else _role(policy_json, name, role_name)
        checker = LooseArguments if Quirk.LOOSE_ARGUMENTS in quirks and name != DESK else Arguments
        for tool in server.tools.values():
            if tool.needs and tool.needs not in role.permissions:
                seat.forbidden[tool.name] = role
            elif not core_only or name == DESK or tool.name in server.core:
                withheld = frozenset(each.name for each in tool.parameters if _is_withheld(each, tool, role))
                arguments = checker([each for each in tool.parameters if each.name not in withheld])
                free = name == DESK or tool.name in server.free
                seat.offers[tool.name] = Offer(tool, role, arguments, withheld, free)
    return seat


def _role(policy_json: str, server: str, name: str) -> Role:
    roles = handbook_of(server, policy_json).roles
    if name not in roles:
        raise InputError(unknown("role", name, roles))
    return roles[name]


def _is_withheld(parameter: Parameter, tool: Tool, role: Role) -> bool:
    table, name = TABLES.get(parameter.column.table), parameter.column.name
    if table is None:
        return False
    return name in role.hidden.get(table, ()) or (tool.effect != "reads" and name in role.locked.get(table, ()))
