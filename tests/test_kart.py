"""SuperTuxKart's scenes and models, on small files that the tests write."""

import math
import zipfile

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from support import command, kart
from support.kart import Buffer, library, picture, spm, track_files
from support.panels import Invoked, Layout
from support.scene import DATA, column, drawn, import_track, report, snapshot
from support.styles import built, gaps, line
from tools.in_blender.session import addon, reset

CORNER = Buffer(positions=((0, 0, 0), (0, 2, 0), (1, 0, 3)), triangles=((0, 1, 2),))
MARKED = np.array([(0, 0, 0), (0, 0, 2), (1, 3, 0)])
"""`CORNER` in Blender's axes."""


@pytest.fixture(autouse=True)
def no_installed_game(monkeypatch, tmp_path):
    monkeypatch.setenv("SUPERTUXKART_DATADIR", str(tmp_path / "game"))


def imported(tmp_path, files, shared=None, **options):
    import_track(folder := kart.game(tmp_path / "game", files, shared), **options)
    return folder


def named(name):
    return drawn(only=lambda obj: obj.name.startswith(name))


def placed(xyz=(0, 0, 0), hpr=(0, 0, 0), scale=(1, 1, 1)):
    """The attributes, and the matrix in Blender that the format's description gives for them."""
    (x, y, z), (a, b, c), (sx, sy, sz) = xyz, np.radians(hpr), scale
    text = " ".join(f'{k}="{" ".join(map(str, v))}"' for k, v in {"xyz": xyz, "hpr": hpr, "scale": scale}.items())
    return text, Matrix.LocRotScale((x, z, y), Euler((-a, -c, -b), "XZY"), (sx, sz, sy))


def assert_at(shown, *matrices):
    expected = np.array([matrix @ Matrix.Translation(point).translation for matrix in matrices for point in MARKED])
    assert len(shown) == len(matrices) and gaps(expected, shown.points.reshape(-1, 3)).max() < 1e-4


def refusal(path):
    before = snapshot()
    with pytest.raises(RuntimeError) as caught:
        bpy.ops.import_scene.trackside(filepath=str(path))
    assert snapshot() == before
    return str(caught.value)


@pytest.mark.parametrize("options", [{}, {"tangents": True}, {"skinned": True}])
def test_a_model_keeps_its_shape_its_front_its_normals_and_its_uvs(tmp_path, options):
    uvs, normal = ((0, 0), (1, 0), (1, 0.25), (0, 0.25)), (0.6, 0.8, 0)
    colours = ((255, 255, 255), (128, 0, 0), (255, 255, 255), (0, 0, 255))
    raised = tuple((x, 5, z) for x, _, z in kart.SQUARE)
    model = spm(Buffer("a.png", uvs=uvs, normals=(normal,) * 4, colours=colours), Buffer(positions=raised), **options)
    kart.write(tmp_path, {"one.spm": model, "a.png": picture((9, 9, 9))})
    import_track(tmp_path / "one.spm")
    shown = drawn()
    low = shown.points[:, 0, 2] == 0
    fronts = np.cross(shown.points[:, 1] - shown.points[:, 0], shown.points[:, 2] - shown.points[:, 0])
    assert low.tolist() == [True, True, False, False] and (fronts[:, 2] > 0).all()
    assert np.abs(shown.normals[low] - (0.6, 0, 0.8)).max() < 0.005
    assert np.abs(shown.uvs[low] - (shown.points[low][..., :2] + 1) / 2 * (1, -0.25) - (0, 1)).max() < 1e-3


@pytest.mark.parametrize("count", [255, 256])
def test_indices_are_bytes_up_to_255_vertices(tmp_path, count):
    positions = [(k, 0, k * k % 7) for k in range(count)]
    last = (count - 3, count - 2, count - 1)
    import_track(kart.write(tmp_path, {"a.spm": spm(Buffer(positions=positions, triangles=[last]))}) / "a.spm")
    assert sorted(drawn().points[0, :, 0]) == list(last)


def test_seams_are_welded_and_creases_stay_sharp(tmp_path):
    wall = Buffer(positions=((1, 0, -1), (1, 0, 1), (1, 2, 1)), triangles=((0, 1, 2),), normals=((-1, 0, 0),) * 3)
    import_track(kart.write(tmp_path, {"a.spm": spm(Buffer(), wall)}) / "a.spm")
    mesh = bpy.data.meshes["a"]
    assert (len(mesh.vertices), sum(edge.use_edge_sharp for edge in mesh.edges)) == (5, 1) and not mesh.validate()
    assert set(map(tuple, column(mesh.corner_normals, "vector", 3).round(3))) == {(0, 0, 1), (-1, 0, 0)}


