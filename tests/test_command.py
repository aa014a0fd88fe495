"""The `trackside` command, apart from what it exports."""

import json
import shutil
import signal
import sys
import time
import zipfile

import numpy as np
import pytest

from support import command
from support.files import put
from support.forza import Curve, Material, Model, Record, Texture, TextureName, Track, quad, wall
from support.scene import DATA, EXPECTED, FORZA

pytestmark = pytest.mark.no_blender

ANVIL = DATA / "anvil"


def census(report):
    return {count["name"]: count["found"] for count in report["census"]}


@pytest.mark.parametrize("name", ["info", "list", "extract", "sample", "export", "verify"])
def test_help_has_examples_and_wrong_usage_is_code_2(name):
    assert f"  trackside {name} " in command.run(name, "--help")[0]
    assert "Usage:" in command.run(name, "--no-such-flag", code=2)[1]


@pytest.mark.parametrize("arguments", [(), ("sample",), ("sample", "x", "--scale=0"), ("export", "x", "-o", "x.fbx")])
def test_wrong_arguments_are_code_2(arguments):
    command.run(*arguments, code=2)


def test_sample_writes_its_region_and_never_over_a_game(sample, tmp_path):
    x0, z0, x1, z1 = json.loads((sample[0] / "sample.json").read_text())["region"]
    assert 900 < x1 - x0 < 1100 and 900 < z1 - z0 < 1100 and abs(x0) + abs(z0) > 4000
    small = ("--preset", "city", "--scale", "0.01")
    command.run("sample", tmp_path / "new folder", *small)
    assert (tmp_path / "new folder/sample.json").exists()
    (tmp_path / "game/media").mkdir(parents=True)
    (tmp_path / "game/media/precious").write_text("game")
    assert str(tmp_path / "game") in command.run("sample", tmp_path / "game", *small, code=1)[1]
    assert command.files_in(tmp_path / "game") == {"media/precious": b"game"}


def test_the_city_has_the_counts_of_a_downtown_times_its_scale(tmp_path):
    region = command.result("sample", tmp_path, "--preset=city", "--scale=0.05")["region"]
    found = command.result("info", tmp_path, command.region_argument(region), "--season=summer")["estimate"]
    wanted = {"placements": 100_000, "triangles": 60_000_000, "materials": 6000, "textures": 2500}
    assert {name: found[name] * 20 for name in wanted} == pytest.approx(wanted, rel=0.2)


def test_the_world_has_the_index_sizes_of_the_game_times_its_scale(tmp_path):
    command.run("sample", tmp_path, "--preset=world", "--scale=0.02")
    found = census(command.result("verify", tmp_path))
    wanted = {"Entries of chunk 0": 411_000, "Placement files": 96_000, "Hand-placed instances": 154_000}
    assert {name: found[name] * 50 for name in wanted} == pytest.approx(wanted, rel=0.1)


def test_a_missing_source_is_named(tmp_path):
    for name in ("info", "list", "verify"):
        out, errors = command.run(name, tmp_path / "nowhere", code=1)
        assert not out and errors.startswith("error: ") and "nowhere" in errors


def test_info_gives_the_places_and_races_of_the_conformance_set():
    info = command.result("info", FORZA)
    found = {place["name"].lower().replace(" ", "_"): place["centre"] for place in info["places"]}
    assert found.keys() == EXPECTED["landmarks"].keys()
    for name, centre in EXPECTED["landmarks"].items():
        assert found[name] == pytest.approx(centre, abs=1e-3)
    assert [route["id"] for route in info["routes"]] == [4102]
    assert "4102" in command.run("info", FORZA)[0]


