"""What was imported of a track. What the scene lacks of that, the artist has deleted."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Collection

from trackside import _core

from .. import names
from . import tables
from .tables import NO_IDS, Ids, Table

SLACK = 0.1
"""Regions whose edges differ by less than this share of their size are the same one."""


@dataclass(eq=False)
class Import:
    options: dict[str, Any]
    """The arguments of its request."""
    region: list[float] | None
    """The box round its ground, unless it took all of the source."""
    seasons: int = 0
    """Those in which it brought something."""
    fixtures: list[str] = field(default_factory=list)
    ids: Ids = field(default_factory=lambda: NO_IDS)
    """Sorted, like the two below."""
    added: Ids = field(default_factory=lambda: NO_IDS)
    removed: Ids = field(default_factory=lambda: NO_IDS)
    """By its race, until a later import ends that."""

    @property
    def route(self) -> int | None:
        return self.options.get("route")

    def is_deleted(self, showing: Table, fixtures: set[str], season: int) -> bool:
        """Whether the artist has deleted all of it, or all that they can see in a season."""
        if not len(self.ids):
            return fixtures.isdisjoint(self.fixtures)
        return not tables.seasons_in(showing[self.ids]) & (self.seasons & 1 << season or self.seasons)

    def has_region_of(self, other: "Import") -> bool:
        if not self.region or not other.region:
            return self.region == other.region
        return bool(np.abs(np.subtract(self.region, other.region)).max() <= SLACK * _size(other.region))

    def is_like(self, other: "Import") -> bool:
        is_filtered_alike = all(self.options.get(key) == other.options.get(key) for key in ("only", "without"))
        return is_filtered_alike and self.has_region_of(other)

    def is_covered_by(self, later: "Import", source: _core.Scene) -> bool:
        """Whether a later import is this one again, or a wider one, and no mere neighbour."""
        if not later.region or not self.region:
            return not later.region
        west, south, east, north = np.add(self.region, (0.5, 0.5, -0.5, -0.5))
        is_within = np.all(np.greater_equal((west, south, *later.region[2:]), (*later.region[:2], east, north)))
        corners = ((west, south), (west, north), (east, south), (east, north))
        return bool(is_within) and (later.has_region_of(self) or all(map(source.covers, corners)))

    def overlaps(self, other: "Import") -> bool:
        if not self.region or not other.region:
            return True
        return bool(np.less(self.region[:2] + other.region[:2], other.region[2:] + self.region[2:]).all())

    def is_finer_than(self, other: "Import") -> bool:
        """Whether it may have asked for more of something that both have."""
        own, others = (USUAL | each.options for each in (self, other))
        is_finer = own["lod"] < others["lod"] or own["texture_limit"] > others["texture_limit"]
        return bool(is_finer or others["lod_distance"])


USUAL: dict[str, Any] = {"lod": 0, "lod_distance": None, "texture_limit": 1024}
_FACTS, _LISTS = ("options", "region", "seasons", "fixtures"), ("ids", "added", "removed")


def _size(region: list[float]) -> float:
    return max(region[2] - region[0], region[3] - region[1])


@dataclass
class History:
    imports: list[Import] = field(default_factory=list)
    made: Table = field(default_factory=lambda: Table.of([]))
    retired: Ids = field(default_factory=lambda: NO_IDS)
    """What ended races had added, which stays hidden until an import asks for it."""

    @classmethod
    def read(cls, roots: Iterable[Collection]) -> "History":
        stored = [root[names.HISTORY] for root in roots if names.HISTORY in root]
        imports = [
            Import(**json.loads(each["facts"]) | {name: _ids(each[name]) for name in _LISTS})
            for history in stored
            for each in history["imports"]
        ]
        made = Table.of((_ids(each["ids"]), np.frombuffer(each["parts"], "<u4")) for each in stored)
        return cls(imports, made, tables.union(_ids(each["retired"]) for each in stored))

    def write(self, root: Collection) -> None:
        imports = [
            {"facts": json.dumps({name: getattr(each, name) for name in _FACTS})}
            | {name: getattr(each, name).tobytes() for name in _LISTS}
            for each in self.imports
        ]
        made = {"ids": self.made.ids.tobytes(), "parts": self.made.parts.tobytes()}
        root[names.HISTORY] = {"imports": imports, "retired": self.retired.tobytes(), **made}

    def add(self, new: Import, source: _core.Scene) -> None:
        """It stands in for the imports that it repeats, so the history does not grow with each update."""
        for old in self.imports.copy():
            has_no_other_race = old.route == new.route or not len(old.added) + len(old.removed)
            has_more = old.seasons & ~new.seasons or not tables.contains(new.ids, old.ids).all()
            if has_no_other_race and not has_more and old.is_covered_by(new, source):
                new.fixtures = sorted({*new.fixtures, *old.fixtures})
                new.added, new.removed = (
                    tables.union(pair) for pair in ((old.added, new.added), (old.removed, new.removed))
                )
                self.imports.remove(old)
        self.imports.append(new)


def _ids(stored: bytes) -> Ids:
    return np.frombuffer(stored, "<u8")
