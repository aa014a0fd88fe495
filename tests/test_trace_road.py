"""Trace Road, on roads whose edges can be worked out by hand, on the sample and on a real track."""

from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from support import panels
from support.scene import column, depsgraph, drawn, hosts, import_track, select, snapshot
from support.styles import boxes, built, gaps, mesh_object, poly
from tools import kart
from tools.in_blender.session import addon


def road(points, width=10, bank=0.0, closed=False):
    obj = poly(np.array(points, float).tolist(), "Road", closed)
    obj["trackside_curve_kind"] = "ROAD"
    for point in obj.data.splines[0].points:
        point.radius, point.tilt = width / 2, bank
    return obj


def straight(start, end, **options):
    return road(np.linspace(start, end, round(np.linalg.norm(np.subtract(end, start)) / 20) + 1), **options)


@pytest.fixture
def town():
    """A road along X. Side roads leave it to the north at 0 and at 45° at 100, and a bridge crosses it at -60."""
    straight((-100, 0, 0), (200, 0, 0))
    straight((0, 0, 0), (0, 100, 0), width=6)
    straight((100, 0, 0), (200, 100, 0), width=6)
    straight((-60, -40, 6), (-60, 40, 6))
    straight((0, 100, 0), (200, 100, 0))


def trace(start, end, side="CENTRE", **options):
    assert bpy.ops.trackside.trace_road(start=start, end=end, side=side, **options) == {"FINISHED"}
    return bpy.context.active_object


def lines(curve):
    """Each spline as close-set points, by de Casteljau's weights."""
    t = np.linspace(0, 1, 200)[:, None, None]
    found = []
    for spline in curve.data.splines:
        at, left, right = (column(spline.bezier_points, name, 3) for name in ("co", "handle_left", "handle_right"))
        points = (1 - t) ** 3 * at[:-1] + 3 * t * (1 - t) * ((1 - t) * right[:-1] + t * left[1:]) + t**3 * at[1:]
        found.append(points.swapaxes(0, 1).reshape(-1, 3) + curve.location)
    return found


def tightest_radius(points):
    steps = np.diff(points, axis=0)
    steps = steps[np.linalg.norm(steps, axis=1) > 1e-4][::4]
    lengths = np.linalg.norm(steps, axis=1)
    return (
        4
        / (
            np.linalg.norm(np.diff(steps / lengths[:, None], axis=0), axis=1) / np.maximum(lengths[1:], lengths[:-1])
        ).max()
    )


@pytest.mark.parametrize(("side", "offset", "y"), [("LEFT", 0, 5), ("RIGHT", 1.5, -6.5), ("CENTRE", 2, 2)])
def test_a_straight_road_gives_two_points_on_the_side_asked_for(town, side, offset, y):
    for way in (1, -1):
        curve = trace((-87 * way, 3, 0), (93 * way, -4, 0.5), side, offset=offset)
        (line,) = lines(curve)
        assert line[[0, -1]] == pytest.approx(np.array([(-87, y, 0), (93, y, 0)]) * way, abs=1e-3)
        assert len(curve.data.splines[0].bezier_points) == 2 and curve.select_get()


def test_a_banked_circle_gives_a_circle_the_short_way_round():
    angles = np.radians(np.arange(0, 360, 30))
    road(np.c_[40 * np.cos(angles), 40 * np.sin(angles), np.zeros(12)], bank=0.1, closed=True)
    curve = trace((0, -40, 0), (20, 35, 0), "RIGHT")
    (line,) = lines(curve)
    assert np.linalg.norm(line[:, :2], axis=1) == pytest.approx(40 + 5 * np.cos(0.1), abs=0.03)
    assert line[:, 2] == pytest.approx(-5 * np.sin(0.1), abs=0.03) and line[:, 0].min() > -0.01
    assert len(curve.data.splines[0].bezier_points) <= 5


@pytest.mark.parametrize(("side", "corner"), [("LEFT", (-3, 5)), ("CENTRE", (0, 0)), ("RIGHT", (3, -5))])
def test_the_corner_at_a_junction_is_rounded_and_the_rest_stays_on_its_line(town, side, corner):
    (line,) = lines(trace((-50, 0, 0), (0, 60, 0), side))
    from_corner = line[:, :2] - corner
    is_far = np.linalg.norm(from_corner, axis=1) > 12
    assert np.abs(from_corner[is_far]).min(axis=1).max() < 0.03
    assert (from_corner * (-1, 1)).min() > -0.03 and 0.5 < np.linalg.norm(from_corner, axis=1).min() < 4
    assert tightest_radius(line) > 3


