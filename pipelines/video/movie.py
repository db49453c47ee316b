"""A video file, read forward, backward or a frame at a time."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from pipelines.cores import THREADS
from pipelines.video.base import Video, digest
from pipelines.video.container import Picture
from pipelines.video.decoder import Decoder
from pipelines.video.display import Display
from pipelines.video.index import Index, build_index
from tracker.arrays import Image

CHUNK_BYTES, CHUNK_FRAMES = 256 << 20, 128
"""The most that one backward reader holds in memory."""
SPILL_AFTER_CHUNKS = 8
"""Keys further apart than this many chunks are bridged through a temporary file."""
SPILL_BYTES = 8 << 30
"""The most that this file holds. It also leaves three quarters of the free space alone."""
RECENT_BYTES, RECENT_FRAMES = 160 << 20, 64
"""The most that `frame` keeps, for stepping back."""


class Movie(Video):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._index = build_index(path)
        self.shape, self.times = self._index.geometry.shape, self._index.times
        if self._index.cut_short:
            self._flaws.append(
                f"is cut short: it ends at frame {self.frame_count - 1} ({self.times[-1]:.2f} s), "
                "and the rest is missing."
            )
        # A forked child has its parent's codec but not the codec's threads: it must leave it be.
        self._browsers: dict[int, _Browser] = {}

    @cached_property
    def identity(self) -> str:
        return digest(self._index.packets["size"], [self.location])

    def _decoder(self, threads: int = THREADS) -> Decoder:
        return Decoder(self.location, self._index, self.faulty_frames.add, threads)

    def _read(self, index: int) -> Image:
        process = os.getpid()
        if process not in self._browsers:
            self._browsers.setdefault(process, _Browser(self._decoder(), self._index))
        return self._browsers[process].image(index)

    def _read_forward(self, indices: range, threads: int) -> Iterator[Image]:
        yield from map(Display(self._index.geometry), _pictures(self._decoder(threads), indices))

    def _read_backward(self, indices: range) -> Iterator[Image]:
        """Decode a chunk forward, hand it out backward, and go on to the chunk before."""
        decoder, display = self._decoder(), Display(self._index.geometry)
        capacity = _frames_within(self._index, CHUNK_BYTES, CHUNK_FRAMES)
        stop = indices.stop
        while stop > indices.start:
            start = max(indices.start, self._index.key_frame_before(stop - 1 - capacity // 8))
            if stop - start > SPILL_AFTER_CHUNKS * capacity and self._spill_frames() > capacity:
                chunk = range(max(start, stop - self._spill_frames()), stop)
                images = _reversed_on_disk(map(display, _pictures(decoder, chunk)))
            else:
                chunk = range(max(start, stop - capacity), stop)
                images = map(display, _reversed_in_memory(_pictures(decoder, chunk)))
            yield from images
            stop = chunk.start

    def _spill_frames(self) -> int:
        free = shutil.disk_usage(tempfile.gettempdir()).free
        return min(SPILL_BYTES, free // 4) // self._index.geometry.image_bytes


class _Browser:
    """Single frames, from a decoder that stays where it was and the pictures that it passed."""

    def __init__(self, decoder: Decoder, index: Index) -> None:
        self._decoder, self._index, self._display = decoder, index, Display(index.geometry)
        self._capacity = _frames_within(index, RECENT_BYTES, RECENT_FRAMES)
        self._lock = threading.Lock()
        self._recent: dict[int, Picture] = {}
        self._coming: Iterator[tuple[int, Picture]] = iter(())
        self._next: int | None = None

    def image(self, frame: int) -> Image:
        with self._lock:
            if frame not in self._recent:
                self._advance_to(frame)
            return self._display(self._recent[frame])

    def _advance_to(self, wanted: int) -> None:
        if self._next is None or not self._index.key_frame_before(wanted) <= self._next <= wanted:
            self._coming = self._decoder.pictures(wanted)
        self._next = None  # should decoding be interrupted
        for frame, picture in self._coming:
            if frame > wanted - self._capacity:
                self._recent[frame] = picture
                if len(self._recent) > self._capacity:
                    del self._recent[max(self._recent, key=lambda kept: abs(kept - wanted))]
            if frame == wanted:
                break
        self._next = wanted + 1


def _frames_within(index: Index, budget: int, most: int) -> int:
    return min(max(budget // index.geometry.picture_bytes, 1), most)


def _pictures(decoder: Decoder, indices: range) -> Iterator[Picture]:
    pictures = decoder.pictures(indices.start)
    return islice((picture for frame, picture in pictures if frame >= indices.start), len(indices))


def _reversed_in_memory(pictures: Iterator[Picture]) -> Iterator[Picture]:
    """Pictures are held as decoded, which is half the size of their images."""
    held = list(pictures)
    while held:
        yield held.pop()


def _reversed_on_disk(images: Iterator[Image]) -> Iterator[Image]:
    """The file has no name, so nobody else can read it and it outlives no crash."""
    with tempfile.TemporaryFile() as file:
        for last in images:
            file.write(last.data)
        for offset in reversed(range(0, file.tell(), last.nbytes)):
            image = np.empty_like(last)
            file.seek(offset)
            file.readinto(image.data)
            file.truncate(offset)
            yield image
