"""IT service management. Importing the modules below adds their tools to the server."""

from workfloor.servers.itsm import (
    approvals,
    catalog,
    changes,
    directory,
    estate,
    incidents,
    knowledge,
    problems,
    slas,
    tickets,
)
from workfloor.servers.itsm.base import server

__all__ = [
    "approvals",
    "catalog",
    "changes",
    "directory",
    "estate",
    "incidents",
    "knowledge",
    "problems",
    "server",
    "slas",
    "tickets",
]
