"""Repeated models as points, and Make Editable."""

import bmesh
import bpy
import numpy as np
import pytest

from support.forza import SUMMER, WINTER, Material, Model, Record, Track, quad, wall
from support.scene import SEASONS, drawn, import_track, select, snapshot

REGION = (-100, -100, 100, 100)


@pytest.fixture
def media(tmp_path):
    """Three trees that are another model in winter, with a decal each in the other seasons."""
    track = Track()
    leafy = Model(
        [wall(Material("diff1", name="leaf")), wall(Material("environmentdeferreddecal", name="moss"), z=0.2)]
    )
    tree = track.template("tree", leafy, category="TREES", seasons=range(3))
    track.template("tree", Model([quad(Material("snow", name="bare"))]), category="TREES", seasons=[WINTER])
    records = [
        Record((10 * k, 1, 5), (0.6, 0, 0.8), scale=(1, 2 + k, 3), variation=(51 * k, 0, 0, 0)) for k in range(3)
    ]
    track.place(tree, records)
    media = track.write(tmp_path)
    import_track(media, region=REGION)
    return media


def everything():
    return [drawn(season) for season in SEASONS]


def looks_like(before):
    """Whether each season draws the same triangles, from whatever objects."""
    for old, new in zip(before, everything(), strict=True):
        distances = np.linalg.norm(old.points.mean(1)[:, None] - new.points.mean(1), axis=2)
        same = distances.argmin(1)
        if len(old) != len(new) or distances.min(1).max() > 1e-4 or (old.materials != new.materials[same]).any():
            return False
        if np.abs(old.normals.mean(1) - new.normals[same].mean(1)).max() > 1e-4:
            return False
    return True


def scatter():
    return next(obj for obj in bpy.context.view_layer.objects if obj.modifiers and obj.visible_shadow)


def test_moving_a_point_moves_the_model_in_every_season(media):
    before = [drawn(season).points for season in SEASONS]
    scatter().data.vertices[0].co.z += 5
    for season, old in zip(SEASONS, before, strict=True):
        lifts = np.round(drawn(season).points - old, 4)[:, 0, 2].tolist()
        assert set(lifts) == {0, 5} and 3 * lifts.count(5) == len(lifts)


def test_make_editable_takes_the_selected_points_in_every_season(media):
    before, points = everything(), scatter().data
    select(scatter())
    bpy.ops.object.mode_set(mode="EDIT")
    for vertex in bmesh.from_edit_mesh(points).verts:
        vertex.select = vertex.index == 1
    assert bpy.ops.trackside.make_editable() == {"FINISHED"}

    made = bpy.context.selected_objects
    assert looks_like(before) and len(points.vertices) == 2
    assert sorted(obj.visible_shadow for obj in made) == [False, True] and not any(obj.modifiers for obj in made)
    assert all(obj["trackside_variation"][0] == pytest.approx(0.2) for obj in made)
    unchanged = snapshot()
    import_track(media, region=REGION)
    assert snapshot() == unchanged


def test_make_editable_in_object_mode_takes_all_and_shares_their_mesh(media):
    before = everything()
    select(scatter())
    bpy.ops.trackside.make_editable()
    objects = bpy.context.scene.objects
    assert looks_like(before) and len(objects) == 9 and len({obj.data for obj in objects}) == 3


def test_shear_and_mirroring_survive_import_and_make_editable(tmp_path):
    track, model = Track(), Model([wall({SUMMER: Material("diff1")}, normals=(0, 0.6, 0.8))])
    axes = np.array([(-1, 0, 0), (0.5, 2, 0), (0, 0.25, 1)])
    track.instance("leaning", model, position=(3, 4, 5), axes=axes)
    import_track(track.write(tmp_path), region=REGION)
    expected = (model.points() @ axes + (3, 4, 5))[:, [0, 2, 1]]
    assert np.linalg.norm(drawn().points.reshape(-1, 1, 3) - expected, axis=2).min(1).max() < 1e-5
    before = everything()
    select(scatter())
    bpy.ops.trackside.make_editable()
    assert looks_like(before)


def test_placements_with_equal_shear_share_a_mesh(tmp_path):
    track = Track()
    records = [Record((10 * k, 0, 5), x_axis=(0.96, 0.28, 0)) for k in range(5)]
    track.place(track.template("sloping", Model([wall(Material("diff1"))])), records)
    import_track(track.write(tmp_path), region=REGION)
    before = everything()
    select(scatter())
    bpy.ops.trackside.make_editable()
    assert looks_like(before) and len({obj.data for obj in bpy.context.selected_objects}) == 1
