"""Writing node trees as expressions, the same way in every supported Blender."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal

import bpy
from bpy.types import Material, NodeTree, NodeTreeInterfaceSocket, World

from .. import names
from . import modifiers
from .draft import Draft, Node, Port, Socket, interface_port
from .layout import INTERFACE_BOX


class Field:
    """An output socket. Arithmetic on it adds Math or Vector Math nodes."""

    def __init__(self, tree: Tree, socket: Socket) -> None:
        self.tree, self.socket = tree, socket

    @property
    def is_vector(self) -> bool:
        return self.socket.port.type in {"VECTOR", "RGBA"}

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
        self.socket.node.settings["label"] = label
        return self


Input = Field | float | Sequence[float]


class Outputs:
    """A node, indexed by the name or place of an output."""

    def __init__(self, tree: Tree, node: Node) -> None:
        self.tree, self.node = tree, node

    def __getitem__(self, key: str | int) -> Field:
        return Field(self.tree, self.node.output(key))


def _is_vector(value: Input) -> bool:
    return value.is_vector if isinstance(value, Field) else isinstance(value, list | tuple)


class Tree:
    """A geometry or shader node tree being written."""

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self._draft = Draft(tree)
        self._frame: Node | None = None
        self._unused_sockets = _sockets(tree)
        """Sockets of an older revision. One that is declared again keeps its links, values and drivers."""

    @classmethod
    @contextmanager
    def writing(cls, tree: NodeTree) -> Iterator[Tree]:
        """Fill a tree that has no nodes. Its nodes appear, laid out, when the block ends."""
        t = cls(tree)
        yield t
        for item in t._unused_sockets:
            tree.interface.remove(item)
        cls.finish_all([t])

    @staticmethod
    def finish_all(trees: Sequence[Tree]) -> None:
        Draft.finish_all([t._draft for t in trees])

    @classmethod
    def rewriting(cls, block: Material | World | bpy.types.Light) -> AbstractContextManager[Tree]:
        """As `writing`, in place of the nodes of a material, a world or a light."""
        if bpy.app.version < (5, 0, 0):
            block.use_nodes = True
        assert block.node_tree
        block.node_tree.animation_data_clear()
        block.node_tree.nodes.clear()
        return cls.writing(block.node_tree)

    def node(self, kind: str, inputs: Mapping[Any, object] | Sequence[object] = (), **settings: object) -> Outputs:
        """Add a node. `inputs` are by name or in order; a setting that this Blender has made a socket is set there."""
        node = self._draft.add(kind, settings, self._frame)
        for key, value in inputs.items() if isinstance(inputs, Mapping) else enumerate(inputs):
            self.connect(value, node.input(key))
        return Outputs(self, node)

    def connect(self, value: object, socket: Socket) -> None:
        if value is not None:
            self._draft.connect(value.socket if isinstance(value, Field) else value, socket)

    @contextmanager
    def frame(self, label: str) -> Iterator[None]:
        """Put the nodes added inside the block in a labelled frame, if there are several."""
        self._frame = Node("NodeFrame", {"label": label})
        self._draft.nodes.append(self._frame)
        yield
        inside = [node for node in self._draft.nodes if node.frame is self._frame]
        if len(inside) < 2:
            self._draft.nodes[:] = [node for node in self._draft.nodes if node is not self._frame]
            for node in inside:
                node.frame = None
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

    def input(self, name: str, kind: str, description: str = "", **settings: object) -> Field:
        """Add a group input of a type such as "Float" or "Geometry"."""
        item = self._socket(name, kind, "INPUT")
        for setting, value in (settings | {"description": description}).items():
            setattr(item, setting, value)
        node = self._only("NodeGroupInput")
        node.outputs.append(interface_port(item))
        return Field(self, node.output(-1))

    def output(self, name: str, kind: str, value: Input) -> None:
        item = self._socket(name, kind, "OUTPUT")
        node = self._only("NodeGroupOutput")
        node.inputs.append(interface_port(item))
        self.connect(value, node.input(-1))

    def _socket(self, name: str, kind: str, side: Literal["INPUT", "OUTPUT"]) -> NodeTreeInterfaceSocket:
        interface = self.tree.interface
        socket_type = f"NodeSocket{kind}"
        for item in self._unused_sockets:
            if (item.name, item.socket_type, item.in_out) == (name, socket_type, side):
                self._unused_sockets.remove(item)
                # Sockets are addressed by position too, so they must end up in the order of their declaration.
                interface.move(item, len(interface.items_tree))
                return item
        return interface.new_socket(name, in_out=side, socket_type=socket_type)

    def _only(self, kind: str) -> Node:
        if not any(node.kind == kind for node in self._draft.nodes):
            self._draft.nodes.insert(0, Node(kind, {}, box=INTERFACE_BOX))
        return next(node for node in self._draft.nodes if node.kind == kind)

    def group(self, group: NodeTree, inputs: Mapping[Any, object] | Sequence[object] = ()) -> Outputs:
        kind = "ShaderNodeGroup" if self.tree.type == "SHADER" else "GeometryNodeGroup"
        return self.node(kind, inputs, node_tree=group)

    # The rest is for geometry nodes.

    def attribute(self, name: str, kind: str = "FLOAT_VECTOR") -> Field:
        return self.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]

    def switch(self, condition: Field, if_false: Input, if_true: Input) -> Field:
        kind = "VECTOR" if _is_vector(if_false) or _is_vector(if_true) else "FLOAT"
        return self.node("GeometryNodeSwitch", (condition, if_false, if_true), input_type=kind)[0]

    def either(self, condition: Field, if_false: Field, if_true: Field | None) -> Field:
        """A switch between geometries, of which only one is worked out."""
        return self.node("GeometryNodeSwitch", (condition, if_false, if_true), input_type="GEOMETRY")[0]

    def join(self, first: Field, second: Field) -> Field:
        joined = self.node("GeometryNodeJoinGeometry", (second,))
        # The later link of a join comes first.
        self.connect(first, joined.node.input(0))
        return joined[0]

    def capture(self, geometry: Field, domain: str, fields: Mapping[str, Field]) -> tuple[Field, dict[str, Field]]:
        """The geometry, and the fields frozen on it."""
        captured = self.node("GeometryNodeCaptureAttribute", (geometry,), domain=domain)
        for name, field in fields.items():
            port = Port(name, field.socket.port.type, name)
            captured.node.captures.append(({"VALUE": "FLOAT", "BOOL": "BOOLEAN"}.get(port.type, port.type), name))
            captured.node.outputs.append(port)
            self.connect(field, Socket(captured.node, port, "inputs"))
        return captured[0], {name: captured[name] for name in fields}

    def sample(self, geometry: Field, field: Field, index: Field) -> Field:
        """A field of another geometry, at one of its points."""
        inputs = {"Geometry": geometry, "Value": field, "Index": index}
        return self.node("GeometryNodeSampleIndex", inputs, data_type=data_type(field), domain="POINT")[0]


def data_type(field: Field) -> str:
    return "FLOAT_VECTOR" if field.is_vector else "FLOAT"


def shared_group(
    name: str, kind: Literal["Geometry", "Shader"], build: Callable[[Tree], None], revision: int = 1
) -> NodeTree:
    """The file's "Geometry" or "Shader" node group of this name, built if need be. Renaming it does not lose it.

    Raise `revision` whenever `build` changes. Older groups are then rebuilt in place, so their users keep them.
    """
    groups = [group for group in bpy.data.node_groups if is_group(group, name) and group.is_editable]
    # Appending from another file can bring a second group.
    outdated = [group for group in groups if group.get(names.REVISION, 1) < revision]
    tree_type: Any = f"{kind}NodeTree"
    for group in outdated if groups else [bpy.data.node_groups.new(f"Trackside {name}", tree_type)]:
        old_sockets = {item.identifier for item in _sockets(group)}
        group.nodes.clear()
        with Tree.writing(group) as t:
            build(t)
        for item in _sockets(group) if old_sockets else ():
            if item.identifier not in old_sockets and item.in_out == "INPUT" and hasattr(item, "default_value"):
                _give_users_default(group, item.name, item.default_value)
        group[names.KEY], group[names.VERSION], group[names.REVISION] = name, names.FORMAT_VERSION, revision
        groups.append(group)
    return groups[0]


def _sockets(tree: NodeTree) -> list[NodeTreeInterfaceSocket]:
    return [item for item in tree.interface.items_tree if isinstance(item, NodeTreeInterfaceSocket)]


def _give_users_default(group: NodeTree, socket: str, default: object) -> None:
    """The users of a group get a new input as it is made, which is before its default can be set."""
    for modifier in modifiers.using(group):
        modifiers.set_input(modifier, socket, default)
    trees = (*bpy.data.node_groups, *(block.node_tree for block in (*bpy.data.materials, *bpy.data.worlds)))
    for node in (node for tree in trees if tree and tree.is_editable for node in tree.nodes):
        if getattr(node, "node_tree", None) == group:
            node.inputs[socket].default_value = default


def is_group(group: NodeTree, name: str) -> bool:
    return group is not None and bool(group.get(names.KEY) == name)
