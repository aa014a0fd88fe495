"""Re-laying imported runs and scatters."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector
from pytest import approx

from support.forza import SUMMER, WINTER, Curve, Material, Model, Record, Texture, Track, quad, wall
from support.scene import SEASONS, column, depsgraph, drawn, hosts, import_track, origin, select
from support.styles import bar, built, extent, gaps, lay, line, through
from tools.in_blender import session
from tools.in_blender.session import addon

RADIUS, TURN, PIECES = 20, 2 * np.arcsin(0.1), 8


def on_arc(piece):
    """In the game's frame. Each piece spans a chord of 4 m in plan, and climbs."""
    return np.array([50 + RADIUS * np.sin(piece * TURN), 3 + 0.1 * piece, 50 - RADIUS * np.cos(piece * TURN)])


def tint(piece):
    return (10 * piece + 10,) * 4


def bent_record(piece):
    handles = [(on_arc(at + 1e-4) - on_arc(at - 1e-4)) / 6e-4 for at in (piece, piece + 1)]
    start, end = on_arc(piece), on_arc(piece + 1)
    return Record.along(Curve.bezier(start, start + handles[0], end - handles[1], end), variation=tint(piece))


def rigid_record(piece):
    along = on_arc(piece + 1) - on_arc(piece)
    along /= np.linalg.norm(along)
    up = np.cross(np.cross(along, (0, 1, 0)), along)
    return Record(on_arc(piece), along, up / np.linalg.norm(up), variation=tint(piece))


def barrier(tmp_path, record, spacing=1, **flags):
    """Imports a barrier that is white in winter, and returns the object that shows it in summer."""
    track = Track()
    looks = {
        season: Material("environment", name=name, DiffAlphaTex_A=track.texture(Texture.of(colour)), **flags)
        for season, name, colour in ((SUMMER, "steel", (0.2, 0.4, 0.6)), (WINTER, "snow", (1, 1, 1)))
    }
    track.place(track.template("rail", Model([wall(looks)])), [record(k * spacing) for k in (3, 0, 7, 5, 1, 2, 6, 4)])
    import_track(track.write(tmp_path), region=(0, 0, 100, 100))
    return next(obj for obj in bpy.context.view_layer.objects if obj.type == "MESH")


def distinct(shown):
    return np.unique(shown.points.reshape(-1, 3), axis=0)


def tints(layer="Summer"):
    """Those of everything that renders, wherever it keeps them."""
    meshes = [
        (obj.evaluated_get(depsgraph(layer)) if obj in hosts() else obj).data
        for obj in bpy.context.scene.view_layers[layer].objects
        if obj.type == "MESH" and not obj.hide_render
    ]
    return np.unique(
        np.vstack([column(m.attributes["trackside_variation"].data, "vector", 3) for m in meshes]).round(4), axis=0
    )


KINDS = {"bent": (bent_record, {"SplineDeform": True, "VertexSkew": True}), "rigid": (rigid_record, {})}


@pytest.mark.parametrize("kind", KINDS)
def test_one_click_gives_a_clean_curve_with_the_same_look_in_every_season(tmp_path, kind):
    original = barrier(tmp_path, KINDS[kind][0], **KINDS[kind][1])
    before, tinted = {season: drawn(season) for season in SEASONS}, tints()
    assert set(before["Winter"].materials) != set(before["Summer"].materials) and len(tinted) == PIECES
    select(original)
    bpy.ops.trackside.relay()
    curve = bpy.context.active_object
    assert len(curve.data.splines[0].bezier_points) <= 4
    assert curve.trackside_style.layers[0].modules.shape == {"bent": "BEND", "rigid": "RIGID"}[kind]
    for season in SEASONS:
        after = drawn(season)
        assert len(after) == len(before[season]) == len(built(curve, season))
        assert set(after.materials) == set(before[season].materials)
        assert gaps(distinct(after), distinct(before[season])).max() < 0.02
    assert tints() == approx(tinted, abs=2e-4)
    assert len(curve.children) == 2 and curve.children[0].data == curve.children[1].data
    assert original.hide_render and original.hide_viewport

    bpy.ops.trackside.restore_original()
    assert len(drawn("Winter")) == 2 * len(before["Winter"])


