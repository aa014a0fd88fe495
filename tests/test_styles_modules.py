"""Lay reads other people's models and curves as they are meant."""

import json

import bpy
import numpy as np
import pytest
from pytest import approx

from support.scene import origin, select
from support.styles import bar, boxes, built, extent, lay, line, poly, status, volume


def size(curve):
    return np.ptp(extent(built(curve)), axis=0)


def y_up_panel(along):
    """It stands 2 m high and is 4 m long, as the OBJ importer leaves it."""
    panel = boxes("Panel", ((0, 0, -0.1), (4, 2, 0.1)) if along == "X" else ((-0.1, 0, 0), (0.1, 2, 4)))
    panel.rotation_euler = (np.pi / 2, 0, 0.6)
    return panel


@pytest.mark.parametrize("along", ["X", "Z"])
@pytest.mark.parametrize("how", ["lay", "eyedropper"])
def test_a_module_is_laid_as_it_stands_along_its_long_side(along, how):
    row = lay(curve := line(40), y_up_panel(along) if how == "lay" else bar()).modules.sources[0]
    if how == "eyedropper":
        row.source = y_up_panel(along)
    assert extent(built(curve)) == approx(np.array([(0, -0.1, 0), (40, 0.1, 2)]), abs=1e-5)


def test_a_script_that_gives_forward_or_shape_gets_that():
    lay(curve := line(40), y_up_panel("X"), forward="X")
    assert size(curve) == approx((40, 2, 0.2), abs=1e-5)
    sleeper = boxes("Sleeper", ((-0.1, -1, 0), (0.1, 1, 0.2)))
    lay(curve := line(40), sleeper, shape="POINT")
    assert size(curve) == approx((40.2, 2, 0.2), abs=1e-5) and len(built(curve)) == 41 * 12


@pytest.mark.parametrize(
    ("parts", "spacing"),
    [
        ([((-0.1, -0.1, 0), (0.1, 0.1, 6)), ((-0.1, -0.2, 5.8), (1.4, 0.2, 6))], 24),
        ([((-0.1, -0.1, 0), (0.1, 0.1, 1))], 4),
        ([((0, -0.05, 0), (1, 0.05, 3))], None),
    ],
    ids=["lamp", "bollard", "tall panel"],
)
def test_a_tall_narrow_thing_starts_as_points(parts, spacing):
    modules = lay(line(200), boxes("Thing", *parts)).modules
    assert (modules.shape, modules.spacing) == (("POINT", spacing) if spacing else ("BEND", 1))


@pytest.mark.parametrize("arm", [(1.4, 0.2), (0.2, 1.4)])
def test_a_lamps_arm_reaches_across_the_curve(arm):
    lay(curve := line(48), boxes("Lamp", ((-0.1, -0.1, 0), (0.1, 0.1, 6)), ((-0.1, -0.1, 5.8), (*arm, 6))))
    assert size(curve) == approx((48.3, 1.5, 6), abs=1e-5)


def gate(*xs, width=0.2, length=4.2):
    posts = (((x, -0.1, 0), (x + width, 0.1, 1.5)) for x in xs)
    return boxes("Gate", ((0, 0.1, 0.8), (length, 0.14, 1)), *posts)


def post_tops(curve):
    tops = built(curve).points
    return np.sort(tops[(np.abs(tops[..., 2] - 1.5) < 1e-4).all(axis=1)].mean(axis=1)[:, 0]).reshape(-1, 2).mean(axis=1)


@pytest.mark.parametrize("shape", ["BEND", "RIGID"])
def test_neighbours_share_a_post(shape):
    layer = lay(curve := line(12), gate(0, 4), shape=shape)
    assert post_tops(curve) == approx([0, 4, 8, 12], abs=1e-4)
    rail = built(curve).points
    rail = rail[(np.abs(rail[..., 1] - 0.14) < 1e-5).all(axis=1)]
    area = np.linalg.norm(np.cross(rail[:, 1] - rail[:, 0], rail[:, 2] - rail[:, 0]), axis=1).sum() / 2
    assert area == approx(12.2 * 0.2), "rails neither overlap nor leave a gap"
    layer.modules.overrides.add().piece = 1
    assert post_tops(curve) == approx([0, 4, 8, 12], abs=1e-4), "each side of a hole has its post"


@pytest.mark.parametrize("width", [0.1, 0.2])
def test_evenly_spaced_pickets_are_not_shared(width):
    middles = np.arange(0.2, 8, 0.4)
    lay(curve := line(8), gate(*(middles[:10] - width / 2), width=width, length=4))
    assert post_tops(curve) == approx(middles, abs=1e-4)


def polygon(count, radius=20):
    turns = np.linspace(0, 2 * np.pi, count + 1)
    return np.c_[radius * np.cos(turns), radius * np.sin(turns), 0 * turns]


def test_a_sampled_ring_is_a_round_loop_and_a_square_keeps_its_corners(tmp_path):
    profile = boxes("Wall", ((0, -0.5, 0), (1, 0.5, 1)))
    ring, square = poly(np.repeat(polygon(12), 2, axis=0), "Ring"), poly(polygon(4), "Square")
    for curve in (ring, square):
        bpy.ops.trackside.extrude(curve=curve.name, profile=profile.name)
    assert volume(built(ring)) == approx(2 * np.pi * 20, rel=1e-3) and not status(ring).warnings
    assert len(built(square)) % 8 == 0 and volume(built(square)) == approx(4 * 20 * 2**0.5, rel=1e-4)

    old = {"version": 1, "layers": [{"kind": "extrusion", "extrusion": {"source": "Wall"}}]}
    (tmp_path / "old.json").write_text(json.dumps(old))
    bpy.ops.trackside.load_style(curve="Ring", filepath=str(tmp_path / "old.json"))
    assert volume(built(ring)) == approx(24 * 20 * np.sin(np.pi / 12), rel=1e-3)


