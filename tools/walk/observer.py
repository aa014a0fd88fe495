"""Runs inside Blender, and answers the walk's questions about the scene. It presses nothing."""

import json
import os
from pathlib import Path
from typing import Any

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

QUESTION, ANSWER = (Path(os.environ["WALK_FOLDER"], name) for name in ("question.txt", "answer.json"))


def view() -> Any:
    """The main window's 3D view."""
    manager: Any = bpy.context.window_manager
    return next(area for area in manager.windows[0].screen.areas if area.type == "VIEW_3D").regions[-1]


def on_screen(point: Any) -> tuple[float, float] | None:
    """Where a point of the scene is in the main window, from its top left. None behind the view."""
    manager: Any = bpy.context.window_manager
    place: Any = location_3d_to_region_2d(view(), view().data, point)
    return (view().x + place.x, manager.windows[0].height - view().y - place.y) if place else None


def answer() -> float:
    if QUESTION.exists():
        question = QUESTION.read_text(encoding="utf-8")
        QUESTION.unlink()
        manager: Any = bpy.context.window_manager
        names = {"bpy": bpy, "data": bpy.data, "windows": manager.windows, "view": view, "on_screen": on_screen}
        try:
            reply = {"value": eval(question, names | {"layer": manager.windows[0].view_layer})}
        except Exception as error:
            reply = {"error": repr(error)}
        ANSWER.with_suffix(".partial").write_text(json.dumps(reply, default=list), encoding="utf-8")
        ANSWER.with_suffix(".partial").replace(ANSWER)
    return 0.05


preferences: Any = bpy.context.preferences
preferences.view.show_splash = preferences.view.show_tooltips = False
preferences.view.smooth_view = 0
bpy.app.timers.register(answer, persistent=True)
