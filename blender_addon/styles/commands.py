"""What can be done to a styled curve as a whole. Each command checks everything before it changes anything."""

import json
from collections.abc import Callable, Sequence

import bpy
import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix

from trackside import TracksideError
from trackside.spline import Spline, carry_phases

from .. import names
from ..nodes import modifiers, scatter, style_modifiers
from ..scene import meshes, scatters
from . import curves, decals, document, live, marks, outputs, replaced, rooms, sources, stand_ins, writing
from .groups import has_style, style_of


def _in_world(curve: Object, origin: Object | None = None) -> list[Spline]:
    """The splines in world axes, where a curve's scale no longer counts, and about the location of `origin`."""
    matrix = curves.world_matrix(curve)
    matrix[:3, 3] -= curves.world_matrix(origin or curve)[:3, 3]
    return curves.read(curve, matrix)


def _replace(curve: Object, removed: Sequence[int], added: Sequence[Spline]) -> None:
    """`added` is as `_in_world` gives it."""
    matrix = curves.world_matrix(curve)
    matrix[:3, 3] = 0
    if abs(np.linalg.det(matrix)) < 1e-12:
        raise TracksideError("its scale is zero along an axis")
    local = [spline.transformed(np.linalg.inv(matrix)) for spline in added]
    if curve.data.users > 1:
        curve.data = curve.data.copy()
    curves.replace(curve, removed, local)


class Phases:
    """Where a curve's decals lie, from before a command changes its splines."""

    def __init__(self, curve: Object, depsgraph: Depsgraph) -> None:
        self._depsgraph = depsgraph
        self._style = document.read(curve, skip_unused=True).style if has_style(curve) else {"layers": []}
        self._has_decals = any("decals" in layer for layer in self._style["layers"])
        self._style["flip"] = self._style.get("flip", False) ^ curves.is_mirrored(curves.world_matrix(curve))
        self._before = _in_world(curve) if self._has_decals else []

    def keep(self, curve: Object) -> None:
        """Put back the decals on whatever the curve, or a copy of it, still shares with those splines."""
        if not self._has_decals:
            return
        after, origin = _in_world(curve), curves.world_matrix(curve)[:3, 3]
        terrain = live.terrain_under(curve, [*self._before, *after], self._depsgraph)
        phases = carry_phases(self._style, self._before, after, ground=terrain, origin=origin.tolist())
        for layer, own in zip(style_of(curve).layers, phases, strict=True):
            layer.decals.phases = json.dumps(own)


def change_each(curve: Object, change: Callable[[Spline], Spline]) -> None:
    splines = _in_world(curve)
    _replace(curve, range(len(splines)), [change(spline) for spline in splines])


def locate(curve: Object, point: Sequence[float], only: int | None = None) -> tuple[int, float]:
    """The spline that comes closest to a point of the world, and the distance along it."""
    relative = (np.array(point) - curves.world_matrix(curve)[:3, 3]).tolist()
    splines = [(index, spline) for index, spline in enumerate(_in_world(curve)) if only in {None, index}]
    found = [(spline.nearest(relative), index) for index, spline in splines if len(spline.points) > 1]
    if not found:
        raise TracksideError("it has fewer than two points")
    (distance, _), index = min(found, key=lambda entry: entry[0][1])
    return index, distance


def split(curve: Object, index: int, distance: float) -> Object | None:
    """Open a loop, or move the rest of a spline to a new curve with the same style, which is returned."""
    splines = _in_world(curve)
    if index >= len(splines):
        raise TracksideError(f"it has no spline {index}")
    first, *rest = splines[index].split(distance)
    _replace(curve, [index], [first])
    if not rest:
        if has_style(curve):
            style_of(curve).close_loops = False
        return None
    second = curve.copy()
    second.data = curve.data.copy()
    for collection in curve.users_collection:
        collection.objects.link(second)
    _replace(second, range(len(splines)), rest)
    if has_style(curve):
        own, other = style_of(curve), style_of(second)
        for before, after in zip(own.layers, other.layers, strict=True):
            # The trims of decals count from the ends of the whole pattern, which their phases remember.
            if before.kind == "DECALS":
                before.trim_end, after.trim_start = before.trim_end + own.trim_end, after.trim_start + own.trim_start
            else:
                before.trim_end = after.trim_start = 0
        own.trim_end = other.trim_start = 0
    return second


def _nearest_pair(own: list[Spline], others: list[Spline]) -> tuple[float, int, int]:
    """The smallest gap between the ends of two open splines, one from each list, and their places."""

    def is_open(spline: Spline) -> bool:
        return not spline.closed and len(spline.points) > 1

    pairs = [(a.gap_to(b), i, k) for i, a in enumerate(own) if is_open(a) for k, b in enumerate(others) if is_open(b)]
    if not pairs:
        raise TracksideError("both curves need an open spline")
    return min(pairs)


