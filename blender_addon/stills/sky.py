"""The sky, in plain nodes. The Sky Texture differs between Blender versions, and is black below the horizon."""

from collections.abc import Iterator, Mapping
from typing import cast

from bpy.types import FCurve, Node, NodeSocketVector, Object, World

from .. import names
from ..nodes.builder import Field, Input, Tree, shared_group
from ..scene import seasons
from .presets import Preset

GROUP = "Sky"
SUN_DIRECTION = "Sun Direction"


def inputs(season: int, preset: Preset) -> dict[str, float | tuple[float, ...]]:
    """What a preset gives the inputs of its node, but for the sun's direction."""
    colours = preset.colours
    named = {"Zenith": colours.zenith, "Horizon": colours.horizon, "Ground": preset.ground}
    named |= {"Glow": colours.glow, "Cloud": colours.cloud}
    clouds = {"Cloud Cover": preset.clouds, "Cloud Seed": float(season)}
    return {**{name: (*colour[:], 1.0) for name, colour in named.items()}, **clouds}


def fill_world(world: World, presets: Mapping[int, Preset], suns: Mapping[int, Object | None]) -> None:
    """One sky for each season, of which the view layer picks its own."""
    group = shared_group(GROUP, "Shader", _build)
    with Tree.rewriting(world) as t:
        skies = {
            season: t.group(group, inputs(season, preset))[0].labelled(seasons.NAMES[season])
            for season, preset in presets.items()
        }
        t.node("ShaderNodeOutputWorld", (by_season(t, skies),))
    for season, shader in skies.items():
        follow(shader.socket.node.made, presets[season], suns[season])
    colour_viewport(world, presets)
    # So even a sky needs no samples of its own, which leaves them all to the sun.
    world.cycles.sampling_method = "NONE"


def colour_viewport(world: World, presets: Mapping[int, Preset]) -> None:
    world.color = next(iter(presets.values())).colours.horizon[:]


def by_season(t: Tree, shaders: Mapping[int, Field]) -> Field:
    """The shader of the view layer's season. `shaders` are in the order of the year."""
    rest: Iterator[tuple[int, Field]] = iter(shaders.items())
    _, chosen = next(rest)
    if len(shaders) > 1:
        shown = t.node("ShaderNodeAttribute", attribute_type="VIEW_LAYER", attribute_name=names.SEASON)[2]
        for season, shader in rest:
            is_reached = (shown > season - 0.5).labelled(f"From {seasons.NAMES[season]} On")
            chosen = t.node("ShaderNodeMixShader", (is_reached, chosen, shader))[0]
    return chosen


def follow(node: Node, preset: Preset, sun: Object | None) -> None:
    """Turning the sun moves its glow. Drivers without an expression work where scripts may not run."""
    socket = cast(NodeSocketVector, node.inputs[SUN_DIRECTION])
    socket.driver_remove("default_value")
    socket.default_value = preset.to_sun[:]
    for axis, curve in enumerate(cast(list[FCurve], socket.driver_add("default_value"))):
        curve.driver.type = "SUM"
        target = curve.driver.variables.new().targets[0]
        target.id, target.data_path = sun, f"matrix_world[2][{axis}]"


def follows_a_sun(node: Node) -> bool:
    """Whether the glow is still driven by a sun of ours, or by one that has been removed."""
    animation, path = node.id_data.animation_data, node.inputs[SUN_DIRECTION].path_from_id("default_value")
    curve = animation and animation.drivers.find(path)
    suns = [variable.targets[0].id for variable in curve.driver.variables] if curve else []
    return len(suns) == 1 and (suns[0] is None or names.ROLE in suns[0])


def _build(t: Tree) -> None:
    to_sun = t.input(SUN_DIRECTION, "Vector")
    zenith, horizon, ground, glow, cloud = (
        t.input(name, "Color") for name in ("Zenith", "Horizon", "Ground", "Glow", "Cloud")
    )
    cover = t.input("Cloud Cover", "Float", min_value=0.0, max_value=1.0, subtype="FACTOR")
    seed = t.input("Cloud Seed", "Float")

    def ramp(value: Input, start: Input, end: Input) -> Field:
        return t.node("ShaderNodeMapRange", (value, start, end), interpolation_type="SMOOTHSTEP")[0]

    with t.frame("Gradient"):
        view = t.math("NORMALIZE", t.node("ShaderNodeTexCoord")["Generated"])
        height = t.components(view)[2]
        up = t.math("MAXIMUM", height, 0.0)
        lowness = t.math("EXPONENT", up * -5.5)
        colour = t.mix(zenith, horizon, lowness)
    with t.frame("Clouds"):
        overhead = view / (up + 0.18) * (1.3, 1.3, 0.0) + seed * 7.3
        noise = t.node("ShaderNodeTexNoise", {"Vector": overhead, "Scale": 1.0, "Detail": 5.0, "Roughness": 0.58})[0]
        thickness = noise + cover * 0.5
        opacity = ramp(thickness, 0.72, 0.88) * ramp(up, 0.0, 0.14)
        colour = t.mix(colour, t.mix(cloud, horizon * 0.85, ramp(thickness, 0.84, 1.05)), opacity)
    with t.frame("Ground"):
        colour = t.mix(colour, ground, ramp(height * -1.0, 0.0, 0.3))
    with t.frame("Glow"):
        nearness = t.math("MAXIMUM", t.math("DOT_PRODUCT", view, t.math("NORMALIZE", to_sun)), 0.0)
        wide = t.math("POWER", nearness, 5.0) * (lowness * 0.5 + 0.15)
        halo = t.math("POWER", nearness, 90.0) * 0.8 + t.math("POWER", nearness, 4000.0) * 12.0
        colour = colour + glow * ((wide + halo) * ramp(height, -0.15, 0.0))
    with t.frame("Shade Less Blue"):
        grey = t.node("ShaderNodeRGBToBW", (colour,))[0]
        colour = t.mix(colour, grey, t.node("ShaderNodeLightPath")["Is Diffuse Ray"] * 0.4)
    t.output("Sky", "Shader", t.node("ShaderNodeBackground", (colour, 1.0))[0])
