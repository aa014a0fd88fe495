"""Reading an imported material's nodes back into an expression graph: the reverse of `nodes/shader.py`.

The file is the only source, so this needs no game, and the graph has the values of the artist's sliders.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bpy.types import Image, Material, NodeTree

from .. import names
from ..nodes import shader, weather

GraphNode = dict[str, Any]
Lazy = Callable[[], int]

WRAPS = {extension: wrap for wrap, extension in shader.EXTENSIONS.items()}
ARITY = dict.fromkeys(("ABSOLUTE", "FRACT", "FRACTION", "FLOOR", "SQRT", "NORMALIZE"), 1) | {"MULTIPLY_ADD": 3}
SURFACE = {
    "base_colour": "Base Color",
    "metallic": "Metallic",
    "roughness": "Roughness",
    "ior": "IOR",
    "alpha": "Alpha",
}
POINT_VALUES = {
    ("NEW_GEOMETRY", "Position"): "scene_position",
    ("NEW_GEOMETRY", "Normal"): "scene_normal",
    ("TEX_COORD", "Object"): "mesh_position",
}
CLOSE_BY = 0.01
"""The camera's distance, in metres."""


class UnreadableError(Exception):
    """A material has a node that no import makes."""


class Graph:
    """`texture` numbers an image, given whether it is read without filtering. `switches` are the scene's properties."""

    def __init__(self, material: Material, texture: Callable[[Image, bool], int], switches: Mapping[str, Any]) -> None:
        self.nodes: list[GraphNode] = []
        self.channels: dict[str, int] = {}
        self.texture, self.switches, self.reads_distance = texture, switches, False
        assert material.node_tree
        self._read_surface(_Scope(self, material.node_tree, {}), material.node_tree.nodes)

    def add(self, op: str, *inputs: int, **details: object) -> int:
        self.nodes.append({"op": op, "inputs": inputs, **details})
        return len(self.nodes) - 1

    def constant(self, value: Any) -> int:
        if hasattr(value, "__len__"):
            return self.add("vector", constant=value[:3])
        return self.add("scalar", constant=(float(value),) * 3)

    def known(self, node: int) -> float | None:
        return self.nodes[node]["constant"][0] if self.nodes[node]["op"] == "scalar" else None

    def math(self, name: str, *inputs: int) -> int:
        if name == "multiply" and 0 in map(self.known, inputs):
            return self.constant(0)
        return self.add("math", *inputs, math=name, vector=True)

    def _read_surface(self, scope: "_Scope", nodes: Any) -> None:
        kinds, labels = {node.type: node for node in nodes}, {node.label: node for node in nodes}
        channels, value = self.channels, scope.value
        if surface := kinds.get("BSDF_PRINCIPLED"):
            channels |= {channel: value(surface.inputs[name]) for channel, name in SURFACE.items()}
            if self.reads_distance:
                # The tree has mixed the two already.
                channels |= {"close_up_colour": channels["base_colour"], "close_up_share": self.constant(1)}
            if surface.inputs["Normal"].is_linked:
                channels["normal"] = value(surface.inputs["Normal"])
            if self.known(strength := value(surface.inputs["Emission Strength"])) != 0:
                channels["glow"] = self.math("multiply", value(surface.inputs["Emission Color"]), strength)
        elif surface := kinds.get("EMISSION"):
            channels["additive" if "ADD_SHADER" in kinds else "backdrop"] = value(surface.inputs["Color"])
        else:
            raise UnreadableError("it has no surface")
        for node in (node for node in nodes if node.type == "MIX_SHADER" and node.label == "Alpha"):
            channels["alpha"] = value(node.inputs[0])
        if "Unreflected" in labels:
            channels["see_through"] = value(labels["Unreflected"].inputs[0])


