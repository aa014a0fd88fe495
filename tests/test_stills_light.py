"""The sun and the sky."""

import shutil
import sys

import bpy
import numpy as np
import pytest

from support.patches import EEVEE
from support.scene import DATA, EXPECTED, FORZA, SEASONS, depsgraph, import_conformance, import_track
from support.stills import add_camera, forward, ground, pixels, plain_render, render_stills, settings
from tools.in_blender.session import PACKAGE, addon


def to_suns(layer=None):
    return [-forward(item.object) for item in depsgraph(layer).object_instances if item.object.type == "LIGHT"]


def test_each_season_has_one_sun_at_its_own_height_even_if_imported_later():
    import_conformance(texture_limit=0, seasons={"SUMMER"})
    bpy.ops.trackside.set_light(time_of_day="NOON")
    import_conformance(texture_limit=0)
    heights = {}
    for season in SEASONS:
        (to_sun,) = to_suns(season)
        heights[season] = np.degrees(np.arcsin(to_sun[2]))
        assert to_sun[1] < 0
    # At 35 degrees north the noon sun ranges from 31 to 78 degrees.
    assert 78 > heights["Summer"] > heights["Spring"] > heights["Autumn"] > heights["Winter"] > 31


def test_the_sun_crosses_from_east_to_west_and_windows_light_up_at_night():
    import_conformance()
    emission = addon("nodes.settings")
    found = {}
    for time in ("SUNRISE", "MORNING", "NIGHT", "AFTERNOON", "SUNSET", "NOON"):
        bpy.ops.trackside.set_light(time_of_day=time)
        found[time] = (*to_suns(), emission.get_value("Emission"))
    east = [found[time][0][0] for time in ("SUNRISE", "MORNING", "NOON", "AFTERNOON", "SUNSET")]
    assert east == sorted(east, reverse=True) and east[0] > 0.8 and east[-1] < -0.8
    assert found["NIGHT"][1] >= 1 and found["NOON"][1] == 0
    assert len(bpy.data.lights) == 4 and len(bpy.data.worlds) == 1


@pytest.mark.parametrize(
    ("time", "darkest", "lightest"), [("SUNRISE", 110, 235), ("NOON", 110, 235), ("NIGHT", 10, 110)]
)
def test_sky_ground_and_what_lies_below_the_horizon_are_well_exposed(tmp_path, time, darkest, lightest):
    ground(size=6)
    add_camera()
    bpy.ops.trackside.set_light(time_of_day=time, season="WINTER")
    rows = plain_render(tmp_path / "light.png").mean(axis=(1, 2))
    assert darkest < rows.min() and rows.max() < lightest


@pytest.mark.eevee
def test_eevee_shows_the_same_sky_as_cycles_in_each_season(tmp_path):
    import_conformance(texture_limit=0, seasons={"SUMMER", "WINTER"})
    for obj in bpy.data.objects:
        obj.hide_render = True
    add_camera()
    bpy.ops.trackside.set_light(haze=False)
    cycles = {season: plain_render(tmp_path / "sky.png", season) for season in ("Summer", "Winter")}
    assert np.abs(cycles["Summer"] - cycles["Winter"]).mean() > 15
    for season, picture in cycles.items():
        assert np.abs(plain_render(tmp_path / "sky.png", season, EEVEE) - picture).mean() < 3


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("EEVEE", marks=pytest.mark.eevee)])
def test_haze_lightens_only_what_is_far(tmp_path, engine):
    black = ground(size=20_000)
    black.data.materials.append(bpy.data.materials.new("Black"))
    with addon("nodes.builder").Tree.rewriting(black.data.materials[0]) as t:
        t.node("ShaderNodeOutputMaterial", (t.node("ShaderNodeEmission", (0.0,))[0],))
    add_camera(eye=(0, 0, 300), target=(0, 300, 100), lens=20)
    # EEVEE's first sample has no volumes.
    render_stills(tmp_path, engine=engine, resolution=(48, 48), samples=3)
    # From the top down, these rows see the ground at about 2.5 km and at 310 m.
    far, near = pixels(tmp_path / "shot_afternoon.png")[[11, 47], 24, 2]
    assert far > near + 30 and near < 40


