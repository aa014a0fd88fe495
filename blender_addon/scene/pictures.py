"""Images whose files are kept inside the .blend."""

import bpy
from bpy.types import Image

from trackside import _core

from .blocks import Ledger


class Packer:
    """It copies blank images, because each setting of a new one makes Blender visit every material."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._blanks: dict[bool, Image] = {}

    def of_file(self, name: str, path: str, file: bytes, is_data: bool) -> Image:
        """`path` is where Unpack would write it."""
        if is_data not in self._blanks:
            blank = self._blanks[is_data] = self._ledger.add(bpy.data.images.new("~", 1, 1))
            # Alpha is usually a mask or roughness, and must not darken the colour.
            blank.source, blank.alpha_mode = "FILE", "CHANNEL_PACKED"
            blank.colorspace_settings.is_data = is_data
        image = self._ledger.add(self._blanks[is_data].copy())
        image.name, image.filepath_raw = name, path
        image.pack(data=file, data_len=len(file))
        return image

    def of(self, source: _core.Image) -> Image:
        # The key keeps equal names apart.
        path = f"//textures/{bpy.path.clean_name(source.name[:80])}_{source.key[:8]}.{source.extension}"
        return self.of_file(source.name, path, source.file, not source.srgb)
