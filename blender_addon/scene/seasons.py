"""Seasons as view layers, each of which excludes the collections that lack its season."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from bpy.types import Collection, LayerCollection, Scene, ViewLayer, Window

from .. import names

NAMES = ("Spring", "Summer", "Autumn", "Winter")
SUMMER = 1
ALL_YEAR = 0b1111


def indices(mask: int) -> list[int]:
    return [season for season in range(4) if mask >> season & 1]


def label(mask: int) -> str:
    return "All Year" if mask == ALL_YEAR else " + ".join(NAMES[season] for season in indices(mask))


def layer_of(scene: Scene, season: int) -> ViewLayer | None:
    """A season's own view layer, even if it was renamed; or None."""
    own = (layer for layer in scene.view_layers if layer.get(names.IS_SEASON_LAYER))
    return next((layer for layer in own if layer.get(names.SEASON) == season), None)


def layers(scene: Scene) -> dict[int, ViewLayer]:
    """The view layer of each season that has one."""
    return {season: layer for season in range(4) if (layer := layer_of(scene, season))}


def available(scene: Scene) -> list[int]:
    return list(layers(scene))


def collection_mask(scene: Scene) -> int:
    """The seasons that the scene's collections are for. Appending brings collections but no view layers."""
    return reduce(or_, (collection.get(names.SEASONS, 0) for collection in scene.collection.children_recursive), 0)


def add_layers(scene: Scene, active: ViewLayer, mask: int) -> None:
    """Give each imported season a view layer, and hide the other seasons' collections in every layer."""
    added = []
    for season in indices(mask):
        layer = layer_of(scene, season) or scene.view_layers.get(NAMES[season])
        if layer is None:
            layer = scene.view_layers.new(NAMES[season])
            layer.use = False
            added.append(layer)
        layer[names.SEASON], layer[names.IS_SEASON_LAYER] = season, True
    exclude_other_seasons(scene)
    for layer in added:
        _copy_visibility(active.layer_collection, layer.layer_collection)


def exclude_other_seasons(scene: Scene) -> None:
    """A layer of the user's own gets a season too, or it would show four stacked. Nothing is ever un-excluded."""
    imported = available(scene) or indices(collection_mask(scene))
    for layer in scene.view_layers if imported else ():
        if names.SEASON not in layer:
            layer[names.SEASON] = SUMMER if SUMMER in imported else imported[0]
        for child in _seasonal_children(layer.layer_collection):
            if not child.exclude and not child.collection[names.SEASONS] >> layer[names.SEASON] & 1:
                child.exclude = True


def excluded_by_artist(scene: Scene) -> set[Collection]:
    """The collections of a season that are unticked, on their own, in a view layer of that season."""
    return {
        child.collection
        for layer in scene.view_layers
        for parent in _included(layer.layer_collection)
        for child in parent.children
        if child.exclude and child.collection.get(names.SEASONS, 0) >> layer.get(names.SEASON, SUMMER) & 1
    }


def _included(layer_collection: LayerCollection) -> Iterator[LayerCollection]:
    yield layer_collection
    for child in layer_collection.children:
        yield from () if child.exclude else _included(child)


def _seasonal_children(layer_collection: LayerCollection) -> Iterator[LayerCollection]:
    for child in layer_collection.children:
        if names.SEASONS in child.collection:
            yield child
        else:
            yield from _seasonal_children(child)


def _copy_visibility(source: LayerCollection, target: LayerCollection) -> None:
    """A new view layer would otherwise bring back everything that the user had excluded."""
    for old, new in zip(source.children, target.children, strict=True):
        if names.SEASONS not in old.collection:
            for setting in ("exclude", "hide_viewport", "holdout", "indirect_only"):
                if getattr(new, setting) != getattr(old, setting):
                    setattr(new, setting, getattr(old, setting))
            _copy_visibility(old, new)


def show(scene: Scene, window: Window | None, season: int) -> None:
    """Make a season's layer the active one, and render it in place of the last."""
    layer = layers(scene)[season]
    if window:
        previous, window.view_layer = window.view_layer, layer
        previous.use = False
        # Selection is kept per layer, and a path being edited should stay selected.
        if (active := previous.objects.active) and active.name in layer.objects:
            layer.objects.active = active
            active.select_set(active.select_get(view_layer=previous), view_layer=layer)
    for other in layers(scene).values():
        other.use = other == layer
