"""What a competent Python author would write with NumPy. Nothing here loops over vertices."""

import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FORMATS = {13: ("<i2", 4), 37: ("<i2", 2), 35: ("<u2", 2), 24: ("<u4", 1), 28: ("u1", 4)}
"""By DXGI number."""


def _blobs(data: bytes) -> dict[bytes, list[tuple[int, int]]]:
    """For each tag, the minor version and the start of each blob."""
    blobs = defaultdict(list)
    for index in range(struct.unpack_from("<I", data, 16)[0]):
        tag, minor, start = struct.unpack_from("<4sxB6xI", data, 20 + 24 * index)
        blobs[tag[::-1]].append((minor, start))
    return blobs


def _layout(data: bytes, at: int) -> dict[int, np.dtype[Any]]:
    """The vertex record of each slot."""
    names, slots, at = [], defaultdict(list), at + 2
    for _ in range(struct.unpack_from("<H", data, at - 2)[0]):
        (length,) = struct.unpack_from("<I", data, at)
        names.append(data[at + 4 : at + 4 + length].decode())
        at += 4 + length
    for element in range(struct.unpack_from("<H", data, at)[0]):
        name, number, slot, kind = struct.unpack_from("<hhH2xI", data, at + 2 + 20 * element)
        slots[slot].append((f"{names[name]}{number}", FORMATS[kind][0], (FORMATS[kind][1],)))
    return {slot: np.dtype(fields) for slot, fields in slots.items()}


def import_model(path: Path) -> None:
    """Read each mesh of a plain .modelbin, with its normals and UVs. It checks nothing, and makes no materials."""
    data = path.read_bytes()
    blobs = _blobs(data)
    for minor, at in blobs[b"Mesh"]:
        at += 8 * struct.unpack_from("<i", data, at)[0] - 4 if minor >= 13 else 0
        is_wide, offset, first, base, count = struct.unpack_from("<?6x4i", data, at + 23)
        indices = np.frombuffer(data, "<u4" if is_wide else "<u2", first + count, blobs[b"IndB"][0][1] + 16 + offset)
        indices = indices[first:].astype(np.int64) + base
        low, high = int(indices.min()), int(indices.max()) + 1
        layout, bindings = struct.unpack_from("<2i", data, at + 62)
        records, fields = _layout(data, blobs[b"VLay"][layout][1]), dict[str, Array]()
        for binding in range(bindings):
            buffer, slot, stride, start = struct.unpack_from("<i3I", data, at + 70 + 20 * binding)
            values = np.frombuffer(
                data, records[slot], high - low, blobs[b"VerB"][buffer][1] + 16 + start + low * stride
            )
            fields |= {name: values[name] for name in values.dtype.names or ()}
        numbers = np.frombuffer(data, "<f4", 28, at + 86 + 20 * bindings).reshape(7, 4)

        packed = fields["POSITION0"] / np.float32(32767)
        positions = (packed[:, :3] * numbers[5, :3] + numbers[6, :3])[:, (0, 2, 1)]
        normals = np.c_[packed[:, 3], fields["NORMAL0"] / np.float32(32767)][:, (0, 2, 1)]
        triangles = (indices - low).astype(np.int32).reshape(-1, 3)[:, ::-1]
        mesh: Any = bpy.data.meshes.new(path.stem)
        # Lists are faster there than arrays, which it walks element by element.
        mesh.from_pydata(positions.tolist(), [], triangles.tolist(), shade_flat=False)
        for number, (u, u_scale, v, v_scale) in enumerate(numbers[:5]):
            if (stored := fields.get(f"TEXCOORD{number}")) is not None:
                uvs = stored * np.array([u_scale, -v_scale], "f4") / 65535 + np.array([u, 1 - v], "f4")
                mesh.uv_layers.new(name=f"TEXCOORD{number}").uv.foreach_set("vector", uvs[triangles].ravel())
        mesh.normals_split_custom_set(_unit(normals)[triangles.ravel()])
        scene: Any = bpy.context.scene
        scene.collection.objects.link(bpy.data.objects.new(path.stem, mesh))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None])


def bend(curves: Array, points: Array, normals: Array, x_range: Any, modes: Array, matrices: Array) -> list[Array]:
    """The game's formula for every vertex of every piece at once, in single precision, with the curves as products."""
    t = ((points[:, 0] - x_range[0]) / (x_range[1] - x_range[0])).clip(0, 1).astype(np.float32)
    s, controls = 1 - t, curves.astype(np.float32)
    weights = np.stack([s**3, 3 * s * s * t, 3 * s * t * t, t**3], 1)
    along = _unit(np.stack([s * s, 2 * s * t, t * t], 1) @ np.diff(curves[:, 0], axis=1).astype(np.float32))
    up = weights @ controls[:, 1]
    height = np.sqrt(np.einsum("...i,...i->...", up, up))[..., None]
    up /= height
    side = np.cross(up, along)
    up[:, modes == 2] = (0, 0, 1)
    placed = weights @ controls[:, 0] + points[:, 1:2] * side + points[:, 2:] * height * up
    turned = normals[:, :1] * along + normals[:, 1:2] * side + normals[:, 2:] * up
    if (is_rigid := modes == 0).any():
        axes = matrices[:, :3, :3].swapaxes(1, 2).astype(np.float32)
        placed[:, is_rigid] = points[is_rigid] @ axes + matrices[:, None, :3, 3].astype(np.float32)
        turned[:, is_rigid] = normals[is_rigid] @ _unit(axes)
    return [placed.reshape(-1, 3), _unit(turned).reshape(-1, 3)]
