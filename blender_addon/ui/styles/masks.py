"""Curves to and from PNG masks."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Menu

from trackside import TracksideError, spline

from ... import units, whole_files
from ...styles import curves
from . import base
from .base import StyleOperator

LARGEST_FILE = 1 << 30
MARGIN = 5.0
"""Metres left round the curves when the rectangle is fitted to them."""


class MaskFile(StyleOperator):
    filepath: StringProperty(name="File", description="The mask", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(name="Filter", description="The files to list", default="*.png", options={"HIDDEN"})
    rectangle: FloatVectorProperty(
        name="Rectangle",
        description="What the picture covers in the scene: its west, south, east and north edges",
        size=4,
        unit="LENGTH",
        default=(-256, -256, 256, 256),
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        units.fill_defaults(self.properties)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class TRACKSIDE_OT_import_mask(MaskFile):
    """Make a curve from the lines of a PNG mask, in any colour. Each point's radius is half its line's width"""

    bl_idname = "trackside.import_mask"
    bl_label = "Import Mask"

    height: FloatProperty(name="Height", description="The height of the curve, just above the ground", unit="LENGTH")
    min_length: FloatProperty(
        name="Min Length", description="Shorter lines are left out", unit="LENGTH", default=10, min=0
    )

    def run(self, context: Context) -> None:
        units.fill_defaults(self.properties)
        path, rectangle = Path(bpy.path.abspath(self.filepath)), np.array(units.to_metres(self.rectangle))
        shortest, height = units.to_metres((self.min_length, self.height))
        centre = (rectangle[:2] + rectangle[2:]) / 2
        corners = (rectangle - np.tile(centre, 2)).tolist()
        lines = base.read_file(path, "a mask", LARGEST_FILE, lambda data: spline.read_mask(data, corners, shortest))
        base.leave_edit_mode(context)
        base.select_only(context, [curves.create(path.stem, lines, (*centre, height), context.collection)])


class TRACKSIDE_OT_export_mask(MaskFile):
    """Draw the selected curves, seen from above, as white lines in a PNG mask"""

    bl_idname = "trackside.export_mask"
    bl_label = "Export Mask"
    bl_options = {"REGISTER"}

    check_existing: BoolProperty(
        name="Check Existing", description="Warn before overwriting a file", default=True, options={"HIDDEN"}
    )
    resolution: IntProperty(
        name="Resolution", description="Pixels along the longer side", default=2048, min=8, max=8192, subtype="PIXEL"
    )
    width: FloatProperty(
        name="Width", description="Of the lines; 0 for twice the radius of each point", unit="LENGTH", min=0
    )

    def check(self, context: Context) -> bool:
        typed, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".png")
        return bool(typed != self.filepath)

    def _splines(self, context: Context) -> list[spline.Spline]:
        return [each for curve in self.curves(context) for each in curves.read(curve, curves.world_matrix(curve))]

    def invoke(self, context: Context, event: Event) -> set[Any]:
        try:
            plan = curves.hull(self._splines(context))[:, :2]
            low, high = plan.min(axis=0, initial=np.inf) - MARGIN, plan.max(axis=0, initial=-np.inf) + MARGIN
        except TracksideError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.filepath, self.rectangle = self.filepath or "mask.png", units.to_scene((*np.floor(low), *np.ceil(high)))
        return super().invoke(context, event)

    def run(self, context: Context) -> None:
        units.fill_defaults(self.properties)
        path, splines = Path(bpy.path.abspath(self.filepath)), self._splines(context)
        x0, y0, x1, y1, width = units.to_metres((*self.rectangle, self.width))
        extent = np.nan_to_num([x1 - x0, y1 - y0], posinf=0).clip(1e-9)
        size = (self.resolution * extent / extent.max()).round().clip(1).astype(int).tolist()
        try:
            whole_files.write(path, spline.write_mask(splines, (x0, y0, x1, y1), size, width or None))
        except OSError as error:
            raise TracksideError(f"{path}: it cannot be written: {error.strerror}") from None
        except TracksideError as error:
            raise TracksideError(f"{path}: {error}") from None


def _import_menu(menu: Menu, context: Context) -> None:
    menu.layout.operator(TRACKSIDE_OT_import_mask.bl_idname, text="Mask as Curves (.png)")


def _export_menu(menu: Menu, context: Context) -> None:
    menu.layout.operator(TRACKSIDE_OT_export_mask.bl_idname, text="Curves as Mask (.png)")


def register() -> None:
    bpy.types.TOPBAR_MT_file_import.append(_import_menu)
    bpy.types.TOPBAR_MT_file_export.append(_export_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_import_menu)
    bpy.types.TOPBAR_MT_file_export.remove(_export_menu)


classes = (TRACKSIDE_OT_import_mask, TRACKSIDE_OT_export_mask)
