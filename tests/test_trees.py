"""Trees in Blender: tubes, cards, the crown normal, growth and assets."""

import os
import subprocess
import sys

import bpy
import numpy as np
import pytest
from mathutils import Euler

from support.forge import Level, slot
from support.levels import EXPECTED, HARBOUR, LEAVES, NODES, add_tree, card_instances, linear, render_pass, switch
from support.scene import SEASONS, depsgraph, drawn, import_conformance, import_track, report, select
from support.styles import line
from tools.in_blender import session

TURN = np.array(Euler((0.5, -0.35, 2.0)).to_matrix())


@pytest.fixture
def elm(tmp_path):
    level = Level()
    level.place(add_tree(level))
    import_track(level.write(tmp_path / "Elm.forge"))


def of(material):
    seen = drawn()
    return seen.points[seen.materials == material]


def area(triangles):
    return np.linalg.norm(np.cross(*(triangles[:, k] - triangles[:, 0] for k in (1, 2))), axis=1).sum() / 2


@pytest.mark.parametrize("sides", [3, 8, 13])
def test_wood_is_outward_tubes_of_the_chosen_sides(elm, sides):
    if sides != 8:
        switch(sides=sides)
    seen = drawn()
    points, normals, uvs = (values[seen.materials == "Bark"] for values in (seen.points, seen.normals, seen.uvs))
    assert len(points) == 2 * sides * 3
    assert max(len(i.object.data.vertices) for i in depsgraph().object_instances if i.is_instance) == sides * 5
    assert (
        np.einsum("ij,ikj->ik", np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]), normals) > 0
    ).all()

    # The trunk's first ring starts at Z x X = Y, and turns anticlockwise.
    foot = np.abs(points[..., 2]) < 1e-6
    angles = 2 * np.pi * uvs[foot][:, 0]
    ring = np.stack([-np.sin(angles), np.cos(angles), 0 * angles], axis=1)
    assert np.allclose(points[foot], 0.2 * ring, atol=1e-5) and np.allclose(normals[foot], ring, atol=1e-3)
    assert np.allclose(np.ptp(uvs[..., 0], axis=1), 1 / sides, atol=1e-5) and uvs[..., 0].max() == pytest.approx(1)
    assert np.allclose(uvs[points[..., 2] > 3.9][:, 1], 1 - 4 / (2 * np.pi * 0.2), atol=1e-5)


@pytest.mark.parametrize("realized", [False, True])
def test_every_card_of_the_conformance_trees_is_in_place(realized):
    import_track(HARBOUR)
    switch(realize_crown=realized)
    seen = drawn()
    points, uvs = (values[seen.materials == "Harbour_Leaves_Mat"] for values in (seen.points, seen.uvs))
    cards, claimed = [card for tree in EXPECTED["trees"] for card in tree["cards"]], 0
    for card in cards:
        same = (np.abs(points[:, :, None] - card["points"]).max(3) < 0.002) & (
            np.abs(uvs[:, :, None] - card["uv"]).max(3) < 0.002
        )
        mine, corners = same.any(2).all(1), np.array(card["points"])
        assert area(points[mine]) == pytest.approx(area(corners[[[0, 1, 2], [0, 2, 3]]]), rel=0.05)
        claimed += mine.sum()
    assert claimed == len(points)
    assert bool(card_instances()) != realized


def test_trees_of_one_kind_share_their_data_and_one_card(tmp_path):
    level = Level()
    tree = add_tree(level)
    for x in range(4):
        level.place(tree, at=(10 * x, 0, 0))
    import_track(level.write(tmp_path / "Row.forge"))
    assert (len(card_instances()), len(set(card_instances()))) == (12, 1)
    assert sorted(bpy.data.meshes.keys()) == ["Elm", "Elm points"]
    assert not bpy.data.meshes["Elm"].validate()


def test_rays_may_cross_a_whole_crown(elm):
    assert bpy.context.scene.cycles.transparent_max_bounces == 64


@pytest.mark.parametrize("realized", [False, True])
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("middle", [(2.0, 0.5, 2.4), (1.0, -0.4, 4.2)], ids=["below", "above"])
def test_the_rendered_normal_is_the_crown_normal_on_a_rotated_tree(tmp_path, middle, side, realized):
    level, foot, sheared = Level(), np.array([40.0, -25.0, 3.0]), [(0.3, 0.9, 0.5), (0.2, -0.6, 0.4)]
    level.place(add_tree(level, leaves=[(middle, *sheared)]), at=foot, turn=1.3 * TURN)
    import_track(level.write(tmp_path / "Leaning.forge"))
    switch(realize_crown=realized)

    facing = TURN @ np.cross(*sheared)
    view = (foot + 1.3 * TURN @ middle, tuple(side * facing / np.linalg.norm(facing)), 0.7, (12, 12))
    normals, positions = (render_pass(tmp_path, name, *view).reshape(-1, 3) for name in ("Normal", "Position"))
    local = (positions - foot) @ TURN / 1.3
    assert np.abs((local - middle) @ np.cross(*sheared)).max() < 1e-3, "every pixel is on the card"

    rule = local - (0, 0, 3)
    rule /= np.linalg.norm(rule, axis=1, keepdims=True)
    rule[:, 2] = np.maximum(rule[:, 2], 0.6)
    rule = rule / np.linalg.norm(rule, axis=1, keepdims=True) @ TURN.T
    cosines = (rule * normals).sum(1) / np.linalg.norm(normals, axis=1)
    assert np.degrees(np.arccos(cosines.clip(-1, 1))).max() < 1


