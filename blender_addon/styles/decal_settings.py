"""The settings of a layer of decals, which keep the atlas of each material the same wherever it is used."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.props import CollectionProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from . import marks, props
from .props import FAR, ORDERS, SMALL

LIFTS = [
    ("PAINT", "Paint", "17.6 mm above the ground, and over any paint that is already there"),
    ("PATCH", "Patch", "7.8 mm above the ground, under the paint"),
]

_adjusting: list[bool] = []
"""Not empty while one change is passed on, since each assignment calls back."""


def _sharing(component: Any) -> Iterator[Any]:
    """The other components of the file that show its material."""
    objects: Any = bpy.data.objects
    for obj in objects if component.material else ():
        if obj.type in {"CURVE", "CURVES"} and obj.is_editable and obj.is_property_set("trackside_style"):
            rows = (row for layer in obj.trackside_style.layers for row in layer.decals.components)
            yield from (row for row in rows if row.material == component.material and row != component)


def _set_grid(components: list[Any], grid: tuple[int, int]) -> None:
    _adjusting.append(True)
    try:
        for component in components:
            if (component.rows, component.columns) != grid:
                component.rows, component.columns = grid
            if component.frame >= grid[0] * grid[1]:
                component.frame = grid[0] * grid[1] - 1
    finally:
        _adjusting.clear()


def _material_changed(component: Any, context: Any) -> None:
    props.changed(component, context)
    if other := next(_sharing(component), None):
        _set_grid([component], (other.rows, other.columns))
    elif component.material and marks.ATLAS in component.material:
        _set_grid([component], tuple(component.material[marks.ATLAS]))


def _grid_changed(component: Any, context: Any) -> None:
    props.changed(component, context)
    if not _adjusting:
        _set_grid([component, *_sharing(component)], (component.rows, component.columns))


def _frame_changed(component: Any, context: Any) -> None:
    props.changed(component, context)
    if not _adjusting:
        _set_grid([component], (component.rows, component.columns))


def _cells(name: str) -> Any:
    description = f"{name} of the material's atlas, for every component that shows it"
    return props.setting(IntProperty, name, description, default=1, min=1, max=1024, soft_max=16, update=_grid_changed)


class TRACKSIDE_PG_component(bpy.types.PropertyGroup):
    material: props.setting(
        PointerProperty,
        "Material",
        "What the decal shows, with the top of its picture pointing along the curve",
        type=bpy.types.Material,
        update=_material_changed,
    )
    weight: props.setting(FloatProperty, "Weight", "Its share of the decals; 0 for never", default=1, min=0, max=FAR)
    rows: _cells("Rows")
    columns: _cells("Columns")
    frame: props.setting(
        IntProperty, "Frame", "The cell, from 0, row by row from the top left", min=0, update=_frame_changed
    )
    scale: props.setting(FloatProperty, "Scale", "Scales the decal, not its pitch", default=1, min=SMALL, max=1000)
    width: props.length("Width", "The decal's width; 0 follows the shape of its cell", 0, 1000, step=1)
    pre_rotation: props.setting(
        IntProperty, "Quarter Turns", "Turns of the picture by 90°, anticlockwise", soft_min=0, soft_max=3
    )


class TRACKSIDE_PG_decals(bpy.types.PropertyGroup):
    components: CollectionProperty(type=TRACKSIDE_PG_component, name="Components", description="What the decals show")
    length: props.length("Length", "The length of each decal", 0.01, 1000, default=4, step=10)
    spacing: props.length("Spacing", "Space between decals", 0, 100, step=10)
    order: props.choice("Order", "How the components follow each other", ORDERS)
    seed: props.setting(IntProperty, "Seed", "Decides random components and jitter", default=41225, min=0)
    jitter: props.setting(FloatProperty, "Jitter", "The largest random turn", subtype="ANGLE", min=0, max=0.2)
    bend: props.flag("Bend", "Bend each decal with the curve", True)
    lift: props.choice("Lift", "How high the decals lie. Those that overlap go up by whole millimetres", LIFTS)
    phases: props.setting(StringProperty, "Phases", "Where the pattern stands after a split, as JSON", default="[]")
    active_components: props.active("Component")


classes = (TRACKSIDE_PG_component, TRACKSIDE_PG_decals)
