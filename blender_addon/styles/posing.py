"""How a model is meant to be laid, judging by how it stands in the viewport and by its shape."""

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from .. import names
from ..scene import runs, scatters
from . import curves, marks, sources
from .groups import SettingGroup

STANDING = {
    "Z": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "Y": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "X": ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    "NEGATIVE_Z": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "NEGATIVE_Y": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "NEGATIVE_X": ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
}
"""For each `up`, the rotation with which the core stands a model."""
LONGER = 1.1
"""A model runs along Y if it is so many times longer that way. A square one keeps to X."""
ARM = 2.0
"""A tall model has an arm if it reaches so many times further one way than the other."""


def up_of(picked: Object) -> str:
    """The axis of an object's model that is nearest to the viewport's up."""
    if runs.path_of(picked):
        return "Z"
    placed = curves.world_matrix(picked)[None]
    if scatters.model_of(picked) and picked.data.vertices:
        placed = placed @ scatters.matrices(picked.data)
    rises = np.median(placed[:, 2, :3] / np.linalg.norm(placed[:, :3, :3], axis=1).clip(1e-12), axis=0)
    # The artist's own module is read with the signs of its scale, and the track's without.
    rises *= 1 if names.TRACK in picked else np.sign(picked.scale[:])
    return max(STANDING, key=lambda up: round(float(np.dot(STANDING[up][2], rises)), 3))


def _standing(points: NDArray[np.float64], up: str) -> NDArray[np.float64]:
    return np.asarray(points @ np.array(STANDING[up], float).T)


def forward_of(module: Object, up: str) -> str:
    """Its long horizontal axis."""
    if marks.MODULE_RANGE in module or not len(corners := sources.corners(module)):
        return "X"
    along, across, _ = np.ptp(_standing(corners, up), axis=0)
    return "Y" if across > LONGER * along else "X"


def sideways_of(module: Object, up: str) -> str:
    """The forward axis with which a lamp's arm, or a sign's board, reaches across the curve."""
    corners = sources.corners(module)
    along, across, height = np.ptp(_standing(corners, up), axis=0) if len(corners) else (0, 0, 0)
    return "Y" if ARM * across < along < height else "X"


def pose(row: SettingGroup, picked: Object, as_points: bool) -> None:
    """Turn a row's module as `picked` suggests, until the artist says otherwise."""
    row.up = up_of(picked)
    row.forward = "X" if as_points else forward_of(row.source, row.up)
    row.is_posed = True


def spacing_of(module: sources.Module, up: str) -> float | None:
    """The distance at which copies should stand as points; None for a model that is laid end to end."""
    if not module.source.bounds:
        return None
    sizes = np.ptp(_standing(np.array(module.source.bounds), up), axis=0)
    thickness, length, height = *sorted(sizes[:2]), sizes[2]
    points = _standing(np.concatenate([np.empty((0, 3)), *(each.mesh.positions for each in module.meshes)]), up)
    feet = points[points[:, 2] <= points[:, 2].min() + height / 4] if len(points) else points
    has_one_foot = len(feet) > 0 and height > length and np.ptp(feet[:, :2], axis=0).max() < length / 3
    is_column = height > 1.4 * length and thickness > length / 3
    if (has_one_foot or is_column) and thickness < height / 3:
        # Lamps, signs and bollards stand about four of their heights apart.
        return float(np.clip(round(4 * height), 2, 40))
    # A tree or a lamp would also lose its leaves or its light if it were bent.
    return max(round(1.5 * length), 4) if has_one_foot or is_column or module.needs_instancing else None
