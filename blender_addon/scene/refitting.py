"""Bringing the objects of a holding into line with a plan: other models, more seasons, decals that come or go."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from .. import names, units
from . import dressing, looks, meshes, runs, scatters, seasons, things
from .dressing import Dresser
from .holdings import Holding
from .homes import Homes
from .looks import BuiltModel, Look
from .placements import Placer
from .planned import Outfit, Part

REPLACED, EXTENDED = "updated", "given more seasons or decals"
EDITED, FINER = "left as you edited them", "left as fine as a neighbouring region has them"

GONE = "GONE"
Choice = BuiltModel | str | None
"""For one season of an object: another model, GONE, or None to stay as it is."""


@dataclass(frozen=True)
class Wish:
    """What a plan asks of some placements."""

    outfit: Outfit
    missing: int
    """The parts to add."""
    lead_part: int
    """They are added beside this part, which a copy of the placement has too and a season that was set free lacks."""
    may_change: bool
    may_coarsen: bool
    may_drop_decals: bool


@dataclass(frozen=True)
class Change:
    """What that means for a holding. Its objects go by their places in it, which a split keeps."""

    choices: tuple[tuple[int, tuple[Choice, ...]], ...] = ()
    additions: tuple[tuple[int, Part], ...] = ()
    """With the object whose thing each joins."""
    is_rigid: bool = False

    def __bool__(self) -> bool:
        return bool(self.choices or self.additions)


class Refitter:
    def __init__(self, placer: Placer, dresser: Dresser, homes: Homes, requested_seasons: int) -> None:
        self._placer, self._dresser, self._homes, self._seasons = placer, dresser, homes, requested_seasons
        self.counts = Counter[str]()
        """How many placements each kind of change reached."""

    def note_replaced(self, count: int) -> None:
        self.counts[REPLACED] += count

    def decide(self, holding: Holding, wish: Wish, count: int) -> Change:
        is_rigid = bool(holding.path and wish.outfit.group.is_rigid_run)
        choices, additions, notes = [], [], set[str]()
        for thing in things.among(holding.shown).values():
            for obj in thing if wish.may_change else ():
                wanted = [self._wanted(obj, thing, season, wish.outfit) for season in range(4)]
                verdicts = {choice: self._objection(obj, choice, wish, is_rigid) for choice in set(wanted) - {None}}
                notes.update(REPLACED if verdict is None else verdict for verdict in verdicts.values())
                if None in verdicts.values():
                    chosen = tuple(choice if verdicts.get(choice, "") is None else None for choice in wanted)
                    choices.append((holding.shown.index(obj), chosen))
            if looks.parts_of(thing) & wish.lead_part:
                for part in wish.outfit.parts:
                    if mask := part.mask & wish.missing >> 4 * part.role:
                        additions.append((holding.shown.index(thing[0]), Part(part.model, mask, part.category)))
                        notes.add(EXTENDED)
        self.counts.update(dict.fromkeys(notes - {""}, count))
        return Change(tuple(choices), tuple(additions), is_rigid) if choices or additions else Change()

    def _wanted(self, obj: Object, thing: things.Thing, season: int, outfit: Outfit) -> Choice:
        if not (looks.mask_of(obj) & self._seasons) >> season & 1:
            return None
        role, name = looks.role_of(obj), looks.of(obj).name
        models = [part.model for part in outfit.parts if part.role == role and part.mask >> season & 1]
        if not models:
            return GONE if looks.is_decal(obj) else None
        # A level's mesh can have both a sky and decals.
        rivals = [other for other in thing if looks.role_of(other) == role and looks.mask_of(other) >> season & 1]
        named = [model for model in models if model.look.name == name]
        return named[0] if named else models[0] if len(models) == len(rivals) == 1 else None

    def _objection(self, obj: Object, choice: Choice, wish: Wish, is_rigid: bool) -> str | None:
        """Why an object stays as it is, which is empty if nothing would change; or None."""
        old = looks.of(obj)
        if not isinstance(choice, BuiltModel):
            if not wish.may_coarsen:
                return FINER
            is_hidden = obj.hide_render or names.HIDDEN_AS in obj
            return "" if is_hidden or not wish.may_drop_decals else EDITED if self._dresser.is_edited(obj) else None
        if _shows(old, choice.look, runs_too=runs.module_of(obj) is not None, is_rigid=is_rigid):
            return ""
        if not wish.may_coarsen and choice.look.is_coarser_than(old):
            return FINER
        return None if self._dresser.can_dress(obj, choice) else EDITED

    def apply(self, holding: Holding, change: Change, outfit: Outfit, whole: dict[Object, things.Thing]) -> None:
        """`whole` has every thing of the track by its lead, since a thing can hold several placements."""
        listed, is_rigid = holding.shown.copy(), change.is_rigid
        parts = {part.model: part for part in outfit.parts}
        if holding.is_scatter and change.choices:
            _shift_points(listed[change.choices[0][0]], change.choices[0][1])
        for lead, shown in things.among(listed).items():
            others = [obj for obj in whole.get(lead, ()) if obj not in shown]
            after = shown.copy()
            for index, choices in change.choices:
                if (obj := listed[index]) in shown:
                    after.remove(obj)
                    after += self._change(holding, obj, choices, parts, outfit, is_rigid)
            for index, part in change.additions:
                if listed[index] in shown and after:
                    after += self._add(holding, after, part, outfit, is_rigid)
            holding.shown = [*(obj for obj in holding.shown if obj not in shown), *after]
            if holding.path:
                self._set_seasons(holding.path, things.seasons_of(holding.shown), outfit.parts[0].category)
            if thing := [*after, *others]:
                things.link(thing)
                whole[things.lead_of(thing[0])] = thing

    def _change(
        self,
        holding: Holding,
        obj: Object,
        choices: tuple[Choice, ...],
        parts: dict[BuiltModel, Part],
        outfit: Outfit,
        is_rigid: bool,
    ) -> list[Object]:
        """The objects that stand in for one: itself, and a copy for each further model that its seasons need."""
        masks: dict[Choice, int] = defaultdict(int)
        for season in sorted(seasons.indices(looks.mask_of(obj)), key=lambda season: season != seasons.SUMMER):
            masks[choices[season]] |= 1 << season
        masks.pop(GONE, None)
        if not masks:
            self._dresser.discard(obj)
            return []
        objects = [obj, *(self._twin(obj) for _ in range(len(masks) - 1))]
        for each, (choice, mask) in zip(objects, masks.items(), strict=True):
            part = parts[choice] if isinstance(choice, BuiltModel) else outfit.parts[0]
            if isinstance(choice, BuiltModel):
                self._dress(holding, each, choice, outfit, is_rigid)
            self._set_seasons(each, mask, part.category)
            if each != obj:
                each.name = self._placer.name(looks.of(each).name, mask)
        return objects

    def _add(self, holding: Holding, thing: things.Thing, part: Part, outfit: Outfit, is_rigid: bool) -> list[Object]:
        alike = [obj for obj in thing if looks.role_of(obj) == part.role]
        for obj in alike:
            if _shows(looks.of(obj), part.model.look, runs_too=False, is_rigid=is_rigid):
                self._set_seasons(obj, looks.mask_of(obj) | part.mask, part.category)
                return []
        beside = min(alike or thing, key=looks.is_decal)
        if alike and self._dresser.can_dress(beside, part.model):
            made = self._twin(beside)
            self._dress(holding, made, part.model, outfit, is_rigid)
            self._set_seasons(made, part.mask, part.category)
            made.name = self._placer.name(part.model.look.name, part.mask)
            return [made]
        if holding.path:
            made = self._placer.barrier(part, holding.path, is_rigid)
        elif holding.is_scatter:
            made = self._placer.scatter(part, beside.matrix_basis, beside.data)
        else:
            matrix = beside.matrix_basis @ self._shift(holding, beside, part.model, outfit)
            made = self._placer.single(part, matrix, beside[names.ID], beside.get(names.VARIATION, (0.0, 0.0, 0.0)))
        _take_switches(made, beside)
        return [made]

    def _twin(self, obj: Object) -> Object:
        """It has the artist's modifiers and switches, and is moved by its lead."""
        made = obj.copy()
        made.constraints.clear()
        if made.animation_data:
            made.animation_data.action = None
        made.parent = obj
        self._homes.put_beside(made, obj)
        return made

    def _dress(self, holding: Holding, obj: Object, model: BuiltModel, outfit: Outfit, is_rigid: bool) -> None:
        if (
            not holding.path
            and not holding.is_scatter
            and (shift := self._shift(holding, obj, model, outfit)) != Matrix()
        ):
            obj.matrix_basis = obj.matrix_basis @ shift
        self._dresser.dress(obj, model, is_rigid)

    def _shift(self, holding: Holding, obj: Object, model: BuiltModel, outfit: Outfit) -> Matrix:
        if not any(model.look.pivot or ()) and not any(looks.of(obj).pivot or ()):
            return Matrix()
        planned = outfit.group.arrays()
        matrix = planned["matrices"][np.argmax(planned["ids"] == holding.ids[0])]
        return Matrix.Translation(dressing.pivot_shift(obj, model, units.scaling() @ Matrix(matrix.tolist())))

    def _set_seasons(self, obj: Object, mask: int, category: tuple[str, ...]) -> None:
        if (old := looks.mask_of(obj)) != mask:
            obj[names.SEASONS] = mask
            stem, suffix, _ = obj.name.rpartition(f" ({seasons.label(old)})")
            if suffix:
                obj.name = self._placer.name(stem, mask)
            self._homes.move(obj, category, mask)


