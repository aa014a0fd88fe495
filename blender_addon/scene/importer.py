"""One import, in small steps, so that an operator can show progress and stop between any two."""

import math
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import bpy
from bpy.types import Collection, Image, Material, Scene, ViewLayer

from trackside import Estimate, _core

from .. import names
from ..wording import counted, size
from . import earlier, fixtures, levels, meshes, seasons, trees
from .blocks import Ledger
from .materials import MaterialMaker
from .placements import BuiltModel, Placer

POLL_SECONDS = 0.02
REPORT_NAME = "Trackside Report"

Result = TypeVar("Result")
Step = tuple[str, float]
"""The name of the current stage, and the share of the whole import that is done."""


@dataclass
class Outcome:
    root: Collection | None
    """None if the scene already had everything."""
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
    scene: Scene, view_layer: ViewLayer, path: str, options: dict[str, Any], memory: float = math.inf
) -> Generator[Step, None, Outcome]:
    """Import a track, if it fits in `memory` bytes.

    Nothing joins the scene until the last step, and an error or `close()` leaves no trace.
    """
    started = time.perf_counter()
    source = yield from wait(_core.load(path, _core.Request(earlier=earlier.find(scene), **options)), 0.15)
    estimate = Estimate.of(source)
    if (needed := estimate.memory + estimate.texture_memory) > memory:
        contents = f"{counted(estimate.placements, 'placement')} and {counted(estimate.triangles, 'triangle')}"
        raise TooLargeError(f"{source.name}: {contents} need about {size(needed)}, and there is {size(memory)}")
    return (yield from build(scene, view_layer, source, time.perf_counter() - started))


def build(
    scene: Scene, view_layer: ViewLayer, source: _core.Scene, planning: float = 0.0
) -> Generator[Step, None, Outcome]:
    """Build a loaded scene. The seconds spent `planning` count towards the time that is reported."""
    started, ledger = time.perf_counter() - planning, Ledger()
    try:
        builder = _Builder(source, ledger)
        yield from builder.assets()
        yield from builder.objects()
        builder.fixtures()
        builder.sky()
        warnings, details = builder.report()
        if builder.root is None and warnings and source.groups():
            raise _core.TracksideError(warnings[0])
        ledger.remove_unused()
        if builder.root is not None:
            scene.collection.children.link(builder.root)
            if source.has_states:
                levels.add_switches(scene, source.realizes_crowns)
            if any(model.is_tree for model in source.models()):
                trees.raise_transparent_bounces(scene)
        if source.seasons:
            seasons.add_layers(scene, view_layer, source.seasons)
    except BaseException:
        ledger.remove_all()
        raise
    summary = builder.summary(time.perf_counter() - started, len(warnings))
    _write_report(summary, source, details)
    return Outcome(builder.root, source.seasons, summary, warnings)


def _write_report(summary: str, source: _core.Scene, details: str) -> None:
    """The newest import comes first."""
    text = bpy.data.texts.get(REPORT_NAME) or bpy.data.texts.new(REPORT_NAME)
    lines = [summary]
    if source.area:
        lines.append(f"Of {source.area}")
    lines.append("Origin: ({:.0f}, {:.0f}, {:.0f})".format(*source.origin))
    text.from_string("\n".join([*lines, details, text.as_string()]).rstrip() + "\n")
    text.cursor_set(0)


