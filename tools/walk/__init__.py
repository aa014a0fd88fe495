"""`build.py walk`: a newcomer's first hour in a real Blender window, by mouse and keyboard."""
