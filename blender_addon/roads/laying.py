"""What Trace Road lays: an imported barrier, a style or a model, and which of its sides must face the road."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import NDArray

from trackside.spline import Spline

from .. import names, units
from ..scene import meshes, runs, scatters, tables
from ..styles import curves, document, library, marks, originals, posing, relay, standing, terminals
from ..styles.groups import has_style, style_of
from .network import Roads

LONGEST_MODULE, SLENDERNESS = 30.0, 1.5
"""A model is a piece of barrier if it is at most this long, and this many times as long as it is thick."""
ROADSIDE = 25.0
"""A barrier that is farther than this from the middle of any road does not show which of its sides is the front."""
MOST_SAMPLES = 24
LEAST_AT_ENDS = 0.5
"""The share of a model's copies that must stand on a barrier's ends for it to be the terminal."""

Stands = NDArray[np.float64]
"""(count, 2, 3): places where a barrier stands, each with the direction to the left of its curve."""


@dataclass
class Barrier:
    name: str
    lay: Callable[[Object], None]
    """Gives a curve its style."""
    faces: str | None
    """The side of its curve that is its front, LEFT or RIGHT; None for paint, which has none."""


def _long_axis(obj: Object) -> int | None:
    """0 or 1 for a mesh that, as it stands, is shaped like a piece of barrier."""
    model = scatters.model_of(obj) or obj
    if model.type != "MESH":
        return None
    # A scatter's model is in metres.
    scale = units.to_metres(obj.scale) if model == obj else model.scale[:]
    sizes = np.abs(np.dot(posing.STANDING[posing.up_of(obj)], np.ptp(np.array(model.bound_box), axis=0) * scale))[:2]
    return int(sizes.argmax()) if SLENDERNESS * sizes.min() < sizes.max() <= LONGEST_MODULE else None


def is_barrier(obj: Object) -> bool:
    """Terrain and buildings are often selected by chance, and must not be laid."""
    if curves.is_curve(obj) and has_style(obj):
        return bool(style_of(obj).layers)
    return originals.is_original(obj) or _long_axis(obj) is not None


def read(obj: Object, scene: Scene, roads: Roads) -> Barrier:
    if curves.is_curve(obj) and has_style(obj):
        return _of_style(obj, roads)
    if originals.is_original(obj):
        original = originals.read(obj, selected_only=False, hidden_too=True)
        if original.splines or _long_axis(obj) is None:
            _add_terminals(original, scene)
            faces = _front(roads, _along(original.splines, original.location))
            return Barrier(
                original.name, partial(relay.add_layer, original=original, own_course=False), faces or "RIGHT"
            )
    return _of_model(obj, roads)


def _of_style(source: Object, roads: Roads) -> Barrier:
    own, matrix = document.read(source), curves.world_matrix(source)
    is_flipped = style_of(source).flip != curves.is_mirrored(matrix)
    solids = [layer for layer in style_of(source).layers if layer.kind != "DECALS"]

    def lay(curve: Object) -> None:
        document.write(curve, own.style, lambda kind, name: own.named(kind).get(name))
        # The new curve is not mirrored, and already lies where the barrier should.
        style_of(curve).flip, style_of(curve).side_offset = is_flipped, 0
        # These go by a piece's number or a distance along the other curve.
        for layer in style_of(curve).layers:
            layer.modules.overrides.clear()
            layer.decals.property_unset("phases")

    if not solids:
        return Barrier(source.name, lay, None)
    usual = "LEFT" if is_flipped ^ (solids[0].mirror == "FLIP") ^ (solids[0].scale[1] < 0) else "RIGHT"
    models = [row.source for row in solids[0].modules.sources if row.source]
    if models and str(models[0].get(marks.MODULE)).startswith("preset "):
        return Barrier(solids[0].name, lay, usual)
    stands = _along(curves.read(source, matrix), (0, 0, 0))
    return Barrier(solids[0].name, lay, _front(roads, stands) or usual)


def _of_model(obj: Object, roads: Roads) -> Barrier:
    axis, up, module = _long_axis(obj) or 0, posing.up_of(obj), library.as_module(obj, rise=standing.rise_of(obj))

    def lay(curve: Object) -> None:
        modules = document.add_layer(curve, module.name.removesuffix(" module"), "MODULES").modules
        row = modules.sources.add()
        row.source, row.up, row.forward, modules.share_posts = module, up, "XY"[axis], True

    faces = None
    if names.TRACK in obj:
        placed = terminals.placements(obj)
        x, y, _ = (placed[:, :3, :3] @ own for own in posing.STANDING[up])
        faces = _front(roads, np.stack([placed[:, :3, 3], -x if axis else y], axis=1))
    return Barrier(library.plain_name(obj), lay, faces or "RIGHT")


def _along(splines: list[Spline], location: Sequence[float]) -> Stands:
    lines = [spline for spline in splines if len(spline.points) > 1][:MOST_SAMPLES]
    frames = [spline.frames(np.linspace(0, spline.length(), 7)[1:-1])[:, ::2] for spline in lines]
    return np.asarray(np.concatenate([np.empty((0, 2, 3)), *frames]) + np.array([location, (0, 0, 0)]))


def _front(roads: Roads, stands: Stands) -> str | None:
    """The side on which the road mostly lies."""
    votes = 0.0
    for place, left in stands[:: len(stands) // MOST_SAMPLES + 1]:
        if middle := roads.network.nearest(place.tolist(), ROADSIDE):
            across = (middle - place) @ left / max(float(np.linalg.norm(left)), 1e-9)
            votes += np.sign(across) if abs(across) > 1 else 0
    return "LEFT" if votes > 0 else "RIGHT" if votes < 0 else None


def _alike(original: originals.Original, scene: Scene) -> list[Object]:
    """The paths of the other runs of a run's module."""

    def modules(path: Object) -> set[object]:
        return {runs.module_of(host).data for host in runs.hosts_of(path)}

    own = modules(original.shown) if original.shown.type == "CURVES" else set()
    paths = (obj for obj in scene.objects if own and obj.type == "CURVES" and obj != original.shown and obj.data.points)
    return [
        path for path in paths if library.plain_name(path) == library.plain_name(original.shown) and modules(path) & own
    ]


