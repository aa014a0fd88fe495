"""Choosing what to import by place, race, cell, category and map, and being told its size first."""

import struct
import time

import bpy
import numpy as np
import pytest

from support.files import put
from support.forza import Curve, Material, Model, Record, Texture, Track, quad
from support.panels import Invoked, draw
from support.scene import (
    EXPECTED,
    FORZA,
    drawn,
    hosts,
    import_conformance,
    import_track,
    origin,
    report,
    select,
    snapshot,
)
from tools.in_blender.session import addon


def marker(name, at=(0, 0, 0), **options):
    colour = tuple(np.random.default_rng(list(name.encode())).random(4))
    return Model([quad(Material("pylon_cables", name=name, Color=colour), at, **options)])


def seen():
    return sorted(drawn("Summer").materials[::2])


def scattered(track, category="PROPS", **positions):
    for name, (x, z) in positions.items():
        track.place(track.template(name, marker(name), category=category), [Record((x, 0, z))])


def test_a_place_is_a_circle_and_part_of_its_name_is_enough(tmp_path):
    scattered(track := Track(), middle=(100, 100), near=(128, 128), corner=(145, 145), far=(100, 190))
    media = track.write(tmp_path)
    zone = '<triggerzone type="sphere" name="old_tower"><position x="100" y="0" z="100"/><size x="50" y="50" z="50"/>'
    xml = f"\ufeff<triggerzones>\r\n{zone}</triggerzone></triggerzones>"
    put(media / "Tracks/Brio/triggerzones/tz_world_constraints/landmark_triggers.tz", xml.encode())
    import_track(media, place="TOWER")
    assert seen() == ["middle", "near"]
    import_track(media, place="Old Tower", radius=95)
    assert seen() == ["corner", "far", "middle", "near"]
    with pytest.raises(RuntimeError, match='no place called "castle"; it has Old Tower'):
        import_track(media, place="castle")

    bpy.ops.trackside.overview(filepath=str(media))
    (tower,) = addon("scene.overview").landmarks(bpy.context.scene)
    assert tower.name == "Old Tower" and np.allclose(np.add(tower.location, origin())[:2], (100, 100))


def test_a_label_on_the_map_gives_way_to_an_earlier_one_that_it_would_cover():
    labels = [("a", 0, 0, 50, 12), ("over a", 40, 8, 90, 20), ("beside", 60, 0, 90, 12), ("above", 0, 13, 50, 25)]
    assert [label[0] for label in addon("ui.landmarks").uncrowded(labels)] == ["a", "beside", "above"]


NODES = [(0, 0, 0), (300, 0, 0), (300, 0, 300)]


@pytest.fixture
def raced(tmp_path):
    """A track with route 7."""
    track = Track()
    scattered(track, beside=(150, 15), inside_the_bend=(150, 150), removed=(200, 5), last_leg=(310, 250))
    track.place(track.template("own_gate", marker("own_gate")), [Record((50, 0, 0))], route="7")
    track.place(track.template("other_gate", marker("other_gate")), [Record((60, 0, 0))], route="8")
    track.template("arch", marker("arch"))
    model = track.models[-1][0].removesuffix("_cluster000.i.modelbin")
    at = "1 0 0 0  0 1 0 0  0 0 1 0  {} 0 {} 1".format
    added = f'<Instance><Model value="{model}.model"/><Transform value="{at(20, 2)}"/></Instance>'
    hidden = f'<Transform guid="1" value="{at(200.05, 5)}"/>'
    rtd = f"<Route><RouteAssets>{added}</RouteAssets><HiddenAssets>{hidden}</HiddenAssets></Route>"
    track.zipped("Stripped/gs/brio/routedefinitions.zip", "any/route7_brio.rtd", rtd.encode())
    media = track.write(tmp_path)
    header = struct.pack("<4s28xII44xI8x", b"FTWO", 1, len(NODES), 1)
    line = header + b"".join(struct.pack("<3f44x", *node) for node in NODES) + bytes(16)
    put(media / "OpenWorld/Brio/AITracks/Route7.owt", line)
    return media


def test_a_race_is_a_corridor_with_its_additions_and_its_line_and_without_its_removals(raced):
    import_track(raced, route=7, width=40)
    assert seen() == ["arch", "beside", "last_leg", "own_gate"]
    (spline,) = bpy.data.objects["Route 7"].data.splines
    assert np.allclose([point.co[:3] for point in spline.points] + origin(), [(x, z, y) for x, y, z in NODES])
    with pytest.raises(RuntimeError, match="no route 9"):
        import_track(raced, route=9)


