"""What each placed object was imported as, so that an update can tell the artist's changes from its own."""

import functools
import json
import re
from dataclasses import dataclass, fields, replace

from bpy.types import Material, Mesh, Object

from trackside import _records

from .. import names
from . import seasons

STATES = (None, "GREY", "RESTORED")


@dataclass(frozen=True)
class Look:
    """A field is None where format version 1 did not record it."""

    name: str
    mesh: str
    """Its key, like each of the materials."""
    materials: list[str]
    material_names: list[str]
    is_decal: bool
    triangles: int
    texture_limit: int
    pivot: list[float] | None
    x_range: list[float] | None
    is_rigid: bool = False
    has_lamps: bool = False

    @functools.cached_property
    def text(self) -> str:
        return json.dumps({field.name: getattr(self, field.name) for field in fields(self)}, separators=(",", ":"))

    def as_run(self, is_rigid: bool) -> "Look":
        return replace(self, is_rigid=True) if is_rigid else self

    def is_coarser_than(self, other: "Look") -> bool:
        return self.triangles < other.triangles or self.texture_limit < other.texture_limit


@dataclass(eq=False)
class BuiltModel:
    """A model of the plan, with the mesh and the materials that were made for it."""

    look: Look
    mesh: Mesh
    materials: list[Material]
    is_tree: bool
    only_in: str | None
    lamps: list[_records.ModelLamp]


@functools.lru_cache(maxsize=4096)
def _parsed(text: str) -> Look:
    return Look(**json.loads(text))


def of(obj: Object) -> Look:
    return _parsed(obj[names.LOOK])


def is_decal(obj: Object) -> bool:
    return names.LOOK in obj and of(obj).is_decal


def mask_of(obj: Object) -> int:
    return int(obj.get(names.SEASONS, seasons.ALL_YEAR))


def role(is_decal: bool, only_in: str | None) -> int:
    """Which part of a placement something is: its solid or its decals, in each state of a level."""
    return is_decal + 2 * STATES.index(only_in)


def role_of(obj: Object) -> int:
    return role(is_decal(obj), obj.get(names.ONLY_IN))


def parts(role: int, mask: int) -> int:
    """A placement's parts are a set of bits, with four seasons for each role."""
    return mask << 4 * role


def parts_of(objects: list[Object]) -> int:
    return functools.reduce(int.__or__, (parts(role_of(obj), mask_of(obj)) for obj in objects), 0)


def plain_name(name: str) -> str:
    """Without what was added to keep it apart from others."""
    return re.sub(r"\.\d{3,}$", "", name).partition(" (")[0]
