"""Tiny Forza Horizon 6 installs, written from the format descriptions and sharing nothing with the reader.

Everything is in the game's frame: y up, and v running down the image.

    track = Track()
    steel = Material("environment", SplineDeform=True, DiffAlphaTex_A=track.texture(Texture.of((0.2, 0.4, 0.6))))
    rail = track.template("rail", Model([wall(steel)]))
    track.place(rail, [Record.along(Curve.bezier((0, 0, 0), (1, 0, 0), (3, 0, 1), (4, 0, 2)))])
    track.terrain(Model([quad(steel, size=64)]), hidden=[WINTER])
    import_track(track.write(tmp_path), region=(-10, -10, 100, 100))
"""

from .binary import AUTUMN, SPRING, SUMMER, WINTER
from .materials import Colour, Material, Stored
from .models import BLENDED, CUT_OUT, EVERY_LOD, OPAQUE, Mesh, Model, quad, wall
from .placement import Curve, Record
from .textures import Encoding, Texture, TextureName
from .track import Track

__all__ = [
    "AUTUMN",
    "BLENDED",
    "CUT_OUT",
    "EVERY_LOD",
    "OPAQUE",
    "SPRING",
    "SUMMER",
    "WINTER",
    "Colour",
    "Curve",
    "Encoding",
    "Material",
    "Mesh",
    "Model",
    "Record",
    "Stored",
    "Texture",
    "TextureName",
    "Track",
    "quad",
    "wall",
]
