"""The sample pass from its own viewpoints, in the four seasons."""

from pathlib import Path
from typing import Any

import bpy

from .. import session

RESOLUTION = (512, 288)
SAMPLES = 6


def run(out: Path, folder: str = "views", most: int | None = None) -> None:
    operators: Any = bpy.ops
    scene: Any = bpy.context.scene
    sample = session.write_sample(out / "sample")
    operators.import_scene.trackside(filepath=str(out / "sample"), region=sample["region"], backdrops=True)

    cameras, game = session.addon("stills.cameras"), session.addon("stills.space").GameSpace.of(scene)
    for view in sample["views"][:most]:
        eye, target = game.scene_point(view["eye"]), game.scene_point(view["target"])
        cameras.add(scene, view["name"].title(), eye, target, view["lens_mm"])
    operators.trackside.set_light(time_of_day="MORNING")
    scene.render.engine = "CYCLES"

    # Without this, a second run would leave a pass.blend1.
    (out / "pass.blend").unlink(missing_ok=True)
    operators.wm.save_as_mainfile(filepath=str(out / "pass.blend"), compress=True)
    operators.trackside.render_stills(
        directory=str(out / folder), resolution=RESOLUTION, samples=SAMPLES, existing="OVERWRITE"
    )