def test_the_shortest_way_is_taken_and_follows_the_artists_edits(town):
    def length():
        return np.linalg.norm(np.diff(lines(trace((20, 0, 0), (150, 100, 0)))[0], axis=0), axis=1).sum()

    assert length() == pytest.approx(20 + 100 + 150, abs=8)
    bpy.data.objects["Road.001"].location.z = 4
    assert gaps(lines(trace((20, 0, 0), (150, 100, 0)))[0], np.array([(150, 50, 0)])).min() < 0.5


def test_what_cannot_be_traced_gives_a_plain_error_and_leaves_nothing(town):
    before = snapshot()
    for start, cause in (
        ((-60, 0, 6), "do not join"),
        ((0, -500, 0), "no road within 100 m"),
        ((50, 0, 0), "too close"),
    ):
        with pytest.raises(RuntimeError, match=cause) as error:
            trace(start, (50, 0, 0))
        assert "Traceback" not in str(error.value) and snapshot() == before
    assert lines(trace((-60, 0, 0), (50, 0, 0)))[0][0] == pytest.approx((-60, 0, 0), abs=1e-3)
    bpy.data.batch_remove(bpy.data.objects[:])
    with pytest.raises(RuntimeError, match="no roads"):
        trace((0, 0, 0), (50, 0, 0))


def test_the_curve_lies_on_the_roads_mesh_but_not_on_a_prop_or_the_ground_under_a_bridge(town):
    corners = [(-120, -50, -0.35), (220, -50, 0.33), (220, 50, 0.33), (-120, 50, -0.35)]
    select(mesh_object("Ground", corners, [range(4)]))
    boxes("Crate", ((30, 4, 0), (31, 6, 0.4)))
    curve = trace((-90, 0, 0), (190, 0, 0), "LEFT")
    (line,) = lines(curve)
    assert line[:, 2] == pytest.approx(0.002 * (line[:, 0] - 55), abs=0.03) and not curve.children
    assert lines(trace((-60, -30, 6), (-60, 30, 6)))[0][:, 2] == pytest.approx(6)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(("north", "flip"), [(1, False), (-1, False), (1, True)])
def test_a_selected_style_faces_the_road_and_has_gaps_with_terminals_at_side_roads(town, way, north, flip):
    bpy.context.scene.cursor.location = (-90, -6, 0)
    bpy.ops.trackside.style_preset(preset="GUARD_RAIL", new_curve=True)
    style = bpy.context.active_object.trackside_style
    style.flip, style.side_offset = flip, 3
    curve = trace(*[(-90, 0, 0), (190, 0, 0)][::way], "LEFT" if way == north else "RIGHT")
    slanted = 4 * np.sqrt(2)
    expected = [(-90, -4), (4, 105 - slanted), (105 + slanted, 190)] if north > 0 else [(-90, 190)]
    spans = sorted((line[:, 0].min(), line[:, 0].max()) for line in lines(curve))
    assert np.array(spans) == pytest.approx(np.array(expected), abs=0.02)
    points = built(curve).points.reshape(-1, 3)
    # Posts reach below the ground behind the beam, and each terminal brings the beam down to the ground.
    posts, beam = points[points[:, 2] < -0.29], points[np.abs(points[:, 1]) < 5 - 0.05]
    assert np.median(posts[:, 1] * north) > 5.05 and len(beam)
    for end in np.ravel(expected):
        assert points[np.abs(points[:, 0] - end) < 0.1][:, 2].max() < 0.4


def test_a_barrier_that_turns_into_a_side_road_stays_off_the_road_that_goes_on(town):
    bpy.ops.trackside.style_preset(preset="WALL", new_curve=True)
    along_main, along_side = sorted(lines(trace((-50, 0, 0), (0, 60, 0), "RIGHT")), key=lambda line: line[:, 1].min())
    assert along_main[:, 1] == pytest.approx(-5, abs=0.03) and along_main[:, 0].max() > -6
    assert along_side[:, 0] == pytest.approx(3, abs=0.03) and 6 <= along_side[:, 1].min() < 9


