"""Roads, race lines and names. The install in data/forza-roads is a separate writer's."""

import json
import shutil
import struct
import zipfile
from collections import Counter
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from support import command, panels
from support.exports import assert_valid
from support.forza.roads import nav
from support.scene import DATA, column, drawn, import_track, origin, report, snapshot
from tools.in_blender.session import addon

GAME = DATA / "forza-roads"
EXPECTED = json.loads((GAME / "expected.json").read_text(encoding="utf-8"))
REGION = EXPECTED["region"]
ROADS = {road["name"]: road for road in EXPECTED["roads"]}
GRAPH = "media/OpenWorld/Brio/Freeroam/Brio_00.nav"


@pytest.fixture
def game(tmp_path):
    return shutil.copytree(GAME, tmp_path / "game")


def curves(kind):
    return [obj for obj in bpy.context.scene.objects if obj.get("trackside_curve_kind") == kind]


def points_of(obj):
    (spline,) = obj.data.splines
    own = column(spline.bezier_points, "co", 3) if spline.bezier_points else column(spline.points, "co", 4)[:, :3]
    return own + origin()


def steps(lines):
    """How often each step occurs, by its middle in centimetres."""
    pairs = [(np.array(points), np.roll(points, -1, 0), closed) for points, closed in lines]
    middles = [((a + b) / 2)[: None if closed else -1] for a, b, closed in pairs]
    return Counter(map(tuple, np.concatenate(middles).round(2).tolist()))


def scene_steps():
    return steps([(points_of(obj), obj.data.splines[0].use_cyclic_u) for obj in curves("ROAD")])


def test_roads_arrive_with_their_facts_and_end_on_their_first_node_outside():
    import_track(GAME, region=REGION)
    inside = [ROADS[name] for name in ("stem_of_t_junction", "flyover", "through_t_junction", "loop")]
    leaving = ROADS["leaves_region_and_returns"]
    pieces = [leaving | {key: leaving[key][part] for key in ("points", "widths")} for part in (slice(3), slice(6, 9))]
    assert len(curves("ROAD")) == 6 and "WARNING" not in report()
    for road in inside + pieces:
        (obj,) = (own for own in curves("ROAD") if np.allclose(points_of(own)[1], road["points"][1], 0, 2e-3))
        (spline,) = obj.data.splines
        assert points_of(obj) == pytest.approx(np.array(road["points"]), abs=2e-3)
        assert (2 * column(spline.bezier_points, "radius", 1)[:, 0]).tolist() == road["widths"]
        facts = obj["trackside_road_type"], obj["trackside_one_way"], spline.use_cyclic_u
        assert facts == (road["type"], road["one_way"], road["closed"])
    (train,) = curves("TRAIN_LINE")
    assert points_of(train) == pytest.approx(np.array(EXPECTED["train"]), abs=2e-3)
    assert set(bpy.data.collections["Roads"].objects) == {train, *curves("ROAD")}
    assert not any(obj.to_mesh().polygons for obj in curves("ROAD"))


def test_a_style_on_a_road_is_rendered_and_grows_with_later_regions_which_double_nothing():
    west, south, east, north = REGION
    import_track(GAME, region=(2780, south, 2800, -2810))
    (main,) = (obj for obj in curves("ROAD") if obj["trackside_road_type"] == "a")
    bpy.ops.trackside.style_preset(curve=main.name, preset="WALL")
    for box in ((2790, south, east, north), REGION, REGION, (west, south, 3000, north)):
        import_track(GAME, region=box)
        assert set(scene_steps().values()) == {1}
    whole = [(road["points"], road["closed"]) for road in ROADS.values() if road["inside"]]
    assert len(scene_steps()) == len(steps(whole))
    assert points_of(main) == pytest.approx(np.array(ROADS["through_t_junction"]["points"]), abs=2e-3)
    assert [len(points_of(obj)) for obj in curves("ROAD") if obj.data.splines[0].use_cyclic_u] == [10]
    wall = drawn("Summer", only=lambda obj: obj.parent == main)
    assert np.ptp(wall.points[..., 0]) == pytest.approx(158.3, abs=1)
    assert not any(own.hide_render for obj in main.children for own in obj.users_collection)


