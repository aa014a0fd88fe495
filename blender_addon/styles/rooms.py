"""The rooms of layers that clear props or press terrain.

A room is a hidden child of its curve, in no collection. What it touches gets a modifier that reads it, so nothing of
the track is changed, the file renders without the add-on, and taking the modifiers away undoes it all.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, NodesModifier, Object, Scene
from mathutils import Matrix
from numpy.typing import NDArray

from trackside import spline

from .. import names, units
from ..nodes import modifiers, room
from ..scene import meshes, runs, scatters
from . import curves, decals, marks, outputs, terminals
from .census import Census, exists
from .curves import column
from .ground import Grounds, categories, is_track_ground
from .groups import has_style, style_of

GROUPS = {
    room.PRESS_TERRAIN: room.press_terrain_group,
    room.PRESS_PROPS: room.press_props_group,
    room.CLEAR: room.clear_group,
}
"""In the order in which they act."""
FIXED = {"barriers", "bridges", "buildings"}
"""The categories of a track whose models are no props, however small."""
WIDEST_PROP, WIDEST_TREE = 8.0, 40.0
THICKEST_TRUNK = 1.5
"""A wider prop is in the way only within so many metres of its foot, since a crown may hang over a layer."""
NARROWEST_TERRAIN = 15.0
LARGEST_PAINT = 100.0
"""The faces of road paint are on average smaller than this, in square metres."""
BOXES = 64
SAME_PLACE = 1e-3
"""Pressing changes the ground that a layer reads by rounding errors, which must not start another round."""

Wanted = dict[str, dict[str, object]]
"""The inputs of a room's modifiers on one object, by group."""


@dataclass
class _Room:
    obj: Object
    boxes: NDArray[np.float64]
    """Rows of (x0, y0, x1, y1) that cover it in the world."""
    clearance: float | None
    shoulder: float | None
    scene: Scene
    ground: Collection | None
    modules: set[int]


def owned(curve: Object) -> dict[str, Object]:
    """By layer identity. A copy of a curve starts out pointing to those of the original."""
    links = ((link.name, link.object) for link in style_of(curve).rooms)
    return {key: obj for key, obj in links if obj and marks.ROOM in obj and obj.parent == curve}


def release(curve: Object) -> None:
    """Leave the room that a curve has made for good."""
    for obj in owned(curve).values():
        place = curves.placement(obj)
        del obj[marks.ROOM]
        obj.parent, obj.matrix_parent_inverse, obj.matrix_basis = None, Matrix(), place


def _ours(obj: Object) -> list[tuple[NodesModifier, str, Object | None]]:
    """Each with its group's name and its room."""
    nodes = (each for each in obj.modifiers if isinstance(each, NodesModifier))
    groups = ((each, each.node_group.get(names.KEY)) for each in nodes if each.node_group)
    return [(each, name, modifiers.get_input(each, "Room")) for each, name in groups if name in GROUPS]


