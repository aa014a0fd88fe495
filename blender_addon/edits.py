"""What an evaluation of the scene says that the artist has changed."""

import threading
from typing import NamedTuple

from bpy.types import ID, Depsgraph


class Edit(NamedTuple):
    block: ID
    is_reshaped: bool
    """Whether its geometry or its place has changed."""


def is_for_editing(depsgraph: Depsgraph) -> bool:
    """Renders and exporters evaluate the scene too, on threads of their own."""
    return depsgraph.mode == "VIEWPORT" and threading.current_thread() is threading.main_thread()


def listed(depsgraph: Depsgraph) -> list[Edit]:
    return [
        Edit(block, update.is_updated_geometry or update.is_updated_transform)
        for update in depsgraph.updates
        if (block := update.id and update.id.original)
    ]
