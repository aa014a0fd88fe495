"""The objects that show one imported thing through the year: its seasons and its decals.

One of them leads, as the parent of the others, so they follow it without the add-on too. Each keeps its own place as
its matrix, as after Ctrl+P, so that the artist can grab any of them, and `follow` brings the rest along.
"""

import os
from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import chain

import bpy
import numpy as np
from bpy.types import ID, Mesh, Object
from mathutils import Matrix
from numpy.typing import NDArray

from .. import names
from ..nodes import modifiers, run
from . import looks, meshes, model_lamps, seasons

Thing = list[Object]


def is_member(obj: Object) -> bool:
    return names.THING in obj and names.TRACK in obj


def lead_of(obj: Object) -> Object:
    """An object whose parent the artist has cleared or changed stands alone."""
    parent = obj.parent
    return parent if parent and names.THING in obj and parent.get(names.THING) == obj[names.THING] else obj


def among(objects: Iterable[Object]) -> dict[Object, Thing]:
    """The objects, by their leads."""
    found = defaultdict(list)
    for obj in objects:
        found[lead_of(obj)].append(obj)
    return dict(found)


def scope(obj: Object, thing: Thing) -> Thing:
    """What an edit of one object reaches. Road paint can be moved or deleted without its road."""
    return list(filter(looks.is_decal, thing)) if looks.is_decal(obj) else thing


def link(thing: Thing, token: str = "") -> None:
    """Make one thing of objects that stand where their own matrices say. It is a new one, unless it keeps a token."""

    def rank(obj: Object) -> tuple[bool, ...]:
        is_led, is_summers = obj.parent in thing, bool(looks.mask_of(obj) >> seasons.SUMMER & 1)
        return obj.type != "CURVES", looks.is_decal(obj), is_led, obj not in parents, not is_summers

    parents = {obj.parent for obj in thing}
    lead, token = min(thing, key=rank), token or os.urandom(8).hex()
    if lead.parent in thing:
        lead.parent = None
    for obj in thing:
        obj[names.THING] = token
        if obj != lead and obj.parent != lead:
            obj.parent = lead
    _come_to_rest(lead, thing)


def copy(thing: Thing, data: Mesh) -> Thing:
    """Another thing in the same place and collections, with other data."""
    copies = {obj: obj.copy() for obj in thing}
    for obj, made in copies.items():
        made.data = data
        for collection in obj.users_collection:
            collection.objects.link(made)
        if obj.parent in copies:
            made.parent = copies[obj.parent]
    link(list(copies.values()))
    return list(copies.values())


def part_name(obj: Object) -> tuple[str, int, str]:
    """Tells apart the objects of a thing, and is the same for an object and its copies."""
    return obj.type, looks.mask_of(obj), obj.get(names.LOOK, "")


def complete(copies: Thing, original: Thing) -> None:
    """Give the copies of some of a thing's objects the rest of it, and make them a thing of their own."""
    by_part = {part_name(obj): obj for obj in copies}
    pairs = {obj: by_part[part_name(obj)] for obj in original if part_name(obj) in by_part}
    own_data = {obj.data: made.data for obj, made in pairs.items()}
    is_run = any(obj.type == "CURVES" for obj in original)
    # Separate gives some faces an object of their own, and leaves the decals where they are.
    is_part = any(obj.type == "MESH" and _was_separated(obj, made) for obj, made in pairs.items())
    for obj in original if is_run else list(chain.from_iterable(scope(obj, original) for obj in pairs)):
        if obj not in pairs and (obj.data in own_data or not is_part):
            made = pairs[obj] = obj.copy()
            made.data = obj.data.copy() if is_run else own_data.get(obj.data, obj.data)
            for collection in obj.users_collection:
                collection.objects.link(made)
    for obj, made in pairs.items():
        if lead_of(obj) != obj:
            made.parent = pairs.get(lead_of(obj))
        if (modifier := modifiers.find(made, run.NAME)) and (path := modifiers.get_input(modifier, "Path")) in pairs:
            modifiers.set_input(modifier, "Path", pairs[path])
    thing = list({*copies, *pairs.values()})
    _move_with(thing, [obj for obj in thing if _has_moved(obj)])
    link(thing)


