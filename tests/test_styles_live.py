"""Styles follow every edit, and survive what Blender does to their objects."""

import bmesh
import bpy
import numpy as np
import pytest
from PIL import Image
from pytest import approx

from support.scene import depsgraph, drawn, select
from support.styles import bar, boxes, built, extent, lay, line, link, poly, section, status
from tools.in_blender import session
from tools.in_blender.session import addon


@pytest.fixture
def curve():
    curve = line(12)
    lay(curve, bar())
    select(curve)
    return curve


def end(curve):
    return extent(built(curve))[1, 0]


@pytest.fixture
def writes(monkeypatch):
    """The names of the meshes and attributes written so far."""
    meshes, written = addon("scene.meshes"), []
    put = meshes.put
    monkeypatch.setattr(
        meshes, "put", lambda data, name, *rest: (written.append((data.name, name)), put(data, name, *rest))
    )
    return written


@pytest.mark.parametrize("primitive", ["bezier_circle", "nurbs_circle", "nurbs_path", "bezier_curve"])
def test_the_result_lies_on_a_curve_from_the_add_menu(primitive):
    """Those have Path Animation on, which offsets a curve's children."""
    getattr(bpy.ops.curve, f"primitive_{primitive}_add")(radius=20, location=(5, 7, 0))
    curve = bpy.context.object
    sign = link("Sign", parent=curve)
    bpy.context.view_layer.update()
    sign_place = np.array(sign.matrix_world)
    course = np.array([vertex.co for vertex in curve.evaluated_get(depsgraph()).to_mesh().vertices]) + curve.location
    lay(curve, bar())
    bpy.context.view_layer.update()
    shown = built(curve).points.reshape(-1, 3)
    for pick in (np.min, np.max):
        assert pick(shown, axis=0)[:2] == approx(pick(course, axis=0)[:2], abs=0.5)
    assert np.array(sign.matrix_world) == approx(sign_place, abs=1e-4)


@pytest.mark.parametrize("kind", ["CURVE", "CURVES"])
def test_it_follows_edit_mode(kind):
    curve = line(12)
    select(curve)
    bpy.ops.object.convert(target=kind)
    lay(curve, bar())
    bpy.ops.object.mode_set(mode="EDIT")
    getattr(bpy.ops, kind.lower()).select_all(action="SELECT")
    bpy.ops.transform.translate(value=(5, 0, 0))
    assert end(curve) == approx(17) and curve.children[0].bound_box[7][0] == approx(17)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert end(curve) == approx(17)


def test_turning_and_scaling_the_curve_neither_leans_nor_stretches_the_pieces(curve):
    curve.location, curve.scale, curve.rotation_euler = (1, 2, 3), (5 / 3, 3, 3), (0, -np.arcsin(0.6), 0)
    shown = built(curve)
    assert extent(shown) == approx(np.array([(1, 2, 3), (17, 2.2, 16)]), abs=1e-4)
    assert len(section(shown, 0)) == 5 * 4


def test_it_follows_its_settings_and_its_module(curve):
    layer, module = curve.trackside_style.layers[0], bpy.data.objects["Bar"]
    layer.trim_end = 4
    assert end(curve) == approx(8)
    select(module)
    bpy.ops.object.mode_set(mode="EDIT")
    bmesh.ops.scale(edited := bmesh.from_edit_mesh(module.data), vec=(1, 1, 3), verts=edited.verts)
    bmesh.update_edit_mesh(module.data)
    assert extent(built(curve))[1, 2] == approx(3)
    bpy.ops.object.mode_set(mode="OBJECT")
    module.material_slots[0].material = bpy.data.materials.new("New")
    assert set(built(curve).materials) == {"New"}
    boxes("Cap", ((0, 0, 0), (1, 1, 5))).parent = module
    assert extent(built(curve))[1, 2] == approx(5)
    bpy.data.objects.remove(bpy.data.objects["Cap"])
    assert extent(built(curve))[1, 2] == approx(3)
    layer.enabled = False
    assert len(built(curve)) == 0 and [len(child.data.vertices) for child in curve.children] == [0]


def test_only_what_changed_is_written(curve, writes):
    other = line(8, "Other")
    lay(other, bpy.data.objects["Bar"])
    lay(curve, bar("Kerb"))
    writes.clear()
    curve.location.z, bpy.data.objects["Bar"].location.y = 5, 5
    link("Bystander")
    built(curve)
    assert writes == []
    curve.trackside_style.layers[1].side_offset = 1
    built(curve)
    assert writes == [("Path Kerb", "position"), ("Path Kerb", "custom_normal")]


