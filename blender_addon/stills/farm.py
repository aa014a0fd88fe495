"""Save for Farm: a copy of the file for each season, in which each stills camera is a frame."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import bpy
from bpy.types import Scene

from trackside import TracksideError, _core

from ..scene import seasons
from . import exposure, files
from .batch import Batch, Still
from .overrides import Overrides, overriding

PAINTED = {"IMAGE", "UV_TEST"}
"""The types of image that one can paint on. Blender calls every generated image a UV test."""


def save(scene: Scene, batch: Batch) -> list[Path]:
    """Write the files into a new folder within the batch's. It appears whole or not at all."""
    parent = batch.options.folder
    _core.refuse_game_folder(parent)
    _refuse_unsaved_images()
    jobs = _jobs(batch.stills)
    try:
        parent.mkdir(parents=True, exist_ok=True)
        # Beside its final place, so that relative paths to the artist's images stay right.
        with tempfile.TemporaryDirectory(".part", ".farm.", parent) as scratch, batch.staged(), ExitStack() as undo:
            _hold_animation(undo)
            for name, stills in jobs.items():
                _save_job(scene, stills, Path(scratch) / name)
            # A new folder each time, so that no picture of an earlier scene is taken for done.
            folder = next(own for number in count(1) if not (own := parent / f"farm_{number:03}").exists())
            folder.mkdir()
            for name in jobs:
                (Path(scratch) / name).rename(folder / name)
    except OSError as error:
        raise TracksideError(f"The farm's files cannot be written to {parent}: {error.strerror or error}") from error
    return [folder / name for name in jobs]


def _refuse_unsaved_images() -> None:
    """A copy of the file has an image as it was last saved or packed, and a new one blank."""
    if painted := [image.name for image in bpy.data.images if image.is_dirty and image.users and image.type in PAINTED]:
        raise TracksideError(
            f"The farm would not get your changes to {', '.join(painted)}: choose Image > Save All Images first"
        )


def _jobs(stills: Sequence[Still]) -> dict[str, list[Still]]:
    """By the names of their files. A file has one picture size, so a camera with its own gets another file."""
    groups: dict[tuple[int | None, tuple[int, int]], list[Still]] = defaultdict(list)
    for still in stills:
        groups[still.season, still.size].append(still)
    (stem,), usual = (
        files.stems([Path(bpy.data.filepath).stem or "stills"]),
        max(groups, key=lambda own: len(groups[own]))[1],
    )

    def name(season: int | None, size: tuple[int, int]) -> str:
        words = (stem, season is not None and seasons.NAMES[season].lower(), size != usual and "{}x{}".format(*size))
        return "_".join(word for word in words if word) + ".blend"

    return {name(*key): own for key, own in groups.items()}


def _hold_animation(undo: ExitStack) -> None:
    """Without their actions, things stay as they are at the current frame."""
    users = {user for own in bpy.data.user_map(subset=bpy.data.actions).values() for user in own}
    blocks = users | {getattr(user, "node_tree", None) for user in users}
    for animation in filter(None, (getattr(block, "animation_data", None) for block in blocks)):
        if animation.action:
            undo.callback(setattr, animation, "action_slot", animation.action_slot)
        Overrides(undo).set(animation, action=None, use_nla=False)


def _save_job(scene: Scene, stills: Sequence[Still], path: Path) -> None:
    first = stills[0]
    with overriding() as change, ExitStack() as undo:
        change.set(
            scene, camera=first.camera, use_preview_range=False, frame_start=1, frame_end=len(stills), frame_step=1
        )
        change.set(scene.render, resolution_x=first.size[0], resolution_y=first.size[1], use_motion_blur=False)
        # Time Stretching would give a frame another frame's camera.
        change.set(scene.render, frame_map_old=100, frame_map_new=100)
        # Each machine claims a frame with an empty file, and skips those that have one.
        change.set(scene.render, filepath=f"//{path.stem}_####", use_overwrite=False, use_placeholder=True)
        undo.enter_context(exposure.of_season(scene, first.season))
        for layer in scene.view_layers:
            change.set(layer, use=layer == first.layer)
        for frame, still in enumerate(stills, 1):
            marker = scene.timeline_markers.new(still.camera.name, frame=frame)
            undo.callback(scene.timeline_markers.remove, marker)
            marker.camera = still.camera
            # A marker passes over a camera that is disabled in renders.
            if still.camera.hide_render:
                change.set(still.camera, hide_render=False)
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True, relative_remap=True)
        except RuntimeError as error:
            raise OSError(str(error).removeprefix("Error: ").strip()) from error
