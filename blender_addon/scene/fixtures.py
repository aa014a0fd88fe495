"""A plan's curves, lamps and markers as objects."""

from collections.abc import Iterator
from typing import cast

import bpy
import numpy as np
from bpy.types import Curve, Light, NodeSocketFloat, Object, SpotLight
from mathutils import Quaternion

from trackside import _records

from .. import names, units
from ..nodes.builder import Tree
from . import lamps
from .blocks import Ledger

MARKER_SIZE = 1.0
FREE, ALIGNED = 0, 3
FADE = "Fade to the Range"


def build(ledger: Ledger, fixtures: _records.Fixtures) -> Iterator[tuple[Object, _records.Fixture]]:
    """Each new object, which is in no collection yet, with what it was made from."""
    for curve in fixtures["curves"]:
        obj = ledger.add(bpy.data.objects.new(curve["name"], ledger.add(new_curve(curve["name"], curve["polylines"]))))
        obj.show_in_front, obj[names.CURVE_KIND] = curve["kind"] == names.RACE_LINE, curve["kind"]
        if road := curve["road"]:
            obj[names.ROAD_TYPE], obj[names.ONE_WAY] = road["road_type"], road["is_one_way"]
        yield units.enlarge(obj), curve
    lights: dict[str, Light] = {}
    earlier, are_on = {light.get(names.KEY): light for light in reversed(lamps.in_file())}, lamps.are_on()
    for lamp in fixtures["lamps"]:
        if (key := repr(lamp["glow"])) not in lights and key not in earlier:
            # Copying nodes is several times faster than building them.
            lights[key] = ledger.add(next(iter(lights.values())).copy() if lights else _fading_light())
            _set_glow(lights[key], lamp["name"], lamp["glow"], are_on)
            lights[key][names.KEY] = key
        yield _posed(ledger.add(bpy.data.objects.new(lamp["name"], earlier.get(key) or lights[key])), lamp), lamp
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


def _fading_light() -> Light:
    """Cycles has no setting for a lamp's range, so nodes fade it. EEVEE ignores them."""
    light = bpy.data.lights.new("Lamp", "POINT")
    with Tree.rewriting(light) as t:
        distance = t.node("ShaderNodeLightPath")["Ray Length"]
        fade = t.node("ShaderNodeMapRange", (distance, 0.0, 1.0, 2.0, 0.0), name=FADE, label=FADE)[0]
        t.node("ShaderNodeOutputLight", (t.node("ShaderNodeEmission", ((1.0, 1.0, 1.0), fade))[0],))
    return light


def _set_glow(light: Light, name: str, glow: _records.Glow, is_dusk: bool) -> None:
    # Blender's light falls off with the distance in units.
    unit = units.metres()
    glow = {**glow, "watts": glow["watts"] / unit**2, "radius": glow["radius"] / unit, "range": glow["range"] / unit}
    light.name, light.type = name, "SPOT" if glow["cone"] else "POINT"
    lamp = cast(SpotLight, light.type_recast())
    lamp.color, lamp.energy, lamp.use_shadow = glow["colour"], glow["watts"], glow["casts_shadow"]
    lamp.shadow_soft_size, lamp.use_soft_falloff = glow["radius"], True
    if cone := glow["cone"]:
        lamp.spot_size, lamp.spot_blend = cone["size"], cone["blend"]
    lamp.use_custom_distance, lamp.cutoff_distance = True, glow["range"]
    # The power of a lamp that waits for dusk is a physical one, so it only fades towards the end of its range.
    start, strength = (glow["range"] / 2, 1.0) if glow["waits_for_dusk"] else (0.0, 2.0)
    if lamp.node_tree:
        for socket, value in zip(lamp.node_tree.nodes[FADE].inputs[1:4], (start, glow["range"], strength), strict=True):
            cast(NodeSocketFloat, socket).default_value = value
    if glow["waits_for_dusk"]:
        lamps.make_wait(lamp, is_dusk)
