"""The models that stand on the ends of an imported barrier."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from trackside import spline

from ..scene import scatters
from . import curves

NEAR = 2 * spline.FIT_JOINT
IN_LINE = 0.7
"""The cosine of the widest angle at which a terminal leaves its barrier."""


@dataclass
class Terminal:
    index: int
    """Which of its object's placements it is."""
    axis: int
    """The axis of its model along which it lies: 0 for X, 1 for Y."""
    leads_out: bool
    """Whether that axis points away from the barrier."""
    length: float
    """How far it reaches beyond the barrier's end."""
    overlap: float
    """How far it reaches back into the barrier."""


def placements(obj: Object) -> NDArray[np.float64]:
    """The world matrices of a scatter's instances, or that of a single object."""
    matrix = curves.world_matrix(obj)
    return matrix @ scatters.matrices(obj.data) if scatters.model_of(obj) else matrix[None]


def model_box(obj: Object) -> NDArray[np.float64]:
    """The lowest and the highest corner of the model that a scatter or a single object shows."""
    model = scatters.model_of(obj) or obj
    has_mesh = model.type == "MESH" and model.data.vertices
    corners = curves.column(model.data.vertices, "co", 3) if has_mesh else np.array(model.bound_box)
    return np.array([corners.min(axis=0), corners.max(axis=0)], float)


def standing_at(obj: Object, end: NDArray[np.float64], outward: NDArray[np.float64]) -> Iterator[Terminal]:
    """The placements that start at a barrier's end, by their origin or by their own end, and lead on from it."""
    placed, box = placements(obj), model_box(obj)
    reach = np.abs(box).max() * np.linalg.norm(placed[:, :3, :3], axis=1).max(axis=1) + NEAR
    for index in np.flatnonzero(np.linalg.norm(placed[:, :3, 3] - end, axis=1) < reach).tolist():
        axes = placed[index, :3, :3]
        if abs(np.linalg.det(axes)) < 1e-9:
            continue
        joint, along = np.linalg.solve(axes, end - placed[index, :3, 3]), outward @ axes / np.linalg.norm(axes, axis=0)
        axis = int(np.abs(along[:2]).argmax())
        reaches = (joint[axis] - box[0, axis], box[1, axis] - joint[axis])
        overlap, length = reaches if along[axis] > 0 else reaches[::-1]
        is_on_line = abs(along[axis]) > IN_LINE and np.linalg.norm(np.delete(joint, axis)) < NEAR
        if is_on_line and length > 0 and min(abs(joint[axis]), abs(overlap)) < NEAR:
            yield Terminal(index, axis, bool(along[axis] > 0), float(length), float(overlap))
