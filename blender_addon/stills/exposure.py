"""The game's exposure for each season. A scene has only one, so it follows the season that is rendered.

The game's stops are added to the artist's own exposure, and taken off again. A true night is too faint for EEVEE's
precision and Cycles' noise threshold, so some of its stops go to the lights in advance. Each season has its own sun and
sky for that, but the lamps and the Emission are shared, and follow the season too.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from bpy.types import Scene

from .. import names
from ..nodes import settings
from ..scene import lamps, seasons
from .daylight import Light


def start(scene: Scene, light: Light, is_shared: bool = True) -> None:
    """Without `is_shared`, the lamps and the Emission, which all scenes have, stay as they are."""
    stop(scene)
    state = {"stops": [round(each, 2) for each in light.exposures], "added": 0.0}
    scene[names.EXPOSURES] = state | ({"advances": light.advances, "emissions": light.emissions} if is_shared else {})
    follow(scene)


def stop(scene: Scene) -> None:
    if state := scene.get(names.EXPOSURES):
        _add(scene, 0.0)
        if "advances" in state:
            _scale_emission(1)
            lamps.expose(0)
        del scene[names.EXPOSURES]


def follow(scene: Scene, season: int | None = None) -> None:
    """By default, the season of the first view layer that renders."""
    if season is None:
        rendered = (layer.get(names.SEASON, seasons.SUMMER) for layer in scene.view_layers if layer.use)
        season = next(rendered, seasons.SUMMER)
    if state := scene.get(names.EXPOSURES):
        state["season"] = season
        _add(scene, state["stops"][season])
        if "advances" in state:
            _scale_emission(state["emissions"][season])
            lamps.expose(state["advances"][season] - lamps.NIGHT_STOPS)


@contextmanager
def of_season(scene: Scene, season: int | None) -> Iterator[None]:
    before = scene.get(names.EXPOSURES, {}).get("season")
    follow(scene, season)
    try:
        yield
    finally:
        follow(scene, before)


def stops_of(scene: Scene, season: int | None) -> list[float]:
    """The game's, or none."""
    return [scene[names.EXPOSURES]["stops"][season]] if names.EXPOSURES in scene and season is not None else []


def set_emission(scene: Scene, value: float) -> None:
    """As it is before the game's light multiplies it."""
    _scale_emission(1)
    settings.set_value(settings.EMISSION, value)
    follow(scene)


def _add(scene: Scene, stops: float) -> None:
    state, view = scene[names.EXPOSURES], scene.view_settings
    if stops != state["added"]:
        # Rounded, so that going there and back changes nothing.
        view.exposure, state["added"] = round(view.exposure - state["added"] + stops, 4), stops


def _scale_emission(factor: float) -> None:
    """The artist's own value is kept beside the factor, so that going there and back changes nothing."""
    for socket in settings.sockets(settings.EMISSION):
        group, shown = socket.id_data, socket.default_value
        own, before = group.pop(names.SCALED_EMISSION, (shown, 1))
        if shown != np.float32(own * before):
            own = shown / before
        if shown != np.float32(own * factor):
            socket.default_value = own * factor
        if factor != 1:
            group[names.SCALED_EMISSION] = own, factor
