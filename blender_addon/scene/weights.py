"""Reading vertex groups, which `foreach_get` cannot reach. Built-in iterators run no Python for a vertex."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from operator import itemgetter, methodcaller

import bmesh
import numpy as np
from bpy.types import Mesh
from numpy.typing import NDArray


@contextmanager
def _of_vertices(mesh: Mesh) -> Iterator[Iterator[bmesh.types.BMDeformVert]]:
    copy = bmesh.new()
    try:
        copy.from_mesh(mesh, face_normals=False, vertex_normals=False)
        yield map(itemgetter(copy.verts.layers.deform.verify()), copy.verts)
    finally:
        copy.free()


def of_group(mesh: Mesh, group: int) -> NDArray[np.float32]:
    with _of_vertices(mesh) as weights:
        return np.fromiter(map(methodcaller("get", group, 0.0), weights), np.float32, len(mesh.vertices))


def checksum(mesh: Mesh) -> int:
    with _of_vertices(mesh) as weights:
        return zlib.crc32(repr(list(map(methodcaller("items"), weights))).encode())
