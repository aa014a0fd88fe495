"""Finding the styled curves that may change from frame to frame."""

from typing import Any

import bpy
from bpy.types import Object

from .groups import has_style

TIMED_MODIFIERS = {"NODES", "WAVE", "SOFT_BODY", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}


def _has_keys(block: Any) -> bool:
    data = getattr(block, "animation_data", None)
    return bool(data and (data.action or data.drivers or data.nla_tracks))


def is_animated(obj: Object, seen: frozenset[Object] = frozenset()) -> bool:
    """Whether an object has keys or drivers, or follows one that has."""
    blocks = (obj, obj.data, getattr(obj.data, "shape_keys", None))
    if any(map(_has_keys, blocks)) or any(modifier.type in TIMED_MODIFIERS for modifier in obj.modifiers):
        return True
    targets = (
        getattr(each, name, None) for each in (*obj.modifiers, *obj.constraints) for name in ("object", "target")
    )
    leaders = {each for each in (obj.parent, *targets) if isinstance(each, Object)} - seen
    return any(is_animated(leader, seen | {obj}) for leader in leaders)


def animated_curves() -> set[int]:
    return {obj.session_uid for obj in bpy.data.objects if has_style(obj) and obj.is_editable and is_animated(obj)}
