"""Whatever is done to a scene, its styles show what they would if they were built afresh."""

import random

import bpy
import numpy as np
import pytest

from support.scene import select
from support.styles import boxes, built, mesh_object, poly
from tools.in_blender.session import addon


def styled():
    return [obj for obj in bpy.data.objects if addon("styles.groups").has_style(obj)]


def shown():
    return {curve.name: np.sort(built(curve).points.round(4), axis=None).tolist() for curve in styled()}


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_edits_equals_a_fresh_build(seed):
    dice, ops, scene = random.Random(seed), bpy.ops.trackside, bpy.context.scene
    scene.collection.children.link(home := bpy.data.collections.new("Home"))
    profile = mesh_object("Section", [(0, -3, 0), (0, 3, 0)], edges=[(0, 1)])

    def place():
        return dice.uniform(-4, 4), dice.uniform(-4, 4), dice.uniform(-0.3, 0.3)

    def add_curve(_):
        curve = poly([(-8, 0, 0), (8, 0, 0)], dice.choice("ABCDEF"))
        curve.location, curve.rotation_euler.z = place(), dice.uniform(0, 3)
        if preset := dice.choice(["BARRIER_T_JUNCTION", "BARRIER_T_JUNCTION", "SOLID_LINE", "SOLID_LINE", None]):
            ops.style_preset(curve=curve.name, preset=preset)
        else:
            ops.extrude(curve=curve.name, profile="Section")

    def relink(obj):
        (old,) = obj.users_collection
        (scene.collection if old == home else home).objects.link(obj)
        old.objects.unlink(obj)

    def toggle_layer(obj):
        for layer in obj.trackside_style.layers[:1]:
            layer.enabled = not layer.enabled

    edits = [
        add_curve,
        lambda _: setattr(boxes("Floor", ((-6, -6, -2), (6, 6, -1))), "location", place()),
        lambda obj: setattr(obj, "location", place()),
        lambda obj: setattr(obj, "name", dice.choice("ABCDEF")),
        lambda obj: setattr(obj, "hide_render", not obj.hide_render),
        lambda _: setattr(home, "hide_render", not home.hide_render),
        lambda _: setattr(profile.scale, "y", dice.uniform(0.5, 2)),
        lambda obj: (select(obj), bpy.ops.object.duplicate(), setattr(bpy.context.object, "location", place())),
        lambda obj: obj in styled() and ops.apply_style(curve=obj.name),
        bpy.data.objects.remove,
        relink,
        toggle_layer,
    ]
    for _ in range(5):
        add_curve(None)
    for _ in range(6):
        for edit in dice.choices(edits, k=5):
            edit(
                dice.choice([obj for obj in bpy.data.objects if obj.users_scene and obj != profile and not obj.parent])
            )
            if dice.random() < 0.6:
                bpy.context.view_layer.update()
        edited = shown()
        live = addon("styles.live")
        kept, live._tracker = live._tracker, live.Tracker({})
        live.refresh(styled(), bpy.context.evaluated_depsgraph_get())
        fresh, live._tracker = shown(), kept
        assert [name for name in edited if edited[name] != fresh[name]] == []
