"""Commands on styled curves, style files, and the sidebar."""

import json

import bpy
import numpy as np
import pytest
from pytest import approx

from support.panels import draw
from support.scene import drawn, select
from support.styles import (
    HAIRPIN_PLAN,
    bar,
    built,
    circle,
    extent,
    gaps,
    hairpin,
    hairpin_at,
    lay,
    line,
    poly,
    section,
    setting_names,
    status,
    through,
    volume,
)
from tools.in_blender.session import addon


def splines(curve):
    bpy.context.view_layer.update()
    curves = addon("styles.curves")
    return curves.read(curve, curves.world_matrix(curve))


def style_of(curve):
    return addon("styles.document").read(curve).style


@pytest.mark.parametrize("kind", ["CURVE", "CURVES"])
def test_splitting_and_joining_keep_the_shape_and_the_active_style_wins(kind):
    first = hairpin()
    select(first)
    bpy.ops.object.convert(target=kind)
    lay(first, bar())
    bpy.context.scene.cursor.location = hairpin_at(30)
    bpy.ops.trackside.split_curve()
    second = bpy.data.objects["Path.001"]
    assert [splines(curve)[0].length() for curve in (first, second)] == approx([30.15, 37.32], abs=0.01)
    assert len(section(built(first), 0)) == 8 * 4 and len(section(built(second), 0)) == 9 * 4

    second.trackside_style.layers[0].modules.sources[0].source = bar("Other")
    select(second, first)
    bpy.ops.trackside.join_curves()
    assert set(drawn(only=lambda obj: obj.parent).materials) == {"Other"} and "Path" not in bpy.data.objects
    feet = np.array([hairpin_at(u) for u in np.linspace(0, HAIRPIN_PLAN, 18)[:-1]])
    assert gaps(feet, section(built(second), 0)).max() < 1e-3


def test_a_loop_opens_at_the_selected_point_and_closes_again():
    curve = circle(10)
    lay(curve, bar())
    select(curve)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="DESELECT")
    curve.data.splines[0].bezier_points[8].select_control_point = True
    bpy.ops.trackside.split_curve()
    (opened,) = splines(curve)
    assert not opened.closed and opened.points[[0, -1]] == approx(np.array([(0, 10, 0)] * 2), abs=1e-5)
    bpy.ops.trackside.close_curve()
    assert splines(curve)[0].closed and len(splines(curve)[0].points) == 32
    assert {point.handle_left_type for point in curve.data.splines[0].bezier_points} == {"ALIGNED"}


def test_flipping_puts_the_module_on_the_other_side():
    curve = line(8)
    lay(curve, bar())
    bpy.ops.trackside.flip_curve(curve="Path")
    assert extent(built(curve))[:, 1] == approx((-0.2, 0), abs=1e-6)


def test_attached_curves_meet_without_a_step():
    fixed, loose = hairpin(), poly([(0, 0, 0), (-9, 1, 0)], "Loose")
    loose.location, loose.scale = (-3, 17, 5), (2, 2, 2)
    fixed.data.splines[0].bezier_points[-1].tilt = 0.4
    for curve in (fixed, loose):
        lay(curve, bar()).modules.upright = False
    select(fixed, loose)
    bpy.ops.trackside.attach_curve()
    assert np.sort(gaps(section(built(loose), 0), section(built(fixed), 4)))[:4].max() < 1e-4


