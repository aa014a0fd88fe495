"""The native module. Positions are in Blender's axes; a set of seasons is a mask with spring in bit 0."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

__version__: str

class TracksideError(Exception):
    """Input that cannot be used. The message names it and the cause."""

def run_command(arguments: Sequence[str], *, main: bool = False) -> int:
    """Run the `trackside` command, whose name is the first argument, and return its exit code."""

def race_line(path: str | PathLike[str]) -> tuple[list[list[float]], bool]:
    """The points of a race line file in absolute metres, and whether they form a loop."""

@final
class Earlier:
    """What an earlier import left in the scene: pairs of integers that identify placements, and their seasons."""

    def __new__(
        cls, track: str, origin: Sequence[float], placements: Sequence[tuple[NDArray[np.int32], int]]
    ) -> Earlier: ...

@final
class Level:
    """What to import from a level."""

    def __new__(
        cls,
        *,
        content: str = "LEVEL",
        include: Sequence[str] = ...,
        reading: str = "AUTOMATIC",
        scale_leaves: bool = False,
    ) -> Level: ...

@final
class Loading:
    """An import being planned on another thread."""

    def __new__(
        cls,
        path: str | PathLike[str],
        *,
        region: Sequence[float] | None = None,
        seasons: int = 15,
        lod: int = 0,
        include: Sequence[str] = ...,
        x_range: str = "LOD_FILES",
        texture_limit: int = 1024,
        decal_lift: float = 0.0,
        level: Level | None = None,
        earlier: Sequence[Earlier] = ...,
    ) -> Loading: ...
    @property
    def progress(self) -> tuple[str, float]: ...
    def poll(self, timeout: float) -> Scene | None: ...
    def cancel(self) -> None: ...

@final
class Scene:
    name: str
    track: str
    """The track's identity, for `Earlier`."""
    origin: list[float]
    to_game: list[float]
    """The rows of the 3 x 3 matrix that turns absolute positions into the game's coordinates."""
    region: list[float] | None
    bounds: list[list[float]] | None
    seasons: int
    """0 if the source has no seasons."""
    has_states: bool
    """Whether the source has a grey and a restored state."""
    realizes_crowns: bool

    def mesh_keys(self) -> list[str]: ...
    def materials(self, image_keys: Sequence[str]) -> list[Material]: ...
    def models(self) -> list[Model]: ...
    def groups(self) -> list[Group]: ...
    def stream(self, wanted_meshes: Sequence[bool]) -> Stream: ...

@final
class Stream:
    """Every image and then every mesh, decoded a bounded way ahead."""

    remaining: int
    image_count: int

    def poll(self, timeout: float) -> Image | Mesh | None:
        """The next asset; None if it is late, or was lost to damage."""

    def report(self) -> tuple[list[str], str]:
        """The warnings so far, and the whole report."""

@final
class Attribute:
    name: str
    kind: str
    domain: str
    values: NDArray[Any]

@final
class Image:
    index: int
    name: str
    key: str
    srgb: bool
    file: bytes
    extension: str

@final
class Mesh:
    index: int
    name: str
    counts: list[int]
    """Vertices, edges and triangles."""
    stamp: str
    """The counts of vertices and triangles, and the CRC-32 of the positions."""
    attributes: list[Attribute]

@final
class Material:
    name: str
    family: str
    preview: list[float]
    key: str
    """Equal for materials that look the same."""
    shape: str
    """Equal for materials that differ only in their constants and images."""

    def graph(self) -> str:
        """JSON: the list of nodes, and the node behind each channel."""

    def constants(self) -> list[tuple[int, list[float]]]: ...
    def images(self) -> list[tuple[int, int]]: ...

@final
class Model:
    name: str
    mesh: int
    materials: list[int]
    casts_shadow: bool
    x_range: list[float]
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

    def layout(self) -> Single | Scatter | Run: ...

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
