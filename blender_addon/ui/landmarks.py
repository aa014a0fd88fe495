"""The names of landmarks and races on the overview map. Blender's own labels are black, which a dark map swallows."""

from collections.abc import Iterator
from typing import cast

import blf
import bpy
from bpy.types import SpaceView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d

from ..scene import overview

FONT, POINTS, GAP = 0, 12, 6
Label = tuple[str, float, float, float, float]
"""The text, then its left, bottom, right and top in pixels."""

_handlers: list[object] = []


def uncrowded(labels: list[Label]) -> Iterator[Label]:
    """Each label that covers no earlier one. Zooming in makes room for the rest."""
    kept: list[Label] = []
    for label in labels:
        _, left, bottom, right, top = label
        if not any(left < other[3] and other[1] < right and bottom < other[4] and other[2] < top for other in kept):
            kept.append(label)
            yield label


def _draw() -> None:
    context = bpy.context
    assert context.region and context.region_data
    view, scale = cast(SpaceView3D, context.space_data), context.preferences.system.ui_scale
    if not view.overlay.show_overlays or not (markers := overview.landmarks(context.scene)):
        return
    blf.size(FONT, POINTS * scale)
    labels: list[Label] = []
    for marker in (marker for marker in markers if marker.visible_get(viewport=view)):
        if place := location_3d_to_region_2d(context.region, context.region_data, marker.matrix_world.translation):
            left, bottom = place.x + GAP * scale, place.y + GAP * scale
            width = blf.dimensions(FONT, marker.name)[0]
            labels.append((marker.name, left, bottom, left + width, bottom + POINTS * scale))
    blf.color(FONT, 1, 1, 1, 1)
    blf.enable(FONT, blf.SHADOW)
    blf.shadow(FONT, 6, 0, 0, 0, 1)
    blf.shadow_offset(FONT, 0, 0)
    for text, left, bottom, _, _ in uncrowded(labels):
        blf.position(FONT, left, bottom, 0)
        blf.draw(FONT, text)
    blf.disable(FONT, blf.SHADOW)


def register() -> None:
    _handlers.append(SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")


classes = ()
