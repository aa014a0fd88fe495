"""Telling whether the artist has changed an imported material's nodes.

A stamp is a sum of terms, so that the stamp of a copy follows from the few values that are set in it.
"""

import zlib
from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Image, Material, Node, NodeSocket, ShaderNodeTexImage

from .. import names

SETTINGS = ("mute", "operation", "blend_type", "interpolation", "extension", "uv_map", "attribute_name", "use_clamp")


def _term(*values: object) -> int:
    return zlib.crc32(repr(values).encode())


def _input_term(node: str, socket: NodeSocket) -> int:
    value: Any = getattr(socket, "default_value", None)
    return _term(node, socket.identifier, value[:] if hasattr(value, "__len__") else value)


def _image_term(node: str, image: Image | None) -> int:
    return _term(node, image.get(names.KEY)) if image else 0


def set_input(node: Node, place: int | str, value: object) -> int:
    """Returns what that adds to the total, like the next."""
    name, socket = node.name, node.inputs[place]
    before, socket.default_value = _input_term(name, socket), value
    return _input_term(name, socket) - before


def set_image(node: Node, image: Image | None) -> int:
    """The node has none yet."""
    node.image = image
    return _image_term(node.name, image)


def _node_terms(node: Node) -> Iterator[int]:
    name = node.name
    yield _term(name, *(getattr(node, setting, None) for setting in SETTINGS))
    yield _image_term(name, getattr(node, "image", None))
    yield from (_input_term(name, socket) for socket in node.inputs)


def total(material: Material) -> int:
    if not (tree := material.node_tree):
        return 0
    links: Any = tree.links
    ends = ((link.from_node.name, link.from_socket.name, link.to_node.name, link.to_socket.name) for link in links)
    return sum(term for node in tree.nodes for term in _node_terms(node)) + sum(_term(*end) for end in ends)


def stamp(total: int) -> str:
    """Each Blender has its own sockets, so a stamp holds for one."""
    return f"{_blender()}{total:x}"


def _blender() -> str:
    return "{}.{} ".format(*bpy.app.version)


def is_unedited(material: Material) -> bool:
    return bool(material.get(names.STAMP) == stamp(total(material)))


def stamp_unknown() -> None:
    """Materials from format version 1 or another Blender count as unedited from now on."""
    for material in bpy.data.materials:
        is_ours = names.KEY in material or names.STYLE_MODULE in material
        if is_ours and material.is_editable and not material.get(names.STAMP, "").startswith(_blender()):
            material[names.STAMP] = stamp(total(material))


def images_of(material: Material) -> list[Image]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return [node.image for node in nodes if isinstance(node, ShaderNodeTexImage) and node.image]