class _Scope:
    """A material's own tree, or one use of a node group."""

    def __init__(self, graph: Graph, tree: NodeTree, arguments: dict[str, Lazy]) -> None:
        self._graph, self._arguments = graph, arguments
        links: Any = tree.links
        self._links = {link.to_socket: link for link in links}
        self._values: dict[Any, int] = {}
        self._inner: dict[Any, _Scope] = {}

    def value(self, socket: Any) -> int:
        """Of an input."""
        link = self._links.get(socket)
        return self._output(link.from_node, link.from_socket) if link else self._graph.constant(socket.default_value)

    def _output(self, node: Any, socket: Any) -> int:
        if socket not in self._values:
            self._values[socket] = self._read(node, socket)
        return self._values[socket]

    def _read(self, node: Any, socket: Any) -> int:
        g, kind, value = self._graph, node.type, self.value
        inputs = [own for own in node.inputs if own.enabled]
        if (kind, socket.name) in POINT_VALUES:
            return g.add(POINT_VALUES[kind, socket.name])
        match kind:
            case "TEX_IMAGE" | "VERTEX_COLOR" if socket.name == "Alpha":
                return g.add("alpha", self._output(node, node.outputs["Color"]))
            case "TEX_IMAGE" if node.image and inputs[0].is_linked:
                is_exact = node.interpolation == "Closest"
                details = {"wrap": WRAPS[node.extension], "filter": "closest" if is_exact else "linear"}
                return g.add("sample", value(inputs[0]), texture=g.texture(node.image, is_exact), **details)
            case "VERTEX_COLOR":
                return g.add("vertex_colour")
            case "UVMAP" if node.uv_map.removeprefix("TEXCOORD").isdigit():
                return g.add("uv", set=int(node.uv_map.removeprefix("TEXCOORD")))
            case "ATTRIBUTE" if node.attribute_type == "VIEW_LAYER":
                return g.constant(g.switches.get(node.attribute_name, 0))
            case "ATTRIBUTE" if node.attribute_name == names.VARIATION:
                return g.add("variation")
            case "CAMERA":
                g.reads_distance = True
                return g.constant(CLOSE_BY)
            case "VECT_TRANSFORM":
                return g.math("multiply", g.add("placement_scale"), value(inputs[0]))
            case "VALUE":
                return g.constant(socket.default_value)
            case "REROUTE":
                return value(inputs[0])
            case "GROUP" if node.node_tree:
                return self._call(node, socket)
            case "GROUP_INPUT":
                return self._arguments[socket.identifier]()
            case "SEPXYZ" | "SEPARATE_COLOR":
                return g.add("component", value(inputs[0]), index=list(node.outputs).index(socket))
            case "COMBXYZ":
                return g.add("combine", *map(value, inputs))
            case "MAPPING":
                return g.add("mapping", *map(value, inputs))
            case "MATH" | "VECT_MATH":
                return self._math(node.operation, inputs)
            case "CLAMP":
                return g.add("saturate", value(inputs[0]))
            case "MAP_RANGE":
                share = g.add("ramp", *map(value, inputs[:3]), smooth=node.interpolation_type == "SMOOTHSTEP")
                return g.add("mix", *map(value, inputs[3:5]), share, vector=True)
            case "MIX" if node.blend_type == "OVERLAY":
                return g.add("overlay", *map(value, inputs[1:]))
            case "MIX" if node.blend_type == "MIX":
                # What a slider has turned off must not decide how the rest is baked.
                if (known := g.known(share := value(inputs[0]))) in {0, 1}:
                    return value(inputs[2 if known else 1])
                return g.add("mix", *map(value, inputs[1:]), share, vector=True)
            case "NORMAL_MAP" if node.space == "OBJECT":
                return g.add("mesh_normal_map", value(node.inputs["Color"]))
            case "NORMAL_MAP":
                return g.add("normal_map", value(node.inputs["Color"]), value(node.inputs["Strength"]), set=0)
            case "BUMP":
                return value(node.inputs["Normal"])
            case "TEX_NOISE":
                return g.add("noise")
        raise UnreadableError(f"its node {node.name!r} cannot be baked")

    def _math(self, operation: str, inputs: list[Any]) -> int:
        g = self._graph
        if operation == "LENGTH":
            return g.math("sqrt", g.math("dot_product", *[self.value(inputs[0])] * 2))
        name = {"FRACT": "fraction", "SCALE": "multiply"}.get(operation, operation.lower())
        return g.math(name, *map(self.value, inputs[: ARITY.get(operation, 2)]))

    def _call(self, node: Any, socket: Any) -> int:
        group = node.node_tree
        if group.get(names.KEY) == "Crown Normal":
            return self._graph.add("crown_normal")
        if group.get(names.KEY) == weather.NAME:
            # Shelter cannot be baked, so surfaces are exported dry.
            dry = node.inputs[socket.name]
            return self.value(dry) if dry.is_linked or socket.name != "Normal" else self._graph.add("scene_normal")
        if node not in self._inner:
            arguments: dict[str, Lazy] = {own.identifier: partial(self.value, own) for own in node.inputs}
            self._inner[node] = _Scope(self._graph, group, arguments)
        results = (own for end in group.nodes if end.type == "GROUP_OUTPUT" for own in end.inputs)
        if result := next((own for own in results if own.identifier == socket.identifier), None):
            return self._inner[node].value(result)
        raise UnreadableError(f"its node group {group.name!r} has no output")
