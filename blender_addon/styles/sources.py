"""Reading an object, with its children, as a module or a profile."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Material, Mesh, Object
from numpy.typing import NDArray

from trackside import TracksideError, spline

from .. import names
from ..scene import meshes, seasons, weights
from . import curves, marks
from .curves import column, is_curve

HAS_SURFACE = {"MESH", "CURVE", "SURFACE", "FONT"}
WIDTHS = {"FLOAT": 1, "FLOAT2": 2, "FLOAT_VECTOR": 3, "FLOAT_COLOR": 4, "BYTE_COLOR": 4, "INT": 1, "BOOLEAN": 1}
DTYPES: dict[str, type] = {"INT": np.int32, "BOOLEAN": bool}
NOT_CARRIED = {"position", "material_index", "sharp_face", "custom_normal", marks.RIGID, names.VARIATION}


@dataclass
class ModuleMesh:
    """One mesh of a module, and what Blender needs to know about it that the core does not keep."""

    mesh: spline.Mesh
    kinds: dict[str, str]
    """The type of each attribute."""
    active_colour: str = ""


@dataclass
class Member:
    """One object of a module."""

    obj: Object
    matrix: NDArray[np.float64]
    """From the object to the module."""
    seasons: int
    materials: list[Material | None]
    mesh: int | None = None
    """The number of its mesh in the module's meshes, which seasons may share."""


@dataclass
class Module:
    source: spline.Source
    members: list[Member]
    meshes: list[ModuleMesh]
    anchors: list[str]
    family: list[Object]
    """The root object, followed by its descendants."""
    needs_instancing: bool
    """Whether the module shows more than meshes, such as lights or instanced leaves."""
    watched: set[int]
    """The session identifiers of the data-blocks whose changes make it stale."""

    def absent_in_summer(self) -> set[int]:
        """The numbers of the meshes that only other seasons show."""
        shown = {member.mesh for member in self.members if member.seasons >> seasons.SUMMER & 1}
        return {mesh for mesh in range(len(self.meshes)) if mesh not in shown}


@contextmanager
def evaluated_mesh(obj: Object, depsgraph: Depsgraph) -> Iterator[Any]:
    """The object's mesh with its modifiers and its Edit Mode changes; None if it has none."""
    if obj.type == "MESH" and not obj.modifiers and not obj.data.shape_keys and obj.mode != "EDIT":
        yield obj.data
    elif obj.type in HAS_SURFACE:
        evaluated = obj.evaluated_get(depsgraph)
        try:
            yield evaluated.to_mesh(preserve_all_data_layers=False)
        finally:
            evaluated.to_mesh_clear()
    else:
        yield None


def _family(obj: Object, matrix: NDArray[np.float64]) -> Iterator[tuple[Object, NDArray[np.float64]]]:
    yield obj, matrix
    for child in obj.children:
        # A deleted child lives on while a style points to it, but in no collection.
        if marks.OUTPUT not in child and (child.users_collection or not obj.users_collection):
            yield from _family(child, matrix @ np.array(child.matrix_parent_inverse @ child.matrix_basis))


def _scale(root: Object) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm(curves.world_matrix(root)[:3, :3], axis=0) * np.sign(root.scale[:]))


def corners(root: Object) -> NDArray[np.float64]:
    """Points that span a module, without reading its meshes."""
    family = _family(root, np.diag([*_scale(root), 1.0]))
    solid = ((obj, matrix) for obj, matrix in family if obj.type in HAS_SURFACE or obj.instance_collection)
    boxes = (_corners(obj) @ matrix[:3, :3].T + matrix[:3, 3] for obj, matrix in solid)
    return np.concatenate([np.empty((0, 3)), *boxes])


def read(root: Object, depsgraph: Depsgraph) -> Module:
    """The object's scale counts, but not where it stands or how it is turned."""
    if marks.OUTPUT in root:
        raise TracksideError(f'"{root.name}" is built by a style; apply that style before using it as a module')
    scale = _scale(root)
    if not np.abs(scale).min() > 1e-9:
        raise TracksideError(f'"{root.name}" is scaled to nothing')
    family = list(_family(root, np.diag([*scale, 1.0])))
    members, anchors, extent = [], {}, [np.empty((0, 3))]
    module_meshes: list[ModuleMesh] = []
    # A hidden child is a helper, such as a Boolean's cutter, unless the artist has put the whole module away.
    all_hidden = root.hide_render or all(obj.hide_render for obj, _ in family if obj.type != "EMPTY")
    shared: dict[tuple[int, bytes], int] = {}
    try:
        for obj, matrix in family:
            if obj.type == "EMPTY" and not obj.instance_collection:
                if obj != root:
                    anchors[re.sub(r"\.\d{3}$", "", obj.name)] = matrix[:3, 3].tolist()
                continue
            if obj != root and obj.hide_render and not all_hidden:
                continue
            member = Member(obj, matrix, obj.get(names.SEASONS, seasons.ALL_YEAR), materials_of(obj, depsgraph))
            members.append(member)
            with evaluated_mesh(obj, depsgraph) as mesh:
                if mesh is None:
                    extent.append(_corners(obj) @ matrix[:3, :3].T + matrix[:3, 3])
                    continue
                key = ((obj.data if mesh == obj.data else obj).session_uid, matrix.tobytes())
                if key not in shared:
                    shared[key] = len(module_meshes)
                    module_meshes.append(read_mesh(obj, mesh, matrix))
                member.mesh = shared[key]
                if not can_realise(obj, depsgraph):
                    extent.append(_corners(obj.evaluated_get(depsgraph)) @ matrix[:3, :3].T + matrix[:3, 3])
        outlines = curves.read(root, family[0][1]) if is_curve(root) else []
        declared = root.get(marks.MODULE_RANGE)
        source = spline.Source(
            [module_mesh.mesh for module_mesh in module_meshes],
            outlines=outlines,
            bounds=np.concatenate(extent),
            x_range=[x * scale[0] for x in declared] if declared else None,
            anchors=anchors,
        )
    except TracksideError as error:
        raise TracksideError(f'"{root.name}": {error}') from None
    objects = [obj for obj, _ in family]
    watched = {block.session_uid for obj in objects for block in (obj, obj.data) if block}
    return Module(source, members, module_meshes, sorted(anchors), objects, len(extent) > 1, watched)


