"""Finding the objects that were added, removed, moved between collections, renamed or hidden.

Blender reports only that some such thing has happened. Everything is read in bulk, and goes by session identifier.
"""

from collections.abc import Iterable

import bpy
import numpy as np
from bpy.types import ID, Collection, Object

from .curves import column

FLAGS = ("hide_render", "hide_viewport", "visible_shadow")
"""The switches of an object that styles read."""


class Census:
    """A census holds data-blocks, so it must be replaced on undo."""

    def __init__(self) -> None:
        self.objects: dict[int, Object] = {}
        self._states: set[tuple[int, str, *tuple[bool, ...]]] = set()
        self._collections: dict[int, tuple[Collection, set[int]]] = {}

    def is_outdated(self) -> bool:
        return len(self.objects) != len(bpy.data.objects)

    def update(self) -> set[int]:
        """Returns the objects that have changed since the last time."""
        objects = bpy.data.objects
        uids = column(objects, "session_uid", dtype=np.int32).tolist()
        flags = (column(objects, flag, dtype=bool).tolist() for flag in FLAGS)
        earlier, self._states = self._states, set(zip(uids, objects.keys(), *flags, strict=True))
        changed = {state[0] for state in earlier ^ self._states}
        if changed:
            self.objects = dict(zip(uids, list(objects), strict=True))
        before, self._collections = self._collections, {}
        for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
            members = set(column(collection.objects, "session_uid", dtype=np.int32).tolist())
            changed |= members.symmetric_difference(before.pop(collection.session_uid, (None, ()))[1])
            self._collections[collection.session_uid] = (collection, members)
        return changed.union(*(members for _, members in before.values()))

    def members(self, collections: Iterable[int]) -> set[int]:
        return set().union(*(self._collections[uid][1] for uid in collections if uid in self._collections))

    def homes(self, obj: Object) -> list[Collection]:
        """The collections that hold an object."""
        uid = obj.session_uid
        return [collection for collection, members in self._collections.values() if uid in members]


def exists(block: ID) -> bool:
    """False once the data-block has been removed."""
    try:
        return bool(block.session_uid)
    except ReferenceError:
        return False
