"""The node group that shows a model's lamps with its mesh."""

from bpy.types import NodeTree

from .builder import Tree, shared_group

NAME = "Lamps"


def group() -> NodeTree:
    return shared_group(NAME, "Geometry", _build)


def _build(t: Tree) -> None:
    t.tree.is_modifier = True
    mesh = t.input("Geometry", "Geometry")
    lamps = t.input(NAME, "Collection", "The lamps, each at its place on the model")
    shown = t.node("GeometryNodeCollectionInfo", {"Collection": lamps, "Separate Children": True})[0]
    t.output("Geometry", "Geometry", t.join(mesh, shown))