def test_a_race_over_an_earlier_import_doubles_nothing_and_hides_what_it_removes(raced):
    import_track(raced, region=(0, -50, 400, 400), gated=True)
    before = seen()
    import_track(raced, route=7, width=40, without="Race")
    before.remove("removed")
    assert seen() == before and "1 placement hidden for the race" in report()
    import_track(raced, route=7, width=80)
    assert seen() == ["arch", *before] and bpy.data.curves.keys() == ["Route 7"]


def test_a_scripts_box_cuts_a_race_down_and_two_ways_are_refused(raced):
    import_track(raced, route=7, width=40, region=(100, -50, 400, 100))
    assert seen() == ["beside"]
    with pytest.raises(RuntimeError, match="Only one of"):
        import_track(raced, route=7, cells=(0, 0, 0, 0))


def test_cells_and_categories(tmp_path):
    track = Track()
    for cell in range(3):
        track.terrain(marker(f"cell {cell}", (512 * cell + 250, 0, 250)))
    scattered(track, bench=(600, 10), bin=(10, 10))
    scattered(track, "SIGNS", stop=(1100, 10))
    media = track.write(tmp_path)
    for options, expected in [
        ({"only": "terrain"}, ["cell 1", "cell 2"]),
        ({"without": "Signs"}, ["bench", "cell 1", "cell 2"]),
        ({}, ["bench", "cell 1", "cell 2", "stop"]),
    ]:
        import_track(media, cells=(2, 0, 1, 0), **options)
        assert seen() == expected


def test_lods_get_coarser_with_the_distance_from_the_middle(tmp_path):
    track = Track()
    for x in (500, 650, 950):
        track.instance(f"hut{x}", *(marker(f"{x} lod {lod}", (x, 0, 500)) for lod in range(3)))
    import_track(track.write(tmp_path), region=(0, 0, 1000, 1000), lod_distance=100)
    assert seen() == ["500 lod 0", "650 lod 1", "950 lod 2"]


def test_past_the_budget_far_runs_are_instances_on_their_chords_until_promoted(tmp_path):
    track, bow = Track(), np.array([(0, 0, 0), (1, 0, 1), (3, 0, 1), (4, 0, 0)])
    for name, z in (("near", 50), ("far", 90)):
        steel = Material("environment", name=name, SplineDeform=True)
        module = Model([quad(steel, (x, 0, 0)) for x in range(4)])
        track.place(track.template(name, module), [Record.along(Curve.bezier(*np.add(bow, (50, 0, z))))])
    media = track.write(tmp_path)
    import_track(media, region=(0, 0, 100, 100), bend_budget=12e-6)

    def reach(name):
        shown = drawn()
        points = shown.points[(shown.points[:, 0, 1] > 70) == (name == "far")].reshape(-1, 3)
        return np.round([*points.min(0)[:2], *points.max(0)[:2]], 3).tolist()

    assert reach("far") == [50, 90, 54, 91] and reach("near")[3] == 51.75
    select(*hosts("far"))
    assert bpy.ops.trackside.promote_runs() == {"FINISHED"} and reach("far")[3] == 91.75
    assert bpy.ops.trackside.promote_runs() == {"CANCELLED"}
    assert bpy.ops.trackside.promote_runs(bend=False) == {"FINISHED"} and reach("far") == [50, 90, 54, 91]


def test_the_maps_rectangle_chooses_the_region_and_the_map_then_lies_under_the_import(tmp_path):
    scattered(track := Track(), west=(100, 100), east=(700, 100))
    media, overview = track.write(tmp_path), addon("scene.overview")
    import_track(media, choose_by="MAP")
    rectangle = bpy.context.active_object
    assert (
        not len(drawn(only=lambda obj: obj.name not in {rectangle.name, "Brio Map Roads"}))
        and bpy.data.images[0].size[0] > 100
    )
    zero = bpy.data.collections["Brio Map"]["trackside_map_origin"]
    rectangle.location, rectangle.scale = (700 - zero[0], 100 - zero[1], 0), (30, 20, 1)
    assert overview.chosen_box(bpy.context.scene) == (670, 80, 730, 120)
    assert answered(lambda: draw(bpy.types.TRACKSIDE_PT_overview))[1:5] == ["Placements", "1", "Triangles", "2"]

    import_track(media, choose_by="MAP")
    assert seen() == ["east"] and np.allclose(np.add(rectangle.location, origin())[:2], (700, 100))
    bpy.ops.trackside.overview(filepath=str(media))
    assert rectangle.visible_get() and overview.chosen_box(bpy.context.scene) == (670, 80, 730, 120)
    bpy.ops.trackside.remove_overview()
    assert "Import Region" not in bpy.data.objects and not bpy.data.images and seen() == ["east"]


