"""The import as an artist meets it: collections, view layers, later regions, saving and cancelling."""

import shutil
import subprocess
import sys

import bpy
import numpy as np
import pytest

from support.cases import assert_season, copies
from support.scene import (
    DATA,
    EXPECTED,
    FORZA,
    SEASONS,
    drawn,
    import_conformance,
    import_track,
    origin,
    report,
    snapshot,
)
from tools.in_blender.session import addon

X0, Z0, X1, Z1 = EXPECTED["region"]


def roots():
    return [collection for collection in bpy.context.scene.collection.children if "trackside_origin" in collection]


def test_one_root_with_a_collection_for_each_category_and_set_of_seasons():
    import_conformance()
    (root,) = roots()
    assert root.name == "Brio" and not root.objects
    assert {"Barriers", "Buildings", "Hand-Placed", "Props", "Terrain", "Trees"} <= set(root.children.keys())
    assert {child.name for child in root.children["Trees"].children} >= {"Trees: Spring", "Trees: Summer + Autumn"}
    assert report().startswith("Brio: imported ")


def test_the_region_is_near_the_origin_and_the_views_frame_it():
    import_conformance()
    assert X0 < origin()[0] < X1 and Z0 < origin()[1] < Z1
    assert np.abs(drawn().points - origin()).max() < 300
    spaces = [area.spaces.active for area in bpy.context.window.screen.areas if area.type == "VIEW_3D"]
    assert spaces and all(200 < s.region_3d.view_distance < s.clip_end / 4 and s.clip_start >= 0.1 for s in spaces)


def test_seasons_share_meshes_and_points():
    import_conformance()
    variants = [obj for obj in bpy.data.objects if obj.name.startswith("season_material")]
    assert len(variants) > 1 and len({obj.data for obj in variants}) == 1
    assert len({obj.material_slots[0].material for obj in variants}) == len(variants)
    (summer,) = (obj for obj in variants if "Summer" in obj.name)
    assert summer.material_slots[0].link == "DATA"
    assert not any(obj.material_slots[0].material.name[-3:].isdigit() for obj in variants)


def test_the_users_layers_show_one_season_and_keep_their_settings():
    scene, own = bpy.context.scene, bpy.context.view_layer
    hidden = bpy.data.collections.new("Mine")
    scene.collection.children.link(hidden)
    own.layer_collection.children["Mine"].exclude = True
    import_conformance()
    assert_season(drawn(own.name), "Summer")
    assert bpy.context.view_layer == own and [layer for layer in scene.view_layers if layer.use] == [own]
    assert all(layer.layer_collection.children["Mine"].exclude for layer in scene.view_layers)


def test_a_layer_of_the_users_that_is_named_after_a_season_shows_it_and_keeps_its_settings():
    scene, own = bpy.context.scene, bpy.context.view_layer
    own.name, own.samples = "Winter", 7
    scene.collection.children.link(bpy.data.collections.new("Mine"))
    own.layer_collection.children["Mine"].exclude = True
    import_conformance()
    assert_season(drawn("Winter"), "Winter")
    assert bpy.context.view_layer == own and [layer for layer in scene.view_layers if layer.use] == [own]
    assert (own.name, own.samples, own.layer_collection.children["Mine"].exclude) == ("Winter", 7, True)


def test_a_later_season_leaves_the_users_layer_active_and_rendering():
    own = bpy.context.view_layer
    import_conformance(seasons={"SUMMER"})
    import_conformance(seasons={"WINTER"})
    assert bpy.context.view_layer == own and [layer for layer in bpy.context.scene.view_layers if layer.use] == [own]
    bpy.ops.trackside.set_season(season="WINTER")
    import_conformance(seasons={"SPRING"})
    assert bpy.context.view_layer.name == "Spring"


def test_the_season_switch_shows_and_renders_one_layer():
    import_conformance(seasons={"SUMMER", "WINTER"})
    layers = bpy.context.scene.view_layers
    assert layers.keys() == ["ViewLayer", "Summer", "Winter"]
    layers["Winter"].name = "Snow"
    bpy.ops.trackside.set_season(season="WINTER")
    assert bpy.context.view_layer.name == "Snow" and [layer.name for layer in layers if layer.use] == ["Snow"]
    assert_season(drawn(), "Winter")
    with pytest.raises(RuntimeError, match="Spring has not been imported"):
        bpy.ops.trackside.set_season(season="SPRING")


