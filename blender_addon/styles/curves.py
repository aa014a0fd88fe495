"""The splines of both kinds of curve object, to and from the core."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import bpy
import numpy as np
from bpy.types import Collection, Curve, Curves, Depsgraph, Mesh, Object
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from trackside import TracksideError
from trackside.spline import Spline

from .. import units
from ..scene import meshes, scatters

FREE, ALIGNED = 0, 3
CATMULL_ROM, POLY, BEZIER, NURBS = range(4)
ENDPOINT_KNOTS, BEZIER_KNOTS = 1, 2
KINDS: dict[str, Literal["POLY", "BEZIER", "NURBS"]] = {"poly": "POLY", "bezier": "BEZIER", "nurbs": "NURBS"}


def is_curve(obj: Object | None) -> bool:
    return obj is not None and obj.type in {"CURVE", "CURVES"}


def world_matrix(obj: Object) -> NDArray[np.float64]:
    """To metres. Also right for an object that no view layer has evaluated, unless more than parenting places it."""
    ancestor: Object | None = obj
    while ancestor and not ancestor.constraints and ancestor.parent_type == "OBJECT":
        ancestor = ancestor.parent
    return in_metres(obj.matrix_world if ancestor else scatters.world_matrix(obj))


def in_metres(matrix: Matrix) -> NDArray[np.float64]:
    converted = np.array(matrix, np.float64)
    converted[:3] *= units.metres()
    return converted


def placement(obj: Object) -> Matrix:
    """`world_matrix` in the scene's units."""
    return units.scaling() @ Matrix(world_matrix(obj).tolist())


def is_mirrored(matrix: NDArray[np.float64]) -> bool:
    """Whether a curve's matrix swaps its left and right. Turning it upside down does not."""
    return bool(np.linalg.det(matrix[:3, :3]) < 0 and matrix[2, 2] > -0.5 * np.linalg.norm(matrix[:3, 2]))


def column(items: Any, name: str, width: int = 1, dtype: type = np.float32) -> NDArray[Any]:
    """One property of every item of a collection."""
    values: NDArray[Any] = np.empty(len(items) * width, dtype)
    has_signs = dtype is np.int32 and len(items)
    items.foreach_get(name, meshes.signed_like(items[0].bl_rna.properties[name], values) if has_signs else values)
    return values.reshape(-1, width) if width > 1 else values


def attribute(data: Mesh | Curves, name: str, count: int, default: float, dtype: type = np.float32) -> NDArray[Any]:
    """An attribute of single values, which Blender leaves out while they all have their default."""
    return meshes.get(data, name, 1, dtype)[:, 0] if name in data.attributes else np.full(count, default, dtype)


def read(obj: Object, matrix: NDArray[np.float64] | None = None) -> list[Spline]:
    """The splines as they are now, in Edit Mode too, and after `matrix` if given."""
    return _splines(obj.data, matrix)


def read_deformed(obj: Object, depsgraph: Depsgraph, matrix: NDArray[np.float64]) -> list[Spline]:
    """As `read`, with the points where shape keys, hooks and other modifiers put them."""
    evaluated = obj.evaluated_get(depsgraph)
    # A render animates its own copy, and leaves the curve itself as it is.
    is_deformed = obj.modifiers or getattr(obj.data, "shape_keys", None) or depsgraph.mode == "RENDER"
    if not evaluated.is_evaluated or not is_deformed:
        return read(obj, matrix)
    if obj.type == "CURVES":
        # Nodes that turn the curve into something else leave no splines to follow.
        return _splines(evaluated.data, matrix) or read(obj, matrix)
    try:
        return _splines(evaluated.to_curve(depsgraph, apply_modifiers=True), matrix)
    finally:
        evaluated.to_curve_clear()


def _splines(data: Curve | Curves, matrix: NDArray[np.float64] | None) -> list[Spline]:
    splines: list[Spline] = []
    arguments = _curves_arguments(data) if isinstance(data, Curves) else map(_legacy_arguments, data.splines)
    for given in arguments:
        try:
            splines.append(Spline(**given) if matrix is None else Spline(**given).transformed(matrix))
        except TracksideError as error:
            raise TracksideError(f"spline {len(splines) + 1}: {error}" if splines else str(error)) from None
    return splines


