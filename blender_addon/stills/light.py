"""Lighting a scene: a sun for each season in that season's collection, under a sky that reads the view layer."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeVar, cast

import bpy
from bpy.types import ID, Collection, Object, Scene, SunLight, World
from mathutils import Vector

from trackside import TracksideError, _records

from .. import names, units
from ..nodes import settings
from ..scene import lamps, seasons
from . import daylight, exposure, game_sky, haze, owned, presets, space, worlds
from .daylight import Clock
from .overrides import overriding

ROLE = "Light"
GAME = "GAME"
"""The time of day that stands for the track's own sun and sky."""
NEW_WORLD_GREY = 0.0509
SUN_WIDTH = math.radians(1.0)
TRANSPARENT_BOUNCES = 64
"""A ray through a wood crosses dozens of leaf cards, and turns black at the limit."""
SETTINGS: dict[str, dict[str, object]] = {
    "view_settings": {"view_transform": "AgX", "look": "AgX - Medium High Contrast", "exposure": 0.0, "gamma": 1.0},
    "cycles": {"transparent_max_bounces": TRANSPARENT_BOUNCES},
    # With a nearer start, EEVEE draws none of the haze.
    "eevee": {"use_volume_custom_range": True, "volumetric_start": 10.0, "volumetric_end": haze.REACH},
}
"""The scene settings that a preset needs."""
# Fast GI shortens bounced rays, so the world lights what lies under a roof.
GAME_CYCLES = {"use_fast_gi": True, "fast_gi_method": "REPLACE", "ao_bounces": 1, "ao_bounces_render": 1}

Block = TypeVar("Block", bound=ID)
Part = Object | Collection
"""A sun, the haze, or a season's collection."""


@dataclass(frozen=True)
class Choice:
    time: str = presets.DEFAULT_TIME
    season: int = seasons.SUMMER
    """For a scene that has none of its own."""
    hazy: bool = True
    clock: Clock = field(default_factory=Clock)
    """For a game whose light changes with the hour."""


def time_of_day(scene: Scene) -> str | None:
    """The preset that lights the scene, if one does."""
    rig = owned.find(scene, ROLE)
    return rig.get(names.TIME_OF_DAY) if rig else None


def choice_of(scene: Scene) -> Choice:
    """What the light was set with, or else the defaults."""
    rig = owned.find(scene, ROLE)
    state = rig.get(names.LIGHT_STATE, {}) if rig else {}
    season, hazy = state.get("season", seasons.SUMMER), bool(state.get("haze", True))
    return Choice(time_of_day(scene) or default_time(scene), season, hazy, Clock(**state.get("clock", {})))


def has_game_light(scene: Scene) -> bool:
    return daylight.is_in(scene) or game_sky.find(scene) is not None


def _sky_box(scene: Scene, time: str) -> _records.Sky | None:
    """The track's one sun and sky, if that is the light."""
    return game_sky.find(scene) if time == GAME else None


def _daylight(scene: Scene, choice: Choice) -> daylight.Light | None:
    """The track's light at the chosen hour, if that is the light."""
    if choice.time != GAME or not daylight.is_in(scene):
        return None
    return daylight.at(scene, choice.clock, seasons.available(scene) or [choice.season])


def is_removable(scene: Scene) -> bool:
    """True even after the light's collection was deleted, since the scene's world must still be restored."""
    return names.EARLIER_SETTINGS in scene or time_of_day(scene) is not None


def is_lit(scene: Scene) -> bool:
    """Whether a sun or a sky lights the scene. A new file's lamp and world do not count, nor our sky left behind."""
    is_left_behind = _has_our_sky(scene) and time_of_day(scene) is None
    tree = scene.world and not is_left_behind and scene.world.node_tree
    has_sky = tree and any(node.type not in {"BACKGROUND", "OUTPUT_WORLD"} for node in tree.nodes)
    return bool(has_sky) or any(map(_is_sun, scene.objects))


def other_suns(scene: Scene) -> list[Object]:
    own = _parts(scene)
    return [obj for obj in scene.objects if _is_sun(obj) and obj not in own]


def _has_our_sky(scene: Scene) -> bool:
    return scene.world is not None and names.ROLE in scene.world


def _is_sun(obj: Object) -> bool:
    return bool(obj.type == "LIGHT" and obj.data.type == "SUN" and not obj.hide_render)


