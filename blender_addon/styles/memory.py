"""Refusing a layout that Blender has no memory for, before any of it is written."""

from bpy.types import Object

from trackside import spline

from .. import preferences, wording
from . import outputs

BYTES_PER_CORNER = 100
"""A smooth mesh with UVs takes about 30. The rest allows for normals at corners, and for drawing it."""
ALWAYS_FITS = 64 * 2**20
"""Below this, asking the system would only slow a drag."""


def refusal(curve: Object, layout: spline.Layout) -> str | None:
    """Only what an edit adds counts, so output that is there already stays editable."""
    corners = sum(surface.corner_count for surface in layout.surfaces)
    if corners * BYTES_PER_CORNER < ALWAYS_FITS:
        return None
    held = sum(len(mesh.loops) for mesh in {obj.data for obj in outputs.owned(curve).values()})
    needed, limit = (corners - held) * BYTES_PER_CORNER, preferences.memory_limit()
    if needed <= limit:
        return None
    return (
        f"it needs about {wording.size(needed)} more memory, and the limit is {wording.size(limit)}; "
        "check the layers' scale, or lay them rigid"
    )