def test_overlapping_regions_line_up_share_data_and_double_nothing():
    import_conformance()
    whole = {kind: len(getattr(bpy.data, kind)) for kind in ("materials", "images", "node_groups")}
    models = sum("trackside_key" in mesh for mesh in bpy.data.meshes)
    bpy.ops.wm.read_homefile(use_empty=True)

    import_conformance(region=(X0, Z0, X0 + 130, Z1))
    import_conformance(region=(X0 + 70, Z0, X1, Z1))
    assert len(roots()) == 1
    for season in SEASONS:
        assert_season(drawn(season), season)
    assert {kind: len(getattr(bpy.data, kind)) for kind in whole} == whole
    assert sum("trackside_key" in mesh for mesh in bpy.data.meshes) == models


def test_the_same_region_again_adds_nothing_even_from_a_moved_install(tmp_path):
    import_conformance()
    before = snapshot()
    import_track(shutil.copytree(FORZA, tmp_path / "moved"), region=EXPECTED["region"])
    assert snapshot() == before and "already has everything" in report().splitlines()[0]


def test_more_seasons_can_be_added_later():
    import_conformance(seasons={"WINTER"})
    assert_season(drawn(), "Winter")
    import_conformance()
    for season in SEASONS:
        assert_season(drawn(season), season)


@pytest.mark.parametrize("purge", [False, True])
def test_what_was_deleted_can_be_imported_again(purge):
    import_conformance()
    bpy.data.batch_remove([*bpy.data.collections["Barriers"].all_objects, *bpy.data.collections["Props"].all_objects])
    if purge:
        bpy.data.batch_remove([*roots()[0].children_recursive, *roots()])
        bpy.data.orphans_purge(do_recursive=True)
        assert not bpy.data.objects and not bpy.data.meshes
    import_conformance(restore_deleted=not purge)
    assert_season(drawn("Autumn"), "Autumn")


@pytest.mark.parametrize("kind", ["images", "materials", "node_groups", "meshes"])
def test_a_new_import_shares_nothing_that_a_deletion_broke(kind):
    import_conformance()
    triangles = len(drawn())
    bpy.data.batch_remove([*bpy.context.scene.objects, *getattr(bpy.data, kind)])
    import_conformance()
    nodes = [node for name in set(drawn().materials) for node in bpy.data.materials[name].node_tree.nodes]
    assert {"TEX_IMAGE", "GROUP"} <= {node.type for node in nodes}
    assert all(getattr(node, "image", True) and getattr(node, "node_tree", True) for node in nodes)
    assert len(drawn()) == triangles


def test_an_import_whose_root_was_dissolved_still_counts():
    import_conformance(region=(X0, Z0, X0 + 130, Z1))
    (root,), first_origin = roots(), origin()
    for child in root.children:
        bpy.context.scene.collection.children.link(child)
    bpy.data.collections.remove(root)
    import_conformance()
    assert (origin() == first_origin).all()
    assert_season(drawn(), "Summer")


def test_an_appended_import_shows_one_season_and_gets_its_layers_from_the_switch(tmp_path):
    import_conformance()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "track.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "track.blend/Collection"), filename="Brio")
    assert_season(drawn(), "Summer")
    bpy.ops.trackside.set_season(season="WINTER")
    assert_season(drawn(), "Winter")


def test_any_letter_case_and_any_way_of_naming_the_install(tmp_path):
    game = tmp_path / "フォルツァ 6" / "Content"
    for path in filter(lambda path: path.is_file(), FORZA.rglob("*")):
        target = game / str(path.relative_to(FORZA)).swapcase()
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target)
    written = {path: path.stat().st_mtime_ns for path in game.rglob("*")}
    for picked in (game.parent, game, game / "MEDIA/tRACKS/bRIO", game / "MEDIA/tRACKS/bRIO/gEOcHUNK0.MINIZIP"):
        bpy.ops.wm.read_homefile(use_empty=True)
        import_track(picked, region=(X1, Z1, X0, Z0))
        assert_season(drawn("Spring"), "Spring")
    assert {path: path.stat().st_mtime_ns for path in game.rglob("*")} == written


