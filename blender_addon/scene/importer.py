"""One import, in small steps, so that an operator can show progress and stop between any two."""

import math
import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeVar

import bpy
from bpy.types import Collection, Scene, ViewLayer

from trackside import Estimate, _core

from ..wording import counted, size
from . import fixtures, hiding, levels, seasons, stretches, trees, update, weather
from .assets import POLL_SECONDS, Assets
from .blocks import Ledger
from .history import USUAL
from .update import Deleted

REPORT_NAME = "Trackside Report"

Result = TypeVar("Result")
Step = tuple[str, float]
"""The name of the current stage, and the share of the whole import that is done."""


@dataclass
class Outcome:
    root: Collection | None
    """None if nothing was added or changed."""
    track: str
    """As the scene knows it."""
    bounds: list[list[float]] | None
    """What a view should frame. None if nothing was placed."""
    seasons: int
    summary: str
    warnings: list[str]


class TooLargeError(_core.TracksideError):
    """An import that would need more memory than it may take."""


def wait(task: _core.Task[Result], share: float = 1.0) -> Generator[Step, None, Result]:
    """The result of the core's work, which is this share of the whole. Closing the generator cancels it."""
    stages: dict[str, int] = {}
    try:
        while (result := task.poll(POLL_SECONDS)) is None:
            stage, done = task.progress
            # Readers differ in their stages, so each gets half of what is left.
            yield stage, share * (1 - (1 - done / 2) / 2 ** stages.setdefault(stage, len(stages)))
    finally:
        task.cancel()
    return result


def steps(
    scene: Scene,
    view_layer: ViewLayer,
    path: str,
    options: dict[str, Any],
    memory: float = math.inf,
    deleted: Deleted = Deleted.STAYS,
) -> Generator[Step, None, Outcome]:
    """Import a track, if it fits in `memory` bytes.

    The scene does not change until the last step, and an error or `close()` leaves no trace.
    """
    started = time.perf_counter()
    request = _core.Request(earlier=update.known_tracks(scene, view_layer, deleted), **options)
    source = yield from wait(_core.load(path, request), 0.15)
    estimate = Estimate.of(source)
    if (needed := estimate.memory + estimate.texture_memory) > memory:
        contents = f"{counted(estimate.placements, 'placement')} and {counted(estimate.triangles, 'triangle')}"
        raise TooLargeError(f"{source.name}: {contents} need about {size(needed)}, and there is {size(memory)}")
    return (yield from build(scene, view_layer, source, options, deleted, time.perf_counter() - started))


def build(
    scene: Scene,
    view_layer: ViewLayer,
    source: _core.Scene,
    options: dict[str, Any],
    deleted: Deleted = Deleted.STAYS,
    planning: float = 0.0,
) -> Generator[Step, None, Outcome]:
    """Build a loaded scene. The seconds spent `planning` count towards the time that is reported."""
    started, ledger = time.perf_counter() - planning, Ledger()
    try:
        assets = Assets(source, ledger, options.get("texture_limit", USUAL["texture_limit"]))
        yield from assets.build()
        warnings, details = assets.report()
        if warnings and source.groups() and not assets.models:
            raise _core.TracksideError(warnings[0])
        merging = update.Update(scene, view_layer, source, options, deleted, assets.models, ledger)
        for done in merging.place_new():
            yield "Placing objects", 0.85 + 0.15 * done
        made = list(fixtures.build(ledger, merging.new_fixtures()))
        row = None if source.groups() else trees.add_assets(ledger, source.name, assets.tree_kinds())
    except BaseException:
        ledger.remove_all()
        raise

    root = merging.commit(made, assets.sky())
    if row:
        scene.collection.children.link(row)
    has_renewed_layers = assets.remove_earlier_layers()
    ledger.remove_unused()
    weather.refresh()
    if has_renewed_layers or merging.has_replaced:
        ledger.take_free_names()
    stretches.join(scene, (obj for obj, _ in made))
    if root or row:
        if source.has_states:
            levels.add_switches(scene, source.realizes_crowns)
        if assets.tree_kinds():
            trees.raise_transparent_bounces(scene)
    if source.seasons:
        seasons.add_layers(scene, view_layer, source.seasons)
    hiding.close_eyes(scene.objects, scene.view_layers)

    placed = merging.placed + (len(row.objects) if row else 0)
    changes = merging.changes()
    summary = _summary(source, assets, placed, bool(made), changes, time.perf_counter() - started, len(warnings))
    _write_report(summary, source, details)
    bounds = source.bounds if merging.is_new_ground else None
    return Outcome(root or row, merging.track, bounds, source.seasons, summary, warnings)


def _summary(
    source: _core.Scene,
    assets: Assets,
    placed: int,
    has_fixtures: bool,
    changes: list[str],
    seconds: float,
    warnings: int,
) -> str:
    if placed:
        counts = ((placed, "placement"), *assets.counts())
        text = f"imported {', '.join(counted(*count) for count in counts)} in {seconds:.1f} s"
    elif has_fixtures:
        text = "imported curves, lamps or markers, and no new model"
    else:
        text = "" if changes else "the scene already has everything in this region"
    text = f"{source.name}: {'; '.join(filter(None, (text, *changes)))}"
    return f'{text}, with {counted(warnings, "warning")} (see the text "{REPORT_NAME}")' if warnings else text


def _write_report(summary: str, source: _core.Scene, details: str) -> None:
    """The newest import comes first."""
    text = bpy.data.texts.get(REPORT_NAME) or bpy.data.texts.new(REPORT_NAME)
    lines = [summary]
    if source.area:
        lines.append(f"Of {source.area}")
    lines.append("Origin: ({:.0f}, {:.0f}, {:.0f})".format(*source.origin))
    text.from_string("\n".join([*lines, details, text.as_string()]).rstrip() + "\n")
    text.cursor_set(0)
