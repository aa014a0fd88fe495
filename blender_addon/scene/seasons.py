"""Seasons as view layers, each of which excludes the collections that lack its season."""

from collections.abc import Iterator
from typing import Any

from .. import names

NAMES = ("Spring", "Summer", "Autumn", "Winter")
SUMMER = 1
ALL_YEAR = 0b1111


def indices(mask: int) -> list[int]:
    return [season for season in range(4) if mask >> season & 1]


def label(mask: int) -> str:
    return "All Year" if mask == ALL_YEAR else " + ".join(NAMES[season] for season in indices(mask))


def layer_of(scene: Any, season: int) -> Any:
    """A season's own view layer, even if it was renamed; or None."""
    own = (layer for layer in scene.view_layers if layer.get(names.IS_SEASON_LAYER))
    return next((layer for layer in own if layer.get(names.SEASON) == season), None)


def available(scene: Any) -> list[int]:
    return [season for season in range(4) if layer_of(scene, season)]


def add_layers(scene: Any, active: Any, mask: int) -> None:
    """Give each imported season a view layer, and make the user's own layers show one season, not four stacked."""
    wanted = indices(mask)
    for season in wanted:
        layer = layer_of(scene, season) or scene.view_layers.get(NAMES[season])
        if layer is None:
            layer = scene.view_layers.new(NAMES[season])
            layer.use = False
            _copy_visibility(active.layer_collection, layer.layer_collection)
        layer[names.SEASON], layer[names.IS_SEASON_LAYER] = season, True
    default = SUMMER if SUMMER in wanted else wanted[0]
    for layer in scene.view_layers:
        if names.SEASON not in layer:
            layer[names.SEASON] = default


def _copy_visibility(source: Any, target: Any) -> None:
    """A new view layer would otherwise bring back everything that the user had excluded."""
    for old, new in zip(source.children, target.children, strict=True):
        for setting in ("exclude", "hide_viewport", "holdout", "indirect_only"):
            if names.SEASONS not in old.collection and getattr(new, setting) != getattr(old, setting):
                setattr(new, setting, getattr(old, setting))
        _copy_visibility(old, new)


def exclude_other_seasons(scene: Any, under: Any = None) -> None:
    """Bring every view layer in line with its season; only within the collection `under`, if that is given."""
    within = set(under.children_recursive) if under else None
    for layer in scene.view_layers:
        season = layer.get(names.SEASON)
        for child in _seasonal_children(layer.layer_collection) if season is not None else ():
            exclude = not child.collection[names.SEASONS] >> season & 1
            if child.exclude != exclude and (within is None or child.collection in within):
                child.exclude = exclude


def _seasonal_children(layer_collection: Any) -> Iterator[Any]:
    for child in layer_collection.children:
        if names.SEASONS in child.collection:
            yield child
        elif not child.exclude:
            yield from _seasonal_children(child)


def show(scene: Any, window: Any, season: int) -> None:
    """Make a season's layer the active one, and render it in place of the last."""
    layer = layer_of(scene, season)
    if window:
        window.view_layer.use = False
        window.view_layer = layer
    render_only(scene, layer)


def render_only(scene: Any, active: Any) -> None:
    """Blender renders every enabled layer, but shows and saves only the first."""
    for layer in scene.view_layers:
        if layer == active or layer.get(names.IS_SEASON_LAYER) or len(scene.view_layers) == len(available(scene)) + 1:
            layer.use = layer == active
