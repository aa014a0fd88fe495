"""Writing the core's surfaces and instances into meshes, and no more of them than has changed."""

import numpy as np
from bpy.types import Material, Mesh, Object
from numpy.typing import NDArray

from trackside import spline

from .. import names
from ..scene import meshes
from . import marks
from .sources import DTYPES, ModuleMesh


def _put_variation(mesh: Mesh, variation: NDArray[np.float32]) -> None:
    if len(variation):
        meshes.put(mesh, names.VARIATION, "FLOAT_VECTOR", "POINT", np.pad(variation, ((0, 0), (0, 1))).ravel())


def write_topology(mesh: Mesh, topology: spline.Topology, module_mesh: ModuleMesh | None) -> None:
    """The core's meshes are valid and come with their edges, so neither `validate` nor `calc_edges` is needed."""
    mesh.clear_geometry()
    mesh.vertices.add(topology.vertex_count)
    mesh.edges.add(len(topology.edges))
    mesh.loops.add(len(topology.corner_vertices))
    meshes.add_faces(mesh, topology.face_starts)
    meshes.put(mesh, ".edge_verts", "INT32_2D", "EDGE", topology.edges.ravel())
    meshes.put(mesh, ".corner_vert", "INT", "CORNER", topology.corner_vertices)
    meshes.put(mesh, ".corner_edge", "INT", "CORNER", topology.corner_edges)
    if topology.materials.any():
        meshes.put(mesh, "material_index", "INT", "FACE", topology.materials)
    if topology.sharp_edges.any():
        meshes.put(mesh, "sharp_edge", "BOOLEAN", "EDGE", topology.sharp_edges)
    for name, (domain, values) in topology.attributes.items():
        kind = ({names.VARIATION: "FLOAT_VECTOR"} | (module_mesh.kinds if module_mesh else {})).get(name, "FLOAT2")
        meshes.put(
            mesh, name, kind, domain, (values.round().astype(DTYPES[kind]) if kind in DTYPES else values).ravel()
        )
    _put_variation(mesh, topology.variation)
    if mesh.uv_layers:
        mesh.uv_layers.active_index = 0
        mesh.uv_layers[0].active_render = True
    if module_mesh and module_mesh.active_colour in topology.attributes:
        mesh.attributes.default_color_name = mesh.attributes.active_color_name = module_mesh.active_colour


def write_surface(mesh: Mesh, surface: spline.Surface, module_mesh: ModuleMesh | None) -> None:
    keys = (surface.topology_key, surface.vertices_key)
    if keys == (mesh.get(marks.TOPOLOGY_KEY), mesh.get(marks.VERTICES_KEY)) or mesh.is_editmode:
        return
    positions, normals, domain = surface.vertices()
    counts = (len(mesh.vertices), len(mesh.loops if domain == "CORNER" else mesh.vertices))
    own_normals = mesh.attributes.get("custom_normal")
    # The artist may have edited the mesh since.
    untouched = counts == (len(positions), len(normals)) and own_normals and own_normals.data_type == "FLOAT_VECTOR"
    if keys[0] != mesh.get(marks.TOPOLOGY_KEY) or not untouched:
        write_topology(mesh, surface.topology(), module_mesh)
    meshes.put(mesh, "position", "FLOAT_VECTOR", "POINT", positions.ravel())
    meshes.put(mesh, "custom_normal", "FLOAT_VECTOR", domain, normals.ravel())
    mesh[marks.TOPOLOGY_KEY], mesh[marks.VERTICES_KEY] = keys
    # A bulk write leaves the cached bounds and triangles as they were, and setting one vertex drops them.
    for vertex in mesh.vertices[:1]:
        vertex.co = positions[0]
    mesh.update()


def write_instances(mesh: Mesh, instances: spline.Instances, matrix: NDArray[np.float64], key: str) -> None:
    """Points as an imported scatter has them, each with `matrix` applied first."""
    if key == mesh.get(marks.VERTICES_KEY) or mesh.is_editmode:
        return
    transforms = instances.transforms @ matrix.astype(np.float32)
    mesh.clear_geometry()
    mesh.vertices.add(len(transforms))
    meshes.put(mesh, "position", "FLOAT_VECTOR", "POINT", transforms[:, :3, 3].ravel())
    transforms[:, :3, 3] = 0
    meshes.put(mesh, names.MATRIX, "FLOAT4X4", "POINT", transforms.transpose(0, 2, 1).ravel())
    meshes.put(mesh, names.ID, "INT32_2D", "POINT", np.zeros(2 * len(transforms), np.int32))
    _put_variation(
        mesh, instances.variation if len(instances.variation) else np.zeros((len(transforms), 2), np.float32)
    )
    mesh[marks.VERTICES_KEY] = key
    mesh.update()


def clear(mesh: Mesh) -> None:
    if mesh.vertices and not mesh.is_editmode:
        mesh.clear_geometry()
        for key in (marks.TOPOLOGY_KEY, marks.VERTICES_KEY):
            mesh.pop(key, None)


def write_materials(objects: list[Object], materials: list[list[Material | None]]) -> None:
    """Give objects that share a mesh their materials. The mesh has the first's, and the others override them."""
    slots, first = objects[0].data.materials, materials[0]
    while len(slots) > len(first):
        slots.pop()
        objects[0].data.pop(marks.TOPOLOGY_KEY, None)
    for index, material in enumerate(first):
        if index == len(slots):
            slots.append(material)
        elif slots[index] != material:
            slots[index] = material
    for obj, own in zip(objects, materials, strict=True):
        meshes.set_materials(obj, own)
