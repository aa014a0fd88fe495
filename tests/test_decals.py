"""Decal splines and PNG masks, through the operators."""

import bpy
import numpy as np
import pytest
from PIL import Image

from support.forza import SUMMER, WINTER, Material, Model, Record, Texture, Track, wall
from support.panels import draw
from support.scene import SEASONS, drawn, import_track, select
from support.styles import boxes, built, gaps, line, mesh_object, poly, setting_names, status, through
from tools.in_blender.session import addon

ops = bpy.ops.trackside


def decals(curve, material="", **options):
    """Returns the new layer's decal settings."""
    assert ops.decals(curve=curve.name, material=material, **options) == {"FINISHED"}
    return curve.trackside_style.layers[-1].decals


def add_component(curve):
    ops.edit_style_list(curve=curve.name, rows="COMPONENTS", action="ADD")
    return curve.trackside_style.layers[-1].decals.components[-1]


def over(shown, points):
    """For each point in plan, the height and the UV of every triangle that holds it."""
    found = []
    for point in points:
        corners = shown.points[..., :2] - point
        ahead, behind = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
        shares = ahead[..., 0] * behind[..., 1] - ahead[..., 1] * behind[..., 0]
        inside = (shares > 0).all(axis=1)
        values = np.concatenate([shown.points[inside][..., 2:], shown.uvs[inside]], axis=2)
        found.append((values * shares[inside][..., None]).sum(axis=1) / shares[inside].sum(axis=1)[:, None])
    return found


def test_a_hundred_metres_takes_seventeen_decals():
    curve, material = line(100), bpy.data.materials.new("Paint")
    decals(curve, "Paint", spacing=2)
    shown = built(curve)
    assert np.allclose(
        shown.points.reshape(17, 6, 3).mean(axis=1), [(x, 0, 0.0176) for x in range(2, 99, 6)], atol=1e-5
    )
    assert set(shown.materials) == {material.name} and np.allclose(shown.normals, (0, 0, 1))
    assert not curve.children[0].visible_shadow and not status(curve).warnings

    with pytest.raises(RuntimeError, match='There is no material named "Lost"'):
        ops.decals(curve=curve.name, material="Lost")
    assert len(curve.trackside_style.layers) == 1


def test_weights_share_out_ten_thousand_decals():
    curve = line(10_000)
    own = decals(curve, length=1)
    own.components[0].weight, own.order = 0.8, "RANDOM"
    for name, weight in (("B", 0.4), ("C", 0.1)):
        component = add_component(curve)
        component.material, component.weight = bpy.data.materials.new(name), weight

    def shares():
        materials = built(curve).materials
        return [100 * (materials == name).mean() for name in ("Road Line", "B", "C")]

    assert shares() == pytest.approx([61.5, 30.8, 7.7], abs=2)
    for component in own.components:
        component.weight = 0
    assert shares() == pytest.approx([33.3] * 3, abs=2)


def test_an_atlas_is_kept_in_step_and_gives_the_width():
    first, second = line(4), poly([(0, 50, 0), (4, 50, 0)], "Second")
    image = bpy.data.images.new("Atlas", 64, 256)
    own = decals(first, image=image.name).components[0]
    own.rows, own.columns, own.frame = 4, 2, 3
    shown = built(first)
    assert [shown.uvs.min(axis=(0, 1)).tolist(), shown.uvs.max(axis=(0, 1)).tolist()] == [[0.5, 0.5], [1, 0.75]]
    assert np.ptp(shown.points[..., 1]) == pytest.approx(2)

    other = decals(second, image=image.name).components[0]
    assert (other.material, other.rows, other.columns) == (own.material, 4, 2)
    other.frame = 99
    assert other.frame == 7
    other.rows = 1
    assert (own.rows, own.frame, other.frame) == (1, 1, 1)
    assert built(first).uvs[..., 1].max() == 1


