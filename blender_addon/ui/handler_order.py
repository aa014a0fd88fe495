"""Running the handlers that may delete something after all others, other add-ons' too.

An update goes on listing a data-block that a handler has deleted, and a later handler that reads it crashes Blender.
"""

import bpy

from ..styles import live
from . import things

EVENTS = {"depsgraph_update_pre": "depsgraph_update_post", "frame_change_pre": "frame_change_post"}


def _put_ours_last(*_: object) -> None:
    for event in EVENTS.values():
        handlers = getattr(bpy.app.handlers, event)
        # Styles read the update and the evaluated scene, so they come before `things`.
        ours = [own for module in (live, things) if (own := module.HANDLERS.get(event)) in handlers]
        if handlers[len(handlers) - len(ours) :] != ours:
            handlers[:] = [*(handler for handler in handlers if handler not in ours), *ours]


classes = ()


def register() -> None:
    for event in EVENTS:
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(_put_ours_last))


def unregister() -> None:
    for event in EVENTS:
        getattr(bpy.app.handlers, event).remove(_put_ours_last)
