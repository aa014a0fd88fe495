"""Filling meshes and curves from the core's buffers."""

import json
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from bpy.types import Curves, Material, Mesh, MeshPolygon, Object, Property
from numpy.typing import NDArray

from trackside import _core

from .. import names

VALUE_NAMES = {"FLOAT2": "vector", "FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color", "BYTE_COLOR": "color"}
FORMS: dict[str, tuple[int, type]] = {
    "FLOAT": (1, np.float32),
    "FLOAT2": (2, np.float32),
    "FLOAT_VECTOR": (3, np.float32),
    "FLOAT_COLOR": (4, np.float32),
    "FLOAT4X4": (16, np.float32),
    "INT": (1, np.int32),
    "INT8": (1, np.int8),
    "BOOLEAN": (1, np.bool_),
}
"""The width and the type of the attributes that the core makes."""
VERSION_1_NAMES = ("TEXCOORD", "trackside_", "custom_normal", "material_index", ".corner_vert")


def put(data: Mesh | Curves, name: str, kind: str, domain: str, values: NDArray[np.generic]) -> None:
    """Write a whole attribute. Any type but float32 or signed int32 is a hundred times slower."""
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, domain)  # type: ignore[arg-type]
    attribute.data.foreach_set(VALUE_NAMES.get(kind, "value"), values)


def put_all(data: Mesh | Curves, attributes: Iterable[_core.Attribute]) -> None:
    for attribute in attributes:
        put(data, attribute.name, attribute.kind, attribute.domain, attribute.values)


def get(data: Mesh | Curves, name: str, width: int = 1, dtype: type = np.float32) -> NDArray[Any]:
    """Read a whole attribute, one row for each element."""
    attribute = data.attributes[name]
    values: NDArray[Any] = np.empty(len(attribute.data) * width, dtype)
    attribute.data.foreach_get(VALUE_NAMES.get(attribute.data_type, "value"), values)
    return values.reshape(-1, width)


def signed_like(prop: Property, values: NDArray[Any]) -> NDArray[Any]:
    """The same memory. Unless the signs agree, Blender makes a Python number of each, which is twenty times slower."""
    return values.view(np.uint32) if prop.type == "INT" and prop.subtype == "UNSIGNED" else values


def add_faces(mesh: Mesh, first_corners: NDArray[np.int32]) -> None:
    mesh.polygons.add(len(first_corners))
    mesh.polygons.foreach_set("loop_start", signed_like(MeshPolygon.bl_rna.properties["loop_start"], first_corners))


def fill(mesh: Mesh, source: _core.Mesh) -> None:
    """The core's meshes are valid and come with their edges, so neither `validate` nor `calc_edges` is needed."""
    vertices, triangles = source.counts
    mesh.vertices.add(vertices)
    mesh.loops.add(3 * triangles)
    add_faces(mesh, np.arange(0, 3 * triangles, 3, dtype=np.int32))
    checksums = {}
    while attribute := source.next_attribute():
        checksums[attribute.name] = attribute.crc
        if attribute.name == ".edge_verts":
            mesh.edges.add(len(attribute.values) // 2)
        put_all(mesh, [attribute])
    if mesh.uv_layers:
        mesh.uv_layers.active_index = 0
        mesh.uv_layers[0].active_render = True
    mesh.update()
    mesh[names.STAMP] = source.stamp
    mesh[names.SURFACE_STAMP] = json.dumps({name: crc for name, crc in checksums.items() if _is_of_surface(name)})


def stamp(mesh: Mesh) -> str:
    """Changes when the mesh is edited, joined to another, or has a transform or a modifier applied."""
    checksum = zlib.crc32(get(mesh, "position", 3).data) if mesh.vertices else 0
    return f"{len(mesh.vertices)} {len(mesh.polygons)} {checksum:08x}"


def _is_of_surface(name: str) -> bool:
    return name == ".corner_vert" or not (name.startswith(".") or name == "position")


def is_unedited(mesh: Mesh) -> bool:
    if mesh.shape_keys or mesh.get(names.STAMP) != stamp(mesh):
        return False
    kinds = {each.name: each.data_type for each in mesh.attributes if _is_of_surface(each.name)}
    if names.SURFACE_STAMP not in mesh:
        return all(name.startswith(VERSION_1_NAMES) or _is_blank(mesh, name, kind) for name, kind in kinds.items())
    checksums = json.loads(mesh[names.SURFACE_STAMP])
    # Edit Mode adds and drops these as it likes while they hold nothing.
    if (checksums.keys() - kinds.keys()) - {"sharp_edge", "material_index"}:
        return False
    return all(_has_checksum(mesh, name, kind, checksums.get(name)) for name, kind in kinds.items())


def _has_checksum(mesh: Mesh, name: str, kind: str, checksum: int | None) -> bool:
    if checksum is None:
        return _is_blank(mesh, name, kind)
    # Reading this attribute moves it, and leaves Blender's cache of normals pointing at freed memory.
    if name == "custom_normal":
        return kind == "FLOAT_VECTOR"
    return kind in FORMS and zlib.crc32(get(mesh, name, *FORMS[kind]).data) == checksum


def _is_blank(mesh: Mesh, name: str, kind: str) -> bool:
    is_blenders = name in {"sharp_edge", "sharp_face", "uv_seam", "material_index"}
    return is_blenders and not get(mesh, name, *FORMS[kind]).any()


def fill_slots(mesh: Mesh, materials: Sequence[Material | None]) -> None:
    """Give a mesh materials, unless it has some."""
    if not mesh.materials:
        for material in materials:
            mesh.materials.append(material)


def set_materials(obj: Object, materials: Sequence[Material | None]) -> None:
    """Give an object its materials. The first user of a mesh fills its slots, and others override what differs."""
    fill_slots(obj.data, materials)
    for slot, material in zip(obj.material_slots, materials, strict=False):
        if slot.material != material:
            slot.link = "OBJECT"
            slot.material = material
