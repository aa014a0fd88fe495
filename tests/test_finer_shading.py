"""Shading that depends on more than a material: grime, the sea of each season, and projected decals."""

import bpy
import numpy as np
import pytest

from support.forza import Material, Model, Record, Texture, Track, quad
from support.patches import PIXELS, look_down, render
from support.scene import addon, drawn, import_track

REGION = (-50, -50, 50, 50)
QUARTERS = [[(0.8, 0, 0, 1), (0, 0.8, 0, 1)], [(0, 0, 0.8, 1), (0.8, 0.8, 0, 1)]]


def test_grime_is_projected_by_each_placements_frame(tmp_path):
    track = Track()
    # A faces up. B runs east and C = A x B south, with 4 m to the picture.
    track.frames = [np.zeros((3, 4)), [(1, 0, 2, 0), (0, 1, 0, 0.25), (1, 0, 0, 0.25)]]
    changes = np.full((4, 4, 4), 0.5)
    changes[..., 2] = np.arange(16).reshape(4, 4) / 40 + 0.3
    maps = {"RoughMetAoPorTex_A": Texture.of((0.5, 0, 0)), "TriPlanarModulateTexture": Texture.of(changes)}
    textures = {name: track.texture(texture) for name, texture in maps.items()}
    slab = Model(
        [quad(Material("environment", TriPlanarMapping=True, TriPlanarBrightSatRoughStrength=0.5, **textures))]
    )
    places = [((0, 0, 0), 1), ((1, 0, 2), 1), ((2, 0, 0), 0), ((0, 0, 2), 65535)]
    track.place(track.template("slab", slab), [Record(at, frame=frame) for at, frame in places])
    track.instance("by_hand", slab, position=(2, 0, 1), frame=1)
    import_track(track.write(tmp_path), region=REGION, seasons={"SUMMER"})
    look_down((0, 0, 0), 3, 3)
    roughness = render(tmp_path)["roughness"][..., 0].reshape(3, PIXELS, 3, PIXELS)[:, 5:7, :, 5:7].mean((1, 3))
    for (x, _, z), frame in [*places, ((2, 0, 1), 1)]:
        u, v = -(0.25 * -(z + 0.5 - 2) + 0.5), 0.25 * (x + 0.5 - 1) + 0.5
        grime = changes[int(v % 1 * 4), int(u % 1 * 4), 2] - 0.5 if frame == 1 else 0
        assert roughness[z, x] == pytest.approx(0.5 + grime, abs=0.012), (x, z)


def test_the_sea_has_each_seasons_colour(tmp_path):
    track = Track()
    track.terrain(Model([quad(Material("ocean_vista"))]))
    settings = (
        '<Ocean><SeasonSettings Name="Forte_Winter"><FrontScatter r="0.1" g="0.2" b="0.3"/></SeasonSettings></Ocean>'
    )
    track.zipped("Water.zip", "OceanSettings.xml", settings.encode())
    import_track(track.write(tmp_path), region=REGION)
    for season, expected in (("Winter", (0.1, 0.2, 0.3)), ("Spring", (0.01, 0.02, 0.03))):
        nodes = bpy.data.materials[drawn(season).materials[0]].node_tree.nodes
        assert nodes["Principled BSDF"].inputs["Base Color"].default_value[:3] == pytest.approx(expected)


def test_a_projected_decal_paints_what_faces_it_inside_its_box(tmp_path):
    track, ground = Track(), Material("diff1", name="ground")
    steep = quad(ground, (2, 0.2, 2), size=0.1, normals=(1, 0.3, 0))
    track.terrain(Model([quad(ground, size=8), quad(ground, (2, -3, 2)), steep]))
    logo = Material(
        "environmentdeferreddecal", name="logo", Projected=True, DiffAlphaTex=track.texture(Texture.of(QUARTERS))
    )
    track.instance("dec_def_logo", Model([quad(logo, (-0.5, 0, -0.5))]), position=(3, 0, 2), axes=np.diag([4, 1, 2]))
    media = track.write(tmp_path)
    for _ in range(2):
        import_track(media, region=REGION, seasons={"SUMMER"})
    shown = drawn("Summer")
    paint = shown.points[shown.materials == "logo"]
    assert np.array([paint.min((0, 1)), paint.max((0, 1))]) == pytest.approx(
        np.array([(1, 1, 0.005), (5, 3, 0.005)]), abs=1e-3
    )
    assert np.cross(paint[:, 1] - paint[:, 0], paint[:, 2] - paint[:, 0])[:, 2].sum() / 2 == pytest.approx(8, abs=0.01)
    assert addon("styles.decals").track_materials() == ["logo"]
    look_down((1, 0, 1), 4, 2)
    # The picture's left is east, and its top south.
    colours = render(tmp_path)["colour"][PIXELS // 2 :: PIXELS, PIXELS :: 2 * PIXELS]
    assert colours == pytest.approx(np.array(QUARTERS)[:, ::-1, :3], abs=0.06)


def test_deposits_whose_parameters_have_other_names_are_left_out(tmp_path):
    track = Track()
    picture = track.texture(Texture.of((0.5, 0.5, 0.5)))
    track.terrain(Model([quad(Material("environment", DiffAlphaTex_A=picture, Deposits=True, DepositsStrength=0.9))]))
    import_track(track.write(tmp_path), seasons={"SUMMER"})
    labels = [node.label for material in bpy.data.materials for node in material.node_tree.nodes]
    assert "DiffAlphaTex_A" in labels and "Deposits" not in labels
