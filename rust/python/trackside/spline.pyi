"""Modules, extrusions, junctions and decals along curves, without Blender.

Lengths are in metres, with Z up. An `origin` is (0, 0, 0) by default.
Input that cannot be used raises `trackside.TracksideError`.
"""

from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Style: TypeAlias = Mapping[str, Any] | str | bytes
"""A dictionary, JSON text or the bytes of a style file."""

PRESETS: list[str]
FIT_TOLERANCE: float
"""How far a fitted spline may stray from its pieces."""
FIT_JOINT: float
"""How close the ends of two pieces must be to meet."""

def build(
    style: _Style,
    splines: Sequence[Spline],
    sources: dict[str, Source] | None = None,
    *,
    ground: Sequence[Terrain] | None = None,
    origin: Sequence[float] = ...,
    network: Network | None = None,
    name: str = "",
    beneath: Sequence[Layout] = ...,
    aspects: dict[str, float] = ...,
) -> Layout:
    """Build a style along some splines.

    `sources` holds what the style names; the presets' models by default. `origin` is where the splines' zero lies on
    the ground, and among other curves. The curve has the junctions that `name` has in `network`. Its decals keep clear
    of those in the layouts `beneath`. `aspects` has the width over the height of each decal material's picture.
    """

def carry_phases(
    style: _Style,
    old: Sequence[Spline],
    new: Sequence[Spline],
    *,
    ground: Sequence[Terrain] | None = None,
    origin: Sequence[float] = ...,
) -> list[list[dict[str, float]]]:
    """For each layer, the `phases` with which the new splines show the decals that they share with the old ones."""

def read_mask(png: bytes, rectangle: Sequence[float], min_length: float = 10.0) -> list[Spline]:
    """The centre lines of a mask that covers (x0, y0, x1, y1). A point's radius is half its line's width."""

def write_mask(
    splines: Sequence[Spline], rectangle: Sequence[float], size: Sequence[int], width: float | None = None
) -> bytes:
    """A PNG of `size` pixels. Lines are `width` wide, or else twice their radius."""

def loads(style: _Style) -> dict[str, Any]:
    """Check a style, and return it with its defaults filled in."""

def dumps(style: _Style) -> str:
    """Check a style, and return the text of its file."""

def schema() -> dict[str, Any]:
    """The declaration of a style's `settings`: for each its name, label, help, default, kind, unit and range."""

def preset(name: str) -> dict[str, Any]:
    """One of the styles that `PRESETS` names."""

def preset_models() -> dict[str, Model]: ...
def preset_finishes() -> dict[str, Finish]: ...
def preset_pictures() -> dict[str, Picture]: ...
def trace(ends: ArrayLike) -> list[tuple[Spline, list[int]]]:
    """Smooth splines through the chained ends (n x 2 x 3) of loose pieces, each with its pieces in order."""

def fit_run(
    splines: Sequence[Spline],
    chosen: ArrayLike,
    ups: ArrayLike,
    rigid: ArrayLike,
    x_range: Sequence[float],
    *,
    rigid_chosen: ArrayLike | None = None,
    height: float = 1.0,
) -> list[tuple[Spline, list[int]]]:
    """A clean spline along each unbroken row of a run's chosen pieces, with those pieces in order.

    `chosen` and `ups` go by point, and a piece has the number of its first point. `rigid` has the matrices (n x 4 x 4)
    of rigid copies of a model that spans `x_range`. Those in `rigid_chosen`, and those that close a gap, are taken in
    and numbered on from the last point. The fit holds up to the model's `height`.
    """

def fit_scatter(
    every: ArrayLike, chosen: ArrayLike, corners: ArrayLike
) -> tuple[int, list[tuple[Spline, list[int]]], float | None]:
    """The axis along which instances join, a clean spline along each row of the chosen ones, and their pitch.

    `every` and `chosen` are matrices, and `corners` span the model. Instances that do not stand end to end have no row.
    """