class _Builder:
    def __init__(self, source: _core.Scene, ledger: Ledger) -> None:
        self.root: Collection | None = None
        self._source, self._ledger = source, ledger
        self._mesh_keys, self._meshes = (keys := source.mesh_keys()), earlier.unedited_meshes(keys)
        self._stream = source.stream([mesh is None for mesh in self._meshes])
        self._images: list[Image | None] = [None] * self._stream.image_count
        self._materials: list[Material] = []
        self._collections: dict[tuple[str, ...], Collection] = {}
        self._placed = 0

    def assets(self) -> Iterator[Step]:
        """Build the images, meshes and materials. The core decodes ahead meanwhile."""
        stream, maker = self._stream, MaterialMaker(self._ledger)
        total, images = max(stream.remaining, 1), self._images
        looks = [("", [0.0] * 4)] * stream.image_count
        while stream.remaining:
            asset = stream.poll(POLL_SECONDS)
            if isinstance(asset, _core.Image):
                images[asset.index], looks[asset.index] = maker.image(asset), (asset.key, asset.mean)
            elif asset is not None:
                mesh = self._meshes[asset.index] = self._ledger.add(bpy.data.meshes.new(asset.name))
                meshes.fill(mesh, asset)
                mesh[names.KEY], mesh[names.STAMP] = self._mesh_keys[asset.index], asset.stamp
            yield "Building textures and meshes", 0.6 - 0.45 * stream.remaining / total

        sources = self._source.materials(looks)
        for done in maker.build(sources, images):
            yield "Building materials", 0.6 + 0.25 * done
        self._materials = [maker.material(source) for source in sources]

    def objects(self) -> Iterator[Step]:
        source = self._source
        # A model whose mesh could not be read is left out.
        models = {
            index: BuiltModel(
                m.name,
                mesh,
                [self._materials[k] for k in m.materials],
                m.casts_shadow,
                m.x_range,
                m.is_tree,
                m.only_in,
            )
            for index, m in enumerate(source.models())
            if (mesh := self._meshes[m.mesh])
        }
        groups = [(group, [(models[k], mask) for k, mask in group.shown if k in models]) for group in source.groups()]
        groups = [(group, shown) for group, shown in groups if shown]
        if not groups:
            if kinds := [(model.name, model.mesh, model.materials) for model in models.values() if model.is_tree]:
                self.root, self._placed = trees.add_assets(self._ledger, source.name, kinds), len(kinds)
            return
        # Before there are objects, because each new slot makes Blender visit them all.
        for model in models.values():
            meshes.fill_slots(model.mesh, model.materials)
        self.root = self._new_root()
        for category in sorted({tuple(group.category) for group, _ in groups}):
            self._collection(category)
        placer = Placer(self._ledger, self.root, source.seasons or seasons.ALL_YEAR)
        for done, (group, shown) in enumerate(groups):
            placer.place(group, shown, partial(self._season_collection, tuple(group.category)))
            self._placed += group.count
            yield "Placing objects", 0.85 + 0.15 * done / len(groups)

    def fixtures(self) -> None:
        """Curves, lamps and markers come even if the scene has all the models round them."""
        source = self._source
        if self.root is None and source.groups():
            return
        for obj, fixture in fixtures.build(self._ledger, source.fixtures()):
            self.root = self.root or self._new_root()
            obj[names.KEY] = f"{source.track} {fixture['id']}"
            obj[names.TRACK], obj[names.ORIGIN] = source.track, source.origin
            self._collection((fixture["category"],) if fixture["category"] else ()).objects.link(obj)

    def sky(self) -> None:
        if self.root and (sky := self._source.sky()):
            for face in (*sky["backdrop"]["faces"], *sky["ambient"]["faces"]):
                face["texture"] = self._images[face["texture"]]
            self.root[names.SKY] = sky

    def _new_root(self) -> Collection:
        source = self._source
        root = self._ledger.add(bpy.data.collections.new(source.name))
        library = self._ledger.add(bpy.data.collections.new(f"{source.name} Models"))
        # Appending the import to another file links this to the scene there.
        library.hide_viewport = library.hide_render = True
        root[names.VERSION], root[names.TRACK], root[names.LIBRARY] = names.FORMAT_VERSION, source.track, library
        root[names.ORIGIN], root[names.TO_GAME] = source.origin, source.to_game
        if source.bounds:
            root[names.BOUNDS] = [*source.bounds[0], *source.bounds[1]]
        return root

    def _collection(self, path: tuple[str, ...], name: str = "") -> Collection:
        if not path:
            assert self.root
            return self.root
        if path not in self._collections:
            self._collections[path] = self._ledger.add(bpy.data.collections.new(name or path[-1]))
            self._collection(path[:-1]).children.link(self._collections[path])
        return self._collections[path]

    def _season_collection(self, category: tuple[str, ...], mask: int) -> Collection:
        if not self._source.seasons:
            return self._collection(category)
        label = seasons.label(mask)
        collection = self._collection((*category, label), f"{category[-1] if category else self._source.name}: {label}")
        collection[names.SEASONS] = mask
        return collection

    def report(self) -> tuple[list[str], str]:
        return self._stream.report()

    def summary(self, seconds: float, warnings: int) -> str:
        if self.root is None:
            return f"{self._source.name}: the scene already has everything in this region; delete it to import it anew"
        if not self._placed:
            return f"{self._source.name}: imported curves, lamps or markers, and no new model"
        counts = (
            (self._placed, "placement"),
            (sum(m is not None for m in self._meshes), "model"),
            (len(set(self._materials)), "material"),
        )
        text = f"{self._source.name}: imported {', '.join(counted(*count) for count in counts)} in {seconds:.1f} s"
        return f'{text}, with {counted(warnings, "warning")} (see the text "{REPORT_NAME}")' if warnings else text
