"""What every kind of video offers."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipelines.cores import THREADS
from tracker.arrays import Image, Shape
from tracker.errors import TrackerError

DEFAULT_FPS = 25.0
"""Frames a second of input that has no clock."""
_SAMPLES, _SAMPLE_BYTES = 32, 1 << 16


class Frame(NamedTuple):
    index: int  # type: ignore[assignment]  # hides tuple.index
    time: float
    """Seconds from the first frame."""
    image: Image
    """Gray or BGR; uint8, or uint16 for deep sources."""


class Video(ABC):
    """Frames counted from 0. Several threads may read at once, and nothing needs closing."""

    shape: Shape
    """(height, width) as displayed."""
    times: NDArray[np.float64]
    """Seconds from the first frame, rising, one a frame."""
    has_clock = True
    given_fps: float | None = None
    """The rate that a person gave for input with no clock."""

    def __init__(self, path: Path) -> None:
        self.path, self.location = path, path.absolute()
        self._flaws: list[str] = []
        """What opening found, each as the end of a sentence about the path."""
        self.faulty_frames: set[int] = set()

    def __reduce__(self) -> tuple[type["Video"], tuple[Path], dict[str, object]]:
        """Another process opens the path for itself."""
        return type(self), (self.path,), {"times": self.times, "given_fps": self.given_fps}

    def set_fps(self, fps: float) -> None:
        """Say how many frames a second a folder or a stack has."""
        if self.has_clock:
            raise TrackerError(f"{self.path} has its own timestamps: leave out the frame rate.")
        if not 1e-6 <= fps <= 1e6:
            raise TrackerError(f"The frame rate is {fps}: give the frames a second, such as 30.")
        self.given_fps, self.times = float(fps), np.arange(self.frame_count) / fps

    @property
    def damage(self) -> str | None:
        """One line for the user if part of the video is lost. Reading may add to it."""
        flaws = list(self._flaws)
        if self.faulty_frames:
            first = min(self.faulty_frames)
            flaws.append(
                f"is damaged at frame {first} ({self.times[first]:.2f} s): "
                "frames there are patched up, or repeat the last good one."
            )
        return f"{self.path} {' It '.join(flaws)}" if flaws else None

    @property
    @abstractmethod
    def identity(self) -> str:
        """A digest of the content: the same after a move, and quick on huge files."""

    @property
    def frame_count(self) -> int:
        return len(self.times)

    @property
    def fps(self) -> float:
        """The mean rate. `times` has the truth where the rate varies."""
        return (self.frame_count - 1) / float(self.times[-1]) if self.times[-1] else DEFAULT_FPS

    def frames(
        self, start: int = 0, stop: int | None = None, *, threads: int = THREADS
    ) -> Iterator[Frame]:
        """Frames `start` to `stop - 1`, decoded on up to so many threads."""
        indices = self._range(start, stop)
        return self._numbered(indices, self._read_forward(indices, threads))

    def frames_backward(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        """Frames `stop - 1` down to `start`, in bounded memory."""
        indices = self._range(start, stop)
        return self._numbered(indices[::-1], self._read_backward(indices))

    def frame(self, index: int) -> Frame:
        """One frame, exactly as `frames` gives it."""
        if not 0 <= index < self.frame_count:
            raise TrackerError(
                f"{self.path} has no frame {index}: choose from 0 to {self.frame_count - 1}."
            )
        return Frame(index, float(self.times[index]), self._read(index))

    @abstractmethod
    def _read(self, index: int) -> Image: ...

    def _read_forward(self, indices: range, threads: int) -> Iterator[Image]:
        return map(self._read, indices)

    def _read_backward(self, indices: range) -> Iterator[Image]:
        return map(self._read, reversed(indices))

    def _range(self, start: int, stop: int | None) -> range:
        count = self.frame_count
        return range(max(start, 0), count if stop is None else min(stop, count))

    def _numbered(self, indices: range, images: Iterator[Image]) -> Iterator[Frame]:
        for index, image in zip(indices, images, strict=False):
            yield Frame(index, float(self.times[index]), image)


def spread(count: int) -> list[int]:
    """A few numbers spread evenly over range(count), with both its ends."""
    return sorted({round(position) for position in np.linspace(0, count - 1, _SAMPLES)})


def digest(sizes: Iterable[int], files: Iterable[Path]) -> str:
    """Hash the sizes of all a video's parts, and blocks from all over some of its files."""
    hashed = hashlib.sha256(np.fromiter(sizes, "<i8").tobytes())
    for path in files:
        with path.open("rb") as file:
            for block in spread(path.stat().st_size // _SAMPLE_BYTES + 1):
                file.seek(block * _SAMPLE_BYTES)
                hashed.update(file.read(_SAMPLE_BYTES))
    return hashed.hexdigest()
