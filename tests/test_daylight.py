"""Forza's light by the hour, and the lamps of its models."""

import json
import math
import re
import shutil
import struct
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from support import command
from support.forza import SUMMER, WINTER, Curve, Material, Model, Record, Track, quad, wall
from support.panels import draw
from support.scene import DATA, SEASONS, addon, depsgraph, drawn, import_track, origin, report, select
from support.styles import line

INSTALL = DATA / "forza-roads"
EXPECTED = json.loads((INSTALL / "expected.json").read_text(encoding="utf-8"))
SKIES = "TimeOfDay/TimeOfDay_Brio.ppr"
UNIT = 6600


def set_light(hour, **options):
    assert bpy.ops.trackside.set_light(time_of_day="GAME", hour=hour, **options) == {"FINISHED"}


def lights(season, kind):
    shown = (each for each in depsgraph(season).object_instances if each.object.type == "LIGHT")
    return [
        SimpleNamespace(data=each.object.original.data, matrix_world=each.matrix_world.copy())
        for each in shown
        if each.object.data.type == kind and not (each.parent or each.object).original.hide_render
    ]


def exposure():
    return bpy.context.scene.view_settings.exposure


def counted(items):
    return struct.pack("<I", len(items)) + b"".join(items)


def time_of_day(**peaks):
    """Skies from 3:00 to 21:00 whose suns are up from 6:00 to 18:00."""
    names = ["TimeOfDay_Brio", "Sky", "Sun.LightingIlluminanceLux", *peaks]

    def sky(label, peak):
        keys = [struct.pack("<2f", *key) for key in ((1 / 6, 0), (0.5, peak), (5 / 6, 0))]
        sun = struct.pack("<BHH", 5, 2, 0) + counted([b"\0" + counted(keys)])
        return struct.pack("<HffH", 1, 180, 1260, names.index(label)) + counted([sun])

    head = struct.pack("<I", 3) + counted([bytes([len(name)]) + name.encode() for name in names])
    return head + bytes(2) + counted([sky(*pair) for pair in peaks.items()])


def lit_street(folder, model=None, records=None, winter_lux=16_000):
    """Lamps of 250 candela, 6 m up, which shine down. Returns what imports them."""
    track = Track()
    track.loose[SKIES] = time_of_day(Forte_Summer_01=64_000, Forte_Winter_01=winter_lux, Overcast=8000)
    track.terrain(Model([quad(Material("diff1"), (-10, 0, -10), size=40)]))
    post = track.template(
        "post", model or Model([quad(Material("diff1"))]), folder="lamps", zipped=True, category="PROPS"
    )
    track.place(post, records or [Record((2, 0, 3)), Record((12, 0, 3))])
    track.race(7, [(0, 0, 0), (10, 0, 0), (20, 0, 0)], hides=[(12, 0, 3)])
    (archive,) = (name for name in track.zips if name.endswith("post.i.zip"))
    pose = struct.pack("<16fII", 1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0.5, 6, 1, 1, 9, 0)
    preset = bytes.fromhex("17000000 03000000 000101 0404 00007A43 0604 0000B442")
    track.zipped(archive, "post.lightsmodels.lightdb", b"PVSL" + bytes(12) + counted([pose]))
    track.zipped(archive, "post.lightspresets.lightdb", b"LDFB" + struct.pack("<4I", 0, 2, 1, 9) + preset)
    media = track.write(folder / "game")
    return lambda **options: import_track(media, region=(-20, -20, 40, 40), **options)


@pytest.fixture
def street(tmp_path):
    return lit_street(tmp_path)


def test_each_season_has_the_games_sun():
    import_track(INSTALL / "media", region=EXPECTED["region"])
    assert not lights("Summer", "SUN") and exposure() == 0
    for probe in EXPECTED["sun"]:
        set_light(probe["hour"])
        (sun,) = lights(probe["season"].title(), "SUN")
        assert sun.data.energy == pytest.approx(probe["lux"] / UNIT, rel=1e-3), probe
        assert np.array(sun.matrix_world)[:3, 2] == pytest.approx(probe["direction"], abs=1e-3), probe


