"""What a run holds: what people have said, and what tracking has made of it."""

import threading
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from pipelines.runs import folder as folders
from pipelines.runs.annotations import Annotations
from pipelines.runs.codec import decode_prompt, decode_settings, digest
from pipelines.runs.plan import Plan
from pipelines.runs.reading import Reader, Timeline
from pipelines.runs.request import check_frame
from pipelines.runs.review import Suggestion, suggest
from pipelines.runs.store import CURRENT, Store
from pipelines.runs.tracking import progress
from pipelines.video import Video
from tracker.arrays import Shape
from tracker.errors import TrackerError
from tracker.prompts import Prompt
from tracker.results import FrameResult
from tracker.settings import Settings


class StoredRun:
    """The half of `Run` that only reads."""

    def __init__(self, folder: Path, store: Store) -> None:
        self.folder, self.store = folder, store
        self._editing = threading.RLock()
        self._recorded = store.fact("video")
        if self._recorded is None:
            raise store.database.damaged()
        self.shape: Shape = tuple(self._recorded["shape"])
        self.frame_count: int = self._recorded["frame_count"]
        self.frames = range(*store.fact("frames", [self.frame_count]))
        """The frames that have results. Prompts outside them count all the same."""
        self.revision: int = store.fact("revision", 0)
        """Grows with every edit that changes something."""
        self._settings_text: str = store.fact("settings", "{}")
        self._adopt(store.annotations(CURRENT))

    def _adopt(self, annotations: Annotations) -> None:
        plan = Plan(annotations, self._settings_text, self.frames, self.frame_count)
        self._annotations, self._reader = annotations, Reader(self.store, plan, self.shape)

    # What people have said

    @cached_property
    def video(self) -> Video:
        return folders.find_video(self._recorded, self.folder)

    @cached_property
    def settings(self) -> Settings:
        return decode_settings(self._settings_text)

    @property
    def names(self) -> dict[int, str]:
        """Every object's name by id, whether or not it has a prompt yet; "" if it has none."""
        said = self._annotations
        return {i: said.names.get(i, "") for i in said.object_ids}

    @property
    def methods(self) -> dict[int, str]:
        """The methods of the objects that do not use the one in `settings`."""
        return dict(self._annotations.methods)

    def keyframes(self, object_id: int) -> list[int]:
        """The frames on which an object has a prompt."""
        return sorted(frame for frame, i in self._annotations.prompts if i == object_id)

    def prompt(self, frame: int, object_id: int) -> Prompt | None:
        text = self._annotations.prompts.get((frame, object_id))
        return None if text is None else decode_prompt(text, self.shape)

    def prompts(self) -> dict[int, dict[int, Prompt]]:
        """Every prompt, by frame and then id."""
        prompts: dict[int, dict[int, Prompt]] = {}
        for (frame, object_id), text in sorted(self._annotations.prompts.items()):
            prompts.setdefault(frame, {})[object_id] = decode_prompt(text, self.shape)
        return prompts

    def snapshot(self) -> Annotations:
        """The prompts, names and methods as they are now, for `restore`."""
        return self._annotations

    # Results

    def progress(self) -> tuple[int, int]:
        """How many frames are tracked and how many must be; one between keyframes counts twice."""
        return progress(self._reader)

    @property
    def finished(self) -> bool:
        done, total = self.progress()
        return done == total

    def result(self, index: int) -> FrameResult:
        """The best that is known of a frame so far; objects not tracked to it are left out."""
        return self._reader.frame(check_frame(index, self.frame_count))

    def results(self, frames: range | None = None) -> Iterator[FrameResult]:
        """The final results of all frames or some. An unfinished frame raises `TrackerError`."""
        reader = self._reader
        for index in self.frames if frames is None else frames:
            if (result := reader.finished_frame(check_frame(index, self.frame_count))) is None:
                raise TrackerError(
                    f"Frame {index} of {self.folder} is not tracked yet: finish the run with "
                    "`tracker track`, or in the page."
                )
            yield result

    def timeline(self, object_id: int) -> Timeline:
        """An object's status and confidence on every frame, read without any mask."""
        return self._reader.timeline(object_id)

    def review(self, count: int = 5) -> list[Suggestion]:
        """The tracked frames most worth a person's look, best first."""
        reader = self._reader
        timelines = ((i, reader.timeline(i), self.keyframes(i)) for i in reader.plan.stretches)
        return suggest(reader.plan.frames, timelines, count)

    @property
    def fingerprint(self) -> str:
        """Changes whenever an export would."""
        with self._editing:
            span = self.frames.start, self.frames.stop
            rate = [self._recorded["fps"]] if "fps" in self._recorded else []
            prompts = sorted(self._annotations.prompts)
            return digest(sorted(self._reader.plan.keys), prompts, self.names, span, *rate)
