"""Game tracks as NumPy arrays: `trackside.open(path).load(place="Shrine")`.

Positions are in metres, with X east, Y north and Z up. `_core` serves the add-on, and is not a public interface.
"""

from ._core import TracksideError, __version__, race_line
from .scene import Curve, Estimate, Group, Marker, Material, Mesh, Model, Scene, Texture
from .track import Install, InstalledTrack, Place, Route, Track, Verification, installs
from .track import open as open

__all__ = [
    "Curve",
    "Estimate",
    "Group",
    "Install",
    "InstalledTrack",
    "Marker",
    "Material",
    "Mesh",
    "Model",
    "Place",
    "Route",
    "Scene",
    "Texture",
    "Track",
    "TracksideError",
    "Verification",
    "__version__",
    "installs",
    "race_line",
]
