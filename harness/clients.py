"""How MCP clients start a Workfloor server, and where each keeps that setting."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from workfloor.shared_state.errors import InputError, unknown
from workfloor.shared_state.storage import home

Entry = dict[str, Any]

# Codex gives a server ten seconds, and the first start builds the sandbox.
_CODEX_START_SECONDS = 60


@dataclass(frozen=True)
class Client:
    where: str
    """What to do with the text."""
    render: Callable[[str, Entry], str]


def launcher(*arguments: str) -> Entry:
    """The `command` and `args` that run `workfloor serve` from any folder, with an empty environment."""
    # -P keeps the client's working folder off the import path.
    return {"command": sys.executable, "args": ["-P", "-m", "workfloor", "serve", *arguments]}


def sandbox_entry(arguments: Sequence[str]) -> Entry:
    """A launcher that finds the same sandbox as this process, although clients pass on little of the environment."""
    moved = os.environ.get("WORKFLOOR_HOME") or os.environ.get("XDG_DATA_HOME")
    return launcher(*arguments) | ({"env": {"WORKFLOOR_HOME": str(home())}} if moved else {})


def client_named(name: str) -> Client:
    """Raises InputError if there is no such client."""
    if name not in CLIENTS:
        raise InputError(unknown("client", name, CLIENTS))
    return CLIENTS[name]


def _claude_command(name: str, entry: Entry) -> str:
    # --env takes any number of values, so the name has to come before it.
    settings = [word for key, value in entry.get("env", {}).items() for word in ("--env", f"{key}={value}")]
    words = ["claude", "mcp", "add", "--scope", "user", name, *settings, "--", entry["command"], *entry["args"]]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _json_settings(name: str, entry: Entry) -> str:
    return json.dumps({"mcpServers": {name: entry}}, indent=2)


def _toml_settings(name: str, entry: Entry) -> str:
    lines = [
        f"[mcp_servers.{name}]",
        f"command = {_toml_string(entry['command'])}",
        f"args = [{', '.join(map(_toml_string, entry['args']))}]",
        f"startup_timeout_sec = {_CODEX_START_SECONDS}",
        *(f"env.{key} = {_toml_string(value)}" for key, value in entry.get("env", {}).items()),
    ]
    return "\n".join(lines)


def _toml_string(text: str) -> str:
    escaped = (each if " " <= each <= "~" else f"\\U{ord(each):08x}" for each in text.replace("\\", "\\\\"))
    return '"' + "".join(escaped).replace('"', '\\"') + '"'


CLIENTS = {
    "claude-code": Client("Run this in a shell:", _claude_command),
    "claude-desktop": Client(
        "Merge this into claude_desktop_config.json, which is in ~/Library/Application Support/Claude on macOS and in "
        "%APPDATA%\\Claude on Windows, and restart Claude Desktop:",
        _json_settings,
    ),
    "cursor": Client("Merge this into ~/.cursor/mcp.json, or a project's .cursor/mcp.json:", _json_settings),
    "codex": Client("Add this to ~/.codex/config.toml:", _toml_settings),
    "gemini": Client("Merge this into ~/.gemini/settings.json, or a project's .gemini/settings.json:", _json_settings),
}
