"""What all harness programs share: a booth, a server that the runner owns, and one process for each user turn."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from workfloor.harness.adapters.programs import Booth, Exit, open_booth
from workfloor.harness.attempts import Attempt, Stop
from workfloor.harness.conversation import Limits, logged_steps
from workfloor.harness.host import Host
from workfloor.harness.settings import Settings
from workfloor.scenarios.episode import Episode
from workfloor.shared_state.calls import LoggedCall

SERVER = "work"
"""What every harness is told that the episode's MCP server is called."""


@dataclass(frozen=True)
class Station:
    """All that a harness is given for one episode. It holds nothing of the task but the prompt and the tools."""

    booth: Booth
    settings: Settings
    system_prompt: str
    tools: Sequence[str]
    url: str
    token: str

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}

    def write_mcp_config(self) -> Path:
        """The server as an `mcpServers` file, which many programs read."""
        server = {"type": "http", "url": self.url, "headers": self.headers}
        return self.booth.write("mcp.json", json.dumps({"mcpServers": {SERVER: server}}))


class Launch(NamedTuple):
    command: Sequence[str]
    environment: Mapping[str, str]
    stdin: str


class Session(Protocol):
    """One harness in one episode. It writes the program's settings into the booth as it is made."""

    def launch(self, message: str, limits: Limits) -> Launch:
        """How to run the next user turn. A turn after the first resumes the conversation."""

    def read(self, ended: Exit) -> Attempt:
        """The account of the turn that was launched last.

        It is also asked for while the program runs, to hold it to its limits, so it must take output that is cut
        short and give the same when asked twice. With no status, the stop is `time`, or `error` if the model had
        never replied or its API was failing.
        """


@dataclass(frozen=True)
class Harness:
    """A program as a `Speaker`."""

    title: str
    settings: Settings
    begin: Callable[[Station], Session]
    host: Host
    url: str

    @asynccontextmanager
    async def open(self, episode: Episode) -> AsyncIterator["_Conversation"]:
        tools = list(episode.dispatcher.effects())
        with open_booth() as booth:
            token = self.host.add(episode)
            try:
                station = Station(booth, self.settings, episode.system_prompt, tools, self.url, token)
                yield _Conversation(self, episode, station, self.begin(station))
            finally:
                self.host.remove(token)


class _Conversation:
    def __init__(self, harness: Harness, episode: Episode, station: Station, session: Session) -> None:
        self.harness, self.episode, self.station, self.session = harness, episode, station, session
        self.secrets = frozenset({station.token})
        """Those known so far, for a journal to leave out."""
        self._has_called = False

    async def turn(self, message: str, limits: Limits) -> Attempt:
        reached: Stop | None = None

        def is_over_a_limit(so_far: Exit) -> bool:
            nonlocal reached
            account = self.session.read(so_far)
            self.secrets |= account.secrets
            # The newest reply may be the last, or its calls may be on their way, so only one more is too many.
            reached = limits.reached(account.replies - 1, account.usage)
            return reached is not None

        calls: list[LoggedCall] = []
        launch = self.session.launch(message, limits)
        with self.episode.dispatcher.watched(calls.append):
            ended = await self.station.booth.run(*launch, limits.seconds, is_over_a_limit)
        # By the end of a long term, a harness's files hold tens of megabytes.
        attempt = await asyncio.to_thread(self.session.read, ended)
        if reached and attempt.stop == "time":
            attempt = replace(attempt, stop=reached)
        self._has_called |= bool(calls)
        if not any(step.calls for step in attempt.steps):
            attempt = replace(attempt, steps=[*logged_steps(calls), *attempt.steps])
        if attempt.stop != "error" and not (self._has_called or self.harness.host.listed(self.station.token)):
            attempt = replace(attempt, stop="error", error=f"{self.harness.title} never listed the episode's tools.")
        return replace(attempt, secrets=attempt.secrets | self.secrets)


@asynccontextmanager
async def open_harness(title: str, settings: Settings, begin: Callable[[Station], Session]) -> AsyncIterator[Harness]:
    """Start the server for a run. The adapter has made sure of its program and its key by now."""
    host = Host()
    async with host.serving() as url:
        yield Harness(title, settings, begin, host, url)
