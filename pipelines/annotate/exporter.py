"""Exports in the background, each to its fixed place in the run's folder."""

import threading
from concurrent.futures import CancelledError
from pathlib import Path
from typing import NamedTuple

from pipelines.finishing import export_place, finish
from pipelines.runs import Run


class Export(NamedTuple):
    """One that is complete."""

    format: str
    path: Path
    notes: list[str]
    revision: int


class Exporter:
    """Writes one export at a time, tracking whatever that still needs."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._thread: threading.Thread | None = None
        self._cancelled = threading.Event()
        self._written: Export | None = None
        self.frames_written = 0
        self.error: Exception | None = None

    @property
    def busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    @property
    def latest(self) -> Export | None:
        """The last export, unless an edit has come since."""
        written = self._written
        return written if written and written.revision == self._run.revision else None

    def start(self, name: str) -> None:
        path = export_place(self._run, name).resolve()
        self._written, self.error, self.frames_written = None, None, 0
        self._cancelled.clear()
        self._thread = threading.Thread(target=self._write, args=(name, path))
        self._thread.start()

    def cancel(self) -> None:
        self._cancelled.set()
        if self._thread:
            self._thread.join()

    def _write(self, name: str, path: Path) -> None:
        try:
            notes = finish(self._run, [name], on_progress=self._note_progress)
            self._written = Export(name, path, notes, self._run.revision)
        except CancelledError:
            pass
        except Exception as error:
            self.error = error

    def _note_progress(self, stage: str, done: int, total: int) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        if stage == "Exporting":
            self.frames_written = done
