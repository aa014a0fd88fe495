"""Turning imported runs and scatters into styles."""

import json
import math
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trackside import TracksideError, spline
from trackside.spline import Spline

from .. import names
from ..scene import meshes, runs, scatters
from . import curves, document, library, marks
from .settings import has_style

TOLERANCE = 0.01
"""How far a clean curve may stray from the original, in metres."""
JOINT = 0.05
"""How close the end of a rigid piece must be to that of a run to belong to it."""
SLIGHT = math.cos(math.radians(15))


@dataclass
class Original:
    """Pieces of the track, and the layer that would replace them."""

    name: str
    shown: Any
    """An object that shows them."""
    splines: list[Spline]
    """Their course, relative to `location`; empty if they follow none."""
    location: list[float]
    variation: NDArray[np.float32]
    hide: Callable[[str], None]
    """Hides them, marked with a token."""
    shape: str = "BEND"
    upright: bool = True
    forward: str = "X"
    scale: tuple[float, float, float] = (1, 1, 1)
    mirrored: bool = False
    pitch: float = 0
    """The distance from one piece to the next, if that is not the module's length."""
    length: float = 0
    caps: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """By role, a scatter of terminals and the axis of its model that follows the run."""
    terminals: list[Callable[[str], None]] = field(default_factory=list)
    """What hides those that stand at its ends."""


def is_original(obj: Any) -> bool:
    return obj is not None and marks.OUTPUT not in obj and bool(runs.path_of(obj) or scatters.model_of(obj))


def distinct(objects: list[Any]) -> list[Any]:
    """One object for each barrier. Its seasons are several, and so are a run and the rigid pieces in its gaps."""
    bent = {runs.module_of(host).data for obj in objects if (path := runs.path_of(obj)) for host in runs.hosts_of(path)}
    own = [obj for obj in objects if runs.path_of(obj) or scatters.model_of(obj).data not in bent]
    return list({(library.seasonal_set(obj) or [obj])[0]: obj for obj in own}.values())


def read(obj: Any, selected_only: bool, hidden_too: bool = False) -> Original:
    """All the pieces of a run or a scatter, or those selected in Edit Mode."""
    path = runs.path_of(obj)
    return _read_run(path, selected_only, hidden_too) if path else _read_scatter(obj, selected_only)


def take_caps(run: Original, scatter: Any) -> bool:
    """Make a scattered model a cap of a run wherever it stands on one of the run's ends, and say whether it does."""
    placed = curves.world_matrix(scatter) @ scatters.matrices(scatter.data)
    taken = np.zeros(len(placed), bool)
    for course in (each for each in run.splines if not each.closed):
        for role, (place, tangent, *_) in zip(
            ("START_CAP", "END_CAP"), course.frames([0, course.length()]), strict=True
        ):
            here = np.linalg.norm(placed[:, :3, 3] - run.location - place, axis=1) < JOINT
            if here.any():
                along = tangent @ placed[here][0, :3, :2]
                axis = int(np.abs(along).argmax())
                cap = run.caps.setdefault(role, (scatter, ("NEGATIVE_" if along[axis] < 0 else "") + "XY"[axis]))
                taken |= here & (cap[0] == scatter)
    if taken.any():
        run.terminals.append(_hider(library.seasonal_set(scatter), taken))
    return bool(taken.any())


