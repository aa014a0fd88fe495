"""What long operators share while they run."""

from collections.abc import Callable
from typing import Any

NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "MOUSEMOVE"}
"""The events that cannot change the scene."""


def status_bar(text: str, done: float) -> Callable[[Any, Any], None]:
    def draw(header: Any, context: Any) -> None:
        header.layout.label(text="Cancel", icon="EVENT_ESC")
        row = header.layout.row()
        row.ui_units_x = 18
        row.progress(text=text, factor=done)

    return draw
