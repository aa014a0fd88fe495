"""Layers stand on the ground, and make room in it."""

import bpy
import numpy as np
import pytest
from pytest import approx

from support.forza import SUMMER, WINTER, Material, Model, Record, Texture, Track, quad, wall
from support.scene import drawn, import_track, origin, select
from support.styles import bar, boxes, built, extent, heights, lay, line, mesh_object, poly, status, terrain
from tools.in_blender.session import addon


def hill(x, y):
    return 6 * np.exp(-(((x - 50) / 18) ** 2)) + 0.3 * y


def corners(shown):
    return np.unique(shown.points.reshape(-1, 3), axis=0)


def strip(width):
    return mesh_object("Strip", [(0, -width / 2, 0), (0, width / 2, 0)], edges=[(0, 1)])


def extrude(curve, profile):
    bpy.ops.trackside.extrude(curve=curve.name, profile=profile.name)
    return curve.trackside_style.layers[-1]


def test_each_layer_and_each_post_stands_on_the_scenes_ground_under_itself():
    ground, curve = terrain(hill), poly([(0, 0, 0), (60, 0, 0), (100, 10, 0)])
    kerb = boxes("Kerb", ((0, -0.01, 0), (4, 0.01, 0.25)), ((1.99, 1.99, 0), (2.01, 2.01, 0.25)))
    kerb.vertex_groups.new(name="rigid").add(range(8, 16), 1, "REPLACE")
    lay(curve, kerb).side_offset = 8
    lay(curve, boxes("Post", ((-0.01, -0.01, 0), (0.01, 0.01, 0.25)))).side_offset = -6
    curve.trackside_style.conform = True
    points = corners(built(curve))[::5]
    above = points[:, 2] - heights(drawn(only=lambda obj: obj == ground), points)
    assert np.minimum(np.abs(above), np.abs(above - 0.25)).max() < 0.02 and not status(curve).warnings


def test_the_terrain_of_every_imported_region_comes_before_what_lies_on_it(tmp_path):
    track = Track()
    for x in (0, 600):
        track.terrain(Model([quad(Material("environment", name="grass"), (x, 5, 0), 100)]))
    game = track.write(tmp_path)
    for region in ((0, 0, 100, 100), (600, 0, 700, 100)):
        import_track(game, region=region, seasons={"SUMMER"})
    bpy.data.collections["Terrain"].name = "Land"
    boxes("Tarpaulin", (-origin() + (0, 0, 5.9), -origin() + (700, 100, 6)))
    for x in (20, 620):
        lay(curve := poly(np.array([(x, 50, 7), (x + 40, 50, 7)]) - origin()), bar())
        curve.trackside_style.conform = True
        assert extent(built(curve))[:, 2] == approx((5, 6), abs=0.01)


@pytest.mark.parametrize("kind", ["extrusion", "module"])
def test_a_wide_layer_drapes_across_its_width(kind):
    def valley(x, y):
        return 0.05 * y**2 + 0.1 * x

    terrain(valley, xs=(-2, 12), ys=(-6, 6), step=0.5)
    curve = line(10)
    pad = mesh_object("Pad", [(0, -4, 0), (5, -4, 0), (5, 4, 0), (0, 4, 0)], [(0, 1, 2, 3)])
    layer = extrude(curve, pad) if kind == "extrusion" else lay(curve, pad, forward="X")
    curve.trackside_style.conform, curve.trackside_style.height_offset, layer.stance = True, 0.05, "DRAPE"
    shown = built(curve)
    x, y, z = shown.points.mean(axis=1).T
    assert np.ptp(y) > 7 and z == approx(valley(x, y) + 0.05, abs=0.015)
    slopes = -shown.normals[..., 1] / shown.normals[..., 2]
    assert slopes == approx(0.1 * shown.points[..., 1], abs=0.03)


