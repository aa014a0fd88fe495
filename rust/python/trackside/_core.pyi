"""The native module. Positions are in Blender's axes; a set of seasons is a mask with spring in bit 0."""

from collections.abc import Callable, Sequence
from os import PathLike
from types import GenericAlias, ModuleType
from typing import Any, Generic, TypeVar, final

import numpy as np
from numpy.typing import NDArray

from . import _records
from .spline import Spline, Terrain

__version__: str
BUILD: str | None
"""A key of the source, if `build.py` built it for an add-on."""
spline: ModuleType
"""Published, with its types, as `trackside.spline`."""
_Result = TypeVar("_Result")

class TracksideError(Exception):
    """Input that cannot be used. The message names it and the cause."""

def run_command(arguments: Sequence[str], *, main: bool = False) -> int:
    """Run the `trackside` command, whose name is the first argument, and return its exit code."""

def race_line(path: str | PathLike[str]) -> tuple[list[list[float]], bool]:
    """The points of a race line file in absolute metres, and whether they form a loop."""

def refuse_game_folder(output: str | PathLike[str]) -> None:
    """Raise an error if a path that is to be written lies in a game's folder."""

def games() -> list[_records.Game]: ...
def installs() -> list[_records.Install]: ...
def options_at(path: str | PathLike[str]) -> list[str]:
    """The names of the options that change an import of this path; none if no game is there."""

def free_memory() -> int:
    """The bytes that programs can still take without swapping; 0 if the system does not tell."""

def load(path: str | PathLike[str], request: Request) -> Task[Scene]: ...
def places(path: str | PathLike[str], language: str = ...) -> Task[dict[str, Any]]:
    """As `trackside info` gives it."""

def overview(path: str | PathLike[str], season: int) -> Task[Overview]: ...
def verify(path: str | PathLike[str]) -> Task[tuple[int, str, dict[str, Any]]]:
    """The number of faults, and the report as text and as data."""

@final
class Task(Generic[_Result]):
    """Work on another thread. Dropping it cancels it."""

    @property
    def progress(self) -> tuple[str, float]: ...
    def poll(self, timeout: float) -> _Result | None: ...
    def wait(self) -> _Result: ...
    def cancel(self) -> None: ...
    def __class_getitem__(cls, key: object) -> GenericAlias: ...

@final
class Overview:
    name: str
    track: str
    region: list[float]
    """The ground that the image covers."""
    suggested: list[float]
    size: list[int]
    image: Image
    roads: list[_records.Polyline]
    """In absolute metres."""
    warnings: list[str]

@final
class Earlier:
    """A track that the scene has or had, with the ids of the fixtures that are not to come again."""

    def __new__(cls, track: str, origin: Sequence[float], fixtures: Sequence[str]) -> Earlier: ...

@final
class Request:
    def __new__(
        cls,
        *,
        region: Sequence[float] | None = None,
        place: str | None = None,
        radius: float | None = None,
        route: int | None = None,
        width: float = ...,
        cells: Sequence[Sequence[int]] | None = None,
        only: Sequence[str] = ...,
        without: Sequence[str] = ...,
        seasons: int = 15,
        lod: int = 0,
        lod_distance: float | None = None,
        bend_budget: int | None = None,
        include: Sequence[str] = ...,
        texture_limit: int = 1024,
        decal_lift: float = 0.0,
        language: str = ...,
        earlier: Sequence[Earlier] = ...,
        **options: object,
    ) -> Request: ...

@final
class Scene:
    name: str
    track: str
    """The track's identity, for `Earlier`."""
    origin: list[float]
    to_game: list[float]
    """The rows of the 3 x 3 matrix that turns absolute positions into the game's coordinates."""
    area: str | None
    """The ground that was read, in words."""
    region: list[float] | None
    """The box round that ground: west, south, east and north, in absolute metres."""
    bounds: list[list[float]] | None
    seasons: int
    """0 if the source has no seasons."""
    has_states: bool
    """Whether the source has a grey and a restored state."""
    realizes_crowns: bool

    def covers(self, point: Sequence[float]) -> bool: ...
    def race_changes(self) -> list[NDArray[np.uint64]]:
        """The ids of the placements that the chosen race adds, and of those that it removes."""

    def fixtures(self) -> _records.Fixtures: ...
    def daylight(self) -> _records.Daylight | None: ...
    def sky(self) -> _records.Sky | None: ...
    def estimate(self) -> dict[str, int]: ...
    def warnings(self) -> list[str]: ...
    def texture_names(self) -> list[str]: ...
    def pixels(self, texture: int) -> NDArray[np.float32]: ...
    def mesh(self, model: int) -> dict[str, Any]: ...
    def bent(self, group: int, model: int) -> list[NDArray[np.float32]]: ...
    def mesh_keys(self) -> list[str]: ...
    def material_shapes(self) -> list[Material]:
        """One material of each shape, without a key or a preview."""

    def materials(self, images: Sequence[tuple[str, Sequence[float]]]) -> list[Material]:
        """Given the key and the mean of each image."""

    def models(self) -> list[Model]: ...
    def lamps_of(self, model: int) -> list[_records.ModelLamp]: ...
    def groups(self) -> list[Group]: ...
    def stream(self, wanted_meshes: Sequence[bool]) -> Stream: ...

