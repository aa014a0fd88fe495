"""Lengthening the roads of earlier imports with the stretches that a later one brings.

A stretch's id ends as in `12+5/40`: it has 5 steps from the twelfth on, of the 40 of the road that the rest names.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene, Spline

from .. import names, units

KEY = re.compile(r"(.+) (\d+)\+(\d+)/([1-9]\d*)")
COLUMNS = {"co": 3, "handle_left": 3, "handle_right": 3, "tilt": 1, "radius": 1}
HANDLE_TYPES = ("handle_left_type", "handle_right_type")
LEAVING = ("handle_right", "handle_right_type")
SAME_POINT = 1e-3


class Span(NamedTuple):
    road: str
    first: int
    steps: int
    total: int

    @classmethod
    def of(cls, key: str) -> "Span | None":
        match = KEY.fullmatch(key)
        return cls(match[1], int(match[2]), int(match[3]), int(match[4])) if match else None

    def numbers(self) -> set[int]:
        """On a loop they start again."""
        return {(self.first + step) % self.total for step in range(min(self.steps, self.total))}


def absorbed(imported: Iterable[str], present: set[str]) -> set[str]:
    """The ids of the imported stretches that the scene now has as parts of longer ones."""
    lacking = {key: span for key in imported if key not in present and (span := Span.of(key))}
    held: dict[str, set[int]] = {span.road: set() for span in lacking.values()}
    for span in map(Span.of, present if lacking else ()):
        if span and span.road in held:
            held[span.road] |= span.numbers()
    return {key for key, span in lacking.items() if span.numbers() <= held[span.road]}


def _span(obj: Object) -> Span | None:
    """None unless it is a stretch that is still one open spline in its first place."""
    span = Span.of(str(obj.get(names.KEY, ""))) if obj.type == "CURVE" and names.CURVE_KIND in obj else None
    if not span or obj.parent or obj.matrix_basis != units.scaling():
        return None
    data = obj.data
    is_plain = data.is_editable and data.users == 1 and not data.shape_keys and not obj.modifiers
    if not is_plain or [(own.type, own.use_cyclic_u) for own in data.splines] != [("BEZIER", False)]:
        return None
    return span


def _meet(before: Spline, after: Spline) -> bool:
    return (before.bezier_points[-1].co - after.bezier_points[0].co).length < SAME_POINT


def _write_joined(target: Spline, before: Spline, after: Spline) -> None:
    """`target` is one of the two. They share a point, and become a loop if they share both their ends."""
    is_loop, columns = _meet(after, before), {}
    for name, width in (COLUMNS | dict.fromkeys(HANDLE_TYPES, 1)).items():
        parts = []
        for points in (before.bezier_points, after.bezier_points):
            parts.append(np.empty((len(points), width), np.int32 if name in HANDLE_TYPES else np.float32))
            points.foreach_get(name, parts[-1].ravel())
        joined = np.concatenate([parts[0][:-1], parts[1]] if name in LEAVING else [parts[0], parts[1][1:]])
        if is_loop and name not in LEAVING:
            joined[0] = joined[-1]
        columns[name] = joined[: len(joined) - is_loop]
    target.bezier_points.add(len(columns["co"]) - len(target.bezier_points))
    for name, values in columns.items():
        target.bezier_points.foreach_set(name, values.ravel())
    target.use_cyclic_u = is_loop


def _lengthen(old: Object, new: Object) -> bool:
    for before, after in ((old, new), (new, old)):
        if (one := _span(before)) and (other := _span(after)):
            follows = other.first == (one.first + one.steps) % one.total
            if follows and _meet(before.data.splines[0], after.data.splines[0]):
                _write_joined(old.data.splines[0], before.data.splines[0], after.data.splines[0])
                old[names.KEY] = f"{one.road} {one.first}+{one.steps + other.steps}/{one.total}"
                old.data.update_tag()
                return True
    return False


def join(scene: Scene, imported: Iterable[Object]) -> None:
    """Each stretch just imported that carries on from an earlier one becomes part of it. No earlier one is removed."""
    new = {obj: span.road for obj in imported if (span := _span(obj))}
    if not new:
        return
    earlier = defaultdict(list)
    for obj in scene.objects:
        if obj not in new and (span := _span(obj)):
            earlier[span.road].append(obj)
    for stretches in earlier.values():
        # The artist's copy of a road has the same id, and its curve data has a later name.
        stretches.sort(key=lambda obj: obj.data.name)
    joined = [obj for obj, road in new.items() if any(_lengthen(old, obj) for old in earlier[road])]
    if joined:
        bpy.data.batch_remove([block for obj in joined for block in (obj, obj.data)])
