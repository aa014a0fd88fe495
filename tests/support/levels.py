"""A tiny tree, the switches of a level, and measuring with Cycles."""

import json

import bpy
import numpy as np
from mathutils import Vector

from support.forge import slot
from support.scene import DATA, depsgraph

HARBOUR = DATA / "anvil" / "DataPC_01.forge"
EXPECTED = json.loads((DATA / "anvil" / "expected.json").read_text())

NODES = [(0, 0, 0, 0.2, 0), (0, 0, 2, 0.15, 0), (0, 0, 4, 0.01, 0), (0, 0, 2, 0.15, 1), (1, 0, 3, 0.01, 1)]
LEAVES = [
    ((0, 0, 4), (1, 0, 0), (0, 1, 0)),
    ((1, 0, 3), (0, 0, 1.5), (1.5, 0, 0)),
    ((0, 1, 3), (0, 1, 0), (0, 0, 1)),
]


def add_tree(level, name="Elm", leaf_fields=None, **options):
    """Five nodes in two branches, and three square leaves."""
    green = {192: slot(level.texture([[(0.2, 0.6, 0.1, 1)]]))}
    materials = [level.material("Bark"), level.material("Foliage", green | (leaf_fields or {}))]
    return level.tree(name, materials, **{"nodes": NODES, "leaves": LEAVES} | options)


def linear(stored):
    """The sRGB decoding of stored values."""
    stored = np.array(stored, float)
    return np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)


def switch(**values):
    for name, value in values.items():
        bpy.context.scene[f"trackside_{name}"] = value
    bpy.context.scene.update_tag()


def card_instances():
    """For each instance of a mesh of at most two triangles, the address of that mesh."""
    meshes = (i.object.data for i in depsgraph().object_instances if i.is_instance and i.object.type == "MESH")
    return [mesh.as_pointer() for mesh in meshes if 0 < len(mesh.polygons) <= 2]


def render_pass(folder, name, target, direction, width, pixels):
    """A Cycles pass, by its name in Blender 4.5, seen along `direction`. The top row is first."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    if scene.camera is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", width
    scene.camera.location = Vector(target) - 0.5 * Vector(direction)
    scene.camera.rotation_euler = (
        Vector(direction).to_track_quat("-Z", "Y").to_euler() if any(direction[:2]) else (0, 0, 0)
    )
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.cycles.filter_width = 0.01
    # Blender renders no fewer than four pixels, so each value is the middle of five by five.
    scene.render.resolution_x, scene.render.resolution_y = (5 * count for count in pixels)
    layer.use_pass_normal = layer.use_pass_position = layer.use_pass_diffuse_color = layer.use_pass_emit = True

    if hasattr(scene, "compositing_node_group"):
        tree = scene.compositing_node_group = bpy.data.node_groups.new("Pass", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        output, name = (
            tree.nodes.new("NodeGroupOutput"),
            {"DiffCol": "Diffuse Color", "Emit": "Emission"}.get(name, name),
        )
        scene.render.compositor_device = "CPU"
    else:
        scene.use_nodes = True
        tree = scene.node_tree
        tree.nodes.clear()
        output = tree.nodes.new("CompositorNodeComposite")
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs[name], output.inputs[0])

    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"
    scene.render.filepath = str(folder / "pass.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    values = np.array(image.pixels[:]).reshape(5 * pixels[1], 5 * pixels[0], 4)[-3::-5, 2::5, :3]
    bpy.data.images.remove(image)
    return values
