"""Trackside: game tracks as Blender scenes that an artist can edit and render."""

from . import ui

register = ui.register
unregister = ui.unregister
