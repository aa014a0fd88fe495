"""Each shader family, rendered and compared with its formulas."""

import bpy
import numpy as np
import pytest

from support.encodings import encoded, shown
from support.forza import Encoding, Texture, Track
from support.patches import EEVEE, SPOTS, Board, Parameters, Surface
from support.recipes import PATCHES, nature
from support.scene import addon, hosts, report
from tools.in_blender import session


def named(*names):
    return [next(patch for patch in PATCHES if patch.name == name) for name in names]


@pytest.fixture(scope="module")
def board(extension, tmp_path_factory):
    """Every patch in one install. Its file is saved, since each test starts in an empty one."""
    track = Track()
    red = track.texture(Texture.of((1, 0, 0)), name="default_red")
    for family in ("uber_megaroad", "uber_megaroad_edge"):
        track.defaults(family, TerrainColourTexture=red, TerrainNormalTexture=red, TerrainGlossTexture=red)
        track.defaults(family, BlendMapScale=(1, 1, 0, 0), BlendMapOffset=(0, 0, 0, 0))
    track.defaults("new_layers", Albedo=track.texture(Texture.of((0, 1, 0))))
    session.reset()
    board = Board(PATCHES, track).load(tmp_path_factory.mktemp("families"), backdrops=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(board.folder / "board.blend"))
    board.rendered = board.render()
    return board


@pytest.fixture
def board_file(board):
    bpy.ops.wm.open_mainfile(filepath=str(board.folder / "board.blend"))


@pytest.mark.parametrize("patch", PATCHES, ids=lambda patch: patch.name)
def test_recipe(board, patch):
    patch.check(board.rendered)


def test_cut_outs_are_holes_in_the_picture(board):
    for patch in named("environment AlphaTest", "uber_foliage", "new_named AlphaTest"):
        seen = board.rendered[patch]
        assert set(seen["alpha"][:, 0]) == {0, 1}
        assert seen["picture"][:, 3] == pytest.approx(seen["alpha"][:, 0]), patch.name


def test_patches_are_placed_in_all_three_ways(board_file):
    scatters = [obj for obj in bpy.data.objects if "Scatter" in obj.modifiers]
    assert len(scatters) == sum(patch.placed == "scatter" for patch in PATCHES)
    assert len(hosts()) == sum(patch.placed == "run" for patch in PATCHES)


def test_the_report_names_the_step_of_each_fallback(board_file):
    for line in (
        "new_walls: the recipe of environment",
        "new_ground: the recipe of terr_mega",
        "new_paint: the recipe of uber_roaddecal",
        "new_named: textures picked by name",
        "new_colour: a plain colour",
        "diff1: textures picked by name",
    ):
        assert line in report()


def height(node):
    """Blender knows it only once it has drawn the node."""
    inputs = [socket for socket in node.inputs if socket.enabled]
    open_vectors = sum(socket.type == "VECTOR" and not socket.is_linked and not socket.hide_value for socket in inputs)
    rows = len(inputs) + 3 * open_vectors + sum(socket.enabled for socket in node.outputs)
    settings = {"TEX_IMAGE": 8, "MIX": 4, "MAP_RANGE": 3, "TEX_NOISE": 3, "NORMAL_MAP": 4}.get(node.type, 2)
    return 30.0 + 22.0 * (rows + settings)


def test_node_trees_are_labelled_and_nothing_overlaps(board_file):
    groups = [group for group in bpy.data.node_groups if group.type == "SHADER"]
    for owner, tree in [(m, m.node_tree) for m in bpy.data.materials] + [(group, group) for group in groups]:
        nodes = [node for node in tree.nodes if node.type != "FRAME"]
        assert all(node.label for node in tree.nodes if node.type in {"FRAME", "TEX_IMAGE"}), owner.name
        assert all(any(out.is_linked for out in node.outputs) for node in nodes if node.outputs), owner.name
        low = np.array([(node.location_absolute.x, node.location_absolute.y - height(node)) for node in nodes])
        high = low + [(node.width, height(node)) for node in nodes]
        assert ((low[:, None] < high) & (high[:, None] > low)).all(2).sum() == len(nodes), owner.name


def light_from_below(board):
    bpy.ops.mesh.primitive_plane_add(size=100, location=bpy.context.scene.camera.location)
    bottom, material = bpy.context.object, bpy.data.materials.new("Bottom")
    bottom.location.z -= 11
    if material.node_tree is None:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Emission Strength"].default_value = (0, 0, 0, 1), 1
    inputs["Specular IOR Level"].default_value = 0
    bottom.data.materials.append(material)
    return board


def test_water_shows_its_bottom(tmp_path):
    """Of a white bottom, what is neither absorbed nor reflected (2% at this angle) shows."""
    waters = named("uber_water", "ocean")
    rendered = light_from_below(Board(waters).load(tmp_path)).render(samples=64)
    for patch in waters:
        _, passed = nature.water_terms(Parameters(patch.parameters), Surface(patch, SPOTS))
        expected = 0.98 * np.broadcast_to(passed, (len(SPOTS), 3)).mean(0)
        assert rendered[patch]["picture"][:, :3].mean(0) == pytest.approx(expected, abs=0.015), patch.name


@pytest.mark.eevee
def test_eevee_agrees(tmp_path):
    """Few materials, since each shader takes seconds to compile without a graphics card."""
    *tinted, leaves = named("environment SwatchTint on a scatter", "environment SwatchTint on a run", "uber_foliage")
    # EEVEE hands blocks to the graphics driver by a way of its own. These share a shader.
    blocks = [
        shown(encoded(kind, srgb), blended=False) for kind in Encoding if kind <= Encoding.BC7 for srgb in (False, True)
    ]
    rendered = Board([*tinted, leaves, *blocks]).load(tmp_path).render(EEVEE)
    for patch in blocks:
        patch.check(rendered, only=["colour"], tolerance=0.015)
    for patch in tinted:
        patch.check(rendered, only=("colour", "roughness", "normal"), tolerance=0.015)
    seen, expected = rendered[leaves], leaves.expected(SPOTS)
    is_leaf = expected["alpha"][:, 0] == 1
    assert seen["picture"][:, 3] == pytest.approx(is_leaf * 1.0, abs=0.01)
    assert seen["colour"][is_leaf] == pytest.approx(expected["colour"][is_leaf], abs=0.015)


def test_emission_is_off_until_its_setting_is_raised(tmp_path):
    (lamp,) = named("emissiveonly")
    board, settings = Board([lamp]).load(tmp_path, emission=None), addon("nodes.settings")
    assert not board.render()[lamp]["picture"][:, :3].any()
    settings.set_value(settings.EMISSION, 3)
    assert board.render()[lamp]["picture"][:, :3] == pytest.approx(3 * lamp.expected(SPOTS)["emission"], rel=0.01)


def test_ground_detail_is_subtle_and_can_be_turned_off(tmp_path):
    ground, wall = named("terr_mega", "environment")
    board, settings = Board([ground, wall]).load(tmp_path, ground_detail=None), addon("nodes.settings")
    rendered = board.render()
    wall.check(rendered)
    ratios = rendered[ground]["colour"] / ground.expected(SPOTS)["colour"]
    assert ratios.mean() == pytest.approx(1, abs=0.05)
    assert 0.02 < ratios.std() < 0.2
    settings.set_value(settings.GROUND_DETAIL, 0)
    ground.check(board.render())
