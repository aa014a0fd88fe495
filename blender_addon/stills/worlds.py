"""Changing our world from one light to another without losing what the artist has done to it.

The world records what Trackside last wrote. A preset writes only the inputs that it wants otherwise. Where that or a
whole new sky would replace an edit, the world is first copied.
"""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Node, Object, World

from trackside import _records

from .. import names
from ..nodes.builder import is_group
from ..scene import seasons
from . import contents, files, game_sky, sky
from .presets import Preset

COPY_NAME = "Edited Sky"


def show_presets(world: World, presets: Mapping[int, Preset], suns: Mapping[int, Object]) -> None:
    nodes = _sky_nodes(world)
    if len(nodes) != len(presets):
        keep_edits(world)
        sky.fill_world(world, presets, suns)
        _record(world, presets)
        return
    written = world[names.WRITTEN_SKY]["inputs"]
    changes = [
        (node.inputs[name], last[name], value)
        for node, last, (season, preset) in zip(nodes, written.values(), presets.items(), strict=True)
        for name, value in sky.inputs(season, preset).items()
        if not np.allclose(last[name], value)
    ]
    is_own_value = (not np.allclose(socket.default_value, last) for socket, last, _ in changes)
    if any(is_own_value) or not all(sky.follows_a_sun(node) for node in nodes):
        keep_edits(world)
    for socket, _, value in changes:
        socket.default_value = value
    for node, (season, preset) in zip(nodes, presets.items(), strict=True):
        if node.label in seasons.NAMES:
            node.label = seasons.NAMES[season]
        sky.follow(node, preset, suns[season])
    sky.colour_viewport(world, presets)
    adopt(world, presets)


def show_game_sky(world: World, own: _records.Sky) -> None:
    keep_edits(world)
    game_sky.fill_world(world, own)
    _record(world, {})


def adopt(world: World, presets: Mapping[int, Preset]) -> None:
    """Give a world the record of one that holds nothing but these presets."""
    fresh = bpy.data.worlds.new("Fresh")
    try:
        sky.fill_world(fresh, presets, dict.fromkeys(presets))
        _record(fresh, presets)
        world[names.WRITTEN_SKY] = fresh[names.WRITTEN_SKY].to_dict()
    finally:
        bpy.data.worlds.remove(fresh)


def mark_as_new(world: World) -> None:
    _record(world, {})


def is_edited(world: World) -> bool:
    return bool(world.get(names.WRITTEN_SKY, {}).get("stamp") != _stamp(world))


def keep_edits(world: World) -> None:
    """Leave a copy of an edited world in the file, as a world of the artist's own."""
    if not is_edited(world):
        return
    copy = world.copy()
    copy.name, copy.use_fake_user = COPY_NAME, True
    for key in (names.ROLE, names.WRITTEN_SKY):
        copy.pop(key, None)
    # Its suns are about to go, and its glow stays where they left it.
    for node in _groups(copy):
        if sky.follows_a_sun(node):
            node.inputs[sky.SUN_DIRECTION].driver_remove("default_value")


def _groups(world: World) -> list[Any]:
    nodes = world.node_tree.nodes if world.node_tree else ()
    return [node for node in nodes if node.type == "GROUP" and is_group(node.node_tree, sky.GROUP)]


def _sky_nodes(world: World) -> list[Node]:
    """The node of each season that was written, or none if the artist has taken one out of use."""
    used = {node.name: node for node in _groups(world) if node.outputs[0].is_linked}
    written = list(world.get(names.WRITTEN_SKY, {}).get("inputs", ()))
    return [used[name] for name in written] if used.keys() >= set(written) else []


def _record(world: World, presets: Mapping[int, Preset]) -> None:
    nodes = [node.name for node in _groups(world)]
    inputs = {node: sky.inputs(*pair) for node, pair in zip(nodes, presets.items(), strict=True)}
    world[names.WRITTEN_SKY] = {"stamp": _stamp(world), "inputs": inputs}


def _stamp(world: World) -> str:
    """Changes with whatever a new sky would replace."""
    settings = [world.cycles and world.cycles.sampling_method, world.light_settings.distance]
    if not world.node_tree:
        return files.digest(settings)
    content = contents.Contents().of_nodes(world.node_tree)
    pictures = [block.name for block in content.uses if isinstance(block, bpy.types.Image)]
    return files.digest([content.digest.hex(), pictures, settings])
