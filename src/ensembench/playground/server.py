"""Serving the page on this machine alone."""

import mimetypes
import os
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ensembench.core.errors import InputError

if TYPE_CHECKING:
    from werkzeug.serving import BaseWSGIServer

HOST = "127.0.0.1"


@contextmanager
def listening(port: int) -> Iterator["BaseWSGIServer"]:
    """A server that awaits ``serve_forever``. Port 0 is any free one."""
    if find_spec("flask") is None:
        raise InputError(
            "the drawing page needs Flask, which is not installed: pip install 'ensembench[draw]'"
        )
    from werkzeug.serving import WSGIRequestHandler, make_server

    from ensembench.playground.app import create_app
    from ensembench.playground.fitter import Fitter

    class Quiet(WSGIRequestHandler):
        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            pass

    # Windows' registry may call a script plain text, which a browser will not run.
    mimetypes.add_type("text/javascript", ".js")
    with _bind(port) as bound, closing(Fitter()) as fitter:
        port = bound.getsockname()[1]
        app = create_app(fitter, port)
        with make_server(
            HOST, port, app, threaded=True, request_handler=Quiet, fd=bound.fileno()
        ) as server:
            yield server


def _bind(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on {HOST}:{port}: {os.strerror(error.errno or 0)}. "
            "Choose another --port, or leave it out to get a free one."
        ) from error
