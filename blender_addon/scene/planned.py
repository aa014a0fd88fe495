"""A plan's placements by id. A reader may list one in several groups: once for each season's file, or for each part."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackside import _core

from . import looks, tables
from .looks import BuiltModel
from .tables import Flags, Ids, Table


@dataclass(frozen=True)
class Part:
    """A model that stands at a placement."""

    model: BuiltModel
    mask: int
    category: tuple[str, ...]

    @property
    def role(self) -> int:
        return looks.role(self.model.look.is_decal, self.model.only_in)


@dataclass(frozen=True, eq=False)
class Outfit:
    """All that stands at a placement."""

    parts: list[Part]
    group: _core.Group
    """The one that has its place."""

    @property
    def triangles(self) -> int:
        return max(part.model.look.triangles for part in self.parts)


class Planned:
    def __init__(self, source: _core.Scene, models: dict[int, BuiltModel]) -> None:
        """A model that could not be read is not among the `models`, and is left out."""
        self._groups, self._parts = [], []
        self.damaged: list[Ids] = []
        # A group that bends comes first, so that it is the one that places what it shares.
        for group in sorted(source.groups(), key=lambda group: not group.is_run):
            category, shown = tuple(group.category), group.shown
            parts = [Part(models[index], mask, category) for index, mask in shown if index in models]
            if len(parts) < len(shown):
                self.damaged.append(group.ids())
            if parts:
                self._groups.append(group)
                self._parts.append(parts)
        self._ids = [group.ids() for group in self._groups]
        self.table = Table.of(zip(self._ids, map(_bits, self._parts), strict=True))

    def _sort(self, keys: list[Ids]) -> tuple[list[Outfit], list[NDArray[np.intp]]]:
        """Placements with equal keys are one. Gives the outfits, and for each group the outfit of each placement."""
        sizes = list(map(len, keys))
        owners = np.repeat(np.arange(len(keys)), sizes)
        _, placements = np.unique(np.concatenate([tables.NO_IDS, *keys]), return_inverse=True)
        # Each set of groups has a sum of its own.
        weights = np.frombuffer(random.Random(0).randbytes(8 * len(keys)), np.uint64)
        sums = np.zeros(len(placements), np.uint64)
        np.add.at(sums, placements, weights[owners])
        _, numbers = np.unique(sums[placements], return_inverse=True)
        members: list[list[int]] = [[] for _ in range(numbers.max(initial=-1) + 1)]
        for pair in tables.union([(numbers * len(keys) + owners).astype(np.uint64)]).tolist():
            members[pair // len(keys)].append(pair % len(keys))
        outfits = [Outfit([part for k in own for part in self._parts[k]], self._groups[own[0]]) for own in members]
        return outfits, np.split(numbers, np.cumsum(sizes)[:-1])

    def lots(self, wanted: Ids) -> Iterator[tuple[Outfit, Flags | None]]:
        """The `wanted` placements that can share objects, and which of their group's they are unless they are all."""
        # Seasons can share a point only if they give it the same tint.
        outfits, numbers = self._sort([ids + group.tints() for ids, group in zip(self._ids, self._groups, strict=True)])
        wants_all = len(wanted) == len(self.table.ids)
        for group, ids, own in zip(self._groups, self._ids, numbers, strict=False):
            is_wanted = wants_all or tables.contains(wanted, ids)
            for number in sorted(set(own.tolist())):
                if outfits[number].group is group and (chosen := is_wanted & (own == number)).any():
                    yield outfits[number], None if chosen.all() else chosen

    def _by_id(self, values: list[NDArray[Any]], dtype: type) -> NDArray[Any]:
        result: NDArray[Any] = np.zeros(len(self.table.ids), dtype)
        for ids, own in zip(self._ids, values, strict=False):
            result[np.searchsorted(self.table.ids, ids)] = own
        return result

    def outfits(self) -> tuple[list[Outfit], NDArray[np.intp]]:
        """Every outfit, and the number of each placement's in the order of the table."""
        outfits, numbers = self._sort(self._ids)
        return outfits, self._by_id(numbers, np.intp)

    def runs(self) -> list[_core.Group]:
        return [group for group in self._groups if group.is_run]

    def lies_inside(self) -> Flags:
        """In the order of the table."""
        return self._by_id([group.lies_inside() for group in self._groups], bool)


def _bits(parts: list[Part]) -> int:
    bits = 0
    for part in parts:
        bits |= looks.parts(part.role, part.mask)
    return bits