class Rooms:
    """It holds data-blocks, so it must be replaced on undo."""

    def __init__(self, census: Census, grounds: Grounds) -> None:
        self._census, self._grounds = census, grounds
        self._rooms: dict[int, _Room] = {}
        """Those that have been built in this session."""
        self._marked: set[int] = set()
        self._holders: set[int] = set()
        """The objects that have a room's modifier."""
        self._plans: dict[int, NDArray[np.float64]] = {}
        self._due: set[int] = set()
        self._changed: set[int] = set()

    def note(self, changed: Iterable[int]) -> None:
        for uid in changed:
            obj = self._census.objects.get(uid)
            self._plans.pop(uid, None)
            is_mesh = obj is not None and obj.type == "MESH" and obj.is_editable
            (self._marked.add if obj and is_mesh and marks.ROOM in obj else self._marked.discard)(uid)
            (self._holders.add if obj and is_mesh and obj.modifiers and _ours(obj) else self._holders.discard)(uid)
            if self._rooms and obj and is_mesh and marks.OUTPUT not in obj:
                self._changed.add(uid)

    def write(self, curve: Object, result: outputs.Result, scene: Scene) -> None:
        style, spare, kept = style_of(curve), owned(curve), {}
        modules = {obj.session_uid for module in result.blocks.modules.values() for obj in module.family}
        for strip in (strip for strip in result.layout.rooms if len(strip.quads)):
            layer = style.layers[strip.layer]
            obj = kept[outputs.identity(layer)] = spare.get(layer.identity) or _new(curve, layer.name)
            has_moved = _shape(obj, strip, result.blocks.linear)
            presses = layer.kind == "EXTRUSION" and layer.extrusion.press
            clearance, shoulder = units.to_metres((layer.clearance, layer.extrusion.shoulder))
            settings = (clearance if layer.clear else None, shoulder if presses else None)
            boxes = _boxes(strip, curves.world_matrix(curve)[:2, 3])
            old, uid = self._rooms.get(obj.session_uid), obj.session_uid
            self._rooms[uid] = _Room(obj, boxes, *settings, scene, style.ground, modules)
            self._marked.add(uid)
            is_same = old and (old.clearance, old.shoulder, old.ground) == (*settings, style.ground)
            if has_moved or not (old and is_same and np.allclose(old.boxes, boxes, 0, SAME_PLACE)):
                self._due.add(uid)
        outputs.set_links(style.rooms, kept)

    def settle(self) -> set[int]:
        """Remove the rooms that no layer has, and bring the modifiers up to date. Returns the terrain that moves."""
        objects, moved = self._census.objects, set()
        holders = [objects[uid] for uid in self._holders if uid in objects]
        marked = [obj for uid in self._marked if (obj := objects.get(uid)) and exists(obj) and marks.ROOM in obj]
        lost = [
            obj for obj in marked if not (obj.parent and has_style(obj.parent) and obj in owned(obj.parent).values())
        ]
        for holder in holders if lost else ():
            for modifier, name, _ in (entry for entry in _ours(holder) if entry[2] in lost):
                holder.modifiers.remove(modifier)
                moved |= {holder.session_uid} if name == room.PRESS_TERRAIN else set()
        outputs.remove(lost)
        self._rooms = {uid: own for uid, own in self._rooms.items() if exists(own.obj) and marks.ROOM in own.obj}
        for uid, own in self._rooms.items():
            if (uid in self._due or self._changed) and exists(own.scene):
                moved |= self._spread(own, None if uid in self._due else self._changed)
        self._due, self._changed = set(), set()
        return moved

    def _spread(self, own: _Room, only: set[int] | None) -> set[int]:
        """Give a room's modifiers to what it touches, and take them from the rest; of `only` these, if given."""
        objects, shown = self._census.objects, self._grounds.objects_of(own.scene)
        ground = self._grounds.objects_of(own.ground) if own.ground and exists(own.ground) else None
        uids = [uid for uid in (shown | (ground or set())) - own.modules if only is None or uid in only]
        uids = [uid for uid in uids if uid in objects and objects[uid].type == "MESH"]
        reach = max(own.clearance or 0, own.shoulder or 0) + room.VERGE + THICKEST_TRUNK
        boxes = own.boxes + np.array([-1, -1, 1, 1]) * reach
        plans = np.array([self._plan(uid) for uid in uids]).reshape(-1, 4)
        near = {uids[index] for index in np.flatnonzero(_overlap(plans, boxes))}
        moved = set()
        for uid in (near | (self._holders if only is None else self._holders & only)) & objects.keys():
            is_chosen = None if ground is None else uid in ground
            wanted = self._wanted(objects[uid], own, boxes, is_chosen) if uid in near else {}
            if _equip(objects[uid], own.obj, wanted) or (only is None and room.PRESS_TERRAIN in wanted):
                moved.add(uid)
            self._holders |= {uid} if wanted else set()
        return moved

    def _plan(self, uid: int) -> NDArray[np.float64]:
        if uid not in self._plans:
            obj = self._census.objects[uid]
            # What has been cleared has no bounds.
            is_own = scatters.model_of(obj) or uid in self._holders
            points = _in_world(obj, _vertices(obj) if is_own else np.array(obj.bound_box))
            self._plans[uid] = np.r_[points[:, :2].min(axis=0), points[:, :2].max(axis=0)]
        return self._plans[uid]

    def _wanted(self, obj: Object, own: _Room, boxes: NDArray[np.float64], is_chosen: bool | None) -> Wanted:
        """`is_chosen` is None if the style has no Ground."""
        if not obj.is_editable or marks.OUTPUT in obj or marks.ROOM in obj or runs.path_of(obj):
            return {}
        model, homes = scatters.model_of(obj), self._census.homes(obj)
        placed = terminals.placements(obj)
        if not len(placed) or (model and not _overlap(np.tile(placed[:, :2, 3], 2), boxes).any()):
            return {}
        corners = terminals.model_box(obj)
        size = np.median(np.abs(placed[:, :3, :3]) @ np.ptp(corners, axis=0), axis=0)
        width, height = float(size[:2].max()), float(size[2])
        is_small = width <= WIDEST_PROP or (width <= WIDEST_TREE and height > width / 2)
        is_known = is_track_ground(obj, homes) or (is_chosen and names.TRACK not in obj)
        may_be = decals.is_paint(obj) or (width > NARROWEST_TERRAIN and not FIXED & categories(homes))
        is_terrain = not model and (is_known or (may_be and own.shoulder is not None and _lies_flat(obj)))
        if is_terrain and not is_known and _is_water(obj):
            return {}
        if is_terrain:
            presses = own.shoulder is not None and (is_chosen is not False or decals.is_paint(obj))
            return {room.PRESS_TERRAIN: {"Shoulder": own.shoulder}} if presses else {}
        if names.TRACK not in obj or not is_small or FIXED & categories(homes):
            return {}

        foot = np.r_[(corners.min(axis=0) + corners.max(axis=0))[:2] / 2, max(corners[:, 2].min(), 0)]
        # A lamp's arm or a leaning tree's crown is not over its foot, but its origin is.
        foot = np.zeros(3) if model or np.linalg.norm(foot) < width else foot
        if not _overlap(np.tile((placed[:, :3, :3] @ foot + placed[:, :3, 3])[:, :2], 2), boxes).any():
            return {}
        stand: dict[str, object] = {"Whole": not model, "Foot": foot.tolist()}
        wanted: Wanted = {} if own.shoulder is None else {room.PRESS_PROPS: stand | {"Shoulder": own.shoulder}}
        if own.clearance is not None:
            reach = own.clearance + min(width / 2, THICKEST_TRUNK)
            wanted[room.CLEAR] = stand | {"Reach": reach, "Height": max(height, 1.0)}
        return wanted


