"""The operators and panels of spline styles."""

from ...styles import live, settings
from . import create, curve, files, panels, rows

MODULES = (settings, live, create, curve, rows, files, panels)