def test_the_exposure_follows_the_season_on_top_of_the_artists_own(street):
    street()
    height = math.cos(math.radians(35.7))
    metered = math.log2(math.pi * UNIT / (64_000 * (height + 0.15 * math.sqrt(height))))
    set_light(12)
    assert exposure() == pytest.approx(metered, abs=0.01)
    bpy.context.scene.view_settings.exposure += 0.5
    bpy.ops.trackside.set_season(season="WINTER")
    assert exposure() == pytest.approx(metered + 2.5, abs=0.01)
    set_light(12, sky="overcast", north=math.pi)
    assert exposure() == pytest.approx(metered + 3.5, abs=0.01)
    assert lights("Winter", "SUN")[0].matrix_world[1][2] == pytest.approx(math.sin(math.radians(35.7)), abs=1e-3)
    assert draw(bpy.types.TRACKSIDE_PT_light)
    with pytest.raises(RuntimeError, match='no sky called "Storm"'):
        set_light(12, sky="Storm")
    bpy.ops.trackside.set_light(time_of_day="NOON")
    assert exposure() == pytest.approx(0.5, abs=1e-3)
    set_light(9)
    bpy.ops.trackside.remove_light()
    assert exposure() == 0


def test_lamps_share_their_light_and_come_on_at_dusk(street):
    street()
    street()
    lamps = lights("Autumn", "SPOT")
    places = sorted((np.array(lamp.matrix_world)[:3, 3] + origin()).tolist() for lamp in lamps)
    assert np.array(places) == pytest.approx(np.array([(2.5, 4, 6), (12.5, 4, 6)]), abs=1e-3)
    assert all(lamp.matrix_world[2][2] == pytest.approx(1) for lamp in lamps)
    (light,) = {lamp.data for lamp in lamps}
    assert light.energy == 0 and light.spot_size == pytest.approx(math.pi / 2)

    def seen_watts():
        return light.energy * 2 ** (light.exposure + exposure())

    set_light(12)
    assert light.energy == 0
    # Night is metered as 10 lux, under which a white surface shows as 1.
    set_light(23)
    assert seen_watts() == pytest.approx(4 * math.pi * 250 * math.pi / 10, rel=0.01)
    light.energy = 77
    set_light(12)
    bpy.ops.trackside.set_light(time_of_day="NIGHT")
    assert seen_watts() == 77
    bpy.ops.trackside.remove_light()
    assert light.energy == 0
    bpy.context.scene.trackside_lamps = True
    assert seen_watts() == 77


def test_added_seasons_double_no_lamp_and_keep_the_edits_to_the_games_light(street):
    street(seasons={"SUMMER"})
    set_light(15)
    lights("Summer", "SUN")[0].data.energy = 33
    street()
    by_season = [lights(season, "SPOT") for season in ("Spring", "Summer", "Autumn", "Winter")]
    assert list(map(len, by_season)) == [2] * 4 and lights("Summer", "SUN")[0].data.energy == 33
    (light,) = {lamp.data for own in by_season for lamp in own}
    set_light(12, sky="overcast")
    assert light.energy == 0, "a dull noon is not dusk"


def test_a_lamp_is_hidden_with_the_post_that_a_race_removes(street):
    street()
    street(route=7)
    assert [(lamp.matrix_world[0][3] + origin()[0]) for lamp in lights("Summer", "SPOT")] == [pytest.approx(2.5)]
    street()
    assert len(lights("Summer", "SPOT")) == 2


def spots(season="Winter"):
    """Where the lamps are, in the game's metres east."""
    return sorted(round(lamp.matrix_world[0][3] + origin()[0], 3) for lamp in lights(season, "SPOT"))


def select_posts():
    (posts,) = (obj for obj in bpy.context.view_layer.objects if obj.name.startswith("post"))
    select(posts)
    return posts


def test_lamps_go_wherever_their_posts_do_in_seasons_that_are_added_too(street):
    street(seasons={"SUMMER"})
    posts = select_posts()
    bpy.ops.transform.translate(value=(3, 0, 0))
    bpy.ops.object.transform_apply()
    min(posts.data.vertices, key=lambda point: point.co.x).co.x += 1
    street(texture_limit=64)
    assert spots() == spots("Summer") == [6.5, 15.5]
    select_posts()
    bpy.ops.object.delete()
    street()
    assert spots() == []


def test_a_post_with_lamps_has_each_seasons_material(tmp_path):
    paints = {SUMMER: Material("diff1", name="bare"), WINTER: Material("uber_rock", name="frosty")}
    lit_street(tmp_path, Model([quad(paints)]))()
    for season, name in (("Summer", "bare"), ("Winter", "frosty")):
        posts = drawn(season, only=lambda obj: obj.name.startswith("post"))
        assert posts.materials.tolist() == [name] * 4 and spots(season) == [2.5, 12.5]


