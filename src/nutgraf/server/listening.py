"""The socket, and uvicorn on it."""

import socket

import uvicorn
from fastapi import FastAPI

from nutgraf.errors import NutgrafError


def listen(host: str, port: int) -> socket.socket:
    """Bind here, not in uvicorn, so that a failure is one line and port 0 can be reported."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise NutgrafError(f"cannot listen on {host} port {port}: {reason}") from None
    # asyncio sets this only on sockets of its own making. Without it an answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(app: FastAPI) -> uvicorn.Server:
    """On SIGINT or SIGTERM it stops listening and answers the requests that it has taken."""
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
