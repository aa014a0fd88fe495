"""Tiny SuperTuxKart installs, written from the format's description. Positions are in the game's axes."""

import io
import struct
from dataclasses import dataclass

import numpy as np
from PIL import Image

SQUARE = [(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]
UPWARD = [(0, 2, 1), (0, 3, 2)]
"""Clockwise from above, which is a front in the game."""


@dataclass
class Buffer:
    first: str = ""
    second: str = ""
    positions: tuple = tuple(SQUARE)
    triangles: tuple = tuple(UPWARD)
    normals: tuple = ()
    colours: tuple = ()
    uvs: tuple = ()


def _normal(vector):
    x, y, z = (round(part * 511) & 0x3FF for part in vector)
    return struct.pack("<I", x | y << 10 | z << 20)


def spm(*buffers, tangents=False, skinned=False):
    has_colours = any(buffer.colours for buffer in buffers)
    file = b"SP" + bytes([0x09 if skinned else 0x0A, 1 | 2 * has_colours | 4 * tangents]) + bytes(24)
    file += struct.pack("<H", len(buffers))
    for name in (name.encode() for buffer in buffers for name in (buffer.first, buffer.second)):
        file += bytes([len(name)]) + name
    file += struct.pack("<HH", 1, len(buffers))
    for number, buffer in enumerate(buffers):
        count = len(buffer.positions)
        file += struct.pack("<IIH", count, 3 * len(buffer.triangles), number)
        for k, position in enumerate(buffer.positions):
            file += struct.pack("<3f", *position) + _normal(buffer.normals[k] if buffer.normals else (0, 1, 0))
            if has_colours:
                colour = buffer.colours[k] if buffer.colours else (255, 255, 255)
                file += b"\x80" if colour == (255, 255, 255) else bytes([255, *colour])
            uv = struct.pack("<2e", *(buffer.uvs[k] if buffer.uvs else (0.5, 0.5)))
            file += uv * (bool(buffer.first) + bool(buffer.first and buffer.second))
            file += b"\x55" * (4 * bool(tangents and buffer.first) + 16 * skinned)
        file += np.array(buffer.triangles, "<u2" if count > 255 else "u1").tobytes()
    return file + b"armature" * skinned


def picture(colour, size=4, kind="PNG"):
    """One colour, or rows of them from the top."""
    pixels = np.array(colour, np.uint8)
    image = Image.fromarray(np.tile(pixels, (size, size, 1)) if pixels.ndim == 1 else pixels)
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()


def materials(*entries):
    return f"<materials>{''.join(f'<material {entry}/>' for entry in entries)}</materials>"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def track_files(scene="", main=None, statics="", about='name="Test Ring"', **more):
    """`more` has the other files, with `_` for the dot before each extension."""
    files = {
        "track.xml": f'<?xml version="1.0"?>\n<track version="7" {about}></track>',
        "scene.xml": f'<scene><track model="main.spm" x="0" y="0" z="0">{statics}</track>{scene}</scene>',
        "main.spm": main or spm(Buffer()),
    }
    return files | {".".join(name.rsplit("_", 1)): content for name, content in more.items()}


def game(folder, files, shared=None):
    """Write a game with one track, and return the track's folder. `shared` are files below `data`."""
    for name in ("library", "textures"):
        (folder / "data" / name).mkdir(parents=True, exist_ok=True)
    write(folder / "data", shared or {})
    return write(folder / "data/tracks/ring", files)


def library(name, content, **files):
    own = {"node.xml": f"<scene>{content}</scene>"} | {".".join(k.rsplit("_", 1)): v for k, v in files.items()}
    return {f"library/{name}/{file}": value for file, value in own.items()}


def quads(edges):
    """A loop through some (left, right) edges, with each quad's near corners given by reference as the game's are."""

    def text(point):
        return " ".join(map(str, point))

    lines = []
    for k, (left, right) in enumerate(edges):
        far_left, far_right = edges[(k + 1) % len(edges)]
        near = f'p0="{k - 1}:3" p1="{k - 1}:2"' if k else f'p0="{text(left)}" p1="{text(right)}"'
        lines.append(f'<quad {near} p2="{text(far_right)}" p3="{text(far_left)}"/>')
    return "".join(lines)
