"""The Python package, against the conformance set's own figures."""

import numpy as np
import pytest

from support import command
from support.cases import assert_season
from support.scene import DATA, EXPECTED, FORZA, SEASONS, Drawn


@pytest.fixture
def trackside():
    import trackside

    return trackside


@pytest.mark.parametrize("season", SEASONS)
def test_arrays_hold_each_seasons_cases(trackside, season):
    scene, parts = trackside.open(FORZA).load(EXPECTED["region"], season=season), []
    for mesh in (group.mesh() for group in scene.groups):
        uvs = mesh.uvs.get(0, np.zeros((len(mesh.positions), 2)))
        parts.append([values[mesh.triangles] for values in (mesh.positions + scene.origin, mesh.normals, uvs)])
    assert_season(Drawn(*map(np.concatenate, zip(*parts, strict=True)), None), season)


def test_a_route_brings_its_line_and_pieces_bring_their_curves(trackside):
    scene = trackside.open(FORZA).load(route=4102, width=2000)
    # The first node lies before the start line.
    assert np.abs(scene.race_line + scene.origin - EXPECTED["race"]["nodes"][1:]).max() < 1e-3
    runs = [group for group in scene.groups if group.curves is not None]
    assert runs and all(run.curves.shape == (len(run), 2, 4, 3) for run in runs)
    ids = np.concatenate([group.ids for group in scene.groups])
    assert ids.dtype == np.uint64 and len(set(ids)) == scene.estimate.placements


def test_pixels_are_linear(trackside):
    scene = trackside.open(FORZA).load(EXPECTED["region"])
    pixels = np.concatenate([texture.pixels().reshape(-1, 4)[:, :3] for texture in scene.textures])
    for name in ("uv_orientation", "linear_texture"):
        colour = next(probe["base_colour"] for probe in EXPECTED["colours"] if probe["name"] == name)
        assert np.abs(pixels - colour).max(1).min() < 1e-3


def test_a_level_has_as_many_triangles_as_its_export(trackside, tmp_path):
    track = trackside.open(DATA / "anvil")
    exported = command.result("export", track.path, "-o", tmp_path / "a.glb")
    assert sum(len(group.mesh().triangles) for group in track.load().groups) == exported["triangles"]
    assert track.verify().faults == 0


def test_mistakes_are_explained(trackside, tmp_path):
    with pytest.raises(trackside.TracksideError, match="there is no track here"):
        trackside.open(tmp_path)
    track = trackside.open(FORZA)
    with pytest.raises(trackside.TracksideError, match=r'no place called "castle"; it has East Lookout, Test Field'):
        track.load(place="castle")
    with pytest.raises(trackside.TracksideError, match='no category "lamps"'):
        track.load(only="lamps")
    with pytest.raises(ValueError, match="only one of"):
        track.load(place="field", route=4102)
    with pytest.raises(ValueError, match="monsoon"):
        track.load(season="monsoon")
    for name, value in (("lod", 200), ("radius", 5), ("route", -1), ("texture_size", -1)):
        with pytest.raises(ValueError, match=name):
            track.load(**{name: value})


def test_the_rarer_options_are_those_of_the_command(trackside):
    level = trackside.open(DATA / "anvil")
    trees = level.load(trees_only=True).estimate.placements
    assert 0 < trees < level.load().estimate.placements
    assert trees == command.result("info", level.path, "--trees-only")["estimate"]["placements"]
    track = trackside.open(FORZA)
    ranges = [[group.model.x_range for group in track.load(x_range=own).groups] for own in ("lod-files", "library")]
    assert not np.array_equal(*ranges)
