"""A drag previews a long curve near the moved point, and ends in exactly what a fresh build gives."""

from itertools import pairwise

import bpy
import numpy as np
import pytest

from support.scene import column
from support.styles import bar, built, gaps, lay, status, terrain, through
from tools.in_blender.session import addon, dragging

LENGTH, MIDDLE = 5000, 19


def long_curve(kind):
    curve = through(lambda x: (x, 10 * np.sin(x / 90), 0), np.arange(0, LENGTH + 1, 100))
    if kind == "DECALS":
        terrain(lambda x, y: 0.02 * y, xs=(-100, LENGTH + 100), ys=(-100, 100), step=100)
        bpy.ops.trackside.decals(curve=curve.name, length=2, spacing=8)
    else:
        lay(curve, bar(length=10), shape=kind)
    assert len(outputs(curve)) > 3
    return curve


def outputs(curve):
    status(curve)
    return list(addon("styles.outputs").owned(curve).values())


def points(curve):
    """Those of each output, in the world."""
    return [column(obj.data.vertices, "co", 3) + np.array(obj.matrix_world.translation) for obj in outputs(curve)]


def contents(curve):
    shown = built(curve)
    return [each.tobytes() for each in (*points(curve), shown.points, shown.normals, shown.uvs)]


def fresh(curve):
    """What a new solver builds into empty meshes."""
    for obj in outputs(curve):
        addon("styles.writing").clear(obj.data)
    addon("styles.live")._on_load()
    curve.update_tag()
    return contents(curve)


def move(curve, by, index=MIDDLE):
    point = curve.data.splines[0].bezier_points[index]
    for name in ("co", "handle_left", "handle_right"):
        getattr(point, name).y += by
    return status(curve).result.layout.is_preview


@pytest.mark.parametrize("kind", ["BEND", "RIGID", "DECALS"])
def test_a_drag_changes_only_what_is_near_until_it_is_released(kind):
    curve = long_curve(kind)
    before, pulled = points(curve), np.add(curve.data.splines[0].bezier_points[MIDDLE].co, (0, 30, 0))
    with dragging():
        assert move(curve, 10) and move(curve, 20)
        during = points(curve)
    (changed,) = (place for place, old in enumerate(before) if not np.array_equal(old, during[place]))
    assert gaps(pulled[None], before[changed])[0] > 25 and gaps(pulled[None], during[changed])[0] < 6
    after = points(curve)
    assert np.array_equal(during[changed], after[changed]) and not np.array_equal(before[-1], after[-1])
    assert not status(curve).result.layout.is_preview and contents(curve) == fresh(curve)


@pytest.mark.parametrize("kind", ["BEND", "DECALS"])
def test_a_script_and_a_cancelled_drag_leave_no_preview(kind):
    curve = long_curve(kind)
    assert not move(curve, 16)
    assert contents(curve) == fresh(curve)
    with dragging():
        assert move(curve, 8, index=0)
        move(curve, -8, index=0)
    assert contents(curve) == fresh(curve)


def test_handles_that_blender_rounds_anew_do_not_count_as_dragged():
    curve = long_curve("BEND")
    before, knots = points(curve), curve.data.splines[0].bezier_points
    with dragging():
        knots[1].handle_left.y += 0.002
        knots[-2].handle_left.y += 0.002
        assert move(curve, 1)
        assert sum(not np.array_equal(old, new) for old, new in zip(before, points(curve), strict=True)) == 1


def test_far_parts_catch_up_when_a_drag_would_leave_them_far_out_of_place():
    curve = long_curve("BEND")
    lay(curve, bar("Post", 0.2), shape="POINT")
    with dragging():
        for _ in range(12):
            move(curve, 90)
            panels = [each for each, obj in zip(points(curve), outputs(curve), strict=True) if obj.data.polygons]
            assert max(gaps(a[-8:], b[:8]).min() for a, b in pairwise(panels)) < 45
    assert contents(curve) == fresh(curve)


def test_a_change_of_style_during_a_drag_reaches_every_part():
    curve = long_curve("BEND")
    with dragging():
        assert move(curve, 10)
        curve.trackside_style.layers[0].height_offset = 5
        assert min(each[:, 2].min() for each in points(curve)) == pytest.approx(5, abs=1e-3)
        assert move(curve, 10)
    assert contents(curve) == fresh(curve)


def test_what_the_artist_did_to_the_outputs_outlasts_a_drag():
    curve, rust = long_curve("BEND"), bpy.data.materials.new("Rust")
    edited = outputs(curve)
    for place, obj in enumerate(edited):
        obj.name, obj.visible_shadow, obj["asset"], obj.data.materials[0] = f"Wall {place}", False, place, rust
        obj.modifiers.new("Soft", "WELD")
    with dragging():
        assert move(curve, 10) and move(curve, 10)
    assert outputs(curve) == edited and set(built(curve).materials) == {"Rust"}
    for place, obj in enumerate(edited):
        assert (obj.name, obj.visible_shadow, obj["asset"]) == (f"Wall {place}", False, place)
        assert obj.modifiers.keys() == ["Soft"]
