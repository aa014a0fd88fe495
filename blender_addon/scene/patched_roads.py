"""Knowing the scene's roads again after a patch of the game.

A road's id goes by its shape, so moving one node gives all of it a new id. It is then known by its other points.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, cast

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import NDArray

from trackside import _records

from .. import names
from . import earlier, stretches
from .stretches import Span

Shared = list[tuple[int, int]]
"""For each point that two stretches have in common, its place in the old one and in the new."""


def without_doubles(
    curves: list[_records.Curve], scene: Scene, track: str, imported: set[str]
) -> Iterator[_records.Curve]:
    """Some new curves, less the steps that the scene has under another id. `imported` are the ids that it ever had."""
    ids = {curve["id"] for curve in curves if Span.of(curve["id"])} - imported
    ids -= stretches.absorbed(ids, imported)
    held = _points(scene, track) if ids and imported else {}
    for curve in curves:
        if held and curve["id"] in ids and (span := Span.of(curve["id"])):
            yield from _parts(curve, span, _lacking(curve, span, held))
        else:
            yield curve


def _points(scene: Scene, track: str) -> dict[bytes, list[tuple[Object, int]]]:
    """The roads of a track that pass through each point, and its place in each."""
    found = defaultdict(list)
    for obj in scene.objects:
        is_stretch = obj.type == "CURVE" and obj.data.splines and Span.of(str(obj.get(names.KEY, "")))
        if is_stretch and earlier.is_same(track, obj.get(names.TRACK, "")):
            own = obj.data.splines[0].bezier_points
            points = np.empty((len(own), 3), np.float32)
            own.foreach_get("co", points.ravel())
            for place, point in enumerate(points):
                found[point.tobytes()].append((obj, place))
    return found


def _lacking(curve: _records.Curve, span: Span, held: dict[bytes, list[tuple[Object, int]]]) -> NDArray[np.bool_]:
    """For each step of a new stretch, whether no old one stands for it."""
    (line,), met = curve["polylines"], defaultdict[Object, Shared](list)
    for place, point in enumerate(np.array(line["points"], np.float32)):
        for obj, old_place in held.get(point.tobytes(), ()):
            met[obj].append((old_place, place))
    is_lacking = np.ones(span.steps, bool)
    for obj, shared in met.items():
        old, spline = Span.of(obj[names.KEY]), obj.data.splines[0]
        if not old or old.road.endswith(span.road) or obj.get(names.CURVE_KIND) != curve["kind"]:
            continue
        (old_first, first), (old_last, last) = min(shared), max(shared)
        last += span.steps if line["closed"] and last < first else 0
        steps = np.arange(first - old_first, last + len(spline.bezier_points) - 1 - old_last)
        if spline.use_cyclic_u:
            steps = np.arange(span.steps)
        steps = steps % span.steps if line["closed"] else steps[(steps >= 0) & (steps < span.steps)]
        # Roads that only meet have a point or two in common. So has a very short one with itself, but under one name.
        is_namesake = obj.data.name.partition(".")[0] == curve["name"] and old.total == span.total
        if is_namesake or len(shared) > max(1, (len(steps) + 1) / 2):
            is_lacking[steps] = False
    return is_lacking


def _parts(curve: _records.Curve, span: Span, is_wanted: NDArray[np.bool_]) -> Iterable[_records.Curve]:
    if is_wanted.all():
        return [curve]
    line = cast(dict[str, Any], curve["polylines"][0])

    def part(first: int, end: int) -> _records.Curve:
        columns = {name: (own + own[:1])[first : end + 1] for name, own in line.items() if name != "closed"}
        key = f"{span.road} {(span.first + first) % span.total}+{end - first}/{span.total}"
        return cast(_records.Curve, {**curve, "id": key, "polylines": [{**columns, "closed": False}]})

    borders = np.flatnonzero(np.diff(is_wanted, prepend=False, append=False))
    return [part(first, end) for first, end in borders.reshape(-1, 2).tolist()]