def test_generated_materials_are_shared_and_go_with_their_last_user():
    first, second = line(30), poly([(0, 9, 0), (30, 9, 0)], "Second")
    for curve in (first, second):
        ops.style_preset(curve=curve.name, preset="ARROWS")
    own = bpy.data.materials.new("Mine")
    assert sorted(bpy.data.materials.keys()) == ["Mine", "Road Arrows"] and bpy.data.images["Road Arrows"].packed_file
    ops.remove_style(curve=first.name)
    assert "Road Arrows" in bpy.data.materials
    second.trackside_style.layers[0].decals.components[0].material = own
    built(second)
    assert bpy.data.materials.keys() == ["Mine"] and not bpy.data.images

    decals(first)
    bpy.data.objects.remove(first)
    bpy.context.view_layer.update()
    assert bpy.data.materials.keys() == ["Mine"]


def test_a_copy_of_a_generated_material_is_the_artists():
    first, second = line(30), poly([(0, 9, 0), (30, 9, 0)], "Second")
    image = bpy.data.images.new("Logo", 8, 8)
    made = decals(first, image=image.name).components[0].material
    made.copy().name = "A Copy"
    assert decals(second, image=image.name).components[0].material == made
    for curve in (first, second):
        ops.remove_style(curve=curve.name)
    assert bpy.data.materials.keys() == ["A Copy"]


def test_pasting_brings_back_the_material_of_an_image():
    curve, image = line(30), bpy.data.images.new("Logo", 8, 8)
    decals(curve, image=image.name)
    ops.copy_style(curve=curve.name)
    ops.remove_style(curve=curve.name)
    assert not bpy.data.materials
    ops.paste_style(curve=curve.name)
    assert curve.trackside_style.layers[0].decals.components[0].material.node_tree.nodes.active.image == image


def heights(curve):
    """Of the curve's decals, in millimetres."""
    bpy.context.view_layer.update()
    shown = drawn(only=lambda obj: obj.parent == curve and not obj.visible_shadow)
    return {round(1000 * float(height), 1) for height in shown.points[..., 2].ravel()}


@pytest.mark.parametrize("name", ["A", "Z"])
def test_decals_lie_on_an_extruded_road_and_follow_it(name):
    road, paint, profile = line(20, "Road"), line(20, name), boxes("Slab", ((0, -3, 0), (1, 3, 0.3)))
    profile.hide_render = True
    decals(paint)
    ops.extrude(curve=road.name, profile=profile.name)
    decals(road)
    road.trackside_style.layers[1].side_offset = 2
    assert heights(paint) == heights(road) == {317.6}
    road.location.z = 0.5
    assert heights(paint) == heights(road) == {817.6}
    road.trackside_style.layers[0].height_offset = 0.1
    assert heights(paint) == heights(road) == {917.6}
    ops.apply_style(curve=road.name)
    paint.location.y = 0.1
    assert heights(paint) == {917.6}


def test_decals_leave_a_road_that_is_removed():
    road, paint, profile = line(20, "Road"), line(20), boxes("Slab", ((0, -3, 0), (1, 3, 0.3)))
    profile.hide_render = True
    ops.extrude(curve=road.name, profile=profile.name)
    decals(paint)
    assert heights(paint) == {317.6}
    bpy.data.objects.remove(road)
    assert heights(paint) == {17.6}


@pytest.mark.parametrize("switch", ["hide_render", "exclude"])
def test_a_collection_that_is_not_rendered_is_no_ground(switch):
    slab, collection = boxes("Slab", ((-1, -3, 0), (21, 3, 0.3))), bpy.data.collections.new("Blockout")
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(slab)
    collection.objects.link(slab)
    curve = line(20)
    decals(curve)
    owner = collection if switch == "hide_render" else bpy.context.view_layer.layer_collection.children["Blockout"]
    for hidden, expected in ((False, 317.6), (True, 17.6), (False, 317.6)):
        setattr(owner, switch, hidden)
        assert heights(curve) == {expected}


def test_an_empty_ground_keeps_decals_on_the_curve_without_a_warning():
    boxes("Slab", ((-1, -3, 0), (21, 3, 0.3)))
    curve = line(20)
    decals(curve)
    curve.trackside_style.ground = bpy.data.collections.new("Nothing")
    assert heights(curve) == {17.6} and not status(curve).warnings