@pytest.mark.parametrize(("degrees", "width"), [(130, 6), (150, 6), (150, 12), (165, 8), (170, 10)])
def test_at_a_sharp_fork_neither_side_stands_on_a_road(degrees, width):
    fork = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
    straight((-160, 0, 0), (100, 0, 0))
    straight((0, 0, 0), 160 * fork, width=width)
    for side, stretches in (("LEFT", 1), ("RIGHT", 2)):
        for ends, own in (
            ([(-150, 0, 0), 150 * fork], side),
            ([150 * fork, (-150, 0, 0)], {"LEFT": "RIGHT"}.get(side, "LEFT")),
        ):
            bpy.ops.trackside.style_preset(preset="WALL", new_curve=True)
            found = lines(trace(*ends, own))
            points = np.concatenate(found)
            from_fork = np.where(points @ fork > 0, np.abs(np.cross(points, fork)[:, 2]), np.inf)
            assert len(found) == stretches and np.abs(points[:, 1]).min() > 4.9 and from_fork.min() > width / 2 - 0.1


@pytest.mark.parametrize(("is_one_way", "stretches"), [(True, 1), (False, 2)])
def test_a_link_between_the_halves_of_a_motorway_makes_no_gap_in_its_median(is_one_way, stretches):
    for half in (straight((-60, 0, 0), (60, 0, 0)), straight((60, 14, 0), (-60, 14, 0))):
        half["trackside_one_way"] = is_one_way
    road([(0, 0, 0), (0, 14, 0)])
    bpy.ops.trackside.style_preset(preset="WALL", new_curve=True)
    assert len(lines(trace((-50, 0, 0), (50, 0, 0), "LEFT"))) == stretches


def test_a_model_with_y_up_is_laid_as_it_stands(town):
    panel = boxes("Panel", ((0, 0, -0.1), (2, 1.5, 0.1)))
    panel.rotation_euler.x, panel.location.z = np.pi / 2, 30
    select(panel)
    points = built(trace((20, 0, 0), (60, 0, 0), "RIGHT")).points.reshape(-1, 3)
    box = np.array([points.min(axis=0), points.max(axis=0)])
    assert box == pytest.approx(np.array([(20, -5.1, 0), (60, -4.9, 1.5)]), abs=1e-3)


def test_an_imported_barrier_brings_its_terminals_and_stays_where_it_was(sample):
    folder, summary = sample
    import_track(folder, region=summary["region"], seasons={"SUMMER"}, only="Roads, Barriers, Terrain", texture_limit=0)
    roads = sorted((obj for obj in bpy.data.objects if "trackside_road_type" in obj), key=lambda obj: obj.name)
    nodes, lane = (column(obj.data.splines[0].bezier_points, "co", 3) for obj in (roads[0], roads[2]))
    junction = gaps(nodes, lane[:1]).argmin()
    assert (nodes[junction] == lane[0]).all() and gaps(lane[5:, :2], nodes[:, :2]).min() < 15

    rail = hosts("bar_guard_rail")[0]
    before = len(drawn("Summer"))
    select(rail)
    curve = trace(nodes[junction - 7], nodes[junction + 3], "RIGHT", offset=0.6)
    (layer,) = curve.trackside_style.layers
    assert [(row.role, row.source.name.split()[0]) for row in layer.modules.sources[1:]] in (
        [("START_CAP", "bar_guard_rail_start"), ("END_CAP", "bar_guard_rail_end")],
        [("END_CAP", "bar_guard_rail_end"), ("START_CAP", "bar_guard_rail_start")],
    )
    # It passes under the bridge whole. The sample's barriers have the road to their right, so it runs back west.
    east, west = lines(curve)
    # The lane narrows from the road's 7.6 m to 5.5 m over its first 20 m, and the rail crosses it 4.4 m out.
    mouth = np.interp(4.4, (0, 20), (7.6, 5.5))
    assert east[0, 0] > east[-1, 0] and east[-1, 0] - west[0, 0] == pytest.approx(mouth + 2, abs=0.1)
    assert len(drawn("Summer")) == before + len(built(curve, "Summer")) > before


