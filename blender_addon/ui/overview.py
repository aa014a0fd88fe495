"""The overview map's panel and buttons."""

from collections.abc import Generator
from pathlib import Path

import bpy
from bpy.types import Context, Event, Operator, Scene, ViewLayer

from trackside import Track, _core

from .. import names
from ..scene import importer, overview, view
from . import preview
from .enums import OperatorResult
from .progress import Stepped
from .sidebar import SidebarPanel, reveal
from .source import SourceChooser, language, remember

SUMMER = 1


def show_map(
    operator: Operator, scene: Scene, view_layer: ViewLayer, path: str, locale: str
) -> Generator[importer.Step, None, None]:
    """Add the map of a source, or show it again, ready for its rectangle to be moved."""
    collection = overview.rectangle(scene) and overview.find(scene)
    if not collection or Path(collection[names.MAP_SOURCE]) != Path(path):
        track = Track(path, (yield from importer.wait(_core.places(path, locale), 0.1)))
        source = yield from importer.wait(_core.overview(path, view_layer.get(names.SEASON, SUMMER)))
        collection = overview.add(scene, path, source, track)
        for warning in source.warnings[:1]:
            operator.report({"WARNING"}, warning)
    collection.hide_viewport = False
    view_layer.update()
    rectangle = overview.rectangle(scene)
    assert rectangle
    if rectangle.name in view_layer.objects:
        for obj in [*view_layer.objects.selected, rectangle]:
            obj.select_set(obj == rectangle, view_layer=view_layer)
        view_layer.objects.active = rectangle
    picture = next((obj for obj in collection.objects if obj.empty_display_type == "IMAGE"), rectangle)
    view.look_down(bpy.context.window_manager, scene, picture)
    if not bpy.app.background:
        reveal(bpy.context.window)
    operator.report({"INFO"}, "Move (G) and scale (S) the rectangle, then press Import Region in the sidebar")


class TRACKSIDE_OT_overview(Stepped, SourceChooser):  # type: ignore[misc]
    """Show a map of the whole track, on which a rectangle chooses what to import"""

    bl_idname = "trackside.overview"
    bl_label = "Show Map"
    bl_options = {"UNDO"}

    def draw(self, context: Context) -> None:
        self.draw_installs(context, self.layout)
        preview.draw_message(self.layout, "Go to the game's folder, or choose a track or a level", "INFO")

    def invoke(self, context: Context, event: Event) -> OperatorResult:  # type: ignore[override]
        return self.execute(context) if self.properties.is_property_set("filepath") else self.browse(context)

    def steps(self, context: Context) -> Generator[importer.Step, None, None]:
        self._is_shown = False
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        yield from show_map(self, context.scene, context.view_layer, self.chosen_paths()[0], language(self))
        self._is_shown = True

    def finish(self, context: Context) -> bool:
        if self._is_shown and self.options.is_invoke:
            remember(self.chosen_paths()[0])
        return self._is_shown


class TRACKSIDE_OT_remove_overview(bpy.types.Operator):
    """Remove the map and its rectangle"""

    bl_idname = "trackside.remove_overview"
    bl_label = "Remove Map"
    bl_options = {"UNDO"}

    def execute(self, context: Context) -> OperatorResult:
        overview.remove(context.scene)
        return {"FINISHED"}


class TRACKSIDE_PT_overview(SidebarPanel):
    bl_label = "Overview Map"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return overview.find(context.scene) is not None

    def draw(self, context: Context) -> None:
        layout = self.layout
        collection, box = overview.find(context.scene), overview.chosen_box(context.scene)
        assert collection
        path = collection[names.MAP_SOURCE]
        if box and not collection.hide_viewport:
            layout.label(text=f"{box[2] - box[0]:,.0f} x {box[3] - box[1]:,.0f} m. G moves, S scales")
            preview.draw_estimate(preview.IN_SIDEBAR, layout, path, {"region": box})
            row = layout.row(align=True)
            button = row.operator("import_scene.trackside", text="Import Region", icon="IMPORT")
            button.filepath, button.choose_by = path, "MAP"
        else:
            row = layout.row(align=True)
            row.operator(TRACKSIDE_OT_overview.bl_idname, icon="WORLD").filepath = path
        row.operator(TRACKSIDE_OT_remove_overview.bl_idname, text="", icon="X")


classes = (TRACKSIDE_OT_overview, TRACKSIDE_OT_remove_overview, TRACKSIDE_PT_overview)
