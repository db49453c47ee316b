"""Trackers in processes of their own.

Between its kernels a tracker holds Python's global lock, so two in one process are hardly faster
than one. These are plain subprocesses: multiprocessing would run a user's script again in each.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

import cv2

from pipelines.runs.images import Images
from pipelines.video import Video, open_video
from tracker.arrays import Array, Image
from tracker.errors import TrackerError
from tracker.prompts import Prompts
from tracker.results import FrameResult
from tracker.settings import Settings

_NICENESS = 10
"""Workers give way to the page, and to whatever else a person is doing."""


class Worker:
    """Stands in for a `Tracker`. Its process reads the video too, and ends when this one does."""

    def __init__(self, video: Video) -> None:
        self._video = video
        folders = os.pathsep.join(entry for entry in sys.path if isinstance(entry, str))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": folders, "OPENBLAS_NUM_THREADS": "1"},
            process_group=0,  # Ctrl-C is for this process to handle
        )

    def begin(self, settings: Settings, methods: Mapping[int, str]) -> bool:
        """Become a new tracker. False if the video's path no longer leads to the same frames."""
        return bool(
            self._call("begin", self._video.location, _known_as(self._video), settings, methods)
        )

    def read(self, frames: range, in_order: bool) -> Generator[None, None, None]:
        """As `Images.of`, but the images stay over there: each None stands for the next."""
        self._call("read", frames, in_order)
        yield from (None for _ in frames)
        self._video.faulty_frames.update(self._call("faulty_frames"))

    def update(self, image: Image | None, prompts: Prompts | None = None) -> FrameResult:
        result: FrameResult = self._call("update", prompts)
        return result

    def state(self, *, with_image: bool) -> dict[str, Array]:
        return dict(self._call("state", with_image))

    def restore(self, state: Mapping[str, Array], image: Image) -> None:
        self._call("restore", state, image)

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()

    def _call(self, method: str, *arguments: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            _send((method, arguments), self._process.stdin)
            answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise TrackerError(
                "A tracking process was ended, perhaps for lack of memory: track again to carry on."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer


class Workers:
    """Starts workers as they are needed and keeps them, since each takes a second to start."""

    def __init__(self) -> None:
        self._idle: SimpleQueue[Worker] = SimpleQueue()

    @contextmanager
    def tracker(
        self, video: Video, settings: Settings, methods: Mapping[int, str]
    ) -> Iterator[Worker | None]:
        """Lend a worker, or None if it cannot read this video."""
        try:
            worker = self._idle.get_nowait()
        except Empty:
            worker = Worker(video)
        try:
            yield worker if worker.begin(settings, methods) else None
        except BaseException:
            worker.close()
            raise
        self._idle.put(worker)

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()


class _Servant:
    """The far end of a `Worker`."""

    def __init__(self) -> None:
        self._video: Video | None = None

    def begin(
        self, path: Path, known_as: str, settings: Settings, methods: Mapping[int, str]
    ) -> bool:
        from tracker.tracker import Tracker

        with suppress(TrackerError):
            self._video = self._video or open_video(path)
        if not self._video or _known_as(self._video) != known_as:
            return False
        self._tracker = Tracker(settings, methods=methods)
        self.restore = self._tracker.restore
        self._images, self.faulty_frames = Images(self._video, 1), self._video.faulty_frames.copy
        return True

    def read(self, frames: range, in_order: bool) -> None:
        self._coming = self._images.of(frames, in_order)

    def update(self, prompts: Prompts | None) -> FrameResult:
        return self._tracker.update(next(self._coming), prompts)

    def state(self, with_image: bool) -> dict[str, Array]:
        return self._tracker.state(with_image=with_image)


def serve() -> None:
    """Answer calls until the pipe closes."""
    cv2.setNumThreads(1)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    servant, answers = _Servant(), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = getattr(servant, method)(*arguments)
            except Exception as error:
                answer = error
            _send(answer, answers)
    os._exit(0)  # without waiting for the decoder's threads


def _known_as(video: Video) -> str:
    """With its class, since a caller's own may give other pixels."""
    return f"{type(video)} {video.identity}"


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
