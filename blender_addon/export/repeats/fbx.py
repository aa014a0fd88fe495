"""Repeating models in an .fbx, with the reader and the writer of Blender's own add-on."""

import gc
import itertools
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

from mathutils import Matrix

from . import Repeats

PLACING = (b"Lcl Translation", b"Lcl Rotation", b"Lcl Scaling")
NAME_END = b"\0\1Model"
SINGLES = dict(zip(b"BCZYILFDRS", "bool char int8 int16 int32 int64 float32 float64 bytes string".split(), strict=True))  # noqa: SIM905
KINDS = SINGLES | {code: f"{SINGLES[ord(chr(code).upper())]}_array" for code in b"bilfd"} | {ord("c"): "byte_array"}
"""The writer's name for each type of value."""


def add(path: Path, repeats: Repeats) -> None:
    """Python's collector would go through the millions of elements again and again, and find nothing."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        _add(path, repeats)
    finally:
        if was_collecting:
            gc.enable()


def _add(path: Path, repeats: Repeats) -> None:
    from io_scene_fbx import encode_bin, parse_fbx  # type: ignore[import-not-found]

    root, version = parse_fbx.parse(str(path))
    objects, connections, definitions = (_child(root, name) for name in (b"Objects", b"Connections", b"Definitions"))
    links = defaultdict(list)
    for link in connections.elems:
        for end in link.props[1:3]:
            links[end].append(link)
    ids = itertools.count(max(element.props[0] for element in objects.elems) + 1)
    for first in [element for element in objects.elems if element.id == b"Model"]:
        for name, matrix in repeats.get(first.props[1].removesuffix(NAME_END).decode(), ()):
            old, new = first.props[0], next(ids)
            objects.elems.append(_placed(first, matrix)._replace(props=[new, name.encode() + NAME_END, first.props[2]]))
            connections.elems.extend(
                link._replace(props=[new if end == old else end for end in link.props]) for link in links[old]
            )
    models = next(kind for kind in definitions.elems if kind.props == [b"Model"])
    for counted in (definitions, models):
        _child(counted, b"Count").props[0] += sum(map(len, repeats.values()))

    def encode(element: Any) -> Any:
        own = encode_bin.FBXElem(element.id)
        for code, value in zip(element.props_type, element.props, strict=True):
            getattr(own, f"add_{KINDS[code]}")(value)
        own.elems.extend(map(encode, element.elems))
        return own

    encode_bin.write(str(path), encode(root), version)


def _child(element: Any, name: bytes) -> Any:
    return next(child for child in element.elems if child.id == name)


def _placed(model: Any, matrix: Matrix) -> Any:
    """Below the top object, the axes and the unit are Blender's."""
    place, turn, size = matrix.decompose()
    settings = _child(model, b"Properties70")
    placing = [
        settings._replace(id=b"P", props=[name, name, b"", b"A", *values], props_type=b"SSSSDDD", elems=[])
        for name, values in zip(PLACING, (place[:], _degrees(*turn[:]), size[:]), strict=True)
    ]
    own = settings._replace(elems=[*placing, *(each for each in settings.elems if each.props[0] not in PLACING)])
    return model._replace(elems=[own if each is settings else each for each in model.elems])


def _degrees(w: float, x: float, y: float, z: float) -> list[float]:
    """A quaternion's XYZ angles. Blender's own are single precision, which loses millimetres near a pitch of 90°."""
    rising, falling = math.atan2(z + x, w - y), math.atan2(z - x, w + y)
    pitch = 2 * math.atan2(math.hypot(w + y, z - x), math.hypot(w - y, z + x)) - math.pi / 2
    return [math.degrees(angle) for angle in (rising - falling, pitch, rising + falling)]
