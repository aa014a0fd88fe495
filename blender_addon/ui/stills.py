"""Render Stills, and its panel."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, IntVectorProperty, PointerProperty, StringProperty
from bpy.types import Context, Event, Object

from trackside import TracksideError

from ..scene import seasons
from ..stills import batch, cameras, farm, light
from ..stills.overrides import Overrides
from ..wording import counted
from .enums import OperatorResult
from .progress import NAVIGATION, status_bar
from .seasons import ITEMS as SEASON_ITEMS
from .sidebar import SidebarPanel

POLL_SECONDS = 0.1


class Choices:
    """What the panel saves in the scene. The operator has the same, and takes from the scene those left out."""

    directory: StringProperty(
        name="Folder",
        description="Where the pictures, the contact sheet and the camera file go",
        subtype="DIR_PATH",
        default="//stills/",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    cameras: EnumProperty(
        name="Cameras",
        description="The cameras to render",
        items=[
            ("STILLS", "All", "The stills cameras that are enabled in renders; the scene's cameras if it has none"),
            ("SELECTED", "Selected", "The selected cameras"),
        ],
    )
    seasons: EnumProperty(
        name="Seasons",
        description="The seasons to render, of those imported",
        items=SEASON_ITEMS,
        default={item[0] for item in SEASON_ITEMS},
        options={"ENUM_FLAG"},
    )
    quality: EnumProperty(
        name="Quality",
        description="How long each picture takes",
        items=[
            ("DRAFT", "Draft", "Half the scene's output size, with few samples"),
            ("FINAL", "Final", "The scene's output size, with many samples"),
        ],
    )
    engine: EnumProperty(
        name="Engine",
        description="The renderer",
        items=[("CYCLES", "Cycles", "Path tracing, on the scene's device"), ("EEVEE", "EEVEE", "Quick on a GPU")],
    )
    resolution: IntVectorProperty(
        name="Size",
        description="Width and height. Zeros leave them to the quality. A top-down camera has its own",
        size=2,
        min=0,
        max=cameras.MAX_PIXELS,
    )
    samples: IntProperty(name="Samples", description="For each pixel. 0 leaves them to the quality", min=0, max=65536)
    contact_sheet: BoolProperty(name="Contact Sheet", description="Also put every still on one sheet", default=True)


class TRACKSIDE_PG_stills(Choices, bpy.types.PropertyGroup):
    pass


class TRACKSIDE_OT_render_stills(Choices, bpy.types.Operator):
    """Render each camera in each season to a PNG, with a contact sheet and a camera file. Escape cancels"""

    bl_idname = "trackside.render_stills"
    bl_label = "Render Stills"

    existing: EnumProperty(
        name="Existing Stills",
        description="What to do if the folder has some of these stills",
        items=[
            ("STOP", "Stop", "Render nothing"),
            ("RESUME", "Resume", "Keep the finished stills, and render the rest"),
            ("OVERWRITE", "Overwrite", "Render them all again"),
            ("UPDATE", "Update", "Keep the stills that match, and render the rest in place of those that do not"),
        ],
        options={"SKIP_SAVE"},
    )

    _question = ""
    _can_resume = False

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        try:
            planned = _plan(self, context, self.existing)
            same, other = planned.existing()
        except (TracksideError, OSError) as error:
            return self._fail(error)
        if self.properties.is_property_set("existing") or not (same or other):
            return self.execute(context)
        self._can_resume = not other
        self._question = (
            f"The folder already has {len(same) + len(other)} of the {counted(len(planned.stills), 'still')}."
        )
        self.existing = "UPDATE" if other else "RESUME"
        return set(context.window_manager.invoke_props_dialog(self, confirm_text="Render", width=340))

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.label(text=self._question, icon="INFO" if self._can_resume else "ERROR")
        if not self._can_resume:
            layout.label(text="Some are of an earlier scene, shot or quality.", icon="BLANK1")
        column, keeping = layout.column(align=True), "RESUME" if self._can_resume else "UPDATE"
        column.prop_enum(self, "existing", keeping, text=f"{keeping.title()}: keep those that match")
        column.prop_enum(self, "existing", "OVERWRITE", text="Overwrite: render them all again")

    def execute(self, context: Context) -> OperatorResult:
        try:
            self._batch = _plan(self, context, self.existing)
            if self.options.is_invoke and not bpy.app.background:
                return self._start(context)
            with closing(self._batch.steps()) as steps:
                for still in steps:
                    print(f"Trackside: {self._progress(still)[0]}", flush=True)
                    batch.render(context.scene)
        except TracksideError as error:
            return self._fail(error)
        return self._finish()

    def _start(self, context: Context) -> OperatorResult:
        """Each picture is one of Blender's own render jobs, so the window stays alive."""
        if bpy.app.is_job_running("RENDER"):
            raise TracksideError("Another render is running")
        self._is_stopping, self._was_render_cancelled, self._undo = False, False, ExitStack()
        undo, manager = self._undo, context.window_manager
        self._steps = undo.enter_context(closing(self._batch.steps()))
        # In a render window, out of this operator's reach, the scene could be edited under it.
        Overrides(undo).set(context.preferences.view, render_display_type="NONE")

        def note_cancel(*_: object) -> None:
            self._was_render_cancelled = True

        bpy.app.handlers.render_cancel.append(note_cancel)
        undo.callback(bpy.app.handlers.render_cancel.remove, note_cancel)
        undo.callback(manager.event_timer_remove, manager.event_timer_add(POLL_SECONDS, window=context.window))
        undo.callback(context.workspace.status_text_set, None)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> OperatorResult:
        self._is_stopping |= event.type == "ESC"
        if event.type != "TIMER" or bpy.app.is_job_running("RENDER"):
            return {"PASS_THROUGH"} if event.type in NAVIGATION else {"RUNNING_MODAL"}
        with self._undo:
            if self._was_render_cancelled:
                return self._cancelled()
            try:
                # Going on saves the last picture, which is kept if Escape came too late to stop it.
                still = next(self._steps, None)
                if still is None:
                    return self._finish()
                if self._is_stopping:
                    return self._cancelled()
                context.workspace.status_text_set(status_bar(*self._progress(still)))
                batch.render(context.scene, "INVOKE_DEFAULT")
            except TracksideError as error:
                return self._fail(error)
            self._undo = self._undo.pop_all()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if hasattr(self, "_undo"):
            self._undo.close()

    def _progress(self, still: batch.Still) -> tuple[str, float]:
        done, total = self._batch.rendered + self._batch.kept, len(self._batch.stills)
        return f"{done + 1} of {total}: {still.path.name}", done / total

    def _finish(self) -> OperatorResult:
        done = self._batch
        kept = f" and kept {done.kept}" if done.kept else ""
        summary = f"Rendered {done.rendered}{kept} of {len(done.stills)} stills in {done.options.folder}"
        used = "the track's own were" if done.time == light.GAME else "the afternoon preset was"
        lit = f". The scene has no sun or sky, so {used} used" if done.needs_light else ""
        self.report({"INFO"}, summary + lit)
        return {"FINISHED"}

    def _cancelled(self) -> OperatorResult:
        done = self._batch.rendered + self._batch.kept
        self.report({"WARNING"}, f"Cancelled after {done} of {len(self._batch.stills)} stills. Render again to resume")
        return {"CANCELLED"}

    def _fail(self, error: Exception) -> OperatorResult:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


