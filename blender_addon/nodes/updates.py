"""Making many changes to node trees for the price of one update.

After every change to a node, Blender works through its whole tree and then through every tree in the file, so building
takes quadratic time. It does not do that while an update is already running: it only marks the tree for the next one.
So the changes are made from the update callback of a tree that exists for a moment. A Blender that updated anyway
would give the same result, more slowly.
"""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Context

_waiting: list[Callable[[], None]] = []


class TRACKSIDE_NT_batch(bpy.types.NodeTree):
    """Used for a moment while Trackside builds nodes"""

    bl_idname = "TRACKSIDE_NT_batch"
    bl_label = "Trackside Batch"
    bl_icon = "NONE"

    @classmethod
    def poll(cls, context: Context) -> bool:
        """Keeps it out of the editor menu."""
        return False

    def update(self) -> None:
        if _waiting:
            _waiting.pop()()


def at_once(work: Callable[[], None]) -> None:
    """Run `work`, which may set values and add links but must not rely on sockets appearing or changing type."""
    errors: list[BaseException] = []

    def guarded() -> None:
        try:
            work()
        except BaseException as error:  # Blender would print it and carry on.
            errors.append(error)

    groups: Any = bpy.data.node_groups
    _waiting.append(guarded)
    # Adding a tree updates all that are marked: the first one runs the work, and the second sees to its changes.
    first = groups.new(".Trackside Batch", TRACKSIDE_NT_batch.bl_idname)
    if _waiting:
        _waiting.pop()()
    second = groups.new(".Trackside Batch", TRACKSIDE_NT_batch.bl_idname)
    for tree in (first, second):
        groups.remove(tree, do_unlink=False)
    if errors:
        raise errors[0]


classes = (TRACKSIDE_NT_batch,)
