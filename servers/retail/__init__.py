"""Customer service for a shop. Importing the modules below adds their tools to the server."""

from workfloor.servers.retail.base import server

__all__ = ["server"]

server.core = tuple(server.tools)
