"""A run's SQLite file: its format, its transactions and its errors."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tracker.errors import TrackerError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"LSTr")
COMMIT_SECONDS = 1.0
"""How long results may wait for their commit."""
BUSY_SECONDS = 60.0
"""How long a reader waits for the writer's commit, and the writer for a reader."""

SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL, seal INTEGER NOT NULL);
CREATE TABLE annotations (
    layer TEXT, kind TEXT, object INTEGER, frame INTEGER, value TEXT NOT NULL,
    seal INTEGER NOT NULL, PRIMARY KEY (layer, kind, object, frame));
CREATE TABLE sources (id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, length INTEGER NOT NULL);
CREATE TABLE results (
    source INTEGER, object INTEGER, frame INTEGER,
    status TEXT NOT NULL CHECK (status IN ('keyframe', 'tracked', 'uncertain', 'absent')),
    confidence REAL NOT NULL, x0 INTEGER, y0 INTEGER, x1 INTEGER, y1 INTEGER, patch BLOB,
    seal INTEGER NOT NULL, PRIMARY KEY (source, object, frame));
CREATE TABLE checkpoints (
    source INTEGER PRIMARY KEY, code TEXT NOT NULL, length INTEGER NOT NULL, state BLOB NOT NULL);
"""


def sealed(*values: object) -> tuple[object, ...]:
    """A row with its checksum. SQLite checks the structure of its file, but not the values."""
    return *values, zlib.crc32(ascii(values).encode())


class Database:
    """One connection that threads share, so each sees what the others have not yet committed.

    It keeps SQLite's rollback journal: a write-ahead log needs memory shared between all
    processes, which the machines that mount one network drive do not have.
    """

    def __init__(self, path: Path | None) -> None:
        """Open an existing file or, with no path, a temporary database that vanishes on close."""
        self.name = str(path or "The temporary run")
        self._lock = threading.RLock()
        self._begun = 0.0
        self._failure: TrackerError | None = None
        # Even a reader opens for writing, to roll back what a killed writer left half done.
        address = f"{path.absolute().as_uri()}?mode=rw" if path else ""
        with self._explained():
            self._connection = sqlite3.connect(
                address, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
            )
            try:
                if path is None:
                    self._connection.executescript(SCHEMA)
                self._check()
                # In this journal mode only EXTRA makes a commit outlast a power cut just after it.
                self._connection.execute("PRAGMA synchronous = EXTRA")
            except BaseException:
                self._connection.close()
                raise

    @staticmethod
    def create(path: Path, draft: Path, facts: Mapping[str, str]) -> None:
        """Make the file under another name first, so that it is never seen half made."""
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
            connection.executescript(SCHEMA)
            connection.executemany(
                "INSERT INTO facts VALUES (?, ?, ?)", [sealed(*fact) for fact in facts.items()]
            )
            with draft.open("wb") as file:
                file.write(connection.serialize())
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)

    def query(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(statement, values).fetchall()

    def unsealed(self, statement: str, *values: object) -> list[Any]:
        """The rows of a query for `sealed` rows, checked and without their checksums."""
        rows = self.query(statement, *values)
        if any(sealed(*row[:-1]) != row for row in rows):
            raise self.damaged()
        return [row[:-1] for row in rows]

    @contextmanager
    def batch(self) -> Iterator[sqlite3.Connection]:
        """Write what can be computed again; it is committed with the writes around it."""
        with self._lock, self._explained():
            if not self._connection.in_transaction:
                self._connection.execute("BEGIN IMMEDIATE")
                self._begun = time.monotonic()
            try:
                yield self._connection
                if time.monotonic() - self._begun > COMMIT_SECONDS:
                    self._connection.commit()
            except sqlite3.Error:  # which may or may not have ended the transaction
                self._connection.rollback()
                raise

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing, and have it on disk on return."""
        with self._lock, self._explained():
            self._connection.commit()
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection

    def commit(self) -> None:
        with self._lock, self._explained():
            self._connection.commit()

    def shrink(self) -> None:
        """Give the space of deleted rows back to the file system."""
        with self._lock, self._explained():
            if self.query("PRAGMA freelist_count") != [(0,)]:
                self._connection.executescript("PRAGMA incremental_vacuum")

    def close(self) -> None:
        with self._lock, closing(self._connection):
            self.commit()

    def damaged(self) -> TrackerError:
        return TrackerError(
            f"{self.name} is damaged or is not a run's database: "
            "restore it from a backup, or track into another folder."
        )

    def lacking(self) -> TrackerError:
        """Why a result is missing. One thread's failed write rolls back the others' too."""
        return TrackerError(*self._failure.args) if self._failure else self.damaged()

    def _check(self) -> None:
        [(application,)] = self.query("PRAGMA application_id")
        [(version,)] = self.query("PRAGMA user_version")
        if application == APPLICATION_ID and version > FORMAT_VERSION:
            raise TrackerError(
                f"{self.name} has format {version}, and this version reads up to "
                f"{FORMAT_VERSION}: upgrade levelset-tracker."
            )
        if application != APPLICATION_ID or self.query("PRAGMA quick_check(1)") != [("ok",)]:
            raise self.damaged()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            # The low byte of an extended result code is the primary one.
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if remedy is None:
                raise self.damaged() from error
            self._failure = TrackerError(f"{self.name}: {error}: {remedy}, then try again.")
            raise self._failure from error


_REMEDIES = {
    sqlite3.SQLITE_FULL: "free some space",
    sqlite3.SQLITE_IOERR: "check the drive and its free space",
    sqlite3.SQLITE_BUSY: "close the other program that has it open",
    sqlite3.SQLITE_READONLY: "make the run's folder writable",
    sqlite3.SQLITE_CANTOPEN: "check the run's permissions and the free space",
}