def _was_separated(obj: Object, made: Object) -> bool:
    return obj.mode == "EDIT" or len(obj.data.vertices) != len(made.data.vertices)


def take_along(thing: Thing, lead: Object) -> bool:
    """If the artist has given one of a thing's objects another parent, give it to all. Returns whether they had."""
    strays = [obj for obj in thing if obj != lead and obj.parent and obj.parent not in thing]
    mover = next((obj for obj in (*strays, lead) if not looks.is_decal(obj)), None)
    if not mover or not (strays := [obj for obj in strays if obj.parent == mover.parent]):
        return False
    if lead.parent != mover.parent:
        for name in ("parent", "parent_type", "parent_bone", "matrix_parent_inverse"):
            setattr(lead, name, getattr(mover, name))
    for obj in strays:
        obj.parent, obj.parent_type = lead, "OBJECT"
    thing = [obj for obj in thing if lead_of(obj) == lead]
    _move_with(thing, [obj for obj in thing if _has_moved(obj)])
    _come_to_rest(lead, thing)
    return True


def has_changed(obj: Object) -> bool:
    return bool(obj[names.REST].to_list() != _state(obj))


def follow(lead: Object, thing: Thing, reshaped: Container[ID] = ()) -> None:
    """Bring a thing's objects to where the artist has put one of them. Blender has reported the `reshaped` data."""
    if not any(map(has_changed, thing)):
        return
    moved = [obj for obj in thing if _has_moved(obj)]
    # Nothing can be worked out from a scale of zero, which typing one passes through.
    if any(obj.matrix_basis.determinant() == 0 for obj in moved):
        return
    if applied := [obj for obj in moved if _was_applied(obj, obj.data in reshaped)]:
        _stay_put(thing, applied)
    else:
        _move_with(thing, [obj for obj in moved if obj == lead or not _is_animated(obj)])
    _come_to_rest(lead, thing)


def _is_animated(obj: Object) -> bool:
    return bool(obj.animation_data and obj.animation_data.action)


def _matrix(obj: Object) -> list[float]:
    return [value for row in obj.matrix_basis[:] for value in row[:]]


def _state(obj: Object) -> list[float]:
    data = obj.data
    points = data.position_data if obj.type == "CURVES" else getattr(data, "vertices", ())
    ends = [(points[k].vector if obj.type == "CURVES" else points[k].co) for k in (0, -1) if points]
    return [*_matrix(obj), *chain(*ends)]


def _rest(obj: Object) -> NDArray[np.float64]:
    return np.reshape(obj[names.REST][:16], (4, 4))


def _has_moved(obj: Object) -> bool:
    return bool(list(obj[names.REST][:16]) != _matrix(obj))


def _come_to_rest(lead: Object, thing: Thing) -> None:
    if len(thing) > 1 and lead.matrix_basis.determinant():
        inverse = Matrix(np.linalg.inv(np.array(lead.matrix_basis, float)).tolist())
        for obj in thing:
            if obj != lead and obj.matrix_parent_inverse != inverse:
                obj.matrix_parent_inverse = inverse
    for obj in thing:
        obj[names.REST] = _state(obj)


def _move_with(thing: Thing, moved: Thing) -> None:
    if not moved:
        return
    mover = min(moved, key=lambda obj: (looks.is_decal(obj), lead_of(obj) != obj))
    # A barrier stands where its path does, whichever part of it is moved.
    is_run = any(obj.type == "CURVES" for obj in thing)
    for obj in thing if is_run else scope(mover, thing):
        if obj not in moved:
            _take_step(obj, mover)


