"""The whole of `city`: what decoding, seasons and the import itself add, and how Blender responds meanwhile."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy

from .. import session
from . import Row, best_time
from .cases import ALL_SEASONS, importing, written
from .process import cost, evaluate

SUMMER = 0b10


class Decoded:
    """Stands in for an object of the core, with some of its answers worked out beforehand."""

    def __init__(self, source: Any, **answers: Any) -> None:
        self._source = source
        vars(self).update(answers)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)


class DecodedStream:
    def __init__(self, stream: Any) -> None:
        self._assets: list[Any] = []
        while stream.remaining:
            self._assets += filter(None, [stream.poll(1)])
        self._assets.reverse()
        self.image_count, self.report = stream.image_count, stream.report

    @property
    def remaining(self) -> int:
        return len(self._assets)

    def poll(self, timeout: float) -> Any:
        return self._assets.pop()


def building(path: str, region: list[float], is_decoded: bool) -> Callable[[], object]:
    """Making the data-blocks, and with `is_decoded` nothing else: the core has finished before the clock starts."""
    from trackside import _core

    importer, options = session.addon("scene.importer"), {"region": region, "seasons": SUMMER}
    scene, layer = bpy.context.scene, bpy.context.view_layer
    if not is_decoded:
        return lambda: list(importer.steps(scene, layer, path, options))
    source = _core.load(path, _core.Request(region=region, seasons=SUMMER)).wait()
    stream = DecodedStream(source.stream([]))
    groups = [Decoded(group, layout=lambda layout=group.layout(): layout) for group in source.groups()]  # noqa: B008
    ready = Decoded(source, stream=lambda wanted: stream, groups=lambda: groups)
    return lambda: list(importer.build(scene, layer, ready))


def _longest_wait(path: Path, region: list[float]) -> float:
    """The longest that Escape can take: the longest step, and then removing all but the last step's work."""
    importer = session.addon("scene.importer")
    steps = importer.steps(bpy.context.scene, bpy.context.view_layer, path, {"region": region})
    longest, last = 0.0, time.perf_counter()
    for _, done in steps:
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        if done > 0.999:
            break
    steps.close()
    return longest + time.perf_counter() - last


def _moving_a_point(path: Path, region: list[float]) -> float:
    """On the run with the most triangles."""
    importing(str(path), region, ALL_SEASONS)()
    runs, graph = session.addon("scene.runs"), bpy.context.evaluated_depsgraph_get()
    host = max((obj for obj in graph.objects if runs.module_of(obj.original)), key=lambda obj: len(obj.data.polygons))
    curves = runs.path_of(host.original).data

    def move() -> None:
        curves.points[1].position.z += 0.01
        curves.update_tag()
        evaluate()

    return best_time(move, repeats=10)


def rows(scratch: Path) -> Iterator[Row]:
    city = written(scratch, "city")
    whole, bare = (cost(building, *city, is_decoded) for is_decoded in (False, True))
    yield Row("`city`, against creating its data-blocks from decoded buffers", whole.seconds, bare.seconds, most=1.3)
    one, four = cost(importing, *city), cost(importing, *city, ALL_SEASONS)
    yield Row("`city` in four seasons, against one", four.seconds, one.seconds, most=1.5)
    yield Row("`city` in four seasons, against one: peak memory", four.peak, one.peak, "MB", 1.5)
    yield Row("`city`: peak memory, against the finished scene", four.peak, four.finished, "MB", 1.5)
    yield Row("`city`: the longest wait for Escape, against a second", _longest_wait(*city), 1, most=1)
    session.reset()
    yield Row("`city`: moving a point of its largest run, against 30 ms", 1000 * _moving_a_point(*city), 30, "ms", 1)
