"""Repeating prims in a .usdc. Each refers to its model's prototype."""

from pathlib import Path
from typing import Any

from ..usd_edits import OBJECT_NAME, editing, objects
from . import Repeats

MATRIX, ORDER = "xformOp:transform", "xformOpOrder"


def add(path: Path, repeats: Repeats) -> None:
    with editing(path) as layer:
        from pxr import Gf, Sdf  # type: ignore[import-not-found]

        for first, prim in objects(layer.pseudoRoot):
            source = prim.path
            for number, (name, matrix) in enumerate(repeats.get(first, ())):
                own = name if Sdf.Path.IsValidIdentifier(name) else f"{prim.name}_copy_{number}"
                Sdf.CopySpec(layer, source, layer, source := source.ReplaceName(own))
                if not number:
                    _place_by_matrix(layer.GetPrimAtPath(source))
                layer.GetAttributeAtPath(source.AppendProperty(MATRIX)).default = Gf.Matrix4d(
                    [column[:] for column in matrix.col]
                )
                layer.GetAttributeAtPath(source.AppendProperty(OBJECT_NAME)).default = name


def _place_by_matrix(prim: Any) -> None:
    from pxr import Sdf

    for placing in [each for each in prim.attributes if each.name.startswith("xformOp")]:
        prim.RemoveProperty(placing)
    Sdf.AttributeSpec(prim, MATRIX, Sdf.ValueTypeNames.Matrix4d)
    Sdf.AttributeSpec(prim, ORDER, Sdf.ValueTypeNames.TokenArray, Sdf.VariabilityUniform).default = [MATRIX]
