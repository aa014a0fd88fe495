"""Solving ten times as many curves, and refreshing 10,000 draped decals against a Shrinkwrap modifier."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import session
from . import Row, best_time, edits

AREA_PER_CURVE = 2500.0
"""In square metres. A curve of 60 m then has about one junction."""
DECALS, PITCH = 10_000, 1.5


def _solve_seconds(count: int) -> float:
    from trackside import spline

    random, style = np.random.default_rng(1), spline.dumps(spline.preset("rail_crossing"))
    sources = {name: spline.Source([model.mesh]) for name, model in spline.preset_models().items()}
    starts = random.uniform(0, np.sqrt(count * AREA_PER_CURVE), (count, 1, 2))
    headings = random.uniform(0, 2 * np.pi, (count, 1)) + random.uniform(-0.3, 0.3, (count, 5)).cumsum(axis=1)
    plans = starts + 15 * np.stack([np.cos(headings), np.sin(headings)], axis=2).cumsum(axis=1)
    curves = [spline.Spline(np.pad(plan, ((0, 0), (0, 1))), order=4) for plan in plans]

    def solve() -> None:
        network = spline.Network()
        for number, curve in enumerate(curves):
            network.set(str(number), style, [curve], sources)

    return best_time(solve, clock=time.process_time)


def _road() -> tuple[Any, Any]:
    """A cambered road with a cross-section every 2 m, and a curve along it with a point every 25 m."""
    from trackside.spline import Spline

    scene = bpy.context.scene
    x = np.arange(0, DECALS * PITCH + 25, 25.0)
    points = np.column_stack([x, 20 * np.sin(x / 80), 3 * np.sin(x / 150)])
    reach = np.gradient(points, axis=0) / 3
    course = Spline(points, left=points - reach, right=points + reach)
    frames, across = course.frames(np.arange(-2, course.length() + 4, 2)), np.linspace(-4, 4, 5)[:, None]
    vertices = frames[:, None, 0] + frames[:, None, 2] * across - 0.03 * abs(across) * (0, 0, 1)
    corners = np.arange(len(frames) * 5).reshape(-1, 5)[:-1, :-1].reshape(-1, 1)
    mesh = bpy.data.meshes.new("Road")
    mesh.from_pydata(vertices.reshape(-1, 3).tolist(), [], (corners + np.array([0, 5, 6, 1])).tolist())
    road = bpy.data.objects.new("Road", mesh)
    scene.collection.objects.link(road)
    curve = session.addon("styles.curves").create("Line", [course], (0, 0, 0), scene.collection)
    curve.data.resolution_u = 12
    return road, curve


def _dashed(ours: bool) -> edits.Move:
    """A new file with the dashes. Returns what moves their curve's first point, which shifts every one of them."""
    session.reset()
    road, curve = _road()
    if ours:
        operators: Any = bpy.ops
        operators.trackside.decals(curve=curve.name, length=1, spacing=PITCH - 1)
        layer = curve.trackside_style.layers[0]
        layer.trim_end = session.addon("styles.curves").read(curve)[0].length() - DECALS * PITCH
    else:
        mesh = bpy.data.meshes.new("Dash")
        mesh.from_pydata([(x, y, 0) for x in (0, 0.5, 1) for y in (-0.03, 0.03)], [], [(0, 2, 3, 1), (2, 4, 5, 3)])
        dash: Any = bpy.data.objects.new("Dash", mesh)
        road.users_collection[0].objects.link(dash)
        array = dash.modifiers.new("Array", "ARRAY")
        array.count, array.relative_offset_displace = DECALS, (PITCH, 0, 0)
        dash.modifiers.new("Curve", "CURVE").object = curve
        wrap = dash.modifiers.new("Shrinkwrap", "SHRINKWRAP")
        wrap.target, wrap.offset = road, 0.0176
    point = curve.data.splines[0].bezier_points[0]

    def move(step: float) -> None:
        point.co.y += step

    return move


def rows(scratch: Path) -> Iterator[Row]:
    yield Row("Junctions of 2,000 curves against 200 at the same density", _solve_seconds(2000), _solve_seconds(200))
    (theirs, _), (step, release) = (edits.dragged([_dashed(ours)] * 5) for ours in (False, True))
    yield Row("A step of a drag's preview under 10,000 draped decals, against Shrinkwrap", step, theirs, "ms", 1)
    yield Row("Finishing that drag on release, against a step of Shrinkwrap", release, theirs, "ms")
    theirs, whole = (edits.scripted(_dashed(ours)) for ours in (False, True))
    yield Row("A move by script, which is built whole, against Shrinkwrap", whole, theirs, "ms")
    share = edits.blenders_share(bpy.data.objects["Line"], has_new_faces=True)
    yield Row("That move, against Blender taking its meshes ready made", whole, share, "ms")
