"""File > Import > Game Track, and dropping a file on the 3D view."""

import math
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Collection, Context, Event, Menu, Scene, UILayout
from bpy_extras.io_utils import poll_file_object_drop

from trackside import TracksideError

from .. import names, preferences, sources
from ..scene import importer, overview, seasons, view
from ..scene.update import Deleted
from ..stills import light
from . import game_options, preview, sidebar, source
from .enums import OperatorResult
from .overview import show_map
from .progress import Stepped
from .region import RegionOptions
from .seasons import ITEMS as SEASON_ITEMS


class IMPORT_SCENE_OT_trackside(Stepped, source.SourceChooser, RegionOptions, game_options.GameOptions):  # type: ignore[misc]
    """Import a game's track or level from your own install, a region of it, or one of its models"""

    bl_idname = "import_scene.trackside"
    bl_label = "Import Track"
    bl_options = {"PRESET", "UNDO"}

    seasons: EnumProperty(
        name="Seasons",
        description="The seasons to import, each as a view layer",
        items=SEASON_ITEMS,
        default={item[0] for item in SEASON_ITEMS},
        options={"ENUM_FLAG"},
    )
    lod: IntProperty(name="LOD", description="The level of detail; 0 is the finest", min=0, max=5)
    texture_limit: IntProperty(
        name="Texture Size",
        description="The longest side of a texture. 0 imports none, and gives each kind of surface a flat colour",
        subtype="PIXEL",
        default=1024,
        min=0,
        max=16384,
    )
    decal_lift: FloatProperty(
        name="Decal Lift (m)",
        description="Extra height for road paint and wall decals, against flicker in far EEVEE views",
        min=0,
        max=1,
        precision=3,
        step=0.1,
    )
    bend_budget: FloatProperty(
        name="Bend Budget",
        description="Millions of triangles that barriers may bend. Farther runs arrive as straight instances",
        default=20,
        min=0,
        max=1e6,
        precision=1,
        step=100,
    )
    restore_deleted: BoolProperty(
        name="Restore Deleted",
        description="Bring back what you have deleted from earlier imports of this region",
        options={"SKIP_SAVE"},
    )
    allow_oversize: BoolProperty(description="Import even if it may not fit in memory", options=source.UNSAVED)
    question: StringProperty(description="Why the import may not fit", options=source.UNSAVED)

    def _applicable_options(self) -> list[str]:
        """The names of the options that apply to what is chosen."""
        return next((preview.options_at(path) for path in source.paths(self)), [])

    def _needs_map(self, scene: Scene) -> bool:
        """Whether the region is to be chosen on a map that is not yet on show."""
        if self.way() != "MAP":
            return False
        shown = overview.rectangle(scene) and overview.find(scene)
        return not shown or shown.hide_viewport or [Path(shown[names.MAP_SOURCE])] != [*map(Path, source.paths(self))]

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        self.draw_installs(context, layout)
        applying = self._applicable_options()
        if "region" in applying:
            self.draw_region(layout)
        self._draw_estimate(context, layout)
        if "seasons" in applying:
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop(self, "seasons")
        for name in (name for name in ("lod", "lod_distance", "texture_limit") if name in applying):
            layout.prop(self, name)
        self.draw_game_options(layout, applying, advanced=False)
        if names.ORIGINS in context.scene:
            layout.prop(self, "restore_deleted")
        if "categories" in applying:
            self.draw_categories(layout, game_options.INCLUDES)
        shared = [name for name in ("bend_budget", "decal_lift") if name in applying]
        if shared or any(spec["advanced"] and spec["name"] in applying for spec in game_options.SPECS):
            header, body = layout.panel("TRACKSIDE_import_advanced", default_closed=True)
            header.label(text="Advanced")
            if body:
                self.draw_game_options(body, applying, advanced=True)
                for option in shared:
                    body.prop(self, option)

    def _draw_estimate(self, context: Context, layout: UILayout) -> None:
        try:
            if self._needs_map(context.scene):
                raise TracksideError("Import shows the map. Choose the region there")
            preview.draw_estimate(preview.IN_DIALOG, layout, self.chosen_paths()[0], self._options(context.scene))
        except TracksideError as error:
            preview.draw_message(layout.box(), str(error), "INFO")

    def offers_region(self) -> bool:
        return not self.options.is_invoke or "region" in self._applicable_options()

    def invoke(self, context: Context, event: Event) -> OperatorResult:  # type: ignore[override]
        manager = context.window_manager
        if self.question:
            title, message = "This import may not fit in memory", f"{self.question}."
            return set(
                manager.invoke_confirm(
                    self, event, title=title, message=message, confirm_text="Import Anyway", icon="WARNING"
                )
            )
        preview.forget()
        self.choose_by = self.chosen_way()
        if self.properties.is_property_set("filepath") or self.files:
            return set(manager.invoke_props_dialog(self, confirm_text="Import", width=340))
        return self.browse(context)

    def _options(self, scene: Scene) -> dict[str, Any]:
        shared = {
            "seasons": sum(bit for name, _, _, bit in SEASON_ITEMS if name in self.seasons),
            "lod": self.lod,
            "texture_limit": self.texture_limit,
            "decal_lift": self.decal_lift,
            "bend_budget": round(self.bend_budget * 1e6),
        }
        return self.region_options(scene) | shared | self.game_options()

    def steps(self, context: Context) -> Generator[importer.Step, None, None]:
        self._outcomes: list[importer.Outcome] = []
        self._shows_map = False
        self._mode = context.active_object.mode if context.active_object else "OBJECT"
        scene, view_layer, paths = context.scene, context.view_layer, self.chosen_paths()
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        if self._needs_map(scene):
            yield from show_map(self, scene, view_layer, paths[0], source.language(self))
            self._shows_map = True
            return
        for path in paths:
            memory = math.inf if self.allow_oversize else preferences.memory_limit()
            deleted = Deleted.RETURNS if self.restore_deleted else Deleted.STAYS
            outcome = yield from importer.steps(scene, view_layer, path, self._options(scene), memory, deleted)
            self._outcomes.append(outcome)
            sources.remember(outcome.track, path)

    def failed(self, error: TracksideError) -> None:
        if isinstance(error, importer.TooLargeError) and self.options.is_invoke and not bpy.app.background:
            given: Any = self.as_keywords(ignore=("files", "route_menu", "kept"))
            files = [{"name": file.name} for file in self.files]
            operators: Any = bpy.ops.import_scene
            operators.trackside(
                "INVOKE_DEFAULT", True, **given | {"files": files, "question": str(error), "allow_oversize": True}
            )
            return
        advice = "; choose less, or set allow_oversize" if isinstance(error, importer.TooLargeError) else ""
        # An error means that nothing was imported.
        self.report({"WARNING" if self._outcomes else "ERROR"}, f"{error}{advice}")

    def finish(self, context: Context) -> bool:
        for outcome in self._outcomes:
            self.report({"WARNING" if outcome.warnings else "INFO"}, outcome.summary)
            if outcome.root:
                overview.hide_after_import(context.scene, outcome.root)
                self._show_a_season(context, seasons.indices(outcome.seasons))
                _frame_and_light(context, outcome.root, outcome.bounds)
        if (is_done := bool(self._outcomes) or self._shows_map) and self.options.is_invoke:
            source.remember(self.chosen_paths()[0])
        if not is_done and self._mode != "OBJECT":
            bpy.ops.object.mode_set(mode=self._mode)
        return is_done

    def _show_a_season(self, context: Context, imported: list[int]) -> None:
        """A view layer of the user's own stays the active one."""
        if not imported or context.view_layer.get(names.SEASON) in imported:
            return
        if context.view_layer.get(names.IS_SEASON_LAYER):
            seasons.show(context.scene, context.window, imported[0])
        else:
            self.report({"INFO"}, f"Imported. To see it, press {seasons.NAMES[imported[0]]} in the Trackside tab")


def _frame_and_light(context: Context, root: Collection, bounds: list[list[float]] | None) -> None:
    if not bpy.app.background:
        sidebar.reveal(context.window)
    view.frame(context.window_manager, context.scene, root, bounds)
    light.refresh(context.scene)
    light.use_game_light_if_unlit(context.scene, is_new_ground=bounds is not None)


class TRACKSIDE_FH_track(bpy.types.FileHandler):
    bl_label = "Game Track"
    bl_import_operator = IMPORT_SCENE_OT_trackside.bl_idname
    bl_file_extensions = ";".join(source.EXTENSIONS)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(poll_file_object_drop(context))


def _menu_entry(menu: Menu, context: Context) -> None:
    menu.layout.operator(IMPORT_SCENE_OT_trackside.bl_idname, text="Game Track (Trackside)")


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_menu_entry)


classes = (IMPORT_SCENE_OT_trackside, TRACKSIDE_FH_track)
