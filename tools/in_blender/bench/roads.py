"""A road network of the game's size: what it adds to an import, and a trace from one corner of it to the other."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import session
from . import Row, best_time, edits
from .cases import importing, written
from .process import evaluate
from .styles import lay, milliseconds

WHOLE_MAP = (-20_000, -20_000, 20_000, 20_000)


def _milliseconds(work: Callable[[], object]) -> float:
    return 1000 * best_time(work, repeats=5, clock=time.process_time)


def _add_empty() -> None:
    bpy.data.scenes[0].collection.objects.link(bpy.data.objects.new("Empty", None))
    evaluate()


def _tracing(world: Path) -> Iterator[Row]:
    """Each trace reads the roads from the scene anew."""
    operators: Any = bpy.ops
    moves = 10 * milliseconds(1000, ours=True)
    session.reset()
    operators.import_scene.trackside(filepath=str(world), region=WHOLE_MAP, only="Roads")
    roads: list[Any] = [obj for obj in bpy.data.objects if "trackside_road_type" in obj]
    ends = np.array([obj.data.splines[0].bezier_points[end].co for obj in roads for end in (0, -1)])
    start, end = ends[ends[:, :2].sum(axis=1).argsort()[[0, -1]]].tolist()
    read = session.addon("roads.network").Roads
    trace = _milliseconds(lambda: read(bpy.context.scene).trace(start, end, "LEFT", 0).splines([]))
    yield Row("A trace across all roads, against ten moves of a 1 km style", trace, moves, "ms", most=1)
    whole = _milliseconds(lambda: operators.trackside.trace_road(start=start, end=end, side="LEFT"))
    yield Row("The same with its curve added to the scene", whole, moves, "ms", most=1)
    yield Row("That, against adding an Empty to the same scene", whole, _milliseconds(_add_empty), "ms")
    beside = 10 * edits.scripted(lay(1000)[4])
    yield Row("That, against ten moves of a 1 km style in the same scene", whole, beside, "ms", most=1)


def rows(scratch: Path) -> Iterator[Row]:
    _, region = written(scratch, "world")
    yield from _tracing(scratch)
    folder, aside = scratch / "media/OpenWorld/World/Freeroam", scratch / "aside"
    work, times = importing(str(scratch), region), []
    # In turn, so that both sides meet the same load on the machine.
    for source, target in [(folder, aside), (aside, folder)] * 4:
        source.rename(target)
        times.append(best_time(work, session.reset, repeats=1, clock=time.process_time))
    yield Row("A region of `world`, against the same without roads", min(times[1::2]), min(times[::2]), most=1.1)
