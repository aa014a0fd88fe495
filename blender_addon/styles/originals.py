"""Reading an imported run or scatter as the original that Re-lay replaces."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from trackside import TracksideError, spline
from trackside.spline import Spline

from .. import names
from ..scene import meshes, runs, scatters
from . import curves, library, marks, replaced


@dataclass
class Original:
    """Pieces of the track, and the layer that would replace them."""

    name: str
    shown: Object
    """An object that shows the pieces."""
    splines: list[Spline]
    """The line that the pieces follow, relative to `location`; empty if they follow none."""
    location: list[float]
    variation: NDArray[np.float32]
    hide: Callable[[str], None]
    """Hides the pieces, and marks them with a token."""
    shape: str = "BEND"
    upright: bool = True
    forward: str = "X"
    scale: tuple[float, float, float] = (1, 1, 1)
    mirrored: bool = False
    pitch: float = 0
    """The distance from one piece to the next, if that is not the module's length."""
    length: float = 0
    caps: dict[str, tuple[Object, str]] = field(default_factory=dict)
    """By role, a scatter of terminals and the axis of its model that follows the run."""
    terminals: list[Callable[[str], None]] = field(default_factory=list)
    """Functions that hide the terminals at the run's ends."""


def is_original(obj: Object | None) -> bool:
    return obj is not None and marks.OUTPUT not in obj and bool(runs.path_of(obj) or scatters.model_of(obj))


def distinct(objects: list[Object]) -> list[Object]:
    """One object for each barrier. Its seasons are several, and so are a run and the rigid pieces in its gaps."""
    bent = {runs.module_of(host).data for obj in objects if (path := runs.path_of(obj)) for host in runs.hosts_of(path)}
    own = [obj for obj in objects if runs.path_of(obj) or scatters.model_of(obj).data not in bent]
    return list({(library.seasonal_set(obj) or [obj])[0]: obj for obj in own}.values())


def read(obj: Object, selected_only: bool, hidden_too: bool = False) -> Original:
    """All the pieces of a run or a scatter, or those selected in Edit Mode."""
    path = runs.path_of(obj)
    return _read_run(path, selected_only, hidden_too) if path else _read_scatter(obj, selected_only)


def _read_run(path: Object, selected_only: bool, hidden_too: bool) -> Original:
    hosts, data = runs.hosts_of(path), path.data
    if not hosts or not data.points:
        raise TracksideError(f'"{path.name}" has no pieces')
    is_segment, is_selected, owners = runs.segments(path)
    showing = is_segment & ((meshes.get(data, names.HIDDEN)[owners, 0] < 0.999) | hidden_too)
    chosen = showing & is_selected if selected_only else showing
    if not chosen.any():
        raise TracksideError(f'no piece of "{path.name}" is {"selected at both ends" if selected_only else "showing"}')

    matrix = curves.world_matrix(path)
    location = matrix[:3, 3].tolist()
    matrix[:3, 3] = 0
    ups = (meshes.get(data, "trackside_up", 3) + np.array([0, 0, 1])) @ matrix[:3, :3].T
    rigid = _rigid_copies(hosts)
    placements = [_placements(users[0]) for users in rigid]
    placed = np.concatenate([np.empty((0, 4, 4)), *(matrices for matrices, _ in placements)])
    placed[:, :3, 3] -= location
    rows = spline.fit_run(curves.read(path, matrix), chosen, ups, placed, runs.get_x_range(hosts[0]))
    pieces = [piece for _, own in rows for piece in own]
    tints = [meshes.get(data, names.VARIATION, 3)[owners], *(tints for _, tints in placements)]
    _, *taken = np.split(np.isin(np.arange(len(chosen) + len(placed)), pieces), np.cumsum([len(t) for t in tints[:-1]]))
    fillers = [replaced.hider(users, own) for users, own in zip(rigid, taken, strict=True)]

    def hide(token: str) -> None:
        for hide_filler in fillers:
            hide_filler(token)
        if (chosen == showing).all():
            replaced.hide_objects([path, *hosts], token)
        else:
            replaced.hide_pieces(path, owners[chosen], token)

    modules = [runs.module_of(host).data for host in hosts]
    modes = np.concatenate([curves.attribute(mesh, names.BEND, len(mesh.vertices), 0, np.int8) for mesh in modules])
    splines, variation = [course for course, _ in rows], np.vstack(tints)[pieces]
    original = Original(library.plain_name(hosts[0]), path, splines, location, variation, hide)
    original.shape = "BEND" if modes.any() else "RIGID"
    original.upright = bool((modes == 2).sum() > (modes == 1).sum())
    return original