def test_the_map_lines_up_with_an_import_that_was_chosen_another_way(tmp_path):
    scattered(track := Track(), west=(100, 100), east=(700, 100))
    bpy.ops.trackside.overview(filepath=str(media := track.write(tmp_path)))
    rectangle = bpy.context.active_object
    import_track(media, region=(650, 50, 750, 150))
    rectangle.location, rectangle.scale = np.subtract((700, 100, 0), origin()), (30, 20, 1)
    assert addon("scene.overview").chosen_box(bpy.context.scene) == (670, 80, 730, 120)
    rectangle.data.clear_geometry()
    assert "trackside.overview" in draw(bpy.types.TRACKSIDE_PT_overview)


def test_the_pause_map_is_preferred_and_has_north_at_the_top(tmp_path):
    scattered(track := Track(), east=(100, 100), west=(-3000, -3000))
    for row, column in np.ndindex(2, 2):
        tile = Texture.of((row, column, 0.2), size=8)
        track.zipped("UI/Textures/Data_Bound/Map_Brio_Summer.zip", f"1-{row}-{column}.swatchbin", tile)
    bpy.ops.trackside.overview(filepath=str(track.write(tmp_path)))
    picture, zero = bpy.data.objects["Brio Map"], bpy.data.collections["Brio Map"]["trackside_map_origin"]
    assert np.allclose(np.add(picture.location[:2], zero), (-12_548 + 22_035 / 2, 10_754 - 22_035 / 2))
    assert picture.scale[:2] == (22_035, 22_035)
    pixels = np.reshape(picture.data.pixels[:], (16, 16, 4))
    assert pixels[-1, -1, :2].tolist() == [0, 1] and pixels[0, 0, :2].tolist() == [1, 0]


def answered(shown):
    """What a panel shows once the core has answered."""
    while "Counting..." in shown():
        time.sleep(0.02)
    return shown()


def dialog(**values):
    return Invoked(addon("ui.import_track").IMPORT_SCENE_OT_trackside, filepath=str(FORZA), **values)


def test_the_dialog_counts_what_the_import_will_bring():
    shown = answered(dialog(region=EXPECTED["region"], seasons={"SUMMER"}).dialog)
    import_conformance(seasons={"SUMMER"})
    # Stored triangles are counted, and the conformance set has some that clean-up removes.
    assert int(shown[shown.index("Triangles") + 1]) == pytest.approx(len(drawn()), rel=0.05)
    assert "Memory" in shown and "Choose a race" in dialog(choose_by="ROUTE").dialog()


def test_the_dialogs_menus_come_from_the_track():
    options = dialog(choose_by="PLACE").properties
    language = addon("ui.source").language(options)
    while not addon("ui.preview").track(str(FORZA), language):
        time.sleep(0.02)
    assert [name for name, _ in addon("ui.region")._search_places(options, None, "")] == ["East Lookout", "Test Field"]
    options.route_menu, categories = "4102", addon("ui.preview").track(str(FORZA), language).categories
    for name in ("Terrain", "Barriers"):
        options.kept[categories.index(name)] = False
    assert (options.route, options.without) == (4102, "Barriers, Terrain")


def test_an_import_that_will_not_fit_waits_for_consent(monkeypatch):
    monkeypatch.setattr(addon("preferences"), "memory_limit", lambda: 2**20)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"placements and \d+ triangles need about \d+ MB, and there is 1 MB"):
        import_conformance()
    assert snapshot() == before and "More than the 1 MB available" in answered(dialog().dialog)
    import_conformance(allow_oversize=True)


def test_the_folder_is_remembered():
    source = addon("ui.source")
    source.remember(str(next(FORZA.rglob("GeoChunk0.minizip"))))
    assert source.start_folder() == str(next(FORZA.rglob("GeoChunk0.minizip")).parent)


def test_the_verify_button_writes_the_commands_report():
    import trackside

    assert bpy.ops.trackside.verify(filepath=str(FORZA)) == {"FINISHED"}
    assert bpy.data.texts["Trackside Verification"].as_string() == trackside.open(FORZA).verify().text


def test_a_script_reads_its_source_once(monkeypatch):
    asked, preview = [], addon("ui.preview")
    monkeypatch.setattr(preview, "track", lambda *question: asked.append(question))
    import_conformance(without="Terrain")
    assert not asked and drawn()
