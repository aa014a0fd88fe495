"""The collections that hold a scene's stills cameras and its light. Renaming one does not lose it."""

from typing import Any

import bpy

from .. import names


def find(scene: Any, role: str) -> Any:
    return next((child for child in scene.collection.children_recursive if child.get(names.ROLE) == role), None)


def ensure(scene: Any, role: str) -> Any:
    collection = find(scene, role)
    if collection is None:
        collection = bpy.data.collections.new(f"Trackside {role}")
        collection[names.ROLE], collection[names.VERSION] = role, names.FORMAT_VERSION
        scene.collection.children.link(collection)
    return collection