def _rigid_copies(hosts: list[Object]) -> list[list[Object]]:
    """For each showing scatter or lone copy of a run's own module, its objects."""
    modules, found = {runs.module_of(host).data for host in hosts}, {}
    for obj in library.blocks_of("Object"):
        is_showing = names.TRACK in obj and not obj.hide_render and not runs.path_of(obj)
        if is_showing and (scatters.model_of(obj) or obj).data in modules and (users := library.seasonal_set(obj)):
            found[users[0]] = users
    return list(found.values())


def _placements(obj: Object) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    """The world matrices and the tints of a scatter's instances, or of a single object."""
    if scatters.model_of(obj):
        return curves.world_matrix(obj) @ scatters.matrices(obj.data), meshes.get(obj.data, names.VARIATION, 3)
    return curves.world_matrix(obj)[None], np.array([obj.get(names.VARIATION, (0, 0, 0))[:]], np.float32)


def _read_scatter(obj: Object, selected_only: bool) -> Original:
    users, points, model = library.seasonal_set(obj), obj.data, scatters.model_of(obj)
    chosen = scatters.selected_points(points) if selected_only else np.ones(len(points.vertices), bool)
    if not chosen.any():
        raise TracksideError(f'no point of "{obj.name}" is selected')
    matrix = curves.world_matrix(obj)
    location = matrix[:3, 3].tolist()
    matrix[:3, 3] = 0
    every = matrix @ scatters.matrices(points)
    placed = every[chosen]
    has_mesh = model.type == "MESH" and model.data.vertices
    corners = curves.column(model.data.vertices, "co", 3) if has_mesh else np.array(model.bound_box)
    axis, rows, pitch = spline.fit_scatter(every, placed, corners)
    sizes = np.median(np.linalg.norm(placed[:, :3, :3], axis=1), axis=0).round(3).tolist()
    variation = meshes.get(points, names.VARIATION, 3)[chosen]
    hide = replaced.hider(users, chosen)
    original = Original(library.plain_name(obj), obj, [], location, variation, hide, "POINT", forward="XY"[axis])
    original.scale = (sizes[axis], sizes[1 - axis], sizes[2])
    original.mirrored = bool(np.median(np.linalg.det(placed)) < 0)
    original.length = float(np.ptp(corners[:, axis])) * sizes[axis]
    original.pitch = max(1.5 * original.length, 1.0)
    ups = placed[:, :3, 2] / np.maximum(np.linalg.norm(placed[:, :3, 2], axis=1, keepdims=True), 1e-9)
    original.upright = bool(ups[:, 2].min() > math.cos(math.radians(0.1)))
    if rows:
        original.shape, original.pitch = "RIGID", pitch or original.length
        original.variation = variation[[piece for _, own in rows for piece in own]]
        original.splines = [course for course, _ in rows]
    return original


def take_caps(run: Original, scatter: Object) -> bool:
    """Make a scattered model a cap of a run wherever it stands on one of the run's ends, and say whether it does."""
    placed = curves.world_matrix(scatter) @ scatters.matrices(scatter.data)
    taken = np.zeros(len(placed), bool)
    for course in (each for each in run.splines if not each.closed):
        for role, (place, tangent, *_) in zip(
            ("START_CAP", "END_CAP"), course.frames([0, course.length()]), strict=True
        ):
            here = np.linalg.norm(placed[:, :3, 3] - run.location - place, axis=1) < spline.FIT_JOINT
            if here.any():
                along = tangent @ placed[here][0, :3, :2]
                axis = int(np.abs(along).argmax())
                cap = run.caps.setdefault(role, (scatter, ("NEGATIVE_" if along[axis] < 0 else "") + "XY"[axis]))
                taken |= here & (cap[0] == scatter)
    if taken.any():
        run.terminals.append(replaced.hider(library.seasonal_set(scatter), taken))
    return bool(taken.any())
