"""The node group that puts a model on every point of a mesh."""

from bpy.types import NodeTree

from .. import names
from .builder import Tree, shared_group

NAME = "Scatter"


def group() -> NodeTree:
    return shared_group(NAME, "Geometry", _build)


def _build(t: Tree) -> None:
    t.tree.is_modifier = True
    points = t.input("Geometry", "Geometry")
    model = t.input("Model", "Object", "The object to show on every point")
    instance = t.node("GeometryNodeObjectInfo", {"Object": model, "As Instance": True})["Geometry"]
    instances = t.node("GeometryNodeInstanceOnPoints", {"Points": points, "Instance": instance})[0]
    # A whole matrix keeps shear, which rotation and scale would lose.
    place = t.node("GeometryNodeInstanceTransform")[0]
    matrix = t.node("FunctionNodeMatrixMultiply", (place, t.attribute(names.MATRIX, "FLOAT4X4")))[0]
    placed = t.node("GeometryNodeSetInstanceTransform", {"Instances": instances, "Transform": matrix})[0]
    t.output("Geometry", "Geometry", placed)
