"""Imported barriers against a float64 evaluation of the game's formula, and under every edit."""

import bpy
import numpy as np
import pytest

from support.forza import SUMMER, WINTER, Curve, Material, Model, Record, Track, quad, wall
from support.scene import SEASONS, column, depsgraph, drawn, hosts, import_track, origin, select
from tools.in_blender.session import addon

SWAP = [0, 2, 1]
"""Between the game's axes and Blender's."""


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def bend(curve, points, normals, x_range=(0, 4), upright=False):
    """The reference formula, in the game's frame."""
    c, (x, y, z) = curve.coefficients, points.T[:, :, None]
    t = np.clip((x - x_range[0]) / (x_range[1] - x_range[0]), 0, 1)
    along = unit(c[1] + 2 * c[2] * t + 3 * c[3] * t**2)
    up = c[4] + c[5] * t + c[6] * t**2 + c[7] * t**3
    side = np.cross(along, unit(up))
    rise = np.array([0, 1, 0]) if upright else unit(up)
    position = c[0] + c[1] * t + c[2] * t**2 + c[3] * t**3 + y * np.linalg.norm(up, axis=1)[:, None] * rise + z * side
    return position, unit(normals[:, :1] * along + normals[:, 1:2] * rise + normals[:, 2:] * side)


def helix(start, count, radius=12.0, climb=0.3, step=None):
    """Smooth banked pieces of about 4 m, whose knots single precision holds exactly."""
    step = step or 4 / radius

    def knot(k):
        a = step * k
        point = np.float32(np.add(start, (radius * np.sin(a), climb * k, radius * (1 - np.cos(a))))).astype(float)
        slope = np.array([radius * step * np.cos(a), climb, radius * step * np.sin(a)])
        return point, slope / 3, np.array([0.2 * np.sin(a), 1 + 0.2 * np.sin(a), -0.2 * np.cos(a)])

    pairs = ((knot(k), knot(k + 1)) for k in range(count))
    bow = (0.02, 0.03, 0)
    return [Curve.bezier(p, p + dp, q - dq, q, ups=(u, u + bow, v - bow, v)) for (p, dp, u), (q, dq, v) in pairs]


def line(count, start=0):
    return [Curve.bezier(*((4 * (k + third / 3), 0, 0) for third in range(4))) for k in range(start, start + count)]


def barrier(upright=False):
    """A bent rail that changes in winter, a bent cap that does not, and a rigid post at x = 2."""
    steel = Material("environment", name="steel", SplineDeform=True, VertexSkew=upright)
    frosty = Material(
        "uber_rock" if not upright else "environment", name="frosty", SplineDeform=True, VertexSkew=upright
    )
    rail = wall({SUMMER: steel, WINTER: frosty}, normals=(0.36, 0.48, 0.8))
    cap = wall(steel, y=(1, 1.2), z=-0.2, cuts=2)
    return Model([rail, cap, wall(Material("diff1", name="post"), x=(1.9, 2.1), y=(0, 0.8), z=0, cuts=1)])


def lay(folder, curves, model=None, records=None, **options):
    track = Track()
    track.place(track.template("rail", model or barrier()), records or [Record.along(curve) for curve in curves])
    import_track(track.write(folder), region=(-20_000, -20_000, 20_000, 20_000), **options)


def path():
    (found,) = (obj for obj in bpy.data.objects if obj.type == "CURVES")
    return found


def module(host):
    return addon("scene.runs").module_of(host.original).data


def pieces(layer="Summer"):
    """The positions and normals of each piece's vertices, in the game's frame."""
    graph = depsgraph(layer)
    (host,) = (obj for obj in graph.objects if obj.original in hosts())
    size, matrix = len(module(host).vertices), np.array(host.matrix_world, float)
    points = column(host.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3] + origin()
    normals = np.zeros_like(points)
    normals[column(host.data.loops, "vertex_index", 1, np.int32)[:, 0]] = column(host.data.corner_normals, "vector", 3)
    return points[:, SWAP].reshape(-1, size, 3), normals[:, SWAP].reshape(-1, size, 3)


