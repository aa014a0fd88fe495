"""The tracks that a scene has or had, so that a new import lines up with them."""

import json

import bpy
from bpy.types import Collection, Mesh, Scene

from .. import names
from . import meshes


def roots(scene: Scene) -> list[Collection]:
    """The root collection of each track. Files of format version 1 have one for each import."""
    return [collection for collection in scene.collection.children_recursive if names.ORIGIN in collection]


def name_of(track: str) -> str:
    return track.split(":", 2)[-1]


def is_same(track: str, other: str, is_lone_model: bool = False) -> bool:
    """A track keeps its name through a patch and a move. Models share names, so one must keep its place or content."""
    keys = zip(track.split(":", 2)[:2], other.split(":", 2)[:2], strict=False)
    return name_of(track) == name_of(other) and (not is_lone_model or any(a == b for a, b in keys))


def origins(scene: Scene) -> dict[str, list[float]]:
    """For each track. Those that it has come before those that it remembers."""
    found: dict[str, list[float]] = {}
    for block in (*roots(scene), *scene.objects):
        if (track := block.get(names.TRACK)) and track not in found and names.ORIGIN in block:
            found[track] = list(block[names.ORIGIN])
    for track, origin in json.loads(scene.get(names.ORIGINS, "{}")).items():
        found.setdefault(track, origin)
    return found


def origin_of(scene: Scene, track: str) -> list[float] | None:
    return next((origin for other, origin in origins(scene).items() if is_same(track, other)), None)


def remember_origins(scene: Scene) -> None:
    """The artist's curves and cameras stay when the import is deleted, and the next must meet them."""
    if (found := origins(scene)) and scene.get(names.ORIGINS) != (text := json.dumps(found)):
        scene[names.ORIGINS] = text


def fixture_ids(scene: Scene, track: str) -> set[str]:
    """Of the curves, lamps and markers of a track. The key of one is its track, a space and its id."""
    keys = (obj[names.KEY] for obj in scene.objects if obj.type != "MESH" and names.KEY in obj)
    start = f"{name_of(track)} "
    return {name_of(key).removeprefix(start) for key in keys if name_of(key).startswith(start)}


def unedited_meshes(keys: list[str]) -> list[Mesh | None]:
    """For each key, a mesh that is still as it was imported, or None."""
    found: dict[str, Mesh | None] = dict.fromkeys(keys)
    for mesh in bpy.data.meshes:
        key = mesh.get(names.KEY)
        if key in found and not found[key] and mesh.library is None and meshes.is_unedited(mesh):
            found[key] = mesh
    return [found[key] for key in keys]
