"""Lighting a scene: a sun for each season in that season's collection, under a sky that reads the view layer."""

import math
from contextlib import suppress
from typing import Any

import bpy

from .. import names
from ..nodes import settings
from ..scene import seasons
from . import haze, owned, presets, sky, space

ROLE = "Light"
SUN_WIDTH = math.radians(1.0)
TRANSPARENT_BOUNCES = 64
"""A ray through a wood crosses dozens of leaf cards, and turns black at the limit."""
SETTINGS: dict[str, dict[str, Any]] = {
    "view_settings": {"view_transform": "AgX", "look": "AgX - Medium High Contrast", "exposure": 0.0, "gamma": 1.0},
    "cycles": {"transparent_max_bounces": TRANSPARENT_BOUNCES},
    # With a nearer start, EEVEE draws none of the haze.
    "eevee": {"use_volume_custom_range": True, "volumetric_start": 10.0, "volumetric_end": haze.REACH},
}
"""What the light needs of the scene."""


def time_of_day(scene: Any) -> str | None:
    """The preset that lights the scene, if one does."""
    rig = owned.find(scene, ROLE)
    return rig.get(names.TIME_OF_DAY) if rig else None


def is_lit(scene: Any) -> bool:
    """Whether a sun or a sky lights the scene. The lamp and the grey world of a new file do not count."""
    tree = scene.world and scene.world.node_tree
    has_sky = tree and any(node.type not in {"BACKGROUND", "OUTPUT_WORLD"} for node in tree.nodes)
    return bool(has_sky) or any(map(_is_sun, scene.objects))


def other_suns(scene: Any) -> list[Any]:
    return [obj for obj in scene.objects if _is_sun(obj) and names.ROLE not in obj]


def _is_sun(obj: Any) -> bool:
    return bool(obj.type == "LIGHT" and obj.data.type == "SUN" and not obj.hide_render)


def set_up(scene: Any, time: str = presets.DEFAULT_TIME, season: int = seasons.SUMMER, hazy: bool = True) -> None:
    """Light the scene, in place of the last preset. `season` is for a scene that has none of its own."""
    is_new = time_of_day(scene) is None
    rig = owned.ensure(scene, ROLE)
    _clear(rig)
    if is_new:
        _take_over(scene, rig)
    rig[names.TIME_OF_DAY] = time

    # All four, so that seasons imported later are lit too.
    has_seasons = bool(seasons.available(scene))
    chosen = {index: presets.preset(index, time) for index in (range(4) if has_seasons else (season,))}
    suns = {index: _add_sun(rig, index, preset, has_seasons) for index, preset in chosen.items()}
    seasons.exclude_other_seasons(scene)
    if hazy and (box := space.bounds(scene)):
        rig.objects.link(_mark(haze.new(box, chosen)))

    if scene.world is None or names.ROLE not in scene.world:
        if scene.world:
            rig[names.EARLIER_WORLD] = scene.world
        scene.world = _mark(bpy.data.worlds.new("Trackside Sky"))
    sky.fill_world(scene.world, chosen, suns)
    settings.set_value(settings.EMISSION, presets.emission(time))


def remove(scene: Any) -> None:
    """Take the light away, and give the scene back its world and its settings."""
    rig = owned.find(scene, ROLE)
    if rig is None:
        return
    world = scene.world
    if world is None or names.ROLE in world:
        scene.world = rig.get(names.EARLIER_WORLD)
        if world and not world.users:
            bpy.data.worlds.remove(world)
    earlier = rig.get(names.EARLIER_SETTINGS, {})
    for owner, values in SETTINGS.items():
        _assign(getattr(scene, owner), {name: earlier[owner][name] for name in values if owner in earlier})
    settings.set_value(settings.EMISSION, earlier.get(settings.EMISSION, 0.0))
    _clear(rig)
    _dissolve(rig, scene.collection)


def _take_over(scene: Any, rig: Any) -> None:
    earlier: dict[str, Any] = {settings.EMISSION: settings.get_value(settings.EMISSION)}
    for owner, values in SETTINGS.items():
        earlier[owner] = {name: getattr(getattr(scene, owner), name) for name in values}
        _assign(getattr(scene, owner), values)
    scene.cycles.transparent_max_bounces = max(TRANSPARENT_BOUNCES, earlier["cycles"]["transparent_max_bounces"])
    rig[names.EARLIER_SETTINGS] = earlier


def _assign(owner: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        # A studio's own colour configuration may lack a view.
        with suppress(TypeError):
            setattr(owner, name, value)


def _add_sun(rig: Any, season: int, preset: presets.Preset, is_seasonal: bool) -> Any:
    name = f"Sun: {seasons.NAMES[season]}"
    lamp: Any = bpy.data.lights.new(name, "SUN")
    lamp.energy, lamp.angle = max(preset.colours.sun[:]), SUN_WIDTH
    lamp.color = preset.colours.sun / lamp.energy
    sun = _mark(bpy.data.objects.new(name, lamp))
    sun.rotation_euler = preset.to_sun.to_track_quat("Z", "Y").to_euler()
    home = rig
    if is_seasonal:
        home = bpy.data.collections.new(f"Light: {seasons.NAMES[season]}")
        home[names.ROLE], home[names.SEASONS] = name, 1 << season
        rig.children.link(home)
    home.objects.link(sun)
    return sun


def _mark(block: Any) -> Any:
    block[names.ROLE] = ROLE
    return block


def _clear(rig: Any) -> None:
    """Remove the last preset, but nothing that the user has put beside it."""
    for obj in [obj for obj in rig.all_objects if names.ROLE in obj]:
        data = obj.data
        bpy.data.objects.remove(obj)
        if not data.users:
            bpy.data.batch_remove(
                [data, *(used for used in getattr(data, "materials", ()) if used and used.users == 1)]
            )
    for child in [child for child in rig.children if names.ROLE in child]:
        _dissolve(child, rig)


def _dissolve(collection: Any, heir: Any) -> None:
    for kind in ("objects", "children"):
        for item in getattr(collection, kind):
            if item.name not in getattr(heir, kind):
                getattr(heir, kind).link(item)
    bpy.data.collections.remove(collection)