def test_two_clicks_pick_the_road_that_the_eye_sees(town, monkeypatch):
    module = addon("ui.trace_road")
    network = addon("roads.network").Roads(bpy.context.scene).network
    assert network.pick((-60, 0, 100), (0, 0, -1)) == pytest.approx((-60, 0, 6))
    assert network.pick((-80, 0, 2), (10, 0, -0.5)) == pytest.approx((-40, 0, 0))
    assert network.pick((0, 0, 9), (0, 0, 1)) is None

    headers, manager = [], SimpleNamespace(modal_handler_add=lambda operator: None)
    area = SimpleNamespace(type="VIEW_3D", header_text_set=headers.append, tag_redraw=lambda: None)

    class Context:
        def __getattr__(self, name):
            return {"area": area, "window_manager": manager}.get(name) or getattr(bpy.context, name)

    class Operator(panels.Invoked):
        def __setattr__(self, name, value):
            vars(self).update({name: value})

    def send(kind, place=None):
        return operator.modal(Context(), SimpleNamespace(type=kind, value="PRESS", alt=False, place=place))

    monkeypatch.setattr(module, "_pointed_at", lambda context, event, roads: event.place)
    operator = Operator(module.TRACKSIDE_OT_trace_road)
    assert operator.invoke(Context(), None) == {"RUNNING_MODAL"} and send("WHEELUPMOUSE") == {"PASS_THROUGH"}
    for kind, place in (("LEFTMOUSE", None), ("LEFTMOUSE", [10, 0, 0]), ("TAB", None), ("LEFTMOUSE", [-60, 20, 6])):
        assert send(kind, place) == {"RUNNING_MODAL"}
    assert "do not join" in headers[-1] and "Centre" in headers[-1]
    assert send("LEFTMOUSE", [80, 0, 0]) == {"FINISHED"} and headers[-1] is None
    assert lines(bpy.context.active_object)[0][[0, -1]] == pytest.approx(np.array([(10, 0, 0), (80, 0, 0)]), abs=1e-3)


def test_a_real_driveline_gives_an_edge_on_the_ground():
    import_track((kart.found() or pytest.skip("SuperTuxKart is not installed")) / "cornfield_crossing", texture_limit=0)
    lap = column(bpy.data.objects["Driveline"].data.splines[0].points, "co", 4)[:, :3]
    (line,) = lines(trace(lap[1], lap[30], "LEFT"))
    ground = bpy.data.objects["cornfield_crossing_track"].evaluated_get(depsgraph())
    drops = [point[2] - ground.ray_cast(np.add(point, (0, 0, 1)), (0, 0, -1))[1].z for point in line[::50]]
    assert np.percentile(np.abs(drops), 90) < 0.06


def test_a_moved_road_is_traced_where_it_is_though_its_collection_is_excluded():
    obj, collection = straight((0, 0, 0), (100, 0, 0)), bpy.data.collections.new("Roads")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(obj)
    bpy.context.scene.collection.objects.unlink(obj)
    bpy.context.view_layer.layer_collection.children["Roads"].exclude = True
    obj.location.y = 30
    assert lines(trace((10, 30, 0), (90, 30, 0)))[0][:, 1] == pytest.approx(30)


def test_a_bare_trace_updates_the_scene_once_and_removes_nothing(town, monkeypatch):
    removals, updates = [], []

    class Data:
        batch_remove = staticmethod(removals.append)

        def __getattr__(self, name):
            return getattr(bpy.data, name)

    bpy.context.view_layer.update()
    monkeypatch.setattr(addon("ui.things"), "bpy", SimpleNamespace(data=Data(), context=bpy.context))
    bpy.app.handlers.depsgraph_update_post.append(note := lambda scene, depsgraph: updates.append(scene))
    try:
        trace((10, 0, 0), (90, 0, 0))
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)
    assert len(updates) == 1 and not removals


@pytest.mark.parametrize(("scale", "edge"), [((2, 2, 2), 10), ((3, 1, 1), 5), ((1, 0.5, 1), 2.5)])
def test_a_scaled_road_is_as_wide_as_it_has_become(scale, edge):
    straight((0, 0, 0), (100, 0, 0)).scale = scale
    assert lines(trace((10, 0, 0), (90, 0, 0), "LEFT"))[0][:, 1] == pytest.approx(edge)
