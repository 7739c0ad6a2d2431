"""The socket of `serve` and `review`. It is opened before the slow work, so that a taken port is refused at once."""

import logging
import socket
from asyncio import CancelledError
from typing import TYPE_CHECKING

from joint.errors import JointError

if TYPE_CHECKING:
    from fastapi import FastAPI

_GRACE = 5  # seconds for open requests, once it is told to stop


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise JointError(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit it. Without it, an answer's body waits 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def answer(listener: socket.socket, app: "FastAPI") -> None:
    import uvicorn

    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=_GRACE)
    logging.getLogger("uvicorn.error").addFilter(_is_not_cut_short)
    uvicorn.Server(config).run([listener])


def _is_not_cut_short(record: logging.LogRecord) -> bool:
    """Each request that a shutdown ends would log a traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], CancelledError))
