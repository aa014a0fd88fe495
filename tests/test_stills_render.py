"""Render Stills."""

import json
import sys
from contextlib import contextmanager

import bpy
import numpy as np
import pytest
from PIL import Image

from support.levels import HARBOUR, switch
from support.scene import DATA, depsgraph, import_conformance, import_track
from support.stills import add_camera, ground, pixels, render_stills, settings
from tools.in_blender.session import addon


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def stamps(folder):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.glob("*.png")}


@contextmanager
def on(event, action):
    handlers = getattr(bpy.app.handlers, event)
    handlers.append(handler := lambda *_: action())
    try:
        yield
    finally:
        handlers.remove(handler)


def use_unusual_settings():
    scene = bpy.context.scene
    render = scene.render
    render.engine, render.filepath, render.resolution_percentage = "BLENDER_WORKBENCH", "//mine", 37
    render.use_border, render.use_crop_to_border, render.border_max_x = True, True, 0.5
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "MULTI_LAYER_IMAGE"
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR_MULTILAYER", "32"
    scene.cycles.samples = 77
    scene.camera = bpy.data.objects.new("Theirs", bpy.data.cameras.new("Theirs"))
    scene.collection.objects.link(scene.camera)
    scene.timeline_markers.new("Cut", frame=1).camera = scene.camera


def test_cameras_times_seasons_are_rendered_and_the_settings_come_back(tmp_path):
    import_conformance(texture_limit=0, seasons={"SPRING", "SUMMER", "WINTER"})
    add_camera("Pit Lane", (0, -150, 80), (0, 0, 0))
    add_camera("Sky", (0, 0, 80), (0, 100, 180))
    add_camera("Spare").hide_render = True
    use_unusual_settings()
    before, seen = settings(), []
    scene = bpy.context.scene
    with on("render_post", lambda: seen.append((scene.camera.name, *(v.name for v in scene.view_layers if v.use)))):
        render_stills(tmp_path, seasons={"SUMMER", "AUTUMN", "WINTER"}, resolution=(240, 20), contact_sheet=True)
    assert settings() == before and scene.timeline_markers[0].camera.name == "Theirs"
    assert seen == [("Pit Lane", "Summer"), ("Sky", "Summer"), ("Pit Lane", "Winter"), ("Sky", "Winter")]

    stills = [f"{camera}_{season}_afternoon.png" for camera in ("pit-lane", "sky") for season in ("summer", "winter")]
    assert listing(tmp_path) == ["cameras.json", "contact_sheet.png", *stills]
    written = json.loads((tmp_path / "cameras.json").read_text())
    assert [name for camera in written["cameras"] for name in camera["stills"]] == stills

    sheet, places = pixels(tmp_path / "contact_sheet.png"), []
    for name in stills:
        with Image.open(tmp_path / name) as image:
            image.verify()
        still = pixels(tmp_path / name)
        rows = np.lib.stride_tricks.sliding_window_view(sheet, (1, 240, 3))[:, :, 0, 0]
        ((y, x),) = np.argwhere((rows == still[0]).all(axis=(2, 3)))
        assert (sheet[y : y + 20, x : x + 240] == still).all()
        label = sheet[y + 20 : y + 40, x : x + 240]
        assert 0.01 < (label.min(axis=2) > 128).mean() < 0.3
        places.append((y, x))
    assert places == sorted(places) and places[0][0] == places[1][0] and places[0][1] == places[2][1]


def test_names_are_safe_and_never_collide(tmp_path):
    for name in ("a/b", "A:B", "a-b-2", "../..", "峠"):
        add_camera(name)
    render_stills(tmp_path / "new" / "folder #1", resolution=(4, 4))
    stems = ["a-b-2", "a-b-3", "a-b", "camera", "峠"]
    stills = [name for name in listing(tmp_path / "new" / "folder #1") if name != "cameras.json"]
    assert stills == [f"{stem}_afternoon.png" for stem in stems]


def test_a_loose_model_is_rendered_in_the_users_own_light(tmp_path):
    import_track(DATA / "models/quad.modelbin")
    bpy.ops.object.light_add(type="SUN")
    add_camera("Other")
    add_camera(target=(0, -20, 5)).select_set(True)
    render_stills(tmp_path, cameras="SELECTED")
    assert listing(tmp_path) == ["cameras.json", "shot_still.png"]
    assert pixels(tmp_path / "shot_still.png").max() < 3


def test_a_top_down_still_has_the_stated_scale_and_north_up(tmp_path):
    ground(size=10).scale = (4, 2, 1)
    bpy.ops.mesh.primitive_plane_add(size=4, location=(10, 5, 1))
    bpy.context.object.data.materials.append(bpy.data.materials.new("Black"))
    bpy.context.object.data.materials[0].diffuse_color = (0, 0, 0, 1)
    if tree := bpy.context.object.data.materials[0].node_tree:
        tree.links.clear()
    bpy.ops.trackside.camera_top_down(metres_per_pixel=0.5)
    render_stills(tmp_path, samples=4)
    picture = pixels(tmp_path / "top-0-5-m-per-px_afternoon.png").mean(axis=2)
    dark = np.argwhere(picture < 110)
    assert picture.shape == (40, 80)
    assert (*dark.min(axis=0), *dark.max(axis=0)) == (6, 56, 13, 63)


