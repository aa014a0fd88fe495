"""Exports are judged by Khronos's validator, and by what Blender's own glTF importer makes of them."""

import addon_utils
import bpy
import numpy as np
import pytest

from support import command
from support.exports import SWATCHES, assert_same_triangles, assert_valid, document, swatch_track, swatches_seen
from support.patches import look_down, render
from support.probes import colour_at, white_furnace
from support.scene import DATA, EXPECTED, FORZA, drawn, import_track, origin
from tools.in_blender import session

CONFORMANCE = command.region_argument(EXPECTED["region"])


def read_back(*paths):
    """Import files into an empty scene, and give their origin."""
    session.reset()
    addon_utils.enable("io_scene_gltf2")
    for path in paths:
        assert bpy.ops.import_scene.gltf(filepath=str(path)) == {"FINISHED"}
    (origin,) = {tuple(document(path)["asset"]["extras"]["trackside_origin"]) for path in paths}
    return np.array(origin)


@pytest.fixture
def source(request, sample, tmp_path):
    """A path and a region of it."""
    if request.param == "trees":
        session.write_sample(tmp_path / "plaza", "trees", 0.05)
        return tmp_path / "plaza", None
    if request.param == "pass":
        return sample[0], (6590, -8290, 6680, -8190)
    return (FORZA, EXPECTED["region"]) if request.param == "forza" else (DATA / "anvil", None)


@pytest.mark.parametrize("source", ["forza", "anvil", "pass", "trees"], indirect=True)
def test_an_export_is_valid_and_matches_the_direct_import(source, tmp_path):
    (path, region), file = source, tmp_path / "out/a.glb"
    command.run("export", path, "-o", file, "--season", "autumn", *[command.region_argument(region)] if region else [])
    assert_valid(file)
    import_track(path, seasons={"AUTUMN"}, region=region or (0,) * 4)
    direct = drawn().points
    origin = read_back(file)
    assert_same_triangles(direct, drawn().points + origin)


@pytest.mark.parametrize("season", sorted({probe["season"] for probe in EXPECTED["colours"]}))
def test_the_colour_probes_survive_baking(season, tmp_path):
    command.run("export", FORZA, "-o", tmp_path / "a.glb", CONFORMANCE, "--season", season)
    origin = read_back(tmp_path / "a.glb")
    white_furnace(tmp_path)
    for probe in (probe for probe in EXPECTED["colours"] if probe["season"] == season):
        assert colour_at(probe["xy"], origin) == pytest.approx(probe["base_colour"], abs=0.05), probe["name"]


def test_plain_nodes_need_no_extension_and_show_the_same(tmp_path):
    instanced, plain = tmp_path / "instanced.glb", tmp_path / "plain.glb"
    command.run("export", FORZA, "-o", instanced, CONFORMANCE)
    command.run("export", FORZA, "-o", plain, CONFORMANCE, "--plain-nodes")
    assert document(instanced)["extensionsRequired"] == ["EXT_mesh_gpu_instancing"]
    assert b"EXT_mesh_gpu_instancing" not in plain.read_bytes()
    assert_valid(plain)
    read_back(instanced)
    first = drawn().points
    read_back(plain)
    assert_same_triangles(first, drawn().points)


def test_leaves_are_cut_out_and_two_sided_and_bark_is_neither(tmp_path):
    session.write_sample(tmp_path / "plaza", "trees", 0.05)
    command.run("export", tmp_path / "plaza", "-o", tmp_path / "a.glb", "--trees-only")
    kinds = {
        (word, material.get("alphaMode", "OPAQUE"), material.get("doubleSided", False))
        for material in document(tmp_path / "a.glb")["materials"]
        for word in ("Leaves", "Bark")
        if word in material["name"]
    }
    assert kinds == {("Leaves", "MASK", True), ("Bark", "OPAQUE", False)}


