"""Keeping the modules that were taken from a track as an update makes the track: its LOD, textures and seasons."""

from collections import defaultdict
from collections.abc import Callable

import bpy
from bpy.types import Object

from .. import names
from ..scene import dressing, looks
from ..scene.holdings import Holding
from . import library, marks

Signature = frozenset[tuple[object, ...]]


class TrackModules:
    """Made before the update, when a module still looks like what it was taken from."""

    def __init__(self, holdings: list[Holding]) -> None:
        roots = [obj for obj in bpy.data.objects if marks.MODULE in obj and obj.type == "EMPTY" and obj.is_editable]
        alike: dict[Signature, list[Holding]] = defaultdict(list)
        for holding in holdings if roots else ():
            alike[_of_shown(holding.shown)].append(holding)
        self._modules = [(root, members, alike[_of_members(members)]) for root in roots if (members := _members(root))]

    def follow(self, discard: Callable[[Object], None]) -> None:
        """Each takes after the finest of its models in the track."""
        for root, members, holdings in self._modules:
            candidates = [each.shown for each in holdings if each.shown and len(each.ids)]
            if candidates and _of_shown(shown := max(candidates, key=_detail)) != _of_members(members):
                for member in members:
                    discard(member)
                library.refill(root, shown)


def _members(root: Object) -> list[Object]:
    shelf = root.get(names.LIBRARY)
    return [obj for obj in shelf.objects if names.SEASONS in obj and obj.type == "MESH"] if shelf else []


def _entry(shown: Object, model: Object, wearer: Object) -> tuple[object, ...]:
    return looks.mask_of(shown), model.data, *(slot.material for slot in wearer.material_slots)


def _of_members(members: list[Object]) -> Signature:
    return frozenset(_entry(member, member, member) for member in members)


def _of_shown(shown: list[Object]) -> Signature:
    return frozenset(_entry(obj, dressing.model_object(obj), dressing.wearer(obj)) for obj in shown)


def _detail(shown: list[Object]) -> tuple[int, int, int]:
    own = [looks.of(obj) for obj in shown]
    return max(look.triangles for look in own), max(look.texture_limit for look in own), looks.parts_of(shown)
