"""The one-click season switch."""

from typing import Any

import bpy
from bpy.props import EnumProperty
from bpy.types import Context, Scene

from .. import names
from ..scene import seasons
from ..stills import exposure
from .enums import OperatorResult
from .sidebar import SidebarPanel

ITEMS = [(name.upper(), name, f"The track in {name.lower()}", 1 << index) for index, name in enumerate(seasons.NAMES)]

_subscriber = object()


class TRACKSIDE_OT_set_season(bpy.types.Operator):
    """Show and render this season's view layer"""

    bl_idname = "trackside.set_season"
    bl_label = "Set Season"
    bl_options = {"REGISTER", "UNDO"}

    season: EnumProperty(name="Season", description="The season to show", items=ITEMS, default="SUMMER")

    def execute(self, context: Context) -> OperatorResult:
        season = seasons.NAMES.index(self.season.title())
        if not seasons.available(context.scene) and (appended := seasons.collection_mask(context.scene)) >> season & 1:
            seasons.add_layers(context.scene, context.view_layer, appended)
        if seasons.layer_of(context.scene, season) is None:
            self.report({"ERROR"}, f"{self.season.title()} has not been imported into this scene")
            return {"CANCELLED"}
        seasons.show(context.scene, context.window, season)
        exposure.follow(context.scene)
        return {"FINISHED"}


def _offered(scene: Scene) -> list[int]:
    return seasons.available(scene) or seasons.indices(seasons.collection_mask(scene))


class TRACKSIDE_PT_seasons(SidebarPanel):
    bl_label = "Season"
    bl_parent_id = "TRACKSIDE_PT_track"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_offered(context.scene))

    def draw(self, context: Context) -> None:
        layout = self.layout
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for season in _offered(context.scene):
            name, is_shown = seasons.NAMES[season], context.view_layer.get(names.SEASON) == season
            grid.operator(TRACKSIDE_OT_set_season.bl_idname, text=name, depress=is_shown).season = name.upper()


def _follow_active_layer() -> None:
    """Picking a view layer in the top bar switches the season, so the render must follow. A new one needs a season."""
    for window in bpy.context.window_manager.windows[:1]:
        if names.SEASON not in window.view_layer:
            seasons.exclude_other_seasons(window.scene)
        enabled = [layer for layer in window.scene.view_layers if layer.use]
        # Someone who renders several layers has chosen them.
        if len(enabled) == 1 and any(layer.get(names.IS_SEASON_LAYER) for layer in (*enabled, window.view_layer)):
            enabled[0].use, window.view_layer.use = False, True
        exposure.follow(window.scene)


def _follow_active_scene() -> None:
    """Scenes share the lamps and the Emission. Which view layer renders stays the artist's choice."""
    for window in bpy.context.window_manager.windows[:1]:
        exposure.follow(window.scene)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _subscribe(*_: object) -> None:
    """Loading a file drops every subscription."""
    bpy.msgbus.clear_by_owner(_subscriber)
    for name, notify in (("view_layer", _follow_active_layer), ("scene", _follow_active_scene)):
        key: Any = (bpy.types.Window, name)
        bpy.msgbus.subscribe_rna(key=key, owner=_subscriber, args=(), notify=notify)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _after_append(*_: object) -> None:
    """An appended track would otherwise show its four seasons stacked."""
    if scene := bpy.context.scene:
        seasons.exclude_other_seasons(scene)


def register() -> None:
    bpy.app.handlers.blend_import_post.append(_after_append)
    _subscribe()
    bpy.app.handlers.load_post.append(_subscribe)


def unregister() -> None:
    bpy.app.handlers.blend_import_post.remove(_after_append)
    bpy.app.handlers.load_post.remove(_subscribe)
    bpy.msgbus.clear_by_owner(_subscriber)


classes = (TRACKSIDE_OT_set_season, TRACKSIDE_PT_seasons)
