"""The light that lamps give, shared between those of one kind."""

from typing import cast

import bpy
from bpy.types import Light, NodeSocketFloat, SpotLight

from trackside import _records

from .. import names, units
from ..nodes.builder import Tree
from . import lamps
from .blocks import Ledger

FADE = "Fade to the Range"


class Lights:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._are_on = ledger, lamps.are_on()
        self._known: dict[str, Light] = {light.get(names.KEY): light for light in reversed(lamps.in_file())}
        self._last: Light | None = None

    def of(self, name: str, glow: _records.Glow) -> Light:
        if (key := repr(glow)) not in self._known:
            # Copying nodes is several times faster than building them.
            light = self._last = self._known[key] = self._ledger.add(
                self._last.copy() if self._last else _fading_light()
            )
            _set_glow(light, name, glow, self._are_on)
            light[names.KEY] = key
        return self._known[key]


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
