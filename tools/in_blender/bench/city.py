"""The whole of `city`: what decoding, seasons and the import itself add, and how Blender responds meanwhile."""

import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import session
from . import Row
from .cases import ALL_SEASONS, importing, written
from .process import cost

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
            if hasattr(asset := stream.poll(1), "next_attribute"):
                asset = Decoded(asset, next_attribute=partial(next, iter([*iter(asset.next_attribute, None)]), None))
            self._assets.append(asset)
        self.image_count, self.report, self.remaining = stream.image_count, stream.report, len(self._assets)

    def poll(self, timeout: float) -> Any:
        # They are kept, since freeing them is no part of building.
        self.remaining -= 1
        return self._assets[-1 - self.remaining]


def building(path: str, region: list[float], is_decoded: bool) -> Callable[[], object]:
    """Making the data-blocks, and with `is_decoded` nothing else: the core has finished before the clock starts."""
    from trackside import _core

    importer, options = session.addon("scene.importer"), {"region": region, "seasons": SUMMER}
    scene, layer = bpy.context.scene, bpy.context.view_layer
    if not is_decoded:
        return lambda: list(importer.steps(scene, layer, path, options))
    source = _core.load(path, _core.Request(region=region, seasons=SUMMER)).wait()
    stream = DecodedStream(source.stream([]))
    groups = [Decoded(group, layouts=lambda _, made=group.layouts(): made) for group in source.groups()]  # noqa: B008
    ready = Decoded(source, stream=lambda wanted: stream, groups=lambda: groups)
    return lambda: list(importer.build(scene, layer, ready, options))


def _longest_step(path: Path, region: list[float]) -> float:
    """Blender redraws, and hears Escape, between steps."""
    steps = session.addon("scene.importer").steps(bpy.context.scene, bpy.context.view_layer, path, {"region": region})
    return float(np.diff([time.perf_counter(), *(time.perf_counter() for _ in steps), time.perf_counter()]).max())


def _copy_only(host: Any) -> Any:
    """A node group that makes as many copies of a run's module whenever its path changes, and places none."""
    runs, group = session.addon("scene.runs"), bpy.data.node_groups.new("Copies", "GeometryNodeTree")
    bent = host.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    with session.addon("nodes.builder").Tree.writing(group) as t:
        module, path = (t.node("GeometryNodeObjectInfo", (get(host),)) for get in (runs.module_of, runs.path_of))
        count = len(bent.vertices) // len(runs.module_of(host).data.vertices)
        points = t.node("GeometryNodePoints", {"Count": count, "Position": path["Location"]})[0]
        copies = t.node("GeometryNodeInstanceOnPoints", {"Points": points, "Instance": module["Geometry"]})[0]
        t.output("Geometry", "Geometry", t.node("GeometryNodeRealizeInstances", (copies,))[0])
    return group


@contextmanager
def _without_handlers() -> Iterator[None]:
    handlers: Any = bpy.app.handlers
    kept = [(event, list(event)) for event in (handlers.depsgraph_update_pre, handlers.depsgraph_update_post)]
    for event, _ in kept:
        event.clear()
    yield
    for event, functions in kept:
        event.extend(functions)


def _moving_a_point() -> Iterator[Row]:
    """In Edit Mode, on the run with the most triangles. The sides take turns, and each has the median of its moves."""
    operators: Any = bpy.ops
    layer: Any = bpy.context.view_layer
    runs, graph = session.addon("scene.runs"), bpy.context.evaluated_depsgraph_get()
    hosts: list[Any] = [obj for obj in graph.objects if runs.module_of(obj.original)]
    host = layer.objects.active = max(hosts, key=lambda obj: len(obj.data.polygons)).original
    bending, copying = host.modifiers[0], host.modifiers.new("Copies", "NODES")
    copying.node_group = _copy_only(host)
    operators.trackside.edit_path()
    layer.objects.active.data.attributes[".selection"].data[1].value = True

    def move() -> None:
        operators.transform.translate(value=(0, 0, 0.01))
        layer.update()

    def moves(shown: Any) -> list[float]:
        for modifier in (bending, copying):
            modifier.show_viewport = modifier == shown
        with nullcontext() if shown == bending else _without_handlers():
            move()
            return timeit.repeat(move, timer=time.process_time, number=1, repeat=7)

    rounds = [[moves(shown) for shown in (bending, None, copying)] for _ in range(5)]
    ours, bare, copied = (1000 * np.median(rounds, axis=(0, 2))).tolist()
    yield Row("`city`: moving a point of its largest run, against Blender with no barrier", ours, bare, "ms", 1.3)
    yield Row("The same, against Blender only copying the module for each piece", ours, copied, "ms", 1.3)


def rows(scratch: Path) -> Iterator[Row]:
    city = written(scratch, "city")
    whole, bare = (cost(building, *city, is_decoded, repeats=5) for is_decoded in (False, True))
    yield Row("`city`, against creating its data-blocks from decoded buffers", whole.seconds, bare.seconds, most=1.3)
    one, four = cost(importing, *city), cost(importing, *city, ALL_SEASONS)
    yield Row("`city` in four seasons, against one", four.seconds, one.seconds, most=1.5)
    yield Row("`city` in four seasons, against one: peak memory", four.peak, one.peak, "MB", 1.5)
    yield Row("`city`: peak memory, against the finished scene", four.peak, four.finished, "MB", 1.5)
    yield Row("`city`: the longest step of the import, against a second", _longest_step(*city), 1, most=1)
    yield from _moving_a_point()
