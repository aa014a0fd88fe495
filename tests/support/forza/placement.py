"""Placement files, template libraries and the file of hand-placed instances."""

from dataclasses import dataclass

import numpy as np

from .binary import counted, exclusion_mask, floats, pack, str32

SENTINEL = floats([[-990 - k] * 3 for k in range(8)])
BEZIER_TO_POWERS = np.array([(1, 0, 0, 0), (-3, 3, 0, 0), (3, -6, 3, 0), (-1, 3, -3, 1)])
NO_ROW = 0x7F


def unit(vector):
    return np.divide(vector, np.linalg.norm(vector, axis=-1, keepdims=True))


class Curve:
    def __init__(self, path, up=((0, 1, 0), (0, 0, 0), (0, 0, 0), (0, 0, 0))):
        self.coefficients = np.float32([*path, *up]).astype(float)
        """c0 to c7, as the file holds them."""

    @classmethod
    def bezier(cls, *points, ups=((0, 1, 0),) * 4):
        return cls(BEZIER_TO_POWERS @ points, BEZIER_TO_POWERS @ ups)


@dataclass
class Record:
    """A rule-placed instance. One without a curve gets the sentinel if others of its block have curves."""

    position: object = (0, 0, 0)
    x_axis: object = (1, 0, 0)
    y_axis: object = (0, 1, 0)
    scale: object = (1, 1, 1)
    variation: tuple = (255, 255, 255, 255)
    variant: int = 0
    curve: Curve | None = None
    frame: int = 0

    @classmethod
    def along(cls, curve, **options):
        """With the rigid approximation of the curve, as in the game."""
        start, up = curve.coefficients[0], curve.coefficients[4]
        chord = curve.coefficients[1:4].sum(0)
        return cls(start, unit(chord), unit(up), [np.linalg.norm(up)] * 3, curve=curve, **options)

    def __bytes__(self):
        words = [(v < 0) << 31 | int(abs(v)) << 16 | round(abs(v) % 1 * 65535) for v in map(float, self.position)]
        data = pack("3I", *words) + floats(self.x_axis, self.y_axis, self.scale)
        return data + pack("I4B4xBxH12xI", 0x80800000, *self.variation, self.variant, self.frame, 0x100)


def pgeo(category, template, records, hidden, route, tag, far):
    positions = np.array([record.position for record in records], float)
    curves = [floats(record.curve.coefficients) if record.curve else SENTINEL for record in records]
    curves = curves if any(record.curve for record in records) else []
    blocks = counted([str32(template) + counted(map(bytes, records)) + counted(curves) + counted([])])
    data = str32("test") + pack("3I", 0, 13, 15) + floats(positions.min(0), 0, positions.max(0), 1)
    data += str32(category) + floats(2.5) + str32(route) + str32(tag) + pack("B11x", exclusion_mask(hidden))
    return data + (blocks + counted([]) if far else counted([]) + blocks) + bytes(4)


def plib(category, templates):
    """`templates` has a (name, model path, box) for each."""
    rows = []
    for name, path, (low, high) in templates:
        fixed = floats(low, 0, high, 0, 1) + bytes(11) + floats(low[0], high[0]) + b"\1"
        lod_sets = bytes(65) + counted([counted([])])
        rows.append(str32(name) + str32("DEFAULT") + fixed + counted([str32(path)]) + b"\0" + lod_sets + b"\0")
    behaviour = str32("DEFAULT") + bytes(25) + (counted([]) + floats(-1, -1, 1) + b"\0") * 65
    head = pack("II", 38, 0) + str32(category) + bytes(8)
    return head + counted([behaviour]) + counted(rows) + bytes(40) + counted([str32("")])


@dataclass
class Instance:
    """A hand-placed instance."""

    bands: list
    """The model number of each distance band, or None."""
    position: object = (0, 0, 0)
    axes: object = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    tint: object = (1, 1, 1, 1)
    variant: int = 0
    hidden: object = ()
    """Seasons."""
    routes: object = ()
    tag: str = ""
    flags: int = 0
    main_view: bool = True
    frame: int = 0


def pvs(instances, boxes, frames=()):
    """`boxes` has the lowest and highest corner of each model number."""
    gameplay, transforms, rows, records = [], [], [], []
    for number, it in enumerate(instances):
        link = len(gameplay) if it.hidden or it.routes or it.tag else -1
        if link >= 0:
            head = pack(f"BB{len(it.routes)}Hi", len(it.routes), exclusion_mask(it.hidden), *it.routes, -1)
            gameplay.append(head + it.tag.encode() + b"\0")
        placement = floats(it.position) + floats(it.axes, kind="<f2") + floats(it.tint)
        transforms.append(pack("ix", -1) + placement + pack("4xBBx", it.variant, not it.main_view))
        models = list(dict.fromkeys(model for model in it.bands if model is not None))
        bands = bytes(NO_ROW if model is None else models.index(model) for model in [*it.bands, *[None] * 6][:6])
        records.append(pack("4xH2xiiBhiI6sH", it.flags, number, -1, 0xFF, link, -1, len(rows), bands, it.frame))
        rows += [pack("II", model, number) for model in models]
    distances = b"".join(pack("eexB", 100 * (band + 1), 1, band == 5) for band in range(6))
    profiles = [counted([pack("HH", 1, view) + distances + pack("Bxff", 1, 1, 1)]) for view in (2, 0)]
    bounds = [
        bytes(5) + floats((low + high) / 2) + floats((high - low) / 2 * 1.001, np.eye(3), kind="<f2") + bytes(3)
        for low, high in boxes
    ]
    data = b"SVPF" + pack("II8xBI8x", 0xA4, 8, 1, 6) + bytes(9) + b"\1" + bytes(28) + counted(gameplay)
    data += bytes(16 + 49 + 4 + 1 + 12) + counted([bytes(4)] * len(boxes)) + bytes(8)
    data += counted([floats(frame) for frame in frames])
    data += counted(transforms) + counted(rows) + counted(profiles) + counted(records) + bytes(4) + counted(bounds)
    return data + str32("brioout") + bytes(3 + 4 + 24 + 4 + 1 + 12)
