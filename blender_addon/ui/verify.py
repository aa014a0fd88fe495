"""Checking an install from Blender."""

from collections.abc import Generator
from typing import Any

import bpy
from bpy.types import Context, Event

from trackside import _core

from ..scene import importer
from ..wording import counted
from . import preview
from .enums import OperatorResult
from .progress import Stepped
from .sidebar import show_text
from .source import SourceChooser

TEXT_NAME = "Trackside Verification"


class TRACKSIDE_OT_verify(Stepped, SourceChooser):  # type: ignore[misc]
    """Read a whole install strictly, and write a report that holds no game data and no path of yours"""

    bl_idname = "trackside.verify"
    bl_label = "Verify Install"

    def draw(self, context: Context) -> None:
        self.draw_installs(context, self.layout)
        preview.draw_message(self.layout, "This reads every file, which takes a while. Escape stops it", "INFO")

    def invoke(self, context: Context, event: Event) -> OperatorResult:  # type: ignore[override]
        return self.execute(context) if self.properties.is_property_set("filepath") else self.browse(context)

    def steps(self, context: Context) -> Generator[importer.Step, None, None]:
        self._result: tuple[int, str, dict[str, Any]] | None = None
        self._result = yield from importer.wait(_core.verify(self.chosen_paths()[0]))

    def finish(self, context: Context) -> bool:
        if not self._result:
            return False
        faults, report, _ = self._result
        text = bpy.data.texts.get(TEXT_NAME) or bpy.data.texts.new(TEXT_NAME)
        text.from_string(report)
        text.cursor_set(0)
        advice = f'Save the text "{TEXT_NAME}" to attach it to a bug report'
        self.report({"WARNING" if faults else "INFO"}, f"Found {counted(faults, 'fault')}. {advice}")
        if self.options.is_invoke and not bpy.app.background:
            show_text(context, text)
        return True


classes = (TRACKSIDE_OT_verify,)
