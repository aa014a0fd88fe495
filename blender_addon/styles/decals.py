"""The materials of decals: the track's own, and those generated from pictures."""

from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Image, Material, Mesh, Object
from numpy.typing import NDArray

from trackside import spline

from .. import names
from ..nodes.builder import Tree
from ..scene import meshes, runs, scatters, seasons, weather
from . import marks
from .curves import attribute, column

PLAIN = "Road Line"
"""The preset material that a new component starts with."""


def is_paint(obj: Object) -> bool:
    """Whether an object holds decals. Those of a track are the meshes that were imported without a shadow."""
    return obj.type == "MESH" and (marks.DECAL in obj or (names.TRACK in obj and not obj.visible_shadow))


def _track_slots() -> Iterator[tuple[Object, int, Material]]:
    objects = bpy.data.objects
    for obj in objects:
        if names.TRACK in obj and is_paint(obj):
            yield from ((obj, index, slot.material) for index, slot in enumerate(obj.material_slots) if slot.material)


def track_materials() -> list[str]:
    layers = (material for material in bpy.data.materials if material.get(names.FAMILY) == names.GROUND_LAYER)
    return sorted({material.name for material in (*layers, *(material for _, _, material in _track_slots()))})


def seasonal_looks(material: Material) -> list[tuple[int, Material]]:
    """For each set of seasons, what the track shows in a material's place. A season that has nothing there keeps it."""
    wearers: dict[Mesh, list[tuple[int, list[Material | None]]]] = {}
    for obj in bpy.data.objects if names.KEY in material else ():
        if obj.type == "MESH" and names.TRACK in obj and obj.get(names.SEASONS, seasons.ALL_YEAR) != seasons.ALL_YEAR:
            dressed = scatters.model_of(obj) or obj
            slots = [slot.material for slot in dressed.material_slots]
            wearers.setdefault((runs.module_of(obj) or dressed).data, []).append((obj[names.SEASONS], slots))
    looks: dict[int, Material] = {}
    for twins in wearers.values():
        place = next((slots.index(material) for _, slots in twins if material in slots), None)
        if place is not None:
            worn = ((mask, own) for mask, slots in twins for own in slots[place : place + 1] if own)
            looks = {season: own for mask, own in worn for season in seasons.indices(mask)} | looks
    masks: dict[Material, int] = {material: 0}
    for season in range(4):
        shown = looks.get(season, material)
        masks[shown] = masks.get(shown, 0) | 1 << season
    return [(mask, shown) for shown, mask in masks.items() if mask]


def materials_in(style: dict[str, Any]) -> set[str]:
    """The materials that a style lays as decals."""
    layers = [layer for layer in style["layers"] if "decals" in layer]
    rows = [*layers, *(each for layer in layers for each in layer["decals"]["components"])]
    return {row["material"] for row in rows if "material" in row}


def _mark(block: ID, key: str) -> None:
    block[marks.GENERATED], block[marks.GENERATED_NAME] = key, block.name


def _made_from(block: ID) -> str | None:
    """The key of a generated block. Copies inherit the marks, but not the name."""
    return block.get(marks.GENERATED) if block.get(marks.GENERATED_NAME) == block.name else None


def _generated(key: str, name: str, image: Callable[[], Image], roughness: float) -> Material:
    materials = bpy.data.materials
    if found := next((each for each in materials if _made_from(each) == key and each.is_editable), None):
        return found
    material = materials.new(name)
    with Tree.rewriting(material) as t:
        picture = t.node("ShaderNodeTexImage", image=image(), extension="EXTEND")
        inputs = {"Base Color": picture["Color"], "Alpha": picture["Alpha"], "Roughness": roughness}
        t.node("ShaderNodeOutputMaterial", (t.node("ShaderNodeBsdfPrincipled", inputs)[0],))
    assert material.node_tree
    material.node_tree.nodes.active = picture.node.made
    _mark(material, key)
    weather.refresh()
    return material


def preset_material(name: str) -> Material:
    """The one material of the file for a picture of the presets."""
    picture, key = spline.preset_pictures()[name], f"preset {name}"

    def image() -> Image:
        made = bpy.data.images.new(name, 1, 1)
        made.filepath_raw, png = f"//textures/{bpy.path.clean_name(name)}.png", picture.png()
        made.pack(data=png, data_len=len(png))
        made.source = "FILE"
        _mark(made, key)
        return made

    material = _generated(key, name, image, picture.roughness)
    material[marks.ATLAS] = picture.grid
    return material


def image_material(image: Image) -> Material:
    """The one material of the file for an image of the artist's, even if the image has been renamed."""
    materials = bpy.data.materials
    shown = (each for each in materials if _made_from(each) and _picture(each) == image)
    return next(shown, None) or _generated(f"image {image.name_full} {image.filepath}", image.name, lambda: image, 0.7)


def remove_unused() -> None:
    """Remove the generated materials that nothing uses any longer, and then their generated images."""
    for blocks in (bpy.data.materials, bpy.data.images):
        if unused := [block for block in blocks if not block.users and _made_from(block)]:
            bpy.data.batch_remove(unused)


def _nodes(material: Material | None) -> Any:
    return material.node_tree.nodes if material and material.node_tree else ()


def _picture(material: Material) -> Image | None:
    """The active image of a material, which is the one that Solid shading shows; or else its first."""
    nodes = _nodes(material)
    textures = [node for node in nodes if node.type == "TEX_IMAGE" and node.image]
    return next((node.image for node in sorted(textures, key=lambda node: node != nodes.active)), None)


def shaping_materials(style: dict[str, Any]) -> set[str]:
    """The materials whose pictures give components their width."""
    components = (each for layer in style["layers"] for each in layer.get("decals", {}).get("components", ()))
    return {each["material"] for each in components if "material" in each and not each["width"]}


def aspects(style: dict[str, Any], materials: dict[str, Material]) -> dict[str, float]:
    """The width over the height of each of those pictures."""
    sizes = {name: picture.size[:] for name in shaping_materials(style) if (picture := _picture(materials[name]))}
    return {name: width / height for name, (width, height) in sizes.items() if width and height}


def suit_material(mesh: Mesh, material: Material | None) -> None:
    """Give a mesh of decals the UV maps and the masks that its material reads by name, as imported ones do."""
    if mesh.is_editmode:
        return
    nodes = _nodes(material)
    for name in {getattr(node, "uv_map", "") for node in nodes}.difference(["", *mesh.attributes.keys()]):
        meshes.put(mesh, name, "FLOAT2", "CORNER", meshes.get(mesh, "UVMap", 2).ravel())
    if names.MASKS not in mesh.attributes and any(getattr(node, "layer_name", "") == names.MASKS for node in nodes):
        meshes.put(mesh, names.MASKS, "FLOAT_COLOR", "POINT", np.tile(_usual_masks(material), len(mesh.vertices)))


def _usual_masks(material: Material | None) -> NDArray[np.float32]:
    """The median of the masks on the track's own faces of a material."""
    for obj, slot, own in _track_slots():
        mesh = obj.data
        if own == material and names.MASKS in mesh.attributes:
            slots = attribute(mesh, "material_index", len(mesh.polygons), 0, np.int32)
            used = np.repeat(slots == slot, column(mesh.polygons, "loop_total", dtype=np.int32))
            masks = meshes.get(mesh, names.MASKS, 4)
            if mesh.attributes[names.MASKS].domain == "POINT":
                masks = masks[column(mesh.loops, "vertex_index", dtype=np.int32)]
            if used.any():
                return np.asarray(np.median(masks[used], axis=0), np.float32)
    return np.ones(4, np.float32)
