"""Simple collision for a style's layer: a chain of boxes, since engines want convex shapes."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import NDArray

from ..scene import meshes
from ..styles import marks, outputs
from ..styles.curves import column
from ..styles.groups import has_style, style_of

Points = NDArray[np.float64]

SHORTEST, LONGEST = 2.0, 16.0
"""In metres: a box of this length is not halved, and one past that is."""
THINNEST = 0.02
GAIN = 0.85
"""Between those lengths, a box is halved if that leaves less than this share of its volume."""
CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], bool)
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def solid_objects() -> set[Object]:
    """The outputs of the layers that have Collision on."""
    layers = ((obj, layer) for obj in bpy.data.objects if has_style(obj) for layer in style_of(obj).layers)
    found = (obj for curve, layer in layers if layer.collision for obj in outputs.of_layer(curve, layer))
    return {obj for obj in found if marks.DECAL not in obj}


def name(of: str, number: int) -> str:
    """Unreal reads the start, and Godot the end."""
    return f"UCX_{of}_{number:02}-convcolonly"


def is_name(text: str) -> bool:
    return text.startswith("UCX_") and text.endswith("-convcolonly")


def boxes(mesh: Mesh, scale: float) -> Iterator[Mesh]:
    """New meshes that together hold every triangle. One of the mesh's units is `scale` metres."""
    triangles = meshes.get(mesh, "position", 3)[column(mesh.loop_triangles, "vertices", 3, np.int32)]
    for corners in _chain(triangles.astype(float) * scale):
        box = bpy.data.meshes.new("Collision")
        box.from_pydata((corners / scale).tolist(), [], FACES)
        yield box


def _box(triangles: Points) -> tuple[Points, Points, Points]:
    """The corners, the sides and the long axis of a box whose walls are upright and whose top follows the slope."""
    points = triangles.reshape(-1, 3)
    middle = points.mean(0)
    points = points - middle
    x, y = np.linalg.eigh(points[:, :2].T @ points[:, :2])[1][:, 1]
    along = points[:, :2] @ (x, y)
    slopes = (0, along @ points[:, 2] / max(along @ along, 1e-12))
    slope = min(slopes, key=lambda slope: np.ptp(points[:, 2] - slope * along))
    axes = np.array([(x, y, slope), (-y, x, 0), (0, 0, 1)])
    local = points @ np.linalg.inv(axes)
    low, high = local.min(0), local.max(0)
    padding = np.maximum(THINNEST - (high - low), 0) / 2
    return np.where(CORNERS, high + padding, low - padding) @ axes + middle, high - low + 2 * padding, axes[0]


def _chain(triangles: Points) -> Iterator[Points]:
    corners, sides, axis = _box(triangles)
    along = triangles.mean(1)[:, :2] @ axis[:2]
    is_first = along < (along.min() + along.max()) / 2
    if sides[0] > SHORTEST and is_first.any():
        halves = (triangles[is_first], triangles[~is_first])
        smaller = [_box(half)[1] for half in halves]
        # Long triangles lie in both halves.
        is_shorter = max(own[0] for own in smaller) < GAIN * sides[0]
        is_loose = sides[0] > LONGEST or sides[1] > sides[0] / 4
        if (is_loose and is_shorter) or sum(own.prod() for own in smaller) < GAIN * sides.prod():
            for half in halves:
                yield from _chain(half)
            return
    yield corners
