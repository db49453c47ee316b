"""Doing the passes that a plan still lacks: nearest a frame first, or in step with the video."""

import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from typing import TypeAlias

from pipelines.cores import CORES, THREADS, beside_tracker
from pipelines.runs.images import Images
from pipelines.runs.passes import Runner, new_tracker
from pipelines.runs.plan import Pass, Stretch
from pipelines.runs.reading import Reader
from pipelines.runs.threads import pool
from pipelines.runs.workers import Workers
from pipelines.video import Video
from tracker.arrays import Image
from tracker.results import FrameResult
from tracker.settings import Settings

OnProgress: TypeAlias = Callable[[int, int], None]
"""Told, from any thread, how many frames of all passes are tracked and how many there are."""

FRAMES_WORTH_A_PROCESS = 400
"""With less to track beside other work, starting a worker takes longer than it saves."""


def progress(reader: Reader) -> tuple[int, int]:
    """How many frames of the plan's passes are tracked, and how many there are."""
    stored, passes = reader.store.lengths(), reader.plan.passes.values()
    done = sum(min(stored.get(job.key, 0), len(job.frames)) for job in passes)
    return done, sum(len(job.frames) for job in passes)


class Tracking:
    """One attempt at finishing a plan, by `run` or by `sweep`. Any thread may set `stop`."""

    def __init__(
        self,
        reader: Reader,
        video: Video,
        settings: Settings,
        workers: Workers | None,
        threads: int | None = None,
        on_progress: OnProgress | None = None,
    ) -> None:
        self.stop = threading.Event()
        self._reader, self._store, self._plan = reader, reader.store, reader.plan
        self._video, self._settings = video, settings
        self._images, self._in_order = Images(video, beside_tracker(threads, video.shape)), True
        self._threads, self._on_progress = threads or THREADS, on_progress
        self._workers, self._own_tracker = workers, threading.Lock()
        self._tasks: dict[str, Future[None]] = {}
        # These describe the store as it is when the work begins.
        self._stored: dict[str, int] = {}
        self._pending: list[Pass] = []
        self._spread = False
        """Whether passes go to other processes."""
        self._done = self._total = 0
        self._counting = threading.Lock()

    def run(self, near: int | None = None) -> None:
        """Track everything: in order, or starting with the passes that come closest to a frame."""
        self._in_order = near is None
        with self._working() as threads:
            self._submit(threads, self._pending if near is None else self._nearest_first(near))
            joins = [
                threads.submit(self._settle, stretch, part)
                for stretch, part in self._plan.needed()
                if len(stretch.passes) == 2
            ]
            finished, _ = wait([*self._tasks.values(), *joins], return_when=FIRST_EXCEPTION)
            for task in finished:
                task.result()

    def sweep(self, images: bool) -> Generator[tuple[FrameResult, Image | None], None, None]:
        """Each frame's final result in order, with its image if asked for or at hand.

        Forward passes are stepped here, so that one decoding serves them all and the caller.
        The others run on threads, and are waited for at the first frame that needs them. If there
        is enough to do side by side, all of them do.
        """
        frames = self._plan.frames
        with self._working() as threads:
            swept = {} if self._spread else self._sweepable()
            self._submit(threads, [p for p in self._pending if swept.get(p.keyframe) is not p])
            runners: list[Runner] = []
            with closing(self._images.stream(frames)) as decoded:
                for index in frames:
                    image = next(decoded) if images or swept else None
                    if index in swept:
                        self._await((job := swept[index]).refined.values())
                        runners.append(self._runner(job))
                    for runner in runners:
                        if image is not None and index in runner.remaining:
                            self._step(runner, image)
                    runners = [runner for runner in runners if runner.remaining]
                    yield self._finish(index), image

    def outline(self, job: Pass) -> None:
        """Do only a pass's keyframe, unless it refines an outline that is not tracked yet."""
        shape = self._reader.shape
        ready = all(self._store.result(k, i, job.keyframe, shape) for i, k in job.refined.items())
        if ready and not self._store.lengths().get(job.key):
            self._runner(job).step(self._video.frame(job.keyframe).image)
            self._store.database.commit()

    @contextmanager
    def _working(self) -> Iterator[ThreadPoolExecutor]:
        self._stored = defaultdict(int, self._store.lengths())
        passes = self._plan.passes.values()
        self._pending = [job for job in passes if self._stored[job.key] < len(job.frames)]
        self._done, self._total = progress(self._reader)
        self._spread = self._is_worth_processes()
        self._count(0)
        try:
            with pool(self._threads) as threads:
                try:
                    yield threads
                finally:
                    self.stop.set()
        finally:
            self._store.database.commit()

    def _is_worth_processes(self) -> bool:
        """A person who works meanwhile is other work too: the page must not wait for the lock."""
        lengths = sorted(len(job.frames) - self._stored[job.key] for job in self._pending)
        beside = sum(lengths[:-1] if self._in_order else lengths)
        cores = min(self._threads, CORES)
        return bool(self._workers) and cores > 1 and beside >= FRAMES_WORTH_A_PROCESS

    def _sweepable(self) -> dict[int, Pass]:
        """By keyframe, the forward passes that start within the frames and that none waits for."""
        awaited = {key for job in self._pending for key in job.refined.values()}
        return {
            job.keyframe: job
            for job in self._pending
            if job.frames.step > 0 and job.keyframe in self._plan.frames and job.key not in awaited
        }

    def _nearest_first(self, near: int) -> list[Pass]:
        distances = {}
        for job in self._pending:
            first, last = sorted((job.frames[self._stored[job.key]], job.frames[-1]))
            distances[job.key] = max(first - near, near - last, 0)
        for job in reversed(self._pending):
            for earlier in job.refined.values():
                distances[earlier] = min(distances.get(earlier, 0), distances[job.key])
        # The sort is stable, so each pass stays after those that it refines.
        return sorted(self._pending, key=lambda job: distances[job.key])

    def _submit(self, threads: ThreadPoolExecutor, jobs: Iterable[Pass]) -> None:
        for job in jobs:
            self._tasks[job.key] = threads.submit(self._complete, job)

    def _await(self, keys: Iterable[str]) -> None:
        for key in keys:
            if key in self._tasks:
                self._tasks[key].result()

    def _start(self, job: Pass, stack: ExitStack) -> tuple[Runner, Iterator[Image | None]]:
        """A runner and its images: in this process, unless that is better left to other work."""
        here = self._in_order and self._own_tracker.acquire(blocking=False)
        if here:
            stack.callback(self._own_tracker.release)
        elif self._spread and self._workers:
            lent = self._workers.tracker(self._video, self._settings, job.methods)
            if worker := stack.enter_context(lent):
                runner = Runner(job, self._store, self._video, worker)
                return runner, worker.read(runner.remaining, self._in_order)
        runner = self._runner(job)
        images = self._images.of(runner.remaining, self._in_order)
        return runner, stack.enter_context(closing(images))

    def _runner(self, job: Pass) -> Runner:
        return Runner(job, self._store, self._video, new_tracker(job, self._settings))

    def _complete(self, job: Pass) -> None:
        self._await(job.refined.values())
        if self.stop.is_set():
            return
        with ExitStack() as stack:
            runner, images = self._start(job, stack)
            for image in images:
                self._step(runner, image)
                if self.stop.is_set() and runner.remaining:
                    runner.checkpoint()
                    return

    def _step(self, runner: Runner, image: Image | None) -> None:
        job, index = runner.job, runner.remaining[0]
        runner.step(image)
        if job.frames.index(index) >= self._stored[job.key]:
            self._count(1)
        if index + job.frames.step not in range(self._video.frame_count):  # it can never go on
            self._store.drop_checkpoint(job.key)

    def _settle(self, stretch: Stretch, part: range) -> None:
        self._await(stretch.passes)
        if len(self._store.verdicts(stretch.key, stretch.object_id, part)) < len(part):
            for index in part:
                if self.stop.is_set():
                    return
                self._reader.settle(stretch, index)

    def _finish(self, index: int) -> FrameResult:
        for stretch in self._plan.at(index):
            self._await(stretch.passes)
            if len(stretch.passes) == 2:
                self._reader.settle(stretch, index)
        if (result := self._reader.finished_frame(index)) is None:
            raise self._store.database.lacking()
        return result

    def _count(self, steps: int) -> None:
        with self._counting:
            self._done += steps
            if self._on_progress:
                self._on_progress(self._done, self._total)
