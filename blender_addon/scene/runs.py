"""Finding and changing the parts of an imported run."""

from collections.abc import Iterable, Sequence
from typing import cast

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from .. import names
from ..nodes import modifiers, run
from . import meshes


def path_of(obj: Object | None) -> Object | None:
    """The path of a barrier, or the path itself; None for anything else."""
    if modifier := modifiers.find(obj, run.NAME):
        return cast(Object | None, modifiers.get_input(modifier, "Path"))
    return obj if obj and obj.type == "CURVES" and names.HIDDEN in obj.data.attributes else None


def hosts_of(path: Object) -> list[Object]:
    """The barriers on a path: one for each set of seasons, and their decals."""
    return [child for child in path.children if child.type == "MESH" and path_of(child) == path and module_of(child)]


def module_of(obj: Object | None) -> Object | modifiers.MaybeNone:
    """The object that a barrier repeats; None for anything else."""
    modifier = modifiers.find(obj, run.NAME)
    return modifiers.get_input(modifier, "Module") if modifier else None


def get_x_range(host: Object) -> tuple[float, float]:
    modifier = modifiers.find(host, run.NAME)
    return (modifiers.get_input(modifier, "Start X"), modifiers.get_input(modifier, "End X")) if modifier else (0, 0)


def set_x_range(host: Object, x_range: Sequence[float]) -> None:
    """Change it in every season that had the same range. A season that swaps in another module keeps its own."""
    old, path = get_x_range(host), path_of(host)
    for other in {host, *hosts_of(path)} if path else ():
        if get_x_range(other) == old:
            for name, value in zip(("Start X", "End X"), x_range, strict=True):
                modifiers.set_input(modifiers.find(other, run.NAME), name, value)


def is_rigid(host: Object) -> bool:
    modifier = modifiers.find(host, run.NAME)
    return bool(modifier and modifiers.get_input(modifier, run.RIGID))


def set_rigid(objects: Iterable[Object | None], rigid: bool) -> int:
    """Change the runs that these objects are part of, in every season, and return how many runs changed."""
    paths = {path for obj in objects if (path := path_of(obj))}
    # Not through `hosts_of`, as each `children` visits the whole file.
    hosts = [obj for obj in bpy.data.objects if obj.parent in paths and module_of(obj) and is_rigid(obj) != rigid]
    for host in hosts:
        modifiers.set_input(modifiers.find(host, run.NAME), run.RIGID, rigid)
    return len({host.parent for host in hosts})


def segments(path: Object) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.intp]]:
    """For each point: whether a piece starts there, whether both its ends are selected, and the point with its data."""
    curves = path.data
    count = len(curves.points)
    has_selection = ".selection" in curves.attributes
    selected = meshes.get(curves, ".selection")[:, 0] > 0 if has_selection else np.ones(count, bool)
    offsets = np.empty(len(curves.curves) + 1, np.int32)
    curves.curve_offset_data.foreach_get("value", offsets)
    firsts, lasts = offsets[:-1], offsets[1:] - 1
    is_cyclic = (
        meshes.get(curves, "cyclic", 1, bool)[:, 0] if "cyclic" in curves.attributes else np.zeros(len(firsts), bool)
    )

    following = np.arange(1, count + 1)
    following[lasts] = firsts
    is_segment = np.ones(count, bool)
    is_segment[lasts] = is_cyclic
    # The flag is on the point where a piece started when it was imported, as the node group finds it.
    numbers = meshes.get(curves, "trackside_order", 3)[:, 0]
    trends = np.add.reduceat(np.sign(numbers[following] - numbers) * is_segment, firsts) if count else numbers
    owners = np.where(np.repeat(trends < 0, np.diff(offsets)), following, np.arange(count))
    return is_segment, is_segment & selected & selected[following], owners


def set_hidden(path: Object, hidden: bool) -> int:
    """Hide or reveal the pieces whose two ends are selected, and return how many there are."""
    _, is_selected, owners = segments(path)
    curves, chosen = path.data, owners[is_selected]
    flags = meshes.get(curves, names.HIDDEN)[:, 0]
    flags[chosen] = hidden
    meshes.put(curves, names.HIDDEN, "FLOAT", "POINT", flags)
    curves.update_tag()
    return len(chosen)
