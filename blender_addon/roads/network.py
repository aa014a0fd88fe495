"""The roads of a scene as the core's network. They are read as they are now, so the artist's edits count."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from bpy.types import Context, Object, Scene
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from trackside import TracksideError, _core
from trackside.spline import Spline

from .. import names, units
from ..styles import curves, live

TRACEABLE = {names.ROAD, names.TRAIN_LINE, names.RACE_LINE, names.SHORTCUT}
Place = Sequence[float] | Vector


def objects(scene: Scene) -> Iterator[Object]:
    """Not the hidden line of a race that is over."""
    lines = (obj for obj in scene.objects if obj.get(names.CURVE_KIND) in TRACEABLE and obj.type == "CURVE")
    return (obj for obj in lines if not (obj.hide_viewport and names.HIDDEN_BY_RACE in obj))


class Roads:
    """It holds objects, so it must not outlive the operator that made it."""

    def __init__(self, scene: Scene) -> None:
        self._owners: list[tuple[Object, int]] = []
        lines, points = [], [np.empty(0, np.float32)]
        # A whole map has some 1,500 roads, so only their points are read here.
        in_place = units.scaling()
        for obj in objects(scene):
            facts, matrix = (obj[names.CURVE_KIND], bool(obj.get(names.ONE_WAY))), _matrix(obj, in_place)
            for index, spline in enumerate(obj.data.splines[:]):
                if spline.type == "BEZIER":
                    own = curves.column(spline.bezier_points, "co", 3)
                else:
                    own = curves.column(spline.points, "co", 4)[:, :3]
                if matrix is not None:
                    own = own @ matrix[:3, :3].T + matrix[:3, 3]
                points.append(own.ravel())
                lines.append((len(own), spline.use_cyclic_u, *facts))
                self._owners.append((obj, index))
        if not lines:
            raise TracksideError("The scene has no roads; import a track with its roads or its driveline first")
        self.network = _core.RoadNetwork(np.concatenate(points).reshape(-1, 3), lines)
        self._splines = cache(_splines)

    def _shape(self, line: int) -> Spline:
        obj, index = self._owners[line]
        return self._splines(obj)[index]

    def trace(self, start: Place, end: Place, side: str, offset: float, has_openings: bool = False) -> _core.Course:
        """From places and an offset in the scene's units. The course is in metres."""
        ends = units.to_metres(start), units.to_metres(end)
        return self.network.trace(ends, side, units.to_metres(offset), has_openings, self._shape)


def _matrix(obj: Object, in_place: Matrix) -> NDArray[np.float64] | None:
    """None for a road that has not been moved. Blender's own matrix is out of date in an excluded collection."""
    return curves.world_matrix(obj) if obj.parent or obj.constraints or obj.matrix_basis != in_place else None


def _splines(obj: Object) -> list[Spline]:
    matrix = _matrix(obj, units.scaling())
    try:
        return [spline if matrix is None else _placed(spline, matrix) for spline in curves.read(obj)]
    except TracksideError as error:
        raise TracksideError(f'"{obj.name}": {error}') from None


def _placed(spline: Spline, matrix: NDArray[np.float64]) -> Spline:
    """Scaling a road across its length scales its width."""
    plan = matrix[:2, :2]
    along = np.gradient(spline.points[:, :2], axis=0) if len(spline.points) > 1 else np.zeros((1, 2))
    before, after = (np.linalg.norm(own, axis=1) for own in (along, along @ plan.T))
    growth = np.divide(abs(np.linalg.det(plan)) * before, after, out=np.ones(len(along)), where=after > 0)
    left, right = (spline.left, spline.right) if spline.kind == "bezier" else (None, None)
    return Spline(
        spline.points, closed=spline.closed, left=left, right=right, tilt=spline.tilt, radius=spline.radius * growth
    ).transformed(matrix)


def draw(context: Context, curve: Object, course: _core.Course, is_reversed: bool) -> None:
    """Give an empty curve, as `curves.create` makes it, the splines of a course, on the ground of the scene."""
    to_local = np.eye(4)
    to_local[:3, 3] = -curves.world_matrix(curve)[:3, 3]
    points = course.points() + to_local[:3, 3]
    corners = Spline([points.min(axis=0), points.max(axis=0)])
    splines = course.splines(live.terrain_under(curve, [corners], context.evaluated_depsgraph_get()))
    if not splines:
        raise TracksideError("Side roads leave no room for a barrier between these two places")
    if is_reversed:
        splines = [spline.flipped() for spline in reversed(splines)]
    curves.replace(curve, (), [spline.transformed(to_local) for spline in splines])
