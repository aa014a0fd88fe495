"""Importing a region again changes it in place, and keeps what the artist did to it."""

import shutil

import bpy
import numpy as np
import pytest

from support.forza import SUMMER, WINTER, Curve, Material, Model, Record, Texture, Track, quad, wall
from support.scene import (
    DATA,
    SEASONS,
    drawn,
    hosts,
    import_conformance,
    import_track,
    origin,
    report,
    select,
    snapshot,
)
from support.styles import built
from tools.in_blender.session import addon

WHOLE, WEST, EAST = (0, 0, 200, 100), (0, 0, 100, 100), (100, 0, 200, 100)


def plain(name):
    return Material("pylon_cables", name=name, Color=tuple(np.random.default_rng(list(name.encode())).random(4)))


def village(extra=False):
    """Everything has 8 triangles at LOD 0 and 2 at LOD 2. The hut has decals at LOD 0, and is snowy in winter."""
    track = Track()
    picture = track.texture(*(Texture.of((0.5, 0.5, 0.5), size=side) for side in (4, 16)))
    stone = Material("environment", name="stone", DiffAlphaTex_A=picture)
    steel = Material("environment", name="steel", SplineDeform=True, DiffAlphaTex_A=picture)

    def levels(material, decals=(), **options):
        fine = Model([wall(material, cuts=4, **options), *decals])
        return fine, Model([wall(material, cuts=1, **options)], lod=2)

    moss = wall(Material("environmentdeferreddecal", name="moss"), z=0.2, cuts=1)
    fine, coarse = levels({SUMMER: stone, WINTER: plain("snow")}, [moss])
    track.instance("hut", fine, fine, coarse, position=(20, 0, 20))
    track.place(track.template("rock", *levels(stone), category="ROCKS"), [Record((x, 0, 50)) for x in (10, 30, 150)])
    pieces = [Curve.bezier(*((4 * (k + third / 3), 0, 80) for third in range(4))) for k in range(2, 5)]
    track.place(track.template("rail", *levels(steel), box=[(0, 0, 0), (8, 1, 1)]), [*map(Record.along, pieces)])
    # It reaches over the border, and its coarse level has another middle.
    fine, coarse = Model([wall(stone, (60, 140), (0, 2), 5, 4)]), Model([wall(stone, (60, 140), (0, 6), 5, 1)], lod=2)
    track.terrain(fine, fine, coarse)
    if extra:
        track.place(track.template("bench", Model([quad(plain("bench"))]), category="PROPS"), [Record((40, 0, 40))])
    return track


@pytest.fixture
def media(tmp_path):
    return village().write(tmp_path / "game")


def picture():
    """What each season draws: where, with which material and at what texture size."""

    def look(name):
        sizes = [node.image.size[0] for node in bpy.data.materials[name].node_tree.nodes if node.type == "TEX_IMAGE"]
        return name.partition(" (")[0].partition(".")[0], *sizes

    seen = [drawn(season) for season in SEASONS if season in bpy.context.scene.view_layers]
    places = [np.round(each.points.mean(1) + 1e-4, 2).tolist() for each in seen]
    return [sorted(zip(own, map(look, each.materials), strict=True)) for own, each in zip(places, seen, strict=True)]


def fresh(media, **options):
    bpy.ops.wm.read_homefile(use_empty=True)
    import_track(media, **options)
    result = picture(), [len(blocks) for blocks in (bpy.data.images, bpy.data.materials, bpy.data.hair_curves)]
    bpy.ops.wm.read_homefile(use_empty=True)
    return result


def named(start):
    return min(
        (o for o in bpy.context.view_layer.objects if o.name.startswith(start)),
        key=lambda o: (o.type != "MESH", "decals" in o.name, o.name),
    )


def of(start, season="Summer"):
    return drawn(season, only=lambda obj: obj.name.startswith(start))


def delete(*objects):
    select(*objects)
    bpy.ops.object.delete()


CHANGES = [
    ({"lod": 2}, {"lod": 0}),
    ({"lod": 0}, {"lod": 2}),
    ({"texture_limit": 0}, {"texture_limit": 16}),
    ({"texture_limit": 16}, {"texture_limit": 4, "lod": 2}),
    ({"seasons": {"WINTER"}, "lod": 2}, {}),
    ({}, {"x_range": "LIBRARY"}),
    ({}, {"lod_distance": 25}),
]


