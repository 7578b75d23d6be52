"""Commands that serve MCP."""

from pathlib import Path
from typing import Annotated

import typer

from workfloor._cli.episodes import opened


def serve(episode: Annotated[Path, typer.Option(metavar="DIR", help="The episode to serve.")]) -> None:
    """Serve MCP over stdio."""
    with opened(episode) as dispatcher:
        from workfloor.servers.mcp_adapter import Endpoint

        Endpoint(dispatcher).serve_stdio()