@pytest.mark.parametrize(("quality", "size", "samples"), [("DRAFT", (8, 4), 16), ("FINAL", (16, 8), 256)])
def test_the_panels_choices_serve_a_script_that_gives_none(tmp_path, quality, size, samples):
    scene, seen = bpy.context.scene, []
    add_camera()
    scene.render.resolution_x, scene.render.resolution_y = 16, 8
    scene.trackside_stills.quality = quality
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "track.blend"))
    with on("render_post", lambda: seen.append(scene.cycles.samples)):
        bpy.ops.trackside.render_stills()
    assert pixels(tmp_path / "stills/shot_afternoon.png").shape[1::-1] == size and seen == [samples]


def test_nothing_is_overwritten_unasked(tmp_path):
    add_camera()
    (tmp_path / "cameras.json").write_text("mine")
    (tmp_path / "contact_sheet.png").write_text("mine")
    render_stills(tmp_path, contact_sheet=True)
    before = stamps(tmp_path)
    assert (tmp_path / "cameras.json").read_text() == (tmp_path / "contact_sheet.png").read_text() == "mine"
    assert {"cameras_2.json", "contact_sheet_2.png"} < set(listing(tmp_path))
    with pytest.raises(RuntimeError, match=r"shot_afternoon\.png exists. Choose Resume or Overwrite"):
        render_stills(tmp_path)
    with pytest.raises(RuntimeError, match="not this shot at this quality"):
        render_stills(tmp_path, existing="RESUME", quality="FINAL")
    bpy.data.objects["Shot"].location.x += 1
    with pytest.raises(RuntimeError, match="not this shot"):
        render_stills(tmp_path, existing="RESUME")
    assert stamps(tmp_path) == before
    render_stills(tmp_path, existing="OVERWRITE")
    assert stamps(tmp_path)["shot_afternoon.png"] != before["shot_afternoon.png"]


def test_a_failed_batch_restores_the_settings_and_can_be_resumed(tmp_path):
    add_camera("A"), add_camera("B")
    use_unusual_settings()
    before, obstacle = settings(), tmp_path / "b_afternoon.png"
    with (
        on("render_post", lambda: obstacle.mkdir(exist_ok=True)),
        pytest.raises(RuntimeError, match="cannot be written"),
    ):
        render_stills(tmp_path, contact_sheet=True)
    obstacle.rmdir()
    assert settings() == before and listing(tmp_path) == ["a_afternoon.png", "cameras.json"]

    finished = stamps(tmp_path)
    render_stills(tmp_path, existing="RESUME", contact_sheet=True)
    assert listing(tmp_path) == ["a_afternoon.png", "b_afternoon.png", "cameras.json", "contact_sheet.png"]
    assert stamps(tmp_path).items() > finished.items()


def test_a_request_that_cannot_be_met_is_explained(tmp_path):
    import_conformance(texture_limit=0, seasons={"SUMMER"})
    with pytest.raises(RuntimeError, match="no camera"):
        render_stills(tmp_path)
    add_camera()
    with pytest.raises(RuntimeError, match="has been imported: Summer"):
        render_stills(tmp_path, seasons={"WINTER"})
    with pytest.raises(RuntimeError, match="save the file"):
        bpy.ops.trackside.render_stills()
    with pytest.raises(RuntimeError, match="both a width and a height"):
        render_stills(tmp_path, resolution=(100, 0))
    assert not listing(tmp_path)


def camera_names(path):
    return [camera["name"] for camera in json.loads(path.read_text())["cameras"]]


def test_overwriting_one_camera_leaves_the_files_of_the_whole_set(tmp_path):
    first, _ = add_camera("A"), add_camera("B")
    render_stills(tmp_path, contact_sheet=True)
    before = stamps(tmp_path)
    first.location.x += 1
    first.select_set(True)
    render_stills(tmp_path, cameras="SELECTED", existing="OVERWRITE", contact_sheet=True)
    assert camera_names(tmp_path / "cameras.json") == ["A", "B"] and camera_names(tmp_path / "cameras_2.json") == ["A"]
    assert {name for name, _ in stamps(tmp_path).items() - before.items()} == {"a_afternoon.png", "contact_sheet_2.png"}


