"""The cost of an edit follows the edit, not the number of styled curves. Both sides are processor time."""

import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from .. import session
from . import Row, best_time

FEW, MANY, CROWD = 20, 200, 1000
OPERATORS: Any = bpy.ops


def _curves(count: int, crossing: bool = False) -> None:
    """A new file with a ground and selected curves of 60 m, 20 m apart. With `crossing`, they meet in pairs."""
    from trackside.spline import Spline

    session.reset()
    bpy.ops.mesh.primitive_plane_add(size=50_000)
    bpy.ops.object.select_all(action="DESELECT")
    steps, create = np.arange(5), session.addon("styles.curves").create
    for row in range(count):
        y = 20 * row + (-8 * steps if crossing and row % 2 else 3 * np.sin(steps))
        course = Spline(np.column_stack([15 * steps, y, np.full(5, 0.1)]), order=3).to_bezier()
        create(f"Line {row:04}", [course], (0, 0, 0), bpy.context.collection)
    for obj in bpy.data.objects:
        obj.select_set(obj.type == "CURVE")
    _update()


def _update() -> None:
    bpy.context.view_layer.update()


def _milliseconds(edit: Callable[[], object], repeats: int, prepare: Callable[[], object] = lambda: None) -> float:
    def work() -> None:
        edit()
        _update()

    return 1000 * best_time(work, prepare, repeats, time.process_time)


def _preset(preset: str, count: int) -> float:
    crossing = preset == "BARRIER_T_JUNCTION"
    return _milliseconds(lambda: OPERATORS.trackside.style_preset(preset=preset), 5, lambda: _curves(count, crossing))


def _unrelated_edits(cube: Object) -> tuple[float, float]:
    signs = cycle((1, -1))

    def drag() -> None:
        cube.location.z += next(signs)

    def add() -> None:
        cube.users_collection[0].objects.link(bpy.data.objects.new("Marker", None))

    return _milliseconds(drag, 200), _milliseconds(add, 20)


def rows(scratch: Path) -> Iterator[Row]:
    for preset, what in (("FENCE", "A fence"), ("BARRIER_T_JUNCTION", "A wall with Cuts"), ("DASHED_LINE", "Decals")):
        yield Row(f"{what} on {MANY} curves, against {FEW}", _preset(preset, MANY), _preset(preset, FEW), "ms", 12)

    _curves(CROWD)
    OPERATORS.trackside.style_preset(preset="DASHED_LINE")
    bpy.ops.mesh.primitive_cube_add(location=(-900, -900, 1))
    ours = _unrelated_edits(bpy.data.objects["Cube"])
    bpy.ops.preferences.addon_disable(module=session.PACKAGE)
    alone = _unrelated_edits(bpy.data.objects["Cube"])
    bpy.ops.preferences.addon_enable(module=session.PACKAGE)
    for edit, *sides in zip(("Dragging a cube", "Adding an Empty"), ours, alone, strict=True):
        yield Row(f"{edit} beside {CROWD:,} curves of decals, against no add-on", sides[0], sides[1], "ms", 1.5)
