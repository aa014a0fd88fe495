"""File > Export > Track Scene."""

import re
from collections.abc import Generator
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Menu

from ..export import job, writers
from ..scene import seasons
from ..scene.importer import Step
from ..wording import counted
from .enums import OperatorResult
from .progress import Stepped

SEASONS = [name.upper() for name in seasons.NAMES]
MOST_NAMED = 5
EXTENSION = re.compile(r"\.\d?[a-z]{2}\w{0,3}$", re.IGNORECASE)
"""The end of "hairpin v1.2" is none."""


def _change_extension(self: "EXPORT_SCENE_OT_trackside", context: Context) -> None:
    if (browser := getattr(context.space_data, "params", None)) and browser.filename:
        browser.filename = _with_extension(browser.filename, self.format)


def _with_extension(path: str, form: str) -> str:
    suffix = Path(path).suffix
    return f"{path.removesuffix(suffix) if suffix.lower() in writers.FORMATS else path}.{form.lower()}"


class EXPORT_SCENE_OT_trackside(Stepped):
    """Write one season of the scene as it stands, with plain materials, for a game engine or another program"""

    bl_idname = "export_scene.trackside"
    bl_label = "Export Track Scene"

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.glb;*.fbx;*.usdc", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    format: EnumProperty(
        name="Format",
        description="The extension that the file's name gets, unless you type one",
        items=[
            ("GLB", "glTF (.glb)", "Keeps the most, with vertex colours and several UV maps"),
            ("FBX", "FBX (.fbx)", "With the pictures inside the file"),
            ("USDC", "USD (.usdc)", "With the pictures in a folder beside the file"),
        ],
        update=_change_extension,
    )
    season: EnumProperty(
        name="Season",
        items=[("ACTIVE", "Active", "The view layer that you see"), *((own, own.title(), "") for own in SEASONS)],
        options={"SKIP_SAVE"},
    )
    use_selection: BoolProperty(
        name="Selected Only", description="Write only the selected objects, their children and what their styles build"
    )
    ground_size: IntProperty(
        name="Ground Size",
        description="Forza's ground is baked into pictures. This is the most pixels along the side of each",
        subtype="PIXEL",
        default=2048,
        min=16,
        max=8192,
    )

    _is_written = False

    def invoke(self, context: Context, event: Event) -> OperatorResult:
        self.filepath = self.filepath or _with_extension(
            bpy.data.filepath.removesuffix(".blend") or "scene", self.format
        )
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        of_forza = ("season", "ground_size") if seasons.layers(context.scene) else ()
        for name in ("format", "use_selection", *of_forza):
            self.layout.prop(self, name)

    def check(self, context: Context) -> bool:
        """The browser must know the final name, to warn of a file that is there."""
        if not EXTENSION.search(self.filepath) and bpy.path.basename(self.filepath):
            self.filepath = _with_extension(self.filepath, self.format)
            return True
        return False

    def steps(self, context: Context) -> Generator[Step, None, None]:
        self.check(context)
        season = SEASONS.index(self.season) if self.season in SEASONS else None
        path = Path(bpy.path.abspath(self.filepath)).absolute()
        options = job.Options(path, season, self.use_selection, self.ground_size)
        outcome = yield from job.steps(context.scene, context.view_layer, options)
        self._is_written = True
        self.report({"INFO"}, outcome.summary)
        for names, what, fate in (
            (outcome.unbaked, "imported material", "went out unbaked, and may look different"),
            (outcome.left_out, "object", "drew hair, points, a volume or strokes, which do not go out"),
        ):
            if names:
                named = ", ".join(names[:MOST_NAMED]) + ", ..." * (len(names) > MOST_NAMED)
                self.report({"WARNING"}, f"{outcome.summary}. {counted(len(names), what)} {fate}: {named}")

    def finish(self, context: Context) -> bool:
        return self._is_written


def _menu_entry(menu: Menu, context: Context) -> None:
    menu.layout.operator(EXPORT_SCENE_OT_trackside.bl_idname, text="Track Scene (Trackside)")


def register() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_menu_entry)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_entry)


classes = (EXPORT_SCENE_OT_trackside,)
