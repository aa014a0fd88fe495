"""Images and materials, shared by content and never by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import bpy
from bpy.types import Image, Material

from trackside import _core

from .. import names
from ..nodes import shader, updates
from ..nodes.draft import fit_value
from . import material_stamps
from .blocks import ImportedBlocks, Ledger, is_intact
from .pictures import Packer

BATCH = 400
"""Materials in one step, which takes about a tenth of a second."""


@dataclass
class _Template:
    material: Material
    bindings: shader.Bindings
    constants: dict[int, list[float]]
    stamp_total: int


class MaterialMaker:
    """Builds the nodes of each shape of graph once, and copies them for the rest, which is several times faster."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._packer = ledger, Packer(ledger)
        self._earlier_images = ImportedBlocks(bpy.data.images)
        self._images: dict[str, Image] = {}
        self._materials: dict[str, Material] = {}
        self._templates: dict[str, _Template] = {}

    def image(self, source: _core.Image) -> Image:
        image = self._images.get(source.key) or self._earlier_images.find(source.key)
        if image is None:
            image = self._images[source.key] = self._packer.of(source)
            image[names.KEY] = source.key
            image[names.STAMP] = material_stamps.image_stamp(image)
        return image

    def material(self, source: _core.Material) -> Material:
        return self._materials[source.key]

    def build(self, sources: list[_core.Material], images: list[Image | None]) -> Iterator[float]:
        """Make the materials that the file lacks, yielding the share that is done."""
        earlier = ImportedBlocks(bpy.data.materials)
        self._materials = {source.key: found for source in sources if (found := earlier.find(source.key, is_intact))}
        new = {source.key: source for source in reversed(sources) if source.key not in self._materials}
        ordered = sorted(new.values(), key=lambda source: source.name.lower())
        # Blender looks for a name's place from the start of the last 512, so each batch is named from its end.
        batches = [ordered[start : start + BATCH][::-1] for start in range(0, len(ordered), BATCH)]
        last = {source.shape: source for batch in batches for source in batch}
        for source in last.values():
            self.prepare(source)
            yield 0.0
        for done, batch in enumerate(batches):
            updates.at_once(partial(self._copy, batch, last, images))
            yield done / len(batches)

    def prepare(self, source: _core.Material) -> None:
        """Build the nodes of a material's shape, which needs no images."""
        if source.shape not in self._templates:
            self._templates[source.shape] = self._template(source)

    def _template(self, source: _core.Material) -> _Template:
        # Blender finds a new block's place from the end of its sorted list, so that is where copies should land.
        material = self._ledger.add(bpy.data.materials.new(f"~{source.shape}"))
        bindings = shader.build(material, source.graph())
        assert material.node_tree
        nodes = material.node_tree.nodes
        # Solid shading shows the active image, and the first belongs to the base colour.
        nodes.active = next((nodes[name] for name in bindings.images.values()), None)
        return _Template(material, bindings, dict(source.constants()), material_stamps.total(material))

    def _copy(self, sources: list[_core.Material], last: dict[str, _core.Material], images: list[Image | None]) -> None:
        """A template itself becomes the last material of its shape."""
        for source in sources:
            template = self._templates[source.shape]
            material = template.material if source is last[source.shape] else self._ledger.add(template.material.copy())
            assert material.node_tree
            nodes, total = material.node_tree.nodes, template.stamp_total
            for index, value in source.constants():
                if value != template.constants[index]:
                    for node, place, kind in template.bindings.constants.get(index, ()):
                        total += material_stamps.set_input(nodes[node], place, fit_value(kind, value))
            for index, image in source.images():
                total += material_stamps.set_image(nodes[template.bindings.images[index]], images[image])
            material[names.STAMP] = material_stamps.stamp(total)
            material.name, material.diffuse_color = source.name, (*source.preview, 1.0)
            material[names.KEY], material[names.FAMILY] = source.key, source.family
            material.use_fake_user = source.family == names.GROUND_LAYER
            self._materials[source.key] = material
