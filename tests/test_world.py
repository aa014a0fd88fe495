"""Selection rules that the conformance set does not reach, and the sample track."""

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from support.forza import SUMMER, WINTER, Material, Model, Record, Track, quad
from support.scene import SEASONS, drawn, import_track, origin, report, select

REGION = (0, 0, 100, 100)


def marker(name, at=(0, 0, 0), **options):
    """A square that is known by its material's name."""
    colour = tuple(np.random.default_rng(list(name.encode())).random(4))
    return quad(Material("pylon_cables", name=name, Color=colour), at, **options)


def seen(layer="Summer"):
    return sorted(drawn(layer).materials[::2])


def test_backdrops_are_opt_in_wherever_they_stand_and_are_not_framed(tmp_path):
    track = Track()
    track.instance("hut", Model([marker("hut", (5, 0, 5))]))
    track.instance("vista_peak", Model([marker("peak", (9000, 0, 0))]))
    track.instance("ocean_vista", Model([marker("sea", (-30_000, 0, -30_000), size=60_000)]))
    media = track.write(tmp_path)
    import_track(media, region=REGION)
    assert seen() == ["hut"]
    import_track(media, region=REGION, backdrops=True)
    assert seen() == ["hut", "peak", "sea"] and len(bpy.data.collections["Backdrops"].all_objects) == 2
    assert all(np.abs(c.get("trackside_bounds", [0])[:]).max() < 100 for c in bpy.data.collections)
    assert all(a.spaces.active.clip_end > 9000 for a in bpy.context.window.screen.areas if a.type == "VIEW_3D")
    with pytest.raises(RuntimeError, match="is empty"):
        import_track(media, region=(500, 500, 600, 600), backdrops=True)


def test_without_a_region_a_large_track_gives_500_metres_in_its_middle(tmp_path):
    track = Track()
    for cell in range(5):
        track.terrain(Model([marker(f"cell {cell}", (512 * cell + 250, 0, 250))]))
    import_track(track.write(tmp_path))
    assert seen() == ["cell 2"] and "Of the region from (1030, 6) to (1530, 506)" in report()


def test_a_region_includes_its_minimum_and_not_its_maximum(tmp_path):
    track = Track()
    for name, position in {"low": (0, 0, 0), "east": (100, 0, 5), "north": (5, 0, 100)}.items():
        track.place(track.template(name, Model([marker(name)])), [Record(position)])
    import_track(track.write(tmp_path), region=REGION)
    assert seen() == ["low"]


@pytest.mark.parametrize(("lod", "expected"), [(0, "fine"), (1, "fine"), (2, "fine"), (3, "coarse"), (5, "coarse")])
def test_levels_in_one_file_are_told_apart_mesh_by_mesh(tmp_path, lod, expected):
    track, model = Track(), Model([marker("fine", lod_mask=0x04), marker("coarse", lod_mask=0x10)])
    model.lod_mask = 0x14
    track.place(track.template("ride", model), [Record((5, 0, 5))])
    import_track(track.write(tmp_path), region=REGION, lod=lod)
    assert seen() == [expected]


def test_a_mesh_that_the_artist_changed_is_not_taken_for_the_games(tmp_path):
    track = Track()
    track.place(
        track.template("hut", Model([marker("hut")])), [Record((5, 0, 5), scale=(3, 3, 3)), Record((205, 0, 5))]
    )
    media = track.write(tmp_path)
    import_track(media, region=REGION)
    select(bpy.data.objects["hut"])
    bpy.ops.object.transform_apply()
    import_track(media, region=(200, 0, 300, 100))
    far = drawn().points[drawn().points[:, 0, 0] > 100]
    assert (far.min((0, 1))[0], far.max((0, 1))[0]) == pytest.approx((205, 206))


def test_a_region_with_only_gated_content_says_so(tmp_path):
    track = Track()
    track.place(track.template("cone", Model([marker("cone")])), [Record((5, 0, 5))], route="8003")
    with pytest.raises(RuntimeError, match="empty but for Gated Content"):
        import_track(track.write(tmp_path), region=REGION)


