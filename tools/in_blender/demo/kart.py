"""A real track of SuperTuxKart's, with one of its own barriers laid along a new curve, and stills along its lap."""

from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Curve, Object
from mathutils import Vector

from ... import kart
from .. import session

TRACK, BARRIER = "cornfield_crossing", "stklib_logBarrier_a_main"
CREDIT = "Cornfield Crossing, by Jean-Manuel Clémençon and the SuperTuxKart team, CC BY-SA 4.0"
STRETCH = slice(1, 16, 2)
"""The points of the driveline beside which the barrier goes."""
VERGE = 1.0
RESOLUTION, SAMPLES = (768, 432), 8


def run(out: Path) -> None:
    if not (tracks := kart.fetched()):
        print(f"{kart.MISSING}, so the demo shows only the synthetic samples")
        return
    operators: Any = bpy.ops
    scene, folder = bpy.data.scenes[0], out / "kart"
    operators.import_scene.trackside(filepath=str(tracks / TRACK))
    lap = cast(Curve, bpy.data.objects["Driveline"].data).splines[0].points
    middles, half_widths = np.array([point.co[:3] for point in lap]), np.array([point.radius for point in lap])
    lefts = np.cross((0, 0, 1), np.gradient(middles, axis=0))
    lefts /= np.linalg.norm(lefts, axis=1, keepdims=True)

    edge = (middles + lefts * (half_widths + VERGE)[:, None])[STRETCH]
    operators.trackside.lay(curve=_curve_on(bpy.data.objects[f"{TRACK}_track"], edge.tolist()).name, module=BARRIER)

    eye = middles[0] - lefts[0] * 2 + (0, 0, 2.6)
    scene.camera = session.addon("stills.cameras").add(scene, "Barrier", eye, edge[3] - lefts[0] * 3, 26)
    operators.trackside.cameras_along_race_line(spacing=400, eye_height=2.0)
    scene.render.engine = "CYCLES"  # type: ignore[assignment]
    folder.mkdir(exist_ok=True)
    (folder / "credit.txt").write_text(f"{CREDIT}\n", encoding="utf-8")
    # Without this, a second run would leave a .blend1.
    (folder / f"{TRACK}.blend").unlink(missing_ok=True)
    operators.wm.save_as_mainfile(filepath=str(folder / f"{TRACK}.blend"))
    operators.trackside.render_stills(
        directory=str(folder), resolution=RESOLUTION, samples=SAMPLES, existing="OVERWRITE"
    )


def _curve_on(ground: Object, points: list[list[float]]) -> Object:
    """What an artist would draw with snapping on."""
    data = bpy.data.curves.new("New Barrier", "CURVE")
    data.dimensions, spline = "3D", data.splines.new("BEZIER")
    spline.bezier_points.add(len(points) - 1)
    bpy.data.scenes[0].view_layers[0].update()
    for own, (x, y, z) in zip(spline.bezier_points[:], points, strict=True):
        is_hit, place, *_ = ground.ray_cast(Vector((x, y, z + 3)), Vector((0, 0, -1)))
        own.co, own.handle_left_type, own.handle_right_type = place if is_hit else (x, y, z), "AUTO", "AUTO"
    curve = bpy.data.objects.new(data.name, data)
    bpy.data.scenes[0].collection.objects.link(curve)
    return curve
