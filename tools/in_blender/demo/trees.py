"""The `trees` sample by its own light, from one camera, in the grey world and in the restored one."""

from pathlib import Path
from typing import Any

import bpy

from .. import session

RESOLUTION = (960, 540)
SAMPLES = 12


def run(out: Path) -> None:
    operators: Any = bpy.ops
    scene: Any = bpy.context.scene
    folder = out / "trees"
    view = session.write_sample(folder / "sample", "trees")["views"][0]
    operators.import_scene.trackside(filepath=str(folder / "sample" / "DataPC_01.forge"))
    session.addon("nodes.settings").set_value("Emission", 1.0)
    scene.camera = session.addon("stills.cameras").add(
        scene, view["name"], view["eye"], view["target"], view["lens_mm"]
    )

    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", SAMPLES, 4
    scene.render.resolution_x, scene.render.resolution_y = RESOLUTION
    for state in ("grey", "restored"):
        scene["trackside_grey"] = state == "grey"
        scene.update_tag()
        scene.render.filepath = str(folder / f"plaza_{state}.png")
        operators.render.render(write_still=True)
    operators.wm.save_as_mainfile(filepath=str(folder / "plaza.blend"), compress=True)