@pytest.mark.parametrize(("before", "after"), CHANGES, ids=str)
def test_other_options_give_what_a_fresh_import_does_and_leave_nothing_behind(media, before, after):
    expected, counts = fresh(media, region=WHOLE, **after)
    import_track(media, region=WHOLE, **before)
    assert picture() != expected
    import_track(media, region=WHOLE, **after)
    assert sorted(picture()) == sorted(expected) and " updated" in report().splitlines()[0]
    assert [len(blocks) for blocks in (bpy.data.images, bpy.data.materials, bpy.data.hair_curves)] == counts
    assert all(mesh.users for mesh in bpy.data.meshes)
    unchanged = snapshot()
    import_track(media, region=WHOLE, **after)
    assert snapshot() == unchanged and "already has everything" in report().splitlines()[0]


def test_an_update_keeps_what_the_artist_moved_hid_and_gave_a_material(media):
    import_track(media, region=WHOLE, lod=2, texture_limit=4, seasons={"SUMMER"})
    hut, rocks, rail, rust = named("hut"), named("rock"), named("rail"), bpy.data.materials.new("Rust")
    hut.location.z, hut["note"], rail.material_slots[0].material = 7, "mine", rust
    rocks.data.vertices[0].co.z += 3
    addon("scene.runs").set_x_range(rail, (0, 5))
    named("autoterrain").hide_render = True
    import_track(media, region=WHOLE, x_range="LIBRARY")
    for season in SEASONS:
        assert len(of("hut", season)) == 8 + 2 and of("hut", season).points[..., 2].min() == pytest.approx(
            7 + origin()[2]
        )
        assert np.sort(of("rock", season).points[..., 2].min(1))[[15, 16]] == pytest.approx([0, 3], abs=1e-3)
        assert list(of("rail", season).materials) == ["Rust"] * 24 and not len(of("autoterrain", season))
    assert addon("scene.runs").get_x_range(rail) == (0, 5) and bpy.data.objects["hut (Winter)"]["note"] == "mine"
    assert len({obj.data for obj in bpy.context.scene.objects if obj.name.startswith("rock")}) == 1