@pytest.mark.skipif(sys.platform != "linux", reason="Windows asks the registry where Steam is")
def test_steam_libraries_are_searched(tmp_path):
    library = tmp_path / "Other Disk"
    shutil.copytree(FORZA, library / "steamapps/common/ForzaHorizon6")
    listing = tmp_path / ".local/share/Steam/steamapps/libraryfolders.vdf"
    listing.parent.mkdir(parents=True)
    listing.write_text(f'"libraryfolders"\n{{\n\t"0"\n\t{{\n\t\t"path"\t\t"{library}"\n\t}}\n}}\n')
    (found,) = command.result("info", env={"HOME": str(tmp_path), "XDG_DATA_HOME": ""})["installs"]
    assert (found["store"], found["path"]) == ("Steam", str(library / "steamapps/common/ForzaHorizon6"))


@pytest.mark.parametrize(("source", "pattern", "start"), [(FORZA, "*.MODELBIN", b"burG"), (ANVIL, "*", b"")])
def test_extract_writes_what_list_shows(source, pattern, start, tmp_path):
    listed = command.result("list", source, pattern)["files"]
    written = command.result("extract", source, pattern, "-o", tmp_path)["files"]
    files = command.files_in(tmp_path)
    assert listed and len(files) == len(listed)
    assert [(file["name"], len(files[file["path"]])) for file in written] == [(f["name"], f["size"]) for f in listed]
    assert all(content.startswith(start) for content in files.values())
    assert "no file matches" in command.run("list", source, "*.nothing", code=1)[1]


def test_nothing_is_written_into_the_game(tmp_path):
    game = shutil.copytree(FORZA, tmp_path / "game")
    before = command.files_in(tmp_path)
    for arguments in (["extract"], ["export", "--tiles"], ["verify"]):
        assert "game's folder" in command.run(*arguments, game, "-o", game / "media/../out", code=1)[1]
    assert "game's folder" in command.run("sample", game, code=1)[1]
    assert command.files_in(tmp_path) == before


@pytest.mark.parametrize("source", [FORZA, ANVIL])
def test_verify_passes_the_conformance_sets(source):
    report = command.result("verify", source)
    assert all(check["passed"] and not check["failed"] for check in report["checks"])
    assert source == FORZA or len(report["notes"][0]["lines"]) == 2, "the trees"


def test_verify_finds_a_stray_byte_and_tells_nothing_personal(tmp_path):
    game = shutil.copytree(FORZA, tmp_path / "Private Name/game")
    (pvs,) = game.rglob("*.pvs")
    pvs.write_bytes(pvs.read_bytes() + b"\0")
    next(game.rglob("*.owt")).write_bytes(b"short")
    text = command.run("verify", game, "-o", tmp_path / "report.txt", code=1)[0]
    data = command.run("verify", game, "--json", code=1)[0]
    failed = [check["name"] for check in json.loads(data)["checks"] if check["failed"]]
    assert failed == ["The .pvs walks to its last byte", "Race lines walk to their last byte"]
    assert (tmp_path / "report.txt").read_text(encoding="utf-8") == text
    assert "Private" not in text + data and tmp_path.name not in text + data


def test_verify_counts_the_bytes_after_a_forges_last_entry(tmp_path):
    game, name = shutil.copytree(ANVIL, tmp_path / "game"), "Bytes after a forge's last entry"
    assert census(command.result("verify", game))[name] == 0
    for forge in ("DataPC_01.forge", "DataPC_02.forge"):
        put(game / forge, (game / forge).read_bytes() + b"junk")
    assert census(command.result("verify", game))[name] == 8


