"""Values that all imported materials read from a few node groups. As constants, they cost nothing while they are 0."""

from functools import partial

import bpy
from bpy.types import NodeSocket, NodeTree

from .builder import Tree, is_group, shared_group

EMISSION = "Emission"
GROUND_DETAIL = "Ground Detail"
GROUPS = {
    "Settings": {EMISSION: 0.0, GROUND_DETAIL: 1.0},
    "Ground Settings": {"Ground Distance": 200.0, "Ground Scale": 1.0, "Ground Sharpness": 0.92},
}
"""The defaults in each group. Rebuilding a group would lose the artist's values, so new settings get a new one."""
GROUP_NAMES = {name: group for group, defaults in GROUPS.items() for name in defaults}


def group_of(name: str) -> NodeTree:
    return shared_group(GROUP_NAMES[name], "Shader", partial(_build, GROUPS[GROUP_NAMES[name]]))


def _build(defaults: dict[str, float], t: Tree) -> None:
    for name, value in defaults.items():
        field = t.node("ShaderNodeValue", name=name, label=name)[0]
        t.connect(value, field.socket)
        t.output(name, "Float", field)


def sockets(name: str) -> list[NodeSocket]:
    """Where a setting is stored. Appending from another file can bring a second group."""
    groups = (group for group in bpy.data.node_groups if is_group(group, GROUP_NAMES[name]) and group.is_editable)
    return [group.nodes[name].outputs[0] for group in groups if name in group.nodes]


def get_value(name: str) -> float:
    return next((float(socket.default_value) for socket in sockets(name)), GROUPS[GROUP_NAMES[name]][name])


def set_value(name: str, value: float) -> None:
    for socket in sockets(name):
        if socket.default_value != value:
            socket.default_value = value
