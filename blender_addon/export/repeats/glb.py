"""Repeating nodes in a .glb."""

import json
import shutil
import struct
from pathlib import Path

from mathutils import Matrix

from . import Repeats

HEADER = struct.Struct("<4sIII4s")
"""The file's, and that of its first chunk."""


def add(path: Path, repeats: Repeats) -> None:
    plain = path.rename(path.with_suffix(".plain"))
    with plain.open("rb") as source, path.open("wb") as target:
        magic, version, size, length, kind = HEADER.unpack(source.read(HEADER.size))
        content = json.loads(source.read(length))
        nodes = content["nodes"]
        for parent in [node for node in nodes if "children" in node]:
            for first in [nodes[child] for child in parent["children"]]:
                for name, matrix in repeats.get(first["name"], ()):
                    parent["children"].append(len(nodes))
                    nodes.append(first | _y_up(matrix) | {"name": name})
        text = json.dumps(content, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        if (size := size - length + len(text)) >= 2**32:
            raise OSError("it would be larger than the 4 GB that a .glb can hold")
        target.write(HEADER.pack(magic, version, size, len(text), kind) + text)
        shutil.copyfileobj(source, target)


def _y_up(matrix: Matrix) -> dict[str, tuple[float, ...]]:
    place, turn, size = matrix.decompose()
    turn.normalize()
    return {
        "translation": (place.x, place.z, -place.y),
        "rotation": (turn.x, turn.z, -turn.y, turn.w),
        "scale": (size.x, size.z, size.y),
    }
