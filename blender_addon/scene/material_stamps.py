"""Telling whether the artist has changed an imported material or its images.

A stamp is a sum of terms, so that the stamp of a copy follows from the few values that are set in it. A value that a
new node has anyway adds nothing, so a stamp also holds in a Blender whose nodes have gained sockets.
"""

import functools
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from bpy.types import Image, Material, Node, NodeSocket, ShaderNodeTexImage

from .. import names
from ..nodes.shader import PRINCIPLED_INPUTS

MATERIAL_SETTINGS = (
    "use_backface_culling",
    "use_backface_culling_shadow",
    "use_raytrace_refraction",
    "surface_render_method",
    "displacement_method",
    "pass_index",
)
UNSTAMPED = {"Subsurface Scale", "subsurface_method"}
"""Their defaults differ between Blenders, and they do nothing without Subsurface Weight, which counts."""
ALWAYS_STAMPED = {"Factor_Float"}
"""Its default differs too."""


class _Defaults(NamedTuple):
    settings: dict[str, object]
    inputs: dict[str, object]


def _value(socket: NodeSocket) -> object:
    value: Any = getattr(socket, "default_value", None)
    return value[:] if hasattr(value, "__len__") else value


@functools.cache
def _defaults(kind: str) -> _Defaults:
    groups: Any = bpy.data.node_groups
    tree = groups.new(".Trackside Defaults", "ShaderNodeTree")
    node, common = tree.nodes.new(kind), Node.bl_rna.properties
    own = [each for each in node.bl_rna.properties if each.identifier not in common or each.identifier == "mute"]
    plain = [each.identifier for each in own if each.type in {"ENUM", "BOOLEAN", "INT", "FLOAT", "STRING"}]
    found = _Defaults(
        {
            name: value
            for name in plain
            if name not in UNSTAMPED and isinstance(value := getattr(node, name), str | int | float)
        },
        {socket.identifier: _value(socket) for socket in node.inputs if socket.identifier not in ALWAYS_STAMPED},
    )
    groups.remove(tree)
    return found


def _term(*values: object) -> int:
    return zlib.crc32(repr(values).encode())


def _input_term(node: Node, socket: NodeSocket) -> int:
    identifier, value = socket.identifier, _value(socket)
    is_usual = identifier in UNSTAMPED or value == _defaults(node.bl_idname).inputs.get(identifier)
    return 0 if is_usual else _term(node.name, identifier, value)


def _image_term(node: Node) -> int:
    return _term(node.name, image.get(names.KEY)) if (image := getattr(node, "image", None)) else 0


def set_input(node: Node, place: int | str, value: object) -> int:
    """Returns what that adds to the total, like the next."""
    socket = node.inputs[place]
    before, socket.default_value = _input_term(node, socket), value
    return _input_term(node, socket) - before


def set_image(node: Node, image: Image | None) -> int:
    """The node has none yet."""
    node.image = image
    return _image_term(node)


def node_terms(node: Node) -> Iterator[int]:
    usual = _defaults(node.bl_idname).settings
    yield _term(node.name, [(name, own) for name, value in usual.items() if (own := getattr(node, name)) != value])
    yield _image_term(node)
    yield from (_input_term(node, socket) for socket in node.inputs)


def link_term(link: Any) -> int:
    return _term(link.from_node.name, link.from_socket.identifier, link.to_node.name, link.to_socket.identifier)


def total(material: Material) -> int:
    if not (tree := material.node_tree):
        return 0
    links: Any = tree.links
    settings = _term(*(getattr(material, name) for name in MATERIAL_SETTINGS), bool(tree.animation_data))
    return settings + sum(term for node in tree.nodes for term in node_terms(node)) + sum(map(link_term, links))


def stamp(total: int) -> str:
    return f"{total:x}"


def allow(material: Material, change: int) -> None:
    """Keep a change of our own to the total from counting as the artist's."""
    if own := material.get(names.STAMP):
        material[names.STAMP] = stamp(int(own, 16) + change)


def image_stamp(image: Image) -> str:
    """Painting changes its file, or leaves it unsaved."""
    settings: Any = image.colorspace_settings
    return f"{image.packed_file and image.packed_file.size} {settings.name} {image.alpha_mode} {image.is_dirty}"


def is_unedited(material: Material) -> bool:
    has_own_images = any(image.get(names.STAMP) != image_stamp(image) for image in images_of(material))
    return not has_own_images and material.get(names.STAMP) == stamp(total(material))


def stamp_version_1() -> None:
    """Version 1 had no stamps, so only some edits can be told. An update never deletes one of its materials."""
    for image in bpy.data.images:
        if names.KEY in image and names.STAMP not in image and image.is_editable:
            image[names.STAMP] = image_stamp(image) if image.packed_file else ""
    for material in bpy.data.materials:
        is_ours = names.KEY in material or names.STYLE_MODULE in material
        if is_ours and names.STAMP not in material and material.is_editable:
            is_edited = any(map(_was_touched, material.node_tree.nodes if material.node_tree else ()))
            material[names.STAMP], material[names.MAY_BE_EDITED] = "" if is_edited else stamp(total(material)), True


def _was_touched(node: Node) -> bool:
    """An import selects no node, and sets only some of the surface's inputs."""
    ours = {*PRINCIPLED_INPUTS.values(), "Emission Strength"}
    others = [socket for socket in node.inputs if socket.name not in ours] if node.type == "BSDF_PRINCIPLED" else []
    return node.select or node.mute or any(socket.is_linked or _input_term(node, socket) for socket in others)


def images_of(material: Material) -> list[Image]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return [node.image for node in nodes if isinstance(node, ShaderNodeTexImage) and node.image]
