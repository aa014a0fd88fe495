"""The node group that bends a module along a run's path by the game's formula. `docs/runs.md` describes the data."""

from collections.abc import Callable

from bpy.types import NodeTree

from .. import names
from .builder import Field, Tree, data_type, shared_group

NAME = "Run"
RIGID = "Rigid"
UP = (0.0, 0.0, 1.0)
MOST_PIECES_IN_A_SEGMENT = 10_000
RIGID_AXES = ("x", "y", "z", "origin")

Fields = dict[str, Field]


def group() -> NodeTree:
    return shared_group(NAME, "Geometry", _build)


def cubic_group() -> NodeTree:
    return shared_group("Cubic", "Geometry", _cubic)


def _build(t: Tree) -> None:
    t.tree.is_modifier = True
    palette = t.input("Geometry", "Geometry")
    module = t.input("Module", "Object", "The mesh to repeat, along its X axis. It takes this object's materials")
    path = t.input("Path", "Object", "The curves to follow, one Bézier segment for each piece")
    start = t.input("Start X", "Float", "The place on the module that goes to a piece's start", subtype="DISTANCE")
    end = t.input("End X", "Float", "The place on the module that goes to its end", subtype="DISTANCE", default_value=1)
    bend_all = t.input("Bend All", "Bool", "Also bend the parts that the game keeps rigid, or a module of your own")
    is_rigid = t.input(RIGID, "Bool", "Show each piece as a straight instance, which takes almost no memory")

    with t.frame("Path, turned back to its imported direction"):
        curves, is_reversed = _imported_direction(t, path)
    with t.frame("Segments"):
        curves, segment = _segments(t, curves, end - start, is_reversed)
    with t.frame("Pieces"):
        pieces, piece = _pieces(t, curves, segment)
    with t.frame("Module"):
        mesh, vertex = _module(t, module, palette)
    with t.frame("One copy of the module for each piece"):
        instances = t.node(
            "GeometryNodeInstanceOnPoints", {"Points": _points(t, pieces, "POINTCLOUD"), "Instance": mesh}
        )[0]
        # Looked up by index, because what is captured on the copies would stay in memory.
        index, size = (
            t.node("GeometryNodeInputIndex")[0],
            t.node("GeometryNodeAttributeDomainSize", (mesh,))["Point Count"],
        )
        copy, within = (
            t.node("FunctionNodeIntegerMath", (index, size), operation=op)[0] for op in ("DIVIDE", "MODULO")
        )
        of_vertex = {name: t.sample(mesh, field, within) for name, field in vertex.items()}
        of_copy = {name: t.sample(pieces, field, copy) for name, field in piece.items()}
    with t.frame("Bend"):
        copies = t.node("GeometryNodeRealizeInstances", (instances,))[0]
        bent = _bend(t, copies, of_vertex, of_copy, start, end, bend_all)
    with t.frame("Rigid: each copy spans the chord of its piece"):
        straight = _span_chords(t, instances, lambda name: t.sample(pieces, piece[name], index), start, end)
    inputs = {"Switch": is_rigid, "False": bent, "True": straight}
    t.output("Geometry", "Geometry", t.node("GeometryNodeSwitch", inputs, input_type="GEOMETRY")[0])


def _cubic(t: Tree) -> None:
    """De Casteljau's rule, which is exact at both ends, so that joints close."""
    a, b, c, d = (t.input(f"P{k}", "Vector") for k in range(4))
    share = t.input("T", "Float")
    ab, bc, cd = t.mix(a, b, share), t.mix(b, c, share), t.mix(c, d, share)
    near, far = t.mix(ab, bc, share), t.mix(bc, cd, share)
    t.output("Value", "Vector", t.mix(near, far, share))
    # The trace of chord gives a direction where a handle has no length.
    t.output("Direction", "Vector", t.math("NORMALIZE", t.math("MULTIPLY_ADD", d - a, 1e-6, far - near)))


def _evaluate(t: Tree, points: list[Field], share: Field) -> tuple[Field, Field]:
    result = t.group(cubic_group(), [*points, share])
    return result["Value"], result["Direction"]


def _at(t: Tree, field: Field, index: Field) -> Field:
    return t.node("GeometryNodeFieldAtIndex", {"Value": field, "Index": index}, data_type=data_type(field))[0]


def _total(t: Tree, field: Field, group_id: Field) -> Field:
    inputs = {"Value": field, "Group ID": group_id}
    return t.node("GeometryNodeAccumulateField", inputs, data_type=data_type(field))["Total"]


def _next_point(t: Tree) -> tuple[Field, Field]:
    found = t.node("GeometryNodeOffsetPointInCurve", {"Offset": 1})
    return found["Is Valid Offset"], found["Point Index"]


