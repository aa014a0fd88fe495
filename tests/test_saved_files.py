"""What each format version saved opens, whole, in this one. Never remake these files: add one for a new version."""

import json
from functools import partial

import bpy
import numpy as np
import pytest

from support.cases import assert_season
from support.panels import draw
from support.scene import DATA, SEASONS, drawn, import_conformance, origin, select, snapshot
from support.styles import built, extent, line, link, status
from tools.in_blender.session import addon

SAVED = DATA / "saved"


def open_saved():
    bpy.ops.wm.open_mainfile(filepath=str(SAVED / "version_1.blend"), load_ui=False)
    return bpy.data.objects["Fence"]


def test_a_version_1_file_draws_its_track_and_knows_it_again():
    open_saved()
    track = set(bpy.data.collections["Brio"].all_objects)
    for season in SEASONS:
        assert_season(drawn(season, only=track.__contains__), season)
    objects = snapshot()[0]["objects"]
    import_conformance()
    assert snapshot()[0]["objects"] == objects


def test_a_version_1_file_keeps_its_styles_live_its_trees_and_its_cameras():
    fence = open_saved()
    assert len(built(fence)) == 3 * 12, "three boxes of 4 m"
    fence.data.splines[0].points[1].co.x = 20
    assert len(built(fence)) == 5 * 12 and not addon("styles.live").status(fence).error
    assert len(built(bpy.data.objects["Dashes"])) and not addon("styles.live").status(bpy.data.objects["Dashes"]).error
    assert draw(bpy.types.TRACKSIDE_PT_trees) and draw(bpy.types.TRACKSIDE_PT_overview)
    assert bpy.ops.trackside.set_light(time_of_day="MORNING") == {"FINISHED"}
    assert [camera.name for camera in addon("stills.cameras").own(bpy.context.scene)] == ["Plan"]


def test_a_version_1_race_line_is_known_again_and_takes_cameras(tmp_path):
    import_conformance(route=4102, width=1000)
    (race_line,) = (obj for obj in bpy.data.objects if obj.type == "CURVE")
    # Version 1 gave it its key and nothing else.
    for name in ("trackside_curve_kind", "trackside_track", "trackside_origin"):
        del race_line[name]
    assert race_line["trackside_key"] == f"{bpy.data.collections['Brio']['trackside_track']} Route 4102"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "race.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "race.blend"))
    import_conformance(route=4102, width=1000)
    bpy.ops.trackside.cameras_along_race_line(spacing=10)
    assert len(bpy.data.curves) == 1 and any(name.startswith("Route 4102 ") for name in bpy.data.cameras.keys())  # noqa: SIM118


def test_a_version_1_style_file_and_camera_file():
    select(curve := line(12))
    assert bpy.ops.trackside.load_style(filepath=str(SAVED / "version_1.style.json")) == {"FINISHED"}
    assert np.ptp(extent(built(curve))[:, 0]) == pytest.approx(12, abs=0.5)
    assert bpy.ops.trackside.load_cameras(filepath=str(SAVED / "version_1.cameras.json")) == {"FINISHED"}
    assert bpy.data.objects["Plan"].data.type == "ORTHO"


def test_a_version_2_style_file_keeps_every_setting(tmp_path):
    """The fence preset, flipped, 3 m aside and 1 m up, and trimmed by 4 m and 8 m."""

    def holds(now, saved):
        if isinstance(saved, dict):
            return all(holds(now[key], value) for key, value in saved.items())
        return len(now) == len(saved) and all(map(holds, now, saved)) if isinstance(saved, list) else now == saved

    select(curve := line(40))
    bpy.ops.trackside.load_style(filepath=str(SAVED / "version_2.style.json"))
    low, high = extent(built(curve))
    assert (low[0], high[0], (low[1] + high[1]) / 2) == pytest.approx((4, 32, -3), abs=0.15)
    bpy.ops.trackside.save_style(filepath=str(tmp_path / "again.json"))
    now, saved = (json.loads(path.read_bytes()) for path in (tmp_path / "again.json", SAVED / "version_2.style.json"))
    assert saved.pop("version") == 2 and holds(now, saved)


@pytest.mark.parametrize("kind", ["style", "cameras"])
def test_a_newer_json_file_is_refused(kind, tmp_path):
    document = json.loads((SAVED / f"version_1.{kind}.json").read_text(encoding="utf-8")) | {"version": 99, "new": 1}
    (tmp_path / "newer.json").write_text(json.dumps(document))
    select(line(12))
    with pytest.raises(RuntimeError, match=r"newer\.json.*version 99.*reads up to version"):
        getattr(bpy.ops.trackside, f"load_{kind}")(filepath=str(tmp_path / "newer.json"))


@pytest.mark.parametrize("part", ["import", "style"])
def test_a_newer_blend_file_is_shown_and_left_as_it_is(part, tmp_path):
    fence = open_saved()
    if part == "import":
        bpy.data.collections["Brio"]["trackside_version"] = 2
    else:
        fence.trackside_style.version = 99
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "newer.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "newer.blend"))
    fence = bpy.data.objects["Fence"]
    fence.data.splines[0].points[1].co.x = 20
    assert len(built(fence)) == 3 * 12 and "Update Trackside" in " ".join(draw(bpy.types.TRACKSIDE_PT_newer))
    with pytest.raises(RuntimeError, match="newer Trackside"):
        import_conformance()
    bpy.ops.wm.read_homefile(use_empty=True)
    import_conformance()


