"""Importing, and reading back what Blender draws."""

import json
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from tools.in_blender.session import addon

DATA = Path(__file__).parent.parent / "data"
SEASONS = ("Spring", "Summer", "Autumn", "Winter")
FORZA = DATA / "forza"
EXPECTED = json.loads((FORZA / "expected.json").read_text())


def import_track(path, **options):
    assert bpy.ops.import_scene.trackside(filepath=str(path), **options) == {"FINISHED"}


def import_conformance(**options):
    import_track(FORZA / "media", **{"region": EXPECTED["region"]} | options)


def report():
    return bpy.data.texts["Trackside Report"].as_string()


def origin():
    return next((np.array(c["trackside_origin"]) for c in bpy.data.collections if "trackside_origin" in c), np.zeros(3))


def snapshot():
    """Enough of the file to show that a failed import left no trace."""
    kinds = ("objects", "meshes", "hair_curves", "materials", "images", "node_groups", "collections", "texts")
    layers = [(layer.name, layer.use, list(layer.keys())) for layer in bpy.context.scene.view_layers]
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}, layers


def column(items, key, width, dtype=np.float32):
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(key, values)
    return values.reshape(-1, width)


@dataclass
class Drawn:
    """Triangles corner by corner, in absolute coordinates and anticlockwise from outside."""

    points: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    materials: np.ndarray
    """The name of each triangle's material."""

    def __len__(self):
        return len(self.points)


def depsgraph(layer=None):
    with bpy.context.temp_override(
        view_layer=bpy.context.scene.view_layers[layer] if layer else bpy.context.view_layer
    ):
        return bpy.context.evaluated_depsgraph_get()


def drawn(layer=None, only=lambda obj: True):
    """Everything that the view layer of this name renders, from the objects that `only` accepts."""
    parts = [(np.empty((0, 3, 3)), np.empty((0, 3, 3)), np.empty((0, 3, 2)), np.empty(0, object))]
    for instance in depsgraph(layer).object_instances:
        obj = instance.object
        owner = (instance.parent if instance.is_instance else obj).original
        if obj.type != "MESH" or owner.hide_render or not only(owner) or not obj.data.polygons:
            continue
        mesh, matrix = obj.data, np.array(instance.matrix_world, float)
        linear = matrix[:3, :3]
        loops = column(mesh.loop_triangles, "loops", 3, np.int32)[:, :: 1 if np.linalg.det(linear) > 0 else -1]
        points = column(mesh.vertices, "co", 3)[column(mesh.loops, "vertex_index", 1, np.int32)[loops, 0]]
        normals = column(mesh.corner_normals, "vector", 3)[loops] @ np.linalg.inv(linear)
        uvs = (
            column(mesh.uv_layers[0].uv, "vector", 2)[loops] if mesh.uv_layers else np.full((len(loops), 3, 2), np.nan)
        )
        names = np.array([slot.material and slot.material.name for slot in obj.material_slots] or [None], object)
        slots = column(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
        unit_normals = normals / np.linalg.norm(normals, axis=2, keepdims=True)
        parts.append((points @ linear.T + matrix[:3, 3] + origin(), unit_normals, uvs, names[slots]))
    return Drawn(*map(np.concatenate, zip(*parts, strict=True)))


def select(*objects):
    """Select only these, with the first active."""
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def hosts(name=""):
    """The barriers whose names start so."""
    return [
        o for o in bpy.data.objects if o.name.startswith(name) and o.type == "MESH" and addon("scene.runs").path_of(o)
    ]