@pytest.mark.parametrize("side", [1, -1])
def test_the_sky_lights_a_leaf_whichever_way_the_crown_normal_points(tmp_path, side):
    level = Level()
    level.place(add_tree(level, leaves=[((5, 0, 3), (0, 1, 1), (0, -1, 1))]))
    import_track(level.write(tmp_path / "Shade.forge"))
    world = bpy.context.scene.world = bpy.data.worlds.new("White")
    if not world.node_tree:
        world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    green = render_pass(tmp_path, "Image", (5, 0, 3), (side, 0, 0), 1, (16, 16))[..., 1].mean()
    assert 0.25 * linear(0.6) < green < linear(0.6)


@pytest.mark.parametrize(("fields", "opaque"), [({}, [0, 0, 1]), ({26: bytes([1, 64])}, [0, 1, 1])])
@pytest.mark.parametrize("side", [1, -1])
def test_leaves_are_cut_out_on_both_sides(tmp_path, fields, opaque, side):
    level = Level()
    stripes = level.texture([[(1, 1, 1, alpha) for alpha in (0.1, 0.4, 0.9) for _ in range(8)]])
    level.place(add_tree(level, leaf_fields={192: slot(stripes)} | fields, leaves=[((5, 0, 0), (-1, 0, 1), (1, 0, 1))]))
    import_track(level.write(tmp_path / "Striped.forge"))
    assert np.allclose(
        render_pass(tmp_path, "DiffCol", (5, 0, 0), (0, side, 0), 2, (3, 1))[0, ::side, 1], opaque, atol=0.02
    )


def test_growth_extends_the_branches_and_then_opens_the_leaves(elm):
    stages = []
    for growth in (0.0, 0.125, 0.3, 0.5, 0.6, 0.8, 0.9, 1.0):
        switch(growth=growth)
        wood = of("Bark")
        stages.append((area(wood), area(of("Foliage")), wood[..., 2].max(initial=0), wood[..., 0].max(initial=0)))
    wood, leaves, height, reach = np.array(stages).T
    assert wood[0] == 0 and (np.diff(wood[:5]) > 0).all() and np.allclose(wood[4:], wood[-1])
    assert height[1:4] == pytest.approx([1, 2.4, 4], abs=0.06) and reach[1] < 0.2 < reach[2] < reach[3]
    assert (leaves[:5] == 0).all() and (np.diff(leaves[4:]) > 0).all() and leaves[-1] == pytest.approx(2 + 4.5 + 2)


def test_growth_can_be_keyframed(elm):
    scene = bpy.context.scene
    for frame, growth in ((1, 0.0), (21, 1.0)):
        switch(growth=growth)
        scene.keyframe_insert('["trackside_growth"]', frame=frame)
    shown = []
    for frame in (1, 11, 21):
        scene.frame_set(frame)
        shown.append(sorted(set(drawn().materials)))
    assert shown == [[], ["Bark"], ["Bark", "Foliage"]]


def test_a_bare_tree_and_a_part_that_is_hidden_when_restored(tmp_path):
    level = Level()
    level.place(add_tree(level, "Bare", leaves=[]))
    level.place(add_tree(level, "Hidden", leaf_fields={525: b"\2"}, nodes=NODES[:3]))
    import_track(level.write(tmp_path / "Winter.forge"))
    assert list(drawn().materials) == ["Bark"] * (48 + 32)


def test_the_reading_can_be_forced_and_the_report_gives_the_figures(tmp_path):
    level = Level()
    level.place(add_tree(level))
    path = level.write(tmp_path / "Elm.forge")
    import_track(path, scale_leaves=True)
    assert "Elm: aligned reading, chosen by the checks; gap 60; base 0x72300000; N 5, M 2, L 3" in report()
    assert area(of("Foliage")) == pytest.approx(8.5 / 4)
    session.reset()
    import_track(path, tree_reading="TAIL")
    assert "Elm: tail reading, as asked" in report()
    assert len(of("Bark")) == 32 and of("Bark")[..., 2].min() > 1.8


def test_crowns_are_realized_above_half_a_million_leaves(tmp_path):
    session.write_sample(tmp_path, "trees", scale=25.01)
    import_track(tmp_path / "DataPC_01.forge", content="TREES", texture_limit=0)
    assert bpy.context.scene["trackside_realize_crown"]
    assert "Realize Crown is on" in report() and "500400 leaves" in report()
    assert card_instances() == []


