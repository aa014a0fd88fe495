"""Trees as single objects: the kinds that a level places, and assets to plant anywhere."""

from collections.abc import Sequence
from functools import partial

import bpy
from bpy.types import Collection, Material, Mesh, Object, Scene

from .. import names, units
from ..nodes import modifiers, tree
from . import meshes
from .blocks import ImportedBlocks, Ledger, shows_model

TRANSPARENT_BOUNCES = 64
ASSET_GAP = 1.0
"""Between the crowns in a row of assets, in metres."""


def is_tree(obj: Object | None) -> bool:
    return modifiers.find(obj, tree.NAME) is not None


def grow(obj: Object, materials: Sequence[Material]) -> None:
    """Make an object whose mesh is a skeleton show its tree."""
    bark, leaves = materials
    prepare_leaves(leaves)
    modifiers.add(obj, "Tree", tree.group(), {"Bark": bark, "Leaves": leaves})


def prepare_leaves(leaves: Material | None) -> None:
    if cycles := getattr(leaves, "cycles", None):
        # The correction would bend the crown normal back towards each card's own.
        cycles.use_bump_map_correction = False


def raise_transparent_bounces(scene: Scene) -> None:
    """With Cycles' default of 8, rays give up inside a crown and leave it blotched with black.

    Any other number is the user's choice.
    """
    if hasattr(scene, "cycles") and scene.cycles.transparent_max_bounces == 8:
        scene.cycles.transparent_max_bounces = TRANSPARENT_BOUNCES


def named(name: str) -> Object | None:
    """The tree of this name, or else the asset that Blender numbered because a level's scatter had taken the name."""
    exact = bpy.data.objects.get(name)
    if exact and is_tree(exact):
        return exact
    numbered = (obj for obj in bpy.data.objects if obj.asset_data and obj.name.rpartition(".")[0] == name)
    return next(filter(is_tree, numbered), None)


def add_assets(ledger: Ledger, name: str, kinds: Sequence[tuple[str, Mesh, list[Material]]]) -> Collection | None:
    """A collection with a row of trees, each given by its name, skeleton and materials, and marked as an asset.

    None if every one of them is in a scene already.
    """
    row = []
    known, edge = ImportedBlocks(bpy.data.objects), 0.0
    for kind, mesh, materials in kinds:
        key = " ".join(["asset", *(block[names.KEY] for block in (mesh, *materials))])
        reach = float(abs(meshes.get(mesh, "position", 3)[:, 0]).max()) + ASSET_GAP
        obj = known.find(key, partial(shows_model, mesh=mesh, materials=materials))
        if obj is None:
            obj = ledger.add(bpy.data.objects.new(kind, mesh))
            obj[names.KEY], obj.location.x = key, edge + reach
            units.enlarge(obj)
            meshes.set_materials(obj, materials)
            grow(obj, materials)
            obj.asset_mark()
            assert obj.asset_data
            obj.asset_data.description = f"A tree from {name}"
            obj.asset_data.tags.new("Tree")
            if not bpy.app.background:
                obj.asset_generate_preview()
        if not obj.users_scene:
            row.append(obj)
        edge += 2 * reach
    if not row:
        return None
    collection = ledger.add(bpy.data.collections.new(f"{name} Trees"))
    # The row stands at the origin, in the middle of whatever is being rendered.
    collection.hide_render = True
    for obj in dict.fromkeys(row):
        collection.objects.link(obj)
    return collection


def assets() -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.asset_data and is_tree(obj)]


def plant(kind: Object, collection: Collection, location: Sequence[float]) -> Object:
    """A copy that shares the kind's mesh and materials, and has switches of its own."""
    obj = kind.copy()
    obj.asset_clear()
    obj.animation_data_clear()
    for key in (names.KEY, names.ID, names.TRACK, names.ORIGIN, names.ONLY_IN):
        obj.pop(key, None)
    obj.parent, obj.location = None, location
    obj.hide_viewport = obj.hide_render = False
    collection.objects.link(obj)
    return obj
