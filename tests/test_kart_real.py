"""SuperTuxKart's own tracks, where the game or its data is at hand. `build.py demo kart` fetches the data."""

import bpy
import numpy as np
import pytest

from support import command
from support.exports import assert_valid
from support.scene import drawn, import_track, report
from support.styles import boxes, built, heights, lay, line, poly
from tools import kart
from tools.in_blender import session


@pytest.fixture
def tracks():
    return kart.found() or pytest.skip("SuperTuxKart is not installed")


def test_every_track_imports_without_a_warning(tracks):
    for folder in sorted(tracks.iterdir()):
        session.reset()
        import_track(folder)
        assert "WARNING" not in report() and not any(mesh.validate() for mesh in bpy.data.meshes), folder.name


def test_verify_finds_no_fault_and_the_census_of_version_1_4(tracks):
    if not (tracks.parent / "supertuxkart.1.4").exists():
        pytest.skip("the census is of version 1.4")
    for source in (
        tracks.parent,
        *(tracks / name for name in ("black_forest", "candela_city", "cocoa_temple", "hacienda")),
    ):
        counts = [own for own in command.result("verify", source)["census"] if own["published"] is not None]
        assert len(counts) >= 5 and [own for own in counts if own["found"] != own["published"]] == []


def test_every_track_exports_as_valid_gltf(tracks, tmp_path):
    for folder in sorted(tracks.iterdir()):
        assert session.command("export", folder, "-o", tmp_path / "a.glb", "--texture-size=64", "--quiet") == 0
        assert_valid(tmp_path / "a.glb")


@pytest.mark.parametrize(
    ("track", "barrier", "height"),
    [("cornfield_crossing", "stklib_logBarrier_a_main", 3.77), ("candela_city", "stklib_silvianFence_a_main", 2.18)],
)
def test_a_placed_barrier_is_laid_with_its_materials(tracks, track, barrier, height):
    import_track(tracks / track, only="Props")
    scatter, scatters = bpy.data.objects[barrier], session.addon("scene.scatters")
    scale = np.median(np.linalg.norm(scatters.matrices(scatter.data)[:, :3, 2], axis=1))
    bpy.ops.trackside.lay(curve=(curve := line(80)).name, module=barrier)
    laid = built(curve)
    assert set(laid.materials) == {material.name for material in scatters.model_of(scatter).data.materials}
    # The heights are published from the level of the model's origin, and posts reach below that.
    assert laid.points.max(axis=(0, 1))[[0, 2]] == pytest.approx((80, height * scale), rel=0.01)


def test_lamps_beside_the_lap_stand_on_a_hill_and_not_on_the_sea_bed_under_it(tracks):
    import_track(tracks / "scotland", only="Track")
    ground = drawn()
    curve = poly([(174, 200, -3), (197, 192, -5), (213, 180, -5), (219, 161, -5), (214, 142, -5)])
    lay(curve, boxes("Lamp", ((-0.01, -0.01, 0), (0.01, 0.01, 2)))).side_offset = -17
    curve.trackside_style.conform = True
    feet = built(curve).points.reshape(-1, 36, 3).mean(axis=1) - (0, 0, 1)
    assert len(feet) > 5 and feet[:, 2] == pytest.approx(heights(ground, feet), abs=0.02)
