"""The one role of a customer service line. What keeps it to the caller's records is the handbook, not the system."""

from collections.abc import Sequence

from workfloor.policies.roles import EVERY_ROW, Permission, Role
from workfloor.shared_state.schema import Table

AGENT = "agent"

LOOK_UP = Permission("look up any record")
SERVE = Permission("change any customer's records, within the rules below")


def agent_role(tables: Sequence[Table]) -> Role:
    return Role(AGENT, (LOOK_UP, SERVE), dict.fromkeys(tables, EVERY_ROW))
