"""A forest of 5,000 trees of 400 leaves, from the import to the end of a first small render."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

from .. import session
from . import Row
from .process import cost

BUDGET_MB = 1000


def rows(scratch: Path) -> Iterator[Row]:
    session.write_sample(scratch, "trees", scale=100)
    ours, instanced = (cost(rendering, scratch, realize, repeats=1) for realize in (True, False))
    forest = "5,000 trees of 400 leaves"
    yield Row(f"{forest}: memory added by import and render, against the budget", ours.peak, BUDGET_MB, "MB", 1)
    yield Row(f"{forest}: that memory, against instanced leaves", ours.peak, instanced.peak, "MB")
    yield Row(f"{forest}: import and first render, against instanced leaves", ours.seconds, instanced.seconds)


def rendering(folder: str, realize: bool) -> Callable[[], None]:
    operators: Any = bpy.ops
    scene: Any = bpy.context.scene
    operators.object.camera_add(location=(0, -420, 220), rotation=(1.1, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.clip_end = 2000
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 160, 90
    scene.cycles.samples, scene.cycles.use_denoising = 1, False

    def work() -> None:
        operators.import_scene.trackside(filepath=str(Path(folder, "DataPC_01.forge")))
        if not scene["trackside_realize_crown"]:
            raise RuntimeError("Realize Crown did not turn on by itself")
        scene["trackside_realize_crown"] = realize
        scene.update_tag()
        operators.render.render()

    return work
