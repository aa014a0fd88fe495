"""What styles build, through the operators."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx

from support.scene import DATA, column, depsgraph, drawn, import_track, select, snapshot
from support.styles import (
    HAIRPIN_PLAN,
    bar,
    boxes,
    built,
    circle,
    extent,
    gaps,
    hairpin,
    hairpin_at,
    lay,
    line,
    link,
    mesh_object,
    poly,
    section,
    status,
    volume,
)
from tools.in_blender.session import addon

RECTANGLE = [(0, -0.1, -0.05), (0, 0.1, -0.05), (0, 0.1, 0.05), (0, -0.1, 0.05)]


def instances(curve):
    bpy.context.view_layer.update()
    return np.array(
        [
            i.matrix_world.copy()
            for i in depsgraph().object_instances
            if i.is_instance and i.parent.original.parent == curve
        ]
    )


@pytest.mark.parametrize("location", [(0, 0, 0), (10_000, -10_000, 200)])
def test_the_hairpin_takes_seventeen_upright_pieces_that_meet(location):
    curve = hairpin()
    curve.location = location
    lay(curve, bar())
    shown = built(curve)
    shown.points -= location
    starts, ends = section(shown, 0), section(shown, 4)
    assert len(starts) == len(ends) == 17 * 4
    assert np.sort(gaps(ends, starts))[:-4].max() < 1e-4
    feet = np.array([hairpin_at(u) for u in np.linspace(0, HAIRPIN_PLAN, 18)])
    assert gaps(feet, np.vstack([starts, ends])).max() < 1e-3
    assert np.degrees(gaps(feet[:-1] + np.array([0, 0, 1]), starts) - gaps(feet[:-1], starts)).max() < 0.01
    assert status(curve).result.layout.pieces()[0].stretch == approx(0.9922, abs=5e-5)
    assert set(shown.materials) == {"Bar"}
    faces = np.cross(shown.points[:, 1] - shown.points[:, 0], shown.points[:, 2] - shown.points[:, 0])
    assert (np.einsum("tcx,tx->tc", shown.normals, faces) / np.linalg.norm(faces, axis=1, keepdims=True)).min() > 0.99
    assert not any(child.data.validate() for child in curve.children)


@pytest.mark.parametrize(
    ("fit", "pieces", "end", "last_u"), [("STRETCH", 3, 10, 4), ("WHOLE", 2, 8, 4), ("TRIM", 3, 10, 2)]
)
def test_the_fits_on_ten_metres(fit, pieces, end, last_u):
    curve = line(10)
    lay(curve, bar(), fit=fit)
    shown = built(curve)
    assert len(section(shown, 0)) == 4 * pieces
    assert extent(shown)[1] == approx((end, 0.2, 1), abs=1e-5)
    assert shown.uvs[shown.points[..., 0] > end - 1e-4, 0] == approx(last_u)


def test_rigid_pieces_are_instances_that_span_chords():
    curve = circle(8)
    lay(curve, bar(), shape="RIGID", fit="WHOLE")
    matrices = instances(curve)
    headings = np.unwrap(np.arctan2(matrices[:, 1, 0], matrices[:, 0, 0]))
    assert np.degrees(np.diff(headings)) == approx([28.955] * 11, abs=1e-3)
    assert not curve.children[0].data.polygons


def test_the_selection_stands_in_for_names_and_several_objects_are_variants():
    curve, short, long = line(10), bar("A", 2), bar("B", 3)
    select(short, curve, long)
    bpy.ops.trackside.lay()
    assert [piece.source for piece in status(curve).result.layout.pieces()] == ["A", "B", "A", "B"]
    assert bpy.context.selected_objects == [curve]


def test_a_module_brings_its_scale_its_modifiers_and_its_children_but_not_its_place():
    curve, module = line(16), bar()
    module.location, module.rotation_euler, module.scale = (5, 5, 5), (0, 0, 1), (2, 1, 1)
    module.modifiers.new("Mirror", "MIRROR").use_axis = (False, True, False)
    cap = boxes("Cap", ((0, 0, 0), (1, 0.1, 0.5)))
    cap.parent, cap.location = module, (0, 0, 1)
    layer = lay(curve, module)
    for shape in ("BEND", "RIGID"):
        layer.modules.shape = shape
        shown = built(curve)
        assert extent(shown) == approx(np.array([(0, -0.2, 0), (16, 0.2, 1.5)]), abs=1e-5)
        assert (shown.materials == "Cap").sum() == 2 * 12


def test_uv_maps_colours_custom_normals_and_material_slots_survive():
    curve, module = poly([(0, 0, 0), (0, 8, 0)]), bar()
    mesh = module.data
    mesh.uv_layers.new(name="Second").uv.foreach_set("vector", np.full(48, 0.25, np.float32))
    mesh.color_attributes.new("Paint", "BYTE_COLOR", "CORNER").data.foreach_set(
        "color", np.tile(np.float32([1, 0, 0, 1]), 24)
    )
    mesh.attributes.new("custom_normal", "FLOAT_VECTOR", "POINT").data.foreach_set(
        "vector", np.tile(np.float32([0, 0.6, 0.8]), 8)
    )
    mesh.materials.append(bpy.data.materials.new("Top"))
    mesh.polygons[5].material_index = 1
    lay(curve, module)
    shown, output = built(curve), curve.children[0].data
    assert shown.normals.reshape(-1, 3) == approx(np.tile((-0.6, 0, 0.8), (72, 1)), abs=1e-5)
    assert (shown.points[shown.materials == "Top"][..., 2] == 1).all() and (shown.materials == "Top").sum() == 4
    assert output.uv_layers.keys() == ["UVMap", "Second"]
    assert (column(output.uv_layers["Second"].uv, "vector", 2) == 0.25).all()
    assert (column(output.color_attributes["Paint"].data, "color", 4) == (1, 0, 0, 1)).all()


def test_the_rigid_vertex_group_is_not_stretched():
    curve, module = line(5), boxes("Rail", ((0, 0, 0.5), (4, 0.1, 0.8)), ((1.5, 0, 0), (2.5, 0.1, 1)))
    module.vertex_groups.new(name="rigid").add(list(range(8, 16)), 1, "REPLACE")
    lay(curve, module)
    shown = built(curve)
    assert (section(shown, 1.5)[:, 0], section(shown, 2.5)[:, 0]) == (approx([2] * 4), approx([3] * 4))


def test_the_forward_axis_turns_a_module():
    curve = line(8)
    lay(curve, boxes("Across", ((0, 0, 0), (0.2, 4, 1))), forward="Y")
    assert extent(built(curve)) == approx(np.array([(0, -0.2, 0), (8, 0, 1)]), abs=1e-5)


@pytest.mark.parametrize("shape", ["BEND", "RIGID"])
def test_a_layer_material_replaces_the_modules_own_until_it_is_cleared(shape):
    curve = line(8)
    layer = lay(curve, bar(), shape=shape)
    layer.material = bpy.data.materials.new("Red")
    assert set(built(curve).materials) == {"Red"}
    layer.material = None
    assert set(built(curve).materials) == {"Bar"}


@pytest.mark.parametrize("shape", ["BEND", "RIGID"])
@pytest.mark.parametrize("how", ["eye", "viewport", "render", "excluded", "deleted"])
def test_a_module_that_is_put_away_keeps_its_modifiers(shape, how):
    curve, module = line(8), bar()
    module.modifiers.new("Mirror", "MIRROR").use_axis = (False, True, False)
    layer = lay(curve, module, shape=shape)
    module.hide_set(how == "eye")
    module.hide_viewport, module.hide_render = how == "viewport", how == "render"
    if how in {"excluded", "deleted"}:
        bpy.context.scene.collection.objects.unlink(module)
    if how == "excluded":
        bpy.context.scene.collection.children.link(shelf := bpy.data.collections.new("Shelf"))
        shelf.objects.link(module)
        bpy.context.view_layer.layer_collection.children["Shelf"].exclude = True
    module.data.transform(Matrix.Scale(2, 4, (0, 0, 1)))
    module.data.update()
    layer.trim_end = 4
    assert extent(built(curve)) == approx(np.array([(0, -0.2, 0), (4, 0.2, 2)]), abs=1e-5)


def test_a_tree_is_laid_as_points_with_its_leaves():
    import_track(DATA / "anvil" / "DataPC_01.forge", content="TREE_ASSETS")
    tree = addon("scene.trees").assets()[0]
    triangles, curve = len(drawn(only=lambda obj: obj == tree)), line(20)
    layer = lay(curve, tree)
    layer.modules.spacing = 10
    assert layer.modules.shape == "POINT" and len(built(curve)) == 3 * triangles
    layer.modules.shape = "BEND"
    assert "can bend; lay it rigid or as points" in status(curve).warnings[-1]
    layer.modules.shape = "POINT"
    bpy.ops.trackside.apply_style(curve="Path")
    assert len(drawn(only=lambda obj: obj.name.startswith("Path"))) == 3 * triangles


def test_collection_instances_and_lights_are_laid_as_points():
    kit, lamp = link("Kit"), bar("Lamp", 0.2)
    kit.instance_type, kit.instance_collection = "COLLECTION", bpy.data.collections.new("Kit")
    kit.instance_collection.objects.link(bar())
    link("Bulb", bpy.data.lights.new("Bulb", "POINT"), lamp)
    curve = line(12)
    assert lay(curve, kit).modules.spacing == 6 and extent(built(curve))[1] == approx((16, 0.2, 1))
    lay(curve, lamp)
    assert sum(each.is_instance and each.object.type == "LIGHT" for each in depsgraph().object_instances) == 4


def test_an_override_is_added_for_the_piece_at_the_cursor():
    curve = line(12)
    layer = lay(curve, bar())
    bpy.context.scene.cursor.location = (6, 1, 0)
    bpy.ops.trackside.edit_style_list(curve="Path", rows="OVERRIDES", action="ADD")
    assert np.unique(built(curve).points[..., 0]).tolist() == [0, 4, 8, 12] and len(built(curve)) == 24
    layer.modules.overrides[0].source = bar("Gate")
    shown = built(curve)
    assert np.unique(shown.points[shown.materials == "Gate"][..., 0]).tolist() == [4, 8]


def test_wires_hang_from_a_modules_empties():
    curve, pole = line(20), boxes("Pole", ((0, 0, 0), (0.1, 0.1, 5)))
    link("Top", parent=pole).location = (0, 1, 6)
    lay(curve, pole, shape="POINT").modules.spacing = 10
    bpy.ops.trackside.edit_style_list(curve="Path", rows="WIRES", action="ADD")
    shown = built(curve)
    shown.points = shown.points[shown.materials != "Pole"]
    assert extent(shown) == approx(np.array([(0, 1, 5.8), (20, 1, 6)]), abs=0.006)


@pytest.mark.parametrize("kind", ["solid", "flat", "curve"])
def test_a_rectangle_extrudes_to_a_closed_solid(kind):
    if kind == "curve":
        profile = poly([(y, z, 0) for _, y, z in RECTANGLE], "Profile", closed=True)
        profile.data.dimensions = "2D"
    else:
        solid = ((0, -0.1, -0.05), (1, 0.1, 0.05))
        profile = boxes("Profile", solid) if kind == "solid" else mesh_object("Profile", RECTANGLE, [(3, 2, 1, 0)])
    for curve, expected in ((line(10), approx(0.2)), (circle(10, "Ring"), approx(1.2566, rel=1e-3))):
        select(profile, curve)
        # Apart, or they would cut each other.
        curve.location.z = 5 * curve.data.splines[0].use_cyclic_u
        bpy.ops.trackside.extrude(cuts=True)
        assert volume(built(curve)) == expected and curve.trackside_style.layers[0].cuts
        solid = bmesh.new()
        solid.from_mesh(curve.children[0].data)
        assert all(edge.is_contiguous for edge in solid.edges) and not curve.children[0].data.validate()


def test_nurbs_and_curves_objects_follow_blenders_own_evaluation():
    points = [(0, 0, 0), (9, 1, 1), (14, 9, 0), (6, 15, 2), (-4, 12, 1), (-6, 5, 0), (-3, 1, 0)]
    needle = mesh_object("Needle", [(0, 0, 0), (0, 0.001, 0)], edges=[(0, 1)])
    for closed, endpoint, bezier in np.ndindex(2, 2, 2):
        curve = poly(points, closed=bool(closed), kind="NURBS")
        spline = curve.data.splines[0]
        spline.order_u, spline.use_endpoint_u, spline.use_bezier_u, spline.resolution_u = 4, endpoint, bezier, 12
        spline.points[2].weight = 2.5
        if closed and bezier:
            spline.order_u = 2
        expected = column(curve.evaluated_get(depsgraph()).to_mesh().vertices, "co", 3)
        for convert in (False, True):
            if convert:
                select(curve)
                bpy.ops.trackside.remove_style()
                bpy.ops.object.convert(target="CURVES")
            bpy.ops.trackside.extrude(curve=curve.name, profile=needle.name)
            # Blender's vertices lie on the spline, but its edges cut corners.
            triangles = built(curve).points
            starts, steps = triangles.reshape(-1, 3), (np.roll(triangles, 1, axis=1) - triangles).reshape(-1, 3)
            shares = np.einsum("esx,sx->es", expected[:, None] - starts, steps) / (steps**2).sum(axis=1)
            strays = np.linalg.norm(starts + shares.clip(0, 1)[..., None] * steps - expected[:, None], axis=2)
            assert strays.min(axis=1).max() < 0.003, (closed, endpoint, bezier)
            assert closed or gaps(expected[[0, -1]], starts).max() < 0.003


def test_conforming_follows_the_ground_as_either_moves_and_passes_under_bridges():
    ground = bpy.data.collections.new("Ground")
    bpy.context.scene.collection.children.link(ground)
    slope = mesh_object("Slope", [(-50, -50, -8), (50, -50, 2), (50, 50, 2), (-50, 50, -8)], [(0, 1, 2, 3)])
    for obj in (slope, boxes("Bridge", ((3, -9, 4), (6, 9, 5)))):
        ground.objects.link(obj)
    curve = line(10)
    lay(curve, bar())
    curve.trackside_style.ground, curve.trackside_style.conform = ground, True
    assert extent(built(curve))[:, 2] == approx((-3, -1), abs=1e-4)
    curve.location.x = 10
    assert extent(built(curve))[:, 2] == approx((-2, 0), abs=1e-4)
    slope.location.z = -1
    assert extent(built(curve))[:, 2] == approx((-3, -1), abs=1e-4)
    curve.location.x = 45
    assert "16 of 33 samples found no ground" in status(curve).warnings[0]


@pytest.mark.parametrize("preset", ["GUARD_RAIL", "WALL", "FENCE", "RAILWAY", "POWER_LINE"])
def test_a_preset_needs_nothing_else_and_makes_its_models_once(preset):
    curve = hairpin()
    bpy.ops.trackside.style_preset(curve=curve.name, preset=preset)
    shown, materials = built(curve), len(bpy.data.materials)
    assert len(shown) > 500 and all(shown.materials) and not status(curve).warnings
    assert len(drawn()) == len(shown), "the models themselves are in no scene"
    bpy.ops.trackside.style_preset(preset=preset, new_curve=True)
    assert len(built(bpy.context.active_object)) > 100 and len(bpy.data.materials) == materials


@pytest.mark.parametrize(
    ("points", "module", "message"),
    [
        ([(0, 0, 0)], bar, '"Path": it has only one point'),
        ([(1, 1, 1)] * 3, bar, '"Path": it has zero length'),
        ([(0, 0, 0), (np.nan, 0, 0)], bar, '"Path": point 2 has a value that is not a finite number'),
        ([(0, 0, 0), (9, 0, 0)], lambda: mesh_object("Nothing", []), 'the module "Nothing" is empty'),
    ],
)
def test_bad_input_to_lay_is_refused_and_leaves_no_trace(points, module, message):
    curve, module = poly(points), module()
    before = snapshot()
    with pytest.raises(RuntimeError, match=message):
        lay(curve, module)
    assert snapshot() == before and not curve.trackside_style.layers


def test_the_geometry_needs_no_blender_data():
    from trackside import TracksideError, spline

    layout = spline.build(spline.preset("fence"), [spline.Spline([(0, 0, 0), (10, 0, 0)])])
    assert layout.instances[0].transforms[:, 0, 3] == approx([0, 2, 4, 6, 8, 10])
    strip = spline.Mesh([(0, 0, 0), (4, 0, 0), (4, 0, 1), (0, 0, 1)], [0], [0, 1, 2, 3])
    style = {"layers": [{"modules": {"sources": [{"source": "strip"}], "fit": "whole"}}]}
    (surface,) = spline.build(
        style, [spline.Spline([(0, 0, 0), (0, 9, 0)])], {"strip": spline.Source([strip])}
    ).surfaces
    positions, normals, _ = surface.vertices()
    assert positions.max(axis=0) == approx((0, 8, 1)) and normals[0] == approx((1, 0, 0))
    with pytest.raises(TracksideError, match="a vertex that does not exist"):
        spline.Mesh([(0, 0, 0)], [0], [0, -1, 2])
    with pytest.raises(TracksideError, match='there is no module named "strip"'):
        spline.build(style, [spline.Spline([(0, 0, 0), (0, 9, 0)])])
