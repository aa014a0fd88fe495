"""One season of a region, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from . import _core, _records


@dataclass(frozen=True)
class Estimate:
    """The size of an import into Blender."""

    placements: int
    triangles: int
    """Those drawn in the fullest season, counting every copy."""
    unique_triangles: int
    bent_triangles: int
    rigid_pieces: int
    """Spline pieces past the bend budget."""
    materials: int
    textures: int
    memory: int
    """The bytes that Blender needs to import it and evaluate one season."""
    texture_memory: int
    """The bytes more that it needs once it shows or renders the textures."""

    @classmethod
    def of(cls, source: _core.Scene) -> Self:
        return cls(**source.estimate())


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: NDArray[np.float32]
    """(vertices, 3)"""
    normals: NDArray[np.float32]
    """(vertices, 3)"""
    triangles: NDArray[np.int32]
    """(triangles, 3), anticlockwise from outside."""
    slots: NDArray[np.uint16]
    """(triangles,): places in the model's materials."""
    uvs: dict[int, NDArray[np.float32]]
    """(vertices, 2) for each set, with v running up the image."""
    masks: NDArray[np.uint8] | None
    """(vertices, 4): the game's vertex colours."""
    bends: NDArray[np.int8]
    """(vertices,): on a spline piece, 0 stays rigid, 1 bends, and 2 bends with heights vertical."""


@dataclass(frozen=True, eq=False)
class Texture:
    name: str
    _read: Callable[[], NDArray[np.float32]] = field(repr=False)

    def pixels(self) -> NDArray[np.float32]:
        """(height, width, 4): linear RGBA, with the top row first."""
        return self._read()


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    family: str
    """The game's name for the shader."""
    colour: tuple[float, ...]
    """Linear RGB that is typical of its family."""
    textures: list[Texture]
    """Those of the base colour come first."""


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    materials: list[Material] = field(repr=False)
    x_range: tuple[float, ...] = field(repr=False)
    """The extent along X that is mapped onto a spline piece."""
    _read: Callable[[], Mesh] = field(repr=False)

    def mesh(self) -> Mesh:
        """Decode the mesh, in its own axes."""
        return self._read()


@dataclass(frozen=True, eq=False)
class Group:
    """Copies of one model."""

    name: str
    category: tuple[str, ...]
    model: Model = field(repr=False)
    matrices: NDArray[np.float64] = field(repr=False)
    """(copies, 4, 4): from the model to the scene, for column vectors. They may mirror and shear."""
    ids: NDArray[np.uint64] = field(repr=False)
    """(copies,): the same in every region and season."""
    variations: NDArray[np.float32] = field(repr=False)
    """(copies, 2): from 0 to 1, which choose a tint and whether lights are on."""
    curves: NDArray[np.float64] | None = field(repr=False)
    """For spline pieces, (copies, 2, 4, 3): the Bézier control points of the path, and of its up vector."""
    _bend: Callable[[], list[NDArray[np.float32]]] = field(repr=False)

    def __len__(self) -> int:
        return len(self.matrices)

    def bent(self) -> list[NDArray[np.float32]]:
        """The positions and the normals alone of `mesh`, for spline pieces. Other groups have none."""
        return self._bend()

    def mesh(self) -> Mesh:
        """Every copy in its place in the scene, one after the other, with spline pieces bent."""
        own, copies, linear = self.model.mesh(), len(self), self.matrices[:, :3, :3]
        triangles = own.triangles + len(own.positions) * np.arange(copies, dtype=np.int32)[:, None, None]
        if self.curves is not None:
            positions, normals = self.bent()
        else:
            positions = (own.positions @ linear.swapaxes(1, 2) + self.matrices[:, None, :3, 3]).astype(np.float32)
            turned = own.normals @ np.linalg.pinv(linear)
            normals = (turned / np.linalg.norm(turned, axis=2, keepdims=True).clip(1e-30)).astype(np.float32)
            mirrored = np.linalg.det(linear) < 0
            triangles[mirrored] = triangles[mirrored, :, ::-1]
        return Mesh(
            positions.reshape(-1, 3),
            normals.reshape(-1, 3),
            triangles.reshape(-1, 3),
            np.tile(own.slots, copies),
            {number: np.tile(uvs, (copies, 1)) for number, uvs in own.uvs.items()},
            None if own.masks is None else np.tile(own.masks, (copies, 1)),
            np.tile(own.bends, copies),
        )


