"""The routes that make, follow, grade and delete a host's episodes. The host lets only the admin token reach them."""

import json
import secrets
from dataclasses import dataclass
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from workfloor.harness.host import MCP_PATH, Host, problem
from workfloor.scenarios.episode import Episode, start
from workfloor.scenarios.task import Task
from workfloor.servers.mcp_adapter import Endpoint
from workfloor.shared_state.errors import InputError, unknown

_FIELDS = {"task": str, "rules": str, "tools": str, "max_calls": int}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class _Open:
    task: str
    episode: Episode
    token: str
    endpoint: Endpoint


class Admin:
    """Owns the episodes that it makes, which are in memory and last until they are deleted or it is closed."""

    def __init__(self, host: Host, most_episodes: int) -> None:
        self._host, self._most = host, most_episodes
        self._open: dict[str, _Open] = {}
        self._starting = 0
        self.routes = Starlette(
            routes=[
                Route("/episodes", self._make, methods=["POST"]),
                Route("/episodes", self._list, methods=["GET"]),
                Route("/episodes/{id}", self._show, methods=["GET"]),
                Route("/episodes/{id}/grade", self._grade, methods=["GET"]),
                Route("/episodes/{id}", self._delete, methods=["DELETE"]),
            ],
            exception_handlers={HTTPException: _refusal, InputError: _refusal},
        )

    def close(self) -> None:
        for key in list(self._open):
            self._discard(key)

    async def _make(self, request: Request) -> Response:
        settings = _settings(await request.body())
        task = settings.pop("task")
        if len(self._open) + self._starting >= self._most:
            raise HTTPException(429, f"The limit of {self._most} open episodes is reached. Delete one first.")
        self._starting += 1
        try:
            # The first episode in a world builds it, which must not hold up the others' calls.
            episode = await run_in_threadpool(partial(start, task, **settings))
        finally:
            self._starting -= 1
        endpoint = Endpoint(episode.dispatcher)
        key, token = secrets.token_hex(8), self._host.add(endpoint)
        self._open[key] = _Open(task, episode, token, endpoint)
        url = str(request.url.replace(path=MCP_PATH, query=""))
        given = {"url": url, "token": token, "system_prompt": episode.system_prompt, "request": episode.request}
        return JSONResponse({"id": key, **given}, 201)

    async def _list(self, request: Request) -> Response:
        return JSONResponse([self._describe(key) for key in self._open])

    async def _show(self, request: Request) -> Response:
        key = self._key(request)
        shown = self._open[key]
        return JSONResponse(self._describe(key) | {"done": shown.episode.done, "rewards": shown.endpoint.rewards})

    async def _grade(self, request: Request) -> Response:
        strict = request.query_params.get("strict", "false")
        if strict not in _BOOLEANS:
            raise InputError(unknown("value of strict", strict, ("true", "false")))
        if not isinstance(task := self._open[self._key(request)].episode.task, Task):
            # Its first grade may have to play the reference and other yardsticks, which must not hold up any call.
            await run_in_threadpool(task.steps)
        return JSONResponse(self._open[self._key(request)].episode.grade(strict=_BOOLEANS[strict]).as_json())

    async def _delete(self, request: Request) -> Response:
        self._discard(self._key(request))
        return Response(status_code=204)

    def _describe(self, key: str) -> dict[str, Any]:
        return {"id": key, "task": self._open[key].task, "listed": self._open[key].endpoint.listed}

    def _key(self, request: Request) -> str:
        key: str = request.path_params["id"]
        if key not in self._open:
            raise HTTPException(404, f"There is no open episode {key[:80]!r}.")
        return key

    def _discard(self, key: str) -> None:
        ended = self._open.pop(key)
        self._host.remove(ended.token)
        ended.episode.close()


def _settings(body: bytes) -> dict[str, Any]:
    try:
        given = json.loads(body)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict) or given.get("task") is None:
        raise InputError('The body must be a JSON object such as {"task": "domain/family/number"}.')
    for name, value in given.items():
        if name not in _FIELDS:
            raise InputError(unknown("field", name, _FIELDS))
        if value is not None and type(value) is not _FIELDS[name]:
            raise InputError(f"{name} must be {'a whole number' if _FIELDS[name] is int else 'a string'}.")
    return {name: value for name, value in given.items() if value is not None}


async def _refusal(request: Request, error: Exception) -> Response:
    return problem(error.status_code, error.detail) if isinstance(error, HTTPException) else problem(400, str(error))
