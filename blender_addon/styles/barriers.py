"""Finding the one continuous barrier of the track that passes a place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from trackside import spline

from .. import names
from ..scene import meshes, runs, scatters
from . import curves, marks, terminals

FARTHEST = 5.0
"""How far from the place a barrier may be, in metres."""
LONGEST_PIECE = 30.0

Selection = dict[Object, NDArray[np.bool_]]
"""For a path, its points; for a scatter or a single object, its placements."""


@dataclass
class _Pieces:
    """Those of one path, scatter or single object."""

    obj: Object
    ends: NDArray[np.float64]
    points: NDArray[np.intp]
    """For each piece, what selects it: its two points of a path, or its placement twice."""
    count: int


def _of_path(path: Object) -> _Pieces:
    is_segment, _, owners = runs.segments(path)
    starts = np.flatnonzero(is_segment & (meshes.get(path.data, names.HIDDEN)[owners, 0] < 0.999))
    offsets = curves.offsets(path.data)
    following = np.arange(1, len(is_segment) + 1)
    following[offsets[1:] - 1] = offsets[:-1]
    points, matrix = np.c_[starts, following[starts]], curves.world_matrix(path)
    places = meshes.get(path.data, "position", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    return _Pieces(path, places[points], points, len(is_segment))


def _of_rigid(obj: Object, axis: int, extent: Sequence[float]) -> _Pieces:
    placed = terminals.placements(obj)
    ends = placed[:, None, :3, 3] + placed[:, None, :3, axis] * np.array(extent)[:, None]
    return _Pieces(obj, ends, np.arange(len(placed))[:, None].repeat(2, axis=1), len(placed))


def _is_near(obj: Object, place: NDArray[np.float64], reach: float) -> bool:
    """Roughly, and without reading a whole scatter's matrices."""
    matrix, data = curves.world_matrix(obj), (runs.path_of(obj) or obj).data
    points = meshes.get(data, "position", 3) if runs.path_of(obj) or scatters.model_of(obj) else np.zeros((1, 3))
    return bool((np.linalg.norm(points @ matrix[:3, :3].T + matrix[:3, 3] - place, axis=1) < reach).any())


def _pieces(objects: list[Object]) -> list[_Pieces]:
    """Of the objects that show one model; none unless they stand end to end."""
    hosts, rigid = [obj for obj in objects if runs.path_of(obj)], [obj for obj in objects if not runs.path_of(obj)]
    if hosts:
        paths = dict.fromkeys(path for host in hosts if (path := runs.path_of(host)) and path.data.points)
        return [*map(_of_path, paths), *(_of_rigid(obj, 0, runs.get_x_range(hosts[0])) for obj in rigid)]
    every, box = np.concatenate([terminals.placements(obj) for obj in rigid]), terminals.model_box(rigid[0])
    axis, rows, _ = spline.fit_scatter(every, every[:1], box)
    return [_of_rigid(obj, axis, box[:, axis].tolist()) for obj in rigid] if rows else []


def _distances(ends: NDArray[np.float64], place: NDArray[np.float64]) -> NDArray[np.float64]:
    """Height counts for little, since a click lands anywhere up a wall."""
    starts, chords = ((each * (1, 1, 0.2)) for each in (ends[:, 0] - place, ends[:, 1] - ends[:, 0]))
    shares = (-(starts * chords).sum(axis=1) / (chords**2).sum(axis=1).clip(1e-12)).clip(0, 1)
    return np.asarray(np.linalg.norm(starts + chords * shares[:, None], axis=1))


def find(shown: Iterable[Object], at: Sequence[float]) -> Selection:
    """The pieces and terminals of the barrier nearest to a place, among the objects that are shown."""
    place, by_model = np.array(at, float), defaultdict(list)
    for obj in shown:
        if obj.type == "MESH" and names.TRACK in obj and marks.OUTPUT not in obj and not obj.hide_render:
            by_model[(runs.module_of(obj) or scatters.model_of(obj) or obj).data].append(obj)
    near = [own for own in by_model.values() if any(_is_near(obj, place, LONGEST_PIECE) for obj in own)]
    found = [(own, _pieces(own)) for own in near]
    found = [(own, pieces) for own, pieces in found if any(len(each.ends) for each in pieces)]
    distances = [_distances(np.concatenate([each.ends for each in pieces]), place) for _, pieces in found]
    best = min(range(len(found)), key=lambda index: distances[index].min(), default=None)
    if best is None or distances[best].min() > FARTHEST:
        return {}

    own, pieces = found[best]
    chains = spline.trace(np.concatenate([each.ends for each in pieces]))
    course, chain = min(chains, key=lambda chain: distances[best][chain[1]].min())
    selection: Selection = {}
    taken = np.isin(np.arange(len(distances[best])), chain)
    for each, chosen in zip(pieces, np.split(taken, np.cumsum([len(each.ends) for each in pieces])), strict=False):
        if chosen.any():
            selection[each.obj] = np.isin(np.arange(each.count), each.points[chosen])
    others = [group for group in by_model.values() if group is not own and not any(map(runs.path_of, group))]
    for sign, (end, tangent, *_) in zip((-1, 1), course.frames([0, course.length()]), strict=True):
        for obj, index in () if course.closed else _terminals(others, end, tangent * sign):
            selection.setdefault(obj, np.zeros(len(terminals.placements(obj)), bool))[index] = True
    return selection


def _terminals(
    groups: list[list[Object]], end: NDArray[np.float64], outward: NDArray[np.float64]
) -> Iterable[tuple[Object, int]]:
    """A model that is followed by another like it is the next barrier, and no terminal."""
    for group in groups:
        for obj in (obj for obj in group if _is_near(obj, end, LONGEST_PIECE)):
            for terminal in terminals.standing_at(obj, end, outward):
                way = terminals.placements(obj)[terminal.index, :3, terminal.axis] * (1 if terminal.leads_out else -1)
                tip, onward = end + way * terminal.length, way / np.linalg.norm(way)
                following = ((other, each) for other in group for each in terminals.standing_at(other, tip, onward))
                if all((other, each.index) == (obj, terminal.index) for other, each in following):
                    yield obj, terminal.index


def select_points(selection: Selection) -> None:
    """Select those points, and no others, in the paths and scatters that have them."""
    for obj, chosen in selection.items():
        if obj.type == "CURVES":
            for name in (".selection", ".selection_handle_left", ".selection_handle_right"):
                if name in obj.data.attributes:
                    obj.data.attributes.remove(obj.data.attributes[name])
                meshes.put(obj.data, name, "BOOLEAN", "POINT", chosen)
        elif scatters.model_of(obj):
            obj.data.vertices.foreach_set("select", chosen)
