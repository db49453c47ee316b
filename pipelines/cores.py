"""How many threads a job's stages get."""

import os

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(max(CORES, 2), 4)
"""Two let a correction spread both ways at once; each holds decoded frames, so four is enough."""
_LARGE_FRAME = 3_000_000
"""In pixels: beyond this a codec has more to do than the tracker."""


def beside_tracker(threads: int | None, shape: tuple[int, int]) -> int:
    """A codec's share of a job's threads. With more it would push the tracker off its core."""
    return max((threads or THREADS) - (shape[0] * shape[1] < _LARGE_FRAME), 1)
