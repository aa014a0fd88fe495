"""The settings that all imported materials share."""

from bpy.types import Context

from ..nodes import settings
from .sidebar import SidebarPanel


class TRACKSIDE_PT_materials(SidebarPanel):
    bl_label = "Materials"
    bl_parent_id = "TRACKSIDE_PT_track"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(settings.sockets(settings.EMISSION))

    def draw(self, context: Context) -> None:
        layout = self.layout
        for name in (settings.EMISSION, settings.GROUND_DETAIL):
            for socket in settings.sockets(name):
                layout.prop(socket, "default_value", text=name)


classes = (TRACKSIDE_PT_materials,)
