"""An ASGI application on a socket, inside the caller's event loop."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp

from workfloor.shared_state.errors import InputError

LOOPBACK = "127.0.0.1"

_EVERY_ADDRESS = {"0.0.0.0": LOOPBACK, "::": "::1"}
_GRACE_SECONDS = 2


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave Ctrl-C to the program that is hosting."""
        yield


def host_name(address: str) -> str:
    """What a URL calls the address at which a socket is bound."""
    address = _EVERY_ADDRESS.get(address, address)
    return f"[{address}]" if ":" in address else address


@asynccontextmanager
async def listening(app: ASGIApp, address: str = LOOPBACK, port: int = 0) -> AsyncIterator[str]:
    """Serve the application, and give its URL. Port 0 is any free port.

    Raises:
        InputError: The address or the port cannot be used.
    """
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = _Server(config)
    with _listen(address, port) as listener:
        # The socket is listening already, so a client that is quicker than this task waits in its queue.
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://{host_name(address)}:{listener.getsockname()[1]}"
        finally:
            while not (server.started or serving.done()):
                # Told to exit before it has started, uvicorn can skip its shutdown.
                await asyncio.sleep(0.001)
            server.should_exit = True
            await serving


def _listen(address: str, port: int) -> socket.socket:
    listener = None
    try:
        family, kind, _, _, where = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
        # asyncio turns Nagle's algorithm off only where the protocol is named. With it, a call waits 40 ms.
        listener = socket.socket(family, kind, socket.IPPROTO_TCP)
        if os.name != "nt":  # There the option would let two servers share the port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(where)
        listener.listen(socket.SOMAXCONN)
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port, or 0 for any free one.") from None
        raise InputError(f"Cannot listen on {address}, port {port}: {error}.") from None
    return listener
