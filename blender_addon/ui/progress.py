"""What long operators share while they run."""

import math
import time
from collections.abc import Callable, Generator

import bpy
from bpy.types import Context, Event, Header, Timer

from trackside import TracksideError

from ..scene.importer import Step
from .enums import OperatorResult

SLICE_SECONDS = 0.1
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "MOUSEMOVE"}
"""The events that cannot change the scene."""


def status_bar(text: str, done: float) -> Callable[[Header, Context], None]:
    def draw(header: Header, context: Context) -> None:
        header.layout.label(text="Cancel", icon="EVENT_ESC")
        row = header.layout.row()
        row.ui_units_x = 18
        row.progress(text=text, factor=done)

    return draw


class Stepped(bpy.types.Operator):
    """An operator whose work is a generator. From the interface it shows progress and Escape stops it; from a script
    it finishes before it returns."""

    _timer: Timer | None = None

    def steps(self, context: Context) -> Generator[Step, None, None]:
        raise NotImplementedError

    def failed(self, error: TracksideError) -> None:
        self.report({"ERROR"}, str(error))

    def finish(self, context: Context) -> bool:
        """Show what was completed, however the work ended, and tell whether anything was."""
        raise NotImplementedError

    def execute(self, context: Context) -> OperatorResult:
        self._steps = self.steps(context)
        if not self.options.is_invoke or bpy.app.background:
            return self._advance(context, math.inf)
        # The first step reads the context, which does not outlast this call.
        if (result := self._advance(context, 0)) == {"RUNNING_MODAL"}:
            assert context.window
            self._window = context.window
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: Context, event: Event) -> OperatorResult:
        if event.type == "ESC":
            self.report({"WARNING"}, f"{self.bl_label}: cancelled")
            return self._stop(context)
        if event.type == "TIMER":
            return self._advance(context, time.monotonic() + SLICE_SECONDS)
        # Anything else could undo or delete what is half built.
        return {"PASS_THROUGH"} if event.type in NAVIGATION else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._timer:
            self._stop(context)

    def _advance(self, context: Context, deadline: float) -> OperatorResult:
        try:
            for step in self._steps:
                if time.monotonic() > deadline:
                    context.workspace.status_text_set(status_bar(*step))
                    return {"RUNNING_MODAL"}
        except TracksideError as error:
            self.failed(error)
        except BaseException:
            self._stop(context)
            raise
        return self._stop(context)

    def _stop(self, context: Context) -> OperatorResult:
        self._steps.close()
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            self._timer = None
            self._window.workspace.status_text_set(None)
        return {"FINISHED"} if self.finish(context) else {"CANCELLED"}
