"""Keeping the atlas of each decal material the same in every component that shows it."""

from collections.abc import Iterator

import bpy

from . import marks
from .groups import SettingGroup, style_of

_is_adjusting = False
"""True while a change is passed on to other components, since each assignment calls back."""


def _sharing(component: SettingGroup) -> Iterator[SettingGroup]:
    """The other components of the file that show its material."""
    for obj in bpy.data.objects if component.material else ():
        if obj.type in {"CURVE", "CURVES"} and obj.is_editable and obj.is_property_set("trackside_style"):
            rows = (row for layer in style_of(obj).layers for row in layer.decals.components)
            yield from (row for row in rows if row.material == component.material and row != component)


def _grid(component: SettingGroup) -> tuple[int, int]:
    return component.rows, component.columns


def _set_grid(components: list[SettingGroup], grid: tuple[int, int]) -> None:
    global _is_adjusting
    _is_adjusting = True
    try:
        for component in components:
            if _grid(component) != grid:
                component.rows, component.columns = grid
            if component.frame >= grid[0] * grid[1]:
                component.frame = grid[0] * grid[1] - 1
    finally:
        _is_adjusting = False


def material_changed(component: SettingGroup) -> None:
    if other := next(_sharing(component), None):
        _set_grid([component], _grid(other))
    elif component.material and marks.ATLAS in component.material:
        _set_grid([component], tuple(component.material[marks.ATLAS]))


def grid_changed(component: SettingGroup) -> None:
    if not _is_adjusting:
        # The others agree with each other, so the first tells whether the file must be searched for the rest.
        is_news = _grid(next(_sharing(component), component)) != _grid(component)
        _set_grid([component, *(_sharing(component) if is_news else ())], _grid(component))


def frame_changed(component: SettingGroup) -> None:
    if not _is_adjusting:
        _set_grid([component], _grid(component))
