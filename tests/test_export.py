"""Exports are judged by Khronos's validator, and by what Blender's own glTF importer makes of them."""

import json
import struct

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils import kdtree

from support import command
from support.exports import assert_valid
from support.probes import colour_at, white_furnace
from support.scene import DATA, EXPECTED, FORZA, drawn, import_track
from tools.in_blender import session

CONFORMANCE = command.region_argument(EXPECTED["region"])


def document(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def read_back(*paths):
    """Import files into an empty scene, and give their origin."""
    session.reset()
    addon_utils.enable("io_scene_gltf2")
    for path in paths:
        assert bpy.ops.import_scene.gltf(filepath=str(path)) == {"FINISHED"}
    (origin,) = {tuple(document(path)["asset"]["extras"]["trackside_origin"]) for path in paths}
    return np.array(origin)


def assert_same_triangles(ours, theirs, most=20_000):
    """Each triangle has a twin within 1 mm that faces the same way. Of a large scene, an even spread is compared."""
    assert len(ours) == len(theirs)
    for some, others in ((ours, theirs), (theirs, ours)):
        zero, tree = others[0, 0], kdtree.KDTree(len(others))
        for index, middle in enumerate((others.mean(1) - zero).tolist()):
            tree.insert(middle, index)
        tree.balance()
        for triangle in some[:: len(some) // most + 1]:
            near = others[[index for _, index, _ in tree.find_range(triangle.mean(0) - zero, 0.002)]]
            turned = near[:, [(0, 1, 2), (1, 2, 0), (2, 0, 1)]]
            assert (np.abs(turned - triangle).max((2, 3)) < 0.001).any(), triangle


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