def _ends(path: Object) -> NDArray[np.float64]:
    starts, matrix = curves.offsets(path.data), curves.world_matrix(path)
    ends = meshes.get(path.data, "position", 3)[np.r_[starts[:-1], starts[1:] - 1]]
    return np.asarray(ends @ matrix[:3, :3].T + matrix[:3, 3])


def _add_terminals(original: originals.Original, scene: Scene) -> None:
    """The game places terminals as loose models on a barrier's ends, which may lie in other runs of the same module."""
    others = _alike(original, scene)
    own = [spline.points[[0, -1]] + original.location for spline in original.splines]
    if not own:
        return
    ends = np.concatenate([*own, *map(_ends, others)])
    cells = np.unique(_cells(ends[:, None] + 0.25 * np.array([(-1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)])))
    copies = defaultdict(list)
    for obj in scene.objects:
        if obj.type == "MESH" and names.TRACK in obj and marks.OUTPUT not in obj and not runs.path_of(obj):
            copies[(scatters.model_of(obj) or obj).data].append(obj)
    counts: dict[Object, int] = {}
    for objects in copies.values():
        are_near = [tables.contains(cells, _cells(terminals.placements(obj)[:, :3, 3])) for obj in objects]
        total = sum(own.sum() for own in are_near)
        if total >= LEAST_AT_ENDS * sum(map(len, are_near)):
            counts |= {obj: total for obj, own in zip(objects, are_near, strict=True) if own.any()}
    candidates = sorted(counts, key=lambda obj: -counts[obj])
    alike = (originals.read(path, selected_only=False, hidden_too=True) for path in (others if candidates else ()))
    for run in chain([original], alike):
        for candidate in candidates:
            originals.take_caps(run, candidate)
        original.caps, original.cap_lengths = run.caps | original.caps, run.cap_lengths | original.cap_lengths
        if len(original.caps) == 2:
            return


def _cells(places: NDArray[np.float64]) -> tables.Ids:
    """A number for the square metre of the ground plan that each place lies in."""
    return np.asarray(np.floor(places[..., :2]).astype(np.int64) @ np.array([1 << 32, 1])).astype(np.uint64)
