"""Snow and wetness on Trackside's materials. A material gains the weather's node only once there is any weather."""

from functools import partial
from typing import Any

import bpy
from bpy.types import Material

from .. import names
from ..nodes import updates, weather
from . import material_stamps

WATER_IOR = 1.33
ROOM = 220


def set_amount(name: str, value: float) -> None:
    if value:
        weather.group()
    weather.set_amount(name, value)
    refresh()


def refresh() -> None:
    """Let the weather reach the materials that are new."""
    if not (weather.amount(weather.SNOW) or weather.amount(weather.WETNESS)):
        return
    bare = [(material, node) for material in bpy.data.materials for node in _bare_surfaces(material)]
    if bare:
        added: list[Any] = []
        group = weather.group()
        # A group's node has no sockets until the update that ends the first batch.
        updates.at_once(lambda: added.extend(_add_node(surface, group) for _, surface in bare))
        updates.at_once(partial(_connect_all, bare, added))


def _bare_surfaces(material: Material) -> list[Any]:
    is_ours = material.is_editable and any(key.startswith("trackside_") for key in material.keys())  # noqa: SIM118
    if not is_ours or not material.node_tree or material.get(names.HAS_WEATHER):
        return []
    nodes: Any = material.node_tree.nodes
    surfaces = (node for node in nodes if node.type == "BSDF_PRINCIPLED")
    return [node for node in surfaces if abs(node.inputs["IOR"].default_value - WATER_IOR) > 1e-3]


def _add_node(surface: Any, group: Any) -> Any:
    nodes, (x, y) = surface.id_data.nodes, surface.location
    for other in [node for node in nodes if node.parent == surface.parent and node.location.x >= x]:
        other.location.x += ROOM
    node = nodes.new("ShaderNodeGroup")
    node.node_tree, node.parent, node.location, node.select = group, surface.parent, (x, y), False
    return node


def _connect_all(bare: list[tuple[Material, Any]], added: list[Any]) -> None:
    for (material, surface), node in zip(bare, added, strict=True):
        links = surface.id_data.links
        feeding = {link.to_socket.name: link for link in links if link.to_node == surface}
        change = 0
        for name in weather.CHANNELS:
            if link := feeding.get(name):
                source = link.from_socket
                change -= material_stamps.link_term(link)
                links.remove(link)
                change += material_stamps.link_term(links.new(source, node.inputs[name]))
            else:
                node.inputs[name].default_value = surface.inputs[name].default_value
            change += material_stamps.link_term(links.new(node.outputs[name], surface.inputs[name]))
        material_stamps.allow(material, change + sum(material_stamps.node_terms(node)))
        material[names.HAS_WEATHER] = True
