"""Levels in Blender: what is drawn, the two states of the world, materials, and damaged files."""

from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from support.forge import BASE, Level, floats, slot, words
from support.levels import EXPECTED, HARBOUR, add_tree, linear, render_pass, switch
from support.panels import Invoked, draw
from support.scene import drawn, import_track, report, snapshot
from tools.in_blender.session import addon

USUAL = {case["name"] for case in EXPECTED["cases"] if case["drawn"]}
RED, GREEN, BLUE = (1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)


def cases_drawn():
    """The cases whose triangles are all there once, the right way round and with their UVs. Nothing else may be."""
    seen, names = drawn(), set()
    free = ~np.isin(seen.materials, ["Harbour_Leaves_Mat"])
    nodes = np.array([node for tree in EXPECTED["trees"] for node in tree["nodes"]])
    free &= ~(np.abs(np.linalg.norm(seen.points[:, :, None] - nodes[:, :3], axis=3) - nodes[:, 3]) < 0.002).any(2).all(
        1
    )
    for case in EXPECTED["cases"]:
        matches = np.abs(seen.points - np.array(case["triangles"])[:, None]).max((2, 3)) < 0.002
        if matches.any():
            assert (matches.sum(1) == 1).all(), case["name"]
            found = matches.argmax(1)
            if case["drawn"]:
                assert np.abs(seen.uvs[found] - case["uv0"]).max() < 0.002
                assert [name.partition(".")[0] for name in seen.materials[found]] == case["materials"]
            free[found] = False
            names.add(case["name"])
    assert not free.any()
    return names


def test_the_conformance_level_once_however_often_it_is_imported():
    import_track(HARBOUR)
    assert cases_drawn() == USUAL and "WARNING" not in report()
    assert len(bpy.context.scene.view_layers) == 1
    objects = len(bpy.data.objects)
    import_track(HARBOUR)
    assert len(bpy.data.objects) == objects


def test_helpers_effects_and_missions_come_when_asked_for():
    import_track(HARBOUR, helpers=True, effects=True, characters=True, missions=True)
    optional = {"trigger", "death_zone", "blocker_mesh", "placeholder_material", "effect", "character", "mission_cell"}
    assert cases_drawn() == USUAL | optional
    assert {"Helpers", "Effects", "Characters", "Missions"} < set(bpy.data.collections.keys())


def test_only_the_trees_in_place_and_then_the_rest():
    import_track(HARBOUR, content="TREES")
    assert cases_drawn() == {"aligned_tree_1_metal", "aligned_tree_2_metal"}
    leaves = (drawn().materials == "Harbour_Leaves_Mat").sum()
    import_track(HARBOUR)
    assert cases_drawn() == USUAL and (drawn().materials == "Harbour_Leaves_Mat").sum() == leaves > 0


def test_the_metal_tree_stands_in_both_states_and_hide_modes_are_honoured(tmp_path):
    level = Level()
    level.place(add_tree(level), level.square("Pole", level.material("Metal")))
    for x, (name, mode, copies) in enumerate([("Flowers", 1, 1), ("Notice", 2, 1), ("Flags", 1, 2), ("Bars", 2, 2)]):
        mesh = level.square(name, level.material(name, {525: words(mode)}))
        for y in range(copies):
            level.place(mesh, at=(5 + 3 * x, 3 * y, 0))
    import_track(level.write(tmp_path / "States.forge"))
    restored = {"Metal", "Bark", "Foliage", "Flowers", "Flags"}
    assert set(drawn().materials) == restored
    for grey, shown in ((True, {"Metal", "Notice", "Bars"}), (False, restored)):
        switch(grey=grey)
        assert set(drawn().materials) == shown
        rendered = render_pass(tmp_path, "DiffCol", (9.5, 0, 0), (0, 0, -1), 12, (4, 1))[0, :, 1] > 0.5
        assert list(rendered) == [not grey, grey, not grey, grey]


def colours(tmp_path, level, meshes, name="DiffCol", across=1):
    """The colour of each of some squares, at `across` by `across` points."""
    for index, mesh in enumerate(meshes):
        level.place(mesh, at=(2 * index, 0, 0))
    import_track(level.write(tmp_path / "Swatches.forge"))
    count = len(meshes)
    image = render_pass(tmp_path, name, (count - 1, 0, 0), (0, 0, -1), 2 * count, (count * across, across))
    return np.array(np.split(image, count, axis=1)).squeeze()


