"""Under a white sky and without reflections, an upward face shows its base colour."""

import bpy
import numpy as np


def white_furnace(tmp_path):
    scene = bpy.context.scene
    for node in (node for material in bpy.data.materials for node in material.node_tree.nodes):
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Specular IOR Level"].default_value = 0
    scene.world = bpy.data.worlds.new("White")
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    camera = bpy.data.cameras.new("Probe")
    camera.type, camera.ortho_scale, camera.clip_end = "ORTHO", 0.4, 2000
    scene.camera = bpy.data.objects.new("Probe", camera)
    scene.collection.objects.link(scene.camera)
    render = scene.render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 8, 8
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(tmp_path / "probe.exr")
    scene.cycles.samples, scene.cycles.use_denoising = 32, False


def colour_at(xy, origin):
    scene = bpy.context.scene
    scene.camera.location = np.array([*xy, 400]) - origin
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    seen = np.reshape(image.pixels[:], (-1, 4))[:, :3].mean(0)
    bpy.data.images.remove(image)
    return seen
