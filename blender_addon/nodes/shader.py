"""The one translator from the core's expression graphs to shader nodes."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bpy.types import Material, NodeTree

from .. import names, units
from . import crown_normal, settings
from .builder import Field, Outputs, Tree, shared_group
from .draft import Socket

Node = dict[str, Any]

PRINCIPLED_INPUTS = {
    "base_colour": "Base Color",
    "metallic": "Metallic",
    "roughness": "Roughness",
    "ior": "IOR",
    "alpha": "Alpha",
    "normal": "Normal",
    "emission": "Emission Color",
    "glow": "Emission Color",
}
EXTENSIONS = {"repeat": "REPEAT", "clamp": "EXTEND", "mirror": "MIRROR", "border": "CLIP"}


@dataclass
class Bindings:
    """Where a graph's constants and images went, so that a copy of the tree can take others."""

    constants: dict[int, list[tuple[str, int | str, str]]]
    """For each constant, the name of each node that reads it, and the place and type of the input."""
    images: dict[int, str]


def build(material: Material, graph: tuple[list[Node], dict[str, int]]) -> Bindings:
    """Give a material the nodes of a graph, leaving its images unassigned."""
    nodes, channels = graph
    with Tree.rewriting(material) as t:
        translator = _Translator(t, nodes)
        for channel, root in channels.items():
            with t.frame(channel.replace("_", " ").title()):
                translator.value(root)
        translator.surface(channels)
    if channels.keys() & {"glow", "additive", "backdrop"}:
        # Otherwise Cycles would make a lamp of each of its triangles.
        material.cycles.emission_sampling = "NONE"
    if "back_shadow" in channels:
        material.use_backface_culling_shadow = True
    if "additive" in channels:
        # Dithering drops what is added to a wholly clear surface.
        material.surface_render_method = "BLENDED"
    constants = {
        index: [(socket.node.made.name, socket.port.place, socket.port.type) for socket in sockets]
        for index, sockets in translator.constants.items()
    }
    return Bindings(constants, {index: image.node.made.name for index, image in translator.images.items()})


def in_metres(length: Field) -> Field:
    return length if units.metres() == 1 else (length * units.metres()).labelled("Metres")


def _function_group(function: Node) -> NodeTree:
    def build_group(t: Tree) -> None:
        arguments = [t.input(name, "Vector" if is_vector else "Float") for name, is_vector in function["arguments"]]
        result = _Translator(t, function["nodes"], arguments).value(len(function["nodes"]) - 1)
        t.output("Result", "Vector" if function["vector"] else "Float", result)

    return shared_group(function["name"], "Shader", build_group)


