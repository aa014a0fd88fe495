"""A map of a whole track in the viewport, with a rectangle that chooses a region."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Collection, Curve, Mesh, Object, Scene
from mathutils import Vector

from trackside import Track, _core, _records

from .. import names, units
from . import earlier, fixtures
from .blocks import Ledger
from .pictures import Packer

CORNERS = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
ROAD_COLOUR = (1.0, 0.75, 0.2, 1.0)
THINNEST_ROAD = 1 / 800
"""As a share of the map's side, so that a road is a pixel wide with all of the map in view."""


def find(scene: Scene) -> Collection | None:
    """The map's collection, or None."""
    return next((own for own in scene.collection.children_recursive if names.MAP_SOURCE in own), None)


def rectangle(scene: Scene) -> Object | None:
    collection = find(scene)
    objects = collection.objects if collection else ()
    return next((obj for obj in objects if names.MAP_RECTANGLE in obj and obj.data.vertices), None)


def landmarks(scene: Scene) -> list[Object]:
    """The empties that carry names: those of landmarks, and then those of races, at their start lines."""
    collection = find(scene)
    return [obj for obj in collection.objects if _is_marker(obj) and not obj.data] if collection else []


def chosen_box(scene: Scene) -> tuple[float, ...] | None:
    """The box round the rectangle, in whole game metres."""
    collection, obj = find(scene), rectangle(scene)
    if not collection or not obj:
        return None
    east, north = collection[names.MAP_ORIGIN][:2]
    # The basis is current even while the map is hidden, and so not evaluated.
    xs, ys, _ = zip(*(units.to_metres(obj.matrix_basis @ vertex.co) for vertex in obj.data.vertices), strict=True)
    return tuple(float(round(value)) for value in (min(xs) + east, min(ys) + north, max(xs) + east, max(ys) + north))


def add(scene: Scene, path: str, source: _core.Overview, track: Track) -> Collection:
    """Put the map in the scene in place of any other, in line with earlier imports of its track."""
    remove(scene)
    collection = bpy.data.collections.new(f"{source.name} Map")
    centre, half = _centre_and_half(source.suggested)
    origin = Vector((earlier.origin_of(scene, source.track) or (round(centre.x), round(centre.y)))[:2])
    collection[names.VERSION], collection[names.MAP_SOURCE] = names.FORMAT_VERSION, path
    collection[names.MAP_ORIGIN], collection[names.TRACK] = origin.to_tuple(), source.track
    collection.hide_render = True

    def add_object(name: str, data: Mesh | Curve | None, place: Vector) -> Object:
        obj = bpy.data.objects.new(name, data)
        obj.location, obj.hide_select = (place - origin).to_3d(), True
        collection.objects.link(obj)
        return obj

    middle, reach = _centre_and_half(source.region)
    # An image empty shows in every shading mode. Its longer side is one unit.
    picture = add_object(f"{source.name} Map", None, middle)
    picture.empty_display_type, picture.data = "IMAGE", Packer(ledger := Ledger()).of(source.image)
    ledger.remove_unused()
    picture.scale = (*(2 * reach[axis] * max(source.size) / source.size[axis] for axis in range(2)), 1)
    picture.empty_image_depth = "BACK"
    for place in (place for place in track.places if place.kind == "landmark"):
        add_object(place.name, None, Vector(place.centre[:2])).empty_display_size = max(reach.x, reach.y) / 100
    for route in track.routes:
        start = add_object(route.name, None, Vector(route.start[:2]))
        start.empty_display_type, start.empty_display_size = "SPHERE", max(reach.x, reach.y) / 200
    if source.roads:
        roads = _roads(f"{source.name} Map Roads", source.roads, origin, 2 * max(reach.x, reach.y) * THINNEST_ROAD)
        add_object(roads.name, roads, origin)[names.MAP_ROADS] = True

    mesh = bpy.data.meshes.new("Import Region")
    mesh.from_pydata(CORNERS, [], [range(4)])
    # A rectangle on the map's edge would not be seen as one.
    half = Vector([min(half[axis], reach[axis] / 2) for axis in range(2)])
    box = add_object(mesh.name, mesh, centre)
    box[names.MAP_RECTANGLE], box.hide_select, box.scale = True, False, (half.x, half.y, 1)
    box.display_type, box.show_in_front = "WIRE", True
    box.lock_rotation, box.lock_location[2], box.lock_scale[2] = (True,) * 3, True, True
    for obj in collection.objects:
        units.enlarge(obj)
    scene.collection.children.link(collection)
    return collection


def _roads(name: str, roads: list[_records.Polyline], origin: Vector, thinnest: float) -> Curve:
    """Flat ribbons in a bright colour. The theme's wires are black, which a dark map swallows."""
    flat: list[_records.Polyline] = []
    for road in roads:
        points = (np.array(road["points"]) - origin.to_3d()) * (1, 1, 0)
        widths = np.maximum(road["widths"] or np.zeros(len(points)), thinnest)
        flat.append(
            road
            | {"points": points.tolist(), "widths": widths.tolist(), "handles": [], "tilts": [np.pi / 2] * len(points)}
        )
    curve = fixtures.new_curve(name, flat)
    curve.extrude = 1.0
    curve.materials.append(material := bpy.data.materials.new(name))
    material.diffuse_color = ROAD_COLOUR
    return curve


def hide_after_import(scene: Scene, root: Collection) -> None:
    """Hide the map of an import's track, and move it under that import."""
    collection, track = find(scene), root.get(names.TRACK)
    if not collection or not track or not earlier.is_same(collection.get(names.TRACK, track), track):
        return
    origin = Vector(root[names.ORIGIN][:2])
    shift = (Vector(collection[names.MAP_ORIGIN]) - origin).to_3d()
    for obj in collection.objects:
        obj.location += units.scaling() @ shift
    collection[names.MAP_ORIGIN], collection.hide_viewport = origin.to_tuple(), True


def remove(scene: Scene) -> None:
    """What the user has put in the map's collection stays in the scene."""
    if not (collection := find(scene)):
        return
    ours = [
        obj for obj in collection.objects if names.MAP_RECTANGLE in obj or names.MAP_ROADS in obj or _is_marker(obj)
    ]
    for obj in set(collection.objects) - set(ours) - set(scene.collection.objects):
        scene.collection.objects.link(obj)
    for child in set(collection.children) - set(scene.collection.children):
        scene.collection.children.link(child)
    colours = [own for obj in ours if names.MAP_ROADS in obj for own in obj.data.materials if own]
    data = [own for own in (*(obj.data for obj in ours), *colours) if own and own.users == 1]
    bpy.data.batch_remove([collection, *ours, *data])


def _is_marker(obj: Object) -> bool:
    """A landmark, a race's start, or the picture."""
    return bool(obj.type == "EMPTY" and obj.hide_select)


def _centre_and_half(box: Sequence[float]) -> tuple[Vector, Vector]:
    low, high = Vector(box[:2]), Vector(box[2:])
    return (low + high) / 2, (high - low) / 2
