"""File > Import > Game Track, and dropping a file on the 3D view."""

import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy_extras.io_utils import ImportHelper, poll_file_object_drop

from trackside import TracksideError

from .. import names
from ..scene import importer, seasons, view
from ..stills import light
from .progress import NAVIGATION, status_bar
from .seasons import ITEMS as SEASON_ITEMS
from .trees import LevelOptions

EXTENSIONS = (".minizip", ".pvs", ".modelbin", ".forge")
SLICE_SECONDS = 0.1
UNSAVED = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}
OPTIONAL = ("backdrops", "grass", "gated", "underlays")

X_RANGES = [
    ("LOD_FILES", "All LODs", "The union of the model's LOD files, which fits the most of the game's curves"),
    ("ALL_FILES", "All Files", "The union of all the model's files, breakage fragments included"),
    ("LOD0", "LOD 0", "The finest level alone"),
    ("LIBRARY", "Library Box", "The box in the game's template library"),
]


class IMPORT_SCENE_OT_trackside(bpy.types.Operator, ImportHelper, LevelOptions):  # type: ignore[misc]
    """Import a region of a game's track from your own install, one of its models, or a .forge level"""

    bl_idname = "import_scene.trackside"
    bl_label = "Import Track"
    bl_options = {"PRESET", "UNDO"}

    filepath: StringProperty(
        name="Path",
        description="An install, a track folder, a file in it, a model, or a .forge level",
        subtype="FILE_PATH",
        options={"SKIP_SAVE", "SKIP_PRESET"},
    )
    directory: StringProperty(subtype="DIR_PATH", options=UNSAVED)
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=UNSAVED)
    filter_glob: StringProperty(default=";".join(f"*{extension}" for extension in EXTENSIONS), options=UNSAVED)

    region: FloatVectorProperty(
        name="Region",
        description="The box to import, in game metres. All zeros takes 500 m in the middle, or all of a small track",
        size=4,
        precision=0,
        step=5000,
    )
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
    backdrops: BoolProperty(name="Backdrops", description="The mountains and sea outside the playable map")
    grass: BoolProperty(name="Grass", description="Placed grass and crops, which outnumber everything else")
    gated: BoolProperty(name="Gated Content", description="What shows only in a race, an event or a stage of progress")
    underlays: BoolProperty(name="Underlays", description="The coarse ground hidden half a metre under the terrain")
    x_range: EnumProperty(
        name="Module Range",
        description="Which extent of a barrier's model fills each of its curves. The game does not store it",
        items=X_RANGES,
    )
    decal_lift: FloatProperty(
        name="Decal Lift",
        description="Extra height for road paint and wall decals, against flicker in far EEVEE views",
        unit="LENGTH",
        min=0,
        max=1,
        precision=3,
        step=0.1,
    )

    _timer: Any = None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        if any(name.lower().endswith(".forge") for name in (self.filepath, *self.files.keys())):
            self.draw_level(layout)
            return
        column = layout.column(align=True)
        for index, text in enumerate(("Region West", "South", "East", "North")):
            column.prop(self, "region", index=index, text=text)
        if not any(self.region):
            layout.label(text="All zeros: a small central area", icon="INFO")
        layout.column().prop(self, "seasons")
        layout.prop(self, "lod")
        layout.prop(self, "texture_limit")
        column = layout.column(heading="Include", align=True)
        for name in OPTIONAL:
            column.prop(self, name)
        header, body = layout.panel("TRACKSIDE_import_advanced", default_closed=True)
        header.label(text="Advanced")
        if body:
            body.prop(self, "x_range")
            body.prop(self, "decal_lift")

    def invoke(self, context: Any, event: Any) -> set[Any]:  # type: ignore[override]
        if self.properties.is_property_set("filepath") or self.files:
            return set(context.window_manager.invoke_props_dialog(self, confirm_text="Import", width=340))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[Any]:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        self._outcomes: list[importer.Outcome] = []
        self._steps = self._all_steps(context.scene, context.view_layer)
        if not self.options.is_invoke or bpy.app.background:
            return self._advance(context, deadline=float("inf"))
        self._window = context.window
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        self._step = ("Starting", 0.0)
        context.workspace.status_text_set(status_bar(*self._step))
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type == "ESC":
            self.report({"WARNING"}, "Import cancelled")
            return self._stop(context)
        if event.type == "TIMER":
            return self._advance(context, time.monotonic() + SLICE_SECONDS)
        # Anything else could undo or delete what is half built.
        return {"PASS_THROUGH"} if event.type in NAVIGATION else {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        if self._timer:
            self._stop(context)

    def _paths(self) -> list[str]:
        """Several files only make sense as models or levels; any number of a track's files are the one track."""
        chosen = [Path(self.directory, file.name) for file in self.files if file.name]
        if len(chosen) > 1 and all(path.suffix.lower() in {".modelbin", ".forge"} for path in chosen):
            return [str(path) for path in chosen]
        path = self.filepath or (str(chosen[0]) if chosen else self.directory)
        if not path:
            raise TracksideError("No game folder or file was chosen")
        return [bpy.path.abspath(path)]

    def _options(self) -> dict[str, Any]:
        return {
            "region": tuple(self.region) if any(self.region) else None,
            "seasons": sum(bit for name, _, _, bit in SEASON_ITEMS if name in self.seasons),
            "lod": self.lod,
            "include": [name.upper() for name in OPTIONAL if getattr(self, name)],
            "x_range": self.x_range,
            "texture_limit": self.texture_limit,
            "decal_lift": self.decal_lift,
            "level": self.level(),
        }

    def _all_steps(self, scene: Any, view_layer: Any) -> Generator[importer.Step, None, None]:
        for path in self._paths():
            self._outcomes.append((yield from importer.steps(scene, view_layer, path, self._options())))

    def _advance(self, context: Any, deadline: float) -> set[Any]:
        try:
            for self._step in self._steps:  # noqa: B020
                if time.monotonic() > deadline:
                    context.workspace.status_text_set(status_bar(*self._step))
                    return {"RUNNING_MODAL"}
        except TracksideError as error:
            # An error means that nothing was imported.
            self.report({"WARNING" if self._outcomes else "ERROR"}, str(error))
        except BaseException:
            self._stop(context)
            raise
        return self._stop(context)

    def _stop(self, context: Any) -> set[Any]:
        """Undo the import in hand, if there is one, and show those that were completed."""
        self._steps.close()
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            self._timer = None
            self._window.workspace.status_text_set(None)
        for outcome in self._outcomes:
            self.report({"WARNING" if outcome.warnings else "INFO"}, outcome.summary)
            if outcome.root:
                _show(context, outcome)
        return {"FINISHED"} if self._outcomes else {"CANCELLED"}


def _show(context: Any, outcome: importer.Outcome) -> None:
    imported = seasons.indices(outcome.seasons)
    if imported and context.view_layer.get(names.SEASON) not in imported:
        seasons.show(context.scene, context.window, imported[0])
    view.frame(context.window_manager, context.scene, outcome.root)
    light.refresh(context.scene)


class TRACKSIDE_FH_track(bpy.types.FileHandler):
    bl_label = "Game Track"
    bl_import_operator = IMPORT_SCENE_OT_trackside.bl_idname
    bl_file_extensions = ";".join(EXTENSIONS)

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(poll_file_object_drop(context))


def _menu_entry(menu: Any, context: Any) -> None:
    menu.layout.operator(IMPORT_SCENE_OT_trackside.bl_idname, text="Game Track (Trackside)")


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_menu_entry)


classes = (IMPORT_SCENE_OT_trackside, TRACKSIDE_FH_track)