class TRACKSIDE_OT_save_for_farm(Choices, bpy.types.Operator):
    """Save a copy of the file for each season, in which each camera is a frame, for a render farm"""

    bl_idname = "trackside.save_for_farm"
    bl_label = "Save for Farm"

    def execute(self, context: Context) -> OperatorResult:
        try:
            planned = _plan(self, context, "STOP")
            saved = farm.save(context.scene, planned)
        except TracksideError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        stills, blends = counted(len(planned.stills), "still"), counted(len(saved), "file")
        self.report({"INFO"}, f"Saved {stills} as frames of {blends} in {saved[0].parent}")
        return {"FINISHED"}


def _plan(operator: Any, context: Context, existing: str) -> batch.Batch:
    def chosen(name: str) -> Any:
        is_given = operator.properties.is_property_set(name, ghost=False)
        return getattr(operator if is_given else context.scene.trackside_stills, name)

    folder = chosen("directory")
    if not folder or (folder.startswith("//") and not bpy.data.filepath):
        raise TracksideError("Choose a folder for the stills, or save the file to have them beside it")
    options = batch.Options(
        folder=Path(bpy.path.abspath(folder)).expanduser().absolute(),
        seasons=sum(item[3] for item in SEASON_ITEMS if item[0] in chosen("seasons")),
        resolution=(chosen("resolution")[0], chosen("resolution")[1]),
        existing=existing,
        **{name: chosen(name) for name in ("quality", "engine", "samples", "contact_sheet")},
    )
    return batch.Batch(context.scene, context.view_layer, _cameras(context, chosen("cameras")), options)


def _cameras(context: Context, which: str) -> list[Object]:
    if which == "SELECTED":
        return cameras.in_order([obj for obj in context.view_layer.objects.selected if obj.type == "CAMERA"])
    return cameras.listed(context.scene)


class TRACKSIDE_PT_stills(SidebarPanel):
    bl_label = "Stills"

    def draw(self, context: Context) -> None:
        layout = self.layout
        choices, imported = context.scene.trackside_stills, seasons.available(context.scene)
        layout.prop(choices, "directory", text="")
        layout.row().prop(choices, "quality", expand=True)
        layout.row().prop(choices, "cameras", expand=True)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for season in imported:
            grid.prop_enum(choices, "seasons", SEASON_ITEMS[season][0])
        row = layout.row()
        row.scale_y = 1.4
        row.operator(TRACKSIDE_OT_render_stills.bl_idname, icon="RENDER_STILL")
        layout.operator(TRACKSIDE_OT_save_for_farm.bl_idname, icon="FILE_BLEND")


class TRACKSIDE_PT_stills_output(SidebarPanel):
    bl_label = "Output"
    bl_parent_id = "TRACKSIDE_PT_stills"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("engine", "resolution", "samples", "contact_sheet"):
            layout.prop(context.scene.trackside_stills, name)


def register() -> None:
    bpy.types.Scene.trackside_stills = PointerProperty(type=TRACKSIDE_PG_stills)


def unregister() -> None:
    del bpy.types.Scene.trackside_stills


classes = (
    TRACKSIDE_PG_stills,
    TRACKSIDE_OT_render_stills,
    TRACKSIDE_OT_save_for_farm,
    TRACKSIDE_PT_stills,
    TRACKSIDE_PT_stills_output,
)
