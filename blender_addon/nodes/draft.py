"""A node tree described in plain Python, and then made in Blender in two updates instead of one for each change."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import bpy
from bpy.types import NodeSocket, NodeTree, NodeTreeInterfaceSocket

from . import layout, updates

INTERFACE_TYPES = {"NodeSocketVector": "VECTOR", "NodeSocketColor": "RGBA"}


class Port(NamedTuple):
    """A socket that a kind of node has."""

    name: str
    type: str
    place: int | str
    """Its key in Blender's list, which also holds the sockets that are not in use."""


@dataclass(eq=False)
class Node:
    kind: str
    settings: dict[str, Any]
    inputs: list[Port] = field(default_factory=list)
    outputs: list[Port] = field(default_factory=list)
    frame: Node | None = None
    captures: list[tuple[str, str]] = field(default_factory=list)
    box: layout.Box = layout.GROUP_BOX
    made: Any = None
    """The node in Blender, once the draft is finished."""

    def input(self, key: str | int) -> Socket:
        return Socket(self, _find(self.inputs, key), "inputs")

    def output(self, key: str | int) -> Socket:
        return Socket(self, _find(self.outputs, key), "outputs")


class Socket(NamedTuple):
    node: Node
    port: Port
    side: str

    @property
    def made(self) -> NodeSocket:
        return cast(NodeSocket, getattr(self.node.made, self.side)[self.port.place])


def _find(ports: Sequence[Port], key: str | int) -> Port:
    """By name or place among those in use. Identifiers and absolute places differ between versions."""
    return ports[key] if isinstance(key, int) else {port.name: port for port in reversed(ports)}[key]


def interface_port(item: NodeTreeInterfaceSocket) -> Port:
    plain = item.socket_type.removeprefix("NodeSocket").upper()
    return Port(item.name, INTERFACE_TYPES.get(item.socket_type, plain), item.identifier)


def fit_value(kind: str, value: object) -> object:
    """A number or a vector in the form that a type of socket takes."""
    if kind not in {"VECTOR", "RGBA"}:
        return value[0] if isinstance(value, list | tuple) else value
    vector = tuple(value) if isinstance(value, list | tuple) else (value,) * 3
    return (*vector[:3], 1.0) if kind == "RGBA" else vector


class _NodeDescription(NamedTuple):
    inputs: list[Port]
    outputs: list[Port]
    settings: dict[str, Any]
    """The settings that differ from a new node's."""
    as_sockets: dict[str, str]
    """The settings that this Blender has made menu sockets."""
    box: layout.Box


_descriptions: dict[tuple[object, ...], _NodeDescription] = {}


class Draft:
    """The nodes and links of a tree, collected before any is made in Blender."""

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self.nodes: list[Node] = []
        self._wires: list[tuple[object, Socket]] = []

    def add(self, kind: str, settings: dict[str, Any], frame: Node | None = None) -> Node:
        if group := settings.get("node_tree"):
            node = Node(kind, settings, frame=frame)
            for item in (item for item in group.interface.items_tree if item.item_type == "SOCKET"):
                (node.inputs if item.in_out == "INPUT" else node.outputs).append(interface_port(item))
        else:
            blocks = {name: value for name, value in settings.items() if isinstance(value, bpy.types.ID)}
            described = self._describe(kind, {name: value for name, value in settings.items() if name not in blocks})
            node = Node(kind, described.settings | blocks, list(described.inputs), list(described.outputs), frame)
            node.box = described.box
            self._wires += [(value, node.input(name)) for name, value in described.as_sockets.items()]
        self.nodes.append(node)
        return node

    def connect(self, source: object, target: Socket) -> None:
        """Link a socket to an input, or set a value."""
        self._wires.append((source, target))

    @staticmethod
    def finish_all(drafts: Sequence[Draft]) -> None:
        def each(step: Callable[[Draft], None]) -> None:
            for draft in drafts:
                step(draft)

        updates.at_once(lambda: each(Draft._make_nodes))
        updates.at_once(lambda: each(Draft._make_wires))
        each(Draft._lay_out)

    def _lay_out(self) -> None:
        links = [(source.node, target) for source, target in self._wires if isinstance(source, Socket)]
        places = layout.arrange(self.nodes, links, frames_side_by_side=self.tree.type == "GEOMETRY")
        by_name = {node.made.name: place for node, place in places.items()}
        # All at once, because assigning to one node updates the whole tree.
        nodes = self.tree.nodes
        nodes.foreach_set("location", [value for name in nodes.keys() for value in by_name.get(name, (0, 0))])  # noqa: SIM118
        nodes.foreach_set("select", [False] * len(nodes))

    def _describe(self, kind: str, settings: dict[str, Any]) -> _NodeDescription:
        """Only Blender knows a node's sockets, so the first of each sort is made and looked at."""
        key = (kind, *settings.items())
        if key not in _descriptions:
            node = self.tree.nodes.new(kind)
            changed, as_sockets = {}, {}
            for name, value in settings.items():
                if not hasattr(node, name):
                    label = name.replace("_", " ").title()
                    as_sockets[label] = node.inputs[label].default_value = value.replace("_", " ").title()
                elif getattr(node, name) != value:
                    changed[name] = value
                    setattr(node, name, value)
            inputs, outputs = (
                [Port(socket.name, socket.type, place) for place, socket in enumerate(sockets) if socket.enabled]
                for sockets in (node.inputs, node.outputs)
            )
            _descriptions[key] = _NodeDescription(inputs, outputs, changed, as_sockets, layout.box_of(node))
            self.tree.nodes.remove(node)
        return _descriptions[key]

    def _make_nodes(self) -> None:
        for node in self.nodes:
            node.made = made = self.tree.nodes.new(node.kind)
            for name, value in node.settings.items():
                setattr(made, name, value)
            for kind, name in node.captures:
                made.capture_items.new(kind, name)
            if node.frame:
                made.parent = node.frame.made

    def _make_wires(self) -> None:
        for source, target in self._wires:
            if isinstance(source, Socket):
                self.tree.links.new(source.made, target.made)
            else:
                target.made.default_value = fit_value(target.port.type, source)
