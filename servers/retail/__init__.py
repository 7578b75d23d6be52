"""Customer service for a shop. Importing the modules below adds their tools to the server."""

from workfloor.servers.retail import addresses, delivered, lookups, pending
from workfloor.servers.retail.base import server

__all__ = ["addresses", "delivered", "lookups", "pending", "server"]

server.core = tuple(server.tools)
