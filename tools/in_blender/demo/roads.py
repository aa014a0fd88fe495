"""The sample's guard rail, laid by Trace Road past a junction, and along both edges of a bridge."""

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import session

BEFORE, AFTER, VERGE = 130.0, 45.0, 0.65
"""How far the new rails reach to each side of the junction, and how far they stand from the asphalt, in metres."""


def run(out: Path, width: int = 768, samples: int = 6) -> None:
    operators: Any = bpy.ops
    scene: Any = bpy.context.scene
    with tempfile.TemporaryDirectory() as folder:
        sample = session.write_sample(Path(folder))
        operators.import_scene.trackside(filepath=folder, region=sample["region"], seasons={"SUMMER"}, backdrops=True)
    lane = scene.objects["Road 2 (b)"].data.splines[0].bezier_points
    junction = np.array(lane[0].co)
    rail = next(obj for obj in scene.objects if obj.type == "CURVES" and "guard_rail" in obj.name)

    west, east = junction - (BEFORE, 0, 0), np.add(junction, (AFTER, 10, 0))
    operators.trackside.trace_road(start=west, end=east, side="RIGHT", offset=VERGE, barrier=rail.name)
    for side in ("LEFT", "RIGHT"):
        # The last curve is still selected, so its rail is laid again.
        operators.trackside.trace_road(start=lane[2].co, end=lane[-1].co, side=side, offset=VERGE)
    for obj in [obj for obj in scene.objects if "trackside_track" in obj and "guard_rail" in obj.name]:
        obj.hide_render = True

    eye, target = np.add(junction, (30, 7, 8)), np.add(junction, (-25, -12, 0))
    scene.camera = session.addon("stills.cameras").add(scene, "Trace Road", eye, target, 28)
    operators.trackside.set_light(time_of_day="MORNING")
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.render.filepath = str(out / "trace_road.png")
    bpy.ops.render.render(write_still=True)