def add_layer(curve: Any, original: Original, own_course: bool) -> None:
    """`own_course` says that the curve was made from the original, and so has its heights as radii."""
    layer = document.add_layer(curve, original.name, "MODULES")
    radii = np.concatenate([[], *(each.radius for each in original.splines)])
    height = 1.0
    if own_course and np.ptp(radii) > 0.01:
        curve.trackside_style.use_radius = True
    elif len(radii):
        height = round(float(np.median(radii)), 3)
    layer.scale = np.multiply(original.scale, (1, 1, height)).tolist()
    layer.mirror = "FLIP" if original.mirrored else "OFF"
    modules = layer.modules
    modules.shape, modules.upright = original.shape, original.upright
    modules.variation = json.dumps(original.variation[:, :2].astype(float).round(5).tolist())
    module = modules.sources.add()
    module.source, module.forward = library.as_module(original.shown, scaled=False), original.forward
    if original.shape == "POINT":
        modules.spacing = original.pitch
    elif abs(original.pitch - original.length) > TOLERANCE:
        module.length = original.pitch / original.scale[0]
        module.start = (original.length - original.pitch) / original.scale[0] / 2
    for role, (scatter, forward) in original.caps.items():
        cap = modules.sources.add()
        cap.source, cap.role, cap.forward = library.as_module(scatter, scaled=False), role, forward


def hide(curve: Any, original: Original) -> None:
    style = curve.trackside_style
    style.replaces = style.replaces or uuid.uuid4().hex
    for hide_part in (original.hide, *original.terminals):
        hide_part(style.replaces)


def _hide_objects(objects: list[Any], token: str) -> None:
    for obj in objects:
        obj[marks.REPLACED] = token
        obj.hide_viewport = obj.hide_render = True


def _hider(users: list[Any], chosen: NDArray[np.bool_]) -> Callable[[str], None]:
    """What hides the chosen points of a scatter, or a lone copy. Another run may take points out of it before then."""

    def places() -> NDArray[Any]:
        return meshes.get(users[0].data, "position", 3).view("V12")[:, 0]

    wanted = places()[chosen] if scatters.model_of(users[0]) else None

    def hide(token: str) -> None:
        now = chosen if wanted is None else np.isin(places(), wanted)
        if now.any():
            _hide_objects(users if now.all() else _split_off(users, now), token)

    return hide


def _pieces_key(token: str) -> str:
    """The property of a path that lists the pieces hidden under a token."""
    return f"{marks.REPLACED} {token[:16]}"


def holders(token: str) -> list[Any]:
    """The curves that stand in for an original. Splitting or copying one makes several."""
    return [obj for obj in library.blocks_of("Object") if has_style(obj) and obj.trackside_style.replaces == token]


def abandoned() -> set[str]:
    """The tokens of hidden originals that no curve stands in for any longer."""
    found, held, prefix = set(), set(), _pieces_key("")
    for obj in library.blocks_of("Object"):
        if has_style(obj):
            held.add(obj.trackside_style.replaces[:16])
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
    for curve in holders(token):
        curve.trackside_style.replaces = ""
    return count


def hand_over(giver: Any, taker: Any) -> None:
    """Make one styled curve stand in for whatever another does, too."""
    old = giver.trackside_style.replaces
    new = taker.trackside_style.replaces = taker.trackside_style.replaces or old
    if not old or old == new:
        return
    for obj in library.blocks_of("Object"):
        if obj.get(marks.REPLACED) == old:
            obj[marks.REPLACED] = new
        if _pieces_key(old) in obj:
            obj[_pieces_key(new)] = [*obj.get(_pieces_key(new), ()), *obj[_pieces_key(old)]]
            del obj[_pieces_key(old)]
    for curve in holders(old):
        curve.trackside_style.replaces = new


def _flag(path: Any, points: NDArray[Any], hidden: bool) -> None:
    flags = meshes.get(path.data, names.HIDDEN)[:, 0]
    flags[points] = hidden
    meshes.put(path.data, names.HIDDEN, "FLOAT", "POINT", flags)
    path.data.update_tag()


@dataclass
class _Stretch:
    """An unbroken row of pieces."""

    course: Spline
    variation: NDArray[np.float32]

    def then(self, other: "_Stretch") -> "_Stretch":
        return _Stretch(self.course.joined(other.course), np.vstack([self.variation, other.variation]))


