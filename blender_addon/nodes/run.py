"""The node group that bends a module along a run's path by the game's formula. See `docs/reference/runs.md`."""

from collections.abc import Callable

from bpy.types import NodeTree

from .. import names
from .builder import Field, Tree, data_type, shared_group

NAME = "Run"
RIGID = "Rigid"
UP = (0.0, 0.0, 1.0)
MOST_PIECES_IN_A_SEGMENT = 10_000
SAME_STATION = 1e-6
RIGID_AXES = ("x", "y", "z", "origin")
SCRATCH = "trackside_scratch_"
"""The start of the names of attributes that last only until the copies are bent."""

Fields = dict[str, Field]


def group() -> NodeTree:
    return shared_group(NAME, "Geometry", _build, revision=4)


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
        parts = t.node("GeometryNodeSeparateComponents", (t.node("GeometryNodeObjectInfo", (module,))["Geometry"],))
        source, riders = parts["Mesh"], parts["Instances"]
        index = t.node("GeometryNodeInputIndex")[0]
    with t.frame("Stations: the module's cross-sections, whose vertices all move alike"):
        stations, station_of_vertex = _stations(t, source)
        station_count = _size(t, stations, "POINTCLOUD")
    with t.frame("One copy of the module for each piece"):
        mesh = _with_palette(t, _without(t, source, names.VARIATION), palette)
        points = _points(t, pieces, "POINTCLOUD")
        points = _stored(t, points, names.VARIATION, t.sample(pieces, piece["Variation"], index), "FLOAT_VECTOR")
        # Whatever is stored before the copies are made need not be worked out for each of their vertices.
        marked = _stored(t, mesh, f"{SCRATCH}station", _look_up(t, source, station_of_vertex, index, "INT"), "INT")
        normal = t.sample(source, t.node("GeometryNodeInputNormal")[0], index)
        marked = _stored(t, marked, f"{SCRATCH}normal", normal, "FLOAT_VECTOR")
        marked = _with_x_of_one(t, marked)
        firsts = _stored(t, points, f"{SCRATCH}first", _integer(t, "MULTIPLY", index, station_count), "INT")
        copies = t.node("GeometryNodeRealizeInstances", (_instances(t, firsts, marked),))[0]
    with t.frame("Bend: two matrices for each station of each piece"):
        copy, within = _divided(t, index, station_count)
        of_copy = {name: t.sample(pieces, field, copy) for name, field in piece.items() if name != "Variation"}
        station = t.sample(stations, t.node("GeometryNodeInputPosition")[0], within)
        count = _integer(t, "MULTIPLY", station_count, _size(t, pieces, "POINTCLOUD"))
        grid = t.node("GeometryNodePoints", {"Count": count})[0]
        grid, matrices = t.capture(grid, "POINT", _bend(t, station, of_copy, start, end, bend_all))
    with t.frame("Each vertex takes those of its station"):
        own = _integer(t, "ADD", *(t.attribute(f"{SCRATCH}{name}", "INT") for name in ("first", "station")))
        place, turn = (_look_up(t, grid, matrices[name], own, "FLOAT4X4") for name in ("Place", "Turn"))
        bent = _without(t, _posed(t, copies, place, turn, t.attribute(f"{SCRATCH}normal")), SCRATCH)
    with t.frame("Rigid: each copy spans the chord of its piece"):
        chord = _chord(t, lambda name: t.sample(pieces, piece[name], index), start, end)
        shown = t.either(is_rigid, bent, _placed(t, _instances(t, points, mesh), chord))
    with t.frame("What the module instances, such as its lamps, cannot bend"):
        count = t.node("GeometryNodeAttributeDomainSize", (riders,), component="INSTANCES")["Instance Count"]
        whole = t.join(shown, _placed(t, _instances(t, points, riders), chord))
    t.output("Geometry", "Geometry", t.either(count, shown, whole))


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
    return t.node("GeometryNodePoints", {"Count": _size(t, like, component)})[0]


def _size(t: Tree, geometry: Field, component: str) -> Field:
    return t.node("GeometryNodeAttributeDomainSize", (geometry,), component=component)["Point Count"]


def _integer(t: Tree, operation: str, *values: Field) -> Field:
    return t.node("FunctionNodeIntegerMath", values, operation=operation)[0]


def _divided(t: Tree, number: Field, by: Field) -> tuple[Field, Field]:
    return _integer(t, "DIVIDE", number, by), _integer(t, "MODULO", number, by)


def _look_up(t: Tree, geometry: Field, field: Field, index: Field, kind: str) -> Field:
    inputs = {"Geometry": geometry, "Value": field, "Index": index}
    return t.node("GeometryNodeSampleIndex", inputs, data_type=kind, domain="POINT")[0]


def _stored(t: Tree, geometry: Field, name: str, value: Field, kind: str) -> Field:
    inputs = {"Geometry": geometry, "Name": name, "Value": value}
    return t.node("GeometryNodeStoreNamedAttribute", inputs, data_type=kind)[0]


def _without(t: Tree, geometry: Field, start_of_names: str) -> Field:
    inputs = {"Geometry": geometry, "Name": f"{start_of_names}*"}
    return t.node("GeometryNodeRemoveAttribute", inputs, pattern_mode="WILDCARD")[0]


def _instances(t: Tree, points: Field, mesh: Field) -> Field:
    return t.node("GeometryNodeInstanceOnPoints", {"Points": points, "Instance": mesh})[0]


def _placed(t: Tree, instances: Field, matrix: Field) -> Field:
    return t.node("GeometryNodeSetInstanceTransform", {"Instances": instances, "Transform": matrix})[0]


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


