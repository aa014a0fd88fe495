"""The parts of many placements, by id. `looks.parts` says what the bits mean."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.uint64]
Parts = NDArray[np.uint32]
Flags = NDArray[np.bool_]

NO_IDS: Ids = np.empty(0, np.uint64)


def union(lists: Iterable[Ids]) -> Ids:
    """Sorted. `np.unique` hashes, which is slower, and its first call loads a large module."""
    ids = np.sort(np.concatenate([NO_IDS, *lists]))
    return ids[_starts(ids)]


def _starts(ordered: Ids) -> NDArray[np.intp]:
    """Where each different id first stands."""
    return np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]][: len(ordered)])


def find(ordered: Ids, ids: Ids) -> tuple[NDArray[np.intp], Flags]:
    """The place of each id among sorted ones, and whether it is there."""
    if not len(ordered):
        return np.zeros(len(ids), np.intp), np.zeros(len(ids), bool)
    places = np.searchsorted(ordered, ids).clip(max=len(ordered) - 1)
    return places, ordered[places] == ids


def contains(ordered: Ids, ids: Ids) -> Flags:
    return find(ordered, ids)[1]


def seasons_in(parts: Parts) -> int:
    """The seasons in which any of the parts shows."""
    every, mask = int(np.bitwise_or.reduce(parts, initial=0)), 0
    while every:
        every, mask = every >> 4, mask | every & 0b1111
    return mask


@dataclass(frozen=True)
class Table:
    ids: Ids
    """Sorted."""
    parts: Parts

    @classmethod
    def of(cls, rows: Iterable[tuple[Ids, Parts | int]]) -> "Table":
        listed = [(ids, np.broadcast_to(np.asarray(parts, np.uint32), len(ids))) for ids, parts in rows]
        ids = np.concatenate([NO_IDS, *(ids for ids, _ in listed)])
        parts = np.concatenate([np.empty(0, np.uint32), *(parts for _, parts in listed)])
        order = np.argsort(ids)
        order = order[parts[order] != 0]
        ids, parts = ids[order], parts[order]
        starts = _starts(ids)
        return cls(ids[starts], np.bitwise_or.reduceat(parts, starts) if len(ids) else parts)

    def __getitem__(self, ids: Ids) -> Parts:
        places, is_there = find(self.ids, ids)
        return (
            np.where(is_there, self.parts[places], 0).astype(np.uint32) if len(self.ids) else places.astype(np.uint32)
        )
