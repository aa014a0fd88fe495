"""What the artist does to an imported object reaches its other seasons and its decals."""

import math

import bpy
import numpy as np
import pytest

from support.forza import SUMMER, WINTER, Curve, Material, Model, Record, Track, quad, wall
from support.scene import SEASONS, drawn, import_track, origin, select
from tools.in_blender.session import addon

KINDS = ["hut", "rock", "rail"]


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    """A single model, a scatter and a run, each snowy in winter and with decals; and a field for each season."""
    track = Track()

    def model(**options):
        solid = {
            SUMMER: Material("environment", name="stone", **options),
            WINTER: Material("uber_rock", name="snow", **options),
        }
        return Model(
            [wall(solid, cuts=2), wall(Material("environmentdeferreddecal", name="moss", **options), z=0.2, cuts=1)]
        )

    track.instance("hut", model(), position=(20.5, 1, 20))
    track.place(
        track.template("rock", model(), category="ROCKS"), [Record((x, 0, 50), (0.6, 0, 0.8)) for x in (10, 31)]
    )
    pieces = [Curve.bezier(*((4 * (k + third / 3), 0, 80) for third in range(4))) for k in range(2)]
    track.place(track.template("rail", model(SplineDeform=True)), [*map(Record.along, pieces)])
    track.instance("sign", Model([quad(Material("diff1"))]), position=(5, 0, 5))
    for hidden, height in (([WINTER], 0), (range(3), 0.1)):
        track.terrain(Model([quad(Material("diff1"), (0, height, 0), 64)]), hidden=hidden)
    return track.write(tmp_path_factory.mktemp("things"))


@pytest.fixture(autouse=True)
def imported(empty_file, media):
    import_track(media, region=(-100, -100, 100, 100))


def seen(kind, season="SUMMER"):
    bpy.ops.trackside.set_season(season=season)
    found = [obj for obj in bpy.context.view_layer.objects if obj.name.startswith(kind) and obj.type == "MESH"]
    select(obj := min(found, key=lambda obj: ("decals" in obj.name, obj.name)))
    return obj


def places(kind):
    """The corners that each season draws, in the scene, in an order that does not depend on the objects."""
    bpy.context.view_layer.update()
    found = [drawn(season, only=lambda obj: obj.name.startswith(kind)).points.reshape(-1, 3) for season in SEASONS]
    return [points - origin() for points in found]


def assert_same(found, expected):
    for points, others in zip(found, expected, strict=True):
        distances = np.linalg.norm(points[:, None] - others, axis=2)
        assert len(points) == len(others) > 0 and max(distances.min(0).max(), distances.min(1).max()) < 1e-3


def moved(seasons, matrix):
    return [points @ np.array(matrix)[:3, :3].T + np.array(matrix)[:3, 3] for points in seasons]


@pytest.mark.parametrize("season", ["SUMMER", "WINTER"])
@pytest.mark.parametrize("kind", ["hut", "rock", "autoterrain"])
def test_moving_turning_and_scaling_reach_every_season_step_by_step(kind, season):
    before, obj = places(kind), seen(kind, season)
    start = obj.matrix_basis.copy()
    for step in (1, 2):
        obj.location.z, obj.rotation_euler.z, obj.scale.x = 5 * step, 0.4 * step, 1 + step
        assert_same(places(kind), moved(before, obj.matrix_basis @ start.inverted()))


def test_moving_a_barrier_moves_its_run():
    before = places("rail")
    seen("rail", "WINTER").location.z += 2
    assert_same(places("rail"), [np.add(points, (0, 0, 2)) for points in before])


def test_the_summer_object_leads_without_a_handler():
    before, handlers = places("hut"), addon("ui.things")
    handlers.unregister()
    try:
        seen("hut").location.z += 50
        assert_same(places("hut"), [np.add(points, (0, 0, 50)) for points in before])
    finally:
        handlers.register()


def test_a_script_that_moves_each_season_moves_them_once():
    before = places("hut")
    for obj in (obj for obj in bpy.context.scene.objects if obj.name.startswith("hut")):
        obj.location.x += 3
    assert_same(places("hut"), [np.add(points, (3, 0, 0)) for points in before])


