"""Customer service for an airline. Importing the modules below adds their tools to the server."""

from workfloor.servers.airline.base import server

__all__ = ["server"]

server.core = tuple(server.tools)
