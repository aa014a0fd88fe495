"""Adding stills cameras, and keeping them in a file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, Object, Operator, SpaceView3D
from bpy_extras.io_utils import ImportHelper

from trackside import TracksideError, _core

from .. import names, units
from ..stills import camera_file, cameras, polylines, space
from .enums import Icon, OperatorResult
from .sidebar import SidebarPanel


class AddsCameras:
    """An operator that adds cameras, or else says why it cannot."""

    bl_options: Any = {"REGISTER", "UNDO"}
    report: Callable[..., None]
    properties: Any

    def add(self, context: Context) -> Sequence[Object]:
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        try:
            added = self.add(context)
        except TracksideError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.view_layer.update()
        self.report({"INFO"}, f'Set up "{added[0].name}"' if len(added) == 1 else f"Set up {len(added)} cameras")
        return {"FINISHED"}


class TRACKSIDE_OT_camera_from_view(AddsCameras, bpy.types.Operator):
    """Add a stills camera that shows what the 3D view shows"""

    bl_idname = "trackside.camera_from_view"
    bl_label = "Camera from View"

    name: StringProperty(name="Name", description="The name of the camera and of its stills", default="View")

    def add(self, context: Context) -> Sequence[Object]:
        areas = (context.area, *(context.screen.areas if context.screen else ()))
        area = next((area for area in areas if area and area.type == "VIEW_3D"), None)
        if area is None:
            raise TracksideError("There is no 3D view to take a camera from")
        view = cast(SpaceView3D, area.spaces.active)
        return [cameras.from_view(context.scene, self.name, view, context.region_data or view.region_3d)]


class AlongLine(AddsCameras):
    spacing: FloatProperty(
        name="Spacing", description="The distance from one camera to the next", unit="LENGTH", default=100, min=0.01
    )
    eye_height: FloatProperty(
        name="Eye Height", description="How far above the line each camera stands", unit="LENGTH", default=1.5
    )
    lens: FloatProperty(name="Focal Length", description="Of each camera", unit="CAMERA", default=28, min=1)
    reverse: BoolProperty(name="Reverse", description="Travel from the end to the start")

    def stations(self, lines: list[polylines.Polyline]) -> tuple[space.Points, space.Points]:
        units.fill_defaults(self.properties)
        return polylines.stations(lines, units.to_metres(self.spacing), units.to_metres(self.eye_height), self.reverse)


class TRACKSIDE_OT_cameras_along_curve(AlongLine, bpy.types.Operator):
    """Add stills cameras along the active curve, each looking ahead"""

    bl_idname = "trackside.cameras_along_curve"
    bl_label = "Cameras along Curve"

    curve: StringProperty(
        name="Curve", description="An object's name; the active object when left out", options={"HIDDEN", "SKIP_SAVE"}
    )

    def add(self, context: Context) -> Sequence[Object]:
        curve = context.scene.objects.get(self.curve) if self.curve else context.active_object
        if self.curve and curve is None:
            raise TracksideError(f'The scene has no object "{self.curve}"')
        # A barrier stands for the path that it follows.
        curve = next(
            (obj for obj in (curve, curve and curve.parent) if obj and obj.type in polylines.CURVE_TYPES), None
        )
        if curve is None:
            raise TracksideError(f'"{self.curve}" is not a curve' if self.curve else "Select a curve first")
        lines = polylines.of_curve(context, curve)
        try:
            stations = self.stations(lines)
            return polylines.add_cameras(context.scene, curve.name, *stations, self.lens)
        except TracksideError as error:
            raise TracksideError(f'The curve "{curve.name}": {error}') from error


class TRACKSIDE_OT_cameras_along_race_line(AlongLine, bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Add stills cameras along the imported race line, or else one from a file, within the imported region"""

    bl_idname = "trackside.cameras_along_race_line"
    bl_label = "Cameras along Race Line"

    filepath: StringProperty(
        name="File",
        description="A race line's file; the imported race line when left out",
        subtype="FILE_PATH",
        options={"SKIP_PRESET", "SKIP_SAVE"},
    )
    filter_glob: StringProperty(
        default=";".join(f"*.{kind}" for game in _core.games() for kind in game["race_lines"]), options={"HIDDEN"}
    )
    browse: BoolProperty(description="Ask for a file even if a race line was imported", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> OperatorResult:  # type: ignore[override]
        if not self.browse and polylines.imported_race_line(context):
            return self.execute(context)
        units.fill_defaults(self.properties)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def add(self, context: Context) -> Sequence[Object]:
        track = None
        if self.filepath:
            path = Path(bpy.path.abspath(self.filepath))
            subject, name, lines = str(path), path.stem, [polylines.of_race_line(context.scene, path)]
        elif curve := polylines.imported_race_line(context):
            track = curve.get(names.TRACK)
            subject, name, lines = f'The curve "{curve.name}"', curve.name, polylines.of_curve(context, curve)
        else:
            raise TracksideError("The scene has no imported race line, so choose a race line's file")
        try:
            stations = self.stations(lines)
            return polylines.add_cameras(
                context.scene, name, *polylines.within_region(context.scene, track, *stations), self.lens
            )
        except TracksideError as error:
            raise TracksideError(f"{subject}: {error}") from error


class TRACKSIDE_OT_camera_top_down(AddsCameras, bpy.types.Operator):
    """Add an orthographic stills camera that maps the whole region, with north up"""

    bl_idname = "trackside.camera_top_down"
    bl_label = "Top-Down Camera"

    metres_per_pixel: FloatProperty(
        name="Metres per Pixel", description="The scale, which decides the picture's size", default=0.5, min=0.0001
    )

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        return set(context.window_manager.invoke_props_dialog(self, confirm_text="Add"))

    def add(self, context: Context) -> Sequence[Object]:
        context.view_layer.update()
        # The property is a float32, in which 0.1 is a little more.
        scale = float(f"{self.metres_per_pixel:g}")
        return [cameras.top_down(context.scene, f"Top {scale:g} m per px", scale)]


class TRACKSIDE_OT_load_cameras(AddsCameras, bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Set up the shots of a camera file, which Render Stills writes beside its pictures"""

    bl_idname = "trackside.load_cameras"
    bl_label = "Load Cameras"

    filepath: StringProperty(name="File", description="The .json file", subtype="FILE_PATH", options={"SKIP_PRESET"})
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    replace: BoolProperty(
        name="Replace Namesakes",
        description="Move a stills camera that has a shot's name, instead of adding another",
        default=True,
    )

    def add(self, context: Context) -> Sequence[Object]:
        path = Path(bpy.path.abspath(self.filepath))
        shots, unused = camera_file.read(path, space.GameSpace.of(context.scene))
        if unused:
            self.report({"WARNING"}, f"{path}: these keys were not used: {', '.join(map(repr, unused[:20]))}")
        return camera_file.set_up(context.scene, shots, self.replace)


class TRACKSIDE_PT_cameras(SidebarPanel):
    bl_label = "Cameras"
    bl_parent_id = "TRACKSIDE_PT_stills"

    def draw(self, context: Context) -> None:
        layout = self.layout
        column = layout.column(align=True)
        buttons: tuple[tuple[type[Operator], str, Icon], ...] = (
            (TRACKSIDE_OT_camera_from_view, "From View", "VIEW_CAMERA"),
            (TRACKSIDE_OT_cameras_along_curve, "Along Curve", "CURVE_BEZCURVE"),
            (TRACKSIDE_OT_cameras_along_race_line, "Along Race Line", "AUTO"),
            (TRACKSIDE_OT_camera_top_down, "Top-Down...", "AXIS_TOP"),
            (TRACKSIDE_OT_load_cameras, "From File...", "FILE"),
        )
        for operator, text, icon in buttons:
            row = column.row(align=True)
            row.operator(operator.bl_idname, text=text, icon=icon)
            if operator is TRACKSIDE_OT_cameras_along_race_line:
                row.operator(operator.bl_idname, text="", icon="FILEBROWSER").browse = True
        if context.scene.camera:
            row = layout.row(align=True)
            row.prop(context.scene, "camera", text="")
            row.operator("view3d.view_camera", text="", icon="HIDE_OFF")


classes = (
    TRACKSIDE_OT_camera_from_view,
    TRACKSIDE_OT_cameras_along_curve,
    TRACKSIDE_OT_cameras_along_race_line,
    TRACKSIDE_OT_camera_top_down,
    TRACKSIDE_OT_load_cameras,
    TRACKSIDE_PT_cameras,
)
