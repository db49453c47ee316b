"""Runs killed at random moments or starved of disk, then resumed: python -m benchmarks.survival

Each must end with the masks and table of an unbroken run. There are three keyframes, so frames
are tracked backward, forward and from both sides, in two processes.
"""

import argparse
import random
import resource
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.long_clips import TRACKER, long_clip, seconds
from pipelines.formats import read_labels

FRAMES, KEYFRAMES = 500, (150, 220, 290)


def exported(run: Path) -> dict[str, bytes]:
    """Masks by their pixels, since the compressor may pack equal ones into different bytes."""
    masks = {path.name: read_labels(path).tobytes() for path in run.glob("masks/*")}
    return masks | {"tracks.csv": (run / "tracks.csv").read_bytes()}


def kill(command: list[str], run: Path, delay: float) -> bool:
    """Kill the command some time after its run appears. False if it had finished by then."""
    with subprocess.Popen([*command, run], stdout=subprocess.DEVNULL) as process:
        while not run.exists() and process.poll() is None:
            time.sleep(0.002)
        try:
            process.wait(delay)
        except subprocess.TimeoutExpired:
            process.kill()
        return process.wait() < 0


def starve(command: list[str], run: Path, size: int) -> str:
    """What the command says when no file may grow past a size, as when the disk fills."""
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
    return subprocess.run([*command, run], capture_output=True, text=True, preexec_fn=limit).stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    kills, chance = parser.parse_args().kills, random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        clip, run = long_clip(scratch, (120, 160), FRAMES, objects=2), scratch / "run"
        (scratch / "keys").mkdir()
        for frame in KEYFRAMES:
            shutil.copy(clip.mask(frame), scratch / f"keys/{frame:05d}.png")
        command = [*TRACKER, "track", str(clip.video), "--keyframes", f"{scratch}/keys", "--out"]
        seconds([*command, scratch / "warming"])
        duration = seconds([*command, scratch / "unbroken"])

        def resumes_alike() -> bool:
            seconds([*command, run])
            same = exported(run) == exported(scratch / "unbroken")
            shutil.rmtree(run)
            return same

        alike = []
        while len(alike) < kills:
            if kill(command, run, chance.uniform(0, duration)):
                alike.append(resumes_alike())
            else:
                shutil.rmtree(run)
        print("| Interruption | Resumed to identical masks and table |\n|---|---|")
        print(f"| Killed at {kills} random moments | {sum(alike)} of {kills} |")
        for size in (1_000, 50_000, 100_000):
            said = starve(command, run, size).strip().replace(name, "")
            print(f"| No room past {size} bytes: `{said}` | {'yes' if resumes_alike() else 'NO'} |")


if __name__ == "__main__":
    main()
