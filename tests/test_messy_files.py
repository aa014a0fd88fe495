"""Files as people have them give what clean ones give, and names from files stay names."""

import os
import shutil
import stat

import bpy
import numpy as np
import pytest

from support import command
from support.cases import assert_season
from support.forza import Material, Model, Record, Texture, TextureName, Track, quad
from support.scene import DATA, EXPECTED, FORZA, drawn, import_conformance, import_track, report, snapshot
from tools.in_blender.session import addon


def each(game, *patterns):
    return [path for pattern in patterns for path in game.rglob(pattern)]


def japanese(game):
    return game.rename(game.with_name("フォルツァ ホライゾン 6 (コピー)"))


def upper_case(game):
    for path in sorted(game.rglob("*"), reverse=True):
        path.rename(path.with_name(path.name.upper()))


def read_only(game):
    for path in [*game.rglob("*"), game]:
        path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))


def linked(game):
    """The folder is a link, and so is every file in it."""
    mirror = game.with_name("mirror")
    try:
        shutil.copytree(game, mirror, copy_function=os.symlink)
        game.with_name("link").symlink_to(mirror, target_is_directory=True)
        game.with_name("link").stat()
    except OSError:
        pytest.skip("this user cannot make links")
    return game.with_name("link")


def from_a_mac(game):
    for path in [path for path in game.rglob("*") if path.is_file()]:
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7" + bytes(4092))


def rewritten(start, ending):
    def change(game):
        for path in each(game, "*.txt", "*.xml", "*.tz"):
            lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
            path.write_bytes(start + ending.join(lines) + ending * 2)

    return change


@pytest.mark.parametrize(
    "change",
    [japanese, upper_case, read_only, linked, from_a_mac, rewritten(b"\xef\xbb\xbf", b"\r\n"), rewritten(b"", b"\n")],
    ids=["japanese", "upper case", "read-only", "linked", "from a Mac", "mark and CRLF", "LF"],
)
def test_an_install_as_people_have_it(change, tmp_path):
    game = shutil.copytree(FORZA, tmp_path / "game")
    game = change(game) or game
    import_track(game, region=EXPECTED["region"])
    assert_season(drawn("Summer"), "Summer")
    for source, name in ((FORZA, "clean.glb"), (game, "出力 1.glb")):
        command.run("export", source, "-o", tmp_path / name, "--place=test field")
    clean, messy = ((tmp_path / name).read_bytes() for name in ("clean.glb", "出力 1.glb"))
    assert messy.replace(b"BRIO", b"Brio") == clean


def test_a_level_under_any_name(tmp_path):
    folder = shutil.copytree(DATA / "anvil", tmp_path / "ショーン ホワイト")
    upper_case(folder)
    import_track(DATA / "anvil/DataPC_01.forge")
    clean = drawn().points
    bpy.ops.wm.read_homefile(use_empty=True)
    import_track(folder / "DATAPC_01.FORGE")
    assert np.array_equal(drawn().points, clean)


def test_without_its_texture_chunks_an_install_has_the_same_geometry_and_no_more_warnings(tmp_path):
    game = shutil.copytree(FORZA, tmp_path / "game")
    for path in each(game, "GeoChunk2*", "ChunkMap2*", "ChunkContentsMiniZip2*"):
        path.unlink()
    import_track(game, region=EXPECTED["region"])
    assert_season(drawn("Summer"), "Summer")
    assert report().count("WARNING") == 2, "the whole install lacks a texture and its roads"


@pytest.mark.parametrize("source", ["forza/media/Tracks/Brio/GeoChunk0.minizip", "anvil/DataPC_01.forge"])
@pytest.mark.parametrize(
    ("harm", "cause"),
    [(lambda path: os.truncate(path, 2000), "size changed"), (lambda path: path.rename(f"{path}.old"), "vanished")],
)
def test_an_archive_that_shrinks_or_vanishes_during_an_import(source, harm, cause, tmp_path):
    import trackside

    path, before = shutil.copytree(DATA, tmp_path / "data") / source, snapshot()
    steps = addon("scene.importer").steps(bpy.context.scene, bpy.context.view_layer, str(path), {})
    while not bpy.data.images:
        next(steps)
    harm(path)
    with pytest.raises(trackside.TracksideError, match=f"{path.name}: .*{cause}"):
        list(steps)
    assert snapshot() == before