def _legacy_arguments(source: bpy.types.Spline) -> dict[str, Any]:
    points = source.bezier_points if source.type == "BEZIER" else source.points
    given = {"closed": source.use_cyclic_u, "tilt": column(points, "tilt"), "radius": column(points, "radius")}
    if source.type == "BEZIER":
        names = {"points": "co", "left": "handle_left", "right": "handle_right"}
        return given | {key: column(points, name, 3) for key, name in names.items()}
    places = column(points, "co", 4)
    if source.type == "NURBS":
        given |= {"order": source.order_u, "endpoint": source.use_endpoint_u, "bezier_knots": source.use_bezier_u}
        given["weight"] = places[:, 3]
    return given | {"points": places[:, :3]}


def offsets(data: Curves) -> NDArray[np.int32]:
    """Where each spline of a Curves starts among its points, and where the last ends."""
    return column(data.curve_offset_data, "value", dtype=np.int32) if data.curves else np.zeros(1, np.int32)


def _curves_arguments(data: Curves) -> Iterable[dict[str, Any]]:
    count, total, starts = len(data.curves), len(data.points), offsets(data).tolist()
    if not total:
        return
    kinds, orders, knots = (
        attribute(data, name, count, default, np.int8).tolist()
        for name, default in (("curve_type", CATMULL_ROM), ("nurbs_order", 4), ("knots_mode", 0))
    )
    cyclic = attribute(data, "cyclic", count, False, bool).tolist()
    tilt, radius, weight = (
        attribute(data, *entry) for entry in (("tilt", total, 0), ("radius", total, 1), ("nurbs_weight", total, 1))
    )
    positions = meshes.get(data, "position", 3)
    left, right = (
        meshes.get(data, n, 3) if n in data.attributes else positions for n in ("handle_left", "handle_right")
    )
    for index, kind in enumerate(kinds):
        own = slice(starts[index], starts[index + 1])
        points = positions[own]
        given = {"points": points, "closed": cyclic[index], "tilt": tilt[own], "radius": radius[own]}
        if kind == BEZIER:
            given |= {"left": left[own], "right": right[own]}
        elif kind == NURBS:
            given |= {"order": max(orders[index], 2), "weight": weight[own]}
            given |= {
                "endpoint": bool(knots[index] & ENDPOINT_KNOTS),
                "bezier_knots": bool(knots[index] & BEZIER_KNOTS),
            }
        elif kind == CATMULL_ROM:
            padded = np.pad(points, ((1, 1), (0, 0)), "wrap" if cyclic[index] else "edge")
            reach = (padded[2:] - padded[:-2]) / 6
            given |= {"left": points - reach, "right": points + reach}
        yield given


def hull(splines: Iterable[Spline]) -> NDArray[np.float64]:
    """The points and handles of some splines, between which they lie."""
    return np.concatenate(
        [np.empty((0, 3)), *(rows for each in splines for rows in (each.points, each.left, each.right))]
    )


def selected_point(obj: Object) -> tuple[int, Sequence[float]] | None:
    """The spline and the local position of the first selected point."""
    if obj.type == "CURVES":
        chosen = np.flatnonzero(attribute(obj.data, ".selection", len(obj.data.points), 1))
        if not len(chosen):
            return None
        index = int(np.searchsorted(offsets(obj.data), chosen[0], "right")) - 1
        return index, meshes.get(obj.data, "position", 3)[chosen[0]].tolist()
    for index, source in enumerate(obj.data.splines):
        points, flag = (
            (source.bezier_points, "select_control_point") if source.bezier_points else (source.points, "select")
        )
        if len(chosen := np.flatnonzero(column(points, flag, dtype=bool))):
            return index, points[int(chosen[0])].co[:3]
    return None


def _handle_types(spline: Spline) -> NDArray[np.int32]:
    """Handles that are in line stay in line when edited."""
    before, after = spline.points - spline.left, spline.right - spline.points
    sizes = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return np.where((before * after).sum(axis=1) > sizes * (1 - 1e-8), ALIGNED, FREE).astype(np.int32)