@dataclass(frozen=True, eq=False)
class Curve:
    """A line through the track."""

    name: str
    kind: str
    """ROAD, TRAIN_LINE, RACE_LINE, SHORTCUT or GRIND_LINE. Roads join where they have a point in common."""
    points: NDArray[np.float64] = field(repr=False)
    """(points, 3)"""
    widths: NDArray[np.float32] | None = field(repr=False)
    """(points,), from edge to edge."""
    closed: bool
    banks: NDArray[np.float32] | None = field(repr=False)
    """(points,), in radians. A positive one lowers the right-hand edge."""
    road_type: str | None
    """For a road, the game's word for its kind, such as `freeway` or `dirt`."""
    one_way: bool
    """Whether traffic only runs from its first point to its last."""


@dataclass(frozen=True, eq=False)
class Marker:
    """A place on a start grid, a gate of a race, or another named position."""

    name: str
    position: tuple[float, ...]
    rotation: tuple[float, ...] = field(repr=False)
    """The x, y, z and w of a quaternion. The marker faces along its +Y axis."""
    width: float | None


class Scene:
    """A region. A level comes in its restored state, with its trees as plain triangles."""

    def __init__(self, source: _core.Scene) -> None:
        self.name = source.name
        self.origin: NDArray[np.float64] = np.array(source.origin)
        """Scene position + origin = absolute position."""
        self.estimate = Estimate.of(source)
        self.warnings = source.warnings()
        fixtures = source.fixtures()
        self.curves = [_curve(own, line) for own in fixtures["curves"] for line in own["polylines"]]
        self.roads = [curve for curve in self.curves if curve.kind == "ROAD"]
        """Each ends on its first point outside the region."""
        self.markers = [
            Marker(own["name"], own["position"], own["rotation"], own["width"]) for own in fixtures["markers"]
        ]
        self.race_line = next((curve.points for curve in self.curves if curve.kind == "RACE_LINE"), None)
        """(points, 3), if a route was chosen or the track has a lap."""

        self.textures = [Texture(name, partial(source.pixels, k)) for k, name in enumerate(source.texture_names())]
        self.materials = [
            Material(own.name, own.family, tuple(own.family_colour), [self.textures[k] for _, k in own.images()])
            for own in source.materials([(texture.name, (1, 1, 1, 1)) for texture in self.textures])
        ]
        models = source.models()
        self.models = [
            Model(
                own.name,
                [self.materials[slot] for slot in own.materials],
                tuple(own.x_range),
                partial(_decode, source, k),
            )
            for k, own in enumerate(models)
        ]
        self.groups = [
            Group(own.name, tuple(own.category), self.models[k], **own.arrays(), _bend=partial(source.bent, index, k))
            for index, own in enumerate(source.groups())
            for k, _ in own.shown
            if models[k].only_in != "GREY"
        ]

    def __repr__(self) -> str:
        return f"<Scene of {self.name!r}: {self.estimate.placements:,} placements>"


def _decode(source: _core.Scene, model: int) -> Mesh:
    return Mesh(**source.mesh(model))


def _curve(curve: _records.Curve, line: _records.Polyline) -> Curve:
    widths, banks = (np.array(values, np.float32) if values else None for values in (line["widths"], line["tilts"]))
    road_type, one_way = (road["road_type"], road["is_one_way"]) if (road := curve["road"]) else (None, False)
    return Curve(
        curve["name"], curve["kind"], np.array(line["points"]), widths, line["closed"], banks, road_type, one_way
    )
