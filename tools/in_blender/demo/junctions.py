"""A diamond crossing of two railways, and a bend of the sample track repainted with decals."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import session

BEND = 64.0
"""The length of road that is repainted, in metres."""


def run(out: Path, width: int = 704, samples: int = 5) -> None:
    _rail_crossing()
    _render(out / "rail_crossing.png", width, samples)
    session.reset()
    _repainted_bend()
    _render(out / "repainted_bend.png", width, samples)


def _curve(name: str, points: Any, preset: str) -> Any:
    """A smooth curve through some points, with a preset. Returns its first layer."""
    from trackside.spline import Spline

    scene = bpy.context.scene
    operators: Any = bpy.ops
    reach = np.gradient(points, axis=0) / 3
    course = Spline(points, left=points - reach, right=points + reach)
    curve = session.addon("styles.curves").create(name, [course], (0, 0, 0), scene.collection)
    operators.trackside.style_preset(curve=curve.name, preset=preset)
    return curve.trackside_style.layers[0]


def _rail_crossing() -> None:
    scene = bpy.context.scene
    operators: Any = bpy.ops
    along = np.linspace(-40, 40, 17)
    _curve("Main Line", np.column_stack([along, 0 * along, 0 * along]), "RAIL_CROSSING")
    _curve("Branch", np.column_stack([along, 0.6 * along + 0.004 * along**2, 0 * along]), "RAIL_CROSSING")
    operators.mesh.primitive_plane_add(size=400)
    scene.objects["Plane"].data.materials.append(
        session.addon("styles.library").find_block("Material", "Weathered Timber")
    )
    operators.trackside.set_light(time_of_day="AFTERNOON", haze=False)
    scene.camera = session.addon("stills.cameras").add(scene, "Crossing", (-7.5, -7.2, 7.2), (-1.1, -0.7, 0.4), 36)


def _repainted_bend() -> None:
    scene = bpy.context.scene
    operators: Any = bpy.ops
    with tempfile.TemporaryDirectory() as folder:
        sample = session.write_sample(Path(folder), scale=0.1)
        operators.import_scene.trackside(filepath=folder, region=sample["region"], seasons={"SUMMER"})
        race = session.addon("stills.polylines").of_race_line(scene, next(Path(folder).rglob("*.owt")))
    points, _, lefts, _ = _find_bend(race.points).transpose(1, 0, 2)
    inward = np.sign((points[-1] - points[0]) @ lefts[0])

    _curve("Patches", points, "PATCHES").side_offset = -1.5
    swing = np.cos(np.linspace(0, 2 * np.pi, len(points)))[:, None]
    _curve("Tyre Marks", points - lefts * inward * 1.3 * swing, "TYRE_MARKS")
    dashes = _curve("Dashes", points, "DASHED_LINE")
    dashes.side_offset, dashes.mirror, dashes.decals.length, dashes.decals.spacing = 0.4, "BOTH", 1, 1
    edges = _curve("Edges", points, "SOLID_LINE")
    edges.side_offset, edges.mirror, edges.decals.components[0].width = 2.85, "BOTH", 0.25
    edges.decals.components[0].material = next(each for each in bpy.data.materials if "yellow_line" in each.name)
    arrows = _curve("Arrows", points, "ARROWS")
    arrows.side_offset, arrows.trim_start, arrows.decals.spacing = 1.6, 12, 8
    arrows.decals.components[0].frame = 1 if inward > 0 else 2

    operators.trackside.set_light(time_of_day="NOON", haze=False)
    middle = len(points) // 2
    apex, within = points[middle], lefts[middle] * inward
    eye = points[middle - 5] - 3 * within + (0, 0, 13)
    scene.camera = session.addon("stills.cameras").add(scene, "Bend", eye, apex + 2 * within, 24)


def _find_bend(line: Any) -> Any:
    """Frames 4 m apart on the race line, along a stretch whose middle half turns by about 70°."""
    from trackside.spline import Spline

    course = Spline(line, order=4)
    frames, steps = course.frames(np.arange(0, course.length(), 4)), round(BEND / 4)
    tangents = frames[steps // 4 : -(steps // 4), 1]
    turns = (tangents[steps // 2 :] * tangents[: -(steps // 2)]).sum(axis=1)
    return frames[abs(turns - 0.34).argmin() :][: steps + 1]


def _render(path: Path, width: int, samples: int) -> None:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"  # type: ignore[assignment]
    scene.cycles.samples = samples
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = width, width * 9 // 16, str(path)
    bpy.ops.render.render(write_still=True)