def _floats(values: NDArray[Any]) -> NDArray[np.float32]:
    return values.astype(np.float32).ravel()


def replace(obj: Object, removed: Iterable[int], added: Sequence[Spline]) -> None:
    """Take some splines out of a curve and add others, in its own coordinates. It must not be in Edit Mode."""
    data, removed = obj.data, sorted(removed, reverse=True)
    if obj.type == "CURVE":
        for index in removed:
            data.splines.remove(data.splines[index])
    elif removed:
        data.remove_curves(indices=removed[::-1])
    for spline in added:
        (_add_legacy if obj.type == "CURVE" else _add_curves)(data, spline)
    data.update_tag()


def _add_legacy(data: Curve, spline: Spline) -> None:
    target = data.splines.new(KINDS[spline.kind])
    points = target.bezier_points if spline.kind == "bezier" else target.points
    points.add(len(spline.points) - 1)
    columns = {"tilt": spline.tilt, "radius": spline.radius}
    if spline.kind == "bezier":
        columns |= {"co": spline.points, "handle_left": spline.left, "handle_right": spline.right}
        for side in ("handle_left_type", "handle_right_type"):
            points.foreach_set(side, _handle_types(spline))
    else:
        columns["co"] = np.column_stack([spline.points, spline.weight])
    for name, values in columns.items():
        points.foreach_set(name, _floats(values))
    target.use_cyclic_u = spline.closed
    if spline.knots:
        target.order_u, target.use_endpoint_u, target.use_bezier_u = spline.knots


def _add_curves(data: Curves, spline: Spline) -> None:
    data.add_curves([len(spline.points)])
    data.set_types(type=KINDS[spline.kind], indices=[len(data.curves) - 1])

    def set_last(name: str, kind: str, domain: str, values: NDArray[Any], default: float = 0) -> None:
        rows, count = values.reshape(len(values), -1), len(data.points if domain == "POINT" else data.curves)
        dtype = {"INT8": np.int8, "BOOLEAN": bool}.get(kind, np.float32)
        known = name in data.attributes
        every = (
            meshes.get(data, name, rows.shape[1], dtype) if known else np.full((count, rows.shape[1]), default, dtype)
        )
        every[-len(rows) :] = rows
        meshes.put(data, name, kind, domain, every.ravel())

    set_last("position", "FLOAT_VECTOR", "POINT", spline.points)
    set_last("tilt", "FLOAT", "POINT", spline.tilt)
    set_last("cyclic", "BOOLEAN", "CURVE", np.array([spline.closed]))
    if "radius" in data.attributes or (spline.radius != 1).any():
        set_last("radius", "FLOAT", "POINT", spline.radius, 1)
    for side, handles in (("left", spline.left), ("right", spline.right)) if spline.kind == "bezier" else ():
        set_last(f"handle_type_{side}", "INT8", "POINT", _handle_types(spline))
        set_last(f"handle_{side}", "FLOAT_VECTOR", "POINT", handles)
    if spline.knots:
        order, endpoint, bezier = spline.knots
        set_last("nurbs_weight", "FLOAT", "POINT", spline.weight, 1)
        set_last("nurbs_order", "INT8", "CURVE", np.array([order]), 4)
        set_last("knots_mode", "INT8", "CURVE", np.array([endpoint * ENDPOINT_KNOTS + bezier * BEZIER_KNOTS]))


def create(
    name: str, splines: Sequence[Spline], location: Sequence[float] | Vector, collection: Collection | None
) -> Object:
    """A new curve object. The splines are relative to `location`, and both are in metres."""
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions, data.twist_mode, data.resolution_u = "3D", "Z_UP", 24
    obj = bpy.data.objects.new(name, data)
    # The curve lies along the foot of its outputs, which would hide it.
    obj.location, obj.show_in_front = location, True
    replace(units.enlarge(obj), (), splines)
    if collection:
        collection.objects.link(obj)
    return obj
