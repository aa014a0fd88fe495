"""Turning the points of a scatter into ordinary objects."""

from collections import defaultdict

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix
from numpy.typing import NDArray

from .. import names
from ..nodes import modifiers, scatter
from . import levels, meshes, model_lamps, things

RAYS = [f"visible_{ray}" for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")]
SWITCHES = ("is_holdout", "is_shadow_catcher", "pass_index", "color", "display_type")


def model_of(obj: Object | None) -> Object | modifiers.MaybeNone:
    """The object that a scatter instances; None for anything else."""
    if not obj or names.STYLE_OUTPUT in obj:
        return None
    modifier = modifiers.find(obj, scatter.NAME)
    return modifiers.get_input(modifier, "Model") if modifier and names.MATRIX in obj.data.attributes else None


def selected_points(points: Mesh) -> NDArray[np.bool_]:
    selected = np.empty(len(points.vertices), bool)
    points.vertices.foreach_get("select", selected)
    return selected


def matrices(points: Mesh) -> NDArray[np.float32]:
    """Each point's whole matrix, relative to the scatter."""
    result = meshes.get(points, names.MATRIX, 16).reshape(-1, 4, 4).transpose(0, 2, 1)
    result[:, :3, 3] += meshes.get(points, "position", 3)
    return result


def make_editable(points: Mesh, chosen: NDArray[np.bool_]) -> list[Object]:
    """Replace the chosen points with objects, in every season that uses them."""
    users = [obj for obj in bpy.data.objects if obj.data == points and model_of(obj)]
    rows = (matrices(points), meshes.get(points, names.ID, 2, np.int32), meshes.get(points, names.VARIATION, 3))
    made: dict[tuple[Object, int], list[Object]] = defaultdict(list)
    sheared: dict[tuple[Mesh, bytes], Mesh] = {}
    for user in users:
        model, collections, place = model_of(user), user.users_collection, world_matrix(user)
        has_mesh = model.type == "MESH" and model.data.vertices
        reach = float(np.abs(meshes.get(model.data, "position", 3)).max()) if has_mesh else 0
        for point, (matrix, identity, variation) in enumerate(
            zip(*(row[chosen].tolist() for row in rows), strict=True)
        ):
            obj = model.copy()
            obj.name = user.name
            obj.pop(names.KEY, None)
            obj[names.ID], obj[names.VARIATION] = identity, variation
            _inherit(obj, user)
            levels.show_only_in(obj, user.get(names.ONLY_IN))
            put(obj, place @ Matrix(matrix), reach, sheared)
            for collection in collections:
                collection.objects.link(obj)
            made[things.lead_of(user), point].append(obj)
    for thing in (thing for thing in made.values() if len(thing) > 1 or model_lamps.of(thing[0])):
        things.link(thing)
    if chosen.all():
        bpy.data.batch_remove([*users, points] if points.users == len(users) else users)
    else:
        delete_points(points, chosen)
    return [obj for thing in made.values() for obj in thing]


def _inherit(obj: Object, user: Object) -> None:
    """What the artist has done to a scatter holds for each of its objects."""
    for key in set(user.keys()) - {names.THING, names.REST, names.ONLY_IN, names.ID, names.VARIATION}:
        # A group of properties, such as Cycles', cannot be assigned over another.
        obj.pop(key, None)
        obj[key] = user[key]
    for name in RAYS:
        setattr(obj, name, getattr(obj, name) and getattr(user, name))
    for name in (*SWITCHES, *(() if names.ONLY_IN in user else ("hide_viewport", "hide_render"))):
        setattr(obj, name, getattr(user, name))
    for modifier in user.modifiers:
        # Ours work on a scatter's points.
        if names.KEY not in (getattr(modifier, "node_group", None) or ()):
            modifiers.copy(modifier, obj)


def split_off(users: list[Object], chosen: NDArray[np.bool_]) -> list[Object]:
    """Move the chosen points of a scatter into copies of its objects, which come in the same order."""
    points = users[0].data
    taken = points.copy()
    delete_points(taken, ~chosen)
    delete_points(points, chosen)
    copies: dict[Object, Object] = {}
    for thing in things.among(users).values():
        copies.update(zip(thing, things.copy(thing, taken), strict=True))
    return [copies[user] for user in users]


def world_matrix(obj: Object) -> Matrix:
    """`matrix_world` is stale on an object that only another season's view layer has."""
    return world_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis


def put(obj: Object, matrix: Matrix, reach: float, sheared: dict[tuple[Mesh, bytes], Mesh]) -> None:
    """An object cannot shear, so shear that moves a vertex by a millimetre goes into a mesh, shared where it agrees."""
    obj.matrix_basis = matrix
    shear = obj.matrix_basis.to_3x3().inverted_safe() @ matrix.to_3x3()
    millimetres = np.trunc((np.array(shear) - np.eye(3)) * reach * 1000).astype(int)
    if not millimetres.any():
        return
    key = (obj.data, millimetres.tobytes())
    if key in sheared:
        obj.data = sheared[key]
        return
    obj.data = sheared[key] = obj.data.copy()
    obj.data.pop(names.KEY, None)
    for name, linear in (("position", shear), ("custom_normal", shear.inverted_safe().transposed())):
        if name in obj.data.attributes and obj.data.attributes[name].data_type == "FLOAT_VECTOR":
            values = meshes.get(obj.data, name, 3) @ np.array(linear, np.float32).T
            if name == "custom_normal":
                values /= np.linalg.norm(values, axis=1, keepdims=True)
            meshes.put(obj.data, name, "FLOAT_VECTOR", "POINT", values.ravel())
    obj.data.update()


def delete_points(points: Mesh, chosen: NDArray[np.bool_]) -> None:
    editable = bmesh.new()
    editable.from_mesh(points)
    editable.verts.ensure_lookup_table()
    bmesh.ops.delete(editable, geom=[editable.verts[index] for index in np.flatnonzero(chosen).tolist()])
    editable.to_mesh(points)
    editable.free()
    points.update()
