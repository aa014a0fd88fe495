"""What earlier imports left in a scene, so that a new one lines up with them and doubles nothing."""

from collections import defaultdict

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object, Scene
from numpy.typing import NDArray

from trackside import _core

from .. import names
from . import meshes


def roots(scene: Scene) -> list[Collection]:
    """The root collection of each import."""
    return [collection for collection in scene.collection.children_recursive if names.ORIGIN in collection]


def find(scene: Scene) -> list[_core.Earlier]:
    """The placements and fixtures of each track. Objects are the record, so deleted ones can be imported again."""
    placements: dict[str, list[tuple[NDArray[np.int32], int]]] = defaultdict(list)
    origins = {root.get(names.TRACK, ""): tuple(root[names.ORIGIN]) for root in roots(scene)}
    keys = []
    for obj in scene.objects:
        if names.KEY in obj and obj.type != "MESH":
            keys.append(obj[names.KEY])
            if names.TRACK in obj:
                origins.setdefault(obj[names.TRACK], tuple(obj[names.ORIGIN]))
        elif names.TRACK in obj and (ids := _ids(obj)) is not None:
            placements[obj[names.TRACK]].append((ids, obj.get(names.SEASONS, 0)))
            if names.ORIGIN in obj:
                origins.setdefault(obj[names.TRACK], tuple(obj[names.ORIGIN]))
    return [_core.Earlier(track, origin, placements[track], _ids_in(keys, track)) for track, origin in origins.items()]


def _ids_in(fixture_keys: list[str], track: str) -> list[str]:
    return [key.removeprefix(f"{track} ") for key in fixture_keys if key.startswith(f"{track} ")]


def unedited_meshes(keys: list[str]) -> list[Mesh | None]:
    """For each key, a mesh that is still as it was imported, or None."""
    found: dict[str, Mesh | None] = dict.fromkeys(keys)
    for mesh in bpy.data.meshes:
        key = mesh.get(names.KEY)
        if key in found and not found[key] and mesh.library is None and mesh.get(names.STAMP) == meshes.stamp(mesh):
            found[key] = mesh
    return [found[key] for key in keys]


def _ids(obj: Object) -> NDArray[np.int32] | None:
    if names.ID in obj:
        return np.array(obj[names.ID], np.int32)
    # Through its barriers, because a path whose barriers were deleted shows nothing.
    if obj.parent and obj.parent.type == "CURVES" and names.IMPORTED_IDS in obj.parent.data:
        return np.array(obj.parent.data[names.IMPORTED_IDS], np.int32)
    if obj.type == "MESH" and names.ID in obj.data.attributes:
        return meshes.get(obj.data, names.ID, 2, np.int32).ravel()
    return None
