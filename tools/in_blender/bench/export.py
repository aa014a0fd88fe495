"""How the cost of File > Export > Track Scene grows with the scene. Both sides are processor time."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from .. import session
from . import Row, best_time
from .cases import importing, written

SCALE = 0.01
FORMATS = ("glb", "fbx", "usdc")
OPERATORS: Any = bpy.ops


def _seconds(scratch: Path, scale: float) -> list[float]:
    session.reset()
    path, region = written(scratch / str(scale), "city", scale)
    importing(str(path), region)()
    exports = (partial(OPERATORS.export_scene.trackside, filepath=str(scratch / f"city.{form}")) for form in FORMATS)
    return [best_time(export, repeats=1, clock=time.process_time) for export in exports]


def rows(scratch: Path) -> Iterator[Row]:
    small, large = _seconds(scratch, SCALE), _seconds(scratch, 10 * SCALE)
    for form, ours, baseline in zip(FORMATS, large, small, strict=True):
        yield Row(f"Exporting `city` at scale {10 * SCALE:g} as `.{form}`, against {SCALE:g}", ours, baseline, most=12)