def test_undo_and_redo(curve):
    bpy.ops.ed.undo_push(message="Start")
    curve.data.splines[0].points[1].co.x = 20
    # Blender records a step before it evaluates it, so the step holds the old output.
    bpy.ops.ed.undo_push(message="Move")
    assert end(curve) == approx(20)
    bpy.ops.ed.undo()
    assert end(bpy.data.objects["Path"]) == approx(12)
    bpy.ops.ed.redo()
    assert end(bpy.data.objects["Path"]) == approx(20)
    bpy.data.objects["Path"].trackside_style.layers[0].trim_end = 4
    assert end(bpy.data.objects["Path"]) == approx(16) and len(bpy.data.objects) == 3


def test_renaming_anything(curve):
    output = curve.children[0]
    curve.name, output.name, bpy.data.objects["Bar"].name = "Road", "Mine", "Beam"
    curve.data.splines[0].points[1].co.x = 20
    assert end(curve) == approx(20) and curve.children == (output,)


@pytest.mark.parametrize("with_children", [False, True])
@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_has_output_of_its_own(curve, with_children, linked):
    select(curve, *(curve.children if with_children else ()))
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.data.objects["Path.001"]
    copy.trackside_style.layers[0].trim_end = 4
    assert (end(curve), end(copy)) == approx((12, 8))
    assert len(curve.children) == len(copy.children) == 1 and len(bpy.data.objects) == 5


def test_a_duplicate_of_the_output_alone_is_a_plain_mesh(curve):
    select(curve.children[0])
    bpy.ops.object.duplicate()
    copy = bpy.context.active_object
    curve.trackside_style.layers[0].trim_end = 4
    assert end(curve) == approx(12) and copy.dimensions.x == approx(12) and not any(copy.lock_location)


def test_deleting_the_curve_takes_its_output_and_deleting_the_output_does_not_last(curve):
    select(curve.children[0])
    bpy.ops.object.delete()
    assert end(curve) == approx(12)
    select(curve)
    bpy.ops.object.delete()
    bpy.context.view_layer.update()
    assert bpy.data.objects.keys() == ["Bar"] and bpy.data.meshes.keys() == ["Bar"]


def test_output_moves_with_its_curve_to_another_collection(curve):
    home = bpy.data.collections.new("Home")
    bpy.context.scene.collection.children.link(home)
    home.objects.link(curve)
    bpy.context.scene.collection.objects.unlink(curve)
    assert end(curve) == approx(12) and curve.children[0].users_collection == (home,)


@pytest.mark.parametrize("how", ["open", "append"])
def test_it_is_live_after_loading_and_appending(how, tmp_path, writes):
    curve, path = line(40), str(tmp_path / "styled.blend")
    bpy.ops.trackside.style_preset(curve="Path", preset="POWER_LINE")
    lay(curve, bar())
    count = len(built(curve))
    bpy.ops.wm.save_as_mainfile(filepath=path)
    session.reset()
    writes.clear()
    if how == "open":
        bpy.ops.wm.open_mainfile(filepath=path)
    else:
        bpy.ops.wm.append(directory=f"{path}/Object", filename="Path")
    curve = bpy.data.objects["Path"]
    assert len(built(curve)) == count and writes == [] and not status(curve).error
    assert len(drawn()) == count + 12, "only the artist's own module shows beside it"
    curve.data.splines[0].points[1].co.x = 60
    assert end(curve) == approx(60, abs=0.3)


def test_a_saved_file_shows_the_same_without_the_add_on(curve, tmp_path):
    lay(curve, bar("Post", 0.1), shape="POINT")
    expected = built(curve).points
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "farm.blend"))
    bpy.ops.preferences.addon_disable(module=session.PACKAGE)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "farm.blend"))
        assert np.array_equal(built(bpy.data.objects["Path"]).points, expected)
    finally:
        bpy.ops.preferences.addon_enable(module=session.PACKAGE)


