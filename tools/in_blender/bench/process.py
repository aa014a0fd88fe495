"""Running one case in a Blender of its own, because a peak of memory cannot be reset and freed memory is kept."""

import gc
import importlib
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import bpy
import psutil

from ...environment import ROOT
from .. import session

MB = 1e6


@dataclass
class Cost:
    seconds: float
    peak: float
    """The most megabytes that the process held, less what it held before."""
    finished: float
    """The same at the end."""


Case = Callable[..., Callable[[], object]]
"""A function of a module, which takes JSON values, prepares, and returns the work to measure."""


def cost(
    case: Case,
    *arguments: Any,
    repeats: int = 3,
    threads: int | None = None,
    timeout: float | None = None,
    **options: Any,
) -> Cost:
    """That of the run with the median time; infinite if one passes the timeout."""
    env = os.environ | {"BENCH_CACHE": os.environ["TRACKSIDE_CACHE"], "RAYON_NUM_THREADS": str(threads or 0)}
    call, runs = json.dumps([case.__module__, case.__name__, arguments, options], default=str), []
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "cost.json")
        for _ in range(repeats):
            command = [sys.executable, "-m", __name__, call, str(result)]
            try:
                subprocess.run(command, cwd=ROOT, env=env, check=True, stdout=subprocess.DEVNULL, timeout=timeout)
            except subprocess.TimeoutExpired:
                return Cost(math.inf, math.inf, math.inf)
            runs.append(Cost(**json.loads(result.read_text(encoding="utf-8"))))
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def evaluate() -> None:
    bpy.context.evaluated_depsgraph_get().update()


def _peak() -> float:
    if sys.platform == "linux":
        # The figure of `getrusage` is inherited from the parent there.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    elif sys.platform == "win32":  # noqa: RET505
        return float(psutil.Process().memory_info().peak_wset)
    else:
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _measure() -> None:
    module, name, arguments, options = json.loads(sys.argv[1])
    os.environ["TRACKSIDE_CACHE"] = os.environ["BENCH_CACHE"]
    work = getattr(importlib.import_module(module), name)(*arguments, **options)
    gc.collect()
    before, started = psutil.Process().memory_info().rss, time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    found = Cost(seconds, (_peak() - before) / MB, (psutil.Process().memory_info().rss - before) / MB)
    Path(sys.argv[2]).write_text(json.dumps(asdict(found)), encoding="utf-8")


if __name__ == "__main__":
    session.run_main(_measure)