def test_decals_lie_on_a_cambered_road_and_follow_it():
    def height(points):
        return 0.06 * points[..., 0] - 0.03 * points[..., 1] ** 2

    plan = np.stack(np.meshgrid(np.arange(0, 41, 2), np.arange(-16, 17) / 4, indexing="ij"), -1).reshape(-1, 2)
    corners = np.arange(len(plan)).reshape(21, 33)[:-1, :-1].ravel()
    road = mesh_object("Road", np.column_stack([plan, height(plan)]), corners[:, None] + (0, 33, 34, 1))
    curve = through(lambda u: (u, np.sin(u / 5), 1.5), np.linspace(1, 39, 10))
    own = decals(curve, spacing=1)
    own.components[0].width = 2
    for lift, raised, expected in (("PAINT", 0, 0.0176), ("PATCH", 0, 0.0078), ("PATCH", -1, -0.9922)):
        own.lift, road.location.z = lift, raised
        shown = built(curve)
        points = np.concatenate([shown.points.reshape(-1, 3), shown.points.mean(axis=1)])
        assert np.abs(points[:, 2] - height(points) - expected).max() < 2e-3


def test_decals_lie_on_the_ground_of_summer_and_not_on_snow():
    for name, height, mask in (("Road", 0, 0b0111), ("Snow", 0.3, 0b1000)):
        square = [(-9, -9, height), (9, -9, height), (9, 9, height), (-9, 9, height)]
        mesh_object(name, square, [range(4)])["trackside_seasons"] = mask
    curve = line(8)
    decals(curve)
    assert np.allclose(built(curve).points[..., 2], 0.0176)


def test_decals_of_different_curves_keep_apart_in_height():
    a, b = line(20, "A"), poly([(10, -10, 0), (10, 10, 0)], "B")
    decals(b), decals(a)

    def lifts():
        return [round(1000 * over(built(curve), [(10.03, 0.07)])[0][0, 0], 1) for curve in (a, b)]

    assert lifts() == [17.6, 18.6]
    a.name = "C"
    assert lifts() == [18.6, 17.6]
    b.location.y = 50
    assert built(a).points[..., 2].max() == pytest.approx(0.0176)


def test_the_tracks_own_material_is_laid_over_the_tracks_own_paint(sample):
    folder, about = sample
    import_track(folder, region=about["region"], seasons={"SUMMER"})
    module = addon("styles.decals")
    name = next(name for name in module.track_materials() if "white_line" in name)
    old = drawn(only=module.is_paint)
    offset = next(c["trackside_origin"][:] for c in bpy.data.collections if "trackside_origin" in c)
    centre = old.points[old.materials == name][40].mean(axis=0)
    curve = poly(np.array([(-1, 0, 0.5), (1, 0, 0.5)]) + centre - offset)
    decals(curve, name, length=2)
    ((new, *_),) = over(built(curve), [centre[:2] + 1e-3])[0]
    assert 0.0008 < new - over(old, [centre[:2] + 1e-3])[0][:, 0].max() < 0.01
    mesh = curve.children[0].data
    read = {node.uv_map for node in bpy.data.materials[name].node_tree.nodes if node.type == "UVMAP"}
    assert read and read <= set(mesh.uv_layers.keys()) and not status(curve).warnings


@pytest.mark.parametrize("active", [0, 1])
def test_split_and_join_change_no_decal(active):
    curve = through(lambda u: (u, 6 * np.sin(u / 9), 0), np.linspace(0, 60, 12))
    ops.style_preset(curve=curve.name, preset="PATCHES")
    own = curve.trackside_style.layers[0].decals
    own.spacing, own.bend = 1.3, True
    curve.trackside_style.layers[0].trim_start, curve.trackside_style.layers[0].trim_end = 3.1, 9
    before = built(curve)
    probes = (before.points[..., :2] * np.array([[0.5], [0.3], [0.2]])).sum(axis=1)

    def assert_unchanged():
        bpy.context.view_layer.update()
        now = drawn()
        assert np.allclose(np.concatenate(over(now, probes)), np.concatenate(over(before, probes)), atol=2e-3)
        assert all(map(len, over(before, now.points.mean(axis=1)[:, :2])))

    ops.split_curve(curve=curve.name, distance=27.5)
    parts = [obj for obj in bpy.data.objects if obj.type == "CURVE"]
    assert len(parts) == 2 and all(len(built(part)) for part in parts)
    assert_unchanged()
    ops.join_curves(curve=parts[active].name, other=parts[1 - active].name)
    assert_unchanged()


