"""The socket of `serve` and `review`. It is opened before the slow work, so that a taken port is refused at once."""

import socket
from typing import TYPE_CHECKING

from joint.errors import JointError

if TYPE_CHECKING:
    from fastapi import FastAPI


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise JointError(f"cannot listen on {host}, port {port}: {error}") from None


def answer(listener: socket.socket, app: "FastAPI") -> None:
    import uvicorn

    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
