"""The node groups by which a style's layer clears props and presses terrain.

A room is a flat strip in plan, whose `BED` attribute has the heights that belong to it.
"""

from bpy.types import Modifier, NodeTree

from .. import names
from .builder import Field, Tree, data_type, shared_group

CLEAR, PRESS_PROPS, PRESS_TERRAIN = "Clear Props", "Press Props", "Press Terrain"
DIVIDE = "Divide Terrain"
BED = "trackside_bed"
"""On a room: the height that terrain is pressed to, and the height that it had."""
SINK = "trackside_sink"
"""On pressed terrain: how far each vertex went down."""

CELL = 0.6
"""Pressed terrain is divided until no edge is longer than this, in metres."""
VERGE = CELL
"""It stays level for so far beside the room, or a face that straddles the edge would rise through the layer."""
ROUNDS = 8
HEADROOM = 4.0
"""Props that stand higher than this above a layer are not in its way."""

_PRESS, _NORMAL = "trackside_press", "trackside_normal"


def is_made_by(modifier: Modifier) -> bool:
    """Whether a modifier is one that a room puts on what it touches."""
    group = getattr(modifier, "node_group", None)
    return bool(group and group.get(names.KEY) in {CLEAR, PRESS_PROPS, PRESS_TERRAIN})


def clear_group() -> NodeTree:
    return shared_group(CLEAR, "Geometry", _build_clear)


def press_props_group() -> NodeTree:
    return shared_group(PRESS_PROPS, "Geometry", _build_press_props)


def press_terrain_group() -> NodeTree:
    return shared_group(PRESS_TERRAIN, "Geometry", _build_press_terrain)


class _Room:
    """A group's room, as the object that has the modifier sees it."""

    def __init__(self, t: Tree) -> None:
        self._t = t
        self.obj = t.input("Room", "Object", "The strip of ground that a layer takes up")
        info = t.node("GeometryNodeObjectInfo", (self.obj,))
        self._strip, self._origin = info["Geometry"], info["Location"]
        # A room is in metres, and its scale is that of the scene's unit.
        self._metre = t.components(info["Scale"])[2]
        self._placement = t.node("GeometryNodeObjectInfo", (t.node("GeometryNodeSelfObject")[0],))["Transform"]

    def place(self, local: Field) -> Field:
        return (self._t.node("FunctionNodeTransformPoint", (local, self._placement))[0] - self._origin) / self._metre

    def downwards(self, depth: Field) -> Field:
        """The move in the object's own axes."""
        back = self._t.node("FunctionNodeInvertMatrix", (self._placement,))[0]
        return self._t.node("FunctionNodeTransformDirection", (depth * self._metre * (0.0, 0.0, -1.0), back))[0]

    def distance(self, place: Field) -> Field:
        """In plan. Everything is far from a room that is gone."""
        near = self._t.node("GeometryNodeProximity", {0: self._strip, "Sample Position": place * (1.0, 1.0, 0.0)})
        return self._t.switch(near["Is Valid"], 1e9, near["Distance"])

    def heights(self, place: Field) -> tuple[Field, Field]:
        inputs = {"Mesh": self._strip, "Value": self._t.attribute(BED), "Sample Position": place * (1.0, 1.0, 0.0)}
        nearest = self._t.node("GeometryNodeSampleNearestSurface", inputs, data_type="FLOAT_VECTOR")[0]
        return self._t.components(nearest)[:2]

    def press(self, local: Field, shoulder: Field) -> tuple[Field, Field]:
        """How far a point goes down, and how much the room has to say there, from 0 to 1."""
        t, place = self._t, self.place(local)
        distance, (bed, ground), height = self.distance(place), self.heights(place), t.components(place)[2]
        above = height + t.attribute(SINK, "FLOAT") - ground
        # A bridge over the room, or a cave under it, is not its ground.
        is_ground = _fade(t, t.math("ABSOLUTE", above) - distance - 1.0, 1.0)
        weight = _fade(t, distance - VERGE, shoulder) * is_ground
        # A trace of each height is left, so that paint stays above its road and a road above its terrain.
        return (height - bed - above * 0.02) * weight, weight


def _fade(t: Tree, value: Field, width: Field | float) -> Field:
    """From 1 at zero to 0 at `width`, level at both."""
    return t.node("ShaderNodeMapRange", (value, 0.0, width, 1.0, 0.0), interpolation_type="SMOOTHSTEP")[0]


def _shoulder(t: Tree) -> Field:
    return t.input("Shoulder", "Float", "The width over which the ground returns to its own height")


def _foot(t: Tree) -> tuple[Field, Field]:
    """Whether the object is one prop, and where each prop stands."""
    is_whole = t.input("Whole", "Bool", "The object is one prop, and not a scatter's points")
    foot = t.input("Foot", "Vector", "Where such a prop touches the ground")
    return is_whole, t.switch(is_whole, t.node("GeometryNodeInputPosition")[0], foot)


def _of_whole(t: Tree, value: Field) -> Field:
    """A field that is the same everywhere, as the single value that some sockets need."""
    return t.sample(t.node("GeometryNodePoints")[0], value, t.math("ADD", 0.0, 0.0))


