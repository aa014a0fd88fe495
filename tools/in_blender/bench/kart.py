"""Importing SuperTuxKart's three largest tracks, against Blender's glTF importer on our export of each."""

from collections.abc import Iterator
from pathlib import Path

from ... import kart
from .. import session
from . import Row, floor
from .cases import importing
from .gltf import importing_gltf
from .process import cost

LARGEST = ("black_forest", "candela_city", "cocoa_temple")


def rows(scratch: Path) -> Iterator[Row]:
    if not (tracks := kart.fetched()):
        print(f"{kart.MISSING}, so its tracks are not measured")
        return
    for name in LARGEST:
        session.command("export", tracks / name, "-o", scratch / "track.glb", "--quiet")
        theirs, ours = cost(importing_gltf, scratch / "track.glb"), cost(importing, tracks / name, [0] * 4)
        yield Row(f"`{name}`, against the glTF importer", ours.seconds, theirs.seconds, most=1 / 10)
        least = floor.seconds(scratch, tracks / name, [0] * 4)
        yield Row("Blender opening that scene from a .blend, against the glTF importer", least, theirs.seconds)