@final
class Spline:
    """Bézier if it has handles, NURBS if it has an order, and otherwise poly. Commands return a new spline."""

    def __new__(
        cls,
        points: ArrayLike,
        *,
        closed: bool = False,
        left: ArrayLike | None = None,
        right: ArrayLike | None = None,
        tilt: ArrayLike | None = None,
        radius: ArrayLike | None = None,
        order: int | None = None,
        weight: ArrayLike | None = None,
        endpoint: bool = True,
        bezier_knots: bool = False,
    ) -> Spline: ...

    kind: Literal["bezier", "poly", "nurbs"]
    knots: tuple[int, bool, bool] | None
    """A NURBS spline's `order`, `endpoint` and `bezier_knots`."""
    closed: bool
    points: NDArray[np.float64]
    left: NDArray[np.float64]
    right: NDArray[np.float64]
    tilt: NDArray[np.float64]
    """In radians."""
    radius: NDArray[np.float64]
    weight: NDArray[np.float64]

    def length(self) -> float: ...
    def frames(self, distances: ArrayLike, frame: str = "level") -> NDArray[np.float64]:
        """The position, tangent, left and up (n x 4 x 3) at each distance."""

    def nearest(self, point: Sequence[float]) -> tuple[float, float]:
        """How far along it comes closest to a point, and how close."""

    def gap_to(self, other: Spline) -> float:
        """The distance between the nearest ends of two open splines."""

    def transformed(self, matrix: ArrayLike) -> Spline: ...
    def to_bezier(self) -> Spline: ...
    def flipped(self) -> Spline: ...
    def split(self, distance: float) -> list[Spline]:
        """The two parts either side of a distance, or a loop opened there."""

    def joined(self, other: Spline) -> Spline:
        """One spline through both, linked at their nearest ends and running this one's way."""

    def looped(self) -> Spline: ...
    def tidied(self, *, close_loops: bool = True, smooth_arcs: bool = True) -> Spline:
        """The spline as a style with these settings reads it."""

    def attached(self, target: Spline, frame: str = "level", target_frame: str = "level") -> Spline:
        """The spline with its nearest end on that of `target`, sharing its tangent and roll."""

    def simplified(self, tolerance: float = 0.01) -> Spline: ...
    def banked(self, ups: ArrayLike) -> Spline:
        """The spline with the tilts and radii that give its points these Up vectors."""

@final
class Mesh:
    """A polygon mesh. `corners` lists the vertices of each face in turn, from its entry in `face_starts`.

    `normals` and `sharp` (the edge to the next corner) go by corner, `materials` by face and `rigid` by vertex. An
    attribute is a domain (POINT, FACE or CORNER) and a row for each element; the first with pairs by corner is the UV
    map that a profile keeps.
    """

    def __new__(
        cls,
        positions: ArrayLike,
        face_starts: ArrayLike,
        corners: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        sharp: ArrayLike | None = None,
        materials: ArrayLike | None = None,
        rigid: ArrayLike | None = None,
        loose_edges: ArrayLike | None = None,
        attributes: dict[str, tuple[str, NDArray[Any]]] | None = None,
    ) -> Mesh: ...

    positions: NDArray[np.float64]
    rigid: NDArray[np.bool_]

    def transformed(self, matrix: ArrayLike) -> Mesh: ...
    def copies(self, transforms: ArrayLike, variation: ArrayLike | None = None) -> Surface:
        """A copy for each matrix (n x 4 x 4), as one surface: instances made real."""

    def topology(self) -> Topology: ...

@final
class Source:
    """A module or a profile. Keep it between builds: it remembers the cut copies of its meshes.

    `outlines` are the splines of a 2D profile. `bounds` are points that span whatever else an instance shows.
    `x_range` is the extent that it takes up, if not its bounds. `anchors` are named points for wires.
    """

    def __new__(
        cls,
        meshes: Sequence[Mesh] = ...,
        *,
        outlines: Sequence[Spline] = ...,
        bounds: ArrayLike | None = None,
        x_range: Sequence[float] | None = None,
        anchors: dict[str, Sequence[float]] | None = None,
    ) -> Source: ...

    bounds: list[list[float]] | None

@final
class Terrain:
    """One mesh of the ground, with positions relative to `origin`. Nothing lands on `paint`, and decals keep clear.

    A style that names no ground prefers other meshes to a `minor` one. `sinks` says how far styles have pressed each
    vertex down: a layer that presses stands on the ground as it was.
    """

    def __new__(
        cls,
        positions: ArrayLike,
        triangles: ArrayLike,
        origin: Sequence[float] = ...,
        *,
        paint: bool = False,
        minor: bool = False,
        sinks: ArrayLike | None = None,
    ) -> Terrain: ...

@final
class Network:
    """Curves by name, and the junctions between their layers that are marked `cuts`."""

    def __new__(cls) -> Network: ...
    def set(
        self,
        name: str,
        style: _Style,
        splines: Sequence[Spline],
        sources: dict[str, Source] | None = None,
        *,
        ground: Sequence[Terrain] | None = None,
        origin: Sequence[float] = ...,
        aspects: dict[str, float] = ...,
    ) -> list[str]:
        """Add or replace a curve, as it will be given to `build`. Returns the others that it meets, or met before."""

    def remove(self, name: str) -> list[str]:
        """Take a curve out. Returns the others that it met."""

    def junctions(self, name: str | None = None) -> list[Junction]:
        """The junctions of one curve, or all of them."""

