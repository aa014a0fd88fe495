"""Writing an output's settings without undoing the artist's changes to them.

Each output records what the style last asked for. A setting is written only when the style asks for something else.
"""

from collections.abc import Sequence
from typing import Any

from bpy.types import Collection, Material, Object

from . import marks


def _record(obj: Object) -> Any:
    if marks.WRITTEN not in obj:
        obj[marks.WRITTEN] = {}
    return obj[marks.WRITTEN]


def switch(obj: Object, name: str, wanted: bool | str) -> None:
    record = _record(obj)
    if record.get(name) != wanted:
        record[name] = wanted
        if getattr(obj, name) != wanted:
            setattr(obj, name, wanted)


def is_changed(obj: Object, name: str) -> bool:
    now = getattr(obj, name)
    return bool(obj.get(marks.WRITTEN, {}).get(name, now) != now)


def adopt(obj: Object, switches: dict[str, bool], homes: Sequence[Collection]) -> None:
    """Record that an output is as the style asked, with these as the switches that it asks for."""
    slots = {str(index): slot.material for index, slot in enumerate(obj.material_slots)}
    obj[marks.WRITTEN] = switches | {"materials": slots, "collections": _names(homes)}


def _names(homes: Sequence[Collection]) -> str:
    """The scene's own collection is no data-block, and cannot be pointed to."""
    return "\n".join(home.name_full for home in homes)


def _last_materials(obj: Object) -> list[Material | None] | None:
    last = obj.get(marks.WRITTEN, {}).get("materials")
    return None if last is None else [last[str(index)] for index in range(len(last))]


def own_materials(obj: Object) -> dict[int, Material | None]:
    """By slot, the materials that the artist put there."""
    if (last := _last_materials(obj)) is None:
        return {}
    slots = enumerate(slot.material for slot in obj.material_slots)
    return {index: material for index, material in slots if material != (last[index] if index < len(last) else None)}


def materials(obj: Object, wanted: Sequence[Material | None], is_override: bool) -> list[Material | None]:
    """The materials to give an output: those wanted, but for the artist's own. A new override replaces those too."""
    last, own = _last_materials(obj), own_materials(obj)
    if last != list(wanted):
        _record(obj)["materials"] = {str(index): material for index, material in enumerate(wanted)}
        own = {} if is_override else own
    count = max([len(wanted), *(index + 1 for index in own)])
    return [own.get(index, wanted[index] if index < len(wanted) else None) for index in range(count)]


def collections(obj: Object, present: Sequence[Collection], wanted: Sequence[Collection]) -> None:
    """Follow the curve from one collection to another, and stay in any that the artist chose."""
    record = _record(obj)
    last = record.get("collections", "")
    if last == _names(wanted) and present:
        return
    for home in set(wanted).difference(present):
        home.objects.link(obj)
    for home in set(present).difference(wanted):
        if home.name_full in last.split("\n"):
            home.objects.unlink(obj)
    record["collections"] = _names(wanted)
