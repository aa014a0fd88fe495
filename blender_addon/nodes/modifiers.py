"""Geometry Nodes modifiers, whose inputs are reached differently in each Blender."""

from typing import Any

from .builder import is_group


def add(obj: Any, name: str, group: Any, inputs: dict[str, Any]) -> Any:
    modifier = obj.modifiers.new(name, "NODES")
    modifier.node_group = group
    for key, value in inputs.items():
        set_input(modifier, key, value)
    return modifier


def find(obj: Any, group_name: str) -> Any:
    """The object's modifier that uses one of our groups, or None."""
    modifiers = obj.modifiers if obj else ()
    return next((m for m in modifiers if m.type == "NODES" and is_group(m.node_group, group_name)), None)


def _identifier(modifier: Any, name: str) -> str:
    sockets = (item for item in modifier.node_group.interface.items_tree if item.item_type == "SOCKET")
    return str(next(item.identifier for item in sockets if item.in_out == "INPUT" and item.name == name))


def input_path(modifier: Any, name: str) -> str:
    """The path from the object to an input, for drivers and keyframes."""
    identifier = _identifier(modifier, name)
    inner = f".properties.inputs.{identifier}.value" if hasattr(modifier, "properties") else f'["{identifier}"]'
    return f"{modifier.path_from_id()}{inner}"


def get_input(modifier: Any, name: str) -> Any:
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, _identifier(modifier, name)).value
    return modifier.get(_identifier(modifier, name))


def set_input(modifier: Any, name: str, value: Any) -> None:
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, _identifier(modifier, name)).value = value
    else:
        modifier[_identifier(modifier, name)] = value
    modifier.id_data.update_tag()