def test_an_edited_mesh_or_material_is_never_replaced(media):
    import_track(media, region=WHOLE, lod=2, texture_limit=4)
    named("hut").data.vertices[0].co.z -= 1
    steel = bpy.data.materials["steel"]
    next(node for node in steel.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs[
        "Coat Weight"
    ].default_value = 1
    import_track(media, region=WHOLE)
    assert "1 placement left as you edited" in report()
    assert len(of("hut")) == 2 + 2 and len(of("rock")) == 3 * 8
    assert list(of("rail").materials) == [steel.name] * 24


def test_a_relaid_barrier_stays_hidden_through_an_update_and_comes_back_updated(media):
    import_track(media, region=WHOLE, lod=2, seasons={"SUMMER"})
    select(named("rail"))
    bpy.ops.trackside.relay()
    curve = bpy.context.active_object
    import_track(media, region=WHOLE)
    assert not any(len(drawn(season, only=hosts().__contains__)) for season in SEASONS)
    addon("styles.replaced").restore(curve.trackside_style.replaces)
    assert all(len(drawn(season, only=hosts().__contains__)) == 24 for season in SEASONS)


def test_a_neighbour_joins_the_collections_and_coarsens_only_what_is_its_own(media):
    import_track(media, region=WEST)
    collections = bpy.data.collections.keys()
    bpy.data.collections["Rocks"].name = "Stones"
    import_track(media, region=EAST, lod=2, texture_limit=0)
    assert len(bpy.data.collections) == len(collections) and len(bpy.data.collections["Stones"].all_objects) == 2
    assert len(of("autoterrain")) == 8 and len(of("rock")) == 8 + 8 + 2 and "1 placement left as fine" in report()
    import_track(media, region=WEST, lod=2)
    assert len(of("autoterrain")) == 2, "nobody wants it finer now"


def test_part_of_a_region_is_updated_alone(media):
    import_track(media, region=WHOLE, lod=2)
    import_track(media, region=(0, 40, 20, 60))
    assert len(of("rock")) == 8 + 2 + 2 and len(of("hut")) == 2


@pytest.mark.parametrize("how", ["command", "argument"])
def test_what_was_deleted_stays_deleted_until_it_is_restored(media, tmp_path, how):
    expected, _ = fresh(media, region=WHOLE)
    import_track(media, region=WEST, seasons={"SUMMER"})
    delete(named("rail"), bpy.data.objects["hut decals"])
    addon("scene.scatters").delete_points(named("rock").data, np.array([True, False]))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert str(tmp_path / "game").encode() not in (tmp_path / "saved.blend").read_bytes()
    import_track(media, region=WHOLE)
    assert [(len(of("rail", s)), len(of("hut", s)), len(of("rock", s))) for s in SEASONS] == [(0, 8, 16)] * 4
    assert "5 placements left deleted" in report()
    if how == "command":
        bpy.ops.trackside.restore_deleted()
    else:
        import_track(media, region=WHOLE, restore_deleted=True)
    assert sorted(picture()) == sorted(expected)


def test_restoring_without_the_game_says_what_to_do(media):
    import_track(media, region=WHOLE)
    delete(named("hut"))
    shutil.rmtree(media)
    with pytest.raises(RuntimeError, match=r"Brio: its game was not found.*Restore Deleted"):
        bpy.ops.trackside.restore_deleted()


def test_deleting_all_that_shows_and_importing_again_gives_all_of_it_at_the_same_origin(media):
    expected, _ = fresh(media, region=WHOLE)
    import_track(media, region=WEST)
    first = origin()
    delete(*bpy.context.visible_objects)
    import_track(media, region=WHOLE)
    assert picture() == expected
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    import_track(media, region=EAST)
    assert (origin() == first).all()


def test_a_track_is_known_after_a_patch_and_a_move_at_once(media, tmp_path):
    patched = village(extra=True).write(tmp_path / "elsewhere")
    expected, _ = fresh(patched, region=WHOLE)
    import_track(media, region=WHOLE)
    import_track(patched, region=WHOLE)
    assert picture() == expected and len(bpy.context.scene.collection.children) == 1


def test_two_models_of_one_name_stay_apart(tmp_path):
    for name, size in (("a", 1), ("b", 2)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "body.modelbin").write_bytes(Model([quad(None, size=size)]).file(Track().library))
        import_track(tmp_path / name / "body.modelbin")
    assert len(drawn()) == 4


def test_copies_that_bend_only_at_a_finer_level_become_a_run(tmp_path):
    track, bends = Track(), Material("environment", name="steel", SplineDeform=True)
    rail = track.template("rail", Model([wall(bends)]), Model([wall(plain("far"), cuts=1)], lod=2))
    track.place(
        rail, [Record.along(Curve.bezier((x, 0, 9), (x + 1, 0, 10), (x + 3, 0, 10), (x + 4, 0, 9))) for x in (0, 4)]
    )
    expected, _ = fresh(media := track.write(tmp_path), region=WHOLE)
    import_track(media, region=WHOLE, lod=2)
    assert not hosts()
    import_track(media, region=WHOLE)
    assert picture() == expected


def test_a_race_hides_what_it_removes_until_its_ground_is_imported_without_it(tmp_path):
    track = village()
    arch = track.model("arch", Model([quad(plain("arch"))]))
    track.race(
        7,
        [(5, 0, 20), (5, 0, 85), (40, 0, 85)],
        [(f"{arch}.model", (5, 0, 30))],
        [(10, 0, 50), (20, 0, 20), (12, 0, 80)],
    )
    media = track.write(tmp_path)
    free_roam, _ = fresh(media, region=(-50, -50, 200, 150))
    import_track(media, region=(-50, -50, 200, 150))
    count = len(bpy.context.scene.objects)
    import_track(media, route=7, width=40)
    assert "3 placements hidden for the race" in report() and len(bpy.context.scene.objects) > count
    import_track(media, region=(0, 40, 20, 100))
    for season in SEASONS:
        assert [len(of(name, season)) for name in ("hut", "rock", "rail", "arch")] == [0, 16, 16, 2]
    import_track(media, region=(-50, -50, 200, 150))
    assert picture() == free_roam
    import_track(media, route=7, width=40)
    assert len(of("arch")) == 2 and not len(of("hut"))


def test_a_cancelled_update_leaves_the_scene_as_it_was(media):
    import_track(media, region=WEST, lod=2)
    before, seen = snapshot(), picture()
    steps = addon("scene.importer").steps(bpy.context.scene, bpy.context.view_layer, str(media), {"region": WHOLE})
    next(stage for stage, _ in steps if stage == "Placing objects")
    steps.close()
    assert snapshot() == before and picture() == seen


def test_another_reading_replaces_a_levels_trees():
    level = DATA / "anvil/DataPC_01.forge"
    import_track(level, scale_leaves=True)
    expected = drawn().points
    bpy.ops.wm.read_homefile(use_empty=True)
    import_track(level)
    objects = len(bpy.data.objects)
    assert not np.allclose(drawn().points, expected)
    import_track(level, scale_leaves=True)
    assert np.allclose(drawn().points, expected) and len(bpy.data.objects) == objects


def test_a_version_1_file_is_updated_in_place_and_remembers_deletions():
    import_conformance(texture_limit=0, lod=2)
    expected = [len(drawn(season)) for season in SEASONS]
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "saved/version_1.blend"), load_ui=False)
    track, collections = bpy.data.collections["Brio"], len(bpy.data.collections)

    def counts():
        return [len(drawn(season, only=set(track.all_objects).__contains__)) for season in SEASONS]

    assert counts() != expected
    import_conformance(texture_limit=0, lod=2)
    assert counts() == expected and len(bpy.data.collections) <= collections + 2
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "saved/version_1.blend"), load_ui=False)
    delete(named("season_material"))
    import_conformance()
    assert not any(len(of("season_material", season)) for season in SEASONS)


