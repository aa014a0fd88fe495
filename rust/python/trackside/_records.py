"""The shapes of the dictionaries that the native module gives. The Rust types of the same names describe each field."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

Triple = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""x, y, z and w."""


class Variant(TypedDict):
    name: str
    label: str
    help: str


class OptionSpec(TypedDict):
    name: str
    label: str
    help: str
    kind: Literal["include", "switch", "one_of"]
    values: NotRequired[list[Variant]]
    advanced: bool


class Game(TypedDict):
    title: str
    extensions: list[str]
    standalone: list[str]
    race_lines: list[str]
    options: list[OptionSpec]


class InstalledTrack(TypedDict):
    name: str
    heading: str
    path: str


class Install(TypedDict):
    game: str
    store: str
    path: str
    tracks: list[InstalledTrack]


class Polyline(TypedDict):
    points: list[Triple]
    handles: list[tuple[Triple, Triple]]
    widths: list[float]
    tilts: list[float]
    closed: bool


class Fixture(TypedDict):
    id: str
    name: str
    category: str


class RoadFacts(TypedDict):
    road_type: str
    is_one_way: bool


class Curve(Fixture):
    kind: str
    road: RoadFacts | None
    polylines: list[Polyline]


class Posed(Fixture):
    position: Triple
    rotation: Quaternion


class Marker(Posed):
    width: float | None


class Cone(TypedDict):
    size: float
    blend: float


class Glow(TypedDict):
    colour: Triple
    watts: float
    range: float
    radius: float
    casts_shadow: bool
    cone: Cone | None
    waits_for_dusk: bool


class Lamp(Posed):
    glow: Glow


class ModelLamp(TypedDict):
    """In the space of its model's mesh."""

    position: Triple
    rotation: Quaternion
    glow: Glow


class Fixtures(TypedDict):
    curves: list[Curve]
    lamps: list[Lamp]
    markers: list[Marker]


class Day(TypedDict):
    """Its curves are keys of a time from 0 to 1 and a value."""

    name: str
    minutes: Sequence[float]
    lux: Sequence[Sequence[float]]
    bias: Sequence[Sequence[float]]
    least_ev: Sequence[Sequence[float]]
    most_ev: Sequence[Sequence[float]]
    emission: Sequence[Sequence[float]]


class Daylight(TypedDict):
    days: list[Day]
    seasons: Sequence[str]


class Sun(TypedDict):
    direction: Triple
    colour: Triple
    strength: float


class SkyFace(TypedDict):
    texture: Any
    """A place in the scene's textures. The add-on puts the image here before it saves the sky."""
    towards: Triple
    right: Triple
    up: Triple


class Surround(TypedDict):
    colour: Triple
    faces: list[SkyFace]


class Sky(TypedDict):
    sun: Sun
    backdrop: Surround
    ambient: Surround
    exposure: float
