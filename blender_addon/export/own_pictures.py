"""Readying the artist's pictures for the formats that know a picture by its file's name."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image, Mesh

from ..stills.overrides import Overrides
from .naming import Names


def used_by(meshes: Iterable[Mesh]) -> list[Image]:
    materials = {material for mesh in meshes for material in mesh.materials if material}
    found = {image for material in materials for image in _images(material.node_tree)}
    return sorted(found, key=lambda image: image.name_full)


def _images(tree: Any) -> Iterator[Image]:
    for node in tree.nodes if tree else ():
        if node.type == "TEX_IMAGE" and node.image:
            yield node.image
        elif node.type == "GROUP":
            yield from _images(node.node_tree)


def size_of(image: Image) -> int:
    """In bytes. A missing file has none."""
    if image.packed_file:
        return image.packed_file.size
    file = _file(image)
    return file.stat().st_size if file.is_file() else 4 * image.size[0] * image.size[1]


def _file(image: Image) -> Path:
    return Path(bpy.path.abspath(image.filepath_raw, library=image.library))


def give_files(images: list[Image], scratch: Path, change: Overrides) -> None:
    """Of two files called `diffuse.png`, one would replace the other, and FBX drops a picture that has no file."""
    counts = Counter(_file(image).name.casefold() for image in images)
    names = Names("", (_file(image).stem for image in images))
    for image in images:
        file, is_packed = _file(image), bool(image.packed_file)
        if image.source == "GENERATED" and not is_packed:
            own = scratch / f"{names.new(image.name)}.{'exr' if image.is_float else 'png'}"
            change.set(image, file_format="OPEN_EXR" if image.is_float else "PNG")
            image.save(filepath=str(own), save_copy=True)
        elif image.source == "FILE" and counts[file.name.casefold()] > 1 and (is_packed or file.is_file()):
            own = scratch / f"{names.new(image.name.removesuffix(file.suffix))}{file.suffix or '.png'}"
            if is_packed:
                change.set(image.packed_files[0], filepath=str(own))
            else:
                shutil.copyfile(file, own)
        else:
            continue
        change.set(image, filepath_raw=str(own))