class _Translator:
    def __init__(self, t: Tree, nodes: list[Node], arguments: Sequence[Field] = ()) -> None:
        self.t, self.nodes, self.arguments = t, nodes, arguments
        self.constants: dict[int, list[Socket]] = defaultdict(list)
        self.images: dict[int, Outputs] = {}
        self._values: dict[int, Field] = {}
        self._shared: dict[Hashable, Outputs] = {}

    def value(self, index: int) -> Any:
        """A node's output, or the value of a constant."""
        node = self.nodes[index]
        if node["op"] in {"scalar", "vector", "colour"}:
            return node["constant"]
        if index not in self._values:
            self._values[index] = output = self._translate(index, node)
            if node["label"] and node["op"] not in {"component", "alpha", "argument"}:
                output.labelled(node["label"])
        return self._values[index]

    def _add(self, kind: str, inputs: Mapping[Any, int], **options: object) -> Outputs:
        """Add a node whose inputs are nodes of the graph."""
        values = {key: self.value(index) for key, index in inputs.items()}
        added = self.t.node(kind, values, **options)
        for key, index in inputs.items():
            if not isinstance(values[key], Field):
                self.constants[index].append(added.node.input(key))
        return added

    def _once(self, kind: str, *inputs: int, **options: object) -> Outputs:
        """As `_add`, for nodes with several outputs, which several nodes of the graph share."""
        key = (kind, inputs, *options.values())
        if key not in self._shared:
            self._shared[key] = self._add(kind, dict(enumerate(inputs)), **options)
        return self._shared[key]

    def _setting(self, name: str) -> Field:
        return self._once("ShaderNodeGroup", node_tree=settings.group_of(name))[name]

    def _translate(self, index: int, node: Node) -> Field:
        inputs: list[int] = node["inputs"]
        in_order = dict(enumerate(inputs))

        def named(*keys: str | int) -> dict[str | int, int]:
            return dict(zip(keys, inputs, strict=True))

        match node["op"]:
            case "argument":
                return self.arguments[int(node["index"])]
            case "setting" if node["setting"] == "grey":
                # A view layer that lacks the property reads the scene's.
                return self.t.node("ShaderNodeAttribute", attribute_type="VIEW_LAYER", attribute_name=names.GREY)[2]
            case "crown_normal":
                return self.t.group(crown_normal.shader_group())[0]
            case "setting":
                return self._setting(node["setting"].replace("_", " ").title())
            case "uv":
                return self.t.node("ShaderNodeUVMap", uv_map=f"TEXCOORD{node['set']}")[0]
            case "vertex_colour":
                return self.t.node("ShaderNodeVertexColor", layer_name=names.MASKS, label="Vertex Masks")["Color"]
            case "frame_number":
                return self.t.components(self._translate(index, node | {"op": "variation"}))[2]
            case "variation":
                # Scatters and objects hold it on the instance, and runs on the mesh. The other reads zero.
                on_instance, on_mesh = (
                    self.t.node("ShaderNodeAttribute", attribute_type=kind, attribute_name=names.VARIATION)["Vector"]
                    for kind in ("INSTANCER", "GEOMETRY")
                )
                return self.t.math("MAXIMUM", on_instance, on_mesh).labelled("Variation")
            case "scene_position":
                return in_metres(self._once("ShaderNodeNewGeometry")["Position"])
            case "scene_normal":
                return self._once("ShaderNodeNewGeometry")["Normal"]
            case "placement_scale":
                axis = self.t.node("ShaderNodeVectorTransform", ((1, 0, 0),), convert_from="OBJECT", convert_to="WORLD")
                return in_metres(self.t.math("LENGTH", axis[0])).labelled("Placement Scale")
            case "mesh_position":
                return self._once("ShaderNodeTexCoord")["Object"]
            case "sample":
                filtering, extension = node["filter"].title(), EXTENSIONS[node["wrap"]]
                image = self._add("ShaderNodeTexImage", in_order, interpolation=filtering, extension=extension)
                self.images[index] = image
                return image["Color"]
            case "alpha":
                return Outputs(self.t, self.value(inputs[0]).socket.node)["Alpha"]
            case "component":
                is_colour = self.value(inputs[0]).socket.port.type == "RGBA"
                return self._once("ShaderNodeSeparateColor" if is_colour else "ShaderNodeSeparateXYZ", *inputs)[
                    node["index"]
                ]
            case "combine":
                return self._add("ShaderNodeCombineXYZ", in_order)[0]
            case "mapping":
                return self._add("ShaderNodeMapping", in_order, label="Tiling and Offset")[0]
            case "math":
                operation = "FRACT" if node["math"] == "fraction" and not node["vector"] else node["math"].upper()
                return self._add(
                    "ShaderNodeVectorMath" if node["vector"] else "ShaderNodeMath", in_order, operation=operation
                )[0]
            case "saturate":
                return self._add("ShaderNodeClamp", in_order)[0]
            case "ramp":
                return self._add(
                    "ShaderNodeMapRange", in_order, interpolation_type="SMOOTHSTEP" if node["smooth"] else "LINEAR"
                )[0]
            case "mix":
                return self._add("ShaderNodeMix", named("A", "B", 0), data_type="RGBA" if node["vector"] else "FLOAT")[
                    0
                ]
            case "overlay":
                overlay = self._add("ShaderNodeMix", named("A", "B"), data_type="RGBA", blend_type="OVERLAY")
                self.t.connect(1.0, overlay.node.input(0))
                return overlay[0]
            case "normal_map":
                return self._add("ShaderNodeNormalMap", named("Color", "Strength"), uv_map=f"TEXCOORD{node['set']}")[0]
            case "mesh_normal_map":
                return self._add("ShaderNodeNormalMap", named("Color"), space="OBJECT")[0]
            case "noise":
                return self._add("ShaderNodeTexNoise", named("Vector", "Scale"))[0]
            case "smooth_noise":
                noise = self._add("ShaderNodeTexNoise", named("Vector", "Scale"))
                self.t.connect(0.0, noise.node.input("Detail"))
                return noise[0]
            case "view_distance":
                return in_metres(self._once("ShaderNodeCameraData")["View Distance"])
            case "bump":
                bump = self._add("ShaderNodeBump", named("Height", "Strength", "Normal"))
                self.t.connect(units.to_scene(1.0), bump.node.input("Distance"))
                return bump[0]
            case "call":
                return self._add("ShaderNodeGroup", in_order, node_tree=_function_group(node["function"]))[0]
        raise ValueError(f"unknown operation {node['op']!r}: the core does not match the add-on")

    def surface(self, channels: dict[str, int]) -> None:
        """A Principled BSDF, and what leaves and water add to it. A backdrop is emission alone."""
        t, is_translucent, is_backdrop = self.t, "translucency" in channels, "backdrop" in channels
        if "additive" in channels:
            added = (
                t.node("ShaderNodeBsdfTransparent")[0],
                self._add("ShaderNodeEmission", {0: channels["additive"]})[0],
            )
            t.node("ShaderNodeOutputMaterial", (t.node("ShaderNodeAddShader", added)[0],))
            return
        inputs = {name: channels[channel] for channel, name in PRINCIPLED_INPUTS.items() if channel in channels}
        alpha = inputs.pop("Alpha", None) if is_translucent or is_backdrop else None
        if is_backdrop:
            surface = self._add("ShaderNodeEmission", {"Color": channels["backdrop"]})
        elif "close_up_colour" in channels:
            parts = {"A": inputs.pop("Base Color"), "B": channels["close_up_colour"], 0: channels["close_up_share"]}
            colour = self._add("ShaderNodeMix", parts, data_type="RGBA", label="Far Field and Close-Up")[0]
            surface = self._add("ShaderNodeBsdfPrincipled", inputs)
            t.connect(colour, surface.node.input("Base Color"))
        else:
            surface = self._add("ShaderNodeBsdfPrincipled", inputs)
        shader = surface[0]
        if "emission" in channels:
            t.connect(self._setting(settings.EMISSION), surface.node.input("Emission Strength"))
        elif "glow" in channels:
            t.connect(1.0, surface.node.input("Emission Strength"))
        if is_translucent:
            through = {
                name: inputs[key] for name, key in (("Color", "Base Color"), ("Normal", "Normal")) if key in inputs
            }
            back = self._add("ShaderNodeBsdfTranslucent", through)[0]
            if "normal" in channels and self.nodes[channels["normal"]]["op"] == "crown_normal":
                # Translucency gathers light from behind its normal, and both faces of a leaf are lit along the crown's.
                t.connect(self.value(channels["normal"]) * -1.0, back.socket.node.input("Normal"))
            shader = self._mix_shaders(shader, back, channels["translucency"]).labelled("Translucency")
        if alpha is not None:
            shader = self._mix_shaders(t.node("ShaderNodeBsdfTransparent")[0], shader, alpha).labelled("Alpha")
        if "see_through" in channels:
            shader = t.node("ShaderNodeAddShader", (shader, self._see_through(channels)))[0]
        if "shadow" in channels:
            shader = self._with_shadow(shader, channels["shadow"], t.node("ShaderNodeLightPath")["Is Shadow Ray"])
        if is_backdrop:
            rays, clear = t.node("ShaderNodeLightPath"), t.node("ShaderNodeBsdfTransparent")[0]
            shader = t.node("ShaderNodeMixShader", (rays["Is Shadow Ray"] + rays["Is Diffuse Ray"], shader, clear))[0]
        t.node("ShaderNodeOutputMaterial", (shader,))
        if "back_shadow" in channels:
            # A shadow ray in Cycles runs towards the light. EEVEE has a setting for this.
            is_lit_from_behind = (
                t.node("ShaderNodeLightPath")["Is Shadow Ray"] - self._once("ShaderNodeNewGeometry")["Backfacing"]
            )
            shader = self._with_shadow(shader, channels["back_shadow"], is_lit_from_behind)
            t.node("ShaderNodeOutputMaterial", (shader,), target="CYCLES")

    def _with_shadow(self, shader: Field, share: int, applies: Field) -> Field:
        t = self.t
        passing = self._add("ShaderNodeMath", {1: share}, operation="SUBTRACT")
        t.connect(applies, passing.node.input(0))
        clear = t.node("ShaderNodeBsdfTransparent")[0]
        return t.node("ShaderNodeMixShader", (passing[0], shader, clear))[0].labelled("Shadow")

    def _mix_shaders(self, a: Field, b: Field, share: int) -> Field:
        mixed = self._add("ShaderNodeMixShader", {0: share})
        self.t.connect(a, mixed.node.input(1))
        self.t.connect(b, mixed.node.input(2))
        return mixed[0]

    def _see_through(self, channels: dict[str, int]) -> Field:
        """The colour is for the way down and back, so light on its way down passes untinted."""
        t = self.t
        fresnel = self._add("ShaderNodeFresnel", {"IOR": channels["ior"]} if "ior" in channels else {})[0]
        tint = self._add("ShaderNodeVectorMath", {0: channels["see_through"]}, operation="SCALE", label="Unreflected")
        t.connect(~fresnel, tint.node.input("Scale"))
        rays = t.node("ShaderNodeLightPath")
        colour = t.mix(tint[0], 1.0, rays["Is Shadow Ray"] + rays["Is Diffuse Ray"])
        return t.node("ShaderNodeBsdfTransparent", (colour,))[0]
