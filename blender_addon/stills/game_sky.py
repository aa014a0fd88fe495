"""The sky that an import brought with it, as a world."""

from typing import cast

from bpy.types import Scene, World

from trackside import _records

from .. import names, units
from ..nodes.builder import Field, Tree, shared_group
from . import space

AMBIENT_REACH = 3.0
"""Only surfaces within this many metres shade the ambient light, so that it reaches into tunnels as in a game."""


def find(scene: Scene) -> _records.Sky | None:
    """That of the scene's main track, if it has one."""
    return next((cast(_records.Sky, root[names.SKY]) for root in space.track_roots(scene) if names.SKY in root), None)


def fill_world(world: World, sky: _records.Sky) -> None:
    with Tree.rewriting(world) as t:
        view = t.node("ShaderNodeTexCoord")["Generated"]
        with t.frame("Sky"):
            backdrop = _surround(t, view, sky["backdrop"])
        with t.frame("Ambient Light"):
            ambient = _surround(t, view, sky["ambient"])
        rays = t.node("ShaderNodeLightPath")
        # EEVEE gathers all of the world's light with glossy rays, so there reflections show the ambient too.
        seen = {
            "EEVEE": rays["Is Camera Ray"],
            "CYCLES": t.math("MAXIMUM", rays["Is Camera Ray"], rays["Is Glossy Ray"]),
        }
        for engine, is_seen in seen.items():
            shader = t.node("ShaderNodeMixShader", (is_seen, ambient, backdrop))[0]
            t.node("ShaderNodeOutputWorld", (shader,), target=engine)
    world.light_settings.distance, world.light_settings.ao_factor = units.to_scene(AMBIENT_REACH), 1.0
    # Shadow rays towards the world would be stopped by a roof at any distance.
    if world.cycles:
        world.cycles.sampling_method = "NONE"


def _surround(t: Tree, view: Field, surround: _records.Surround) -> Field:
    colour: Field | None = None
    for face in (face for face in surround["faces"] if face.get("texture")):
        axes = (tuple(face["towards"]), tuple(face["right"]), tuple(face["up"]))
        lookup = t.group(shared_group("Sky Face", "Shader", _build_face), (view, *axes))
        picture = t.node("ShaderNodeTexImage", (lookup[0],), image=face["texture"], extension="EXTEND")["Color"]
        colour = picture if colour is None else t.mix(colour, picture, lookup[1])
    tint = tuple(surround["colour"])
    return t.node("ShaderNodeBackground", (tint if colour is None else colour * tint, 1.0))[0]


def _build_face(t: Tree) -> None:
    """Where a direction meets one side of a cube, and whether it does."""
    view, *axes = (t.input(name, "Vector") for name in ("Direction", "Towards", "Right", "Up"))
    ahead, across, up = (t.math("DOT_PRODUCT", view, axis) for axis in axes)
    t.output("UV", "Vector", t.node("ShaderNodeCombineXYZ", (across, up))[0] / ahead * 0.5 + 0.5)
    aside = t.math("MAXIMUM", t.math("ABSOLUTE", across), t.math("ABSOLUTE", up))
    t.output("Is Met", "Float", ~(ahead < aside))
