"""What the artist does to a style's output, and to its layers, is kept."""

import sys

import bpy
import numpy as np
import pytest
from PIL import Image

from support.scene import DATA, select
from support.styles import boxes, built, extent, lay, line, link, status
from tools.in_blender.session import addon


def panel_fence(length=40):
    lay(curve := line(length), boxes("Panel", ((0, -0.1, 0), (4, 0.1, 1.7))))
    built(curve)
    return curve


def edit(curve):
    (output,) = curve.children
    output.name, output.visible_shadow, output["asset"] = "North Wall", False, "north"
    output.data.materials.clear()
    output.data.materials.append(bpy.data.materials.new("Rust"))
    output.modifiers.new("Soft", "WELD")
    bpy.context.scene.collection.children.link(extra := bpy.data.collections.new("Extra"))
    extra.objects.link(output)
    built(curve)


def assert_edited(curve):
    assert set(built(curve).materials) == {"Rust"} and curve.children
    for output in curve.children:
        assert (output.visible_shadow, output["asset"], "Soft" in output.modifiers) == (False, "north", True)
        assert {home.name for home in output.users_collection} == {"Scene Collection", "Extra"}


def lengthen(curve, tmp_path):
    curve.data.splines[0].points[1].co.x = 60


def switch_off_and_on(curve, tmp_path):
    curve.trackside_style.layers[0].enabled = False
    assert not len(built(curve)) and curve.children[0].hide_viewport
    curve.trackside_style.layers[0].enabled = True


def paste(curve, tmp_path):
    bpy.ops.trackside.copy_style(curve=curve.name)
    bpy.ops.trackside.paste_style(curve=curve.name)


def load(curve, tmp_path):
    bpy.ops.trackside.save_style(curve=curve.name, filepath=str(tmp_path / "a.json"))
    bpy.ops.trackside.load_style(curve=curve.name, filepath=str(tmp_path / "a.json"))


@pytest.mark.parametrize("change", [lengthen, switch_off_and_on, paste, load])
def test_an_output_keeps_what_the_artist_gave_it(change, tmp_path):
    edit(curve := panel_fence())
    change(curve, tmp_path)
    assert_edited(curve)
    assert [child.name for child in curve.children] == ["North Wall"]


@pytest.mark.parametrize("how", ["duplicate", "split"])
def test_a_copy_of_a_curve_has_copies_of_its_outputs(how):
    edit(curve := panel_fence())
    select(curve)
    if how == "duplicate":
        bpy.ops.object.duplicate()
    else:
        bpy.ops.trackside.split_curve(curve=curve.name, distance=20)
    (other,) = (obj for obj in bpy.data.objects if obj.type == "CURVE" and obj != curve)
    for own in (curve, other):
        assert_edited(own)
    assert curve.children[0].data != other.children[0].data


def test_the_layers_material_replaces_the_one_in_the_slot():
    edit(curve := panel_fence())
    curve.trackside_style.layers[0].material = bpy.data.materials.new("Paint")
    assert set(built(curve).materials) == {"Paint"}


def test_hiding_the_curve_hides_its_output():
    curve = panel_fence()
    (output,) = curve.children
    for is_hidden in (True, False):
        curve.hide_set(is_hidden)
        bpy.context.view_layer.update()
        assert output.hide_get() == is_hidden
    for name in ("hide_render", "hide_viewport"):
        for is_hidden in (True, False):
            setattr(curve, name, is_hidden)
            bpy.context.view_layer.update()
            assert getattr(output, name) == is_hidden


def test_an_output_saved_by_version_1_keeps_a_new_material():
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "saved/version_1.blend"), load_ui=False)
    built(fence := bpy.data.objects["Fence"])
    fence.children[0].data.materials.clear()
    fence.children[0].data.materials.append(bpy.data.materials.new("Rust"))
    fence.data.splines[0].points[1].co.x = 20
    assert set(built(fence).materials) == {"Rust"}


def names(curve):
    return [layer.name for layer in curve.trackside_style.layers]


def test_a_preset_replaces_only_layers_that_are_as_a_preset_made_them():
    bpy.ops.trackside.style_preset(curve=(plain := line(40, "Plain")).name, preset="WALL")
    of_wall = names(plain)
    presets = bpy.ops.trackside.style_preset.get_rna_type().properties["preset"].enum_items
    curve = panel_fence()
    for preset in (*(own.identifier for own in presets if not own.identifier.startswith("BARRIER")), "WALL"):
        bpy.ops.trackside.style_preset(curve=curve.name, preset=preset)
    assert names(curve) == ["Panel", *of_wall]
    plain.trackside_style.layers[0].side_offset = 2
    bpy.ops.trackside.style_preset(curve=plain.name, preset="WALL")
    assert names(plain) == of_wall * 2


