"""An online store. Importing the modules below adds their tools to the server."""

from workfloor.servers.store import catalogue, inventory, orders, reports, shift, sourcing
from workfloor.servers.store.base import server

__all__ = ["catalogue", "inventory", "orders", "reports", "server", "shift", "sourcing"]

server.core = tuple(server.tools)
