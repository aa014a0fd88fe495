"""What earlier imports left in a scene, so that a new one lines up with them and doubles nothing."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackside import _core

from .. import names
from . import meshes


def roots(scene: Any) -> list[Any]:
    """The root collection of each import."""
    return [collection for collection in scene.collection.children_recursive if names.ORIGIN in collection]


def find(scene: Any) -> list[_core.Earlier]:
    """It is read from the objects themselves, so whatever the user has deleted can be imported again."""
    placements: dict[str, list[tuple[NDArray[np.int32], int]]] = defaultdict(list)
    for obj in scene.objects:
        if names.TRACK in obj and (ids := _ids(obj)) is not None:
            placements[obj[names.TRACK]].append((ids, obj.get(names.SEASONS, 0)))
    origins = {root.get(names.TRACK, ""): tuple(root[names.ORIGIN]) for root in roots(scene)}
    return [_core.Earlier(track, origin, placements[track]) for track, origin in origins.items()]


def _ids(obj: Any) -> NDArray[np.int32] | None:
    if names.ID in obj:
        return np.array(obj[names.ID], np.int32)
    # A path whose barriers were deleted shows nothing.
    data = obj.parent.data if obj.parent and obj.parent.type == "CURVES" else obj.data if obj.type == "MESH" else None
    if data is not None and names.ID in data.attributes:
        return meshes.get(data, names.ID, 2, np.int32).ravel()
    return None