def test_without_a_region_all_of_a_small_track_is_imported():
    import_track(FORZA)
    assert copies(drawn(), "terrain") == copies(drawn(), "outside_region") == {1}


def test_a_dropped_file_arrives_as_a_directory_and_names():
    track = FORZA / "media/Tracks/Brio"
    assert ".minizip" in bpy.types.TRACKSIDE_FH_track.bl_file_extensions.split(";")
    files = [{"name": "GeoChunk0.minizip"}, {"name": "GeoChunk2.minizip"}]
    bpy.ops.import_scene.trackside(directory=str(track), files=files, region=EXPECTED["region"])
    assert len(roots()) == 1
    assert_season(drawn(), "Summer")


def test_a_loose_model():
    import_track(DATA / "models/quad.modelbin")
    quad = drawn()
    assert bpy.context.scene.view_layers.keys() == ["ViewLayer"] and [obj.name for obj in bpy.data.objects] == ["quad"]
    assert quad.points.min((0, 1)).tolist() == [0, -0.25, 0.5] and quad.points.max((0, 1)).tolist() == [4, 0.25, 0.5]
    assert [face.normal[:] for face in bpy.data.meshes["quad"].polygons] == [(0, 0, 1)] * 2
    assert quad.uvs[0, 0].tolist() == [0, 0]


def test_every_mesh_is_valid():
    import_conformance()
    assert not any(mesh.validate() for mesh in bpy.data.meshes)


def test_stopping_at_any_stage_leaves_no_trace():
    before, stages = snapshot(), ["Building textures and meshes", "Building materials", "Placing objects"]
    for stop_at in stages:
        steps = addon("scene.importer").steps(bpy.context.scene, bpy.context.view_layer, str(FORZA), {})
        reached = (stage for stage, _ in steps if stage == stop_at)
        assert [next(reached) for _ in range(3)] and snapshot() != before
        steps.close()
        assert snapshot() == before


def test_one_undo_step_removes_the_import():
    bpy.ops.ed.undo_push()
    before = snapshot()
    bpy.ops.import_scene.trackside("EXEC_DEFAULT", True, filepath=str(FORZA))
    assert snapshot() != before
    bpy.ops.ed.undo()
    assert snapshot() == before


WITHOUT_THE_ADD_ON = """
import os, sys
sys.path[:0] = sys.argv[2:]
from support.cases import assert_season, copies
from support.scene import SEASONS, drawn
import bpy
assert not any("trackside" in name for name in bpy.context.preferences.addons.keys())
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
for season in SEASONS:
    assert_season(drawn(season), season)
is_barrier = lambda obj: obj.parent and obj.parent.type == "CURVES"
before = drawn("Winter", only=is_barrier).points
for curves in bpy.data.hair_curves:
    for name in ("position", "handle_left", "handle_right"):
        for point in curves.attributes[name].data:
            point.vector.z += 3
assert abs(drawn("Winter", only=is_barrier).points - before - (0, 0, 3)).max() < 1e-4
os._exit(0)
"""


def test_a_saved_file_needs_neither_the_add_on_nor_the_game(tmp_path):
    game = shutil.copytree(FORZA, tmp_path / "game")
    import_track(game, region=EXPECTED["region"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    shutil.rmtree(game)
    command = [sys.executable, "-c", WITHOUT_THE_ADD_ON, tmp_path / "saved.blend", DATA.parent, DATA.parent.parent]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 0, result.stderr


def test_a_failed_import_leaves_the_mode_as_it_was(tmp_path):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    with pytest.raises(RuntimeError, match="nothing-here"):
        bpy.ops.import_scene.trackside(filepath=str(tmp_path / "nothing-here"))
    assert bpy.context.mode == "EDIT_MESH"
