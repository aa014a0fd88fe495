"""Giving models plain materials, through the core's baker."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from bpy.types import Image, Material, Mesh
from numpy.typing import NDArray

from trackside import TracksideError, _core

from .. import names
from ..scene import material_stamps, meshes
from ..scene.blocks import Ledger
from ..styles.curves import column
from .gathering import Copy, Model
from .graphs import Graph, UnreadableError
from .plain_materials import TINT, PlainMaterials, uv_name
from .writers import Format

Numbers = NDArray[np.int32]


class Baking:
    """`switches` are the properties that materials read from the view layer or the scene."""

    def __init__(self, ledger: Ledger, form: Format, ground_size: int, switches: Mapping[str, Any]) -> None:
        self._ledger, self._switches = ledger, switches
        self._baker = _core.Baker(form.is_flat, ground_size)
        self._plain = PlainMaterials(ledger, form)
        self._textures: dict[tuple[Image, bool], int] = {}
        self._graphs: dict[Material | None, int | None] = {None: None}
        self.unbaked: list[str] = []
        """Imported materials that go out as they are, and why."""

    def looks(self, model: Model) -> list[tuple[Mesh, list[Copy]]]:
        """A mesh for each set of tints, and the copies that have it. The model's own mesh is used up."""
        mesh, slots = model.mesh, [self._graph(material) for material in model.materials]
        slot_of = np.minimum(column(mesh.polygons, "material_index", dtype=np.int32), len(slots) - 1)
        if all(slot is None for slot in slots):
            _set_materials(mesh, model.materials, slot_of)
            _strip(mesh, keeps_maps=True)
            return [(mesh, model.copies)]
        face_of = column(mesh.loop_triangles, "polygon_index", dtype=np.int32)
        variations = np.array([copy.variation for copy in model.copies], np.float32)
        baked = self._baker.bake(_corners(mesh, slot_of[face_of]), slots, model.copies[0].matrix, variations)
        for name, png in baked["pictures"]:
            self._plain.add_picture(name, png)

        patch_of = np.empty(len(slot_of), np.int32)
        patch_of[face_of] = baked["patch_of"]
        corner_patches = np.repeat(patch_of, column(mesh.polygons, "loop_total", dtype=np.int32))
        _strip(mesh, keeps_maps=bool((patch_of < 0).any()))
        _set_coordinates(mesh, baked["coordinates"], corner_patches >= 0)
        looks: list[tuple[Mesh, list[Copy]]] = []
        for plains, colours in baked["looks"]:
            own = self._ledger.add(mesh.copy())
            tinted = set(np.unique(corner_patches[(colours < 1).any(1)]).tolist()) if len(colours) else set()
            if tinted:
                meshes.put(own, TINT, "FLOAT_COLOR", "CORNER", colours.ravel())
            made = [self._plain.material(plain, patch in tinted) for patch, plain in enumerate(plains)]
            _set_materials(own, (*model.materials, *made), np.where(patch_of < 0, slot_of, patch_of + len(slots)))
            looks.append((own, []))
        for copy, look in zip(model.copies, baked["look_of"], strict=True):
            looks[look][1].append(copy)
        return looks

    def finish(self) -> Iterator[None]:
        return self._plain.finish()

    def _graph(self, material: Material | None) -> int | None:
        if material and material not in self._graphs:
            self._graphs[material] = None
            if names.STAMP in material:
                try:
                    self._graphs[material] = self._add_material(material)
                except UnreadableError as error:
                    self.unbaked.append(f"{material.name} ({error})")
        return self._graphs[material]

    def _add_material(self, material: Material) -> int:
        if not material_stamps.is_unedited(material):
            raise UnreadableError("you have changed it")
        graph = Graph(material, self._texture, self._switches)
        try:
            return self._baker.add_material(material.name, graph.nodes, graph.channels)
        except ValueError as error:
            raise UnreadableError("it has a node that cannot be baked") from error

    def _texture(self, image: Image, is_palette: bool) -> int:
        if (image, is_palette) not in self._textures:
            self._textures[image, is_palette] = self._add_texture(image, is_palette)
        return self._textures[image, is_palette]

    def _add_texture(self, image: Image, is_palette: bool) -> int:
        """The packed file takes a fraction of the memory of its pixels, but may be painted over or of another kind."""
        is_srgb = not image.colorspace_settings.is_data
        if image.packed_file and not image.is_dirty:
            try:
                return self._baker.add_file(image.packed_file.data, is_srgb, is_palette)
            except TracksideError:
                pass
        width, height = image.size
        if not width or image.channels != 4:
            raise UnreadableError(f"its image {image.name!r} cannot be read")
        pixels = np.empty((height, width, 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        return self._baker.add_pixels(pixels[::-1].copy(), is_srgb and not image.is_float, is_palette)


def _corners(mesh: Mesh, slots: Numbers) -> dict[str, Any]:
    vertex_of = column(mesh.loops, "vertex_index", dtype=np.int32)

    def values(name: str, width: int) -> NDArray[np.float32]:
        domain = mesh.attributes[name].domain if name in mesh.attributes else None
        if domain not in {"POINT", "CORNER"}:
            return np.empty((0, width), np.float32)
        return meshes.get(mesh, name, width)[vertex_of if domain == "POINT" else slice(None)]

    sets = {name.removeprefix("TEXCOORD"): name for name in mesh.uv_layers.keys()}  # noqa: SIM118
    return {
        "positions": values("position", 3),
        "normals": column(mesh.corner_normals, "vector", 3),
        "uvs": {int(number): values(name, 2) for number, name in sets.items() if number.isdigit() and number != name},
        "colours": (values(names.MASKS, 4).clip(0, 1) * 255).round(),
        "variations": values(names.VARIATION, 3),
        "triangles": column(mesh.loop_triangles, "loops", 3, np.int32),
        "slots": slots,
    }


def _strip(mesh: Mesh, keeps_maps: bool) -> None:
    """Remove what only imported materials and node groups read."""
    maps = set() if keeps_maps else {*mesh.uv_layers.keys(), *mesh.color_attributes.keys()}
    for name in [name for name in mesh.attributes.keys() if name.startswith("trackside_") or name in maps]:  # noqa: SIM118
        mesh.attributes.remove(mesh.attributes[name])
    mesh.id_properties_clear()


def _set_coordinates(mesh: Mesh, sets: list[NDArray[np.float32]], is_baked: NDArray[np.bool_]) -> None:
    first = next((layer.name for layer in mesh.uv_layers if layer.active_render), "UVMap")
    for number, coordinates in enumerate(sets):
        name = uv_name(number) or first
        kept = meshes.get(mesh, name, 2) if name in mesh.attributes else 0
        meshes.put(mesh, name, "FLOAT2", "CORNER", np.where(is_baked[:, None], coordinates, kept).ravel())
    if sets:
        mesh.uv_layers.active = mesh.uv_layers[first]
        mesh.uv_layers[first].active_render = True


def _set_materials(mesh: Mesh, materials: tuple[Material | None, ...], slot_of: Numbers) -> None:
    """Give each material that a face has one slot."""
    kept = list(dict.fromkeys(materials[slot] for slot in np.unique(slot_of).tolist()))
    places = np.array([kept.index(material) if material in kept else 0 for material in materials], np.int32)
    mesh.materials.clear()
    meshes.fill_slots(mesh, kept if any(kept) else [])
    meshes.put(mesh, "material_index", "INT", "FACE", places[slot_of])
