"""A game's light at any hour.

The game's files give the sun's brightness and the exposure. The sun's path follows from the length of the day, and the
colours are those of the presets.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from bpy.types import Scene
from mathutils import Matrix, Vector

from trackside import TracksideError, _records

from .. import names
from ..scene.lamps import NIGHT_STOPS
from . import presets, space

UNIT = 6600.0
"""The lux of one unit of light in Blender."""
LATITUDE = math.radians(35.7)
USUAL_DAY = (360.0, 1080.0)
"""The minutes of sunrise and sunset, for a sky that does not tell them."""
SKY_SHARE, SUNSET_SHARE = 0.15, 0.006
"""The sky's light on level ground under a high sun and at sunset, as shares of the sun's greatest."""
NIGHT_LUX = 1.0
DARKEST_METERED_LUX = 10.0
FAINTEST = 1e-6
"""Emission is never quite 0, so that the artist's share of it can be worked out again."""
DUSK_ELEVATION = 2.5
"""Lamps come on when the sun is lower than this many degrees."""
LUMINANCE = Vector((0.2126, 0.7152, 0.0722))


@dataclass(frozen=True)
class Clock:
    hour: float = 15.0
    north: float = 0.0
    """Radians by which the sun's path is turned anticlockwise."""
    sky: str = ""
    """One of the game's skies for all seasons, in place of their own."""


@dataclass(frozen=True)
class Moment:
    to_sun: Vector
    sun_lux: float
    sky_lux: float
    """On level ground."""
    exposure: float
    emission: float


@dataclass(frozen=True)
class Light:
    """An hour in all four seasons."""

    presets: list[presets.Preset]
    exposures: list[float]
    advances: list[int]
    """The stops that each preset has been raised by, and its exposure lowered."""
    emissions: list[float]
    is_dusk: bool


def is_in(scene: Scene) -> bool:
    return any(names.DAYLIGHT in root for root in space.track_roots(scene))


def sky_names(scene: Scene) -> list[str]:
    return sorted(day["name"] for day in _of(scene)["days"]) if is_in(scene) else []


def _of(scene: Scene) -> _records.Daylight:
    text = next(root[names.DAYLIGHT] for root in space.track_roots(scene) if names.DAYLIGHT in root)
    return cast(_records.Daylight, json.loads(text))


def at(scene: Scene, clock: Clock, shown: Sequence[int]) -> Light:
    """`shown` are the seasons that the scene has, which share its lamps."""
    own = _of(scene)
    days = {day["name"].lower(): day for day in own["days"]}
    if clock.sky and clock.sky.lower() not in days:
        raise TracksideError(f'The track has no sky called "{clock.sky}". That of summer is "{own["seasons"][1]}"')
    moments = [_moment(days[(clock.sky or name).lower()], clock) for name in own["seasons"]]
    seen = [moments[season] for season in shown]
    advances = [0 if moment.sun_lux else NIGHT_STOPS for moment in moments]
    return Light(
        presets=[_preset(season, moment, 2 ** advances[season] / UNIT) for season, moment in enumerate(moments)],
        exposures=[moment.exposure - stops for moment, stops in zip(moments, advances, strict=True)],
        advances=advances,
        emissions=[
            max(moment.emission, FAINTEST) * 2 ** advances[season] / UNIT for season, moment in enumerate(moments)
        ],
        is_dusk=any(_elevation(moment.to_sun) < DUSK_ELEVATION for moment in seen),
    )


def _moment(day: _records.Day, clock: Clock) -> Moment:
    start, end = day["minutes"]
    time = min(max((60 * clock.hour - start) / (end - start), 0.0), 1.0)

    def value(keys: Sequence[Sequence[float]], usual: float) -> float:
        return float(np.interp(time, *np.transpose(keys))) if keys else usual

    to_sun = Matrix.Rotation(clock.north, 3, "Z") @ _to_sun(day, clock.hour)
    lux, peak = max(value(day["lux"], 0.0), 0.0), max((lux for _, lux in day["lux"]), default=0.0)
    height = max(to_sun.z, 0.0)
    # Twilight fades to a tenth with every three degrees.
    twilight = SUNSET_SHARE * peak * 10 ** (min(_elevation(to_sun), 0.0) / 3)
    sky_lux = max(SKY_SHARE * peak * math.sqrt(height), twilight, NIGHT_LUX)
    metered = math.log2(max(lux * height + sky_lux, DARKEST_METERED_LUX) / 2.5)
    adapted = min(max(metered, value(day["least_ev"], metered)), value(day["most_ev"], math.inf))
    exposure = math.log2(math.pi * UNIT / 2.5) - adapted + value(day["bias"], 0.0)
    return Moment(to_sun, lux, sky_lux, exposure, max(value(day["emission"], 1.0), 0.0))


def _elevation(to_sun: Vector) -> float:
    return math.degrees(math.atan2(to_sun.z, to_sun.xy.length))


def _to_sun(day: _records.Day, hour: float) -> Vector:
    start, end = day["minutes"]
    keys = [(start + time * (end - start), lux) for time, lux in day["lux"]]
    noon = max(keys, key=lambda key: key[1], default=(0.0, 0.0))[0]
    dark = [minute for minute, lux in keys if lux <= 1]
    before, after = [minute for minute in dark if minute < noon], [minute for minute in dark if minute > noon]
    sunrise, sunset = (before[-1], after[0]) if before and after else USUAL_DAY
    declination = math.atan(-math.cos(math.radians((sunset - sunrise) / 8)) / math.tan(LATITUDE))
    return presets.towards_sun(LATITUDE, declination, math.radians((60 * hour - (sunrise + sunset) / 2) / 4))


def _preset(season: int, moment: Moment, per_lux: float) -> presets.Preset:
    darkness = min(max(-_elevation(moment.to_sun) / 7, 0.0), 1.0) if moment.sky_lux > NIGHT_LUX else 1.0
    day = presets.by_day(moment.to_sun)
    night = replace(presets.MOON, glow=Vector())
    sky = _of_one_lux(day).towards(_of_one_lux(night), darkness).scaled(moment.sky_lux * per_lux)
    return presets.under(
        season, moment.to_sun, replace(sky, sun=day.sun * (moment.sun_lux * per_lux / max(day.sun[:])))
    )


def _of_one_lux(palette: presets.Palette) -> presets.Palette:
    """Roughly, with the horizon and the clouds."""
    return palette.scaled(1 / (math.pi * palette.zenith.lerp(palette.horizon, 0.3).dot(LUMINANCE)))
