"""Between the properties of a curve and the dictionary that the core reads and style files hold."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from bpy.types import ID, Object

from trackside import spline

from .. import units
from .groups import SettingGroup, style_of
from .settings import GROUPS, choices

VERSION: int = spline.loads({"layers": []})["version"]
LAYER_KINDS = {kind.lower() for kind, _, _ in choices("Layer", "kind")}
"""A layer has a group of settings of each of these names, and uses one."""

Finder = Callable[[str, str], ID | None]
"""From the kind of a data-block, such as "Object", and its name, to the block or None."""


@dataclass
class Document:
    style: dict[str, Any] = field(default_factory=dict)
    blocks: dict[tuple[str, str], Any] = field(default_factory=dict)
    """The data-blocks that the style names, by kind and name."""

    def named(self, kind: str) -> dict[str, Any]:
        return {name: block for (own_kind, name), block in self.blocks.items() if own_kind == kind}


@cache
def fields(group: str) -> list[tuple[str, str]]:
    """The name of each setting of a group, and how its value is converted."""

    def conversion(setting: dict[str, Any]) -> str:
        if setting["unit"] in {"object", "material", "collection"}:
            return str(setting["unit"].title())
        if setting["unit"] in {"json", "angle", "length"}:
            return str(setting["unit"])
        return str(setting["kind"]) if setting["size"] else "list"

    return [(setting["name"], conversion(setting)) for setting in GROUPS[group].declared]


def _each(convert: Callable[[Any], Any], value: Any) -> Any:
    return [convert(part) for part in value] if hasattr(value, "__len__") else convert(value)


def _tidy(number: float) -> float:
    """Without the digits that single precision made up."""
    return float(f"{number:.7g}")


def _read(group: SettingGroup, document: Document, skip_unused: bool) -> dict[str, Any]:
    values: dict[str, Any] = {}
    unused: set[str] = set()
    unit = units.metres()
    if skip_unused and group.core_name == "Layer":
        unused = LAYER_KINDS - {group.kind.lower() if group.enabled else ""}
    elif not skip_unused:
        # Phases belong to one curve's splines, and a style holds no path.
        unused = {"phases"}
    for name, kind in fields(group.core_name):
        value = getattr(group, name)
        if name in unused or value is None:
            continue
        match kind:
            case "group":
                value = _read(value, document, skip_unused)
            case "list":
                # A row that has just been added has no module yet.
                value = [_read(row, document, skip_unused) for row in value if name != "sources" or row.source]
            case "Object" | "Material" | "Collection":
                document.blocks[kind, value.name_full] = value
                value = value.name_full
            case "choice":
                value = value.lower()
            case "json":
                value = json.loads(value)
            case "angle":
                value = _each(lambda angle: _tidy(math.degrees(angle)), value)
            case "length":
                # A length that was never set has its default, which is in metres.
                value = _each(_tidy, value if unit == 1 or not group.is_property_set(name) else units.to_metres(value))
            case "number":
                value = _each(_tidy, value)
            case "integer":
                value = _each(int, value)
        values[name] = value
    return values


def read(curve: Object, skip_unused: bool = False) -> Document:
    """The style of a curve. `skip_unused` leaves out the settings that build nothing at present."""
    document = Document()
    document.style = _read(style_of(curve), document, skip_unused)
    return document


def update(group: SettingGroup, values: dict[str, Any], find: Finder) -> None:
    """Set those settings of a group that `values` has."""
    for name, kind in fields(group.core_name):
        if name not in values:
            continue
        value = values[name]
        match kind:
            case "group":
                update(getattr(group, name), value, find)
                continue
            case "list":
                getattr(group, name).clear()
                for row in value:
                    update(getattr(group, name).add(), row, find)
                continue
            case "Object" | "Material" | "Collection":
                value = find(kind, value) if value else None
            case "choice":
                value = value.upper()
            case "json":
                value = json.dumps(value)
            case "angle":
                value = _each(math.radians, value)
            case "length":
                value = units.to_scene(value)
        setattr(group, name, value)


def fill_defaults(group: SettingGroup) -> None:
    """Make the sidebar show the lengths that were never set as they are meant, whatever the scene's unit."""
    units.fill_defaults(group)
    for name, kind in fields(group.core_name) if units.metres() != 1 else ():
        for inner in [getattr(group, name)] if kind == "group" else getattr(group, name) if kind == "list" else ():
            fill_defaults(inner)


def write(curve: Object, style: dict[str, Any] | str | bytes, find: Finder) -> None:
    """Replace the style of a curve. One that the core refuses changes nothing."""
    checked, own = spline.loads(style), style_of(curve)
    earlier = [(layer.name, layer.kind, layer.identity) for layer in own.layers]
    update(own, checked, find)
    # A new layer takes over the outputs of the old one of its name, or else of the next of its kind.
    for by_name in (True, False):
        for layer in (layer for layer in own.layers if not layer.identity):
            alike = (old for old in earlier if old[1] == layer.kind and (old[0] == layer.name or not by_name))
            if match := next(alike, None):
                earlier.remove(match)
                layer.identity = match[2]
    start(curve)


def start(curve: Object) -> SettingGroup:
    """The style of a curve, which is an empty one if it had none."""
    style = style_of(curve)
    style.version = style.version or VERSION
    if curve.type == "CURVES":
        # A Curves object would render as hair.
        curve.hide_render = True
    curve.update_tag(refresh={"OBJECT"})
    return style


def add_layer(curve: Object, name: str, kind: str) -> SettingGroup:
    style = start(curve)
    layer: SettingGroup = style.layers.add()
    layer.name, layer.kind, style.active_layers = name, kind, len(style.layers) - 1
    return layer
