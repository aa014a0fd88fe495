"""Importing `city`, against Blender's glTF importer on our export of the same region."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import addon_utils
import bpy

from .. import session
from . import Row, floor
from .cases import importing, written
from .process import cost, evaluate

TEN_MINUTES = 600
MOST_TENTHS = 10


def importing_gltf(file: str) -> Callable[[], None]:
    operators: Any = bpy.ops
    addon_utils.enable("io_scene_gltf2")

    def work() -> None:
        operators.import_scene.gltf(filepath=file)
        evaluate()

    return work


def _compare(scratch: Path, tenths: int, most: float) -> list[Row]:
    """Nothing if the glTF importer takes over ten minutes."""
    (path, region), file = written(scratch / str(tenths), "city", tenths / 10), scratch / "city.glb"
    session.command("export", path, "-o", file, "--region=" + ",".join(map(str, region)))
    theirs = cost(importing_gltf, file, repeats=3 if tenths == 1 else 1, timeout=TEN_MINUTES + 30)
    if theirs.seconds > TEN_MINUTES:
        return []
    ours, name = cost(importing, path, region), f"`city` at scale {tenths / 10:g}, against the glTF importer"
    least = floor.seconds(scratch, path, region)
    return [
        Row(name, ours.seconds, theirs.seconds, most=most),
        Row(f"{name}: peak memory", ours.peak, theirs.peak, "MB", 0.5),
        Row("Blender opening that scene from a .blend, against the glTF importer", least, theirs.seconds),
    ]


def rows(scratch: Path) -> Iterator[Row]:
    """At scale 0.1, and the largest tenth that the importer finishes in ten minutes. Its time grows as the square."""
    first = last = _compare(scratch, 1, 1 / 30)
    yield from first
    reached, most = 1, MOST_TENTHS
    while (tenths := min(math.floor(reached * math.sqrt(TEN_MINUTES / last[0].baseline)), most)) > reached:
        if found := _compare(scratch, tenths, 1 / 20):
            reached, last = tenths, found
        else:
            most = tenths - 1
    yield from last if reached > 1 else ()