RAIL, FOOT, POST = slice(0, 18), slice(0, 18, 2), slice(24, 28)


def joints(points):
    return np.linalg.norm(points[1:, :2] - points[:-1, 16:18], axis=2).max()


def variations():
    (host,) = (obj for obj in depsgraph("Summer").objects if obj.original in hosts())
    values = column(host.data.attributes["trackside_variation"].data, "vector", 3)
    return np.round(values[:: len(module(host).vertices), 0] * 255).tolist()


@pytest.mark.parametrize("upright", [False, True])
def test_ten_kilometres_out_the_bend_holds_and_smooth_chains_close(tmp_path, upright):
    """A first region at the map's origin keeps the scene's origin there."""
    model, curves, track = barrier(upright), helix((7200.3, 310.7, -7100.9), 40), Track()
    track.place(track.template("rail", model), [Record.along(curve) for curve in curves[::-1]])
    track.terrain(Model([quad(None, size=8)]))
    media = track.write(tmp_path)
    import_track(media, region=(-10, -10, 10, 10))
    import_track(media, region=(7000, -7300, 7400, -6900))
    assert np.linalg.norm(origin()) < 10 and np.linalg.norm(path().location) > 10_000

    points, normals = pieces()
    assert len(points) == 40 and joints(points) < 1e-4
    for curve, piece, piece_normals in zip(curves, points, normals, strict=True):
        position, normal = bend(curve, model.points(0), model.normals(0), upright=upright)
        assert np.linalg.norm(piece[RAIL] - position, axis=1).max() < 5e-4
        assert np.degrees(np.linalg.norm(unit(piece_normals[RAIL]) - normal, axis=1)).max() < 0.1
        record = Record.along(curve)
        axes = np.array([record.x_axis, record.y_axis, np.cross(record.x_axis, record.y_axis)]) * record.scale[0]
        assert np.linalg.norm(piece[POST] - (model.points(2) @ axes + record.position), axis=1).max() < 5e-4


def test_ends_within_five_millimetres_share_a_point_and_no_vertex_moves(tmp_path):
    model, (first, second) = barrier(), line(2)
    second.coefficients[0] += (2**-9, 2**-9, -(2**-9))
    second.coefficients[4] = (0, 1.5, 0.25)
    lay(tmp_path, [first, second], model)
    assert len(path().data.points) == 3
    for curve, piece in zip((first, second), pieces()[0], strict=True):
        assert np.abs(piece[RAIL] - bend(curve, model.points(0), model.normals(0))[0]).max() < 1e-5


def test_a_rigid_part_keeps_the_records_own_transform(tmp_path):
    model, (curve,) = barrier(), line(1)
    lay(tmp_path, None, model, [Record((0, 0, 0), (0.8, 0, 0.6), (0, 1, 0), (1, 2, 1), curve=curve)])
    assert np.abs(pieces()[0][0, POST] - model.points(2) @ [(0.8, 0, 0.6), (0, 2, 0), (-0.6, 0, 0.8)]).max() < 1e-5


def test_a_ring_is_one_closed_spline(tmp_path):
    model, curves = barrier(), helix((0, 0, 0), 12, radius=8, climb=0, step=np.pi / 6)
    lay(tmp_path, curves, model)
    points = pieces()[0]
    assert len(path().data.points) == len(points) == 12 and joints(np.concatenate([points, points[:1]])) < 1e-4
    assert np.abs(points[-1, RAIL] - bend(curves[-1], model.points(0), model.normals(0))[0]).max() < 1e-4


def test_each_season_has_its_own_materials_on_one_mesh_and_one_path(tmp_path):
    lay(tmp_path, line(3))
    assert len(hosts()) == 2 and len({(module(host), host.parent) for host in hosts()}) == 1
    for season, rail in (("Summer", "steel"), ("Winter", "frosty")):
        assert drawn(season).materials.tolist() == ([rail] * 16 + ["steel"] * 4 + ["post"] * 2) * 3


