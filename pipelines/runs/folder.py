"""A run's folder: making it, holding its lock, and knowing its video again."""

import json
import os
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from pipelines.runs.database import Database
from pipelines.video import Video, open_video
from tracker.errors import TrackerError

DATABASE, DRAFT, LOCK = "run.db", ".run.db.new", ".run.lock"
_HARMLESS = (DRAFT, ".*.lock", ".*.ledger", ".partial-*", ".DS_Store", "Thumbs.db", "desktop.ini")
"""What an emptied run or a file browser leaves in a folder."""


def open_database(folder: Path) -> Database:
    if not (folder / DATABASE).is_file():
        raise TrackerError(f"{folder} is not a run: give the folder that holds {DATABASE}.")
    return Database(folder / DATABASE)


def claim(folder: Path, video: Video) -> BaseFileLock:
    """Make a run in the folder unless it is one, and become its only writer.

    The system releases the lock when its process ends, however that happens.
    """
    if folder.exists() and not (folder / DATABASE).exists() and not _is_empty(folder):
        raise TrackerError(f"{folder} holds something else: give a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise TrackerError(
            f"{folder} is open in another process: close that, or give another folder."
        ) from None
    try:
        if not (folder / DATABASE).exists():
            facts = {"video": json.dumps(describe(video, folder))}
            Database.create(folder / DATABASE, folder / DRAFT, facts)
    except BaseException:
        lock.release()
        raise
    return lock


def _is_empty(folder: Path) -> bool:
    return folder.is_dir() and all(any(map(entry.match, _HARMLESS)) for entry in folder.iterdir())


def describe(video: Video, folder: Path) -> dict[str, Any]:
    """What a run records of its video. The second path finds it when both have moved together."""
    path = video.path.resolve()
    paths = [str(path)]
    if path.anchor == folder.resolve().anchor:
        paths.append(os.path.relpath(path, folder.resolve()))
    return {
        "identity": video.identity,
        "shape": list(video.shape),
        "frame_count": video.frame_count,
        "paths": paths,
    } | ({"fps": video.given_fps} if video.given_fps else {})


def check_video(video: Video, recorded: dict[str, Any], folder: Path) -> Video:
    if video.identity != recorded["identity"]:
        raise TrackerError(
            f"{folder} is the run of a different video, last seen at {recorded['paths'][0]}: "
            "give that video, or another folder."
        )
    if "fps" in recorded and not video.given_fps:
        video.set_fps(recorded["fps"])
    return video


def find_video(recorded: dict[str, Any], folder: Path) -> Video:
    for path in (folder / name for name in recorded["paths"]):
        if path.exists() and (video := open_video(path)).identity == recorded["identity"]:
            return check_video(video, recorded, folder)
    raise TrackerError(
        f"The video of {folder} is no longer at {recorded['paths'][0]}: "
        "put it back, or give its new place to `tracker track` with this folder as --out."
    )
