"""A plan's curves, lamps and markers as objects."""

from collections.abc import Iterator
from typing import cast

import bpy
import numpy as np
from bpy.types import Curve, Light, NodeSocketFloat, Object, SpotLight
from mathutils import Quaternion

from trackside import _records

from .. import names
from ..nodes.builder import Tree
from .blocks import Ledger

MARKER_SIZE = 1.0
FADE = "Fade to the Range"


def build(ledger: Ledger, fixtures: _records.Fixtures) -> Iterator[tuple[Object, _records.Fixture]]:
    """Each new object, which is in no collection yet, with what it was made from."""
    for curve in fixtures["curves"]:
        obj = ledger.add(bpy.data.objects.new(curve["name"], _curve(ledger, curve)))
        obj.show_in_front, obj[names.CURVE_KIND] = curve["kind"] == names.RACE_LINE, curve["kind"]
        yield obj, curve
    lights: dict[str, Light] = {}
    for lamp in fixtures["lamps"]:
        if (key := repr(lamp["glow"])) not in lights:
            # Copying nodes is several times faster than building them.
            lights[key] = ledger.add(next(iter(lights.values())).copy() if lights else _fading_light())
            _set_glow(lights[key], lamp["name"], lamp["glow"])
        yield _posed(ledger.add(bpy.data.objects.new(lamp["name"], lights[key])), lamp), lamp
    for marker in fixtures["markers"]:
        obj = _posed(ledger.add(bpy.data.objects.new(marker["name"], None)), marker)
        obj.empty_display_type, obj.empty_display_size = "ARROWS", MARKER_SIZE
        yield obj, marker


def _posed(obj: Object, pose: _records.Marker) -> Object:
    x, y, z, w = pose["rotation"]
    obj.location, obj.rotation_euler = pose["position"], Quaternion((w, x, y, z)).to_euler()
    return obj


def _curve(ledger: Ledger, source: _records.Curve) -> Curve:
    """A point's radius is half the width there."""
    curve = ledger.add(bpy.data.curves.new(source["name"], "CURVE"))
    curve.dimensions, curve.twist_mode = "3D", "Z_UP"
    for line in source["polylines"]:
        spline, count = curve.splines.new("POLY"), len(line["points"])
        spline.points.add(count - 1)
        spline.points.foreach_set("co", np.c_[line["points"], np.ones(count)].astype(np.float32).ravel())
        if line["widths"]:
            spline.points.foreach_set("radius", np.array(line["widths"], np.float32) / 2)
        if line["tilts"]:
            spline.points.foreach_set("tilt", np.array(line["tilts"], np.float32))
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


def _set_glow(light: Light, name: str, glow: _records.Glow) -> None:
    light.name, light.type = name, "SPOT" if glow["cone"] else "POINT"
    lamp = cast(SpotLight, light.type_recast())
    lamp.color, lamp.energy, lamp.use_shadow = glow["colour"], glow["watts"], glow["casts_shadow"]
    lamp.shadow_soft_size, lamp.use_soft_falloff = glow["radius"], True
    if cone := glow["cone"]:
        lamp.spot_size, lamp.spot_blend = cone["size"], cone["blend"]
    lamp.use_custom_distance, lamp.cutoff_distance = True, glow["range"]
    if lamp.node_tree:
        cast(NodeSocketFloat, lamp.node_tree.nodes[FADE].inputs[2]).default_value = glow["range"]
