"""Showing in each season what the user's own view layer shows."""

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import LayerCollection, ViewLayer

from .. import names

SWITCHES = ("exclude", "holdout", "indirect_only")


@contextmanager
def following(active: ViewLayer, layer: ViewLayer) -> Iterator[None]:
    """For a while, a season's layer has the active one's switches, except on collections that the two do not share."""
    if layer == active:
        yield
        return
    # Excluding a collection switches its children too, and forgets which of its objects were hidden.
    before = [(child, _switches(child)) for child in _descendants(layer.layer_collection)]
    hidden = [obj for obj in layer.objects if obj and obj.hide_get(view_layer=layer)]
    try:
        _follow(active.layer_collection, layer.layer_collection, active.get(names.SEASON), layer[names.SEASON])
        yield
    finally:
        for child, switches in before:
            _switch(child, switches)
        for obj in hidden:
            obj.hide_set(True, view_layer=layer)


def _follow(source: LayerCollection, target: LayerCollection, source_season: int | None, season: int) -> None:
    for theirs, ours in zip(source.children, target.children, strict=True):
        mask = ours.collection.get(names.SEASONS)
        if mask is not None and not mask >> season & 1:
            _switch(ours, {"exclude": True})
        elif mask is None or (source_season is not None and mask >> source_season & 1):
            _switch(ours, _switches(theirs))
            _follow(theirs, ours, source_season, season)
        elif target.exclude:
            _switch(ours, {"exclude": True})


def _descendants(parent: LayerCollection) -> Iterator[LayerCollection]:
    for child in parent.children:
        yield child
        yield from _descendants(child)


def _switches(child: LayerCollection) -> dict[str, bool]:
    return {name: getattr(child, name) for name in SWITCHES}


def _switch(child: LayerCollection, switches: dict[str, bool]) -> None:
    for name, value in switches.items():
        if getattr(child, name) != value:
            setattr(child, name, value)
