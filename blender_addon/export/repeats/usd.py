"""Repeating prims in a .usdc. Each refers to its model's prototype."""

from pathlib import Path
from typing import Any

import bpy

from . import Repeats

OBJECT_NAME, MATRIX, ORDER = "userProperties:blender:object_name", "xformOp:transform", "xformOpOrder"


def add(path: Path, repeats: Repeats) -> None:
    bpy.utils.expose_bundled_modules()
    from pxr import Gf, Sdf  # type: ignore[import-not-found]

    layer = Sdf.Layer.OpenAsAnonymous(str(path))
    with Sdf.ChangeBlock():
        for first in _firsts(layer.pseudoRoot, repeats):
            source = first.path
            for number, (name, matrix) in enumerate(repeats[first.attributes[OBJECT_NAME].default]):
                own = name if Sdf.Path.IsValidIdentifier(name) else f"{first.name}_copy_{number}"
                Sdf.CopySpec(layer, source, layer, source := source.ReplaceName(own))
                if not number:
                    prim = layer.GetPrimAtPath(source)
                    for placing in [each for each in prim.attributes if each.name.startswith("xformOp")]:
                        prim.RemoveProperty(placing)
                    Sdf.AttributeSpec(prim, MATRIX, Sdf.ValueTypeNames.Matrix4d)
                    Sdf.AttributeSpec(prim, ORDER, Sdf.ValueTypeNames.TokenArray, Sdf.VariabilityUniform).default = [
                        MATRIX
                    ]
                layer.GetAttributeAtPath(source.AppendProperty(MATRIX)).default = Gf.Matrix4d(
                    [column[:] for column in matrix.col]
                )
                layer.GetAttributeAtPath(source.AppendProperty(OBJECT_NAME)).default = name
    layer.Export(str(path))


def _firsts(prim: Any, repeats: Repeats) -> list[Any]:
    if OBJECT_NAME in prim.attributes and prim.attributes[OBJECT_NAME].default in repeats:
        return [prim]
    return [first for child in prim.nameChildren for first in _firsts(child, repeats)]
