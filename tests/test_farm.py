"""Save for Farm: files whose frames are the stills."""

import subprocess
import sys

import bpy
import numpy as np
import pytest

from support.scene import import_conformance
from support.stills import add_camera, ground, pixels, render_stills, settings

PLAIN_BLENDER = """
import os, sys, bpy
for file in sys.argv[1:]:
    bpy.ops.wm.open_mainfile(filepath=file, use_scripts=False)
    assert not hasattr(bpy.context.scene, "trackside_stills")
    bpy.ops.render.render(animation=True)
os._exit(0)
"""


def save(folder, **options):
    assert bpy.ops.trackside.save_for_farm(directory=str(folder), resolution=(16, 12), samples=1, **options)


def test_a_blender_without_the_add_on_renders_the_stills_as_frames(monkeypatch, tmp_path):
    import_conformance(seasons={"SUMMER", "WINTER"})
    floor = ground(400)
    for frame, height in ((1, 500), (7, 0)):
        floor.location.z = height
        floor.keyframe_insert("location", frame=frame)
    scene = bpy.context.scene
    scene.frame_set(7)
    scene.render.frame_map_new = 50
    add_camera("Shot 10", (0, -30, 20), (0, 0, 0)), add_camera("Shot 2", (0, 0, 5), (50, 0, 20))
    scene.timeline_markers.new("Mine", frame=2).camera = add_camera("Wide", (0, 0, 90), (0, 0, 0))
    bpy.data.objects["Wide"]["trackside_resolution"] = (20, 8)
    before = settings(), [(marker.name, marker.camera) for marker in scene.timeline_markers]
    save(tmp_path)
    assert (settings(), [(marker.name, marker.camera) for marker in scene.timeline_markers]) == before
    assert not bpy.data.filepath and floor.animation_data.action and floor.animation_data.action_slot

    (folder,) = tmp_path.iterdir()
    files = sorted(folder.iterdir())
    assert [file.stem for file in files] == [
        f"stills_{s}{size}" for s in ("summer", "winter") for size in ("", "_20x8")
    ]
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    subprocess.run([sys.executable, "-c", PLAIN_BLENDER, *files], check=True, capture_output=True)
    render_stills(tmp_path / "here")
    assert len(list(folder.glob("*.png"))) == 6
    for season in ("summer", "winter"):
        for frame, camera in (("0001", "shot-2"), ("0002", "shot-10"), ("20x8_0001", "wide")):
            here = pixels(tmp_path / f"here/{camera}_{season}_afternoon.png")
            assert np.abs(pixels(folder / f"stills_{season}_{frame}.png") - here).mean() < 1, (season, camera)


def test_unsaved_paint_is_refused_until_it_is_packed(tmp_path):
    ground(), add_camera()
    image = bpy.data.images.new("Graffiti", 1, 1)
    image.pixels, image.use_fake_user = (1, 0, 0, 1), True
    with pytest.raises(RuntimeError, match="changes to Graffiti"):
        save(tmp_path)
    assert not any(tmp_path.iterdir())
    image.pack()
    save(tmp_path)


def test_each_save_has_its_own_folder_and_a_refusal_leaves_nothing(tmp_path):
    ground()
    with pytest.raises(RuntimeError, match="no camera"):
        save(tmp_path)
    add_camera()
    save(tmp_path), save(tmp_path)
    with pytest.raises(RuntimeError, match="cannot be written"):
        save(tmp_path / "farm_001/stills.blend")
    found = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*"))
    assert found == ["farm_001", "farm_001/stills.blend", "farm_002", "farm_002/stills.blend"]
