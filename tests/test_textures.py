"""Finding textures, choosing their size, and what Blender shows of each encoding."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest

from support.encodings import SAMPLES, encoded, shown
from support.forza import SUMMER, WINTER, Encoding, Material, Model, Texture, TextureName, Track, quad
from support.patches import Board, Encoded, Map, Patch
from support.scene import drawn, import_track, report
from tools.in_blender import session

REGION = (-50, -50, 50, 50)
GREY = np.full((1, 1, 4), (0.5, 0.5, 0.5, 1))


def in_other_slots():
    """The header gives the colour space whatever the slot, and a normal needs two channels."""
    finish, bumps, grey = encoded(Encoding.BC7, srgb=True), encoded(Encoding.BC5_SIGNED), encoded(Encoding.BC4)
    at = {"Uv0Offset": (-0.075, -0.125), "RoughMetAoPoros_A_UVTiling": (1.25, 1.25)}
    yield Patch(
        "sRGB roughness",
        "environment",
        at | {"RoughMetAoPorTex_A": finish},
        lambda p, s: {"roughness": (read := finish((s.uv[0] + p.Uv0Offset) * 1.25)).r, "metal": read.g},
    )
    yield Patch(
        "BC4 roughness", "environment", {"RoughMetAoPorTex_A": grey}, lambda p, s: {"roughness": grey(s.uv[0]).r}
    )
    yield Patch("BC4 decal normal", "uber_roaddecal", {"DecalNormalA": grey}, lambda p, s: {})
    yield Patch(
        "signed BC5 on a bush",
        "uber_foliage",
        {"NormalTexture": bumps, "RoughnessScale": 0.5, "Bush": True},
        lambda p, s: {"roughness": 1, "normal": s.mapped(bumps(s.uv[0]))},
    )


WHOLE = Texture.of((1, 0, 0))
DAMAGED = {
    "no_bundle": b"not a texture at all",
    "cut_in_header": bytes(WHOLE)[:70],
    "cut_in_pixels": bytes(WHOLE)[:-20],
    "too_few_pixels": replace(WHOLE, mips=[bytes(12)]),
    "no_width": replace(WHOLE, width=0),
    "console_tiled": replace(WHOLE, version=(2, 0)),
    "unassigned_encoding": replace(WHOLE, encoding=17),
}
PATCHES = [
    *(shown(encoded(encoding, srgb)) for encoding in Encoding for srgb in (False, True)),
    shown(Map("wrapped"), tiling=3.0, offset=(-0.4, -0.3)),
    shown(Map("clamped", clamp=True), tiling=3.0, offset=(-0.4, -0.3)),
    *in_other_slots(),
    *(shown(Encoded(name, file, GREY)) for name, file in DAMAGED.items()),
]


@pytest.fixture(scope="module")
def board(extension, tmp_path_factory):
    """Rendered from a saved file, with the install gone."""
    session.reset()
    board = Board(PATCHES).load(tmp_path_factory.mktemp("textures"))
    board.report = report()
    bpy.ops.wm.save_as_mainfile(filepath=str(board.folder / "board.blend"))
    shutil.rmtree(board.folder / "media")
    session.reset()
    bpy.ops.wm.open_mainfile(filepath=str(board.folder / "board.blend"))
    board.rendered = board.render()
    return board


@pytest.mark.parametrize("patch", PATCHES, ids=lambda patch: patch.name)
def test_what_blender_shows(board, patch):
    patch.check(board.rendered, tolerance=0.01)


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_texture_is_reported_by_its_file(board, name):
    assert f"{name}_abc1234_quality1.pb" in board.report


def import_with(track, folder, *textures, **options):
    """Import a square of each texture, and return the images of those that were found."""
    materials = [Material("diff1", name=f"square {n}", DiffuseA=texture) for n, texture in enumerate(textures)]
    track.terrain(Model([quad(material, (x, 0, 0)) for x, material in enumerate(materials)]))
    import_track(track.write(folder), region=REGION, **options)
    nodes = (node for material in bpy.data.materials for node in material.node_tree.nodes)
    return [node.image for node in nodes if node.type == "TEX_IMAGE"]


def marked(*marks, size=4):
    """A texture whose levels are told apart by their red."""
    return Texture.of(*((mark / 255, 0, 0) for mark in marks), size=size)


def mark_of(image):
    return round(image.pixels[0] * 255)


@pytest.mark.parametrize(
    ("limit", "size", "mark"), [(1024, 64, 40), (64, 64, 40), (63, 32, 41), (16, 16, 20), (8, 8, 21), (1, 4, 10)]
)
def test_the_best_tier_or_mip_within_the_limit_is_taken(tmp_path, limit, size, mark):
    track = Track()
    tiers = marked(10), marked(20, 21, size=16), None, marked(40, 41, 42, size=64)
    (image,) = import_with(track, tmp_path, track.texture(*tiers, chunks=(0, 1, 1, 2)), texture_limit=limit)
    assert (image.size[:], mark_of(image)) == ((size, size), mark)


def test_the_default_limit_holds_for_the_longer_side(tmp_path):
    track = Track()
    tiers = (Texture.of(np.ones((height, height // 256, 4))) for height in (512, 2048, 1024))
    (image,) = import_with(track, tmp_path, track.texture(*tiers))
    assert image.size[:] == (4, 1024)


def test_blocks_reach_blender_as_they_are_even_at_odd_sizes(tmp_path):
    track, (data, pixels) = Track(), SAMPLES[Encoding.BC7]
    (image,) = import_with(track, tmp_path, track.texture(Texture(Encoding.BC7, 7, 5, [data])))
    assert image.packed_file.data.endswith(data)
    assert np.reshape(image.pixels, (5, 7, 4))[::-1] == pytest.approx(pixels[:5, :7], abs=0.003)


def test_palettes_are_always_whole(tmp_path):
    track = Track()
    both = track.texture(marked(1), marked(2, 3, size=32))
    material = Material("environment", SwatchTint=True, SwatchTintTexture=both, DiffAlphaTex_A=both)
    track.terrain(Model([quad(material, colours=(0, 0, 0, 0))]))
    import_track(track.write(tmp_path), region=REGION, texture_limit=4)
    nodes = bpy.data.materials[0].node_tree.nodes
    sizes = {node.label: node.image.size[0] for node in nodes if node.type == "TEX_IMAGE"}
    assert sizes == {"DiffAlphaTex_A": 4, "SwatchTintTexture": 32}


@pytest.mark.parametrize("content", [None, b"PGZP"], ids=["absent", "damaged"])
def test_a_smaller_tier_stands_in_for_a_lost_chunk(tmp_path, content):
    track = Track()
    texture = track.texture(marked(1), marked(2, size=8), marked(3, size=16), chunks=(0, 2, 1))
    track.terrain(Model([quad(Material("diff1", DiffuseA=texture))]))
    chunk = track.write(tmp_path) / "Tracks/Brio/GeoChunk1.minizip"
    chunk.write_bytes(content) if content else chunk.unlink()
    import_track(tmp_path, region=REGION)
    assert [mark_of(image) for image in bpy.data.images] == [2]
    assert ("GeoChunk1.minizip" in report()) == bool(content)


def test_a_smaller_tier_stands_in_for_one_with_a_damaged_header(tmp_path):
    track = Track()
    (image,) = import_with(track, tmp_path, track.texture(marked(1), bytes(marked(2, size=8))[:70], name="brick"))
    assert "brick_abc1234_quality2.pb" in report()
    assert mark_of(image) == 1


def test_textures_are_found_in_library_zips(tmp_path):
    track = Track()
    track.zipped("_library/TexturesPG/Rocks.zip", "Granite/A.swatchbin", marked(1))
    track.zipped("_library/TexturesPG/Rocks.zip", "b.swatchbin", marked(2))
    track.zipped("_library/textures.zip", "c.swatchbin", marked(3))
    track.zipped("Stripped/gs/swatchbins.zip", "elsewhere/listed_abc1234_quality1.pb", marked(4))
    track.zipped("Stripped/gs/swatchbins.zip", "Tracks/Brio/Textures/Unlisted_def5678_quality1.pb", marked(5))
    names = [
        TextureName("_library\\TexturesPG\\Granite\\A"),
        TextureName("_library\\texturespg\\rocks\\b", spelt_out=True),
        TextureName("_library\\textures\\c"),
        track.texture(name="listed"),
        TextureName("tracks\\brio\\textures\\unlisted_def5678"),
    ]
    assert [mark_of(image) for image in import_with(track, tmp_path, *names)] == [1, 2, 3, 4, 5]
    assert "WARNING" not in report()


def test_an_encrypted_entry_is_reported_and_its_neighbours_are_read(tmp_path):
    track = Track()
    track.zipped("_library/Textures.zip", "locked.swatchbin", marked(1), encrypted=True)
    track.zipped("_library/Textures.zip", "open.swatchbin", marked(2))
    names = (TextureName(f"_library\\textures\\{name}") for name in ("locked", "open"))
    assert [mark_of(image) for image in import_with(track, tmp_path, *names)] == [2]
    assert any("locked.swatchbin" in line and "encrypted" in line for line in report().splitlines())


def test_a_missing_texture_is_reported_by_its_name_or_its_hash(tmp_path):
    track, unlisted = Track(), TextureName("unlisted")
    assert not import_with(track, tmp_path, track.texture(name="banner"), unlisted)
    assert "banner_abc1234" in report() and f"0x{unlisted.hash:08X}" in report()


def test_images_are_shared_by_content_and_never_by_name(tmp_path):
    users_own = bpy.data.images.new("brick", 1, 1)
    for folder, marks in (("first", (1, 1)), ("second", (2, 1))):
        track = Track()
        textures = [track.texture(marked(mark), name=name) for mark, name in zip(marks, ("brick", "tile"), strict=True)]
        images = import_with(track, tmp_path / folder, *textures)
    assert sorted(map(mark_of, images)) == [1, 2]
    assert set(bpy.data.images) == {users_own, *images} and not users_own.packed_file
    assert len({image.filepath_raw for image in images if image.packed_file}) == 2


def test_solid_shading_shows_the_mean_colour_of_each_season(tmp_path):
    track, colours = Track(), {SUMMER: (0.2, 0.6, 0.2), WINTER: (0.8, 0.8, 1)}
    looks = {
        key: Material("diff1", DiffuseTexture=track.texture(Texture.of(colour))) for key, colour in colours.items()
    }
    track.instance("lawn", Model([quad(looks)]))
    import_track(track.write(tmp_path))
    shown = [bpy.data.materials[drawn(season).materials[0]].diffuse_color[:3] for season in ("Summer", "Winter")]
    assert np.allclose(shown, list(colours.values()), atol=0.01)