def test_a_library_zip_that_shrinks_during_an_import(tmp_path):
    import trackside

    (track := Track()).zipped("_library/Textures.zip", "a.swatchbin", Texture.of((1, 0, 0)))
    model = Model([quad(Material("diff1", DiffuseTexture=TextureName("_library\\Textures\\a")))])
    track.place(track.template("wall", model), [Record((0, 0, 0))])
    source = trackside._core.load(media := track.write(tmp_path), trackside._core.Request()).wait()
    os.truncate(media / "_library/Textures.zip", 10)
    with pytest.raises(trackside.TracksideError, match=r"Textures\.zip: .*size changed"):
        list(addon("scene.importer").build(bpy.context.scene, bpy.context.view_layer, source, {}))


def textured(track, name, colour, x=0, texture="wall"):
    image = track.texture(Texture.of(colour), name=texture)
    model = Model([quad(Material("diff1", name=name, DiffuseTexture=image), size=1)])
    track.place(track.template(name, model), [Record((x, 0, 0))])


def colours():
    """The first texel of each square, from west to east."""
    shown = drawn("Summer")
    materials = shown.materials[np.argsort(shown.points[:, 0, 0])][::2]
    nodes = (bpy.data.materials[name].node_tree.nodes for name in materials)
    return [next(node.image for node in own if node.type == "TEX_IMAGE").pixels[:3] for own in nodes]


def test_long_and_climbing_names_stay_apart_and_inside(tmp_path):
    track, wanted = Track(), [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    for index, (name, colour) in enumerate(
        zip(["n" * 300 + "a", "n" * 300 + "b", "..\\..\\..\\..\\..\\..\\up"], wanted, strict=True)
    ):
        textured(track, name, colour, 10 * index, name)
    media, out = track.write(tmp_path / "game"), tmp_path / "a/b/c/d/out"
    import_track(media)
    assert colours() == wanted

    written = command.result("extract", media, "-o", out)["files"]
    assert len(command.files_in(out)) == len(command.files_in(tmp_path / "a")) == len(written)
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "scene.blend"))
    bpy.ops.file.unpack_all(method="WRITE_LOCAL")
    assert len(list((out / "textures").iterdir())) == 3 and len(list(tmp_path.iterdir())) == 2


def test_two_tracks_with_one_texture_path_keep_their_own_pixels(tmp_path):
    for index, colour in enumerate([(1, 0, 0), (0, 0, 1)]):
        textured(track := Track(), "wall", colour, 10 * index)
        import_track(track.write(tmp_path / str(index)))
    assert colours() == [(1, 0, 0), (0, 0, 1)]


def test_ids_above_24_bits_survive_saving(tmp_path):
    import trackside

    wanted = {int(id) for group in trackside.open(FORZA).load(EXPECTED["region"]).groups for id in group.ids}
    import_conformance(seasons={"SUMMER"})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    held = addon("scene.holdings").of_track(bpy.context.scene, lambda track: True)
    assert min(wanted) > 2**24 and {int(id) for each in held for id in each.ids} >= wanted


def test_the_users_objects_and_settings_are_left_alone():
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3))
    cube, material = bpy.context.object, bpy.data.materials.new("Default")
    cube.name = "rigid_prop"
    cube.data.materials.append(material)
    scene.collection.children.link(collection := bpy.data.collections.new("Terrain"))

    def state():
        groups = (
            scene,
            scene.render,
            scene.cycles,
            scene.eevee,
            scene.view_settings,
            scene.unit_settings,
            cube,
            material,
        )
        plain = {"BOOLEAN", "INT", "FLOAT", "ENUM", "STRING"}
        values = [
            (p.identifier, getattr(g, p.identifier)) for g in groups for p in g.bl_rna.properties if p.type in plain
        ]
        return repr(values), collection.name, len(collection.all_objects), cube.select_get(), bpy.context.active_object

    bpy.context.view_layer.update()
    before = state()
    import_conformance()
    assert state() == before
