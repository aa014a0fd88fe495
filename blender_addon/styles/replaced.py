"""Hiding the imported pieces that Re-lay replaces, and showing them again.

A token, which the replacing curve holds too, marks what was hidden for it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from .. import names
from ..scene import meshes, scatters
from . import library, marks
from .groups import has_style, style_of


def hide_objects(objects: list[Object], token: str) -> None:
    for obj in objects:
        obj[marks.REPLACED] = token
        obj.hide_viewport = obj.hide_render = True


def hider(users: list[Object], chosen: NDArray[np.bool_]) -> Callable[[str], None]:
    """A function that hides the chosen points of a scatter, or a single object.

    It finds points by position, since re-laying another run may remove some first.
    """

    def places() -> NDArray[Any]:
        return meshes.get(users[0].data, "position", 3).view("V12")[:, 0]

    wanted = places()[chosen] if scatters.model_of(users[0]) else None

    def hide(token: str) -> None:
        now = chosen if wanted is None else np.isin(places(), wanted)
        if now.any():
            hide_objects(users if now.all() else scatters.split_off(users, now), token)

    return hide


def hide_pieces(path: Object, points: NDArray[np.intp], token: str) -> None:
    """Hide the pieces of a run that start at some points of its path."""
    key, identities = _pieces_key(token), meshes.get(path.data, names.ID, 2, np.int32)[points]
    path[key] = [*path.get(key, ()), *identities.ravel().tolist()]
    _flag(path, points, True)


def _pieces_key(token: str) -> str:
    """The property of a path that lists the pieces hidden under a token."""
    return f"{marks.REPLACED} {token[:16]}"


def curves_replacing(token: str) -> list[Object]:
    """The curves that replace an original. Splitting or copying one makes several."""
    return [obj for obj in library.blocks_of("Object") if has_style(obj) and style_of(obj).replaces == token]


def abandoned() -> set[str]:
    """The tokens of hidden originals that no curve stands in for any longer."""
    found, held, prefix = set(), set(), _pieces_key("")
    for obj in library.blocks_of("Object"):
        if has_style(obj):
            held.add(style_of(obj).replaces[:16])
        if marks.REPLACED in obj and obj.is_editable:
            found.add(obj[marks.REPLACED])
        if obj.type == "CURVES" and obj.is_editable:
            found.update(key.removeprefix(prefix) for key, _ in obj.items() if key.startswith(prefix))
    return {token for token in found if token[:16] not in held}


def restore(token: str) -> int:
    """Show again what Re-lay hid under a token, and return how many objects that was."""
    count = 0
    for obj in library.blocks_of("Object"):
        if obj.get(marks.REPLACED) == token:
            del obj[marks.REPLACED]
            obj.hide_viewport, obj.hide_render = False, obj.type == "CURVES"
            count += 1
        if obj.type == "CURVES" and (pieces := obj.get(_pieces_key(token))):
            identities = meshes.get(obj.data, names.ID, 2, np.int32).view(np.int64)[:, 0]
            _flag(obj, np.isin(identities, np.array(pieces, np.int32).view(np.int64)), False)
            del obj[_pieces_key(token)]
            count += 1
    for curve in curves_replacing(token):
        style_of(curve).replaces = ""
    return count


def hand_over(giver: Object, taker: Object) -> None:
    """Make one styled curve stand in for whatever another does, too."""
    old = style_of(giver).replaces
    new = style_of(taker).replaces = style_of(taker).replaces or old
    if not old or old == new:
        return
    for obj in library.blocks_of("Object"):
        if obj.get(marks.REPLACED) == old:
            obj[marks.REPLACED] = new
        if _pieces_key(old) in obj:
            obj[_pieces_key(new)] = [*obj.get(_pieces_key(new), ()), *obj[_pieces_key(old)]]
            del obj[_pieces_key(old)]
    for curve in curves_replacing(old):
        style_of(curve).replaces = new


def _flag(path: Object, points: NDArray[Any], hidden: bool) -> None:
    flags = meshes.get(path.data, names.HIDDEN)[:, 0]
    flags[points] = hidden
    meshes.put(path.data, names.HIDDEN, "FLOAT", "POINT", flags)
    path.data.update_tag()
