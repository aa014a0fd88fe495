"""The kinds of property that the settings of a style are made of."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty

from . import library, marks

FAR = 1e6
SMALL = 1e-3
ORDERS = [("CYCLE", "Cycle", "Take the variants in turn"), ("RANDOM", "Random", "Draw the variants by weight")]


def changed(settings: Any, context: Any) -> None:
    settings.id_data.update_tag(refresh={"OBJECT"})


def setting(kind: Any, name: str, description: str, **options: Any) -> Any:
    """A property that refreshes its style. None can be animated, since nothing is rebuilt during a render."""
    return kind(name=name, description=description, options=set(), **{"update": changed} | options)


def length(name: str, description: str, low: float = -FAR, high: float = FAR, **options: Any) -> Any:
    return setting(FloatProperty, name, description, unit="LENGTH", min=low, max=high, precision=3, **options)


def flag(name: str, description: str, default: bool = False) -> Any:
    return setting(BoolProperty, name, description, default=default)


def choice(name: str, description: str, items: list[tuple[str, str, str]]) -> Any:
    """Files store an item's place in the list, so new ones go at the end. The first is the default."""
    return setting(EnumProperty, name, description, items=items)


def can_be_source(settings: Any, obj: Any) -> bool:
    return obj != settings.id_data and marks.OUTPUT not in obj and obj.type not in {"CAMERA", "ARMATURE", "LATTICE"}


def _source_changed(settings: Any, context: Any) -> None:
    """An imported object stands for its model: a scatter's own mesh is bare points."""
    if settings.source and (module := library.as_module(settings.source)) != settings.source:
        settings.source = module
    changed(settings, context)


def source(name: str, description: str) -> Any:
    options = {"type": bpy.types.Object, "poll": can_be_source, "update": _source_changed}
    return setting(PointerProperty, name, description, **options)


def material(description: str) -> Any:
    return setting(PointerProperty, "Material", description, type=bpy.types.Material)


def active(name: str) -> Any:
    return IntProperty(name=name, description="The row being edited", min=0, options=set())
