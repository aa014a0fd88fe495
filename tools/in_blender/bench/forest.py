"""A forest of 5,000 trees of 400 leaves, from the import to the end of a first small render.

Each case runs in a process of its own, because a peak of memory cannot be reset.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ...environment import ROOT
from .. import session
from . import Row

BUDGET_MB = 1000


def rows(scratch: Path) -> Iterator[Row]:
    session.write_sample(scratch, "trees", scale=100)
    (seconds, memory), (instanced_seconds, instanced_memory) = (_case(scratch, way) for way in ("default", "instanced"))
    forest = "5,000 trees of 400 leaves"
    yield Row(f"{forest}: memory added by import and render, against the budget", memory, BUDGET_MB, "MB")
    yield Row(f"{forest}: that memory, against instanced leaves", memory, instanced_memory, "MB")
    yield Row(f"{forest}: import and first render, against instanced leaves", seconds, instanced_seconds)


def _case(scratch: Path, way: str) -> list[float]:
    subprocess.run([sys.executable, "-m", __name__, str(scratch), way], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return list(json.loads((scratch / f"{way}.json").read_text()))


def _megabytes(field: str) -> float:
    """A figure of Linux's account of this process: VmRSS is its memory now, and VmHWM the most that it has had."""
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(fields[field].split()[0]) * 1024 / 1e6


def _measure() -> None:
    scratch, way = Path(sys.argv[1]), sys.argv[2]
    operators: Any = bpy.ops
    scene: Any = bpy.context.scene
    operators.object.camera_add(location=(0, -420, 220), rotation=(1.1, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.clip_end = 2000
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 160, 90
    scene.cycles.samples, scene.cycles.use_denoising = 1, False

    before, started = _megabytes("VmRSS"), time.perf_counter()
    operators.import_scene.trackside(filepath=str(scratch / "DataPC_01.forge"))
    if not scene["trackside_realize_crown"]:
        raise RuntimeError("Realize Crown did not turn on by itself")
    scene["trackside_realize_crown"] = way == "default"
    scene.update_tag()
    operators.render.render()
    figures = [time.perf_counter() - started, _megabytes("VmHWM") - before]
    (scratch / f"{way}.json").write_text(json.dumps(figures))


if __name__ == "__main__":
    session.run_main(_measure)
