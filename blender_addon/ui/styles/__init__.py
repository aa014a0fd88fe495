"""The operators and panels of spline styles."""

from ...styles import decal_settings, junction_settings, live, settings
from . import create, curve, decals, files, junctions, masks, panels, rows

MODULES = (
    decal_settings,
    junction_settings,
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
