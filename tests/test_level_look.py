"""What makes a level look as in the game: colours, decals, sky, light, grind lines and markers.

The level in data/anvil-look comes from a separate writer. Each case is named after the trap that it holds.
"""

import json
import re
from pathlib import Path

import bpy
import numpy as np
import pytest
from pytest import approx

from support import command
from support.forge import Level, floats, patched, slot, words
from support.levels import HARBOUR, linear, render_pass
from support.probes import colour_at, white_furnace
from support.scene import DATA, drawn, import_track, origin, report
from support.styles import bar, built, gaps, lay
from tools.in_blender import session

LOOK = DATA / "anvil-look" / "DataPC_01.forge"
EXPECTED = json.loads((LOOK.parent / "expected.json").read_text())
RAIL = np.array(EXPECTED["curves"][0]["points"])
DECAL = {21: words(4) + b"\1"}


@pytest.fixture(scope="module")
def plaza(extension, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plaza")
    session.write_sample(folder, "trees", 0.02)
    return folder / "DataPC_01.forge"


def of_type(kind):
    bpy.context.view_layer.update()
    return [obj for obj in bpy.context.scene.objects if (obj.data.type if obj.type == "LIGHT" else obj.type) == kind]


def axis(obj, index):
    return np.array(obj.matrix_world)[:3, index]


def test_colour_probes(tmp_path):
    import_track(LOOK)
    assert "WARNING" not in report() and "its layout of 659 bytes is unknown" in report()
    white_furnace(tmp_path)
    for light in bpy.data.lights:
        light.energy = 0
    for probe in EXPECTED["colours"]:
        error = np.abs(colour_at(probe["xy"], origin()) - probe["base_colour"])
        assert (error <= probe["tolerance"]).all(), probe["name"]
    for probe in EXPECTED["plain"]:
        grey = colour_at(probe["xy"], origin())
        assert np.ptp(grey) < 0.02 < grey.min()


def test_one_sun_each_lamp_and_each_line_however_often_it_is_imported():
    for _ in range(2):
        import_track(LOOK)
        (sun,), (curve,) = of_type("SUN"), of_type("CURVE")
        assert axis(sun, 2) == approx(EXPECTED["sun"]["direction"], abs=1e-3)
        for light in EXPECTED["lights"]:
            (lamp,) = of_type(light["type"])
            assert axis(lamp, 3) + origin() == approx(light["position"], abs=2e-3)
            assert "direction" not in light or -axis(lamp, 2) == approx(light["direction"], abs=1e-3)
        (spline,) = curve.data.splines
        points = np.array([point.co[:3] for point in spline.points]) + origin()
        assert min(np.abs(points - way).max() for way in (RAIL, RAIL[::-1])) < 2e-3 and not spline.use_cyclic_u
    bpy.ops.trackside.set_light(time_of_day="MORNING")
    assert len(of_type("SUN")) == 1


def test_the_sample_has_its_lamps_lines_and_start(plaza):
    import_track(plaza)
    lines = {obj.name: obj.data.splines[0] for obj in bpy.data.collections["Grind Lines"].objects}
    assert sorted(name.partition(".")[0] for name in lines) == ["Plaza_Bank rail", *["Plaza_Lawn ledge"] * 4]
    assert lines["Plaza_Lawn ledge"].use_cyclic_u and len(lines["Plaza_Lawn ledge"].points) == 4
    (start,), (spot,) = bpy.data.collections["Markers"].objects, of_type("SPOT")
    assert (start.name, start.location[:]) == ("CH_GAME_StartPosition", (0, -20, 0))
    assert len(of_type("POINT")) == 8 and axis(spot, 2) == approx((0, 0, 1), abs=1e-5)
    assert (spot.data.energy, spot.data.spot_size, spot.data.spot_blend) == approx((2 * np.pi * 8**2 * 0.3, 1, 0.5))


@pytest.mark.parametrize(
    ("options", "counts"), [({"content": "TREES"}, [0, 0, 0, 0]), ({"region": (1, 1, 10, 10)}, [1, 1, 1, 0])]
)
def test_fixtures_follow_the_content_and_the_region(plaza, options, counts):
    import_track(plaza, **options)
    assert [len(of_type(kind)) for kind in ("SUN", "POINT", "CURVE", "EMPTY")] == counts


def test_a_style_follows_a_grind_line(plaza):
    import_track(plaza)
    curve = bpy.data.objects["Plaza_Bank rail"]
    ends = np.array([curve.data.splines[0].points[end].co[:3] for end in (0, -1)])
    assert ends[:, 2] == approx(0.53) and np.linalg.norm(ends[1] - ends[0]) == approx(4.4)
    lay(curve, bar(length=1.1))
    points = built(curve).points.reshape(-1, 3)
    assert gaps(ends, points).max() < 0.11
    assert (points[:, 1].min(), points[:, 1].max()) == approx(sorted(ends[:, 1]), abs=1e-3)


@pytest.mark.parametrize(("scale", "extra"), [(1, 0), (0.125, 0), (16, 0.01)])
def test_decals_are_lifted_in_the_world_and_cast_no_shadow(tmp_path, scale, extra):
    level = Level()
    level.place(level.square("Floor", level.material("Stone")))
    level.place(level.square("Arrow", level.material("Paint", DECAL)), turn=np.eye(3) * scale)
    import_track(level.write(tmp_path / "Decals.forge"), decal_lift=extra)
    seen = drawn()
    assert seen.points[seen.materials == "Paint"][..., 2] == approx(0.002 + extra, abs=1e-5)
    assert not seen.points[seen.materials == "Stone"][..., 2].any()
    assert [bpy.data.objects[name].visible_shadow for name in ("Floor", "Arrow")] == [True, False]


def test_a_sky_shows_its_own_colour_and_lets_light_through(tmp_path):
    level, blue = Level(), (0.4, 0.6, 1)
    glowing = level.material("Clouds", {87: floats(0.3), 192: slot(level.texture([[(*blue, 1)]]))})
    floor, sheet = level.square("Floor", level.material("Stone")), level.square("Sheet", glowing)
    for x in range(4):
        level.place(floor, at=(2 * x, 0, 0))
    level.place(sheet, at=(0, 0, 5), turn=np.eye(3) * 500)
    # Neither a glowing floor nor a sign is a sky.
    level.place(sheet, at=(0, 0, -1), turn=np.eye(3) * 50)
    level.place(sheet, at=(9, 0, 3))
    import_track(level.write(tmp_path / "Domed.forge"))
    (sky,) = bpy.data.collections["Sky"].objects
    assert sky.location.z == 5 and bpy.data.collections["Domed"]["trackside_bounds"][3] == 50
    assert render_pass(tmp_path, "Image", (0, 0, 5), (0, 0, -1), 1, (1, 1))[0, 0] == approx(linear(blue), abs=0.01)
    white_furnace(tmp_path)
    assert colour_at((2, 0), (0, 0, 398)) == approx(1, abs=0.05)


def test_a_strip_of_light_across_the_level_is_no_sky(tmp_path):
    level = Level()
    floor, neon = level.square("Floor", level.material("Stone")), level.material("Neon", {87: floats(20)})
    for x in range(4):
        level.place(floor, at=(2 * x, 0, 0))
    diagonal = [(-50, -50, 0), (-49, -50, 0), (50, 50, 0), (49, 50, 0)]
    level.place(level.square("Strip", neon, points=diagonal), at=(0, 0, 8))
    import_track(level.write(tmp_path / "Strip.forge"))
    assert "Sky" not in bpy.data.collections and bpy.data.objects["Strip"].visible_shadow


@pytest.mark.parametrize(("near", "far"), [(0, 8), (3, 5)])
def test_a_lamp_gives_half_its_intensity_halfway_from_near_to_far(tmp_path, near, far):
    level = Level()
    level.place(level.square("Floor", level.material("Chalk")))
    fields = {22: floats(1, 1, 1, 1), 41: b"\1", 43: floats(2), 94: floats(near, far)}
    level.place(level.add("OmniLight", "Bulb", patched(102, fields)[9:]), at=(0, 0, 4))
    import_track(level.write(tmp_path / "Lamp.forge"))
    # A white floor that receives an irradiance of 1 has a radiance of 1 / pi.
    lit = render_pass(tmp_path, "Image", (0, 0, 0), (0, 0, -1), 0.1, (16, 16))
    assert lit.mean() == approx(1 / np.pi, rel=0.15)


def level_of(cells):
    level = Level()
    for level.cell in cells:
        level.place(level.square(level.cell, level.material(level.cell)), name=f"{level.cell}_StartPos")
    return level


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["Q1_Race", "Q1_UnloadMetro", "Cell00007"], {"Q1_UnloadMetro", "Cell00007"}),
        (["Arena", "Stands"], {"Arena", "Stands"}),
    ],
)
def test_the_cells_of_the_world_and_their_markers(tmp_path, cells, shown):
    import_track(level_of(cells).write(tmp_path / "Cells.forge"))
    assert set(drawn().materials) == shown == {obj.name.removesuffix("_StartPos") for obj in of_type("EMPTY")}
    assert {cell for cell in cells if f"{cell}_DataBlock" in report()} == set(cells) - shown


