"""Operators and panels. Each module lists its `classes`, and may have `register` and `unregister` for the rest."""

import bpy

from .. import migrations, preferences
from ..nodes import updates
from . import (
    export_scene,
    handlers,
    import_track,
    landmarks,
    materials,
    newer,
    overview,
    preview,
    restore,
    runs,
    scatters,
    seasons,
    sidebar,
    source,
    stills,
    stills_cameras,
    stills_light,
    styles,
    things,
    trace_road,
    trees,
    verify,
)

MODULES = (
    updates,
    preferences,
    preview,
    source,
    import_track,
    restore,
    export_scene,
    newer,
    migrations,
    sidebar,
    overview,
    landmarks,
    verify,
    seasons,
    materials,
    runs,
    scatters,
    trace_road,
    *styles.MODULES,
    things,
    handlers,
    stills,
    stills_cameras,
    stills_light,
    trees,
)


def register() -> None:
    for module in MODULES:
        for cls in module.classes:
            if issubclass(cls, bpy.types.Operator):
                newer.guard(cls)
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(MODULES):
        if hasattr(module, "unregister"):
            module.unregister()
        for cls in reversed(module.classes):
            bpy.utils.unregister_class(cls)