def _take_step(obj: Object, mover: Object) -> None:
    if np.array_equal(_rest(obj), _rest(mover)):
        obj.matrix_basis = mover.matrix_basis
    else:
        step = np.array(mover.matrix_basis, float) @ np.linalg.pinv(_rest(mover))
        obj.matrix_basis = Matrix((step @ _rest(obj)).tolist())


def _was_applied(obj: Object, is_reshaped: bool) -> bool:
    """Apply and Set Origin change the matrix and the vertices, and leave the object where it was."""
    before, after = np.array(obj[names.REST]), np.array(_state(obj))
    if before.shape != after.shape or len(before) == 16:
        return False

    def places(state: NDArray[np.float64]) -> NDArray[np.float64]:
        matrix = state[:16].reshape(4, 4)
        return np.asarray(state[16:].reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])

    # A lone point at the object's origin stays there either way.
    could_turn_back = is_reshaped and not np.allclose(_rest(obj)[:3, :3], np.eye(3))
    has_other_vertices = not np.array_equal(before[16:], after[16:])
    return (has_other_vertices or could_turn_back) and np.allclose(places(before), places(after), 1e-6, 1e-3)


def _stay_put(thing: Thing, applied: Thing) -> None:
    """Blender moves the children back by matrices that are stale in other seasons, and knows nothing of a scatter's."""
    first = applied[0]
    # A barrier's pieces are laid out in its own space, so that has to stay as it was.
    applied = [obj for obj in applied if not modifiers.find(obj, run.NAME)]
    is_scatter = first.type == "MESH" and names.MATRIX in first.data.attributes
    if is_scatter:
        linear = np.linalg.solve(np.array(first.matrix_basis, float), _rest(first))[:3, :3]
        columns = meshes.get(first.data, names.MATRIX, 16).reshape(-1, 4, 4)
        columns[:, :3, :3] = columns[:, :3, :3] @ linear.T
        meshes.put(first.data, names.MATRIX, "FLOAT4X4", "POINT", columns.ravel())
        first.data.update()
    old_data = {obj.data for obj in thing}
    for obj in thing:
        # Blender gave the object a copy of the points, but the seasons must go on sharing them.
        if is_scatter and obj.data != first.data:
            obj.data = first.data
        if obj not in applied:
            if sharer := next((other for other in applied if other.data == obj.data), None):
                _take_step(obj, sharer)
            else:
                obj.matrix_basis = Matrix(_rest(obj).tolist())
        if _has_moved(obj):
            model_lamps.transform(obj, obj.matrix_basis.inverted_safe() @ Matrix(_rest(obj).tolist()))
    bpy.data.batch_remove([data for data in old_data if data.users == 0])


def link_seasonal_copies(objects: Iterable[Object], new: Container[Object]) -> None:
    """Some ground and buildings are a different placement in each season. Those on one spot are one thing.

    The objects are the single ones of a track, of which some are `new`.
    """
    spots: dict[tuple[float, ...], list[Thing]] = defaultdict(list)
    for lead, thing in among(objects).items():
        if seasons_of(thing) != seasons.ALL_YEAR and lead.parent is None:
            spots[lead.location.xy.to_tuple(1)].append(thing)
    for others in spots.values():
        others.sort(key=lambda thing: thing[0] in new)
        while len(others) > 1:
            thing = others.pop(0)
            for other in others.copy():
                if other[0] in new and not seasons_of(thing) & seasons_of(other) and _is_alike(thing[0], other[0]):
                    others.remove(other)
                    link(thing := thing + other)


def seasons_of(thing: Thing) -> int:
    return sum(1 << season for season in range(4) if any(looks.mask_of(obj) >> season & 1 for obj in thing))


def _is_alike(one: Object, other: Object) -> bool:
    """Whether they cover the same ground, to a twentieth of its size."""
    boxes = []
    for obj in (one, other):
        matrix = np.array(obj.matrix_basis)
        corners = (np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3])[:, :2]
        boxes.append(np.array([corners.min(0), corners.max(0)]))
    return bool(np.abs(boxes[0] - boxes[1]).max() <= np.ptp(boxes[0], axis=0).max() / 20)
