"""Keeping track of data-blocks: those an import can share, and those it must remove if it fails."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import bpy
from bpy.types import ID, Image, Material, Mesh, Object

from .. import names

Block = TypeVar("Block", bound=ID)


class ImportedBlocks(Generic[Block]):
    """The blocks of one kind that earlier imports made, by key."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks: dict[str, list[Block]] = defaultdict(list)
        for block in blocks:
            if names.KEY in block and block.library is None:
                self._blocks[block[names.KEY]].append(block)

    def find(self, key: str, fits: Callable[[Block], bool] = lambda block: True) -> Block | None:
        """A copy keeps its original's key, so the first by name wins."""
        return next(filter(fits, self._blocks.get(key, ())), None)


def is_intact(material: Material) -> bool:
    """Whether a material still has its images and node groups. Deleting one leaves an empty node."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    return bool(nodes) and not any(map(_lost_its_data, nodes))


def _lost_its_data(node: bpy.types.Node) -> bool:
    if node.type == "TEX_IMAGE":
        # An artist may add an empty one to bake to.
        return node.image is None and any(output.is_linked for output in node.outputs)
    return node.type == "GROUP" and node.node_tree is None


def shows_model(obj: Object, mesh: Mesh, materials: Sequence[Material]) -> bool:
    """Whether an object still shows a model. A material of the user's own may stand in for one of ours."""
    for slot, material in zip(obj.material_slots, materials, strict=False):
        if slot.material != material and not (slot.material and is_intact(slot.material)):
            return False
    return obj.data == mesh and all(getattr(modifier, "node_group", True) for modifier in obj.modifiers)


class Ledger:
    """The data-blocks that one import created, so that a failure can remove them."""

    def __init__(self) -> None:
        self._blocks: list[ID] = []
        self._groups_before = {group.session_uid for group in bpy.data.node_groups}

    def add(self, block: Block) -> Block:
        self._blocks.append(block)
        return block

    def remove_all(self) -> None:
        """Node groups are made on demand from many places, so the new ones are found by comparison."""
        groups = [group for group in bpy.data.node_groups if group.session_uid not in self._groups_before]
        bpy.data.batch_remove([*filter(exists, self._blocks), *(group for group in groups if names.KEY in group)])
        self._blocks.clear()

    def remove_unused(self) -> None:
        """Remove the meshes, materials and images that nothing came to use."""
        for kind in (Mesh, Material, Image):
            unused = {block for block in self._blocks if isinstance(block, kind) and exists(block) and not block.users}
            if unused:
                self._blocks = [block for block in self._blocks if block not in unused]
                bpy.data.batch_remove(list(unused))

    def take_free_names(self) -> None:
        """Blender numbered the blocks whose names belonged to those that they have since replaced."""
        data = bpy.data
        for kind, blocks in (
            (Object, data.objects),
            (Mesh, data.meshes),
            (Material, data.materials),
            (Image, data.images),
        ):
            taken = set(blocks.keys())
            for block in (block for block in self._blocks if isinstance(block, kind) and exists(block)):
                stem, _, number = block.name.rpartition(".")
                if stem and number.isdigit() and stem not in taken:
                    block.name = stem
                    taken.add(stem)


def exists(block: ID) -> bool:
    try:
        return bool(block.session_uid)
    except ReferenceError:
        return False
