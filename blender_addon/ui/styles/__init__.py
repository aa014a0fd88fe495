"""The operators and panels of spline styles."""

from ...styles import live, settings
from . import create, curve, decals, files, junctions, masks, panels, rows

MODULES = (
    settings,
    live,
    create,
    curve,
    rows,
    files,
    masks,
    panels,
    decals,
    junctions,
)