def test_barrier_opening_opens_the_barrier_that_is_there():
    curve = panel_fence()
    bpy.ops.trackside.style_preset(curve=curve.name, preset="BARRIER_OPENING")
    across = line(20, "Across")
    across.location, across.rotation_euler.z = (20, -10, 0), np.pi / 2
    lay(across, bpy.data.objects["Panel"], cuts=True)
    shown = built(curve)
    assert names(curve) == ["Panel"] and shown.points[..., 2].max() == pytest.approx(1.7)
    assert not ((shown.points[..., 0].min(axis=1) < 20.5) & (shown.points[..., 0].max(axis=1) > 19.5)).any()


def test_hooks_and_shape_keys_move_the_barrier():
    curve = panel_fence()
    hook = curve.modifiers.new("Hook", "HOOK")
    hook.object, hook.use_apply_on_spline = link("Handle"), True
    hook.vertex_indices_set([1])
    hook.object.location.x = 20
    assert extent(built(curve))[1][0] == pytest.approx(60, abs=1e-3)
    curve.modifiers.clear()
    curve.shape_key_add()
    key = curve.shape_key_add()
    key.data[1].co.x, key.value = 80, 0.25
    assert extent(built(curve))[1][0] == pytest.approx(50, abs=1e-3)


@pytest.mark.skipif(sys.platform != "linux", reason="it fills the disk with a limit of Linux's")
@pytest.mark.parametrize(("operator", "name"), [("save_style", "a.json"), ("export_mask", "a.png")])
def test_a_full_disk_leaves_the_old_file(operator, name, tmp_path):
    import resource

    options = {"curve": panel_fence().name, "filepath": str(tmp_path / name)}
    (tmp_path / name).write_bytes(b"the old file")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(RuntimeError, match="cannot be written"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
            getattr(bpy.ops.trackside, operator)(**options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(name, b"the old file")]


@pytest.mark.parametrize(
    ("paper", "ink"),
    [((255,) * 4, (0, 0, 0, 255)), ((255, 255, 255, 0), (0, 0, 0, 255)), ((240, 230, 200, 255), (200, 30, 30, 255))],
)
def test_a_mask_is_traced_in_any_colour_on_any_plain_ground(paper, ink, tmp_path):
    pixels = np.full((256, 256, 4), paper, np.uint8)
    pixels[62:66] = ink
    Image.fromarray(pixels).save(tmp_path / "drawing.png")
    bpy.ops.trackside.import_mask(filepath=str(tmp_path / "drawing.png"), rectangle=(-128, -128, 128, 128))
    (spline,) = bpy.context.object.data.splines
    assert all(abs(point.co.y - 64) < 1.5 for point in spline.points)


def lines_on_a_floor(*names):
    floor = boxes("Floor", ((-99, -99, -2), (99, 99, -1)))
    for row, name in enumerate(names):
        (curve := line(20, name)).location.y = 9 * row
        bpy.ops.trackside.style_preset(curve=curve.name, preset="SOLID_LINE")
    bpy.context.view_layer.update()
    return floor, *(bpy.data.objects[name] for name in names)


def test_a_layer_that_a_script_removes_leaves_the_other_curves_live():
    floor, emptied, other = lines_on_a_floor("0", "A")
    emptied.trackside_style.layers.remove(0)
    floor.location.z = 0.5
    assert extent(built(other))[0, 2] == pytest.approx(-0.5 + 0.0176, abs=2e-3) and not len(built(emptied))


def test_a_decal_takes_its_width_from_its_materials_new_picture():
    _, curve = lines_on_a_floor("A")
    (component,) = curve.trackside_style.layers[0].decals.components
    component.width = 0
    (node,) = (node for node in component.material.node_tree.nodes if node.type == "TEX_IMAGE")
    widths = []
    for size in ((8, 8), (8, 32)):
        node.image = bpy.data.images.new("Picture", *size)
        widths.append(np.ptp(extent(built(curve))[:, 1]))
    assert max(widths) / min(widths) == pytest.approx(4, rel=0.01)


def test_too_many_cameras_and_a_broken_point_are_refused_plainly():
    curve = line(50_000)
    with pytest.raises(RuntimeError, match=r"gives 5,000,\d+ cameras, and the limit is 1,000"):
        bpy.ops.trackside.cameras_along_curve(curve=curve.name, spacing=0.01)
    curve.data.splines[0].points[1].co.x = np.nan
    with pytest.raises(RuntimeError, match="one of its points is not a number"):
        bpy.ops.trackside.cameras_along_curve(curve=curve.name)


def test_a_slip_in_scale_that_needs_too_much_memory_keeps_the_last_result(monkeypatch):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=10, y_subdivisions=10, size=4)
    grid = bpy.context.object
    layer, before = lay(curve := line(400), grid), built(curve).points
    monkeypatch.setattr(addon("preferences"), "memory_limit", lambda: 16 * 2**20)
    # 2,000 pieces of 400 corners, whose positions, indices, UVs and normals alone are over the limit.
    layer.scale[0] = 0.05
    assert np.array_equal(built(curve).points, before) and "the limit is 16 MB" in status(curve).error

    monkeypatch.undo()
    layer.side_offset = 1
    bpy.context.view_layer.update()
    assert sum(len(child.data.polygons) for child in curve.children) == 200_000
    monkeypatch.setattr(addon("preferences"), "memory_limit", lambda: 16 * 2**20)
    layer.side_offset = 2
    bpy.context.view_layer.update()
    assert not status(curve).error


