"""Telling the solver which objects are ground, and reading the meshes that it asks for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Collection, Depsgraph, LayerCollection, Object, Scene

from trackside.spline import Terrain, World

from .. import names
from ..nodes import modifiers, room
from ..scene import meshes, runs, scatters, seasons
from . import curves, decals, marks
from .census import Census, exists
from .curves import column
from .sources import evaluated_mesh

GROUND_CATEGORIES = {"terrain", "roads", "track"}


def categories(homes: Iterable[Collection]) -> set[str]:
    """The categories of an import that some collections are for, such as "trees", whatever they are called now."""
    return {part.lower() for home in homes for part in home.get(names.CATEGORY, "").split("\n")[1:]}


def is_track_ground(obj: Object, homes: Iterable[Collection]) -> bool:
    """Whether a mesh is a track's terrain or road."""
    return names.TRACK in obj and bool(GROUND_CATEGORIES & categories(homes))


@dataclass
class _Ground:
    """A collection, or what a scene renders. Everything goes by session identifier."""

    owner: Collection | Scene
    collections: set[int] = field(default_factory=set)
    objects: set[int] = field(default_factory=set)
    members: dict[int, int] = field(default_factory=dict)
    """The objects that count as ground, with their seasons. A curve counts for what its style extrudes."""

    def find_collections(self) -> set[int]:
        if isinstance(self.owner, Scene):
            return {uid for layer in self.owner.view_layers for uid in _rendered(layer.layer_collection)}
        return {collection.session_uid for collection in (self.owner, *self.owner.children_recursive)}

    def seasons_of(self, obj: Object) -> int | None:
        """None if the object is no part of the ground."""
        if isinstance(self.owner, Scene) and (obj.hide_render or names.ROLE in obj):
            return None
        if curves.is_curve(obj):
            return seasons.ALL_YEAR
        # Barriers would lift a curve onto their tops, and a style's own output would lift it without end.
        is_ground = obj.type == "MESH" and marks.OUTPUT not in obj and not (runs.path_of(obj) or scatters.model_of(obj))
        return int(obj.get(names.SEASONS, seasons.ALL_YEAR)) if is_ground else None

    def of_one_season(self) -> list[int]:
        """Summer's if there are any, since what is built shows all year and must not lie on winter's snow."""
        present = {each for mask in set(self.members.values()) - {seasons.ALL_YEAR} for each in seasons.indices(mask)}
        season = min(present, key=lambda season: (season != seasons.SUMMER, season), default=seasons.SUMMER)
        return [uid for uid, mask in self.members.items() if mask >> season & 1]


def _rendered(parent: LayerCollection) -> Iterator[int]:
    if not parent.collection.hide_render:
        if not parent.exclude:
            yield parent.collection.session_uid
        for child in parent.children:
            yield from _rendered(child)


class Grounds:
    """The grounds that styles use."""

    def __init__(self, world: World, census: Census, terrain: dict[int, Terrain]) -> None:
        self._world, self._census = world, census
        self.terrain = terrain
        """The meshes read so far. They hold no data-block, so they outlive an undo."""
        self._grounds: dict[int, _Ground] = {}
        self._placed: set[int] = set()
        """The meshes whose boxes the solver has."""

    def use(self, owner: Collection | Scene) -> None:
        if owner.session_uid not in self._grounds:
            ground = self._grounds[owner.session_uid] = _Ground(owner)
            self._update_members(ground, self._recount(ground, has_regrouped=True))

    def objects_of(self, owner: Collection | Scene) -> set[int]:
        """Those of every season, ground or not."""
        self.use(owner)
        return self._grounds[owner.session_uid].objects

    def _as_pressed(self, obj: Object, depsgraph: Depsgraph) -> Object:
        """Pressed terrain of a season that is not shown has no result, but its twin in the one that is shown has."""
        if obj.evaluated_get(depsgraph).is_evaluated or not modifiers.find(obj, room.PRESS_TERRAIN):
            return obj
        twins = (other for other in self._census.objects.values() if other.data == obj.data)
        return next((twin for twin in twins if twin.evaluated_get(depsgraph).is_evaluated), obj)

    def read_mesh(self, uid: int, depsgraph: Depsgraph) -> Terrain:
        if uid not in self.terrain:
            obj = self._census.objects[uid]
            matrix = curves.world_matrix(obj)
            with evaluated_mesh(self._as_pressed(obj, depsgraph), depsgraph) as mesh:
                positions = column(mesh.vertices, "co", 3) @ matrix[:3, :3].T
                triangles = column(mesh.loop_triangles, "vertices", 3, np.int32)
                sinks = meshes.get(mesh, room.SINK) if room.SINK in mesh.attributes else None
            origin, is_minor = matrix[:3, 3].tolist(), not is_track_ground(obj, self._census.homes(obj))
            self.terrain[uid] = Terrain(
                positions, triangles, origin, paint=decals.is_paint(obj), minor=is_minor, sinks=sinks
            )
        return self.terrain[uid]

    def drop_removed(self) -> set[int]:
        """Forget the grounds whose collection or scene is gone, and return them."""
        removed = {uid for uid, ground in self._grounds.items() if not exists(ground.owner)}
        for uid in removed:
            del self._grounds[uid]
            self._world.set_ground(uid, [])
        return removed

    def update(self, changed: set[int], reshaped: set[int], has_regrouped: bool, has_scene_changed: bool) -> None:
        """`changed` are the objects that changed in any way, and `reshaped` those whose geometry or place did."""
        outdated = reshaped | {uid for uid in changed if uid not in self._census.objects}
        for uid in outdated:
            self.terrain.pop(uid, None)
        moved = outdated & self._placed
        self._placed -= moved
        for ground in self._grounds.values():
            recounted = self._recount(ground, has_regrouped) if has_regrouped or has_scene_changed else set()
            self._update_members(ground, changed | recounted)
        for uid in moved - self._placed:
            self._world.remove_mesh(uid)

    def _recount(self, ground: _Ground, has_regrouped: bool) -> set[int]:
        """Returns the objects that have entered or left the ground's collections."""
        collections, before = ground.find_collections(), ground.objects
        if not has_regrouped and collections == ground.collections:
            return set()
        ground.collections, ground.objects = collections, self._census.members(collections)
        return before ^ ground.objects

    def _update_members(self, ground: _Ground, changed: set[int]) -> None:
        unplaced, has_changed = {}, False
        for uid in changed:
            obj = self._census.objects.get(uid) if uid in ground.objects else None
            mask = ground.seasons_of(obj) if obj else None
            has_changed |= mask != ground.members.pop(uid, None)
            if obj and mask is not None:
                ground.members[uid] = mask
                if obj.type == "MESH" and uid not in self._placed:
                    unplaced[uid] = obj
        if unplaced:
            matrices = np.array([curves.world_matrix(obj) for obj in unplaced.values()])
            corners = np.array([obj.bound_box for obj in unplaced.values()]) @ matrices[:, :3, :3].transpose(0, 2, 1)
            self._world.set_meshes(list(unplaced), corners + matrices[:, None, :3, 3])
            self._placed.update(unplaced)
        if has_changed:
            self._world.set_ground(ground.owner.session_uid, ground.of_one_season())
