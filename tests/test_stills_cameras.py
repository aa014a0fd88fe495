"""Adding stills cameras, and the camera file."""

import json
import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Euler, Vector

from support.scene import EXPECTED, FORZA, hosts, import_conformance, origin, select, snapshot
from support.stills import add_camera, cameras, forward, ground, render_stills

RACE_LINE = FORZA / "media/OpenWorld/Brio/AITracks/Route4102.owt"


def positions():
    return np.array([camera.matrix_world.translation for camera in cameras()])


def poly_curve(*splines):
    curve = bpy.data.curves.new("Line", "CURVE")
    curve.dimensions = "3D"
    for points in splines:
        spline = curve.splines.new("POLY")
        spline.points.add(len(points) - 1)
        spline.points.foreach_set("co", [value for point in points for value in (*point, 1)])
    obj = bpy.data.objects.new("Line", curve)
    bpy.context.scene.collection.objects.link(obj)
    return obj


@pytest.mark.parametrize("perspective", ["PERSP", "ORTHO"])
def test_a_camera_from_the_view_frames_what_the_view_does(perspective):
    ground()
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    view = area.spaces.active.region_3d
    view.view_location, view.view_distance, view.view_perspective = (3, 4, 0), 20, perspective
    view.view_rotation = Euler((1.0, 0, 0.5)).to_quaternion()
    area.spaces.active.lens = 60
    bpy.ops.trackside.camera_from_view(name="Mine")
    (camera,) = cameras()
    # At the pivot, a view with a 60 mm lens on Blender's 72 mm sensor is 20 * 72 / 60 metres wide.
    edge = view.view_location + view.view_rotation @ Vector((12, 0, 0))
    assert camera.name == "Mine" and camera.data.type == perspective
    assert world_to_camera_view(bpy.context.scene, camera, edge)[:2] == pytest.approx((1, 0.5), abs=1e-4)


def test_cameras_stand_along_each_spline_in_world_metres():
    curve = poly_curve([(0, 0, 0), (50, 0, 0), (50, 50, 0)], [(0, 100, 0), (0, 110, 0)])
    curve.scale, curve.location, curve.data.bevel_depth = (2, 2, 2), (1, 0, 5), 1.0
    before = snapshot()[0]
    bpy.ops.trackside.cameras_along_curve(curve="Line", spacing=50, eye_height=2, lens=40)
    expected = [(1, 0, 7), (51, 0, 7), (101, 0, 7), (101, 50, 7), (101, 100, 7), (1, 200, 7)]
    np.testing.assert_allclose(positions(), expected, atol=1e-4)
    np.testing.assert_allclose([forward(c) for c in cameras()], [(1, 0, 0)] * 2 + [(0, 1, 0)] * 4, atol=1e-5)
    assert {camera.data.lens for camera in cameras()} == {40}
    assert snapshot()[0]["node_groups"] == before["node_groups"] and len(bpy.data.curves) == 1


@pytest.mark.parametrize("reverse", [False, True])
def test_a_loop_gets_no_second_camera_at_its_start(reverse):
    curve = poly_curve([(0, 0, 0), (100, 0, 0), (100, 100, 0), (0, 100, 0)])
    curve.data.splines[0].use_cyclic_u = True
    bpy.ops.trackside.cameras_along_curve(curve="Line", spacing=100, eye_height=0, reverse=reverse)
    corners = [(100, 0, 0), (100, 100, 0), (0, 100, 0)]
    np.testing.assert_allclose(positions(), [(0, 0, 0), *corners[:: -1 if reverse else 1]], atol=1e-4)


def test_a_filled_bezier_circle_is_followed_by_arc_length():
    bpy.ops.curve.primitive_bezier_circle_add(radius=100)
    bpy.context.object.data.dimensions, bpy.context.object.data.fill_mode = "2D", "BOTH"
    bpy.ops.trackside.cameras_along_curve(spacing=50)
    assert len(cameras()) == math.ceil(2 * math.pi * 100 / 50)
    np.testing.assert_allclose(np.linalg.norm(np.diff(positions(), axis=0), axis=1), 200 * math.sin(0.25), atol=0.1)


