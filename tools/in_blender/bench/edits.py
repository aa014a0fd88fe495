"""What moving a point of a curve costs, in milliseconds of processor time until the scene is evaluated again."""

import time
from collections.abc import Callable, Iterable
from itertools import cycle
from statistics import mean

import bpy
from bpy.types import Object

from .. import session

Move = Callable[[float], None]
"""Moves a point sideways by so many metres."""
STEPS = 20


def _update() -> None:
    bpy.context.view_layer.update()


def _milliseconds(edit: Callable[[], object]) -> float:
    started = time.process_time()
    edit()
    _update()
    return 1000 * (time.process_time() - started)


def scripted(move: Move, distance: float = 0.5) -> float:
    """A move that is built whole at once: the best of ten."""
    _update()
    signs = cycle((1, -1))
    return min(_milliseconds(lambda: move(distance * next(signs))) for _ in range(10))


def dragged(moves: Iterable[Move]) -> tuple[float, float]:
    """The mean step and the mean release of a drag of 2 m with each of some moves."""
    _update()

    def drag(move: Move) -> tuple[float, float]:
        with session.dragging():
            steps = sum(_milliseconds(lambda: move(2 / STEPS)) for _ in range(STEPS))
        return steps / STEPS, _milliseconds(lambda: None)

    steps, releases = zip(*map(drag, moves), strict=True)
    return mean(steps), mean(releases)


def blenders_share(curve: Object, has_new_faces: bool) -> float:
    """Only handing Blender what a whole build has made, from arrays that are ready: the best of ten."""
    writing, put = session.addon("styles.writing"), session.addon("scene.meshes").put
    surfaces = session.addon("styles.live").status(curve).result.layout.surfaces
    outputs = session.addon("styles.outputs").owned(curve).values()
    ready = [(obj.data, part.topology(), part.vertices()) for obj, part in zip(outputs, surfaces, strict=True)]

    def write() -> None:
        for mesh, topology, (positions, normals, domain) in ready:
            if has_new_faces:
                writing.write_topology(mesh, topology, None)
            put(mesh, "position", "FLOAT_VECTOR", "POINT", positions.ravel())
            put(mesh, "custom_normal", "FLOAT_VECTOR", domain, normals.ravel())
            mesh.update()

    return min(_milliseconds(write) for _ in range(10))
