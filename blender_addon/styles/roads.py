"""What styles extrude, as ground for decals.

Only curves that do not follow the ground are given it. What those extrude owes nothing to the ground, so no rebuild can
lead back to itself.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackside.spline import Terrain

from .. import names
from ..scene import seasons
from . import curves, marks, outputs
from .curves import column


@dataclass
class _Road:
    box: NDArray[np.float64]
    terrain: Terrain

    def meets(self, box: NDArray[np.float64]) -> bool:
        return bool(((self.box[0] <= box[1]) & (self.box[1] >= box[0])).all())


_ByShape = dict[tuple[Any, ...], _Road]


class Roads:
    """Curves go by session identifier. Methods that note a change return the curves whose decals must be laid again."""

    def __init__(self) -> None:
        self._extruded: dict[int, _ByShape] = {}
        self._painted: dict[int, NDArray[np.float64]] = {}

    def under(self, uid: int, box: NDArray[np.float64], makers: dict[int, Any]) -> list[Terrain]:
        """What some curves have extruded in the box, in plan, of one curve's decals."""
        self._painted[uid] = box
        for maker in makers.keys() - self._extruded.keys():
            self._extruded[maker] = _read(makers[maker], {})
        return [road.terrain for maker in makers for road in self._extruded[maker].values() if road.meets(box)]

    def rebuilt(self, curve: Any) -> set[int]:
        old = self._extruded.pop(curve.session_uid, {})
        if not self._painted:
            return set()
        new = self._extruded[curve.session_uid] = _read(curve, old)
        return self._over([(old | new)[shape] for shape in old.keys() ^ new.keys()])

    def forget(self, uid: int) -> set[int]:
        self._painted.pop(uid, None)
        return self._over(list(self._extruded.pop(uid, {}).values()))

    def _over(self, roads: list[_Road]) -> set[int]:
        return {uid for road in roads for uid, box in self._painted.items() if road.meets(box)}


def _read(curve: Any, known: _ByShape) -> _ByShape:
    found = {}
    for obj in _extrusions_in_summer(curve):
        # Blender has not yet evaluated what was just built.
        matrix = curves.world_matrix(curve) @ np.array(obj.matrix_parent_inverse @ obj.matrix_basis)
        mesh = obj.data
        shape = (mesh.get(marks.TOPOLOGY_KEY), mesh.get(marks.VERTICES_KEY), matrix.tobytes())
        found[shape] = known.get(shape) or _road(mesh, matrix)
    return found


def _extrusions_in_summer(curve: Any) -> Iterator[Any]:
    layers = [layer for layer in curve.trackside_style.layers if layer.kind == "EXTRUSION"]
    for obj in outputs.of_layers(curve, layers):
        masks = (home[names.SEASONS] for home in outputs.homes(obj) if marks.SEASON_HOME in home)
        if next(masks, seasons.ALL_YEAR) >> seasons.SUMMER & 1:
            yield obj


def _road(mesh: Any, matrix: NDArray[np.float64]) -> _Road:
    positions = column(mesh.vertices, "co", 3) @ matrix[:3, :3].T
    plan = positions[:, :2] + matrix[:2, 3]
    box = np.array([plan.min(axis=0, initial=np.inf), plan.max(axis=0, initial=-np.inf)])
    triangles = column(mesh.loop_triangles, "vertices", 3, np.int32)
    return _Road(box, Terrain(positions, triangles, matrix[:3, 3].tolist()))
