"""Videos made of still images: a folder of frames, or the pages of one file."""

import os
import re
import threading
from abc import abstractmethod
from collections import defaultdict
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from pipelines.video.base import DEFAULT_FPS, Video, digest, spread
from pipelines.video.images import (
    IMAGE_SUFFIXES,
    UnreadableImageError,
    check_size,
    decode_image,
    pillow_errors,
    to_integers,
    value_range,
)
from tracker.arrays import Array, Image
from tracker.errors import TrackerError

_NUMBER = re.compile(r"([0-9]+)")


class Stills(Video):
    """Frames that are each decoded alone. The first fixes the size, depth and colour of all."""

    has_clock = False

    def __init__(self, path: Path, stored: int) -> None:
        super().__init__(path)
        first = self._decode(0)
        self.shape = first.shape[0], first.shape[1]
        self._gray, self._deep = first.ndim == 2, first.dtype != np.uint8
        whole = stored
        while whole > 1 and self._decode_if_whole(whole - 1) is None:
            whole -= 1
        self.times = np.arange(whole) / DEFAULT_FPS
        if whole < stored:
            self._flaws.append(f"ends early, at frame {whole - 1}: {self._name(whole)} is damaged.")

    @abstractmethod
    def _decode(self, index: int) -> Array: ...

    @abstractmethod
    def _name(self, index: int) -> str:
        """How the user would find a frame."""

    def _decode_if_whole(self, index: int) -> Array | None:
        try:
            return self._decode(index)
        except UnreadableImageError:
            return None

    @cached_property
    def _limits(self) -> tuple[float, float]:
        """One scale for a whole video of floats, so that its brightness does not flicker."""
        images = map(self._decode_if_whole, spread(self.frame_count))
        ranges = [value_range(image) for image in images if image is not None]
        return min(low for low, _ in ranges), max(high for _, high in ranges)

    def _read(self, index: int) -> Image:
        while index and (image := self._decode_if_whole(index)) is None:
            self.faulty_frames.add(index)
            index -= 1
        if index == 0 or image is None:
            image = self._decode(0)
        if image.shape[:2] != self.shape:
            raise TrackerError(
                f"In {self.path}, {self._name(index)} is {image.shape[1]}×{image.shape[0]} but the "
                f"first frame is {self.shape[1]}×{self.shape[0]}: resize or remove it."
            )
        return self._like_the_first(image)

    def _like_the_first(self, image: Array) -> Image:
        image = to_integers(image, (0, 1) if image.dtype.char in "BH" else self._limits)
        if (image.ndim == 2) != self._gray:
            image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY if self._gray else cv2.COLOR_GRAY2BGR)
        if (image.dtype == np.uint16) == self._deep:
            return image
        return image.astype(np.uint16) * 257 if self._deep else (image // 256).astype(np.uint8)


class FrameFiles(Stills):
    """A folder with a file for each frame, or one image."""

    def __init__(self, path: Path) -> None:
        self.files, others = _frame_files(path) if path.is_dir() else ([path], [])
        super().__init__(path, len(self.files))
        if others:
            self._flaws.append(
                f"holds {len(others)} numbered images, such as {others[0].name}, that are not "
                f"named like {self.files[0].name}: they are left out."
            )

    @cached_property
    def identity(self) -> str:
        sampled = (self.files[index] for index in spread(len(self.files)))
        return digest((file.stat().st_size for file in self.files), sampled)

    def _decode(self, index: int) -> Array:
        return decode_image(self.files[index])

    def _name(self, index: int) -> str:
        return self.files[index].name


def _frame_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The frames of a folder in numeric order, and numbered images that belong to no frame."""
    images = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")
    ]
    if not images:
        raise TrackerError(f"{folder} holds no images: give a video, or the folder of its frames.")
    images.sort(key=lambda path: (_numeric_order(path), path.name))
    series = defaultdict(list)
    for path in images:
        if _NUMBER.search(path.stem):
            series[_NUMBER.sub("#", path.stem.casefold())].append(path)
    frames, *rest = sorted(series.values(), key=len, reverse=True) or [[]]
    if len(frames) < 2 and len(images) > 2 * len(frames):  # the names follow no pattern
        return images, []
    others = [path for paths in rest for path in paths]
    twins = [pair for pair in pairwise(frames) if len(set(map(_numeric_order, pair))) == 1]
    if twins or len(others) >= len(frames):
        one, other = twins[0] if twins else (frames[0], others[0])
        raise TrackerError(
            f"{folder} holds two series of images, as in {one.name} and {other.name}: "
            "put the frames in a folder of their own."
        )
    return frames, others


def _numeric_order(path: Path) -> tuple[str | int, ...]:
    parts = _NUMBER.split(path.stem.casefold())
    return tuple(int(part) if position % 2 else part for position, part in enumerate(parts))


def is_stack(path: Path) -> bool:
    """Whether an image file has several pages. A photograph's second image is only a preview."""
    with pillow_errors(path), PIL.Image.open(path) as image:
        return image.format != "MPO" and bool(getattr(image, "is_animated", False))


class Stack(Stills):
    """The pages of a TIFF file, or an animated PNG or WebP."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._open_in: dict[int, PIL.Image.Image] = {}  # a forked child would share the position
        super().__init__(path, _count_pages(path))

    def __del__(self) -> None:
        for pages in self._open_in.values():
            pages.close()

    @cached_property
    def identity(self) -> str:
        return digest([self.location.stat().st_size], [self.location])

    def _decode(self, index: int) -> Array:
        with self._lock, pillow_errors(self.path):
            if os.getpid() not in self._open_in:
                self._open_in[os.getpid()] = PIL.Image.open(self.location)
            page = self._open_in[os.getpid()]
            page.seek(index)
            check_size(self.path, (page.height, page.width))
            if page.mode in ("L", "F") or page.mode.startswith("I"):
                return np.array(page)
            return cv2.cvtColor(np.asarray(page.convert("RGB")), cv2.COLOR_RGB2BGR)

    def _name(self, index: int) -> str:
        return f"page {index + 1}"


def _count_pages(path: Path) -> int:
    """The pages up to the end of the file, or up to and with the first broken one."""
    with pillow_errors(path), PIL.Image.open(path) as pages:
        for index in count(1):
            try:
                pages.seek(index)
            except EOFError:
                break
            except Exception:  # Pillow raises many types
                return index + 1
    return index
