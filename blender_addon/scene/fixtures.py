"""A plan's curves, lamps and markers as objects."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy.types import Curve, Object
from mathutils import Quaternion

from trackside import _records

from .. import names, units
from .blocks import Ledger
from .lights import Lights

MARKER_SIZE = 1.0
FREE, ALIGNED = 0, 3


def build(ledger: Ledger, fixtures: _records.Fixtures) -> Iterator[tuple[Object, _records.Fixture]]:
    """Each new object, which is in no collection yet, with what it was made from."""
    for curve in fixtures["curves"]:
        obj = ledger.add(bpy.data.objects.new(curve["name"], ledger.add(new_curve(curve["name"], curve["polylines"]))))
        obj.show_in_front, obj[names.CURVE_KIND] = curve["kind"] == names.RACE_LINE, curve["kind"]
        if road := curve["road"]:
            obj[names.ROAD_TYPE], obj[names.ONE_WAY] = road["road_type"], road["is_one_way"]
        yield units.enlarge(obj), curve
    lights = Lights(ledger)
    for lamp in fixtures["lamps"]:
        yield _posed(ledger.add(bpy.data.objects.new(lamp["name"], lights.of(lamp["name"], lamp["glow"]))), lamp), lamp
    for marker in fixtures["markers"]:
        obj = _posed(ledger.add(bpy.data.objects.new(marker["name"], None)), marker)
        obj.empty_display_type, obj.empty_display_size = (
            "ARROWS",
            units.to_scene((marker["width"] or 0) / 2 or MARKER_SIZE),
        )
        yield obj, marker


def _posed(obj: Object, pose: _records.Posed) -> Object:
    x, y, z, w = pose["rotation"]
    obj.location, obj.rotation_euler = units.to_scene(pose["position"]), Quaternion((w, x, y, z)).to_euler()
    return obj


def new_curve(name: str, lines: list[_records.Polyline]) -> Curve:
    """A point's radius is half the width there. The curve has no surface, so no render shows it."""
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, curve.twist_mode = "3D", "Z_UP"
    for line in lines:
        spline, places = curve.splines.new("BEZIER" if line["handles"] else "POLY"), np.array(line["points"])
        points = spline.bezier_points if line["handles"] else spline.points
        points.add(len(places) - 1)
        columns = {"co": places, "radius": np.array(line["widths"]) / 2, "tilt": np.array(line["tilts"])}
        if line["handles"]:
            left, right = np.swapaxes(line["handles"], 0, 1)
            before, after = (
                own / np.linalg.norm(own, axis=1, keepdims=True) for own in (places - left, right - places)
            )
            types = np.where((before * after).sum(axis=1) > 1 - 1e-8, ALIGNED, FREE).astype(np.int32)
            points.foreach_set("handle_left_type", types)
            points.foreach_set("handle_right_type", types)
            columns |= {"handle_left": left, "handle_right": right}
        else:
            columns["co"] = np.c_[places, np.ones(len(places))]
        for column, values in columns.items():
            if len(values):
                points.foreach_set(column, values.astype(np.float32).ravel())
        spline.use_cyclic_u = line["closed"]
    return curve
