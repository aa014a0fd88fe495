"""Reading an imported run or scatter as the original that Re-lay replaces."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import NDArray

from trackside import TracksideError, spline
from trackside.spline import Spline

from .. import names
from ..scene import meshes, runs, scatters
from . import curves, library, marks, posing, replaced, terminals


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
    up: str = "Z"
    scale: tuple[float, float, float] = (1, 1, 1)
    mirrored: bool = False
    pitch: float = 0
    """The distance from one piece to the next, if that is not the module's length."""
    length: float = 0
    caps: dict[str, tuple[Object, str]] = field(default_factory=dict)
    """By role, an object that shows a terminal and the axis of its model that follows the run."""
    cap_lengths: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By role, how far that terminal reaches beyond the run's end, and how far back into the run."""
    height: float = 1
    """Of the module."""
    terminals: list[Callable[[str], None]] = field(default_factory=list)
    """Functions that hide the terminals at the run's ends."""


def is_original(obj: Object | None) -> bool:
    return obj is not None and marks.OUTPUT not in obj and bool(runs.path_of(obj) or scatters.model_of(obj))


def is_single(obj: Object) -> bool:
    """Whether an object is one placement of the track."""
    return obj.type == "MESH" and names.ID in obj and names.TRACK in obj


def distinct(objects: list[Object]) -> list[Object]:
    """One object for each barrier. Its seasons are several, and so are a run and the rigid pieces in its gaps."""
    bent = {runs.module_of(host).data for obj in objects if (path := runs.path_of(obj)) for host in runs.hosts_of(path)}
    return _one_season([obj for obj in objects if runs.path_of(obj) or scatters.model_of(obj).data not in bent])


def _one_season(objects: list[Object]) -> list[Object]:
    return list({(library.seasonal_set(obj) or [obj])[0]: obj for obj in objects}.values())


def read(obj: Object, selected_only: bool, hidden_too: bool = False) -> Original:
    """All the pieces of a run or a scatter, or those selected in Edit Mode."""
    path = runs.path_of(obj)
    return _read_run([path], [], selected_only, hidden_too) if path else _read_scatter([obj], selected_only)


def read_selected(objects: list[Object]) -> list[Original]:
    """The pieces that are selected in some runs, scatters and single objects. Those of one model are one original."""
    paths = list(dict.fromkeys(path for obj in objects if (path := runs.path_of(obj))))
    rigid = _one_season([obj for obj in objects if not runs.path_of(obj)])
    bent: dict[frozenset[Mesh], list[Object]] = {}
    for path in [path for path in paths if runs.segments(path)[1].any()]:
        bent.setdefault(_modules(path), []).append(path)
    loose: dict[Mesh, list[Object]] = {}
    for obj in rigid:
        if _selected(obj).any() and not any(_model(obj) in modules for modules in bent):
            loose.setdefault(_model(obj), []).append(obj)
    found = [_read_run(own, rigid, selected_only=True, hidden_too=False) for own in bent.values()]
    found += [_read_scatter(own, selected_only=True) for own in loose.values() if any(map(scatters.model_of, own))]
    # With nothing selected, this says so.
    return found or [read(next(filter(is_original, objects)), selected_only=True)]


def _model(obj: Object) -> Any:
    return (scatters.model_of(obj) or obj).data


def _modules(path: Object) -> frozenset[Mesh]:
    return frozenset(runs.module_of(host).data for host in runs.hosts_of(path))


def _selected(obj: Object) -> NDArray[np.bool_]:
    return scatters.selected_points(obj.data) if scatters.model_of(obj) else np.ones(1, bool)


def _tints(obj: Object) -> NDArray[np.float32]:
    if scatters.model_of(obj):
        return meshes.get(obj.data, names.VARIATION, 3)
    return np.array([obj.get(names.VARIATION, (0, 0, 0))[:]], np.float32)


def _all(hiders: list[Callable[[str], None]]) -> Callable[[str], None]:
    def hide(token: str) -> None:
        for hide_part in hiders:
            hide_part(token)

    return hide


class _Bent:
    """The chosen pieces of one path, about a location."""

    def __init__(self, path: Object, location: list[float], selected_only: bool, hidden_too: bool) -> None:
        self.path, self.hosts, data = path, runs.hosts_of(path), path.data
        if not self.hosts or not data.points:
            raise TracksideError(f'"{path.name}" has no pieces')
        is_segment, is_selected, self._owners = runs.segments(path)
        self._showing = is_segment & ((meshes.get(data, names.HIDDEN)[self._owners, 0] < 0.999) | hidden_too)
        self.chosen = self._showing & is_selected if selected_only else self._showing
        if not self.chosen.any():
            state = "selected at both ends" if selected_only else "showing"
            raise TracksideError(f'no piece of "{path.name}" is {state}')
        matrix = curves.world_matrix(path)
        matrix[:3, 3] -= location
        self.splines = curves.read(path, matrix)
        self.ups = (meshes.get(data, "trackside_up", 3) + np.array([0, 0, 1])) @ matrix[:3, :3].T
        self.tints = meshes.get(data, names.VARIATION, 3)[self._owners]

    def hide(self, token: str) -> None:
        if (self.chosen == self._showing).all():
            replaced.hide_objects([self.path, *self.hosts], token)
        else:
            replaced.hide_pieces(self.path, self._owners[self.chosen], token)