@pytest.mark.parametrize("counted", [True, False])
def test_a_long_step_splits_a_road_and_an_evolving_one_has_its_real_type(game, counted):
    import trackside

    positions = [(x, 152, -2800) for x in (2720, 2740, 2801, 2862, 2880, 2900)]
    evolving = {"road_type": "evolving_world", "evolving_world_road_type": "b"}
    roads = [(range(6), evolving), ([5, 4], {"oneway_forward": "true", "road_type": "dirt"})]
    (game / GRAPH).write_bytes(nav(positions, roads, counted))
    scene = trackside.open(game).load(REGION, only="Roads")
    found = [(own.road_type, own.one_way, (own.points + scene.origin)[:, 0].tolist()) for own in scene.roads]
    assert found == [("b", False, [2720, 2740]), ("b", False, [2862, 2880, 2900]), ("dirt", True, [2900, 2880])]
    failed = [own["name"] for own in trackside.open(game).verify().data["checks"] if own["failed"]]
    assert ("The road graph's counts of properties add up" in failed) != counted


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "cut short"),
        (lambda path: path.write_bytes(nav([(0, 0, 0)], [([0, 1], {})])), "names nodes"),
        (lambda path: path.write_bytes(nav([], [], version=0x100)), "0x100"),
    ],
)
def test_a_lost_graph_costs_the_roads_alone(game, damage, cause):
    damage(game / GRAPH)
    import_track(game, region=REGION)
    (warning,) = (line for line in report().splitlines() if "brio_00.nav" in line.lower())
    assert cause in warning and "WARNING: Files of roads" in report()
    assert not curves("ROAD") and curves("TRAIN_LINE") and len(drawn("Summer"))
    with pytest.raises(RuntimeError, match=r"(?i)brio_00\.nav"):
        import_track(game, region=(2713, -2917, 2918, -2800), only="Roads")


def test_an_install_without_any_file_of_roads_or_names_warns_of_each(game):
    for folder in ("OpenWorld/Brio/Freeroam", "Stripped/StringTables"):
        shutil.rmtree(game / "media" / folder)
    (game / "media/ObjectModelGame.zip").unlink()
    import_track(game, route=281, width=1000)
    assert report().count("WARNING") == 2 and len(drawn("Summer")) and curves("RACE_LINE")[0].name == "Route 281"
    assert all(f"{name}: it is missing" in report() for name in ("Freeroam", "EN.zip", "ObjectModelGame.zip"))


@pytest.mark.parametrize("route", EXPECTED["races"])
def test_a_race_is_one_drive_with_empties_on_its_grid_and_gates(route):
    race = EXPECTED["races"][route]
    import_track(GAME, route=int(route), width=1000, language="DE")
    import_track(GAME, route=int(route), width=1000, language="JP")
    (line,) = curves("RACE_LINE")
    title = EXPECTED["race_names"]["DE"].get(route)
    assert line.name == f"Route {route}" + (f" ({title})" if title else "")
    assert points_of(line) == pytest.approx(np.array(race["line"]), abs=2e-3)
    assert line.data.splines[0].use_cyclic_u == race["circuit"]
    half_widths, left = column(line.data.splines[0].points, "radius", 1)[:, 0], np.linalg.norm(race["left"], axis=1)
    assert half_widths[left > 0] == pytest.approx(left[left > 0], abs=1e-3) and half_widths.min() > 1

    marks = sorted(bpy.data.collections["Race Marks"].objects, key=lambda obj: obj.name)
    for word, places in (("Grid", race["grid"]), ("Gate", race["gates"]), ("Start", [race["start"]])):
        own = [obj for obj in marks if word in obj.name]
        assert [obj.location for obj in own] + origin() == pytest.approx(np.array(places), abs=2e-3)
    (start,) = own
    assert start.matrix_basis.col[1][:3] == pytest.approx(race["heading"], abs=0.05)
    assert start.empty_display_size == pytest.approx(half_widths[0])


