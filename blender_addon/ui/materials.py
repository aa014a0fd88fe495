"""The settings that all imported materials share."""

from typing import Any

import bpy
from bpy.props import FloatProperty
from bpy.types import Context

from ..nodes import settings
from ..nodes.weather import SNOW, WETNESS, amount
from ..scene import earlier, weather
from .sidebar import SidebarPanel

SLIDERS = {
    "trackside_snow": (SNOW, "Snow on what faces up and has no roof over it"),
    "trackside_wetness": (WETNESS, "Makes what rain can reach darker and glossy, with puddles where it is level"),
}


class TRACKSIDE_PT_materials(SidebarPanel):
    bl_label = "Materials"
    bl_parent_id = "TRACKSIDE_PT_track"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(earlier.roots(context.scene))

    def draw(self, context: Context) -> None:
        layout = self.layout
        for name in SLIDERS:
            layout.prop(context.scene, name)
        for name in settings.GROUP_NAMES:
            for socket in settings.sockets(name):
                layout.prop(socket, "default_value", text=name)


def _slider(name: str, description: str) -> Any:
    """Its value is kept in the weather's node group, so that it holds without the add-on."""
    return FloatProperty(
        name=name,
        description=description,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        get=lambda scene: amount(name),
        set=lambda scene, value: weather.set_amount(name, value),
    )


def register() -> None:
    for key, (name, description) in SLIDERS.items():
        setattr(bpy.types.Scene, key, _slider(name, description))


def unregister() -> None:
    for key in SLIDERS:
        delattr(bpy.types.Scene, key)


classes = (TRACKSIDE_PT_materials,)
