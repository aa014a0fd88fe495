"""The install in data/forza comes from a separate writer. Each case is named after the trap that it holds."""

import bpy
import numpy as np
import pytest

from support.cases import assert_season, copies
from support.probes import colour_at, white_furnace
from support.scene import EXPECTED, FORZA, SEASONS, drawn, import_conformance, origin, report


def test_each_season_draws_its_cases_and_nothing_else():
    import_conformance()
    for season in SEASONS:
        assert_season(drawn(season), season)


def test_colour_probes(tmp_path):
    import_conformance()
    white_furnace(tmp_path)
    for probe in EXPECTED["colours"]:
        bpy.ops.trackside.set_season(season=probe["season"].upper())
        assert colour_at(probe["xy"], origin()) == pytest.approx(probe["base_colour"], abs=0.05), probe["name"]


@pytest.mark.parametrize(
    ("option", "cases", "collection"),
    [
        ("grass", ["grass"], "Grass"),
        ("underlays", ["terrain_cb_underlay"], "Underlays"),
        ("gated", ["other_route", "route_0_with_tag", "bracketed_tag", "pvs_other_route", "pvs_tag"], "Gated"),
    ],
)
def test_optional_content_arrives_in_its_own_collection(option, cases, collection):
    import_conformance(**{option: True})
    inside = set(bpy.data.collections[collection].all_objects)
    added = drawn("Summer", only=inside.__contains__)
    assert all(copies(added, name) == {1} for name in cases)
    assert len(added) == sum(len(case["triangles"]) for case in EXPECTED["cases"] if case["name"] in cases)
    assert_season(drawn("Summer", only=lambda obj: obj not in inside), "Summer")


def test_a_coarser_lod_swaps_models_and_terrain():
    import_conformance(lod=1)
    summer = drawn("Summer")
    assert [copies(summer, name) for name in ("lod1_in_first_cluster", "terrain_lod1", "stripped_lod0")] == [{1}] * 3
    assert [copies(summer, name) for name in ("two_part_lod0", "terrain", "fragment", "terrain_ul_proxy")] == [{0}] * 4


def test_the_lod0_range_gives_the_other_bend():
    import_conformance(x_range="LOD0")
    summer = drawn("Summer")
    assert copies(summer, "chain_banked_lod0_range") == copies(summer, "chain_vertex_skew_lod0_range") == {1}


def test_without_textures_geometry_is_the_same_and_each_family_has_one_colour():
    import_conformance(texture_limit=0)
    assert_season(drawn("Winter"), "Winter")
    families = [material["trackside_family"] for material in bpy.data.materials]
    assert not bpy.data.images and len(families) == len(set(families)) and "terr_mega" in families


def test_the_report_counts_what_a_healthy_install_lacks():
    import_conformance()
    assert report().count("WARNING") == 2 and "WARNING: Missing textures" in report()
    assert "Freeroam: it is missing" in report(), "this install has no roads"
    assert "no template in some season" in report() and "not in the game's files" in report()


def test_the_race_line():
    import trackside

    points, _ = trackside.race_line(FORZA / "media/OpenWorld/Brio/AITracks/Route4102.owt")
    # The first node lies before the start line.
    assert np.abs(np.array(points) - EXPECTED["race"]["nodes"][1:]).max() < 1e-3
