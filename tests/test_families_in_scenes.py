"""Materials through the seasons, decals among their neighbours, and materials that are damaged."""

import zipfile

import bpy
import numpy as np
import pytest

from support.forza import (
    AUTUMN,
    BLENDED,
    CUT_OUT,
    SUMMER,
    WINTER,
    Colour,
    Material,
    Model,
    Record,
    Texture,
    TextureName,
    Track,
    quad,
    wall,
)
from support.forza.track import archive
from support.patches import PIXELS, look_down, render
from support.scene import SEASONS, addon, drawn, import_track, report

REGION = (-50, -50, 50, 50)
RED, GREEN, BLUE, WHITE, GREY = (0.8, 0, 0), (0, 0.8, 0), (0, 0, 0.8), (1, 1, 1), (0.5, 0.5, 0.5)


def painted(colour, **options):
    return Material("pylon_cables", Color=Colour(*colour), **options)


def row_of(track, *materials):
    track.terrain(Model([quad(material, (x, 0, 0)) for x, material in enumerate(materials)]))


def seen(folder, count, channel="colour", **options):
    """The value in the middle of each square metre of a row that starts at the origin."""
    look_down((0, 0, 0), count, 1)
    return render(folder, **options)[channel][PIXELS // 2, PIXELS // 2 :: PIXELS, :3]


def close_to(*colours):
    return pytest.approx(np.array(colours), abs=0.005)


def decal(track, colour, name="paint", mask=None):
    maps = {"DecalDiffuseATexture": Texture.of(colour), "DecalMaskATexture": Texture.of(WHITE)}
    textures = {key: track.texture(texture) for key, texture in maps.items()}
    return Material(
        "uber_roaddecal", name=name, AlphaMask=True, **textures | ({"DecalMaskATexture": mask} if mask else {})
    )


def test_each_season_has_its_materials_and_unchanged_ones_are_shared(tmp_path):
    track, frosty = Track(), {"parent": {"Color": Colour(*GREEN)}, "seasons": {WINTER: {"Color": Colour(*WHITE)}}}
    by_parent, overridden = Material("pylon_cables", **frosty), painted(BLUE, **frosty)
    row_of(track, by_parent, {SUMMER: painted(GREEN), AUTUMN: painted(RED)}, overridden)
    import_track(track.write(tmp_path), region=REGION)
    assert len(bpy.data.materials) == 4
    expected = [(GREEN, GREEN, BLUE), (GREEN, GREEN, BLUE), (GREEN, RED, BLUE), (WHITE, GREEN, BLUE)]
    for name, colours in zip(SEASONS, expected, strict=True):
        for layer in bpy.context.scene.view_layers:
            layer.use = layer.name == name
        assert seen(tmp_path, 3) == close_to(*colours), name


def test_the_nearest_definition_wins(tmp_path):
    track = Track()
    track.defaults("pylon_cables", Color=Colour(*RED))
    parent = {"Color": Colour(*GREEN)}
    row_of(track, Material("pylon_cables"), Material("pylon_cables", parent=parent), painted(BLUE, parent=parent))
    import_track(track.write(tmp_path), region=REGION)
    assert seen(tmp_path, 3) == close_to(RED, GREEN, BLUE)


def test_a_variant_picks_its_material_group(tmp_path):
    track = Track()
    sign = track.template("sign", Model([quad([painted(RED), painted(GREEN)])], variants=[[0], [1]]))
    track.place(sign, [Record((x, 0, 0), variant=variant) for x, variant in enumerate((1, 0, 9))])
    import_track(track.write(tmp_path), region=REGION)
    assert seen(tmp_path, 3) == close_to(GREEN, RED, RED)


def test_decals_keep_their_heights_whatever_their_order(tmp_path):
    track = Track()
    layers = {"top": (0.0176, 128, RED), "middle": (0.0088, 200, GREEN), "bottom": (0.0078, 255, BLUE)}
    meshes = [
        quad(decal(track, colour, name), (0, height, 0), flags=CUT_OUT, order=order)
        for name, (height, order, colour) in layers.items()
    ]
    stain = Material("environmentdeferreddecal", name="stain", DiffAlphaTex=track.texture(Texture.of(GREY)))
    track.terrain(Model([quad(painted(GREY)), *meshes, wall(stain, z=2.0022, flags=BLENDED)]))
    import_track(track.write(tmp_path), region=REGION)
    triangles = drawn()
    for name, (height, *_) in layers.items():
        assert triangles.points[triangles.materials == name][..., 2] == pytest.approx(height, abs=2e-5)
    assert triangles.points[triangles.materials == "stain"][..., 1] == pytest.approx(2.0022, abs=2e-5)
    assert seen(tmp_path, 1) == close_to(RED)


def test_the_order_byte_breaks_ties_between_decals(tmp_path):
    track = Track()
    red, green = decal(track, RED), decal(track, GREEN)
    stacks = [((red, 200), (green, 130)), ((red, 130), (green, 200)), ((green, 130), (red, 200))]
    meshes = [quad(m, (x, 0.01, 0), flags=CUT_OUT, order=n) for x, stack in enumerate(stacks) for m, n in stack]
    track.terrain(Model(meshes))
    import_track(track.write(tmp_path), region=REGION)
    assert seen(tmp_path, 3) == close_to(RED, GREEN, RED)
    assert drawn().points[..., 2] == pytest.approx(0.01, abs=0.0005)


def test_decals_cast_no_shadow(tmp_path):
    """A low sun throws what hangs over each odd square on to the square west of it."""
    track = Track()
    paint, stain = decal(track, RED), Material("environmentdeferreddecal", DiffAlphaTex=track.texture(Texture.of(RED)))
    above = [quad(painted(RED), (3, 1, 0)), quad(paint, (5, 1, 0), flags=CUT_OUT)]
    track.terrain(Model([quad(painted(GREY), (0, 0, -4), size=10), *above]))
    stains = track.template("stain", Model([quad(stain, flags=BLENDED)]))
    track.place(stains, [Record((7, 1, 3 * n)) for n in range(10)])
    import_track(track.write(tmp_path), region=REGION)
    bpy.ops.object.light_add(type="SUN", rotation=(0, np.pi / 4, 0))
    bpy.context.scene.cycles.max_bounces = 0
    open_ground, under_solid, under_paint, under_stain = seen(tmp_path, 8, "picture", samples=4)[::2, 1]
    assert open_ground > 0.05 and under_solid == 0
    assert [under_paint, under_stain] == pytest.approx([open_ground] * 2, rel=0.02)


def test_what_the_game_does_not_draw_is_hidden(tmp_path):
    track = Track()
    white = track.texture(Texture.of(WHITE))
    hidden = [
        decal(track, RED, mask=TextureName("in_no_archive")),
        Material("environmentdeferreddecal", DiffAlphaTex=white, Projected=True),
        Material("environment", DiffAlphaTex_A=white, MeshHidingOnOff=1.0),
    ]
    row_of(track, painted(GREEN), *hidden)
    import_track(track.write(tmp_path), region=REGION)
    look_down((0, 0, 0), 4, 1)
    assert list(render(tmp_path)["picture"][PIXELS // 2, PIXELS // 2 :: PIXELS, 3]) == [1, 0, 0, 0]
    assert "(MeshHidingOnOff), left out: 1\n" in report()


@pytest.mark.parametrize(
    ("archive_path", "entry"),
    [
        (None, "_library/shadersPG/objects/pylon_cables/Pylon_Cables.shaderbin"),
        ("_library/ShadersPG.zip", "Objects/pylon_cables/pylon_cables.shaderbin"),
        ("_library/ShadersPG/Objects.zip", "pylon_cables/pylon_cables.shaderbin"),
        ("_library/ShadersPG/pylon_cables.zip", "pylon_cables.shaderbin"),
    ],
)
def test_a_shader_that_no_manifest_lists_is_found_loose_or_in_a_zip_named_after_a_folder(tmp_path, archive_path, entry):
    track = Track()
    track.library.unlisted.add("pylon_cables")
    track.defaults("pylon_cables", Color=Colour(*RED))
    shader = track.library.shader("pylon_cables")
    if archive_path:
        track.zipped(archive_path, "a/namesake/pylon_cables.shaderbin", b"junk")
        track.zipped(archive_path, entry, shader)
    else:
        track.loose[entry] = shader
    row_of(track, Material("pylon_cables"))
    import_track(track.write(tmp_path), region=REGION, seasons={"SUMMER"})
    assert seen(tmp_path, 1) == close_to(RED) and "WARNING" not in report() and "not shipped" not in report()


def test_the_default_parent_comes_from_the_shared_zip_and_its_shader_need_not_be_shipped(tmp_path):
    track, material = Track(), Material("diff1")
    track.library.unlisted.add("diff1")
    material.parent_path, material.parent = (
        "Materials\\Default.materialbin",
        {"DiffuseA": track.texture(Texture.of(BLUE))},
    )
    track.zipped("_library/MaterialsPG/objects.zip", "Default.materialbin", track.library.parent(material, SUMMER))
    row_of(track, material)
    import_track(track.write(tmp_path), region=REGION, seasons={"SUMMER"})
    assert seen(tmp_path, 1) == close_to(BLUE) and "WARNING" not in report() and "diff1.shaderbin" in report()


def test_a_rural_road_borrows_from_its_seasons_ground_even_if_that_is_not_imported(tmp_path):
    track = Track()
    bright = track.texture(Texture.of((0.5, 0.5, 0, 1)))
    for x, colour, hidden in ((300, RED, [SUMMER]), (300, GREEN, [WINTER]), (600, BLUE, [])):
        maps = {"TerrainColourTexture": bright, "TerrainNormalTexture": track.texture(Texture.of(colour))}
        track.terrain(Model([quad(Material("terr_mega", **maps), (x, 0, 300))]), hidden=hidden)
    row_of(track, Material("uber_megaroad"))
    import_track(track.write(tmp_path), region=REGION, seasons={"SUMMER"})
    settings = addon("nodes.settings")
    settings.set_value(settings.GROUND_DETAIL, 0)
    assert len(drawn()) == 2 and seen(tmp_path, 1) == close_to(GREEN)


def test_without_textures_each_family_has_a_flat_colour(tmp_path):
    track = Track()
    red = track.texture(Texture.of(RED))
    leaves, walls = Material("uber_foliage", DiffuseTexture=red), Material("environment", DiffAlphaTex_A=red)
    row_of(track, leaves, walls, Material("environment", DiffAlphaTex_A=track.texture(Texture.of(BLUE))))
    import_track(track.write(tmp_path), region=REGION, texture_limit=0)
    assert not bpy.data.images and len(bpy.data.materials) == 2 and "WARNING" not in report()
    leaf, first_wall, second_wall = seen(tmp_path, 3)
    assert leaf.argmax() == 1 and np.ptp(first_wall) < 0.1 and list(first_wall) == list(second_wall)


def test_damaged_and_empty_instances_turn_grey(tmp_path):
    track = Track()
    cut = painted(RED, damage=lambda data: data[:60])
    noise = painted(RED, damage=lambda data: data[::-1])
    row_of(track, painted(GREEN), cut, noise, None)
    import_track(track.write(tmp_path), region=REGION)
    assert seen(tmp_path, 4) == close_to(GREEN, GREY, GREY, GREY)
    assert all(f"_cluster000.i.modelbin in GeoChunk0.minizip: material {number}:" in report() for number in (1, 2))


@pytest.mark.parametrize(
    ("entry", "change", "colour", "line"),
    [
        ("materials/_0x00000001", None, GREY, "_0x00000001.materialbin"),
        ("materials/_0x00000001", lambda data: data[:50], GREY, "_0x00000001.materialbin"),
        ("shaders/", lambda data: data[:50], RED, "pylon_cables.shaderbin"),
    ],
    ids=["missing parent", "damaged parent", "damaged shader"],
)
def test_a_fault_in_the_chain_is_reported_and_the_rest_is_used(tmp_path, entry, change, colour, line):
    track = Track()
    row_of(track, painted(GREEN), Material("pylon_cables", parent={"Color": Colour(*RED)}))
    path = track.write(tmp_path) / "Tracks/Brio/bin.zip"
    with zipfile.ZipFile(path) as file:
        entries = {name: file.read(name) for name in file.namelist()}
    name = next(name for name in entries if name.startswith(entry))
    data = entries.pop(name)
    path.write_bytes(archive(entries | ({name: change(data)} if change else {})))
    import_track(tmp_path, region=REGION, seasons={"SUMMER"})
    assert seen(tmp_path, 2) == close_to(GREEN, colour)
    assert "WARNING" in report() and line in report()