def test_trees_become_assets_to_plant_in_a_forza_track():
    import_conformance()
    import_track(HARBOUR, content="TREE_ASSETS")
    import_track(HARBOUR, content="TREE_ASSETS")
    kinds = [obj for obj in bpy.data.objects if obj.asset_data]
    assert [[collection.hide_render for collection in kind.users_collection] for kind in kinds] == [[True]] * 2
    assert len(kinds) == 2 and "trackside_grey" not in bpy.context.scene
    assert sum("trackside_origin" in collection for collection in bpy.data.collections) == 1

    bpy.context.scene.cursor.location = (7, 8, 9)
    assert bpy.ops.trackside.plant_tree(tree=kinds[0].name) == {"FINISHED"}
    planted = bpy.context.active_object
    assert planted.data == kinds[0].data and planted.asset_data is None
    original = drawn(only=lambda obj: obj == kinds[0])
    for season in SEASONS:
        copy = drawn(season, lambda obj: obj == planted)
        assert np.allclose(copy.points - original.points, np.subtract((7, 8, 9), kinds[0].location), atol=1e-4)

    modifiers = session.addon("nodes.modifiers")
    modifiers.set_input(planted.modifiers[0], "Growth", 0.0)
    assert len(drawn(only=lambda obj: obj == planted)) == 0 < len(drawn(only=lambda obj: obj == kinds[0]))
    with pytest.raises(RuntimeError, match='"Oak" is not a tree'):
        bpy.ops.trackside.plant_tree(tree="Oak")


def test_a_tree_made_editable_still_follows_the_switches(elm):
    before = len(drawn())
    select(bpy.data.objects["Elm"])
    assert bpy.ops.trackside.make_editable() == {"FINISHED"}
    assert len(drawn()) == before == 48 + 2 * len(LEAVES)
    switch(sides=4)
    assert len(of("Bark")) == 24
    switch(grey=True)
    assert len(drawn()) == 0


def test_an_appended_level_brings_no_scene_and_shows_its_trees(elm, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "elm.blend"))
    session.reset()
    with bpy.data.libraries.load(str(tmp_path / "elm.blend")) as (_, wanted):
        wanted.collections = ["Elm"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    assert len(bpy.data.scenes) == 1 and depsgraph() and len(drawn()) == 54


WITHOUT_THE_ADDON = """
import os, sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
scene = bpy.context.scene
for name, value in [("sides", 8), ("sides", 5), ("realize_crown", True), ("growth", 0.6), ("grey", True)]:
    scene["trackside_" + name] = value
    scene.update_tag()
    meshes = (i.object.data for i in bpy.context.evaluated_depsgraph_get().object_instances if i.is_instance)
    print("drawn", sorted(len(mesh.loop_triangles) for mesh in meshes if mesh.polygons))
print("add-on", any("trackside" in name for name in sys.modules), flush=True)
os._exit(0)
"""


def test_a_saved_file_keeps_its_switches_without_the_addon(elm, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "elm.blend"))
    (tmp_path / "profile").mkdir()
    command = [sys.executable, "-c", WITHOUT_THE_ADDON, str(tmp_path / "elm.blend")]
    env = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile")}
    lines = subprocess.run(
        command, env=env, capture_output=True, text=True, check=True, timeout=120
    ).stdout.splitlines()
    expected = ["drawn [2, 2, 2, 48]", "drawn [2, 2, 2, 30]", "drawn [36]", "drawn [30]", "drawn []", "add-on False"]
    assert [line for line in lines if line.startswith(("drawn", "add-on"))] == expected


def test_a_tree_laid_along_a_curve_keeps_its_leaves(tmp_path):
    level = Level()
    add_tree(level)
    import_track(level.write(tmp_path / "Nursery.forge"), content="TREE_ASSETS")
    bpy.ops.curve.primitive_bezier_circle_add(radius=20)
    curve = bpy.context.object
    bpy.ops.trackside.lay(curve=curve.name, module="Elm")
    bpy.context.view_layer.update()
    materials = drawn(only=lambda obj: obj.parent == curve).materials
    assert (materials == "Foliage").sum() / 6 == (materials == "Bark").sum() / 48 > 1


def test_a_tree_of_a_level_is_laid_with_its_leaves(elm):
    (scatter,) = (obj for obj in bpy.context.scene.objects if session.addon("scene.scatters").model_of(obj))
    leaves = len(of("Foliage"))
    bpy.ops.trackside.lay(curve=line(30).name, module=scatter.name, shape="POINT", spacing=10)
    assert len(of("Foliage")) == leaves * (1 + 4) > 0


def test_an_asset_is_planted_by_its_name_though_a_level_took_that_first():
    import_track(HARBOUR)
    import_track(HARBOUR, content="TREE_ASSETS")
    asset = next(obj for obj in bpy.data.objects if obj.asset_data and obj.name.endswith(".001"))
    bpy.ops.trackside.plant_tree(tree=asset.name.removesuffix(".001"))
    assert bpy.context.active_object != asset and bpy.context.active_object.data == asset.data
