"""SuperTuxKart's materials and light, rendered. The expected values follow from the format's description."""

import math

import bpy
import numpy as np
import pytest

from support import kart
from support.kart import Buffer, library, materials, picture, spm, track_files
from support.probes import colour_at, white_furnace
from support.scene import drawn, import_track, report
from support.stills import add_camera, pixels, render_stills, settings
from tools.in_blender.session import addon

HALF = 0.2158
"""An sRGB byte of 128, decoded."""
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


@pytest.fixture(autouse=True)
def no_installed_game(monkeypatch, tmp_path):
    monkeypatch.setenv("SUPERTUXKART_DATADIR", str(tmp_path / "game"))


def square(x=0, height=0, size=1, **options):
    return Buffer(positions=[(x + u * size, height, w * size) for u, _, w in kart.SQUARE], **options)


def imported(tmp_path, files, shared=None, **options):
    import_track(kart.game(tmp_path / "game", files, shared), **options)


def seen(*xs):
    return np.array([colour_at((x, 0), np.zeros(3)) for x in xs])


def in_furnace(tmp_path, *xs):
    bpy.ops.trackside.remove_light()
    white_furnace(tmp_path)
    return seen(*xs)


def test_each_shader_uses_alpha_and_vertex_colour_in_its_own_way(tmp_path):
    clear, faint, half_green = picture((*RED, 0)), picture((*RED, 100)), ((255, 128, 255),) * 4
    cases = {
        "solid": ("", clear, (), (1, 0, 0)),
        "tinted": ("", picture(WHITE), half_green, (1, HALF, 1)),
        "cut": ('shader="alphatest"', faint, (), (1, 1, 1)),
        "kept": ('shader="alphatest"', picture((*RED, 128)), (), (1, 0, 0)),
        "grass": ('shader="grass"', picture(GREEN), half_green, (0, 1, 0)),
        "blend": ('shader="alphablend"', faint, (), (1, 1 - 100 / 255, 1 - 100 / 255)),
        "add": ('shader="additive"', picture((*GREEN, 100)), half_green, (1, 1 + HALF * 100 / 255, 1)),
        "unlit": ('shader="unlit"', picture(BLUE), (), (0, 0, 2)),
        "masked": ('shader="alphatest" mask="black.jpg"', picture(RED), (), (1, 1, 1)),
        "glowing": ('gloss-map="glow.png"', picture((128, 0, 0)), (), (HALF + HALF * (1 + 10 * HALF), 0, 0)),
    }
    buffers = [square(100 * k, first=f"{name}.png", colours=case[2]) for k, (name, case) in enumerate(cases.items())]
    listed = materials(*(f'name="{name}.png" {case[0]}' for name, case in cases.items()))
    files = track_files(main=spm(*buffers), materials_xml=listed, glow_png=picture(BLUE))
    files |= {f"{name}.png": case[1] for name, case in cases.items()} | {"black.jpg": picture((0, 0, 0), kind="JPEG")}
    imported(tmp_path, files)
    found = in_furnace(tmp_path, *range(0, 100 * len(cases), 100))
    for (name, case), colour in zip(cases.items(), found, strict=True):
        assert np.abs(colour - case[3]).max() < 0.04, name


def test_second_textures_are_decals_and_weights(tmp_path):
    layers = 'tex-layer-2="red.png" tex-layer-3="green.png" tex-layer-4="red.png" tex-layer-5="blue.png"'
    listed = materials(
        'name="red.png" uv-two-tex="over.png" shader="decal"',
        f'name="red.png" uv-two-tex="weights.png" shader="splatting" {layers}',
        'name="green.png" shader="additive"',
    )
    pairs = [("red.png", "over.png"), ("red.png", "weights.png"), ("green.png", "over.png")]
    model = spm(*(square(100 * k, first=first, second=second) for k, (first, second) in enumerate(pairs)))
    pictures = {"red": RED, "green": GREEN, "blue": BLUE, "over": (*BLUE, 51), "weights": (51, 102, 0)}
    files = {f"{name}.png": picture(colour) for name, colour in pictures.items()}
    imported(tmp_path, track_files(main=model, materials_xml=listed) | files)
    assert np.abs(in_furnace(tmp_path, 0, 100, 200) - [(0.8, 0, 0.2), (0.2, 0.4, 0.4), (0, 1, 0)]).max() < 0.03