def set_up(scene: Scene, choice: Choice) -> None:
    """Light the scene, in place of the last preset."""
    time = choice.time
    if time == GAME and not has_game_light(scene):
        raise TracksideError("The scene has no track with a sun and a sky of its own")
    by_hour = _daylight(scene, choice)
    had_sky_box = time_of_day(scene) == GAME and names.EXPOSURES not in scene
    exposure.stop(scene)
    if had_sky_box or _sky_box(scene, time):
        _restore_settings(scene)
    if names.EARLIER_SETTINGS not in scene:
        emission = {settings.EMISSION: settings.get_value(settings.EMISSION)}
        scene[names.EARLIER_SETTINGS] = _apply_settings(scene, time) | emission
    if not _has_our_sky(scene):
        if scene.world:
            _release_world(scene)
            scene[names.EARLIER_WORLD] = scene.world
        scene.world = _new_world()
    _remove_parts(_parts(scene))
    rig = owned.ensure(scene, ROLE)
    _store_parts(scene, rig, _add_suns(scene, rig, choice) + _add_haze(scene, rig, choice))
    state = {"season": choice.season, "haze": choice.hazy, "clock": asdict(choice.clock)}
    rig[names.TIME_OF_DAY], rig[names.LIGHT_STATE] = time, state | _scene_facts(scene)
    if by_hour:
        exposure.start(scene, by_hour)
    _set_emission(scene, choice)
    _set_lamps(scene, choice)


def _set_emission(scene: Scene, choice: Choice) -> None:
    exposure.set_emission(scene, 1.0 if _daylight(scene, choice) else presets.emission(choice.time))


def _set_lamps(scene: Scene, choice: Choice) -> None:
    by_hour = _daylight(scene, choice)
    lamps.switch(by_hour.is_dusk if by_hour else choice.time in presets.LAMP_STOPS)
    if by_hour:
        exposure.follow(scene)
    else:
        lamps.expose(presets.LAMP_STOPS.get(choice.time, 0.0))


def use_game_light_if_unlit(scene: Scene, is_new_ground: bool) -> None:
    """After an import, light a scene that is still as Blender made it with the track's own sun and sky."""
    was_deleted = time_of_day(scene) == GAME and not any(isinstance(part, Object) for part in _parts(scene))
    is_new = not time_of_day(scene) and not is_lit(scene) and not _has_chosen_world(scene)
    if game_sky.find(scene) and (is_new or (is_new_ground and was_deleted and not other_suns(scene))):
        set_up(scene, Choice(GAME))


def default_time(scene: Scene) -> str:
    return GAME if has_game_light(scene) else presets.DEFAULT_TIME


def _has_chosen_world(scene: Scene) -> bool:
    tree = scene.world and not _has_our_sky(scene) and scene.world.node_tree
    inputs = [node.inputs for node in tree.nodes if node.type == "BACKGROUND"] if tree else []
    levels = (part * strength.default_value for colour, strength, *_ in inputs for part in colour.default_value[:3])
    return any(abs(level - NEW_WORLD_GREY) > 0.002 for level in levels)


def refresh(scene: Scene) -> None:
    """Catch up with an import. Only what it has outdated is made again, so the user's other edits stay."""
    rig = owned.find(scene, ROLE)
    if rig is None or names.LIGHT_STATE not in rig:
        return
    choice, state, facts = choice_of(scene), rig[names.LIGHT_STATE], _scene_facts(scene)
    changed = {name for name, value in facts.items() if state.get(name) != value}
    if choice.time == GAME and "track" in changed:
        if not has_game_light(scene):
            remove(scene)
        else:
            set_up(scene, replace(choice, clock=replace(choice.clock, sky="")))
        return
    parts = _parts(scene)
    if "has_seasons" in changed:
        _remove_parts(parts)
        parts = _add_suns(scene, rig, choice)
    if changed & {"has_seasons", "bounds"}:
        slabs = [part for part in parts if getattr(part, "type", None) == "MESH"]
        parts = [part for part in parts if part not in slabs]
        _remove_parts(slabs)
        parts += _add_haze(scene, rig, choice)
    if "has_materials" in changed:
        _set_emission(scene, choice)
    if changed & {"lamps", "seasons"}:
        _set_lamps(scene, choice)
    _store_parts(scene, rig, parts)
    state.update(facts)


