"""A collection as ground. Only the meshes under a curve are read, and each only once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackside.spline import Spline, Terrain

from .. import names
from ..scene import runs, scatters, seasons
from . import curves, decals, marks
from .curves import column
from .sources import evaluated_mesh


class Ground:
    """The meshes of a collection and where they lie in plan. It holds objects, so undo makes it stale."""

    def __init__(self, objects: Iterable[Any]) -> None:
        objects = list(objects)
        self.members = {obj.session_uid for obj in objects}
        """Styled curves among them add their extrusions, for decals."""
        self._objects = _of_one_season([obj for obj in objects if _is_ground(obj)])
        self._matrices = [curves.world_matrix(obj) for obj in self._objects]
        boxes = np.array([obj.bound_box for obj in self._objects], np.float64).reshape(-1, 8, 3)
        matrices = np.reshape(self._matrices, (-1, 4, 4))
        plan = boxes @ matrices[:, :2, :3].transpose(0, 2, 1) + matrices[:, None, :2, 3]
        self._low, self._high = plan.min(axis=1), plan.max(axis=1)
        self.watched = {block.session_uid for obj in self._objects for block in (obj, obj.data)}

    def under(self, box: NDArray[np.float64], known: dict[int, Terrain], depsgraph: Any) -> list[Terrain]:
        """The terrain in a box as `plan_box` gives it. `known` keeps it, by object, for the next time."""
        low, high = box
        found = []
        for index in np.flatnonzero(((self._low <= high + 0.01) & (self._high >= low - 0.01)).all(axis=1)).tolist():
            obj = self._objects[index]
            if obj.session_uid not in known:
                known[obj.session_uid] = _terrain(obj, self._matrices[index], depsgraph)
            found.append(known[obj.session_uid])
        return found


def rendered_collections(scene: Any) -> set[Any]:
    """The collections that some view layer renders."""

    def within(parent: Any) -> Iterator[Any]:
        if not parent.collection.hide_render:
            if not parent.exclude:
                yield parent.collection
            for child in parent.children:
                yield from within(child)

    return {collection for layer in scene.view_layers for collection in within(layer.layer_collection)}


def rendered_objects(scene: Any) -> list[Any]:
    shown = {obj for collection in rendered_collections(scene) for obj in collection.objects}
    return [obj for obj in scene.objects if obj in shown and not obj.hide_render and names.ROLE not in obj]


def plan_box(splines: Sequence[Spline], origin: NDArray[np.float64], reach: float) -> NDArray[np.float64]:
    """The lowest and the highest corner in plan of what lies within reach of splines that are relative to `origin`."""
    hulls = [points for spline in splines for points in (spline.points, spline.left, spline.right)]
    plan = np.concatenate([np.empty((0, 3)), *hulls])[:, :2] + origin[:2]
    return np.array([plan.min(axis=0, initial=np.inf) - reach, plan.max(axis=0, initial=-np.inf) + reach])


def _of_one_season(objects: list[Any]) -> list[Any]:
    """Summer's if there are any, since what is built shows all year and must not lie on winter's snow."""
    masks = [obj.get(names.SEASONS, seasons.ALL_YEAR) for obj in objects]
    present = {season for mask in set(masks) - {seasons.ALL_YEAR} for season in seasons.indices(mask)}
    season = min(present, key=lambda season: (season != seasons.SUMMER, season), default=seasons.SUMMER)
    return [obj for obj, mask in zip(objects, masks, strict=True) if mask >> season & 1]


def _is_ground(obj: Any) -> bool:
    """Barriers would lift a curve onto their tops, and a style's own output would lift it without end."""
    return obj.type == "MESH" and marks.OUTPUT not in obj and not runs.path_of(obj) and not scatters.model_of(obj)


def _terrain(obj: Any, matrix: NDArray[np.float64], depsgraph: Any) -> Terrain:
    with evaluated_mesh(obj, depsgraph) as mesh:
        positions = column(mesh.vertices, "co", 3) @ matrix[:3, :3].T
        triangles = column(mesh.loop_triangles, "vertices", 3, np.int32)
        return Terrain(positions, triangles, matrix[:3, 3].tolist(), paint=decals.is_paint(obj))
