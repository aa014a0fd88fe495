"""The placements that a scene holds. Its objects are the record of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object, Scene

from .. import names
from . import looks, meshes, runs, scatters, things
from .tables import Flags, Ids, Table


@dataclass(eq=False)
class Holding:
    """A single model, the points of a scatter or the pieces of a run, with the objects that show them."""

    ids: Ids
    path: Object | None = None
    is_scatter: bool = False
    shown: list[Object] = field(default_factory=list)

    def is_editable(self) -> bool:
        return all(obj.is_editable and obj.data.is_editable and names.LOOK in obj for obj in self.shown)

    def parts(self, only_showing: bool = False) -> int:
        return looks.parts_of([obj for obj in self.shown if not (only_showing and obj.hide_viewport)])

    def split_off(self, chosen: Flags) -> "Holding":
        """A holding of the chosen points alone. That is this one, if all are chosen."""
        if chosen.all():
            return self
        taken, self.ids = self.ids[chosen], self.ids[~chosen]
        return Holding(taken, is_scatter=True, shown=scatters.split_off(self.shown, chosen))


def as_ids(pairs: Iterable[int]) -> Ids:
    """Blender keeps an id as two whole numbers."""
    return np.array(pairs, np.int32).ravel().view(np.uint64)


def path_above(obj: Object) -> Object | None:
    path = runs.path_of(obj) or obj.parent
    return path if path and path.type == "CURVES" and names.IMPORTED_IDS in path.data else None


def read(objects: Iterable[Object]) -> list[Holding]:
    """A path without barriers shows nothing, and holds nothing."""
    found: dict[object, Holding] = {}
    for obj in objects:
        if obj.type != "MESH":
            continue
        key: object
        if names.ID in obj:
            key = things.lead_of(obj), *obj[names.ID]
            holding = found.get(key) or Holding(as_ids(obj[names.ID]))
        elif key := (path := path_above(obj)):
            holding = found.get(key) or Holding(
                np.setdiff1d(as_ids(path.data[names.IMPORTED_IDS]), [np.uint64(0)]), path
            )
        elif names.ID in obj.data.attributes:
            key = obj.data
            holding = found.get(key) or Holding(as_ids(meshes.get(obj.data, names.ID, 2, np.int32)), is_scatter=True)
        else:
            continue
        found[key] = holding
        holding.shown.append(obj)
    return list(found.values())


def of_track(scene: Scene, is_ours: Callable[[str], bool]) -> list[Holding]:
    return read(obj for obj in scene.objects if names.TRACK in obj and is_ours(obj[names.TRACK]))


def table(holdings: Iterable[Holding], only_showing: bool = False) -> Table:
    return Table.of((holding.ids, holding.parts(only_showing)) for holding in holdings)