def _scene_facts(scene: Scene) -> dict[str, str | int]:
    """The facts about the scene that the light depends on. A change in one outdates part of the light."""
    return {
        "track": next((root.get(names.TRACK, "") for root in space.track_roots(scene)), ""),
        "has_seasons": bool(seasons.available(scene)),
        "seasons": str(seasons.available(scene)),
        "lamps": len(lamps.in_file()),
        "has_materials": bool(settings.sockets(settings.EMISSION)),
        "bounds": str([corner.round().tolist() for corner in space.bounds(scene) or ()]),
    }


def remove(scene: Scene) -> None:
    """Take the light away, and give the scene back its world and its settings."""
    world = scene.world
    if world is None or names.ROLE in world:
        scene.world = scene.get(names.EARLIER_WORLD)
        if world and not world.users:
            worlds.keep_edits(world)
            bpy.data.worlds.remove(world)
    _release_world(scene)
    exposure.stop(scene)
    _restore_settings(scene)
    lamps.switch(False)
    lamps.expose(0.0)
    _remove_parts(_parts(scene))
    scene.pop(names.LIGHT_PARTS, None)
    if rig := owned.find(scene, ROLE):
        _remove_keeping_contents(rig, scene.collection)


def _restore_settings(scene: Scene) -> None:
    if earlier := scene.get(names.EARLIER_SETTINGS):
        _assign_settings(scene, earlier)
        settings.set_value(settings.EMISSION, earlier[settings.EMISSION])
        del scene[names.EARLIER_SETTINGS]


@contextmanager
def temporary_default(scene: Scene) -> Iterator[None]:
    """The default light for a while, in a scene that has none. The user's exposure and Emission stay."""
    exposure.stop(scene)
    own_exposure, world, rig, parts = scene.view_settings.exposure, _new_world(), owned.ensure(scene, ROLE), []
    choice = Choice(default_time(scene))
    earlier = _apply_settings(scene, choice.time)
    try:
        scene.view_settings.exposure += own_exposure
        if by_hour := _daylight(scene, choice):
            exposure.start(scene, by_hour, is_shared=False)
        with overriding() as change:
            if scene.world:
                change.set(scene.world, use_fake_user=True)
            change.set(scene, world=world)
            for add in (_add_suns, _add_haze):
                parts += add(scene, rig, choice)
            yield
    finally:
        exposure.stop(scene)
        _assign_settings(scene, earlier)
        bpy.data.worlds.remove(world)
        _remove_parts(parts)
        _remove_keeping_contents(rig, scene.collection)


def _new_world() -> World:
    world = _mark(bpy.data.worlds.new("Trackside Sky"))
    worlds.mark_as_new(world)
    return world


def adopt_unrecorded_world(scene: Scene) -> None:
    """Without its light's collection nothing says what a world was, and it counts as edited."""
    world, time = scene.world, time_of_day(scene)
    if world and world.is_editable and _has_our_sky(scene) and names.WRITTEN_SKY not in world and time in presets.TIMES:
        worlds.adopt(world, _presets(scene, choice_of(scene)))


def _release_world(scene: Scene) -> None:
    """Stop holding the earlier world. Without a user, it would be gone from the next saved file."""
    world = scene.get(names.EARLIER_WORLD)
    if world and world.users == 1:
        world.use_fake_user = True
    scene.pop(names.EARLIER_WORLD, None)


def _settings(scene: Scene, time: str) -> dict[str, dict[str, object]]:
    if not (own := _sky_box(scene, time)):
        reach = {name: units.to_scene(SETTINGS["eevee"][name]) for name in ("volumetric_start", "volumetric_end")}
        return SETTINGS | {"eevee": SETTINGS["eevee"] | reach}
    view = {"view_transform": "Standard", "look": "None", "exposure": own["exposure"], "gamma": 1.0}
    return {"view_settings": view, "cycles": SETTINGS["cycles"] | GAME_CYCLES}


def _apply_settings(scene: Scene, time: str) -> dict[str, dict[str, Any]]:
    """Give the scene the settings that the light needs, and return those that it had."""
    earlier: dict[str, dict[str, Any]] = {}
    for owner, values in _settings(scene, time).items():
        earlier[owner] = {name: getattr(getattr(scene, owner), name) for name in values}
        _assign(getattr(scene, owner), values)
    scene.cycles.transparent_max_bounces = max(TRANSPARENT_BOUNCES, earlier["cycles"]["transparent_max_bounces"])
    return earlier


def _assign_settings(scene: Scene, earlier: Mapping[str, Mapping[str, object]]) -> None:
    for owner in (owner for owner in SETTINGS if owner in earlier):
        _assign(getattr(scene, owner), dict(earlier[owner]))