def _read_run(paths: list[Object], selected: list[Object], selected_only: bool, hidden_too: bool) -> Original:
    """Of paths that have one module, and of those of the `selected` scatters and single objects that have it too."""
    location = curves.world_matrix(paths[0])[:3, 3].tolist()
    bent = [_Bent(path, location, selected_only, hidden_too) for path in paths]
    modules, rigid = _modules(paths[0]), _rigid_copies(_modules(paths[0]))
    placed = np.concatenate([np.empty((0, 4, 4)), *(terminals.placements(users[0]) for users in rigid)])
    placed[:, :3, 3] -= location
    wanted = [_selected(users[0]) & any(user in selected for user in users) for users in rigid]
    height = max(float(np.abs(meshes.get(mesh, "position", 3)[:, 2]).max(initial=0)) for mesh in modules)
    rows = spline.fit_run(
        [each for own in bent for each in own.splines],
        np.concatenate([own.chosen for own in bent]),
        np.concatenate([own.ups for own in bent]),
        placed,
        runs.get_x_range(bent[0].hosts[0]),
        rigid_chosen=np.concatenate([np.zeros(0, bool), *wanted]),
        height=height,
    )
    pieces = [piece for _, own in rows for piece in own]
    tints = [np.concatenate([own.tints for own in bent]), *(_tints(users[0]) for users in rigid)]
    _, *taken = np.split(
        np.isin(np.arange(sum(map(len, tints))), pieces), np.cumsum([len(t) for t in tints[:-1]], dtype=int)
    )
    hide = _all(
        [*(replaced.hider(users, own) for users, own in zip(rigid, taken, strict=True)), *(own.hide for own in bent)]
    )

    modes = np.concatenate([curves.attribute(mesh, names.BEND, len(mesh.vertices), 0, np.int8) for mesh in modules])
    splines, variation = [course for course, _ in rows], np.vstack(tints)[pieces]
    original = Original(
        library.plain_name(bent[0].hosts[0]), paths[0], splines, location, variation, hide, height=height
    )
    original.shape = "BEND" if modes.any() else "RIGID"
    original.upright = bool((modes == 2).sum() > (modes == 1).sum())
    return original


def _rigid_copies(modules: frozenset[Mesh]) -> list[list[Object]]:
    """For each showing scatter or lone copy of a run's own module, its objects."""
    found = {}
    for obj in library.blocks_of("Object"):
        is_showing = names.TRACK in obj and not obj.hide_render and not runs.path_of(obj)
        if is_showing and _model(obj) in modules and (users := library.seasonal_set(obj)):
            found[users[0]] = users
    return list(found.values())


def _read_scatter(objects: list[Object], selected_only: bool) -> Original:
    """Of scatters and single objects that show one model."""
    obj = next(filter(scatters.model_of, objects))
    picks = [_selected(each) | (not selected_only) for each in objects]
    chosen, location = np.concatenate(picks), curves.world_matrix(obj)[:3, 3].tolist()
    if not chosen.any():
        raise TracksideError(f'no point of "{obj.name}" is selected')
    every = np.concatenate([terminals.placements(each) for each in objects])
    every[:, :3, 3] -= location
    # From here on the model's axes are those in which it stands.
    turn = np.transpose(posing.STANDING[up := posing.up_of(obj)])
    every[:, :3, :3] = every[:, :3, :3] @ turn
    placed, corners = every[chosen], np.sort(terminals.model_box(obj) @ turn, axis=0)
    axis, rows, pitch = spline.fit_scatter(every, placed, corners)
    sizes = np.median(np.linalg.norm(placed[:, :3, :3], axis=1), axis=0).round(3).tolist()
    variation = np.concatenate([_tints(each) for each in objects])[chosen]
    hide = _all([replaced.hider(library.seasonal_set(each), own) for each, own in zip(objects, picks, strict=True)])
    original = Original(library.plain_name(obj), obj, [], location, variation, hide, "POINT", forward="XY"[axis])
    original.up, original.scale = up, (sizes[axis], sizes[1 - axis], sizes[2])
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


def take_caps(run: Original, obj: Object, at_every_end: bool = False) -> bool:
    """Make an object's model a cap of a run wherever it stands on one of the run's ends, and say whether it does.

    A layer has its caps on all its splines. With `at_every_end`, none is taken that would add one where there was none.
    """
    taken = np.zeros(len(terminals.placements(obj)), bool)
    ends = [each.frames([0, each.length()]) for each in run.splines if not each.closed]
    for side, (role, sign) in enumerate((("START_CAP", -1), ("END_CAP", 1))):
        standing = (terminals.standing_at(obj, own[side, 0] + run.location, own[side, 1] * sign) for own in ends)
        found = [terminal for each in standing if (terminal := next(each, None))]
        is_run_itself = _model(obj) in (_modules(path) if (path := runs.path_of(run.shown)) else {_model(run.shown)})
        if not found or is_run_itself or (at_every_end and len(found) < len(ends)):
            continue
        forward = ("" if found[0].leads_out == (sign > 0) else "NEGATIVE_") + "XY"[found[0].axis]
        if _model(run.caps.setdefault(role, (obj, forward))[0]) == _model(obj):
            run.cap_lengths.setdefault(role, (found[0].length, found[0].overlap))
            taken[[terminal.index for terminal in found]] = True
    if taken.any():
        run.terminals.append(replaced.hider(library.seasonal_set(obj), taken))
    return bool(taken.any())
