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
    most: float | None = None
    """The target for that ratio."""
    least: float = 0.0

    def __str__(self) -> str:
        def figure(value: float) -> str:
            return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"

        def ratio(value: float) -> str:
            return f"1/{1 / value:.3g}" if value < 0.6 else f"{value:.3g}"

        found = self.ours / self.baseline
        target = ""
        if self.most:
            target = f"{self.least} to {self.most}" if self.least else f"at most {ratio(self.most)}"
            target += "" if self.least <= found <= self.most else ", missed"
        sides = (f"{figure(value)} {self.unit}" for value in (self.ours, self.baseline))
        return f"| {' | '.join([self.measure, *sides, ratio(found), target])} |"


def best_time(
    work: Callable[[], object],
    prepare: Callable[[], object] = lambda: None,
    repeats: int = 3,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """The shortest of several runs in seconds, which is the one least disturbed by the rest of the machine."""
    times = []
    for _ in range(repeats):
        prepare()
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)