def test_the_last_entry_wins_and_a_shared_one_spares_a_private_picture(tmp_path):
    names = ["private", "shared", "overridden", "early"]
    model = spm(*(square(3 * k, first=f"{name}.png") for k, name in enumerate(names)))
    shared = {f"textures/{name}.png": picture(RED) for name in names}
    shared["textures/materials.xml"] = materials(*(f'name="{name.upper()}.png" shader="grass"' for name in names))
    late = materials('name="early.png" shader="additive"')
    shared |= library("a", '<object model="a.spm"/>', a_spm=spm(square(50, first="early.png")), materials_xml=late)
    own = materials('name="overridden.png" shader="unlit"')
    imported(tmp_path, track_files('<library name="a"/>', model, private_png=picture(BLUE), materials_xml=own), shared)
    shown = drawn()
    families = [bpy.data.materials[name]["trackside_family"] for name in shown.materials]
    by_place = dict(zip(shown.points[..., 0].min(axis=1) + 1, families, strict=True))
    assert by_place == {0: "solid", 3: "grass", 6: "unlit", 9: "grass", 50: "additive"}


def test_gloss_gives_roughness_and_metal_and_data_is_not_srgb(tmp_path):
    listed = materials('name="a.png" gloss-map="gloss.png" normal-map="bumps.png"')
    files = {"a.png": picture(RED), "gloss.png": picture((102, 255, 0)), "bumps.png": picture((128, 128, 255))}
    imported(tmp_path, track_files(main=spm(square(first="a.png"), square(9)), materials_xml=listed) | files)
    assert {image.name: image.colorspace_settings.is_data for image in bpy.data.images} == {
        "a": False,
        "gloss": True,
        "bumps": True,
    }
    for material in bpy.data.materials:
        tree = material.node_tree
        principled = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
        shown = tree.nodes.new("ShaderNodeCombineXYZ")
        for own, name in zip(shown.inputs, ("Roughness", "Metallic"), strict=False):
            own.default_value = principled.inputs[name].default_value
            for link in principled.inputs[name].links:
                tree.links.new(link.from_socket, own)
        tree.links.new(shown.outputs[0], tree.get_output_node("CYCLES").inputs[0])
    assert np.abs(in_furnace(tmp_path, 0, 9) - [((1 + 2**4) ** -0.25, 1, 0), (2**-0.25, 0, 0)]).max() < 0.01


def test_texture_size_shrinks_pictures_or_gives_their_mean_and_unseen_walls_are_left_out(tmp_path):
    model = spm(square(first="big.png"), square(9, first="clear.png"), square(19, first="cut.png"))
    files = {"big.png": picture((128, 0, 0), 64), "clear.png": picture((*RED, 0)), "cut.png": picture(RED)[:-20]}
    files = track_files(main=model, materials_xml=materials('name="clear.png" shader="alphablend"')) | files
    imported(tmp_path, files, texture_limit=16)
    assert len(drawn()) == 4 and bpy.data.images["big"].size[:] == (16, 16)
    assert "cut.png: it is damaged" in report()
    bpy.ops.wm.read_homefile(use_empty=True)
    imported(tmp_path, files, texture_limit=0)
    assert not bpy.data.images and np.abs(in_furnace(tmp_path, 0) - (HALF, 0, 0)).max() < 0.01


def by_its_own_light(tmp_path):
    """A camera that looks down, and the world and the settings that the import gave."""
    world = bpy.context.scene.world
    white_furnace(tmp_path)
    bpy.context.scene.world = world
    bpy.context.scene.view_settings.exposure = 0


DARK = '<sun xyz="0 1 0" sun-diffuse="0 0 0" ambient="0 0 0"/>'


def test_the_sun_shines_through_the_back_of_a_roof_and_through_glass(tmp_path):
    roof, glass, awning = (
        square(0, 9, triangles=[t[::-1] for t in kart.UPWARD]),
        square(20, 9, first="a.png"),
        square(40, 9),
    )
    files = {"a.png": picture(RED), "materials.xml": materials('name="a.png" shader="alphablend"')}
    sun = '<sun xyz="-1 1 0" sun-diffuse="255 51 0" ambient="0 0 0"/>'
    imported(tmp_path, track_files(sun, spm(square(size=100), roof, glass, awning)) | files)
    by_its_own_light(tmp_path)
    lit = np.array([1, 0.2, 0]) * math.cos(math.radians(45))
    assert np.abs(seen(-20, 9, 29, 49) - [lit, lit, lit, (0, 0, 0)]).max() < 0.02


def test_ambient_light_reaches_indoors(tmp_path):
    sun = '<sun xyz="0 1 0" sun-diffuse="0 0 0" ambient="128 0 0"/><sky-color rgb="0 255 0"/>'
    imported(tmp_path, track_files(sun, spm(square(size=100), square(0, 500, 50_000))))
    by_its_own_light(tmp_path)
    assert np.abs(seen(0) - (2.9 * HALF, 0, 0)).max() < 0.02


