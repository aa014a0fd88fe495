"""Model files."""

from dataclasses import dataclass, field

import numpy as np

from .binary import SUMMER, Blob, bundle, counted, floats, pack, str32

OPAQUE, CUT_OUT, BLENDED = 0x19, 0x38, 0x1C
EVERY_LOD = 0xFFFF
SEMANTICS = ("POSITION", "NORMAL", "TEXCOORD", "COLOR")
UNIT_SQUARE = ((0, 1), (1, 1), (0, 0), (1, 0))


@dataclass
class Mesh:
    material: object
    """A Material, None for an empty one, {season: Material} with summer in it, or a list of those, one per group."""
    points: object
    triangles: object
    normals: object = (0, 1, 0)
    uvs: dict = field(default_factory=dict)
    """By the number of the set. Like normals and colours, one value or one per vertex."""
    colours: object = None
    flags: int = OPAQUE
    order: int = 0
    lod_mask: int | None = None
    """The file's, unless given."""

    def per_vertex(self, values):
        return np.broadcast_to(np.array(values, float), (len(self.points), np.shape(values)[-1]))

    @property
    def groups(self):
        groups = self.material if isinstance(self.material, list) else [self.material]
        return [group if isinstance(group, dict) else {SUMMER: group} for group in groups]


def quad(material, at=(0, 0, 0), size=1, **options):
    """A square facing up, from its south-west corner. Unless `uvs` says otherwise, set 0 has north at the top."""
    points = np.add(at, np.multiply(size, [(0, 0, 0), (1, 0, 0), (0, 0, 1), (1, 0, 1)]))
    return Mesh(material, points, [(0, 2, 1), (1, 2, 3)], **{"uvs": {0: UNIT_SQUARE}} | options)


def wall(material, x=(0, 4), y=(0, 1), z=0.1, cuts=8, **options):
    """An upright strip along x, facing +z."""
    points = [(along, up, z) for along in np.linspace(*x, cuts + 1) for up in y]
    triangles = [np.add(2 * cut, corners) for cut in range(cuts) for corners in ((0, 2, 1), (1, 2, 3))]
    uvs = {0: [(u, v) for u in np.linspace(0, 1, cuts + 1) for v in (1, 0)]}
    return Mesh(material, points, triangles, **{"normals": (0, 0, 1), "uvs": uvs} | options)


def snorm(values):
    return np.round(np.multiply(values, 32767)).astype("<i2")


def buffer(tag, number, rows, dxgi):
    data = pack("IIHBBI", len(rows), rows.nbytes, rows[0].nbytes, 1, 0, dxgi) + rows.tobytes()
    return Blob(tag, (1, 0) if tag == "IndB" else (1, 1), data, [identity(number)])


def identity(number):
    return "Id  ", 0, pack("i", number)


