"""Small scenes and tiny renders for the stills."""

import bpy
import numpy as np
from PIL import Image

from tools.in_blender.session import addon


def ground(size=40.0):
    """A grey square. It is in no import, so its scene has no seasons."""
    bpy.ops.mesh.primitive_plane_add(size=size)
    return bpy.context.object


def add_camera(name="Shot", eye=(0, -10, 2), target=(0, 0, 2), lens=20):
    return addon("stills.cameras").add(bpy.context.scene, name, eye, target, lens)


def cameras():
    return sorted((obj for obj in bpy.context.scene.objects if obj.type == "CAMERA"), key=lambda obj: obj.name)


def forward(obj):
    return -np.array(obj.matrix_world)[:3, 2]


def render_stills(folder, **options):
    options = {"resolution": (16, 12), "samples": 1, "contact_sheet": False} | options
    assert bpy.ops.trackside.render_stills(directory=str(folder), **options) == {"FINISHED"}


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), float)


def plain_render(path, layer=None, engine="CYCLES", size=(24, 24)):
    """What F12 gives, which takes nothing from the add-on."""
    scene = bpy.context.scene
    scene.render.engine = engine
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 4, False, 1
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.filepath = str(path)
    for other in scene.view_layers if layer else ():
        other.use = other.name == layer
    bpy.ops.render.render(write_still=True)
    return pixels(path)


def settings():
    """Every plain setting that a render could depend on."""
    scene = bpy.context.scene
    owners = (scene, scene.render, scene.render.image_settings, scene.cycles, scene.eevee, scene.view_settings)
    plain = {"BOOLEAN", "INT", "FLOAT", "STRING", "ENUM"}
    values = {
        (index, item.identifier): getattr(owner, item.identifier)
        for index, owner in enumerate((*owners, *scene.view_layers))
        for item in owner.bl_rna.properties
        if item.type in plain and not item.is_readonly and not getattr(item, "is_array", False)
        if not getattr(item, "is_deprecated", False)
    }
    blocks = {kind: getattr(bpy.data, kind).keys() for kind in ("objects", "worlds", "lights", "materials", "meshes")}
    return values | blocks | {"camera": scene.camera, "world": scene.world, "collections": bpy.data.collections.keys()}
