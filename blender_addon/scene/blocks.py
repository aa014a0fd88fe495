"""Keeping track of data-blocks: those an import can share, and those it must remove if it fails."""

from typing import Any, TypeVar

import bpy

from .. import names

Block = TypeVar("Block")


def by_key(blocks: Any) -> dict[str, Any]:
    """The blocks that earlier imports made. A copy keeps its original's key, so the first by name wins."""
    return {block[names.KEY]: block for block in reversed(blocks) if names.KEY in block and block.library is None}


class Ledger:
    """Everything that one import created."""

    def __init__(self) -> None:
        self._blocks: list[Any] = []
        self._groups_before = {group.session_uid for group in bpy.data.node_groups}

    def add(self, block: Block) -> Block:
        self._blocks.append(block)
        return block

    def remove_all(self) -> None:
        """Node groups are made on demand from many places, so the new ones are found by comparison."""
        groups: list[Any] = [group for group in bpy.data.node_groups if group.session_uid not in self._groups_before]
        bpy.data.batch_remove([*filter(_is_alive, self._blocks), *(group for group in groups if names.KEY in group)])
        self._blocks.clear()

    def remove_unused(self) -> None:
        """Remove the materials, and then the images, that only lost models wanted."""
        for kind in (bpy.types.Material, bpy.types.Image):
            unused = {block for block in self._blocks if isinstance(block, kind) and block.users == 0}
            if unused:
                self._blocks = [block for block in self._blocks if block not in unused]
                bpy.data.batch_remove(list(unused))


def _is_alive(block: Any) -> bool:
    try:
        return bool(block.session_uid)
    except ReferenceError:
        return False
