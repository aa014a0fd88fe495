"""Moving styles between curves and files."""

from functools import cache
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import ID, Context, Event

from trackside import TracksideError, spline

from ... import whole_files
from ...styles import decals, document, library
from . import base
from .base import StyleOperator

LARGEST_FILE = 64 << 20

_copied: dict[str, Any] = {}
"""The copied style, and the session identifier of each block that it names, which a rename does not change."""


class StyleFile(StyleOperator):
    filepath: StringProperty(name="File", description="The style file", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob: StringProperty(name="Filter", description="The files to list", default="*.json", options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        curve = base.as_curve(context.active_object)
        self.filepath = self.filepath or f"{bpy.path.clean_name(curve.name) if curve else 'style'}.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class Restyle(StyleOperator):
    def restyle(self, context: Context, style: dict[str, Any], find: document.Finder) -> None:
        """Give the curves a checked style. A module that is missing leaves an empty field, and a warning."""
        missing: dict[str, None] = {}

        @cache
        def find_or_note(kind: str, name: str) -> ID | None:
            block = find(kind, name)
            if block is None:
                missing[f'{kind.lower()} "{name}"'] = None
            return block

        targets = self.curves(context)
        base.leave_edit_mode(context)
        for curve in targets:
            document.write(curve, style, find_or_note)
        self.refresh(context, *targets)
        if missing:
            self.report({"WARNING"}, f"This file has no {', '.join(missing)}")


class TRACKSIDE_OT_copy_style(StyleOperator):
    """Copy the curve's style"""

    bl_idname = "trackside.copy_style"
    bl_label = "Copy Style"
    bl_options = {"REGISTER"}

    def run(self, context: Context) -> None:
        own = document.read(self.shown(context))
        _copied.update(style=own.style, blocks={key: block.session_uid for key, block in own.blocks.items()})


class TRACKSIDE_OT_paste_style(Restyle):
    """Replace the style of the selected curves with the copied one"""

    bl_idname = "trackside.paste_style"
    bl_label = "Paste Style"

    def run(self, context: Context) -> None:
        if not _copied:
            raise TracksideError("Copy a style first")

        def find(kind: str, name: str) -> ID | None:
            same = (block for block in library.blocks_of(kind) if block.session_uid == _copied["blocks"][kind, name])
            found = next(same, None) or library.find_block(kind, name)
            # The material of an image goes with its last user, which may have been the curve that was copied.
            if found is None and kind == "Material" and name in bpy.data.images:
                return decals.image_material(bpy.data.images[name])
            return found

        self.restyle(context, _copied["style"], find)


class TRACKSIDE_OT_save_style(StyleFile):
    """Save the curve's style as a JSON file, which names its modules but does not hold them"""

    bl_idname = "trackside.save_style"
    bl_label = "Save Style"
    bl_options = {"REGISTER"}

    check_existing: BoolProperty(
        name="Check Existing", description="Warn before overwriting a file", default=True, options={"HIDDEN"}
    )

    def check(self, context: Context) -> bool:
        typed, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".json")
        return bool(typed != self.filepath)

    def run(self, context: Context) -> None:
        path, text = Path(bpy.path.abspath(self.filepath)), spline.dumps(document.read(self.shown(context)).style)
        try:
            whole_files.write(path, text.encode())
        except OSError as error:
            raise TracksideError(f"{path}: it cannot be written: {error.strerror}") from None


class TRACKSIDE_OT_load_style(StyleFile, Restyle):
    """Replace the style of the selected curves with one from a JSON file"""

    bl_idname = "trackside.load_style"
    bl_label = "Load Style"

    def run(self, context: Context) -> None:
        style = base.read_file(Path(bpy.path.abspath(self.filepath)), "a style", LARGEST_FILE, spline.loads)
        self.restyle(context, style, library.find_block)


classes = (TRACKSIDE_OT_copy_style, TRACKSIDE_OT_paste_style, TRACKSIDE_OT_save_style, TRACKSIDE_OT_load_style)
