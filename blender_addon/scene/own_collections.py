"""Imported things in the artist's own collections, which get one inside for each set of seasons."""

import bpy
from bpy.types import Collection, Object, Scene

from .. import names
from . import looks, seasons, things


def keep_seasons_apart(scene: Scene, by_lead: dict[Object, things.Thing]) -> bool:
    """Returns whether it moved anything. A thing that is moved to a collection takes its other objects along."""
    has_moved = False
    for collection in (scene.collection, *scene.collection.children_recursive):
        if names.SEASONS in collection or not collection.is_editable:
            continue
        for obj in _strays(collection):
            thing = by_lead.get(things.lead_of(obj), [])
            if obj in thing and len({looks.mask_of(each) for each in thing}) > 1:
                _gather(collection, obj, thing)
                has_moved = True
    if has_moved:
        seasons.exclude_other_seasons(scene)
    return has_moved


def _strays(collection: Collection) -> list[Object]:
    """Those that show in other seasons than their own."""
    found = [obj for obj in collection.objects if things.is_member(obj) and looks.mask_of(obj) != seasons.ALL_YEAR]
    for child in _seasonal_children(collection):
        found += [obj for obj in child.objects if things.is_member(obj) and looks.mask_of(obj) != child[names.SEASONS]]
    return found


def _seasonal_children(collection: Collection) -> list[Collection]:
    return [child for child in collection.children if names.SEASONS in child and names.CATEGORY not in child]


def _gather(collection: Collection, stray: Object, thing: things.Thing) -> None:
    inside = {collection, *_seasonal_children(collection)}
    elsewhere = set(stray.users_collection) - inside
    was_moved = not any(names.SEASONS in other for other in elsewhere)
    for obj in things.scope(stray, thing):
        home = _home(collection, looks.mask_of(obj))
        for other in (before := set(obj.users_collection)) - {home}:
            if other in inside or (was_moved and names.SEASONS in other):
                other.objects.unlink(obj)
        if home not in before:
            home.objects.link(obj)


def _home(collection: Collection, mask: int) -> Collection:
    home = next((child for child in _seasonal_children(collection) if child[names.SEASONS] == mask), None)
    if home is None:
        home = bpy.data.collections.new(f"{collection.name}: {seasons.label(mask)}")
        home[names.SEASONS] = mask
        collection.children.link(home)
    return home