@dataclass(eq=False)
class Model:
    """One file. Its box is that of its meshes."""

    meshes: list
    lod: int | None = 0
    """None for a fragment, or for the only file of a simple model."""
    variants: list = field(default_factory=list)
    """For each variant, the material group of each mesh."""
    damage: object = bytes
    """Changes the file's bytes."""

    def __post_init__(self):
        points = np.concatenate([np.array(mesh.points, float) for mesh in self.meshes])
        low, high = points.min(0), points.max(0)
        self.translate = np.float32((low + high) / 2).astype(float)
        self.scale = np.float32(np.maximum((high - low) / 2, 2**-10)).astype(float)
        self.box = np.float32([self.translate - self.scale, self.translate + self.scale]).astype(float)
        self.lod_mask = EVERY_LOD if self.lod is None else 2 << self.lod

    def _positions(self, mesh):
        return snorm(np.clip((mesh.points - self.translate) / self.scale, -1, 1))

    def points(self, index=0):
        """The vertices of a mesh, as the file holds them."""
        return self._positions(self.meshes[index]) / 32767 * self.scale + self.translate

    def normals(self, index=0):
        mesh = self.meshes[index]
        normals = snorm(mesh.per_vertex(mesh.normals)).astype(float)
        return normals / np.linalg.norm(normals, axis=1, keepdims=True)

    def _vertices(self, number, mesh):
        """The layout and the two buffers of a mesh, and its UV transforms."""
        normals = snorm(mesh.per_vertex(mesh.normals))
        columns, transforms = [("NORMAL", 0, 37, normals[:, 1:])], [(0, 1, 0, 1)] * 5
        for index, uvs in sorted(mesh.uvs.items()):
            uvs = mesh.per_vertex(uvs)
            low, span = uvs.min(0), np.where(np.ptp(uvs, axis=0) > 0, np.ptp(uvs, axis=0), 1)
            transforms[index] = (low[0], span[0], low[1], span[1])
            columns.append(("TEXCOORD", index, 35, np.round((uvs - low) / span * 65535).astype("<u2")))
        if mesh.colours is not None:
            columns.append(("COLOR", 0, 28, np.round(mesh.per_vertex(mesh.colours) * 255).astype("u1")))
        elements = [pack("hhHHIiI", 0, 0, 0, 0, 13, -1, 0)]
        elements += [pack("hhHHIiI", SEMANTICS.index(name), i, 1, 0, dxgi, -1, 0) for name, i, dxgi, _ in columns]
        layout = pack("H", 4) + b"".join(map(str32, SEMANTICS)) + pack("H", len(elements)) + b"".join(elements)
        rest = np.hstack([np.ascontiguousarray(values).view("u1") for *_, values in columns])
        blobs = [
            Blob("VLay", (1, 1), layout + bytes(4 * len(elements) + 4), [identity(number)]),
            buffer("VerB", 2 * number, np.hstack([self._positions(mesh), normals[:, :1]]), 13),
            buffer("VerB", 2 * number + 1, rest, 37),
        ]
        return blobs, rest.shape[1], transforms

    def file(self, library):
        materials = list(dict.fromkeys(m for mesh in self.meshes for group in mesh.groups for m in group.values()))
        blobs, indices = [], []
        for number, material in enumerate(materials):
            name, data = (material.name, library.instance(material)) if material else ("empty", b"")
            blobs.append(Blob("MatI", (1, 0), data, [("Name", 0, name.encode()), identity(number)]))
        box = ("BBox", 0, floats(self.box))
        for number, mesh in enumerate(self.meshes):
            vertices, stride, transforms = self._vertices(number, mesh)
            groups = [
                pack("4h", *(materials.index(group[season]) if season in group else -1 for season in range(4)))
                for group in mesh.groups
            ]
            count = 3 * len(mesh.triangles)
            data = counted(groups) if len(groups) > 1 else groups[0]
            data += pack("hH2xHB5xBBH", 0, mesh.lod_mask or self.lod_mask, mesh.flags, mesh.order, 0, 1, 4)
            data += pack("6i12xi", 0, 0, len(indices), 0, count, count // 3, number)
            data += counted([pack("3I8x", 2 * number, 0, 8), pack("3I8x", 2 * number + 1, 1, stride)])
            data += pack("ii8x", -1, -1) + floats(transforms, self.scale, 0, self.translate, 0)
            blobs += [Blob("Mesh", (1, 13 if len(groups) > 1 else 12), data, [("Name", 0, b"mesh"), box]), *vertices]
            indices += list(np.ravel(mesh.triangles))
        count, level = len(self.meshes), self.lod or 0
        summary = pack("4H", count, 2 * count + 1, count, len(materials))
        summary += pack("BbbxH4x", self.lod is not None, level, level, self.lod_mask)
        summary += counted(map(bytes, self.variants)) if self.variants else b""
        blobs.append(buffer("IndB", 0, np.array(indices, "<u4"), 42))
        return self.damage(bundle(*blobs, Blob("Modl", (1, 5 if self.variants else 4), summary, [box])))
