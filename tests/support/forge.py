"""Writing small levels, uncompressed, for cases that the conformance set and the sample do not hold."""

import struct
import zlib
from itertools import count

import numpy as np

BASE = 0x72300000
SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def floats(*values):
    return np.array(values, "<f4").tobytes()


def class_of(name):
    return zlib.crc32(name.encode())


def patched(size, fields):
    """Zeros, with the given bytes at each offset."""
    data = bytearray(size)
    for offset, value in fields.items():
        data[offset : offset + len(value)] = value
    return bytes(data)


def slot(spec, scale=(1, 1), offset=(0, 0), degrees=0, addressing=(0, 0)):
    return words(spec) + floats(*scale, *offset, degrees) + words(*addressing)


def tree_image(nodes, leaves, centre):
    """Header fields and arrays by offset. A node is (x, y, z, radius, branch); a leaf its centre and two corners."""
    n, m, k = len(nodes), len({node[4] for node in nodes}), len(leaves)
    a, b, c, branches, f, g, r, e, end = np.cumsum(
        [0x500, 80 * n, 32 * n, 92 * k, 44 * m, 72 * n, 24 * k, 32 * n, 32 * k]
    )
    fields = {
        0: words(154, 12345),
        0x140: words(n, BASE + a, BASE + b, m, BASE + branches, BASE + branches, k, BASE + c),
        0x190: words(BASE + 0x3B0, BASE + 0x390),
        0x210: floats(*centre),
        0x2BC: words(BASE + 0x3D0),
        0x390: words(n, k, 0, 0, BASE + f, BASE + g, 0, 0, n, k, 0, BASE + r, BASE + e),
        0x3D0: floats(0, 0, 1, 0, 0, 1) + words(*[0x3F008081] * 3) + floats(100),
        b + 0x34: b"\xff\xff",
    }
    for j, (*position, radius, branch) in enumerate(nodes):
        fields[a + 80 * j] = floats(*position) + bytes(40) + words(branch)
        fields[r + 32 * j] = floats(*position, radius)
    for j, (middle, v, w) in enumerate(np.array(leaves, float)):
        h = np.linalg.norm(v)
        fields[c + 92 * j] = floats(0.5, 0, h) + floats(v / h, w / h, v, -v, w, -w) + bytes([0, 100, 4, 0, 3, 1, 2])
        fields[e + 32 * j] = floats(*middle, h)
    return int(end), fields


class Level:
    """Objects in cells. Each method adds one to the cell that `cell` names, and returns its id."""

    def __init__(self):
        self.cell, self._cells, self.ids = "Cell00001", {}, count(0x100)

    def add(self, kind, name, fields, first="GridCellDataBlock"):
        if self.cell not in self._cells:
            self._cells[self.cell] = []
            self.add(first, "", bytes(4))
        number = next(self.ids)
        body = b"\1" + words(number, class_of(kind)) + fields
        self._cells[self.cell].append(
            (number, words(class_of(kind), len(body), len(name)) + name.encode() + b"\0" + body)
        )
        return number

    def texture(self, rows, code=0, data=None):
        """The spec of a texture that is flagged linear, from rows of RGBA in 0..1 with the top one first."""
        pixels = np.round(np.array(rows, float) * 255).astype(np.uint8)
        data = data or pixels[..., [2, 1, 0, 3]].tobytes()
        header = {
            9: words(pixels.shape[1], pixels.shape[0], 1, code, 1),
            81: words(class_of("CompiledTextureMap"), len(data)),
        }
        texture = self.add("TextureMap", "Texture", patched(89, header)[9:] + data + bytes(60))
        return self.add("TextureMapSpec", "Spec", bytes(19) + words(texture))

    def material(self, name, fields=None, size=647):
        """`fields` are by their offsets in the body. Each name has its own gloss, since equal materials are merged."""
        plain = dict.fromkeys((168, 332, 434), floats(1, 1, 1, 1)) | {114: floats(1 + class_of(name) % 300)}
        return self.add("SKGenericMaterial", name, patched(size, plain | (fields or {}))[9:])

    def square(self, name, material, colour=None, uvs=((0, 1), (1, 1), (1, 0), (0, 0)), second_uv=None, points=SQUARE):
        """A level square 2 m wide that shows a whole texture, with north at the top."""
        bgra = bytes(round(255 * colour[k]) for k in (2, 1, 0, 3)) if colour else b""
        extra = floats(*second_uv) if second_uv else b""
        corners = [
            floats(*at) + bytes([127, 128, 255, 0]) + bytes(4) + bgra + floats(*uv) + extra
            for at, uv in zip(points, uvs, strict=True)
        ]
        stride, flags = len(corners[0]), 64 * bool(colour) + 4 * bool(second_uv)
        data = words(16, 0, stride, 4 * stride, stride, 4 * stride, 12, 0, flags, 1, 0, 4 * stride + 36)
        data += b"".join(corners) + struct.pack("<6H", 0, 1, 2, 0, 2, 3) + words(4, 0, 4, 0, 2, 0) + bytes(40)
        return self.add(
            "Mesh", name, bytes(24) + words(class_of("CompiledMesh"), len(data)) + data + words(16, 32, 1, material)
        )

    def tree(self, name, materials, nodes, leaves, centre=(0, 0, 3), damage=None):
        size, fields = tree_image(nodes, leaves, centre)
        parts = (
            b"\0\1" + words(0, class_of("SubRealTreeMesh"), material, 0, role, 0)
            for role, material in enumerate(materials)
        )
        image = words(class_of("CompiledRealTreeMesh"), size) + patched(size + 60, fields | (damage or {}))
        return self.add("RealTreeMesh", name, bytes(5) + words(2) + b"".join(parts) + bytes(5) + image)

    def place(self, *targets, at=(0, 0, 0), turn=((1, 0, 0), (0, 1, 0), (0, 0, 1)), name="Thing"):
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = turn, at
        visuals = (
            b"\0\1" + words(0, class_of("Visual"), 0, 0x3C6C77C8) + b"\xff" + words(target) for target in targets
        )
        return self.add("Entity", name, floats(*matrix.T) + b"\3" + words(len(targets)) + b"".join(visuals))

    def write(self, path, version=26):
        def block(data):
            sizes = struct.pack("<QHBHHHHH", 0x1004FA9957FBAA33, 1, 2, 32768, 32768, 1, len(data), len(data))
            return sizes + words(zlib.adler32(data, 0)) + data

        n, index, names, entries = len(self._cells), b"", b"", b""
        for cell, objects in self._cells.items():
            rows = b"".join(words(number, len(data)) for number, data in objects)
            payload = block(struct.pack("<H", len(objects)) + rows) + block(b"".join(data for _, data in objects))
            index += struct.pack("<qII", 1134 + 204 * n + len(entries), objects[0][0], len(payload))
            names += patched(188, {0: words(len(payload)), 44: f"{cell}_DataBlock".encode()})
            entries += patched(440, {0: b"FILEDATA", 391: words(objects[0][0], len(payload))}) + payload
        headers = {
            0: b"scimitar\0" + struct.pack("<iq", version, 1046),
            1046: struct.pack("<i20xiiq", n, n, 1, 1086),
            1086: struct.pack("<i4xqqiiqq", n, 1134, -1, 0, n - 1, 1134 + 16 * n, 1134 + 204 * n),
        }
        path.write_bytes(patched(1134, headers) + index + names + entries)
        return path