@pytest.mark.parametrize("skew", [False, True])
def test_a_run_moves_to_a_drawn_curve_with_its_upright_flag(tmp_path, skew):
    original, curve = barrier(tmp_path, bent_record, SplineDeform=True, VertexSkew=skew), line(20)
    curve.rotation_euler.y = -np.arcsin(0.6)
    select(curve, original)
    bpy.ops.trackside.relay()
    shown = drawn("Winter")
    assert len(shown) == 5 * 16 == len(built(curve, "Winter"))
    assert (extent(shown) - origin())[:, ::2] == approx(
        np.array([(0, 0), (16, 13)] if skew else [(-0.6, 0), (16, 12.8)]), abs=1e-3
    )


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_pieces_selected_in_edit_mode_are_taken(tmp_path, kind):
    original = barrier(tmp_path, KINDS[kind][0], **KINDS[kind][1])
    before = drawn("Winter")
    edited = original.parent or original
    if kind == "bent":
        edited.data.attributes.new(".selection", "FLOAT", "POINT").data.foreach_set(
            "value", np.float32([0, 0, 1, 1, 1, 1, 0, 0, 0])
        )
    else:
        heights = column(edited.data.vertices, "co", 3)[:, 2]
        edited.data.vertices.foreach_set("select", np.isin(heights, np.sort(heights)[2:5]))
    select(edited)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.trackside.relay()
    curve = bpy.context.active_object
    assert len(built(curve, "Winter")) == 3 * 16 and len(drawn("Winter")) == len(before)
    assert gaps(distinct(before), distinct(drawn("Winter"))).max() < 0.02
    bpy.ops.trackside.restore_original()
    assert len(drawn("Winter")) == len(before) + 3 * 16


@pytest.mark.parametrize("rigid", [{4}, {1, 4, 5}])
def test_straight_pieces_that_the_game_stores_as_rigid_are_part_of_their_run(tmp_path, rigid):
    barrier(tmp_path, lambda piece: (rigid_record if piece in rigid else bent_record)(piece), SplineDeform=True)
    select(*bpy.context.view_layer.objects)
    bpy.ops.trackside.relay()
    curve = bpy.context.active_object
    assert len(curve.data.splines) == 1 and len(drawn("Winter")) == len(built(curve, "Winter")) == PIECES * 16


def test_loose_scattered_models_need_a_curve_and_stand_as_points(tmp_path):
    original = barrier(tmp_path, rigid_record, spacing=3)
    with pytest.raises(RuntimeError, match="do not stand end to end; select a curve as well"):
        bpy.ops.trackside.relay(source=original.name)
    assert not original.hide_render
    curve = line(20)
    bpy.ops.trackside.relay(source=original.name, curve="Path")
    assert curve.trackside_style.layers[0].modules.shape == "POINT" and len(built(curve)) == 4 * 16


def test_the_picker_offers_the_tracks_modules_and_leaves_the_track_alone(tmp_path):
    original, curve = barrier(tmp_path, bent_record, SplineDeform=True), line(12)
    winter = set(drawn("Winter").materials)
    ((label, offered),) = addon("styles.library").track_modules(bpy.context.scene).items()
    assert label.startswith("Run: rail")
    bpy.ops.trackside.pick_module(curve="Path", module=offered.name)
    assert set(built(curve, "Winter").materials) == winter and len(drawn("Winter")) == (PIECES + 3) * 16
    other = line(8, "Other")
    assert lay(other, original).modules.sources[0].source == curve.trackside_style.layers[0].modules.sources[0].source


def test_a_re_laid_barrier_survives_saving(tmp_path):
    bpy.ops.trackside.relay(source=barrier(tmp_path, bent_record, SplineDeform=True).name)
    name, winter = bpy.context.active_object.name, set(drawn("Winter").materials)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "laid.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "laid.blend"))
    bpy.data.objects[name].trackside_style.layers[0].trim_end = 8
    shown = built(bpy.data.objects[name], "Winter")
    assert len(shown) == 6 * 16 and set(shown.materials) == winter


