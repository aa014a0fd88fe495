"""File > Export > Track Scene: a plain copy of what a view layer draws, which Blender's exporters write."""
