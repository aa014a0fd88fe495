"""What a source holds and what an import would cost, worked out in the background while a panel shows it."""

import functools
import textwrap
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import bpy
from bpy.types import UILayout

from trackside import Estimate, Track, TracksideError, _core

from .. import preferences
from ..wording import size
from .enums import Icon

Result = TypeVar("Result")
WAIT_SECONDS = 0.05
"""Most answers come this soon, and then nothing flickers."""


class Query(Generic[Result]):
    """A background task and its result. Asking a different question cancels the running task."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._question: object = None
        self._task: _core.Task[Any] | None = None
        self.value: Result | None = None
        self.error = ""

    def ask(self, question: object, start: Callable[[], _core.Task[Any]], read: Callable[[Any], Result]) -> None:
        if question != self._question:
            self.forget()
            self._question, self._task, self._read = question, start(), read
            if self.is_pending(WAIT_SECONDS) and not bpy.app.timers.is_registered(_redraw_when_answered):
                bpy.app.timers.register(_redraw_when_answered)

    def is_pending(self, timeout: float = 0.0) -> bool:
        try:
            if self._task and (result := self._task.poll(timeout)) is not None:
                self._task, self.value = None, self._read(result)
        except TracksideError as error:
            self._task, self.error = None, str(error)
        return self._task is not None


_track = Query[Track]()
IN_DIALOG, IN_SIDEBAR = Query[Estimate](), Query[Estimate]()
"""Both can be on screen at once."""
_ALL: tuple[Query[Any], ...] = (_track, IN_DIALOG, IN_SIDEBAR)


def _redraw_when_answered() -> float | None:
    is_pending = [query.is_pending() for query in _ALL]
    manager = bpy.context.window_manager
    for area in (area for window in manager.windows for area in window.screen.areas):
        for region in (region for region in area.regions if region.type in {"UI", "TOOL_PROPS"}):
            region.tag_redraw()
    return 0.2 if any(is_pending) else None


options_at = functools.lru_cache(maxsize=1)(_core.options_at)


def forget() -> None:
    """The files may have changed since a dialog was last open."""
    options_at.cache_clear()
    for query in _ALL:
        query.forget()


def track(path: str, language: str) -> Track | None:
    """None until it is known, and if there is no track."""
    _track.ask((path, language), lambda: _core.places(path, language), lambda described: Track(path, described))
    _track.is_pending()
    return _track.value


def last_track() -> Track | None:
    return _track.value


def draw_message(layout: UILayout, text: str, icon: Icon) -> None:
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, 30)):
        column.label(text=line, icon="BLANK1" if number else icon)


def draw_estimate(query: Query[Estimate], layout: UILayout, path: str, options: dict[str, Any]) -> None:
    request, box = _core.Request(**options), layout.box()
    query.ask((path, repr(request)), lambda: _core.load(path, request), Estimate.of)
    if query.is_pending():
        box.label(text="Counting...", icon="SORTTIME")
    elif not (estimate := query.value):
        cause = query.error.partition(": ")[2] or query.error
        draw_message(box, cause[:1].upper() + cause[1:], "INFO")
    else:
        needed, column = estimate.memory + estimate.texture_memory, box.column(align=True)
        rows = {"Placements": f"{estimate.placements:,}", "Triangles": f"{estimate.triangles:,}"}
        rows |= {"Rigid Pieces": f"{estimate.rigid_pieces:,}"} if estimate.rigid_pieces else {}
        for label, text in (rows | {"Memory": size(estimate.memory), "With Textures": size(needed)}).items():
            row = column.split(factor=0.5)
            row.label(text=label)
            row.label(text=text)
        if needed > (limit := preferences.memory_limit()):
            box.alert = True
            draw_message(box, f"More than the {size(limit)} available", "ERROR")


def unregister() -> None:
    forget()
    if bpy.app.timers.is_registered(_redraw_when_answered):
        bpy.app.timers.unregister(_redraw_when_answered)


classes = ()
