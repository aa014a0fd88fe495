"""The baker's materials and pictures, in the shapes of nodes that Blender's exporters recognise."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Image, Material

from ..nodes import shader
from ..nodes.builder import Field, Outputs, Tree
from ..scene.blocks import Ledger
from ..scene.pictures import Packer
from .naming import Names
from .writers import Format

BATCH = 200
TINT = "Tint"
"""The attribute with what changes from vertex to vertex."""
Plain = dict[str, Any]
"""The shape of `Plain` in the crate `gltf`."""


def uv_name(number: int) -> str:
    """A material reads the first set from whichever UV map renders."""
    return f"UVMap{number + 1}" if number else ""


class PlainMaterials:
    def __init__(self, ledger: Ledger, form: Format) -> None:
        self._ledger, self._form = ledger, form
        self._names, self._image_names = Names("M_", bpy.data.materials.keys()), Names("T_", bpy.data.images.keys())
        self._images: list[Image] = []
        self._made: dict[str, Material] = {}
        self._unfinished: list[tuple[Material, Plain, bool]] = []
        self._packer, self._blank = Packer(ledger), ledger.add(bpy.data.materials.new("~"))
        with Tree.rewriting(self._blank):
            pass

    def add_picture(self, name: str, png: bytes) -> None:
        stem, _, kind = name.rpartition(" ")
        name = self._image_names.new(f"{stem.removesuffix(' Finish')[:24]} {kind}")
        self._images.append(self._packer.of_file(name, f"//{name}.png", png, kind not in {"Colour", "Emission"}))

    def material(self, plain: Plain, is_tinted: bool) -> Material:
        """It has no nodes until `finish`."""
        key = repr((plain, is_tinted))
        if key not in self._made:
            material = self._made[key] = self._ledger.add(self._blank.copy())
            material.name = self._names.new(plain["name"])
            self._unfinished.append((material, plain, is_tinted))
        return self._made[key]

    def finish(self) -> Iterator[None]:
        """Make the nodes of many materials at a time, since Blender visits every material after each time."""
        for start in range(0, len(self._unfinished), BATCH):
            trees = []
            for material, plain, is_tinted in self._unfinished[start : start + BATCH]:
                assert material.node_tree
                trees.append(t := Tree(material.node_tree))
                self._write(t, plain, is_tinted)
                if plain["coverage"]["kind"] == "blended":
                    material.surface_render_method = "BLENDED"
            Tree.finish_all(trees)
            yield

    def _write(self, t: Tree, plain: Plain, is_tinted: bool) -> None:
        samples: dict[str, Outputs] = {}

        def sample(name: str) -> Outputs | None:
            read = plain[f"{name}_map"]
            if read and repr(read) not in samples:
                inputs = [t.node("ShaderNodeUVMap", uv_map=uv_name(read["set"]))[0]] if read["set"] else []
                settings = {"image": self._images[read["picture"]], "extension": shader.EXTENSIONS[read["wrap"]]}
                samples[repr(read)] = t.node("ShaderNodeTexImage", inputs, **settings)
            return samples.get(repr(read))

        picture, glow = sample("colour"), sample("emission")
        tint = t.node("ShaderNodeVertexColor", layer_name=TINT) if is_tinted else None
        sources, strength = [own for own in (picture, tint) if own], max(plain["emission"])
        inputs = {
            "Base Color": _product(t, [own["Color"] for own in sources], plain["colour"][:3]),
            "Alpha": self._alpha(t, [own["Alpha"] for own in sources], plain),
        }
        if self._form.keeps_ior:
            inputs["IOR"] = plain["ior"]
        else:
            # The level that reflects as much head-on. The usual 0.5 reflects 4%.
            inputs["Specular IOR Level"] = min(round(((plain["ior"] - 1) / (plain["ior"] + 1)) ** 2 / 0.08, 3), 1.0)
        for name, socket, channel in (("roughness", "Roughness", "Green"), ("metal", "Metallic", "Blue")):
            parts = [own["Color"]] if (own := sample(name)) else []
            if not self._form.is_flat:
                parts = [t.node("ShaderNodeSeparateColor", (part,))[channel] for part in parts]
            inputs[socket] = _product(t, parts, plain[name])
        if strength:
            colour = tuple(light / strength for light in plain["emission"])
            inputs["Emission Color"] = _product(t, [glow["Color"]] if glow else [], colour)
            inputs["Emission Strength"] = strength
        if relief := sample("normal"):
            values = {"Color": relief["Color"], "Strength": plain["normal_strength"]}
            inputs["Normal"] = t.node("ShaderNodeNormalMap", values, uv_map=uv_name(plain["normal_map"]["set"]))[0]
        t.node("ShaderNodeOutputMaterial", (t.node("ShaderNodeBsdfPrincipled", inputs)[0],))

    def _alpha(self, t: Tree, parts: list[Field], plain: Plain) -> Any:
        coverage = plain["coverage"]
        if coverage["kind"] == "opaque":
            return 1.0
        alpha = _product(t, parts, plain["colour"][3])
        if coverage["kind"] == "blended" or not self._form.states_cut_outs:
            return alpha
        return ~(alpha < coverage["edge"]) if parts else float(alpha >= coverage["edge"])


def _product(t: Tree, parts: list[Field], factor: Any) -> Any:
    """Of colours or of numbers, as the factor is."""
    is_colour = not isinstance(factor, float)
    is_one = min(factor) >= 1 if is_colour else factor >= 1
    product, *others = parts if parts and is_one else [*parts, factor]
    for other in others:
        if is_colour:
            inputs = {0: 1.0, "A": product, "B": other}
            product = t.node("ShaderNodeMix", inputs, data_type="RGBA", blend_type="MULTIPLY")[0]
        else:
            product = t.math("MULTIPLY", product, other)
    return product
