"""The sun and the sky for each season and time of day.

Strengths are exposed already, so that one exposure suits every season and the light can follow the view layer.
"""

import math
from dataclasses import dataclass, replace

from mathutils import Vector

from trackside import _records

LATITUDE = math.radians(35.5)
TIMES = {
    "SUNRISE": -0.87,
    "MORNING": -0.55,
    "NOON": 0.1,
    "AFTERNOON": 0.5,
    "SUNSET": 0.87,
    "NIGHT": -0.45,
}
"""How far the sun, or the moon, is from its highest point: -1 as it rises and 1 as it sets."""
DEFAULT_TIME = "AFTERNOON"
LAMP_STOPS = {"NIGHT": 0.0, "SUNSET": -2.0}
"""The times at which street lamps are on, and how bright."""


@dataclass(frozen=True)
class Season:
    declination: float
    """Of the sun, in degrees."""
    mist: float
    """0 for the clearest air and 1 for a white sky."""
    clouds: float
    ground: tuple[float, float, float]
    exposure: float = 1.0


SEASONS = (
    Season(declination=8, mist=0.15, clouds=0.35, ground=(0.16, 0.2, 0.11)),
    Season(declination=21, mist=0.05, clouds=0.45, ground=(0.11, 0.17, 0.08)),
    Season(declination=-9, mist=0.0, clouds=0.25, ground=(0.2, 0.15, 0.08)),
    Season(declination=-19, mist=0.1, clouds=0.3, ground=(0.55, 0.58, 0.62), exposure=0.9),
)


@dataclass(frozen=True)
class Palette:
    """Linear colours. The sun's is its irradiance, and the others are radiances."""

    sun: Vector
    zenith: Vector
    horizon: Vector
    glow: Vector
    cloud: Vector

    def towards(self, other: "Palette", share: float) -> "Palette":
        return Palette(**{name: colour.lerp(getattr(other, name), share) for name, colour in vars(self).items()})

    def scaled(self, factor: float) -> "Palette":
        return Palette(**{name: colour * factor for name, colour in vars(self).items()})


def _palette(*colours: tuple[float, float, float]) -> Palette:
    return Palette(*map(Vector, colours))


HIGH_SUN = _palette((6.8, 6.2, 5.2), (0.08, 0.3, 1.0), (0.62, 0.9, 1.35), (0.7, 0.66, 0.58), (2.1, 2.05, 2.0))
LOW_SUN = _palette((9.0, 4.9, 2.0), (0.26, 0.42, 0.85), (1.3, 1.0, 0.8), (3.2, 1.4, 0.35), (1.9, 1.2, 0.85))
MOON = _palette((0.5, 0.68, 1.05), (0.012, 0.026, 0.075), (0.05, 0.08, 0.15), (0.05, 0.06, 0.1), (0.08, 0.1, 0.16))


@dataclass(frozen=True)
class Preset:
    to_sun: Vector
    colours: Palette
    ground: Vector
    """Land in the far distance, which fills the view below the horizon."""
    clouds: float
    haze: Vector
    visibility: float
    """The distance in metres over which the haze replaces 63% of a colour."""

    @property
    def sun(self) -> _records.Sun:
        (x, y, z), (red, green, blue) = self.to_sun[:], self.colours.sun[:]
        peak = max(red, green, blue)
        colour = (red / peak, green / peak, blue / peak) if peak else (1.0, 1.0, 1.0)
        return {"direction": (x, y, z), "colour": colour, "strength": peak}


def preset(season: int, time_of_day: str) -> Preset:
    weather, is_night = SEASONS[season], time_of_day == "NIGHT"
    declination = 0.0 if is_night else math.radians(weather.declination)
    hour_angle = TIMES[time_of_day] * math.acos(-math.tan(LATITUDE) * math.tan(declination))
    to_sun = towards_sun(LATITUDE, declination, hour_angle)
    clear = MOON if is_night else by_day(to_sun)
    return under(season, to_sun, replace(clear, sun=clear.sun * weather.exposure * (1 - 0.4 * weather.mist)))


def by_day(to_sun: Vector) -> Palette:
    height = min(max((math.degrees(math.asin(min(max(to_sun.z, 0.0), 1.0))) - 6) / 30, 0.0), 1.0)
    return LOW_SUN.towards(HIGH_SUN, 1 - (1 - height) ** 2)


def under(season: int, to_sun: Vector, clear: Palette) -> Preset:
    """A clear sky with a season's mist, clouds and land."""
    weather = SEASONS[season]
    colours = replace(clear, zenith=clear.zenith.lerp(clear.horizon, 0.6 * weather.mist))
    lit = Vector(weather.ground) * (colours.sun * (to_sun.z / math.pi) + colours.zenith.lerp(colours.horizon, 0.5))
    haze = colours.horizon.lerp(colours.zenith, 0.45)
    return Preset(to_sun, colours, lit.lerp(haze, 0.35), weather.clouds, haze, 25_000 - 20_000 * weather.mist)


def emission(time_of_day: str) -> float:
    """The strength of lit windows, signs and lamps."""
    return {"NIGHT": 2.0, "SUNRISE": 0.5, "SUNSET": 0.5, "GAME": 1.0}.get(time_of_day, 0.0)


def towards_sun(latitude: float, declination: float, hour_angle: float) -> Vector:
    """With X east and Y north."""
    along_axis, across = math.sin(declination), math.cos(declination) * math.cos(hour_angle)
    return Vector(
        (
            -math.cos(declination) * math.sin(hour_angle),
            along_axis * math.cos(latitude) - across * math.sin(latitude),
            along_axis * math.sin(latitude) + across * math.cos(latitude),
        )
    )