def test_a_conformed_railway_keeps_its_rails_on_its_sleepers():
    terrain(lambda x, y: 0.3 * y)
    bpy.ops.trackside.style_preset(curve=(curve := line(10)).name, preset="RAILWAY")
    level = extent(built(curve))
    curve.trackside_style.conform = True
    assert extent(built(curve)) == approx(level, abs=1e-4)


def lay_by():
    """A level pad, 6 m wide, in a slope of 30% that is made of triangles 20 m across."""
    ground = terrain(lambda x, y: 0.3 * y, step=20, ys=(-40, 40))
    pad = poly([(30, 0, 0), (70, 0, 0)], "Pad")
    extrude(pad, strip(6)).extrusion.press = True
    return ground, pad


def ground_at(ground, *ys):
    bpy.context.view_layer.update()
    return heights(drawn(only=lambda obj: obj == ground), [(47.3, y) for y in ys])


def test_an_extrusion_presses_the_terrain_to_its_edges_with_a_smooth_shoulder():
    ground, pad = lay_by()
    bridge = boxes("Bridge", ((45, -30, 9), (50, 30, 10)))
    across = np.linspace(-10, 10, 81)
    pressed = ground_at(ground, *across)
    assert pressed[np.abs(across) <= 3] == approx(-0.02, abs=0.01)
    assert pressed[np.abs(across) >= 8] == approx(0.3 * across[np.abs(across) >= 8], abs=0.01)
    assert np.abs(np.diff(pressed, 2)).max() < 0.15, "no step and no crease"
    assert extent(drawn(only=lambda obj: obj == bridge))[:, 2] == approx((9, 10))
    assert len(ground.data.vertices) == 40 and set(drawn(only=lambda obj: obj == ground).materials) == {"Terrain"}

    fence = poly([(40, 3.2, 0), (60, 3.2, 0)], "Fence")
    lay(fence, bar())
    fence.trackside_style.conform = pad.trackside_style.conform = True
    assert extent(built(fence))[0, 2] == approx(0, abs=0.05)
    pad.trackside_style.height_offset = 1
    assert extent(built(fence))[0, 2] == approx(1, abs=0.05), "it follows in the same update"
    for _ in range(3):
        assert extent(built(pad))[:, 2] == approx(1, abs=1e-3), "the pad does not climb on its own work"


def test_a_hill_that_stands_on_a_sea_bed_is_stood_on_and_pressed_and_its_water_is_not():
    ground, pad = lay_by()
    terrain(lambda x, y: -3, "Sea Bed", step=20, ys=(-40, 40))
    water = terrain(lambda x, y: -0.5, "Water", step=20, ys=(-40, 40))
    pad.location.y = 10
    lay(fence := poly([(0, 25, 0), (100, 25, 0)], "Fence"), bar())
    fence.trackside_style.conform = True
    assert extent(built(fence))[0, 2] == approx(7.5, abs=1e-3)
    assert ground_at(ground, 7.5, 10, 12.5) == approx(-0.02, abs=0.01) and not water.modifiers


@pytest.mark.parametrize("how", ["off", "layer", "style", "delete", "apply", "copy"])
def test_pressing_is_undone_when_the_layer_goes(how, tmp_path):
    lay_by()
    bpy.context.view_layer.update()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lay-by.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lay-by.blend"))
    ground, pad = bpy.data.objects["Terrain"], bpy.data.objects["Pad"]
    select(pad)
    if how == "off":
        pad.trackside_style.layers[0].enabled = False
    elif how == "layer":
        bpy.ops.trackside.edit_style_list(rows="LAYERS", action="REMOVE")
    elif how == "copy":
        bpy.ops.object.duplicate()
        bpy.context.active_object.location = (0, 20, 5)
    else:
        {"style": bpy.ops.trackside.remove_style, "delete": bpy.ops.object.delete}.get(
            how, bpy.ops.trackside.apply_style
        )()
    expected = {"apply": (-0.02, 6), "copy": (-0.02, 4.98)}.get(how, (0.6, 6))
    assert ground_at(ground, 2, 20) == approx(expected, abs=0.01)
    assert len(ground.modifiers) == {"apply": 1, "copy": 2}.get(how, 0)


