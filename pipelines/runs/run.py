"""The run, as the command line, the page and Python all use it."""

from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

from pipelines.runs import folder as folders
from pipelines.runs.annotations import Annotations, without
from pipelines.runs.background import Background
from pipelines.runs.codec import encode_settings
from pipelines.runs.database import Database
from pipelines.runs.request import check_range, encode
from pipelines.runs.store import CURRENT, GIVEN, Store
from pipelines.runs.stored import StoredRun
from pipelines.runs.tracking import OnProgress, Tracking
from pipelines.runs.workers import Workers
from pipelines.video import Video, open_video
from tracker.arrays import Image
from tracker.errors import TrackerError
from tracker.prompts import MAX_ID, Prompt
from tracker.results import FrameResult
from tracker.settings import Settings

Location: TypeAlias = str | PathLike[str]


class Run(StoredRun):
    """One video's prompts, settings and results. Every method is safe from any thread.

    `Run.open` reads a run, even while another process tracks it. `Run.edit` also changes and
    tracks it. An edit is on disk when it returns, and tracks nothing until that is asked for.
    """

    def __init__(self, folder: Path, store: Store, closing: ExitStack, writable: bool) -> None:
        super().__init__(folder, store)
        self._closing, self._writable = closing, writable
        self._background = Background()
        self._workers: Workers | None = Workers()

    @classmethod
    def open(cls, folder: Location, video: Video | Location | None = None) -> Self:
        """Read a run as it stands. Its video is found unaided unless it has moved."""
        with ExitStack() as closing:
            return cls._start(Path(folder), video, closing, writable=False)

    @classmethod
    def edit(cls, folder: Location, video: Video | Location | None = None) -> Self:
        """Open a run as its only writer. Given a video, a new or empty folder becomes its run."""
        folder = Path(folder)
        if video is None:
            with cls.open(folder) as existing:
                video = existing.video
        video = as_video(video)
        with ExitStack() as closing:
            closing.callback(folders.claim(folder, video).release)
            return cls._start(folder, video, closing, writable=True)

    @classmethod
    def temporary(cls, video: Video, settings: Settings) -> Self:
        """A run that vanishes on closing, whose settings may hold one's own forces and features."""
        closing, store = ExitStack(), Store(Database(None))
        closing.callback(store.database.close)
        store.save({"video": folders.describe(video, Path())})
        run = cls(Path(), store, closing, writable=True)
        run.video, run.settings = video, settings
        run._workers = None  # another process would not know those forces
        return run

    @classmethod
    def _start(
        cls, folder: Path, video: Video | Location | None, closing: ExitStack, writable: bool
    ) -> Self:
        store = Store(folders.open_database(folder))
        closing.callback(store.database.close)
        run = cls(folder, store, closing, writable)
        if video is not None:
            run.video = folders.check_video(as_video(video), run._recorded, folder)
            if writable and (described := folders.describe(run.video, folder)) != run._recorded:
                store.save({"video": described})
                run._recorded = described
        run._closing = closing.pop_all()
        return run

    def close(self) -> None:
        """Stop tracking and release the run. A finished one forgets what only undo could use."""
        with self._closing:
            self.stop()
            if self._workers:
                self._workers.close()
            if self._writable and self._annotations.prompts and self.finished:
                self.store.prune({*self._reader.plan.keys, *self.store.fact("spared", [])})
            self._writable = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Edits

    def set_prompt(self, frame: int, object_id: int, prompt: Prompt) -> None:
        """Give an object its prompt on a frame, in place of any that it has there."""
        self.correct(encode(self.video, {frame: {object_id: prompt}}))

    def correct(self, corrections: Annotations) -> None:
        """Set several prompts, names and methods in one edit."""
        self._change(lambda old: old.updated(corrections))

    def remove_prompt(self, frame: int, object_id: int) -> None:
        key = frame, object_id
        self._change(lambda old: replace(old, prompts=without(old.prompts, key)))

    def add_object(self, name: str | None = None) -> int:
        """Add an object with no prompt yet, and return its id: the lowest that is free."""
        with self._editing:
            free = set(range(1, MAX_ID + 1)) - set(self._annotations.object_ids)
            if not free:
                raise TrackerError(f"A run holds at most {MAX_ID} objects: delete one first.")
            self.rename(min(free), name or "")
            return min(free)

    def rename(self, object_id: int, name: str) -> None:
        self.correct(encode(self.video, {}, names={object_id: name}))

    def set_method(self, object_id: int, method: str | None) -> None:
        """Give an object its own method or, with None, the run's."""
        if method is None:
            self._change(lambda old: replace(old, methods=without(old.methods, object_id)))
        else:
            self.correct(encode(self.video, {}, methods={object_id: method}))

    def delete_object(self, object_id: int) -> None:
        self._change(lambda old: old.renumbered({object_id: None}))

    def restore(self, snapshot: Annotations) -> None:
        """Go back, or forward, to a snapshot. What was tracked for it since opening is reused."""
        self._change(lambda _: snapshot)

    def configure(
        self,
        given: Annotations | None = None,
        settings: Settings | None = None,
        frames: range | None = None,
    ) -> list[str]:
        """Take a command's prompts, settings and frames, keeping what is None.

        The prompts replace those of the last command, but never a person's edits.
        Returns lines that tell the user what became of both.
        """
        with self._editing:
            text = self._settings_text if settings is None else encode_settings(settings)
            frames = self.frames if frames is None else check_range(frames, self.frame_count)
            before = self.store.annotations(GIVEN)
            now = before if given is None else given
            if (now, text, frames) != (before, self._settings_text, self.frames):
                merged = self._annotations.merged(before, now)
                # A mistyped command must not cost the results of the one before it.
                spared = sorted(self._reader.plan.keys)
                facts = {"settings": text, "frames": [frames.start, frames.stop], "spared": spared}
                self._save(merged, facts, **{GIVEN: (before, now)})
                self._settings_text, self.frames = text, frames
                if settings is not None:
                    self.settings = settings
                self._adopt(merged)
            return [] if given is None else self._annotations.merge_notes(before, now)

    def _change(self, edit: Callable[[Annotations], Annotations]) -> None:
        with self._editing:
            if (edited := edit(self._annotations)) != self._annotations:
                self._save(edited, {})
                self._adopt(edited)

    def _save(
        self,
        annotations: Annotations,
        facts: Mapping[str, object],
        **layers: tuple[Annotations, Annotations],
    ) -> None:
        self._check_writable()
        layers[CURRENT] = self._annotations, annotations
        self.store.save({**facts, "revision": self.revision + 1}, **layers)
        self.revision += 1

    def _check_writable(self) -> None:
        if not self._writable:
            raise TrackerError(f"{self.folder} is not open for changes: use Run.edit.")

    # Tracking

    def track(self, *, threads: int | None = None, on_progress: OnProgress | None = None) -> None:
        """Track whatever the edits so far call for, and return when it is done."""
        self._tracking(threads, on_progress).run()

    def follow(
        self,
        *,
        images: bool = False,
        threads: int | None = None,
        on_progress: OnProgress | None = None,
    ) -> Generator[tuple[FrameResult, Image | None], None, None]:
        """Track lazily, giving each frame's final result in order, with its image if asked."""
        return self._tracking(threads, on_progress).sweep(images)

    def outline(self, frame: int) -> FrameResult:
        """`result`, after working out the outlines of this frame's prompts if need be.

        Clicks that refine a tracked outline show only once tracking has reached their frame.
        """
        for job in self._reader.plan.passes.values():
            if job.keyframe == frame and job.frames.step > 0:
                self._tracking().outline(job)
        return self.result(frame)

    def start(self, near: int = 0) -> None:
        """Track in the background, nearest a frame first. After an edit, call it again."""
        self._background.start(self._tracking(), near)

    def stop(self, wait: bool = True) -> None:
        """End background tracking, which takes a frame or two. Nothing tracked is lost."""
        self._background.stop(wait)

    @property
    def tracking(self) -> bool:
        """Whether background tracking is under way."""
        return self._background.busy

    @property
    def error(self) -> BaseException | None:
        """What ended the latest background tracking early, if anything did."""
        return self._background.error

    def _tracking(
        self, threads: int | None = None, on_progress: OnProgress | None = None
    ) -> Tracking:
        with self._editing:
            self._check_writable()
            return Tracking(
                self._reader, self.video, self.settings, self._workers, threads, on_progress
            )


def as_video(video: Video | Location) -> Video:
    return open_video(Path(video)) if isinstance(video, str | PathLike) else video
