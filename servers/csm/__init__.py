"""Customer service management. Importing the modules below adds their tools to the server."""

from workfloor.servers.csm import (
    accounts,
    assets,
    cases,
    contacts,
    contracts,
    credits,
    directory,
    escalations,
    interactions,
    knowledge,
    lifecycle,
    messages,
    remedies,
    slas,
    tasks,
)
from workfloor.servers.csm.base import server

__all__ = [
    "accounts",
    "assets",
    "cases",
    "contacts",
    "contracts",
    "credits",
    "directory",
    "escalations",
    "interactions",
    "knowledge",
    "lifecycle",
    "messages",
    "remedies",
    "server",
    "slas",
    "tasks",
]
