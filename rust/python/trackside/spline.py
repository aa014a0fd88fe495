"""Modules, extrusions, junctions and decals along curves, without Blender. `spline.pyi` has the signatures."""

from ._core import spline as _native

__all__ = list(_native.__all__)
globals().update({name: getattr(_native, name) for name in __all__})
