"""Customer service for an airline. Importing the modules below adds their tools to the server."""

from workfloor.servers.airline import booking, certificates, lookups, updates
from workfloor.servers.airline.base import server

__all__ = ["booking", "certificates", "lookups", "server", "updates"]

server.core = tuple(server.tools)
