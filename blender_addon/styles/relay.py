"""Giving a curve the layer that replaces an imported run or scatter."""

import json
import uuid

import numpy as np
from bpy.types import Object

from trackside import spline

from . import document, library
from .groups import style_of
from .originals import Original


def add_layer(curve: Object, original: Original, own_course: bool) -> None:
    """`own_course` says that the curve was made from the original, and so has its heights as radii."""
    layer = document.add_layer(curve, original.name, "MODULES")
    radii = np.concatenate([[], *(each.radius for each in original.splines)])
    height = 1.0
    if own_course and np.ptp(radii) > 0.01:
        style_of(curve).use_radius = True
    elif len(radii):
        height = round(float(np.median(radii)), 3)
    layer.scale = np.multiply(original.scale, (1, 1, height)).tolist()
    layer.mirror = "FLIP" if original.mirrored else "OFF"
    modules = layer.modules
    modules.shape, modules.upright = original.shape, original.upright
    modules.variation = json.dumps(original.variation[:, :2].astype(float).round(5).tolist())
    module = modules.sources.add()
    module.source, module.forward = library.as_module(original.shown, scaled=False), original.forward
    if original.shape == "POINT":
        modules.spacing = original.pitch
    elif abs(original.pitch - original.length) > spline.FIT_TOLERANCE:
        module.length = original.pitch / original.scale[0]
        module.start = (original.length - original.pitch) / original.scale[0] / 2
    for role, (scatter, forward) in original.caps.items():
        cap = modules.sources.add()
        cap.source, cap.role, cap.forward = library.as_module(scatter, scaled=False), role, forward


def hide(curve: Object, original: Original) -> None:
    style = style_of(curve)
    style.replaces = style.replaces or uuid.uuid4().hex
    for hide_part in (original.hide, *original.terminals):
        hide_part(style.replaces)
