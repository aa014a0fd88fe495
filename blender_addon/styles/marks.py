"""Custom properties that styles leave in saved files. Their names and meanings cannot change."""

from .. import names

OUTPUT = names.STYLE_OUTPUT
"""On an object that a style builds and rewrites."""
WRITTEN = "trackside_written"
"""Beside it: the materials, switches and collections that the style last asked for."""
TOPOLOGY_KEY = "trackside_topology_key"
VERTICES_KEY = "trackside_vertices_key"
"""On its mesh: what was last written there."""

ROOM = "trackside_room"
"""On the hidden strip by which a layer clears props and presses terrain, until its style is applied."""
STANDS_IN_FOR = "trackside_stands_in_for"
"""On a hidden curve that keeps the junctions of an applied one: that curve's name, which decides ties."""
STAND_IN = "trackside_stand_in"
"""On an applied mesh: that hidden curve."""

MODULE = names.STYLE_MODULE
"""On a module made from the track or for a preset: what it was made from, so that it is made once."""
MODULE_RANGE = "trackside_module_range"
"""On a module: the stretch of its X axis that one piece takes up."""
REPLACED = "trackside_replaced"
"""On an object that Re-lay hid: the token of the style that stands in for it."""
SEASON_HOME = "trackside_style_seasons"
"""On a collection made for seasonal output."""
DECAL = "trackside_decal"
"""On an object that holds decals, which are no ground for others."""
GENERATED = "trackside_generated"
"""On a material or an image made for decals, which goes with its last user: what it was made from."""
GENERATED_NAME = "trackside_generated_name"
"""Beside it: the name that it was made with. Under any other, as a copy has, it is the artist's own."""
ATLAS = "trackside_atlas"
"""On a material of the presets: its rows and columns."""

RIGID = "rigid"
"""The vertex group, or attribute, of the parts of a module that must not bend."""