def image_node(obj):
    return next(node for node in obj.material_slots[0].material.node_tree.nodes if node.type == "TEX_IMAGE")


def paint(obj):
    (image := image_node(obj).image).pixels = [1, 0, 0, 1] * 16
    image.pack()


SMALL_EDITS = {
    "uv": lambda hut: setattr(hut.data.uv_layers[0].uv[0], "vector", (7, 7)),
    "uv map": lambda hut: hut.data.uv_layers.new(name="Lightmap"),
    "vertex paint": lambda hut: hut.data.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT"),
    "flip": lambda hut: hut.data.flip_normals(),
    "paint": paint,
    "colour space": lambda hut: setattr(image_node(hut).image.colorspace_settings, "name", "ACEScg"),
    "projection": lambda hut: setattr(image_node(hut), "projection", "BOX"),
    "setting": lambda hut: setattr(hut.material_slots[0].material, "pass_index", 7),
    "nothing": lambda hut: [bpy.ops.object.mode_set(mode=mode) for mode in ("EDIT", "OBJECT")],
}


@pytest.mark.parametrize("edit", SMALL_EDITS)
def test_a_small_edit_of_a_mesh_a_material_or_an_image_is_kept(media, edit):
    import_track(media, region=WHOLE, lod=2, texture_limit=4, seasons={"SUMMER"})
    select(hut := named("hut"))
    SMALL_EDITS[edit](hut)
    import_track(media, region=WHOLE, seasons={"SUMMER"})
    kept = len(hut.data.polygons) == 2, image_node(hut).image.size[0] == 4
    assert kept == (edit in [*SMALL_EDITS][:4], edit != "nothing"), "an edited mesh keeps its materials too"


def test_decals_that_the_artists_objects_use_stay_at_a_coarser_lod(media):
    import_track(media, region=WHOLE)
    bpy.ops.mesh.primitive_plane_add()
    (modifier := bpy.context.object.modifiers.new("Wrap", "SHRINKWRAP")).target = bpy.data.objects["hut decals"]
    import_track(media, region=WHOLE, lod=2)
    assert modifier.target and len(of("hut")) == 2 + 2


def test_a_relaid_barrier_takes_the_new_model_and_seasons(media):
    import_track(media, region=WHOLE, lod=2, texture_limit=4, seasons={"SUMMER"})
    select(named("rail"))
    bpy.ops.trackside.relay()
    curve = bpy.context.active_object
    assert len(built(curve)) == 3 * 2
    import_track(media, region=WHOLE)
    assert [len(built(curve, season)) for season in SEASONS] == [3 * 8] * 4
    assert image_node(curve.children[0]).image.size[0] == 16


@pytest.mark.parametrize("how", ["switch", "tick", "own"])
def test_added_seasons_respect_what_was_done_to_collections(media, how):
    import_track(media, region=WHOLE, seasons={"SUMMER"})
    hut, own = named("hut"), bpy.data.collections.new("Hero")
    (home,) = hut.users_collection
    if how == "switch":
        home.hide_viewport = True
    elif how == "tick":
        bpy.context.view_layer.layer_collection.children["Brio"].children["Hand-Placed"].children[0].exclude = True
    else:
        bpy.context.scene.collection.children.link(own)
        home.objects.unlink(hut)
        own.objects.link(hut)
    import_track(media, region=WHOLE)
    assert [len(of("hut", season)) for season in SEASONS] == [8 + 2 if how == "own" else 0] * 4


def test_what_was_updated_alone_is_restored_as_it_was(media):
    import_track(media, region=WHOLE, lod=2)
    import_track(media, region=(10, 10, 30, 30))
    delete(named("hut"))
    bpy.ops.trackside.restore_deleted()
    assert len(of("hut")) == 8 + 2


def test_an_update_of_a_version_1_file_drops_textures_and_loses_no_material():
    handlers, migrate = bpy.app.handlers.load_post, addon("migrations").migrate
    handlers.remove(migrate)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(DATA / "saved/version_1.blend"), load_ui=False)
    finally:
        handlers.insert(0, migrate)
    track = set(bpy.data.collections["Brio"].all_objects)

    def textured():
        shown = {bpy.data.materials[name] for name in drawn("Summer", only=track.__contains__).materials}
        return {each for each in shown if any(node.type == "TEX_IMAGE" for node in each.node_tree.nodes)}

    before = textured()
    edited = min(before, key=lambda material: material.name)
    edited.node_tree.nodes.new("ShaderNodeHueSaturation")
    migrate()
    import_conformance(texture_limit=0)
    assert textured() == {edited} and len(before) > 3 and all(material.users for material in before)
