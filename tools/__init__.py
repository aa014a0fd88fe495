"""What `build.py` runs. `in_blender` needs `bpy`; the rest needs only the standard library."""