def test_names_come_in_each_language_and_fall_back_to_english(game):
    import trackside

    def names(language):
        track = trackside.open(game, language)
        return {str(own.id): own.name for own in track.routes}, {own.id: own.name for own in track.places}

    def expected(races, places):
        landmarks = {zone.replace("_", " ").title(): name for zone, name in EXPECTED["landmark_names"][places].items()}
        return EXPECTED["race_names"][races] | {"11281": "Route 11281"}, landmarks

    for language, code in (("EN", "EN"), ("de", "DE"), ("ja_JP", "JP"), ("fr_FR", "EN")):
        assert names(language) == expected(code, code)
    for place in ("峠の展望台", "s_lookout", "Tōge Lookout"):
        assert trackside.open(game, "JP").load(place=place).roads

    german = game / "media/Stripped/StringTables/DE.zip"
    with zipfile.ZipFile(german) as whole:
        races = whole.read("CareerTrackInfo.str")
    with zipfile.ZipFile(german, "w") as damaged:
        damaged.writestr("CareerTrackInfo.str", races)
        damaged.writestr("Landmarks.str", races[:150])
    assert names("DE") == expected("DE", "EN")
    (game / "media/ObjectModelGame.zip").unlink()
    out, warnings = command.run("info", game, "--json", "--language", "DE")
    assert "landmarks.str in DE.zip" in warnings and "ObjectModelGame.zip: it is missing" in warnings
    assert [own["name"] for own in json.loads(out)["routes"]] == ["Route 281", "Route 2321", "Route 11281"]


def test_the_list_of_races_is_found_through_the_manifest_when_its_number_changes(game):
    import trackside

    old, new = b"13260499414882115191", b"98765432109876543210"
    with zipfile.ZipFile(GAME / "media/ObjectModelGame.zip") as before:
        entries = {name.replace(old.decode(), new.decode()): before.read(name) for name in before.namelist()}
    with zipfile.ZipFile(game / "media/ObjectModelGame.zip", "w") as after:
        for name, data in entries.items():
            after.writestr(name, data.replace(old, new))
    assert trackside.open(game).routes[0].name == EXPECTED["race_names"]["EN"]["281"]


def test_the_dialog_and_the_map_speak_blenders_language_and_the_map_shows_the_roads(monkeypatch):
    source = addon("ui.source")
    dialog = panels.Invoked(addon("ui.import_track").IMPORT_SCENE_OT_trackside, filepath=str(GAME))
    # The `bpy` module comes without translations, so its language cannot be set.
    german = SimpleNamespace(translations=SimpleNamespace(locale="de_DE"))
    monkeypatch.setattr(source, "bpy", SimpleNamespace(app=german, path=bpy.path))
    while not source.track(dialog):
        pass
    menu = [item[1] for item in addon("ui.region")._route_items(dialog, bpy.context)]
    bpy.ops.trackside.overview(filepath=str(GAME))
    assert menu[1].startswith("Ōkubo-Rundkurs (Route 281)")
    labels = {obj.name for obj in addon("scene.overview").landmarks(bpy.context.scene)}
    assert labels == {*EXPECTED["race_names"]["DE"].values(), *EXPECTED["landmark_names"]["DE"].values(), "Route 11281"}
    ribbons = bpy.data.objects["Brio Map Roads"]
    mesh = ribbons.to_mesh()
    assert len(ribbons.data.splines) == len(ROADS) + 1 and np.abs(column(mesh.vertices, "co", 3)[:, 2]).max() < 1e-3
    assert len(mesh.polygons) == sum(len(own["points"]) - (not own["closed"]) for own in ROADS.values()) + 12
    bpy.ops.trackside.remove_overview()
    assert not bpy.data.objects and not bpy.data.curves and not bpy.data.materials