def can_realise(obj: Object, depsgraph: Depsgraph) -> bool:
    """Whether an object's mesh is all that it shows, which is not so for a light or for a tree's leaves."""
    if obj.type not in HAS_SURFACE:
        return False
    if not any(modifier.type == "NODES" for modifier in obj.modifiers):
        return True
    geometry = _geometry(obj, depsgraph)
    return geometry is not None and geometry.instances_pointcloud() is None


def lacks_modifiers(obj: Object, depsgraph: Depsgraph) -> bool:
    """Blender runs those of a hidden object only once something visible uses it."""
    return obj.type in HAS_SURFACE and bool(obj.modifiers) and _geometry(obj, depsgraph) is None


def _geometry(obj: Object, depsgraph: Depsgraph) -> Any:
    evaluated: Any = obj.evaluated_get(depsgraph)
    try:
        return evaluated.evaluated_geometry() if evaluated.is_evaluated else None
    except TypeError:  # Nothing else tells that an object is evaluated and its geometry is not.
        return None


def materials_of(obj: Object, depsgraph: Depsgraph) -> list[Material | None]:
    """With those that its modifiers add."""
    slots = (obj.evaluated_get(depsgraph) if obj.modifiers else obj).material_slots
    return [slot.material and slot.material.original for slot in slots]


def _corners(obj: Object) -> NDArray[np.float64]:
    """Points that span what an object shows, in its own coordinates."""
    if not obj.instance_collection:
        return np.array(obj.bound_box, np.float64)
    inner = [(_corners(part), np.array(curves.placement(part))) for part in obj.instance_collection.all_objects]
    points = [corners @ matrix[:3, :3].T + matrix[:3, 3] for corners, matrix in inner]
    return np.asarray(np.concatenate([np.empty((0, 3)), *points]) - obj.instance_collection.instance_offset[:])


def _rigid(obj: Object, mesh: Mesh) -> NDArray[np.bool_] | None:
    if group := next((group for group in obj.vertex_groups if group.name.lower() == marks.RIGID), None):
        return weights.of_group(mesh, group.index) >= 0.5
    own = mesh.attributes.get(marks.RIGID)
    if own and own.domain == "POINT" and WIDTHS.get(own.data_type) == 1:
        return column(own.data, "value", dtype=DTYPES.get(own.data_type, np.float32)) >= 0.5
    bends = curves.attribute(mesh, names.BEND, len(mesh.vertices), 0, np.int8)
    # A model that the game never bends has no rigid parts in particular.
    return np.asarray(bends == 0) if bends.any() else None


def read_mesh(obj: Object, mesh: Mesh, matrix: NDArray[np.float64]) -> ModuleMesh:
    corner_edges = column(mesh.loops, "edge_index", dtype=np.int32)
    edges = column(mesh.edges, "vertices", 2, np.int32)
    # The UV map that renders comes first.
    first = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
    carried = [
        attribute
        for attribute in sorted(mesh.attributes, key=lambda attribute: attribute.name != first)
        if attribute.data_type in WIDTHS
        and attribute.domain != "EDGE"
        and attribute.name not in NOT_CARRIED
        and not attribute.name.startswith(".")
    ]
    geometry = spline.Mesh(
        column(mesh.vertices, "co", 3),
        column(mesh.polygons, "loop_start", dtype=np.int32),
        column(mesh.loops, "vertex_index", dtype=np.int32),
        normals=column(mesh.corner_normals, "vector", 3),
        sharp=curves.attribute(mesh, "sharp_edge", len(edges), False, bool)[corner_edges],
        materials=curves.attribute(mesh, "material_index", len(mesh.polygons), 0, np.int32).clip(0),
        rigid=_rigid(obj, mesh),
        loose_edges=edges[np.bincount(corner_edges, minlength=len(edges)) == 0],
        attributes={
            a.name: (a.domain, meshes.get(mesh, a.name, WIDTHS[a.data_type], DTYPES.get(a.data_type, np.float32)))
            for a in carried
        },
    )
    kinds: dict[str, str] = {attribute.name: attribute.data_type for attribute in carried}
    return ModuleMesh(geometry.transformed(matrix), kinds, mesh.attributes.default_color_name)
