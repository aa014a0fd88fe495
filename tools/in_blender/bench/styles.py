"""Refreshing a bent run after a point of its curve moves, against Blender's Array and Curve modifiers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Object

from .. import session
from . import Row, edits

RINGS, SIDES = 26, 20
"""A tube of 1,000 triangles."""


def _module(smooth: bool) -> Object:
    ring, side = np.divmod(np.arange(RINGS * SIDES), SIDES)
    angle = 2 * np.pi * side / SIDES
    points = np.column_stack([4 * ring / (RINGS - 1), 0.1 * np.cos(angle), 0.6 + 0.2 * np.sin(angle)])
    here, beside = (ring * SIDES + side)[:-SIDES], (ring * SIDES + (side + 1) % SIDES)[:-SIDES]
    triangles = np.column_stack([here, beside, beside + SIDES, here, beside + SIDES, here + SIDES]).reshape(-1, 3)
    mesh = bpy.data.meshes.new("Module")
    mesh.from_pydata(points.tolist(), [], triangles.tolist(), shade_flat=not smooth)
    mesh.uv_layers.new()
    module = bpy.data.objects.new("Module", mesh)
    scene = bpy.context.scene
    scene.collection.objects.link(module)
    return module


def _road(length: float) -> Any:
    """A winding, hilly curve with a point every 25 m."""
    from trackside.spline import Spline

    steps = np.arange(round(length / 25) + 1)
    heading = 0.9 * np.sin(steps * 0.7)
    points = np.cumsum(25 * np.column_stack([np.cos(heading), np.sin(heading), 0.06 * np.sin(steps * 0.3)]), axis=0)
    reach = np.gradient(points, axis=0) / 3
    road = Spline(points, left=points - reach, right=points + reach)
    road = road.transformed(np.diag([length / road.length()] * 3 + [1]))
    scene = bpy.context.scene
    curve = session.addon("styles.curves").create("Road", [road], (0, 0, 0), scene.collection)
    curve.data.resolution_u = 12
    return curve


def _laid(length: float, ours: bool = True, smooth: bool = True) -> list[edits.Move]:
    session.reset()
    return lay(length, ours, smooth)


def lay(length: float, ours: bool = True, smooth: bool = True) -> list[edits.Move]:
    """Lay the module along a new road. Returns what moves the point at each tenth of it, the ends aside."""
    curve, module = _road(length), _module(smooth)
    if ours:
        operators: Any = bpy.ops
        operators.trackside.lay(curve=curve.name, module=module.name)
    else:
        array = cast(bpy.types.ArrayModifier, module.modifiers.new("Array", "ARRAY"))
        array.fit_type, array.curve = "FIT_CURVE", curve
        cast(bpy.types.CurveModifier, module.modifiers.new("Curve", "CURVE")).object = curve
    points = curve.data.splines[0].bezier_points

    def move(point: Any, step: float) -> None:
        for name in ("co", "handle_left", "handle_right"):
            getattr(point, name).y += step

    return [partial(move, points[len(points) * tenth // 10]) for tenth in range(1, 10)]


def milliseconds(length: float, ours: bool, smooth: bool = True, move: float = 0.5) -> float:
    moves = _laid(length, ours, smooth)
    return edits.scripted(moves[len(moves) // 2], move)


def rows(scratch: Path) -> Iterator[Row]:
    short, theirs = (milliseconds(1000, own) for own in (True, False))
    yield Row("A whole build of 1 km, against Array + Curve", short, theirs, "ms")
    for label, smooth, move in (("a flat-shaded module", False, 0.5), ("a move that adds pieces", True, 25.0)):
        ours, theirs = (milliseconds(1000, own, smooth, move) for own in (True, False))
        yield Row(f"The same with {label}", ours, theirs, "ms")
    (short_step, short_release), (step, release) = (edits.dragged(_laid(length)) for length in (1000, 10_000))
    yield Row("A step of a drag's preview, 10 km against 1 km", step, short_step, "ms", 3)
    yield Row("Finishing that drag on release, 10 km against 1 km", release, short_release, "ms")
    long = milliseconds(10_000, ours=True)
    yield Row("A move by script, which is built whole, 10 km against 1 km", long, short, "ms")
    share = edits.blenders_share(bpy.data.objects["Road"], has_new_faces=False)
    yield Row("That move of 10 km, against Blender taking its vertices ready made", long, share, "ms")
