"""Forza's close-up ground, on an install from a separate writer whose far field is magenta or cyan."""

import json
import shutil

import bpy
import numpy as np
import pytest

from support import command
from support.forza import Material, Model, Track, quad
from support.patches import EEVEE, PIXELS, look_down, render
from support.scene import DATA, addon, import_track, origin, report
from tools.in_blender import session

INSTALL = DATA / "forza-ground"
EXPECTED = json.loads((INSTALL / "expected.json").read_text())
PROBES = {probe["name"]: probe for probe in (*EXPECTED["colours"], *EXPECTED["advised"])}
HEIGHT = 212
PLAIN = PROBES["layers_1_only"]


def load(folder=INSTALL, **options):
    import_track(folder / "media", **{"region": EXPECTED["region"], "seasons": {"SUMMER"}} | options)


def colours(folder, probes, engine="CYCLES", above=10):
    """The base colour at each probe, from one picture of the region with four pixels to the metre."""
    west, south, east, north = EXPECTED["region"]
    look_down((west, HEIGHT + above - 10, south), east - west, north - south)
    scene = bpy.context.scene
    scene.camera.data.clip_end, scene.render.resolution_percentage = 1000, 25
    picture = render(folder, engine)["colour"]
    places = (np.array([probe["xy"] for probe in probes]) - (west, south)) * PIXELS / 4
    return picture[tuple(places.astype(int).T[::-1])]


def wrong(folder, probes, **options):
    seen = colours(folder, probes, **options)
    return {p["name"]: own for p, own in zip(probes, seen, strict=True) if np.abs(own - p["base_colour"]).max() > 0.03}


def of_season(season):
    return [probe for probe in PROBES.values() if probe["season"] == season]


@pytest.mark.parametrize("season", ["spring", "summer", "autumn", "winter"])
def test_every_form_of_tile_blends_to_its_colour(tmp_path, season):
    load(seasons={season.upper()})
    assert of_season(season) and not wrong(tmp_path, of_season(season))


@pytest.mark.eevee
def test_eevee_agrees(tmp_path):
    load()
    assert not wrong(tmp_path, of_season("summer"), engine=EEVEE)


def far_field(tmp_path, probes):
    load(ground="FAR_FIELD")
    assert not any(material.name.startswith("Ground: ") for material in bpy.data.materials)
    addon("nodes.settings").set_value("Ground Detail", 0)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "far.blend"))
    seen = colours(tmp_path, probes)
    # Reading colours edits the materials.
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "far.blend"))
    return seen


def test_it_arrives_with_the_next_import_and_fades_with_distance(tmp_path):
    (far,) = far_field(tmp_path, [PLAIN])
    assert np.abs(far - PLAIN["base_colour"]).max() > 0.2
    load()
    assert not wrong(tmp_path, [PLAIN])
    assert colours(tmp_path, [PLAIN], above=210)[0] == pytest.approx(far, abs=0.01)
    addon("nodes.settings").set_value("Ground Distance", 1000)
    assert not wrong(tmp_path, [PLAIN], above=210)


def test_a_version_1_file_gains_it_when_its_region_is_imported_again(tmp_path):
    (far,) = far_field(tmp_path, [PLAIN])
    # Version 1 made these materials, and recorded none of this.
    for block in (*bpy.data.materials, *bpy.data.images, *bpy.data.objects, *bpy.data.collections):
        for key in ("stamp", "look", "history", "category", "thing", "rest"):
            block.pop(f"trackside_{key}", None)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    assert colours(tmp_path, [PLAIN])[0] == pytest.approx(far, abs=0.01)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    load()
    assert not wrong(tmp_path, [PLAIN])


def test_a_damaged_splat_map_is_named_and_its_cell_keeps_the_far_field(tmp_path):
    east = next(probe for probe in of_season("summer") if probe["xy"][0] > 0)
    (far,) = far_field(tmp_path, [PLAIN])
    bpy.ops.wm.read_homefile(use_empty=True)
    shutil.copytree(INSTALL, tmp_path / "game")
    (listing,) = (tmp_path / "game").rglob("ChunkContentsMiniZip0.txt")
    # Each name now leads to the other's bytes.
    splat, layer = b"autoterrain_x-1023_z5115_summer.mtxmoddxt", b"gen_quarters_4m_g_diffuse_chain.dxt"
    text = listing.read_bytes().lower()
    assert splat in text and layer in text
    listing.write_bytes(text.replace(splat, b"\0").replace(layer, splat).replace(b"\0", layer))
    load(tmp_path / "game")
    addon("nodes.settings").set_value("Ground Detail", 0)
    assert "where the far field shows instead" in report() and splat.decode() in report()
    assert colours(tmp_path, [PLAIN])[0] == pytest.approx(far, abs=0.01)
    assert not wrong(tmp_path, [east])