def _build_clear(t: Tree) -> None:
    t.tree.is_modifier = True
    geometry, room = t.input("Geometry", "Geometry"), _Room(t)
    reach = t.input("Reach", "Float", "How far beside the room a prop is in the way")
    height = t.input("Height", "Float", "The height of a prop")
    is_whole, foot = _foot(t)
    place = room.place(foot)
    rise = t.components(place)[2] - room.heights(place)[0]
    is_in_the_way = (room.distance(place) < reach) * (rise < HEADROOM) * (rise + height > 0.0)
    points = t.node("GeometryNodeDeleteGeometry", (geometry, is_in_the_way))[0]
    whole = t.either(_of_whole(t, is_in_the_way), geometry, None)
    t.output("Geometry", "Geometry", t.either(is_whole, points, whole))


def _build_press_props(t: Tree) -> None:
    t.tree.is_modifier = True
    geometry, room, shoulder = t.input("Geometry", "Geometry"), _Room(t), _shoulder(t)
    is_whole, foot = _foot(t)
    move = room.downwards(room.press(foot, shoulder)[0])
    points = t.node("GeometryNodeSetPosition", {"Geometry": geometry, "Offset": move})[0]
    whole = t.node("GeometryNodeTransform", {"Geometry": geometry, "Translation": _of_whole(t, move)})[0]
    t.output("Geometry", "Geometry", t.either(is_whole, points, whole))


def _store(t: Tree, mesh: Field, name: str, value: Field, where: Field | None = None, domain: str = "POINT") -> Field:
    inputs = {"Geometry": mesh, "Selection": where, "Name": name, "Value": value}
    return t.node("GeometryNodeStoreNamedAttribute", inputs, data_type=data_type(value), domain=domain)[0]


def _on(t: Tree, domain: str, value: Field) -> Field:
    return t.node("GeometryNodeFieldOnDomain", (value,), domain=domain, data_type=data_type(value))[0]


def _store_press(t: Tree, mesh: Field, room: _Room, shoulder: Field, where: Field | None = None) -> Field:
    press = room.press(t.node("GeometryNodeInputPosition")[0], shoulder)
    return _store(t, mesh, _PRESS, t.node("ShaderNodeCombineXYZ", press)[0], where)


def _edges(t: Tree, room: _Room, shoulder: Field) -> tuple[Field, Field]:
    """The length of each edge, and whether a face that it bounds may reach the shoulder."""
    ends = t.node("GeometryNodeInputMeshEdgeVertices")
    start, end = room.place(ends["Position 1"]), room.place(ends["Position 2"])
    length = t.node("ShaderNodeVectorMath", (start, end), operation="DISTANCE")["Value"]
    return length, room.distance((start + end) * 0.5) < length * 0.6 + shoulder + VERGE


def divide_group() -> NodeTree:
    """One round of dividing. Whether an edge bends depends on it alone, so no crack opens, even between tiles."""

    def build(t: Tree) -> None:
        mesh, room, shoulder = t.input("Geometry", "Geometry"), _Room(t), _shoulder(t)
        length, is_near = _edges(t, room, shoulder)
        mesh, edge = t.capture(mesh, "EDGE", {"Stays Straight": ~(is_near * (length > CELL))})
        stays = edge["Stays Straight"]
        parts = t.node("GeometryNodeSeparateGeometry", (mesh, stays < 0.999), domain="FACE")
        divided = t.node("GeometryNodeSubdivideMesh", (parts[0], 1))[0]
        t.output("Divided", "Geometry", _store_press(t, divided, room, shoulder, stays < 0.001))
        t.output("Finished", "Geometry", parts[1])

    return shared_group(DIVIDE, "Geometry", build)


def _join(t: Tree, *parts: Field) -> Field:
    join = t.node("GeometryNodeJoinGeometry")
    for part in parts:
        t.connect(part, join.node.input(0))
    return join[0]


def _build_press_terrain(t: Tree) -> None:
    t.tree.is_modifier = True
    mesh, room, shoulder = t.input("Geometry", "Geometry"), _Room(t), _shoulder(t)
    normals = t.node("GeometryNodeInputNormal")
    mesh = _store(t, mesh, _NORMAL, normals["Normal"], domain="CORNER")
    is_near = _on(t, "EDGE", _edges(t, room, shoulder)[1]) > 0.001
    parts = t.node("GeometryNodeSeparateGeometry", (mesh, is_near), domain="FACE")
    # Divided as Blender draws it, a warped quad keeps its shape.
    near = _store_press(t, t.node("GeometryNodeTriangulate", (parts[0],), quad_method="FIXED")[0], room, shoulder)
    finished: list[Field] = []
    for _ in range(ROUNDS):
        halves = t.group(divide_group(), (near, room.obj, shoulder))
        near, finished = halves["Divided"], [*finished, halves["Finished"]]
    near = _join(t, near, *finished)

    sink, weight, _ = t.components(t.attribute(_PRESS))
    near = _store(t, near, SINK, t.attribute(SINK, "FLOAT") + sink)
    near = t.node("GeometryNodeSetPosition", {"Geometry": near, "Offset": room.downwards(sink)})[0]
    own, pressed = t.attribute(_NORMAL), _on(t, "POINT", normals["True Normal"])
    near = _store(t, near, _NORMAL, t.mix(own, pressed, weight * 8.0), domain="CORNER")
    inputs = {"Mesh": _join(t, near, parts[1]), "Custom Normal": t.math("NORMALIZE", own)}
    mesh = t.node("GeometryNodeSetMeshNormal", inputs, mode="FREE", domain="CORNER")[0]
    for name in (_PRESS, _NORMAL):
        mesh = t.node("GeometryNodeRemoveAttribute", {"Geometry": mesh, "Name": name})[0]
    t.output("Geometry", "Geometry", mesh)
