"""The collections that hold a scene's stills cameras and its light. Renaming one does not lose it."""

import bpy
from bpy.types import Collection, Scene

from .. import names


def find(scene: Scene, role: str) -> Collection | None:
    return next((child for child in scene.collection.children_recursive if child.get(names.ROLE) == role), None)


def ensure(scene: Scene, role: str) -> Collection:
    collection = find(scene, role)
    if collection is None:
        collection = bpy.data.collections.new(f"Trackside {role}")
        collection[names.ROLE], collection[names.VERSION] = role, names.FORMAT_VERSION
        scene.collection.children.link(collection)
    return collection