def _stations(t: Tree, mesh: Field) -> tuple[Field, Field]:
    """A point for each distinct X, way of bending and middle of a rigid part; and the one that a vertex has."""
    mode, x = t.attribute(names.BEND, "FLOAT"), t.components(t.node("GeometryNodeInputPosition")[0])[0]
    # Welded, because flat-shaded faces have vertices of their own.
    rigid = t.node("GeometryNodeDeleteGeometry", (mesh, mode))[0]
    welded = t.node("GeometryNodeMergeByDistance", (rigid,))[0]
    part = t.node("GeometryNodeInputMeshIsland")["Island Index"]
    middle = _total(t, x, part) / _total(t, x * 0 + 1, part)
    middle = t.sample(welded, middle, t.node("GeometryNodeSampleNearest", (welded,))[0])
    station = t.node("ShaderNodeCombineXYZ", (x, mode, middle * (mode < 0.5)))[0]
    points = t.node(
        "GeometryNodePoints",
        {"Count": _size(t, mesh, "MESH"), "Position": t.sample(mesh, station, t.node("GeometryNodeInputIndex")[0])},
    )[0]
    stations = t.node("GeometryNodeMergeByDistance", {"Geometry": points, "Distance": SAME_STATION})[0]
    return stations, t.node("GeometryNodeSampleNearest", (stations, station))[0]


def _with_palette(t: Tree, mesh: Field, palette: Field) -> Field:
    """The module with the host's materials.

    The host's own mesh has one face for each material slot. Joining renumbers the slots, and those faces tell how.
    """
    index = t.node("GeometryNodeInputIndex")[0]
    slot = t.node("GeometryNodeInputMaterialIndex")[0]
    mesh, on_faces = t.capture(mesh, "FACE", {"Slot": slot})
    joined = t.join(palette, mesh)
    size = t.node("GeometryNodeAttributeDomainSize", (palette,))
    renumbered = t.node("GeometryNodeFieldAtIndex", {"Value": slot, "Index": on_faces["Slot"]}, domain="FACE")[0]
    mesh = t.node("GeometryNodeSetMaterialIndex", (joined, on_faces["Slot"] < size["Face Count"], renumbered))[0]
    return t.node("GeometryNodeDeleteGeometry", (mesh, index < size["Point Count"]))[0]


def _matrix(t: Tree, columns: list[Field]) -> Field:
    cells = {
        f"Column {column} Row {row}": value
        for column, vector in enumerate(columns, 1)
        for row, value in enumerate(t.components(vector), 1)
    }
    return t.node("FunctionNodeCombineMatrix", cells)[0]


def _chord(t: Tree, piece: Callable[[str], Field], start: Field, end: Field) -> Field:
    first = piece("P0")
    along, up = (piece("P3") - first) / (end - start), t.mix(piece("Up0"), piece("Up3"), 0.5)
    columns = [along, t.math("NORMALIZE", t.math("CROSS_PRODUCT", up, along)), up, first - along * start]
    return _matrix(t, columns)


def _bend(t: Tree, station: Field, piece: Fields, start: Field, end: Field, bend_all: Field) -> Fields:
    """The matrix that places the vertices of a station, and the one that turns their normals."""
    x, mode, middle = t.components(station)
    share = t.node("ShaderNodeMapRange", (x, start, end), clamp=True)[0].labelled("t")
    centre, along = _evaluate(t, [piece[f"P{k}"] for k in range(4)], share)
    up = _evaluate(t, [piece[f"Up{k}"] for k in range(4)], share)[0]
    unit_up, tilt = t.math("NORMALIZE", up), t.mix(piece["Start Tilt"], piece["End Tilt"], share)
    side = _roll(t, t.math("CROSS_PRODUCT", unit_up, along), along, tilt).labelled("Side")
    rise = _roll(t, t.switch(mode > 1.5, unit_up, UP), along, tilt).labelled("Rise")

    axes = [piece[f"Rigid {axis}"] for axis in "xyz"]
    # A rigid part keeps its size, and its share of the way along a piece that has been stretched.
    origin = t.math("MULTIPLY_ADD", piece["Slide"], middle, piece["Rigid origin"])
    bends = mode + bend_all

    def either(rigid: list[Field], bent: list[Field]) -> Field:
        return _matrix(t, [t.switch(bends, *columns) for columns in zip(rigid, bent, strict=True)])

    return {
        "Place": either(
            [t.math("MULTIPLY_ADD", axes[0], x, origin), *axes[1:]], [centre, side, rise * t.math("LENGTH", up)]
        ),
        "Turn": either([t.math("NORMALIZE", axis) for axis in axes], [along, side, rise]),
    }


def _with_x_of_one(t: Tree, mesh: Field) -> Field:
    """A station knows its X. So its matrix can hold its place in the first column, which is three times faster."""
    position = t.math("MULTIPLY_ADD", t.node("GeometryNodeInputPosition")[0], (0.0, 1.0, 1.0), (1.0, 0.0, 0.0))
    return t.node("GeometryNodeSetPosition", {"Geometry": mesh, "Position": position})[0]


def _posed(t: Tree, mesh: Field, place: Field, turn: Field, normal: Field) -> Field:
    position = t.node("FunctionNodeTransformDirection", (t.node("GeometryNodeInputPosition")[0], place))[0]
    normal = t.math("NORMALIZE", t.node("FunctionNodeTransformDirection", (normal, turn))[0])
    mesh = t.node("GeometryNodeSetPosition", {"Geometry": mesh, "Position": position})[0]
    return t.node("GeometryNodeSetMeshNormal", {"Mesh": mesh, "Custom Normal": normal}, mode="FREE")[0]
