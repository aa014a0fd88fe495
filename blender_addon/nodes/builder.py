"""Writing node trees as expressions, the same way in every supported Blender."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from .. import names
from .layout import arrange


class Field:
    """An output socket. Arithmetic on it adds Math or Vector Math nodes."""

    def __init__(self, tree: Tree, socket: Any) -> None:
        self.tree, self.socket = tree, socket

    @property
    def is_vector(self) -> bool:
        return self.socket.type in {"VECTOR", "RGBA"}

    def __add__(self, other: Input) -> Field:
        return self.tree.math("ADD", self, other)

    def __sub__(self, other: Input) -> Field:
        return self.tree.math("SUBTRACT", self, other)

    def __mul__(self, other: Input) -> Field:
        return self.tree.math("MULTIPLY", self, other)

    def __truediv__(self, other: Input) -> Field:
        return self.tree.math("DIVIDE", self, other)

    def __gt__(self, other: Input) -> Field:
        return self.tree.math("GREATER_THAN", self, other)

    def __lt__(self, other: Input) -> Field:
        return self.tree.math("LESS_THAN", self, other)

    def __invert__(self) -> Field:
        return self.tree.math("SUBTRACT", 1.0, self)

    def labelled(self, label: str) -> Field:
        self.socket.node.label = label
        return self


Input = Field | float | Sequence[float]


class Outputs:
    """A node, indexed by the name or place of an output."""

    def __init__(self, tree: Tree, node: Any) -> None:
        self.tree, self.node = tree, node

    def __getitem__(self, key: str | int) -> Field:
        return Field(self.tree, find_socket(self.node.outputs, key))


def find_socket(sockets: Any, key: str | int) -> Any:
    """A socket by name or place among those in use. Identifiers and absolute places differ between versions."""
    enabled = [socket for socket in sockets if socket.enabled]
    if isinstance(key, int):
        return enabled[key]
    return {socket.name: socket for socket in reversed(enabled)}[key]


def fit_value(socket: Any, value: Any) -> Any:
    """A number or a vector in the form that a socket takes."""
    if socket.type not in {"VECTOR", "RGBA"}:
        return value[0] if isinstance(value, list | tuple) else value
    vector = tuple(value) if isinstance(value, list | tuple) else (value,) * 3
    return (*vector[:3], 1.0) if socket.type == "RGBA" else vector


def _is_vector(value: Input) -> bool:
    return value.is_vector if isinstance(value, Field) else isinstance(value, list | tuple)


class Tree:
    """A geometry or shader node tree being written."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree
        self._frame: Any = None

    def node(self, kind: str, inputs: Mapping[Any, Any] | Sequence[Any] = (), **settings: Any) -> Outputs:
        """Add a node. `inputs` are by name or in order; a setting that this Blender has made a socket is set there."""
        node = self.tree.nodes.new(kind)
        node.parent = self._frame
        for name, value in settings.items():
            if hasattr(node, name):
                setattr(node, name, value)
            else:
                find_socket(node.inputs, name.title()).default_value = value.replace("_", " ").title()
        for key, value in inputs.items() if isinstance(inputs, Mapping) else enumerate(inputs):
            self.connect(value, find_socket(node.inputs, key))
        return Outputs(self, node)

    def connect(self, value: Any, socket: Any) -> None:
        if isinstance(value, Field):
            self.tree.links.new(value.socket, socket)
        elif value is not None:
            socket.default_value = fit_value(socket, value)

    @contextmanager
    def frame(self, label: str) -> Iterator[None]:
        """Put the nodes added inside the block in a labelled frame."""
        self._frame = self.tree.nodes.new("NodeFrame")
        self._frame.label = label
        yield
        if not any(node.parent == self._frame for node in self.tree.nodes):
            self.tree.nodes.remove(self._frame)
        self._frame = None

    def math(self, operation: str, *values: Input) -> Field:
        kind = "ShaderNodeVectorMath" if any(map(_is_vector, values)) else "ShaderNodeMath"
        return self.node(kind, values, operation=operation)[0]

    def mix(self, a: Input, b: Input, share: Input) -> Field:
        kind = "VECTOR" if _is_vector(a) or _is_vector(b) else "FLOAT"
        return self.node("ShaderNodeMix", (share, a, b), data_type=kind)[0]

    def components(self, vector: Field) -> tuple[Field, Field, Field]:
        parts = self.node("ShaderNodeSeparateXYZ", (vector,))
        return parts[0], parts[1], parts[2]

    def input(self, name: str, kind: str, description: str = "", **settings: Any) -> Field:
        """Add a group input of a type such as "Float" or "Geometry"."""
        item = self.tree.interface.new_socket(name, description=description, socket_type=f"NodeSocket{kind}")
        for setting, value in settings.items():
            setattr(item, setting, value)
        return Field(self, self._only("NodeGroupInput").outputs[item.identifier])

    def output(self, name: str, kind: str, value: Input) -> None:
        item = self.tree.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")
        self.connect(value, self._only("NodeGroupOutput").inputs[item.identifier])

    def _only(self, kind: str) -> Any:
        found = next((node for node in self.tree.nodes if node.bl_idname == kind), None)
        return found or self.tree.nodes.new(kind)

    def group(self, group: Any, inputs: Mapping[Any, Any] | Sequence[Any] = ()) -> Outputs:
        kind = "ShaderNodeGroup" if self.tree.type == "SHADER" else "GeometryNodeGroup"
        return self.node(kind, inputs, node_tree=group)

    # The rest is for geometry nodes.

    def attribute(self, name: str, kind: str = "FLOAT_VECTOR") -> Field:
        return self.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]

    def switch(self, condition: Field, if_false: Input, if_true: Input) -> Field:
        kind = "VECTOR" if _is_vector(if_false) or _is_vector(if_true) else "FLOAT"
        return self.node("GeometryNodeSwitch", (condition, if_false, if_true), input_type=kind)[0]

    def capture(self, geometry: Field, domain: str, fields: Mapping[str, Field]) -> tuple[Field, dict[str, Field]]:
        """The geometry, and the fields frozen on it."""
        captured = self.node("GeometryNodeCaptureAttribute", (geometry,), domain=domain)
        for name, field in fields.items():
            captured.node.capture_items.new({"VALUE": "FLOAT"}.get(field.socket.type, field.socket.type), name)
            self.connect(field, find_socket(captured.node.inputs, name))
        return captured[0], {name: captured[name] for name in fields}

    def sample(self, geometry: Field, field: Field, index: Field) -> Field:
        """A field of another geometry, at one of its points."""
        inputs = {"Geometry": geometry, "Value": field, "Index": index}
        return self.node("GeometryNodeSampleIndex", inputs, data_type=data_type(field), domain="POINT")[0]


def data_type(field: Field) -> str:
    return "FLOAT_VECTOR" if field.is_vector else "FLOAT"


def shared_group(name: str, kind: str, build: Callable[[Tree], None]) -> Any:
    """The file's "Geometry" or "Shader" node group of this name, built if need be. Renaming it does not lose it."""
    groups: Any = bpy.data.node_groups
    for group in groups:
        if is_group(group, name) and group.is_editable:
            return group
    group = groups.new(f"Trackside {name}", f"{kind}NodeTree")
    build(Tree(group))
    arrange(group, frames_side_by_side=kind == "Geometry")
    group[names.KEY], group[names.VERSION] = name, names.FORMAT_VERSION
    return group


def is_group(group: Any, name: str) -> bool:
    return group is not None and bool(group.get(names.KEY) == name)