@final
class Baker:
    """Bakes material graphs into plain materials. A flat format has no factors, vertex colours or second UV set."""

    def __new__(cls, is_flat: bool, ground_size: int) -> Baker: ...
    def add_file(self, file: bytes, srgb: bool, is_palette: bool) -> int:
        """The number by which graphs name a PNG, a JPEG, or a DDS that an import wrote."""

    def add_pixels(self, pixels: NDArray[np.float32], srgb: bool, is_palette: bool) -> int:
        """The same for (height, width, 4) stored values, with the top row first."""

    def add_material(self, name: str, nodes: Sequence[dict[str, Any]], channels: dict[str, int]) -> int:
        """The number by which slots name a graph."""

    def bake(
        self, corners: dict[str, Any], slots: Sequence[int | None], matrix: Any, variations: Any
    ) -> dict[str, Any]:
        """The fields of `BakedModel` in the crate `gltf`, given those of its `Geometry` with a vertex for each corner,
        the first placement's matrix and each placement's variation."""

@final
class Stream:
    """Every image and then every mesh, decoded a bounded way ahead."""

    remaining: int
    image_count: int

    def poll(self, timeout: float) -> Image | Mesh | None:
        """The next asset; None if it is late, or was lost to damage."""

    def report(self) -> tuple[list[str], str]:
        """The warnings so far, and the whole report. It fails if an archive has changed meanwhile."""

@final
class Attribute:
    name: str
    kind: str
    domain: str
    values: NDArray[Any]
    crc: int
    """The CRC-32 of the values."""

@final
class Image:
    index: int
    name: str
    key: str
    srgb: bool
    mean: list[float]
    file: bytes
    extension: str

@final
class Mesh:
    index: int
    name: str
    counts: list[int]
    """Vertices and triangles."""
    stamp: str
    """The counts of vertices and triangles, and the CRC-32 of the positions."""

    def next_attribute(self) -> Attribute | None:
        """Hand each over once, waiting for it if need be, and then None."""

@final
class Material:
    name: str
    family: str
    preview: list[float]
    """The base colour with every image at its mean."""
    family_colour: list[float]
    key: str
    """Equal for materials that look the same."""
    shape: str
    """Equal for materials that differ only in their constants and images."""

    def graph(self) -> tuple[list[dict[str, Any]], dict[str, int]]:
        """The list of nodes, and the node behind each channel."""

    def constants(self) -> list[tuple[int, list[float]]]: ...
    def images(self) -> list[tuple[int, int]]: ...

@final
class Model:
    name: str
    mesh: int
    materials: list[int]
    casts_shadow: bool
    x_range: list[float]
    pivot: list[float]
    """The point of the game's model that is the mesh's zero."""
    triangles: int
    is_tree: bool
    """Its mesh is then a skeleton, for the tree node group."""
    only_in: str | None
    """GREY or RESTORED, if it shows in only that state of a level."""

@final
class Group:
    name: str
    category: list[str]
    shown: list[tuple[int, int]]
    """Each model, with its seasons."""
    count: int
    is_run: bool
    is_rigid_run: bool

    def arrays(self) -> dict[str, Any]: ...
    def ids(self) -> NDArray[np.uint64]: ...
    def tints(self) -> NDArray[np.uint64]:
        """Equal for placements with the same variation."""

    def lies_inside(self) -> NDArray[np.bool_]:
        """Whether all of each placement lies on the ground that was read."""

    def layouts(self, chosen: NDArray[np.bool_] | None = None) -> list[Single | Scatter | Run]:
        """Of the chosen placements, or of all."""

@final
class Single:
    matrix: list[list[float]]
    id: list[int]
    variation: list[float]

@final
class Scatter:
    pivot: list[float]
    count: int
    attributes: list[Attribute]

@final
class Run:
    pivot: list[float]
    sizes: list[int]
    attributes: list[Attribute]

@final
class RoadNetwork:
    """Lines that join where they have a point in common. Each is (points, closed, curve kind, one-way)."""

    def __new__(cls, points: NDArray[Any], lines: Sequence[tuple[int, bool, str, bool]]) -> RoadNetwork: ...
    def nearest(self, place: Sequence[float], reach: float) -> list[float] | None:
        """The nearest point on the middle of a road, if one is within reach."""

    def pick(self, eye: Sequence[float], direction: Sequence[float]) -> list[float] | None:
        """Where a ray meets a road, or passes near one."""

    def trace(
        self,
        ends: Sequence[Sequence[float]],
        side: str,
        offset: float,
        has_openings: bool,
        read: Callable[[int], Spline],
    ) -> Course:
        """`read` gives the spline of a line, whose radii are half its widths."""

@final
class Course:
    def points(self) -> NDArray[np.float64]: ...
    def splines(self, ground: Sequence[Terrain]) -> list[Spline]:
        """One for each stretch between its openings."""