@pytest.mark.parametrize("partly", [False, True])
@pytest.mark.parametrize("how", ["remove", "delete", "join"])
def test_the_original_comes_back_after_its_curve_or_style_is_gone(tmp_path, how, partly):
    original = barrier(tmp_path, bent_record, SplineDeform=True)
    selection = original.parent.data.attributes.new(".selection", "FLOAT", "POINT")
    selection.data.foreach_set("value", np.float32([0, 0, 1, 1, 1, 1, 0, 0, 0]))
    bpy.ops.trackside.relay(source=original.name, selected_only=partly)
    curve, replaced = bpy.context.active_object, addon("styles.replaced")
    assert not replaced.abandoned()
    if how == "remove":
        bpy.ops.trackside.remove_style()
    elif how == "delete":
        bpy.ops.object.delete()
        assert replaced.abandoned()
        bpy.ops.trackside.restore_original()
    else:
        survivor = line(8)
        lay(survivor, original)
        survivor.trackside_style.replaces = "0" * 32
        bpy.ops.trackside.join_curves(curve="Path", other=curve.name)
        bpy.ops.trackside.restore_original(curve="Path")
    bpy.context.view_layer.update()
    assert len(drawn(only=lambda obj: obj == original)) == PIECES * 16 and not replaced.abandoned()


@pytest.mark.parametrize("kind", ["Object", "Collection"])
def test_an_appended_barrier_shows_one_season(tmp_path, kind):
    bpy.ops.trackside.relay(source=barrier(tmp_path, bent_record, SplineDeform=True).name)
    curve, home = bpy.context.active_object, bpy.data.collections.new("Verge")
    bpy.context.scene.collection.children.link(home)
    home.objects.link(curve)
    bpy.context.scene.collection.objects.unlink(curve)
    curve.name = "Verge"
    bpy.context.view_layer.update()
    for season in [child for child in bpy.context.scene.collection.children if child.name.startswith("Styles")]:
        home.children.link(season)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "laid.blend"))
    session.reset()
    bpy.ops.wm.append(directory=f"{tmp_path}/laid.blend/{kind}", filename="Verge", instance_collections=False)
    bpy.context.view_layer.update()
    assert len(drawn()) == PIECES * 16 and all("steel" in name for name in drawn().materials)


@pytest.mark.parametrize("with_curve", [False, True])
def test_terminals_selected_with_a_run_are_its_caps(tmp_path, with_curve):
    track = Track()
    rail = track.template("rail", Model([wall(Material("environment", name="steel", SplineDeform=True))]))
    track.place(rail, [bent_record(piece) for piece in range(PIECES)])
    for name, pieces in (("terminal", (PIECES, 14, 17)), ("sign", (19, 21, 24))):
        model = Model([wall(Material("environment", name=name))])
        track.place(track.template(name, model), [rigid_record(piece) for piece in pieces])
    import_track(track.write(tmp_path), region=(0, 0, 100, 100))
    imported = [obj for obj in bpy.context.view_layer.objects if obj.type == "MESH"]
    select(*([line(40)] if with_curve else []), *imported)
    bpy.ops.trackside.relay()
    curve = bpy.context.active_object
    (layer,) = curve.trackside_style.layers
    roles = [(row.role, row.forward) for row in layer.modules.sources]
    assert roles == [("PIECE", "X"), ("END_CAP", "X")]
    assert len(built(curve)) == (10 if with_curve else PIECES + 1) * 16
    assert len(drawn(only=lambda obj: obj.parent != curve)) == 5 * 16


@pytest.mark.parametrize("how", ["selected", "named", "eyedropper"])
@pytest.mark.parametrize("kind", ["scatter", "single"])
def test_an_imported_fence_is_laid_at_its_size_with_its_materials(tmp_path, kind, how):
    fence, curve = barrier(tmp_path, rigid_record), line(24)
    looks = {season: set(drawn(season).materials) for season in SEASONS}
    model = addon("scene.scatters").model_of(fence)
    height, twins = np.ptp(column(model.data.vertices, "co", 3)[:, 2]), addon("styles.library").seasonal_set(fence)
    if kind == "single":
        twins = addon("scene.scatters").make_editable(fence.data, np.arange(PIECES) == 0)
        bpy.context.view_layer.update()
        fence = next(obj for obj in twins if obj.name in bpy.context.view_layer.objects)
    else:
        # One instance of another size must not count.
        matrix = fence.data.attributes["trackside_matrix"].data[0]
        matrix.value = matrix.value @ Matrix.Scale(5, 4)
    for obj in twins:
        obj.scale = (2, 2, 2)
    if how == "selected":
        select(curve, fence)
        bpy.ops.trackside.lay()
    elif how == "named":
        lay(curve, fence)
    else:
        lay(curve, bar()).modules.sources[0].source = fence
    assert len(built(curve)) == 3 * 16 and np.ptp(extent(built(curve))[:, 2]) == approx(2 * height, abs=1e-3)
    assert {season: set(built(curve, season).materials) for season in SEASONS} == looks
    curve.data.splines[0].points[1].co.x = 40
    assert len(built(curve)) == 5 * 16


