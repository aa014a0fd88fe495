"""A script may render straight after an edit that Trackside's handlers follow up."""

import bpy
import pytest

from support.scene import hosts, import_conformance
from support.stills import add_camera, plain_render
from support.styles import line


@pytest.mark.parametrize("deleted", ["path", "styled curve"])
def test_a_season_renders_straight_after_a_deletion(deleted, tmp_path):
    import_conformance(seasons={"SUMMER", "WINTER"})
    bpy.ops.trackside.style_preset(curve=(curve := line(20)).name, preset="FENCE")
    bpy.context.scene.camera = add_camera()
    bpy.context.view_layer.update()
    bpy.context.window.view_layer = bpy.context.scene.view_layers["Winter"]
    doomed = hosts()[0].parent if deleted == "path" else curve
    dependents = {obj.name for obj in doomed.children}
    bpy.data.objects.remove(doomed)
    plain_render(tmp_path / "a.png", "Winter", size=(8, 8))
    assert dependents and not dependents & {*bpy.context.scene.objects.keys()}