def _take_switches(made: Object, beside: Object) -> None:
    """What is added to something hidden or re-laid is hidden with it, and comes back with it."""
    for key in set(beside.keys()) - set(made.keys()) - {names.ONLY_IN}:
        made[key] = beside[key]
    if names.ONLY_IN not in made and names.ONLY_IN not in beside:
        made.hide_viewport, made.hide_render = beside.hide_viewport, beside.hide_render


def _shift_points(obj: Object, choices: tuple[Choice, ...]) -> None:
    """Keep a scatter's copies in place when its model's zero moves."""
    pivots = (choice.look.pivot or [] for choice in choices if isinstance(choice, BuiltModel))
    if (old := looks.of(obj).pivot) and (shift := np.subtract(next(pivots, old), old)).any():
        moved = meshes.get(obj.data, "position", 3) + scatters.matrices(obj.data)[:, :3, :3] @ shift
        meshes.put(obj.data, "position", "FLOAT_VECTOR", "POINT", moved.astype(np.float32).ravel())
        obj.data.update()


def _shows(old: Look, new: Look, runs_too: bool, is_rigid: bool) -> bool:
    is_same_run = not runs_too or (old.x_range, old.is_rigid) == (new.x_range, is_rigid)
    return (old.mesh, old.materials, old.has_lamps) == (new.mesh, new.materials, new.has_lamps) and is_same_run
