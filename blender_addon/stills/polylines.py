"""Cameras at a spacing along a curve or a race line."""

import math
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

import trackside
from trackside import TracksideError

from .. import names, units
from ..nodes import modifiers
from ..nodes.builder import Tree
from ..scene import meshes
from . import cameras, space
from .space import Points

CURVE_TYPES = {"CURVE", "CURVES"}
MAX_CAMERAS = 1000
MOST_STATIONS = 100_000
"""Refused before the work. It is far above the limit, since most of a race can lie outside the region."""
LOOK_AHEAD = 15.0
"""A driver looks this many metres into a bend, not along its tangent."""
STEPS_PER_SEGMENT = 48
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Polyline:
    points: Points
    is_loop: bool


def of_curve(context: Context, curve: Object) -> list[Polyline]:
    """Each spline of a curve object, without its bevel or its modifiers. Blender evaluates it, whatever its type."""
    curve.update_from_editmode()
    context.view_layer.update()
    matrix = units.to_metres(np.array(curve.matrix_world, float))
    probe = bpy.data.objects.new("Polyline", curve.data.copy())
    group = bpy.data.node_groups.new("Polyline", "GeometryNodeTree")
    try:
        if curve.type == "CURVE":
            # With a bevel or a fill, the nodes would be given a mesh.
            probe.data.dimensions, probe.data.bevel_mode = "3D", "ROUND"
            probe.data.bevel_depth = probe.data.extrude = probe.data.offset = 0.0
        with Tree.writing(group) as t:
            inputs = {0: t.input("Curve", "Geometry"), 2: STEPS_PER_SEGMENT}
            smooth = t.node("GeometryNodeSetSplineResolution", inputs)[0]
            t.output("Points", "Geometry", t.node("GeometryNodeResampleCurve", (smooth,), mode="EVALUATED")[0])
        modifiers.add(probe, "Polyline", group, {})
        context.scene.collection.objects.link(probe)
        geometry = probe.evaluated_get(context.evaluated_depsgraph_get()).evaluated_geometry()
        splines = geometry.curves
        if splines is None or not splines.points:
            return []
        points = meshes.get(splines, "position", 3, np.float32) @ matrix[:3, :3].T + matrix[:3, 3]
        cyclic = splines.attributes.get("cyclic")
        return [
            Polyline(points[s.first_point_index :][: s.points_length], bool(cyclic and cyclic.data[s.index].value))
            for s in splines.curves
        ]
    finally:
        bpy.data.batch_remove([probe, probe.data, group])


def imported_race_line(context: Context) -> Object | None:
    """The active object if it is one, or else the one that was imported last; None if the scene has none."""
    candidates = (context.active_object, *reversed(context.scene.collection.all_objects[:]))
    return next((obj for obj in candidates if obj and obj.get(names.CURVE_KIND) == names.RACE_LINE), None)


def of_race_line(scene: Scene, path: Path) -> Polyline:
    points, is_loop = trackside.race_line(path)
    return Polyline(np.reshape(points, (-1, 3)) - space.GameSpace.of(scene).origin, is_loop)


def stations(lines: list[Polyline], spacing: float, eye_height: float, reverse: bool) -> tuple[Points, Points]:
    """The eyes, `spacing` apart from the start of each line, and the direction in which each looks."""
    found = [_stations(line, spacing, reverse) for line in lines]
    if not any(len(positions) for positions, _ in found):
        raise TracksideError("it has no length")
    positions, directions = map(np.concatenate, zip(*found, strict=True))
    return np.add(positions, (0, 0, eye_height)), directions


def _stations(line: Polyline, spacing: float, reverse: bool) -> tuple[Points, Points]:
    points = np.concatenate((line.points, line.points[:1])) if line.is_loop else line.points
    points = points[::-1] if reverse else points
    along = np.concatenate(([0.0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))))
    length = float(along[-1])
    if not math.isfinite(length):
        raise TracksideError("one of its points is not a number")
    if length / spacing > MOST_STATIONS:
        raise TracksideError(f"this spacing gives {int(length / spacing):,} cameras, and the limit is {MAX_CAMERAS:,}")
    if length < 2 * TOLERANCE:
        return np.empty((0, 3)), np.empty((0, 3))

    def at(distances: Points) -> Points:
        distances = distances % length if line.is_loop else distances
        return np.column_stack([np.interp(distances, along, axis) for axis in points.T])

    # A loop's end is its start, which has a camera already.
    distances = np.arange(math.floor((length + (-TOLERANCE if line.is_loop else TOLERANCE)) / spacing) + 1) * spacing
    ahead = min(LOOK_AHEAD, length / 8)
    starts = distances if line.is_loop else np.minimum(distances, length - ahead)
    directions = at(starts + ahead) - at(starts)
    directions[np.linalg.norm(directions, axis=1) < 1e-9] = (0, 1, 0)
    return at(distances), directions


def within_region(scene: Scene, track: str | None, eyes: Points, directions: Points) -> tuple[Points, Points]:
    """A race can run for kilometres beyond what was imported, where its cameras would see nothing."""
    box = space.bounds(scene, track) if space.track_roots(scene) else None
    if box is None:
        return eyes, directions
    inside = ((eyes >= box[0]) & (eyes <= box[1]))[:, :2].all(axis=1)
    if not inside.any():
        raise TracksideError("none of its cameras would stand in the imported region")
    return eyes[inside], directions[inside]


def add_cameras(scene: Scene, name: str, eyes: Points, directions: Points, lens_mm: float) -> list[Object]:
    if len(eyes) > MAX_CAMERAS:
        raise TracksideError(f"this spacing gives {len(eyes):,} cameras, and the limit is {MAX_CAMERAS:,}")
    return [
        cameras.add(scene, f"{name[:50]} {number:03}", eye, eye + direction, lens_mm)
        for number, (eye, direction) in enumerate(zip(eyes, directions, strict=True), 1)
    ]