def covered(curve):
    """Which 4 m stretches of the X axis have a piece, by number."""
    return set(
        (built(curve).points[..., 0].mean(axis=1)[np.ptp(built(curve).points[..., 0], axis=1) > 0.1] // 4).tolist()
    )


def test_overrides_and_trims_stay_in_place_through_split_and_flip():
    curve = line(40)
    layer = lay(curve, bar())
    layer.trim_start = layer.trim_end = 4
    layer.modules.overrides.add().piece, layer.modules.overrides.add().piece = 1, 6
    assert covered(curve) == {1, 3, 4, 5, 6, 8}
    bpy.ops.trackside.flip_curve(curve="Path")
    assert covered(curve) == {1, 3, 4, 5, 6, 8}
    bpy.ops.trackside.split_curve(curve="Path", distance=20)
    assert (covered(curve), covered(bpy.data.objects["Path.001"])) == ({5, 6, 8}, {1, 3, 4})


def test_overrides_stay_in_place_when_attaching_reorders_the_splines():
    curve, _ = line(12), poly([(-20, 0, 0), (-4, 0, 0)], "Target")
    other = curve.data.splines.new("POLY")
    other.points.add(1)
    other.points.foreach_set("co", np.float32([40, 0, 0, 1, 52, 0, 0, 1]))
    lay(curve, bar()).modules.overrides.add().piece = 1
    bpy.ops.trackside.attach_curve(curve="Path", target="Target")
    assert covered(curve) == {-1, 0, 2, 10, 11, 12}


@pytest.mark.parametrize("nested", [False, True])
def test_joining_leaves_the_children_of_the_removed_curve_where_they_stand(nested):
    curve, other, sign = line(8), line(8, "Other"), bar("Sign")
    other.location.x, sign.parent, sign.location.y = 20, other, 3
    curve.parent, curve.location.x, curve.rotation_euler.z = other if nested else None, 50, 1
    bpy.ops.trackside.join_curves(curve="Path", other="Other")
    bpy.context.view_layer.update()
    assert sign.parent == curve and curve.matrix_world.translation.x == approx(70 if nested else 50)
    assert np.array(sign.matrix_world)[:3] == approx(np.column_stack([np.eye(3), (20, 3, 0)]), abs=1e-4)


def test_simplifying_is_one_undo_step():
    curve = through(hairpin_at, np.linspace(0, HAIRPIN_PLAN, 100))
    lay(curve, bar())
    before = section(built(curve), 0)
    bpy.ops.ed.undo_push(message="Start")
    bpy.ops.trackside.simplify_curve("EXEC_DEFAULT", True, curve="Path", tolerance=0.01)
    assert len(splines(curve)[0].points) < 12 and gaps(section(built(curve), 0), before).max() < 0.015
    bpy.ops.ed.undo()
    assert len(splines(bpy.data.objects["Path"])[0].points) == 100


def test_a_command_that_cannot_work_says_why():
    ring, other = circle(5), line(8, "Other")
    with pytest.raises(RuntimeError, match='"Path": both curves need an open spline'):
        bpy.ops.trackside.join_curves(curve=ring.name, other=other.name)
    with pytest.raises(RuntimeError, match=r'"Other": 9 m is not on the curve'):
        bpy.ops.trackside.split_curve(curve="Other", distance=9)
    with pytest.raises(RuntimeError, match='"Other" has no style'):
        bpy.ops.trackside.apply_style(curve="Other")
    assert len(bpy.data.objects) == 2


@pytest.mark.parametrize("shape", ["BEND", "RIGID"])
def test_apply_leaves_plain_meshes_that_look_the_same(shape):
    curve = hairpin()
    curve.location, curve.rotation_euler = (300, 2, 1), (0, 0, 1)
    layer = lay(curve, bar(), shape=shape)
    layer.mirror, layer.side_offset = "BOTH", 2
    before = built(curve)
    bpy.ops.trackside.apply_style(curve="Path")
    (plain,) = bpy.context.selected_objects
    curve.data.splines[0].bezier_points[0].co.z = 9
    after = drawn(only=lambda obj: obj == plain)
    assert not plain.modifiers and not plain.keys() and not curve.children and not curve.trackside_style.layers
    ends = 31 * 4 if shape == "BEND" else 0  # Welding drops the two faces at each joint.
    assert len(after) == len(before) - ends and volume(after) == approx(volume(before), rel=1e-4)
    assert extent(after) == approx(extent(before), abs=1e-3) and set(after.materials) == {"Bar"}


def test_a_style_is_copied_saved_and_loaded_without_its_path(tmp_path):
    curve, pasted, loaded = line(30), line(12, "Pasted"), line(12, "Loaded")
    bpy.ops.trackside.style_preset(curve="Path", preset="RAILWAY")
    layer = lay(curve, bar(), shape="RIGID")
    layer.modules.jitter, layer.material, layer.bends.max_radius = (0, 0, np.radians(5)), bpy.data.materials["Bar"], 7
    bpy.ops.trackside.copy_style(curve="Path")
    bpy.data.objects["Bar"].name = "Renamed"
    select(pasted)
    bpy.ops.trackside.paste_style()
    bpy.ops.trackside.save_style(curve="Path", filepath=str(file := tmp_path / "style.json"))
    saved = json.loads(file.read_text())
    assert saved["version"] == 2 and saved["layers"][3]["modules"]["jitter"] == [0, 0, 5]
    file.write_text(file.read_text(), encoding="utf-8-sig")
    bpy.ops.trackside.load_style(curve="Loaded", filepath=str(file))
    assert style_of(pasted) == style_of(loaded) == style_of(curve)
    assert np.array_equal(built(pasted).points, built(loaded).points) and extent(built(loaded))[1, 0] == approx(
        12, abs=0.1
    )


def test_the_properties_and_the_file_format_have_the_same_settings_and_defaults():
    from trackside import spline

    curve = line(1)
    modules = addon("styles.document").add_layer(curve, "Layer", "MODULES").modules
    modules.sources.add().source, _, _ = bar(), modules.overrides.add(), modules.wires.add()
    rows = {"sources": [{"source": "Bar"}], "overrides": [{}], "wires": [{}]}
    assert spline.loads(style_of(curve)) == spline.loads({"layers": [{"modules": rows}]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "it cannot be read"),
        ('{"layers": [', "it is not valid JSON"),
        ('{"layers": [{"modules": {"fit": "snug"}}]}', r"layers\[0\].modules.fit: unknown variant"),
        ('{"version": 3, "layers": []}', "it is a version 3 style"),
    ],
)
def test_a_malformed_style_file_changes_nothing(tmp_path, text, message):
    curve, file = line(8), tmp_path / "bad.json"
    lay(curve, bar())
    style, points = style_of(curve), built(curve).points
    if text:
        file.write_text(text)
    with pytest.raises(RuntimeError, match=f"bad.json: {message}"):
        bpy.ops.trackside.load_style(curve="Path", filepath=str(file))
    assert style_of(curve) == style and np.array_equal(built(curve).points, points)


