"""Turning every operator off, with the reason, while the file has data from a newer Trackside."""

from typing import Any

import bpy
from bpy.types import Context

from .. import versions
from . import preview
from .sidebar import SidebarPanel

EVENTS = ("undo_post", "redo_post")
"""`migrations` checks the file after loading and appending."""


def guard(operator: Any) -> None:
    """Wrap an operator class's `poll`, once, so that it also fails for a newer file."""
    if "own_poll" in vars(operator):
        return
    operator.own_poll = getattr(operator, "poll", None)

    def poll(cls: Any, context: Context) -> bool:
        if refusal := versions.refusal():
            cls.poll_message_set(refusal)
            return False
        return operator.own_poll is None or bool(operator.own_poll(context))

    operator.poll = classmethod(poll)


class TRACKSIDE_PT_newer(SidebarPanel):
    bl_label = "Newer File"
    bl_options = {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(versions.refusal())

    def draw(self, context: Context) -> None:
        preview.draw_message(self.layout, versions.refusal(), "ERROR")


def register() -> None:
    for event in EVENTS:
        # First, so that no other handler acts on the file before it has been checked.
        getattr(bpy.app.handlers, event).insert(0, bpy.app.handlers.persistent(versions.check_file))
    # The file cannot be read while add-ons are being enabled.
    versions.check_file_later()


def unregister() -> None:
    for event in EVENTS:
        getattr(bpy.app.handlers, event).remove(versions.check_file)


classes = (TRACKSIDE_PT_newer,)
