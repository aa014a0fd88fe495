"""Values that every imported material reads from one node group. As constants, they cost nothing while they are 0."""

import bpy
from bpy.types import NodeSocket, NodeTree

from .builder import Tree, is_group, shared_group

NAME = "Settings"
EMISSION = "Emission"
GROUND_DETAIL = "Ground Detail"
DEFAULTS = {EMISSION: 0.0, GROUND_DETAIL: 1.0}


def group() -> NodeTree:
    return shared_group(NAME, "Shader", _build)


def _build(t: Tree) -> None:
    for name, value in DEFAULTS.items():
        field = t.node("ShaderNodeValue", name=name, label=name)[0]
        t.connect(value, field.socket)
        t.output(name, "Float", field)


def sockets(name: str) -> list[NodeSocket]:
    """Where a setting is stored. Appending from another file can bring a second group."""
    groups = (group for group in bpy.data.node_groups if is_group(group, NAME) and group.is_editable)
    return [group.nodes[name].outputs[0] for group in groups if name in group.nodes]


def get_value(name: str) -> float:
    return next((float(socket.default_value) for socket in sockets(name)), DEFAULTS[name])


def set_value(name: str, value: float) -> None:
    for socket in sockets(name):
        if socket.default_value != value:
            socket.default_value = value
