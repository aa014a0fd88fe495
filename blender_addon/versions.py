"""Data that a newer Trackside saved is left as it is: changing it by older rules could lose work."""

from typing import Any

import bpy

from . import names
from .styles import document

_was_found = False


def _is_newer() -> bool:
    data: Any = bpy.data
    blocks = (*data.collections, *data.node_groups)
    styles = (obj.trackside_style for obj in data.objects if obj.is_property_set("trackside_style"))
    is_marked = any(block.get(names.VERSION, 0) > names.FORMAT_VERSION for block in blocks)
    return is_marked or any(style.version > document.VERSION for style in styles)


def look(*_: Any) -> None:
    """Whenever data may have come from another file."""
    global _was_found
    _was_found = _is_newer()


def suspect() -> None:
    """Look when next asked."""
    global _was_found
    _was_found = True


def refusal() -> str:
    """Why the file cannot be changed; empty if it can."""
    if _was_found:
        look()
    return "This file has data from a newer Trackside. Update Trackside to edit it" if _was_found else ""
