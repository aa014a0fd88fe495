"""Between the scene's coordinates, in metres, and the game's."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Collection, Scene
from numpy.typing import ArrayLike, NDArray

from .. import names, units
from ..scene import earlier

Points = NDArray[np.floating]


@dataclass(frozen=True)
class GameSpace:
    origin: Points
    to_game: Points

    @classmethod
    def of(cls, scene: Scene) -> "GameSpace":
        """The space of the scene's main track. Without one, game and scene coordinates are the same."""
        roots = track_roots(scene)
        if not roots:
            return cls(np.zeros(3), np.eye(3))
        return cls(np.array(roots[0][names.ORIGIN]), np.array(roots[0][names.TO_GAME]).reshape(3, 3))

    def game_point(self, position: ArrayLike) -> Points:
        return self.game_direction(np.asarray(position, float) + self.origin)

    def game_direction(self, direction: ArrayLike) -> Points:
        return np.asarray(self.to_game @ np.asarray(direction, float))

    def scene_point(self, position: ArrayLike) -> Points:
        return self.scene_direction(position) - self.origin

    def scene_direction(self, direction: ArrayLike) -> Points:
        return np.linalg.solve(self.to_game, np.asarray(direction, float))


def track_roots(scene: Scene) -> list[Collection]:
    """The imports of the scene's main track, which a loose model may come before: the first that has seasons, or else
    the last that has a sky."""
    roots = earlier.roots(scene)
    seasonal = (root for root in roots if any(names.SEASONS in child for child in root.children_recursive))
    with_sky = (root for root in reversed(roots) if names.SKY in root)
    main = next(seasonal, next(with_sky, roots[0] if roots else None))
    return [root for root in roots if main and root.get(names.TRACK) == main.get(names.TRACK)]


def bounds(scene: Scene, track: str | None = None) -> tuple[Points, Points] | None:
    """The lowest and the highest corner of a track's regions, by default the main one's, or else of the meshes."""
    roots = [root for root in earlier.roots(scene) if track and root.get(names.TRACK) == track] or track_roots(scene)
    corners = [np.reshape(root[names.BOUNDS], (2, 3)) for root in roots if names.BOUNDS in root]
    if not corners:
        for obj in (obj for obj in scene.objects if obj.type == "MESH" and names.ROLE not in obj):
            matrix = units.to_metres(np.array(obj.matrix_world))
            corners.append(np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3])
    if not corners:
        return None
    points = np.concatenate(corners)
    return points.min(axis=0), points.max(axis=0)
