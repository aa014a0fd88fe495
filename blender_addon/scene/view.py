"""Pointing the 3D views at an import or a map."""

import math
from typing import cast

from bpy.types import Collection, Object, Scene, SpaceView3D, WindowManager
from mathutils import Euler, Vector

from .. import units

LOOKING_NORTH_AND_DOWN = Euler((math.radians(55), 0, math.radians(-20)))


def frame(window_manager: WindowManager, scene: Scene, root: Collection, bounds: list[list[float]] | None) -> None:
    """Frame the region. The near clip grows with it, or decals a few millimetres above the road would flicker."""
    # Backdrops stand far outside what is framed.
    farthest = max((obj.location.length for obj in root.all_objects), default=0)
    for space in _spaces(window_manager, scene):
        space.clip_end = max(space.clip_end, 2 * farthest)
        if bounds:
            _look_at(space, *(Vector(units.to_scene(corner)) for corner in bounds))


def look_down(window_manager: WindowManager, scene: Scene, picture: Object) -> None:
    """Show all of a map from above, with north up."""
    size = max(picture.scale[:])
    for space in _spaces(window_manager, scene):
        view, space.clip_end = space.region_3d, max(space.clip_end, 10 * size)
        view.view_perspective, view.view_location, view.view_distance = "ORTHO", picture.location, 1.4 * size
        if not view.lock_rotation:
            view.view_rotation = (1, 0, 0, 0)


def _spaces(window_manager: WindowManager, scene: Scene) -> list[SpaceView3D]:
    areas = (area for window in window_manager.windows if window.scene == scene for area in window.screen.areas)
    return [cast(SpaceView3D, area.spaces.active) for area in areas if area.type == "VIEW_3D"]


def _look_at(space: SpaceView3D, low: Vector, high: Vector) -> None:
    size, view = max((high - low).length, 1.0), space.region_3d
    space.clip_start = max(space.clip_start, min(size / 1000, units.to_scene(0.5)))
    space.clip_end = max(space.clip_end, 10 * size)
    view.view_perspective = "PERSP"
    view.view_location, view.view_distance = (low + high) / 2, 1.1 * size
    if not view.lock_rotation:
        view.view_rotation = LOOKING_NORTH_AND_DOWN.to_quaternion()
