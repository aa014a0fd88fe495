"""Models outside the GeoChunks, and races that hide ground. The install in data/forza-roads is a separate writer's."""

import json

import bpy
import numpy as np
import pytest

from support.cases import matches
from support.files import put
from support.forza import Colour, Curve, Material, Model, Record, Track, quad, wall
from support.probes import colour_at, white_furnace
from support.scene import DATA, drawn, hosts, import_track, origin, report

ROADS = DATA / "forza-roads"
EXPECTED = json.loads((ROADS / "expected.json").read_text(encoding="utf-8"))
REGION = (0, 0, 100, 100)
LINE = [(0, 0, 0), (100, 0, 100)]
KEPT = "Ground that the race hides, kept"


def marker(name, at=(0, 0, 0), **options):
    colour = Colour(*np.random.default_rng(list(name.encode())).random(3))
    return Model([quad(Material("pylon_cables", name=name, Color=colour), at)], **options)


def seen():
    return sorted(drawn("Summer").materials[::2])


@pytest.mark.parametrize("race", ["region", "281", "2321"])
def test_free_roam_and_each_race_draw_their_cases_and_nothing_else(race):
    corridor = {} if race == "region" else {"route": int(race), "width": 1000}
    import_track(ROADS / "media", region=EXPECTED["region"], **corridor)
    summer, shown = drawn("Summer"), [case for case in EXPECTED["cases"] if race in case["shown_in"]]
    for case in shown:
        assert {len(matches(summer, triangle)) for triangle in case["triangles"]} == {1}, case["name"]
    assert len(summer) == sum(len(case["triangles"]) for case in shown)
    assert (KEPT in report()) == (race == "281") and "WARNING" not in report()


def test_a_model_of_the_second_store_has_its_material_and_its_texture(tmp_path):
    import_track(ROADS / "media", region=EXPECTED["region"], route=2321, width=1000, seasons={"SUMMER"})
    (case,) = (case for case in EXPECTED["cases"] if case["name"] == "stored_only_ground")
    white_furnace(tmp_path)
    middle = np.mean(case["triangles"][0], 0)[:2]
    assert colour_at(middle, origin()) == pytest.approx(case["base_colour"], abs=0.05)


def test_the_forking_circuit_is_a_loop_through_the_nodes_of_its_main_line():
    import trackside

    points, is_loop = trackside.race_line(ROADS / "media/OpenWorld/Brio/AITracks/Route281.owt")
    line = np.array(EXPECTED["races"]["281"]["line"])
    start = np.linalg.norm(np.subtract(points, line[0]), axis=1).argmin()
    assert is_loop and np.roll(points, -start, 0) == pytest.approx(line, abs=1e-3)


@pytest.mark.parametrize(("lod", "expected"), [(0, ["fine", "fine too"]), (2, ["coarse"])])
def test_the_entries_of_a_zip_are_sorted_into_levels_and_fragments(tmp_path, lod, expected):
    track = Track()
    files = marker("coarse", lod=1), marker("shard", lod=None), marker("fine"), marker("fine too", (2, 0, 0))
    track.place(track.template("Hut_Cluster", *files, folder="Village", zipped=True), [Record((5, 0, 5))])
    track.zipped("Stripped/gs/tracks/brio/scene/models/Village/Hut_Cluster.i.zip", "hut.lightsmodels.lightdb", b"PVSL")
    import_track(track.write(tmp_path), region=REGION, lod=lod)
    assert seen() == expected and "WARNING" not in report() and "hut_cluster" in bpy.data.meshes


def test_a_zipped_barrier_bends(tmp_path):
    track = Track()
    rail = track.template("rail", Model([wall(Material("environment", SplineDeform=True))]), zipped=True)
    track.place(rail, [Record.along(Curve.bezier((10, 0, 10), (11, 0, 10), (13, 0, 11), (14, 0, 12)))])
    import_track(track.write(tmp_path), region=REGION)
    # The wall stands 0.1 m to the side of the curve, which ends heading north-east.
    end = np.array([14 - 0.1 * 0.5**0.5, 12 + 0.1 * 0.5**0.5, 0])
    assert len(hosts()) == 1 and np.abs(drawn("Summer").points - end).max(2).min() < 0.002


def test_later_imports_share_a_zipped_mesh_and_never_take_it_for_another(tmp_path):
    track = Track()
    hut, shed = (track.template(name, marker(name, (0, y, 0)), zipped=True) for y, name in enumerate(("hut", "shed")))
    for template, x in ((hut, 10), (shed, 210), (hut, 220)):
        track.place(template, [Record((x, 0, 5))])
    media = track.write(tmp_path)
    import_track(media, region=REGION)
    import_track(media, region=(200, 0, 300, 100))
    summer = drawn("Summer")
    assert sorted(zip(summer.materials[::2], summer.points[::2, 0, 2].round(2), strict=True)) == [
        ("hut", 0),
        ("hut", 0),
        ("shed", 1),
    ]
    assert sorted(bpy.data.meshes.keys()) == ["hut", "shed"]


def test_a_damaged_zip_costs_its_model_and_is_named(tmp_path):
    track = Track()
    for name in ("hut", "shed"):
        track.place(track.template(name, marker(name), zipped=True), [Record((5, 0, 5))])
    media = track.write(tmp_path)
    put(next(media.rglob("shed.i.zip")), b"junk")
    import_track(media, region=REGION)
    assert seen() == ["hut"] and "WARNING: Damaged models" in report() and "shed.i.zip" in report()


@pytest.mark.parametrize(
    ("addition", "left"),
    [
        ("tracks\\brio\\lost.model", ["floor", "plinth", "slab"]),
        ("tracks\\brio\\lost.splinecol", []),
        ("tracks\\brio\\crowd_proxies\\lost.model", []),
    ],
)
def test_only_ground_stays_and_only_if_the_race_lacks_a_model(tmp_path, addition, left):
    track = Track()
    for x, (name, folder) in enumerate([("floor", "plots\\arena"), ("plinth", "plinths"), ("plots_sign", "signs")], 1):
        track.instance(name, marker(name), folder=f"models\\{folder}", position=(10 * x, 0, 10))
    track.place(track.template("slab", marker("slab"), folder="Plots"), [Record((40, 0, 10))])
    track.place(track.template("cone", marker("cone")), [Record((50, 0, 10))])
    track.instance("tree", marker("tree"), position=(60, 0, 10))
    # What is lacking counts wherever it would stand.
    track.race(7, LINE, adds=[(addition, (900, 0, 900))], hides=[(10 * x, 0, 10) for x in range(1, 6)])
    import_track(track.write(tmp_path), route=7, width=200, region=REGION)
    assert seen() == [*left, "tree"] and (KEPT in report()) == bool(left)


def test_a_surface_that_a_race_adds_in_world_space_is_chosen_by_where_it_lies(tmp_path):
    track = Track()
    track.instance("tree", marker("tree"), position=(60, 0, 10))
    surfaces = [track.model(name, marker(name, (x, 0, 50))) for name, x in (("inside", 70), ("outside", 170))]
    track.race(7, LINE, adds=[(f"{path}.model", (0, 0, 0)) for path in surfaces])
    import_track(track.write(tmp_path), route=7, width=200, region=(50, 0, 100, 100))
    assert seen() == ["inside", "tree"]