def test_placements_turn_about_x_then_y_then_z_and_libraries_nest(tmp_path):
    (inner, of_inner), (middle, of_middle) = placed((1, 2, 3), (10, 20, 30), (1, 2, 3)), placed((0, 1, 0), (0, 45, 0))
    outer = [placed((50, 0, 0), (0, 0, 70), (2, 1, 1)), placed((0, 0, 9), scale=(-1, 1, 1))]
    shared = library("post", f'<object type="animation" model="post.spm" {inner}/>', post_spm=spm(CORNER))
    shared |= library("gate", f'<library name="post" {middle}/>')
    scene = "".join(f'<library name="gate" {text}/>' for text, _ in outer) + f'<water model="pond.spm" {inner}/>'
    files = track_files(scene, statics=f'<static-object model="rock.spm" {inner}/>', rock_spm=spm(CORNER))
    imported(tmp_path, files | {"pond.spm": spm(CORNER)}, shared)
    assert_at(named("rock"), of_inner)
    assert_at(named("pond"), placed((1, 2, 3), (10, 20, 30))[1])
    assert_at(named("post"), *(matrix @ of_middle @ of_inner for _, matrix in outer))
    assert [obj.name for obj in bpy.data.collections["Props"].objects] == ["post"]
    assert addon("scene.scatters").model_of(bpy.data.objects["post"])


def test_a_tracks_own_library_comes_before_the_games(tmp_path):
    shared = library("post", '<object type="animation" model="theirs.spm"/>', theirs_spm=spm(CORNER))
    own = library("post", '<object type="animation" model="ours.spm"/>', ours_spm=spm(CORNER))
    imported(tmp_path, track_files('<library name="post"/>') | own, shared)
    assert (len(named("ours")), len(named("theirs"))) == (1, 0)


@pytest.mark.parametrize(("lod", "shown"), [(0, "near"), (1, "far"), (5, "far")])
def test_a_lod_group_shows_one_level_where_its_instance_stands(tmp_path, lod, shown):
    text, matrix = placed((4, 5, 6), (0, 90, 0))
    levels = "".join(
        f'<static-object lod_group="tree" lod_distance="{distance}" model="{name}.spm" xyz="9 9 9"/>'
        for name, distance in (("far", 200), ("near", 50))
    )
    shared = library("copse", f'<object type="animation" lod_instance="true" lod_group="tree" {text}/>')
    scene = f'<lod><group name="tree">{levels}</group></lod><library name="copse"/>'
    imported(tmp_path, track_files(scene, near_spm=spm(CORNER), far_spm=spm(CORNER)), shared, lod=lod)
    assert_at(named(shown), matrix)
    assert len(drawn()) == 3


def test_only_what_a_plain_forward_race_shows_is_drawn(tmp_path):
    shown = ['if="isNotReverse"', 'if="somethingNew"', 'interaction="ghost"', 'type="movable"', 'geometry-level="2"']
    hidden = ['if="false"', 'enabled="false"', 'if="isTrackReverse"', 'if="isLocked(mines)"', 'if="showDoorClosed"']
    hidden += ['interaction="physicsonly"', 'type="cutscene_camera"', 'scale="0 0 0"', 'type="billboard"']
    scene = "".join(f'<object {own} model="a.spm" xyz="{10 * k} 0 0"/>' for k, own in enumerate(shown + hidden))
    scene += '<object model="a.spm" xyz="0 0 0"/>'
    wall = '<static-object model="a.spm" xyz="-10 0 0" interaction="physics-only"/>'
    imported(tmp_path, track_files(scene, statics=wall, a_spm=spm(CORNER)))
    assert sorted(named("a").points[..., 0].min(axis=1)) == [0, 10, 20, 30, 40]
    assert "WARNING" not in report()


