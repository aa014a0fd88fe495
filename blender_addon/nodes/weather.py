"""The node group that puts snow and water on a surface, by its slope and by what shelters it."""

from typing import Any

import bpy
from bpy.types import NodeTree

from .. import units
from .builder import Field, Input, Tree, is_group, shared_group

NAME = "Weather"
SNOW, WETNESS = "Snow", "Wetness"
CHANNELS = {"Base Color": "Color", "Metallic": "Float", "Roughness": "Float", "Normal": "Vector"}
"""Its inputs and outputs, named as on a Principled BSDF."""
DRY_NORMAL = "Dry Normal"
SHELTERS = ((12.0, 0.1, 0.45), (60.0, 0.0, 0.16))
"""A reach in metres, and the shares of open sky within it at which the weather starts and is whole. The first finds
eaves and trees. The second finds the roofs of halls, and spares a street between tall buildings."""
SNOW_COLOUR = (0.82, 0.85, 0.9)


def group() -> NodeTree:
    return shared_group(NAME, "Shader", _build)


def _groups() -> list[Any]:
    """Appending from another file can bring a second group."""
    return [group for group in bpy.data.node_groups if is_group(group, NAME) and group.is_editable]


def amount(name: str) -> float:
    return next((_amount(group, name) for group in _groups()), 0.0)


def _amount(group: Any, name: str) -> float:
    return float(group.nodes[name].outputs[0].default_value)


def set_amount(name: str, value: float) -> None:
    """In fine weather the group's inputs lead straight out, since EEVEE would work out its nodes even at 0."""
    for group in _groups():
        nodes = group.nodes
        nodes[name].outputs[0].default_value = value
        is_fine = not (_amount(group, SNOW) or _amount(group, WETNESS))
        inputs, outputs = (
            next(node for node in nodes if node.type == kind) for kind in ("GROUP_INPUT", "GROUP_OUTPUT")
        )
        for channel in CHANNELS:
            dry = _result(nodes[DRY_NORMAL]) if channel == "Normal" else inputs.outputs[channel]
            source, target = dry if is_fine else _result(nodes[f"Weathered {channel}"]), outputs.inputs[channel]
            if not any(link.from_socket == source for link in target.links):
                group.links.new(source, target)


def _result(node: Any) -> Any:
    return next(socket for socket in node.outputs if socket.enabled)


def _named(field: Field, name: str) -> Field:
    field.socket.node.settings["name"] = name
    return field.labelled(name)


def _build(t: Tree) -> None:
    colour, metal, roughness, given = (t.input(name, kind) for name, kind in CHANNELS.items())
    snow, wetness = (t.node("ShaderNodeValue", name=name, label=name)[0] for name in (SNOW, WETNESS))
    for slider in (snow, wetness):
        t.connect(0.0, slider.socket)

    def ramp(value: Input, start: float, end: float) -> Field:
        return t.node("ShaderNodeMapRange", (value, start, end), interpolation_type="SMOOTHSTEP")[0]

    def noise(scale: float, detail: float) -> Field:
        inputs = {"Vector": geometry["Position"], "Scale": scale * units.metres(), "Detail": detail, "Roughness": 0.65}
        return t.node("ShaderNodeTexNoise", inputs)[0]

    with t.frame("Slope and Shelter"):
        geometry = t.node("ShaderNodeNewGeometry")
        normal = _named(t.mix(geometry["Normal"], given, t.math("LENGTH", given) > 0.5), DRY_NORMAL)
        level = t.components(geometry["Normal"])[2]
        upwards = t.node("ShaderNodeCombineXYZ", (0.0, 0.0, 1.0))[0]
        near, far = (
            ramp(
                t.node("ShaderNodeAmbientOcclusion", {"Distance": units.to_scene(reach), "Normal": upwards}, samples=6)[
                    "AO"
                ],
                *shares,
            )
            for reach, *shares in SHELTERS
        )
        openness = (near * far).labelled("Open to the Sky")
    with t.frame("Water"):
        wet = wetness * openness * ramp(level, -0.9, 0.6)
        puddle = (ramp(wet * 0.45 - noise(0.35, 3.0), 0.0, 0.04) * ramp(level, 0.985, 0.997)).labelled("Puddle")
        colour = colour * ~(wet * ~metal * 0.45)
        roughness = t.mix(roughness * ~(wet * 0.65), 0.03, puddle)
        normal = t.mix(normal, geometry["Normal"], puddle)
    with t.frame("Snow"):
        settled = snow * openness * ramp(level, 0.3, 0.8)
        drifts = noise(1.3, 6.0)
        cover = (ramp(settled * 0.6 - drifts, -0.3, -0.2) * ramp(settled, 0.0, 0.1)).labelled("Cover")
        results = (
            t.mix(colour, (drifts * 0.16 + 0.92) * SNOW_COLOUR, cover),
            metal * ~cover,
            t.mix(roughness, 0.7, cover),
            t.math("NORMALIZE", t.mix(normal, geometry["Normal"], cover * 0.8)),
        )
    for (name, kind), result in zip(CHANNELS.items(), results, strict=True):
        t.output(name, kind, _named(result, f"Weathered {name}"))
