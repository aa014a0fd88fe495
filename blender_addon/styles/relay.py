"""Giving a curve the layer that replaces an imported run or scatter."""

import json
import uuid
from dataclasses import replace

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from trackside import spline

from .. import units
from . import curves, document, library, standing
from .groups import style_of
from .originals import Original

NEARBY = 30.0
"""A curve further than this from a barrier, in metres, says nothing about which way that barrier should face."""
OTHER_END = {"START_CAP": "END_CAP", "END_CAP": "START_CAP"}


def course(original: Original) -> list[spline.Spline]:
    """The original's own line, carried on under its caps."""

    def lengthened(line: spline.Spline) -> spline.Spline:
        ends = line.frames([0, line.length()])
        longer = line
        for role, (length, _) in original.cap_lengths.items():
            at, sign = (0, -1) if role == "START_CAP" else (-1, 1)
            place, step = ends[at, 0], ends[at, 1] * sign * length * original.scale[0]
            points = [place, place + step][::sign]
            longer = longer.joined(spline.Spline(points, tilt=[line.tilt[at]] * 2, radius=[line.radius[at]] * 2))
        return longer

    return [line if line.closed else lengthened(line) for line in original.splines]


def runs_against(curve: Object, originals: list[Original]) -> bool:
    """Whether a curve passes some barriers the other way from the one in which they were laid."""

    def frames(line: spline.Spline, step: float, most: int) -> NDArray[np.float64]:
        return line.frames(np.linspace(0, line.length(), min(int(line.length() / step) + 2, most)))

    matrix = curves.world_matrix(curve)
    own = [frames(line, 2, 64) for line in curves.read(curve, matrix) if np.ptp(curves.hull([line]), axis=0).any()]
    theirs = [frames(line, 1, 10_000) + np.pad([o.location], ((0, 3), (0, 0))) for o in originals for line in o.splines]
    if not own or not theirs:
        return False
    barrier, agreement = np.concatenate(theirs), 0.0
    for place, tangent, *_ in np.concatenate(own):
        distances = np.linalg.norm(barrier[:, 0] - place, axis=1)
        if distances.min() < NEARBY:
            agreement += tangent @ barrier[distances.argmin(), 1] / (1 + distances.min())
    # The layer is laid mirrored on such a curve, which turns its face by itself.
    return bool(agreement < 0) != (agreement != 0 and curves.is_mirrored(matrix))


def turned(original: Original) -> Original:
    """The original as it must be laid to look the same on a curve that runs the other way."""

    def opposite(axis: str) -> str:
        return axis.removeprefix("NEGATIVE_") if axis.startswith("NEGATIVE_") else f"NEGATIVE_{axis}"

    return replace(
        original,
        forward=opposite(original.forward),
        variation=original.variation[::-1],
        caps={OTHER_END[role]: (obj, opposite(axis)) for role, (obj, axis) in original.caps.items()},
        cap_lengths={OTHER_END[role]: lengths for role, lengths in original.cap_lengths.items()},
    )


def add_layer(curve: Object, original: Original, own_course: bool, stand: bool = True) -> None:
    """`own_course` says that the curve was made from the original, and so has its heights as radii.

    Any other curve is taken to lie on the ground, unless `stand` is off.
    """
    stands = stand and not own_course
    rise = standing.rise_of(original.shown) if stands else (0, 0, 0)
    layer = document.add_layer(curve, original.name, "MODULES")
    radii = np.concatenate([[], *(each.radius for each in original.splines)])
    height = 1.0
    if own_course and np.ptp(radii) * original.height > spline.FIT_TOLERANCE:
        style_of(curve).use_radius = True
    elif len(radii):
        height = round(float(np.median(radii)), 4)
    layer.scale = np.multiply(original.scale, (1, 1, height)).tolist()
    layer.mirror = "FLIP" if original.mirrored else "OFF"
    modules = layer.modules
    modules.shape, modules.upright = original.shape, original.upright
    modules.variation = json.dumps(original.variation[:, :2].astype(float).round(5).tolist())
    module = modules.sources.add()
    module.source = library.as_module(original.shown, scaled=False, rise=rise)
    module.forward, module.up, module.stands = original.forward, original.up, stands
    if original.shape == "POINT":
        modules.spacing = units.to_scene(original.pitch)
    elif abs(original.pitch - original.length) > spline.FIT_TOLERANCE:
        module.length = units.to_scene(original.pitch / original.scale[0])
        module.start = units.to_scene((original.length - original.pitch) / original.scale[0] / 2)
    for role, (scatter, forward) in original.caps.items():
        cap = modules.sources.add()
        # A terminal was found in its model's own axes, and its origin is level with the barrier's.
        cap.source = library.as_module(scatter, scaled=False, rise=(0, 0, float(np.linalg.norm(rise))))
        cap.role, cap.forward, cap.stands = role, forward, stands
        length, overlap = original.cap_lengths.get(role, (0, 0))
        if abs(overlap) > spline.FIT_TOLERANCE:
            cap.length, cap.start = units.to_scene((length, overlap if role == "END_CAP" else 0))


def hide(curve: Object, original: Original) -> None:
    style = style_of(curve)
    style.replaces = style.replaces or uuid.uuid4().hex
    for hide_part in (original.hide, *original.terminals):
        hide_part(style.replaces)