def test_restarting_forgets_a_split():
    curve = line(30)
    decals(curve, spacing=2)
    ops.split_curve(curve=curve.name, distance=11)
    second = bpy.data.objects["Path.001"]
    assert built(second).points[..., 0].min() == pytest.approx(12)
    ops.restart_decals(curve=second.name)
    assert built(second).points[..., 0].min() == pytest.approx(11)


@pytest.mark.parametrize("preset", ["DASHED_LINE", "SOLID_LINE", "ARROWS", "PATCHES", "TYRE_MARKS"])
def test_each_preset_has_a_picture_with_alpha(preset):
    curve = line(60)
    ops.style_preset(curve=curve.name, preset=preset)
    assert len(built(curve)) and not status(curve).warnings
    (image,) = bpy.data.images
    alpha = np.array(image.pixels)[3::4]
    assert alpha.min() < 0.3 and alpha.max() > 0.6


def test_the_panel_shows_every_decal_setting():
    curve = line(30)
    decals(curve)
    select(curve)
    panels = (addon("ui.styles.panels").TRACKSIDE_PT_style, addon("ui.styles.decals").TRACKSIDE_PT_style_components)
    assert setting_names("Decals", "Component") - {name for panel in panels for name in draw(panel)} == {"phases"}


def test_a_mask_round_trip_stays_within_a_pixel_and_a_half(tmp_path):
    def course(u):
        return 1000 + u, 15 * np.sin(u / 12), 0 * u

    curve, path, rectangle = through(course, np.linspace(0, 100, 20)), tmp_path / "road.png", (990, -32, 1118, 32)
    ops.export_mask(curve=curve.name, filepath=str(path), rectangle=rectangle, resolution=256, width=3)
    picture = Image.open(path)
    assert picture.size == (256, 128) and picture.getpixel((57, 34)) == 255 and picture.getpixel((57, 94)) == 0
    Image.fromarray(np.array(picture).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    picture.convert("RGB").quantize(4).save(tmp_path / "paletted.png")
    curves, exact = addon("styles.curves"), np.column_stack(course(np.linspace(0, 100, 1500)))
    for name in ("road", "deep", "paletted"):
        ops.import_mask(filepath=str(tmp_path / f"{name}.png"), rectangle=rectangle)
        made = bpy.data.objects[name]
        (found,) = curves.read(made, curves.world_matrix(made))
        for each in (found, found.tidied()):
            points = each.frames(np.linspace(0, each.length(), 800))[:, 0]
            assert max(gaps(points, exact).max(), gaps(exact, points).max()) < 1.5 * 0.5
        assert 2 * found.radius == pytest.approx(3, abs=0.5)

    own = decals(made, length=2)
    own.components[0].width, made.trackside_style.use_radius = 2, True
    assert gaps(built(made).points.reshape(-1, 3), points).max() == pytest.approx(1.5, abs=0.3)


@pytest.mark.parametrize(
    ("size", "message"),
    [((64, 64), "it is blank"), ((9000, 9000), "it is 9000 x 9000 pixels"), (None, "it cannot be read")],
)
def test_a_bad_mask_is_refused_by_name(tmp_path, size, message):
    if size:
        Image.new("1", size).save(tmp_path / "bad.png")
    with pytest.raises(RuntimeError, match=f"bad.png: {message}"):
        ops.import_mask(filepath=str(tmp_path / "bad.png"))
    assert not bpy.data.objects


def test_the_tracks_own_material_follows_the_season(tmp_path):
    track = Track()
    looks = {
        season: Material("environment", name=name, DiffAlphaTex_A=track.texture(Texture.of(colour)))
        for season, name, colour in ((SUMMER, "paint", (1, 1, 0)), (WINTER, "slush", (1, 1, 1)))
    }
    track.place(track.template("mark", Model([wall(looks)])), [Record((90, 0, 90))])
    game = track.write(tmp_path)
    import_track(game, region=(0, 0, 100, 100))
    shown = {season: set(drawn(season).materials) for season in SEASONS}
    decals(curve := line(8), *shown["Summer"])
    assert shown["Summer"] != shown["Winter"]
    assert {season: set(built(curve, season).materials) for season in SEASONS} == shown
    assert len({len(built(curve, season)) for season in SEASONS}) == 1
