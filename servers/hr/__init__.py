"""HR service delivery. Importing the modules below adds their tools to the server."""

from workfloor.servers.hr import (
    approvals,
    benefits,
    cases,
    catalogue,
    directory,
    documents,
    knowledge,
    leave,
    messages,
    pay,
    profiles,
    restricted,
    surveys,
    tasks,
)
from workfloor.servers.hr.base import server

__all__ = [
    "approvals",
    "benefits",
    "cases",
    "catalogue",
    "directory",
    "documents",
    "knowledge",
    "leave",
    "messages",
    "pay",
    "profiles",
    "restricted",
    "server",
    "surveys",
    "tasks",
]