def _assign(owner: object, values: dict[str, object]) -> None:
    for name, value in values.items():
        # A studio's own colour configuration may lack a view.
        with suppress(TypeError):
            setattr(owner, name, value)


def _presets(scene: Scene, choice: Choice) -> dict[int, presets.Preset]:
    """The preset of each season. A scene with seasons gets all four, so that later imports are lit too."""
    by_hour, wanted = _daylight(scene, choice), range(4) if seasons.available(scene) else (choice.season,)
    return {index: by_hour.presets[index] if by_hour else presets.preset(index, choice.time) for index in wanted}


def _add_suns(scene: Scene, rig: Collection, choice: Choice) -> list[Part]:
    """The suns and their seasonal collections. The sky follows them, unless the user has put another in its place."""
    if own := _sky_box(scene, choice.time):
        if scene.world and _has_our_sky(scene):
            worlds.show_game_sky(scene.world, own)
        return [_add_sun(rig, "Sun", own["sun"])]
    chosen = _presets(scene, choice)
    collections = {index: _season_collection(rig, index) for index in chosen} if seasons.available(scene) else {}
    suns = {
        index: _add_sun(collections.get(index, rig), f"Sun: {seasons.NAMES[index]}", preset.sun)
        for index, preset in chosen.items()
    }
    seasons.exclude_other_seasons(scene)
    if scene.world and _has_our_sky(scene):
        worlds.show_presets(scene.world, chosen, suns)
    return [*suns.values(), *collections.values()]


def _add_haze(scene: Scene, rig: Collection, choice: Choice) -> list[Part]:
    box = space.bounds(scene)
    if box is None or not choice.hazy or _sky_box(scene, choice.time):
        return []
    slab = _mark(haze.new(box, _presets(scene, choice)))
    rig.objects.link(slab)
    return [slab]


def _season_collection(rig: Collection, season: int) -> Collection:
    """A season's collection. The last preset's is still there if it holds something of the user's."""
    own = (child for child in rig.children if names.ROLE in child)
    collection = next((child for child in own if child.get(names.SEASONS) == 1 << season), None)
    if collection is None:
        collection = bpy.data.collections.new(f"Light: {seasons.NAMES[season]}")
        collection[names.ROLE], collection[names.SEASONS] = f"Sun: {seasons.NAMES[season]}", 1 << season
        rig.children.link(collection)
    return collection


def _add_sun(collection: Collection, name: str, value: _records.Sun) -> Object:
    lamp = cast(SunLight, bpy.data.lights.new(name, "SUN"))
    lamp.energy, lamp.color, lamp.angle = value["strength"], value["colour"], SUN_WIDTH
    sun = _mark(bpy.data.objects.new(name, lamp))
    sun.rotation_euler = Vector(value["direction"]).to_track_quat("Z", "Y").to_euler()
    collection.objects.link(sun)
    return sun


def _mark(block: Block) -> Block:
    block[names.ROLE] = ROLE
    return block


def _parts(scene: Scene) -> list[Part]:
    """The light's parts. They are stored by reference, since a duplicate has the properties of its original."""
    holders = (holder for holder in (scene, owned.find(scene, ROLE)) if holder)
    found = (part for holder in holders for part in holder.get(names.LIGHT_PARTS, {}).values())
    return list(dict.fromkeys(part for part in found if part))


def _store_parts(scene: Scene, rig: Collection, parts: Sequence[Part]) -> None:
    for holder in (scene, rig):
        holder[names.LIGHT_PARTS] = {str(index): part for index, part in enumerate(parts)}


def _remove_parts(parts: Sequence[Part]) -> None:
    """Remove parts of the light, but nothing that the user has put beside them."""
    collections = [part for part in parts if isinstance(part, Collection)]
    for obj in [part for part in parts if isinstance(part, Object)]:
        data = obj.data
        bpy.data.objects.remove(obj)
        if not data.users:
            bpy.data.batch_remove(
                [data, *(used for used in getattr(data, "materials", ()) if used and used.users == 1)]
            )
    for collection in collections:
        if not collection.objects and not collection.children:
            bpy.data.collections.remove(collection)


def _remove_keeping_contents(collection: Collection, parent: Collection) -> None:
    for kind in ("objects", "children"):
        for item in getattr(collection, kind):
            if item.name not in getattr(parent, kind):
                getattr(parent, kind).link(item)
    bpy.data.collections.remove(collection)
