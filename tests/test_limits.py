"""Past a limit the refusal is quick and small: each case runs under a cap on memory and on processor time."""

import shutil
import struct
import sys
import zipfile
import zlib

import pytest

from support import command
from support.files import overwrite
from support.scene import DATA, FORZA

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's"), pytest.mark.no_blender]
MEMORY, SECONDS = 400 << 20, 10
TRACK = "media/Tracks/Brio"


def capped(*arguments, script=None):
    """All that a process says. Passing a cap kills it."""
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    env = {"RAYON_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    process = command.start(*arguments, script=script, preexec_fn=cap, env=env)
    said = "".join(process.communicate())
    assert process.returncode in {0, 1}, said
    return said


@pytest.fixture
def game(tmp_path):
    return shutil.copytree(FORZA, tmp_path / "game")


def test_an_archive_that_claims_four_billion_entries(game):
    overwrite(game / TRACK / "GeoChunk0.minizip", 12, struct.pack("<4I", 2**32 - 1, 0, 2**32 - 1, 1))
    assert "GeoChunk0.minizip: the file is too short for an index of 4294967295 entries" in capped("info", game)


def test_a_file_of_more_than_a_gibibyte(game):
    with (game / TRACK / "Ribbon_00/brio_00.pvs").open("ab") as file:
        file.truncate(2**30 + 1)
    assert "brio_00.pvs: it has 1073741825 bytes, and at most 1 GiB" in capped("info", game, "--lod=1")


@pytest.mark.parametrize(("claimed", "cause"), [(2**31, "at most 1 GiB"), (100, "it is damaged")])
def test_a_zip_entry_that_unpacks_to_600_megabytes(game, claimed, cause, tmp_path):
    path = game / TRACK / "bin.zip"
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("bomb.materialbin", "w") as entry:
        for _ in range(600):
            entry.write(bytes(2**20))
    overwrite(path, path.read_bytes().rindex(b"PK\1\2") + 24, struct.pack("<I", claimed))
    assert cause in capped("extract", game, "bomb*", "-o", tmp_path / "out")


def with_blob_repeated(tag, times, padding=0):
    """The test model, with one record of its table repeated and its index data padded."""
    data = (DATA / "models/quad.modelbin").read_bytes()
    records = [
        list(struct.unpack_from("<4s2H4I", data, 20 + 24 * k)) for k in range(struct.unpack_from("<I", data, 16)[0])
    ]
    records += [list(next(record for record in records if record[0] == tag[::-1])) for _ in range(times)]
    start = 20 + 24 * len(records)
    table = b"".join(struct.pack("<4s2H4I", *r[:3], r[3] + start, r[4] + start, *r[5:]) for r in records)
    mesh = next(record[4] for record in records if record[0] == b"hseM")
    return bytearray(data[:16] + struct.pack("<I", len(records)) + table + data + bytes(padding)), start + mesh


def test_models_that_multiply_their_own_bytes(tmp_path):
    path = tmp_path / "bomb.modelbin"
    path.write_bytes(with_blob_repeated(b"Skel", 100_001)[0])
    assert "at most 100000 can be read" in capped("info", path)
    path.write_bytes(with_blob_repeated(b"Mesh", 50_000)[0])
    assert "its parts overlap" in capped("info", path)
    data, mesh = with_blob_repeated(b"Mesh", 5000, padding=2**21)
    struct.pack_into("<2i", data, mesh + 42, 900_000, 300_000)
    path.write_bytes(data)
    assert "its meshes overlap" in capped("info", path)


def test_xml_nested_a_million_deep(game):
    next(game.rglob("*.tz")).write_text("<a>" * 10**6)
    assert "landmark_triggers.tz: its XML is nested more than 256 deep" in capped("info", game)


def test_a_forge_that_claims_four_billion_entries(tmp_path):
    path = shutil.copyfile(DATA / "anvil/DataPC_01.forge", tmp_path / "Level.forge")
    overwrite(path, struct.unpack_from("<Q", path.read_bytes(), 13)[0], struct.pack("<I", 2**32 - 1))
    assert "Level.forge: it claims 4294967295 entries" in capped("info", path, "--lod=1")


def test_a_region_of_a_billion_tiles(tmp_path):
    process = command.start("export", FORZA, "--tiles", "-o", tmp_path, "--region=-1e9,-1e9,1e9,1e9")
    assert "far larger than any track" in process.communicate()[1]


def test_a_style_nested_a_million_deep():
    script = "from trackside import spline; spline.loads('{\"layers\":' + '[' * 10**6)"
    assert "TracksideError" in (said := capped(script=script)) and "recursion limit" in said


def test_a_mask_of_four_billion_pixels():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    png = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">2I5B", 65_536, 65_536, 8, 0, 0, 0, 0)) + chunk(b"IDAT")
    said = capped(script=f"from trackside import spline; spline.read_mask({png!r}, (0, 0, 1, 1), 0)")
    assert "TracksideError" in said and "pixels" in said
