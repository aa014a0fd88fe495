"""Judging exports: by Khronos's validator, by their triangles and by their tints."""

import json
import os
import struct
import subprocess
from pathlib import Path

import bpy
import numpy as np
from mathutils import kdtree

from support.forza import Curve, Material, Model, Record, Texture, Track, quad
from support.patches import PIXELS, from_srgb, look_down, render
from tools.environment import validator

COUNT = 12
STEPS = (np.arange(COUNT) + 0.5) / COUNT
PALETTE = np.column_stack([STEPS, 1 - STEPS, np.arange(COUNT) % 2 * 0.5 + 0.3])
SWATCHES = {"colour": from_srgb(0.8) * from_srgb(PALETTE), "emission": from_srgb(0.8) * np.outer(STEPS, (1, 0, 0))}
"""What each placement of `swatch_track` shows."""


def assert_valid(*paths):
    script, env = Path(__file__).parent / "validate.js", {"NODE_PATH": str(validator() / "node_modules")}
    found = subprocess.run(["node", script, *paths], env=os.environ | env, capture_output=True, check=True)
    assert json.loads(found.stdout) == []


def document(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def assert_same_triangles(ours, theirs, most=20_000):
    """Each triangle has a twin within 1 mm that faces the same way. Of a large scene, an even spread is compared."""
    assert len(ours) == len(theirs)
    for some, others in ((ours, theirs), (theirs, ours)):
        zero, tree = others[0, 0], kdtree.KDTree(len(others))
        for index, middle in enumerate((others.mean(1) - zero).tolist()):
            tree.insert(middle, index)
        tree.balance()
        for triangle in some[:: len(some) // most + 1]:
            near = others[[index for _, index, _ in tree.find_range(triangle.mean(0) - zero, 0.002)]]
            turned = near[:, [(0, 1, 2), (1, 2, 0), (2, 0, 1)]]
            assert (np.abs(turned - triangle).max((2, 3)) < 0.001).any(), triangle


def swatch_track(folder):
    """Two rows of squares, each with its own tint and glow: a scatter, and north of it a run."""
    track = Track()
    pictures = {
        "DiffAlphaTex_A": Texture.of((0.8, 0.8, 0.8, 1), srgb=True),
        "SwatchTintTexture": Texture.of(np.column_stack([PALETTE, np.ones(COUNT)])[:, None], srgb=True),
        "EmissiveTexture": Texture.of((1, 0, 0, 1), srgb=True),
    }
    parameters = {name: track.texture(picture) for name, picture in pictures.items()}
    parameters |= dict.fromkeys(("SwatchTint", "Emissive", "LightEmisVariationOnOff"), True)
    parameters |= {"EmissiveVariationMin": 0.0, "EmissiveVariationMax": 1.0}
    for row, is_run in enumerate((False, True)):
        model = Model([quad(Material("environment", SplineDeform=is_run, **parameters), colours=(0, 0.5, 0, 1))])
        records = []
        for x, step in enumerate(np.round(STEPS * 255).astype(int)):
            curve = Curve([(x, 0, row), (1, 0, 0), (0, 0, 0), (0, 0, 0)])
            records.append(Record.along(curve, variation=(step, step, 0, 0)))
            records[-1].curve = curve if is_run else None
        track.place(track.template(f"square_{row}", model), records)
    return track.write(folder)


def swatches_seen(folder, origin):
    """Of each square, the scatter's first."""
    look_down((0, 0, 0), COUNT, 2)
    bpy.context.scene.camera.location = np.array((COUNT / 2, 1, 5)) - origin
    middles = {name: seen[PIXELS // 2 :: PIXELS, PIXELS // 2 :: PIXELS, :3] for name, seen in render(folder).items()}
    return {name: seen.reshape(-1, 3) for name, seen in middles.items()}
