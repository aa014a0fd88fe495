"""The cached index of a large track changes nothing but the time."""

import shutil

import pytest

from support import command
from tools.in_blender import session

pytestmark = pytest.mark.no_blender


@pytest.fixture(scope="module")
def written(extension, tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    return folder, command.region_argument(session.write_sample(folder, "world", 0.03)["region"])


@pytest.fixture
def world(written, tmp_path):
    """A copy of the track, its cache folder, and a way to start a process that describes its region."""
    game, cache = shutil.copytree(written[0], tmp_path / "game"), tmp_path / "cache"

    def start(folder=cache, **options):
        return command.start("info", game, written[1], "--json", env={"TRACKSIDE_CACHE": str(folder)}, **options)

    return game, cache, start


def output(process):
    out, errors = process.communicate()
    assert process.returncode == 0, errors
    return out


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir()}


def test_processes_share_it_and_damage_is_mended(world):
    game, cache, start = world
    untouched = command.files_in(game)
    (expected,) = {output(process) for process in [start() for _ in range(3)]}
    whole, first = command.files_in(cache), stamps(cache)
    assert {name.rpartition(".")[2] for name in whole} == {"names", "placements", "instances"}
    assert output(start()) == expected and stamps(cache) == first

    for damage in (lambda data: data[: len(data) // 2], lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]):
        for name, data in whole.items():
            (cache / name).write_bytes(damage(data))
        assert output(start()) == expected and command.files_in(cache) == whole
    assert command.files_in(game) == untouched


def test_a_patched_game_is_indexed_again(world, tmp_path):
    game, _, start = world
    before = output(start())
    listing = next(game.rglob("ChunkContentsMiniZip0.txt"))
    listing.write_bytes(listing.read_bytes().replace(b"_cluster", b"_clutter"))
    assert output(start()) == output(start(tmp_path / "fresh")) != before


def test_a_cache_that_cannot_be_written_or_would_be_in_the_game_is_done_without(world, tmp_path):
    game, _, start = world
    (tmp_path / "file").touch()
    assert output(start(tmp_path / "file/cache")) == output(start(game / "cache")) == output(start())
    (game / "media").rename(game / "MEDIA")
    output(start("game/cache", cwd=tmp_path))
    assert not (game / "cache").exists()