def open_styles(how="open"):
    path = SAVED / "version_1.styles.blend"
    if how == "open":
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False)
    else:
        names = ("Main", "Branch", "Road", "Line", "Repaint", "Posts")
        bpy.ops.wm.append(directory=f"{path}/Object", files=[{"name": name} for name in names])
    return bpy.data.objects


@pytest.mark.parametrize("how", ["open", "append"])
def test_version_1_junctions_and_decals_open_as_they_were_and_stay_live(how):
    """Two walls cross, two lines of decals lie on a road that is extruded 1 m up, and red posts stand in two rows."""
    objects = open_styles(how)
    triangles = {"Main": 672, "Branch": 688, "Road": 20, "Line": 21, "Repaint": 21, "Posts": 120}
    link("Bystander")
    assert all(status(objects[name]).result for name in triangles)
    assert {name: len(built(objects[name])) for name in triangles} == triangles
    assert extent(built(objects["Posts"])) == pytest.approx(np.array([(-0.2, 48.8, 0), (12, 51.2, 1)]), abs=1e-5)
    assert set(built(objects["Posts"]).materials) == {"Red"}

    import_conformance()
    assert len(addon("styles.live").junctions(objects["Main"])) == 1
    objects["Road"].location.z, objects["Branch"].location.x = 0.5, 100
    heights = [extent(built(objects[name]))[1, 2] - origin()[2] for name in ("Line", "Repaint")]
    assert heights == pytest.approx([1.5176, 1.5186], abs=1e-5)
    assert not addon("styles.live").junctions(objects["Main"])


def test_settings_keep_the_names_defaults_and_choice_order_of_version_1():
    """Blender saves no setting that has its default, and saves a choice by its position."""
    groups = {group.__name__.removeprefix("TRACKSIDE_PG_"): group.bl_rna for group in addon("styles.settings").classes}
    for group, settings in json.loads((SAVED / "version_1.settings.json").read_text(encoding="utf-8")).items():
        for name, (kind, saved) in settings.items():
            prop = next(prop for prop in groups[group].properties if prop.identifier == name and prop.is_runtime)
            assert prop.type == kind, name
            if kind == "ENUM":
                assert [(item.value, item.identifier) for item in prop.enum_items][: len(saved)] == [*enumerate(saved)]
                assert prop.default == saved[0], name
            elif kind in {"POINTER", "COLLECTION"}:
                assert prop.fixed_type.identifier.removeprefix("TRACKSIDE_PG_") == saved, name
            else:
                assert (list(prop.default_array) if isinstance(saved, list) else prop.default) == saved, name


@pytest.mark.parametrize("how", ["open", "append"])
def test_an_older_node_group_is_rebuilt_and_its_users_keep_their_inputs(how, monkeypatch):
    scatter, builder = addon("nodes.scatter"), addon("nodes.builder")

    def build(t):
        points, lift = t.input("Geometry", "Geometry"), t.input("Lift", "Vector", default_value=(0, 0, 3))
        model = t.node("GeometryNodeObjectInfo", {"Object": t.input("Model", "Object")})["Geometry"]
        placed = t.node("GeometryNodeInstanceOnPoints", {"Points": points, "Instance": model})[0]
        t.output("Geometry", "Geometry", t.node("GeometryNodeTransform", {0: placed, "Translation": lift})[0])

    newer = partial(builder.shared_group, scatter.NAME, "Geometry", build, revision=2)
    monkeypatch.setitem(addon("migrations").NODE_GROUPS, scatter.NAME, newer)
    posts = open_styles(how)["Posts"]
    group = posts.children[0].modifiers[0].node_group
    assert [item.name for item in group.interface.items_tree] == ["Geometry", "Geometry", "Lift", "Model"]
    assert len(built(posts)) == 120 and extent(built(posts))[:, 2] == pytest.approx([3, 4])
    group.nodes[0].label = "Mine"
    addon("migrations").migrate()
    assert group.nodes[0].label == "Mine" and newer() == group


def test_a_node_group_that_differs_from_its_saved_one_has_a_higher_revision():
    def outline(group):
        sockets = [(item.name, item.socket_type) for item in group.interface.items_tree]
        nodes = sorted((node.bl_idname, getattr(node, "operation", "")) for node in group.nodes)
        return sockets, nodes, len(group.links)

    current, saved = addon("migrations").NODE_GROUPS, {}
    for open_file in (open_saved, open_styles):
        open_file()
        saved |= {key: outline(group) for group in bpy.data.node_groups if (key := group["trackside_key"]) in current}
    bpy.ops.wm.read_homefile(use_empty=True)
    # Opening rebuilds a group whose revision is lower, so a difference means that one was not raised.
    assert len(saved) > 4 and saved == {name: outline(current[name]()) for name in saved}


def test_an_output_that_version_1_saved_in_a_second_collection_stays_in_it():
    posts = open_styles()["Posts"]
    output, export = posts.children[0], bpy.data.collections.new("Export")
    export.objects.link(output)
    del output[addon("styles.marks").WRITTEN]
    addon("migrations").record_what_styles_wrote()
    posts.trackside_style.layers[0].side_offset += 1
    built(posts)
    assert set(output.users_collection) == {export, *posts.users_collection}


def test_a_scatter_that_version_1_kept_as_a_module_is_laid(tmp_path, monkeypatch):
    fence, library = open_saved(), addon("styles.library")
    picked = next(obj for obj in bpy.context.view_layer.objects if addon("scene.scatters").model_of(obj))
    with monkeypatch.context() as version_1:
        version_1.setattr(library, "as_module", lambda obj: obj)
        fence.trackside_style.layers[0].modules.sources[0].source = picked
    assert status(fence).error
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "picked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "picked.blend"))
    assert not status(bpy.data.objects["Fence"]).error