def edit(*selected):
    """Enter Edit Mode by Edit Path, with these points selected."""
    if bpy.context.mode == "OBJECT":
        select(next(host for host in hosts() if host.visible_get()))
        assert bpy.ops.trackside.edit_path() == {"FINISHED"}
    assert bpy.context.mode == "EDIT_CURVES" and bpy.context.object == path()
    flags = np.isin(np.arange(len(path().data.points)), selected)
    for name in (".selection", ".selection_handle_left", ".selection_handle_right"):
        addon("scene.meshes").put(path().data, name, "BOOLEAN", "POINT", flags)


def in_every_season():
    points = [pieces(season)[0] for season in SEASONS]
    assert all(np.array_equal(points[0], other) for other in points)
    return points[0]


def test_moving_a_point_takes_the_rail_and_its_posts_along(tmp_path):
    lay(tmp_path, line(3))
    edit(1)
    bpy.ops.transform.translate(value=(0, 3, 0))
    points = in_every_season()
    assert len(points) == 3 and joints(points) < 1e-4
    assert points[1, 0] == pytest.approx((4, 0, 3.1), abs=1e-4)
    assert points[0, POST].mean(0) == pytest.approx((2, 0.4, 1.5), abs=1e-3)


@pytest.mark.parametrize("upright", [False, True])
def test_tilting_leans_the_rail_and_its_posts(tmp_path, upright):
    lay(tmp_path, line(2), barrier(upright))
    edit(0, 1, 2)
    bpy.ops.transform.tilt(value=0.5)
    points = in_every_season()
    for foot in (0, 8, 24):
        assert unit(points[1, foot + 1] - points[1, foot]) == pytest.approx((0, np.cos(0.5), -np.sin(0.5)), abs=1e-4)


@pytest.mark.parametrize(("point", "metres"), [(2, 20), (0, -20)])
def test_extruding_adds_pieces_of_equal_length(tmp_path, point, metres):
    lay(tmp_path, line(2))
    edit(point)
    bpy.ops.curves.extrude()
    assert len(pieces()[0]) == 2
    bpy.ops.transform.translate(value=(metres, 0, 0))
    points = in_every_season()
    starts = min(0, metres) + 4 * np.arange(7)
    assert np.abs(points[:, FOOT, 0] - (starts[:, None] + np.linspace(0, 4, 9))).max() < 0.01
    assert points[:, POST, 0].mean(1) == pytest.approx(starts + 2, abs=0.01) and joints(points) < 1e-4


def test_a_long_curved_segment_is_shared_out_by_arc_length(tmp_path):
    lay(tmp_path, line(2))
    edit(2)
    bpy.ops.transform.translate(value=(20, 15, 0))
    points = in_every_season()[1:]
    lengths = np.linalg.norm(np.diff(points[:, FOOT], axis=1), axis=2).sum(1)
    assert len(points) == 7 and np.ptp(lengths) < 0.15 and joints(points) < 1e-4


def test_subdividing_keeps_the_shape_and_the_tint(tmp_path):
    curves = helix((0, 0, 0), 3)
    lay(
        tmp_path,
        None,
        records=[Record.along(c, variation=(v, 0, 0, 0)) for c, v in zip(curves, (10, 200, 60), strict=True)],
    )
    before = pieces()[0]
    edit(1, 2)
    bpy.ops.curves.subdivide(number_cuts=1)
    points = in_every_season()
    assert len(points) == 4 and joints(points) < 1e-4 and variations() == [10, 200, 200, 60]
    assert np.array_equal(points[[0, 3]], before[[0, 2]]) and np.abs(points[1, 16] - before[1, 8]).max() < 0.01


