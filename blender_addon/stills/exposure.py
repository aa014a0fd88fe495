"""The game's exposure for each season. A scene has only one, so it follows the season that is rendered.

The game's stops are added to the artist's own exposure, and taken off again. A true night is too faint for EEVEE's
precision and Cycles' noise threshold, so some of its stops go to the lights in advance. Each season has its own sun and
sky for that, but the lamps and the Emission are shared, and follow the season too.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bpy.types import Scene

from .. import names
from ..nodes import settings
from ..scene import lamps, seasons


def start(scene: Scene, stops: Sequence[float], advances: Sequence[int]) -> None:
    stop(scene)
    scene[names.EXPOSURES] = {"stops": [round(each, 2) for each in stops], "advances": advances, "added": 0.0}
    follow(scene)


def stop(scene: Scene) -> None:
    if names.EXPOSURES in scene:
        _add(scene, 0.0)
        _advance_emission(0)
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
        _advance_emission(state["advances"][season])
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
    """As it is before any advance."""
    _advance_emission(0)
    settings.set_value(settings.EMISSION, value)
    follow(scene)


def _add(scene: Scene, stops: float) -> None:
    state, view = scene[names.EXPOSURES], scene.view_settings
    if stops != state["added"]:
        # Rounded, so that going there and back changes nothing.
        view.exposure, state["added"] = round(view.exposure - state["added"] + stops, 4), stops


def _advance_emission(stops: int) -> None:
    for socket in settings.sockets(settings.EMISSION):
        if change := lamps.advance(socket.id_data, stops):
            socket.default_value *= 2**change