def test_a_barrier_stands_for_its_path():
    import_conformance(texture_limit=0)
    host = next(obj for obj in hosts() if obj.visible_get())
    select(host)
    bpy.ops.trackside.cameras_along_curve(spacing=1000, eye_height=1)
    start = host.parent.matrix_world @ host.parent.data.points[0].position
    np.testing.assert_allclose(positions()[0], start + Vector((0, 0, 1)), atol=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Select a curve"),
        ({"curve": "Nothing"}, 'no object "Nothing"'),
        ({"curve": "Plane"}, "not a curve"),
        ({"curve": "Dot"}, "no length"),
        ({"curve": "Line", "spacing": 0.05}, "2,001 cameras"),
    ],
)
def test_what_cannot_be_followed_is_refused(options, message):
    poly_curve([(0, 0, 0)]).name = "Dot"
    poly_curve([(0, 0, 0), (100, 0, 0)])
    ground()
    before = snapshot()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.trackside.cameras_along_curve(**options)
    assert snapshot() == before


def test_cameras_follow_a_race_line_through_the_imported_region():
    import_conformance(texture_limit=0)
    bpy.ops.trackside.cameras_along_race_line(filepath=str(RACE_LINE), spacing=40, eye_height=1.2)
    nodes = np.array(EXPECTED["race"]["nodes"][1:])
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(nodes, axis=0), axis=1))]
    line = np.transpose([np.interp(np.arange(0, along[-1], 40), along, axis) for axis in nodes.T])
    root = next(collection for collection in bpy.data.collections if "trackside_bounds" in collection)
    low, high = np.reshape(root["trackside_bounds"], (2, 3)) + origin()
    inside = line[((line >= low) & (line <= high))[:, :2].all(axis=1)]
    assert len(inside) >= 4 and cameras()[0].name == "Route4102 001"
    np.testing.assert_allclose(positions() + origin() - (0, 0, 1.2), inside, atol=1e-3)


def test_a_damaged_race_line_is_named(tmp_path):
    (tmp_path / "cut.owt").write_bytes(RACE_LINE.read_bytes()[:50])
    with pytest.raises(RuntimeError, match=r"cut\.owt"):
        bpy.ops.trackside.cameras_along_race_line(filepath=str(tmp_path / "cut.owt"))
    assert not cameras()


def test_a_top_down_camera_needs_content_and_a_possible_size():
    with pytest.raises(RuntimeError, match="nothing to look down on"):
        bpy.ops.trackside.camera_top_down()
    ground(size=4000)
    with pytest.raises(RuntimeError, match=r"40,000 x 40,000.*at least 0\.245"):
        bpy.ops.trackside.camera_top_down(metres_per_pixel=0.1)


def test_the_camera_file_sets_up_the_same_shots_under_another_origin(tmp_path):
    import_conformance(texture_limit=0, seasons={"SUMMER"})
    first_origin = origin()
    tilted = add_camera("Tilted", np.subtract((-3300, -3800, 150), first_origin), (0, 0, 0), lens=42)
    tilted.rotation_euler, tilted.data.shift_y, tilted.data.sensor_fit = (1.2, 0.3, 2.0), 0.1, "VERTICAL"
    bpy.ops.trackside.camera_top_down(metres_per_pixel=16)

    def shots():
        keys = ("lens", "ortho_scale", "shift_y", "sensor_height", "clip_start", "clip_end")
        return {
            (c.name, c.data.type, c.data.sensor_fit, tuple(c.get("trackside_resolution", ()))): pytest.approx(
                [*(origin() + c.matrix_world.translation), *np.ravel(c.matrix_world.to_3x3())]
                + [getattr(c.data, key) for key in keys],
                abs=1e-3,
            )
            for c in cameras()
        }

    before = {key: values.expected for key, values in shots().items()}
    render_stills(tmp_path)
    written = json.loads((tmp_path / "cameras.json").read_text(encoding="utf-8"))
    # The game's Y is up, and its Z is north.
    assert written["cameras"][0]["position"] == [-3300, 150, -3800]
    assert (written["cameras"][1]["forward"], written["cameras"][1]["up"]) == ([0, -1, 0], [0, 0, 1])

    bpy.ops.wm.read_homefile(use_empty=True)
    x0, z0, x1, z1 = EXPECTED["region"]
    import_conformance(texture_limit=0, region=(x0 - 900, z0, x1, z1 + 700))
    assert np.linalg.norm(origin() - first_origin) > 100
    for _ in range(2):
        bpy.ops.trackside.load_cameras(filepath=str(tmp_path / "cameras.json"))
        assert before == shots()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_camera_file_can_be_written_by_hand(tmp_path, encoding):
    import_conformance(texture_limit=0)
    camera = {"name": "峠", "position": [-3300, 150, -3800], "target": [-3300, 150, -3700], "remark": "north"}
    (tmp_path / "mine.json").write_text(json.dumps({"cameras": [camera]}, ensure_ascii=False), encoding=encoding)
    bpy.ops.trackside.load_cameras(filepath=str(tmp_path / "mine.json"))
    np.testing.assert_allclose(positions() + origin(), [(-3300, -3800, 150)], atol=1e-3)
    np.testing.assert_allclose(
        np.array(cameras()[0].matrix_world)[:3, :3].T, [(1, 0, 0), (0, 0, 1), (0, -1, 0)], atol=1e-6
    )
    bpy.ops.trackside.load_cameras(filepath=str(tmp_path / "mine.json"), replace=False)
    assert [camera.name for camera in cameras()] == ["峠", "峠.001"]