def test_a_post_at_the_end_of_a_piece_stays_there_and_keeps_its_size(tmp_path):
    model = barrier()
    model.meshes[2] = wall(model.meshes[2].material, x=(3.8, 4), cuts=1)
    lay(tmp_path, line(2), model)
    edit(0, 1, 2)
    bpy.ops.curves.subdivide(number_cuts=1)
    posts = in_every_season()[:, POST, 0]
    assert posts.mean(1) == pytest.approx([1.95, 3.95, 5.95, 7.95], abs=1e-3)
    assert np.ptp(posts, axis=1) == pytest.approx(0.2, abs=1e-3)


def test_converting_a_barrier_leaves_other_seasons_and_later_imports_alone(tmp_path):
    track = Track()
    track.place(track.template("rail", barrier()), [Record.along(curve) for curve in line(3) + line(2, start=50)])
    media = track.write(tmp_path)
    import_track(media, region=(-9, -9, 99, 9))
    summer = drawn("Summer")
    select(next(host for host in hosts() if host.visible_get()))
    bpy.ops.object.convert(target="MESH")
    assert not [name for name in bpy.context.object.data.attributes.keys() if "scratch" in name]  # noqa: SIM118
    assert drawn("Summer").materials.tolist() == summer.materials.tolist() and len(drawn("Winter")) == 3 * 22
    import_track(media, region=(-9, -9, 999, 9))
    assert len(drawn("Summer")) == len(drawn("Winter")) == 5 * 22


def test_a_bridged_gap_is_not_imported_again(tmp_path):
    lay(tmp_path, line(5))
    edit(2)
    bpy.ops.curves.delete()
    lay(tmp_path, line(5))
    assert len(drawn()) == 5 * 22


def test_deleting_a_point_bridges_the_gap_and_deleting_an_end_shortens_the_run(tmp_path):
    lay(tmp_path, line(5))
    edit(2)
    bpy.ops.curves.delete()
    assert in_every_season()[:, 0, 0] == pytest.approx([0, 4, 8, 12, 16], abs=0.01)
    edit(4)
    bpy.ops.curves.delete()
    assert in_every_season()[:, 16, 0] == pytest.approx([4, 8, 12, 16], abs=0.01)


def test_reversing_turns_each_piece_round_where_it_stands(tmp_path):
    model, curves = barrier(), helix((0, 0, 0), 3)
    lay(
        tmp_path,
        None,
        model,
        [Record.along(c, variation=(v, 0, 0, 0)) for c, v in zip(curves, (10, 200, 60), strict=True)],
    )
    before = pieces()[0]
    edit(0, 1, 2, 3)
    bpy.ops.curves.switch_direction()
    turned = model.points(0) * (-1, 1, -1) + (4, 0, 0)
    for curve, piece in zip(curves, in_every_season(), strict=True):
        assert np.abs(piece[RAIL] - bend(curve, turned, model.normals(0))[0]).max() < 1e-4
    assert variations() == [10, 200, 60]
    bpy.ops.curves.switch_direction()
    assert np.abs(pieces()[0] - before).max() < 1e-5


@pytest.mark.parametrize("reverse", [False, True])
def test_pieces_can_be_hidden_and_revealed(tmp_path, reverse):
    lay(tmp_path, line(4))
    edit(0, 1, 2, 3, 4)
    if reverse:
        bpy.ops.curves.switch_direction()
    edit(*((2, 3) if reverse else (1, 2)))
    bpy.ops.trackside.hide_pieces()
    assert in_every_season()[:, 8, 0] == pytest.approx([2, 10, 14], abs=1e-4)
    bpy.ops.curves.subdivide(number_cuts=1)
    assert len(pieces()[0]) == 3
    bpy.ops.trackside.hide_pieces(hide=False)
    assert len(pieces()[0]) == 5


def test_a_newly_drawn_spline_takes_the_module_at_its_own_length(tmp_path):
    lay(tmp_path, line(1))
    edit()
    bpy.ops.curves.add_circle(radius=24 / np.pi)
    points = in_every_season()
    assert len(points) == 1 + 48 // 4
    assert np.abs(points[1:, 1, 1] - points[1:, 0, 1] - 1).max() < 1e-4