def test_a_preset_model_can_be_brought_into_the_scene_and_edited():
    curve = line(9)
    bpy.ops.trackside.style_preset(curve="Path", preset="WALL")
    bpy.ops.trackside.show_module(curve="Path")
    bpy.context.active_object.scale.z = 2
    assert extent(built(curve))[1, 2] == approx(1.62)


def test_the_sidebar_shows_common_settings_first_and_every_setting_somewhere():
    panels, curve = addon("ui.styles.panels"), line(5.5)
    main = panels.TRACKSIDE_PT_style
    assert "trackside.lay" in draw(main)
    layer = lay(curve, bar())
    select(curve.children[0])
    assert "trackside.edit_curve" in draw(main) and "pieces are 138%" in " ".join(draw(main)) and status(curve).warnings
    assert {"source", "shape", "fit", "gap", "upright", "side_offset"} <= set(draw(main)) and "seed" not in draw(main)
    assert all("DEFAULT_CLOSED" in panel.bl_options for panel in panels.classes if issubclass(panel, panels.Section))

    layer.modules.overrides.add(), layer.modules.wires.add()
    layer.bends.enabled, layer.modules.fit, shown = True, "COUNT", {"name", "role", "variation", "version"}
    for kind, shape, uv_mode in (
        ("MODULES", "RIGID", "TILE"),
        ("MODULES", "POINT", "TILE"),
        ("EXTRUSION", "BEND", "TILE"),
        ("EXTRUSION", "BEND", "FIT"),
    ):
        layer.kind, layer.modules.shape, layer.extrusion.uv_mode = kind, shape, uv_mode
        shown.update(name for panel in panels.classes for name in draw(panel))
    wanted = setting_names("Style", "Layer", "Bends", "Modules", "Module", "Override", "Wire", "Extrusion")
    assert wanted <= shown


def test_a_setting_with_no_place_in_a_panel_is_still_shown(monkeypatch):
    panels, curve = addon("ui.styles.panels"), line(8)
    lay(curve, bar())
    select(curve)
    before = set(draw(panels.TRACKSIDE_PT_style_placement))
    monkeypatch.setitem(panels.PLACED, "Modules", panels.PLACED["Modules"] - {"gap"})
    assert set(draw(panels.TRACKSIDE_PT_style_placement)) - before == {"gap"} and "variation" not in before


def test_numbers_in_a_style_file_are_kept_or_refused_by_name(tmp_path):
    def load(**modules):
        layer = {"scale": [1, 0.0002, 1], "modules": {"sources": [{"source": "Bar"}], "shape": "RIGID"} | modules}
        (tmp_path / "typed.json").write_text(json.dumps({"layers": [layer]}))
        bpy.ops.trackside.load_style(curve="Path", filepath=str(tmp_path / "typed.json"))

    bar(), line(12)
    load(count=200000.0, seed=2**31 - 1)
    with pytest.raises(RuntimeError, match=r"layers\[0\]\.modules\.seed: 2147483648 is not between"):
        load(seed=2**31)
    layer = bpy.data.objects["Path"].trackside_style.layers[0]
    assert (layer.modules.shape, layer.modules.count, layer.modules.seed) == ("RIGID", 200000, 2**31 - 1)
    assert layer.scale[1] == approx(0.0002)
