"""Data that a newer Trackside saved is left as it is: changing it by older rules could lose work."""

import bpy

from . import names
from .styles import document
from .styles.groups import style_of

_may_be_newer = False


def _has_newer_data() -> bool:
    blocks = (*bpy.data.collections, *bpy.data.node_groups)
    styles = (style_of(obj) for obj in bpy.data.objects if obj.is_property_set("trackside_style"))
    is_marked = any(block.get(names.VERSION, 0) > names.FORMAT_VERSION for block in blocks)
    return is_marked or any(style.version > document.VERSION for style in styles)


def check_file(*_: object) -> None:
    """Call it whenever data may have come from another file."""
    global _may_be_newer
    _may_be_newer = _has_newer_data()


def check_file_later() -> None:
    global _may_be_newer
    _may_be_newer = True


def refusal() -> str:
    """Why the file cannot be changed; empty if it can."""
    if _may_be_newer:
        check_file()
    return "This file has data from a newer Trackside. Update Trackside to edit it" if _may_be_newer else ""
