"""A real track of SuperTuxKart's, with one of its barriers laid by Trace Road, and stills along its lap."""

from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Curve

from ... import kart
from .. import session

TRACK, BARRIER = "cornfield_crossing", "stklib_logBarrier_a_main"
CREDIT = "Cornfield Crossing, by Jean-Manuel Clémençon and the SuperTuxKart team, CC BY-SA 4.0"
STRETCH = 1, 15
"""The points of the driveline between which the barrier goes."""
VERGE = 1.0
RESOLUTION, SAMPLES = (768, 432), 8


def run(out: Path) -> None:
    tracks = kart.found()
    assert tracks
    operators: Any = bpy.ops
    scene, folder = bpy.data.scenes[0], out / "kart"
    operators.import_scene.trackside(filepath=str(tracks / TRACK))
    lap = cast(Curve, bpy.data.objects["Driveline"].data).splines[0].points
    middles = np.array([point.co[:3] for point in lap])
    start, end = middles[list(STRETCH)]
    operators.trackside.trace_road(start=start, end=end, side="LEFT", offset=VERGE, barrier=BARRIER)

    left = np.cross((0, 0, 1), middles[1] - middles[0])
    left /= np.linalg.norm(left)
    eye, target = middles[0] - left * 2 + (0, 0, 2.6), middles[7] + left * (lap[7].radius - 2)
    scene.camera = session.addon("stills.cameras").add(scene, "Barrier", eye, target, 26)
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
