"""Curves and modules for the tests of styles, and reading back what a style built."""

import bpy
import numpy as np

from support.scene import drawn
from tools.in_blender.session import addon

HAIRPIN_PLAN = 42 + 8 * np.pi
BOX_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def link(name, data=None, parent=None):
    obj = bpy.data.objects.new(name, data)
    obj.parent = parent
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    return obj


def mesh_object(name, points, faces=(), edges=()):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(points, float).tolist(), list(edges), [list(map(int, face)) for face in faces])
    return link(name, mesh)


def boxes(name, *extents):
    """Boxes of eight vertices each, whose UV is their (x, z), with a material of the same name."""
    points = [
        (x, y, z)
        for low, high in extents
        for x, y, z in np.stack(np.meshgrid(*zip(low, high, strict=True), indexing="ij"), -1).reshape(-1, 3)
    ]
    obj = mesh_object(name, points, [face + 8 * box for box in range(len(extents)) for face in BOX_FACES])
    uvs = np.float32(points)[[loop.vertex_index for loop in obj.data.loops]][:, ::2]
    obj.data.uv_layers.new().uv.foreach_set("vector", uvs.ravel())
    obj.data.materials.append(bpy.data.materials.new(name))
    return obj


def bar(name="Bar", length=4):
    return boxes(name, ((0, 0, 0), (length, 0.2, 1)))


def poly(points, name="Path", closed=False, kind="POLY"):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new(kind)
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", np.float32([(*point, 1) for point in points]).ravel())
    spline.use_cyclic_u = closed
    return link(name, data)


def line(length, name="Path"):
    return poly([(0, 0, 0), (length, 0, 0)], name)


def through(function, parameters, name="Path", closed=False):
    """Hermite segments through a function."""
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new("BEZIER")
    spline.bezier_points.add(len(parameters) - 1)
    spline.use_cyclic_u = closed
    steps = np.pad(np.diff(parameters), 1, "edge")
    for index, (point, u) in enumerate(zip(spline.bezier_points, parameters, strict=True)):
        place, slope = np.array(function(u)), np.subtract(function(u + 1e-6), function(u - 1e-6)) / 2e-6
        point.co, point.handle_left, point.handle_right = (
            place,
            place - slope * steps[index] / 3,
            place + slope * steps[index + 1] / 3,
        )
    return link(name, data)


def circle(radius, name="Path"):
    return through(lambda u: (radius * np.cos(u), radius * np.sin(u), 0), np.arange(32) * np.pi / 16, name, closed=True)


def hairpin_at(u):
    """Two 21 m straights and a left half turn of radius 8 at a 10% grade, by distance in plan."""
    angle = np.clip((u - 21) / 8, 0, np.pi)
    return min(u, 21) + 8 * np.sin(angle) - max(u - 21 - 8 * np.pi, 0), 8 - 8 * np.cos(angle), 0.1 * u


def hairpin():
    return through(hairpin_at, [0, *np.linspace(21, 21 + 8 * np.pi, 9), HAIRPIN_PLAN])


def lay(curve, module, **options):
    """Returns the new layer."""
    assert bpy.ops.trackside.lay(curve=curve.name, module=module.name, **options) == {"FINISHED"}
    return curve.trackside_style.layers[-1]


def built(curve, layer=None):
    """What the curve's children draw, after the update that a script would make."""
    bpy.context.view_layer.update()
    return drawn(layer, only=lambda obj: obj.parent == curve)


def extent(shown):
    """The lowest and the highest corner."""
    return np.array([shown.points.min(axis=(0, 1)), shown.points.max(axis=(0, 1))])


def volume(shown):
    return np.linalg.det(shown.points - shown.points[0, 0]).sum() / 6


def section(shown, u):
    """The distinct points whose U is `u`."""
    return np.unique(shown.points[shown.uvs[..., 0] == u], axis=0)


def gaps(points, others):
    """From each point to the nearest of the others."""
    return np.linalg.norm(points[:, None] - others[None], axis=2).min(axis=1)


def status(curve):
    bpy.context.view_layer.update()
    return addon("styles.live").status(curve)


def setting_names(*groups):
    """Those of some groups of settings, apart from the groups and lists that they hold."""
    fields = (field for group in groups for field in addon("styles.document").fields(group))
    return {name for name, kind in fields if kind not in {"group", "list"}}


def terrain(height, name="Terrain", xs=(-20, 120), ys=(-30, 30), step=2):
    """Squares at z = height(x, y), with a material."""
    x, y = np.meshgrid(np.arange(xs[0], xs[1] + 1.0, step), np.arange(ys[0], ys[1] + 1.0, step), indexing="ij")
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    faces = first + np.array([0, x.shape[1], x.shape[1] + 1, 1])
    obj = mesh_object(name, np.c_[x.ravel(), y.ravel(), (height(x, y) + 0 * x).ravel()], faces)
    obj.data.materials.append(bpy.data.materials.new(name))
    return obj


def heights(shown, places):
    """The highest of some triangles over each place in plan; minus infinity where there is none."""
    (a, b, c), found = shown.points.transpose(1, 0, 2), []

    def area(u, v):
        return u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]

    whole = area(b - a, c - a)
    for place in np.asarray(places, float)[:, :2]:
        parts = [area(p[:, :2] - place, q[:, :2] - place) for p, q in ((b, c), (c, a), (a, b))]
        shares = np.array(parts) / np.where(np.abs(whole) > 1e-12, whole, np.nan)
        inside = (shares > -1e-5).all(axis=0)
        found.append((shares * np.array([a, b, c])[..., 2]).sum(axis=0)[inside].max(initial=-np.inf))
    return np.array(found)
