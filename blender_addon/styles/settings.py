"""Blender's properties for a style, made from the core's declaration of its settings."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy import props
from bpy.types import Context, Object

from trackside import spline

from .. import units
from . import atlases, library, marks, posing, standing
from .groups import SettingGroup, style_of

BLOCK_TYPES = {"object": Object, "material": bpy.types.Material, "collection": bpy.types.Collection}
"""For each unit that is the name of a data-block, the type that Blender points to instead."""
LONGEST = 1e9
"""In the scene's units. A length's own range is in metres, so `_keep_in_range` sees to it."""


class TRACKSIDE_PG_link(bpy.types.PropertyGroup):
    object: props.PointerProperty(type=Object, name="Object", description="An object that goes with the curve")


def _links(name: str, description: str) -> object:
    """Pointers, so that appending a curve brings the objects along."""
    return props.CollectionProperty(type=TRACKSIDE_PG_link, name=name, description=description)


BOOKKEEPING: dict[str, dict[str, object]] = {
    "Style": {
        "version": props.IntProperty(
            name="Version", description="The version of the style format; 0 for no style", options=set()
        ),
        "outputs": _links("Outputs", "The objects built from the style"),
        "members": _links("Members", "The children of its modules"),
        "rooms": _links("Rooms", "The strips by which its layers clear props and press terrain"),
        "replaces": props.StringProperty(
            name="Replaces", description="Marks the objects that Re-lay hid for this curve"
        ),
    },
    "Layer": {
        "identity": props.StringProperty(
            name="Identity", description="Ties the layer to its outputs", options={"HIDDEN"}
        )
    },
    "Module": {
        "is_posed": props.BoolProperty(
            name="Posed", description="Its axes were guessed, as they will be for the next module", options={"HIDDEN"}
        ),
        "stands": props.BoolProperty(
            name="Stands", description="A model of the track is raised to stand on the curve", options={"HIDDEN"}
        ),
    },
}
"""Properties that belong to one curve and not to its style, by group."""


def _source_changed(group: SettingGroup, stands: bool = False) -> None:
    """An imported object stands for its model: a scatter's own mesh is bare points."""
    rise = standing.rise_of(group.source) if group.source and stands else (0, 0, 0)
    if group.source and (module := library.as_module(group.source, rise=rise)) != group.source:
        group.source = module


def _modules_of(row: SettingGroup) -> Any:
    return row.id_data.path_resolve(row.path_from_id().rpartition(".")[0])


def _module_changed(row: SettingGroup) -> None:
    picked, is_free = row.source, row.is_posed or not any(map(row.is_property_set, ("forward", "up")))
    row.stands |= is_free
    _source_changed(row, row.stands)
    if picked and is_free:
        posing.pose(row, picked, as_points=_modules_of(row).shape == "POINT")


def _override_changed(row: SettingGroup) -> None:
    _source_changed(row, any(each.stands for each in _modules_of(row).sources))


def _axis_changed(row: SettingGroup) -> None:
    row.is_posed = False


def _keep_in_range(setting: dict[str, Any], group: SettingGroup) -> None:
    low, high = units.to_scene(setting["range"])
    value = np.array(getattr(group, setting["name"]))
    if not np.allclose(kept := value.clip(low, high), value, 1e-6, 0):
        setattr(group, setting["name"], kept.tolist())


REACTIONS = {
    ("Module", "source"): _module_changed,
    ("Override", "source"): _override_changed,
    ("Module", "forward"): _axis_changed,
    ("Module", "up"): _axis_changed,
    ("Component", "material"): atlases.material_changed,
    ("Component", "rows"): atlases.grid_changed,
    ("Component", "columns"): atlases.grid_changed,
    ("Component", "frame"): atlases.frame_changed,
}


def _on_change(react: Callable[[SettingGroup], None] | None) -> Callable[[SettingGroup, Context], None]:
    def update(group: SettingGroup, context: Context) -> None:
        group.id_data.update_tag(refresh={"OBJECT"})
        if react:
            react(group)

    return update


def _can_be_source(group: SettingGroup, obj: Object) -> bool:
    is_ours = any(mark in obj for mark in (marks.OUTPUT, marks.ROOM, marks.STANDS_IN_FOR))
    return obj != group.id_data and not is_ours and obj.type not in {"CAMERA", "ARMATURE", "LATTICE"}


