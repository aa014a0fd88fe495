"""Importing `city`, against Blender's glTF importer on our export of the same region."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import addon_utils
import bpy

from .. import session
from . import Row
from .cases import importing, written
from .process import cost, evaluate

TEN_MINUTES = 600
SCALES = (0.1, *map(float, os.environ.get("BENCH_SCALES", "0.4 0.6 0.8 1").split()))


def importing_gltf(file: str) -> Callable[[], None]:
    operators: Any = bpy.ops
    addon_utils.enable("io_scene_gltf2")

    def work() -> None:
        operators.import_scene.gltf(filepath=file)
        evaluate()

    return work


def rows(scratch: Path) -> Iterator[Row]:
    """At the first scale, and at the last that the importer finishes in ten minutes."""
    last: list[Row] = []
    for scale in SCALES:
        (path, region), file = written(scratch / str(scale), "city", scale), scratch / f"{scale}.glb"
        session.command("export", path, "-o", file, "--region=" + ",".join(map(str, region)))
        theirs = cost(importing_gltf, file, repeats=1, timeout=TEN_MINUTES + 10)
        if theirs.seconds > TEN_MINUTES:
            break
        ours, name = cost(importing, path, region), f"`city` at scale {scale:g}, against the glTF importer"
        last = [
            Row(name, ours.seconds, theirs.seconds, most=1 / 10 if scale == SCALES[0] else 1 / 20),
            Row(f"{name}: peak memory", ours.peak, theirs.peak, "MB", 1 / 2),
        ]
        if scale == SCALES[0]:
            yield from last
            last = []
    yield from last