def test_loose_terrain_clusters_line_up(tmp_path):
    for x in (2000, 2600):
        (tmp_path / f"at{x}.modelbin").write_bytes(Model([quad(None, (x, 0, 0))]).file(None))
    import_track(tmp_path / "at2000.modelbin")
    import_track(tmp_path / "at2600.modelbin")
    assert np.unique(drawn().points[..., 0]).tolist() == [2000, 2001, 2600, 2601]


def test_exact_repeats_merge_but_seasonal_copies_do_not(tmp_path):
    track = Track()
    bush = track.template("bush", Model([marker("bush")]))
    track.place(bush, [Record((5, 0, 5))] * 2, hidden=[WINTER])
    track.place(bush, [Record((5, 0, 5))], hidden=[0, 1, 2])
    import_track(track.write(tmp_path), region=REGION)
    assert [seen(season) for season in SEASONS] == [["bush"]] * 4


def test_a_variant_out_of_range_shows_the_base_look_and_warns(tmp_path):
    track, mesh = Track(), marker("base")
    mesh.material = [mesh.material, marker("other").material]
    sign = track.template("sign", Model([mesh], variants=[[0], [1]]))
    track.place(sign, [Record((5, 0, 5), variant=1), Record((9, 0, 5), variant=7)])
    import_track(track.write(tmp_path), region=REGION)
    assert seen() == ["base", "other"] and "sign: it has no variant 7" in report()


def test_a_mesh_that_is_hidden_in_one_season_only(tmp_path):
    track, hood = (
        Track(),
        quad(Material("environment", name="hood", seasons={SUMMER: {"MeshHidingOnOff": 1.0}}), (0, 1, 0)),
    )
    track.place(track.template("lamp", Model([marker("lamp"), hood])), [Record((5, 0, 5))])
    import_track(track.write(tmp_path), region=REGION)
    assert (seen("Summer"), seen("Winter")) == (["lamp"], ["hood", "lamp"])


def test_an_unusual_constant_is_a_warning_and_not_a_refusal(tmp_path):
    track = Track()
    track.place(track.template("cone", Model([marker("cone")])), [Record((5, 0, 5))])
    path, number, data = track.placements[0]
    track.placements[0] = path, number, data[:-1] + b"\1"
    import_track(track.write(tmp_path), region=REGION)
    assert seen() == ["cone"] and "unusual values" in report()


def coverings(triangles, probes):
    """How many triangles lie over each point of the plan, those that coincide included."""
    tree = BVHTree.FromPolygons(
        triangles.reshape(-1, 3).tolist(), np.arange(triangles.size // 3).reshape(-1, 3).tolist()
    )
    needles = np.concatenate([[(x, y, -5000), (x, y, 5000), (x + 0.01, y, 5000)] for x, y in probes])
    probe, triangle = (
        np.array(
            BVHTree.FromPolygons(needles.tolist(), np.arange(len(needles)).reshape(-1, 3).tolist()).overlap(tree), int
        )
        .reshape(-1, 2)
        .T
    )
    a = triangles[triangle, :, :2] - probes[probe, None]
    b = np.roll(a, 1, axis=1)
    sides = np.sign(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])
    return np.bincount(probe[np.abs(sides.sum(1)) == 3], minlength=len(probes))


def test_the_sample_imports_cleanly_and_no_ground_is_covered_twice(sample):
    folder, summary = sample
    import_track(folder, region=summary["region"], texture_limit=0)
    assert "WARNING" not in report()
    probes = np.random.default_rng(1).uniform(summary["region"][:2], summary["region"][2:], (5000, 2)) - origin()[:2]
    terrain = set(bpy.data.collections["Terrain"].all_objects)
    for season in SEASONS:
        ground = drawn(season, only=lambda obj: obj in terrain and obj.visible_shadow)
        is_water = ground.materials == "uber_water"
        water, land = (coverings(ground.points[kind] - origin(), probes) for kind in (is_water, ~is_water))
        assert land.max() == 1 and water.max() <= 1 and (land + water).min() == 1, season
