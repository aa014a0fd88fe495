"""What the close-up ground adds to an import of four seasons, and to a still from eye height."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from .. import session
from . import Row, best_time
from .cases import written
from .process import evaluate

GROUNDS = ("CLOSE_UP", "FAR_FIELD")
OPERATORS: Any = bpy.ops


def _import(folder: Path, region: list[float], ground: str) -> None:
    OPERATORS.import_scene.trackside(filepath=str(folder), region=region, ground=ground)
    evaluate()


def _imports(name: str, folder: Path, region: list[float]) -> Row:
    """In turn, so that both sides meet the same load on the machine."""
    times = [best_time(partial(_import, folder, region, own), session.reset, repeats=1) for own in GROUNDS * 4]
    return Row(
        f"Importing `{name}` with close-up ground, against without", min(times[::2]), min(times[1::2]), most=1.25
    )


def rows(scratch: Path) -> Iterator[Row]:
    yield _imports("suburb", *written(scratch / "suburb", "suburb"))
    sample = session.write_sample(folder := scratch / "pass")
    yield _imports("pass", folder, sample["region"])
    view, renders = next(view for view in sample["views"] if view["name"] == "hairpin"), []
    for ground in GROUNDS:
        session.reset()
        _import(folder, sample["region"], ground)
        renders.append(_render_seconds(view))
    yield Row("A Cycles still of `pass` from eye height: processor time", renders[0], renders[1], most=2)


def _render_seconds(view: dict[str, Any]) -> float:
    scene: Any = bpy.context.scene
    OPERATORS.trackside.set_light()
    game = session.addon("stills.space").GameSpace.of(scene)
    eye, target = game.scene_point(view["eye"]), game.scene_point(view["target"])
    scene.camera = session.addon("stills.cameras").add(scene, "Hairpin", eye, target, view["lens_mm"])
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 480, 270
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = 16, False, False
    started = time.process_time()
    OPERATORS.render.render()
    return time.process_time() - started
