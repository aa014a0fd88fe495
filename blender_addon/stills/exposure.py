"""The game's exposure for each season. A scene has only one, so it follows the season that is rendered.

The game's stops are added to the artist's own exposure, and taken off again.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bpy.types import Scene

from .. import names
from ..scene import seasons


def start(scene: Scene, stops: Sequence[float]) -> None:
    stop(scene)
    scene[names.EXPOSURES] = {"stops": [round(each, 2) for each in stops], "added": 0.0}
    follow(scene)


def stop(scene: Scene) -> None:
    if names.EXPOSURES in scene:
        _add(scene, 0.0)
        del scene[names.EXPOSURES]


def follow(scene: Scene, season: int | None = None) -> None:
    """By default, the season of the first view layer that renders."""
    if season is None:
        rendered = (layer.get(names.SEASON, seasons.SUMMER) for layer in scene.view_layers if layer.use)
        season = next(rendered, seasons.SUMMER)
    if names.EXPOSURES in scene:
        _add(scene, scene[names.EXPOSURES]["stops"][season])


@contextmanager
def of_season(scene: Scene, season: int | None) -> Iterator[None]:
    before = scene.get(names.EXPOSURES, {}).get("added")
    follow(scene, season)
    try:
        yield
    finally:
        if before is not None:
            _add(scene, before)


def _add(scene: Scene, stops: float) -> None:
    state, view = scene[names.EXPOSURES], scene.view_settings
    if stops != state["added"]:
        # Rounded, so that going there and back changes nothing.
        view.exposure, state["added"] = round(view.exposure - state["added"] + stops, 4), stops
