"""Keeping each styled curve's output current: the handlers, and what the rest of the add-on asks of them."""

import threading
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Collection, Curve, Curves, Depsgraph, Material, Mesh, Object, Scene

from trackside import spline

from .. import edits, units
from . import animation, sources
from .tracking import Status, Tracker

DRAGS = ("TRANSFORM_OT_", "CURVE_OT_", "CURVES_OT_")
"""The modal operators that move points: Move, Rotate, Tilt, Extrude, the Curve Pen and the like."""
RELEASE_POLL = 0.03

_tracker = Tracker({})
_unit = 1.0
"""The length of the unit with which the tracker has read the scene."""
_has_render_begun = False
_is_catching_up = False
_animated: set[int] = set()
"""The curves that the current render builds anew for each frame."""


def status(curve: Object) -> Status:
    return _tracker.status(curve)


def refresh(curves: Sequence[Object], depsgraph: Depsgraph) -> list[Status]:
    """Bring the output of some curves up to date. Bad input leaves it as it was, with the cause in the status."""
    _follow_unit()
    uids = {curve.session_uid for curve in curves}
    _tracker.changes.objects |= uids
    if not _is_rendering():
        _tracker.refresh(depsgraph, asked_for=uids)
    return list(map(status, curves))


def junctions(curve: Object) -> list[spline.Junction]:
    return _tracker.world.junctions(curve.session_uid)


def module_of(obj: Object, depsgraph: Depsgraph) -> sources.Module:
    return _tracker.module_of(obj, depsgraph)


def terrain_under(curve: Object, splines: list[spline.Spline], depsgraph: Depsgraph) -> list[spline.Terrain]:
    refresh([], depsgraph)
    return _tracker.terrain_under(curve, splines, depsgraph)


def _follow_unit() -> None:
    global _tracker, _unit
    if _unit != units.metres():
        _tracker, _unit = Tracker({}), units.metres()


def _is_rendering() -> bool:
    app: Any = bpy.app
    return _has_render_begun or bool(app.is_job_running("RENDER"))


def _is_dragging() -> bool:
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    return any(operator.bl_idname.startswith(DRAGS) for window in windows for operator in window.modal_operators)


def note(updated: list[edits.Edit]) -> None:
    _follow_unit()
    changes, has_scene_changed = _tracker.changes, False
    for block, is_reshaped in updated:
        if has_scene_changed and not is_reshaped and not isinstance(block, Material):
            # After the scene, which comes first, Blender lists every object whenever one is added, removed or hidden.
            # The census finds those that have really changed.
            changes.has_regrouped = True
        elif isinstance(block, Object):
            changes.objects.add(block.session_uid)
            if is_reshaped:
                changes.reshaped.add(block.session_uid)
        elif isinstance(block, Mesh | Curve | Curves | Material):
            changes.data.add(block.session_uid)
        elif isinstance(block, Collection):
            changes.has_regrouped = True
        elif isinstance(block, Scene):
            has_scene_changed = changes.has_scene_changed = True


def _on_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if not edits.is_for_editing(depsgraph):
        return
    if not _is_rendering():
        is_dragging = _is_dragging()
        _tracker.refresh(depsgraph, is_dragging=is_dragging)
        _catch_up(depsgraph)
        if is_dragging and not bpy.app.timers.is_registered(_after_drag):
            bpy.app.timers.register(_after_drag, first_interval=RELEASE_POLL)
    elif not bpy.app.timers.is_registered(_after_render) and not bpy.app.background:
        bpy.app.timers.register(_after_render, first_interval=0.5)


def _catch_up(depsgraph: Depsgraph) -> None:
    """Blender calls no handler for what a handler has changed, and newly pressed terrain is ground for others."""
    global _is_catching_up
    if _tracker.changes.reshaped and not _is_catching_up:
        _is_catching_up = True
        # Blender copies the scene again if the outer update did, and crashes unless its view layer is evaluated too.
        if depsgraph.id_type_updated("SCENE"):
            depsgraph.scene.update_tag()
        try:
            depsgraph.update()
        finally:
            _is_catching_up = False


def _may_write(scene: Scene) -> bool:
    return threading.current_thread() is threading.main_thread() or scene.render.use_lock_interface


def _on_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if edits.is_for_editing(depsgraph):
        note(edits.listed(depsgraph))
        _on_update(scene, depsgraph)
    elif _animated and depsgraph.mode != "VIEWPORT" and _may_write(scene):
        _tracker.changes.objects |= _animated
        _tracker.refresh(depsgraph)
        # The viewport's frame may be another.
        _tracker.changes.objects |= _animated


def _after_drag() -> float | None:
    """Blender need not evaluate anything when a drag ends, so this asks for the update that finishes the previews."""
    if _is_dragging():
        return RELEASE_POLL
    for curve in _tracker.previewed():
        curve.update_tag()
    return None


def _after_render() -> float | None:
    """Edits made during a render have waited."""
    if _is_rendering():
        return 0.5
    _tracker.refresh(bpy.context.evaluated_depsgraph_get())
    return None


def _on_undo(*_: object) -> None:
    """Undo may free any data-block. The terrain is kept, since evaluation reports the meshes that undo changed."""
    global _tracker
    _tracker = Tracker(_tracker.grounds.terrain)


def _on_load(*_: object) -> None:
    global _tracker, _has_render_begun
    _tracker, _has_render_begun = Tracker({}), False


def _on_render_start(*_: object) -> None:
    global _has_render_begun, _animated
    _has_render_begun, _animated = True, animation.animated_curves()


def _on_render_end(*_: object) -> None:
    global _has_render_begun, _animated
    _has_render_begun, _animated = False, set()


HANDLERS = {
    "depsgraph_update_post": _on_update,
    # A change of frame, which also ends a render, evaluates pending edits without the handler above.
    "frame_change_post": _on_frame,
    "undo_pre": _on_undo,
    "undo_post": _on_undo,
    "redo_pre": _on_undo,
    "redo_post": _on_undo,
    "load_pre": _on_load,
    "load_post": _on_load,
    "render_init": _on_render_start,
    "render_complete": _on_render_end,
    "render_cancel": _on_render_end,
}

classes = ()


def register() -> None:
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).append(bpy.app.handlers.persistent(handler))


def unregister() -> None:
    for name, handler in HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    for timer in filter(bpy.app.timers.is_registered, (_after_render, _after_drag)):
        bpy.app.timers.unregister(timer)
    _on_load()
