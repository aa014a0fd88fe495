"""The game's shader formulas in NumPy, written apart from the importer's, and the patches that try each of them.

A recipe takes a material's parameters `p` and the surface `s` under some pixels."""

from . import built, fallback, ground, nature, small

PATCHES = [patch for module in (built, ground, nature, small, fallback) for patch in module.PATCHES]
