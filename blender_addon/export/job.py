"""One export, in small steps. However it ends, the open file is as it was."""

from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Object, Scene, ViewLayer

from trackside import TracksideError, _core

from .. import names, units
from ..scene import seasons, things
from ..scene.blocks import Ledger
from ..scene.importer import Step
from ..stills import exposure, space, visibility
from ..wording import counted
from . import gathering, writers
from .baking import Baking
from .plain_scene import PlainScene


@dataclass(frozen=True)
class Options:
    path: Path
    season: int | None
    """None for the active view layer."""
    use_selection: bool
    ground_size: int


@dataclass(frozen=True)
class Outcome:
    summary: str
    unbaked: list[str]
    """The imported materials that could not be baked."""
    left_out: list[str]
    """The objects that draw something other than a mesh."""


def steps(scene: Scene, active: ViewLayer, options: Options) -> Generator[Step, None, Outcome]:
    path, ledger = options.path, Ledger()
    form, layer = writers.format_of(path), _layer(scene, active, options.season)
    _core.refuse_game_folder(path)
    try:
        with ExitStack() as undo:
            scratch = Path(undo.enter_context(writers.scratch_beside(path)))
            undo.callback(ledger.remove_all)
            undo.enter_context(exposure.of_season(scene, layer.get(names.SEASON)))
            drawn = _gather(scene, active, layer, options.use_selection, form.most_copies, ledger)
            models = sorted((model for model in drawn.models if model.copies), key=lambda model: model.name.lower())
            if not models:
                raise TracksideError(f"There is nothing to export: no {'selected ' * options.use_selection}mesh shows")
            switches = {names.GREY: layer.get(names.GREY, scene.get(names.GREY, 0))}
            baking = Baking(ledger, form, options.ground_size, switches)
            plain = PlainScene(ledger, path.stem, drawn.categories, units.metres(), form.needs_instances)
            if roots := space.track_roots(scene):
                plain.root[names.ORIGIN] = roots[0][names.ORIGIN][:]
            for number, model in enumerate(models):
                yield (step := ("Baking materials", 0.7 * number / len(models)))
                for mesh, copies in baking.looks(model):
                    yield from (step for _ in plain.add_model(model.name, mesh, copies))
            yield from (("Making materials", 0.7) for _ in baking.finish())
            for fixture in drawn.fixtures:
                plain.add_fixture(fixture)
            plain.finish()
            yield f"Writing {path.name}", 0.7
            writers.write(plain.scene, plain.repeats, form, path, scratch)
    except OSError as error:
        raise TracksideError(f"{path} cannot be written: {error.strerror or error}") from error
    copies_count = sum(len(model.copies) for model in models)
    summary = f"Wrote {path.name}: {counted(copies_count, 'placement')} of {counted(len(models), 'model')}"
    return Outcome(summary, baking.unbaked, sorted(drawn.left_out))


def _layer(scene: Scene, active: ViewLayer, season: int | None) -> ViewLayer:
    imported = seasons.layers(scene)
    if season is None or not imported or active.get(names.SEASON) == season:
        return active
    if season not in imported:
        has = ", ".join(seasons.NAMES[own] for own in imported)
        raise TracksideError(f"Choose a season that has been imported: {has}")
    return imported[season]


def _gather(
    scene: Scene, active: ViewLayer, layer: ViewLayer, use_selection: bool, most: int, ledger: Ledger
) -> gathering.Drawn:
    with ExitStack() as undo:
        if (edited := active.objects.active) and edited.mode == "EDIT":
            bpy.ops.object.mode_set(mode="OBJECT")
            undo.callback(bpy.ops.object.mode_set, mode="EDIT")
        # Styles catch up with a script's edits.
        active.update()
        chosen: set[Object] | None = set(active.objects.selected) if use_selection else None
        if chosen and layer != active:
            chosen |= {things.lead_of(obj) for obj in chosen}
        undo.enter_context(visibility.following(active, layer))
        return gathering.gather(scene, layer, chosen, gathering.hidden_in(active), most, ledger)