def _read_run(path: Any, selected_only: bool, hidden_too: bool) -> Original:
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
    tints, stretches = meshes.get(data, names.VARIATION, 3), []
    for first, whole in zip(curves.offsets(data).tolist(), curves.read(path, matrix), strict=False):
        for points, closed in _stretches(chosen[first : first + len(whole.points)]):
            course = _smoothed(whole.to_bezier(), points, closed, ups[first + points])
            stretches.append(_Stretch(course, tints[owners[first + (points if closed else points[:-1])]]))
    fillers = [_hider(users, _fill_gaps(stretches, users[0], hosts[0], location)) for users in _rigid_copies(hosts)]

    def hide(token: str) -> None:
        for hide_filler in fillers:
            hide_filler(token)
        if (chosen == showing).all():
            _hide_objects([path, *hosts], token)
            return
        key, identities = _pieces_key(token), meshes.get(data, names.ID, 2, np.int32)[owners[chosen]]
        path[key] = [*path.get(key, ()), *identities.ravel().tolist()]
        _flag(path, owners[chosen], True)

    modules = [runs.module_of(host).data for host in hosts]
    modes = np.concatenate([curves.attribute(mesh, names.BEND, len(mesh.vertices), 0, np.int8) for mesh in modules])
    splines = [stretch.course.simplified(TOLERANCE) for stretch in stretches]
    variation = np.vstack([stretch.variation for stretch in stretches])
    original = Original(library.plain_name(hosts[0]), path, splines, location, variation, hide)
    original.shape = "BEND" if modes.any() else "RIGID"
    original.upright = bool((modes == 2).sum() > (modes == 1).sum())
    return original


def _rigid_copies(hosts: list[Any]) -> list[list[Any]]:
    """For each showing scatter or lone copy of a run's own module, its objects."""
    modules, found = {runs.module_of(host).data for host in hosts}, {}
    for obj in library.blocks_of("Object"):
        is_showing = names.TRACK in obj and not obj.hide_render and not runs.path_of(obj)
        if is_showing and (scatters.model_of(obj) or obj).data in modules and (users := library.seasonal_set(obj)):
            found[users[0]] = users
    return list(found.values())


def _fill_gaps(stretches: list[_Stretch], rigid: Any, host: Any, location: list[float]) -> NDArray[np.bool_]:
    """The game stores some straight pieces of a run as rigid ones. Link the stretches across them, and say which."""
    placed, tints = curves.world_matrix(rigid)[None], np.array([rigid.get(names.VARIATION, (0, 0, 0))[:]], np.float32)
    if scatters.model_of(rigid):
        placed, tints = placed @ scatters.matrices(rigid.data), meshes.get(rigid.data, names.VARIATION, 3)
    placed[:, :3, 3] -= location
    taken = np.zeros(len(placed), bool)

    def meeting(point: NDArray[np.float64], end: int) -> _Stretch | None:
        near = (s for s in stretches if not s.course.closed and math.dist(s.course.points[end], point) < JOINT)
        return next(near, None)

    for course, pieces in spline.trace(_ends(placed, 0, np.array(runs.get_x_range(host)))):
        before, after = meeting(course.points[0], -1), meeting(course.points[-1], 0)
        if before is None or after is None or course.closed:
            continue
        linked = before.then(_Stretch(course.banked(placed[[*pieces, pieces[-1]], :3, 2]), tints[pieces]))
        linked = _Stretch(linked.course.looped(), linked.variation) if before is after else linked.then(after)
        stretches[:] = [linked if each is before else each for each in stretches if each is before or each is not after]
        taken[pieces] = True
    return taken