def test_layers_are_weighed_by_vertex_colour_and_mask(tmp_path):
    level = Level()

    def flat(*rgba):
        return slot(level.texture([[rgba]]))

    tinted = {192: flat(0.8, 0.8, 0.8, 1), 168: floats(1, 0.5, 0, 1)}
    layered = tinted | {360: flat(0, 1, 1, 0.6), 332: floats(1, 1, 0.5, 0.5), 462: flat(*BLUE)}
    halves = slot(level.texture([[RED] * 4 + [GREEN] * 4]))
    cases = [
        (tinted, {}, (0.8, 0.4, 0)),
        (tinted, {"colour": (0, 1, 1, 1)}, (0.8, 0.8, 0.8)),
        (tinted | {132: flat(0.6, 0, 0, 1)}, {"colour": (0.6, 0, 0, 1)}, (0.8, 0.656, 0.512)),
        (layered, {}, (0, 0, 1)),
        (layered, {"colour": (1, 0.4, 0, 1)}, (0.48, 0.64, 0.2)),
        (layered | {392: b"\1"}, {"colour": (0, 1, 0, 1)}, (0.56, 0.86, 0.71)),
        (layered, {"colour": (0, 1, 0.2, 1)}, (0, 0.8, 0.6)),
        ({360: halves, 348: words(1)}, {"second_uv": (0.75, 0.5), "uvs": [(0.25, 0.5)] * 4}, (0, 1, 0)),
        ({168: floats(0.2, 0.4, 0.6, 1)}, {"colour": (0, 0, 0, 1)}, (0.2, 0.4, 0.6)),
        ({192: halves}, {"uvs": [(np.nan, 0.5)] * 4}, (0.5, 0.5, 0)),
    ]
    meshes = [level.square("Swatch", level.material("Layers", fields), **mesh) for fields, mesh, _ in cases]
    assert np.allclose(colours(tmp_path, level, meshes), linear([case[2] for case in cases]), atol=0.01)


def test_a_slot_turns_scales_and_offsets_before_v_is_flipped(tmp_path):
    level, steps = Level(), (np.arange(32) + 0.5) / 32
    ramp = level.texture([[(u, v, 0, 1) for u in steps] for v in steps])
    slots = [
        {},
        {"scale": (0.5, -0.4), "offset": (0.2, 0.9)},
        {"scale": (0.6, 0.3), "offset": (0.4, 0.2), "degrees": 30},
        {"offset": (0.6, 0.6), "addressing": (0, 1)},
        {"offset": (0.6, 0.6), "addressing": (2, 0)},
    ]
    meshes = [level.square("Swatch", level.material("Ramp", {192: slot(ramp, **options)})) for options in slots]
    u, v = np.meshgrid([0.25, 0.75], [0.25, 0.75])
    for seen, options in zip(colours(tmp_path, level, meshes, across=2), slots, strict=True):
        angle, modes = np.radians(options.get("degrees", 0)), np.array(options.get("addressing", (0, 0)))
        turned = np.stack([u * np.cos(angle) - v * np.sin(angle), u * np.sin(angle) + v * np.cos(angle)], axis=2)
        at = turned * options.get("scale", 1) + options.get("offset", 0)
        inside = ((at < 1) | (modes != 2)).all(2, keepdims=True)
        stored = np.where(modes == 0, at % 1, at.clip(0, 1)) * inside
        assert ((linear(stored - 0.025) <= seen[..., :2]) & (seen[..., :2] <= linear(stored + 0.025))).all(), options


def test_alpha_counts_only_when_tested(tmp_path):
    level = Level()
    thin = {192: slot(level.texture([[(1, 1, 1, 0.4)]]))}
    cases = [({}, None, 1), ({26: bytes([1, 99])}, None, 1), ({26: bytes([1, 128])}, None, 0)]
    cases.append(({26: bytes([1, 99])}, (1, 1, 1, 0.8), 0))
    cases.append(({26: bytes([1, 99]), 168: floats(1, 1, 1, 0.8)}, None, 0))
    meshes = [level.square("Swatch", level.material("Thin", thin | fields), colour) for fields, colour, _ in cases]
    assert np.allclose(colours(tmp_path, level, meshes)[:, 0], [case[2] for case in cases], atol=0.01)


