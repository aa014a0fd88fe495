"""Between the properties of a curve and the dictionary that the core reads and style files hold."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import bpy

from trackside import spline

from . import settings

VERSION: int = spline.loads({"layers": []})["version"]

Finder = Callable[[str, str], Any]
"""From the kind of a data-block, such as "Object", and its name, to the block or None."""


@dataclass
class Document:
    style: dict[str, Any] = field(default_factory=dict)
    blocks: dict[tuple[str, str], Any] = field(default_factory=dict)
    """What it names, by kind and name."""

    def named(self, kind: str) -> dict[str, Any]:
        return {name: block for (own_kind, name), block in self.blocks.items() if own_kind == kind}


@cache
def _fields(group: Any) -> list[tuple[str, str]]:
    """The name and the kind of each setting of a property group. A data-block's kind is its type."""

    def kind(prop: Any) -> str:
        if prop.type == "POINTER":
            is_block = issubclass(getattr(bpy.types, prop.fixed_type.identifier, object), bpy.types.ID)
            return str(prop.fixed_type.identifier) if is_block else "GROUP"
        if prop.identifier in {"variation", "phases"}:
            return "JSON"
        return "ANGLE" if prop.unit == "ROTATION" else str(prop.type)

    names = [name for name in group.__annotations__ if name not in settings.BOOKKEEPING and "active_" not in name]
    return [(name, kind(group.bl_rna.properties[name])) for name in names]


def _each(convert: Callable[[Any], Any], value: Any) -> Any:
    return [convert(part) for part in value] if hasattr(value, "__len__") else convert(value)


def _tidy(number: float) -> float:
    """Without the digits that single precision made up."""
    return float(f"{number:.7g}")


def _read(group: Any, document: Document, skip_unused: bool) -> dict[str, Any]:
    values: dict[str, Any] = {}
    unused: set[str] = set()
    if skip_unused and isinstance(group, settings.TRACKSIDE_PG_layer):
        unused = {name.lower() for name, _, _ in settings.KINDS if name != group.kind or not group.enabled}
    elif not skip_unused:
        # They belong to one curve's splines, and a style holds no path.
        unused = {"phases"}
    for name, kind in _fields(group.__class__):
        value = getattr(group, name)
        if name in unused or value is None:
            continue
        match kind:
            case "GROUP":
                value = _read(value, document, skip_unused)
            case "COLLECTION":
                # A row that has just been added has no module yet.
                value = [_read(row, document, skip_unused) for row in value if name != "sources" or row.source]
            case "Object" | "Material" | "Collection":
                document.blocks[kind, value.name_full] = value
                value = value.name_full
            case "ENUM":
                value = value.lower()
            case "JSON":
                value = json.loads(value)
            case "ANGLE":
                value = _each(lambda angle: _tidy(math.degrees(angle)), value)
            case "FLOAT":
                value = _each(_tidy, value)
            case "INT":
                value = _each(int, value)
        values[name] = value
    return values


def read(curve: Any, skip_unused: bool = False) -> Document:
    """The style of a curve. `skip_unused` leaves out the settings that build nothing at present."""
    document = Document()
    document.style = _read(curve.trackside_style, document, skip_unused)
    return document


def _write(group: Any, values: dict[str, Any], find: Finder) -> None:
    for name, kind in _fields(group.__class__):
        if name not in values:
            continue
        value = values[name]
        match kind:
            case "GROUP":
                _write(getattr(group, name), value, find)
                continue
            case "COLLECTION":
                getattr(group, name).clear()
                for row in value:
                    _write(getattr(group, name).add(), row, find)
                continue
            case "Object" | "Material" | "Collection":
                value = find(kind, value) if value else None
            case "ENUM":
                value = value.upper()
            case "JSON":
                value = json.dumps(value)
            case "ANGLE":
                value = _each(math.radians, value)
            case "INT":
                value = _each(lambda number: min(number, 2**31 - 1), value)
        setattr(group, name, value)


def write(curve: Any, style: dict[str, Any] | str | bytes, find: Finder) -> None:
    """Replace the style of a curve. One that the core refuses changes nothing."""
    _write(curve.trackside_style, spline.loads(style), find)
    start(curve)


def start(curve: Any) -> Any:
    """The style of a curve, which is an empty one if it had none."""
    style = curve.trackside_style
    style.version = style.version or VERSION
    if curve.type == "CURVES":
        # It would render as hair.
        curve.hide_render = True
    curve.update_tag(refresh={"OBJECT"})
    return style


def add_layer(curve: Any, name: str, kind: str) -> Any:
    style = start(curve)
    layer = style.layers.add()
    layer.name, layer.kind, style.active_layers = name, kind, len(style.layers) - 1
    return layer