def test_decals_and_a_season_that_was_set_free_can_be_changed_alone():
    before, decals = places("hut"), bpy.data.objects["hut decals"]
    decals.location.z += 1
    assert [points[:, 2].min() for points in places("hut")] == [points[:, 2].min() for points in before]
    select(decals)
    bpy.ops.object.delete()
    seen("hut", "WINTER")
    bpy.ops.object.parent_clear()
    bpy.ops.object.delete()
    assert [len(points) for points in places("hut")] == [12, 12, 12, 0]


@pytest.mark.parametrize("season", ["SUMMER", "WINTER"])
@pytest.mark.parametrize("kind", KINDS)
def test_deleting_reaches_every_season_and_survives_undo_and_redo(kind, season):
    def left():
        return [obj.name for obj in bpy.context.scene.objects if obj.name.startswith(kind)]

    before = places(kind)
    seen(kind, season)
    bpy.ops.ed.undo_push()
    bpy.ops.object.delete("EXEC_DEFAULT", True)
    assert not left()
    bpy.ops.ed.undo()
    assert_same(places(kind), before)
    bpy.ops.ed.redo()
    assert not left()


def test_deleting_the_collection_of_a_season_leaves_the_others():
    winter = bpy.data.collections["Rocks: Winter"]
    bpy.data.batch_remove([*winter.objects, winter])
    assert [len(points) for points in places("rock")] == [36, 36, 36, 12]


@pytest.mark.parametrize("kind", [*KINDS, "sign"])
def test_hiding_reaches_every_season(kind):
    def showing():
        bpy.context.view_layer.update()
        layers = bpy.context.scene.view_layers
        return [sum(o.visible_get(view_layer=each) for o in each.objects if o.name.startswith(kind)) for each in layers]

    before, obj = showing(), seen(kind, "WINTER")
    obj.hide_set(True)
    assert not any(showing())
    seen(kind, "SUMMER").hide_set(False)
    assert showing() == before
    obj.hide_render = True
    assert not any(map(len, places(kind)))
    obj.hide_render = False
    assert all(map(len, places(kind))) and all(path.hide_render for path in bpy.data.objects if path.type == "CURVES")