GOOD = {"position": [0, 0, 0], "forward": [1, 0, 0]}


def test_names_that_blender_cannot_keep_still_find_their_cameras(tmp_path):
    long = "峠" * 100
    given = [long + "a", long + "b", "twin", "twin", "\ud800"]
    for shift in (0, 10):
        shots = [GOOD | {"name": name, "position": [shift + k, 0, 0]} for k, name in enumerate(given)]
        (tmp_path / "mine.json").write_text(json.dumps({"cameras": shots}), encoding="utf-8")
        bpy.ops.trackside.load_cameras(filepath=str(tmp_path / "mine.json"))
        if not shift:
            order = sorted(cameras(), key=lambda camera: camera.location.x)
    assert len(cameras()) == 5 and [camera.location.x for camera in order] == [10, 11, 12, 13, 14]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        ('{\n"cameras": [,]}', "not valid JSON at line 2"),
        ([1], "not a Trackside camera file"),
        ({"version": 2, "cameras": [GOOD]}, "version 2 is from a newer Trackside"),
        ({"cameras": []}, "at least one camera"),
        ({"cameras": [GOOD, GOOD | {"name": "B", "position": [1, 2]}]}, r'camera 2 \("B"\): "position" must be a list'),
        ({"cameras": [GOOD | {"position": [math.nan, 0, 0]}]}, '"position" must be'),
        ({"cameras": [GOOD | {"forward": [0, 0, 0]}]}, "no direction"),
        ({"cameras": [GOOD | {"lens_mm": "wide"}]}, '"lens_mm" must be a number'),
        ({"cameras": [GOOD | {"lens": 24, "Lens": 50}]}, '"lens_mm" is given twice'),
        ({"cameras": [GOOD | {"projection": "fisheye"}]}, "perspective, orthographic"),
        ({"cameras": [GOOD | {"clip_m": [5, 1]}]}, '"clip_m"'),
    ],
)
def test_a_faulty_camera_file_is_explained_and_adds_nothing(tmp_path, content, message):
    path = tmp_path / "faulty.json"
    if content is not None:
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(RuntimeError, match=rf"faulty\.json: .*{message}"):
        bpy.ops.trackside.load_cameras(filepath=str(path))
    assert not bpy.data.objects and not bpy.data.collections


@pytest.mark.parametrize("key", ["Lens_mm", "lens", "LENS (mm)", "lensMM", "lens-mm"])
def test_a_camera_key_is_read_as_people_type_it_and_an_unknown_one_is_named(tmp_path, key, capfd):
    shot = {"Name": "Shot", "Position": [1, 2, 3], "Target": [9, 2, 3], key: 24, "fov": 60}
    (tmp_path / "typed.json").write_text(json.dumps({"Cameras": [shot]}))
    bpy.ops.trackside.load_cameras(filepath=str(tmp_path / "typed.json"))
    camera = bpy.data.objects["Shot"]
    assert (camera.data.lens, tuple(camera.location)) == (24, (1, 2, 3))
    assert "were not used: 'fov'\n" in capfd.readouterr().out
