"""Opening a track or a level, and choosing a region of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from . import _core
from .scene import Scene

Season = Literal["spring", "summer", "autumn", "winter"]
Box = tuple[float, float, float, float]
"""West, south, east and north, in game metres."""


@dataclass(frozen=True)
class InstalledTrack:
    name: str
    heading: str
    """The kind of track, as a menu would list it."""
    path: Path


@dataclass(frozen=True)
class Install:
    game: str
    store: str
    path: Path
    tracks: tuple[InstalledTrack, ...] = ()
    """Empty for a game that is opened as a whole."""


@dataclass(frozen=True)
class Place:
    name: str
    kind: Literal["landmark", "region", "spot"]
    centre: tuple[float, float, float]
    radius: float
    id: str = ""
    """A name that is the same in every language, and that `load` takes too."""


@dataclass(frozen=True)
class Route:
    id: int
    name: str
    length: float
    closed: bool
    start: tuple[float, float, float] = (0, 0, 0)
    """Where its start line is."""


@dataclass(frozen=True)
class Verification:
    faults: int
    text: str
    data: dict[str, Any]
    """The report as `trackside verify --json` gives it."""


class Track:
    """What is at a path: a track, a level, a folder of levels or one model."""

    def __init__(self, path: str | PathLike[str], found: dict[str, Any]) -> None:
        self.path = Path(path).absolute()
        self.game: str = found["game"]
        self.name: str = found["name"]
        self.authors: str | None = found["authors"]
        self.extent: Box | None = found["extent"] and tuple(found["extent"])
        self.default_region: Box | None = found["default_region"] and tuple(found["default_region"])
        """What is loaded if nothing is chosen, unless that is everything."""
        self.places = [Place(p["name"], p["kind"], tuple(p["centre"]), p["radius"], p["id"]) for p in found["places"]]
        self.routes = [Route(r["id"], r["name"], r["length"], r["closed"], tuple(r["start"])) for r in found["routes"]]
        self.languages: list[str] = found["languages"]
        """The game's codes for those in which it has names."""
        self.language: str | None = found["language"]
        """That of the names here; None if the game lacks the one asked for, and they are in English."""
        self.categories: list[str] = found["categories"]
        self.cell_size: float | None = found["cell_size"]
        self.levels: list[str] = found["levels"]

    def __repr__(self) -> str:
        return f"<Track {self.name!r} of {self.game}>"

    def load(
        self,
        region: Sequence[float] | None = None,
        *,
        place: str | None = None,
        radius: float | None = None,
        route: int | None = None,
        width: float = 100.0,
        cells: Sequence[tuple[int, int]] | None = None,
        season: Season = "summer",
        lod: int = 0,
        lod_distance: float | None = None,
        only: Sequence[str] = (),
        without: Sequence[str] = (),
        include: Sequence[str] = (),
        texture_size: int = 1024,
        decal_lift: float = 0.0,
        **options: object,
    ) -> Scene:
        """Plan one season of a region. This is cheap: vertices and pixels are decoded when they are asked for.

        The arguments are those of `trackside export`. A box cuts down a place, a route or cells. `options` are
        those of one game, such as `x_range="lod0"` or `trees_only=True`.
        """
        if season.lower() not in get_args(Season):
            raise ValueError(f"{season!r} is not one of {', '.join(get_args(Season))}")
        if lod not in range(6):
            raise ValueError("lod must be from 0 to 5")
        if radius is not None and place is None:
            raise ValueError("a radius needs a place")
        if min(route or 0, texture_size) < 0:
            raise ValueError("route and texture_size cannot be negative")
        request = _core.Request(
            region=region,
            place=place,
            radius=radius,
            route=route,
            width=width,
            cells=cells,
            only=_names(only),
            without=_names(without),
            seasons=1 << get_args(Season).index(season.lower()),
            lod=lod,
            lod_distance=lod_distance,
            include=_names(include),
            texture_limit=texture_size,
            decal_lift=decal_lift,
            language=str(options.pop("language", self.language or "")),
            **options,  # type: ignore[arg-type]
        )
        return Scene(_core.load(self.path, request).wait())

    def verify(self) -> Verification:
        """Read everything strictly, as `trackside verify` does."""
        return Verification(*_core.verify(self.path).wait())


def _names(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def open(path: str | PathLike[str], language: str = "EN") -> Track:
    """Open a game's folder, a track's folder or a file in it, a level, an add-on's zip or one model.

    `language` is that of the names of races and places: the game's code, such as `JP`, or a locale, such as `ja_JP`.
    """
    return Track(path, _core.places(path, language).wait())


def installs() -> list[Install]:
    """The games that are installed on this computer."""
    return [
        Install(
            found["game"],
            found["store"],
            Path(found["path"]),
            tuple(InstalledTrack(own["name"], own["heading"], Path(own["path"])) for own in found["tracks"]),
        )
        for found in _core.installs()
    ]