@pytest.mark.parametrize("season", ["SUMMER", "WINTER"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_duplicate_has_every_season_and_leaves_its_original_alone(kind, season):
    before = places(kind)
    seen(kind, season)
    bpy.ops.object.duplicate()
    bpy.context.active_object.location.z += 9
    assert_same(places(kind), [np.vstack([points, np.add(points, (0, 0, 9))]) for points in before])
    bpy.ops.object.delete()
    assert_same(places(kind), before)


def test_what_make_editable_makes_is_one_thing_for_each_point():
    seen("rock")
    bpy.ops.trackside.make_editable()
    before = places("rock")
    seen("rock", "WINTER").location.z += 4
    for old, new in zip(before, places("rock"), strict=True):
        assert new[:, 2].mean() - old[:, 2].mean() == pytest.approx(2, abs=1e-4)
    bpy.ops.object.delete()
    assert [len(points) for points in places("rock")] == [18] * 4


@pytest.mark.parametrize("season", ["SUMMER", "WINTER"])
@pytest.mark.parametrize("kind", KINDS)
def test_applying_a_rotation_or_setting_the_origin_changes_nothing_that_shows(kind, season):
    obj = seen(kind, season)
    obj.rotation_euler.z, obj.scale = math.radians(70), (2, 2, 2)
    before = places(kind)
    bpy.ops.object.transform_apply(location=False, rotation=True, scale=True, isolate_users=True)
    assert obj.rotation_euler.z == 0 or kind == "rail"
    assert_same(places(kind), before)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    assert_same(places(kind), before)
    assert len({each.data for each in bpy.context.scene.objects if each.name.startswith("rock")}) == 1


def test_another_add_on_never_reads_an_update_whose_objects_are_deleted():
    def theirs(scene, depsgraph):
        listed = {update.id.name for update in depsgraph.updates if isinstance(update.id, bpy.types.Object)}
        missing.append(listed - set(bpy.data.objects.keys()))

    missing = []
    seen("hut")
    bpy.app.handlers.depsgraph_update_post.append(theirs)
    try:
        bpy.ops.object.delete()
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(theirs)
    assert missing and not any(missing) and not any(len(points) for points in places("hut"))


def everything():
    return [places(kind) for kind in KINDS]


def assert_all_same(found, expected):
    for own, others in zip(found, expected, strict=True):
        assert [len(points) for points in own] == [len(points) for points in others]
        if len(own[0]):
            assert_same(own, others)


EDITS = {
    "move": lambda: bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(0, 0, 10)),
    "delete": lambda: bpy.ops.object.delete("EXEC_DEFAULT", True),
    "duplicate": lambda: bpy.ops.object.duplicate("EXEC_DEFAULT", True),
    "hide": lambda: (setattr(bpy.context.object, "hide_viewport", True), bpy.ops.ed.undo_push()),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(("kind", "season"), [("hut", "SUMMER"), ("hut", "WINTER"), ("rail", "WINTER")])
def test_undo_and_redo_reach_every_season_although_the_step_was_stored_first(kind, season, edit):
    before = everything()
    seen(kind, season)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    EDITS[edit]()
    after = everything()
    for _ in range(2):
        bpy.ops.ed.undo()
        assert_all_same(everything(), before)
        bpy.ops.ed.redo()
        assert_all_same(everything(), after)
    assert bpy.context.preferences.edit.use_global_undo


@pytest.mark.parametrize("which", ["one", "all"])
def test_another_parent_takes_whole_things_and_they_can_still_be_updated(media, which):
    before = everything()
    chosen = [seen(kind, "WINTER") for kind in KINDS] if which == "one" else [*bpy.context.visible_objects]
    bpy.ops.object.empty_add(location=(3, 4, 5))
    select(handle := bpy.context.object, *chosen)
    bpy.ops.object.parent_set()
    handle.location.z += 10
    after = [[np.add(points, (0, 0, 10)) for points in own] for own in before]
    assert_all_same(everything(), after)
    import_track(media, region=(-100, -100, 100, 100), restore_deleted=True)
    assert_all_same(everything(), after)


def test_moving_to_a_collection_takes_every_season_and_keeps_them_apart():
    before, hut, own = places("hut"), seen("hut"), bpy.data.collections.new("Hero")
    bpy.context.scene.collection.children.link(own)
    hut.users_collection[0].objects.unlink(hut)
    own.objects.link(hut)
    assert_same(places("hut"), before)
    own.hide_viewport = True
    assert not any(map(len, places("hut")))


def test_join_and_separate_keep_the_decals_once():
    before = places("hut")
    hut = seen("hut")
    for face in hut.data.polygons:
        face.select = face.index == 0
    for vertex in hut.data.vertices:
        vertex.select = vertex.index in hut.data.polygons[0].vertices
    hut.data.edges.foreach_set("select", [False] * len(hut.data.edges))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="FACE")
    bpy.ops.mesh.separate()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert_same(places("hut"), before)
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.data.attributes.new("custom_normal", "FLOAT_VECTOR", "POINT").data.foreach_set(
        "vector", [0, 0, 1] * 4
    )
    select(bpy.context.object, hut)
    bpy.context.object.name = "hut and yard"
    bpy.ops.object.join()
    assert [len(points) for points in places("hut")] == [len(points) + 6 for points in before]


def test_make_editable_keeps_what_was_done_to_the_scatter():
    rocks = seen("rock")
    rocks.modifiers.new("Mine", "SOLIDIFY").thickness = 0.5
    rocks["note"], rocks.visible_shadow, rocks.hide_render = "mine", False, True
    bpy.ops.trackside.make_editable()
    rock = seen("rock")
    assert (rock["note"], rock.visible_shadow, rock.hide_render) == ("mine", False, True)
    assert [(each.name, each.thickness) for each in rock.modifiers] == [("Mine", 0.5)]
