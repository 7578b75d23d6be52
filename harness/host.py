"""MCP over streamable HTTP: many episodes in one process, each behind its own bearer token."""

import hashlib
import re
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import partial
from typing import Protocol

from mcp.server.streamable_http_manager import RequestBodyLimitMiddleware, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from workfloor.harness.host_socket import LOOPBACK, listening
from workfloor.servers.dispatcher import Dispatcher
from workfloor.servers.mcp_adapter import Endpoint, McpServer
from workfloor.shared_state.errors import InputError

MCP_PATH = "/mcp"
BODY_BYTES = 2**20
SHORTEST_TOKEN = 16

_LOOPBACK_NAMES = (LOOPBACK, "localhost", "[::1]")
_TOKEN = re.compile(rf"[A-Za-z0-9._~+/=-]{{{SHORTEST_TOKEN},512}}")
_HOST_NAME = re.compile(r"([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(?P<port>:[0-9]{1,5})?")

_addressed: ContextVar[Endpoint] = ContextVar("endpoint")


class Hosted(Protocol):
    """An open episode, as far as a host knows it."""

    @property
    def dispatcher(self) -> Dispatcher: ...


class Host:
    """An ASGI application. It never closes what it is given.

    Args:
        allowed_hosts: Names besides loopback's that the Host and Origin headers may give, each with or without a port.
    """

    def __init__(self, allowed_hosts: Sequence[str] = ()) -> None:
        # Keyed by digest, so that the time of a look-up says nothing of a token.
        self._endpoints: dict[bytes, Endpoint] = {}
        self._admin: tuple[bytes, ASGIApp] | None = None
        self._security = TransportSecurityMiddleware(_security_settings((*_LOOPBACK_NAMES, *allowed_hosts)))

    def add(self, episode: Hosted | Endpoint, token: str | None = None) -> str:
        """Serve an episode, and return the token that reaches it.

        Raises:
            InputError: The token that was given is weak or in use.
        """
        token = self._admit(token)
        self._endpoints[_digest(token)] = episode if isinstance(episode, Endpoint) else Endpoint(episode.dispatcher)
        return token

    def remove(self, token: str) -> None:
        """Seal an episode. When this returns, no call can change it any more, not even one that is on its way."""
        self._endpoints.pop(_digest(token)).dispatcher.seal()

    def listed(self, token: str) -> bool:
        """Whether a client has listed the tools of an episode that is still being served."""
        return self._endpoints[_digest(token)].listed

    def administer(self, routes: ASGIApp, token: str | None = None) -> str:
        """Serve every path but MCP's with these routes, and return the token that reaches them. Raises as `add`."""
        token = self._admit(token)
        self._admin = _digest(token), RequestBodyLimitMiddleware(routes, BODY_BYTES)
        return token

    @asynccontextmanager
    async def serving(self, address: str = LOOPBACK, port: int = 0) -> AsyncIterator[str]:
        """Listen, by default on a free loopback port, and give the MCP URL.

        Raises:
            InputError: The address or the port cannot be used.
        """
        async with listening(self, address, port) as origin:
            yield origin + MCP_PATH

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            handler: ASGIApp = self._live
        else:
            request = Request(scope)
            handler = await self._security.validate_request(request) or self._route(request)
        await handler(scope, receive, send)

    async def _live(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Stateless: no session outlives a request, so a token alone decides what a client reaches.
        self._transport = StreamableHTTPSessionManager(
            McpServer(_addressed.get), json_response=True, stateless=True, max_request_body_size=BODY_BYTES
        )
        await receive()
        async with self._transport.run():
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def _exchange(self, endpoint: Endpoint, scope: Scope, receive: Receive, send: Send) -> None:
        previous = _addressed.set(endpoint)
        try:
            await self._transport.handle_request(scope, receive, send)
        finally:
            _addressed.reset(previous)

    def _route(self, request: Request) -> ASGIApp:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        digest = _digest(token.strip() if scheme.lower() == "bearer" else "")
        path = request.scope["path"].rstrip("/")
        if path == MCP_PATH:
            endpoint = self._endpoints.get(digest)
            return partial(self._exchange, endpoint) if endpoint else _unauthorised("an open episode's token")
        if self._admin is None or path.startswith("/.well-known/"):
            # Clients look there for an OAuth server, and a 401 would tell them that there is one.
            return problem(404, f"There is nothing here. MCP is at {MCP_PATH}.")
        return self._admin[1] if secrets.compare_digest(digest, self._admin[0]) else _unauthorised("the admin token")

    def _admit(self, token: str | None) -> str:
        if token is None:
            return secrets.token_hex(24)
        if not _TOKEN.fullmatch(token):
            raise InputError(f"A token must be {SHORTEST_TOKEN} to 512 letters, digits or characters of ._~+/=-")
        if _digest(token) in self._endpoints or (self._admin and _digest(token) == self._admin[0]):
            raise InputError("Each episode's token must differ from every other's, and from the admin token.")
        return token


def problem(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


def _unauthorised(needed: str) -> Response:
    response = problem(401, f"This needs {needed}, sent as `Authorization: Bearer TOKEN`.")
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _security_settings(names: Sequence[str]) -> TransportSecuritySettings:
    hosts: list[str] = []
    for name in names:
        if not (parts := _HOST_NAME.fullmatch(name)):
            raise InputError(f"{name!r} is not a host's name or address, such as lab.example or lab.example:8000.")
        hosts += [name] if parts["port"] else [name, f"{name}:*"]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