def _imported_direction(t: Tree, path: Field) -> tuple[Field, Field]:
    """A piece's data is on the point where it started, and Switch Direction leaves it there."""
    curves = t.node("GeometryNodeObjectInfo", (path,), transform_space="RELATIVE")["Geometry"]
    curves = t.node("GeometryNodeCurveSplineType", (curves,), spline_type="BEZIER")[0]
    curves = t.node("GeometryNodeSetSplineResolution", {0: curves, "Resolution": 24})[0]
    number = t.components(t.attribute("trackside_order"))[0]
    has_next, following = _next_point(t)
    steps = t.math("SIGN", _at(t, number, following) - number) * has_next
    trend = _total(t, steps, t.node("GeometryNodeCurveOfPoint")["Curve Index"])
    curves, captured = t.capture(curves, "CURVE", {"Reversed": trend < -0.5})
    return t.node("GeometryNodeReverseCurve", (curves, captured["Reversed"]))[0], captured["Reversed"]


def _segments(t: Tree, curves: Field, module_length: Field, is_reversed: Field) -> tuple[Field, Fields]:
    index = t.node("GeometryNodeInputIndex")[0]
    has_next, following = _next_point(t)
    number, check, next_number = t.components(t.attribute("trackside_order"))
    residue = t.math("MODULO", number, 251)
    is_imported = t.math("COMPARE", residue * residue, check, 0.01) * (number > 0.5) * (t.math("FRACT", number) < 1e-4)
    is_whole = (
        is_imported * _at(t, is_imported, following) * t.math("COMPARE", next_number, _at(t, number, following), 0.01)
    )
    is_whole.labelled("Is an Imported Piece")

    piece_number = t.math("FLOOR", number)
    parents = _total(t, is_imported, piece_number)

    def inherited(field: Field) -> Field:
        """Subdividing blends two pieces' values; the new point should have those of the piece that was cut."""
        return t.switch(~is_imported * parents, field, _total(t, field * is_imported, piece_number) / parents)

    along = t.node("GeometryNodeSplineParameter")["Length"]
    length = t.switch(following > index, t.node("GeometryNodeSplineLength")["Length"], _at(t, along, following)) - along
    imported_length = inherited(t.attribute("trackside_length", "FLOAT"))
    imported_chord = inherited(t.attribute("trackside_chord", "FLOAT"))
    repeats = t.math("ROUND", length / t.switch(imported_length > 0, module_length, imported_length))
    hidden = t.attribute(names.HIDDEN, "FLOAT")
    is_hidden = t.math("MAXIMUM", hidden > 0.999, (hidden > 0.001) * (inherited(hidden) > 0.999))
    position, handles = t.node("GeometryNodeInputPosition")[0], t.node("GeometryNodeInputCurveHandlePositions")
    # A point that was extruded and not yet moved makes a small loop, which should stay empty.
    has_span = has_next * (
        t.node("ShaderNodeVectorMath", (position, _at(t, position, following)), operation="DISTANCE")[0] > 1e-4
    )
    count = t.node("ShaderNodeClamp", (repeats, 1, MOST_PIECES_IN_A_SEGMENT))[0] * has_span * ~is_hidden

    up, tilt = t.attribute("trackside_up") + UP, t.node("GeometryNodeInputCurveTilt")[0]
    fields = {
        "P0": position,
        "P1": handles["Right"],
        "P2": _at(t, handles["Left"], following),
        "P3": _at(t, position, following) + t.attribute("trackside_end_offset") * is_whole,
        "Start Up": up,
        "End Up": _at(t, up, following) + t.attribute("trackside_end_up") * is_whole,
        "Start Bow": t.attribute("trackside_up_bow_start") * is_whole,
        "End Bow": t.attribute("trackside_up_bow_end") * is_whole,
        "Start Tilt": tilt,
        "End Tilt": _at(t, tilt, following),
        "Variation": inherited(t.attribute(names.VARIATION)),
        **{f"Rigid {axis}": inherited(t.attribute(f"trackside_rigid_{axis}")) for axis in RIGID_AXES},
        "Imported Chord": t.switch(imported_chord > 0, module_length, imported_chord),
        "Count": count,
        "Along": along,
        "Length": length,
        "Next": following,
        "Spline": t.node("GeometryNodeCurveOfPoint")["Curve Index"],
    }
    curves, captured = t.capture(curves, "POINT", fields)
    return curves, captured | {"Reversed": is_reversed}