def test_a_layer_paves_the_artists_mesh_in_line_with_the_ground_and_is_saved(tmp_path):
    load()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    name = "Ground: gen_quarters_4m_g"
    assert name in addon("styles.decals").track_materials()
    bpy.ops.mesh.primitive_plane_add(size=400, location=(0, 2650, HEIGHT + 1) - origin(), calc_uvs=False)
    bpy.context.object.data.materials.append(bpy.data.materials[name])
    quarters = [probe for name, probe in PROBES.items() if name.startswith("tiling_")]
    elsewhere = [probe | {"xy": np.add(probe["xy"], (-40, -16))} for probe in quarters]
    assert not wrong(tmp_path, quarters + elsewhere)


def test_it_follows_the_texture_size_and_counts_in_the_estimate():
    import trackside

    def cost(**options):
        scene = trackside.open(INSTALL).load(region=EXPECTED["region"], **options)
        return scene.estimate.texture_memory

    assert cost(ground="far_field") < cost(texture_size=512) < cost() / 2
    assert cost(texture_size=0) == 0


def test_verify_counts_the_files_and_their_tiles():
    result = command.result("verify", INSTALL)
    census = {count["name"]: count["found"] for count in result["census"]}
    tiles = [(int(layers), count) for splat in EXPECTED["splats"] for layers, count in splat["tiles"].items()]
    assert census["Splat maps"] == len(EXPECTED["splats"])
    assert census["Ground tiles of 2 to 4 layers"] == sum(count for layers, count in tiles if 2 <= layers <= 4)
    assert census["Ground tiles of 9 or more layers"] == sum(count for layers, count in tiles if layers >= 9)
    assert not any(check["failed"] for check in result["checks"])


@pytest.mark.parametrize("route", ["glb", "fbx", "command"])
def test_an_export_has_the_close_up_colour(tmp_path, route):
    """Its pixels are up to half a metre wide, so the probes are those that have an even colour round them."""
    load()
    zero, file, probes = origin(), tmp_path / f"a.{'fbx' if route == 'fbx' else 'glb'}", of_season("summer")
    steps = [(x, y) for x in (-0.75, 0, 0.75) for y in (-0.75, 0, 0.75)]
    around = colours(tmp_path, [{"xy": np.add(probe["xy"], step)} for probe in probes for step in steps])
    are_even = np.ptp(around.reshape(len(probes), -1, 3), axis=1).max(1) < 0.02
    probes = [probe for probe, is_even in zip(probes, are_even, strict=True) if is_even]
    if route == "command":
        command.run("export", INSTALL, "-o", file, command.region_argument(EXPECTED["region"]))
    else:
        session.reset()
        load()
        bpy.ops.export_scene.trackside(filepath=str(file), ground_size=1024)
    session.reset()
    (bpy.ops.import_scene.fbx if route == "fbx" else bpy.ops.import_scene.gltf)(filepath=str(file))
    bpy.data.collections.new("Track")["trackside_origin"] = zero.tolist()
    assert len(probes) >= 5 and not wrong(tmp_path, probes)


def test_seasons_share_their_weights_only_where_those_are_the_same(sample):
    def controls():
        return [image for image in bpy.data.images if image.name.endswith("_control")]

    import_track(sample[0], region=(6700, -8100, 6740, -8060), only="Terrain", texture_limit=64)
    assert len(controls()) == 1 and len([image for image in bpy.data.images if "ground_layers" in image.name]) == 4
    session.reset()
    load(seasons={"SUMMER", "WINTER"})
    assert len(controls()) > 2


def test_ground_of_too_many_cells_is_refused_before_it_is_read(tmp_path):
    track = Track()
    for x, z in np.ndindex(17, 16):
        track.terrain(Model([quad(Material("terr_mega"), (512 * x + 9, 0, 512 * z + 9))]))
    track.placements.append((r"tracks\brio\scene\intheightfield\autoterrain_x0_z0_summer.mtxmoddxt", 17 << 24, b""))
    with pytest.raises(RuntimeError, match="1088 cells over its seasons, and the most is 1024"):
        import_track(track.write(tmp_path), region=(0, 0, 9000, 9000))
