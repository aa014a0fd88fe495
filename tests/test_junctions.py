"""Junctions between styled curves, through the operators."""

import json

import bpy
import numpy as np
import pytest

from support.panels import draw
from support.scene import select
from support.styles import bar, boxes, built, lay, poly, setting_names, status, volume
from tools.in_blender.session import addon

ops = bpy.ops.trackside


def across(name, degrees, at=(0, 0, 0)):
    way = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
    curve = poly([-20 * way, 20 * way], name)
    curve.location = at
    return curve


def extrude(curve, name="Bed", half=1.3, height=0.3, cuts=True):
    profile = bpy.data.objects.get(name) or boxes(name, ((0, -half, 0), (1, half, height)))
    assert ops.extrude(curve=curve.name, profile=profile.name, cuts=cuts) == {"FINISHED"}
    return curve.trackside_style.layers[-1]


def beds(*curves):
    for curve in curves:
        extrude(curve)
    return curves


def kept(*curves):
    """The length of each curve's bed."""
    return pytest.approx([volume(built(curve)) / (2.6 * 0.3) for curve in curves], abs=2e-3)


def add(curve, rows):
    assert ops.edit_style_list(curve=curve.name, rows=rows, action="ADD") == {"FINISHED"}
    junctions = curve.trackside_style.junctions
    return junctions.rules[-1] if rows == "RULES" else getattr(junctions.rules[-1], rows.lower())[-1]


def points_of(curve, material):
    shown = built(curve)
    return np.unique(shown.points[shown.materials == material].reshape(-1, 3), axis=0)


@pytest.mark.parametrize(("angle", "half", "order"), [(90, 2.6, 1), (30, 5.2, -1)])
def test_the_later_name_is_cut_whichever_was_made_first(angle, half, order):
    a, b = across("A", 0), across("B", angle)
    beds(*(a, b)[::order])
    assert kept(a, b) == [40, 40 - 2 * half]
    (junction,) = addon("styles.live").junctions(b)
    assert np.allclose(junction.cuts, [[20 - half, 20 + half]] * 2, atol=1e-3)
    assert np.linalg.norm(junction.midpoint) < 5e-3 and junction.angle == pytest.approx(angle, abs=1e-3)


def test_junctions_follow_moves_names_priorities_and_deletion():
    a, b = beds(across("A", 0), across("B", 90))
    b.location.z = 6
    assert kept(a, b) == [40, 40]
    a.location.z = 6
    assert kept(a, b) == [40, 34.8]
    a.name = "C"
    assert kept(a, b) == [34.8, 40]
    a.trackside_style.junctions.priority = 1
    assert kept(a, b) == [40, 34.8]
    a.trackside_style.layers[0].cuts = False
    assert kept(a, b) == [40, 40]
    a.trackside_style.layers[0].cuts = True
    assert kept(b) == [34.8]
    ops.remove_style(curve=a.name)
    assert kept(b) == [40]
    beds(a)
    a.name = "A"
    assert kept(b) == [34.8]
    bpy.data.objects.remove(a)
    assert kept(b) == [40]


def test_a_move_rebuilds_only_the_curves_that_it_meets_or_met():
    rungs = beds(*(across(f"Rung {x}", 90, (x, 0, 0)) for x in (0, 100, 200)))
    moved, beyond = beds(across("Moved", 0), across("Beyond", 0, (0, 15, 0)))
    curves = (*rungs, moved, beyond)
    before = [status(curve).result.layout for curve in curves]
    moved.location.x = 100
    rebuilt = [status(curve).result.layout is not old for curve, old in zip(curves, before, strict=True)]
    assert rebuilt == [True, True, False, True, False]
    assert kept(*rungs) == [34.8, 34.8, 40]


def test_lay_takes_cuts_and_an_overlap_is_explained():
    a, b, module = across("A", 0), across("B", 0, (10, 0, 0)), bar()
    lay(a, module, cuts=True), lay(b, module, cuts=True)
    assert built(b).points[..., 0].min() == pytest.approx(20.2, abs=1e-3)
    assert '"B", at 0.0 m: it overlaps "A" for 30.2 m, and is cut there' in status(b).warnings


