"""An episode as a user's own code sees it: its tools, in process and over MCP, and nothing of its checks."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from workfloor.harness.background import loop_in_thread
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.explain import explain
from workfloor.scenarios.grader import Grade
from workfloor.servers.dispatcher import Result

if TYPE_CHECKING:
    from workfloor.harness.host import Host


class Served:
    def __init__(self, episode: Episode, url: str, token: str) -> None:
        self._episode = episode
        self.system_prompt, self.request = episode.system_prompt, episode.request
        self.url, self.token = url, token

    @property
    def headers(self) -> dict[str, str]:
        """What a request to `url` must carry."""
        return {"Authorization": f"Bearer {self.token}"}

    @property
    def mcp_servers(self) -> dict[str, Any]:
        """The `mcpServers` of a client's settings."""
        return {"work": {"type": "http", "url": self.url, "headers": self.headers}}

    @property
    def done(self) -> bool:
        """Whether the budget of calls is spent, or the term is over."""
        return self._episode.done

    def tools(self) -> list[dict[str, Any]]:
        """The acting user's tools, as MCP spells them."""
        return self._episode.tools()

    def call(self, tool: str, arguments: object = None) -> Result:
        """Make one call, with no server between. Whatever the agent gets wrong comes back in the result."""
        return self._episode.call(tool, arguments)

    async def acall(self, tool: str, arguments: object = None) -> Result:
        """As `call`, but the event loop goes on while a model-played customer replies."""
        return await self._episode.acall(tool, arguments)


class ServedEpisode(Served):
    """What the pytest fixture yields."""

    @property
    def task(self) -> str:
        return self._episode.task.info.id

    def grade(self, strict: bool = False) -> Grade:
        """The verdict so far. With `strict`, a blocked attempt fails the episode."""
        return self._episode.grade(strict)

    def assert_passed(self, strict: bool = False) -> None:
        """Raises AssertionError, with the grade check by check, unless the work so far passes."""
        __tracebackhide__ = True
        grade = self.grade(strict)
        if grade.outcome != "pass":
            raise AssertionError(f"{self.task} did not pass.\n{explain(grade)}")


@contextmanager
def host_in_thread() -> Iterator[tuple["Host", str]]:
    """A host and its URL, for code that has no event loop or may block its own."""
    from workfloor.harness.host import Host

    host = Host()
    serving = host.serving()
    with loop_in_thread() as loop:
        url = asyncio.run_coroutine_threadsafe(serving.__aenter__(), loop).result()
        try:
            yield host, url
        finally:
            asyncio.run_coroutine_threadsafe(serving.__aexit__(None, None, None), loop).result()