def test_nothing_is_written_during_a_render(curve, writes):
    scene, during = bpy.context.scene, []
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    scene.render.engine, scene.cycles.samples, scene.render.resolution_percentage = "CYCLES", 1, 1
    scene.cycles.use_denoising = False

    def meddle(*_):
        curve.data.splines[0].points[1].co.x = 20
        bpy.context.view_layer.update()
        during.append(list(writes))

    bpy.app.handlers.render_post.append(meddle)
    try:
        bpy.ops.render.render()
    finally:
        bpy.app.handlers.render_post.remove(meddle)
    assert during == [[]]
    assert end(curve) == approx(20)


def _one_point(curve):
    curve.data.splines.clear()
    curve.data.splines.new("POLY")


def _set_point(*values):
    return lambda curve: (curve.data.splines[0].points.foreach_set("co", np.float32(values)), curve.data.update_tag())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (_one_point, "it has only one point"),
        (_set_point(*[1] * 8), "it has zero length"),
        (_set_point(0, 0, 0, 1, np.nan, 0, 0, 1), "point 2 has a value that is not a finite number"),
        (lambda curve: bpy.data.meshes["Bar"].clear_geometry(), 'the module "Bar" is empty'),
        (lambda curve: bpy.data.objects.remove(bpy.data.objects["Bar"]), "no module is chosen"),
        (lambda curve: setattr(curve.trackside_style.layers[0].modules, "gap", -3), "overlaps half"),
        (lambda curve: setattr(curve.trackside_style.layers[0], "scale", (1, 0, 1)), "within 0.0001 of zero"),
    ],
)
def test_a_bad_edit_gives_a_message_and_keeps_the_last_good_result(curve, spoil, message):
    before = built(curve).points
    spoil(curve)
    assert status(curve).error.startswith('"Path": ') and message in status(curve).error
    assert np.array_equal(built(curve).points, before)


def test_mending_the_cause_clears_the_message(curve):
    vertex = bpy.data.meshes["Bar"].vertices[7]
    bpy.data.meshes["Bar"].vertices.foreach_set("co", np.full(24, np.nan, np.float32))
    bpy.data.meshes["Bar"].update()
    assert '"Bar": the position of vertex 0 is not a finite number' in status(curve).error
    bpy.data.meshes["Bar"].vertices.foreach_set("co", np.float32(list(np.ndindex(2, 2, 2))).ravel() * 2)
    vertex.co.z = 2
    assert extent(built(curve))[1] == approx((12, 2, 2)) and not status(curve).error


def test_warnings_name_the_curve_and_the_distance():
    curve = poly([(0, 0, 0), (8, 0, 0), (8, 0, 0), (8, 5.5, 0)], "Verge")
    lay(curve, bar())
    assert status(curve).warnings == [
        '"Verge", at 8.0 m: repeated points were skipped (1)',
        '"Verge", at 8.0 m: pieces are 138% of their length (Bar)',
    ]


@pytest.mark.parametrize("where", ["scene", "view layer"])
def test_working_elsewhere_keeps_the_modifiers_of_a_module(curve, where, tmp_path):
    module, scene = bpy.data.objects["Bar"], bpy.context.scene
    module.modifiers.new("Stack", "ARRAY").relative_offset_displace = (0, 0, 1)
    assert extent(built(curve))[1, 2] == approx(2)
    if where == "scene":
        bpy.context.window.scene = bpy.data.scenes.new("Other")
    else:
        scene.collection.children.link(home := bpy.data.collections.new("Home"))
        for obj in (curve, module):
            home.objects.link(obj)
            scene.collection.objects.unlink(obj)
        built(curve)
        bpy.context.view_layer.layer_collection.children["Home"].exclude = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "away.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "away.blend"))
    curve = bpy.data.objects["Path"]
    curve.trackside_style.layers[0].trim_end = 4
    link("Bystander")
    assert len(curve.children[0].data.polygons) == 3 * 2 * 6
    if where == "scene":
        bpy.context.window.scene = bpy.data.scenes["Scene"]
    else:
        bpy.context.view_layer.layer_collection.children["Home"].exclude = False
    assert extent(built(curve))[1] == approx((8, 0.2, 2))


