"""What styled curves do to each other: they cut each other at junctions, and their decals keep apart in height."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackside import spline

from .sources import Module


@dataclass
class Recipe:
    """All that was read from one curve in order to build it."""

    name: str
    scene: int
    """Curves of different scenes never meet."""
    text: str
    splines: list[spline.Spline]
    origin: list[float]
    linear: NDArray[np.float64]
    modules: dict[str, Module]
    materials: dict[str, Any]
    aspects: dict[str, float]
    terrain: list[spline.Terrain] | None
    cuts: bool
    decal_box: NDArray[np.float64] | None
    """The corners in plan between which its decals lie, if it has any."""

    def library(self) -> dict[str, spline.Source]:
        return {name: module.source for name, module in self.modules.items()}

    def inputs(self) -> tuple[Any, ...]:
        """Equal for equal results. Where the curve stands counts only if anything around it does."""
        is_placed = self.terrain or self.cuts or self.decal_box is not None
        return self.text, self.splines, self.library(), self.terrain, self.aspects, self.origin if is_placed else None


@dataclass
class _Cover:
    """The decals of one curve."""

    place: tuple[int, str]
    box: NDArray[np.float64]
    layout: spline.Layout
    key: str


class Neighbours:
    """Curves go by session identifier. Methods that change anything return the other curves that must be rebuilt."""

    def __init__(self) -> None:
        self._networks: defaultdict[int, spline.Network] = defaultdict(spline.Network)
        self._entered: dict[int, tuple[tuple[int, str], tuple[Any, ...]]] = {}
        """The scene and the name under which each is in a network, and its inputs."""
        self._owners: dict[tuple[int, str], int] = {}
        self._changes: Counter[int] = Counter()
        self._covers: dict[int, _Cover] = {}

    def known(self) -> set[int]:
        return self._entered.keys() | self._covers.keys()

    def enter(self, uid: int, recipe: Recipe) -> set[int]:
        """Solve a curve's junctions again, if it has changed."""
        place, inputs = (recipe.scene, recipe.name), recipe.inputs()
        if not recipe.cuts:
            return self._leave(uid)
        if self._entered.get(uid) == (place, inputs):
            return set()
        met = self._leave(uid) if self._owners.get(place) != uid else set()
        # The curve that had this name has been renamed or deleted.
        if (earlier := self._owners.get(place, uid)) != uid:
            met |= self._leave(earlier) | {earlier}
        options: dict[str, Any] = {"ground": recipe.terrain, "origin": recipe.origin, "aspects": recipe.aspects}
        names = self._networks[recipe.scene].set(recipe.name, recipe.text, recipe.splines, recipe.library(), **options)
        self._entered[uid], self._owners[place] = (place, inputs), uid
        self._changes[uid] += 1
        return met | self._changed(recipe.scene, names)

    def forget(self, uid: int) -> set[int]:
        return self._leave(uid) | self._above(self._covers.pop(uid, None))

    def _leave(self, uid: int) -> set[int]:
        if uid not in self._entered:
            return set()
        (scene, name), _ = self._entered.pop(uid)
        del self._owners[scene, name]
        return self._changed(scene, self._networks[scene].remove(name))

    def _changed(self, scene: int, names: list[str]) -> set[int]:
        met = {self._owners[scene, name] for name in names}
        self._changes.update(met)
        return met

    def junctions(self, uid: int) -> list[spline.Junction]:
        if uid not in self._entered:
            return []
        (scene, name), _ = self._entered[uid]
        return self._networks[scene].junctions(name)

    def influence(self, uid: int, recipe: Recipe) -> tuple[Any, ...]:
        """Equal for as long as the others do the same to this curve."""
        return self._changes[uid], [cover.key for cover in self._beneath(uid, recipe)]

    def build(self, uid: int, recipe: Recipe) -> spline.Layout:
        return spline.build(
            recipe.text,
            recipe.splines,
            recipe.library(),
            ground=recipe.terrain,
            origin=recipe.origin,
            network=self._networks[recipe.scene] if recipe.cuts else None,
            name=recipe.name,
            beneath=[cover.layout for cover in self._beneath(uid, recipe)],
            aspects=recipe.aspects,
        )

    def cover(self, uid: int, recipe: Recipe, layout: spline.Layout) -> set[int]:
        """Note where a curve's decals now lie. Those of curves with later names give way to them."""
        old, new = self._covers.pop(uid, None), None
        if recipe.decal_box is not None:
            key = old.key if old and old.layout is layout else layout.decals_key
            new = self._covers[uid] = _Cover((recipe.scene, recipe.name), recipe.decal_box, layout, key)
        if old and new and (old.place, old.key) == (new.place, new.key):
            return set()
        return (self._above(old) | self._above(new)) - {uid}

    def _near(self, scene: int, box: NDArray[np.float64]) -> list[tuple[int, _Cover]]:
        covers = [(uid, cover) for uid, cover in self._covers.items() if cover.place[0] == scene]
        boxes = np.reshape([cover.box for _, cover in covers], (-1, 2, 2))
        overlapping = ((boxes[:, 0] <= box[1]) & (boxes[:, 1] >= box[0])).all(axis=1)
        return sorted((covers[index] for index in np.flatnonzero(overlapping)), key=lambda entry: entry[1].place)

    def _beneath(self, uid: int, recipe: Recipe) -> list[_Cover]:
        near = [] if recipe.decal_box is None else self._near(recipe.scene, recipe.decal_box)
        return [cover for other, cover in near if other != uid and cover.place[1] < recipe.name]

    def _above(self, cover: _Cover | None) -> set[int]:
        if cover is None:
            return set()
        return {uid for uid, other in self._near(cover.place[0], cover.box) if other.place > cover.place}
