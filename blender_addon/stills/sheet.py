"""The contact sheet: every still, small and labelled, in one picture."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import blf
import bpy
import imbuf
import numpy as np
from bpy.types import Image
from numpy.typing import NDArray

CELL_WIDTHS = (240, 640)
PER_PAGE = 96
BACKGROUND = (0.11, 0.11, 0.12, 1.0)
TEXT = (0.9, 0.9, 0.9, 1.0)
FONT = 0


def columns_for(count: int, seasons: int) -> int:
    """A row holds whole cameras, so each season keeps to its columns."""
    wanted = min(math.ceil(math.sqrt(count)), 4)
    return seasons * max(wanted // seasons, 1)


def compose(stills: Sequence[tuple[Path, str]], columns: int, size: tuple[int, int], scratch: Path) -> bytes:
    """A PNG of the pictures with their labels, in rows. `size` is that of most of the pictures."""
    width = min(max(size[0], CELL_WIDTHS[0]), CELL_WIDTHS[1])
    height = min(max(round(width * size[1] / size[0]), 1), width)
    text_size = max(width // 30, 12)
    gap, band = text_size // 2, 2 * text_size
    rows = math.ceil(len(stills) / columns)
    pixels = np.empty((rows * (height + band) + gap, columns * (width + gap) + gap, 4), np.float32)
    pixels[:] = BACKGROUND

    labels = []
    for index, (path, label) in enumerate(stills):
        row, column = divmod(index, columns)
        # Blender's pictures start at the bottom.
        left, bottom = gap + column * (width + gap), (rows - 1 - row) * (height + band) + band
        small = _thumbnail(path, width, height)
        x, y = left + (width - small.shape[1]) // 2, bottom + (height - small.shape[0]) // 2
        pixels[y : y + small.shape[0], x : x + small.shape[1], :3] = small[..., :3]
        labels.append((label, left, bottom - round(1.25 * text_size)))

    path = scratch / "sheet.png"
    with _temporary(bpy.data.images.new("Contact Sheet", pixels.shape[1], pixels.shape[0])) as image:
        image.pixels.foreach_set(pixels.ravel())
        image.file_format = "PNG"
        try:
            image.save(filepath=str(path))
            _write_labels(path, labels, text_size, width)
        except (RuntimeError, ValueError) as error:
            raise OSError("Blender could not save the contact sheet; is the disk full?") from error
    return path.read_bytes()


@contextmanager
def _temporary(image: Image) -> Iterator[Image]:
    try:
        yield image
    finally:
        bpy.data.images.remove(image)


def _thumbnail(path: Path, width: int, height: int) -> NDArray[np.float32]:
    with _temporary(bpy.data.images.load(str(path))) as image:
        if not all(image.size):
            raise OSError(f"{path.name} cannot be read")
        scale = min(width / image.size[0], height / image.size[1])
        image.scale(*(max(round(side * scale), 1) for side in image.size))
        pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        return pixels


def _write_labels(path: Path, labels: Sequence[tuple[str, int, int]], size: int, width: int) -> None:
    picture = imbuf.load(str(path))
    try:
        blf.size(FONT, size)
        with blf.bind_imbuf(FONT, picture):
            blf.color(FONT, *TEXT)
            for label, x, y in labels:
                blf.position(FONT, x, y, 0)
                blf.draw_buffer(FONT, _shortened(label, width))
        imbuf.write(picture, filepath=str(path))
    finally:
        picture.free()


def _shortened(label: str, width: int) -> str:
    """The ends say most: the camera, and its number and season."""
    cuts = (f"{label[:kept]}…{label[-kept:]}" for kept in range(len(label) // 2, 0, -1))
    return next((text for text in (label, *cuts) if blf.dimensions(FONT, text)[0] <= width), "")
