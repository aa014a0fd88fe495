"""The Stills panel."""

from typing import Any

from .sidebar import SidebarPanel


class TRACKSIDE_PT_stills(SidebarPanel):
    bl_label = "Stills"

    def draw(self, context: Any) -> None:
        pass


classes = (TRACKSIDE_PT_stills,)
