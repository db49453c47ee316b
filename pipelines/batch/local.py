"""Running jobs in processes of this machine.

One dead worker breaks a whole ProcessPoolExecutor and fails its other jobs, so each worker here
has a pipe of its own.
"""

import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from pipelines.batch.job import PROGRESS_SECONDS, Job, Report, lost, run_job
from pipelines.cores import CORES

ATTEMPTS = 3
"""How many workers may die on one job before it has failed."""
WORKER_BYTES = 3 << 29
"""The memory to allow for each worker: ample at 1080p."""


def run_locally(
    jobs: Sequence[Job], out: Path, workers: int | None
) -> Generator[list[Report], None, None]:
    """The reports that have come in, about every `PROGRESS_SECONDS`, until there are no more."""
    count = min(workers or _default_workers(), len(jobs))
    threads = max(CORES // count, 1)
    waiting, deaths = deque(jobs), Counter[str]()
    idle: list[_Worker] = []
    busy: dict[_Worker, Job] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker = idle.pop() if idle else _Worker(out, threads)
                busy[worker] = waiting.popleft()
                worker.start(busy[worker])
            ready = wait([worker.pipe for worker in busy], PROGRESS_SECONDS)
            reports = []
            for worker in [worker for worker in busy if worker.pipe in ready]:
                job = busy.pop(worker)
                if report := worker.report():
                    reports.append(report)
                    idle.append(worker)
                    continue
                deaths[job.name] += 1
                if deaths[job.name] < ATTEMPTS:
                    waiting.appendleft(job)
                else:
                    reports.append(lost(job))
            yield reports
    finally:
        for worker in (*idle, *busy):
            worker.kill()


def _default_workers() -> int:
    """One a core, as far as the memory goes."""
    if not hasattr(os, "sysconf"):
        return CORES
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(min(CORES, memory // WORKER_BYTES), 1)


class _Worker:
    def __init__(self, out: Path, threads: int) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would copy locks that threads hold
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, out, threads), daemon=True)
        self._process.start()
        far_end.close()  # so that the pipe ends when the process does

    def start(self, job: Job) -> None:
        with suppress(OSError):  # it has died, as `report` will find
            self.pipe.send(job)

    def report(self) -> Report | None:
        """None if the process died first."""
        try:
            report: Report = self.pipe.recv()
        except (EOFError, OSError):
            self.kill()
            return None
        return report

    def kill(self) -> None:
        """A run survives this as it does a power cut."""
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection, out: Path, threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(run_job(pipe.recv(), out, threads))


def _end_with_parent() -> None:
    """An orphan would keep its run locked against the next batch."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