def test_verify_scores_each_x_range_and_compares_the_census(tmp_path):
    track, steel = Track(), Material("environment", SplineDeform=True)
    files = Model([wall(steel)]), Model([wall(steel, x=(0, 4.5))], lod=1), Model([wall(steel, x=(-1, 1))], lod=None)
    rail = track.template("rail", *files, box=np.array([(0.5, 0, 0), (5.5, 1, 1)]))
    # LOD 0 spans 4 m, the LOD files 4.5 m, the library's box 5 m and all files 5.5 m. The last is 3 mm too long.
    lengths = [4] + [4.5] * 2 + [5] * 3 + [5.5] * 4 + [4.003]
    curves = [Curve.bezier(*((x, 0, z) for x in np.linspace(0, length, 4))) for z, length in enumerate(lengths)]
    track.place(rail, [Record.along(curve) for curve in curves])
    report = json.loads(command.start("verify", track.write(tmp_path), "--json").communicate()[0])
    (guess,) = (guess for guess in report["guesses"] if guess["question"] == "The range that a bend maps")
    scores = [line.partition(" curve")[0] for line in guess["figures"]]
    assert scores == ["lod-files: 2 of 11", "all-files: 4 of 11", "lod0: 1 of 11", "library: 3 of 11"]
    assert {"name": "Curves", "found": 11, "published": 243_394} in report["census"]


def test_verify_finds_all_that_would_leave_an_import_bare(tmp_path):
    game = shutil.copytree(FORZA, tmp_path / "game")
    track = game / "media/Tracks/Brio"
    zips = ("Stripped/gs/bin", "Stripped/gs/swatchbins", "_library/Textures", "_library/TexturesPG/a")
    for name in (*zips, "_library/MaterialsPG/objects", "UI/Textures/Data_Bound/Map_Brio_Summer"):
        put(game / f"media/{name}.zip", b"junk")
    put(track / "bin.zip", b"junk")
    put(track / "AssetManifest.xml", b"<a></b>")
    put(track / "GeoChunk0.minizip", (track / "GeoChunk0.minizip").read_bytes() + b"junk")
    (track / "GeoChunk2.minizip").unlink()
    (track / "Ribbon_00/instancetemplates/summer/objects/PROPS.plib").unlink()
    checks = command.result("verify", game, code=1)["checks"]
    failed = {check["name"]: check["failed"] for check in checks if check["failed"]}
    assert failed.pop("Parent materials and their shaders are there") > 0
    assert failed == {
        "Archives open, and their companions fit them": 8,
        "Archives end with their last entry": 1,
        "The asset manifest can be read": 1,
        "Placements have a template library": 1,
    }


def test_verify_misses_no_shader_that_the_manifest_lists(tmp_path):
    game, inside = shutil.copytree(FORZA, tmp_path / "game"), "media/Tracks/Brio/bin.zip"
    with zipfile.ZipFile(FORZA / inside) as whole, zipfile.ZipFile(game / inside, "w") as without:
        for name in (name for name in whole.namelist() if not name.endswith(".shaderbin")):
            without.writestr(name, whole.read(name))
    checks = command.result("verify", game, code=1)["checks"]
    assert [check["name"] for check in checks if check["failed"]] == ["Parent materials and their shaders are there"]


def test_verify_counts_the_textures_that_are_named_and_absent(tmp_path):
    track = Track()
    for name, image in (("there", track.texture(Texture.of((1, 0, 0)))), ("lost", TextureName("nowhere"))):
        track.place(track.template(name, Model([quad(Material("diff1", DiffuseTexture=image))])), [Record((0, 0, 0))])
    report = json.loads(command.start("verify", track.write(tmp_path), "--json").communicate()[0])
    assert [count["found"] for count in report["census"] if count["name"].startswith("Textures that")] == [1, 2]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and a pseudo-terminal")
def test_a_terminal_gets_a_bar_and_ctrl_c_leaves_no_file(sample, tmp_path):
    import os
    import pty

    ours, theirs = pty.openpty()
    process = command.start(
        "export", sample[0], "-o", tmp_path / "a.glb", stderr=theirs, env={"TERM": "xterm", "RAYON_NUM_THREADS": "1"}
    )
    os.close(theirs)
    shown = b""
    while b"%" not in shown or not any(tmp_path.iterdir()):
        shown += os.read(ours, 4096)
        time.sleep(0.001)
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT and not any(tmp_path.iterdir())
    os.close(ours)
