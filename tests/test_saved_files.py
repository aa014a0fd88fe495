"""What each format version saved opens, whole, in this one. Never remake these files: add one for a new version."""

import json

import bpy
import numpy as np
import pytest

from support.cases import assert_season
from support.panels import draw
from support.scene import DATA, SEASONS, drawn, import_conformance, select, snapshot
from support.styles import built, extent, line
from tools.in_blender.session import addon

SAVED = DATA / "saved"


def open_saved():
    bpy.ops.wm.open_mainfile(filepath=str(SAVED / "version_1.blend"), load_ui=False)
    return bpy.data.objects["Fence"]


def test_a_version_1_file_draws_its_track_and_knows_it_again():
    open_saved()
    track = set(bpy.data.collections["Brio"].all_objects)
    for season in SEASONS:
        assert_season(drawn(season, only=track.__contains__), season)
    objects = snapshot()[0]["objects"]
    import_conformance()
    assert snapshot()[0]["objects"] == objects


def test_a_version_1_file_keeps_its_styles_live_its_trees_and_its_cameras():
    fence = open_saved()
    assert len(built(fence)) == 3 * 12, "three boxes of 4 m"
    fence.data.splines[0].points[1].co.x = 20
    assert len(built(fence)) == 5 * 12 and not addon("styles.live").status(fence).error
    assert len(built(bpy.data.objects["Dashes"])) and not addon("styles.live").status(bpy.data.objects["Dashes"]).error
    assert draw(bpy.types.TRACKSIDE_PT_trees) and draw(bpy.types.TRACKSIDE_PT_overview)
    assert bpy.ops.trackside.set_light(time_of_day="MORNING") == {"FINISHED"}
    assert [camera.name for camera in addon("stills.cameras").own(bpy.context.scene)] == ["Plan"]


def test_a_version_1_style_file_and_camera_file():
    select(curve := line(12))
    assert bpy.ops.trackside.load_style(filepath=str(SAVED / "version_1.style.json")) == {"FINISHED"}
    assert np.ptp(extent(built(curve))[:, 0]) == pytest.approx(12, abs=0.5)
    assert bpy.ops.trackside.load_cameras(filepath=str(SAVED / "version_1.cameras.json")) == {"FINISHED"}
    assert bpy.data.objects["Plan"].data.type == "ORTHO"


@pytest.mark.parametrize("kind", ["style", "cameras"])
def test_a_newer_json_file_is_refused(kind, tmp_path):
    document = json.loads((SAVED / f"version_1.{kind}.json").read_text(encoding="utf-8")) | {"version": 2, "new": 1}
    (tmp_path / "newer.json").write_text(json.dumps(document))
    select(line(12))
    with pytest.raises(RuntimeError, match=r"newer\.json.*version 2.*reads up to version 1"):
        getattr(bpy.ops.trackside, f"load_{kind}")(filepath=str(tmp_path / "newer.json"))


@pytest.mark.parametrize("part", ["import", "style"])
def test_a_newer_blend_file_is_shown_and_left_as_it_is(part, tmp_path):
    fence = open_saved()
    if part == "import":
        bpy.data.collections["Brio"]["trackside_version"] = 2
    else:
        fence.trackside_style.version = 2
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "newer.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "newer.blend"))
    fence = bpy.data.objects["Fence"]
    fence.data.splines[0].points[1].co.x = 20
    assert len(built(fence)) == 3 * 12 and "Update Trackside" in " ".join(draw(bpy.types.TRACKSIDE_PT_newer))
    with pytest.raises(RuntimeError, match="newer Trackside"):
        import_conformance()
    bpy.ops.wm.read_homefile(use_empty=True)
    import_conformance()