def zipped(path, files, folder=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(folder + name, content)
    return path


def test_an_add_on_is_the_same_from_a_folder_a_file_in_it_or_a_zip(tmp_path):
    shared = library("post", '<object model="post.spm"/>', post_spm=spm(CORNER)) | {
        "textures/b.png": picture((1, 2, 3))
    }
    kart.game(tmp_path / "game", track_files(), shared)
    model = spm(Buffer("Own.PNG"), Buffer("b.png", positions=[(x, 1, z) for x, _, z in kart.SQUARE]))
    files = track_files('<library name="post"/>', model, about='name="R&D"', own_png=picture((7, 8, 9)))
    files["track.xml"] = files["track.xml"].replace("R&D", "Café & Co").encode("latin-1")
    folder = kart.write(tmp_path / "downloads/mine", {name.title(): content for name, content in files.items()})
    paths = folder, folder / "Scene.Xml", zipped(tmp_path / "a.zip", files), zipped(tmp_path / "b.ZIP", files, "Mine/")
    (folder / "library/own").mkdir(parents=True)
    for path in (*paths, zipped(tmp_path / "c.zip", files, "./"), folder / "library/own"):
        reset()
        import_track(path)
        assert len(drawn()) == 5 and {image.name.lower() for image in bpy.data.images} == {"own", "b"}
        assert "Café & Co" in bpy.data.collections and "WARNING" not in report()
    assert {file["name"] for file in command.result("list", paths[2])["files"]} == set(files)


def test_what_is_missing_costs_only_itself(tmp_path):
    scene = '<object model="gone.spm"/><library name="lost"/><object model="old.b3d"/><object model="cut.spm"/>'
    scene += '<object model="../ring/main.spm"/><object model="main.spm" xyz="1,5 2 3"/>'
    files = track_files(
        scene, spm(Buffer("absent.png")), old_b3d=b"BB3D", cut_spm=spm(CORNER)[:-2], quads_xml="<quads>"
    )
    import_track(kart.write(tmp_path / "add-on", files))
    assert len(drawn()) == 2
    for cause in (
        "scene.xml: its model gone.spm is missing",
        "scene.xml: its model ../ring/main.spm is missing",
        "scene.xml: its library lost is missing",
        'scene.xml: xyz="1,5 2 3" of a <object> is not three numbers',
        "old.b3d: it is a Blitz3D model",
        "cut.spm: it is damaged",
        "main.spm: its picture absent.png is missing",
        "quads.xml: it is cut short",
        "SuperTuxKart was not found",
    ):
        assert cause in report()
    failed = {own["name"] for own in command.result("verify", tmp_path / "add-on", code=1)["checks"] if own["failed"]}
    assert len(failed) == 6 and "Every picture that is named is there" in failed


def test_what_cannot_be_read_is_refused_and_leaves_no_trace(tmp_path):
    def with_libraries(name, **libraries):
        own = {k: v for key, content in libraries.items() for k, v in library(key, content).items()}
        return kart.write(tmp_path / name, track_files('<library name="a"/>') | own)

    assert "node.xml: this library includes itself" in refusal(
        with_libraries("circle", a='<library name="b"/>', b='<library name="A"/>')
    )
    tenfold = {chr(97 + k): f'<library name="{chr(98 + k)}"/>' * 10 for k in range(12)}
    assert "more than a million things" in refusal(with_libraries("flood", **tenfold))
    model = spm(Buffer())
    for number, (content, cause) in enumerate(
        [
            (model[:-1], "it is damaged, as it ends in the middle"),
            (model[:-1] + b"\x09", "it is damaged, as a triangle names a vertex that does not exist"),
            (b"SP\x12" + model[3:], "it is an .spm of version 2 and kind 2"),
            (b"BB3D" + bytes(40), "it is a Blitz3D model from before 2017, and only .spm models can be read"),
        ]
    ):
        folder = kart.write(tmp_path / str(number), track_files('<object model="a.spm"/>', content, a_spm=model))
        assert f"main.spm: {cause}" in refusal(folder) and f"main.spm: {cause}" in refusal(folder / "main.spm")
    for name in ("../evil.png", "/etc/evil", "C:/evil", "a\\..\\..\\evil"):
        assert "bad.zip: it has a path that leads outside" in refusal(
            zipped(tmp_path / "bad.zip", track_files() | {name: ""})
        )
    assert "several tracks" in refusal(zipped(tmp_path / "two.zip", {"a/track.xml": "", "b/track.xml": ""}))
    assert "holds no track.xml" in refusal(zipped(tmp_path / "other.zip", {"notes.txt": ""}))
    assert "cut.zip: it is not a zip archive" in refusal(kart.write(tmp_path, {"cut.zip": b"PK"}) / "cut.zip")
    kart.game(tmp_path / "game", track_files())
    assert "choose the folder of one of its tracks, such as data" in refusal(tmp_path / "game")


LAP = [((-2, 0, 0), (2, 0, 0)), ((-3, 1, 40), (3, 0, 40)), ((30, 0, 42), (30, 0, 38)), ((-2, 0, -40), (2, 0, -40))]
BRANCH = '<quad p0="9 0 21" p1="11 0 19" p2="2:1" p3="2:0"/>'
GRAPH = '<graph><edge-loop from="0" to="3"/><edge from="0" to="4"/><edge from="4" to="2"/></graph>'


def ring(scene=""):
    return track_files(scene, quads_xml=f"<quads><height-testing/>{kart.quads(LAP)}{BRANCH}</quads>", graph_xml=GRAPH)


def test_the_driveline_is_a_curve_with_its_widths_and_its_bank(tmp_path):
    folder = imported(tmp_path, ring())
    (lap,), (shortcut,) = (bpy.data.objects[name].data.splines for name in ("Driveline", "Shortcut 1"))
    middles = [(0, 0, 0), (0, 40, 0.5), (30, 40, 0), (0, -40, 0)]
    assert lap.use_cyclic_u and np.allclose(column(lap.points, "co", 4)[:, :3], middles)
    assert np.allclose(column(lap.points, "radius", 1).ravel() * 2, (4, math.hypot(6, 1), 4, 4))
    assert not shortcut.use_cyclic_u
    assert np.allclose(column(shortcut.points, "co", 4)[:, :3], [(0, 0, 0), (10, 20, 0), (30, 40, 0)])

    # The left edge is the higher one, so a style's left must rise there.
    course = addon("styles.curves").read(bpy.data.objects["Driveline"])[0]
    assert abs(lap.points[1].tilt) == pytest.approx(math.atan(1 / 6)) and course.frames([39.9])[0, 2, 2] > 0.1

    import trackside

    scene = trackside.open(folder).load()
    assert np.allclose(scene.race_line, middles) and [own.kind for own in scene.curves] == ["RACE_LINE", "SHORTCUT"]
    assert np.allclose(trackside.race_line(folder / "quads.xml")[0], middles)


def test_the_grid_stands_behind_the_start_line(tmp_path):
    grid = '<default-start karts-per-row="2" forwards-distance="2" sidewards-distance="4" upwards-distance="0.5"/>'
    imported(tmp_path, ring(grid + '<start x="1" y="2" z="3" h="90"/>'))
    bpy.context.view_layer.update()
    places = [bpy.data.objects[f"Start {number:02}"].matrix_world for number in range(1, 5)]
    assert np.allclose(
        [own.translation for own in places], [(1, 3, 2), (3, -4.75, 0.5), (-3, -6.75, 0.5), (1, -8.75, 0.5)]
    )
    assert np.allclose([own.col[1][:3] for own in places[:2]], [(1, 0, 0), (0, 1, 0)], atol=1e-6)


def test_cameras_follow_the_imported_driveline_or_its_file(tmp_path):
    with pytest.raises(RuntimeError, match="no imported race line"):
        bpy.ops.trackside.cameras_along_race_line()
    folder = imported(tmp_path, ring())
    for options, name in (({}, "Driveline"), ({"filepath": str(folder / "quads.xml")}, "quads")):
        bpy.ops.trackside.cameras_along_race_line(spacing=20, eye_height=1, **options)
        assert np.allclose(bpy.data.objects[f"{name} 002"].location, (0, 20, 1.25), atol=0.01)


def test_an_earlier_model_or_track_takes_over_neither_the_light_nor_the_cameras(tmp_path):
    import_track(kart.write(tmp_path, {"loose.spm": spm(CORNER)}) / "loose.spm")
    imported(tmp_path, ring('<sun sun-diffuse="255 0 0"/>'))
    assert bpy.data.objects["Sun"].data.color[:] == (1, 0, 0)
    import_track(kart.write(tmp_path / "small", track_files('<sun sun-diffuse="0 255 0"/>', about='name="Small"')))
    assert bpy.data.objects["Sun"].data.color[:] == (0, 1, 0)
    bpy.ops.trackside.cameras_along_race_line(spacing=20)
    assert len(bpy.data.cameras) == math.ceil((40 + 30 + math.hypot(30, 80) + 40) / 20)


def test_stills_are_never_written_into_a_games_folder(tmp_path):
    folder = imported(tmp_path, ring())
    bpy.ops.trackside.cameras_along_race_line()
    with pytest.raises(RuntimeError, match="inside the game's folder"):
        bpy.ops.trackside.render_stills(directory=str(folder / "stills"))
    assert not (folder / "stills").exists()


def test_a_second_import_brings_back_what_was_deleted_only_when_asked(tmp_path):
    folder = imported(tmp_path, ring('<light id="Lamp" xyz="0 3 0" energy="2"/>'))
    before = snapshot()
    import_track(folder)
    assert snapshot() == before
    bpy.data.objects.remove(bpy.data.objects["Lamp"])
    import_track(folder)
    assert "Lamp" not in bpy.data.objects
    bpy.ops.trackside.restore_deleted()
    assert sorted(bpy.data.objects.keys()) == before[0]["objects"]


def test_a_track_that_was_deleted_whole_comes_back_with_its_sun():
    def suns():
        return [obj for obj in bpy.context.scene.objects if obj.type == "LIGHT" and obj.data.type == "SUN"]

    import_track(DATA / "kart")
    bpy.data.batch_remove(suns())
    import_track(DATA / "kart", texture_limit=0)
    assert not suns()
    bpy.data.batch_remove(bpy.context.visible_objects)
    import_track(DATA / "kart")
    assert len(suns()) == 1


def test_a_scattered_fence_is_laid_along_a_new_curve_with_its_material(tmp_path):
    rail = Buffer("wood.png", positions=((0, 0, 0), (4, 0, 0), (4, 1, 0), (0, 1, 0)), normals=((0, 0, -1),) * 4)
    shared = library("fence", '<object model="fence.spm"/>', fence_spm=spm(rail), wood_png=picture((90, 50, 10)))
    imported(tmp_path, track_files("".join(f'<library name="fence" xyz="{x} 0 9"/>' for x in (0, 4, 8))), shared)
    bpy.ops.trackside.lay(curve=(curve := line(20)).name, module="fence")
    laid = built(curve)
    assert set(laid.materials) == {"wood"} and np.allclose(laid.points.max(axis=(0, 1)), (20, 0, 1), atol=1e-4)


def test_an_installed_game_lists_its_tracks_by_name_and_is_never_written_to(tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_DATA_HOME", "APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    tracks = kart.game(tmp_path / "game", track_files(about='name="Zoo"')).parent
    others = {"a": 'name="Intro" internal="Y"', "b": 'name="Zoo" arena="Y"', "c": 'name="Alps"'}
    for name, about in others.items():
        kart.write(tracks / name, track_files(about=about))
    kart.write(tmp_path / "home/snap/supertuxkart/current/.local/share/supertuxkart/addons/tracks/x", track_files())
    (found,) = (own for own in command.result("info")["installs"] if own["game"] == "SuperTuxKart")
    listed = [(own["heading"], own["name"]) for own in found["tracks"] if own["heading"] != "Add-ons"]
    races = [("Race Tracks", "Alps"), ("Race Tracks", "Zoo (ring)")]
    assert listed == [*races, ("Arenas", "Zoo (b)"), ("Story Scenes", "Intro")]
    assert found["tracks"][3]["name"] == "Test Ring" or bpy.app.build_platform != b"Linux"

    source, shown = addon("ui.source"), []
    source.installs.cache_clear()
    source.TRACKSIDE_MT_tracks.draw(type("Menu", (), {"layout": Layout(shown)}), bpy.context)
    source.installs.cache_clear()
    assert shown.count("trackside.go_to_install") == len(found["tracks"]) and "Arenas" in shown
    dialog = Invoked(addon("ui.import_track").IMPORT_SCENE_OT_trackside, filepath=str(tracks / "c")).dialog()
    assert {"lod", "texture_limit"} <= set(dialog) and not {"seasons", "choose_by", "content", "grass"} & set(dialog)

    for inside in ("game/a.glb", "game/data/textures/a.glb", "game/data/tracks/c/a.glb"):
        assert "inside the game's folder" in command.run("export", tracks / "c", "-o", tmp_path / inside, code=1)[1]


def test_verify_counts_as_the_census_does(tmp_path):
    scene = '<object model="a.spm" if="isReverse"/><object model="a.spm" if="false"/>' + '<library name="post"/>' * 3
    shared = library(
        "post", '<object model="post.spm"/>', post_spm=spm(Buffer("b.png"), CORNER), b_png=picture((1, 1, 1))
    )
    folder = kart.game(tmp_path / "game", track_files(scene, a_spm=spm(CORNER), unused_spm=spm(CORNER)), shared)
    census = {own["name"]: own["found"] for own in command.result("verify", tmp_path / "game")["census"]}
    counts = {"Models": 3, "Their triangles": 6, "Placements": 5, "Triangles placed": 12, "First textures": 1}
    assert census.items() >= (counts | {"Model files": 4, "Triangles in model files": 7, "Libraries in use": 1}).items()
    kart.write(folder, {"unused.spm": spm(CORNER) + b"\0"})
    text = command.run("verify", folder, code=1)[0]
    assert "1 bytes after its last buffer" in text and str(tmp_path) not in text and "unused" not in text