def test_the_path_stays_in_edit_mode_across_a_season_switch(tmp_path):
    lay(tmp_path, line(2))
    edit(1)
    bpy.ops.trackside.set_season(season="WINTER")
    assert bpy.context.mode == "EDIT_CURVES" and bpy.context.object == path()


def test_a_mesh_of_ones_own_bends_with_bend_all(tmp_path):
    (curve,) = helix((0, 0, 0), 1)
    lay(tmp_path, [curve])
    corners = np.array([(0, 0, 0), (4, 0, 0), (2, 1, 0.5)])
    mesh = bpy.data.meshes.new("Mine")
    mesh.from_pydata(corners[:, SWAP].tolist(), [], [(0, 1, 2)])
    (modifier,) = next(host for host in hosts() if host.visible_get()).modifiers
    addon("nodes.modifiers").set_input(modifier, "Module", bpy.data.objects.new("Mine", mesh))
    addon("nodes.modifiers").set_input(modifier, "Bend All", True)
    assert np.abs(pieces()[0][0] - bend(curve, corners, np.ones((3, 3)))[0]).max() < 1e-4


def test_the_x_range_is_editable_on_the_run(tmp_path):
    model, curves = barrier(), helix((0, 0, 0), 2)
    lay(tmp_path, curves, model)
    assert hosts()[0].trackside_x_range[:] == (0, 4)
    hosts()[0].trackside_x_range = (0.5, 3.0)
    assert (
        np.abs(in_every_season()[1, RAIL] - bend(curves[1], model.points(0), model.normals(0), (0.5, 3))[0]).max()
        < 1e-4
    )


@pytest.mark.parametrize(
    ("choice", "expected"), [("LOD_FILES", (0, 4.5)), ("ALL_FILES", (-1, 4.5)), ("LOD0", (0, 4)), ("LIBRARY", (0.5, 5))]
)
def test_each_x_range_candidate(tmp_path, choice, expected):
    track, steel = Track(), Material("environment", SplineDeform=True)
    files = Model([wall(steel)]), Model([wall(steel, x=(0, 4.5))], lod=1), Model([wall(steel, x=(-1, 1))], lod=None)
    track.place(track.template("rail", *files, box=np.array([(0.5, 0, 0), (5, 1, 1)])), [Record.along(line(1)[0])])
    import_track(track.write(tmp_path), region=(-9, -9, 9, 9), x_range=choice)
    assert hosts()[0].trackside_x_range[:] == pytest.approx(expected)


def test_a_broken_curve_is_placed_rigidly(tmp_path):
    curves = [Curve([(0, 0, 0), (np.nan, 0, 0), (0, 0, 0), (0, 0, 0)]), Curve([(9, 0, 0), *[(0, 0, 0)] * 3])]
    lay(tmp_path, None, records=[Record(curve.coefficients[0], curve=curve) for curve in curves])
    assert not hosts() and np.ptp(drawn().points[..., 0]) == pytest.approx(13)


@pytest.mark.parametrize("season", ["SUMMER", "WINTER"])
@pytest.mark.parametrize("kind", ["gltf", "fbx"])
def test_blenders_exporters_see_the_bent_mesh_with_the_seasons_materials(tmp_path, kind, season):
    lay(tmp_path, helix((0, 0, 0), 4))
    bpy.ops.trackside.set_season(season=season)
    before, offset, file = drawn(), origin(), str(tmp_path / f"run.{'glb' if kind == 'gltf' else kind}")
    if kind == "gltf":
        bpy.ops.export_scene.gltf(filepath=file, export_apply=True, use_visible=True)
    else:
        bpy.ops.export_scene.fbx(filepath=file, use_visible=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    getattr(bpy.ops.import_scene, kind)(filepath=file)
    after = drawn()
    distances = np.linalg.norm(before.points.mean(1)[:, None] - offset - after.points.mean(1), axis=2)
    assert len(after) == len(before) and distances.min(1).max() < 1e-3
    assert after.materials[distances.argmin(1)].tolist() == before.materials.tolist()