def test_a_material_stays_on_the_output_of_a_module_that_has_none():
    bpy.ops.mesh.primitive_cube_add()
    lay(curve := line(40), bpy.context.object)
    built(curve)
    curve.children[0].data.materials.append(bpy.data.materials.new("Rust"))
    lengthen(curve, None)
    assert set(built(curve).materials) == {"Rust"}


def test_an_output_keeps_its_changes_through_another_shape():
    edit(curve := panel_fence())
    modules = curve.trackside_style.layers[0].modules
    curve.children[0].modifiers["Soft"].show_viewport = False
    before = built(curve).points
    for shape in ("RIGID", "BEND"):
        modules.shape = shape
        assert len(built(curve).points) == len(before) and [child.name for child in curve.children] == ["North Wall"]
    assert_edited(curve)
    assert len(curve.children[0].modifiers) == 1


def test_switching_a_layer_off_spares_a_linked_copy_and_is_copied_with_the_curve():
    edit(curve := panel_fence())
    select(curve.children[0])
    bpy.ops.object.duplicate(linked=True)
    (copy,) = bpy.context.selected_objects
    built(curve)
    copy.parent = None
    curve.trackside_style.layers[0].enabled = False
    assert not len(built(curve)) and len(copy.data.vertices) == 10 * 8

    select(curve)
    bpy.ops.object.duplicate()
    (other,) = (obj for obj in bpy.data.objects if obj.type == "CURVE" and obj != curve)
    built(other)
    other.trackside_style.layers[0].enabled = True
    assert_edited(other)


def test_new_outputs_of_a_hidden_curve_are_hidden():
    curve = panel_fence()
    curve.hide_set(True)
    bpy.context.view_layer.update()
    curve.data.splines[0].points[1].co.x = 4000
    bpy.context.view_layer.update()
    assert len(curve.children) > 1 and all(child.hide_get() for child in curve.children)


def rename(output):
    output.name = "North Wall"


def drop_shadow(output):
    output.visible_shadow = False


def collect(output):
    bpy.data.collections.new("Export").objects.link(output)


@pytest.mark.parametrize("change", [rename, drop_shadow, collect])
def test_a_preset_neither_removes_nor_doubles_a_layer_whose_output_was_changed(change):
    curve = line(40)
    bpy.ops.trackside.style_preset(curve=curve.name, preset="WALL")
    change(output := curve.children[0])
    bpy.ops.trackside.style_preset(curve=curve.name, preset="WALL")
    assert curve.children == (output,)
    bpy.ops.trackside.style_preset(curve=curve.name, preset="FENCE")
    assert output in curve.children and len(curve.children) > 1


def test_the_far_parts_of_a_long_curve_keep_their_changes_while_it_is_short():
    curve = panel_fence(2000)
    far = max(curve.children, key=lambda output: output.location.x)
    far.name, far.pass_index, far.material_slots[0].material = "Far", 7, bpy.data.materials.new("Rust")
    curve.data.splines[0].points[1].co.x = 40
    assert len(built(curve)) == 10 * 12
    curve.data.splines[0].points[1].co.x = 2000
    shown, far = built(curve), bpy.data.objects["Far"]
    assert len(shown) == 500 * 12 and far.pass_index == 7 and not far.hide_render
    assert shown.materials[shown.points[:, 0, 0].argmax()] == "Rust"
