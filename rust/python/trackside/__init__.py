"""Trackside's core: game tracks for Blender. `_core` serves the add-on, and is not a public interface."""

from ._core import TracksideError, __version__, race_line

__all__ = ["TracksideError", "__version__", "race_line"]