def test_a_forge_without_cells_is_no_level(tmp_path):
    for name in ("DataPC_00", "DataPC_SW", "DataPC_extra", "DataPC_Zoo"):
        path = level_of(["Cell00001"]).write(tmp_path / f"{name}.forge")
        if name in {"DataPC_00", "DataPC_extra"}:
            cellless = Level()
            cellless.add("Entity", "Template", bytes(80), first="World")
            cellless.write(path)
    found = command.result("info", tmp_path)
    assert (found["name"], found["levels"]) == ("DataPC_SW", ["DataPC_Zoo"])
    with pytest.raises(RuntimeError, match=r"DataPC_extra\.forge: it holds no level; try DataPC_SW\.forge"):
        import_track(tmp_path / "DataPC_extra.forge")


def test_verify_judges_each_guess_of_the_manual(plaza, tmp_path):
    def verdicts(path):
        found = command.result("verify", path)
        assert not any(check["failed"] for check in found["checks"])
        return {(guess["question"], guess["choice"]): guess["verdict"] for guess in found["guesses"]}

    def judged(path, verdict):
        return {question for (question, _), own in verdicts(path).items() if own == verdict}

    manual = (Path(__file__).parent.parent / "docs/reference/formats.md").read_text(encoding="utf-8")
    section = manual.partition("## Shaun White Skateboarding's guesses")[2].partition("\n## ")[0]
    assert list(verdicts(LOOK)) == re.findall(r"^\| (.+?) \| (.+?) \|", section, re.MULTILINE)[1:]
    assert not judged(LOOK, "contradicted") | judged(plaza, "contradicted")
    assert judged(plaza, "borne_out") >= {
        "Which way a spot shines",
        "Which grind edges join",
        "What a root entry draws",
    }
    assert judged(HARBOUR, "contradicted") >= {"Where a tree's memory dump starts", "Where a level keeps its sun"}

    level = Level()
    level.material("Hidden", {26: bytes([1, 128]), 168: floats(1, 1, 1, 0), 21: words(4)})
    level.place(level.square("Odd", level.material("Odd", size=700)), 0xDEAD)
    assert judged(level.write(tmp_path / "Odd.forge"), "contradicted") >= {
        "A material that is not of 647 bytes",
        "What makes up opacity",
        "Which surfaces may be decals",
    }