def test_verify_counts_the_graph_and_finds_a_link_that_leads_astray(game):
    import trackside

    found = trackside.open(game).verify()
    census = {own["name"]: (own["found"], own["published"]) for own in found.data["census"]}
    nodes = len({tuple(point) for road in ROADS.values() for point in road["points"]})
    assert not found.faults and census["Road graph: nodes"] == (nodes, 38_473)
    assert census["Distinct steps of road"][0] == len(steps([(own["points"], own["closed"]) for own in ROADS.values()]))
    counted = ("Pieces of road", "Circuits", "Landmarks with a name", "Points of the train line")
    assert [census[name][0] for name in counted] == [6, 1, 2, 13]
    data = bytearray((game / GRAPH).read_bytes())
    data[0x80:0x88] = struct.pack("<q", 9)
    (game / GRAPH).write_bytes(data)
    assert "a node's links do not fit its roads" in trackside.open(game).verify().text


def test_an_export_has_the_roads_as_lines_and_its_tiles_have_each_step_once(tmp_path):
    def exported(path):
        data = path.read_bytes()
        size = int.from_bytes(data[12:16], "little")
        document, buffer = json.loads(data[20 : 20 + size]), data[28 + size :]
        for node in (node for node in document["nodes"] if "trackside_road_type" in node.get("extras", {})):
            (line,) = document["meshes"][node["mesh"]]["primitives"]
            accessors = [document["accessors"][line["attributes"][name]] for name in ("POSITION", "_WIDTH")]
            views = [document["bufferViews"][accessor["bufferView"]] for accessor in accessors]
            points, widths = (np.frombuffer(buffer, "<f4", own["byteLength"] // 4, own["byteOffset"]) for own in views)
            points = (points.reshape(-1, 3) + np.array(node["translation"]))[:, [0, 2, 1]] * (1, -1, 1)
            yield points + document["asset"]["extras"]["trackside_origin"], line["mode"] == 2, widths, node["extras"]

    command.run("export", GAME, "-o", tmp_path / "all.glb", command.region_argument(REGION))
    assert_valid(tmp_path / "all.glb")
    ((points, closed, widths, extras),) = (own for own in exported(tmp_path / "all.glb") if own[1])
    assert points == pytest.approx(np.array(ROADS["loop"]["points"]), abs=2e-3) and closed
    assert widths.tolist() == ROADS["loop"]["widths"] and extras["trackside_road_type"] == "dirt"

    command.run("sample", tmp_path / "pass", "--preset=world", "--scale=0.01")
    region = command.region_argument((-2400, -5700, -1100, -4500))
    for output in (["roads.glb"], ["tiles", "--tiles"]):
        command.run("export", tmp_path / "pass", region, "--only=Roads", "-o", *output, cwd=tmp_path)
    whole, tiled = (
        [own[:2] for path in tmp_path.glob(name) for own in exported(path)] for name in ("roads.glb", "tiles/*.glb")
    )
    assert len(tiled) > len(whole) and set(steps(tiled).values()) == {1} and len(steps(tiled)) == len(steps(whole))


def test_importing_again_keeps_edits_to_roads_and_races_and_what_was_deleted_stays_so():
    def race():
        import_track(GAME, route=281, width=1000)

    race()
    whole = snapshot()
    (line,), (edited, deleted, *_) = curves("RACE_LINE"), curves("ROAD")
    edited.data.splines[0].bezier_points[1].co.z += 3
    line.data.splines[0].points[1].co.z += 3
    line.name, edited.location.x = "My Lap", 5
    gone = [deleted, bpy.data.objects["Route 281 Grid 01"]]
    lost = {obj.name for obj in gone}
    bpy.data.batch_remove([*gone, deleted.data])
    before, shapes = snapshot(), [points_of(line), points_of(edited)]
    race()
    assert snapshot() == before != whole
    bpy.ops.trackside.restore_deleted()
    assert lost <= set(bpy.data.objects.keys()) and curves("RACE_LINE") == [line]
    assert set(scene_steps().values()) == {1} and edited.location.x == 5
    assert all((points_of(obj) == shape).all() for obj, shape in zip((line, edited), shapes, strict=True))
    bpy.data.objects.remove(line)
    race()
    assert not curves("RACE_LINE")


@pytest.mark.parametrize("only", ["", "Roads"])
def test_a_road_that_two_regions_made_is_deleted_and_restored_as_one(only):
    def deletions():
        (track,) = addon("scene.earlier").origins(bpy.context.scene)
        return addon("scene.update").Past(bpy.context.scene, bpy.context.view_layer, track).with_deletions()

    west, south, _, north = REGION
    for box in ((west, south, 2800, north), REGION):
        import_track(GAME, region=box, only=only)
    whole, count = scene_steps(), len(curves("ROAD"))
    assert not deletions()
    bpy.data.batch_remove([obj for obj in curves("ROAD") if obj["trackside_road_type"] == "a"])
    left = scene_steps()
    import_track(GAME, region=REGION, only=only)
    assert scene_steps() == left != whole
    bpy.ops.trackside.restore_deleted()
    assert scene_steps() == whole and len(curves("ROAD")) == count and not deletions()


@pytest.mark.parametrize("adds_a_node", [False, True])
@pytest.mark.parametrize("first_east", [2790, 2918])
def test_a_patch_that_changes_a_road_does_not_double_it(game, adds_a_node, first_east):
    def patch(shift, added):
        """A road along X with a side road of one step at its third node, and a loop."""
        main = [(x, 152, -2800 + shift * (x == 2760)) for x in range(2720, 2901, 20)]
        loop = [(2730, 152, -2850), (2770, 152, -2850 + shift), (2810, 152, -2860), (2770, 152, -2880)]
        positions = [*main, *loop, (2760, 152, -2780), (2730, 152, -2800)]
        roads = [[0, *[15] * added, *range(1, 10)], [2, 14], [10, 11, 12, 13, 10]]
        (game / GRAPH).write_bytes(nav(positions, [(nodes, {"road_type": "a"}) for nodes in roads]))

    west, south, east, north = REGION
    patch(0, False)
    import_track(game, region=(west, south, first_east, north), only="Roads")
    before = scene_steps()
    patch(3, adds_a_node)
    for box in ((west, south, east, north), (west, south, first_east, north)):
        import_track(game, region=box, only="Roads")
        assert before <= scene_steps() and sum(scene_steps().values()) == len(scene_steps()) == 9 + 1 + 4


def test_the_line_and_marks_of_a_race_that_is_over_are_hidden_until_it_is_imported_again():
    def shown():
        own = [obj for obj in bpy.data.objects if obj.name.startswith("Route ")]
        traceable = set(addon("roads.network").objects(bpy.context.scene))
        assert all(obj.visible_get() == (obj in traceable) for obj in curves("RACE_LINE"))
        return {obj.name.split()[1] for obj in own if obj.visible_get()}

    for route in (281, 2321, 281):
        import_track(GAME, route=route, width=1000)
        assert shown() == {str(route)}
    bpy.ops.trackside.style_preset(curve=curves("RACE_LINE")[0].name, preset="WALL")
    import_track(GAME, route=2321, width=1000)
    assert all(obj.visible_get() for obj in curves("RACE_LINE"))
    assert not bpy.data.objects["Route 281 Grid 01"].visible_get()


def test_a_later_region_lengthens_a_road_and_not_the_artists_copy_of_it():
    west, south, _, north = REGION
    import_track(GAME, region=(west, south, 2800, north), only="Roads")
    (road,) = (obj for obj in curves("ROAD") if obj["trackside_road_type"] == "a")
    copy, count = road.copy(), len(points_of(road))
    copy.data = road.data.copy()
    bpy.context.scene.collection.objects.link(copy)
    import_track(GAME, region=REGION, only="Roads")
    assert len(points_of(copy)) == count < len(points_of(road))
