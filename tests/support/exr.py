"""Reading the passes of a render, which `bpy` writes to a file but does not show to Python."""

import io
import struct

import numpy as np

MULTI_PART = 0x1000


def _text(file):
    return b"".join(iter(lambda: file.read(1).strip(b"\0"), b"")).decode()


def _header(file):
    """The channels, width and height of a part, or None after the last part."""
    fields = {}
    while name := _text(file):
        _text(file)
        fields[name] = file.read(*struct.unpack("<I", file.read(4)))
    if not fields:
        return None
    listed, names = io.BytesIO(fields["channels"]), []
    while name := _text(listed):
        names.append(name)
        listed.read(16)
    _, _, right, bottom = struct.unpack("<4i", fields["dataWindow"])
    return names, right + 1, bottom + 1


def read(path):
    """The channels of an uncompressed 32-bit OpenEXR file by name, with the bottom row first."""
    file = io.BytesIO(path.read_bytes())
    is_multi_part = struct.unpack("<4xI", file.read(8))[0] & MULTI_PART
    parts = list(iter(lambda: _header(file), None)) if is_multi_part else [_header(file)]
    planes, line_header = {}, 12 if is_multi_part else 8
    for names, width, height in parts:
        starts = np.frombuffer(file.read(8 * height), "<i8")[::-1] + line_header
        lines = np.array([np.frombuffer(file.getbuffer(), "<f4", len(names) * width, start) for start in starts])
        planes |= dict(zip(names, np.split(lines, len(names), axis=1), strict=True))
    return planes
