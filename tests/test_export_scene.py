"""File > Export > Track Scene, judged by what Blender's importers make of its files."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest
from PIL import Image

from support import command
from support.exports import COUNT, SWATCHES, assert_same_triangles, assert_valid, document, swatch_track, swatches_seen
from support.forza import Material, Model, Record, Track, quad
from support.scene import drawn, hosts, import_conformance, import_track, origin, select, snapshot
from support.stills import add_camera, ground, plain_render
from support.styles import bar, line, poly
from tools.in_blender import session
from tools.in_blender.session import addon

FORMATS = ("glb", "fbx", "usdc")
BEND = (6790, -8160, 6850, -8100)


def export(path, **options):
    assert bpy.ops.export_scene.trackside(filepath=str(path), **{"ground_size": 256} | options) == {"FINISHED"}
    return path


def read_back(path):
    session.reset()
    operators = bpy.ops
    readers = {
        ".glb": operators.import_scene.gltf,
        ".fbx": operators.import_scene.fbx,
        ".usdc": operators.wm.usd_import,
    }
    assert readers[path.suffix](filepath=str(path)) == {"FINISHED"}
    return drawn().points


def state():
    window = bpy.context.window
    return snapshot(), bpy.data.scenes.keys(), window.scene, window.view_layer, bpy.context.selected_objects


def overcast_picture(path, target):
    """Means over blocks of pixels, from 0 to 1."""
    scene = bpy.context.scene
    scene.world, scene.view_settings.view_transform = bpy.data.worlds.new("Overcast"), "Standard"
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    scene.camera, scene.cycles.transparent_max_bounces = (
        add_camera(eye=np.add(target, (14, -16, 12)), target=target),
        64,
    )
    return plain_render(path, bpy.context.view_layer.name, size=(64, 48)).reshape(6, 8, 8, 8, 3).mean((1, 3)) / 255


def test_an_edited_scene_comes_back_with_its_triangles_and_its_look(sample, tmp_path):
    import_track(sample[0], region=BEND, seasons={"SUMMER", "WINTER"}, lod=1, texture_limit=32)
    wall = next(host for host in hosts("bar_retaining_wall") if host.visible_get())
    target = drawn(only=lambda obj: obj == wall).points.mean((0, 1)) - origin()
    bpy.ops.trackside.relay(source=wall.name)
    bpy.ops.trackside.style_preset(curve=poly([target, np.add(target, (40, 0, 0))]).name, preset="POWER_LINE")
    bar().location = np.add(target, (0, 0, 3))
    bpy.context.view_layer.update()
    wanted, zero, before = drawn("Winter").points - origin(), origin(), state()
    files = [export(tmp_path / f"out/scene.{form}", season="WINTER") for form in FORMATS]
    assert state() == before
    assert sorted(path.name for path in files[0].parent.iterdir()) == [*sorted(f.name for f in files), "scene_textures"]
    assert_valid(files[0])
    assert [node["extras"] for node in document(files[0])["nodes"] if "extras" in node] == [
        {"trackside_origin": list(zero)}
    ]
    bpy.context.window.view_layer = bpy.context.scene.view_layers["Winter"]
    original = overcast_picture(tmp_path / "a.png", target)
    for file in files:
        assert_same_triangles(wanted, read_back(file), most=1000)
        assert len(bpy.data.meshes) < len(bpy.data.objects) / 2, "repeats share a mesh"
        assert np.abs(overcast_picture(tmp_path / "a.png", target) - original).mean() < 0.03, file.name


@pytest.mark.parametrize("form", FORMATS)
def test_each_placement_has_its_tint_and_its_glow(form, tmp_path):
    import_track(swatch_track(tmp_path / "game"), region=(-50, -50, 50, 50), seasons={"SUMMER"})
    addon("nodes.settings").set_value("Emission", 0.5)
    zero = origin()
    read_back(export(tmp_path / f"a.{form}"))
    seen = swatches_seen(tmp_path, zero)
    assert seen["colour"] == pytest.approx(np.tile(SWATCHES["colour"], (2, 1)), abs=0.015 if form == "glb" else 0.03)
    assert seen["emission"][:COUNT] == pytest.approx(0.5 * SWATCHES["emission"], abs=0.02)


def test_sheared_and_mirrored_placements_keep_their_triangles(tmp_path):
    import_conformance(seasons={"AUTUMN"})
    wanted = drawn().points - origin()
    for file in [export(tmp_path / f"a.{form}") for form in FORMATS]:
        assert_same_triangles(wanted, read_back(file))


def test_copies_of_a_scatter_go_out_mirrored_and_under_any_name(tmp_path):
    track = Track()
    stem = track.template("post", Model([quad(Material("diff1"))]))
    track.place(stem, [Record((3 * k, k, 0)) for k in range(12)])
    import_track(track.write(tmp_path / "game"), region=(-50, -50, 50, 50), seasons={"SUMMER"})
    (scatter,) = (obj for obj in bpy.context.scene.objects if obj.modifiers)
    scatter.name, scatter.scale.x, scatter.rotation_euler = "3 Pfähle", -2, (0.3, 1.5706, 1)
    scatter["height"], scatter["broken"] = 1.5, float("nan")
    wanted = drawn().points - origin()
    for file in [
        export(tmp_path / "hairpin v1.2", format=form.upper()).with_name(f"hairpin v1.2.{form}") for form in FORMATS
    ]:
        assert np.sort(read_back(file).mean(1), axis=0) == pytest.approx(np.sort(wanted.mean(1), axis=0), abs=1e-3)
        assert [obj["height"] for obj in bpy.data.objects if "height" in obj] == [1.5] * 12, file.name
        assert len(bpy.data.meshes) == 1


@pytest.mark.parametrize("form", FORMATS)
def test_a_matt_surface_reflects_as_little_as_it_did(form, tmp_path):
    def reflected():
        (surface,) = (
            node for each in bpy.data.materials for node in each.node_tree.nodes if node.type == "BSDF_PRINCIPLED"
        )
        ior, level = (surface.inputs[name].default_value for name in ("IOR", "Specular IOR Level"))
        return 2 * level * ((ior - 1) / (ior + 1)) ** 2

    track = Track()
    track.terrain(Model([quad(Material("ocean_vista"))]))
    import_track(track.write(tmp_path / "game"), region=(-50, -50, 50, 50), seasons={"SUMMER"})
    read_back(export(tmp_path / f"a.{form}"))
    assert reflected() == pytest.approx((0.33 / 2.33) ** 2, rel=0.01)


def test_usd_has_collision_boxes_as_guides(tmp_path):
    bpy.ops.trackside.style_preset(preset="WALL", new_curve=True)
    bpy.context.active_object.trackside_style.layers[0].collision = True
    count, file = len(drawn()), export(tmp_path / "a.usdc")
    assert len(read_back(file)) == count
    from pxr import Usd, UsdPhysics

    stage = Usd.Stage.Open(str(file))
    boxes = [prim for prim in stage.Traverse() if prim.HasAPI(UsdPhysics.CollisionAPI)]
    assert boxes and all(box.GetParent().GetName().startswith("UCX_") for box in boxes)


def test_what_has_no_mesh_is_named_in_a_warning(tmp_path, capfd):
    bpy.ops.trackside.style_preset(preset="FENCE", new_curve=True)
    export(tmp_path / "a.glb")
    assert "do not go out" not in capfd.readouterr().out
    hair = bpy.data.hair_curves.new("Hair")
    hair.add_curves([3])
    for name, data in (("Fur", hair), ("Smoke", bpy.data.volumes.new("Smoke"))):
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, data))
    export(tmp_path / "a.glb")
    assert "do not go out: Fur, Smoke" in capfd.readouterr().out


def test_a_tree_is_one_mesh_with_cut_out_leaves(tmp_path):
    session.write_sample(tmp_path / "plaza", "trees", 0.05)
    import_track(tmp_path / "plaza")
    count, file = len(drawn()), export(tmp_path / "a.glb")
    assert not bpy.context.scene["trackside_realize_crown"] and len(drawn()) == count
    assert_valid(file)
    content = document(file)
    assert {each.get("alphaMode") for each in content["materials"] if "Leaves" in each["name"]} == {"MASK"}
    assert len(content["nodes"]) < 200 and len(read_back(file)) == count


def test_a_material_that_the_artist_made_or_changed_is_left_to_blender(tmp_path):
    import_track(swatch_track(tmp_path / "game"), region=(-50, -50, 50, 50), seasons={"SUMMER"})
    changed = hosts()[0].material_slots[0].material
    for material, colour in ((changed, (0.1, 0.2, 0.3, 1)), (bar("Mine").data.materials[0], (0.4, 0.5, 0.6, 1))):
        if not material.node_tree:
            material.use_nodes = True
        socket = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"]
        for link in socket.links:
            material.node_tree.links.remove(link)
        socket.default_value = colour
    written = {own["name"]: own["pbrMetallicRoughness"] for own in document(export(tmp_path / "a.glb"))["materials"]}
    assert written[changed.name]["baseColorFactor"] == pytest.approx((0.1, 0.2, 0.3, 1))
    assert written["Mine"]["baseColorFactor"] == pytest.approx((0.4, 0.5, 0.6, 1))


@pytest.mark.parametrize("form", FORMATS)
def test_the_artists_pictures_go_out_when_they_share_a_name_or_have_no_file(form, tmp_path):
    colours = {"Red": (1, 0, 0), "Green": (0, 1, 0), "Packed": (1, 1, 0), "Painted": (0, 0, 1)}
    for name, colour in colours.items():
        if name == "Painted":
            (image := bpy.data.images.new(name, 2, 2)).pixels = (*colour, 1) * 4
        else:
            (tmp_path / name).mkdir()
            Image.new("RGB", (2, 2), tuple(255 * part for part in colour)).save(tmp_path / name / "diffuse.png")
            image = bpy.data.images.load(str(tmp_path / name / "diffuse.png"))
        if name == "Packed":
            image.pack()
        ground().data.materials.append(material := bpy.data.materials.new(name))
        if not material.node_tree:
            material.use_nodes = True
        nodes = material.node_tree.nodes
        (node := nodes.new("ShaderNodeTexImage")).image = image
        material.node_tree.links.new(node.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])

    def images():
        return [(own.filepath, own.source, own.is_dirty, own.file_format, own.pixels[:]) for own in bpy.data.images]

    before, file = images(), export(tmp_path / f"out/a.{form}")
    assert images() == before
    read_back(file)
    for name, colour in colours.items():
        (node,) = (node for node in bpy.data.materials[name].node_tree.nodes if node.type == "TEX_IMAGE")
        assert node.image.pixels[:3] == pytest.approx(colour), name


@pytest.mark.parametrize("form", FORMATS)
def test_a_shape_key_goes_out_as_it_is_set_and_the_open_file_can_be_saved(form, tmp_path):
    (floor := ground(2)).shape_key_add()
    (key := floor.shape_key_add()).value = 0.5
    for point in key.data:
        point.co.z = 4
    file = export(tmp_path / f"a.{form}")
    assert len(bpy.data.shape_keys) == 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert read_back(file)[..., 2] == pytest.approx(2)


def test_what_an_instanced_collection_does_not_render_stays_out(tmp_path):
    kit, cutters = bpy.data.collections.new("Kit"), bpy.data.collections.new("Cutters")
    kit.children.link(cutters)
    for height, home in enumerate((kit, kit, cutters)):
        (part := ground(2)).location.z, part.hide_render = height, height == 1
        bpy.context.scene.collection.objects.unlink(part)
        home.objects.link(part)
    cutters.hide_render = True
    bpy.ops.object.collection_instance_add(collection="Kit")
    assert read_back(export(tmp_path / "a.glb"))[..., 2] == pytest.approx(np.zeros((2, 3)), abs=1e-6)


def test_usd_is_refused_before_a_full_disk_can_crash_blender(monkeypatch, tmp_path):
    bpy.ops.mesh.primitive_monkey_add()
    earlier = export(tmp_path / "a.usdc").read_bytes()
    usage = shutil.disk_usage(tmp_path)._replace(free=2 * len(earlier))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(RuntimeError, match="the disk has less room"):
        export(tmp_path / "a.usdc")
    assert command.files_in(tmp_path) == {"a.usdc": earlier}


def test_a_preset_has_its_colour(tmp_path):
    bpy.ops.trackside.style_preset(curve=line(20).name, preset="FENCE")
    colours = {f"M_{own.name.replace(' ', '_')}": own.diffuse_color[:] for own in bpy.data.materials}
    for written in document(export(tmp_path / "a.glb"))["materials"]:
        assert written["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx(colours[written["name"]], rel=0.03)


def test_what_is_hidden_stays_out_and_a_selected_curve_brings_its_output(tmp_path):
    bars = {name: bar(name) for name in ("Shown", "Eye", "Viewport", "Render", "Collected")}
    bars["Eye"].hide_set(True)
    bars["Viewport"].hide_viewport = bars["Render"].hide_render = True
    bpy.context.scene.collection.objects.unlink(bars["Collected"])
    bpy.context.scene.collection.children.link(collection := bpy.data.collections.new("Off"))
    collection.objects.link(bars["Collected"])
    collection.hide_render = True
    bpy.ops.trackside.style_preset(curve=(curve := line(20)).name, preset="FENCE")
    bpy.ops.trackside.set_light()

    def owners(**options):
        nodes = document(export(tmp_path / "a.glb", **options))["nodes"]
        return {node["name"].split("_")[0] for node in nodes if "children" not in node}

    assert owners() == {"Shown", "Path"}
    select(curve)
    assert owners(use_selection=True) == {"Path"}


@pytest.mark.parametrize("season", ["ACTIVE", "WINTER"])
def test_a_collection_whose_eye_is_closed_stays_out(season, tmp_path):
    import_conformance(seasons={"SUMMER", "WINTER"})
    bar("Mine")
    bpy.context.view_layer.layer_collection.children[0].hide_viewport = True
    nodes = document(export(tmp_path / "a.glb", season=season))["nodes"]
    assert [node["name"].split("_")[0] for node in nodes if "mesh" in node] == ["Mine"]


def test_edit_mode_stays_on_and_its_edits_go_out(tmp_path):
    ground(2)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(0, 0, 3))
    file = export(tmp_path / "a.glb")
    assert bpy.context.mode == "EDIT_MESH" and read_back(file)[..., 2] == pytest.approx(3)


def test_collision_boxes_hold_their_layer_and_leave_a_bend_open(tmp_path):
    turn = np.linspace(0, np.pi, 60)
    curve = poly(np.column_stack([15 * np.cos(turn), 15 * np.sin(turn), 2 * turn]))
    bpy.ops.trackside.lay(curve=curve.name, module=(module := bar(length=1)).name)
    module.hide_render = True
    assert not any("UCX" in node["name"] for node in document(export(tmp_path / "a.glb"))["nodes"])
    curve.trackside_style.layers[0].collision = True
    read_back(export(tmp_path / "a.fbx"))
    (wall,) = (obj for obj in bpy.data.objects if obj.type == "MESH" and not obj.name.startswith("UCX_"))
    boxes = [obj for obj in bpy.data.objects if obj.name.startswith(f"UCX_{wall.name}_")]
    assert 5 < len(boxes) < 40 and all(box.name.endswith("-convcolonly") for box in boxes)

    def is_inside(points):
        found = np.zeros(len(points), bool)
        for box in boxes:
            faces = drawn(only=lambda obj, box=box: obj == box)
            found |= (((points[:, None] - faces.points[:, 0]) * faces.normals[:, 0]).sum(2) < 1e-3).all(1)
        return found

    assert is_inside(drawn(only=lambda obj: obj == wall).points.reshape(-1, 3)).all()
    assert not is_inside(np.column_stack([14.3 * np.cos(turn), 14.3 * np.sin(turn), 2 * turn + 0.5])).any()


def test_escape_and_errors_leave_the_open_file_and_the_earlier_export(monkeypatch, tmp_path):
    game = swatch_track(tmp_path / "game")
    import_track(game, region=(-50, -50, 50, 50), seasons={"SUMMER"})
    (folder := tmp_path / "out").mkdir()
    (file := folder / "a.glb").write_bytes(b"earlier")
    job, before = addon("export.job"), state()
    steps = job.steps(bpy.context.scene, bpy.context.view_layer, job.Options(file, None, False, 64))
    next(step for step in steps if step[0] == "Writing a.glb")
    assert state() != before
    steps.close()
    refusals = [
        (folder / "a.obj", {}, "must end in .glb"),
        (file, {"season": "WINTER"}, "has been imported: Summer"),
        (file, {"use_selection": True}, "nothing to export"),
        (file / "a.glb", {}, "cannot be written"),
        (game / "media/Tracks/a.glb", {}, "game"),
    ]
    for path, options, cause in refusals:
        with pytest.raises(RuntimeError, match=cause):
            export(path, **options)
    formats = addon("export.writers").FORMATS
    monkeypatch.setitem(formats, ".glb", replace(formats[".glb"], most_copies=5))
    with pytest.raises(RuntimeError, match="over 5 copies"):
        export(file)
    assert state() == before and command.files_in(folder) == {"a.glb": b"earlier"}