@pytest.mark.parametrize("action", ["REMOVE", "DOWN"])
def test_a_layer_keeps_its_objects_when_another_goes_or_moves(curve, action):
    lay(curve, bar("Kerb"))
    bpy.data.objects["Path Bar"].hide_render = True
    bpy.data.objects["Path Kerb"].modifiers.new("Mine", "BEVEL")
    curve.trackside_style.active_layers = 0
    bpy.ops.trackside.edit_style_list(rows="LAYERS", action=action)
    found = {obj.data.materials[0].name: (obj.hide_render, len(obj.modifiers)) for obj in curve.children}
    assert found == {"Kerb": (False, 1)} | ({"Bar": (True, 0)} if action == "DOWN" else {})


def test_parenting_a_curve_with_its_output_builds_no_second_one(curve):
    (output,), group = curve.children, link("Group")
    select(group, curve, output)
    bpy.ops.object.parent_set()
    group.location.x = 5
    assert end(curve) == approx(17) and curve.children == (output,) and group.children == (curve,)


def test_a_module_that_was_read_unevaluated_is_not_remembered():
    module, live = bar(), addon("styles.live")
    module.modifiers.new("Stack", "ARRAY").relative_offset_displace = (0, 0, 1)
    here, elsewhere = bpy.context.evaluated_depsgraph_get(), bpy.data.scenes.new("Other").view_layers[0]
    elsewhere.update()
    heights = [live.module_of(module, graph).source.bounds[1][2] for graph in (elsewhere.depsgraph, here)]
    assert heights == approx([1, 2])


def test_an_edit_reads_only_the_curves_that_it_concerns(curve, monkeypatch):
    paint, floor = poly([(0, 20, 0), (20, 20, 0)], "Paint"), boxes("Floor", ((0, 15, -2), (20, 25, -1)))
    bpy.ops.trackside.decals(curve="Paint")
    assert extent(built(paint))[1, 2] == approx(-1 + 0.0176)
    built(curve)
    document, read = addon("styles.document"), []
    original = document.read
    monkeypatch.setattr(document, "read", lambda obj, **rest: (read.append(obj.name), original(obj, **rest))[1])
    bystander = boxes("Bystander", ((50, 50, 0), (51, 51, 1)))
    bystander.location.x, floor.location.z = 5, 0.5
    assert extent(built(paint))[1, 2] == approx(-0.5 + 0.0176)
    bystander.location = (-49, -30.5, -1)
    assert extent(built(paint))[1, 2] == approx(0.0176)
    bpy.data.objects.remove(bystander)
    assert extent(built(paint))[1, 2] == approx(-0.5 + 0.0176) and read == []
    bpy.data.objects["Bar"].scale.z = 2
    assert extent(built(curve))[1, 2] == approx(2) and read == ["Path"]
    floor.hide_render = True
    assert extent(built(paint))[1, 2] == approx(0.0176) and read == ["Path"]


@pytest.mark.parametrize("how", ["point", "hook", "scale"])
def test_an_animated_curve_bends_its_output_in_each_frame_of_a_render(curve, how, tmp_path):
    scene, ends = bpy.context.scene, []
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.location, scene.camera.data.type, scene.camera.data.ortho_scale = (16, 0.1, 9), "ORTHO", 32
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x, scene.render.resolution_y, scene.render.film_transparent = 32, 4, True
    scene.render.filepath, scene.frame_end = str(tmp_path / "frame"), 2
    curve.trackside_style.layers[0].scale.y, curve.trackside_style.layers[0].side_offset = 20, -2
    owner, name, values = curve.data.splines[0].points[1], "co", (12, 24)
    if how == "hook":
        hook = curve.modifiers.new("Hook", "HOOK")
        owner, name, values = link("Handle"), "location", (0, 12)
        hook.object = owner
        hook.vertex_indices_set([1])
    elif how == "scale":
        owner, name, values = curve, "scale", (1, 2)
    for frame, value in zip((2, 1), values[::-1], strict=True):
        getattr(owner, name)[0] = value
        owner.keyframe_insert(name, frame=frame)
    assert end(curve) == approx(12) and scene.render.use_lock_interface

    def count(*_):
        ends.append(len(curve.children[0].data.polygons) // 6)

    bpy.app.handlers.render_post.append(count)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        bpy.app.handlers.render_post.remove(count)
    covered = [(np.array(Image.open(path))[1:3, :, 3].max(axis=0) > 0).sum() for path in sorted(tmp_path.iterdir())]
    assert ends == [3, 6] and covered == approx([12, 24], abs=1)
    assert end(curve) == approx(12)
    scene.frame_set(2)
    assert end(curve) == approx(24) and len(built(curve)) == 6 * 12
