"""`build.py bench`: every figure is a ratio of two things measured in the same run."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Row:
    measure: str
    ours: float
    baseline: float
    unit: str = "s"
    """Of `ours` and `baseline`. The table shows their ratio."""


def best_time(work: Callable[[], object], prepare: Callable[[], object] = lambda: None, repeats: int = 3) -> float:
    """The shortest of several runs in seconds, which is the one least disturbed by the rest of the machine."""
    times = []
    for _ in range(repeats):
        prepare()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