def test_the_users_world_and_lights_survive_and_come_back(tmp_path):
    scene = bpy.context.scene
    ground()
    scene.world = bpy.data.worlds.new("Studio")
    scene.view_settings.view_transform, scene.view_settings.look = "Filmic", "Low Contrast"
    scene.view_settings.exposure = 1.5
    bpy.ops.object.light_add(type="POINT")
    before = settings() | {"world": "Studio"}
    bpy.ops.trackside.set_light()
    assert scene.world.name != "Studio" and scene.view_settings.exposure == 0
    assert scene.cycles.transparent_max_bounces >= 32

    rig, lamp = bpy.data.collections["Trackside Light"], bpy.data.objects["Point"]
    lamp.users_collection[0].objects.unlink(lamp)
    rig.objects.link(lamp)
    scene.view_settings.exposure = -1
    bpy.ops.trackside.set_light(time_of_day="NIGHT")
    assert scene.view_settings.exposure == -1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lit.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lit.blend"))
    bpy.ops.trackside.remove_light()
    assert settings() | {"world": bpy.context.scene.world.name} == before
    assert "Point" in bpy.context.scene.objects


def test_a_saved_file_renders_the_same_without_the_addon_and_the_game(tmp_path):
    game = shutil.copytree(FORZA, tmp_path / "game")
    import_track(game / "media", region=EXPECTED["region"])
    add_camera(eye=(0, -150, 80), target=(0, 0, 0))
    bpy.ops.trackside.set_light(time_of_day="SUNSET")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    before = {season: plain_render(tmp_path / "with.png", season, size=(48, 32)) for season in ("Summer", "Winter")}
    assert np.abs(before["Summer"] - before["Winter"]).mean() > 5

    shutil.rmtree(game)
    sys.modules[PACKAGE].unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"), use_scripts=False)
        for season, picture in before.items():
            np.testing.assert_allclose(plain_render(tmp_path / "without.png", season, size=(48, 32)), picture, atol=1)
    finally:
        sys.modules[PACKAGE].register()


def test_one_batch_lights_each_season_as_a_render_of_its_own_does(tmp_path):
    import_conformance(texture_limit=0, seasons={"SUMMER", "WINTER"})
    add_camera(eye=(0, 5000, 20), target=(0, 6000, 20))
    bpy.ops.trackside.set_light()
    render_stills(tmp_path, resolution=(24, 24), samples=4)
    for season in ("Summer", "Winter"):
        still = pixels(tmp_path / f"shot_{season.lower()}_afternoon.png")
        assert np.abs(plain_render(tmp_path / "alone.png", season) - still).mean() < 3


@pytest.mark.parametrize("haze", [True, False])
def test_a_light_set_before_the_import_catches_up_with_it(haze):
    bpy.ops.trackside.set_light(time_of_day="SUNSET", haze=haze)
    import_conformance(seasons={"SUMMER", "WINTER"})
    (summer,), (winter,) = to_suns("Summer"), to_suns("Winter")
    # The sun sets north of west in summer, and south of west in winter.
    assert summer[1] > 0 > winter[1]
    assert ("Haze" in bpy.context.scene.objects) == haze and addon("nodes.settings").get_value("Emission") == 0.5

    bpy.data.lights["Sun: Summer"].energy = 42
    import_conformance(texture_limit=0)
    assert bpy.data.lights["Sun: Summer"].energy == 42


@pytest.mark.parametrize("with_contents", [True, False])
def test_the_users_world_comes_back_after_the_lights_collection_is_deleted(tmp_path, with_contents):
    scene = bpy.context.scene
    ground(), add_camera()
    scene.world, scene.view_settings.exposure = bpy.data.worlds.new("Mine"), 1.5
    before = settings()
    bpy.ops.trackside.set_light(time_of_day="NIGHT")
    rig = bpy.data.collections["Trackside Light"]
    for obj in () if with_contents else rig.objects:
        scene.collection.objects.link(obj)
    bpy.data.batch_remove([rig, *(rig.objects if with_contents else ())])
    bpy.data.orphans_purge(do_recursive=True)
    assert "Mine" in bpy.data.worlds and addon("stills.light").is_lit(scene) != with_contents

    left = settings()
    render_stills(tmp_path)
    assert settings() == left and (tmp_path / "shot_afternoon.png").exists() == with_contents
    bpy.ops.trackside.remove_light()
    assert settings() == before and not bpy.ops.trackside.remove_light.poll()


