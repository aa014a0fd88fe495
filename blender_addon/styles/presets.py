"""Giving a curve a preset without losing the layers that the artist made or changed."""

from functools import cache
from typing import Any

from bpy.types import Object

from trackside import spline

from . import document, outputs
from .groups import SettingGroup, has_style, style_of

PLACEMENT = (
    "ground",
    "conform",
    "side_offset",
    "height_offset",
    "trim_start",
    "trim_end",
    "flip",
    "smooth_arcs",
    "close_loops",
)
"""The settings that say where a style lies on its curve, which is no part of a preset."""


@cache
def _stock_layers() -> list[dict[str, Any]]:
    """The settings in use of every layer of every preset."""
    layers = (layer for name in spline.PRESETS for layer in spline.preset(name)["layers"])
    return [_in_use(layer) for layer in layers]


def _in_use(layer: dict[str, Any]) -> dict[str, Any]:
    (complete,) = spline.loads({"layers": [layer]})["layers"]
    return {name: value for name, value in complete.items() if name not in document.LAYER_KINDS - {complete["kind"]}}


def _is_stock(curve: Object, layer: SettingGroup, settings: dict[str, Any]) -> bool:
    """Whether a layer and what it builds are as some preset made them."""
    return _in_use(settings) in _stock_layers() and not any(map(outputs.is_edited, outputs.of_layer(curve, layer)))


def apply(curve: Object, preset: dict[str, Any], find: document.Finder) -> None:
    """The preset's layers take the place of those of earlier presets."""
    style = style_of(curve)
    layers = list(style.layers) if has_style(curve) else []
    solids = [layer for layer in layers if layer.kind != "DECALS"]
    has_rules = bool(preset["junctions"]["rules"])
    if has_rules and len(preset["layers"]) == 1 and solids:
        # Such a preset is about how barriers meet, and its one layer only stands in for a barrier.
        for layer in solids:
            layer.cuts = True
        document.update(style, {"junctions": preset["junctions"]}, find)
        return
    settings = document.read(curve).style["layers"] if layers else []
    stock = [index for index, own in enumerate(layers) if _is_stock(curve, own, settings[index])]
    if len(stock) == len(layers):
        placement = {name: getattr(style, name) for name in PLACEMENT}
        document.write(curve, preset, find)
        for name, value in placement.items():
            setattr(style, name, value)
        return
    for index in reversed(stock):
        style.layers.remove(index)
    kept = [_in_use(own) for index, own in enumerate(settings) if index not in stock]
    for layer in (layer for layer in preset["layers"] if _in_use(layer) not in kept):
        document.update(document.add_layer(curve, layer["name"], layer["kind"].upper()), layer, find)
    if has_rules:
        document.update(style, {"junctions": preset["junctions"]}, find)