def test_rules_are_edited_saved_and_survive_a_deleted_layer(tmp_path):
    a, b = beds(across("A", 0), across("B", 30))
    for curve in (a, b):
        rails = extrude(curve, "Rail", 0.03, 0.1, cuts=False)
        rails.side_offset, rails.mirror = 0.7175, "BOTH"
    add(a, "RULES")
    connection = add(a, "CONNECTIONS")
    connection.layer, connection.curve = "Rail", "BOTH"
    for number, anchor in enumerate((connection.start, connection.end)):
        anchor.at, anchor.layer, anchor.number = "CROSSING", "Rail", number
    xs = np.unique(points_of(a, "Rail")[:, 0].round(3))
    assert {-2.678, -0.192, 0.192, 2.678} <= set(xs) and not ((abs(xs) > 2.68) & (abs(xs) < 5.19)).any()

    connection.start_face = connection.end_face = "HALFWAY"
    own, other = (
        points[np.linalg.norm(points[:, :2], axis=1) < 4] for points in (points_of(c, "Rail") for c in (a, b))
    )
    assert (np.linalg.norm(own[:, None] - other[None], axis=2).min(axis=1) < 1e-4).sum() == 16

    add(a, "PLACEMENTS").source = boxes("Sign", ((0, 0, 0), (0.1, 0.1, 2)))
    assert points_of(a, "Sign").min(axis=0) == pytest.approx([-5.2, 0, 0], abs=1e-3)

    before, path = built(a).points, tmp_path / "style.json"
    ops.save_style(curve="A", filepath=str(path))
    assert json.loads(path.read_text())["junctions"]["rules"][0]["connections"][0]["end_face"] == "halfway"
    ops.remove_style(curve="A")
    ops.load_style(curve="A", filepath=str(path))
    assert np.array_equal(built(a).points, before)

    ops.edit_style_list(curve="A", rows="LAYERS", action="DOWN")
    a.trackside_style.layers.remove(a.trackside_style.layers.find("Rail"))
    a.update_tag()
    assert not status(a).error
    assert (
        '"A", at 14.8 m: the rule "Rule", meeting "B", skips connection 1: "A" has no layer "Rail"'
        in status(a).warnings
    )


def test_a_curve_in_an_excluded_collection_still_cuts_after_reloading(tmp_path):
    a, collection = across("A", 0), bpy.data.collections.new("Away")
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(a)
    collection.objects.link(a)
    beds(a, across("B", 90))
    bpy.context.view_layer.layer_collection.children["Away"].exclude = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "junction.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "junction.blend"))
    bpy.data.objects["B"].location.x = 3
    assert kept(bpy.data.objects["B"]) == [34.8]


def test_junctions_survive_reloading_and_applying(tmp_path):
    beds(across("A", 0), across("B", 90))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "junction.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "junction.blend"))
    a, b = bpy.data.objects["A"], bpy.data.objects["B"]
    b.location.x = 3
    assert kept(a, b) == [40, 34.8]
    bed = b.children[0]
    select(a, b)
    ops.apply_style()
    assert bed.parent is None and min(abs(vertex.co.y) for vertex in bed.data.vertices) == pytest.approx(2.6, abs=1e-3)


@pytest.mark.parametrize(
    ("preset", "models"),
    [
        ("RAIL_CROSSING", {"Sleeper", "Crossing Bearer", "Check Rail End"}),
        ("BARRIER_T_JUNCTION", {"Concrete Pier"}),
        ("BARRIER_OPENING", set()),
    ],
)
def test_the_presets_fill_a_junction(preset, models):
    a, b = across("A", 0), across("B", 60)
    ops.style_preset(curve="A", preset=preset)
    alone = len(built(a))
    ops.style_preset(curve="B", preset=preset)
    assert len(built(a)) != alone and not status(a).error and not status(b).error
    assert {instances.source for instances in status(a).result.layout.instances} == models
    assert not [warning for warning in status(a).warnings + status(b).warnings if "rule" in warning]


def test_the_panel_lists_junctions_and_shows_every_setting_of_a_rule():
    a, _ = beds(across("A", 0), across("B", 30))
    add(a, "RULES").count_crossings = True
    add(a, "CONNECTIONS").start.at = "CROSSING"
    add(a, "PLACEMENTS")
    select(a)
    panels = [panel for panel in addon("ui.styles.junctions").classes if issubclass(panel, bpy.types.Panel)]
    shown = {name for panel in panels for name in draw(panel)}
    assert setting_names("Junctions", "Rule", "Connection", "Placement", "Anchor") - shown == {"name"}
    assert "14.8 m: B, at 30°" in shown


def test_applying_one_curve_leaves_the_other_cut_until_its_mesh_is_deleted(tmp_path):
    beds(across("A", 0), across("B", 90))
    bpy.data.objects["A"].children[0].name = "Applied"
    ops.apply_style(curve="A")
    bpy.data.objects.remove(bpy.data.objects["A"])
    assert kept(bpy.data.objects["B"]) == [34.8]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "junction.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "junction.blend"))
    bed, b = bpy.data.objects["Applied"], bpy.data.objects["B"]
    for x, length in ((100, 40), (3, 34.8)):
        bed.location.x = x
        assert kept(b) == [length]
    select(bed)
    bpy.ops.object.delete()
    assert kept(b) == [40] and [obj for obj in bpy.data.objects if obj.type == "CURVE"] == [b]
