"""How MCP clients start a Workfloor server."""

import sys
from typing import Any


def launcher(*arguments: str) -> dict[str, Any]:
    """The `command` and `args` that run `workfloor serve` from any folder, with an empty environment."""
    # -P keeps the client's working folder off the import path.
    return {"command": sys.executable, "args": ["-P", "-m", "workfloor", "serve", *arguments]}
