"""Modules that are not the artist's own objects: the track's models, and those of the presets.

They are in no scene. Each has a hidden collection that keeps its children with it, through saving and appending.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import ID, Material, Object, Scene
from mathutils import Matrix

from trackside import spline

from .. import names, units
from ..nodes import modifiers, room
from ..nodes.builder import Tree
from ..scene import material_stamps, meshes, runs, scatters, seasons, things, weather
from ..scene.dressing import model_object, wearer
from . import curves, decals, marks, writing

Block = TypeVar("Block", Object, Material)
IN_UNITS, RAISED = " in units of ", " raised by "


def _made(blocks: Iterable[Block], key: str, make: Callable[[], Block]) -> Block:
    """The block that was made for this key, even if it has been renamed; or else a new one."""
    key += f"{IN_UNITS}{units.metres()}" * (units.metres() != 1)
    block = next((block for block in blocks if block.get(marks.MODULE) == key and block.is_editable), None)
    if block is None:
        block = make()
        block[marks.MODULE] = key
    return block


def _shelve(root: Object, children: list[Object]) -> Object:
    """Put a module in a hidden collection of its own."""
    shelf = root[names.LIBRARY] = bpy.data.collections.new(root.name)
    shelf.hide_viewport = shelf.hide_render = True
    for child in children:
        child.parent = root
    for obj in (root, *children):
        shelf.objects.link(obj)
    return root


def seasonal_set(obj: Object) -> list[Object]:
    """The objects that show an imported run, scatter or single model through the year; none for anything else."""
    if marks.OUTPUT in obj:
        return []
    if path := runs.path_of(obj):
        return runs.hosts_of(path)
    if scatters.model_of(obj):
        return [other for other in bpy.data.objects if other.data == obj.data and scatters.model_of(other)]
    if names.ID in obj and names.TRACK in obj:
        lead = things.lead_of(obj)
        return [lead, *(child for child in lead.children if things.lead_of(child) == lead)]
    return []


def plain_name(obj: Object) -> str:
    """The name of an imported object, without its seasons and its number."""
    return str(obj.name.partition(" (")[0].rsplit(".0", 1)[0])


def _typical_scale(obj: Object) -> list[float]:
    """The scale at which an imported model stands in the track: for a scatter, the median of its instances."""
    if runs.path_of(obj):
        return [1, 1, 1]
    placed = curves.world_matrix(obj)[None]
    if scatters.model_of(obj) and obj.data.vertices:
        placed = placed @ scatters.matrices(obj.data)
    return [round(size, 3) for size in np.median(np.linalg.norm(placed[:, :3, :3], axis=1), axis=0).tolist()]


def as_module(obj: Object, scaled: bool = True, rise: tuple[float, ...] = (0, 0, 0)) -> Object:
    """The module for an object: the object itself, or for an imported one its model in every season.

    That model has the size that it has in the track, unless `scaled` is off. It is shifted by `rise`.
    """
    shown = seasonal_set(obj)
    if not shown:
        return obj
    scale = _typical_scale(obj) if scaled else [1, 1, 1]
    x_range = runs.get_x_range(shown[0]) if runs.path_of(obj) else ()

    def make() -> Object:
        root = bpy.data.objects.new(f"{plain_name(shown[0])} module", None)
        root.scale = units.to_scene(scale)
        if x_range:
            root[marks.MODULE_RANGE] = x_range
        return _shelve(root, [_member(each, model_object(each), rise) for each in shown])

    pose = ("" if scale == [1, 1, 1] else f" scaled {scale}") + (f"{RAISED}{list(rise)}" if any(rise) else "")
    return _made(bpy.data.objects, _key(shown) + pose, make)


def refill(root: Object, shown: list[Object]) -> None:
    """Give a module of the track the models that some objects show now. The caller removes its old ones."""
    key = root[marks.MODULE]
    place = tuple(json.loads(key.partition(IN_UNITS)[0].partition(RAISED)[2] or "[0, 0, 0]"))
    for member in (_member(each, model_object(each), place) for each in shown):
        member.parent = root
        root[names.LIBRARY].objects.link(member)
    pose = min((key.index(mark) for mark in (" scaled [", RAISED, IN_UNITS) if mark in key), default=len(key))
    root[marks.MODULE] = _key(shown) + key[pose:]
    root.update_tag()


def _key(shown: list[Object]) -> str:
    looks = [
        (
            each.get(names.SEASONS),
            model.data and model.data.name,
            [slot.name for slot in wearer(each).material_slots],
        )
        for each, model in zip(shown, map(model_object, shown), strict=True)
    ]
    return repr((sorted(looks, key=repr), runs.get_x_range(shown[0]) if runs.path_of(shown[0]) else ()))


def _member(shown: Object, model: Object, place: tuple[float, ...]) -> Object:
    """A copy of a model. It shares the mesh, and keeps the modifiers that grow a tree."""
    member = model.copy()
    member.name = f"{shown.name} part"
    placement = {names.KEY, names.ID, names.TRACK, names.ORIGIN, names.VARIATION, names.THING, names.REST}
    for key in {*placement, marks.REPLACED}.intersection(member.keys()):
        del member[key]
    if member.type == "MESH":
        meshes.set_materials(member, [slot.material for slot in wearer(shown).material_slots])
    member[names.SEASONS] = shown.get(names.SEASONS, seasons.ALL_YEAR)
    for name in (room.CLEAR, room.PRESS_PROPS, room.PRESS_TERRAIN):
        while modifier := modifiers.find(member, name):
            member.modifiers.remove(modifier)
    member.matrix_parent_inverse, member.matrix_basis = Matrix(), Matrix.Translation(place)
    member.hide_viewport = member.hide_render = False
    return member


def track_modules(scene: Scene) -> dict[str, Object]:
    """For each model of the imported runs and scatters, by label, an object that shows it. Runs come first."""
    barriers: dict[str, Object] = {}
    others: dict[str, Object] = {}
    for obj in scene.objects:
        if obj.type == "MESH" and names.TRACK in obj:
            if runs.path_of(obj):
                barriers.setdefault(f"Run: {plain_name(obj)}", obj)
            elif scatters.model_of(obj):
                others.setdefault(f"Model: {plain_name(obj)}", obj)
    return dict(sorted(barriers.items()) + sorted(others.items()))


def find_preset_block(kind: str, name: str) -> ID | None:
    """A model or material of the presets, made if the file lacks it; None for any other name."""
    if kind == "Material" and name in spline.preset_finishes():
        return _finish_material(name)
    if kind == "Material" and name in spline.preset_pictures():
        return decals.preset_material(name)
    if kind == "Object" and (model := spline.preset_models().get(name)):
        return _made(bpy.data.objects, f"preset {name}", lambda: _model(name, model))
    return None


def blocks_of(kind: str) -> Any:
    return {"Object": bpy.data.objects, "Material": bpy.data.materials, "Collection": bpy.data.collections}[kind]


def find_block(kind: str, name: str) -> ID | None:
    """What a style file names: a data-block of this file, or else one of the presets."""
    blocks = blocks_of(kind)
    found = blocks.get(name) or next((block for block in blocks if block.name_full == name), None)
    return as_module(found) if found and kind == "Object" else found or find_preset_block(kind, name)


def _model(name: str, model: spline.Model) -> Object:
    mesh = bpy.data.meshes.new(name)
    for finish in model.finishes:
        mesh.materials.append(_finish_material(finish))
    # Sharp edges give the same shading as its normals would, and follow the artist's edits.
    writing.write_topology(mesh, model.mesh.topology(), None)
    meshes.put(mesh, "position", "FLOAT_VECTOR", "POINT", model.mesh.positions.astype(np.float32).ravel())
    mesh.update()
    root = bpy.data.objects.new(name, mesh)
    if model.mesh.rigid.any():
        root.vertex_groups.new(name=marks.RIGID).add(np.flatnonzero(model.mesh.rigid).tolist(), 1, "REPLACE")
    anchors = [bpy.data.objects.new(anchor, None) for anchor in model.anchors]
    for anchor, position in zip(anchors, model.anchors.values(), strict=True):
        anchor.location, anchor.empty_display_size = position, 0.1
    return _shelve(units.enlarge(root), anchors)


def _finish_material(name: str) -> Material:
    material = _made(bpy.data.materials, f"preset {name}", lambda: _material(name, spline.preset_finishes()[name]))
    weather.refresh()
    return material


def _material(name: str, finish: spline.Finish) -> Material:
    """Mottled by position in the scene, so that no two pieces look alike."""
    material: Material = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness = (*finish.colour, 1), finish.roughness
    with Tree.rewriting(material) as t:
        place = t.node("ShaderNodeNewGeometry")["Position"]
        grain = {"Vector": place, "Scale": units.metres() / finish.grain, "Detail": 4, "Roughness": 0.65}
        shade = t.node("ShaderNodeMapRange", (t.node("ShaderNodeTexNoise", grain)[0], 0.3, 0.7, 0.7, 1.25))[0]
        colour = t.math("MULTIPLY", tuple(finish.colour), shade)
        inputs = {"Base Color": colour, "Roughness": finish.roughness, "Metallic": finish.metallic}
        t.node("ShaderNodeOutputMaterial", (t.node("ShaderNodeBsdfPrincipled", inputs)[0],))
    material[names.STAMP] = material_stamps.stamp(material_stamps.total(material))
    return material