def _points(t: Tree, like: Field, component: str) -> Field:
    """Bare points at the origin, as many as another geometry has."""
    count = t.node("GeometryNodeAttributeDomainSize", (like,), component=component)["Point Count"]
    return t.node("GeometryNodePoints", {"Count": count})[0]


def _pieces(t: Tree, curves: Field, segment: Fields) -> tuple[Field, Fields]:
    """One point for each piece. A lone piece is its segment's own cubic; several share its length equally."""
    index = t.node("GeometryNodeInputIndex")[0]
    starts, captured = t.capture(_points(t, curves, "CURVE"), "POINT", {"Segment": index})
    own = captured["Segment"]
    copies = t.node(
        "GeometryNodeDuplicateElements", {"Geometry": starts, "Amount": t.sample(curves, segment["Count"], index)}
    )
    s = {name: t.sample(curves, field, own) for name, field in segment.items()}
    controls, is_split = [s[f"P{k}"] for k in range(4)], s["Count"] > 1.5
    first, last = copies["Duplicate Index"] / s["Count"], (copies["Duplicate Index"] + 1) / s["Count"]

    def cut(share: Field) -> tuple[Field, Field]:
        inputs = {
            "Curves": curves,
            "Value": index,
            "Length": s["Along"] + s["Length"] * share,
            "Curve Index": s["Spline"],
        }
        parameter = (t.node("GeometryNodeSampleCurve", inputs, mode="LENGTH")["Value"] - own) / (s["Next"] - own)
        is_inside = (share > 1e-6) * (share < 1 - 1e-6)
        return _evaluate(t, controls, t.switch(is_inside, share, parameter))

    (head, head_direction), (tail, tail_direction) = cut(first), cut(last)
    handle = s["Length"] / s["Count"] / 3
    parts = [head, head + head_direction * handle, tail - tail_direction * handle, tail]
    path = [t.switch(is_split, whole, part) for whole, part in zip(controls, parts, strict=True)]
    up = [t.mix(s["Start Up"], s["End Up"], t.mix(first, last, k / 3)) for k in range(4)]
    up[1], up[2] = up[1] + s["Start Bow"] * ~is_split, up[2] + s["End Bow"] * ~is_split
    tilt = [t.mix(s["Start Tilt"], s["End Tilt"], share) for share in (first, last)]
    path, up, tilt = (
        [t.switch(s["Reversed"], a, b) for a, b in zip(ends, ends[::-1], strict=True)] for ends in (path, up, tilt)
    )

    # Rigid parts go by the chord, and keep whatever difference from it the game's own transform had.
    chord = t.math("NORMALIZE", path[3] - path[0])
    rise = _roll(t, up[0], chord, t.mix(tilt[0], tilt[1], 0.5))
    frame = [chord * t.math("LENGTH", rise), t.math("CROSS_PRODUCT", rise, chord), rise]
    bases = [*frame, path[0]]
    fields = {
        **{f"P{k}": point for k, point in enumerate(path)},
        **{f"Up{k}": point for k, point in enumerate(up)},
        "Start Tilt": tilt[0],
        "End Tilt": tilt[1],
        "Variation": s["Variation"],
        "Slide": frame[0] * (t.math("LENGTH", path[3] - path[0]) / s["Imported Chord"] - 1),
        **{
            f"Rigid {a}": base + _in_frame(t, frame, s[f"Rigid {a}"]) for a, base in zip(RIGID_AXES, bases, strict=True)
        },
    }
    return t.capture(copies["Geometry"], "POINT", fields)


def _roll(t: Tree, vector: Field, axis: Field, angle: Field) -> Field:
    return t.node("ShaderNodeVectorRotate", {"Vector": vector, "Axis": axis, "Angle": angle})[0]


def _in_frame(t: Tree, axes: list[Field], vector: Field) -> Field:
    x, y, z = t.components(vector)
    return t.math("MULTIPLY_ADD", axes[0], x, t.math("MULTIPLY_ADD", axes[1], y, axes[2] * z))


