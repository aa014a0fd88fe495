"""What the close-up ground adds to an import of the `pass` sample, and to a still from eye height."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from .. import session
from . import Row
from .process import evaluate

CLOCKS = {"time": time.perf_counter, "processor time": time.process_time}
GROUNDS = ("CLOSE_UP", "FAR_FIELD")


def rows(scratch: Path) -> Iterator[Row]:
    sample = session.write_sample(scratch)
    region, view = sample["region"], next(view for view in sample["views"] if view["name"] == "hairpin")
    operators: Any = bpy.ops
    imports: dict[str, list[list[float]]] = {ground: [] for ground in GROUNDS}
    renders = {}
    for ground in GROUNDS * 3:
        session.reset()
        started = [clock() for clock in CLOCKS.values()]
        operators.import_scene.trackside(filepath=str(scratch), region=region, ground=ground)
        evaluate()
        imports[ground].append([clock() - start for clock, start in zip(CLOCKS.values(), started, strict=True)])
        if ground not in renders:
            renders[ground] = _render_seconds(view)
    for column, name in enumerate(CLOCKS):
        ours, plain = (min(run[column] for run in imports[ground]) for ground in GROUNDS)
        yield Row(f"Importing `pass` with close-up ground, against without: {name}", ours, plain, most=1.25)
    yield Row("A Cycles still of it from eye height: processor time", renders["CLOSE_UP"], renders["FAR_FIELD"], most=2)


def _render_seconds(view: dict[str, Any]) -> float:
    operators: Any = bpy.ops
    scene: Any = bpy.context.scene
    operators.trackside.set_light()
    game = session.addon("stills.space").GameSpace.of(scene)
    eye, target = game.scene_point(view["eye"]), game.scene_point(view["target"])
    scene.camera = session.addon("stills.cameras").add(scene, "Hairpin", eye, target, view["lens_mm"])
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 480, 270
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = 16, False, False
    started = time.process_time()
    operators.render.render()
    return time.process_time() - started
