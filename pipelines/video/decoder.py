"""Decoding from any frame, with the same result as decoding from the first."""

import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

import av
from av.video.frame import PictureType

from pipelines.video.container import Packet, Picture, decode, filtered, open_stream, read_packets
from pipelines.video.index import MISSING, Index, place
from tracker.errors import TrackerError

_SEEK_TRIES = (0, 1, 4, 16)
"""How many keys before the wanted one each seek aims. MPEG streams land only roughly."""
_MAX_HELD = 16
"""The most that a codec stores a picture ahead of its turn."""

Decoded = tuple[int, Picture, bool]
"""A frame, its picture, and whether that was decoded without fault."""


class Decoder:
    """The pictures of a file from any frame on, for one thread at a time.

    What a codec makes of damage depends on its threads and on what its buffers held before. So the
    fast codec gives up at any fault, and a new one on a single thread decodes from key to key.
    """

    def __init__(
        self, path: Path, index: Index, on_damage: Callable[[int], None], threads: int
    ) -> None:
        self._path, self._index, self._on_damage = path, index, on_damage
        self._fast = _Cursor(path, index, threads, strict=True)

    def pictures(self, frame: int) -> Iterator[tuple[int, Picture]]:
        """Every frame and its picture, from a key at or before `frame` to the end of the video."""
        due = 0
        while due < len(self._index.times):
            before = due
            for shown, picture in self._through_first_fault(max(frame, due)):
                if shown >= due:
                    yield shown, picture
                    due = shown + 1
            if due == before:
                raise TrackerError(f"{self._path} changed while it was being read: try again.")

    def _through_first_fault(self, frame: int) -> Iterator[tuple[int, Picture]]:
        held: deque[tuple[int, Picture]] = deque()  # until all that they refer to has proved whole
        due, fault = self._index.key_frame_before(frame), None
        for shown, picture, whole in self._fast.from_key(self._index.key_before(frame)) or ():
            if not whole or len(held) > _MAX_HELD:
                fault = None if whole else shown
                break
            held.append((shown, picture))
            while held and self._index.last_reference[held[0][1].pts] <= shown:
                yield held.popleft()
                due += 1
        if due < len(self._index.times):
            yield from self._carefully(due)
        if fault is not None:  # some codecs hide damage without a word unless they are strict
            self._on_damage(fault)

    def _carefully(self, frame: int) -> Iterator[tuple[int, Picture]]:
        """From the last sound key at or before a frame, up to the first one after it."""
        cursor, key = _Cursor(self._path, self._index, 1), self._index.key_before(frame)
        step = 1
        while (decoded := cursor.from_key(key)) is None:
            key, step = key - step, 2 * step
        for shown, picture, whole in decoded:
            is_key = self._index.key_frame_before(shown) == shown
            if shown > frame and is_key and whole and _is_fresh_start(picture):
                return
            if not whole:
                self._on_damage(shown)
            if shown >= frame:
                # Holding on to the codec's own buffer would change which one it uses next.
                yield shown, filtered(picture, "copy")


def _is_fresh_start(picture: Picture) -> bool:
    """False too for the "keys" of a stream that refreshes a part of the picture at a time."""
    return picture.key_frame and picture.pict_type != PictureType.P and not picture.is_corrupt


class _Cursor:
    """An open file, its codec, and a position in it."""

    def __init__(self, path: Path, index: Index, threads: int, strict: bool = False) -> None:
        self._index, self._open_stream = index, partial(open_stream, path, threads, strict)
        self._open()

    def _open(self) -> None:
        self._container, self._stream = self._open_stream()
        self._untouched = True
        # PyAV's container and streams refer to each other. Unclosed, they would keep their file,
        # threads and buffers until some later garbage collection.
        self._close = weakref.finalize(self, self._container.close)
        self._close.atexit = False  # another thread may still be reading

    def from_key(self, key: int) -> Iterator[Decoded] | None:
        """None if the key is not the fresh start that the container claims."""
        if key < 0 or self._index.key_frames[key] == 0:
            return self._without_gaps(self._decode(self._rewind(), 0), 0)
        number, frame = int(self._index.keys[key]), int(self._index.key_frames[key])
        pictures = self._decode(self._seek(key) or islice(self._rewind(), number, None), number)
        first = next((picture for picture in pictures if self._frame_of(picture) >= frame), None)
        if first is None or first.pts != number or not _is_fresh_start(first):
            return None
        return self._without_gaps(chain([first], pictures), frame)

    def _decode(self, packets: Iterator[Packet], first: int) -> Iterator[Picture]:
        return decode(self._stream, islice(packets, self._index.packet_count - first), first)

    def _seek(self, key: int) -> Iterator[Packet] | None:
        """The packets from a key onward, or None if no seek finds it."""
        self._untouched = False
        records, keys = self._index.packets, self._index.keys
        wanted = records[keys[key]]
        for back in _SEEK_TRIES if wanted["position"] != MISSING else ():
            aim = records[keys[max(key - back, 0)]]
            with suppress(av.FFmpegError):
                stamp = aim["dts"] if aim["pts"] == MISSING else aim["pts"]
                self._container.seek(int(stamp), stream=self._stream)
                packets = read_packets(self._container, self._stream)
                for packet in packets:
                    _, _, position, size = place(packet)
                    if (position, size) == (wanted["position"], wanted["size"]):
                        return chain([packet], packets)
                    if position > wanted["position"]:
                        break
        return None

    def _rewind(self) -> Iterator[Packet]:
        """The packets from the very first, which a seek to time 0 may skip."""
        if not self._untouched:
            self._close()
            self._open()
        self._untouched = False
        return read_packets(self._container, self._stream)

    def _frame_of(self, picture: Picture) -> int:
        frames, number = self._index.frame_of_packet, picture.pts
        return int(frames[number]) if number is not None and 0 <= number < len(frames) else -1

    def _without_gaps(self, pictures: Iterator[Picture], due: int) -> Iterator[Decoded]:
        """A frame that cannot be decoded repeats the last, so later frames keep their numbers."""
        last = None
        for picture in pictures:
            frame = self._frame_of(picture)
            if frame >= due:
                yield from ((lost, last or picture, False) for lost in range(due, frame))
                yield frame, picture, not picture.is_corrupt
                last, due = picture, frame + 1
        if last is not None:
            yield from ((lost, last, False) for lost in range(due, len(self._index.times)))
