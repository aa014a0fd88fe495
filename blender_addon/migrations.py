"""Upgrading what an older Trackside saved.

Appending mixes old data with new, so the file as a whole has no version to go by. Each migration finds its own old
data, leaves linked data alone, and changes nothing when it runs again. They run in order after every load and append.
"""

import re
from collections.abc import Callable
from functools import partial

import bpy

from . import names, versions
from .nodes import crown_normal, lamps, room, run, scatter, settings, style_modifiers, tree
from .scene import adoption, earlier, material_stamps, scatters
from .stills import light
from .styles import library, outputs, upgrades
from .styles.groups import has_style, style_of

NODE_GROUPS: dict[str, Callable[[], object]] = {
    "Cubic": run.cubic_group,
    run.NAME: run.group,
    scatter.NAME: scatter.group,
    tree.NAME: tree.group,
    lamps.NAME: lamps.group,
    **{group: partial(settings.group_of, name) for name, group in settings.GROUP_NAMES.items()},
    "Crown Normal": crown_normal.shader_group,
    style_modifiers.KEEP_EVALUATED: style_modifiers.keep_evaluated_group,
    style_modifiers.REPLACE_MATERIAL: style_modifiers.replace_material_group,
    room.CLEAR: room.clear_group,
    room.PRESS_PROPS: room.press_props_group,
    room.DIVIDE: room.divide_group,
    room.PRESS_TERRAIN: room.press_terrain_group,
}
"""What gives each shared group at its current revision. The sky and the functions of materials wait until next used."""


def rebuild_old_node_groups() -> None:
    present = {group.get(names.KEY) for group in bpy.data.node_groups if group.is_editable}
    for name, current in NODE_GROUPS.items():
        if name in present:
            current()


def give_picked_scatters_their_model() -> None:
    """A scatter that was picked as a module used to be kept as it is, and read as bare points."""
    for curve in [obj for obj in bpy.data.objects if has_style(obj) and obj.is_editable]:
        for modules in (layer.modules for layer in style_of(curve).layers):
            for row in (*modules.sources, *modules.overrides, *modules.wires):
                if scatters.model_of(row.source):
                    row.source = library.as_module(row.source)


def mark_race_lines() -> None:
    """A race line used to be the only imported curve, and had no kind. Its key starts with its track's."""
    roots = [collection for collection in bpy.data.collections if names.TRACK in collection]
    starts = tuple(f"{root[names.TRACK]} " for root in roots)
    for obj in [obj for obj in bpy.data.objects if obj.type == "CURVE" and obj.is_editable]:
        if names.CURVE_KIND not in obj and obj.get(names.KEY, "").startswith(starts):
            obj[names.CURVE_KIND] = names.RACE_LINE
            # A race's name is no part of its key, since it changes with the language.
            obj[names.KEY] = re.sub(r"( Route \d+) \(.*\)$", r"\1", obj[names.KEY])


def record_what_styles_wrote() -> None:
    """In version 1, an output's materials and switches are always those that its style asked for."""
    for curve in [obj for obj in bpy.data.objects if has_style(obj) and obj.is_editable]:
        outputs.adopt_unrecorded(curve)


def record_what_the_light_wrote() -> None:
    """In version 1, nothing tells an edited sky from a preset's."""
    for scene in bpy.data.scenes:
        light.adopt_unrecorded_world(scene)


def remember_origins() -> None:
    """Version 1 kept an origin only on its import, and so does a file that an import is appended to."""
    for scene in (scene for scene in bpy.data.scenes if scene.is_editable):
        earlier.remember_origins(scene)


def keep_the_look_of_version_1_styles() -> None:
    for curve in [obj for obj in bpy.data.objects if has_style(obj) and obj.is_editable and style_of(obj).version == 1]:
        upgrades.from_version_1(curve)


def keep_the_size_of_version_1_scenes() -> None:
    """Version 1 took a unit for a metre. What is added to such a scene must fit what it has."""
    for scene in bpy.data.scenes:
        if scene.is_editable and scene.unit_settings.system != "NONE" and scene.unit_settings.scale_length != 1:
            are_old = [names.HISTORY not in root for root in earlier.roots(scene)]
            are_old += [style_of(obj).version == 1 for obj in scene.objects if has_style(obj)]
            if are_old and all(are_old):
                scene[names.UNIT_IS_METRE] = True


MIGRATIONS = [
    keep_the_size_of_version_1_scenes,
    keep_the_look_of_version_1_styles,
    rebuild_old_node_groups,
    give_picked_scatters_their_model,
    mark_race_lines,
    record_what_styles_wrote,
    record_what_the_light_wrote,
    adoption.adopt_imports,
    material_stamps.stamp_version_1,
    remember_origins,
]


def migrate(*_: object) -> None:
    versions.check_file()
    if not versions.refusal():
        for migration in MIGRATIONS:
            migration()


EVENTS = ("load_post", "blend_import_post")

classes = ()


def register() -> None:
    for event in EVENTS:
        # First, so that no other handler sees old data.
        getattr(bpy.app.handlers, event).insert(0, bpy.app.handlers.persistent(migrate))
    # The open file cannot be read while add-ons are being enabled. Without a window, timers never run.
    if not bpy.app.background:
        bpy.app.timers.register(migrate)


def unregister() -> None:
    for event in EVENTS:
        getattr(bpy.app.handlers, event).remove(migrate)
    if bpy.app.timers.is_registered(migrate):
        bpy.app.timers.unregister(migrate)
