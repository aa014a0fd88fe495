"""A plan's images, meshes and materials, made or found in the file."""

from collections.abc import Callable, Iterator
from functools import partial

import bpy
from bpy.types import Image, Material, Mesh

from trackside import _core, _records

from .. import names
from ..nodes import run
from . import earlier, looks, material_stamps, meshes
from .blocks import Ledger, exists
from .looks import BuiltModel, Look
from .materials import MaterialMaker

POLL_SECONDS = 0.02


class Assets:
    def __init__(self, source: _core.Scene, ledger: Ledger, texture_limit: int) -> None:
        self._source, self._ledger, self._texture_limit = source, ledger, texture_limit
        self._mesh_keys, self._meshes = (keys := source.mesh_keys()), earlier.unedited_meshes(keys)
        # Once the stream runs, this would have to wait its turn.
        self._shapes = source.material_shapes()
        self._groups = [run.group] if any(group.is_run for group in source.groups()) else []
        self._stream = source.stream([mesh is None for mesh in self._meshes])
        self._images: list[Image | None] = [None] * self._stream.image_count
        self._materials: list[Material] = []
        self.models: dict[int, BuiltModel] = {}
        """By their places in the plan. One whose mesh could not be read is left out."""

    def build(self) -> Iterator[tuple[str, float]]:
        """Yields the stage and the share of an import that is done. Waits for the core are spent on making nodes."""
        stream, maker = self._stream, MaterialMaker(self._ledger)
        total, images = max(stream.remaining, 1), self._images
        chores: list[Callable[[], object]] = [partial(maker.prepare, shape) for shape in self._shapes]
        chores += self._groups
        means = [("", [0.0] * 4)] * stream.image_count
        while stream.remaining:
            asset = stream.poll(0 if chores else POLL_SECONDS)
            if asset is None and chores:
                chores.pop()()
            elif isinstance(asset, _core.Image):
                images[asset.index], means[asset.index] = maker.image(asset), (asset.key, asset.mean)
            elif asset is not None:
                mesh = self._meshes[asset.index] = self._ledger.add(bpy.data.meshes.new(asset.name))
                meshes.fill(mesh, asset)
                mesh[names.KEY] = self._mesh_keys[asset.index]
            yield "Building textures and meshes", 0.6 - 0.45 * stream.remaining / total

        # Before the materials, since Blender visits them all at each change to a node group.
        for group in self._groups:
            group()
        sources = self._source.materials(means)
        for done in maker.build(sources, images):
            yield "Building materials", 0.6 + 0.25 * done
        self._materials = [maker.material(source) for source in sources]
        self._gather_models([source.key for source in sources], [looks.plain_name(source.name) for source in sources])

    def _gather_models(self, keys: list[str], material_names: list[str]) -> None:
        for index, model in enumerate(self._source.models()):
            if mesh := self._meshes[model.mesh]:
                lamps = self._source.lamps_of(index)
                look = Look(
                    name=model.name,
                    mesh=self._mesh_keys[model.mesh],
                    materials=[keys[k] for k in model.materials],
                    material_names=[material_names[k] for k in model.materials],
                    is_decal=not model.casts_shadow,
                    triangles=model.triangles,
                    texture_limit=self._texture_limit,
                    pivot=model.pivot,
                    x_range=model.x_range,
                    has_lamps=bool(lamps),
                )
                materials = [self._materials[k] for k in model.materials]
                self.models[index] = BuiltModel(look, mesh, materials, model.is_tree, model.only_in, lamps)
                # Before there are objects, because each new slot makes Blender visit them all.
                meshes.fill_slots(mesh, materials)

    def remove_earlier_layers(self) -> bool:
        """Remove the unused ground layers that this import has brought anew, as at another texture size."""
        own = {each for each in filter(exists, self._materials) if each.get(names.FAMILY) == names.GROUND_LAYER}
        renewed = {looks.plain_name(material.name) for material in own}
        stale = [
            material
            for material in (bpy.data.materials if own else ())
            if material.get(names.FAMILY) == names.GROUND_LAYER and material not in own and material.is_editable
            if material.users == material.use_fake_user and material_stamps.is_unedited(material)
            if looks.plain_name(material.name) in renewed
        ]
        images = {image for material in stale for image in material_stamps.images_of(material)}
        bpy.data.batch_remove(stale)
        bpy.data.batch_remove([image for image in images if not image.users])
        return bool(stale)

    def tree_kinds(self) -> list[tuple[str, Mesh, list[Material]]]:
        return [(model.look.name, model.mesh, model.materials) for model in self.models.values() if model.is_tree]

    def sky(self) -> _records.Sky | None:
        if sky := self._source.sky():
            for face in (*sky["backdrop"]["faces"], *sky["ambient"]["faces"]):
                face["texture"] = self._images[face["texture"]]
        return sky

    def counts(self) -> list[tuple[int, str]]:
        return [(sum(mesh is not None for mesh in self._meshes), "model"), (len(set(self._materials)), "material")]

    def report(self) -> tuple[list[str], str]:
        return self._stream.report()