def test_an_editable_post_keeps_its_lamp_through_new_seasons_and_an_applied_transform(street):
    street(seasons={"SUMMER"})
    posts = select_posts()
    # A render leaves Cycles' properties on both.
    posts.cycles.use_motion_blur = addon("scene.scatters").model_of(posts).cycles.use_motion_blur = False
    bpy.ops.trackside.make_editable()
    west, east = sorted(bpy.context.selected_objects, key=lambda obj: obj.location.x)
    street()
    west.rotation_euler.z += math.pi
    assert spots() == [1.5, 12.5]
    select(west)
    bpy.ops.object.transform_apply(isolate_users=True)
    bpy.context.view_layer.update()
    assert spots() == [1.5, 12.5] and draw(bpy.types.TRACKSIDE_PT_model_lamps)
    bpy.data.objects.remove(east)
    assert spots() == [1.5]


def test_applying_a_style_keeps_the_seasons_that_are_not_on_show(tmp_path):
    paints = {SUMMER: Material("diff1", name="bare"), WINTER: Material("uber_rock", name="frosty")}
    lit_street(tmp_path, Model([quad(paints)]))()
    bpy.ops.trackside.lay(curve=(curve := line(10)).name, module=select_posts().name, shape="POINT", spacing=5)
    bpy.context.view_layer.update()
    bpy.ops.trackside.apply_style(curve=curve.name)
    bpy.context.view_layer.update()
    assert len(spots("Summer")) == len(spots("Winter")) == 2 + 3


def test_an_appended_track_brings_no_stray_lamp(street, tmp_path):
    street(seasons={"SUMMER"})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "street.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=str(tmp_path / "street.blend/Collection"), filename="Brio")
    assert spots(None) == [2.5, 12.5]


@pytest.mark.parametrize("is_editable", [False, True])
def test_a_style_lays_posts_with_their_lamps_and_clears_them_with_their_lamps(street, is_editable):
    street()
    posts = select_posts()
    if is_editable:
        bpy.ops.trackside.make_editable()
        posts = bpy.context.object
    curve = line(10)
    curve.location = -origin() + (-3, 3, 0)
    bpy.ops.trackside.lay(curve=curve.name, module=posts.name, shape="POINT", spacing=5)
    assert len(spots()) == 2 + 3
    bpy.ops.trackside.decals(curve=curve.name)
    curve.trackside_style.layers[1].clear = True
    bpy.context.view_layer.update()
    assert len(spots()) == 1 + 3 and spots()[-1] == 12.5


@pytest.mark.parametrize("bend_budget", [0, 1])
def test_each_piece_of_a_barrier_has_its_lamp(tmp_path, bend_budget):
    curves = [Curve.bezier(*((4 * (k + third / 3), 0, 0) for third in range(4))) for k in range(3)]
    rail = Model([wall(Material("environment", SplineDeform=True))])
    lit_street(tmp_path, rail, list(map(Record.along, curves)))(bend_budget=bend_budget)
    assert spots() == [0.5, 4.5, 8.5]


def test_an_export_has_the_lamps_of_its_own_season(tmp_path):
    street = lit_street(tmp_path, winter_lux=0)
    street(seasons={"SUMMER", "WINTER"})
    set_light(12)
    bpy.context.scene.trackside_lamps = True

    def candela(season):
        bpy.ops.export_scene.trackside(filepath=str(tmp_path / f"{season}.glb"), season=season)
        return float(re.search(rb'"intensity":([\d.e+-]+)', (tmp_path / f"{season}.glb").read_bytes())[1])

    assert candela("WINTER") == pytest.approx(2**10 * candela("SUMMER"), rel=1e-4)


def test_lamps_light_the_ground_and_are_exported(street, tmp_path):
    street(seasons={"SUMMER"})
    set_light(23)
    addon("stills.cameras").add(bpy.context.scene, "Down", np.add((3, 6, 3), -origin()), np.add((3, 6.1, 0), -origin()))

    def brightness(name):
        bpy.ops.trackside.render_stills(directory=str(tmp_path / name), resolution=(8, 8), samples=4)
        return np.reshape(bpy.data.images.load(str(next((tmp_path / name).glob("down*")))).pixels[:], (-1, 4))[
            :, 1
        ].mean()

    lit = brightness("on")
    bpy.ops.export_scene.trackside(filepath=str(tmp_path / "street.glb"))
    bpy.context.scene.trackside_lamps = False
    assert lit > 2 * brightness("off")
    assert (tmp_path / "street.glb").read_bytes().count(b'"KHR_lights_punctual":{"light":') == 2