def _module(t: Tree, module: Field, palette: Field) -> tuple[Field, Fields]:
    """The module with the host's materials, and each vertex's normal and the middle of its rigid part.

    The host's own mesh has one face for each material slot. Joining renumbers the slots, and those faces tell how.
    """
    mesh = t.node("GeometryNodeObjectInfo", (module,))["Geometry"]
    position, index = t.node("GeometryNodeInputPosition")[0], t.node("GeometryNodeInputIndex")[0]
    # Welded, because flat-shaded faces have vertices of their own.
    rigid = t.node("GeometryNodeDeleteGeometry", (mesh, t.attribute(names.BEND, "FLOAT")))[0]
    welded = t.node("GeometryNodeMergeByDistance", (rigid,))[0]
    part = t.node("GeometryNodeInputMeshIsland")["Island Index"]
    x = t.components(position)[0]
    middle = _total(t, x, part) / _total(t, x * 0 + 1, part)
    middle = t.sample(welded, middle, t.node("GeometryNodeSampleNearest", (welded,))[0])
    mesh, vertex = t.capture(mesh, "POINT", {"Normal": t.node("GeometryNodeInputNormal")[0], "Middle": middle})

    slot = t.node("GeometryNodeInputMaterialIndex")[0]
    mesh, on_faces = t.capture(mesh, "FACE", {"Slot": slot})
    joined = t.node("GeometryNodeJoinGeometry", (mesh,))
    # The later link of a join comes first.
    t.connect(palette, joined.node.input(0))
    size = t.node("GeometryNodeAttributeDomainSize", (palette,))
    renumbered = t.node("GeometryNodeFieldAtIndex", {"Value": slot, "Index": on_faces["Slot"]}, domain="FACE")[0]
    mesh = t.node("GeometryNodeSetMaterialIndex", (joined[0], on_faces["Slot"] < size["Face Count"], renumbered))[0]
    return t.node("GeometryNodeDeleteGeometry", (mesh, index < size["Point Count"]))[0], vertex


def _span_chords(t: Tree, instances: Field, piece: Callable[[str], Field], start: Field, end: Field) -> Field:
    first = piece("P0")
    along, up = (piece("P3") - first) / (end - start), t.mix(piece("Up0"), piece("Up3"), 0.5)
    columns = [along, t.math("NORMALIZE", t.math("CROSS_PRODUCT", up, along)), up, first - along * start]
    cells = {
        f"Column {column} Row {row}": value
        for column, vector in enumerate(columns, 1)
        for row, value in enumerate(t.components(vector), 1)
    }
    inputs = {"Instances": instances, "Transform": t.node("FunctionNodeCombineMatrix", cells)[0]}
    instances = t.node("GeometryNodeSetInstanceTransform", inputs)[0]
    stored = {"Geometry": instances, "Name": names.VARIATION, "Value": piece("Variation")}
    return t.node("GeometryNodeStoreNamedAttribute", stored, data_type="FLOAT_VECTOR", domain="INSTANCE")[0]


def _bend(t: Tree, mesh: Field, vertex: Fields, piece: Fields, start: Field, end: Field, bend_all: Field) -> Field:
    point, normal = t.node("GeometryNodeInputPosition")[0], vertex["Normal"]
    x, y, z = t.components(point)
    share = t.node("ShaderNodeMapRange", (x, start, end), clamp=True)[0].labelled("t")
    centre, along = _evaluate(t, [piece[f"P{k}"] for k in range(4)], share)
    up = _evaluate(t, [piece[f"Up{k}"] for k in range(4)], share)[0]
    unit_up, tilt = t.math("NORMALIZE", up), t.mix(piece["Start Tilt"], piece["End Tilt"], share)
    mode = t.attribute(names.BEND, "FLOAT")
    side = _roll(t, t.math("CROSS_PRODUCT", unit_up, along), along, tilt).labelled("Side")
    rise = _roll(t, t.switch(mode > 1.5, unit_up, UP), along, tilt).labelled("Rise")
    bent = t.math("MULTIPLY_ADD", side, y, t.math("MULTIPLY_ADD", rise, z * t.math("LENGTH", up), centre))

    rigid_axes = [piece[f"Rigid {axis}"] for axis in "xyz"]
    # A rigid part keeps its size, and its share of the way along a piece that has been stretched.
    origin = t.math("MULTIPLY_ADD", piece["Slide"], vertex["Middle"], piece["Rigid origin"])
    rigid = origin + _in_frame(t, rigid_axes, point)
    rigid_normal = _in_frame(t, [t.math("NORMALIZE", axis) for axis in rigid_axes], normal)

    bends = mode + bend_all
    position = t.switch(bends, rigid, bent)
    normal = t.math("NORMALIZE", t.switch(bends, rigid_normal, _in_frame(t, [along, side, rise], normal)))
    mesh, result = t.capture(mesh, "POINT", {"Position": position, "Normal": normal})
    mesh = t.node("GeometryNodeSetPosition", {"Geometry": mesh, "Position": result["Position"]})[0]
    mesh = t.node("GeometryNodeSetMeshNormal", {"Mesh": mesh, "Custom Normal": result["Normal"]}, mode="FREE")[0]
    inputs = {"Geometry": mesh, "Name": names.VARIATION, "Value": piece["Variation"]}
    return t.node("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_VECTOR")[0]
