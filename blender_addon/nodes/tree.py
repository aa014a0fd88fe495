"""The node group that grows a tree from its mesh: edges for the wood, a vertex for each leaf, and the unit cards."""

import math
from enum import IntEnum

from bpy.types import NodeTree

from . import crown_normal
from .builder import Field, Tree, shared_group

NAME = "Tree"
GROWTH, SIDES, REALIZE = "Growth", "Sides", "Realize Crown"
DEFAULT_SIDES, FEWEST_SIDES, MOST_SIDES = 8, 3, 64
THICKENS_UNTIL = 0.6
"""The Growth at which the wood is complete, and the first leaf opens."""


class Role(IntEnum):
    """The values of the attribute `trackside_role`."""

    JOINT = 0
    LEAF = 1
    CARD_CORNER = 2
    CROWN_CENTRE = 3


def group() -> NodeTree:
    return shared_group(NAME, "Geometry", _build)


def _build(t: Tree) -> None:
    t.tree.is_modifier = True
    skeleton = t.input("Geometry", "Geometry")
    share = {"default_value": 1.0, "min_value": 0.0, "max_value": 1.0, "subtype": "FACTOR"}
    growth = t.input(GROWTH, "Float", "From 0 to 1, the branches grow and then the leaves", **share)
    count = {"default_value": DEFAULT_SIDES, "min_value": FEWEST_SIDES, "max_value": MOST_SIDES}
    sides = t.input(SIDES, "Int", "The number of sides of the trunk and the branches", **count)
    realize = t.input(REALIZE, "Bool", "Make the leaves one mesh, which renders a large forest in far less memory")
    bark = t.input("Bark", "Material", "The material of the trunk and the branches")
    foliage = t.input("Leaves", "Material", "The material of the leaf cards")

    with t.frame("Grow"):
        start, end, _ = t.components(t.attribute("trackside_timing"))
        grown = _ramp(t, growth, start, end)
        position = t.mix(t.attribute("trackside_anchor"), _position(t), grown)
        is_out = growth > start
        thickness = _ramp(t, growth, end, THICKENS_UNTIL)
    with t.frame("Wood"):
        joints = _moved(t, _select(t, skeleton, _is(t, Role.JOINT) * is_out), position)
        wood = _with_material(t, _tubes(t, joints, sides, thickness), bark)
    with t.frame("Leaves"):
        points = _moved(t, _select(t, skeleton, _is(t, Role.LEAF) * (grown > 0.001)), position)
        leaves = _leaves(t, points, _with_material(t, skeleton, foliage), grown)
    with t.frame("Crown Normal"):
        inputs = {"Geometry": skeleton, "Selection": _is(t, Role.CROWN_CENTRE), "Attribute": _position(t)}
        centre = t.node("GeometryNodeAttributeStatistic", inputs, data_type="FLOAT_VECTOR")["Mean"]
        crown = t.either(
            realize, crown_normal.on_instances(t, leaves, centre), crown_normal.realized(t, leaves, centre)
        )
    t.output("Geometry", "Geometry", t.join(wood, crown))


def _position(t: Tree) -> Field:
    return t.node("GeometryNodeInputPosition")[0]


def _ramp(t: Tree, value: Field, start: Field, end: Field | float) -> Field:
    return t.node("ShaderNodeMapRange", (value, start, end))[0]


def _is(t: Tree, role: Role) -> Field:
    return t.math("COMPARE", t.attribute("trackside_role", "INT"), float(role), 0.5).labelled(role.name.title())


def _select(t: Tree, geometry: Field, selection: Field) -> Field:
    return t.node("GeometryNodeSeparateGeometry", (geometry, selection))[0]


def _moved(t: Tree, geometry: Field, position: Field) -> Field:
    return t.node("GeometryNodeSetPosition", {"Geometry": geometry, "Position": position})[0]


def _with_material(t: Tree, geometry: Field, material: Field) -> Field:
    return t.node("GeometryNodeSetMaterial", {"Geometry": geometry, "Material": material})[0]


def _tubes(t: Tree, joints: Field, sides: Field, thickness: Field) -> Field:
    """Curve to Mesh supplies only the faces. The rings follow the stored frames, which do not twist."""
    curves, spine = t.capture(t.node("GeometryNodeMeshToCurve", (joints,))[0], "POINT", {"Middle": _position(t)})
    sides = t.math("MAXIMUM", sides, float(FEWEST_SIDES))
    circle = t.node("GeometryNodeCurvePrimitiveCircle", {"Resolution": sides})[0]
    circle, ring = t.capture(circle, "POINT", {"Turn": t.node("GeometryNodeInputIndex")[0] / sides})
    tubes = t.node("GeometryNodeCurveToMesh", (curves, circle))[0]

    turn, side = ring["Turn"], t.attribute("trackside_side")
    across = t.math("CROSS_PRODUCT", t.attribute("trackside_axis"), side)
    normal = side * t.math("COSINE", turn * math.tau) + across * t.math("SINE", turn * math.tau)
    tubes = _moved(t, tubes, spine["Middle"] + normal * (t.attribute("trackside_radius", "FLOAT") * thickness))
    tubes = t.node("GeometryNodeSetMeshNormal", {"Mesh": tubes, "Custom Normal": normal}, mode="FREE")[0]

    # The face that closes a ring meets the first vertex again, where u must be 1. Its mean turn gives it away.
    mean_turn = t.node("GeometryNodeFieldOnDomain", (turn,), domain="FACE")[0]
    u = turn + (turn * sides < 0.5) * (mean_turn * sides > 0.75)
    uv = t.node("ShaderNodeCombineXYZ", (u, t.attribute("trackside_bark_v", "FLOAT")))[0]
    inputs = {"Geometry": tubes, "Name": "TEXCOORD0", "Value": uv}
    return t.node("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT2", domain="CORNER")[0]


def _leaves(t: Tree, points: Field, skeleton: Field, size: Field) -> Field:
    card = t.attribute("trackside_card", "INT")
    inputs = {"Geometry": crown_normal.on_cards(t, skeleton), "Selection": _is(t, Role.CARD_CORNER), "Group ID": card}
    cards = t.node("GeometryNodeSplitToInstances", inputs)[0]
    picks = {"Points": points, "Instance": cards, "Pick Instance": True, "Instance Index": card, "Scale": size}
    leaves = t.node("GeometryNodeInstanceOnPoints", picks)[0]
    place = t.node("GeometryNodeInstanceTransform")[0]
    matrix = t.node("FunctionNodeMatrixMultiply", (place, t.attribute("trackside_leaf", "FLOAT4X4")))[0]
    return t.node("GeometryNodeSetInstanceTransform", {"Instances": leaves, "Transform": matrix})[0]