def test_glowing_and_blended_materials(tmp_path):
    level = Level()
    orange = {192: slot(level.texture([[(1, 0.4, 0, 0.6)]]))}
    cases = [({}, 0), ({87: floats(3)}, 3), ({87: floats(3), 21: words(4) + b"\1"}, 1.8), ({21: words(6) + b"\1"}, 0.6)]
    meshes = [level.square("Swatch", level.material("Glow", orange | fields)) for fields, _ in cases]
    colours(tmp_path, level, meshes)
    addon("nodes.settings").set_value("Emission", 1.0)
    seen = render_pass(tmp_path, "Emit", (3, 0, 0), (0, 0, -1), 8, (4, 1))[0]
    assert np.allclose(seen, [strength * linear((1, 0.4, 0)) for _, strength in cases], atol=0.01)


def test_blend_modes_over_a_grey_background(tmp_path):
    level, paint, behind = Level(), linear([1, 0.4, 0]), 0.25
    rules = {1: behind + paint, 2: behind * (1 - paint), 3: behind * paint}
    cases = [(mode, alpha) for mode in rules for alpha in (0, 0.6, 1)]
    fields = [{192: slot(level.texture([[(1, 0.4, 0, alpha)]])), 21: words(mode) + b"\1"} for mode, alpha in cases]
    colours(tmp_path, level, [level.square("Swatch", level.material("Film", each)) for each in fields])
    addon("nodes.settings").set_value("Emission", 1.0)
    world = bpy.context.scene.world = bpy.data.worlds.new("Grey")
    if not world.node_tree:
        world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (behind, behind, behind, 1)
    seen = render_pass(tmp_path, "Image", (8, 0, 0), (0, 0, -1), 18, (9, 1))[0]
    assert np.allclose(seen, [behind + (rules[mode] - behind) * alpha for mode, alpha in cases], atol=0.01)


def test_a_normal_map_may_keep_x_in_its_alpha(tmp_path):
    level = Level()
    x_of_204, y_of_48_in_63 = bytes([204, 204]) + bytes(6), (48 << 5).to_bytes(2, "little") * 2 + bytes(4)
    bumps = {233: slot(level.texture(np.zeros((4, 4, 4)), 12, x_of_204 + y_of_48_in_63)), 265: floats(1)}
    x, y = 0.6, 2 * 48 / 63 - 1
    seen = colours(tmp_path, level, [level.square("Swatch", level.material("Bumpy", bumps))], "Normal")
    assert np.allclose(seen, (x, y, np.sqrt(1 - x * x - y * y)), atol=0.02)


def test_the_grey_world_has_no_colour(tmp_path):
    level = Level()
    paint = level.square("Swatch", level.material("Paint", {192: slot(level.texture([[RED]]))}))
    assert np.allclose(colours(tmp_path, level, [paint]), RED[:3], atol=0.01)
    switch(grey=True)
    assert np.allclose(render_pass(tmp_path, "DiffCol", (0, 0, 0), (0, 0, -1), 1, (1, 1)), 0.2126, atol=0.02)


def test_a_mesh_of_its_own_cell_wins_over_another_copy(tmp_path):
    level = Level()
    level.square("First", level.material("Stone"))
    level.cell, level.ids = "Cell00002", Level().ids
    level.place(level.square("Own", level.material("Stone")))
    import_track(level.write(tmp_path / "Copies.forge"))
    assert bpy.data.objects.keys() == ["Own"]


def shown(draw):
    """The text of the widgets that a function puts in a real layout."""
    layout = bpy.context.window_manager.popover_begin__internal().layout
    draw(layout)
    return str(layout.introspect())


def test_the_panels_appear_with_a_level_and_with_tree_assets():
    level, trees = bpy.types.TRACKSIDE_PT_level, bpy.types.TRACKSIDE_PT_trees
    assert not level.poll(bpy.context) and not trees.poll(bpy.context)
    import_track(HARBOUR)
    import_track(HARBOUR, content="TREE_ASSETS")
    assert level.poll(bpy.context) and trees.poll(bpy.context)
    widgets = shown(lambda layout: level.draw(SimpleNamespace(layout=layout), bpy.context))
    assert all(label in widgets for label in ("Grey World", "Growth", "Sides", "Realize Crown"))
    assert draw(trees).count("trackside.plant_tree") == 2


