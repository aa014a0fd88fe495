"""A small texture in each encoding, with its pixels decoded here or by Pillow."""

import numpy as np
from PIL import Image

from .forza import Encoding, Texture
from .patches import Encoded, Patch, from_srgb

SIDE = 8
random = np.random.default_rng(1)


def rgba(*planes):
    """Missing colours read as 0, and a missing alpha as 1."""
    return np.dstack(np.broadcast_arrays(*planes, *(0, 0, 0, 1)[len(planes) :]))


def from_blocks(texels):
    """An image of four blocks, from the 16 values of each."""
    return np.reshape(texels, (2, 2, 4, 4)).swapaxes(1, 2).reshape(SIDE, SIDE)


def by_pillow(number, block_bytes):
    data = random.integers(1, 256, 4 * block_bytes, np.uint8).tobytes()
    return data, np.array(Image.frombytes("RGBA", (SIDE, SIDE), data, "bcn", number)) / 255


def bc4(count, signed):
    """Blocks of `count` channels, in both modes."""
    top, lowest = (127, -1) if signed else (255, 0)
    ends = [(120, -128), (10, 100), (127, 64), (-40, 90)] if signed else [(250, 10), (40, 200), (180, 90), (0, 255)]
    data, planes = b"", np.zeros((count, 4, 16))
    for block, channel in np.ndindex(4, count):
        first, last = pair = ends[(block + channel) % 4]
        a, b = (max(end / top, -1) for end in pair)
        between = np.linspace(a, b, 8)[1:-1] if first > last else [*np.linspace(a, b, 6)[1:-1], lowest, 1]
        picks = random.permutation(16) % 8
        data += bytes([first & 255, last & 255])
        data += sum(int(pick) << 3 * n for n, pick in enumerate(picks)).to_bytes(6, "little")
        planes[channel, block] = np.array([a, b, *between])[picks]
    return data, rgba(*(from_blocks(plane).clip(0) for plane in planes))


def bc6(signed):
    """Blocks of one colour each, in the mode with two 10-bit endpoints; most are above 1."""
    ends = random.integers(450, 640, (4, 3)) // (1 + signed)
    data = b"".join((3 | sum(int(v) << 5 + 10 * n for n, v in enumerate(end))).to_bytes(16, "little") for end in ends)
    halves = (ends * 64 + 32) * 31 >> (5 if signed else 6)
    return data, rgba(*(from_blocks(np.repeat(plane, 16)) for plane in halves.astype("<u2").view("<f2").T))


def plain(kind, count, top, scale=1):
    values = (random.random((SIDE, SIDE, count)) * top * np.array([scale] * 3 + [1])[:count]).astype(kind)
    return values.tobytes(), rgba(*np.moveaxis(values.astype(float) / top, 2, 0))


def bit_fields(*fields):
    words = random.integers(0, 65536, (SIDE, SIDE)).astype("<u2")
    return words.tobytes(), rgba(*((words >> shift & top) / top for shift, top in fields))


def alpha_only():
    data, pixels = plain("u1", 1, 255)
    return data, rgba(0, 0, 0, pixels[..., 0])


SAMPLES = {
    Encoding.BC1: by_pillow(1, 8),
    Encoding.BC2: by_pillow(2, 16),
    Encoding.BC3: by_pillow(3, 16),
    Encoding.BC4: bc4(1, signed=False),
    Encoding.BC4_SIGNED: bc4(1, signed=True),
    Encoding.BC5: bc4(2, signed=False),
    Encoding.BC5_SIGNED: bc4(2, signed=True),
    Encoding.BC6H: bc6(signed=False),
    Encoding.BC6H_SIGNED: bc6(signed=True),
    Encoding.BC7: by_pillow(7, 16),
    Encoding.RGBA_F32: plain("<f4", 4, 1, scale=5),
    Encoding.RGBA_U16: plain("<u2", 4, 65535),
    Encoding.RGBA_F16: plain("<f2", 4, 1, scale=5),
    Encoding.RGBA8: plain("u1", 4, 255),
    Encoding.B5G6R5: bit_fields((11, 31), (5, 63), (0, 31)),
    Encoding.B5G5R5A1: bit_fields((10, 31), (5, 31), (0, 31), (15, 1)),
    Encoding.R8: plain("u1", 1, 255),
    Encoding.A8: alpha_only(),
    Encoding.R8G8: plain("u1", 2, 255),
    Encoding.BC7_AGAIN: by_pillow(7, 16),
}
HAS_SRGB_FORM = {Encoding.BC1, Encoding.BC2, Encoding.BC3, Encoding.BC7, Encoding.RGBA8, Encoding.BC7_AGAIN}


def shown(texture, tiling=1.25, offset=(-0.075, -0.125), blended=True):
    """A patch that shows a texture. Unless told otherwise, its pixels fall on the centres of texels."""

    def recipe(p, s):
        sample = texture((s.uv[0] + offset) * tiling)
        return {"colour": sample.rgb, "alpha": sample.a if blended else 1}

    mapping = {"BaseColorAlpha_A_UVTiling": (tiling, tiling), "Uv0Offset": offset}
    return Patch(texture.name, "environment", {"DiffAlphaTex_A": texture, "AlphaBlend": blended} | mapping, recipe)


def encoded(encoding, srgb=False):
    data, pixels = SAMPLES[encoding]
    if srgb and encoding in HAS_SRGB_FORM:
        pixels = np.dstack([from_srgb(pixels[..., :3]), pixels[..., 3]])
    return Encoded(encoding.name + "_srgb" * srgb, Texture(encoding, SIDE, SIDE, [data], srgb=srgb), pixels)
