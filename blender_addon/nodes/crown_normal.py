"""The shading normal of leaves: away from the crown's centre and well upwards, the same on both faces.

A shader sees an instanced card's own axes and not its tree's. So the tree's node group leaves two vectors for it in
whichever axes it will see: the way from the centre to the shaded point, and the tree's up.
"""

from bpy.types import NodeTree

from .builder import Field, Input, Tree, shared_group

LEAST_UP = 0.6
UP = (0.0, 0.0, 1.0)

# Each vector is the sum of a mesh attribute and an instance attribute; one that is missing reads zero.
OFFSET = {"GEOMETRY": "trackside_crown_offset", "INSTANCER": "trackside_card_offset"}
UPWARD = {"GEOMETRY": "trackside_crown_up", "INSTANCER": "trackside_card_up"}


def _store(t: Tree, geometry: Field, name: str, value: Input, domain: str = "POINT") -> Field:
    inputs = {"Geometry": geometry, "Name": name, "Value": value}
    return t.node("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_VECTOR", domain=domain)[0]


def _rule(t: Tree, offset: Field, up: Input) -> Field:
    outward = t.math("NORMALIZE", offset)
    rise = t.node("ShaderNodeVectorMath", (outward, up), operation="DOT_PRODUCT")[0]
    lift = t.math("MAXIMUM", t.math("SUBTRACT", LEAST_UP, rise), 0.0)
    return t.math("NORMALIZE", outward + lift * up)


def on_cards(t: Tree, cards: Field) -> Field:
    """Unit cards, with the way from their origin to each corner."""
    return _store(t, cards, OFFSET["GEOMETRY"], t.node("GeometryNodeInputPosition")[0])


def on_instances(t: Tree, leaves: Field, centre: Field) -> Field:
    """Instances of those cards, with the way from the centre to their origin."""
    to_card = t.node("FunctionNodeInvertMatrix", (t.node("GeometryNodeInstanceTransform")[0],))[0]
    offset = t.node("FunctionNodeTransformPoint", (centre, to_card))[0] * -1.0
    up = t.node("FunctionNodeTransformDirection", (UP, to_card))[0]
    return _store(t, _store(t, leaves, OFFSET["INSTANCER"], offset, "INSTANCE"), UPWARD["INSTANCER"], up, "INSTANCE")


def realized(t: Tree, leaves: Field, centre: Field) -> Field:
    """The instances as one mesh. It also has the normal at its vertices, for exporters and for solid shading."""
    offset = t.node("GeometryNodeInputPosition")[0] - centre
    mesh = t.node("GeometryNodeRealizeInstances", (leaves,))[0]
    mesh = _store(t, _store(t, mesh, OFFSET["GEOMETRY"], offset), UPWARD["GEOMETRY"], UP)
    return t.node("GeometryNodeSetMeshNormal", {"Mesh": mesh, "Custom Normal": _rule(t, offset, UP)}, mode="FREE")[0]


def shader_group() -> NodeTree:
    return shared_group("Crown Normal", "Shader", _build_shader)


def _build_shader(t: Tree) -> None:
    def in_world(sources: dict[str, str]) -> Field:
        on_mesh, on_instance = (
            t.node("ShaderNodeAttribute", attribute_type=kind, attribute_name=name)["Vector"]
            for kind, name in sources.items()
        )
        total = on_mesh + on_instance
        return t.node("ShaderNodeVectorTransform", (total,), convert_from="OBJECT", convert_to="WORLD")[0]

    up = t.math("NORMALIZE", in_world(UPWARD))
    # Leaves that were converted or bent have lost the vectors, and use their own normals without the back-face flip.
    surface = t.node("ShaderNodeNewGeometry")
    own = surface["Normal"] * t.math("MULTIPLY_ADD", surface["Backfacing"], -2.0, 1.0)
    t.output("Normal", "Vector", t.mix(own, _rule(t, in_world(OFFSET), up), t.math("LENGTH", up)))