def test_the_import_dialog_offers_the_options_of_a_level_for_a_forge():
    offered = Invoked(addon("ui.import_track").IMPORT_SCENE_OT_trackside, filepath=str(HARBOUR)).dialog()
    own = {"content", "helpers", "effects", "characters", "missions", "tree_reading", "scale_leaves"}
    assert {*own, "lod", "texture_limit", "decal_lift"} <= set(offered)
    assert not {"choose_by", "seasons", "grass"} & set(offered)


def warning_about(name):
    (line,) = (line for line in report().splitlines() if "Hurt.forge" in line and name in line)
    return line


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({0x15C: words(BASE + 0x10000)}, "the pointer to its leaves, 0x72310000, leads outside its image"),
        ({0x158: words(0xFFFFFFF0)}, "it claims 4294967280 leaves"),
    ],
)
def test_one_bad_tree_costs_only_that_tree(tmp_path, damage, cause):
    level = Level()
    level.place(add_tree(level, "Sick", damage=damage), level.square("Pole", level.material("Metal")))
    level.place(add_tree(level, "Elm"), at=(9, 0, 0))
    import_track(level.write(tmp_path / "Hurt.forge"))
    assert cause in warning_about("Sick") and "WARNING: Damaged trees, left out: 1" in report()
    assert len(drawn()) == 54 + 2


def test_a_bad_checksum_names_the_object_and_spares_the_other_cells(tmp_path):
    level = Level()
    level.cell = "Cell00002"
    sick = add_tree(level, "Sick")
    level.cell = "Cell00003"
    level.place(sick)
    level.place(add_tree(level), at=(9, 0, 0))
    path = level.write(tmp_path / "Hurt.forge")
    path.write_bytes(path.read_bytes().replace(b"Sick", b"Sock"))
    import_track(path)
    assert "Cell00002_DataBlock: its data is damaged: the checksum is" in warning_about(f"0x{sick:08X}")
    assert len(drawn()) == 54


def test_lost_materials_and_textures_leave_plain_surfaces(tmp_path):
    level = Level()
    level.place(level.square("One", level.material("Odd", size=659)), level.square("Two", 0xDEAD))
    level.place(level.square("Three", level.material("Bare", {192: slot(0xBEEF)})))
    import_track(level.write(tmp_path / "Hurt.forge"))
    assert "its layout of 659 bytes is unknown" in warning_about("Odd")
    assert "\nMaterials of an unknown layout, drawn grey: 1" in report()
    assert "material 0x0000DEAD is in none of the forges" in warning_about("Two")
    assert "texture spec 0x0000BEEF is in none of the forges" in warning_about("Bare")
    assert len(drawn()) == 6


@pytest.mark.parametrize(
    ("edit", "options", "cause"),
    [
        (lambda data: data[:9] + words(27) + data[13:], {}, "it is a forge of version 27"),
        (lambda data: data[:1046] + words(2**31 - 1) + data[1050:], {}, "it claims 2147483647 entries"),
        (lambda data: data[:-1] + b"\x55", {}, "object .* in Cell00001_DataBlock: its data is damaged: the checksum"),
        (lambda data: data[:1200], {}, "cut short"),
        (lambda data: b"not a forge", {}, "it is not a forge archive"),
        (lambda data: data, {"content": "TREE_ASSETS"}, "it holds no trees"),
    ],
)
def test_a_file_that_gives_nothing_is_an_error_and_leaves_no_trace(tmp_path, edit, options, cause):
    level = Level()
    level.place(level.square("Floor", level.material("Stone")))
    path, before = level.write(tmp_path / "Hurt.forge"), snapshot()
    path.write_bytes(edit(path.read_bytes()))
    with pytest.raises(RuntimeError, match=rf"Hurt\.forge.*{cause}"):
        import_track(path, **options)
    assert snapshot() == before and "trackside_grey" not in bpy.context.scene
