"""Hiding what a race removes from the scene, and what an ended race had added."""

import re

import numpy as np
from bpy.types import Object, Scene

from trackside import _core

from .. import names
from ..styles.groups import has_style
from . import earlier, hiding, meshes, tables
from .history import History, Import
from .holdings import Holding, as_ids
from .tables import NO_IDS, Ids

MARK = re.compile(r" Route (\d+)( [\w ]+)?$")
"""How the key of a race's line or mark ends."""


def end_others(history: History, live: list[Import], new: Import, source: _core.Scene) -> set[int]:
    """Another race on the same ground ends a race, and so does all of its ground without one. A neighbour does not.

    Returns the routes of those that are over.
    """
    ended = set()
    for old in live:
        is_replaced = old.overlaps(new) if new.route is not None else old.is_covered_by(new, source)
        if old.route is not None and old.route != new.route and is_replaced and not new.options.get("only"):
            history.retired = tables.union([history.retired, old.added])
            old.added = old.removed = NO_IDS
            ended.add(old.route)
    history.retired = history.retired[~tables.contains(new.ids, history.retired)]
    return ended


def switch_marks(scene: Scene, track: str, ended: set[int], shown: int | None) -> bool:
    """Hide the lines and marks of races that are over, and show another's again. Returns whether any was switched."""
    has_switched = False
    for obj in scene.objects if ended or shown is not None else ():
        mark = obj.type in {"CURVE", "EMPTY"} and MARK.search(str(obj.get(names.KEY, "")))
        if not mark or not obj.is_editable or not earlier.is_same(track, obj.get(names.TRACK, "")):
            continue
        route, is_marked = int(mark[1]), names.HIDDEN_BY_RACE in obj
        # What a style has built along a line is the artist's, and would be hidden with it.
        if route == shown if is_marked else route in ended and not has_style(obj):
            _switch(obj, not is_marked)
            has_switched = True
    return has_switched


def hidden(history: History, live: list[Import]) -> Ids:
    return tables.union([history.retired, *(each.removed for each in live)])


def show_all_but(hidden: Ids, holdings: list[Holding]) -> tuple[int, int]:
    """Returns how many placements it hid, and how many it showed again. A scatter may be split for it."""
    hid = shown = 0
    for holding in holdings.copy():
        is_marked = names.HIDDEN_BY_RACE in (holding.path or holding.shown[0])
        is_hidden = tables.contains(hidden, holding.ids)
        if not (is_marked or is_hidden.any()) or not holding.is_editable():
            continue
        if holding.path:
            hid, shown = np.add((hid, shown), _flag_pieces(holding.path, hidden)).tolist()
        # What the artist has hidden or re-laid must not come back with the rest.
        elif (wrong := is_hidden != is_marked).any() and (is_marked or not all(o.hide_render for o in holding.shown)):
            if (part := holding.split_off(wrong)) is not holding:
                holdings.append(part)
            for obj in part.shown:
                _switch(obj, not is_marked)
            hid, shown = (hid, shown + len(part.ids)) if is_marked else (hid + len(part.ids), shown)
    return hid, shown


def _switch(obj: Object, is_hidden: bool) -> None:
    """The mark keeps the switches that the object had."""
    if is_hidden:
        obj[names.HIDDEN_BY_RACE] = obj.hide_viewport, obj.hide_render
        obj.hide_viewport = obj.hide_render = True
    else:
        obj.hide_viewport, obj.hide_render = obj.get(names.HIDDEN_BY_RACE, (False, False))
        obj.pop(names.HIDDEN_BY_RACE, None)
    hiding.record(obj, hiding.recorded(obj) & hiding.EYE | hiding.switches(obj))


def _flag_pieces(path: Object, hidden: Ids) -> tuple[int, int]:
    ids, flags = as_ids(meshes.get(path.data, names.ID, 2, np.int32)), meshes.get(path.data, names.HIDDEN)[:, 0]
    is_marked, is_hidden = np.isin(ids, as_ids(path.get(names.HIDDEN_BY_RACE, ()))), tables.contains(hidden, ids)
    to_hide, to_show = is_hidden & ~is_marked & (flags < 1), is_marked & ~is_hidden
    flags[to_hide], flags[to_show] = 1, 0
    meshes.put(path.data, names.HIDDEN, "FLOAT", "POINT", flags)
    path.data.update_tag()
    path.pop(names.HIDDEN_BY_RACE, None)
    if len(marked := ids[is_marked & is_hidden | to_hide]):
        path[names.HIDDEN_BY_RACE] = marked.view(np.int32).tolist()
    return int(to_hide.sum()), int(to_show.sum())