def test_a_race_brings_its_lamps_too(sample):
    import_track(sample[0], route=sample[1]["race"], width=20, seasons={"SUMMER"}, texture_limit=0)
    assert lights("Summer", "SPOT")


def test_a_dark_winter_is_lit_the_same_beside_a_summer_that_still_has_sun(sample):
    def levels(season):
        bpy.ops.trackside.set_season(season=season)
        return exposure(), light.exposure, addon("nodes.settings").get_value("Emission")

    race = {"route": sample[1]["race"], "width": 20, "texture_limit": 64}
    import_track(sample[0], **race, seasons={"WINTER"})
    set_light(18.3)
    light = lights("Winter", "SPOT")[0].data
    light.exposure += 0.5
    alone = levels("WINTER")
    assert abs(alone[0]) < 1 and alone[1] == 0.5 and alone[2] == pytest.approx(2**10 / UNIT)
    import_track(sample[0], **race, seasons={"SUMMER", "WINTER"})
    set_light(18.3)
    assert lights("Summer", "SUN")[0].data.energy > 0
    summer = levels("SUMMER")
    assert summer[1] == 0.5 - 10 and summer[2] < alone[2]
    assert levels("WINTER") == pytest.approx(alone)
    addon("nodes.settings").set_value("Emission", 2 * alone[2])
    assert levels("SUMMER")[2] == pytest.approx(2 * summer[2])


def test_stills_take_the_games_light_and_each_seasons_exposure(street, tmp_path):
    street(seasons={"SUMMER", "WINTER"})
    addon("stills.cameras").add(bpy.context.scene, "Down", (0, 0, 3), (0, 0.1, 0))

    def stills(**options):
        bpy.ops.trackside.render_stills(
            directory=str(tmp_path), resolution=(16, 16), samples=4, contact_sheet=False, **options
        )
        pictures = {path.stem: bpy.data.images.load(str(path)) for path in tmp_path.glob("*.png")}
        return {name: np.reshape(image.pixels[:], (-1, 4))[:, :3].mean() for name, image in pictures.items()}

    seen = stills()
    # Winter's sun is two stops weaker, which would be a difference of 0.25.
    assert 0.3 < seen["down_summer_game"] == pytest.approx(seen["down_winter_game"], abs=0.06)
    assert exposure() == 0 and not any(lights(season, "SUN") for season in SEASONS[1::2])
    set_light(7.5)
    assert {"down_summer_game_0730", "down_winter_game_0730"} < stills().keys()
    bpy.ops.trackside.set_season(season="WINTER")
    assert len(stills(existing="RESUME")) == 4


def test_verify_counts_the_skies_and_lists_their_names_and_settings(tmp_path):
    track = Track()
    track.loose[SKIES] = time_of_day(Noon=64_000, Dull=6000, Dim=5999, Dusk=300, Night=0, Cave=0)
    track.terrain(Model([quad(Material("diff1"))]))
    found = command.result("verify", media := track.write(tmp_path))
    census = {own["name"]: own["found"] for own in found["census"]}
    suns = [census[f"Skies {which}"] for which in ("without a sun", "with a sun of up to 300 lux")]
    assert [*suns, census["Skies with a sun of 6,000 lux or more"], census["Names of skies"]] == [2, 1, 2, 6]
    text, _ = command.run("verify", media)
    assert "Cave, Dim, Dull, Dusk, Night, Noon" in text and "Sky: Sun.LightingIlluminanceLux" in text


def test_a_damaged_time_of_day_is_a_warning_and_a_fault_in_verify(tmp_path):
    media = shutil.copytree(INSTALL / "media", tmp_path / "media")
    (media / SKIES).write_bytes((media / SKIES).read_bytes()[:-3])
    import_track(media, region=EXPECTED["region"])
    assert "TimeOfDay_Brio.ppr" in report()
    with pytest.raises(RuntimeError, match="no track with a sun"):
        set_light(12)
    checks = command.result("verify", media, code=1)["checks"]
    assert [check["failed"] for check in checks if "time of day" in check["name"]] == [1]
