"""The operators and panels of spline styles."""

from ...styles import live, settings
from . import create, curve, decals, files, junctions, masks, panels, relay, rows

MODULES = (
    settings,
    live,
    create,
    relay,
    curve,
    rows,
    files,
    masks,
    panels,
    decals,
    junctions,
)
