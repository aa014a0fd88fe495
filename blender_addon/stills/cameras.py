"""The cameras that Render Stills uses."""

import math
import re
from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object, RegionView3D, Scene, SpaceView3D
from mathutils import Matrix, Vector
from numpy.typing import ArrayLike

from trackside import TracksideError

from .. import names, units
from . import owned, space

ROLE = "Cameras"
CLIP = (0.3, 100_000.0)
"""With a nearer start, EEVEE loses the few millimetres between a road and its paint."""
SENSOR_MM, LENS_MM = 36.0, 35.0
HEADROOM = 60.0
"""How far above the region's bounds a top-down camera hangs, since a tall model can stand out of them."""
MIN_PIXELS, MAX_PIXELS = 4, 16384


def own(scene: Scene) -> list[Object]:
    """The cameras in the stills collection."""
    collection = owned.find(scene, ROLE)
    return in_order([obj for obj in collection.all_objects if obj.type == "CAMERA"]) if collection else []


def listed(scene: Scene) -> list[Object]:
    """The stills cameras, or all the scene's if it has none, less those disabled in renders."""
    return in_order([obj for obj in own(scene) or scene.objects if obj.type == "CAMERA" and not obj.hide_render])


def own_resolution(camera: Object) -> tuple[int, int] | None:
    size = camera.get(names.RESOLUTION)
    return (int(size[0]), int(size[1])) if size else None


def in_order(cameras: Sequence[Object]) -> list[Object]:
    """By name, with numbers compared as numbers."""
    return sorted(cameras, key=lambda obj: re.sub(r"\d+", lambda digits: digits[0].zfill(12), obj.name.casefold()))


def new(scene: Scene, name: str, matrix: Matrix) -> Object:
    lens = bpy.data.cameras.new(name)
    lens.clip_start, lens.clip_end = units.to_scene(CLIP)
    camera = bpy.data.objects.new(name, lens)
    camera.matrix_world = matrix
    owned.ensure(scene, ROLE).objects.link(camera)
    scene.camera = scene.camera or camera
    return camera


def add(scene: Scene, name: str, eye: ArrayLike, target: ArrayLike, lens_mm: float = LENS_MM) -> Object:
    """A level camera at `eye` that looks at `target`, both in metres from the scene's zero."""
    camera = new(scene, name, aim(eye, np.subtract(target, eye)))
    camera.data.lens = lens_mm
    return camera


def aim(eye: ArrayLike, forward: ArrayLike, up: ArrayLike = (0, 0, 1)) -> Matrix:
    """A camera's matrix, for an `eye` in metres. One that looks along `up` has north at the top."""
    back = -np.asarray(forward, float) / np.linalg.norm(forward)
    candidates = (np.cross(np.asarray(top, float), back) for top in (up, (0, 1, 0), (0, 0, 1)))
    right = next(side for side in candidates if np.linalg.norm(side) > 1e-6)
    right = right / np.linalg.norm(right)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack((right, np.cross(back, right), back, units.to_scene(np.asarray(eye, float))))
    return Matrix(matrix.tolist())


def from_view(scene: Scene, name: str, view_space: SpaceView3D, view: RegionView3D) -> Object:
    """A camera that frames what a 3D view shows."""
    if view.view_perspective == "CAMERA" and (source := view_space.camera or scene.camera) and source.type == "CAMERA":
        camera = new(scene, name, source.matrix_world.normalized())
        blank, camera.data = camera.data, source.data.copy()
        bpy.data.cameras.remove(blank)
        return camera
    eye = view.view_location + view.view_rotation @ Vector((0, 0, view.view_distance))
    camera = new(scene, name, Matrix.LocRotScale(eye, view.view_rotation, None))
    # A 3D view's focal length is for a sensor twice as wide as a camera's.
    camera.data.lens = view_space.lens / 2
    camera.data.clip_start = min(units.to_scene(CLIP[0]), max(view.view_distance / 20, 0.001))
    if view.view_perspective == "ORTHO":
        camera.data.type, camera.data.ortho_scale = "ORTHO", view.view_distance * SENSOR_MM / camera.data.lens
        # An orthographic view also shows what lies behind its eye.
        box = space.bounds(scene)
        reach = units.to_scene(math.dist(*box)) if box else view.view_distance
        camera.matrix_world = camera.matrix_world @ Matrix.Translation((0, 0, reach))
        camera.data.clip_end = view.view_distance + 3 * reach
    return camera


def top_down(scene: Scene, name: str, metres_per_pixel: float) -> Object:
    """An orthographic camera over the region, with north up. It has its own picture size, which keeps the scale."""
    box = space.bounds(scene)
    if box is None:
        raise TracksideError("There is nothing to look down on: import a track first")
    low, high = box
    size = [max(math.ceil(round(extent / metres_per_pixel, 3)), MIN_PIXELS) for extent in (high - low)[:2]]
    if max(size) > MAX_PIXELS:
        finest = math.ceil(max((high - low)[:2]) / MAX_PIXELS * 1000) / 1000
        raise TracksideError(
            f"At {metres_per_pixel:g} m per pixel the picture would be {size[0]:,} x {size[1]:,}. "
            f"This region needs at least {finest:g} m per pixel"
        )
    camera = new(scene, name, Matrix.Translation(units.to_scene((*((low + high)[:2] / 2), high[2] + HEADROOM))))
    camera.data.type, camera.data.ortho_scale = "ORTHO", units.to_scene(max(size) * metres_per_pixel)
    camera.data.clip_start, camera.data.clip_end = units.to_scene((1.0, high[2] - low[2] + 2 * HEADROOM))
    camera[names.RESOLUTION] = size
    return camera
