"""A guard rail of the sample track, before and after it is re-laid to narrow the road on a bend."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import session

SWERVE, LENGTH = 3.2, 36.0
"""How far the new line cuts into the road, and over what distance, in metres."""


def run(out: Path, width: int = 768, samples: int = 6) -> None:
    operators: Any = bpy.ops
    scene = bpy.context.scene
    curves = session.addon("styles.curves")
    with tempfile.TemporaryDirectory() as folder:
        sample = session.write_sample(Path(folder))
        operators.import_scene.trackside(filepath=folder, region=sample["region"], seasons={"AUTUMN"}, backdrops=True)
    rail, index, middle = _find_bend(scene)
    operators.trackside.set_light(time_of_day="AFTERNOON")

    course = curves.read(rail, curves.world_matrix(rail))[index]
    (behind, _, left, _), (ahead, *_) = course.frames([middle - 0.75 * LENGTH, middle])
    # The posts stand behind the rail, so the road lies on the other side.
    runs = session.addon("scene.runs")
    module = runs.module_of(runs.hosts_of(rail)[0]).data
    inward = -np.sign(curves.column(module.vertices, "co", 3)[:, 1].mean())
    eye = behind + left * inward * 5.5 + (0, 0, 3.2)
    scene.camera = session.addon("stills.cameras").add(scene, "Re-lay", eye, ahead + left * inward * 2, 32)
    scene.render.engine = "CYCLES"  # type: ignore[assignment]
    scene.cycles.samples = samples
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.render.use_persistent_data = True
    _render(scene, out / "relay_before.png")

    operators.trackside.relay(source=rail.name)
    assert bpy.context.active_object
    _swerve(bpy.context.active_object, ahead, inward)
    _render(scene, out / "relay_after.png")


def _find_bend(scene: Scene) -> tuple[Any, int, float]:
    """The path, the spline and the distance at which a guard rail turns by about 45° along the swerve."""
    curves, candidates = session.addon("styles.curves"), []
    for path in (obj for obj in scene.objects if obj.type == "CURVES" and "guard_rail" in obj.name):
        for index, course in enumerate(curves.read(path)):
            for middle in np.arange(LENGTH * 0.75, course.length() - LENGTH / 2, 4).tolist():
                tangents = course.frames([middle - LENGTH / 2, middle + LENGTH / 2])[:, 1]
                candidates.append((abs(tangents[0] @ tangents[1] - 0.7), path.name, index, middle))
    _, name, index, middle = min(candidates)
    return scene.objects[name], index, middle


def _swerve(curve: Object, place: Any, inward: float) -> None:
    """What an artist would do by dragging a few points."""
    from trackside.spline import Spline

    curves, local = session.addon("styles.curves"), (place - np.array(curve.location)).tolist()
    splines = curves.read(curve)
    index = min(range(len(splines)), key=lambda index: splines[index].nearest(local)[1])
    course = splines[index]
    distances = np.linspace(0, course.length(), round(course.length() / 3))
    points, _, lefts, ups = course.frames(distances).transpose(1, 0, 2)
    share = np.clip((distances - course.nearest(local)[0]) / LENGTH, -0.5, 0.5)
    points = points + lefts * (inward * SWERVE * np.cos(np.pi * share) ** 2)[:, None]
    reach = np.gradient(points, axis=0) / 3
    curves.replace(curve, [index], [Spline(points, left=points - reach, right=points + reach).banked(ups).simplified()])


def _render(scene: Scene, path: Path) -> None:
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
