"""Making the next undo read the whole scene again.

Blender stores an undo step before it runs handlers, and on undo keeps each data-block that is the same in both steps.
What a handler has changed since would stay changed, and a collection could keep an object that the undo frees.
"""

from typing import Any

import bpy

_is_needed = False
_before: tuple[int, bool] | None = None
"""During such an undo: the address of a scene, and whether the preferences had unsaved changes."""


def require() -> None:
    """A drag stores its step when it ends, with all that followed it."""
    global _is_needed
    windows = bpy.context.window_manager.windows
    is_dragging = any(op.bl_idname.startswith("TRANSFORM_OT") for window in windows for op in window.modal_operators)
    _is_needed |= not is_dragging


def begin() -> None:
    """Blender reuses nothing while Global Undo is off."""
    global _before
    preferences: Any = bpy.context.preferences
    if _is_needed and preferences.edit.use_global_undo:
        _before = bpy.data.scenes[0].as_pointer(), preferences.is_dirty
        preferences.edit.use_global_undo = False


def end() -> None:
    global _is_needed, _before
    if _before:
        preferences: Any = bpy.context.preferences
        preferences.edit.use_global_undo = True
        (address, preferences.is_dirty), _before = _before, None
        # A step of Edit Mode reads nothing.
        _is_needed = bpy.data.scenes[0].as_pointer() == address


def forget() -> None:
    global _is_needed
    _is_needed = False