def _ends(matrices: NDArray[np.float64], axis: int, extent: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where the two ends of `extent` along a model's axis go, for each matrix."""
    return np.asarray(matrices[:, None, :3, 3] + matrices[:, None, :3, axis] * extent[None, :, None])


def _stretches(chosen: NDArray[np.bool_]) -> list[tuple[NDArray[np.intp], bool]]:
    """The points of each unbroken row of chosen segments in one spline, and whether it is a loop."""
    count = len(chosen)
    if chosen.all():
        return [(np.arange(count), True)]
    firsts, ends = np.flatnonzero(chosen & ~np.roll(chosen, 1)), np.flatnonzero(~chosen & np.roll(chosen, 1))
    ends = np.concatenate([ends, ends + count])
    return [(np.arange(first, ends[ends > first][0] + 1) % count, False) for first in firsts.tolist()]


def _smoothed(whole: Spline, points: NDArray[np.intp], closed: bool, ups: NDArray[np.float64]) -> Spline:
    """The game's pieces meet with slight kinks, which are smoothed before points are dropped."""
    places = whole.points[points]
    handles = np.array([places - whole.left[points], whole.right[points] - places])
    lengths = np.linalg.norm(handles, axis=2, keepdims=True)
    units = handles / np.maximum(lengths, 1e-9)
    shared = units.sum(axis=0) / np.maximum(np.linalg.norm(units.sum(axis=0), axis=1, keepdims=True), 1e-9)
    is_slight = (units[0] * units[1]).sum(axis=1, keepdims=True) > SLIGHT
    before, after = np.where(is_slight, shared * lengths, handles)
    banked = Spline(places, left=places - before, right=places + after, closed=closed).banked(ups)
    tilt = banked.tilt + whole.tilt[points]
    return Spline(places, left=banked.left, right=banked.right, closed=closed, tilt=tilt, radius=banked.radius)


def _read_scatter(obj: Any, selected_only: bool) -> Original:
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
    extents = np.array([corners.min(axis=0), corners.max(axis=0)], np.float64)

    # The whole scatter says along which axis its pieces join, however few are selected.
    joints = [
        len(every) - len(spline.trace(_ends(every, axis, extents[:, axis]))) if np.ptp(extents[:, axis]) else 0
        for axis in (0, 1)
    ]
    axis = int(joints[1] > joints[0])
    sizes = np.median(np.linalg.norm(placed[:, :3, :3], axis=1), axis=0).round(3).tolist()
    variation = meshes.get(points, names.VARIATION, 3)[chosen]

    hide = _hider(users, chosen)

    original = Original(library.plain_name(obj), obj, [], location, variation, hide, "POINT", forward="XY"[axis])
    original.scale = (sizes[axis], sizes[1 - axis], sizes[2])
    original.mirrored = bool(np.median(np.linalg.det(placed)) < 0)
    original.length = float(np.ptp(extents[:, axis])) * sizes[axis]
    original.pitch = max(1.5 * original.length, 1.0)
    ups = placed[:, :3, 2] / np.maximum(np.linalg.norm(placed[:, :3, 2], axis=1, keepdims=True), 1e-9)
    original.upright = bool(ups[:, 2].min() > math.cos(math.radians(0.1)))
    if 3 * joints[axis] < len(every):
        return original

    chains = spline.trace(_ends(placed, axis, extents[:, axis]))
    inner = [np.linalg.norm(np.diff(course.points, axis=0), axis=1)[1:-1] for course, _ in chains]
    pitches = np.concatenate([[], *inner])
    original.shape, original.pitch = "RIGID", float(np.median(pitches)) if len(pitches) else original.length
    original.variation = variation[np.concatenate([pieces for _, pieces in chains])]
    original.splines = [course.banked(ups[[*pieces, pieces[-1]]]).simplified(TOLERANCE) for course, pieces in chains]
    return original


def _split_off(users: list[Any], chosen: NDArray[np.bool_]) -> list[Any]:
    """Move the chosen points of a scatter into copies of its objects."""
    points = users[0].data
    taken = points.copy()
    scatters.delete_points(taken, ~chosen)
    scatters.delete_points(points, chosen)
    copies = [user.copy() for user in users]
    for user, copy in zip(users, copies, strict=True):
        copy.data = taken
        for collection in user.users_collection:
            collection.objects.link(copy)
    return copies
