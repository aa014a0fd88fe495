"""Choosing the game's folder or file, for every operator that reads one."""

import functools
import os
from pathlib import Path
from typing import cast

import bpy
from bpy.props import CollectionProperty, StringProperty
from bpy.types import Context, Operator, SpaceFileBrowser, UILayout
from bpy_extras.io_utils import ImportHelper

import trackside
from trackside import Track, TracksideError, _core

from .. import preferences
from . import preview
from .enums import Icon, OperatorResult

EXTENSIONS = [f".{extension}" for game in _core.games() for extension in game["extensions"]]
STANDALONE = {f".{extension}" for game in _core.games() for extension in game["standalone"]}
UNSAVED = {"HIDDEN", "SKIP_SAVE"}

installs = functools.cache(trackside.installs)


def start_folder() -> str:
    """The folder of the last import, or else the first game that is found, or else nothing."""
    remembered = bpy.path.abspath(getattr(preferences.get(), "folder", ""))
    if remembered and Path(remembered).is_dir():
        return remembered
    return next((str(found.path) for found in installs()), "")


def remember(path: str) -> None:
    folder = str(Path(path) if Path(path).is_dir() else Path(path).parent)
    if (own := preferences.get()) and own.folder != folder:
        own.folder, bpy.context.preferences.is_dirty = folder, True


def paths(chooser: "SourceChooser") -> list[str]:
    """Several files only make sense as models or levels; any number of a track's files are the one track."""
    chosen = [Path(chooser.directory, file.name) for file in chooser.files if file.name]
    if len(chosen) > 1 and all(path.suffix.lower() in STANDALONE for path in chosen):
        return [str(path) for path in chosen]
    path = chooser.filepath or (str(chosen[0]) if chosen else chooser.directory)
    return [bpy.path.abspath(path)] if path else []


def language(chooser: "SourceChooser") -> str:
    return str(chooser.language.strip() or bpy.app.translations.locale or "")


def track(chooser: "SourceChooser") -> Track | None:
    """None until it is known, and if there is no track."""
    return next((preview.track(path, language(chooser)) for path in paths(chooser)), None)


def _search_languages(chooser: "SourceChooser", context: Context, typed: str) -> list[str]:
    return list(getattr(track(chooser), "languages", ()))


class SourceChooser(ImportHelper):
    filepath: StringProperty(
        name="Path",
        description="An install, a track's folder or a file in it, a level, an add-on's zip, or a model",
        subtype="FILE_PATH",
        options={"SKIP_SAVE", "SKIP_PRESET"},
    )
    directory: StringProperty(subtype="DIR_PATH", options=UNSAVED)
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=UNSAVED)
    filter_glob: StringProperty(default=";".join(f"*{extension}" for extension in EXTENSIONS), options=UNSAVED)
    language: StringProperty(
        name="Language",
        description="The language of the names of races and places, such as DE. If it is empty, Blender's own",
        search=_search_languages,
    )

    def chosen_paths(self) -> list[str]:
        if not (chosen := paths(self)):
            raise TracksideError("No game folder or file was chosen")
        return chosen

    def browse(self, context: Context) -> OperatorResult:
        installs.cache_clear()
        if folder := start_folder():
            self.filepath = self.directory = folder.rstrip("/\\") + os.sep
        context.window_manager.fileselect_add(cast(Operator, self))
        return {"RUNNING_MODAL"}

    def draw_installs(self, context: Context, layout: UILayout) -> None:
        if getattr(context.space_data, "type", "") == "FILE_BROWSER":
            for found in installs():
                if not found.tracks:
                    _draw_go_to(layout, f"{found.game} ({found.store})", found.path, "FILE_FOLDER")
            if games := sorted({found.game for found in installs() if found.tracks}):
                layout.menu(TRACKSIDE_MT_tracks.__name__, text=f"{' and '.join(games)} Tracks", icon="FILE_FOLDER")


def _draw_go_to(layout: UILayout, text: str, folder: Path, icon: Icon = "NONE") -> None:
    layout.operator(TRACKSIDE_OT_go_to_install.bl_idname, text=text, icon=icon, translate=False).folder = str(folder)


class TRACKSIDE_MT_tracks(bpy.types.Menu):
    """Go to the folder of an installed track"""

    bl_label = "Tracks"

    def draw(self, context: Context) -> None:
        layout = self.layout
        row, columns = layout.row(), {}
        for track in dict.fromkeys(track for found in installs() for track in found.tracks):
            if track.heading not in columns:
                columns[track.heading] = row.column()
                columns[track.heading].label(text=track.heading)
                columns[track.heading].separator()
            _draw_go_to(columns[track.heading], track.name, track.path)


class TRACKSIDE_OT_go_to_install(bpy.types.Operator):
    """Go to the folder in which this is installed"""

    bl_idname = "trackside.go_to_install"
    bl_label = "Go to Install"
    bl_options = {"INTERNAL"}

    folder: StringProperty(subtype="DIR_PATH")

    @classmethod
    def poll(cls, context: Context) -> bool:
        return getattr(context.space_data, "type", "") == "FILE_BROWSER"

    def execute(self, context: Context) -> OperatorResult:
        params = cast(SpaceFileBrowser, context.space_data).params
        assert params
        params.filename = ""
        bpy.ops.file.select_bookmark(dir=self.folder)
        return {"FINISHED"}


classes = (TRACKSIDE_OT_go_to_install, TRACKSIDE_MT_tracks)
