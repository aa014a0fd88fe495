"""Reading an update before all other handlers, and running those that may delete something after them all.

An update goes on listing a data-block that a handler has deleted, and a later handler that reads it crashes Blender.
"""

import bpy
from bpy.types import Depsgraph, Scene

from .. import edits
from ..styles import live
from . import things

EVENTS = {"depsgraph_update_pre": "depsgraph_update_post", "frame_change_pre": "frame_change_post"}


def _read_update(scene: Scene, depsgraph: Depsgraph) -> None:
    """Once for all, since Blender walks the whole scene to list it."""
    if edits.is_for_editing(depsgraph):
        updated = edits.listed(depsgraph)
        live.note(updated)
        things.note(updated)


def _put_ours_last(*_: object) -> None:
    for event in EVENTS.values():
        handlers = getattr(bpy.app.handlers, event)
        # Styles read the evaluated scene, so they come before `things`.
        ours = [own for module in (live, things) if (own := module.HANDLERS.get(event)) in handlers]
        if handlers[len(handlers) - len(ours) :] != ours:
            handlers[:] = [*(handler for handler in handlers if handler not in ours), *ours]


classes = ()


def register() -> None:
    bpy.app.handlers.depsgraph_update_post.insert(0, bpy.app.handlers.persistent(_read_update))
    for event in EVENTS:
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(_put_ours_last))


def unregister() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(_read_update)
    for event in EVENTS:
        getattr(bpy.app.handlers, event).remove(_put_ours_last)
