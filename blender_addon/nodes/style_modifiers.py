"""The node groups of the modifiers that styles put on their outputs."""

from bpy.types import NodeTree

from .builder import Tree, shared_group

REPLACE_MATERIAL = "Replace Material"
KEEP_EVALUATED = "Keep Module Evaluated"


def keep_evaluated_group() -> NodeTree:
    """A group that only depends on a module: Blender runs a hidden object's modifiers only for a visible user."""

    def build(t: Tree) -> None:
        t.tree.is_modifier = True
        geometry = t.input("Geometry", "Geometry")
        t.node("GeometryNodeObjectInfo", (t.input("Module", "Object", "The object that this was bent from"),))
        t.output("Geometry", "Geometry", geometry)

    return shared_group(KEEP_EVALUATED, "Geometry", build)


def replace_material_group() -> NodeTree:
    def build(t: Tree) -> None:
        t.tree.is_modifier = True
        geometry = t.input("Geometry", "Geometry")
        material = t.input("Material", "Material", "The material for every instance")
        t.output("Geometry", "Geometry", t.node("GeometryNodeSetMaterial", {0: geometry, "Material": material})[0])

    return shared_group(REPLACE_MATERIAL, "Geometry", build)
