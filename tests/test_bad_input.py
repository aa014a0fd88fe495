"""An error names the file and the cause, and leaves the scene as it was. A damaged asset costs only itself."""

import shutil
import struct

import bpy
import pytest

from support.cases import CASES, copies
from support.files import overwrite
from support.scene import DATA, EXPECTED, FORZA, drawn, import_track, report, snapshot
from tools.in_blender.session import addon


@pytest.fixture
def track(tmp_path):
    return shutil.copytree(FORZA, tmp_path / "game") / "media/Tracks/Brio"


def refusal(path, **options):
    before = snapshot()
    with pytest.raises(RuntimeError) as raised:
        import_track(path, **{"region": EXPECTED["region"]} | options)
    assert snapshot() == before
    (sentence,) = str(raised.value).strip().splitlines()
    return sentence


def test_a_wrong_folder(tmp_path):
    assert f"{tmp_path}: there is no track here" in refusal(tmp_path)
    assert f"{tmp_path / 'absent'}: there is no such file or folder" in refusal(tmp_path / "absent")
    assert "No game folder or file was chosen" in refusal("")


def test_an_empty_region():
    assert "Brio: the region from (10, 20) to (30, 40) is empty; try (-3584, -4096) to (-3072, -3584)" in refusal(
        FORZA, region=(10, 20, 30, 40)
    )
    assert "the region is empty, as it has no width" in refusal(FORZA, region=(-3300, -3900, -3300, -3800))
    assert "no season is chosen" in refusal(FORZA, seasons=set())


@pytest.mark.parametrize(
    ("file", "offset", "data", "cause"),
    [
        ("GeoChunk0.minizip", 4, b"\x66", "PGZP version 102 is unknown"),
        ("GeoChunk0.minizip", 0, b"\x8f\x11", "encrypted"),
        ("GeoChunk0.minizip", 16, b"\xff\xff\xff\x7f", "too short for an index"),
        ("Ribbon_00/brio_00.pvs", 4, b"\x63", "version 0x63 is unknown"),
        ("Ribbon_00/brio_00.pvs", 34, b"\xff\xff\xff\x7f", "damaged"),
        ("Ribbon_00/instancetemplates/winter/objects/PROPS.plib", 0, b"\x27", "library version 39 is unknown"),
    ],
)
def test_an_unknown_version_or_a_damaged_header(track, file, offset, data, cause):
    overwrite(track / file, offset, data)
    sentence = refusal(track)
    assert f"{track / file}: " in sentence and cause in sentence


INDEX_FILES = ["ChunkMap0.dat", "ChunkContentsMiniZip0.txt", "Ribbon_00/brio_00.pvs"]


@pytest.mark.parametrize("file", ["GeoChunk0.minizip", *INDEX_FILES])
@pytest.mark.parametrize("share", [0, 0.5])
def test_an_index_that_is_cut_short(track, file, share):
    data = (track / file).read_bytes()
    (track / file).write_bytes(data[: int(len(data) * share)])
    assert f"{track / file}: " in refusal(track)


@pytest.mark.parametrize("file", INDEX_FILES)
def test_an_index_that_is_missing(track, file):
    (track / file).unlink()
    assert f"{track / file}: it is missing".lower() in refusal(track).lower()


def damage_entries(track, word):
    """Overwrite the start of each entry of chunk 0 whose name has `word`, and return their file names."""
    archive = track / "GeoChunk0.minizip"
    data = archive.read_bytes()
    folders, table_size = struct.unpack_from("<2I", data, 16)
    names = []
    for index, line in enumerate((track / "ChunkContentsMiniZip0.txt").read_text().splitlines()):
        if word in line:
            table = 32 + (4 * folders + 11) // 8 * 8 + index // table_size * (8 + 12 * table_size)
            (base,), (offset,) = (
                struct.unpack_from("<Q", data, table),
                struct.unpack_from("<I", data, table + 8 + 12 * (index % table_size)),
            )
            overwrite(archive, base + offset, b"\xff" * 12)
            names.append(line.rpartition("|")[0].rpartition("\\")[2])
    return names


def lost_cases():
    summer = drawn("Summer")
    return {name for name, case in CASES.items() if "summer" in case["seasons"] and copies(summer, name) != {1}}


def test_a_damaged_model_costs_only_that_model(track):
    (name,) = damage_entries(track, "\\uv_orientation_cluster")
    import_track(track, region=EXPECTED["region"])
    assert lost_cases() == {"uv_orientation"}
    assert f"{name} in GeoChunk0.minizip: " in report() and "WARNING: Damaged models" in report()


def test_fragments_never_stand_in_for_a_damaged_model(track):
    assert damage_entries(track, "\\tower_cluster_a_cluster001")
    import_track(track, region=EXPECTED["region"])
    assert lost_cases() <= {"two_part_lod0"} and copies(drawn("Summer"), "fragment") == {0}


def test_a_damaged_placement_file_costs_only_its_placements(track):
    names = damage_entries(track, "_bridges_")
    import_track(track, region=EXPECTED["region"])
    assert lost_cases() == {"bridge_pillars_tag", "far_outside_its_cell"}
    assert all(name in report() for name in names)


def test_placement_files_that_are_all_unreadable_are_an_error(track):
    damage_entries(track, ".pgeo")
    assert ".pgeo in GeoChunk0.minizip: " in refusal(track)


def test_without_the_material_archive_the_geometry_still_arrives(track):
    (track / "bin.zip").write_bytes(b"not a zip")
    import_track(track, region=EXPECTED["region"])
    assert f"{track / 'bin.zip'}: it is not a zip archive" in report()
    assert copies(drawn("Summer"), "terrain") == copies(drawn("Summer"), "rigid_prop") == {1}


@pytest.mark.parametrize(
    ("offset", "data", "cause"),
    [
        (0, b"PK", "it is not a Grub bundle"),
        (0x49, b"\x09", "Mesh version 1.9 does not fit it"),
        (0x1C0 + 24, b"\x05", "topology 5 is not a triangle list"),
        (0x2C0, b"\x09", "its vertices lie outside the vertex buffer"),
        (0x1C0 + 14, b"\x58", "it has no mesh that the game draws"),
    ],
)
def test_a_bad_loose_model(tmp_path, offset, data, cause):
    model = shutil.copy(DATA / "models/quad.modelbin", tmp_path / "quad.modelbin")
    overwrite(model, offset, data)
    sentence = refusal(model)
    assert f"{model}: " in sentence and cause in sentence


def test_a_failure_inside_blender_leaves_no_half_built_scene(monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(addon("nodes.run"), "group", fail)
    before = snapshot()
    with pytest.raises(RuntimeError, match="MemoryError"):
        bpy.ops.import_scene.trackside(filepath=str(FORZA))
    assert snapshot() == before