def test_a_layer_clears_the_tracks_props_in_every_season_until_it_goes(tmp_path):
    track = Track()
    looks = {
        season: Material("environment", name=name, DiffAlphaTex_A=track.texture(Texture.of(colour)))
        for season, name, colour in ((SUMMER, "leaf", (0, 1, 0)), (WINTER, "snow", (1, 1, 1)))
    }
    rows = {"bush": [(10, 0, 50), (20, 0, 50), (20, 0, 60), (30, 9, 50)], "pole": [(40, 0, 50)]}
    for name, places in rows.items():
        track.place(track.template(name, Model([wall(looks)]), category="PROPS"), [Record(at) for at in places])
    import_track(track.write(tmp_path), region=(0, 0, 100, 100))
    first = drawn("Winter").points.reshape(-1, 3).min(axis=0) - origin()
    curve = poly([first, first + np.array([45, 0, 0])])
    layer = lay(curve, bar())

    def props():
        bpy.context.view_layer.update()
        return [len(drawn(season, only=lambda obj: "trackside_track" in obj)) / 16 for season in ("Summer", "Winter")]

    layer.clear = True
    assert props() == [2, 2], "one stands beside it, and one on a bank above it"
    curve.location.y += 10
    assert props() == [4, 4]
    layer.enabled = False
    assert props() == [5, 5] and not any("Clear" in each.name for obj in bpy.data.objects for each in obj.modifiers)


def test_a_reopened_import_is_updated_under_pressed_terrain(tmp_path):
    track = Track()
    looks = {season: Material("environment", name=name) for season, name in ((SUMMER, "grass"), (WINTER, "snow"))}
    for x in (0, 600):
        track.terrain(Model([quad(looks, (x, 5, 0), 100)]))
    track.place(track.template("bush", Model([wall(looks)]), category="PROPS"), [Record((x, 5, 50)) for x in (23, 70)])
    import_track(game := track.write(tmp_path), region=(0, 0, 100, 100), seasons={"SUMMER"})
    pad = poly(np.array([(20, 50, 6), (30, 50, 6)]) - origin(), "Pad")
    bpy.ops.trackside.extrude(curve=pad.name, profile=boxes("Slab", ((0, -2, -0.1), (1, 2, 0))).name)
    pad.trackside_style.layers[0].extrusion.press = pad.trackside_style.layers[0].clear = True
    built(pad)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lay-by.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lay-by.blend"))
    import_track(game, region=(0, 0, 700, 100), seasons={"SUMMER", "WINTER"})
    for season in ("Summer", "Winter"):
        grass = drawn(season, only=lambda obj: "trackside_track" in obj)
        assert heights(grass, [(25, 50), (25, 80), (650, 50)]) == approx((6, 5, 5), abs=0.15)


def test_making_room_is_no_edit_to_the_track(tmp_path):
    track = Track()
    track.place(track.template("bush", Model([wall(Material("environment"))]), category="PROPS"), [Record((10, 0, 50))])
    import_track(track.write(tmp_path), region=(0, 0, 100, 100), seasons={"SUMMER"})
    (bush,) = (obj for obj in bpy.context.view_layer.objects if obj.type == "MESH")
    first = drawn().points.min(axis=(0, 1)) - origin()
    lay(curve := poly([first, first + np.array([20, 0, 0])]), bar()).clear = True
    built(curve)
    assert not len(drawn(only=lambda obj: obj == bush))
    dresser = addon("scene.dressing").Dresser(placer=None, models=[], sets_unknown_ranges=False)
    assert not dresser.is_edited(bush)
    bush.modifiers.new("Mine", "WELD")
    assert dresser.is_edited(bush)
