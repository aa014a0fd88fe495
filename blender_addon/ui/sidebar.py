"""The Trackside tab of the 3D view's sidebar."""

from contextlib import suppress
from typing import cast

import bpy
from bpy.types import Area, Context, SpaceTextEditor, SpaceView3D, Text, Window

from .. import names
from ..scene import importer
from .enums import OperatorResult


class SidebarPanel(bpy.types.Panel):
    """The base of every panel in the tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Trackside"


def reveal(window: Window | None) -> None:
    """Open the tab, which a newcomer would not know to look for."""

    def views() -> list[Area]:
        manager = bpy.context.window_manager
        return [area for own in manager.windows if own == window for area in own.screen.areas if area.type == "VIEW_3D"]

    def choose_tab() -> None:
        for region in (region for area in views()[:1] for region in area.regions if region.type == "UI"):
            # A sidebar has no tabs until it has been drawn.
            with suppress(AttributeError, TypeError):
                region.active_panel_category = SidebarPanel.bl_category  # type: ignore[assignment]
                region.tag_redraw()

    for area in views()[:1]:
        cast(SpaceView3D, area.spaces.active).show_region_ui = True
    bpy.app.timers.register(choose_tab, first_interval=0.3)


def show_text(context: Context, text: Text) -> None:
    """In a window of its own."""
    bpy.ops.wm.window_new()
    area = context.window_manager.windows[-1].screen.areas[0]
    area.type = "TEXT_EDITOR"
    editor = cast(SpaceTextEditor, area.spaces.active)
    editor.text, editor.top, editor.show_word_wrap, editor.show_syntax_highlight = text, 0, True, False


class TRACKSIDE_OT_show_report(bpy.types.Operator):
    """Open the report of what each import left out or had to guess"""

    bl_idname = "trackside.show_report"
    bl_label = "Show Report"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return importer.REPORT_NAME in bpy.data.texts and not bpy.app.background

    def execute(self, context: Context) -> OperatorResult:
        show_text(context, bpy.data.texts[importer.REPORT_NAME])
        return {"FINISHED"}


class TRACKSIDE_PT_track(SidebarPanel):
    bl_label = "Track"

    def draw(self, context: Context) -> None:
        layout = self.layout
        row = layout.row(align=True)
        row.operator("import_scene.trackside", text="Import Track", icon="IMPORT")
        if importer.REPORT_NAME in bpy.data.texts:
            row.operator(TRACKSIDE_OT_show_report.bl_idname, text="", icon="TEXT")
        row = layout.row(align=True)
        row.operator("trackside.overview", text="Map", icon="WORLD")
        row.operator("trackside.verify", text="Verify", icon="CHECKMARK")
        if names.ORIGINS in context.scene:
            layout.operator("trackside.restore_deleted", icon="LOOP_BACK")


classes = (TRACKSIDE_OT_show_report, TRACKSIDE_PT_track)
