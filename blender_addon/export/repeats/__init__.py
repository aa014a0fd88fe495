"""Blender's time grows as the square of the objects that it exports.

So it writes one copy of each model, and the modules here repeat that copy's node in the finished file.
"""

from mathutils import Matrix

Repeats = dict[str, list[tuple[str, Matrix]]]
"""By the name of an object that is written, the name and the matrix of each further copy."""
