"""Texture files."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .binary import Blob, bundle, crc, pack

NO_LINK = 0xFFFFFFFF


class Encoding(IntEnum):
    BC1 = 0
    BC2 = 1
    BC3 = 2
    BC4 = 3
    BC4_SIGNED = 4
    BC5 = 5
    BC5_SIGNED = 6
    BC6H = 7
    BC6H_SIGNED = 8
    BC7 = 9
    RGBA_F32 = 10
    RGBA_U16 = 11
    RGBA_F16 = 12
    RGBA8 = 13
    B5G6R5 = 14
    B5G5R5A1 = 15
    R8 = 19
    A8 = 20
    R8G8 = 21
    BC7_AGAIN = 22


@dataclass(frozen=True)
class TextureName:
    """What a material stores. One that no track holds is a missing texture."""

    path: str
    """Below `media`, without the extension."""
    spelt_out: bool = False
    """Whether the material stores the path beside its hash, as few do."""

    @property
    def game_path(self):
        return f"Game:\\Media\\{self.path}.swatchbin"

    @property
    def hash(self):
        return crc(self.game_path.lower())


@dataclass
class Texture:
    encoding: int
    width: int
    height: int
    mips: list
    """The bytes of each level, largest first."""
    srgb: bool = False
    clamp: bool = False
    version: tuple = (0, 0)

    @classmethod
    def of(cls, *levels, size=None, **options):
        """RGBA8 from stored values in 0..1: each level is rows of pixels, top first, or one colour.

        A colour fills a square, `size` wide on the first level."""
        mips = []
        for index, level in enumerate(levels):
            pixels = np.array(level, float)
            if pixels.ndim == 1:
                side = max(1, (size or 4) >> index)
                pixels = np.tile(pixels, (side, side, 1))
            if pixels.shape[2] == 3:
                pixels = np.dstack([pixels, np.ones(pixels.shape[:2])])
            mips.append(np.round(pixels * 255).astype(np.uint8))
        height, width = mips[0].shape[:2]
        return cls(Encoding.RGBA8, width, height, [mip.tobytes() for mip in mips], **options)

    def __bytes__(self):
        header = pack("II16x3IHBB", 0x38, 0x50, self.width, self.height, 1, 1, len(self.mips), 0)
        header += pack("9I", 0, self.srgb, self.srgb, self.clamp, 0x40, 0x44, self.encoding, 0x4C, NO_LINK)
        offset = 0
        for number, mip in enumerate(self.mips, 1):
            header += pack("3I", len(mip), offset, NO_LINK if number == len(self.mips) else len(header) + 16)
            offset += len(mip)
        return bundle(Blob("TXCB", self.version, b"".join(self.mips), [("TXCH", 0, header)]))