@final
class World:
    """Styled curves and their ground, kept built as they change. The caller numbers curves, meshes and grounds."""

    def __new__(cls) -> World: ...
    def set(
        self,
        uid: int,
        name: str,
        style: Mapping[str, Any],
        splines: Sequence[Spline],
        sources: dict[str, Source],
        *,
        scene: int,
        ground: int | None,
        origin: Sequence[float],
        aspects: dict[str, float],
        not_ground: AbstractSet[tuple[str, int]],
        own_meshes: AbstractSet[int] = ...,
    ) -> int | None:
        """Add or replace a curve, and return the ground that it reads: `ground` or else `scene`, or none.

        Curves meet only within a scene. No decal lies on what is extruded from the meshes in `not_ground`, which go by
        source and number. `own_meshes` are those of its modules, which are no ground for it.
        """

    def set_dragging(self, is_dragging: bool) -> None:
        """While this is on, a long curve whose points move may be built as a preview. Turning it off finishes those."""

    def remove(self, uid: int) -> None: ...
    def set_meshes(self, uids: Sequence[int], corners: ArrayLike) -> None:
        """Note that meshes have changed, with the corners (n x 8 x 3) of the boxes in which they now lie."""

    def remove_mesh(self, uid: int) -> None: ...
    def set_ground(self, ground: int, members: Sequence[int]) -> None:
        """Say which meshes and curves a ground consists of."""

    def meshes_under(self, ground: int, points: ArrayLike) -> list[int]:
        """The meshes of a ground under the box that holds some points."""

    def junctions(self, uid: int) -> list[Junction]: ...
    def rebuild(self, read_mesh: Callable[[int], Terrain]) -> list[tuple[int, Layout | str]]:
        """Build what has changed, and return each such curve with its layout or its error."""

@final
class Junction:
    """Each pair is for curve A, which has the higher priority or else the earlier name, and curve B."""

    curves: list[str]
    splines: list[int]
    cuts: list[list[float]]
    """Where each is within reach of the other, in metres along it."""
    midpoint: list[float]
    angle: float
    """In degrees."""
    crossings: int

@final
class Picture:
    """The material of a decal preset."""

    roughness: float
    grid: list[int]
    """Rows and columns."""

    def png(self) -> bytes: ...

@final
class Layout:
    surfaces: list[Surface]
    instances: list[Instances]
    rooms: list[Room]
    warnings: list[Notice]
    piece_count: int
    decals_key: str
    """Equal keys mean that the decals lie in the same places."""
    is_preview: bool
    """Whether all but the parts near some dragged points is left over from an earlier build."""

    def pieces(self) -> list[Piece]: ...
    def piece_near(self, point: Sequence[float], layer: int) -> Piece | None: ...

@final
class Surface:
    """A mesh about its own `origin`. Its arrays are made on demand; equal keys mean equal arrays."""

    layer: int
    source: str | None
    """None for round wires and decals."""
    mesh: int
    """Which of the source's meshes it is made from."""
    material: str | None
    origin: list[float]
    topology_key: str
    vertices_key: str
    corner_count: int

    def welded(self, tints: str) -> Surface | None:
        """Its bent pieces joined to each other, if it has any. Their tint values become the attribute `tints`."""

    def topology(self) -> Topology: ...
    def vertices(self) -> tuple[NDArray[np.float32], NDArray[np.float32], Literal["POINT", "CORNER"]]:
        """Positions, normals, and what the normals go by."""

@final
class Topology:
    vertex_count: int
    face_starts: NDArray[np.int32]
    corner_vertices: NDArray[np.int32]
    corner_edges: NDArray[np.int32]
    edges: NDArray[np.int32]
    sharp_edges: NDArray[np.bool_]
    materials: NDArray[np.int32]
    attributes: dict[str, tuple[str, NDArray[np.float32]]]
    variation: NDArray[np.float32]
    """Two tint values for each vertex, or empty."""

@final
class Instances:
    """Copies of a source about their own `origin`."""

    layer: int
    source: str
    material: str | None
    origin: list[float]
    key: str
    transforms: NDArray[np.float32]
    """n x 4 x 4, to multiply column vectors. They may shear and mirror."""
    variation: NDArray[np.float32]

@final
class Room:
    """The strip of ground that a layer takes up, if it clears props or presses terrain."""

    layer: int
    points: NDArray[np.float64]
    """At the height to which terrain is pressed."""
    ground: NDArray[np.float64]
    """The height of the unpressed ground at each point."""
    quads: NDArray[np.int32]

@final
class Piece:
    layer: int
    spline: int
    index: int | None
    """The number that an override names; None for caps and corner modules."""
    source: str | None
    """None if an override removed it."""
    start: float
    end: float
    stretch: float

@final
class Notice:
    """A warning. `str()` gives the place and the message."""

    spline: int
    distance: float
    layer: int | None
    message: str

@final
class Model:
    mesh: Mesh
    finishes: list[str]
    anchors: dict[str, list[float]]

@final
class Finish:
    colour: list[float]
    roughness: float
    metallic: float
    grain: float