def _layer_names(group: SettingGroup, context: Context, text: str) -> list[str]:
    return [layer.name for layer in style_of(group.id_data).layers]


def _items(setting: dict[str, Any]) -> list[tuple[str, str, str]]:
    return [(choice["word"].upper(), choice["label"], choice["help"]) for choice in setting["choices"]]


def _number(setting: dict[str, Any], options: dict[str, Any]) -> object:
    is_whole, unit, is_vector = setting["kind"] == "integer", setting["unit"], setting["size"] > 1
    convert: Callable[[float], float] = int if is_whole else math.radians if unit == "angle" else float
    options["default"] = list(map(convert, setting["default"])) if is_vector else convert(setting["default"])
    options["min"], options["max"] = map(convert, setting["range"])
    options["soft_min"], options["soft_max"] = map(convert, setting["slider"] or setting["range"])
    if setting["step"]:
        options["step"] = setting["step"] if is_whole else 100 * setting["step"]
    if unit == "length":
        options |= {"unit": "LENGTH", "precision": 3, "max": max(options["max"], LONGEST)}
    elif unit != "plain":
        options["subtype"] = "EULER" if unit == "angle" and is_vector else unit.upper()
    if is_vector:
        return (props.IntVectorProperty if is_whole else props.FloatVectorProperty)(size=setting["size"], **options)
    return (props.IntProperty if is_whole else props.FloatProperty)(**options)


def _property(group: str, setting: dict[str, Any]) -> object:
    kind, unit = setting["kind"], setting["unit"]
    options: dict[str, Any] = {"name": setting["label"], "description": setting["help"]}
    if kind == "group" and unit != "json":
        return (props.PointerProperty if setting["size"] else props.CollectionProperty)(type=_group(setting), **options)
    # No setting can be animated: a render reads only the shape of a curve anew.
    options["options"] = set()
    options["update"] = _on_change(
        REACTIONS.get((group, setting["name"]), _source_changed if unit == "object" else None)
    )
    if unit == "length":
        options["update"] = _on_change(partial(_keep_in_range, setting))
    if unit == "json":
        return props.StringProperty(default="[]", **options)
    if unit in BLOCK_TYPES:
        options |= {"poll": _can_be_source} if unit == "object" else {}
        return props.PointerProperty(type=BLOCK_TYPES[unit], **options)
    if kind == "text":
        options |= {"search": _layer_names} if unit == "layer" else {}
        return props.StringProperty(default=setting["default"], **options)
    if kind == "choice":
        return props.EnumProperty(items=_items(setting), default=setting["default"].upper(), **options)
    if kind == "flag":
        return props.BoolProperty(default=setting["default"], **options)
    return _number(setting, options)


GROUPS: dict[str, type[SettingGroup]] = {}
"""By their names in the core, each after the groups that it holds."""


def _group(declaration: dict[str, Any]) -> type[SettingGroup]:
    name, settings = declaration["group"], declaration["settings"]
    if name not in GROUPS:
        properties = {setting["name"]: _property(name, setting) for setting in settings}
        for rows in (setting for setting in settings if setting["size"] is None and setting["unit"] != "json"):
            properties[f"active_{rows['name']}"] = props.IntProperty(
                name=rows["group"], description="The row being edited", min=0, options=set()
            )
        members = {"__annotations__": properties | BOOKKEEPING.get(name, {}), "core_name": name, "declared": settings}
        GROUPS[name] = type(f"TRACKSIDE_PG_{name.lower()}", (SettingGroup,), members | {"__module__": __name__})
    return GROUPS[name]


def choices(group: str, name: str) -> list[tuple[str, str, str]]:
    """The items of a setting, for an operator that takes the same argument."""
    return _items(next(setting for setting in GROUPS[group].declared if setting["name"] == name))


_group(spline.schema())

classes = (TRACKSIDE_PG_link, *GROUPS.values())


def register() -> None:
    Object.trackside_style = props.PointerProperty(  # type: ignore[attr-defined]
        type=GROUPS["Style"], name="Style", description="What Trackside builds along this curve"
    )


def unregister() -> None:
    del Object.trackside_style  # type: ignore[attr-defined]