def test_tiles_together_are_the_region_and_only_lost_ones_are_written_again(sample, tmp_path):
    arguments = [sample[0], "--region=6600,-8230,6700,-8150", "--texture-size=16", "--lod=2"]
    whole = command.result("export", *arguments, "-o", tmp_path / "whole.glb")
    folder = tmp_path / "tiles"
    listed = command.result("export", *arguments, "-o", folder, "--tiles")
    files = sorted(folder.glob("*.glb"))
    assert len(files) == 4 and listed["complete"] and listed["kept"] == 0
    assert sum(tile["placements"] for tile in listed["tiles"]) == whole["placements"]
    assert_valid(*files)
    read_back(tmp_path / "whole.glb")
    together = drawn().points + whole["origin"]
    origin = read_back(*files)
    assert_same_triangles(together, drawn().points + origin)

    before, untouched = command.files_in(folder), files[2].stat().st_mtime_ns
    files[0].unlink()
    files[1].write_bytes(b"cut short")
    assert command.result("export", *arguments, "-o", folder, "--tiles")["kept"] == 2
    assert command.files_in(folder) == before and files[2].stat().st_mtime_ns == untouched
    assert "other options" in command.run("export", *arguments, "-o", folder, "--tiles", "--season=winter", code=1)[1]
    assert command.files_in(folder) == before


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    file = tmp_path / "a.glb"
    file.write_bytes(b"earlier")
    assert "is empty" in command.run("export", FORZA, "-o", file, "--region=0,0,10,10", code=1)[1]
    assert command.files_in(tmp_path) == {"a.glb": b"earlier"}


def test_every_tint_and_the_glow_of_each_placement_are_kept(tmp_path):
    path, file = swatch_track(tmp_path / "game"), tmp_path / "a.glb"
    command.run("export", path, "-o", file, "--region=-50,-50,50,50", "--emission=3")
    assert_valid(file)
    seen = swatches_seen(tmp_path, read_back(file))
    assert seen["colour"] == pytest.approx(np.tile(SWATCHES["colour"], (2, 1)), abs=0.015)
    assert seen["emission"][: len(SWATCHES["colour"])] == pytest.approx(3 * SWATCHES["emission"], abs=0.06)
    command.run("export", path, "-o", file, "--region=-50,-50,50,50", "--emission=0")
    assert not any(any(material["emissiveFactor"]) for material in document(file)["materials"])
    assert "0 to 1000" in command.run("export", path, "-o", file, "--emission=nan", code=2)[1]


def test_terrain_keeps_its_normal_map_and_normal_maps_have_tangents(sample, tmp_path):
    region, file = (6590, -8290, 6680, -8190), tmp_path / "a.glb"
    command.run("export", sample[0], "-o", file, command.region_argument(region), "--texture-size=128")
    content = document(file)
    primitives = (primitive for mesh in content["meshes"] for primitive in mesh["primitives"])
    # Roads are lines, which have no material.
    for primitive in (own for own in primitives if "_WIDTH" not in own["attributes"]):
        assert ("TANGENT" in primitive["attributes"]) == (
            "normalTexture" in content["materials"][primitive["material"]]
        )

    def normals(zero):
        for obj in bpy.data.objects:
            obj.hide_render = obj.type == "MESH" and "terrain" not in obj.name.lower()
        look_down((0, 0, 0), 4, 4)
        camera = bpy.context.scene.camera
        camera.location, camera.data.ortho_scale, camera.data.clip_end = np.array((6630, -8240, 900)) - zero, 80, 2000
        return render(tmp_path)["normal"][..., :3]

    import_track(sample[0], region=region, seasons={"SUMMER"}, texture_limit=128)
    direct = normals(origin())
    exported = normals(read_back(file))
    for material in bpy.data.materials:
        for node in (node for node in material.node_tree.nodes if node.type == "NORMAL_MAP"):
            node.inputs["Strength"].default_value = 0
    without = render(tmp_path)["normal"][..., :3]
    assert np.abs(exported - direct).mean() < min(0.01, np.abs(without - direct).mean() / 3)
