"""In a scene of centimetres everything is as it is in one of metres, with numbers a hundred times as large."""

import json

import bpy
import numpy as np
import pytest
from mathutils import kdtree

from support.exports import assert_same_triangles
from support.scene import DATA, drawn, hosts, import_conformance, import_track, origin
from support.stills import cameras, ground, pixels, render_stills
from support.styles import bar, line, poly
from tools.in_blender import session
from tools.in_blender.session import addon

BEND = (6790, -8160, 6850, -8100)


def in_both(build):
    """What `build` gives in each scene, given the units in a metre."""
    results = []
    for metre in (1, 100):
        session.reset()
        bpy.context.scene.unit_settings.scale_length = 1 / metre
        results.append(build(metre))
    return results


def metres_drawn(metre):
    bpy.context.view_layer.update()
    return (drawn().points - origin()) / metre


def farthest_corner(ours, theirs):
    """Rounding decides how Blender splits a flat face into triangles, so only their corners are compared."""
    points = np.unique(theirs.reshape(-1, 3), axis=0)
    tree = kdtree.KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return max(tree.find(point)[2] for point in np.unique(ours.reshape(-1, 3), axis=0).tolist())


def test_an_import_its_update_and_its_export_are_true_to_size(tmp_path):
    def build(metre):
        import_conformance(seasons={"SUMMER"}, bend_budget=0)
        import_conformance(seasons={"SUMMER", "WINTER"})
        bpy.ops.export_scene.trackside(filepath=str(tmp_path / f"{metre}.glb"), ground_size=16)
        return metres_drawn(metre), origin(), len(bpy.data.objects)

    (wanted, *facts), (got, *others) = in_both(build)
    assert_same_triangles(wanted, got)
    assert np.array_equal(facts[0], others[0]) and facts[1] == others[1]
    session.reset()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "100.glb"))
    assert_same_triangles(wanted, drawn().points)


def test_a_relaid_track_gives_the_same_stills_and_camera_file(sample, tmp_path):
    def build(metre):
        import_track(sample[0], region=BEND, seasons={"SUMMER"}, lod=1, texture_limit=32)
        bpy.ops.trackside.relay(source=hosts("bar_retaining_wall")[0].name)
        bpy.ops.trackside.cameras_along_curve(reverse=True)
        bpy.ops.trackside.camera_top_down(metres_per_pixel=4)
        render_stills(tmp_path / str(metre), samples=4)
        entries = json.loads((tmp_path / f"{metre}/cameras.json").read_text())["cameras"]
        places = np.array([camera.location for camera in cameras()])
        bpy.data.batch_remove(cameras())
        bpy.ops.trackside.load_cameras(filepath=str(tmp_path / "1/cameras.json"))
        assert np.array([camera.location for camera in cameras()]) == pytest.approx(places, abs=0.01 * metre)
        numbers = [[*entry["position"], *entry["clip_m"], entry.get("extent_m", 0)] for entry in entries]
        return metres_drawn(metre), np.array(numbers), [pixels(p) for p in sorted(tmp_path.glob(f"{metre}/*.png"))]

    wanted, got = in_both(build)
    assert_same_triangles(wanted[0], got[0], most=2000)
    assert got[1] == pytest.approx(wanted[1], abs=0.01)
    for one, other in zip(wanted[2], got[2], strict=True):
        assert np.abs(one - other).mean() < 3


@pytest.mark.parametrize("preset", ["GUARD_RAIL", "POWER_LINE", "DASHED_LINE"])
def test_a_preset_is_true_to_size_and_so_are_its_file_and_its_applied_mesh(preset, tmp_path):
    def build(metre):
        ground(400 * metre)
        curve = poly(np.multiply([(3, 1, 0.2), (50, 4, 0.2), (90, 30, 0.2)], metre))
        curve.location.x = 2 * metre
        bpy.ops.trackside.style_preset(curve=curve.name, preset=preset)
        bpy.ops.trackside.split_curve(curve=curve.name, distance=30 * metre)
        style, built = addon("styles.document").read(curve).style, metres_drawn(metre)
        bpy.ops.trackside.apply_style(curve=curve.name)
        return built, metres_drawn(metre), style["layers"][0]["height_offset"], style["layers"][0]["modules"]["spacing"]

    wanted, got = in_both(build)
    for ours, theirs in zip(got[:2], wanted[:2], strict=True):
        assert len(ours) == len(theirs) and farthest_corner(ours, theirs) < 0.001
    assert got[2:] == wanted[2:]


def test_lengths_in_the_sidebar_are_in_the_scenes_units_and_keep_their_defaults_and_ranges():
    def build(metre):
        bpy.ops.mesh.primitive_grid_add(size=40 * metre, location=(0, 0, metre))
        (profile := bar()).scale, profile.hide_render = (metre, 10 * metre, 0.1 * metre), True
        bpy.ops.trackside.extrude(curve=(curve := line(10 * metre)).name, profile=profile.name)
        layer = curve.trackside_style.layers[0]
        assert layer.extrusion.shoulder == pytest.approx(4 * metre)
        layer.clearance = 500 * metre
        assert layer.clearance == pytest.approx(100 * metre)
        layer.side_offset, layer.extrusion.shoulder, layer.extrusion.press = 2 * metre, 1.5 * metre, True
        return metres_drawn(metre)

    wanted, got = in_both(build)
    assert len(wanted) > 1000
    assert_same_triangles(wanted, got, most=2000)


def test_a_lamp_lights_as_much_and_reaches_as_far():
    def build(metre):
        import_track(DATA / "anvil-look")
        lamps = sorted((obj for obj in bpy.data.objects if obj.type == "LIGHT"), key=lambda obj: obj.name)
        lamps = [obj for obj in lamps if obj.data.type != "SUN"]
        return np.array([np.r_[obj.location, obj.data.cutoff_distance, obj.data.energy**0.5] / metre for obj in lamps])

    wanted, got = in_both(build)
    assert len(wanted) and got == pytest.approx(wanted, rel=1e-4, abs=1e-4)


def test_a_scene_of_version_1_keeps_its_size(tmp_path):
    bpy.ops.preferences.addon_disable(module=session.PACKAGE)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(DATA / "saved/version_1.blend"))
        bpy.context.scene.unit_settings.scale_length = 0.01
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    finally:
        bpy.ops.preferences.addon_enable(module=session.PACKAGE)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.trackside.style_preset(curve=(curve := line(20)).name, preset="GUARD_RAIL")
    assert (drawn(only=lambda obj: obj.parent == curve).points - origin())[..., 2].max() == pytest.approx(
        0.75, abs=0.05
    )


def test_trace_road_lays_the_same_barrier(sample):
    def build(metre):
        import_track(sample[0], region=BEND, seasons={"SUMMER"}, only="Roads, Barriers, Terrain", texture_limit=0)
        road = min((obj for obj in bpy.data.objects if "trackside_road_type" in obj), key=lambda obj: obj.name)
        bpy.context.view_layer.update()
        start, end = (road.matrix_world @ road.data.splines[0].bezier_points[place].co for place in (0, 2))
        rail = hosts("bar_guard_rail")[0].name
        bpy.ops.trackside.trace_road(start=start, end=end, side="RIGHT", offset=2 * metre, barrier=rail)
        curve = bpy.context.active_object
        bpy.context.view_layer.update()
        return (drawn(only=lambda obj: obj.parent == curve).points - origin()) / metre

    wanted, got = in_both(build)
    assert len(wanted) and got == pytest.approx(wanted, abs=0.005)
