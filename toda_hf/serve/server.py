"""Opens a port, and runs the application on it until the process is told to stop."""

import logging
import socket
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from toda_hf.data.errors import TodaError

logger = logging.getLogger(__name__)


def open_port(host: str, port: int) -> socket.socket:
    """Return a listening socket. It is opened before the models load, so that a busy port is told at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # a name that cannot be encoded is a TypeError
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise TodaError(f"Cannot listen on {host}, port {port}: {reason}. Change --host or --port.") from None


def run(app: FastAPI, listener: socket.socket, has_token: bool) -> None:
    """Serve until the process is interrupted. Requests that have begun are answered first."""
    host, port = listener.getsockname()[:2]
    if not (has_token or ip_address(host).is_loopback):
        logger.warning("Anyone who can reach this machine can use the server. Set TODA_TOKEN to stop that.")
    # Accepted connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    address = f"[{host}]" if ":" in host else host
    logger.info("Serving on http://%s:%d, with its OpenAPI page at /docs. Ctrl-C stops.", address, port)
    with suppress(KeyboardInterrupt):  # which uvicorn raises again once it has stopped
        uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none")).run([listener])
