"""Aerial haze: a slab of air that dims and tints what the camera sees through it.

It scatters nothing and shades nothing, so it adds no noise and little time.
"""

from collections.abc import Mapping

import bpy
from bpy.types import Material, Object
from mathutils import Matrix

from .. import units
from ..nodes.builder import Tree
from ..scene import seasons
from . import sky
from .presets import Preset
from .space import Points

REACH = 20_000.0
"""From the middle of the region to the slab's side."""
ABOVE, BELOW = 500.0, 500.0


def new(box: tuple[Points, Points], presets: Mapping[int, Preset]) -> Object:
    low, high = box
    mesh = bpy.data.meshes.new("Haze")
    corners = [(x, y, z) for x in (-REACH, REACH) for y in (-REACH, REACH) for z in (low[2] - BELOW, high[2] + ABOVE)]
    mesh.from_pydata(corners, [], [(0, 1, 3, 2), (2, 3, 7, 6), (6, 7, 5, 4), (4, 5, 1, 0), (2, 6, 4, 0), (7, 3, 1, 5)])
    mesh.materials.append(_material(presets))
    slab = bpy.data.objects.new("Haze", mesh)
    slab.matrix_world = units.scaling() @ Matrix.Translation((*(low + high)[:2] / 2, 0))
    # In the 3D view it would catch snapping and rays, and Frame All would zoom out to it.
    slab.hide_viewport = True
    slab.visible_shadow = slab.visible_diffuse = slab.visible_glossy = slab.visible_transmission = False
    return slab


def _material(presets: Mapping[int, Preset]) -> Material:
    material = bpy.data.materials.new("Trackside Haze")
    with Tree.rewriting(material) as t:
        _write_volume(t, presets)
    if bpy.app.version < (5, 0, 0):
        material.cycles.homogeneous_volume = True
    return material


def _write_volume(t: Tree, presets: Mapping[int, Preset]) -> None:
    volumes = {}
    for season, preset in presets.items():
        with t.frame(seasons.NAMES[season]):
            density = t.math("DIVIDE", units.metres(), preset.visibility).labelled("Visibility in Metres")
            dimming = t.node("ShaderNodeVolumeAbsorption", {"Color": 0.0, "Density": density})[0]
            tint = t.node("ShaderNodeEmission", (preset.haze[:], density))[0]
            volumes[season] = t.node("ShaderNodeAddShader", (dimming, tint))[0]
    volume = sky.by_season(t, volumes)
    # EEVEE's output comes first, since it draws the volume only if its own is the active one.
    t.node("ShaderNodeOutputMaterial", {"Volume": volume}, target="EEVEE")
    # In Cycles a bounced ray would never meet the slab's far side, and would lose the sky.
    seen = t.node("ShaderNodeMixShader", (t.node("ShaderNodeLightPath")["Is Camera Ray"], None, volume))[0]
    t.node("ShaderNodeOutputMaterial", {"Volume": seen}, target="CYCLES")
