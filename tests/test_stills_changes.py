"""Which changes to a scene outdate its stills."""

import bpy
import numpy as np
import pytest
from PIL import Image

from support.levels import HARBOUR
from support.scene import DATA, import_conformance, import_track, select
from support.stills import add_camera, ground, pixels, render_stills
from support.styles import line
from tools.in_blender.session import addon


def prints():
    """The fingerprint of each season, or of the only view layer."""
    scene, quality = bpy.context.scene, addon("stills.quality").QUALITIES["DRAFT"]
    bpy.context.view_layer.update()
    own = addon("stills.fingerprint").Fingerprints(scene, bpy.context.view_layer, "CYCLES", quality, 0)
    layers = addon("scene.seasons").layers(scene).values() or [bpy.context.view_layer]
    return {layer.name: own.of(scene.objects["Shot"], layer) for layer in layers}


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def test_resume_refuses_and_update_renders_after_an_edit(tmp_path):
    ground(), add_camera("A"), add_camera("B")
    render_stills(tmp_path)
    before = pixels(tmp_path / "a_afternoon.png")
    (tmp_path / "b_afternoon.png").unlink()
    bpy.ops.mesh.primitive_cube_add(size=8, location=(0, 0, 2))
    with pytest.raises(RuntimeError, match=r"a_afternoon\.png exists, and the scene has changed since. Choose Update"):
        render_stills(tmp_path, existing="RESUME")
    assert not (tmp_path / "b_afternoon.png").exists()
    render_stills(tmp_path, existing="UPDATE")
    assert np.abs(pixels(tmp_path / "a_afternoon.png") - before).mean() > 5

    written = (tmp_path / "a_afternoon.png").stat().st_mtime_ns
    reopen(tmp_path / "scene.blend")
    render_stills(tmp_path, existing="RESUME")
    assert (tmp_path / "a_afternoon.png").stat().st_mtime_ns == written


def test_every_kind_of_edit_changes_the_fingerprint(tmp_path):
    import_track(DATA / "kart")
    scene, data, camera = bpy.context.scene, bpy.data, add_camera()
    bpy.ops.trackside.set_light()
    plane, curve = ground(), line(12)
    scatter = next(obj for obj in scene.objects if addon("scene.scatters").model_of(obj))
    model = addon("scene.scatters").model_of(scatter)
    material, inputs = model.data.materials[0], addon("nodes.modifiers")
    nodes, group = material.node_tree.nodes, plane.vertex_groups.new()
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    picture = next(node for node in nodes if node.type == "TEX_IMAGE")
    ramp, sky = nodes.new("ShaderNodeValToRGB"), scene.world.node_tree.nodes["Group"]

    def paint(colour):
        Image.new("RGB", (2, 2), colour).save(tmp_path / "mine.png")

    def first_key():
        return plane.animation_data.action.layers[0].strips[0].channelbags[0].fcurves[0].keyframe_points[0]

    def move_in_edit_mode():
        select(plane)
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.transform.translate(value=(0, 0, 1))

    paint("red")
    edits = [
        (plane, "location", (0, 0, 1)),
        (plane, "visible_shadow", False),
        (plane.data.vertices[0], "co", (1, 2, 3)),
        lambda: setattr(plane.data.uv_layers[0].uv[0], "vector", (0.5, 0.5)),
        plane.data.shade_smooth,
        lambda: plane.data.materials.append(material),
        lambda: plane.modifiers.new("Lift", "DISPLACE"),
        lambda: setattr(plane.modifiers[0], "strength", 3),
        lambda: setattr(plane.modifiers[0], "show_render", False),
        lambda: group.add([0], 0.5, "REPLACE"),
        plane.shape_key_add,
        lambda: setattr(plane.shape_key_add().data[0], "co", (3, 2, 1)),
        lambda: setattr(plane.data.shape_keys.key_blocks[1].data[0], "co", (4, 2, 1)),
        lambda: plane.__setitem__("wear", 0.5),
        lambda: plane.keyframe_insert("location", index=0),
        (plane, "location", (0, 5, 1)),
        lambda: setattr(first_key(), "co", (1, 4)),
        (scene, "frame_current", 9),
        (curve.data.splines[0].points[0], "tilt", 1),
        (scatter.data.vertices[0], "co", (1, 2, 3)),
        (model.data.vertices[0], "co", (1, 2, 3)),
        (shader.inputs["Metallic"], "default_value", 0.7),
        (shader.inputs["Coat Tint"], "default_value", (1, 0, 0, 1)),
        lambda: material.node_tree.links.new(ramp.outputs[0], shader.inputs["Coat Tint"]),
        (ramp.color_ramp.elements[0], "position", 0.3),
        (picture, "interpolation", "Closest"),
        (picture, "mute", True),
        (picture.image.colorspace_settings, "name", "Non-Color"),
        lambda: picture.image.pixels.__setitem__(0, 0.123),
        lambda: setattr(picture, "image", data.images.load(str(tmp_path / "mine.png"))),
        lambda: paint("blue"),
        lambda: inputs.set_input(scatter.modifiers[0], "Model", plane),
        (scatter, "hide_render", True),
        (data.lights["Sun: Summer"], "energy", 9),
        (sky.inputs["Cloud Cover"], "default_value", 0.9),
        (sky.node_tree.nodes["Background"].inputs[1], "default_value", 2),
        (scene.view_settings, "exposure", 1),
        (scene.render, "film_transparent", True),
        (scene.cycles, "diffuse_bounces", 1),
        (bpy.context.view_layer, "material_override", material),
        (camera.data.dof, "use_dof", True),
        (bpy.context.view_layer.layer_collection.children[0], "holdout", True),
        (scene.collection.children[0], "hide_render", True),
        move_in_edit_mode,
    ]
    seen = [prints()]
    for edit in edits:
        edit() if callable(edit) else setattr(*edit)
        seen.append(prints())
        assert seen[-1] not in seen[:-1], edit