def join(curve: Object, others: list[Object]) -> None:
    """Link other curves to this one at their ends, the nearest first. They are removed, and their styles with them."""
    before = _in_world(curve)
    own, waiting = list(before), [_in_world(other, curve) for other in others]
    while waiting:
        (_, i, k), nearest = min((_nearest_pair(own, splines), place) for place, splines in enumerate(waiting))
        splines = waiting.pop(nearest)
        own[i] = own[i].joined(splines.pop(k))
        own += splines
    changed = [index for index, spline in enumerate(before) if own[index] is not spline]
    _replace(curve, changed, [own[index] for index in changed] + own[len(before) :])
    for other in others:
        if has_style(other):
            outputs.remove(outputs.owned(other).values())
            if has_style(curve):
                replaced.hand_over(other, curve)
        _adopt_children(curve, other)
        bpy.data.batch_remove([other, other.data] if other.data.users == 1 else [other])


def _adopt_children(curve: Object, other: Object) -> None:
    """Take over the children of a curve that is about to be removed, leaving them where they stand."""
    # The curve may itself descend from the other, and cannot be a child of its own.
    ancestors = [curve]
    while ancestors[-1].parent:
        ancestors.append(ancestors[-1].parent)
    for child in (child for child in other.children if marks.ROOM not in child):
        place = curves.placement(child)
        parent = other.parent if child in ancestors else curve
        above = curves.placement(parent) if parent else Matrix()
        child.parent, child.parent_type = parent, "OBJECT"
        if parent:
            child.matrix_parent_inverse = above.inverted_safe() @ place @ child.matrix_basis.inverted_safe()
        else:
            child.matrix_basis = place


def attach(curve: Object, target: Object) -> None:
    """Move the nearest end of a curve onto that of another, with the same tangent and roll."""
    own, others = _in_world(curve), _in_world(target, curve)
    _, i, k = _nearest_pair(own, others)
    frames = [style_of(each).frame.lower() if has_style(each) else "level" for each in (curve, target)]
    _replace(curve, [i], [own[i].attached(others[k], *frames)])


def remove_style(curve: Object) -> None:
    """Remove the style, and whatever it still owns."""
    outputs.remove(outputs.owned(curve).values())
    style = style_of(curve)
    for links in (style.outputs, style.members, style.rooms, style.layers):
        links.clear()
    curve.property_unset("trackside_style")
    curve.update_tag(refresh={"OBJECT"})
    decals.remove_unused()


def apply(styled: list[Object], depsgraph: Depsgraph, keep_instances: bool) -> list[Object]:
    """Turn the output of some curves into plain objects, which are returned, and remove their styles."""
    names_applied = {curve.name_full for curve in styled}
    met = {curve: {name for junction in live.junctions(curve) for name in junction.curves} for curve in styled}
    return [
        obj for curve in styled for obj in _apply(curve, depsgraph, keep_instances, bool(met[curve] - names_applied))
    ]


def _apply(curve: Object, depsgraph: Depsgraph, keep_instances: bool, meets_others: bool) -> list[Object]:
    objects = [obj for obj in outputs.owned(curve).values() if obj.data.vertices]
    cutting = (obj for layer in style_of(curve).layers if layer.cuts for obj in outputs.of_layer(curve, layer))
    holder = next((obj for obj in (*cutting, *objects) if obj in objects), None)
    if result := live.status(curve).result:
        _weld(objects, result)
    rooms.release(curve)
    for obj in objects:
        place = curves.placement(obj)
        outputs.release(obj)
        obj.parent, obj.matrix_parent_inverse, obj.matrix_basis = None, Matrix(), place
        if not keep_instances and scatters.model_of(obj):
            _realise(obj, depsgraph)
        for key in (marks.TOPOLOGY_KEY, marks.VERTICES_KEY):
            obj.data.pop(key, None)
    if holder and meets_others:
        stand_ins.make(curve, holder, depsgraph)
    remove_style(curve)
    return objects


def _weld(objects: list[Object], result: outputs.Result) -> None:
    by_key = {obj.data.get(marks.VERTICES_KEY): obj.data for obj in objects}
    for surface in result.layout.surfaces:
        if (mesh := by_key.get(surface.vertices_key)) and (welded := surface.welded(names.VARIATION)):
            writing.write_surface(mesh, welded, result.blocks.modules[surface.source or ""].meshes[surface.mesh])


def _realise(obj: Object, depsgraph: Depsgraph) -> None:
    """Replace instances with one mesh. Lights, and trees that are instances themselves, stay as they are."""
    model, points = scatters.model_of(obj), obj.data
    if not sources.can_realise(model, depsgraph):
        return
    with sources.evaluated_mesh(model, depsgraph) as mesh:
        module_mesh = sources.read_mesh(model, mesh, np.eye(4))
    materials = sources.materials_of(model, depsgraph)
    if replace := modifiers.find(obj, style_modifiers.REPLACE_MATERIAL):
        materials = [modifiers.get_input(replace, "Material")] * max(len(materials), 1)
        obj.modifiers.remove(replace)
    obj.modifiers.remove(modifiers.find(obj, scatter.NAME))
    obj.data = bpy.data.meshes.new(obj.name)
    writing.write_materials([obj], [materials])
    tints = meshes.get(points, names.VARIATION, 3)[:, :2]
    writing.write_surface(
        obj.data, module_mesh.mesh.copies(scatters.matrices(points), tints if tints.any() else None), module_mesh
    )
    if not points.users:
        bpy.data.meshes.remove(points)
