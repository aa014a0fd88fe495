"""Importing the sample track, against Blender's glTF importer reading the same scene."""

from collections.abc import Iterator
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import session
from . import Row, best_time


def rows(scratch: Path) -> Iterator[Row]:
    operators: Any = bpy.ops
    region, exported = session.write_sample(scratch)["region"], str(scratch / "summer.glb")

    def evaluate() -> None:
        bpy.context.evaluated_depsgraph_get().update()

    def import_track() -> None:
        operators.import_scene.trackside(filepath=str(scratch), region=region, seasons={"SUMMER"}, texture_limit=0)
        evaluate()

    def import_gltf() -> None:
        with redirect_stdout(StringIO()):
            operators.import_scene.gltf(filepath=exported)
        evaluate()

    ours = best_time(import_track, session.reset)
    # Real objects that share their meshes, as a glTF of a track usually has them.
    objects: Any = bpy.data.objects
    scatters = session.addon("scene.scatters")
    for points in {obj.data for obj in objects if scatters.model_of(obj)}:
        scatters.make_editable(points, np.ones(len(points.vertices), bool))
    with redirect_stdout(StringIO()):
        operators.export_scene.gltf(filepath=exported, export_apply=True, use_renderable=True, use_active_scene=True)
    baseline = best_time(import_gltf, session.reset, repeats=1)
    yield Row("Import `pass` in summer, untextured, against the glTF importer", ours, baseline)
