"""The sliders for snow and wetness."""

import bpy
import numpy as np
import pytest

from support.forza import Colour, Material, Model, Track, quad
from support.panels import draw
from support.patches import PIXELS, look_down, render
from support.scene import DATA, addon, import_track

RED = (0.6, 0.1, 0.1)
OPEN, SHELTERED, STEEP = 0, 4, 8


@pytest.fixture
def yard(tmp_path):
    """Three squares in a row: one in the open, one under a roof that the camera does not see, and a steep one."""
    track, paint = Track(), Material("pylon_cables", Color=Colour(*RED))
    squares = [
        quad(paint, (OPEN, 0, 0)),
        quad(paint, (SHELTERED, 0, 0)),
        quad(paint, (STEEP, 0, 0), normals=(1, 0.2, 0)),
    ]
    track.terrain(Model([*squares, quad(Material("ocean_vista"), (9, 0, 0))]))
    media = track.write(tmp_path)

    def load(**options):
        import_track(media, region=(-20, -20, 20, 20), seasons={"SUMMER"}, **options)

    load()
    look_down((0, 0, 0), 10, 1)
    camera = bpy.context.scene.camera.location
    bpy.ops.mesh.primitive_plane_add(size=3, location=(camera.x - 0.5, camera.y, camera.z - 9.8))
    bpy.context.object.visible_camera = False
    return load


def seen(folder):
    layers = render(folder, samples=4)
    return [layers[name][PIXELS // 2, PIXELS // 2 :: PIXELS] for name in ("colour", "roughness")]


def test_snow_and_water_fall_by_slope_and_shelter(yard, tmp_path):
    scene = bpy.context.scene
    scene.trackside_snow = 1
    colour, _ = seen(tmp_path)
    assert colour[OPEN].min() > 0.7 and colour[9].max() < 0.05
    assert colour[[SHELTERED, STEEP]] == pytest.approx(np.array([RED, RED]), abs=0.02)
    scene.trackside_snow, scene.trackside_wetness = 0, 1
    colour, roughness = seen(tmp_path)
    assert colour[OPEN][0] < 0.4 and roughness[OPEN][0] < 0.4 and roughness[SHELTERED][0] > 0.98
    scene.trackside_wetness = 0
    colour, roughness = seen(tmp_path)
    assert colour[OPEN] == pytest.approx(RED, abs=1e-3) and roughness[OPEN][0] == pytest.approx(1)
    assert draw(bpy.types.TRACKSIDE_PT_materials)


def test_weather_is_no_edit_hides_none_and_reaches_later_imports(yard, tmp_path):
    from trackside import spline

    is_unedited, scene = addon("scene.material_stamps").is_unedited, bpy.context.scene
    paint = bpy.data.materials["mat_pylon_cables"]
    edited = paint.copy()
    edited.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.123
    scene.trackside_snow = scene.trackside_wetness = 0.5
    scene.trackside_snow = 1
    assert is_unedited(paint) and not is_unedited(edited)
    yard(texture_limit=0)
    assert "mat_pylon_cables" not in bpy.data.materials
    assert seen(tmp_path)[0][OPEN].min() > 0.7
    nodes = addon("styles.decals").preset_material(next(iter(spline.preset_pictures()))).node_tree.nodes
    assert nodes["Principled BSDF"].inputs["Roughness"].links[0].from_node.node_tree.name == "Trackside Weather"


def test_a_version_1_file_has_no_weather_until_it_is_asked_for():
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "saved/version_1.blend"), load_ui=False)
    scene, imported = bpy.context.scene, [m for m in bpy.data.materials if "trackside_family" in m]
    assert scene.trackside_snow == 0 and not any("Weather" in group.name for group in bpy.data.node_groups)
    scene.trackside_snow = 0.5
    assert bpy.data.node_groups["Trackside Weather"].users > len(imported) / 2
    assert all(map(addon("scene.material_stamps").is_unedited, imported))
