"""Serving the page on the loopback address."""

import errno
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import uvicorn

from pipelines.annotate.editor import Editor
from pipelines.annotate.guard import Guard
from pipelines.annotate.routes import create_app
from pipelines.runs.run import Location, Run
from pipelines.video import Video
from tracker.errors import TrackerError
from tracker.prompts import Box, Point
from tracker.settings import Settings
from tracker.tracker import Tracker

HOST = "127.0.0.1"
SHUTDOWN_SECONDS = 3
"""How long a request under way, such as a download, may keep the server from stopping."""


class Page(NamedTuple):
    """A page that is being served."""

    address: str
    """With the token, which lets anyone on this machine who has it see the video."""
    one_time_address: str
    run: Run
    thread: threading.Thread

    def wait(self) -> None:
        """Block while the server runs. Ctrl-C ends the wait, even on Windows."""
        while self.thread.is_alive():
            time.sleep(0.5)


@contextmanager
def serve(video: Video | Location, out: Location, port: int = 0) -> Iterator[Page]:
    """Serve the page of a new or existing run, on another thread. Port 0 is any that is free."""
    with _listen(port) as listener, Run.edit(out, video) as run:
        editor = Editor(run)
        guard = Guard(create_app(editor))
        config = uvicorn.Config(
            guard,
            log_level="error",  # the access log would print the token
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        root = f"http://{HOST}:{listener.getsockname()[1]}/"
        thread.start()
        threading.Thread(target=_warm_up, args=(run.settings,), daemon=True).start()
        try:
            yield Page(f"{root}?token={guard.token}", f"{root}?ticket={guard.ticket}", run, thread)
        finally:
            server.should_exit = True
            thread.join()
            editor.stop()


def _warm_up(settings: Settings) -> None:
    """Load or compile the kernels while the page opens, so that the first click need not."""
    image = np.zeros((96, 96, 3), np.uint8)
    image[32:64, 32:64] = 200
    tracker = Tracker(settings)
    tracker.update(image, {1: Box(28, 28, 68, 68)})
    tracker.update(image, {1: Point(48, 48)})


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise TrackerError(f"Port {port} {cause}: give another --port, or none.") from error
    # Otherwise the body of each small answer waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