def test_a_lamp_fades_as_in_the_game_and_shines_through_its_lantern(tmp_path):
    lamp = '<light xyz="0 4 0" energy="2" distance="12" color="255 0 0"/><light xyz="0 4 0" if="isReverse"/>'
    lantern = Buffer(positions=((1, -9, -9), (1, -9, 9), (1, 9, 9), (1, 9, -9)), triangles=((0, 1, 2), (0, 2, 3)))
    imported(tmp_path, track_files(DARK + lamp, spm(square(size=100), lantern)))
    by_its_own_light(tmp_path)
    expected = [40 * max(1 - d / 12, 0) / (1 + d * d) * 4 / d for d in np.hypot(4, (3, 6, 13))]
    assert np.abs(seen(3, 6, 13) - np.outer(expected, (1, 0, 0))).max() < 0.04


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("EEVEE", marks=pytest.mark.eevee)])
def test_the_sky_box_has_each_picture_on_its_side_and_the_right_way_up(tmp_path, engine):
    sides = [
        ((0, 0, 1), (0, -1, 0), (-1, 0, 0)),
        ((0, 0, -1), (0, 1, 0), (-1, 0, 0)),
        ((1, 0, 0), (0, -1, 0), (0, 0, 1)),
    ]
    sides += [
        ((-1, 0, 0), (0, 1, 0), (0, 0, 1)),
        ((0, -1, 0), (-1, 0, 0), (0, 0, 1)),
        ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    ]
    colours = [RED, GREEN, BLUE, (255, 255, 0), (0, 255, 255), (255, 0, 255)]
    files = {}
    for k, colour in enumerate(colours):
        pixels = np.zeros((8, 8, 3))
        pixels[:4, 4:] = colour
        files[f"{k}.png"] = picture(pixels)
    sky = f'<sky-color rgb="9 9 9"/><sky-box texture="{" ".join(files)}"/>'
    imported(tmp_path, track_files(DARK + sky, spm(square(size=0.01, height=-50))) | files)
    by_its_own_light(tmp_path)
    scene = bpy.context.scene
    scene.camera.data.type, scene.camera.data.lens = "PERSP", 200
    if engine == "EEVEE":
        scene.render.engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0, 0) else "BLENDER_EEVEE_NEXT"
        scene.eevee.taa_render_samples, sides = 1, sides[:1]
    for (towards, right, up), colour in zip(np.array(sides), colours, strict=False):
        scene.camera.matrix_world = addon("stills.cameras").aim((0, 0, 0), towards + (right + up) / 2)
        assert np.abs(seen(0)[0] - np.array(colour) / 255).max() < 0.02


def suns():
    return [obj for obj in bpy.context.scene.objects if obj.type == "LIGHT" and obj.data.type == "SUN"]


def test_the_tracks_light_gives_way_to_presets_and_can_be_removed(tmp_path):
    scene = bpy.context.scene
    with pytest.raises(RuntimeError, match="no track with a sun"):
        bpy.ops.trackside.set_light(time_of_day="GAME")
    imported(tmp_path, track_files('<sun xyz="3 4 0"/>'))
    bpy.context.view_layer.update()
    (sun,) = suns()
    assert np.allclose(sun.matrix_world.col[2][:3], (0.6, 0, 0.8), atol=1e-6) and sun.data.energy == pytest.approx(
        math.pi
    )
    assert (scene.view_settings.view_transform, round(scene.view_settings.exposure, 2)) == ("Standard", 0.65)
    bpy.ops.trackside.set_light(time_of_day="NOON")
    assert len(suns()) == 1 and scene.view_settings.view_transform == "AgX" and not scene.cycles.use_fast_gi
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.trackside.set_light(time_of_day="GAME")
    assert [sun.name for sun in suns()] == ["Sun"] and bpy.context.scene.cycles.use_fast_gi
    bpy.ops.trackside.remove_light()
    scene = bpy.context.scene
    assert not suns() and (scene.view_settings.exposure, scene.world, scene.cycles.use_fast_gi) == (0, None, False)


def test_an_import_leaves_the_artists_light_alone_and_stills_borrow_the_tracks(tmp_path):
    white_furnace(tmp_path)
    world = bpy.context.scene.world
    imported(tmp_path, track_files('<sky-color rgb="0 0 128"/>'))
    assert bpy.context.scene.world == world and not suns()
    add_camera(eye=(0, 0, 5), target=(0, 9, 9))
    before = settings()
    render_stills(tmp_path / "stills", resolution=(48, 48))
    middle = pixels(tmp_path / "stills/shot_game.png")[24, 24] / 255
    shown = 1.055 * (HALF * 2**0.65) ** (1 / 2.4) - 0.055
    assert np.abs(middle - (0, 0, shown)).max() < 0.02 and settings() == before


def test_another_track_brings_its_own_sky_once_the_first_is_gone(tmp_path):
    imported(tmp_path, track_files('<sun sun-diffuse="255 0 0"/>'))
    bpy.data.batch_remove([*(root := bpy.data.collections["Test Ring"]).all_objects, root])
    imported(tmp_path, track_files('<sun sun-diffuse="0 255 0"/>', about='name="Other"'))
    assert [sun.data.color[:] for sun in suns()] == [(0, 1, 0)]
