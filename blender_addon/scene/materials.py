"""Images and materials, shared by content and never by name."""

from dataclasses import dataclass
from typing import Any

import bpy

from trackside import _core

from .. import names
from ..nodes import shader
from ..nodes.builder import fit_value
from .blocks import Ledger, by_key


@dataclass
class _Template:
    material: Any
    bindings: shader.Bindings
    constants: dict[int, list[float]]


class MaterialMaker:
    """Builds the nodes of each shape of graph once, and copies them for the rest, which is several times faster."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._images, self._materials = by_key(bpy.data.images), by_key(bpy.data.materials)
        self._templates: dict[str, _Template] = {}

    def image(self, source: _core.Image) -> Any:
        if source.key not in self._images:
            image: Any = self._ledger.add(bpy.data.images.new(source.name, 1, 1))
            self._images[source.key] = image
            image[names.KEY] = source.key
            # Where Unpack would write it; the key keeps equal names apart.
            image.filepath_raw = f"//textures/{bpy.path.clean_name(source.name)}_{source.key[:8]}.{source.extension}"
            file = source.file
            image.pack(data=file, data_len=len(file))
            image.source = "FILE"
            # Alpha is usually a mask or roughness, and must not darken the colour.
            image.alpha_mode = "CHANNEL_PACKED"
            image.colorspace_settings.is_data = not source.srgb
        return self._images[source.key]

    def material(self, source: _core.Material, images: list[Any]) -> Any:
        if source.key not in self._materials:
            template = self._templates.get(source.shape) or self._new_template(source)
            is_template = names.KEY not in template.material
            material = template.material if is_template else self._copy(template, source)
            for index, image in source.images():
                node = material.node_tree.nodes[template.bindings.images[index]]
                if node.image != images[image]:
                    node.image = images[image]
            material[names.KEY], material[names.FAMILY] = source.key, source.family
            material.diffuse_color = (*source.preview, 1.0)
            self._materials[source.key] = material
        return self._materials[source.key]

    def _new_template(self, source: _core.Material) -> _Template:
        material: Any = self._ledger.add(bpy.data.materials.new(source.name))
        if material.node_tree is None:
            material.use_nodes = True
        nodes = material.node_tree.nodes
        nodes.clear()
        bindings = shader.build(material.node_tree, source.graph())
        # Solid shading shows the active image, and the first belongs to the base colour.
        nodes.active = next((nodes[name] for name in bindings.images.values()), None)
        self._templates[source.shape] = _Template(material, bindings, dict(source.constants()))
        return self._templates[source.shape]

    def _copy(self, template: _Template, source: _core.Material) -> Any:
        """Each assignment to a node costs time for every material in the file, so only what differs is set."""
        material = self._ledger.add(template.material.copy())
        material.name = source.name
        for index, value in source.constants():
            if value != template.constants[index]:
                for node, place in template.bindings.constants[index]:
                    socket = material.node_tree.nodes[node].inputs[place]
                    socket.default_value = fit_value(socket, value)
        return material