@pytest.mark.parametrize("track", ["forza", "level", "kart"])
def test_what_no_still_shows_leaves_the_fingerprint(tmp_path, track):
    def build():
        import_conformance() if track == "forza" else import_track(HARBOUR if track == "level" else DATA / "kart")
        bpy.ops.trackside.set_light(time_of_day="GAME" if track == "kart" else "NOON")
        bpy.ops.trackside.style_preset(curve=line(12).name, preset="FENCE")
        add_camera()
        return ground()

    plane, scene = build(), bpy.context.scene
    before = prints()
    add_camera("Other").location.x = 5
    select(plane)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    assert prints() == before
    bpy.ops.object.mode_set(mode="OBJECT")
    plane.hide_set(True)
    next(obj for obj in bpy.context.visible_objects if "trackside_look" in obj).hide_set(True)
    material = bpy.data.materials[0]
    material.name, material.node_tree.nodes[0].location = "Renamed", (7, 7)
    scene.cycles.samples, scene.render.filepath, scene.render.threads_mode = 3, "//mine", "FIXED"
    scene.trackside_stills.samples = 5
    for season in addon("scene.seasons").available(scene):
        addon("scene.seasons").show(scene, bpy.context.window, season)
        assert prints() == before
    reopen(tmp_path / "scene.blend")
    assert prints() == before
    bpy.ops.wm.read_homefile(use_empty=True)
    build()
    assert prints() == before, "a script that builds the scene anew can resume"


def test_an_edit_outdates_only_the_seasons_that_show_it():
    import_conformance(texture_limit=0, seasons={"SUMMER", "WINTER"})
    add_camera()
    bpy.ops.trackside.set_light()
    before = prints()
    only_winter = next(obj for obj in bpy.context.scene.objects if obj.get("trackside_seasons") == 0b1000)
    only_winter.visible_shadow = not only_winter.visible_shadow
    assert [season for season, now in prints().items() if now != before[season]] == ["Winter"]
