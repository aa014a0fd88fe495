"""What Trackside remembers from one file to the next."""

import math

import bpy
from bpy.props import FloatProperty, StringProperty
from bpy.types import Context

from trackside import _core

PACKAGE = __package__


class TRACKSIDE_Preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    folder: StringProperty(
        name="Game Folder",
        description="Where the import dialog opens. Each import from the dialog sets it",
        subtype="DIR_PATH",
    )
    memory_limit: FloatProperty(
        name="Memory Limit (GB)",
        description="The most that an import may take without asking, or an edit of a style. At 0, what is free",
        min=0,
        soft_max=256,
        precision=1,
        step=100,
    )

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.prop(self, "folder")
        layout.prop(self, "memory_limit")


def get() -> TRACKSIDE_Preferences | None:
    """None if the add-on was enabled without being added to the preferences."""
    return getattr(bpy.context.preferences.addons.get(PACKAGE), "preferences", None)


def memory_limit() -> float:
    """In bytes."""
    return getattr(get(), "memory_limit", 0) * 2**30 or _core.free_memory() or math.inf


classes = (TRACKSIDE_Preferences,)
