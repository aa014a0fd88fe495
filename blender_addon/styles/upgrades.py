"""Giving a style that an older Trackside saved the settings with which it looks as it did."""

from contextlib import suppress

from bpy.types import Object

from trackside import TracksideError, spline

from . import curves, document
from .groups import style_of


def from_version_1(curve: Object) -> None:
    """It neither rounded arcs, closed loops nor mirrored with its curve, and its layers all rode on the curve."""
    style, matrix = style_of(curve), curves.world_matrix(curve)
    # A curve or a style that is broken built nothing.
    with suppress(TracksideError):
        splines = curves.read(curve, matrix)
        style.close_loops = all(each.tidied(smooth_arcs=False) == each for each in splines)
        style.smooth_arcs = all(each.tidied(close_loops=False) == each for each in splines)
    with suppress(TracksideError):
        for layer, upgraded in zip(style.layers, spline.loads(document.read(curve).style)["layers"], strict=True):
            layer.stance = upgraded["stance"].upper()
    style.flip, style.version = curves.is_mirrored(matrix), document.VERSION
