"""Turning every operator off, with the reason, while the file has data from a newer Trackside."""

from typing import Any

import bpy

from .. import versions
from . import preview
from .sidebar import SidebarPanel

EVENTS = ("load_post", "blend_import_post", "undo_post", "redo_post")


def guard(operator: Any) -> None:
    if "own_poll" in vars(operator):
        return
    operator.own_poll = getattr(operator, "poll", None)

    def poll(cls: Any, context: Any) -> bool:
        if refusal := versions.refusal():
            cls.poll_message_set(refusal)
            return False
        return operator.own_poll is None or bool(operator.own_poll(context))

    operator.poll = classmethod(poll)


class TRACKSIDE_PT_newer(SidebarPanel):
    bl_label = "Newer File"
    bl_options = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(versions.refusal())

    def draw(self, context: Any) -> None:
        preview.draw_message(self.layout, versions.refusal(), "ERROR")


def register() -> None:
    persistent: Any = bpy.app.handlers.persistent
    for event in EVENTS:
        # First, so that no other handler acts on the file before it has been looked at.
        getattr(bpy.app.handlers, event).insert(0, persistent(versions.look))
    # The file cannot be read while add-ons are being enabled.
    versions.suspect()


def unregister() -> None:
    for event in EVENTS:
        getattr(bpy.app.handlers, event).remove(versions.look)


classes = (TRACKSIDE_PT_newer,)
