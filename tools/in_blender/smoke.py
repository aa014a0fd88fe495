"""The shortest path through everything that depends on the system: sample, import, save, verify and export."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

from . import session


def _drawn() -> int:
    graph: Any = bpy.context.evaluated_depsgraph_get()
    return sum(len(one.object.data.polygons) for one in graph.object_instances if one.object.type == "MESH")


def main() -> None:
    import trackside

    operators: Any = bpy.ops
    for preset in ("pass", "trees", "world"):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            game, saved = Path(scratch, "ゲーム 1"), str(Path(scratch, "保存 1.blend"))
            region = session.write_sample(game, preset, 0.05)["region"]
            session.reset()
            operators.import_scene.trackside(filepath=str(game), region=region)
            faces = _drawn()
            operators.wm.save_as_mainfile(filepath=saved)
            operators.wm.open_mainfile(filepath=saved)
            if not faces or _drawn() != faces:
                raise RuntimeError(f"{preset}: {faces} faces were imported, and {_drawn()} came back from the file")
            box = "--region=" + ",".join(map(str, region))
            tiles = ["export", game, "--quiet", "--tiles", "--lod=2", box, "-o", Path(scratch, "tiles")]
            if trackside.open(game).verify().faults or session.command(*tiles):
                raise RuntimeError(f"{preset}: verifying or exporting failed")
            print(f"Passed on {sys.platform}, Blender {bpy.app.version_string}: {preset}, {faces:,} faces", flush=True)


session.run_main(main)