def test_a_picked_scatter_is_a_cap(tmp_path):
    fence = barrier(tmp_path, rigid_record)
    cap = lay(curve := line(24), bar()).modules.sources.add()
    cap.role, cap.source = "END_CAP", fence
    shown = built(curve, "Winter")
    own = shown.points[shown.materials != "Bar"] - origin()
    assert len(own) == 16 and (own[..., 0].min(), own[..., 0].max()) == approx((20, 24), abs=1e-3)


def straight(piece, z=50):
    start, end = np.array([10 + 4 * piece, 0, z]), np.array([14 + 4 * piece, 0, z])
    return Record.along(Curve.bezier(start, (2 * start + end) / 3, (start + 2 * end) / 3, end))


@pytest.mark.parametrize("step", [1, -1])
def test_on_a_curve_drawn_either_way_it_takes_the_place_of_the_original(tmp_path, step):
    original = barrier(tmp_path, bent_record, SplineDeform=True, VertexSkew=True)
    module = addon("scene.runs").module_of(original).data
    # Lopsided along and across, as a rail with a post at its start is.
    module.vertices[0].co += Vector((0, 0.5, 0.5))
    before, path = drawn("Winter"), original.parent
    path.data.attributes.new(".selection", "FLOAT", "POINT").data.foreach_set("value", np.float32(np.arange(9) < 5))
    curve = through(lambda u: on_arc(u * step)[[0, 2, 1]] - origin(), sorted(np.arange(5.0) * step))
    bpy.ops.trackside.relay(source=original.name, curve=curve.name, selected_only=True)
    after = drawn("Winter")
    assert len(built(curve, "Winter")) == 4 * 16 and len(after) == len(before)
    assert gaps(distinct(after), distinct(before)).max() < 0.02


def test_one_click_takes_one_barrier_across_paths_and_rigid_pieces_with_its_terminals(tmp_path):
    track = Track()
    rail = track.template("rail", Model([wall(Material("environment", name="steel", SplineDeform=True))]))
    rigid = {60, 61, 149}
    records = [Record((10 + 4 * piece, 0, 50)) if piece in rigid else straight(piece) for piece in range(150)]
    far = [*(straight(piece, z=450) for piece in range(3)), Record((22, 0, 450))]
    track.place(rail, records + far)
    for name, places in (("start", [(6, 0, 50)]), ("end", [(610, 0, 50), (26, 0, 450)])):
        track.place(track.template(name, Model([wall(Material("environment", name=name))])), list(map(Record, places)))
    game = track.write(tmp_path)
    for region in ((0, 0, 400, 500), (400, 0, 700, 500)):
        import_track(game, region=region, seasons={"SUMMER"})
    before = drawn()
    assert len({host.parent for host in hosts()}) > 1
    bpy.ops.trackside.select_barrier(location=np.array([100, 50, 0.5]) - origin())
    bpy.ops.trackside.relay()
    (curve,) = (obj for obj in bpy.data.objects if obj.type == "CURVE")
    (layer,) = curve.trackside_style.layers
    assert len(curve.data.splines) == 1 and len(built(curve)) == 152 * 16
    assert sorted(row.role for row in layer.modules.sources) == ["END_CAP", "PIECE", "START_CAP"]
    after = drawn()
    assert len(after) == len(before) and gaps(distinct(after), distinct(before)).max() < 0.01
    bpy.ops.trackside.remove_style()
    assert len(drawn()) == len(before)


