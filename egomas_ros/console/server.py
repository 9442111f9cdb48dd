"""Serves the console from a thread."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from egomas_ros.console.app import make_app
from egomas_ros.console.guard import Access
from egomas_ros.console.source import Source
from egomas_ros.errors import UnavailableError

_MOST_CONNECTIONS = 200


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise UnavailableError(
            f"the console cannot listen on {host} port {port} ({why}); "
            "choose another under `console:` in the team file, or with `egomas console --port`, "
            "`egomas up --console-port` or the launch argument console_port"
        ) from error


def _url(listening: socket.socket) -> str:
    host, port = listening.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(source: Source) -> Iterator[str]:
    """Serve as the team's `console` settings say, for the length of a block. Yields the URL."""
    settings = source.team.console
    config = uvicorn.Config(
        make_app(source, Access(settings)),
        log_config=None,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    with _listen(settings.host, settings.port) as listening:
        # Without this, the body of each small reply waits 40 ms behind its headers.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = _url(listening)
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(5)