def test_update_redoes_only_what_has_changed(tmp_path):
    first, _ = add_camera("A"), add_camera("B")
    render_stills(tmp_path, contact_sheet=True)
    before, names = stamps(tmp_path), listing(tmp_path)
    first.location.x = 7
    render_stills(tmp_path, existing="UPDATE", contact_sheet=True)
    assert {name for name, _ in stamps(tmp_path).items() - before.items()} == {"a_afternoon.png", "contact_sheet.png"}
    assert listing(tmp_path) == names
    assert json.loads((tmp_path / "cameras.json").read_text())["cameras"][0]["position"][0] == 7


def test_overwrite_leaves_files_that_were_written_or_edited_by_hand(tmp_path):
    add_camera("A")
    render_stills(tmp_path)
    mine = {
        "cameras.json": (tmp_path / "cameras.json").read_text().replace('"name"', '"note": "mine", "name"'),
        "cameras_2.json": '{"cameras": [{"name": "A", "position": [0, -9, 2], "target": [0, 0, 0]}]}',
        "contact_sheet.png": "mine",
    }
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    render_stills(tmp_path, existing="OVERWRITE", contact_sheet=True)
    assert {name: (tmp_path / name).read_text() for name in mine} == mine
    assert {"cameras_3.json", "contact_sheet_2.png"} < set(listing(tmp_path))


def switches(parent):
    return [(c.name, c.exclude, c.holdout, c.indirect_only, switches(c)) for c in parent.children]


@pytest.mark.parametrize("shows_track", [False, True])
def test_every_season_follows_the_collections_of_the_active_layer(tmp_path, shows_track):
    import_conformance(texture_limit=0, seasons={"SUMMER", "WINTER"})
    scene, seen = bpy.context.scene, []
    add_camera()
    winter, track = scene.view_layers["Winter"], scene.collection.children[0]
    objects = {obj.name for obj in track.all_objects}
    in_winter = objects & {obj.name for obj in depsgraph("Winter").view_layer.objects}
    hidden = bpy.data.objects[min(in_winter)]
    scene.collection.children.link(bpy.data.collections.new("Matte"))
    active = bpy.context.view_layer.layer_collection.children
    active["Matte"].holdout = active["Matte"].indirect_only = True
    if shows_track:
        winter.layer_collection.children[track.name].exclude = True
    else:
        hidden.hide_set(True, view_layer=winter)
        active[track.name].exclude = True
    before = [switches(layer.layer_collection) for layer in scene.view_layers]

    def look():
        matte = winter.layer_collection.children["Matte"]
        seen.append((objects & set(winter.objects.keys()), matte.holdout, matte.indirect_only))

    with on("render_post", look):
        render_stills(tmp_path, seasons={"WINTER"})
    assert seen == [(in_winter if shows_track else set(), True, True)]
    assert [switches(layer.layer_collection) for layer in scene.view_layers] == before
    assert shows_track or hidden.hide_get(view_layer=winter)


def test_the_state_of_a_level_and_the_season_of_its_light_are_part_of_the_shot(tmp_path):
    bpy.ops.import_scene.trackside(filepath=str(HARBOUR))
    add_camera()
    render_stills(tmp_path)
    switch(grey=True)
    render_stills(tmp_path, existing="RESUME")
    assert sorted(stamps(tmp_path)) == ["shot_afternoon.png", "shot_grey_afternoon.png"]
    switch(growth=0.5)
    with pytest.raises(RuntimeError, match="the scene has changed"):
        render_stills(tmp_path, existing="RESUME")
    switch(growth=1.0, grey=False)
    render_stills(tmp_path, existing="RESUME")
    bpy.ops.trackside.set_light()
    render_stills(tmp_path, existing="UPDATE")
    bpy.ops.trackside.set_light(season="WINTER")
    with pytest.raises(RuntimeError, match="the scene has changed"):
        render_stills(tmp_path, existing="RESUME")
    bpy.ops.trackside.set_light()
    render_stills(tmp_path, existing="RESUME")


def test_the_automatic_light_keeps_the_users_exposure_and_emission(tmp_path):
    add_camera()
    shared, view, seen = addon("nodes.settings"), bpy.context.scene.view_settings, []
    shared.group_of("Emission")
    shared.set_value("Emission", 3.0)
    view.exposure = 2
    with on("render_post", lambda: seen.append((view.exposure, shared.get_value("Emission")))):
        render_stills(tmp_path)
    assert seen == [(2, 3)] and (view.exposure, shared.get_value("Emission")) == (2, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="it fills the disk with a limit of Linux's")
def test_a_disk_that_fills_at_the_contact_sheet_gives_a_message(tmp_path):
    import resource

    bpy.ops.mesh.primitive_monkey_add()
    add_camera("Shot", (0, -4, 0), (0, 0, 0))
    options = {"directory": str(tmp_path), "resolution": (160, 90), "samples": 2, "existing": "RESUME"}
    bpy.ops.trackside.render_stills(contact_sheet=False, **options)
    before, limits = listing(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(RuntimeError, match=r"^Error: The stills cannot be written .* is the disk full"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
            bpy.ops.trackside.render_stills(contact_sheet=True, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert listing(tmp_path) == before
