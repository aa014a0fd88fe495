"""Merging a plan into a scene: placing what is new, refitting what is there, and leaving out what was deleted."""

import enum
import json
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene, ViewLayer

from trackside import _core, _records

from .. import names, units
from ..styles.track_modules import TrackModules
from ..wording import counted
from . import earlier, holdings, patched_roads, races, scatters, seasons, stretches, tables, things
from .blocks import Ledger
from .dressing import Dresser
from .history import History, Import
from .holdings import Holding
from .homes import Homes
from .looks import BuiltModel
from .placements import Placer
from .planned import Planned
from .refitting import Change, Refitter, Wish
from .tables import Flags, Parts, Table

ALL_PARTS = np.uint32(0xFFFFFFFF)


class Deleted(enum.Enum):
    """What an import does about what the artist has deleted."""

    STAYS = enum.auto()
    RETURNS = enum.auto()
    RETURNS_ALONE = enum.auto()
    """And nothing else changes."""


class Past:
    """What a scene has and had of one track."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, track: str, is_lone_model: bool = False) -> None:
        self._scene, self._season = scene, view_layer.get(names.SEASON, seasons.SUMMER)
        self._is_ours = partial(earlier.is_same, track, is_lone_model=is_lone_model)
        self.roots = [root for root in earlier.roots(scene) if self._is_ours(root.get(names.TRACK, ""))]
        self.history, self.fixtures = History.read(self.roots), earlier.fixture_ids(scene, track)
        self.fixtures |= stretches.absorbed(
            (own for each in self.history.imports for own in each.fixtures), self.fixtures
        )

    @cached_property
    def holdings(self) -> list[Holding]:
        return holdings.of_track(self._scene, self._is_ours)

    @cached_property
    def existing(self) -> Table:
        return holdings.table(self.holdings)

    @cached_property
    def live(self) -> list[Import]:
        """The imports that the artist has not deleted whole."""
        showing = holdings.table(self.holdings, only_showing=True)
        return [each for each in self.history.imports if not each.is_deleted(showing, self.fixtures, self._season)]

    def deleted_fixtures(self) -> set[str]:
        if all(self.fixtures.issuperset(each.fixtures) for each in self.history.imports):
            return set()
        return {fixture for each in self.live for fixture in each.fixtures} - self.fixtures

    def deleted(self, new: Import | None = None) -> Table:
        """An import that was deleted whole is forgotten: where no other reaches, or wherever it is made again."""
        made, dead = self.history.made, [each for each in self.history.imports if each not in self.live]
        parts = made.parts & ~self.existing[made.ids]
        if dead:
            is_forgotten = ~tables.contains(tables.union(each.ids for each in self.live), made.ids)
            again = tables.union(each.ids for each in dead if new and new.is_like(each))
            parts[is_forgotten | tables.contains(again, made.ids)] = 0
        return Table(made.ids[parts != 0], parts[parts != 0])

    def with_deletions(self) -> list[Import]:
        """The imports that brought something that is now deleted, newest first."""
        ids, fixtures = self.deleted().ids, self.deleted_fixtures()
        newest = reversed(self.history.imports)
        return [each for each in newest if tables.contains(ids, each.ids).any() or fixtures.intersection(each.fixtures)]


def known_tracks(scene: Scene, view_layer: ViewLayer, deleted: Deleted) -> list[_core.Earlier]:
    """Each with the fixtures that are not to come again."""
    known = {}
    for track, origin in earlier.origins(scene).items():
        if (name := earlier.name_of(track)) not in known:
            past = Past(scene, view_layer, track)
            unwanted = past.fixtures | past.deleted_fixtures() if deleted is Deleted.STAYS else past.fixtures
            known[name] = _core.Earlier(track, origin, sorted(unwanted))
    return list(known.values())


class Update:
    """Only `commit` changes the scene."""

    def __init__(
        self,
        scene: Scene,
        view_layer: ViewLayer,
        source: _core.Scene,
        options: dict[str, Any],
        deleted: Deleted,
        models: dict[int, BuiltModel],
        ledger: Ledger,
    ) -> None:
        self._scene, self._source, self._mode = scene, source, deleted
        planned = self._planned = Planned(source, models)
        ids = planned.table.ids
        is_lone_model = len(ids) == 1 and not (source.area or source.has_states or source.sky())
        past = self._past = Past(scene, view_layer, source.track, is_lone_model)
        self._homes = Homes(scene, source, past.roots, is_lone_model)
        self.track = self._homes.track
        added, removed = (tables.union([own]) for own in source.race_changes())
        self._new = Import(json.loads(json.dumps(options)), source.region, ids=ids, added=added, removed=removed)
        self._deleted, self._existing = (
            past.deleted(None if deleted is Deleted.RETURNS_ALONE else self._new),
            past.existing[ids],
        )
        self._ended = races.end_others(past.history, past.live, self._new, source) if self._may_change else set()
        self._hidden = races.hidden(past.history, [*past.live, self._new] if self._may_change else past.live)
        self._gone = _with_other_seasons(self._deleted[ids], self._existing)
        self._missing = planned.table.parts & ~self._existing
        if deleted is not Deleted.RETURNS:
            self._missing &= ~self._gone if deleted is Deleted.STAYS else self._gone
        self._missing[tables.contains(self._hidden, ids)] = 0

        requested = source.seasons or seasons.ALL_YEAR
        self._placer = Placer(ledger, self.track, source.origin, requested | tables.seasons_in(past.existing.parts))
        self._dresser = Dresser(self._placer, models.values(), options.get("x_range", "LOD_FILES") != "LOD_FILES")
        self._refitter = Refitter(self._placer, self._dresser, self._homes, requested)
        self._outgrown = self._find_outgrown() if self._may_change else []
        is_new = (self._existing == 0) & (self._missing != 0)
        self._wanted = tables.union([ids[is_new], *(holding.ids[chosen] for holding, chosen in self._outgrown)])
        self.placed, self.has_replaced = int(is_new.sum()), False
        self.is_new_ground = bool((is_new & (self._gone == 0)).any())
        self._by_race = (0, 0)

    @property
    def _may_change(self) -> bool:
        return self._mode is not Deleted.RETURNS_ALONE

    def _find_outgrown(self) -> list[tuple[Holding, Flags]]:
        """Rigid copies of a model that bends at the new LOD. Those that the artist has left alone become runs."""
        bent = self._planned.runs()
        ids = tables.union(group.ids() for group in bent)
        rigid = [each for each in self._past.holdings if not each.path and tables.contains(ids, each.ids).any()]
        if not rigid:
            return []
        arrays = [group.arrays() for group in bent]
        order = np.unique(np.concatenate([each["ids"] for each in arrays]), return_index=True)[1]
        planned = np.concatenate([each["matrices"] for each in arrays])[order]
        found = []
        for holding in filter(Holding.is_editable, rigid):
            obj, (rows, is_bent) = holding.shown[0], tables.find(ids, holding.ids)
            places = np.array(units.scaling().inverted() @ scatters.world_matrix(obj)) @ (
                scatters.matrices(obj.data) if holding.is_scatter else np.eye(4)
            )
            chosen = (
                is_bent & (np.abs(places - planned[rows]).max(axis=(1, 2)) < 1e-3) & (self._deleted[holding.ids] == 0)
            )
            chosen &= self._past.existing[holding.ids] & ~self._planned.table[holding.ids] == 0
            is_touched = any(self._dresser.is_edited(o) or o.hide_render or names.HIDDEN_AS in o for o in holding.shown)
            if chosen.any() and not is_touched:
                found.append((holding, chosen))
        return found

    def place_new(self) -> Iterator[float]:
        """Make the objects of what the scene lacks, yielding the share that is done."""
        lots = list(self._planned.lots(self._wanted))
        for done, (outfit, chosen) in enumerate(lots):
            self._placer.place(outfit, chosen)
            yield done / len(lots)

    def new_fixtures(self) -> _records.Fixtures:
        """The curves, lamps and markers that the scene lacks."""
        found, imported = self._source.fixtures(), {own for each in self._past.history.imports for own in each.fixtures}
        found["curves"] = list(patched_roads.without_doubles(found["curves"], self._scene, self.track, imported))
        return found

    def commit(self, fixtures: list[tuple[Object, _records.Fixture]], sky: _records.Sky | None) -> Collection | None:
        """Returns the track's root, unless nothing has changed."""
        source, homes, held = self._source, self._homes, self._past.holdings
        modules = TrackModules(held)
        for holding, chosen in self._outgrown:
            self._remove(holding, chosen)
        self._refit()
        modules.follow(self._dresser.discard)
        self._placer.settle(homes)
        self._by_race = races.show_all_but(self._hidden, held)
        shown = self._new.route if self._may_change else None
        has_switched = races.switch_marks(self._scene, self.track, self._ended, shown)
        self._dresser.clear_away()
        if self._placer.singles:
            singles = (obj for each in held if not each.path and not each.is_scatter for obj in each.shown)
            things.link_seasonal_copies([*singles, *self._placer.singles], set(self._placer.singles))
        for obj, fixture in fixtures:
            obj[names.KEY] = f"{self.track} {fixture['id']}"
            obj[names.TRACK], obj[names.ORIGIN] = self.track, source.origin
            homes.of_category((fixture["category"],) if fixture["category"] else ()).objects.link(obj)
        has_changed = bool(len(self._wanted) or fixtures or self.has_replaced or any(self._by_race) or has_switched)
        if has_changed or any(root.is_editable for root in self._past.roots):
            if sky:
                homes.root[names.SKY] = sky
            if daylight := source.daylight():
                homes.root[names.DAYLIGHT] = json.dumps(daylight)
            if source.bounds:
                corners = np.reshape([*homes.root.get(names.BOUNDS, ()), *source.bounds[0], *source.bounds[1]], (-1, 3))
                homes.root[names.BOUNDS] = [*corners.min(0).tolist(), *corners.max(0).tolist()]
            self._record([fixture["id"] for _, fixture in fixtures])
        homes.finish()
        earlier.remember_origins(self._scene)
        return homes.root if has_changed else None

    def _remove(self, holding: Holding, chosen: Flags) -> None:
        self.has_replaced = True
        self._refitter.note_replaced(int(chosen.sum()))
        if chosen.all():
            self._past.holdings.remove(holding)
            holding.ids = tables.NO_IDS
            for obj in holding.shown:
                self._dresser.discard(obj)
        else:
            scatters.delete_points(holding.shown[0].data, chosen)
            holding.ids = holding.ids[~chosen]

    def _refit(self) -> None:
        held, ids = self._past.holdings, self._planned.table.ids
        if not self._existing.any():
            return
        outfits, numbers = self._planned.outfits()
        lead_parts = self._existing & -self._existing
        is_damaged = tables.contains(tables.union(self._planned.damaged), ids)
        wishes = np.stack([numbers, self._missing, lead_parts, ~self._guarded(), ~is_damaged], axis=1).astype(np.int64)
        whole = things.among(obj for obj in self._scene.objects if things.is_member(obj))
        for holding in held.copy():
            rows, is_planned = tables.find(ids, holding.ids)
            if not is_planned.any() or not holding.is_editable():
                continue
            if holding.path:
                # A path has one module, so it takes the finest that any of its pieces is given.
                own = wishes[rows[is_planned]]
                number = max(set(own[:, 0].tolist()), key=lambda k: outfits[k].triangles)
                missing, lead_part = np.bitwise_or.reduce(own[:, 1]), own[:, 2].max()
                kinds = np.array([[number, missing, lead_part, own[:, 3].all() and is_planned.all(), own[:, 4].all()]])
                kind_of = np.where(is_planned, 0, -1)
            else:
                kinds, inverse = np.unique(wishes[rows[is_planned]], axis=0, return_inverse=True)
                kind_of = np.full(len(rows), -1)
                kind_of[is_planned] = inverse.ravel()
            changes: dict[Change, list[int]] = {}
            for kind, (number, missing, lead_part, may_coarsen, is_sound) in enumerate(kinds.tolist()):
                wish = Wish(outfits[number], missing, lead_part, self._may_change, may_coarsen, is_sound)
                if change := self._refitter.decide(holding, wish, int((kind_of == kind).sum())):
                    changes.setdefault(change, []).append(kind)
            for change, own_kinds in changes.items():
                chosen = np.isin(kind_of, own_kinds) | bool(holding.path)
                if (part := holding.split_off(chosen)) is not holding:
                    self._homes.note_copies(holding.shown, part.shown)
                    held.append(part)
                    kind_of = kind_of[~chosen]
                self._refitter.apply(part, change, outfits[kinds[own_kinds[0], 0]], whole)
                self.has_replaced = True
        held[:] = [holding for holding in held if holding.shown]

    def _guarded(self) -> Flags:
        """What reaches over the border into a region that was imported with more detail."""
        new, ids = self._new, self._planned.table.ids
        finer = [
            each for each in self._past.live if each.is_finer_than(new) and not each.is_covered_by(new, self._source)
        ]
        is_shared = tables.contains(tables.union(each.ids for each in finer), ids)
        return is_shared & ~self._planned.lies_inside() if is_shared.any() else is_shared

    def _record(self, fixtures: list[str]) -> None:
        history, new, planned = self._past.history, self._new, self._planned.table
        is_placed = tables.contains(self._wanted, planned.ids)
        now = Table.of(
            [*((each.ids, each.parts()) for each in self._past.holdings), (self._wanted, planned.parts[is_placed])]
        )
        history.made = Table.of(
            [(now.ids, now.parts), (self._deleted.ids, self._deleted.parts), (planned.ids, planned.parts & self._gone)]
        )
        new.seasons, new.fixtures = tables.seasons_in(now[new.ids] & planned.parts), fixtures
        if self._may_change and (new.seasons or fixtures):
            history.add(new, self._source)
        for root in (root for root in self._past.roots if root.is_editable):
            root.pop(names.HISTORY, None)
        history.write(self._homes.root)

    def changes(self) -> list[str]:
        """What happened to what the scene had, in words."""
        stays_deleted = (self._planned.table.parts & self._gone != 0).sum() if self._mode is Deleted.STAYS else 0
        counts = dict(self._refitter.counts) | {
            "hidden for the race": self._by_race[0],
            "shown again after a race": self._by_race[1],
            "left deleted (see Restore Deleted)": int(stays_deleted),
        }
        return [f"{counted(count, 'placement')} {what}" for what, count in counts.items() if count]


def _with_other_seasons(deleted: Parts, existing: Parts) -> Parts:
    """What was deleted in every season that it had stays out of the seasons that are added later."""
    for shift in range(0, 32, 4):
        role = np.uint32(seasons.ALL_YEAR << shift)
        deleted[(deleted & role != 0) & (existing & role == 0)] |= role
    deleted[(deleted != 0) & (existing == 0)] = ALL_PARTS
    return deleted
