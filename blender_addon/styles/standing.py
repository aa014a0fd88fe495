"""How far a model of the track must be raised to stand on a curve as it stands on the track's ground."""

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from .. import names
from ..scene import runs, scatters, things
from . import curves, marks, posing, terminals

AT_FOOT = 0.1
"""An origin that is within this share of a model's height from its lowest point is its foot."""
DEEPEST_ROOTS = 0.25
"""With no ground to go by, up to this share of a model is taken to belong under the ground."""
SAMPLES = 9


def rise_of(obj: Object) -> tuple[float, ...]:
    """The shift, in the coordinates of its model, of an imported object. It is zero for any other."""
    is_placed = names.TRACK in obj and marks.OUTPUT not in obj and obj.type == "MESH" and not runs.path_of(obj)
    if not is_placed or not len(placed := terminals.placements(obj)):
        return (0, 0, 0)
    up = np.array(posing.STANDING[posing.up_of(obj)][2])
    bottom, top = sorted(terminals.model_box(obj) @ up)
    if -bottom <= AT_FOOT * (top - bottom):
        return (0, 0, 0)
    placed = placed[:: len(placed) // SAMPLES + 1]
    sizes = np.linalg.norm(placed[:, :3, :3] @ up, axis=1).clip(1e-9)
    rises = []
    for place, size, heights in zip(placed[:, :3, 3], sizes, _surfaces(obj, placed[:, :3, 3]), strict=True):
        drops = (place[2] - np.array(heights)) / size
        touching = drops[(drops > -max(top, 0)) & (drops < AT_FOOT * (top - bottom) - bottom)]
        rises += [touching[np.abs(touching).argmin()]] if len(touching) else []
    unplanted = -bottom if -bottom > DEEPEST_ROOTS * (top - bottom) else 0
    rise = np.clip(np.median(rises), 0, -bottom) if rises else unplanted
    return tuple((up * round(float(rise), 3) + 0.0).tolist())


def _surfaces(obj: Object, places: NDArray[np.float64]) -> list[list[float]]:
    """For each place, the heights of the track's other meshes over and under it."""
    found: list[list[float]] = [[] for _ in places]
    for other in bpy.context.scene.objects:
        if other.type != "MESH" or names.TRACK not in other or marks.OUTPUT in other:
            continue
        matrix = curves.world_matrix(other)
        box = np.array(other.bound_box) @ matrix[:2, :3].T + matrix[:2, 3]
        over = np.flatnonzero(((places[:, :2] >= box.min(axis=0)) & (places[:, :2] <= box.max(axis=0))).all(axis=1))
        # What has its origin in the same place is another part of the same thing, such as a lamp's glass.
        is_part = np.linalg.norm(places - matrix[:3, 3], axis=1).min() < 1e-3
        if not len(over) or is_part or scatters.model_of(other) or runs.path_of(other):
            continue
        if things.lead_of(other) != things.lead_of(obj):
            points = curves.column(other.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
            triangles = points[curves.column(other.data.loop_triangles, "vertices", 3, np.int32)]
            for index in over:
                found[index] += _heights(triangles, places[index])
    return found


def _heights(triangles: NDArray[np.float64], place: NDArray[np.float64]) -> list[float]:
    plan = triangles[..., :2] - place[:2]
    following, opposite = np.roll(plan, -1, axis=1), np.roll(plan, -2, axis=1)
    shares = following[..., 0] * opposite[..., 1] - following[..., 1] * opposite[..., 0]
    areas = shares.sum(axis=1)
    inside = (np.abs(areas) > 1e-9) & (shares * areas[:, None] >= 0).all(axis=1)
    return list((shares * triangles[..., 2]).sum(axis=1)[inside] / areas[inside])
