"""Keeping the overrides of single pieces in place while a command renumbers the pieces."""

import numpy as np
from bpy.types import Depsgraph, Object
from numpy.typing import NDArray

from .. import units
from . import curves, live
from .groups import has_style, style_of

SAMPLES_PER_PIECE = 8

Middles = dict[tuple[int, int], NDArray[np.float64]]
"""Points of the world, by spline and piece."""


def _middles(curve: Object, place: int, depsgraph: Depsgraph) -> Middles:
    """The middles of one layer's pieces, before conforming; none if the curve does not build."""
    (status,), style = live.refresh([curve], depsgraph), style_of(curve)
    if status.error or status.result is None:
        return {}
    halfway: dict[int, dict[int, float]] = {}
    for piece in status.result.layout.pieces():
        if piece.layer == place and piece.index is not None:
            halfway.setdefault(piece.spline, {}).setdefault(piece.index, (piece.start + piece.end) / 2)
    splines, layer = curves.read(curve, curves.world_matrix(curve)), style.layers[place]
    is_flipped = style.flip != curves.is_mirrored(curves.world_matrix(curve))
    side = units.to_metres(style.side_offset + layer.side_offset) * (-1 if is_flipped else 1)
    found: Middles = {}
    for number, distances in halfway.items():
        # Pieces are measured along the layer's own offset line.
        steps = np.linspace(0, splines[number].length(), SAMPLES_PER_PIECE * len(distances) + 1)
        frames = splines[number].frames(steps, "minimal_twist" if style.frame == "MINIMAL_TWIST" else "level")
        line = frames[:, 0] + frames[:, 2] * side + frames[:, 3] * units.to_metres(layer.height_offset)
        along = np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])
        points = np.column_stack([np.interp(list(distances.values()), along, axis) for axis in line.T])
        found.update(zip(((number, index) for index in distances), points, strict=True))
    return found


class Pins:
    """Where a curve's overridden pieces stand, from before a command changes its splines."""

    def __init__(self, curve: Object, depsgraph: Depsgraph) -> None:
        self._depsgraph = depsgraph
        self._points: dict[int, dict[int, NDArray[np.float64]]] = {}
        for place, layer in enumerate(style_of(curve).layers if has_style(curve) else ()):
            if keys := [(row.spline, row.piece) for row in layer.modules.overrides]:
                middles = _middles(curve, place, depsgraph)
                self._points[place] = {row: middles[key] for row, key in enumerate(keys) if key in middles}

    def renumber(self, parts: list[Object]) -> None:
        """Give each override to the nearest piece of the curve, or of the copies that were split off it."""
        for place, points in self._points.items():
            pieces = {(part, key): at for part in parts for key, at in _middles(part, place, self._depsgraph).items()}
            keys, middles = list(pieces), np.array(list(pieces.values()))
            for row, point in reversed(points.items()) if pieces else ():
                owner, key = keys[np.linalg.norm(middles - point, axis=1).argmin()]
                for part in parts:
                    rows = style_of(part).layers[place].modules.overrides
                    if part == owner:
                        rows[row].spline, rows[row].piece = key
                    else:
                        rows.remove(row)
