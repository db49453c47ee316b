"""How many threads a job's stages get."""

import os

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(max(CORES, 2), 4)
"""Two let a correction spread both ways at once; each holds decoded frames, so four is enough."""


def beside_tracker(threads: int | None) -> int:
    """A codec's share of a job's threads. With more it would push the tracker off its core."""
    return max((threads or THREADS) - 1, 1)
