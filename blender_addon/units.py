"""Between metres and the scene's units, which differ where Unit Scale is not 1.

Trackside works in metres. So are the meshes and curves that it makes, and their objects' scale brings them to the
scene's units. Positions and lengths in Blender's properties are in those units, as everywhere in Blender.
"""

from typing import Any

import bpy
from bpy.types import Object
from mathutils import Matrix

from . import names


def metres() -> float:
    """The length of the current scene's unit."""
    scene = bpy.context.scene
    if scene is None or scene.unit_settings.system == "NONE" or names.UNIT_IS_METRE in scene:
        return 1.0
    # Single precision has no 0.01.
    return float(f"{scene.unit_settings.scale_length:.6g}")


def to_metres(value: Any) -> Any:
    """Of a length, a point or an array."""
    return _times(value, metres())


def to_scene(value: Any) -> Any:
    return _times(value, 1 / metres())


def _times(value: Any, factor: float) -> Any:
    if isinstance(value, int | float) or hasattr(value, "shape"):
        return value * factor
    return tuple(part * factor for part in value)


def scaling() -> Matrix:
    """From metres to the scene."""
    return Matrix.Scale(to_scene(1.0), 4)


def enlarge(obj: Object) -> Object:
    """Bring a new object, which was placed and shaped in metres, to the scene's units."""
    if metres() != 1:
        obj.location, obj.scale = to_scene(obj.location), to_scene(obj.scale)
    return obj


def fill_defaults(properties: Any) -> None:
    """Defaults are declared in metres. Set the lengths that are still at theirs, in an operator or a group."""
    for declared in properties.bl_rna.properties if metres() != 1 else ():
        name = declared.identifier
        if declared.type == "FLOAT" and declared.unit == "LENGTH" and not properties.is_property_set(name):
            default = declared.default_array[:] if declared.is_array else (declared.default,)
            if any(default):
                setattr(properties, name, to_scene(default if declared.is_array else default[0]))
