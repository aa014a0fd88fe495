"""Geometry Nodes modifiers, whose inputs are reached differently in each Blender."""

from collections.abc import Iterator
from typing import Any, TypeAlias, cast

import bpy
from bpy.types import Modifier, NodesModifier, NodeTree, NodeTreeInterfaceSocket, Object

from .. import names

MaybeNone: TypeAlias = Any
"""As in typeshed: a result that may be None, for callers that usually know that it is not."""


def add(obj: Object, name: str, group: NodeTree, inputs: dict[str, object]) -> NodesModifier:
    modifier = cast(NodesModifier, obj.modifiers.new(name, "NODES"))
    modifier.node_group = group
    for key, value in inputs.items():
        set_input(modifier, key, value)
    return modifier


def copy(modifier: Modifier, obj: Object) -> None:
    made = obj.modifiers.new(modifier.name, modifier.type)
    for setting in modifier.bl_rna.properties if made else ():
        if not setting.is_readonly:
            setattr(made, setting.identifier, getattr(modifier, setting.identifier))
    if isinstance(modifier, NodesModifier) and isinstance(made, NodesModifier) and modifier.node_group:
        for item in modifier.node_group.interface.items_tree:
            if isinstance(item, NodeTreeInterfaceSocket) and item.in_out == "INPUT" and hasattr(item, "default_value"):
                set_input(made, item.name, get_input(modifier, item.name))


def find(obj: Object | None, group_name: str) -> NodesModifier | MaybeNone:
    """The object's modifier that uses one of our groups, or None."""
    return next((m for m in _nodes_modifiers(obj) if m.node_group and m.node_group.get(names.KEY) == group_name), None)


def _nodes_modifiers(obj: Object | None) -> Iterator[NodesModifier]:
    return (modifier for modifier in (obj.modifiers if obj else ()) if isinstance(modifier, NodesModifier))


def using(group: NodeTree) -> list[NodesModifier]:
    """The modifiers of the file that use a group."""
    return [m for obj in bpy.data.objects if obj.is_editable for m in _nodes_modifiers(obj) if m.node_group == group]


def _identifier(modifier: NodesModifier, name: str) -> str:
    assert modifier.node_group
    sockets = (item for item in modifier.node_group.interface.items_tree if isinstance(item, NodeTreeInterfaceSocket))
    return next(item.identifier for item in sockets if item.in_out == "INPUT" and item.name == name)


def input_path(modifier: NodesModifier, name: str) -> str:
    """The path from the object to an input, for drivers and keyframes."""
    identifier = _identifier(modifier, name)
    inner = f".properties.inputs.{identifier}.value" if hasattr(modifier, "properties") else f'["{identifier}"]'
    return f"{modifier.path_from_id()}{inner}"


def get_input(modifier: NodesModifier, name: str) -> Any:
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, _identifier(modifier, name)).value
    return modifier.get(_identifier(modifier, name))


def set_input(modifier: NodesModifier, name: str, value: object) -> None:
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, _identifier(modifier, name)).value = value
    else:
        modifier[_identifier(modifier, name)] = value
    modifier.id_data.update_tag()