def _vertices(obj: Object) -> NDArray[np.float64]:
    return column(obj.data.vertices, "co", 3).astype(float) if obj.data.vertices else np.zeros((1, 3))


def _lies_flat(obj: Object) -> bool:
    """Whether most of a mesh is a surface that one could stand on, as that of a wood or a fence is not."""
    linear = curves.world_matrix(obj)[:3, :3]
    areas, normals = column(obj.data.polygons, "area"), column(obj.data.polygons, "normal", 3)
    return bool(areas @ np.abs(normals @ linear[2]) > 0.6 * areas.sum() * np.linalg.norm(linear[2]))


def _is_water(obj: Object) -> bool:
    """Water casts no shadow, like paint, but it comes in wide sheets and must stay level."""
    areas = column(obj.data.polygons, "area") * np.linalg.norm(curves.world_matrix(obj)[:3, :2], axis=0).prod()
    return "water" in obj.name.lower() or (decals.is_paint(obj) and len(areas) > 0 and areas.mean() > LARGEST_PAINT)


def _in_world(obj: Object, points: NDArray[np.float64]) -> NDArray[np.float64]:
    matrix = curves.world_matrix(obj)
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


def _boxes(strip: spline.Room, origin: NDArray[np.float64]) -> NDArray[np.float64]:
    faces = strip.points[strip.quads][..., :2] + origin
    parts = [part.reshape(-1, 2) for part in np.array_split(faces, BOXES) if len(part)]
    return np.array([np.r_[part.min(axis=0), part.max(axis=0)] for part in parts])


def _overlap(plans: NDArray[np.float64], boxes: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether each of some boxes in plan overlaps any of some others."""
    found = np.zeros(len(plans), bool)
    for box in boxes:
        found |= ((plans[:, :2] <= box[2:]) & (plans[:, 2:] >= box[:2])).all(axis=1)
    return found


def _new(curve: Object, layer: str) -> Object:
    name = f"{curve.name} {layer} room"
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.parent, obj[marks.ROOM] = curve, names.FORMAT_VERSION
    obj.hide_viewport = obj.hide_render = True
    return obj


def _shape(obj: Object, strip: spline.Room, linear: NDArray[np.float64]) -> bool:
    """Write a strip unless it is there already, and say whether it was not."""
    mesh, undo_linear = obj.data, Matrix(np.linalg.inv(linear).tolist()).to_4x4()
    if obj.matrix_parent_inverse != undo_linear:
        obj.matrix_parent_inverse = undo_linear
    flat, bed = strip.points * (1, 1, 0), np.c_[strip.points[:, 2], strip.ground, np.zeros(len(strip.ground))]
    if (len(mesh.vertices), len(mesh.polygons)) == (len(flat), len(strip.quads)):
        written = np.c_[meshes.get(mesh, "position", 3), meshes.get(mesh, room.BED, 3)]
        if np.allclose(written, np.c_[flat, bed], 1e-6, SAME_PLACE):
            return False
    mesh.clear_geometry()
    mesh.vertices.add(len(flat))
    mesh.loops.add(strip.quads.size)
    meshes.add_faces(mesh, np.arange(0, strip.quads.size, 4, dtype=np.int32))
    meshes.put(mesh, ".corner_vert", "INT", "CORNER", strip.quads.ravel())
    for name, values in (("position", flat), (room.BED, bed)):
        meshes.put(mesh, name, "FLOAT_VECTOR", "POINT", values.astype(np.float32).ravel())
    mesh.update(calc_edges=True)
    return True


def _equip(obj: Object, strip: Object, wanted: Wanted) -> bool:
    """Give an object just these modifiers for a room. Returns whether it began or ceased to be pressed terrain."""
    present = {name: modifier for modifier, name, own in _ours(obj) if own == strip}
    for name in present.keys() - wanted.keys():
        obj.modifiers.remove(present[name])
    for name, inputs in wanted.items():
        if name in present:
            for socket, value in inputs.items():
                if not np.allclose(np.array(modifiers.get_input(present[name], socket), float), np.array(value, float)):
                    modifiers.set_input(present[name], socket, value)
            continue
        modifiers.add(obj, name, GROUPS[name](), {"Room": strip} | inputs)
        if scatters.model_of(obj):
            # They act on the bare points, and a prop is moved before it is asked whether it is in the way.
            place = 0 if name == room.PRESS_PROPS else sum(own == room.PRESS_PROPS for _, own, _ in _ours(obj))
            obj.modifiers.move(len(obj.modifiers) - 1, place)
    return (room.PRESS_TERRAIN in present) != (room.PRESS_TERRAIN in wanted)