@pytest.mark.parametrize("swell", [0.009, 0.3])
def test_a_tall_wall_keeps_its_height_to_a_centimetre(tmp_path, swell):
    track = Track()
    rail = track.template("wall", Model([wall(Material("environment", name="stone", SplineDeform=True))]))
    track.place(rail, [straight(piece) for piece in range(20)])
    import_track(track.write(tmp_path), region=(0, 0, 100, 100), seasons={"SUMMER"})
    (host,) = hosts()
    addon("scene.runs").module_of(host).data.transform(Matrix.Diagonal((1, 1, 12, 1)))
    ups = np.outer(swell * np.sin(np.arange(21) / 5) ** 2, (0, 0, 1))
    host.parent.data.attributes["trackside_up"].data.foreach_set("vector", np.float32(ups).ravel())
    host.parent.data.update_tag()
    before = drawn()
    bpy.ops.trackside.relay(source=host.name)
    assert np.ptp(before.points[..., 2]) > 12 and gaps(distinct(before), distinct(drawn())).max() < 0.015


def props_on_grass(tmp_path, lift, grass=True, **axes):
    """Two poles that reach 3 m either way from their origins, which are `lift` above the ground."""
    track, look = Track(), Material("environment", name="steel")
    if grass:
        track.terrain(Model([quad(Material("environment", name="grass"), (0, 5, 0), 100)]))
    pole = wall(look, x=(-3, 3), y=(-0.1, 0.1)) if axes else wall(look, x=(-0.1, 0.1), y=(-3, 3))
    records = [Record((x, 5 + lift, 50), **axes) for x in (20, 60)]
    track.place(track.template("pole", Model([pole]), category="PROPS"), records)
    import_track(track.write(tmp_path), region=(0, 0, 100, 100), seasons={"SUMMER"})
    return next(obj for obj in bpy.context.view_layer.objects if addon("scene.scatters").model_of(obj))


def span_of(curve):
    return extent(built(curve))[:, 2] - origin()[2]


@pytest.mark.parametrize(
    ("lift", "options", "foot"),
    [
        (3, {}, 0),
        (1, {}, -2),
        (0, {}, -3),
        (0, {"grass": False}, 0),
        (3, {"x_axis": (0, 1, 0), "y_axis": (-1, 0, 0)}, 0),
    ],
)
def test_a_model_stands_on_the_curve_as_it_does_in_the_track(tmp_path, lift, options, foot):
    pole = props_on_grass(tmp_path, lift, **options)
    laid, picked, offered, relaid = curves = [line(50, name) for name in "ABCD"]
    lay(laid, pole)
    layer = lay(picked, bar())
    layer.modules.shape, layer.modules.sources[0].source = "POINT", pole
    bpy.ops.trackside.pick_module(curve=offered.name, module=pole.name)
    select(pole, relaid)
    bpy.ops.trackside.relay()
    for curve in curves:
        assert span_of(curve) == approx((foot, foot + 6), abs=0.01), curve.name


def test_a_raised_model_stays_raised_through_an_update(tmp_path):
    lay(curve := line(50), props_on_grass(tmp_path, 3))
    import_track(tmp_path / "media", region=(0, 0, 100, 100), seasons={"SUMMER", "WINTER"}, texture_limit=64)
    assert span_of(curve) == approx((0, 6), abs=0.01)


def test_a_script_that_says_how_to_lay_a_model_keeps_its_origin_on_the_curve(tmp_path):
    pole = props_on_grass(tmp_path, 3)
    shaped, loaded, relaid, asked = (line(50, name) for name in "ABCD")
    lay(shaped, pole, shape="POINT")
    lay(asked, pole, shape="POINT", stand=True)
    layers = [{"modules": {"shape": "point", "sources": [{"source": pole.name}]}}]
    (tmp_path / "old.json").write_text(json.dumps({"version": 1, "layers": layers}))
    bpy.ops.trackside.load_style(curve=loaded.name, filepath=str(tmp_path / "old.json"))
    bpy.ops.trackside.relay(curve=relaid.name, source=pole.name)
    assert [span_of(curve)[0] for curve in (shaped, loaded, relaid, asked)] == approx([-3, -3, -3, 0], abs=0.01)
