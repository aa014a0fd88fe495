"""Keeping the junctions of a curve whose style is applied.

A copy of the curve and its style, in no scene, goes on cutting the others. It builds nothing, and is a child of one of
the applied meshes, so it moves with that and goes when that is deleted.
"""

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from .. import units
from . import curves, document, marks
from .groups import style_of


def is_stand_in(obj: Object) -> bool:
    return marks.STANDS_IN_FOR in obj


def make(curve: Object, holder: Object, depsgraph: Depsgraph) -> None:
    own, matrix = document.read(curve), curves.world_matrix(curve)
    own.style["flip"] ^= curves.is_mirrored(matrix)
    shift = matrix[:3, 3] - curves.world_matrix(holder)[:3, 3]
    matrix[:3, 3] = 0
    splines = curves.read_deformed(curve, depsgraph, matrix)
    obj = curves.create(f"{curve.name} junctions", splines, np.asarray(shift).tolist(), None)
    document.write(obj, own.style, lambda kind, name: own.blocks[kind, name])
    for layer in style_of(obj).layers:
        layer.enabled &= layer.cuts or layer.kind != "DECALS"
    obj.hide_viewport = obj.hide_render = True
    # The holder has the scale of the scene's unit already.
    obj.parent, obj.matrix_parent_inverse = holder, units.scaling().inverted()
    obj[marks.STANDS_IN_FOR] = curve.name_full
    holder[marks.STAND_IN] = obj


def remove(obj: Object) -> None:
    bpy.data.batch_remove([obj, obj.data])
