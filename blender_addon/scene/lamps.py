"""Lamps that come on at dusk. One that is off has no power, and so costs a render nothing."""

from typing import cast

import bpy
from bpy.types import PointLight, SpotLight

from .. import names

NIGHT_STOPS = 10
"""The game's exposure at night. A lamp's power includes it, so that it suits a scene with an exposure of 0."""

Lamp = PointLight | SpotLight


def make_wait(light: Lamp, is_dusk: bool) -> None:
    power = light[names.POWER_AT_DUSK] = light.energy * 2**NIGHT_STOPS
    light.energy = power if is_dusk else 0.0


def in_file() -> list[Lamp]:
    return [cast(Lamp, light) for light in bpy.data.lights if names.POWER_AT_DUSK in light and light.is_editable]


def are_on() -> bool:
    return any(light.energy for light in in_file())


def switch(on: bool) -> None:
    """A power that the artist has set is remembered."""
    for light in in_file():
        light[names.POWER_AT_DUSK] = light.energy or light[names.POWER_AT_DUSK]
        light.energy = light[names.POWER_AT_DUSK] if on else 0.0


def expose(stops: float) -> None:
    """On top of the artist's own exposure."""
    for light in in_file():
        if change := stops - light.pop(names.ADVANCE, 0):
            light.exposure += change
        if stops:
            light[names.ADVANCE] = stops