@pytest.mark.parametrize("sides", [32, 200])
def test_a_finely_sampled_arc_is_round_beside_the_curve_too(sides):
    lay(curve := poly(polygon(sides)[: sides // 2 + 1]), bar()).side_offset = -8
    radii = np.linalg.norm(built(curve).points[..., :2], axis=2)
    assert (radii.min(), radii.max()) == approx((27.8, 28), abs=0.005) and not status(curve).warnings


def test_a_bevelled_corner_is_one_bend():
    arc = polygon(12, radius=5)[:4]
    lay(curve := poly([(5, -20, 0), *arc, (-20, 5, 0)]), bar())
    pieces = status(curve).result.layout.pieces()
    assert [piece.stretch for piece in pieces] == approx([(40 + 2.5 * np.pi) / 48] * 12, abs=1e-3)


@pytest.mark.parametrize("what", ["module", "layer", "curve", "style"])
def test_a_negative_scale_mirrors(what):
    layer = lay(curve := line(12), module := bar())
    layer.side_offset = 1
    if what == "style":
        curve.trackside_style.flip = True
    else:
        {"module": module, "layer": layer, "curve": curve}[what].scale[1] = -1
    sides = (-1.2, -1) if what in {"curve", "style"} else (0.8, 1)
    assert extent(built(curve))[:, 1] == approx(sides) and volume(built(curve)) == approx(2.4, abs=1e-4)


def test_offsets_and_trims_of_the_whole_style_move_every_layer():
    lay(curve := line(20), bar()).mirror = "BOTH"
    style = curve.trackside_style
    style.layers[0].side_offset, style.layers[0].trim_end = 1, 1
    style.side_offset, style.height_offset, style.trim_start, style.trim_end = 5, 2, 3, 4
    assert extent(built(curve)) == approx(np.array([(3, 3.8, 2), (15, 6.2, 3)]), abs=1e-5)
    bpy.ops.trackside.split_curve(curve="Path", distance=9)
    ends = [extent(built(bpy.data.objects[name]))[:, 0] for name in ("Path", "Path.001")]
    assert np.ravel(ends) == approx([3, 9, 9, 15], abs=1e-5)


def test_apply_welds_bent_joints_and_keeps_each_pieces_tint_and_uvs():
    layer = lay(curve := poly([(0, 0, 0), (8, 0, 0), (8, 8, 0)]), bar())
    layer.modules.variation = "[[0.25, 0], [0.75, 0]]"
    before = built(curve)
    select(curve)
    bpy.ops.trackside.apply_style()
    mesh = bpy.context.active_object.data
    uses = np.bincount([loop.edge_index for loop in mesh.loops])
    assert (len(mesh.vertices), len(mesh.polygons), set(uses)) == (20, 18, {2}) and not mesh.validate()
    tints = mesh.attributes["trackside_variation"].data
    assert sorted({round(tints[at].vector[0], 3) for at in face.loop_indices}.pop() for face in mesh.polygons) == [
        *[0.25] * 9,
        *[0.75] * 9,
    ]
    assert {uv.vector.x for uv in mesh.uv_layers[0].uv} == set(before.uvs[..., 0].ravel())


def test_a_version_1_style_opens_looking_as_it_did(tmp_path):
    bpy.ops.trackside.style_preset(curve=(curve := poly(polygon(12))).name, preset="RAILWAY")
    lay(curve, bar()).side_offset = 4
    style, curve.scale.y = curve.trackside_style, -1
    style.smooth_arcs, style.close_loops, style.flip = False, False, True
    before = built(curve).points - origin()
    for group, name in (
        *((style, name) for name in ("smooth_arcs", "close_loops", "flip")),
        (style.layers[2], "stance"),
    ):
        group.property_unset(name)
    style.version = 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    curve = bpy.data.objects["Path"]
    curve.update_tag()
    assert built(curve).points == approx(before, abs=1e-5)
    assert [layer.stance for layer in curve.trackside_style.layers] == ["OWN_LINE", "CURVE", "CURVE", "OWN_LINE"]


@pytest.mark.parametrize("side", [8, -8])
@pytest.mark.parametrize(("step", "stray"), [(0.5, 0), (0.2, 0.002), (0.5, 0.01), (2, 0.05)])
def test_a_layer_beside_a_dense_uneven_polyline_is_whole(step, stray, side):
    dice = np.random.default_rng(1)
    turns = np.cumsum(dice.uniform(0.1, 1.9, int(150 / step))) * step / 60
    radii = 60 + dice.normal(0, stray, len(turns))
    lay(curve := poly(np.c_[radii * np.cos(turns), radii * np.sin(turns), 0 * turns]), bar()).side_offset = side
    laid = np.linalg.norm(built(curve).points[..., :2], axis=2)
    assert (laid.min(), laid.max()) == approx((59.8 - side, 60 - side), abs=0.01 + 4 * stray)
    assert not status(curve).warnings
    assert len(status(curve).result.layout.pieces()) == approx(np.ptp(turns) * (60 - side) / 4, abs=1)


def test_a_small_step_in_a_polyline_keeps_its_corners():
    lay(curve := poly([(0, 0, 0), (8, 0, 0), (8, 0.2, 0), (16, 0.2, 0)]), bar())
    assert len(status(curve).result.layout.pieces()) == 5
