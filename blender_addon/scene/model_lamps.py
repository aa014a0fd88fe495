"""Keeping a lamp with the model that it belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from bpy.types import Object

from trackside import _records

from .. import names
from . import things
from .holdings import as_ids
from .tables import Ids

ID = re.compile(r"lamp \d+ of ([0-9a-f]{16}) in \d+$")
"""How the id of a model's lamp ends: with its number, its model's placement and its seasons."""


def among(objects: Iterable[Object]) -> Iterator[tuple[Object, int]]:
    """Each with the id of its model's placement."""
    for obj in objects:
        if obj.type == "LIGHT" and obj.is_editable and (found := ID.search(str(obj.get(names.KEY, "")))):
            yield obj, int(found[1], 16)


def of_placed(lamps: list[_records.Lamp], placed: Ids) -> list[_records.Lamp]:
    """Without those whose models are not among the placed ones."""
    ids = set(placed.tolist()) if lamps else set()
    return [lamp for lamp in lamps if not (found := ID.search(lamp["id"])) or int(found[1], 16) in ids]


def attach(objects: list[Object], new_lamps: list[Object]) -> None:
    """Make lamps parts of their models' things, which are among the objects."""
    new = defaultdict(list)
    for obj, placement in among(new_lamps):
        new[placement].append(obj)
    for thing in things.among(sorted(objects, key=lambda obj: obj.name)).values():
        ids = {int(as_ids(obj[names.ID])[0]) for obj in thing if names.ID in obj}
        if lamps := [lamp for placement in ids for lamp in new.pop(placement, ())]:
            earlier = {_name(obj): obj for obj, _ in among(thing)}
            for lamp in lamps:
                # The artist may have moved it in the seasons that the scene had.
                lamp.matrix_basis = earlier.get(_name(lamp), lamp).matrix_basis
            things.link([*thing, *lamps])


def _name(lamp: Object) -> str:
    return str(lamp[names.KEY].rpartition(" in ")[0].rpartition(" lamp ")[2])