def test_no_displaced_world_is_lost(tmp_path):
    scene = bpy.context.scene
    for name in ("First", "Second"):
        scene.world = bpy.data.worlds.new(name)
        bpy.ops.trackside.set_light()
    scene.world = bpy.data.worlds.new("Third")
    bpy.ops.trackside.remove_light()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "worlds.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "worlds.blend"))
    assert bpy.context.scene.world.name == "Third" and {"First", "Second"} < set(bpy.data.worlds.keys())


def test_a_duplicate_of_the_sun_is_the_users_and_keeps_its_season():
    import_conformance(texture_limit=0, seasons={"SUMMER", "WINTER"})
    bpy.ops.trackside.set_light()
    sun = bpy.data.objects["Sun: Summer"]
    fill = sun.copy()
    fill.name, sun.name = "Fill", "Renamed"
    sun.users_collection[0].objects.link(fill)
    bpy.ops.trackside.set_light(time_of_day="NOON")
    assert (len(to_suns("Summer")), len(to_suns("Winter"))) == (2, 1)
    bpy.ops.trackside.remove_light()
    assert [obj.name for obj in bpy.context.scene.objects if obj.type == "LIGHT"] == ["Fill"]


def sky_inputs(world=None):
    nodes = (world or bpy.context.scene.world).node_tree.nodes
    return next(node.inputs for node in nodes if node.type == "GROUP")


def copies():
    return [world for world in bpy.data.worlds if world.use_fake_user]


def test_another_preset_keeps_edits_to_the_world_in_place_or_in_a_copy(tmp_path):
    bpy.ops.trackside.set_light(time_of_day="NIGHT")
    night = sky_inputs()["Zenith"].default_value[:]
    bpy.ops.trackside.set_light(time_of_day="NOON")
    sky_inputs()["Cloud Cover"].default_value = 0.875
    bpy.context.scene.world.node_tree.nodes.new("ShaderNodeTexNoise").name = "Mine"
    bpy.ops.trackside.set_light(time_of_day="SUNSET")
    assert sky_inputs()["Cloud Cover"].default_value == 0.875 and not copies()
    (to_sun,) = to_suns()
    np.testing.assert_allclose(sky_inputs()["Sun Direction"].default_value, to_sun, atol=1e-5)

    sky_inputs()["Zenith"].default_value = (1, 0, 1, 1)
    bpy.ops.trackside.set_light(time_of_day="NIGHT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "night.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "night.blend"))
    assert sky_inputs()["Zenith"].default_value[:] == night and "Mine" in bpy.context.scene.world.node_tree.nodes
    (copy,) = copies()
    bpy.context.scene.world = copy
    bpy.context.view_layer.update()
    assert sky_inputs()["Zenith"].default_value[:] == (1, 0, 1, 1)
    np.testing.assert_allclose(sky_inputs()["Sun Direction"].default_value, to_sun, atol=1e-5)
    bpy.ops.trackside.set_light()
    assert bpy.context.scene.world != copy and sky_inputs(copy)["Zenith"].default_value[:] == (1, 0, 1, 1)


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_whole_new_sky_leaves_a_copy_of_the_last_only_if_it_was_edited(tmp_path, is_edited):
    steps = (
        lambda: import_track(DATA / "kart"),
        lambda: bpy.ops.trackside.set_light(time_of_day="NOON"),
        lambda: import_conformance(texture_limit=0, seasons={"WINTER"}),
        bpy.ops.trackside.remove_light,
    )
    for number, step in enumerate(steps):
        if number and is_edited:
            bpy.context.scene.world.node_tree.nodes.new("ShaderNodeTexNoise").name = f"Mine {number}"
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lit.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lit.blend"))
        step()
    kept = [name for world in copies() for name in world.node_tree.nodes.keys() if name.startswith("Mine")]  # noqa: SIM118
    assert kept == ["Mine 1", "Mine 2", "Mine 3"] if is_edited else not copies()


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_version_1_world_is_known_to_be_edited_or_not(tmp_path, is_edited):
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "saved/version_1.blend"), load_ui=False)
    if is_edited:
        sky_inputs()["Zenith"].default_value = (1, 0, 1, 1)
    # As version 1 would have saved that edit.
    del bpy.context.scene.world["trackside_written_sky"]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.trackside.set_light(time_of_day="NIGHT")
    bpy.ops.trackside.remove_light()
    assert [sky_inputs(world)["Zenith"].default_value[:] for world in copies()] == [(1, 0, 1, 1)] * is_edited
